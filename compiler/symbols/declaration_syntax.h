// What can be told about a declaration from its syntax alone. The symbol table and the tool that indexes the
// library both ask here, so the index always agrees with what loading a member gives.
#pragma once

#include "compiler/symbols/type.h"

typedef enum {
    DECLARES_FIELD = 1 << 0, // Storage: a backing field too, but not a constant.
    DECLARES_STATIC_INITIALIZER = 1 << 1,
    DECLARES_VIRTUAL = 1 << 2,
    DECLARES_EXTENSION = 1 << 3,
} DeclarationTraits;

static inline bool declaration_is_type(const Syntax *syntax) {
    return syntax->kind == SYNTAX_TYPE || syntax->kind == SYNTAX_DELEGATE;
}

// Of a TYPE or a DELEGATE.
TypeKind declaration_type_kind(const Syntax *type);
const Syntax *declaration_members(const Syntax *type);

// Of either of those, or a function.
const Syntax *declaration_type_parameters(const Syntax *generic);
const Syntax *declaration_constraints(const Syntax *generic);

// Of a member of a type of that kind.
DeclarationTraits declaration_traits(const Syntax *member, TypeKind owner);
bool declaration_has_body(const Syntax *member);                          // In a property, on any accessor.
bool declaration_has_backing_field(const Syntax *member, TypeKind owner); // A PROPERTY, or a FIELD of events.

// The CLR's name for anything but a FIELD, whose declarators have the names.
Name declaration_name(NameTable *names, const Syntax *member);

#define INVALID_OPERATOR_NAME "op_Invalid" // Of an operator with the wrong number of operands.
Name declaration_operator_name(NameTable *names, TokenKind token, int operands, bool is_checked);

// `keyword` is "get", "set", "init", "add" or "remove".
Name declaration_accessor_name(NameTable *names, const char *keyword, Name property);

// The children of a node whose variables, if they declare any, belong to the scope that the node is in.
SyntaxChildren declaration_parts_in_scope(const Syntax *node);

// The first place where `code` uses a simple name that it does not itself declare, or NULL. Where that is hard to
// tell, as in a query, a use counts.
const Syntax *declaration_find_use(const Syntax *code, const char *name);
