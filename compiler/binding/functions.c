// The bodies of methods and local functions, and what a constructor does before its own.
#include "compiler/binding/binder.h"

static Type *yielded_type(Binder *binder, const Member *method) {
    Type *type = method->type;
    bool is_async = type_is(type, KNOWN_ASYNC_ENUMERABLE) || type_is(type, KNOWN_ASYNC_ENUMERATOR);
    if (is_async && !member_has(method, MODIFIER_ASYNC))
        return FAIL_AT(binder, method->span, ITERATOR_NEEDS_ASYNC, type_display(type))->type;
    if (is_async || type_is(type, KNOWN_ENUMERABLE) || type_is(type, KNOWN_ENUMERATOR))
        return type_first_argument(type);
    if (type_is(type, KNOWN_UNTYPED_ENUMERABLE) || type_is(type, KNOWN_UNTYPED_ENUMERATOR))
        return known(binder, KNOWN_OBJECT);
    if (type->kind == TYPE_ERROR) return type;
    return FAIL_AT(binder, method->span, NOT_AN_ITERATOR_TYPE, type_display(type))->type;
}

// Sets what `return` and `yield return` convert to.
static void prepare_results(Binder *binder, const Member *method, const Syntax *body) {
    Type *result = method->type;
    if (binder_mentions(body, SYNTAX_YIELD))
        binder->build->function->yield_type = yielded_type(binder, method);
    else if (member_has(method, MODIFIER_ASYNC) && !type_is(result, KNOWN_VOID) && result->kind != TYPE_ERROR)
        result = task_result_type(result);
    binder->routine->result = result ? result : type_error(binder->symbols); // The declaration has been refused.
}

Bound *bind_function_body(Binder *binder, const Syntax *body) {
    if (binder_method(binder)->role != ROLE_LAMBDA) prepare_results(binder, binder_method(binder), body);
    if (body->kind == SYNTAX_BLOCK) return bind_statement(binder, body);
    binder->build->span = body->span;
    return type_is(binder->routine->result, KNOWN_VOID) ? bind_effect(binder, body) : bind_return(binder, body, true);
}

void bind_nested_body(Binder *inner, const Syntax *body) {
    inner->build->function->body = binder_block(inner, BUILD_LIST(inner->build, bind_function_body(inner, body)));
}

// The frame of an iterator or an async function moves to the heap, where no reference into a stack may go.
// An async method or local function has been checked with its declaration.
void check_hoistable(Binder *binder) {
    Member *method = binder_method(binder);
    bool is_async = member_has(method, MODIFIER_ASYNC);
    if (is_async ? method->role != ROLE_LAMBDA : !binder->build->function->yield_type) return;
    VECTOR_EACH (parameter, binder->build->function->parameters) {
        if (!parameter->ref && !type_is_ref_struct(parameter->type)) continue;
        DiagnosticKind kind = parameter->ref ? ERROR_ITERATOR_REF_PARAMETER : ERROR_ITERATOR_REF_STRUCT_PARAMETER;
        if (is_async) kind = parameter->ref ? ERROR_ASYNC_REF_PARAMETER : ERROR_ASYNC_REF_STRUCT_PARAMETER;
        binder_error(binder, parameter->span, kind, member_display(method), type_display(parameter->type));
    }
}

void check_parameters(Binder *binder, Member *method) {
    check_attributes(binder, method->attributes);
    VECTOR_EACH (parameter, method->parameters) {
        check_attributes(binder, parameter_attributes(parameter));
        if (parameter_default(parameter)) bind_default_value(binder, method, &parameter);
    }
}

Bound *bind_local_function(Binder *binder, const Syntax *syntax) {
    Member *method = binder_reserve(binder, syntax->name, syntax->name_span)->function;
    if (!method) return binder_failed(binder); // Its name was taken.
    if (!syntax->as.function.body) return binder_failed(binder);
    BoundFunction *function = build_function(binder->arena, method, binder->build->function);
    Binder inner = binder_enter_function(binder, function);
    inner.scope = method->scope;
    bind_nested_body(&inner, syntax->as.function.body);
    check_parameters(&inner, method);
    check_hoistable(&inner);
    Bound *node = build_node(binder->build, BOUND_LOCAL_FUNCTION, NULL);
    node->function = function;
    return node;
}

// ---- Constructors ----

