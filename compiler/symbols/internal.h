// What the files of this folder share, and no other phase sees.
//
// Everything is worked out on demand, in layers, and a layer only asks those above it:
//
//     names        which types exist, and their type parameters
//     bases        base lists and constraints, whose names may be found through other types' bases
//     members      signatures, which need only types
//     inheritance  what overrides and implements what
//     checks       of a script's declarations, once all the above can be answered
#pragma once

#include "compiler/symbols/library_index.h"
#include "compiler/symbols/symbols.h"

#define ACCESS_MODIFIERS (MODIFIER_PUBLIC | MODIFIER_PROTECTED | MODIFIER_INTERNAL | MODIFIER_PRIVATE)
#define ENTRY_CLASS "<Entry>"
#define TOP_LEVEL_METHOD "<Main>$"
#define CAPTURED_PARAMETER_FORMAT "<%s>P"

typedef enum { PROGRESS_NOT_STARTED, PROGRESS_STARTED, PROGRESS_DONE } Progress;
typedef VECTOR(TypeDefinition *) DefinitionList;
typedef VECTOR(const Syntax *) SyntaxList;

// A type as it is written somewhere.
typedef struct {
    const Scope *scope;
    Type *type;
    Span span;
} TypeUse;
typedef VECTOR(TypeUse) TypeUseList;

typedef struct SymbolTables {
    Map interned;     // A trie; see `symbols_intern`.
    Map namespaces;   // (Namespace, name) -> Namespace
    Map types;        // (Namespace or TypeDefinition, name) -> the script's latest TypeDefinition
    Map groups;       // (TypeDefinition, name) -> MemberGroup
    Map instantiated; // (Type, a definition's MemberList) -> MemberList
    Map extensions;   // (Namespace, name) -> the script's MemberList
    Map loaded;       // (a row of the library's index) -> what was made of it

    Type *error;
    VECTOR(Namespace *) implicit_usings;
    SyntaxList global_usings;
    DefinitionList script_types;
    int round;           // Counts the calls of `symbols_declare`. A type shadows one from an earlier round.
    int anonymous_count; // Of the shapes of anonymous type.
    unsigned last_mark;  // Each walk that must not visit a type twice takes a new mark.
    int open_base_lists; // How many are being read. Until none is, a list of interfaces could be incomplete.
    int suggestion_count;
    bool checks_library, has_file_types;
    struct Session *session; // NULL unless this is a REPL's table.

    // While declarations or constraints are being read, too little is known to check the types that they use.
    int deferrals;
    TypeUseList deferred;
} SymbolTables;

typedef struct NamespaceContents {
    const LibraryNode *node; // NULL if the library has no such namespace.
    const char *full_name;
} NamespaceContents;

typedef struct TypeDetails {
    const LibraryNode *node; // NULL unless it is the library's.
    int round;
    TypeDefinition *homonym; // An earlier type of the script with the same name in the same place.
    TypePartList parts;

    bool has_bases, has_unknown_base;
    bool has_dependents; // Some type inherits from it or is nested in it, so it could be part of a cycle.
    Type *base, *underlying;
    TypeList interfaces; // As listed.
    VECTOR(Span) interface_spans;
    TypeList own_interfaces;

    bool has_members, has_required_members;
    MemberList members; // With an indexed type, only those that the index lacks.
    bool has_fields, has_virtuals;
    MemberList fields, virtuals;
    unsigned idle_writers; // A record has a bit here for each kind of member that it has not yet been given.
    Member *primary_constructor;
    Member *default_equals, *default_hash; // A struct's, if it overrides neither.
    Progress layout;
    bool has_layout_cycle;
} TypeDetails;

typedef struct TypeCache {
    unsigned mark;
    bool has_interfaces;
    Type *base;
    TypeList interfaces, tuple_elements;
    enum { MANAGED_UNKNOWN, MANAGED_NO, MANAGED_YES } is_managed;

    // A type parameter belongs to one of these two.
    TypeDefinition *declaring_type;
    Member *declaring_method;
    bool has_constraints, is_held_by_value;
    Constraints constraints;
} TypeCache;

typedef struct MemberLinks {
    const Syntax *declaration; // With the modifiers as written: a field's FIELD, an accessor's PROPERTY. May be NULL.
    const Syntax *initializer;
    Type *interface; // Of an explicit implementation.
    Member *getter, *setter, *backing_field, *property;
    bool has_overridden, overrides_by_name;
    Member *overridden;
} MemberLinks;

// The members of one definition that have one name.
typedef struct {
    MemberList visible, explicit;
} MemberGroup;

typedef struct {
    const Syntax *directive; // NULL in synthesised code.
    TypeOrNamespace target;  // Neither, until it is first needed.
} Alias;

// The using directives of a file or a namespace body.
typedef struct Imports {
    SyntaxList directives;
    const LibraryFile *packed; // A library file whose directives no lookup has needed yet.
    bool is_resolved;
    bool has_unknown; // A directive was in error, so it might have brought in any name.
    Map aliases;      // name -> Alias
    VECTOR(Namespace *) namespaces;
    TypeList types;
} Imports;

typedef VECTOR(char) TextBuffer;

#define REPORT(symbols, span, kind, ...) diagnostics_report((symbols)->diagnostics, (span), ERROR_##kind, ##__VA_ARGS__)

static inline Symbols *definition_symbols(const TypeDefinition *definition) { return definition->type->symbols; }
static inline bool definition_has(const TypeDefinition *definition, Modifiers any) {
    return (definition->modifiers & any) != 0;
}
static inline TypeList types_last(TypeList list, int count) {
    return count ? (TypeList){.items = list.items + list.count - count, .count = count} : (TypeList){0};
}

