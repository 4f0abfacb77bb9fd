// The bodies that nobody writes, as trees that have yet to be lowered.
#pragma once

#include "compiler/binding/bound.h"

// Of an automatic accessor, a field-like event's, or a delegate's `Invoke` (its multicast loop); otherwise NULL.
BoundFunction *implicit_body_of(Member *definition);

// Whether it is an `extern` method of the library's class `Synthesised`, whose code depends on its type argument.
bool is_synthesised_per_type(const Member *method);
BoundFunction *implicit_body_for_type(Member *method);

// Wraps a destructor's body so that the base class's runs after it, come what may.
void chain_to_base_destructor(BoundFunction *function);
