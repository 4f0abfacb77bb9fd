// An iterator or an async function becomes a class whose `MoveNext` runs the body from one suspension to the next.
// All else is inherited from the library's `IteratorMachine<T>` or `AsyncMachine` and their relatives.
//
//     state      0    the start                   MoveNext returns     an iterator    an async function
//                2k   suspension k, to resume       at a `yield`           true            true
//                2k+1 the same, to dispose of       at an `await`                          false
//                < 0  running, or finished          at the end             false           true
#pragma once

#include "compiler/lowering/synthesis.h"

// Takes a function that is lowered but for its AWAITs and YIELDs, and replaces its body by the making of a machine.
void state_machine_convert(BoundFunction *function);

// ---- The passes that make MoveNext. ----

typedef struct {
    Builder builder; // Its function is MoveNext, which carries on the original's numbering of locals and labels.
    Type *type;
    Bound *self;
    bool is_async;
    Bound *start, *finish; // LABELs.
    Bound *targets;        // The GOTO for each state.
    Bound **homes;         // By index, the fields that hold the original's locals. NULL for one that is in the frame.
    int home_count;
    Map parked; // An awaiter's local, and also its type, to the field that holds it while the machine waits.
} Machine;

enum { STATE_RUNNING = -1 };

Bound *machine_inherited_field(Machine *machine, const char *name);
Bound *machine_set_state(Machine *machine, int state);
Bound *machine_awaiter_field(Machine *machine, const Local *awaiter);

// suspension.c: spells out each AWAIT, YIELD and RETURN as statements, none of them inside an expression or a handler.
Bound *machine_expand_suspensions(Machine *machine, Bound *body);

// hoisting.c: moves to fields the locals that may be live across a suspension, and clears those that hold
// references when their scopes end. Returns the new body; `cleanup` gets statements that clear them all.
Bound *machine_hoist_locals(Machine *machine, Bound *body, Bound *cleanup);
