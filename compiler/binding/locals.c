// Declarations of local variables and constants.
#include "compiler/binding/binder.h"

static Bound *bind_implicit_value(Binder *binder, const Syntax *declarator) {
    const Syntax *syntax = declarator->as.declarator.value;
    if (!syntax) return FAIL_AT(binder, declarator->span, VAR_NEEDS_VALUE);
    if (syntax->kind == SYNTAX_INITIALIZER) return FAIL_AT(binder, declarator->span, VAR_WITH_ARRAY_INITIALIZER);
    if (syntax->kind == SYNTAX_NEW_ARRAY && (syntax->modifiers & MODIFIER_STACKALLOC))
        return FAIL_AT(binder, syntax->span, NOT_SUPPORTED, "'stackalloc' into a pointer");
    Bound *value = bind_operand(binder, syntax);
    bool has_no_type = is_null_literal(value) || type_is(value->type, KNOWN_VOID) ||
                       (is_pending(value, PENDING_TUPLE) && !value->type);
    return has_no_type ? FAIL_AT(binder, declarator->span, VAR_FROM_TYPELESS, binder_describe(value))
                       : settle(binder, value);
}

// `type` is NULL for `var`. Returns NULL if there is no initialiser and none is needed.
static Bound *bind_initial_value(Binder *binder, const Syntax *declarator, Type *type, RefKind ref) {
    const Syntax *syntax = declarator->as.declarator.value;
    bool is_reference = syntax && syntax->kind == SYNTAX_REF;
    if (ref && !is_reference)
        return binder_error(binder, declarator->span,
                            syntax ? ERROR_REF_LOCAL_FROM_VALUE : ERROR_REF_LOCAL_NEEDS_VALUE);
    if (is_reference)
        return ref ? bind_reference(binder, syntax->as.ref.operand, type, ref)
                   : FAIL_AT(binder, declarator->span, VALUE_LOCAL_FROM_REF);
    if (!type) return bind_implicit_value(binder, declarator);
    return syntax ? bind_variable_initializer(binder, syntax, type) : NULL;
}

static Local *declare(Binder *binder, const Syntax *locals, const Syntax *declarator, Type *type) {
    Local *local = binder_declare(binder, declarator->name, declarator->name_span, type);
    local->ref = ref_kind_of_type(locals->as.locals.type);
    local->modifiers = locals->modifiers & MODIFIER_SCOPED;
    return local;
}

Type *variable_type(Binder *binder, const Syntax *syntax) {
    if (binder_is_var(binder, syntax)) return NULL;
    Type *type = binder_type(binder, syntax);
    if (type_is(type, KNOWN_VOID)) return FAIL_AT(binder, syntax->span, VOID_NOT_ALLOWED)->type;
    if (type_has(type, MODIFIER_STATIC))
        return FAIL_AT(binder, syntax->span, STATIC_LOCAL_TYPE, type_display(type))->type;
    return type;
}

// A variable with a written type is there for its own initialiser to mention, as a recursive lambda does.
Bound *bind_declarator(Binder *binder, const Syntax *locals, const Syntax *declarator) {
    Type *type = variable_type(binder, locals->as.locals.type);
    binder_reserve(binder, declarator->name, declarator->name_span);
    Local *local = type ? declare(binder, locals, declarator, type) : NULL;
    Bound *value = bind_initial_value(binder, declarator, type, ref_kind_of_type(locals->as.locals.type));
    if (!value) return NULL;
    if (!local) local = declare(binder, locals, declarator, value->type);
    Bound *assign = build_declaration(binder->build, local, value);
    assign->span = declarator->span;
    return assign;
}

Bound *bind_constant_initializer(Binder *binder, Name name, Span span, const Syntax *syntax, Type *type) {
    if (!syntax) return FAIL_AT(binder, span, CONSTANT_NEEDS_VALUE);
    bool has_literals = type_is_primitive(type) || type_is(type, KNOWN_DECIMAL);
    if (type->kind == TYPE_PARAMETER || (type->kind == TYPE_STRUCT && !has_literals))
        return FAIL_AT(binder, span, TYPE_CANNOT_BE_CONSTANT, type_display(type));
    Bound *value = bind_as(binder, syntax, type);
    if (is_constant(value) || is_error(value)) return value;
    bool is_boxed_constant =
        value->kind == BOUND_CONVERT && is_constant(value->as.convert.operand) && type_is_reference(type);
    return binder_error(binder, syntax->span,
                        is_boxed_constant ? ERROR_CONSTANT_REFERENCE_NOT_NULL : ERROR_VALUE_NOT_CONSTANT, name);
}

Bound *bind_local_constant(Binder *binder, const Syntax *locals, const Syntax *declarator) {
    Type *type = variable_type(binder, locals->as.locals.type);
    if (!type) return FAIL_AT(binder, locals->span, CONST_VAR);
    return bind_constant_initializer(binder, declarator->name, declarator->span, declarator->as.declarator.value, type);
}

Bound *bind_locals(Binder *binder, const Syntax *syntax) {
    const Syntax *declarators = syntax->as.locals.declarators;
    if (syntax_count(declarators) > 1 && binder_is_var(binder, syntax->as.locals.type))
        FAIL_AT(binder, syntax->span, VAR_DECLARES_SEVERAL);
    Bound *statements = build_list(binder->build);
    SYNTAX_EACH (declarator, declarators) {
        if (syntax->modifiers & MODIFIER_CONST)
            binder_reserve(binder, declarator->name, declarator->name_span)->constant =
                bind_local_constant(binder, syntax, declarator);
        else
            build_append(binder->build, statements, bind_declarator(binder, syntax, declarator));
    }
    return bound_count(statements) == 1 ? bound_at(statements, 0) : build_block(binder->build, statements);
}
