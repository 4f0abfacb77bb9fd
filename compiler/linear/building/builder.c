#include "compiler/linear/building/builder.h"

#include "compiler/linear/fold.h"

Type *builder_type(const Builder *builder, Type *type) {
    return (type->is_open ? type_substitute(type, builder->member->arguments) : type)->canonical;
}

Member *builder_member(const Builder *builder, Member *member) {
    bool is_generic = member->arguments.count && builder->member->arguments.count;
    return is_generic ? member_substitute(member, builder->member->arguments) : member;
}

const MethodTable *builder_table(Builder *builder, Type *type) {
    const MethodTable *table = loader_table(builder->loader, type);
    if (table->is_too_large)
        builder->refusal = arena_format(builder->linear->arena, "'%s' would take more than %d bytes",
                                        type_display(type), TYPE_MAX_SIZE);
    return table;
}

LinearType linear_type_of(Type *type) {
    return type_is(type, KNOWN_VOID) ? LINEAR_VOID : linear_type_of_storage(loader_storage(type));
}

Shape builder_shape(Builder *builder, Type *type, RefKind ref) {
    if (ref != REF_NONE) return SHAPE(INTERIOR);
    LinearType stored_as = linear_type_of(type);
    bool is_exact = builder->will_optimise && type->kind == TYPE_CLASS && type_is_sealed(type);
    return (Shape){stored_as, stored_as == LINEAR_STRUCT || is_exact ? builder_table(builder, type) : NULL};
}

Operand builder_temporary(Builder *builder, Shape shape) {
    if (shape.type == LINEAR_VOID) return NO_VALUE;
    VECTOR_PUSH(builder->linear->arena, &builder->versions, 0);
    return operand_of(builder->linear, linear_add_register(builder->linear, shape.type, shape.table));
}

static const char *name_of_local(const Local *local) {
    if (local->kind == LOCAL_THIS) return "this";
    bool holds_locals = !local->name && local->type->kind == TYPE_STRUCT && local->ref == REF_NONE &&
                        local->type->definition->name[0] == '<';
    return holds_locals ? "" : local->name;
}

Operand builder_declare(Builder *builder, const Local *local) {
    Arena *arena = builder->linear->arena;
    Operand operand =
        builder_temporary(builder, builder_shape(builder, builder_type(builder, local->type), local->ref));
    builder->versions.items[operand.reg] = 1;
    if (!builder->linear->method->is_library)
        linear_register(builder->linear, operand.reg)->name = name_of_local(local);
    map_put(arena, &builder->locals, local, NULL, arena_copy(arena, &operand.reg, sizeof operand.reg));
    return operand;
}

Operand builder_local(Builder *builder, const Local *local) {
    const Register *reg = map_get(&builder->locals, local, NULL);
    return reg ? operand_of(builder->linear, *reg) : builder_declare(builder, local);
}

void builder_note_change(Builder *builder, Register reg) {
    if (builder->versions.items[reg]) builder->versions.items[reg]++;
}

void builder_enter(Builder *builder, Block *block) {
    emit_jump(builder, block);
    block->region = builder->region;
    block_place(builder->linear, block);
    builder->block = block;
}

void builder_continue_in(Builder *builder, Block *block) {
    if (block->predecessor_count) builder_enter(builder, block);
}

Instruction *emit(Builder *builder, Instruction model, const Operand *operands, int count) {
    model.position = builder->position;
    Instruction *instruction = block_insert(builder->linear, builder->block, NULL, model, operands, count);
    if (linear_effects(instruction) & EFFECT_WRITES) builder->memory_version++;
    builder_note_change(builder, instruction_target(instruction));
    builder->latest_value = NULL;
    return instruction;
}

static bool fold(Instruction model, const Operand *operands, int count, Operand *value) {
    model.operands = (Operand *)operands;
    model.operand_count = count;
    return fold_instruction(&model, value);
}

Operand emit_value(Builder *builder, Shape shape, Instruction model, const Operand *operands, int count) {
    Operand result;
    if (fold(model, operands, count, &result)) return result;
    result = builder_temporary(builder, shape);
    model.result = result.reg;
    Instruction *instruction = emit(builder, model, operands, count);
    if (result.reg) builder->latest_value = instruction;
    return result;
}

