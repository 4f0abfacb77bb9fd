// Binding turns a member's syntax into a bound tree, and reports what C# rejects in it.
// Errors go to the symbol table's diagnostics.
#pragma once

#include "compiler/binding/bound.h"
#include "compiler/symbols/session.h"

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

// ---- The entries of a session ----

// Binds an entry's statements and declares their variables in the session. `variables` gets the field for each local,
// but the tree uses the locals until they are promoted.
BoundFunction *binding_bind_entry(Member *statements, Map *variables);
void binding_promote_variables(BoundFunction *entry, const Map *variables);

// Adds to `fields` the static ones that code uses, if it `is_lasting`; and those that its nested functions use.
void binding_note_lasting_uses(Arena *arena, const Bound *node, bool is_lasting, Map *fields);

// The names that start with `prefix` and could follow `receiver.` in that method; or stand alone, if it is NULL.
NameList binding_complete(Member *method, const Syntax *receiver, const char *prefix);
