// Flow analysis reports what is only wrong along some path: a variable read before it is assigned, an end that
// can be reached but must not be, a reference that outlives its referent.
// In: a method's bound tree, with its nested functions. If that has errors, only what they cannot have caused is
// reported. It changes nothing.
#pragma once

#include "compiler/binding/bound.h"

void flow_check(const BoundFunction *function, Diagnostics *diagnostics);

// Whether the end of a function's body can be reached. The body may still hold PENDING and ERROR nodes.
bool flow_can_complete(const BoundFunction *function);