static Bound *own_field(Binder *binder, Member *field) {
    Local *self = binder->build->function->this_local;
    return build_field(binder->build, member_is_static(field) ? NULL : build_read(binder->build, self), field);
}

// An initialiser sees the parameters of a primary constructor, but not those of any other.
static void initialize_fields(Binder *binder, Bound *statements) {
    Member *constructor = binder_method(binder);
    MemberList fields = type_fields(constructor->owner);
    VECTOR_EACH (field, fields) {
        const Syntax *value = member_initializer(field);
        if (!value || member_has(field, MODIFIER_CONST) || member_is_static(field) != member_is_static(constructor))
            continue;
        Binder outer = *binder;
        if (!member_is_primary_constructor(constructor)) outer.locals = NULL;
        Binder inner = binder_enter_scope(&outer);
        inner.member = field;
        inner.scope = field->scope;
        inner.in_initializer = true;
        binder->build->span = value->span;
        Bound *initial = field->ref && value->kind == SYNTAX_REF
                             ? bind_reference(&inner, value->as.ref.operand, field->type, field->ref)
                             : bind_variable_initializer(&inner, value, field->type);
        Bound *assign = build_assign(binder->build, own_field(binder, field), initial);
        build_append(binder->build, statements, binder_block(&inner, BUILD_LIST(binder->build, assign)));
    }
}

static void capture_parameters(Binder *binder, Bound *statements) {
    VECTOR_EACH (parameter, binder->build->function->parameters) {
        Member *field = type_captured_parameter(binder_method(binder)->owner, parameter->name);
        if (field)
            build_append(binder->build, statements,
                         build_assign(binder->build, own_field(binder, field), build_read(binder->build, parameter)));
    }
}

static Bound *chain_to(Binder *binder, Type *type, const Syntax *arguments, Span span) {
    Binder inner = *binder;
    inner.in_initializer = true;
    binder->build->span = span;
    Bound *self = build_read(binder->build, binder->build->function->this_local);
    Bound *call = call_constructor(&inner, type, bind_arguments(&inner, arguments), convert(binder, self, type), span);
    Member *own = binder_method(binder);
    Member *next = binder->build->function->next_constructor =
        call->kind == BOUND_CALL && type == own->owner ? call->member : NULL;
    DiagnosticKind error = next == own ? ERROR_CONSTRUCTOR_CALLS_ITSELF : ERROR_CONSTRUCTOR_CYCLE;

    // A cycle is closed by the last of its constructors to be bound, and is not recorded, so this walk ends.
    while (next && next != own) next = next->bound ? next->bound->next_constructor : NULL;
    if (next) binder->build->function->next_constructor = NULL;
    return next ? binder_error(binder, span, error, member_display(own)) : call;
}

void bind_constructor_prologue(Binder *binder, Bound *statements) {
    Member *constructor = binder_method(binder);
    Type *owner = constructor->owner;
    const Syntax *syntax = constructor->syntax;
    bool may_chain = syntax && !member_is_primary_constructor(constructor) && !member_is_static(constructor);
    const Syntax *chain = may_chain ? syntax->as.constructor.initializer : NULL;
    const Syntax *arguments = chain ? chain->as.invocation.arguments : NULL;
    if (syntax && member_is_primary_constructor(constructor)) arguments = syntax->as.type.base_arguments;
    const Syntax *written = chain ?: arguments;
    Span span = written ? written->span : constructor->span;

    // A struct's `this()` may mean no constructor at all.
    bool is_own = chain && chain->as.invocation.target->kind == SYNTAX_THIS;
    if (is_own && !(type_is_value(owner) && !syntax_count(arguments) && !type_member(owner, ".ctor", 0))) {
        build_append(binder->build, statements, chain_to(binder, owner, arguments, span));
        return;
    }
    if (member_is_primary_constructor(constructor)) capture_parameters(binder, statements);
    // Beside a primary constructor, another gets this far only if it is a record's copy constructor, or in error.
    bool skips_primary = may_chain && !is_own && type_primary_constructor(owner);
    if (!member_is_copy_constructor(constructor) && !skips_primary) initialize_fields(binder, statements);
    Type *base = owner->kind == TYPE_CLASS && !member_is_static(constructor) ? type_base(owner) : NULL;
    if (base && !type_has_unknown_base(owner) && (syntax_count(arguments) || !type_is(base, KNOWN_OBJECT)))
        build_append(binder->build, statements, chain_to(binder, base, arguments, span));
}
