// Calls, constructors and delegates.
#include "compiler/linear/building/builder.h"

static bool keeps_references(Member *method) {
    bool can_change_receiver =
        !member_has(method, MODIFIER_STATIC | MODIFIER_READONLY) || method->role == ROLE_CONSTRUCTOR;
    if (can_change_receiver && type_is_ref_struct(method->owner)) return true;
    VECTOR_EACH (parameter, method->parameters)
        if ((parameter.ref == REF_MUTABLE || parameter.ref == REF_OUT) && type_is_ref_struct(parameter.type))
            return true;
    return false;
}

// C writes through an `out` argument without looking at it.
static void check_outputs(Builder *builder, Member *method, Operands arguments) {
    const Operand *declared = arguments.items + arguments.count - method->parameters.count;
    VECTOR_EACH (parameter, method->parameters)
        if (parameter.ref == REF_OUT) emit_null_check(builder, declared[parameter_index]);
}

Operand emit_call(Builder *builder, Operation operation, Member *method, Operands arguments) {
    Operand result;
    if (operation == IR_CALL && emit_intrinsic(builder, method, arguments, &result)) return result;
    Shape shape = builder_shape(builder, method->type, method->ref);
    Instruction model = {.operation = operation,
                         .keeps_references = keeps_references(method),
                         .method = loader_method(builder->loader, method, ENTRY_DIRECT)};
    if (model.method->native) check_outputs(builder, method, arguments);
    return emit_value(builder, shape, model, arguments.items, arguments.count);
}

static Operands translate_arguments(Builder *builder, Operand receiver, const Bound *call) {
    return translate_operands(builder, receiver, call->as.call.arguments, translate_value);
}

static Operand translate_static_call(Builder *builder, const Bound *node, Member *method) {
    const Bound *receiver = node->as.call.receiver;
    Operands arguments = translate_arguments(builder, NO_VALUE, node);
    if (!receiver || !member_is_virtual(method)) return emit_call(builder, IR_CALL, method, arguments);
    Type *type = builder_type_of(builder, receiver);
    Member *target = loader_dispatch(type, method);
    // An interface's checked operators default to the unchecked ones, but a primitive has its own.
    bool is_built_in = type_is_primitive(type) && method->role == ROLE_OPERATOR && (!target || target->owner != type);
    if (is_built_in) return emit_primitive_operator(builder, type, method, arguments);
    return emit_call(builder, IR_CALL, target, arguments);
}

static Operand translate_call_on_value(Builder *builder, const Bound *node, Member *method, const Bound *receiver) {
    Type *type = builder_type_of(builder, receiver);
    if (type->kind == TYPE_ENUM && name_is(method->name, "GetHashCode")) type = type_enum_underlying(type);
    Member *target = node->flags & BOUND_IS_DIRECT ? method : loader_dispatch(type, method);
    Operand first;
    if (!loader_takes_reference(target)) {
        first = emit_box(builder, translate_value(builder, receiver), type);
        emit_null_check(builder, first);
    } else if (receiver == node->as.call.receiver) {
        first = place_address(builder, translate_place(builder, receiver));
    } else {
        // It stands for a box, which would have been a copy.
        Shape shape = builder_shape(builder, type, REF_NONE);
        first = place_address(builder, place_of_value(builder, shape, translate_value(builder, receiver)));
    }
    Operands arguments = translate_arguments(builder, first, node);
    emit_null_check(builder, arguments.items[0]); // Even a `ref` can be null, and every method trusts its `this`.
    return emit_call(builder, IR_CALL, target, arguments);
}

// Overrides share their declaration's place in the VM's caches.
static Member *declaration_of(Member *method) { return method->arity ? method : member_original(method); }

static Operand translate_call_on_object(Builder *builder, const Bound *node, Member *method) {
    const Bound *receiver = node->as.call.receiver;
    Type *type = builder_type_of(builder, receiver);
    Operands arguments = translate_arguments(builder, translate_value(builder, receiver), node);
    if (method->role == ROLE_DELEGATE_INVOKE) return emit_call(builder, IR_CALL_DELEGATE, method, arguments);
    if (member_is_virtual(method) && !(node->flags & BOUND_IS_DIRECT) && !member_has(method, MODIFIER_SEALED)) {
        if (type->kind != TYPE_CLASS || !type_is_sealed(type))
            return emit_call(builder, IR_CALL_VIRTUAL, declaration_of(method), arguments);
        method = loader_dispatch(type, method);
    }
    if (method->role == ROLE_CONSTRUCTOR && type_is(method->owner, KNOWN_OBJECT)) return NO_VALUE;
    Operand result;
    if (emit_intrinsic(builder, method, arguments, &result)) return result;
    emit_null_check(builder, arguments.items[0]);
    return emit_call(builder, IR_CALL, method, arguments);
}

