// Enters a script's namespaces and types, and drives the layers that `internal.h` describes over them.
#include "compiler/symbols/check.h"

typedef struct {
    Symbols *symbols;
    Declarations declarations;
    VECTOR(const Scope *) imports;
    bool has_top_level_statements;
} Declarer;

Symbols *symbols_create(Arena *arena, NameTable *names, SourceSet *sources, Diagnostics *diagnostics) {
    Symbols *symbols = ARENA_NEW(arena, Symbols);
    *symbols = (Symbols){.arena = arena, .names = names, .sources = sources, .diagnostics = diagnostics};
    symbols->tables = ARENA_NEW(arena, SymbolTables);
    symbols->global = namespace_declare(symbols, NULL, NULL);
    return symbols;
}

// What a declaration is entered under.
static const void *container_of(const Scope *scope, const Syntax *syntax) {
    if (scope->within) return scope->within;
    if (!(syntax->modifiers & MODIFIER_FILE)) return scope->namespace;
    scope->symbols->tables->has_file_types = true;
    return scope_file_part(scope, scope->namespace);
}

static TypeDefinition *find_same_round(const Scope *scope, const Syntax *syntax, int arity) {
    SymbolTables *tables = scope->symbols->tables;
    for (TypeDefinition *other = map_get(&tables->types, container_of(scope, syntax), syntax->name);
         other && other->details->round == tables->round; other = other->details->homonym)
        if (other->arity == arity) return other;
    return NULL;
}

static void report_repeated_type(const Scope *scope, const Syntax *syntax) {
    if (scope->within)
        REPORT(scope->symbols, syntax->name_span, NAME_REPEATED_IN_TYPE, type_display(scope->within->type),
               syntax->name);
    else
        REPORT(scope->symbols, syntax->name_span, NAME_REPEATED_IN_NAMESPACE, namespace_display(scope->namespace),
               syntax->name);
}

// Whether the declaration is a further part of `earlier`. If it is not, it is in error.
static bool joins(TypeDefinition *earlier, const Scope *scope, const Syntax *syntax) {
    Symbols *symbols = scope->symbols;
    const Syntax *first = earlier->details->parts.items[0].syntax;
    if (!((first->modifiers | syntax->modifiers) & MODIFIER_PARTIAL) || syntax->kind == SYNTAX_DELEGATE) {
        report_repeated_type(scope, syntax);
        return false;
    }
    if (declaration_type_kind(syntax) != earlier->type->kind ||
        (first->modifiers ^ syntax->modifiers) & MODIFIER_RECORD) {
        REPORT(symbols, syntax->name_span, PARTS_DIFFER_IN_KIND, syntax->name);
        return false;
    }
    if (!(first->modifiers & syntax->modifiers & MODIFIER_PARTIAL))
        REPORT(symbols, (first->modifiers & MODIFIER_PARTIAL ? syntax : first)->name_span, PARTIAL_MISSING,
               syntax->name);
    if (syntax->modifiers & ACCESS_MODIFIERS) earlier->modifiers &= ~ACCESS_MODIFIERS;
    earlier->modifiers |= syntax->modifiers;
    return true;
}

static TypeDefinition *new_definition(Declarer *declarer, const Scope *scope, const Syntax *syntax, bool is_findable) {
    Symbols *symbols = declarer->symbols;
    SymbolTables *tables = symbols->tables;
    TypeDefinition header = {.name = syntax->name,
                             .modifiers = syntax->modifiers,
                             .namespace = scope->namespace,
                             .outer = scope->within,
                             .span = syntax->name_span};
    int first_ordinal = scope->within ? scope->within->type->arguments.count : 0;
    TypeList parameters = type_new_parameters(symbols, declaration_type_parameters(syntax), first_ordinal);
    TypeDefinition *definition = definition_new(symbols, header, declaration_type_kind(syntax), parameters);
    definition->details->round = tables->round;
    if (is_findable) {
        definition->details->homonym = map_get(&tables->types, container_of(scope, syntax), syntax->name);
        symbols_enter_name(symbols, &tables->types, container_of(scope, syntax), syntax->name, definition);
    }
    VECTOR_PUSH(symbols->arena, &declarer->declarations.types, definition);
    VECTOR_PUSH(symbols->arena, &tables->script_types, definition);
    return definition;
}

static bool namespace_is_declared(const Scope *scope, Name name) {
    Namespace *namespace = map_get(&scope->symbols->tables->namespaces, scope->namespace, name);
    return namespace && !namespace->contents->node;
}

static void enter_type(Declarer *declarer, const Scope *scope, const Syntax *syntax) {
    TypeDefinition *definition = find_same_round(scope, syntax, syntax_count(declaration_type_parameters(syntax)));
    if (!scope->within && !syntax_count(declaration_type_parameters(syntax)) &&
        namespace_is_declared(scope, syntax->name))
        report_repeated_type(scope, syntax);
    if (!definition || !joins(definition, scope, syntax))
        definition = new_definition(declarer, scope, syntax, !definition);
    TypePart part = {syntax, scope_of_type(scope, definition)};
    VECTOR_PUSH(declarer->symbols->arena, &definition->details->parts, part);
    SYNTAX_EACH (member, declaration_members(syntax))
        if (declaration_is_type(member)) enter_type(declarer, part.scope, member);
}

static Imports imports_of(Symbols *symbols, SyntaxList inherited, const Syntax *usings) {
    Imports imports = {.directives = {inherited.items, inherited.count, 0}};
    SYNTAX_EACH (directive, usings)
        if (!(directive->modifiers & MODIFIER_GLOBAL)) VECTOR_PUSH(symbols->arena, &imports.directives, directive);
    return imports;
}

