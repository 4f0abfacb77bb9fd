// The pass that turns C#'s conveniences into core forms. It sees one function, with no closures left in it, and
// leaves only AWAIT and YIELD for the state machine. Core forms pass through it unchanged, so a construct may be
// spelt as simpler ones and lowered again.
#pragma once

#include "compiler/lowering/synthesis.h"

typedef struct {
    Builder builder;
    bool is_async;
    int loop_depth;    // Nonzero where code may run more than once in a call.
    Bound *stack_mark; // The temporary that remembers where the function's stack memory starts, if it takes any.
    Map aliases;       // The local of a DIRECT IF_PRESENT, to the variable that it stands for.
} Lowerer;

// lowerer.c
void lower_function(BoundFunction *function); // Replaces its body.
Bound *lower_expression(Lowerer *lowerer, Bound *node);
void lower_statement(Lowerer *lowerer, Bound *statements, Bound *node); // Appends to the statements.

// assignments.c. Those that take statements append their preliminaries there.
Bound *lower_property(Lowerer *lowerer, Bound *node);
Bound *lower_assignment(Lowerer *lowerer, Bound *statements, Bound *node, bool is_used);
Bound *lower_compound(Lowerer *lowerer, Bound *statements, Bound *node, bool is_used);
void lower_deconstruction(Lowerer *lowerer, Bound *statements, Bound *node);
Bound *lower_if_present(Lowerer *lowerer, Bound *statements, Bound *node);

// loops.c and switches.c
void lower_loop(Lowerer *lowerer, Bound *statements, Bound *node);
void lower_foreach(Lowerer *lowerer, Bound *statements, Bound *node);
void lower_switch(Lowerer *lowerer, Bound *statements, Bound *node);

// concatenation.c
Bound *lower_concatenation(Lowerer *lowerer, Bound *node);

// buffers.c
Bound *lower_stackalloc(Lowerer *lowerer, Bound *node);
Bound *lower_buffer(Lowerer *lowerer, Bound *node);
Bound *span_element(Builder *builder, Bound *span, Bound *index); // With no bounds check.
Bound *release_stack_memory_after(Lowerer *lowerer, Bound *body);
