// The checks of declarations. They run once a script's types and members are all known, and change nothing.
#pragma once

#include "compiler/symbols/internal.h"

// One declaration under a list of rules, of which only the first that it breaks is reported.
typedef struct {
    Member *member;
    Span span;
    bool has_failed;
} Check;

// The message is given the member, and then `type`, which may be NULL.
void check_reject(Check *check, bool is_broken, DiagnosticKind kind, Type *type);
#define REJECT(check, is_broken, kind) check_reject((check), (is_broken), ERROR_##kind, NULL)
#define REJECT_TYPE(check, is_broken, kind, type) check_reject((check), (is_broken), ERROR_##kind, (type))

// check_type.c
void check_layout(TypeDefinition *definition); // Comes first: other checks look inside structs.
void check_type(TypeDefinition *definition);

// check_member.c
void check_member(Member *member);
void check_record_member(Member *written, Member *expected);
bool check_modifiers(Symbols *symbols, Modifiers written, Modifiers allowed, Span span); // False if it reported.

// check_signature.c
void check_signature(Check *check);
void check_type_parameters(Symbols *symbols, const Syntax *declaration, bool may_vary);
bool type_is_exposed(Type *type, Modifiers modifiers, TypeDefinition *container); // By a declaration in `container`.
bool type_breaks_variance(Type *type, Modifiers uses);                            // `uses` has IN, OUT or both.

// check_operator.c
void check_operator(Check *check);

// check_inheritance.c
void check_override(Member *member);
void check_explicit_implementation(Check *check);
void check_implementations(TypeDefinition *definition);
