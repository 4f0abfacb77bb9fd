// Prints a bound tree: a line for each statement, and each expression as `(KIND detail children...)`.
//
//     Program.Twice(int)
//       BLOCK
//         RETURN (* n#0 2)
#include "compiler/binding/bound.h"

#include <inttypes.h>

static const char *const kind_names[] = {
    [BOUND_LIST] = "LIST",
#define BOUND(kind, ...) [BOUND_##kind] = #kind,
#include "compiler/binding/bound.def"
#undef BOUND
};

// In the order of `Operator`, and of the bits of `BoundFlags`.
static const char *const operator_names[] = {"+",  "-",  "*", "/",  "%", "&",  "|",  "^",  "<<", ">>", ">>>",
                                             "==", "!=", "<", "<=", ">", ">=", "&&", "||", "-",  "~",  "!"};
static const char *const flag_names[] = {"checked",  "direct",      "implicit", "readonly",   "postfix",
                                         "if-null",  "body-first",  "unbound",  "exhaustive", "last",
                                         "suspends", "declaration", "decimal",  "out"};

static void dump_node(const Bound *node, int depth, FILE *stream);

static void start_line(int depth, FILE *stream) { fprintf(stream, "\n%*s", 2 * depth, ""); }

static void dump_text(Text text, FILE *stream) {
    fputc('"', stream);
    for (int i = 0; i < text.length; i++) {
        uint16_t unit = text.units[i];
        bool is_plain = unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\';
        fprintf(stream, is_plain ? "%c" : "\\u%04x", unit);
    }
    fputc('"', stream);
}

static void dump_constant(const Bound *node, FILE *stream) {
    const Constant *constant = node->constant;
    if (constant->is_null)
        fputs("null", stream);
    else if (type_is(node->type, KNOWN_STRING))
        dump_text(constant->text, stream);
    else if (type_is(node->type, KNOWN_BOOL))
        fputs(constant->integer ? "true" : "false", stream);
    else if (type_is(node->type, KNOWN_INT))
        fprintf(stream, "%" PRId64, constant->integer);
    else if (type_is_floating(node->type))
        fprintf(stream, "%.17g:%s", constant->real, type_display(node->type));
    else
        fprintf(stream, "%" PRId64 ":%s", constant->integer, type_display(node->type));
}

static void dump_local(const Local *local, FILE *stream) {
    fprintf(stream, "%s%s#%d", local->ref == REF_NONE ? "" : "*", local->name ? local->name : "", local->index);
}

static void dump_function(const BoundFunction *function, int depth, FILE *stream) {
    fputs(member_display(function->method), stream);
    start_line(depth + 1, stream);
    dump_node(function->body, depth + 1, stream);
}

// What the node carries besides its children.
static void dump_detail(const Bound *node, int depth, FILE *stream) {
    switch (node->kind) {
    case BOUND_FIELD:
    case BOUND_PROPERTY:
    case BOUND_EVENT: fprintf(stream, " %s", node->member->name); break;
    case BOUND_CALL:
    case BOUND_NEW:
    case BOUND_NEW_DELEGATE:
        fprintf(stream, " %s", node->member ? member_display(node->member) : type_display(node->type));
        break;
    case BOUND_DEFAULT:
    case BOUND_TYPE:
    case BOUND_NEW_ARRAY:
    case BOUND_CONVERT:
    case BOUND_AS_TYPE:
    case BOUND_STACKALLOC:
    case BOUND_BUFFER: fprintf(stream, " %s", type_display(node->type)); break;
    case BOUND_IS_TYPE:
    case BOUND_TYPEOF: fprintf(stream, " %s", type_display(node->tested)); break;
    case BOUND_LABEL:
    case BOUND_GOTO:
    case BOUND_CASE: fprintf(stream, " %s@%d", node->label->name ? node->label->name : "", node->label->index); break;
    case BOUND_CATCH:
    case BOUND_COMPOUND:
    case BOUND_IF_PRESENT:
    case BOUND_AWAIT:
    case BOUND_FOREACH:
        if (!node->local) break;
        fprintf(stream, " %s ", type_display(node->local->type));
        dump_local(node->local, stream);
        break;
    case BOUND_BLOCK:
    case BOUND_SECTION:
    case BOUND_LOOP:
        if (!node->locals) break;
        VECTOR_EACH (local, *node->locals) {
            fprintf(stream, "%s %s ", local_index ? "," : "", type_display(local->type));
            dump_local(local, stream);
        }
        break;
    case BOUND_LAMBDA:
    case BOUND_LOCAL_FUNCTION:
        fputc(' ', stream);
        dump_function(node->function, depth, stream);
        break;
    default: break;
    }
}

static bool holds_statements(const Bound *node, const Bound *child) {
    if (child->kind != BOUND_LIST) return !child->type && child->kind != BOUND_GOTO;
    if (node->kind == BOUND_JUMP_TABLE) return false;
    return !node->type || node->kind == BOUND_SEQUENCE;
}

// An absent child shows as `_`, unless none follows it.
static void dump_children(const Bound *node, int depth, FILE *stream) {
    BoundChildren children = bound_children(node);
    while (children.count && !children.items[children.count - 1]) children.count--;
    bool is_broken = false;
    VECTOR_EACH (child, children) {
        is_broken = is_broken || (child && holds_statements(node, child));
        BoundChildren items = child && child->kind == BOUND_LIST ? bound_items(child) : (BoundChildren){&child, 1};
        VECTOR_EACH (item, items) {
            if (is_broken)
                start_line(depth + 1, stream);
            else
                fputc(' ', stream);
            dump_node(item, depth + 1, stream);
        }
    }
}

static void dump_compound(const Bound *node, int depth, FILE *stream) {
    bool has_operator = node->kind == BOUND_UNARY || node->kind == BOUND_BINARY;
    if (node->type) fputc('(', stream);
    fputs(has_operator ? operator_names[node->op] : kind_names[node->kind], stream);
    for (int bit = 0; bit < COUNT_OF(flag_names); bit++)
        if (node->flags & 1 << bit) fprintf(stream, ".%s", flag_names[bit]);
    dump_detail(node, depth, stream);
    dump_children(node, depth, stream);
    if (node->type) fputc(')', stream);
}

static void dump_node(const Bound *node, int depth, FILE *stream) {
    if (!node)
        fputc('_', stream);
    else if (node->kind == BOUND_CONSTANT)
        dump_constant(node, stream);
    else if (node->kind == BOUND_LOCAL)
        dump_local(node->local, stream);
    else
        dump_compound(node, depth, stream);
}

void bound_dump(const BoundFunction *function, FILE *stream) {
    dump_function(function, 0, stream);
    fputs("\n\n", stream);
}
