// Lowering rewrites a method into the core forms of `bound.def`.
// In:  a bound tree free of errors, with every conversion explicit.
// Out: a new tree with no property, loop, lambda, yield or await left in it.
// It reports nothing: whatever a user can get wrong, the binder has caught.
#pragma once

#include "compiler/binding/bound.h"

// The code of a method, or NULL if it is abstract or left to a native or an intrinsic.
// It is the definition's code, bound and lowered on first demand, and still generic: the caller substitutes
// `method->arguments`. Only what must be synthesised for each instantiation depends on the instantiation.
const BoundFunction *lowering_code_of(Member *method);

// For listings: appends a method that has code, and then its lambdas, local functions and state machines.
void lowering_gather(Arena *arena, Member *method, MemberList *methods);
