// Tuples: literals, element names, and the conversions and comparisons that work element by element.
#include "compiler/binding/binder.h"

Name tuple_inferred_name(const Syntax *expression) {
    while (expression->kind == SYNTAX_CONDITIONAL_ACCESS) expression = expression->as.conditional_access.access;
    return expression->kind == SYNTAX_NAME || expression->kind == SYNTAX_MEMBER ? expression->name : NULL;
}

static Name proposed_name(const Syntax *argument) {
    return argument->name ?: tuple_inferred_name(argument->as.argument.value);
}

// An element is named after its expression, unless that name is reserved or would be there twice.
static bool keeps_inferred_name(const Syntax *arguments, const Syntax *argument) {
    Name name = proposed_name(argument);
    if (!name || tuple_item_index(name) >= 0 || tuple_name_is_reserved(name)) return false;
    SYNTAX_EACH (other, arguments)
        if (other != argument && proposed_name(other) == name) return false;
    return true;
}

static const Name *element_names(Binder *binder, const Syntax *arguments) {
    Name *names = ARENA_ARRAY(binder->arena, Name, syntax_count(arguments));
    SYNTAX_EACH (argument, arguments)
        if (argument->name || keeps_inferred_name(arguments, argument)) names[argument_index] = proposed_name(argument);
    type_check_element_names(names, syntax_count(arguments), binder->build->span, binder->diagnostics);
    return names;
}

Bound *bind_tuple(Binder *binder, const Syntax *syntax) {
    Bound *parts = build_list(binder->build);
    TypeList types = {0};
    SYNTAX_EACH (argument, syntax->as.tuple.arguments) {
        Bound *part = bind_operand(binder, argument->as.argument.value);
        if (type_is(part->type, KNOWN_VOID)) return FAIL_AT(binder, part->span, VOID_IN_TUPLE, "void");
        if (type_is_ref_struct(part->type))
            return FAIL_AT(binder, part->span, REF_STRUCT_IN_TUPLE, type_display(part->type));
        if (is_error(part)) return part;
        build_append(binder->build, parts, part);
        if (part->type) VECTOR_PUSH(binder->arena, &types, part->type);
    }
    const Name *names = element_names(binder, syntax->as.tuple.arguments);
    return binder_pending(binder, PENDING_TUPLE, syntax,
                          types.count == bound_count(parts) ? type_tuple(types, names) : NULL, parts);
}

static Bound *create_from(Binder *binder, Type *type, const Bound *values, int first) {
    Bound *arguments = build_list(binder->build);
    VECTOR_EACH (element, type->arguments) {
        int next = first + element_index;
        build_append(binder->build, arguments,
                     element_index < TUPLE_REST ? bound_at(values, next) : create_from(binder, element, values, next));
    }
    return build_new(binder->build, type_member(type, ".ctor", type->arguments.count), arguments);
}

Bound *tuple_create(Binder *binder, Type *type, const Bound *values) {
    Bound *tuple = create_from(binder, type, values, 0);
    tuple->type = type; // With its element names.
    return tuple;
}

Bound *tuple_element(Binder *binder, Bound *tuple, int index) {
    static const char *const fields[] = {"Item1", "Item2", "Item3", "Item4", "Item5", "Item6", "Item7", "Rest"};
    bool is_in_rest = index >= TUPLE_REST;
    Bound *field =
        build_field(binder->build, tuple, type_member(tuple->type, fields[is_in_rest ? TUPLE_REST : index], -1));
    return is_in_rest ? tuple_element(binder, field, index - TUPLE_REST) : field;
}

int tuple_find_element(Type *type, Name name) {
    int count = type_tuple_elements(type).count;
    for (int i = 0; type->element_names && i < count; i++)
        if (type->element_names[i] == name) return i;
    return tuple_item_index(name) < count ? tuple_item_index(name) : -1;
}

int tuple_arity(const Bound *value, Type *type) {
    if (value && is_pending(value, PENDING_TUPLE)) return bound_count(value->as.pending_node.parts);
    return type_is_tuple(type) ? type_tuple_elements(type).count : 0;
}

