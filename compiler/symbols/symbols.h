// The symbol table: every namespace and type of the script and the library, and the scopes that names are read in.
// A script's declarations are entered and checked whole. The library's are loaded from its index, one type or
// one member name at a time, as lookups reach them.
#pragma once

#include "compiler/symbols/member.h"

struct Symbols {
    Arena *arena;
    NameTable *names;
    SourceSet *sources;
    Diagnostics *diagnostics; // For errors in declarations, whenever they come to light.
    Namespace *global;
    Type *known[KNOWN_COUNT];    // Read through `type_known`.
    struct SymbolTables *tables; // Private to this folder.
};

struct Namespace {
    Name name;
    Namespace *outer;
    struct NamespaceContents *contents; // Private to this folder.
};

typedef enum {
    SCOPE_NAMESPACE, // A namespace body or a file, with its using directives.
    SCOPE_TYPE,      // A type's parameters and nested types. The binder adds its other members.
    SCOPE_METHOD,    // A generic method's type parameters.
} ScopeKind;

struct Scope {
    ScopeKind kind;
    const Scope *outer;
    Symbols *symbols;
    TypeDefinition *within; // The innermost type, here or further out; or NULL.
    bool is_library;
    const Syntax *unit;  // The script's file that it is in; NULL in the library.
    bool allows_unbound; // `List<>` may be written: see `scope_for_naming`.
    Namespace *namespace;
    struct Imports *imports; // Private to this folder.
    TypeList type_parameters;
};

// What a name stands for, when it is not a value: one of the two, or neither.
typedef struct {
    Namespace *namespace;
    Type *type;
} TypeOrNamespace;

Symbols *symbols_create(Arena *arena, NameTable *names, SourceSet *sources, Diagnostics *diagnostics);

typedef VECTOR(const Syntax *) UnitList;

typedef struct {
    VECTOR(TypeDefinition *) types; // In source order, nested ones included.
    // `static int (string[] args)`: a synthesised method that calls `Main` or the top-level statements, waits for
    // the task if there is one, and returns the exit status. NULL if an error was reported instead.
    Member *entry;
} Declarations;

// Enters the types of a script's files, and reports all that is wrong in them short of bodies and constants.
// Top-level statements become the body of the method "<Main>$" in the class `Program`.
Declarations symbols_declare(Symbols *symbols, UnitList units);

// The same for the whole library, for the test that compiles all of it.
Declarations symbols_declare_library(Symbols *symbols);

// Reading types. An error is reported into `diagnostics`, and gives the error type. Constraints and access are
// checked. `T?` is `T` unless it is a value type; `var` is not special;
// a REF_TYPE gives its element.
Type *scope_resolve_type(const Scope *scope, const Syntax *syntax, Diagnostics *diagnostics);

// Where to read the operand of `typeof` or `nameof`, in which `List<>` is the definition's own type.
const Scope *scope_for_naming(const Scope *scope, const Syntax *operand);

// For the binder, which looks for locals and members between these steps. A generic type is returned with its
// own parameters still open, for `scope_apply_arguments` to fill.
TypeOrNamespace scope_find_here(const Scope *scope, Name name, int arity, Diagnostics *diagnostics, Span span);
TypeOrNamespace scope_find(const Scope *scope, Name name, int arity, Diagnostics *diagnostics,
                           Span span); // And outwards.
TypeOrNamespace scope_find_inside(const Scope *scope, TypeOrNamespace container, Name name, int arity);
Type *scope_apply_arguments(const Scope *scope, Type *generic, const Syntax *type_arguments, Diagnostics *diagnostics);
TypeList scope_static_imports(const Scope *scope);               // The types of this scope's `using static` directives.
MemberList scope_extensions_here(const Scope *scope, Name name); // Extension methods that this scope brings in.

// Reports that a NAME, or a MEMBER of the namespace `container`, is unknown; `kind` is the error for the plain case.
// It knows of missing usings, wrong arities, and the parts of .NET that are outside the subset, and suggests
// the closest spelling among types and whatever `spelling` has been offered.
void scope_report_unknown(const Scope *scope, Namespace *container, const Syntax *name, DiagnosticKind kind,
                          Spelling *spelling, Diagnostics *diagnostics);
const char *namespace_display(const Namespace *namespace);

// Attributes are recognised by name, with or without the suffix and the namespace. Returns the ATTRIBUTE or NULL.
const Syntax *attribute_find(const Syntax *attributes, const char *name);
const Syntax *type_attribute(Type *type, const char *name); // On any of its declarations.

// The declarations of a type, for the binder to check their attributes and base arguments.
typedef struct {
    const Syntax *syntax;
    const Scope *scope; // The SCOPE_TYPE.
} TypePart;
typedef VECTOR(TypePart) TypePartList;
TypePartList type_parts(Type *type);
