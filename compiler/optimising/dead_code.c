// Removes instructions whose results nothing reads.
#include "compiler/linear/liveness.h"
#include "compiler/optimising/passes.h"

enum { CHECKING_REACH = 8 };

typedef struct {
    Liveness *liveness;
    RegisterSet live;
    int *reads; // By register. These go down during the sweep, so a dead chain goes at once even across blocks.
    bool has_left_check;
} Sweep;

static void count_reads(Sweep *sweep, const Instruction *instruction, int step) {
    for (int i = 0; i < instruction->operand_count; i++) sweep->reads[instruction->operands[i].reg] += step;
}

static bool is_wanted(const Sweep *sweep, const Instruction *instruction, Register target) {
    if (instruction->operation == IR_MOVE && instruction->operands[0].reg == target) return false;
    return sweep->reads[target] && register_set_has(&sweep->live, target);
}

// Whether an element is loaded so soon after its address is taken, as in a swap, that the load's own check will do.
static bool is_checked_again(const Block *block, const Instruction *address) {
    if (block->region || address->checks_type || address->operand_count != 2) return false;
    Operand array = address->operands[0], index = address->operands[1];
    const Instruction *next = address->next;
    for (int i = 0; next && i < CHECKING_REACH; i++, next = next->next) {
        bool is_load = next->operation == IR_LOAD_ELEMENT && operand_equals(next->operands[0], array);
        if (is_load && operand_equals(next->operands[1], index)) return true;
        if (!is_load && linear_effects(next)) break;
        if (next->result == array.reg || next->result == index.reg) break;
    }
    return false;
}

// Returns whether anything of the instruction must stay.
static bool strip_result(Sweep *sweep, const Block *block, Instruction *instruction) {
    Operation operation = instruction->operation;
    if (operation == IR_ELEMENT_ADDRESS && is_checked_again(block, instruction)) return false;
    if (operation >= IR_CALL && operation <= IR_CALL_DELEGATE) instruction->result = NO_REGISTER;
    if (instruction->checks_null && (operation == IR_LOAD || operation == IR_LENGTH)) {
        instruction_replace(instruction, IR_CHECK_NULL, instruction->operands[0]);
        instruction->result = NO_REGISTER;
        sweep->has_left_check = true;
    }
    return operation != IR_STORE && (linear_effects(instruction) & (EFFECT_WRITES | EFFECT_THROWS));
}

static void sweep_block(Sweep *sweep, Block *block) {
    liveness_start_at_end(sweep->liveness, block, &sweep->live);
    for (Instruction *instruction = block->last; instruction; instruction = instruction->previous) {
        Register target = instruction_target(instruction);
        if (!target || is_wanted(sweep, instruction, target) || strip_result(sweep, block, instruction)) {
            liveness_step_back(sweep->liveness, block, instruction, &sweep->live);
            continue;
        }
        count_reads(sweep, instruction, -1);
        block_remove(block, instruction);
    }
}

static bool update_addressed(LinearMethod *method) {
    bool *is_addressed = ARENA_ARRAY(method->scratch, bool, method->registers.count);
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block)
            if (instruction->operation == IR_ADDRESS) is_addressed[instruction->operands[0].reg] = true;
    bool changed = false;
    for (Register reg = 1; reg < method->registers.count; reg++) {
        RegisterInfo *info = linear_register(method, reg);
        changed |= info->is_addressed != is_addressed[reg];
        info->is_addressed = is_addressed[reg];
    }
    return changed;
}

bool eliminate_dead_code(LinearMethod *method) {
    Sweep sweep = {.liveness = liveness_compute(method),
                   .live = register_set_create(method),
                   .reads = ARENA_ARRAY(method->scratch, int, method->registers.count)};
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block) count_reads(&sweep, instruction, 1);
    for (int i = method->blocks.count - 1; i >= 0; i--) sweep_block(&sweep, method->blocks.items[i]);
    return update_addressed(method) || sweep.has_left_check;
}
