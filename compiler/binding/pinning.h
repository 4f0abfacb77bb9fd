// Pinning evaluates an operand now, for use later. It appends the evaluation to the statements, and returns an
// expression with no effects of its own, which means the same however often it is used and whatever runs meanwhile.
// It makes a reference only where nothing else will do, so that the result can be kept across an `await`.
#pragma once

#include "compiler/binding/build.h"

Bound *pin_value(Builder *builder, Bound *statements, Bound *value);       // For a REF, its variable is pinned.
Bound *pin_variable(Builder *builder, Bound *statements, Bound *variable); // The place, and not what it holds.
Bound *pin_receiver(Builder *builder, Bound *statements, Bound *receiver); // A struct's place; anything else's value.
Bound *pin_values(Builder *builder, Bound *statements, const Bound *list);
