#include "compiler/optimising/passes.h"

// What one pass uncovers for another dwindles fast, so these are bounds on time and seldom on quality.
enum { CLEANING_ROUNDS = 4, INLINING_ROUNDS = 3 };

static void clean(Optimiser *optimiser, LinearMethod *method) {
    bool changed = true;
    for (int round = 0; changed && round < CLEANING_ROUNDS; round++) {
        arena_reset(method->scratch);
        changed = propagate(optimiser, method);
        changed |= eliminate_dead_code(method);
        changed |= simplify_jumps(method);
    }
}

void optimise_body(Optimiser *optimiser, LinearMethod *method) {
    simplify_jumps(method);
    // Cleaning turns virtual calls into direct ones, which may then be inlined too.
    for (int round = 0; round < INLINING_ROUNDS; round++) {
        if (!inline_calls(optimiser, method) && round > 0) break;
        clean(optimiser, method);
        if (split_structs(method)) clean(optimiser, method);
    }
}

void optimise(Optimiser *optimiser, LinearMethod *method) {
    optimise_body(optimiser, method);
    hoist_invariants(method);
    // These come last because they give registers several definitions, which hides what is known of them.
    if (coalesce_registers(method)) simplify_jumps(method);
    if (duplicate_tails(method)) clean(optimiser, method);
}
