#include "compiler/linear/edit.h"

LinearMethod *linear_create(Arena *arena, Arena *scratch, Method *method) {
    LinearMethod *linear = ARENA_NEW(arena, LinearMethod);
    *linear = (LinearMethod){.arena = arena, .scratch = scratch, .method = method};
    linear_add_register(linear, LINEAR_VOID, NULL); // Stands for NO_REGISTER.
    return linear;
}

Register linear_add_register(LinearMethod *method, LinearType stored_as, const MethodTable *table) {
    RegisterInfo info = {.type = linear_widen(stored_as), .stored_as = stored_as, .table = table};
    VECTOR_PUSH(method->arena, &method->registers, info);
    return method->registers.count - 1;
}

Block *block_create(LinearMethod *method, Region *region) {
    Block *block = ARENA_NEW(method->arena, Block);
    block->region = region;
    return block;
}

void block_place(LinearMethod *method, Block *block) {
    block->index = method->blocks.count;
    VECTOR_PUSH(method->arena, &method->blocks, block);
}

void block_set_successors(LinearMethod *method, Block *block, Block *const *successors, int count) {
    block->successors = (Block **)arena_copy(method->arena, (const void *)successors, sizeof(Block *) * (size_t)count);
    block->successor_count = count;
}

Instruction *block_insert(LinearMethod *method, Block *block, Instruction *next, Instruction model,
                          const Operand *operands, int operand_count) {
    Instruction *instruction = arena_allocate(method->arena, sizeof model + (sizeof(Operand) * (size_t)operand_count));
    *instruction = model;
    instruction->operands = (Operand *)(instruction + 1);
    instruction->operand_count = operand_count;
    for (int i = 0; i < operand_count; i++) instruction->operands[i] = operands[i];

    instruction->next = next;
    instruction->previous = next ? next->previous : block->last;
    *(next ? &next->previous : &block->last) = instruction;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    return instruction;
}

void block_remove(Block *block, Instruction *instruction) {
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
}

bool block_can_throw(const Block *block) {
    INSTRUCTION_EACH (instruction, block)
        if (linear_effects(instruction) & EFFECT_THROWS) return true;
    return false;
}

Instruction *block_insert_zero(LinearMethod *method, Block *block, Instruction *next, Register reg) {
    const RegisterInfo *info = linear_register(method, reg);
    Instruction model = {.operation = IR_MOVE, .type = info->type, .result = reg};
    if (info->type != LINEAR_STRUCT)
        return block_insert(method, block, next, model, OPERANDS(operand_zero(info->type)));
    model.operation = IR_ZERO;
    model.table = info->table;
    return block_insert(method, block, next, model, NO_OPERANDS);
}

void instruction_replace(Instruction *instruction, Operation operation, Operand operand) {
    Instruction replacement = instruction_at(instruction, operation, instruction->result);
    replacement.previous = instruction->previous;
    replacement.next = instruction->next;
    replacement.type = operand.type;
    replacement.operands = instruction->operands;
    replacement.operand_count = 1;
    replacement.operands[0] = operand;
    *instruction = replacement;
}

void block_end_with_jump(Block *block, Block *target) {
    block->last->operation = IR_JUMP;
    block->last->operand_count = 0;
    block->successors[0] = target;
    block->successor_count = 1;
}
