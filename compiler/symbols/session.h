// A session declares a REPL's entries one after another, each as a round of the symbol table.
//
// An entry's statements are a method of a hidden class, its functions and constants are members of that class, and
// its variables become static fields of it. These are found by name from anywhere, as members of the global namespace
// would be, so a lookup costs the same however many entries came before. A new declaration takes over its name; code
// that was bound earlier keeps the old symbol. All that the latest entry changed can be undone.
#pragma once

#include "compiler/symbols/symbols.h"

typedef VECTOR(Name) NameList;

typedef struct {
    Member *older;
    Member *newer; // NULL if a type or a transient took the name.
} Shadowing;

// What is known of the latest entry.
typedef struct {
    Member *statements;                 // The method that holds them, even if there are none.
    VECTOR(Shadowing) hidden_variables; // Earlier variables whose names it has taken.
    bool keeps_result; // Its final expression is stored in `Prompt.Result`, where it would have been shown.
} SessionEntry;

// Makes each later `symbols_declare` an entry. Its units need no entry point.
void session_begin(Symbols *symbols);

// Starts a new entry. What is declared until the next call belongs to it.
void session_open_entry(Symbols *symbols, bool keeps_result);
const SessionEntry *session_entry(const Symbols *symbols); // NULL outside a session.

// Leaves no trace of the latest entry. The one before it is the latest again.
void session_withdraw_entry(Symbols *symbols);

// Adds a variable to the latest entry.
Member *session_declare_variable(Symbols *symbols, Name name, Type *type, Span span);

// The same for a ref local or a ref struct, which no field can hold. It only takes the name.
void session_declare_transient(Symbols *symbols, Name name);
bool session_was_transient(Symbols *symbols, Name name);

// Gives the name back to a variable that has been hidden.
void session_reinstate(Member *variable);

// The top-level variable, constant or functions of that name, if a search outwards meets them at this scope.
MemberList session_find_here(const Scope *scope, Name name);
MemberList session_find(Symbols *symbols, Name name);
void session_offer_members(Symbols *symbols, Spelling *spelling);

// For completion: the names that start so, of top-level members, namespaces, types and extension methods anywhere.
// Some are repeated, and some are out of scope.
NameList session_names(Symbols *symbols, const char *prefix);
