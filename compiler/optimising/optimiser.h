// The optimiser rewrites the linear form so that it takes fewer instructions, each of which would be a dispatch.
// In:  a method as it was built, its blocks in order.
// Out: the same, with small methods inlined, structs in separate registers, and loops tested at the bottom.
//
// It never removes an allocation, keeps no object alive for longer, and leaves every exception where a trace would
// have shown it. Each pass is one sweep over the method, and a fixed number of them is made.
#pragma once

#include "base/map.h"
#include "compiler/linear/linear.h"

// What can be told of a method without reading its body.
typedef struct {
    int source_size;                 // In characters.
    bool is_forbidden, is_requested; // By its attributes.
} InliningHint;

// What the optimiser asks of whoever made the methods.
typedef struct {
    void *context;

    InliningHint (*hint)(void *context, const Method *method);

    // Fills in an empty linear method. Returns false if that cannot be done.
    bool (*build)(void *context, LinearMethod *linear);

    // As the VM's host does; NULL if the type has no such method.
    Method *(*resolve_virtual)(void *context, const MethodTable *table, Method *declaration);
} OptimiserHost;

typedef struct {
    OptimiserHost host;
    Vm *vm;
    Arena *arena;  // For the bodies that are kept for inlining.
    Map templates; // Method -> its Template
    int depth;     // How many templates are being made, each for the one before.
} Optimiser;

void optimise(Optimiser *optimiser, LinearMethod *method);
