// The way into expressions: a dispatch on their syntax, and the steps from "anything" down to "a typed value".
#include "compiler/binding/binder.h"

static Bound *bind_this(Binder *binder, const Syntax *syntax) {
    Bound *self = binder_this(binder);
    bool is_base = syntax->kind == SYNTAX_BASE;
    if (!self) {
        static const DiagnosticKind errors[2][2] = {{ERROR_THIS_IN_STATIC, ERROR_THIS_UNAVAILABLE},
                                                    {ERROR_BASE_IN_STATIC, ERROR_BASE_UNAVAILABLE}};
        return binder_error(binder, syntax->span,
                            errors[is_base][binder->in_initializer && !member_is_static(binder->member)]);
    }
    if (!is_base || is_error(self)) return self;
    Type *base = type_base(self->type);
    Bound *node = convert(binder, self, base ? base : known(binder, KNOWN_OBJECT));
    node->flags |= BOUND_IS_DIRECT;
    return node;
}

Bound *bind_receiver(Binder *binder, const Syntax *syntax) {
    return syntax->kind == SYNTAX_BASE ? bind_this(binder, syntax) : bind_any(binder, syntax);
}

Bound *mere_value(Binder *binder, Bound *node) {
    return bound_is_variable(node) || node->kind == BOUND_PROPERTY ? build_value_of(binder->build, node) : node;
}

static Bound *bind_cast(Binder *binder, const Syntax *syntax) {
    Type *type = binder_type(binder, syntax->as.cast.type);
    Bound *operand = bind_operand(binder, syntax->as.cast.operand);
    if (type_has(type, MODIFIER_STATIC)) return FAIL_AT(binder, syntax->span, CAST_TO_STATIC, type_display(type));
    Bound *result = build_copy(binder->build, cast(binder, operand, type));
    result->span = syntax->span;
    return mere_value(binder, result);
}

static Bound *bind_as_type(Binder *binder, const Syntax *syntax) {
    Builder *build = binder->build;
    Bound *operand = bind_operand(binder, syntax->as.as_type.operand);
    Type *type = binder_type(binder, syntax->as.as_type.type);
    if (is_error(operand) || type->kind == TYPE_ERROR) return binder_failed(binder);
    if (!type_is_reference(type) && !is_nullable(type))
        return binder_error(binder, syntax->span,
                            type->kind == TYPE_PARAMETER ? ERROR_AS_TYPE_PARAMETER : ERROR_AS_VALUE_TYPE,
                            type_display(type));
    if (is_null_literal(operand)) return convert(binder, operand, type);
    operand = settle(binder, operand);
    if (!could_be_instance(binder, operand->type, type_without_nullable(type)))
        return FAIL_AT(binder, syntax->span, AS_IMPOSSIBLE, binder_describe(operand), type_display(type));

    operand = convert(binder, operand, known(binder, KNOWN_OBJECT));
    if (is_nullable(type)) {
        Bound *setup = build_list(build);
        Bound *box = build_temporary(build, setup, operand);
        Bound *test = build_is_type(build, box, type_without_nullable(type));
        return build_sequence(
            build, setup, build_conditional(build, test, build_convert(build, box, type), build_default(build, type)));
    }
    return BUILD(build, AS_TYPE, type, operand);
}

static Bound *bind_typeof(Binder *binder, const Syntax *type) {
    Bound *node = build_node(binder->build, BOUND_TYPEOF, known(binder, KNOWN_TYPE));
    Binder naming = *binder;
    naming.scope = scope_for_naming(binder->scope, type);
    node->tested = binder_type(&naming, type);
    if (naming.scope->allows_unbound) node->flags |= BOUND_IS_UNBOUND;
    return node;
}

static Bound *bind_sizeof(Binder *binder, const Syntax *syntax) {
    Type *type = type_enum_underlying(binder_type(binder, syntax->as.size_of.type));
    if (type->kind == TYPE_ERROR) return binder_failed(binder);
    if (type_is_native(type) || !(type_is_numeric(type) || type_is(type, KNOWN_BOOL)))
        return FAIL_AT(binder, syntax->span, SIZE_NOT_PREDEFINED, type_display(type));
    return build_int(binder->build, type_size(type));
}

static Bound *bind_default(Binder *binder, const Syntax *syntax) {
    if (!syntax->as.default_value.type) return binder_pending(binder, PENDING_DEFAULT, syntax, NULL, NULL);
    return default_of(binder, binder_type(binder, syntax->as.default_value.type));
}

