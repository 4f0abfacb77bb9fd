#include "grammar/syntax.h"

#include <ctype.h>
#include <inttypes.h>
#include <unicode/ustring.h>

const char *text_to_utf8(Arena *arena, Text text, int *length) {
    int size = U8_MAX_LENGTH * text.length + 1;
    char *bytes = ARENA_ARRAY(arena, char, size);
    UErrorCode status = U_ZERO_ERROR;
    u_strToUTF8WithSub(bytes, size, length, text.units, text.length, 0xFFFD, NULL, &status);
    return bytes;
}

// The rows' child names, such as "condition, then, otherwise", after any macro among them has been expanded.
#define SPELL(...) #__VA_ARGS__
static const struct {
    const char *name, *child_names;
    uint8_t child_count;
} kinds[] = {
    [SYNTAX_LIST] = {"LIST", "", 0},
#define SYNTAX(kind, member, ...)                                                                                      \
    [SYNTAX_##kind] = {#kind, SPELL(__VA_ARGS__), sizeof(((Syntax *)0)->as.member) / sizeof(Syntax *)},
#include "grammar/syntax.def"
#undef SYNTAX
};

SyntaxChildren syntax_children(const Syntax *node) {
    if (!node || node->kind == SYNTAX_LITERAL || node->kind == SYNTAX_PACKED) return (SyntaxChildren){0};
    if (node->kind == SYNTAX_LIST) return syntax_items(node);
    return (SyntaxChildren){node->as.children, kinds[node->kind].child_count};
}

Syntax *syntax_new(Arena *arena, SyntaxKind kind, Span span) {
    size_t size = kinds[kind].child_count * sizeof(Syntax *);
    if (kind == SYNTAX_LIST) size = sizeof(((Syntax *)0)->list);
    if (kind == SYNTAX_LITERAL) size = sizeof(Literal);
    Syntax *node = arena_allocate(arena, offsetof(Syntax, as) + size);
    node->kind = kind;
    node->span = span;
    return node;
}

Syntax *syntax_new_named(Arena *arena, SyntaxKind kind, Name name, Span span) {
    Syntax *node = syntax_new(arena, kind, span);
    node->name = name;
    node->name_span = span;
    return node;
}

const Syntax *syntax_find_named(const Syntax *list, Name name) {
    SYNTAX_EACH (item, list)
        if (item->name == name) return item;
    return NULL;
}

Name syntax_assigned_name(const Syntax *node) {
    if (node->kind != SYNTAX_ASSIGNMENT || node->token != TOKEN_EQUAL) return NULL;
    return node->as.assignment.left->kind == SYNTAX_NAME ? node->as.assignment.left->name : NULL;
}

const Syntax *syntax_type_arguments(const Syntax *node) {
    if (node->kind == SYNTAX_NAME) return node->as.simple.type_arguments;
    return node->kind == SYNTAX_MEMBER ? node->as.member.type_arguments : NULL;
}

Syntax *syntax_append(Arena *arena, Syntax *list, const Syntax *item) {
    if (!list) list = syntax_new(arena, SYNTAX_LIST, item->span);
    VECTOR_PUSH(arena, &list->list, item);
    if (item->span.end > list->span.end) list->span.end = item->span.end;
    return list;
}

static void dump_text(Text text, FILE *stream) {
    fputs(" \"", stream);
    for (int i = 0; i < text.length; i++) {
        int unit = text.units[i];
        fprintf(stream, unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\' ? "%c" : "\\u%04X", unit);
    }
    fputc('"', stream);
}

static void dump_literal(const Literal *literal, FILE *stream) {
    switch (literal->kind) {
    case LITERAL_NULL: fputs(" null", stream); break;
    case LITERAL_BOOL: fputs(literal->integer ? " true" : " false", stream); break;
    case LITERAL_CHAR: fprintf(stream, " U+%04" PRIX64, literal->integer); break;
    case LITERAL_INT: fprintf(stream, " %" PRIu64, literal->integer); break;
    case LITERAL_UINT: fprintf(stream, " %" PRIu64 "U", literal->integer); break;
    case LITERAL_LONG: fprintf(stream, " %" PRIu64 "L", literal->integer); break;
    case LITERAL_ULONG: fprintf(stream, " %" PRIu64 "UL", literal->integer); break;
    case LITERAL_FLOAT: fprintf(stream, " %.9gF", literal->real); break;
    case LITERAL_DOUBLE: fprintf(stream, " %.17gD", literal->real); break;
    case LITERAL_DECIMAL: fprintf(stream, " %sM", literal->digits); break;
    case LITERAL_STRING: dump_text(literal->text, stream); break;
    case LITERAL_UTF8:
        dump_text(literal->text, stream);
        fputs("u8", stream);
        break;
    }
}

static void dump_details(const Syntax *node, FILE *stream) {
#define MODIFIER_NAME(name) #name,
    static const char *const modifier_names[] = {MODIFIER_NAMES(MODIFIER_NAME)};
#undef MODIFIER_NAME
    fputs(kinds[node->kind].name, stream);
    for (int bit = 0; bit < COUNT_OF(modifier_names); bit++) {
        if (!(node->modifiers >> bit & 1)) continue;
        fputs(" +", stream);
        for (const char *letter = modifier_names[bit]; *letter; letter++) fputc(tolower(*letter), stream);
    }
    if (node->token) fprintf(stream, " %s", token_text(node->token));
    if (node->name) fprintf(stream, " %s", node->name);
    if (node->rank) fprintf(stream, " rank %d", node->rank);
    if (node->kind == SYNTAX_LITERAL) dump_literal(&node->literal, stream);
    fputc('\n', stream);
}

// A list has no line of its own: each item carries the list's label.
static void dump_node(const Syntax *node, const char *label, int depth, FILE *stream) {
    if (node->kind == SYNTAX_LIST) {
        SYNTAX_EACH (item, node) dump_node(item, label, depth, stream);
        return;
    }
    fprintf(stream, "%*s%.*s%s", 2 * depth, "", (int)strcspn(label, ","), label, *label ? ": " : "");
    dump_details(node, stream);
    const char *labels = kinds[node->kind].child_names;
    VECTOR_EACH (child, syntax_children(node)) {
        if (child) dump_node(child, labels, depth + 1, stream);
        labels += strcspn(labels, ",");
        labels += strspn(labels, ", ");
    }
}

void syntax_dump(const Syntax *node, FILE *stream) { dump_node(node, "", 0, stream); }
