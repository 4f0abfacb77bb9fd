// Ref safety: no reference, and no ref struct that holds one, may outlive what it points to.
// The collector trusts this, since it would follow a reference into a dead frame like any other.
//
// The rules are C#'s. Every expression has two lifetimes: how long a reference to it may be kept, and, if it is a
// ref struct, how long its value may be. They are found bottom-up in one walk, and checked at each return,
// assignment and call. A call is judged by its signature alone, as `scoping.c` reads it.
#pragma once

#include "compiler/binding/bound.h"

// From the longest to the shortest. Each nested block is one more than the one around it.
typedef enum {
    LIFETIME_CALLER,      // It may be stored wherever the caller can see.
    LIFETIME_RETURN_ONLY, // It may leave as the result or through an `out` parameter, but in no other way.
    LIFETIME_FUNCTION,
} Lifetime;

void escape_check(Arena *scratch, const BoundFunction *function, Diagnostics *diagnostics);

// What a signature promises. The index -1 stands for `this`.
Lifetime scoping_of_reference(Member *member, int index);
Lifetime scoping_of_value(Member *member, int index);

// Reports each parameter that `method` could let escape although callers of `contract` count on it not to.
// The last parameters of the two correspond.
void scoping_check_contract(Member *method, Member *contract, Span span, DiagnosticKind kind, Diagnostics *diagnostics);

// The same, against whatever the method overrides or implements.
void scoping_check_inherited(Member *method, Diagnostics *diagnostics);
