// Binding turns a member's syntax into a bound tree, and reports what C# rejects in it.
// Errors go to the symbol table's diagnostics.
#pragma once

#include "compiler/binding/bound.h"

// Whether a method's code comes from source: a body, or a constructor's initialisers.
bool binding_has_body(Member *method);

// Binds such a method's definition, with its lambdas and local functions.
BoundFunction *binding_bind_method(Member *definition);

// Checks what a type's declaration leaves to the binder: constants, default values and attributes.
void binding_check_type(TypeDefinition *definition);

// The value of a constant field or an enum member: a CONSTANT, unless it is a decimal or in error.
const Bound *binding_constant_value(Member *field);

// The constant that an attribute gives for a named argument, or else at that position. NULL if it gives none.
const Constant *binding_attribute_argument(const Scope *scope, const Syntax *attribute, const char *name, int position);
