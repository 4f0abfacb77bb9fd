// What the passes of lowering share: rewriting a tree, and making the types and members that nobody wrote.
#pragma once

#include "compiler/binding/build.h"

// Applies `rewrite` to each child that is present, in order. The node is copied only if one of them changes.
typedef Bound *(*Rewrite)(void *context, Bound *node);
Bound *rewrite_children(Builder *builder, Bound *node, Rewrite rewrite, void *context);

// The field of that name, in the type or in a base. It must exist.
Member *find_field(Type *type, const char *name);
Bound *build_field_named(Builder *builder, Bound *receiver, const char *name);

Bound *build_jump_table(Builder *builder, Bound *index, Bound *targets);
Bound *build_count_up(Builder *builder, Bound *index, Bound *limit); // A LOOP, with no body yet, while `index < limit`.
Bound *build_character(Builder *builder, Bound *string, Bound *index);
// `try { body } catch (Exception caught) { handler }`, where `caught` is a temporary.
Bound *build_catch_all(Builder *builder, Bound *body, const Bound *caught, Bound *handler);

// An object of a synthesised class. Those have no constructor.
Bound *build_allocation(Builder *builder, Type *type);

// A new type, nested in the method's owner and generic over every type parameter that the method can see.
Type *synthesise_type(Member *method, TypeKind kind, Type *base, const char *name);
Member *synthesise_field(Type *owner, Modifiers modifiers, Type *type, const char *name);

// A method, with no signature yet, that runs code written in `original`, and so has its place in the source.
Member *synthesise_method(Type *owner, const Member *original, Modifiers modifiers, TypeList type_parameters,
                          const char *name);
