// The bound tree: a function's body with every name resolved, every expression typed and every conversion
// explicit. Generic code is bound once, against its constraints. `bound.def` describes each kind of node.
// A node may be shared between places, so a finished tree is never changed: lowering makes a new one.
#pragma once

#include "compiler/symbols/symbols.h"

typedef enum {
    BOUND_LIST,
#define BOUND(kind, ...) BOUND_##kind,
#include "compiler/binding/bound.def"
#undef BOUND
} BoundKind;

typedef enum {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_SHIFT_RIGHT_UNSIGNED,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_AND_ALSO, // &&
    OPERATOR_OR_ELSE,  // ||
    OPERATOR_NEGATE,
    OPERATOR_COMPLEMENT,
    OPERATOR_NOT,
} Operator;

static inline bool operator_compares(Operator op) { return op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL; }
static inline bool operator_short_circuits(Operator op) { return op == OPERATOR_AND_ALSO || op == OPERATOR_OR_ELSE; }

typedef enum {
    BOUND_IS_CHECKED = 1 << 0,
    BOUND_IS_DIRECT = 1 << 1,
    BOUND_IS_IMPLICIT = 1 << 2,
    BOUND_IS_READ_ONLY = 1 << 3,
    BOUND_IS_POSTFIX = 1 << 4,
    BOUND_IS_IF_NULL = 1 << 5,
    BOUND_IS_BODY_FIRST = 1 << 6,
    BOUND_IS_UNBOUND = 1 << 7,
    BOUND_IS_EXHAUSTIVE = 1 << 8,
    BOUND_IS_LAST = 1 << 9,
    BOUND_SUSPENDS = 1 << 10,
    BOUND_IS_DECLARATION = 1 << 11,      // On the ASSIGN that initialises a local where it is declared.
    BOUND_IS_DECIMAL_CONSTANT = 1 << 12, // Decimal constants stay expressions, for the library to work out.
    BOUND_IS_OUT = 1 << 13,              // On the REF of an `out` argument.
} BoundFlags;

typedef VECTOR(uint16_t) TextUnits;
void text_units_append(Arena *arena, TextUnits *units, Text text);

// The node's type says which member holds the value.
typedef struct {
    bool is_null;
    Bound *interpolation; // For the binder: the PENDING that a `$"..."` was folded from, which converts to more types.
    TextUnits *growing;   // For the binder: what the text is the start of, if it was joined from others.
    union {
        int64_t integer; // Sign- or zero-extended, as its type is. Also a bool, a char or an enum.
        double real;     // A float's is rounded to one.
        Text text;
    };
} Constant;

typedef struct BoundFunction BoundFunction;

typedef enum {
    LOCAL_VARIABLE,
    LOCAL_PARAMETER,
    LOCAL_THIS,      // A struct's is a reference. Nested functions use their outermost function's.
    LOCAL_TEMPORARY, // Made by the compiler. It is in no block's list, is never captured, and is set before it is read.
} LocalKind;

typedef struct Local {
    LocalKind kind;
    Name name; // NULL in a temporary.
    Type *type;
    RefKind ref;
    Modifiers modifiers; // SCOPED; READONLY on the variable of a `foreach` or a `using`.
    bool is_in_error;    // Code that has an error mentions it, and may have been meant to assign it.
    Span span;
    BoundFunction *function;
    int index; // Below `local_count` of the outermost function, and unique there.
} Local;

typedef VECTOR(Local *) LocalList;

typedef struct {
    Name name; // NULL unless the program named it.
    int index; // Below `label_count` of the outermost function, and unique there.
} Label;

// A node is allocated only as large as its kind needs: copy one with `build_copy`.
struct Bound {
    BoundKind kind : 8;
    Operator op : 8;
    BoundFlags flags : 16;
    Span span;
    Type *type; // NULL in a statement.
    union {
        const Constant *constant;
        Member *member;
        Local *local;
        LocalList *locals;
        Label *label;
        Type *tested;
        BoundFunction *function;
        Namespace *namespace;
        struct Pending *pending;
    };
    union {
        VECTOR(Bound *) list;
        union {
            Bound *children[5];
#define BOUND(kind, member, ...)                                                                                       \
    struct {                                                                                                           \
        Bound SYNTAX_CHILDREN(__VA_ARGS__);                                                                            \
    } member;
#include "compiler/binding/bound.def"
#undef BOUND
        } as;
    };
};

// A method, a local function or a lambda. A constructor's body starts with its field initialisers and the call of
// the next constructor. A RETURN in an async function has the task's result for its value.
struct BoundFunction {
    Member *method;
    BoundFunction *outer; // NULL in a method.
    Local *this_local;    // NULL if static or nested.
    LocalList parameters;
    Bound *body;
    Type *yield_type;         // Set in an iterator.
    Member *next_constructor; // The one that a constructor's `: this(...)` calls.
    MemberList offshoots;     // After lowering: the methods that parts of its code have become.
    int local_count, label_count;
    bool has_errors;
};

static inline BoundFunction *bound_outermost(BoundFunction *function) {
    while (function->outer) function = function->outer;
    return function;
}

typedef struct {
    Bound **items; // Some may be NULL, unless they are a list's.
    int count;
} BoundChildren;

size_t bound_size(BoundKind kind); // In bytes.

// A list's items, or any other node's children. NULL has none. A nested function's body is not a child.
BoundChildren bound_children(const Bound *node);

static inline int bound_count(const Bound *list) { return list ? list->list.count : 0; }
static inline Bound *bound_at(const Bound *list, int index) { return list->list.items[index]; }
static inline BoundChildren bound_items(const Bound *list) {
    return list ? (BoundChildren){list->list.items, list->list.count} : (BoundChildren){0};
}

// Visits the items of a list, which may be NULL.
#define BOUND_EACH(item, list) VECTOR_EACH (item, bound_items(list))

// Whether the node names storage, and so has an address.
bool bound_is_variable(const Bound *node);

// Whether a constant is a bool with that value.
static inline bool bound_is_bool(const Bound *node, bool value) {
    return node->kind == BOUND_CONSTANT && type_is(node->type, KNOWN_BOOL) && (node->constant->integer != 0) == value;
}

void bound_dump(const BoundFunction *function, FILE *stream);
