#include "compiler/lowering/state_machine.h"

// A value that the machine is given when it is made: `this` or an argument.
typedef struct {
    Local *local;
    Member *field;
} Input;

typedef VECTOR(Input) InputList;

static bool is_enumerable(const Type *type) {
    return type_is(type, KNOWN_ENUMERABLE) || type_is(type, KNOWN_UNTYPED_ENUMERABLE) ||
           type_is(type, KNOWN_ASYNC_ENUMERABLE);
}

static Type *machine_of(const char *name, Type *argument) {
    Type *generic = type_library(argument->symbols, "System.Runtime.CompilerServices", name, 1);
    return type_substitute(generic, (TypeList){&argument, 1, 0});
}

static Type *base_class(Builder *builder, const BoundFunction *function) {
    Type *result = function->method->type;
    switch (result->known) {
    case KNOWN_UNTYPED_ENUMERATOR:
    case KNOWN_ENUMERATOR: return machine_of("IteratorMachine", function->yield_type);
    case KNOWN_UNTYPED_ENUMERABLE:
    case KNOWN_ENUMERABLE: return machine_of("EnumerableMachine", function->yield_type);
    case KNOWN_ASYNC_ENUMERATOR: return machine_of("AsyncIteratorMachine", function->yield_type);
    case KNOWN_ASYNC_ENUMERABLE: return machine_of("AsyncEnumerableMachine", function->yield_type);
    case KNOWN_TASK: return type_helper(builder->symbols, "TaskMachine");
    case KNOWN_TASK_OF: return machine_of("TaskMachine", type_first_argument(result));
    case KNOWN_VALUE_TASK: return type_helper(builder->symbols, "ValueTaskMachine");
    case KNOWN_VALUE_TASK_OF: return machine_of("ValueTaskMachine", type_first_argument(result));
    case KNOWN_VOID: return type_helper(builder->symbols, "AsyncVoidMachine");
    default: UNREACHABLE();
    }
}

static BoundFunction *override_method(Type *type, const Member *original, const char *name, Type *result) {
    Member *method = synthesise_method(type, original, MODIFIER_OVERRIDE | MODIFIER_SEALED, type->arguments, name);
    method->type = result;
    return method->lowered = build_function(type->symbols->arena, method, NULL);
}

// The machine's own fields are named by the program, and may hide these.
Bound *machine_inherited_field(Machine *machine, const char *name) {
    return build_field(&machine->builder, machine->self, find_field(type_base(machine->type), name));
}

Bound *machine_set_state(Machine *machine, int state) {
    Builder *builder = &machine->builder;
    return build_assign(builder, machine_inherited_field(machine, "state"), build_int(builder, state));
}

// Only one awaiter waits at a time, so those of one type share a field.
Bound *machine_awaiter_field(Machine *machine, const Local *awaiter) {
    Builder *builder = &machine->builder;
    Member *field = map_get(&machine->parked, awaiter->type, NULL);
    if (!field) {
        const char *name = arena_format(builder->arena, "<>u__%d", awaiter->index);
        field = synthesise_field(machine->type, 0, awaiter->type, name);
        map_put(builder->arena, &machine->parked, awaiter->type, NULL, field);
    }
    map_put(builder->arena, &machine->parked, awaiter, NULL, field);
    return build_field(builder, machine->self, field);
}

// ---- Inputs. ----

typedef struct {
    bool is_mentioned, is_changed;
} Usage;

static void find_usages(const Bound *node, Usage *usages) {
    BoundChildren children = bound_children(node);
    if (node->kind == BOUND_LOCAL) usages[node->local->index].is_mentioned = true;
    if (node->kind == BOUND_ASSIGN || node->kind == BOUND_REF) {
        const Bound *variable = children.items[0];
        while (variable->kind == BOUND_SEQUENCE) variable = variable->as.sequence.value;
        if (variable->kind == BOUND_LOCAL) usages[variable->local->index].is_changed = true;
    }
    VECTOR_EACH (child, children)
        if (child) find_usages(child, usages);
}

static bool takes_enumerator_token(const BoundFunction *function, const Local *local) {
    if (!type_is(function->method->type, KNOWN_ASYNC_ENUMERABLE)) return false;
    VECTOR_EACH (parameter, function->method->parameters)
        if (function->parameters.items[parameter_index] == local)
            return attribute_find(parameter_attributes(parameter), "EnumeratorCancellation") != NULL;
    return false;
}

