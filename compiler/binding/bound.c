#include "compiler/binding/bound.h"

static const uint8_t child_counts[] = {
#define BOUND(kind, member, ...) [BOUND_##kind] = sizeof(((Bound *)NULL)->as.member) / sizeof(Bound *),
#include "compiler/binding/bound.def"
#undef BOUND
};

void text_units_append(Arena *arena, TextUnits *units, Text text) {
    for (int i = 0; i < text.length; i++) VECTOR_PUSH(arena, units, text.units[i]);
}

size_t bound_size(BoundKind kind) {
    size_t contents = kind == BOUND_LIST ? sizeof(((Bound *)NULL)->list) : child_counts[kind] * sizeof(Bound *);
    return offsetof(Bound, as) + contents;
}

BoundChildren bound_children(const Bound *node) {
    if (!node || node->kind == BOUND_LIST) return bound_items(node);
    return (BoundChildren){(Bound **)node->as.children, child_counts[node->kind]};
}

static bool is_field_variable(const Bound *node) {
    const Bound *receiver = node->as.field.receiver;
    return !receiver || node->member->ref != REF_NONE || !type_is_value(receiver->type) || bound_is_variable(receiver);
}

bool bound_is_variable(const Bound *node) {
    switch (node->kind) {
    case BOUND_LOCAL:
    case BOUND_ELEMENT: return true;
    case BOUND_FIELD: return is_field_variable(node);
    case BOUND_CALL: return node->member->ref != REF_NONE;
    case BOUND_CONDITIONAL: return node->as.conditional.then && node->as.conditional.then->kind == BOUND_REF;
    case BOUND_SEQUENCE: return node->as.sequence.value && bound_is_variable(node->as.sequence.value);
    default: return false;
    }
}
