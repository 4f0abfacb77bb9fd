// The optimiser's passes. Each needs the blocks in order, leaves them so, and says whether it changed anything that
// another pass might profit from.
#pragma once

#include "compiler/linear/edit.h"
#include "compiler/linear/graph.h"
#include "compiler/optimising/optimiser.h"

// All the passes that are also good for a body that is to be inlined.
void optimise_body(Optimiser *optimiser, LinearMethod *method);

bool inline_calls(Optimiser *optimiser, LinearMethod *method);

// Forwards: constants, copies, addresses, known types and repeated work.
bool propagate(Optimiser *optimiser, LinearMethod *method);

// Backwards: what nothing reads. Also finds out which registers are no longer addressed.
bool eliminate_dead_code(LinearMethod *method);

// Gives each field of a struct register a register of its own.
bool split_structs(LinearMethod *method);

// Skips empty blocks, joins consecutive ones, and drops finally handlers that do nothing.
bool simplify_jumps(LinearMethod *method);

void hoist_invariants(LinearMethod *method);
bool coalesce_registers(LinearMethod *method);

// Replaces a jump to a short block with a copy of it. At the bottom of a loop, that moves the test there.
bool duplicate_tails(LinearMethod *method);
