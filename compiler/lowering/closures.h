// Closure conversion splits a method into plain methods, one for each lambda and local function in it.
// It runs first, so that every later pass sees a single function whose captured variables are ordinary fields.
#pragma once

#include "compiler/binding/bound.h"

// Returns the method without its nested functions. Each of those becomes the `bound` of a new method.
const BoundFunction *closures_convert(const BoundFunction *method);