static Bound *bind_checked(Binder *binder, const Syntax *syntax) {
    Binder inner = *binder;
    inner.overflow = syntax->modifiers & MODIFIER_CHECKED ? OVERFLOW_CHECKED : OVERFLOW_UNCHECKED;
    return bind_any(&inner, syntax->as.checked.operand);
}

static Bound *bind_by_kind(Binder *binder, const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_LITERAL: return bind_literal(binder, &syntax->literal);
    case SYNTAX_NAME: return bind_name(binder, syntax, false);
    case SYNTAX_MEMBER: return bind_member_access(binder, syntax, false);
    case SYNTAX_PREDEFINED_TYPE:
    case SYNTAX_ARRAY_TYPE:
    case SYNTAX_NULLABLE_TYPE:
    case SYNTAX_TUPLE_TYPE: return build_node(binder->build, BOUND_TYPE, binder_type(binder, syntax));
    case SYNTAX_INTERPOLATED: return bind_interpolated(binder, syntax);
    case SYNTAX_THIS: return bind_this(binder, syntax);
    case SYNTAX_BASE: return FAIL_AT(binder, syntax->span, BASE_AS_VALUE);
    case SYNTAX_PARENTHESIZED: return bind_any(binder, syntax->as.parenthesized.operand);
    case SYNTAX_TUPLE: return bind_tuple(binder, syntax);
    case SYNTAX_INVOCATION: return bind_invocation(binder, syntax);
    case SYNTAX_ELEMENT: return bind_element_access(binder, syntax);
    case SYNTAX_CONDITIONAL_ACCESS: return bind_conditional_access(binder, syntax, NULL);
    case SYNTAX_RECEIVER: return binder->receiver;
    case SYNTAX_UNARY:
    case SYNTAX_POSTFIX: return bind_unary(binder, syntax);
    case SYNTAX_BINARY: return bind_binary(binder, syntax);
    case SYNTAX_ASSIGNMENT: return bind_assignment(binder, syntax, true);
    case SYNTAX_RANGE: return bind_range(binder, syntax);
    case SYNTAX_CONDITIONAL: return bind_conditional(binder, syntax);
    case SYNTAX_CAST: return bind_cast(binder, syntax);
    case SYNTAX_AS: return bind_as_type(binder, syntax);
    case SYNTAX_IS: return bind_is(binder, syntax);
    case SYNTAX_SWITCH_EXPRESSION: return bind_switch_expression(binder, syntax);
    case SYNTAX_WITH: return bind_with(binder, syntax);
    case SYNTAX_AWAIT: return await_value(binder, bind_value(binder, syntax->as.await.operand));
    case SYNTAX_THROW: return FAIL_AT(binder, syntax->span, MISPLACED_THROW);
    case SYNTAX_CHECKED: return bind_checked(binder, syntax);
    case SYNTAX_DEFAULT: return bind_default(binder, syntax);
    case SYNTAX_TYPEOF: return bind_typeof(binder, syntax->as.type_of.type);
    case SYNTAX_SIZEOF: return bind_sizeof(binder, syntax);
    case SYNTAX_NEW: return bind_new(binder, syntax);
    case SYNTAX_NEW_ARRAY: return bind_new_array(binder, syntax);
    case SYNTAX_NEW_ANONYMOUS: return bind_anonymous_object(binder, syntax);
    case SYNTAX_COLLECTION: return bind_collection(binder, syntax);
    case SYNTAX_LAMBDA: return bind_lambda(binder, syntax);
    case SYNTAX_QUERY: return bind_query(binder, syntax);
    case SYNTAX_DECLARATION: return FAIL_AT(binder, syntax->span, MISPLACED_DECLARATION);
    case SYNTAX_INITIALIZER: return FAIL_AT(binder, syntax->span, MISPLACED_ARRAY_INITIALIZER);
    default: return FAIL_AT(binder, syntax->span, NOT_AN_EXPRESSION);
    }
}

Bound *bind_any(Binder *binder, const Syntax *syntax) {
    Span outer = binder->build->span;
    binder->build->span = syntax->span;
    int mentioned = binder->mentioned->count;
    Bound *node = bind_by_kind(binder, syntax);
    if (is_error(node)) binder_excuse(binder, mentioned);
    binder->build->span = outer;
    return node;
}

// Inside its own type, a field-like event is its field.
static Bound *read_event(Binder *binder, Bound *event) {
    Member *field = member_backing_field(event->member);
    if (!field) return FAIL_AT(binder, event->span, EVENT_HAS_NO_FIELD, member_display(event->member));
    if (!binder_can_access(binder, field, NULL))
        return FAIL_AT(binder, event->span, EVENT_USED_OUTSIDE, member_display(event->member));
    Bound *node = build_field(binder->build, event->as.event.receiver, field);
    node->span = event->span;
    return node;
}

