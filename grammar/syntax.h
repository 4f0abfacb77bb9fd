// The syntax tree: immutable, in an arena, and of one shape, so that a walk needs no case for each kind.
// `syntax.def` names the children of every kind; `syntax_children` reads them by number.
#pragma once

#include "base/name.h"
#include "base/source.h"
#include "grammar/token.h"

#include <stdio.h>

typedef enum {
    SYNTAX_LIST,
#define SYNTAX(kind, ...) SYNTAX_##kind,
#include "grammar/syntax.def"
#undef SYNTAX
} SyntaxKind;

// Modifiers as written, and other facts that take one bit.
typedef uint64_t Modifiers;
// clang-format off
#define MODIFIER_KEYWORDS(X)                                                                                           \
    X(PUBLIC) X(PROTECTED) X(INTERNAL) X(PRIVATE) X(FILE) X(STATIC) X(ABSTRACT) X(VIRTUAL) X(OVERRIDE) X(SEALED)       \
    X(NEW) X(READONLY) X(CONST) X(VOLATILE) X(EXTERN) X(ASYNC) X(PARTIAL) X(REQUIRED) X(REF) X(OUT) X(IN) X(THIS)      \
    X(PARAMS) X(SCOPED) X(EVENT) X(RECORD) X(GLOBAL) X(USING) X(AWAIT) X(CHECKED) X(UNCHECKED) X(CLASS) X(STRUCT)
#define MODIFIER_NAMES(X) MODIFIER_KEYWORDS(X) X(VERBATIM) X(STACKALLOC) X(DESCENDING) X(THEN) X(UNTERMINATED)
// clang-format on
#define MODIFIER_BIT(name) MODIFIER_BIT_##name,
enum { MODIFIER_NAMES(MODIFIER_BIT) };
#undef MODIFIER_BIT
#define MODIFIER_FLAG(name) MODIFIER_##name = (Modifiers)1 << MODIFIER_BIT_##name,
__extension__ enum { MODIFIER_NAMES(MODIFIER_FLAG) };
#undef MODIFIER_FLAG

// UTF-16 text, as the program will see it.
typedef struct {
    const uint16_t *units;
    int length;
} Text;

// Zero-terminated. `length`, unless it is NULL, gets the number of bytes.
const char *text_to_utf8(Arena *arena, Text text, int *length);

typedef enum {
    LITERAL_NULL,
    LITERAL_BOOL,
    LITERAL_CHAR,
    LITERAL_INT, // An integer has the first of these four types that its suffix allows and its value fits.
    LITERAL_UINT,
    LITERAL_LONG,
    LITERAL_ULONG,
    LITERAL_FLOAT,
    LITERAL_DOUBLE,
    LITERAL_DECIMAL,
    LITERAL_STRING,
    LITERAL_UTF8,
} LiteralKind;

typedef struct {
    LiteralKind kind;
    bool is_plain_decimal; // An integer in base ten with no U suffix: only such a one is -2147483648 after a minus.
    union {
        uint64_t integer;   // Also a bool or a char.
        double real;        // A float's is already rounded to one.
        const char *digits; // A decimal's, such as "1.50e3", without separators or the suffix.
        Text text;
    };
} Literal;

// `SYNTAX_CHILDREN(a, b)` is `*a, *b`.
#define SYNTAX_CHILDREN(...) SYNTAX_PICK(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1)(__VA_ARGS__)
#define SYNTAX_PICK(a, b, c, d, e, f, g, h, count, ...) SYNTAX_CHILDREN_##count
#define SYNTAX_CHILDREN_1(first) *first
#define SYNTAX_CHILDREN_2(first, ...) *first, SYNTAX_CHILDREN_1(__VA_ARGS__)
#define SYNTAX_CHILDREN_3(first, ...) *first, SYNTAX_CHILDREN_2(__VA_ARGS__)
#define SYNTAX_CHILDREN_4(first, ...) *first, SYNTAX_CHILDREN_3(__VA_ARGS__)
#define SYNTAX_CHILDREN_5(first, ...) *first, SYNTAX_CHILDREN_4(__VA_ARGS__)
#define SYNTAX_CHILDREN_6(first, ...) *first, SYNTAX_CHILDREN_5(__VA_ARGS__)
#define SYNTAX_CHILDREN_7(first, ...) *first, SYNTAX_CHILDREN_6(__VA_ARGS__)
#define SYNTAX_CHILDREN_8(first, ...) *first, SYNTAX_CHILDREN_7(__VA_ARGS__)

// A node is allocated only as large as its kind needs, so it is never copied by assignment.
typedef struct Syntax {
    SyntaxKind kind : 16;
    TokenKind token : 16;
    int rank;
    Span span;
    Modifiers modifiers;
    Name name;
    Span name_span; // Of the name; or of the operator or keyword, in a node that has one and no name.
    union {
        VECTOR(const struct Syntax *) list;
        Literal literal;
        const uint8_t *packed;
        union {
            const struct Syntax *children[8];
#define SYNTAX(kind, member, ...)                                                                                      \
    struct {                                                                                                           \
        const struct Syntax SYNTAX_CHILDREN(__VA_ARGS__);                                                              \
    } member;
#include "grammar/syntax.def"
#undef SYNTAX
        } as;
    };
} Syntax;

typedef struct {
    const Syntax *const *items; // Some may be NULL, unless they are a list's.
    int count;
} SyntaxChildren;

// A list's items, or any other node's children. NULL has none.
SyntaxChildren syntax_children(const Syntax *node);

static inline int syntax_count(const Syntax *list) { return list ? list->list.count : 0; }
static inline const Syntax *syntax_at(const Syntax *list, int index) { return list->list.items[index]; }
static inline SyntaxChildren syntax_items(const Syntax *list) {
    return list ? (SyntaxChildren){list->list.items, list->list.count} : (SyntaxChildren){0};
}

// Visits the items of a list, which may be NULL.
#define SYNTAX_EACH(item, list) VECTOR_EACH (item, syntax_items(list))

const Syntax *syntax_find_named(const Syntax *list, Name name); // The first item with that name, or NULL.
Name syntax_assigned_name(const Syntax *node);                  // The `A` of `A = value`; otherwise NULL.
const Syntax *syntax_type_arguments(const Syntax *node);        // Of a NAME or a MEMBER; otherwise NULL.

// For the parser, and for the translations that C# defines on syntax, such as a query's.
Syntax *syntax_new(Arena *arena, SyntaxKind kind, Span span); // With no children yet; a LIST is empty.
Syntax *syntax_new_named(Arena *arena, SyntaxKind kind, Name name, Span span);
Syntax *syntax_append(Arena *arena, Syntax *list, const Syntax *item);

// The phases recurse over the tree, so the parser refuses one that is deeper than this.
enum { SYNTAX_DEPTH_LIMIT = 10000 };

void syntax_dump(const Syntax *node, FILE *stream);
