#include "compiler/symbols/session.h"

#include "compiler/symbols/internal.h"

typedef struct {
    Map *map;
    const void *first, *second, *old_value;
} Change;

// The lists only grow, or else are replaced whole, so a copy of this is a snapshot.
typedef struct {
    SessionEntry entry;
    SyntaxList usings;
    int type_count, name_count;
} Checkpoint;

typedef struct Session {
    SessionEntry entry;
    Map members;    // name -> MemberList
    Map transients; // name -> itself
    NameList names; // All that entries have declared.
    VECTOR(Change) changes;
    Checkpoint before;
} Session;

// ---- Entries ----

void session_begin(Symbols *symbols) {
    symbols->tables->session = ARENA_NEW(symbols->arena, Session);
    session_reinstate(type_member(type_library(symbols, "System", "Prompt", 0), "args", 0));
}

void session_open_entry(Symbols *symbols, bool keeps_result) {
    SymbolTables *tables = symbols->tables;
    Session *session = tables->session;
    session->before =
        (Checkpoint){session->entry, tables->global_usings, tables->script_types.count, session->names.count};
    session->entry = (SessionEntry){.keeps_result = keeps_result};
    session->changes.count = 0;
    tables->suggestion_count = 0;
}

const SessionEntry *session_entry(const Symbols *symbols) {
    return symbols->tables->session ? &symbols->tables->session->entry : NULL;
}

void session_withdraw_entry(Symbols *symbols) {
    SymbolTables *tables = symbols->tables;
    Session *session = tables->session;
    while (session->changes.count) {
        Change change = session->changes.items[--session->changes.count];
        map_put(symbols->arena, change.map, change.first, change.second, change.old_value);
    }
    session->entry = session->before.entry;
    session->names.count = session->before.name_count;
    tables->global_usings = session->before.usings;
    tables->script_types.count = session->before.type_count;
}

void symbols_enter_name(Symbols *symbols, Map *map, const void *container, Name name, const void *value) {
    Session *session = symbols->tables->session;
    if (session) {
        Change change = {map, container, name, map_get(map, container, name)};
        VECTOR_PUSH(symbols->arena, &session->changes, change);
        if (!change.old_value) VECTOR_PUSH(symbols->arena, &session->names, name);
    }
    map_put(symbols->arena, map, container, name, value);
}

bool session_has_replaced(const TypeDefinition *definition) {
    SymbolTables *tables = definition_symbols(definition)->tables;
    if (!tables->session || !definition->details->round || definition->outer || definition->name[0] == '<')
        return false;
    const TypeDefinition *latest = map_get(&tables->types, definition->namespace, definition->name);
    while (latest && latest->arity != definition->arity) latest = latest->details->homonym;
    return latest && latest->details->round > definition->details->round;
}

// ---- Using directives ----

static bool repeats(Symbols *symbols, const Syntax *newer, const Syntax *older) {
    if (newer->name || older->name) return newer->name == older->name;
    return strcmp(source_text(symbols->sources, newer->span), source_text(symbols->sources, older->span)) == 0;
}

void session_keep_using(Symbols *symbols, const Syntax *directive) {
    SyntaxList kept = {0};
    VECTOR_EACH (older, symbols->tables->global_usings)
        if (!repeats(symbols, directive, older)) VECTOR_PUSH(symbols->arena, &kept, older);
    VECTOR_PUSH(symbols->arena, &kept, directive);
    symbols->tables->global_usings = kept;
}

// ---- Top-level members ----

static bool is_spelt_alike(Type *first, Type *second) {
    if (first->kind == TYPE_PARAMETER && second->kind == TYPE_PARAMETER) return first->ordinal == second->ordinal;
    if (first->element && second->element)
        return first->rank == second->rank && is_spelt_alike(first->element, second->element);
    const TypeDefinition *one = first->definition, *other = second->definition;
    if (!one || !other || one->name != other->name || one->namespace != other->namespace ||
        first->arguments.count != second->arguments.count || !one->outer != !other->outer)
        return false;
    VECTOR_EACH (argument, first->arguments)
        if (!is_spelt_alike(argument, second->arguments.items[argument_index])) return false;
    return !one->outer || is_spelt_alike(one->outer->type, other->outer->type);
}

// Parameters count by their spelling, so that a function of a redeclared type replaces the one of the old type.
static bool is_replaced_by(Member *older, Member *newer) {
    if (older->kind != MEMBER_METHOD || newer->kind != MEMBER_METHOD) return true;
    if (older->owner->definition->details->round == newer->owner->definition->details->round) return false;
    if (older->arity != newer->arity || older->parameters.count != newer->parameters.count) return false;
    VECTOR_EACH (parameter, older->parameters) {
        Parameter other = newer->parameters.items[parameter_index];
        if (parameter.ref != other.ref || !is_spelt_alike(parameter.type, other.type)) return false;
    }
    return true;
}