static Bound *require_getter(Binder *binder, Bound *node) {
    Member *getter = member_getter(node->member);
    Bound *receiver = node->as.property.receiver;
    if (binder->in_nameof) return node;
    if (!getter) return FAIL_AT(binder, node->span, NO_GETTER, member_display(node->member));
    Binder through = binder_through(binder, receiver);
    if (!binder_can_access(&through, getter, receiver ? receiver->type : NULL))
        return FAIL_AT(binder, node->span, GETTER_INACCESSIBLE, member_display(node->member));
    node->as.property.receiver = protect_receiver(binder, receiver, getter);
    return node;
}

Bound *require_value(Binder *binder, Bound *node) {
    if (is_error(node)) return node->kind == BOUND_ERROR ? node : binder_failed(binder);
    if (node->kind == BOUND_TYPE) return FAIL_AT(binder, node->span, TYPE_AS_VALUE, type_display(node->type));
    if (node->kind == BOUND_NAMESPACE)
        return FAIL_AT(binder, node->span, NAMESPACE_AS_VALUE, namespace_display(node->namespace));
    if (node->kind == BOUND_EVENT) return read_event(binder, node);
    if (node->kind == BOUND_PROPERTY) return require_getter(binder, node);
    if (node->kind == BOUND_SEQUENCE && node->as.sequence.value->kind == BOUND_PROPERTY &&
        is_error(require_getter(binder, node->as.sequence.value)))
        return binder_failed(binder);
    return node;
}

static Bound *report_typeless(Binder *binder, Bound *node) {
    if (node->kind == BOUND_METHOD_GROUP && !node->pending->methods.count)
        return report_missing_member(binder, node->as.method_group.receiver, node->pending->name,
                                     node->pending->syntax->name_span);
    if (is_function(node)) return FAIL_AT(binder, node->span, NO_NATURAL_DELEGATE);
    if (node->kind == BOUND_THROW) return FAIL_AT(binder, node->span, MISPLACED_THROW);
    if (is_pending(node, PENDING_CONDITIONAL)) {
        const Bound *arms = node->as.pending_node.parts;
        return FAIL_AT(binder, node->span, NO_CONDITIONAL_TYPE, binder_describe(bound_at(arms, 0)),
                       binder_describe(bound_at(arms, 1)));
    }
    DiagnosticKind kind = ERROR_NO_TYPE;
    if (is_pending(node, PENDING_DEFAULT)) kind = ERROR_DEFAULT_NEEDS_TYPE;
    if (is_pending(node, PENDING_NEW)) kind = ERROR_NEW_NEEDS_TYPE;
    if (is_pending(node, PENDING_COLLECTION)) kind = ERROR_COLLECTION_NEEDS_TYPE;
    if (is_pending(node, PENDING_SWITCH)) kind = ERROR_NO_SWITCH_TYPE;
    return binder_error(binder, node->span, kind, binder_describe(node));
}

Bound *settle(Binder *binder, Bound *node) {
    if (is_function(node)) {
        Type *delegate = function_natural_type(binder, node);
        if (delegate) return convert(binder, node, delegate);
    }
    if (!node->type) return report_typeless(binder, node);
    if (node->kind != BOUND_PENDING) return node;
    return is_error(node) ? binder_failed(binder) : pending_complete(binder, node, node->type);
}

Bound *settle_or(Binder *binder, Bound *node, KnownType if_null) {
    return is_null_literal(node) ? convert(binder, node, known(binder, if_null)) : settle(binder, node);
}

Bound *bind_operand(Binder *binder, const Syntax *syntax) { return require_value(binder, bind_any(binder, syntax)); }
Bound *bind_value(Binder *binder, const Syntax *syntax) { return settle(binder, bind_operand(binder, syntax)); }
Bound *bind_as(Binder *binder, const Syntax *syntax, Type *type) {
    return convert(binder, bind_operand(binder, syntax), type);
}
Bound *bind_condition(Binder *binder, const Syntax *syntax) {
    return to_condition(binder, bind_operand(binder, syntax));
}

Bound *bind_constant(Binder *binder, const Syntax *syntax, Type *type) {
    Bound *value = bind_as(binder, syntax, type);
    return is_constant(value) || is_error(value) ? require_folded(binder, value)
                                                 : FAIL_AT(binder, syntax->span, CONSTANT_EXPECTED);
}