void emit_move(Builder *builder, Operand target, Operand value) {
    if (target.type == LINEAR_VOID || !builder_is_reachable(builder)) return;
    Instruction *latest = builder->latest_value;
    if (latest && latest->result == value.reg) {
        latest->result = target.reg;
        builder->latest_value = NULL;
        builder_note_change(builder, target.reg);
        return;
    }
    const MethodTable *table = linear_register(builder->linear, target.reg)->table;
    Instruction move = {.operation = IR_MOVE, .type = target.type, .result = target.reg, .table = table};
    emit(builder, move, OPERANDS(value));
}

Operand emit_copy(Builder *builder, Shape shape, Operand value) {
    Operand copy = builder_temporary(builder, shape);
    emit_move(builder, copy, value);
    return copy;
}

Operand emit_default(Builder *builder, Shape shape) {
    if (shape.type != LINEAR_STRUCT) return operand_zero(shape.type);
    Instruction zero = {.operation = IR_ZERO, .type = LINEAR_STRUCT, .table = shape.table};
    return emit_value(builder, shape, zero, NO_OPERANDS);
}

Operand emit_arithmetic(Builder *builder, Operation operation, LinearType type, Operand left, Operand right) {
    Instruction model = {.operation = operation, .type = type};
    return emit_value(builder, (Shape){.type = type}, model, OPERANDS(left, right));
}

Operand emit_compare(Builder *builder, Condition condition, LinearType type, Operand left, Operand right) {
    Instruction model = {.operation = IR_COMPARE, .type = type, .condition = condition};
    return emit_value(builder, SHAPE(U8), model, OPERANDS(left, right));
}

void emit_end(Builder *builder, Instruction model, const Operand *operands, int count, Block *const *successors,
              int successor_count) {
    if (!builder_is_reachable(builder)) return;
    emit(builder, model, operands, count);
    block_set_successors(builder->linear, builder->block, successors, successor_count);
    for (int i = 0; i < successor_count; i++) successors[i]->predecessor_count++;
    builder->block = builder->nowhere;
}

void emit_jump(Builder *builder, Block *target) {
    builder->latest_value = NULL;
    emit_end(builder, (Instruction){.operation = IR_JUMP}, NO_OPERANDS, &target, 1);
}

void emit_branch(Builder *builder, Condition condition, LinearType type, Operand left, Operand right, Block *if_true,
                 Block *if_false) {
    Instruction model = {.operation = IR_BRANCH, .type = type, .condition = condition};
    Operand holds;
    if (fold(model, OPERANDS(left, right), &holds))
        emit_jump(builder, holds.integer ? if_true : if_false);
    else
        emit_end(builder, model, OPERANDS(left, right), (Block *[]){if_true, if_false}, 2);
}

void emit_exit(Builder *builder, Operation operation, Operand operand) {
    Instruction model = {.operation = operation, .type = operand.type};
    emit_end(builder, model, &operand, operand.type != LINEAR_VOID, NULL, 0);
}

Held builder_hold(const Builder *builder, Operand value) {
    return (Held){value, builder->block, builder->block->last, builder->versions.items[value.reg],
                  builder->memory_version};
}

Operand builder_release(Builder *builder, Held held) {
    if (held.version == 0) return held.value;
    RegisterInfo info = *linear_register(builder->linear, held.value.reg);
    bool may_have_changed = builder->versions.items[held.value.reg] != held.version ||
                            (info.is_addressed && builder->memory_version != held.memory_version);
    if (!may_have_changed) return held.value;

    Operand copy = builder_temporary(builder, (Shape){info.stored_as, info.table});
    Instruction move = {.operation = IR_MOVE,
                        .type = copy.type,
                        .result = copy.reg,
                        .table = info.table,
                        .position = builder->position};
    Instruction *next = held.after ? held.after->next : held.block->first;
    block_insert(builder->linear, held.block, next, move, OPERANDS(held.value));
    return copy;
}

Operands translate_operands(Builder *builder, Operand first, const Bound *list,
                            Operand (*translate)(Builder *, const Bound *)) {
    Held *held = ARENA_ARRAY(builder->linear->arena, Held, bound_count(list) + 1);
    int count = 0;
    if (first.type != LINEAR_VOID) held[count++] = builder_hold(builder, first);
    BOUND_EACH (item, list) {
        Operand value = translate(builder, item);
        held[count++] = builder_hold(builder, value);
    }
    Operands operands = {ARENA_ARRAY(builder->linear->arena, Operand, count), count};
    for (int i = 0; i < count; i++) operands.items[i] = builder_release(builder, held[i]);
    return operands;
}
