// Making and changing the linear form. Nothing here keeps a block's counts or its place in the order up to date:
// `graph_order_blocks` does that afterwards.
#pragma once

#include "compiler/linear/linear.h"

// A list of operands, as the two arguments that the functions below take for one.
#define OPERANDS(...) ((Operand[]){__VA_ARGS__}), (int)(sizeof((Operand[]){__VA_ARGS__}) / sizeof(Operand))
#define NO_OPERANDS NULL, 0

static inline Operand operand_integer(LinearType type, int64_t value) {
    type = linear_widen(type);
    return (Operand){.type = type, .integer = type == LINEAR_I32 ? (int32_t)value : value};
}
static inline Operand operand_i32(int32_t value) { return (Operand){.type = LINEAR_I32, .integer = value}; }
static inline Operand operand_real(LinearType type, double value) {
    return (Operand){.type = type, .real = type == LINEAR_F32 ? (float)value : value};
}
static inline Operand operand_pointer(LinearType type, const void *pointer) {
    return (Operand){.type = type, .pointer = pointer};
}
static inline Operand operand_zero(LinearType type) { return (Operand){.type = linear_widen(type)}; }
static inline Operand operand_of(const LinearMethod *method, Register reg) {
    return (Operand){.reg = reg, .type = linear_register(method, reg)->type};
}
static inline bool operand_is_integer(Operand operand, int64_t value) {
    return operand_is_constant(operand) && operand.integer == value;
}
static inline bool operand_equals(Operand left, Operand right) {
    return left.reg == right.reg && left.type == right.type && left.integer == right.integer;
}

LinearMethod *linear_create(Arena *arena, Arena *scratch, Method *method);
Register linear_add_register(LinearMethod *method, LinearType stored_as, const MethodTable *table);

// A new block is in no order until it is placed, after all that were placed before it.
Block *block_create(LinearMethod *method, Region *region);
void block_place(LinearMethod *method, Block *block);
void block_set_successors(LinearMethod *method, Block *block, Block *const *successors, int count);

// Inserts a copy of `model`, with copies of the operands, before `next`, or at the end if that is NULL.
Instruction *block_insert(LinearMethod *method, Block *block, Instruction *next, Instruction model,
                          const Operand *operands, int operand_count);
// The instruction's own links stay, so a walk may go on from it.
void block_remove(Block *block, Instruction *instruction);
bool block_can_throw(const Block *block);

// Writes the default value of its type to a register.
Instruction *block_insert_zero(LinearMethod *method, Block *block, Instruction *next, Register reg);

// A model of an instruction with the same place in the source as `origin`.
static inline Instruction instruction_at(const Instruction *origin, Operation operation, Register result) {
    return (Instruction){
        .operation = operation, .result = result, .position = origin->position, .inlined = origin->inlined};
}

// Turns an instruction that has an operand into another with only that one. Its result and position stay.
void instruction_replace(Instruction *instruction, Operation operation, Operand operand);
void block_end_with_jump(Block *block, Block *target);

// The register that an instruction changes, in whole or in part.
static inline Register instruction_target(const Instruction *instruction) {
    bool is_partial = instruction->operation == IR_STORE && instruction->operands[0].type == LINEAR_STRUCT;
    return is_partial ? instruction->operands[0].reg : instruction->result;
}