bool tuple_converts(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode) {
    if (!type_is_tuple(to) || tuple_arity(value, from) != tuple_arity(NULL, to)) return false;
    TypeList targets = type_tuple_elements(to);
    VECTOR_EACH (target, targets) {
        Bound *part = value ? bound_at(value->as.pending_node.parts, target_index) : NULL;
        if (!conversion_classify(binder, part, part ? part->type : type_tuple_elements(from).items[target_index],
                                 target, mode))
            return false;
    }
    return true;
}

Bound *tuple_parts(Binder *binder, Bound *tuple, Bound *statements) {
    if (is_pending(tuple, PENDING_TUPLE)) return tuple->as.pending_node.parts;
    tuple = build_temporary(binder->build, statements, settle(binder, tuple));
    Bound *parts = build_list(binder->build);
    for (int i = 0; i < tuple_arity(NULL, tuple->type); i++)
        build_append(binder->build, parts, tuple_element(binder, tuple, i));
    return parts;
}

Bound *tuple_convert(Binder *binder, Bound *value, Type *to, Explicitness mode) {
    Bound *setup = build_list(binder->build);
    Bound *parts = tuple_parts(binder, value, setup);
    Bound *values = build_list(binder->build);
    TypeList targets = type_tuple_elements(to);
    BOUND_EACH (part, parts)
        build_append(binder->build, values, convert_in_mode(binder, part, targets.items[part_index], mode));
    return build_sequence(binder->build, setup, tuple_create(binder, to, values));
}

// ---- Equality. Both sides are evaluated whole before any elements are compared. ----

static Bound *evaluate_operand(Binder *binder, Bound *value, Bound *setup) {
    if (!is_pending(value, PENDING_TUPLE))
        return !value->type || is_constant(value) ? value
                                                  : build_temporary(binder->build, setup, settle(binder, value));
    Bound *parts = build_list(binder->build);
    BOUND_EACH (part, value->as.pending_node.parts)
        build_append(binder->build, parts, evaluate_operand(binder, part, setup));
    return binder_pending(binder, PENDING_TUPLE, value->pending->syntax, value->type, parts);
}

static Bound *compare_evaluated(Binder *binder, TokenKind token, Bound *left, Bound *right) {
    Builder *build = binder->build;
    bool is_equality = token == TOKEN_EQUAL_EQUAL;
    if (is_nullable(left->type) || is_nullable(right->type)) {
        bool is_left = is_nullable(left->type);
        Bound *present = nullable_placeholder(binder, is_left ? left : right);
        Bound *are_equal = is_left && is_nullable(right->type) ? build_is_null(build, right) : build_bool(build, false);
        Bound *compared = compare_evaluated(binder, token, is_left ? present : left, is_left ? right : present);
        return nullable_if_present(binder, is_left ? left : right, present, compared,
                                   is_equality ? are_equal : build_not(build, are_equal));
    }
    Bound *setup = build_list(build);
    Bound *left_parts = tuple_parts(binder, left, setup);
    Bound *right_parts = tuple_parts(binder, right, setup);
    Bound *result = NULL;
    BOUND_EACH (part, left_parts) {
        Bound *test = to_condition(binder, apply_operator(binder, token, part, bound_at(right_parts, part_index)));
        if (is_error(test)) return test;
        result = result ? build_binary(build, is_equality ? OPERATOR_AND_ALSO : OPERATOR_OR_ELSE, result, test) : test;
    }
    return build_sequence(build, setup, result);
}

Bound *tuple_compare(Binder *binder, TokenKind token, Bound *left, Bound *right) {
    int left_count = tuple_arity(left, type_without_nullable(left->type));
    int right_count = tuple_arity(right, type_without_nullable(right->type));
    if (left_count < 2 || right_count < 2) return NULL;
    if (left_count != right_count) return FAIL(binder, TUPLE_SIZES_DIFFER, left_count, right_count);
    Bound *setup = build_list(binder->build);
    left = evaluate_operand(binder, left, setup);
    right = evaluate_operand(binder, right, setup);
    return build_sequence(binder->build, setup, compare_evaluated(binder, token, left, right));
}
