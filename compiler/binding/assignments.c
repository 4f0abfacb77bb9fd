// Assignment in all its forms but deconstruction: plain, by reference, compound, to an event, and `++`.
#include "compiler/binding/binder.h"

Bound *assign_checked(Binder *binder, Bound *target, Bound *value) {
    target = require_variable(binder, target, USE_ASSIGN);
    value = convert(binder, value, target->type);
    return is_error(value) ? value : build_assign(binder->build, target, value);
}

Bound *assign_reference(Binder *binder, Bound *target, const Syntax *source) {
    target = require_repointable(binder, target);
    if (is_error(target)) return target;
    RefKind ref = target->kind == BOUND_LOCAL ? target->local->ref : target->member->ref;
    Bound *reference = bind_reference(binder, source, target->type, ref == REF_READONLY ? ref : REF_MUTABLE);
    return is_error(reference) ? reference : build_assign(binder->build, target, reference);
}

static Bound *subscribe(Binder *binder, Bound *event, bool is_adding, Bound *handler) {
    Member *accessor = is_adding ? member_getter(event->member) : member_setter(event->member);
    if (!accessor) return binder_failed(binder); // The event's declaration has been reported.
    Bound *call = build_call(binder->build, event->as.event.receiver, accessor,
                             BUILD_LIST(binder->build, convert(binder, handler, event->type)));
    call->flags |= event->flags & BOUND_IS_DIRECT;
    return call;
}

// The target of a compound assignment is both read and written. Returns a stand-in for its old value.
static Bound *begin_compound(Binder *binder, Bound **target, VariableUse use) {
    *target = require_value(binder, require_variable(binder, *target, use));
    return build_unset_temporary(binder->build, (*target)->type);
}

static Bound *end_compound(Binder *binder, Bound *target, const Bound *old, Bound *value, BoundFlags flags) {
    if (is_error(target) || is_error(value)) return binder_failed(binder);
    Bound *node = BUILD(binder->build, COMPOUND, value->type, target, value);
    node->flags = flags;
    node->local = old->local;
    return node;
}

static bool has_built_in_arithmetic(Type *type) {
    type = type_without_nullable(type);
    return type_is_numeric(type) || type->kind == TYPE_ENUM;
}

static Bound *assign_compound(Binder *binder, TokenKind token, Bound *target, Bound *operand) {
    Bound *old = begin_compound(binder, &target, USE_ASSIGN);
    Type *type = target->type;
    if (token == TOKEN_QUESTION_QUESTION) {
        if (!is_error(target) && !can_be_null(type))
            return FAIL(binder, NO_BINARY_OPERATOR, "?\?=", type_display(type), binder_describe(operand));
        if (converts(binder, operand, type_without_nullable(type))) type = type_without_nullable(type);
        return end_compound(binder, target, old, convert(binder, operand, type), BOUND_IS_IF_NULL);
    }

    // `b += 1` narrows its result again, provided that the operand would have fitted by itself.
    Bound *result = apply_operator(binder, token, old, operand);
    bool is_shift = token == TOKEN_SHIFT_LEFT || token == TOKEN_SHIFT_RIGHT || token == TOKEN_UNSIGNED_SHIFT_RIGHT;
    bool narrows =
        !converts(binder, result, type) && has_built_in_arithmetic(type) && has_built_in_arithmetic(result->type);
    if (narrows && !is_shift && !converts(binder, operand, type)) return convert(binder, operand, type);
    return end_compound(binder, target, old, convert_in_mode(binder, result, type, narrows ? EXPLICIT : IMPLICIT), 0);
}

Bound *bind_increment(Binder *binder, const Syntax *syntax, const Syntax *operand) {
    Bound *target = bind_any(binder, operand);
    Bound *old = begin_compound(binder, &target, USE_INCREMENT);
    Bound *value = NULL;
    bool is_number = has_built_in_arithmetic(old->type);
    Bound *own = is_number ? NULL : try_operator(binder, syntax->token, old, NULL);
    if (is_number || (!own && converts(binder, old, known(binder, KNOWN_DOUBLE)))) {
        TokenKind step = syntax->token == TOKEN_PLUS_PLUS ? TOKEN_PLUS : TOKEN_MINUS;
        Bound *number = is_number ? old : apply_operator(binder, TOKEN_PLUS, old, NULL);
        value = cast(binder, apply_operator(binder, step, number, build_int(binder->build, 1)), old->type);
    } else {
        value = convert(binder, own ? own : apply_operator(binder, syntax->token, old, NULL), old->type);
    }
    return end_compound(binder, target, old, value, syntax->kind == SYNTAX_POSTFIX ? BOUND_IS_POSTFIX : 0);
}

Bound *bind_assignment(Binder *binder, const Syntax *syntax, bool needs_result) {
    const Syntax *left = syntax->as.assignment.left;
    const Syntax *right = syntax->as.assignment.right;
    TokenKind token = syntax->token;
    if (left->kind == SYNTAX_CONDITIONAL_ACCESS) return bind_conditional_access(binder, left, syntax);
    if (token == TOKEN_EQUAL && name_is_discard(binder, left)) {
        Bound *value = bind_value(binder, right);
        return type_is(value->type, KNOWN_VOID) ? FAIL_AT(binder, left->span, VOID_DISCARDED)
                                                : mere_value(binder, value);
    }
    if (token == TOKEN_EQUAL && is_deconstruction(left)) {
        Bound *targets = bind_deconstruction_targets(binder, left);
        return deconstruct_into(binder, targets, bind_operand(binder, right), needs_result);
    }

    Bound *target = bind_any(binder, left);
    if (right->kind == SYNTAX_REF) return assign_reference(binder, target, right->as.ref.operand);
    Bound *value = bind_operand(binder, right);
    if (token == TOKEN_EQUAL) return assign_checked(binder, target, value);
    if (target->kind == BOUND_EVENT && (token == TOKEN_PLUS || token == TOKEN_MINUS))
        return subscribe(binder, target, token == TOKEN_PLUS, value);
    return assign_compound(binder, token, target, value);
}