// type.c
void **symbols_intern(Symbols *symbols, const void *root, const void *path, int length);
TypeList types_join(Arena *arena, TypeList first, TypeList second);
TypeList types_substitute(Arena *arena, TypeList types, TypeList arguments);
Type *type_new_parameter(Symbols *symbols, Name name, int ordinal, Modifiers variance);
TypeList type_new_parameters(Symbols *symbols, const Syntax *list, int first_ordinal);
TypeDefinition *definition_new(Symbols *symbols, TypeDefinition header, TypeKind kind, TypeList own_parameters);
bool type_mentions(Type *type, bool (*test)(Type *part, void *context), void *context);

// display.c
void text_append(Arena *arena, TextBuffer *text, const char *format, ...) PRINTF_LIKE(3);
const char *modifier_display(Arena *arena, Modifiers modifiers);

// bases.c
void definition_resolve_bases(TypeDefinition *definition);
void definition_limit_base_classes(TypeDefinition *definition);
TypeList definition_own_interfaces(TypeDefinition *definition); // Those listed and their bases, but not its base's.

// constraints.c
bool type_parameter_is_struct(Type *parameter); // Safe to ask while its method's signature is being read.

// relations.c
bool type_inherits(Type *from, Type *to); // `type_is_subtype`, whether or not `from` can be boxed.
bool type_is_variant_of(Type *from, Type *to);

// scope.c
Namespace *namespace_declare(Symbols *symbols, Namespace *outer, Name name);
Scope *scope_new(const Scope *outer, ScopeKind kind);
const Scope *scope_of_namespace(const Scope *outer, Namespace *namespace);
const Scope *scope_of_type(const Scope *outer, TypeDefinition *definition);
const Scope *scope_of_base_list(const Scope *type_scope);
const Scope *scope_of_file(Symbols *symbols, const Syntax *unit, Imports imports); // No unit in the library.
const void *scope_file_part(const Scope *scope, const Namespace *namespace);       // What holds its `file` types here.
Scope *scope_of_imports(const Scope *outer, Namespace *namespace, Imports imports);
void scope_check_imports(const Scope *scope);

// resolve.c
TypeOrNamespace scope_resolve(const Scope *scope, const Syntax *syntax, Diagnostics *diagnostics);
void symbols_defer_checks(Symbols *symbols); // These two nest.
void symbols_resume_checks(Symbols *symbols);

// library.c
const LibraryNode *library_child(const LibraryNode *node, const char *name,
                                 int arity); // An arity of -1 is a namespace.
const LibraryNode *library_find_namespace(const char *path);
Namespace *library_namespace(Symbols *symbols, const LibraryNode *node);
TypeDefinition *library_definition(Symbols *symbols, const LibraryNode *node);
const Scope *library_root_scope(Symbols *symbols);
const Syntax *library_usings(Symbols *symbols, const LibraryFile *file);
MemberList library_members_named(TypeDefinition *definition, Name name);
MemberList library_members(TypeDefinition *definition, DeclarationTraits traits); // All of them, for no traits.
DefinitionList library_extenders(Symbols *symbols, const LibraryNode *namespace, Name name);

// member.c
MemberGroup *definition_group(TypeDefinition *definition, Name name);
void definition_add_member(TypeDefinition *definition, Member *member);
Member *member_new(const Scope *scope, MemberKind kind, Name name, Modifiers modifiers);
Member *member_in(Type *owner, Member *member, TypeList own_arguments);
MemberList members_in(Type *type, const MemberList *definitions);
bool member_is_extension(const Member *member);
bool member_is_erroneous(const Member *member); // Its signature mentions the error type.

// signature.c
void member_declare(const Scope *scope, const Syntax *syntax, MemberList *members);
void member_read_parameters(Member *member, const Syntax *parameters);
void member_read_result(Member *member, const Syntax *type);

// definition.c
void definition_declare_members(TypeDefinition *definition);
Member *definition_implicit_constructor(TypeDefinition *definition, Name name); // ".ctor" or ".cctor"; may be NULL.
Member *type_find_accessible(Type *type, Name name, TypeDefinition *within);    // Inherited ones too.

// inheritance.c
bool member_same_result(Member *candidate, Member *model);
Member *member_find_override(Type *type, Member *member);
Member *member_implemented(Member *explicit); // The interface's member, or NULL.
Member *member_find_implementation(Type *type, Member *interface_member);
Member *member_find_default(Type *type, Member *interface_member, Member **rival);
bool member_reabstracted(Type *interface, Member *inherited); // By an explicit `abstract` in it or in a base.

// record.c
void synthesise_positional_properties(TypeDefinition *record);
void synthesise_record_members(TypeDefinition *record, Name name);

// template.c
Member *synthesise_entry(Member *main);

// entry.c
const Syntax *entry_top_level_class(Symbols *symbols, const Syntax *statements);
const Syntax *entry_session_class(Symbols *symbols, const Syntax *unit, const Syntax *statements);
Member *entry_choose(Symbols *symbols, Declarations declarations, Span fallback);

// session.c
// As `map_put`, for a name that a script declares: a session can take it back.
void symbols_enter_name(Symbols *symbols, Map *map, const void *container, Name name, const void *value);
bool session_has_replaced(const TypeDefinition *definition); // By a later type of the same name.
void session_keep_using(Symbols *symbols, const Syntax *directive);
void session_add_extension(Member *method);
void session_add_declarations(Symbols *symbols, Declarations declarations);