// The scope inside `namespace A.B`. Only the last name of the path has the usings.
static const Scope *enter_path(Declarer *declarer, const Scope *scope, const Syntax *path, const Syntax *usings) {
    Symbols *symbols = declarer->symbols;
    if (path->kind == SYNTAX_MEMBER) scope = enter_path(declarer, scope, path->as.member.target, NULL);
    if (find_same_round(scope, path, 0)) report_repeated_type(scope, path);
    Namespace *namespace = namespace_declare(symbols, scope->namespace, path->name);
    if (syntax_count(usings)) {
        scope = scope_of_imports(scope, namespace, imports_of(symbols, (SyntaxList){0}, usings));
        VECTOR_PUSH(symbols->arena, &declarer->imports, scope);
    }
    return scope_of_namespace(scope, namespace);
}

static void enter_members(Declarer *declarer, const Scope *scope, const Syntax *members) {
    SYNTAX_EACH (member, members) {
        if (member->kind == SYNTAX_NAMESPACE) {
            const Scope *inner = enter_path(declarer, scope, member->as.namespace.path, member->as.namespace.usings);
            enter_members(declarer, inner, member->as.namespace.members);
        } else if (declaration_is_type(member)) {
            enter_type(declarer, scope, member);
        }
    }
}

static void enter_top_level_statements(Declarer *declarer, const Scope *scope, const Syntax *unit) {
    Symbols *symbols = declarer->symbols;
    Syntax *statements = syntax_new(symbols->arena, SYNTAX_LIST, unit->span);
    SYNTAX_EACH (member, unit->as.unit.members)
        if (member->kind != SYNTAX_NAMESPACE && !declaration_is_type(member))
            statements = syntax_append(symbols->arena, statements, member);
    bool starts_entry = symbols->tables->session && !declarer->has_top_level_statements;
    if (!syntax_count(statements) && !starts_entry) return;
    if (declarer->has_top_level_statements)
        REPORT(symbols, syntax_at(statements, 0)->span, STATEMENTS_IN_SEVERAL_FILES);
    else if (starts_entry)
        enter_type(declarer, scope, entry_session_class(symbols, unit, statements));
    else
        enter_type(declarer, scope, entry_top_level_class(symbols, statements));
    declarer->has_top_level_statements = true;
}

static void enter_units(Declarer *declarer, UnitList units) {
    Symbols *symbols = declarer->symbols;
    VECTOR_EACH (unit, units)
        SYNTAX_EACH (directive, unit->as.unit.usings)
            if (symbols->tables->session && !unit_index)
                session_keep_using(symbols, directive);
            else if (directive->modifiers & MODIFIER_GLOBAL)
                VECTOR_PUSH(symbols->arena, &symbols->tables->global_usings, directive);
    VECTOR_EACH (unit, units) {
        bool are_kept = symbols->tables->session && !unit_index;
        Imports imports = imports_of(symbols, symbols->tables->global_usings, are_kept ? NULL : unit->as.unit.usings);
        const Scope *scope = scope_of_file(symbols, unit, imports);
        VECTOR_PUSH(symbols->arena, &declarer->imports, scope->outer);
        enter_top_level_statements(declarer, scope, unit);
        enter_members(declarer, scope, unit->as.unit.members);
    }
}

static void list_extensions(TypeDefinition *definition) {
    Symbols *symbols = definition_symbols(definition);
    VECTOR_EACH (member, definition->details->members) {
        if (!member_is_extension(member)) continue;
        if (symbols->tables->session) {
            session_add_extension(member);
            continue;
        }
        MemberList *list = map_get(&symbols->tables->extensions, definition->namespace, member->name);
        if (!list) {
            list = ARENA_NEW(symbols->arena, MemberList);
            map_put(symbols->arena, &symbols->tables->extensions, definition->namespace, member->name, list);
        }
        VECTOR_PUSH(symbols->arena, list, member);
    }
}

// Works out all that the types declare, and then resumes the checks that the caller deferred.
static void complete(Symbols *symbols, Declarations declarations) {
    VECTOR_EACH (definition, declarations.types) definition_resolve_bases(definition);
    VECTOR_EACH (definition, declarations.types) definition_limit_base_classes(definition);
    VECTOR_EACH (definition, declarations.types) {
        MemberList members = type_members(definition->type);
        VECTOR_EACH (parameter, definition->type->arguments) type_constraints(parameter);
        VECTOR_EACH (member, members)
            VECTOR_EACH (parameter, member->arguments) type_constraints(parameter);
        if (!definition->is_library) list_extensions(definition);
    }
    VECTOR_EACH (definition, declarations.types) check_layout(definition);

    symbols_resume_checks(symbols);
    VECTOR_EACH (definition, declarations.types) check_type(definition);
}

Declarations symbols_declare(Symbols *symbols, UnitList units) {
    Declarer declarer = {.symbols = symbols};
    symbols->tables->round++;
    symbols_defer_checks(symbols);
    enter_units(&declarer, units);
    VECTOR_EACH (scope, declarer.imports) scope_check_imports(scope);
    complete(symbols, declarer.declarations);
    if (symbols->tables->session) session_add_declarations(symbols, declarer.declarations);

    uint32_t start = units.items[0]->span.start;
    declarer.declarations.entry = entry_choose(symbols, declarer.declarations, (Span){start, start});
    return declarer.declarations;
}

Declarations symbols_declare_library(Symbols *symbols) {
    Declarations declarations = {0};
    symbols->tables->checks_library = true;
    symbols_defer_checks(symbols);
    for (uint32_t i = 0; i < library_node_count; i++)
        if (!library_nodes[i].is_namespace)
            VECTOR_PUSH(symbols->arena, &declarations.types, library_definition(symbols, &library_nodes[i]));
    complete(symbols, declarations);
    return declarations;
}
