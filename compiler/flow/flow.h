// Flow analysis reports what is only wrong along some path: a variable read before it is assigned, an end that
// can be reached but must not be, a reference that outlives its referent.
// In: a method's bound tree, free of errors, with its nested functions. It changes nothing.
#pragma once

#include "compiler/binding/bound.h"

void flow_check(const BoundFunction *function, Diagnostics *diagnostics);
