// The conditional operator. Its arms agree on a type if they can, and otherwise take the one that is wanted of it.
#include "compiler/binding/binder.h"

static Type *natural_type(Binder *binder, Bound *then, Bound *otherwise) {
    bool to_then = then->type && converts(binder, otherwise, then->type);
    bool to_otherwise = otherwise->type && converts(binder, then, otherwise->type);
    if (to_then && to_otherwise) return infer_common_type(binder, BUILD_LIST(binder->build, then, otherwise));
    if (to_then) return then->type;
    return to_otherwise ? otherwise->type : NULL;
}

static Bound *bind_ref_conditional(Binder *binder, Bound *condition, const Syntax *then, const Syntax *otherwise) {
    if (then->kind != otherwise->kind) return FAIL(binder, CONDITIONAL_MIXES_REF);
    if (binder_mentions(then, SYNTAX_AWAIT) || binder_mentions(otherwise, SYNTAX_AWAIT))
        return FAIL(binder, REF_CONDITIONAL_AWAITS);
    Bound *first = bind_reference(binder, then->as.ref.operand, NULL, REF_READONLY);
    Bound *second =
        bind_reference(binder, otherwise->as.ref.operand, is_error(first) ? NULL : first->type, REF_READONLY);
    if (is_error(first) || is_error(second)) return binder_failed(binder);
    if (!variable_is_read_only(binder, first) && !variable_is_read_only(binder, second))
        first->flags = second->flags = 0;
    return build_conditional(binder->build, condition, first, second);
}

Bound *bind_conditional(Binder *binder, const Syntax *syntax) {
    const Syntax *then_syntax = syntax->as.conditional.then;
    const Syntax *otherwise_syntax = syntax->as.conditional.otherwise;
    Bound *condition = bind_condition(binder, syntax->as.conditional.condition);
    if (then_syntax->kind == SYNTAX_REF || otherwise_syntax->kind == SYNTAX_REF)
        return bind_ref_conditional(binder, condition, then_syntax, otherwise_syntax);

    Bound *then = bind_operand_or_throw(binder, then_syntax);
    Bound *otherwise = bind_operand_or_throw(binder, otherwise_syntax);
    if (is_error(condition) || is_error(then) || is_error(otherwise)) return binder_failed(binder);
    Type *type = natural_type(binder, then, otherwise);
    if (type_is(type, KNOWN_VOID)) type = NULL;
    if (type && condition->kind == BOUND_CONSTANT && is_constant(then) && is_constant(otherwise))
        return convert(binder, bound_is_bool(condition, true) ? then : otherwise, type);
    Bound *node = binder_pending(binder, PENDING_CONDITIONAL, syntax, NULL, BUILD_LIST(binder->build, then, otherwise));
    node->pending->selector = condition;
    return type ? conditional_complete(binder, node, type) : node;
}

Bound *conditional_complete(Binder *binder, Bound *pending, Type *type) {
    Bound *then = convert(binder, bound_at(pending->as.pending_node.parts, 0), type);
    Bound *otherwise = convert(binder, bound_at(pending->as.pending_node.parts, 1), type);
    if (is_error(then) || is_error(otherwise)) return binder_failed(binder);
    Bound *node = build_conditional(binder->build, pending->pending->selector, then, otherwise);
    node->span = pending->span;
    return node;
}
