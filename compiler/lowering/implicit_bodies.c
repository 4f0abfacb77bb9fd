#include "compiler/lowering/implicit_bodies.h"

#include "compiler/lowering/synthesis.h"

static Builder start_function(Member *method) {
    return builder_for(build_function(method->owner->symbols->arena, method, NULL));
}

static Bound *read_this(Builder *builder) {
    return builder->function->this_local ? build_read(builder, builder->function->this_local) : NULL;
}

static Bound *read_parameter(Builder *builder, int index) {
    return build_read(builder, builder->function->parameters.items[index]);
}

// Gives the function its body: the statements, and then the return of `result`, which is evaluated even if void.
static BoundFunction *finish_function(Builder *builder, Bound *statements, Bound *result) {
    const Member *method = builder->function->method;
    if (!statements) statements = build_list(builder);
    if (type_is(method->type, KNOWN_VOID)) {
        build_append(builder, statements, result);
        result = NULL;
    }
    build_append(builder, statements, build_return(builder, method->ref ? build_ref(builder, result) : result));
    builder->function->body = build_block(builder, statements);
    return builder->function;
}

// ---- Accessors. ----

static BoundFunction *automatic_accessor(Member *accessor) {
    Builder builder = start_function(accessor);
    Member *property = member_property(accessor);
    Bound *field = build_field(&builder, read_this(&builder), member_backing_field(property));
    if (!accessor->parameters.count) return finish_function(&builder, NULL, field);
    Bound *value = read_parameter(&builder, 0);
    if (property->kind == MEMBER_EVENT)
        value = build_combine(&builder, accessor == member_getter(property), field, value);
    return finish_function(&builder, NULL, build_assign(&builder, field, value));
}

// ---- Delegates. ----

static Bound *invoke_listed(Builder *builder, Bound *list, Bound *index) {
    Member *invoke = builder->function->method;
    Bound *arguments = build_list(builder);
    VECTOR_EACH (parameter, builder->function->parameters) {
        Bound *argument = build_read(builder, parameter);
        build_append(builder, arguments, parameter->ref ? build_ref(builder, argument) : argument);
    }
    Bound *listed = build_element(builder, list, BUILD_LIST(builder, index));
    return build_call(builder, build_sure_convert(builder, listed, invoke->owner), invoke, arguments);
}

//     for (i = 0; i < list.Length - 1; i++) list[i](arguments);
//     return list[i](arguments);
static BoundFunction *multicast_invocation(Member *invoke) {
    Builder builder = start_function(invoke);
    Bound *statements = build_list(&builder);
    Bound *one = build_int(&builder, 1);
    Bound *list =
        build_temporary(&builder, statements, build_field_named(&builder, read_this(&builder), "invocationList"));
    Bound *last = build_binary(&builder, OPERATOR_SUBTRACT, build_invoke(&builder, list, "get_Length", NULL), one);
    Bound *index = build_temporary(&builder, statements, build_int(&builder, 0));

    Bound *loop = build_count_up(&builder, index, last);
    loop->as.loop.body = invoke_listed(&builder, list, index);
    build_append(&builder, statements, loop);
    return finish_function(&builder, statements, invoke_listed(&builder, list, index));
}

BoundFunction *implicit_body_of(Member *definition) {
    if (definition->role == ROLE_DELEGATE_INVOKE) return multicast_invocation(definition);
    return definition->is_automatic ? automatic_accessor(definition) : NULL;
}

// ---- Destructors. ----

void chain_to_base_destructor(BoundFunction *function) {
    Builder builder = builder_for(function);
    for (Type *base = type_base(function->method->owner); base && type_base(base); base = type_base(base)) {
        Member *destructor = type_member(base, "Finalize", 0);
        if (!destructor || destructor->role != ROLE_DESTRUCTOR) continue;
        Bound *call = build_call(&builder, read_this(&builder), destructor, NULL);
        call->flags = BOUND_IS_DIRECT;
        function->body = build_try_finally(&builder, function->body, call);
        return;
    }
}

