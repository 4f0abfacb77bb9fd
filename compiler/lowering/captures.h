// Finds out which variables a method's lambdas and local functions capture, and so where each must live.
//
// The captured variables of one scope share an environment. It is a struct in the frame, passed by reference, if
// only directly called local functions use it; otherwise it is an object. A nested function becomes a method of the
// innermost object that it needs, and reaches the others through links. `this` is the outermost such object.
//
//     this <-- link -- { parameters and top-level locals } <-- link -- { a loop body's locals } <-- a delegate's target
#pragma once

#include "compiler/lowering/synthesis.h"

typedef struct Closure Closure;

typedef struct Environment {
    Closure *creator;
    struct Environment *enclosing; // The scope around it, whether or not anything there is captured.
    int depth, loop_depth;
    int jump_targets; // How many places that a `goto` may come back to precede it.
    VECTOR(Closure *) users;
    LocalList variables; // Those that are captured.
    bool is_object;
    struct Environment *parent; // The object that it is linked to, if any function needs that.

    // Filled in by closure conversion.
    Type *type;
    Member *link;
    Local *holder; // In its creator.
} Environment;

typedef VECTOR(Environment *) EnvironmentList;

// The method itself, or a function nested in it.
struct Closure {
    const BoundFunction *source;
    Closure *outer;
    Environment *top;      // Of its parameters and its body's outermost block.
    EnvironmentList needs; // Those of enclosing functions that it uses, or that what it holds or calls does.
    VECTOR(Closure *) callers;
    bool is_converted; // To a delegate.
    Environment *host; // The innermost object among its needs, or NULL.

    // Filled in by closure conversion.
    BoundFunction *converted;
    Type *statics; // The class `<>c`, for what captures nothing here and in the functions nested here.
};

typedef struct {
    Environment *environment;
    bool is_captured;
} Variable;

typedef struct {
    Environment *this_environment;
    EnvironmentList environments; // Those with captured variables, other than `this`.
    VECTOR(Closure *) closures;   // The method itself first, and each function before those nested in it.
    Variable *variables;          // By a local's index.
    Map by_method;                // A nested function's definition to its Closure.
    Map by_locals;                // A block's or a loop's `locals` to their Environment.
    Map repeated;                 // The lambdas that may be evaluated often in one life of their host.
    bool has_static_delegates;
} Captures;

Captures captures_analyse(Arena *arena, const BoundFunction *method);

// A method group that is converted to a delegate and has no receiver: one delegate can serve every evaluation.
static inline bool is_cacheable_delegate(const Bound *node) {
    return node->flags & BOUND_IS_IMPLICIT && !node->as.new_delegate.target;
}
