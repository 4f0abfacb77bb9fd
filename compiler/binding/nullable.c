// What acts only on a value that is not null: lifting, `?.` and `??`. All become IF_PRESENT nodes.
#include "compiler/binding/binder.h"

Type *nullable_of(Type *type) { return can_be_null(type) ? type : type_known_of(KNOWN_NULLABLE, type); }

Bound *nullable_wrap(Binder *binder, Bound *value) {
    if (is_error(value) || can_be_null(value->type)) return value;
    return build_new(binder->build, type_member(nullable_of(value->type), ".ctor", 1),
                     BUILD_LIST(binder->build, value));
}

Bound *nullable_placeholder(Binder *binder, Bound *operand) {
    return build_unset_temporary(binder->build, type_without_nullable(operand->type));
}

Bound *nullable_if_present(Binder *binder, Bound *operand, Bound *placeholder, Bound *present, Bound *absent) {
    if (is_error(present) || (absent && is_error(absent))) return binder_failed(binder);
    Type *type = absent ? present->type : known(binder, KNOWN_VOID);
    Bound *node = BUILD(binder->build, IF_PRESENT, type, operand, present, absent);
    node->local = placeholder->local;
    return node;
}

static Type *coalesce_type(Binder *binder, Type *left, Bound *right) {
    Type *plain = type_without_nullable(left);
    if (converts(binder, right, plain) && !(is_nullable(left) && is_pending(right, PENDING_DEFAULT))) return plain;
    if (converts(binder, right, left)) return left;
    return right->type && type_converts(binder, plain, right->type) ? right->type : NULL;
}

Bound *bind_coalesce(Binder *binder, Bound *left, Bound *right) {
    if (is_null_literal(left)) return mere_value(binder, settle(binder, right));
    left = settle(binder, left);
    if (is_error(left) || is_error(right)) return binder_failed(binder);
    Type *type = can_be_null(left->type) ? coalesce_type(binder, left->type, right) : NULL;
    if (!type) return FAIL(binder, NO_BINARY_OPERATOR, "??", binder_describe(left), binder_describe(right));
    Bound *present = nullable_placeholder(binder, left);
    return nullable_if_present(binder, left, present, convert(binder, present, type), convert(binder, right, type));
}

// `a?.b = c` means `a?.(b = c)`.
static const Syntax *with_assignment(Binder *binder, const Syntax *access, const Syntax *assignment) {
    Syntax *inner = syntax_new(binder->arena, SYNTAX_ASSIGNMENT, assignment->span);
    inner->token = assignment->token;
    inner->name_span = assignment->name_span;
    inner->as.assignment.left = access;
    inner->as.assignment.right = assignment->as.assignment.right;
    return inner;
}

Bound *bind_conditional_access(Binder *binder, const Syntax *access, const Syntax *assignment) {
    Bound *target = bind_value(binder, access->as.conditional_access.target);
    if (!is_error(target) && (!can_be_null(target->type) || type_is(target->type, KNOWN_VOID)))
        target = FAIL_AT(binder, access->span, NO_UNARY_OPERATOR, "?", type_display(target->type));

    Binder inner = *binder;
    inner.receiver = nullable_placeholder(binder, target);
    const Syntax *rest = access->as.conditional_access.access;
    Bound *value = bind_value(&inner, assignment ? with_assignment(binder, rest, assignment) : rest);
    if (is_error(target) || is_error(value)) return binder_failed(binder);

    // A type that cannot be made nullable leaves the access with no value, which suits a statement.
    Type *type = value->type;
    bool has_value =
        !type_is(type, KNOWN_VOID) && !type_is_ref_struct(type) && (type_is_reference(type) || type_is_value(type));
    Bound *present = has_value ? nullable_wrap(binder, value) : value;
    Bound *absent = has_value ? build_default(binder->build, nullable_of(type)) : NULL;
    Bound *node = nullable_if_present(binder, target, inner.receiver, present, absent);
    bool may_be_struct = target->type->kind == TYPE_PARAMETER && !type_is_reference(target->type);
    if (may_be_struct && !variable_is_read_only(binder, target)) node->flags |= BOUND_IS_DIRECT;
    return node;
}
