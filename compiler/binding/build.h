// Constructors of bound nodes, shared by binding and lowering. They check nothing: operands must already have
// the types that `bound.def` asks for. Every node gets the builder's current span.
#pragma once

#include "compiler/binding/bound.h"

typedef struct {
    Symbols *symbols;
    Arena *arena;
    BoundFunction *function; // Owns the new locals and labels.
    Span span;
} Builder;

Builder builder_for(BoundFunction *function);

Bound *build_node(Builder *builder, BoundKind kind, Type *type); // With no children yet; a LIST is empty.
Bound *build_copy(Builder *builder, const Bound *node); // Shallow, keeping the span; a list gets its own items.

// A node with its first children, in the order of `bound.def`.
#define BUILD(builder, kind, type, ...)                                                                                \
    build_parent((builder), BOUND_##kind, (type), (Bound *[]){__VA_ARGS__}, COUNT_OF(((Bound *[]){__VA_ARGS__})))
Bound *build_parent(Builder *builder, BoundKind kind, Type *type, Bound *const *children, int count);

// A list of the items that are not NULL.
#define BUILD_LIST(builder, ...)                                                                                       \
    build_list_of((builder), (Bound *[]){__VA_ARGS__}, COUNT_OF(((Bound *[]){__VA_ARGS__})))
Bound *build_list_of(Builder *builder, Bound *const *items, int count);
Bound *build_list(Builder *builder);
void build_append(Builder *builder, Bound *list, Bound *item); // Skips NULL.

// Gives a function its `this` and its parameters, from the signature of its method.
BoundFunction *build_function(Arena *arena, Member *method, BoundFunction *outer);
Local *build_local(Builder *builder, LocalKind kind, Name name, Type *type);
Label *build_label(Builder *builder);

// Appends `temporary = value` to the statements and returns the temporary, which is a ref local if the value is a REF.
Bound *build_temporary(Builder *builder, Bound *statements, Bound *value);
Bound *build_unset_temporary(Builder *builder, Type *type);

Bound *build_constant(Builder *builder, Type *type, Constant value);
Bound *build_integer(Builder *builder, Type *type, int64_t value);
Bound *build_int(Builder *builder, int value);
Bound *build_bool(Builder *builder, bool value);
Bound *build_string(Builder *builder, const char *utf8);
Bound *build_text(Builder *builder, Text text);
Bound *build_default(Builder *builder, Type *type); // A CONSTANT, if the type has one.
Bound *build_read(Builder *builder, Local *local);
Bound *build_field(Builder *builder, Bound *receiver, Member *field);
Bound *build_element(Builder *builder, Bound *array, Bound *indices);
Bound *build_call(Builder *builder, Bound *receiver, Member *method, Bound *arguments);
Bound *build_new(Builder *builder, Member *constructor, Bound *arguments);
Bound *build_array(Builder *builder, Type *element, Bound *items);
Bound *build_ref(Builder *builder, Bound *variable);
Bound *build_assign(Builder *builder, Bound *target, Bound *value);
Bound *build_declaration(Builder *builder, Local *local, Bound *value); // The ASSIGN that gives it its first value.
Bound *build_value_of(Builder *builder, Bound *variable);               // The COPY.
Bound *build_unary(Builder *builder, Operator op, Bound *operand);
Bound *build_not(Builder *builder, Bound *operand);
Bound *build_binary(Builder *builder, Operator op, Bound *left, Bound *right);
Bound *build_conditional(Builder *builder, Bound *condition, Bound *then, Bound *otherwise); // Typed as `then`.
Bound *build_convert(Builder *builder, Bound *operand, Type *type);      // Unchecked. It may be the operand itself.
Bound *build_sure_convert(Builder *builder, Bound *operand, Type *type); // The same, where it cannot fail.
Bound *build_combine(Builder *builder, bool is_adding, Bound *left, Bound *right); // Delegates' `+` or `-`.
Bound *build_is_null(Builder *builder, Bound *operand);
Bound *build_is_type(Builder *builder, Bound *operand, Type *tested);
Bound *build_sequence(Builder *builder, Bound *statements, Bound *value); // Just the value, with no statements.
Bound *build_throw(Builder *builder, Bound *exception);

Bound *build_block(Builder *builder, Bound *statements);
Bound *build_if(Builder *builder, Bound *condition, Bound *then, Bound *otherwise);
Bound *build_place(Builder *builder, Label *label); // The LABEL statement.
Bound *build_goto(Builder *builder, Label *label);
Bound *build_goto_if(Builder *builder, Bound *condition, Label *label);
Bound *build_return(Builder *builder, Bound *value);
Bound *build_try_finally(Builder *builder, Bound *body, Bound *finally);

// Calls the method with that name and as many parameters as there are arguments: on a value, or a static one of a
// type. It is looked for in base classes too, and must exist.
Bound *build_invoke(Builder *builder, Bound *receiver, const char *name, Bound *arguments);
Bound *build_invoke_static(Builder *builder, Type *type, const char *name, Bound *arguments);

// The same for a generic static method with one type parameter.
Bound *build_invoke_generic(Builder *builder, Type *type, const char *name, Type *type_argument, Bound *arguments);
