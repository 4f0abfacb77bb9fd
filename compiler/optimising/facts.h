// What a forward sweep knows of registers and memory, without SSA form.
//
// The sweep takes the blocks in order, with a clock that ticks at each instruction, and notes when each register and
// each part of memory was last written. On reaching a loop it first notes all that the loop writes. So if an earlier
// instruction dominates the present one, every write that can come between them has been noted after it, and what it
// established still holds if nothing that it involves has a later time.
#pragma once

#include "compiler/optimising/passes.h"

typedef struct {
    const Block *block; // NULL for never.
    int time;
} Moment;

typedef struct {
    Instruction *definition; // The latest, if that wrote all of the register.
    Moment written;
    int read_at;
    Moment found_not_null;
    int write_count; // In the whole method. A parameter is written on entry.
} RegisterFacts;

typedef struct {
    const Instruction *instruction;
    Moment moment;
} Precedent;

typedef struct {
    const Instruction *branch;
    bool held;
    Moment moment;
} Outcome;

enum { FIELD_CLASSES = 32, OUTCOME_COUNT = 16, PRECEDENT_COUNT = 128 };

typedef struct {
    LinearMethod *method;
    const BlockList *predecessors;
    const Dominance *dominance;
    Block *block;
    int time;
    RegisterFacts *registers;

    int collected_at; // When a collection or another thread last had the chance to run.
    int anything_stored_at;
    int unknown_stored_at;                 // When memory was last written that might be any field.
    int field_stored_at[FIELD_CLASSES];    // By offset, since fields at different offsets cannot overlap.
    Precedent precedents[PRECEDENT_COUNT]; // By hash; the latest wins.
    Outcome outcomes[OUTCOME_COUNT];       // Likewise.
} Facts;

void facts_start(Facts *facts, LinearMethod *method);
void facts_enter_block(Facts *facts, Block *block);
void facts_record(Facts *facts, Instruction *instruction); // The sweep calls this for each instruction that stays.

// The instruction that gave the operand its present value, if there is just one; or NULL.
Instruction *facts_origin(const Facts *facts, Operand operand);
// The same, if its own operands are also unchanged since.
const Instruction *facts_definition(const Facts *facts, Operand operand);

bool facts_is_not_null(const Facts *facts, Operand operand);
const MethodTable *facts_exact_type(const Facts *facts, Operand operand); // If it is not null; or NULL.
bool facts_is_fresh(const Facts *facts, Operand object);                  // No collection can have seen it.

// Whether a STORE is to a field that has not been written since its object was made.
bool facts_is_still_zero(const Facts *facts, const Instruction *store);

// Whether an earlier branch on the way here has settled this one.
bool facts_decide_branch(const Facts *facts, const Instruction *branch, bool *holds);

// Whether the instruction would repeat what has been done. If it has a result, `value` is what holds that.
bool facts_is_repeat(const Facts *facts, const Instruction *instruction, Operand *value);

// An earlier instruction of this block now writes another register, and `copy`, just after it, the one that it wrote.
void facts_note_swap(Facts *facts, Instruction *origin, Instruction *copy);
