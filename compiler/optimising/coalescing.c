// Merges two registers that are copied to one another, if they never hold different values that are both wanted.
// This removes the copies that propagation cannot: those into a register that several paths write.
//
// Only registers that are linked by copies are compared, and only in small families, so no full graph is needed.
#include "compiler/linear/liveness.h"
#include "compiler/optimising/passes.h"

enum { FAMILY_SIZE = 16, SINKING_REACH = 8 };

typedef struct {
    Register items[FAMILY_SIZE];
    int count;
} Family;

typedef struct {
    Family *family;
    uint16_t members;   // Of its family, by bit: itself, and those that have been merged into it.
    uint16_t conflicts; // Likewise.
    Register merged_into;
} Relative;

typedef struct {
    LinearMethod *method;
    Relative *relatives; // By register.
    VECTOR(const Instruction *) copies, copies_in_loops;
} Coalescer;

static bool reads(const Instruction *instruction, Register reg) {
    for (int i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].reg == reg) return true;
    return false;
}

static bool is_plain_copy(const LinearMethod *method, const Instruction *instruction) {
    if (instruction->operation != IR_MOVE || operand_is_constant(instruction->operands[0])) return false;
    return !linear_register(method, instruction->result)->is_addressed &&
           !linear_register(method, instruction->operands[0].reg)->is_addressed;
}

// The only way on from a block, if its other way is to throw without a look at the register.
static Block *way_past_check(const Block *block, Register reg) {
    if (block->last->operation != IR_BRANCH) return NULL;
    bool first_throws = block->successors[0]->last->operation == IR_THROW;
    const Block *failure = block->successors[!first_throws];
    Block *onward = block->successors[first_throws];
    if (failure->last->operation != IR_THROW || failure->region || onward->region || onward->predecessor_count > 1)
        return NULL;
    int reach = SINKING_REACH;
    INSTRUCTION_EACH (instruction, failure)
        if (reads(instruction, reg) || !reach--) return NULL;
    return onward;
}

// In `t = i; i = i + 1; a[t] = x`, stepping after the last use of `t` lets the two be merged. Outside a region, nobody
// can tell whether that happened before an exception.
static void sink_step(LinearMethod *method, Block *block, const Instruction *copy) {
    Instruction *step = copy->next, *last_use = NULL;
    Register old = copy->result, counter = copy->operands[0].reg;
    if (block->region || step->result != counter || (step->operation != IR_ADD && step->operation != IR_SUBTRACT) ||
        linear_effects(step) || !operand_is_constant(step->operands[1]) || step->operands[0].reg != counter)
        return;
    Block *current = block, *destination = NULL;
    Instruction *next = step->next;
    for (int i = 0; i < SINKING_REACH && next && !reads(next, counter) && next->result != counter; i++) {
        if (next == current->last) {
            current = way_past_check(current, counter);
            next = current ? current->first : NULL;
            continue;
        }
        if (reads(next, old)) {
            last_use = next;
            destination = current;
        }
        next = next->next;
    }
    if (!last_use) return;
    block_remove(block, step);
    block_insert(method, destination, last_use->next, *step, step->operands, step->operand_count);
}

static void join_family(Coalescer *coalescer, Family *family, Register reg) {
    coalescer->relatives[reg] = (Relative){.family = family, .members = (uint16_t)(1U << family->count)};
    family->items[family->count++] = reg;
}

static Family *family_of(Coalescer *coalescer, Register reg) {
    if (!coalescer->relatives[reg].family) join_family(coalescer, ARENA_NEW(coalescer->method->scratch, Family), reg);
    return coalescer->relatives[reg].family;
}

static void relate(Coalescer *coalescer, const Block *block, const Instruction *copy) {
    Family *family = family_of(coalescer, copy->result), *other = family_of(coalescer, copy->operands[0].reg);
    if (family != other) {
        if (family->count + other->count > FAMILY_SIZE) return;
        VECTOR_EACH (reg, *other) join_family(coalescer, family, reg);
    }
    VECTOR_PUSH(coalescer->method->scratch, block->loop_depth ? &coalescer->copies_in_loops : &coalescer->copies, copy);
}

