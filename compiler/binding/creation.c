// `new` of objects, structs, delegates and anonymous types, and `with`.
#include "compiler/binding/binder.h"

// Calls a constructor on `existing`, or if that is NULL, makes a new instance with it.
Bound *call_constructor(Binder *binder, Type *type, ArgumentList arguments, Bound *existing, Span span) {
    MemberList declared = type_members_named(type, binder_name(binder, ".ctor"));
    CallSite site = {.arguments = arguments};
    VECTOR_EACH (constructor, declared)
        if (binder_can_access(binder, constructor, existing ? NULL : type))
            VECTOR_PUSH(binder->arena, &site.members, constructor);
    Resolution resolution = overloads_resolve(binder, &site);
    if (!resolution.best) {
        CallSite unrestricted = {.members = declared, .arguments = arguments};
        Candidate *hidden =
            resolution.rival || type->definition->is_library ? NULL : overloads_resolve(binder, &unrestricted).best;
        if (hidden)
            FAIL_AT(binder, span, MEMBER_INACCESSIBLE, member_display(hidden->member));
        else if (!resolution.closest)
            FAIL_AT(binder, span, CONSTRUCTOR_ARGUMENT_COUNT, type_display(type), arguments.count);
        else
            overloads_report(binder, &site, resolution, span);
        return arguments_abandon(binder, arguments);
    }
    Member *constructor = resolution.best->member;
    check_obsolete(binder, constructor);
    Bound *setup = build_list(binder->build);
    Bound *values = arguments_complete(binder, resolution.best, arguments, NULL, setup);
    Bound *call = existing ? build_call(binder->build, existing, constructor, values)
                           : build_new(binder->build, constructor, values);
    return build_sequence(binder->build, setup, call);
}

static Bound *create_delegate(Binder *binder, Type *type, ArgumentList arguments) {
    if (arguments.count != 1) return FAIL(binder, NOT_A_METHOD, "argument list");
    Bound *source = arguments.items[0].value;
    if (is_error(source)) return source;
    if (source->type && source->type->kind == TYPE_DELEGATE) {
        Name invoke = binder_name(binder, "Invoke");
        source = access_methods(binder, settle(binder, source), invoke, type_members_named(source->type, invoke));
    }
    if (!is_function(source)) return FAIL_AT(binder, source->span, NOT_A_METHOD, binder_describe(source));
    Bound *delegate = convert(binder, source, type);
    delegate->flags &= ~BOUND_IS_IMPLICIT; // Each `new` makes one.
    return delegate;
}

static Bound *create_type_parameter(Binder *binder, Type *type, ArgumentList arguments) {
    if (!(type_constraints(type).flags & MODIFIER_NEW) && !type_is_value(type))
        return FAIL(binder, NEW_NEEDS_CONSTRAINT, type->name);
    if (arguments.count) return FAIL(binder, NEW_PARAMETER_WITH_ARGUMENTS, type->name);
    Type *helper = type_helper(binder->symbols, "Synthesised");
    return build_invoke_generic(binder->build, helper, "New", type, build_list(binder->build));
}

static Bound *create_instance(Binder *binder, Type *type, ArgumentList arguments) {
    if (type->kind == TYPE_ERROR) return arguments_abandon(binder, arguments);
    if (type->kind == TYPE_DELEGATE) return create_delegate(binder, type, arguments);
    if (type->kind == TYPE_PARAMETER) return create_type_parameter(binder, type, arguments);
    if (!type->definition) return FAIL(binder, CANNOT_CREATE, type_display(type));
    if (type_has(type, MODIFIER_STATIC)) return FAIL(binder, NEW_STATIC_CLASS, type_display(type));
    if (type->kind == TYPE_INTERFACE || type_has(type, MODIFIER_ABSTRACT))
        return FAIL(binder, NEW_ABSTRACT, type_display(type));
    if (type_is_value(type) && !arguments.count && !type_member(type, ".ctor", 0)) return default_of(binder, type);
    return call_constructor(binder, type, arguments, NULL, binder->build->span);
}

static Bound *initialize(Binder *binder, Bound *instance, const Syntax *initializer) {
    Bound *statements = build_list(binder->build);
    Bound *object = is_error(instance) ? instance : build_temporary(binder->build, statements, instance);
    bind_initializer(binder, object, initializer, statements);
    return build_sequence(binder->build, statements, object);
}

