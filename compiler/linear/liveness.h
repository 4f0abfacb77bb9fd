// Which registers hold a value that may yet be read. This decides what the collector sees as a root, so it is exact
// about last uses whether or not the method was optimised.
//
// - What a handler or a filter needs is live throughout the blocks that it protects, and throughout any filter that
//   may run before it.
// - Using a `ref` to an addressed register uses that register. One whose `ref` cannot be followed is always live.
// - A STORE into a struct register uses it, and does not end the life of its earlier value.
//
// To learn what is live at each instruction, walk a block backwards:
//
//     liveness_start_at_end(liveness, block, &live);
//     for (const Instruction *instruction = block->last; instruction; instruction = instruction->previous) {
//         // `live` is what is live just after `instruction`.
//         liveness_step_back(liveness, block, instruction, &live);
//     }
#pragma once

#include "compiler/linear/linear.h"

// A sparse set: it is cleared in constant time, and walked (by VECTOR_EACH) in time that follows its size.
typedef struct {
    Register *items;
    int count;
    int *places; // By register: where in `items` it would be.
} RegisterSet;

RegisterSet register_set_create(const LinearMethod *method);
static inline bool register_set_has(const RegisterSet *set, Register reg) {
    return set->places[reg] < set->count && set->items[set->places[reg]] == reg;
}
void register_set_add(RegisterSet *set, Register reg);
void register_set_remove(RegisterSet *set, Register reg);

typedef struct Liveness Liveness;

// The answer lives in the method's scratch arena, and holds until the method is changed.
Liveness *liveness_compute(const LinearMethod *method);

// Whether the register may hold a `ref` to another, or is one to which there may be a `ref` anywhere.
bool liveness_is_tied_to_frame(const Liveness *liveness, Register reg);

void liveness_at_start(const Liveness *liveness, const Block *block, RegisterSet *live);

void liveness_start_at_end(Liveness *liveness, const Block *block, RegisterSet *live);
void liveness_step_back(Liveness *liveness, const Block *block, const Instruction *instruction, RegisterSet *live);