// `reg` is written while the others are live. It may still share with the register that it is a copy of.
static void note_conflicts(Coalescer *coalescer, Register reg, const RegisterSet *live, Register source) {
    Relative *relative = &coalescer->relatives[reg];
    if (!relative->family) return;
    VECTOR_EACH (other, *relative->family) {
        if (other == reg || other == source || !register_set_has(live, other)) continue;
        relative->conflicts |= coalescer->relatives[other].members;
        coalescer->relatives[other].conflicts |= relative->members;
    }
}

static void find_conflicts(Coalescer *coalescer) {
    const LinearMethod *method = coalescer->method;
    Liveness *liveness = liveness_compute(method);
    RegisterSet live = register_set_create(method);
    VECTOR_EACH (block, method->blocks) {
        liveness_start_at_end(liveness, block, &live);
        for (const Instruction *instruction = block->last; instruction; instruction = instruction->previous) {
            Register source = instruction->operation == IR_MOVE ? instruction->operands[0].reg : NO_REGISTER;
            note_conflicts(coalescer, instruction_target(instruction), &live, source);
            // The VM writes an exception before its handler starts, where other handlers may yet need the old value.
            if (instruction->operation == IR_CAUGHT) coalescer->relatives[instruction->result].conflicts = UINT16_MAX;
            liveness_step_back(liveness, block, instruction, &live);
        }
    }
    liveness_at_start(liveness, method->blocks.items[0], &live);
    for (Register reg = 1; reg <= method->parameter_count; reg++) register_set_add(&live, reg);
    VECTOR_EACH (reg, live) note_conflicts(coalescer, reg, &live, NO_REGISTER);
}

static Register survivor_of(const Coalescer *coalescer, Register reg) {
    while (coalescer->relatives[reg].merged_into) reg = coalescer->relatives[reg].merged_into;
    return reg;
}

// The lower number survives, since it may be a parameter's.
static void try_merge(Coalescer *coalescer, const Instruction *copy) {
    Register left = survivor_of(coalescer, copy->result), right = survivor_of(coalescer, copy->operands[0].reg);
    Register kept = left < right ? left : right, lost = left < right ? right : left;
    Relative *keeper = &coalescer->relatives[kept], *loser = &coalescer->relatives[lost];
    if (kept == lost || (keeper->conflicts & loser->members) || (loser->conflicts & keeper->members)) return;
    keeper->members |= loser->members;
    keeper->conflicts |= loser->conflicts;
    loser->merged_into = kept;

    RegisterInfo *info = linear_register(coalescer->method, kept);
    const RegisterInfo *other = linear_register(coalescer->method, lost);
    info->is_never_null &= other->is_never_null;
    if (info->table != other->table) info->table = NULL;
}

static void rename_registers(const Coalescer *coalescer, Block *block) {
    INSTRUCTION_EACH (instruction, block) {
        instruction->result = survivor_of(coalescer, instruction->result);
        Operand *operands = instruction->operands;
        for (int i = 0; i < instruction->operand_count; i++) operands[i].reg = survivor_of(coalescer, operands[i].reg);
        if (instruction->operation == IR_MOVE && operands[0].reg == instruction->result)
            block_remove(block, instruction);
    }
}

bool coalesce_registers(LinearMethod *method) {
    Coalescer coalescer = {.method = method,
                           .relatives = ARENA_ARRAY(method->scratch, Relative, method->registers.count)};
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block) {
            if (!is_plain_copy(method, instruction)) continue;
            sink_step(method, block, instruction);
            relate(&coalescer, block, instruction);
        }
    if (!coalescer.copies.count && !coalescer.copies_in_loops.count) return false;
    find_conflicts(&coalescer);
    VECTOR_EACH (copy, coalescer.copies_in_loops) try_merge(&coalescer, copy);
    VECTOR_EACH (copy, coalescer.copies) try_merge(&coalescer, copy);
    VECTOR_EACH (block, method->blocks) rename_registers(&coalescer, block);
    return true;
}