Operand translate_call(Builder *builder, const Bound *node) {
    Operand result;
    if (translate_known_call(builder, node, &result)) return result;
    Member *method = builder_member(builder, node->member);
    const Bound *receiver = node->as.call.receiver;
    if (!receiver || member_is_static(method)) return translate_static_call(builder, node, method);

    const Bound *unboxed = without_boxing(builder, receiver);
    if (unboxed->type->is_open && !type_is(builder_type_of(builder, unboxed), KNOWN_NULLABLE)) receiver = unboxed;
    if (type_is_value(builder_type_of(builder, receiver)))
        return translate_call_on_value(builder, node, method, receiver);
    return translate_call_on_object(builder, node, method);
}

// A string's size depends on its contents, so each of its constructors is a static method with the same parameters.
static Member *string_factory(Member *constructor) {
    Type *string = constructor->owner;
    VECTOR_EACH (factory, type_members_named(string, name_of(string->symbols->names, "Construct")))
        if (member_matches(factory, constructor)) return factory;
    UNREACHABLE();
}

Operand translate_new(Builder *builder, const Bound *node) {
    Type *type = builder_type_of(builder, node);
    if (!node->member) return emit_new(builder, type);
    Member *constructor = builder_member(builder, node->member);
    const Bound *list = node->as.new_object.arguments;
    if (type_is(type, KNOWN_STRING))
        return emit_call(builder, IR_CALL, string_factory(constructor),
                         translate_operands(builder, NO_VALUE, list, translate_value));

    // The instance comes into being only after the arguments, so its place among them is filled in last.
    Operands arguments = translate_operands(builder, operand_zero(LINEAR_OBJECT), list, translate_value);
    Operand instance;
    if (type_is_value(type)) {
        Shape shape = builder_shape(builder, type, REF_NONE);
        Place place = place_of_value(builder, shape, emit_default(builder, shape));
        instance = place.base;
        arguments.items[0] = place_address(builder, place);
    } else {
        instance = arguments.items[0] = emit_new(builder, type);
    }
    if (!type_is(type, KNOWN_OBJECT)) emit_call(builder, IR_CALL, constructor, arguments);
    return instance;
}

static Operand method_handle(Builder *builder, Member *method, EntryKind entry) {
    return operand_pointer(LINEAR_I64, loader_method(builder->loader, method, entry));
}

static Operand emit_bound_method(Builder *builder, const Bound *node, Member *method, Operand target) {
    if (member_is_static(method)) return method_handle(builder, method, ENTRY_DIRECT);
    emit_null_check(builder, target);
    if (type_is_value(method->owner)) return method_handle(builder, method, ENTRY_BOXED);
    if (method->role == ROLE_DELEGATE_INVOKE) return method_handle(builder, method, ENTRY_WRAPPER);
    if (!member_is_virtual(method) || (node->flags & BOUND_IS_DIRECT))
        return method_handle(builder, method, ENTRY_DIRECT);
    Instruction model = {.operation = IR_FIND_VIRTUAL,
                         .method = loader_method(builder->loader, declaration_of(method), ENTRY_DIRECT)};
    return emit_value(builder, SHAPE(I64), model, OPERANDS(target));
}

Operand translate_new_delegate(Builder *builder, const Bound *node) {
    Member *method = builder_member(builder, node->member);
    const Bound *receiver = node->as.new_delegate.target;
    bool has_target = receiver && receiver->kind != BOUND_TYPE;
    if (receiver && !has_target) method = loader_dispatch(builder_type_of(builder, receiver), method);
    Operand target = has_target ? translate_value(builder, receiver) : NO_VALUE;
    Operand code =
        has_target ? emit_bound_method(builder, node, method, target) : method_handle(builder, method, ENTRY_DELEGATE);

    Operand delegate = emit_new(builder, builder_type_of(builder, node));
    if (has_target)
        place_store(builder, place_in_memory(builder, SHAPE(OBJECT), delegate, offsetof(Delegate, target)), target);
    place_store(builder, place_in_memory(builder, SHAPE(I64), delegate, offsetof(Delegate, method)), code);
    return delegate;
}
