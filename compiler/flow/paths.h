// Reachability and definite assignment, in one walk over the tree in the order of evaluation.
//
// The walk carries a `State`: whether this point can be reached, and which slots are assigned on every path to it.
// A variable has one slot, or one for each field if it is a struct. Loops need no second look, since assignment only
// adds to a state. A backward `goto`, a recursive local function or a loop that suspends can invalidate what the
// walk assumed earlier; then it is repeated, and only the errors of the last walk count.
//
// `paths.c` follows statements and functions, `outcomes.c` expressions, and `variables.c` keeps the slots.
#pragma once

#include "compiler/binding/bound.h"
#include "compiler/flow/set.h"

typedef struct {
    const Set *assigned; // Everything, where it cannot be reached.
    bool is_reachable;
} State;

// The states after an expression, by what its value turns out to be. A value that is neither null nor a bool counts
// as both true and false. This is what lets `a && F(out x)` and `a?.F(out x) == true` assign `x` when they are true.
typedef struct {
    State when_true, when_false, when_null;
} Outcomes;

// What a call of a local function does to the variables around it.
typedef struct {
    const Set *reads; // Before assigning them.
    const Set *writes;
    int walk; // The latest that went through its body.
    bool is_under_way, was_assumed;
} Summary;

// The function, lambda or local function that the walk is in.
typedef struct {
    const BoundFunction *function;
    const BoundFunction *summarised; // The innermost local function: this one, or one around this lambda.
    const Set *reads;                // Of variables from outside `summarised`.
    State exit;
    VECTOR(State) finally_ends; // Of the try statements around this point, outermost first.
} Frame;

typedef struct {
    Arena *arena;
    Diagnostics errors;
    bool only_reachability, has_errors;
    State state;
    Frame *frame;
    int walk; // Counts from 1.
    bool must_repeat;
    int suspensions; // The awaits and yields passed so far.

    Map records;              // What is known of each local, label, local function and type.
    VECTOR(Local *) owners;   // By slot.
    const Set *fragile_slots; // Those that a suspension takes away. See `Variable`.
} Paths;

static inline State state_unreachable(void) { return (State){&set_of_everything, false}; }

static inline State state_join(Paths *paths, State first, State second) {
    return (State){set_intersection(paths->arena, first.assigned, second.assigned),
                   first.is_reachable || second.is_reachable};
}

static inline bool variable_is_excused(const Paths *paths, const Local *local) {
    return paths->has_errors && local->is_in_error;
}

// Finds the record of `size` bytes for a key, which is zeroed at first.
void *paths_record(Paths *paths, const void *key, size_t size);

void paths_check(Arena *scratch, const BoundFunction *function, Diagnostics *diagnostics);
bool paths_reach_end(Arena *scratch, const BoundFunction *function);

// Both take NULL too. The first moves the state past any node; the second is for expressions.
void paths_follow(Paths *paths, const Bound *node);
Outcomes paths_evaluate(Paths *paths, const Bound *node); // Leaves the state undefined.
State paths_merge(Paths *paths, Outcomes outcomes);

void paths_enter_lambda(Paths *paths, const BoundFunction *lambda);
void paths_use_local_function(Paths *paths, const Bound *use);
void paths_suspend(Paths *paths);

// A place is a LOCAL, or a chain of FIELDs of structs that starts at one. Any other node is left alone.
bool variable_is_place(Paths *paths, const Bound *node);
bool variable_read(Paths *paths, const Bound *node); // Returns whether it is a place.
void variable_assign(Paths *paths, const Bound *node, bool repoints);

// For a ref local, or one that holds a ref struct, which a suspension would invalidate.
void variable_refresh(Paths *paths, Local *local);
void variable_check_fresh(Paths *paths, Local *local, Span span);

void variable_read_slots(Paths *paths, const Set *slots, Span span);
bool variable_is_assigned(Paths *paths, Local *local, State state);
bool variable_is_outside(const Local *local, const BoundFunction *function);
