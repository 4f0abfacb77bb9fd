// A whole method: its parameters, the way that it is entered, and the bodies that nobody wrote.
#include "compiler/linear/building/builder.h"
#include "compiler/linear/graph.h"
#include "compiler/lowering/lowering.h"

// The registers of the receiver, if there is one, and of the declared parameters, in the order of a direct call.
static Operands declare_arguments(Builder *builder, const BoundFunction *code) {
    Member *member = builder->member;
    Operands arguments = {ARENA_ARRAY(builder->linear->arena, Operand, member->parameters.count + 1), 0};
    if (!member_is_static(member)) {
        Shape shape = builder_shape(builder, member->owner, type_is_value(member->owner) ? REF_MUTABLE : REF_NONE);
        Operand receiver =
            code && code->this_local ? builder_declare(builder, code->this_local) : builder_temporary(builder, shape);
        linear_register(builder->linear, receiver.reg)->is_never_null = true;
        arguments.items[arguments.count++] = receiver;
    }
    for (int i = 0; i < member->parameters.count; i++) {
        Parameter parameter = member->parameters.items[i];
        arguments.items[arguments.count++] =
            code ? builder_declare(builder, code->parameters.items[i])
                 : builder_temporary(builder, builder_shape(builder, parameter.type, parameter.ref));
    }
    return arguments;
}

static Operands declare_parameters(Builder *builder, const BoundFunction *code, EntryKind entry) {
    LinearMethod *linear = builder->linear;
    if (entry == ENTRY_DELEGATE) builder_temporary(builder, SHAPE(OBJECT));
    Operands arguments = declare_arguments(builder, code);
    linear->parameter_count = linear->registers.count - 1;
    if (entry != ENTRY_BOXED) return arguments;

    // The box takes over the first register, and the reference to its value moves to a new one.
    Operand reference = builder_temporary(builder, SHAPE(INTERIOR));
    linear_register(linear, reference.reg)->is_never_null = true;
    *linear_register(linear, 1) =
        (RegisterInfo){.type = LINEAR_OBJECT, .stored_as = LINEAR_OBJECT, .is_never_null = true};
    if (code) {
        const Local *first = member_is_static(builder->member) ? code->parameters.items[0] : code->this_local;
        if (first) *(Register *)map_get(&builder->locals, first, NULL) = reference.reg;
    }
    Place value = place_in_memory(builder, SHAPE(U8), operand_of(linear, 1), sizeof(Object));
    emit_move(builder, reference, place_address(builder, value));
    arguments.items[0] = reference;
    return arguments;
}

// A static constructor that was written out runs before any static method, any constructor, and any method of a
// struct. Without one, static initialisers wait for the first use of a static field.
static void translate_initialisation(Builder *builder) {
    Member *member = builder->member;
    Type *owner = member->owner->canonical;
    if (member->role != ROLE_STATIC_CONSTRUCTOR) {
        const Member *initialiser = type_static_constructor(owner);
        if (!initialiser || !initialiser->syntax || member->role == ROLE_LAMBDA) return;
        if (member_is_static(member) || member->role == ROLE_CONSTRUCTOR || owner->kind != TYPE_CLASS)
            emit_initialise(builder, owner);
    }
    builder->initialised = owner;
}

static void translate_body(Builder *builder, const BoundFunction *code) {
    builder->body = code->body;
    translate_initialisation(builder);
    translate_statement(builder, code->body);
    if (code->body && code->body->span.end) builder->position = code->body->span.end - 1;
    emit_exit(builder, builder->linear->returns.type == LINEAR_VOID ? IR_RETURN : IR_UNREACHABLE, NO_VALUE);
}

// A native or an intrinsic that is reached through a delegate or a virtual call.
static void translate_forwarder(Builder *builder, Operands arguments) {
    Member *member = builder->member;
    Operand result = NO_VALUE;
    if (!emit_intrinsic(builder, member, arguments, &result)) {
        if (loader_method(builder->loader, member, ENTRY_DIRECT)->native)
            result = emit_call(builder, IR_CALL, member, arguments);
        else
            builder->refusal = "it has no body, and is not one of the library's natives";
    }
    emit_exit(builder, IR_RETURN, result);
}

static void translate_program(Builder *builder) {
    Operand arguments = NO_VALUE;
    int argument_count = builder->member->parameters.count;
    if (argument_count)
        arguments = emit_call(builder, IR_CALL, loader_helper(builder->loader, "GetArguments"), (Operands){0});
    Operand status = emit_call(builder, IR_CALL, builder->member, (Operands){&arguments, argument_count});
    if (status.type != LINEAR_VOID)
        emit_call(builder, IR_CALL, loader_helper(builder->loader, "SetExitCode"), (Operands){&status, 1});
    emit_exit(builder, IR_RETURN, NO_VALUE);
}

static void translate_method(Builder *builder, EntryKind entry) {
    Member *member = builder->member;
    builder->linear->is_constructor =
        member->role == ROLE_CONSTRUCTOR || member->role == ROLE_STATIC_CONSTRUCTOR || member->is_init_only;
    Shape returns = builder_shape(builder, member->type, member->ref);
    builder->linear->returns =
        (RegisterInfo){.type = linear_widen(returns.type), .stored_as = returns.type, .table = returns.table};
    const BoundFunction *code = entry == ENTRY_WRAPPER ? NULL : lowering_code_of(member);
    if (code && code->has_errors) {
        builder->refusal = "it has errors";
        return;
    }
    Operands arguments = declare_parameters(builder, code, entry);
    if (code)
        translate_body(builder, code);
    else if (entry == ENTRY_WRAPPER)
        emit_exit(builder, IR_RETURN, emit_call(builder, IR_CALL_DELEGATE, member, arguments));
    else
        translate_forwarder(builder, arguments);
}

const char *linear_build(Loader *loader, LinearMethod *linear, bool will_optimise) {
    const MethodOrigin *origin = loader_origin_of(linear->method);
    if (loader_nesting_depth(loader, origin->member->arguments) > TYPE_ARGUMENT_MAX_DEPTH)
        return arena_format(linear->arena, "its type arguments are nested more than %d deep", TYPE_ARGUMENT_MAX_DEPTH);
    Builder builder = {.loader = loader,
                       .linear = linear,
                       .member = origin->member,
                       .will_optimise = will_optimise,
                       .position = origin->member->span.start};
    VECTOR_PUSH(linear->arena, &builder.versions, 0);
    builder.block = builder.nowhere = builder_new_block(&builder);
    builder_enter(&builder, builder_new_block(&builder));
    if (origin->entry == ENTRY_PROGRAM)
        translate_program(&builder);
    else
        translate_method(&builder, origin->entry);
    if (!builder.refusal) graph_order_blocks(linear);
    return builder.refusal;
}
