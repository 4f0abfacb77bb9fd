// Statements that leave: `break`, `continue`, `goto`, `return`, `yield` and `throw`.
#include "compiler/binding/binder.h"

JumpTarget binder_find_label(const Binder *binder, Name name) {
    for (const LocalScope *scope = binder->locals; scope && scope->routine == binder->routine; scope = scope->outer) {
        const JumpTarget *target = map_get(&scope->labels, name, NULL);
        if (target) return *target;
    }
    return (JumpTarget){0};
}

// Gives no label, having said why, if the jump has nowhere to go.
static JumpTarget find_target(Binder *binder, const Syntax *syntax) {
    if (syntax->kind != SYNTAX_GOTO) {
        const JumpTarget *target = syntax->kind == SYNTAX_BREAK ? binder->break_target : binder->continue_target;
        if (!target) FAIL_AT(binder, syntax->span, JUMP_OUTSIDE_LOOP);
        return target ? *target : (JumpTarget){0};
    }
    if (!syntax->name && binder->switch_labels) return switch_find_label(binder, syntax->as.goto_statement.value);
    JumpTarget target = syntax->name ? binder_find_label(binder, syntax->name) : (JumpTarget){0};
    if (!target.label)
        binder_error(binder, syntax->span, syntax->name ? ERROR_NO_SUCH_LABEL : ERROR_GOTO_CASE_OUTSIDE_SWITCH,
                     syntax->name);
    return target;
}

Bound *bind_jump(Binder *binder, const Syntax *syntax) {
    JumpTarget target = find_target(binder, syntax);
    if (!target.label) return binder_failed(binder);
    if (target.finally_depth < binder->finally_depth) return FAIL_AT(binder, syntax->span, LEAVES_FINALLY);
    return build_goto(binder->build, target.label);
}

static Bound *returned_value(Binder *binder, Bound *value, Type *result, Span span) {
    Member *method = binder_method(binder);
    bool is_void = type_is(result, KNOWN_VOID);
    if (!value && (is_void || result->kind == TYPE_ERROR)) return NULL;
    if (!value) return FAIL_AT(binder, span, RETURN_NEEDS_VALUE, type_display(result));
    if (is_error(value)) return value;
    if (is_void) {
        static const DiagnosticKind errors[2][2] = {{ERROR_RETURN_IN_VOID, ERROR_RETURN_IN_TASK},
                                                    {ERROR_RETURN_IN_VOID_LAMBDA, ERROR_RETURN_IN_TASK_LAMBDA}};
        return binder_error(binder, span, errors[method->role == ROLE_LAMBDA][!type_is(method->type, KNOWN_VOID)]);
    }
    if (member_has(method, MODIFIER_ASYNC) && type_same(value->type, method->type) && !converts(binder, value, result))
        return FAIL_AT(binder, value->span, ASYNC_RETURNS_TASK, type_display(result));
    bool is_reference = value->kind == BOUND_REF;
    if (is_reference != (method->ref != REF_NONE) && value->kind != BOUND_THROW)
        return binder_error(binder, span, is_reference ? ERROR_RETURNS_REF_BY_VALUE : ERROR_RETURNS_VALUE_BY_REF);
    if (!is_reference) return convert(binder, value, result);
    Bound *variable = value->as.ref.variable;
    if (method->ref == REF_MUTABLE) variable = require_variable(binder, variable, USE_RETURN);
    return reference_to(binder, variable, result, method->ref);
}

void return_complete(Binder *binder, Bound *statement, Type *result) {
    statement->as.return_statement.value =
        returned_value(binder, statement->as.return_statement.value, result, statement->span);
}

static Bound *bind_result(Binder *binder, const Syntax *value, bool may_throw) {
    if (value->kind == SYNTAX_REF) return bind_reference(binder, value->as.ref.operand, NULL, REF_READONLY);
    return may_throw ? bind_operand_or_throw(binder, value) : bind_operand(binder, value);
}

Bound *bind_return(Binder *binder, const Syntax *value, bool may_throw) {
    Builder *build = binder->build;
    Bound *statement = build_return(build, value ? bind_result(binder, value, may_throw) : NULL);
    if (binder->finally_depth) return FAIL(binder, LEAVES_FINALLY);
    if (build->function->yield_type) return FAIL(binder, RETURN_IN_ITERATOR);
    if (binder->routine->result)
        return_complete(binder, statement, binder->routine->result);
    else
        VECTOR_PUSH(binder->arena, &binder->routine->returns, statement);
    return statement;
}

Bound *bind_yield(Binder *binder, const Syntax *syntax) {
    Type *type = binder->build->function->yield_type;
    if (!type) return FAIL_AT(binder, syntax->span, YIELD_IN_LAMBDA);
    if (binder->finally_depth) return FAIL_AT(binder, syntax->span, YIELD_IN_FINALLY);
    if (!syntax->as.yield.value) return build_return(binder->build, NULL);
    if (binder->in_catch || binder->in_guarded_try)
        return binder_error(binder, syntax->span, binder->in_catch ? ERROR_YIELD_IN_CATCH : ERROR_YIELD_IN_GUARDED_TRY);
    return BUILD(binder->build, YIELD, NULL, bind_as(binder, syntax->as.yield.value, type));
}

Bound *bind_operand_or_throw(Binder *binder, const Syntax *syntax) {
    if (syntax->kind != SYNTAX_THROW) return bind_operand(binder, syntax);
    const Syntax *operand = syntax->as.throw_expression.operand;
    if (!operand && !binder->in_catch)
        FAIL_AT(binder, syntax->span, RETHROW_OUTSIDE_CATCH);
    else if (!operand && binder->finally_depth > binder->catch_finally_depth)
        FAIL_AT(binder, syntax->span, RETHROW_IN_FINALLY);
    Bound *exception = operand ? bind_as(binder, operand, known(binder, KNOWN_EXCEPTION)) : NULL;
    Bound *node = BUILD(binder->build, THROW, NULL, exception);
    node->span = syntax->span;
    return node;
}