// ---- The class `Synthesised`. ----

static Bound *call_helper(Builder *builder, const char *name, Type *type, Bound *arguments) {
    return build_invoke_generic(builder, builder->function->method->owner, name, type, arguments);
}

// On the CLR, `new T()` goes through reflection, which wraps whatever the constructor throws.
static BoundFunction *construct_reflectively(Builder *builder, Member *constructor) {
    Bound *caught = build_unset_temporary(builder, type_known(builder->symbols, KNOWN_EXCEPTION));
    Bound *wrapped =
        build_invoke_static(builder, builder->function->method->owner, "Wrap", BUILD_LIST(builder, caught));
    Bound *attempt = build_return(builder, build_new(builder, constructor, NULL));
    builder->function->body = build_catch_all(builder, attempt, caught, build_throw(builder, wrapped));
    return builder->function;
}

static BoundFunction *new_instance(Builder *builder, Type *type) {
    Member *constructor = type_has(type, MODIFIER_ABSTRACT) ? NULL : type_member(type, ".ctor", 0);
    if (constructor && member_has(constructor, MODIFIER_PUBLIC)) return construct_reflectively(builder, constructor);
    if (type_is_value(type)) return finish_function(builder, NULL, build_default(builder, type));
    return finish_function(builder, NULL, call_helper(builder, "ThrowNoConstructor", type, NULL));
}

static Bound *field_of_parameter(Builder *builder, int index, Member *field) {
    return build_field(builder, read_parameter(builder, index), field);
}

static BoundFunction *fields_equal(Builder *builder, MemberList fields) {
    Bound *statements = build_list(builder);
    VECTOR_EACH (field, fields) {
        Bound *pair = BUILD_LIST(builder, field_of_parameter(builder, 0, field), field_of_parameter(builder, 1, field));
        Bound *differs = build_not(builder, call_helper(builder, "AreEqual", field->type, pair));
        Bound *refuse = build_return(builder, build_bool(builder, false));
        build_append(builder, statements, build_if(builder, differs, refuse, NULL));
    }
    return finish_function(builder, statements, build_bool(builder, true));
}

static BoundFunction *fields_hash(Builder *builder, MemberList fields) {
    Bound *statements = build_list(builder);
    Bound *hash = build_temporary(builder, statements, build_int(builder, 0));
    VECTOR_EACH (field, fields) {
        Bound *arguments = BUILD_LIST(builder, hash, field_of_parameter(builder, 0, field));
        build_append(builder, statements,
                     build_assign(builder, hash, call_helper(builder, "Mix", field->type, arguments)));
    }
    return finish_function(builder, statements, hash);
}

static BoundFunction *copy_fields(Builder *builder, MemberList fields) {
    Bound *statements = build_list(builder);
    VECTOR_EACH (field, fields) {
        Bound *target = field_of_parameter(builder, 0, field);
        build_append(builder, statements, build_assign(builder, target, field_of_parameter(builder, 1, field)));
    }
    return finish_function(builder, statements, NULL);
}

bool is_synthesised_per_type(const Member *method) {
    const TypeDefinition *owner = method->owner->definition;
    return member_has(method, MODIFIER_EXTERN) && owner->is_library && name_is(owner->name, "Synthesised");
}

BoundFunction *implicit_body_for_type(Member *method) {
    Builder builder = start_function(method);
    Type *type = method->arguments.items[0];
    if (name_is(method->name, "New")) return new_instance(&builder, type);

    MemberList declared = type_fields(type), fields = {0};
    VECTOR_EACH (field, declared)
        if (!member_is_static(field)) VECTOR_PUSH(builder.arena, &fields, field);
    if (name_is(method->name, "FieldsEqual")) return fields_equal(&builder, fields);
    return name_is(method->name, "FieldsHash") ? fields_hash(&builder, fields) : copy_fields(&builder, fields);
}
