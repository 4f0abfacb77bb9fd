// Deconstruction. The targets form a tree of lists, whose leaves are variables or pending declarations.
#include "compiler/binding/binder.h"

bool is_deconstruction(const Syntax *target) {
    return target->kind == SYNTAX_TUPLE ||
           (target->kind == SYNTAX_DECLARATION && target->as.declaration.designation->as.designation.parts);
}

static Bound *declare_targets(Binder *binder, const Syntax *type, const Syntax *designation) {
    if (!designation->as.designation.parts) return bind_declaration(binder, type, designation);
    Bound *targets = build_list(binder->build);
    SYNTAX_EACH (part, designation->as.designation.parts)
        build_append(binder->build, targets, declare_targets(binder, NULL, part));
    return targets;
}

Bound *bind_deconstruction_targets(Binder *binder, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_DECLARATION)
        return declare_targets(binder, syntax->as.declaration.type, syntax->as.declaration.designation);
    if (name_is_discard(binder, syntax)) return bind_declaration(binder, NULL, syntax);
    if (syntax->kind != SYNTAX_TUPLE) return require_variable(binder, bind_any(binder, syntax), USE_ASSIGN);
    Bound *targets = build_list(binder->build);
    SYNTAX_EACH (argument, syntax->as.tuple.arguments)
        build_append(binder->build, targets, bind_deconstruction_targets(binder, argument->as.argument.value));
    return targets;
}

static Bound *call_deconstruct(Binder *binder, Bound *value, int count, Bound *statements) {
    static const Syntax discard = {.kind = SYNTAX_DESIGNATION, .name = "_"};
    ArgumentList arguments = {0};
    for (int i = 0; i < count; i++)
        VECTOR_PUSH(binder->arena, &arguments, (Argument){bind_declaration(binder, NULL, &discard), NULL, REF_OUT});
    Bound *call = try_call_by_name(binder, value, "Deconstruct", arguments);
    if (!call || call->kind != BOUND_CALL) {
        FAIL_AT(binder, value->span, NO_DECONSTRUCT, type_display(value->type), count);
        return NULL;
    }
    build_append(binder->build, statements, call);
    Bound *parts = build_list(binder->build);
    int first = bound_count(call->as.call.arguments) - count;
    for (int i = 0; i < count; i++) {
        Bound *argument = bound_at(call->as.call.arguments, first + i);
        if (is_error(argument)) return NULL; // The parameter's type is in error.
        build_append(binder->build, parts, argument->as.ref.variable);
    }
    return parts;
}

Bound *deconstruct_value(Binder *binder, Bound *value, int count, Bound *statements) {
    int arity = tuple_arity(value, value->type);
    if (arity == count) return tuple_parts(binder, value, statements);
    if (arity) value = FAIL(binder, DECONSTRUCT_COUNT, arity, count);
    if (!value->type) value = FAIL_AT(binder, value->span, DECONSTRUCT_TYPELESS);
    return is_error(value) ? NULL : call_deconstruct(binder, settle(binder, value), count, statements);
}

// Returns the value that the target, a leaf or a list, ends up with: for a list, only if `needs_result`.
static Bound *take_apart(Binder *binder, Bound *node, Bound *target, Bound *value, bool needs_result) {
    Builder *build = binder->build;
    if (target->kind != BOUND_LIST) {
        if (!target->type && !value->type)
            value = FAIL_AT(binder, target->span, CANNOT_INFER_VARIABLE, target->pending->syntax->name);
        if (is_pending(target, PENDING_DECLARATION)) target = declaration_complete(binder, target, value->type);
        value = convert(binder, value, target->type);
        if (is_error(value)) return value;
        if (value->kind != BOUND_CONSTANT) value = build_temporary(build, node->as.deconstruct.statements, value);
        build_append(build, node->as.deconstruct.targets, target);
        build_append(build, node->as.deconstruct.values, value);
        return value;
    }
    Bound *parts = deconstruct_value(binder, value, bound_count(target), node->as.deconstruct.statements);
    Bound *results = build_list(build);
    TypeList types = {0};
    bool has_failed = false;
    BOUND_EACH (item, target) {
        Bound *result =
            take_apart(binder, node, item, parts ? bound_at(parts, item_index) : binder_failed(binder), needs_result);
        if (needs_result && type_is_ref_struct(result->type))
            result = FAIL(binder, REF_STRUCT_IN_TUPLE, type_display(result->type));
        has_failed |= is_error(result);
        build_append(build, results, result);
        VECTOR_PUSH(binder->arena, &types, result->type);
    }
    if (has_failed) return binder_failed(binder);
    return needs_result ? tuple_create(binder, type_tuple(types, NULL), results) : node;
}

Bound *deconstruct_into(Binder *binder, Bound *targets, Bound *value, bool needs_result) {
    Builder *build = binder->build;
    Bound *node =
        BUILD(build, DECONSTRUCT, known(binder, KNOWN_VOID), build_list(build), build_list(build), build_list(build));
    Bound *result = take_apart(binder, node, targets, value, needs_result);
    return needs_result && !is_error(result) ? build_sequence(build, BUILD_LIST(build, node), result) : result;
}