Bound *create_object(Binder *binder, Type *type, ArgumentList arguments, const Syntax *initializer) {
    Bound *instance = create_instance(binder, type, arguments);
    const Bound *call = instance->kind == BOUND_SEQUENCE ? instance->as.sequence.value : instance;
    bool sets_required = call->kind == BOUND_NEW && attribute_find(call->member->attributes, "SetsRequiredMembers");
    if (!is_error(instance) && !sets_required && !binder->scope->is_library)
        check_required_members(binder, type, initializer);
    return initializer ? initialize(binder, instance, initializer) : instance;
}

Bound *bind_new(Binder *binder, const Syntax *syntax) {
    const Syntax *type_syntax = syntax->as.new_object.type;
    Type *type = type_syntax ? binder_type(binder, type_syntax) : NULL;
    ArgumentList arguments = bind_arguments(binder, syntax->as.new_object.arguments);
    if (type) return create_object(binder, type, arguments, syntax->as.new_object.initializer);
    Bound *node = binder_pending(binder, PENDING_NEW, syntax, NULL, NULL);
    node->pending->arguments = arguments;
    node->pending->context = arena_copy(binder->arena, binder, sizeof *binder);
    return node;
}

static Bound *bind_anonymous_member(Binder *binder, const Syntax *item, Name *names, int index) {
    bool is_named = syntax_assigned_name(item) != NULL;
    Name name = names[index] = is_named ? syntax_assigned_name(item) : tuple_inferred_name(item);
    if (!name) return FAIL_AT(binder, item->span, ANONYMOUS_MEMBER_NAMELESS);
    for (int i = 0; i < index; i++)
        if (names[i] == name) return FAIL_AT(binder, item->span, ANONYMOUS_MEMBER_REPEATED, name);
    Bound *value = bind_operand(binder, is_named ? item->as.assignment.right : item);
    if (is_null_literal(value) || type_is(value->type, KNOWN_VOID) || type_is_ref_struct(value->type))
        return FAIL_AT(binder, item->span, ANONYMOUS_MEMBER_TYPE, binder_describe(value));
    return settle(binder, value);
}

Bound *bind_anonymous_object(Binder *binder, const Syntax *syntax) {
    const Syntax *items = syntax->as.new_anonymous.initializer->as.initializer.items;
    Name *names = ARENA_ARRAY(binder->arena, Name, syntax_count(items));
    Bound *values = build_list(binder->build);
    TypeList types = {0};
    SYNTAX_EACH (item, items) {
        Bound *value = bind_anonymous_member(binder, item, names, item_index);
        if (is_error(value)) return value;
        build_append(binder->build, values, value);
        VECTOR_PUSH(binder->arena, &types, value->type);
    }
    return build_new(binder->build, type_member(type_anonymous(binder->symbols, types, names), ".ctor", types.count),
                     values);
}

// An anonymous object cannot be changed, so a new one is made from the old values and the new.
static Bound *anonymous_with(Binder *binder, Bound *original, const Syntax *initializer) {
    Bound *setup = build_list(binder->build);
    original = build_temporary(binder->build, setup, original);
    MemberList members = type_members(original->type);
    Bound *values = build_list(binder->build);
    VECTOR_EACH (member, members)
        if (member->kind == MEMBER_PROPERTY)
            build_append(binder->build, values, access_data(binder, original, member, NULL));
    SYNTAX_EACH (item, initializer->as.initializer.items) {
        Name name = syntax_assigned_name(item);
        if (!name) return FAIL_AT(binder, item->span, INVALID_MEMBER_INITIALIZER);
        Bound **slot = NULL;
        BOUND_EACH (value, values)
            if (value->kind == BOUND_PROPERTY && value->member->name == name) slot = &values->list.items[value_index];
        if (!slot) return FAIL_AT(binder, item->span, NO_STATIC_MEMBER, type_display(original->type), name);
        *slot = build_temporary(binder->build, setup, bind_as(binder, item->as.assignment.right, (*slot)->type));
    }
    return build_sequence(binder->build, setup,
                          build_new(binder->build, type_member(original->type, ".ctor", bound_count(values)), values));
}

Bound *bind_with(Binder *binder, const Syntax *syntax) {
    Bound *copy = bind_value(binder, syntax->as.with.operand);
    Type *type = copy->type;
    if (type->definition && type->definition->is_anonymous)
        return anonymous_with(binder, copy, syntax->as.with.initializer);
    if (!is_error(copy) && !type_is_value(type)) {
        Bound *clone = try_call_by_name(binder, copy, "<Clone>$", NO_ARGUMENTS);
        copy = clone ? cast(binder, clone, type) : FAIL_AT(binder, copy->span, WITH_NEEDS_RECORD, type_display(type));
    }
    return initialize(binder, copy, syntax->as.with.initializer);
}