// An input's field is its home, unless the body may change it and a later enumeration needs it as it was.
// The body then starts by copying it to a second field.
static Input declare_input(Machine *machine, const BoundFunction *function, Local *local, bool is_changed,
                           Bound *copies) {
    Builder *builder = &machine->builder;
    bool has_parts = !type_is_reference(local->type) && !type_is_primitive(local->type);
    bool is_copied = is_enumerable(function->method->type) && (is_changed || has_parts);
    const char *name = local->kind == LOCAL_THIS ? "<>4__this" : local->name;
    Member *field = synthesise_field(machine->type, 0, local->type,
                                     is_copied ? arena_format(builder->arena, "<>3__%s", name) : name);
    Bound *value = build_field(builder, machine->self, field);
    if (!is_copied) {
        machine->homes[local->index] = value;
        return (Input){local, field};
    }
    if (takes_enumerator_token(function, local))
        value = build_invoke(builder, machine->self, "CombineToken", BUILD_LIST(builder, value));
    Bound *copy = build_field(builder, machine->self, synthesise_field(machine->type, 0, local->type, name));
    machine->homes[local->index] = copy;
    build_append(builder, copies, build_assign(builder, copy, value));
    return (Input){local, field};
}

// What the body never mentions is left behind, so the machine does not keep it alive.
static InputList declare_inputs(Machine *machine, const BoundFunction *function, Bound *copies) {
    Arena *arena = machine->builder.arena;
    Usage *usages = ARENA_ARRAY(arena, Usage, function->local_count);
    find_usages(function->body, usages);
    InputList inputs = {0};
    for (int i = function->this_local ? -1 : 0; i < function->parameters.count; i++) {
        Local *local = i < 0 ? function->this_local : function->parameters.items[i];
        Usage usage = usages[local->index];
        if (usage.is_mentioned)
            VECTOR_PUSH(arena, &inputs, declare_input(machine, function, local, usage.is_changed, copies));
    }
    return inputs;
}

// ---- The methods. ----

static void define_move_next(Machine *machine, Bound *copies, Bound *original) {
    Builder *builder = &machine->builder;
    machine->start = build_place(builder, build_label(builder));
    machine->finish = build_place(builder, build_label(builder));
    machine->targets =
        BUILD_LIST(builder, build_goto(builder, machine->start->label), build_goto(builder, machine->finish->label));
    Bound *cleanup = build_list(builder);
    Bound *body = machine_hoist_locals(machine, machine_expand_suspensions(machine, original), cleanup);

    Bound *dispatch = build_jump_table(builder, machine_inherited_field(machine, "state"), machine->targets);
    Bound *end = build_return(builder, build_bool(builder, machine->is_async));
    builder->function->body = build_block(
        builder, BUILD_LIST(builder, dispatch, end, machine->start, machine_set_state(machine, STATE_RUNNING),
                            build_block(builder, copies), body, machine->finish, build_block(builder, cleanup), end));
}

// Makes a machine, with the function's own arguments or else with the inputs of the machine `source`.
static Bound *new_machine(Builder *builder, Type *type, InputList inputs, Bound *source) {
    Bound *statements = build_list(builder);
    Bound *machine = build_temporary(builder, statements, build_allocation(builder, type));
    VECTOR_EACH (input, inputs) {
        Bound *value = source ? build_field(builder, source, input.field) : build_read(builder, input.local);
        build_append(builder, statements, build_assign(builder, build_field(builder, machine, input.field), value));
    }
    return build_sequence(builder, statements, machine);
}

static void return_from(Builder *builder, Bound *value) {
    Type *type = builder->function->method->type;
    if (type_is(type, KNOWN_VOID)) {
        builder->function->body = build_block(builder, BUILD_LIST(builder, value, build_return(builder, NULL)));
        return;
    }
    builder->function->body = build_return(builder, build_sure_convert(builder, value, type));
}

static void define_clone(Type *type, const Member *original, InputList inputs) {
    Builder builder = builder_for(override_method(type, original, "Clone", type_base(type)));
    return_from(&builder, new_machine(&builder, type, inputs, build_read(&builder, builder.function->this_local)));
}

void state_machine_convert(BoundFunction *function) {
    Builder builder = builder_for(function);
    Member *method = function->method;
    const char *name = arena_format(builder.arena, "<%s>d__0", method->name);
    Type *type = synthesise_type(method, TYPE_CLASS, base_class(&builder, function), name);

    BoundFunction *move_next = override_method(type, method, "MoveNext", type_known(builder.symbols, KNOWN_BOOL));
    move_next->method->resumed = method;
    VECTOR_PUSH(builder.arena, &function->offshoots, move_next->method);
    move_next->this_local->index = function->local_count;
    move_next->local_count = function->local_count + 1;
    move_next->label_count = function->label_count;
    Machine machine = {.builder = builder_for(move_next), .type = type, .home_count = function->local_count};
    machine.self = build_read(&builder, move_next->this_local);
    machine.is_async = member_has(method, MODIFIER_ASYNC);
    machine.homes = ARENA_ARRAY(builder.arena, Bound *, machine.home_count);

    Bound *copies = build_list(&builder);
    InputList inputs = declare_inputs(&machine, function, copies);
    define_move_next(&machine, copies, function->body);
    if (is_enumerable(method->type)) define_clone(type, method, inputs);
    Bound *made = new_machine(&builder, type, inputs, NULL);
    return_from(&builder, function->yield_type ? made : build_invoke(&builder, made, "Start", NULL));
}
