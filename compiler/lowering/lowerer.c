#include "compiler/lowering/lowerer.h"

static Bound *lower_child(void *context, Bound *node) { return lower_expression(context, node); }

static Bound *lower_to_block(Lowerer *lowerer, Bound *node) {
    if (!node) return NULL;
    Bound *statements = build_list(&lowerer->builder);
    lower_statement(lowerer, statements, node);
    return bound_count(statements) == 1 ? bound_at(statements, 0) : build_block(&lowerer->builder, statements);
}

static void lower_statements(Lowerer *lowerer, Bound *statements, const Bound *list) {
    BOUND_EACH (statement, list) lower_statement(lowerer, statements, statement);
}

static Bound *lower_block(Lowerer *lowerer, const Bound *node) {
    Bound *block = build_block(&lowerer->builder, build_list(&lowerer->builder));
    block->locals = node->locals;
    lower_statements(lowerer, block->as.block.statements, node->as.block.statements);
    return block;
}

static Bound *lower_if(Lowerer *lowerer, Bound *condition, Bound *then, Bound *otherwise) {
    condition = lower_expression(lowerer, condition);
    then = lower_to_block(lowerer, then);
    return build_if(&lowerer->builder, condition, then, lower_to_block(lowerer, otherwise));
}

static Bound *lower_try(Lowerer *lowerer, const Bound *node) {
    Builder *builder = &lowerer->builder;
    Bound *result = build_copy(builder, node);
    result->as.try_statement.body = lower_to_block(lowerer, node->as.try_statement.body);
    result->as.try_statement.catches = build_list(builder);
    BOUND_EACH (clause, node->as.try_statement.catches) {
        Bound *lowered = build_copy(builder, clause);
        lowered->as.catch_clause.filter = lower_expression(lowerer, clause->as.catch_clause.filter);
        lowered->as.catch_clause.body = lower_to_block(lowerer, clause->as.catch_clause.body);
        build_append(builder, result->as.try_statement.catches, lowered);
    }
    result->as.try_statement.finally = lower_to_block(lowerer, node->as.try_statement.finally);
    return result;
}

// Appends whatever comes first to the statements, and returns the last step, which may be NULL.
static Bound *lower_effects(Lowerer *lowerer, Bound *statements, Bound *node) {
    switch (node->kind) {
    case BOUND_CONSTANT:
    case BOUND_DEFAULT:
    case BOUND_LOCAL: return NULL;
    case BOUND_LIST: lower_statements(lowerer, statements, node); return NULL;
    case BOUND_SEQUENCE:
        lower_statements(lowerer, statements, node->as.sequence.statements);
        lower_statement(lowerer, statements, node->as.sequence.value);
        return NULL;
    case BOUND_ASSIGN: return lower_assignment(lowerer, statements, node, false);
    case BOUND_COMPOUND: return lower_compound(lowerer, statements, node, false);
    case BOUND_DECONSTRUCT: lower_deconstruction(lowerer, statements, node); return NULL;
    case BOUND_IF_PRESENT: return lower_effects(lowerer, statements, lower_if_present(lowerer, statements, node));
    case BOUND_CONDITIONAL:
        if (bound_is_variable(node)) return lower_expression(lowerer, node);
        return lower_if(lowerer, node->as.conditional.condition, node->as.conditional.then,
                        node->as.conditional.otherwise);
    case BOUND_IF:
        return lower_if(lowerer, node->as.if_statement.condition, node->as.if_statement.then,
                        node->as.if_statement.otherwise);
    case BOUND_BLOCK:
    case BOUND_SECTION: return lower_block(lowerer, node);
    case BOUND_LABEL:
        lowerer->loop_depth += node->label->name != NULL; // Any later `goto` may come back here.
        return node;
    case BOUND_TRY: return lower_try(lowerer, node);
    case BOUND_LOOP: lower_loop(lowerer, statements, node); return NULL;
    case BOUND_FOREACH: lower_foreach(lowerer, statements, node); return NULL;
    case BOUND_SWITCH: lower_switch(lowerer, statements, node); return NULL;
    default: return lower_expression(lowerer, node);
    }
}

void lower_statement(Lowerer *lowerer, Bound *statements, Bound *node) {
    if (!node) return;
    Span span = lowerer->builder.span;
    lowerer->builder.span = node->span;
    build_append(&lowerer->builder, statements, lower_effects(lowerer, statements, node));
    lowerer->builder.span = span;
}

// The expressions that need statements before their value.
static Bound *lower_to_sequence(Lowerer *lowerer, Bound *node) {
    Builder *builder = &lowerer->builder;
    Bound *statements = build_list(builder);
    Bound *value;
    if (type_is(node->type, KNOWN_VOID)) {
        lower_statement(lowerer, statements, node);
        value = build_default(builder, node->type);
    } else if (node->kind == BOUND_ASSIGN) {
        value = lower_assignment(lowerer, statements, node, true);
    } else if (node->kind == BOUND_COMPOUND) {
        value = lower_compound(lowerer, statements, node, true);
    } else if (node->kind == BOUND_IF_PRESENT) {
        value = lower_expression(lowerer, lower_if_present(lowerer, statements, node));
    } else {
        lower_statements(lowerer, statements, node->as.sequence.statements);
        value = lower_expression(lowerer, node->as.sequence.value);
    }
    return build_sequence(builder, statements, value);
}

static Bound *lower_value(Lowerer *lowerer, Bound *node) {
    switch (node->kind) {
    case BOUND_LOCAL: {
        Bound *alias = map_get(&lowerer->aliases, node->local, NULL);
        return alias ? alias : node;
    }
    case BOUND_SEQUENCE:
    case BOUND_ASSIGN:
    case BOUND_COMPOUND:
    case BOUND_DECONSTRUCT:
    case BOUND_IF_PRESENT: return lower_to_sequence(lowerer, node);
    case BOUND_PROPERTY: return lower_property(lowerer, node);
    case BOUND_CONCAT: return lower_concatenation(lowerer, node);
    case BOUND_STACKALLOC: return lower_stackalloc(lowerer, node);
    case BOUND_BUFFER: return lower_buffer(lowerer, node);
    default: return rewrite_children(&lowerer->builder, node, lower_child, lowerer);
    }
}

Bound *lower_expression(Lowerer *lowerer, Bound *node) {
    if (!node) return NULL;
    Span span = lowerer->builder.span;
    lowerer->builder.span = node->span;
    Bound *lowered = lower_value(lowerer, node);
    lowerer->builder.span = span;
    return lowered;
}

void lower_function(BoundFunction *function) {
    Lowerer lowerer = {.builder = builder_for(function), .is_async = member_has(function->method, MODIFIER_ASYNC)};
    Bound *body = lower_to_block(&lowerer, function->body);
    function->body = lowerer.stack_mark ? release_stack_memory_after(&lowerer, body) : body;
}
