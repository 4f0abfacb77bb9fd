// The way into statements: a dispatch on their syntax, blocks, and the simplest kinds.
#include "compiler/binding/binder.h"
#include "compiler/symbols/declaration_syntax.h"

bool can_be_statement(const Syntax *expression) {
    switch (expression->kind) {
    case SYNTAX_INVOCATION:
    case SYNTAX_ASSIGNMENT:
    case SYNTAX_AWAIT:
    case SYNTAX_NEW:
    case SYNTAX_THROW: return true;
    case SYNTAX_UNARY:
    case SYNTAX_POSTFIX: return expression->token == TOKEN_PLUS_PLUS || expression->token == TOKEN_MINUS_MINUS;
    case SYNTAX_CONDITIONAL_ACCESS: return can_be_statement(expression->as.conditional_access.access);
    default: return false;
    }
}

Bound *discard_value(Binder *binder, const Syntax *expression, Bound *value) {
    if (value->kind == BOUND_THROW) return convert(binder, value, known(binder, KNOWN_VOID));
    if (!can_be_statement(expression) && !is_error(value)) return FAIL_AT(binder, expression->span, NOT_A_STATEMENT);
    return settle(binder, value);
}

Bound *bind_effect(Binder *binder, const Syntax *expression) {
    Span outer = binder->build->span;
    binder->build->span = expression->span;
    int mentioned = binder->mentioned->count;
    Bound *value = expression->kind == SYNTAX_ASSIGNMENT ? bind_assignment(binder, expression, false)
                                                         : bind_operand_or_throw(binder, expression);
    binder->build->span = outer;
    value = discard_value(binder, expression, value);
    if (is_error(value)) binder_excuse(binder, mentioned);
    return value;
}

static void reserve_label(Binder *binder, const Syntax *labeled) {
    for (const LocalScope *scope = binder->locals; scope && scope->routine == binder->routine; scope = scope->outer)
        if (map_get(&scope->labels, labeled->name, NULL))
            binder_error(binder, labeled->name_span,
                         scope == binder->locals ? ERROR_LABEL_REPEATED : ERROR_LABEL_SHADOWS, labeled->name);
    JumpTarget *target = ARENA_NEW(binder->arena, JumpTarget);
    *target = (JumpTarget){build_label(binder->build), binder->finally_depth};
    target->label->name = labeled->name;
    map_put(binder->arena, &binder->locals->labels, labeled->name, NULL, target);
}

static void reserve_variables(Binder *binder, const Syntax *node) {
    if (node->kind == SYNTAX_DESIGNATION && node->name && !name_is(node->name, "_"))
        binder_reserve(binder, node->name, node->span);
    if (node->kind == SYNTAX_DECLARATOR) binder_reserve(binder, node->name, node->name_span);
    SyntaxChildren parts = declaration_parts_in_scope(node);
    VECTOR_EACH (part, parts)
        if (part) reserve_variables(binder, part);
}

static void reserve_constants(Binder *binder, const Syntax *statement) {
    SYNTAX_EACH (declarator, statement->as.locals.declarators)
        binder_reserve(binder, declarator->name, declarator->name_span)->constants = statement;
}

static void reserve_function(Binder *binder, const Syntax *statement) {
    Member *function = member_declare_local_function(binder_method(binder), binder->scope, statement);
    for (int i = 0; i < function->parameters.count; i++) function->parameters.items[i].locals = binder->locals;
    binder_reserve(binder, statement->name, statement->name_span)->function = function;
}

// Labels, variables, constants and local functions are in scope throughout their block.
void reserve_names(Binder *binder, const Syntax *statements) {
    SYNTAX_EACH (statement, statements) {
        for (; statement->kind == SYNTAX_LABELED; statement = statement->as.labeled.statement)
            reserve_label(binder, statement);
        if (statement->kind == SYNTAX_METHOD)
            reserve_function(binder, statement);
        else if (statement->kind == SYNTAX_LOCALS && (statement->modifiers & MODIFIER_CONST))
            reserve_constants(binder, statement);
        else
            reserve_variables(binder, statement);
    }
}

static Bound *place_label(Binder *binder, const Syntax *labeled) {
    JumpTarget target = binder_find_label(binder, labeled->name);
    return build_place(binder->build, target.label ? target.label : build_label(binder->build));
}

