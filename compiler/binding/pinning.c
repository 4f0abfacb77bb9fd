#include "compiler/binding/pinning.h"

static bool never_changes(const Bound *value) {
    switch (value->kind) {
    case BOUND_CONSTANT:
    case BOUND_DEFAULT:
    case BOUND_TYPE: return true;
    case BOUND_LOCAL: return value->local->kind == LOCAL_THIS && value->local->ref == REF_NONE;
    default: return false;
    }
}

Bound *pin_value(Builder *builder, Bound *statements, Bound *value) {
    if (never_changes(value)) return value;
    if (value->kind != BOUND_REF) return build_temporary(builder, statements, value);
    Bound *ref = build_copy(builder, value);
    ref->as.ref.variable = pin_variable(builder, statements, value->as.ref.variable);
    return ref;
}

Bound *pin_values(Builder *builder, Bound *statements, const Bound *list) {
    Bound *pinned = build_list(builder);
    BOUND_EACH (value, list) build_append(builder, pinned, pin_value(builder, statements, value));
    return pinned;
}

Bound *pin_receiver(Builder *builder, Bound *statements, Bound *receiver) {
    if (!receiver) return NULL;
    bool is_in_place = bound_is_variable(receiver) && !type_is_reference(receiver->type);
    return (is_in_place ? pin_variable : pin_value)(builder, statements, receiver);
}

// An element is pinned as its array and its indices: taking its address could fail on a covariant array.
Bound *pin_variable(Builder *builder, Bound *statements, Bound *variable) {
    if (!bound_is_variable(variable)) return pin_value(builder, statements, variable);
    Bound *pinned = build_copy(builder, variable);
    switch (variable->kind) {
    case BOUND_LOCAL: return variable;
    case BOUND_FIELD:
        pinned->as.field.receiver = pin_receiver(builder, statements, variable->as.field.receiver);
        return pinned;
    case BOUND_ELEMENT:
        pinned->as.element.array = pin_value(builder, statements, variable->as.element.array);
        pinned->as.element.indices = pin_values(builder, statements, variable->as.element.indices);
        return pinned;
    case BOUND_SEQUENCE:
        BOUND_EACH (statement, variable->as.sequence.statements) build_append(builder, statements, statement);
        return pin_variable(builder, statements, variable->as.sequence.value);
    default: return build_temporary(builder, statements, build_ref(builder, variable));
    }
}