// `member` is NULL to leave the name with none.
static void replace_members(Symbols *symbols, Map *map, const void *container, Name name, Member *member) {
    const MemberList *earlier = map_get(map, container, name) ?: &(MemberList){0};
    MemberList *members = ARENA_NEW(symbols->arena, MemberList);
    VECTOR_EACH (older, *earlier) {
        if (member && !is_replaced_by(older, member))
            VECTOR_PUSH(symbols->arena, members, older);
        else if (older->kind == MEMBER_FIELD && !member_has(older, MODIFIER_CONST))
            VECTOR_PUSH(symbols->arena, &symbols->tables->session->entry.hidden_variables, (Shadowing){older, member});
    }
    if (member) VECTOR_PUSH(symbols->arena, members, member);
    symbols_enter_name(symbols, map, container, name, members);
}

static void publish(Symbols *symbols, Name name, Member *member) {
    replace_members(symbols, &symbols->tables->session->members, symbols->global, name, member);
}

void session_reinstate(Member *variable) { publish(variable->owner->symbols, variable->name, variable); }

Member *session_declare_variable(Symbols *symbols, Name name, Type *type, Span span) {
    Type *owner = session_entry(symbols)->statements->owner;
    Member *field =
        member_synthesise(owner, MEMBER_FIELD, name, MODIFIER_PUBLIC | MODIFIER_STATIC, (TypeList){0}, false);
    field->type = type;
    field->span = span;
    publish(symbols, name, field);
    return field;
}

void session_declare_transient(Symbols *symbols, Name name) {
    publish(symbols, name, NULL);
    symbols_enter_name(symbols, &symbols->tables->session->transients, symbols->global, name, name);
}

bool session_was_transient(Symbols *symbols, Name name) {
    return symbols->tables->session && map_get(&symbols->tables->session->transients, symbols->global, name);
}

void session_add_extension(Member *method) {
    Symbols *symbols = method->owner->symbols;
    replace_members(symbols, &symbols->tables->extensions, method->owner->definition->namespace, method->name, method);
}

void session_add_declarations(Symbols *symbols, Declarations declarations) {
    VECTOR_EACH (definition, declarations.types)
        if (!definition->outer && definition->namespace == symbols->global &&
            session_find(symbols, definition->name).count)
            publish(symbols, definition->name, NULL);

    // The hidden class comes first, and in it the method of the statements follows what was lifted out of them.
    VECTOR_EACH (member, type_members(declarations.types.items[0]->type)) {
        if (name_is(member->name, TOP_LEVEL_METHOD)) {
            symbols->tables->session->entry.statements = member;
            return;
        }
        if (member->role == ROLE_ORDINARY) publish(symbols, member->name, member);
    }
}

MemberList session_find(Symbols *symbols, Name name) {
    const Session *session = symbols->tables->session;
    const MemberList *members = session ? map_get(&session->members, symbols->global, name) : NULL;
    return members ? (MemberList){members->items, members->count, 0} : (MemberList){0};
}

// Inside the hidden class, its own functions must not hide their overloads from earlier entries.
MemberList session_find_here(const Scope *scope, Name name) {
    MemberList members = session_find(scope->symbols, name);
    if (!members.count || scope->is_library) return (MemberList){0};
    bool is_global = scope->kind == SCOPE_NAMESPACE && !scope->imports && scope->namespace == scope->symbols->global;
    bool is_home = scope->kind == SCOPE_TYPE && VECTOR_LAST(members)->owner == scope->within->type;
    return is_global || is_home ? members : (MemberList){0};
}

// ---- Listing names ----

void session_offer_members(Symbols *symbols, Spelling *spelling) {
    if (!symbols->tables->session) return;
    VECTOR_EACH (name, symbols->tables->session->names)
        if (session_find(symbols, name).count) spelling_offer(spelling, name);
}

static void offer(Symbols *symbols, NameList *names, const char *prefix, const char *name) {
    if (strncmp(name, prefix, strlen(prefix)) == 0) VECTOR_PUSH(symbols->arena, names, name_of(symbols->names, name));
}

NameList session_names(Symbols *symbols, const char *prefix) {
    NameList names = {0};
    VECTOR_EACH (name, symbols->tables->session->names) offer(symbols, &names, prefix, name);
    for (const LibraryNode *node = library_nodes + 1; node < library_nodes + library_node_count; node++) {
        offer(symbols, &names, prefix, library_spellings + node->name);
        if (node->is_namespace) LIBRARY_EACH(extension, library_lookups, node->names)
        offer(symbols, &names, prefix, library_spellings + extension->name);
    }
    return names;
}