void bind_statements(Binder *binder, SyntaxChildren statements, Bound *list) {
    VECTOR_EACH (statement, statements) {
        for (; statement->kind == SYNTAX_LABELED; statement = statement->as.labeled.statement)
            build_append(binder->build, list, place_label(binder, statement));
        if (statement->kind == SYNTAX_LOCALS && (statement->modifiers & MODIFIER_USING)) {
            SyntaxChildren rest = {statements.items + statement_index + 1, statements.count - statement_index - 1};
            build_append(binder->build, list, bind_using_locals(binder, statement, statement->modifiers, rest));
            return;
        }
        build_append(binder->build, list, bind_statement(binder, statement));
    }
}

static Bound *bind_block(Binder *binder, const Syntax *syntax) {
    Binder inner = binder_enter_scope(binder);
    if (syntax->modifiers & MODIFIER_CHECKED) inner.overflow = OVERFLOW_CHECKED;
    if (syntax->modifiers & MODIFIER_UNCHECKED) inner.overflow = OVERFLOW_UNCHECKED;
    reserve_names(&inner, syntax->as.block.statements);
    Bound *statements = build_list(binder->build);
    bind_statements(&inner, syntax_items(syntax->as.block.statements), statements);
    return binder_block(&inner, statements);
}

Bound *bind_embedded(Binder *binder, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_BLOCK) return bind_statement(binder, syntax);
    Binder inner = binder_enter_scope(binder);
    Bound *statement = bind_statement(&inner, syntax);
    return inner.locals->locals->count ? binder_block(&inner, BUILD_LIST(binder->build, statement)) : statement;
}

static Bound *bind_if(Binder *binder, const Syntax *syntax) {
    Bound *condition = bind_condition(binder, syntax->as.if_statement.condition);
    Bound *then = bind_embedded(binder, syntax->as.if_statement.then);
    const Syntax *otherwise = syntax->as.if_statement.otherwise;
    return build_if(binder->build, condition, then, otherwise ? bind_embedded(binder, otherwise) : NULL);
}

static Bound *bind_by_kind(Binder *binder, const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_BLOCK: return bind_block(binder, syntax);
    case SYNTAX_EXPRESSION_STATEMENT:
        return (syntax->modifiers & MODIFIER_UNTERMINATED ? bind_final_expression : bind_effect)(
            binder, syntax->as.expression_statement.expression);
    case SYNTAX_LOCALS: return bind_locals(binder, syntax);
    case SYNTAX_METHOD: return bind_local_function(binder, syntax);
    case SYNTAX_IF: return bind_if(binder, syntax);
    case SYNTAX_WHILE:
    case SYNTAX_DO:
    case SYNTAX_FOR: return bind_loop(binder, syntax);
    case SYNTAX_FOREACH: return bind_foreach(binder, syntax);
    case SYNTAX_SWITCH: return bind_switch(binder, syntax);
    case SYNTAX_BREAK:
    case SYNTAX_CONTINUE:
    case SYNTAX_GOTO: return bind_jump(binder, syntax);
    case SYNTAX_RETURN: return bind_return(binder, syntax->as.return_statement.value, false);
    case SYNTAX_YIELD: return bind_yield(binder, syntax);
    case SYNTAX_TRY: return bind_try(binder, syntax);
    case SYNTAX_LOCK: return bind_lock(binder, syntax);
    case SYNTAX_USING: return bind_using(binder, syntax);
    case SYNTAX_EMPTY: return build_block(binder->build, build_list(binder->build));
    default: UNREACHABLE();
    }
}

Bound *bind_statement(Binder *binder, const Syntax *syntax) {
    Span outer = binder->build->span;
    binder->build->span = syntax->span;
    int mentioned = binder->mentioned->count;
    Bound *node = bind_by_kind(binder, syntax);
    if (is_error(node)) {
        binder_excuse(binder, mentioned);
        // Any statement but an expression may have been meant to jump, so flow analysis must not go on past it.
        if (syntax->kind != SYNTAX_EXPRESSION_STATEMENT) node = build_throw(binder->build, node);
    }
    binder->build->span = outer;
    return node;
}
