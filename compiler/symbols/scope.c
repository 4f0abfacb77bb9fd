// Namespaces, scopes and using directives, and finding types and extension methods through them.
// Each namespace body is two scopes, since its members hide what it imports:
//
//     type -> members of A.B -> usings in A.B -> members of A -> the global namespace -> usings of the file
//
// A script sees its own types and then the library's public ones. The library sees only itself.
#include "compiler/symbols/internal.h"

static const char *const implicit_usings[] = {
    "System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Threading", "System.Threading.Tasks",
};

static const LibraryNode *namespace_library_child(const Namespace *namespace, Name name, int arity) {
    return namespace->contents->node ? library_child(namespace->contents->node, name, arity) : NULL;
}

static const char *full_name_of(Arena *arena, const Namespace *outer, Name name) {
    if (!outer) return "<global namespace>";
    return outer->outer ? arena_format(arena, "%s.%s", namespace_display(outer), name) : name;
}

Namespace *namespace_declare(Symbols *symbols, Namespace *outer, Name name) {
    Namespace *namespace = outer ? map_get(&symbols->tables->namespaces, outer, name) : NULL;
    if (namespace) return namespace;
    namespace = ARENA_NEW(symbols->arena, Namespace);
    *namespace = (Namespace){.name = name, .outer = outer, .contents = ARENA_NEW(symbols->arena, NamespaceContents)};
    namespace->contents->node = outer ? namespace_library_child(outer, name, -1) : library_nodes;
    namespace->contents->full_name = full_name_of(symbols->arena, outer, name);
    if (outer && namespace->contents->node)
        map_put(symbols->arena, &symbols->tables->namespaces, outer, name, namespace);
    else if (outer)
        symbols_enter_name(symbols, &symbols->tables->namespaces, outer, name, namespace);
    return namespace;
}

static Namespace *namespace_find(Symbols *symbols, Namespace *outer, Name name) {
    if (namespace_library_child(outer, name, -1)) return namespace_declare(symbols, outer, name);
    return map_get(&symbols->tables->namespaces, outer, name);
}

static TypeDefinition *find_script_type(Symbols *symbols, const void *container, Name name, int arity) {
    TypeDefinition *definition = map_get(&symbols->tables->types, container, name);
    while (definition && definition->arity != arity) definition = definition->details->homonym;
    return definition;
}

static TypeDefinition *find_library_type(const Scope *scope, const LibraryNode *container, Name name, int arity) {
    const LibraryNode *node = container ? library_child(container, name, arity) : NULL;
    if (!node || !(scope->is_library || node->modifiers & (MODIFIER_PUBLIC | MODIFIER_PROTECTED))) return NULL;
    return library_definition(scope->symbols, node);
}

const void *scope_file_part(const Scope *scope, const Namespace *namespace) {
    return symbols_intern(scope->symbols, scope->unit, &namespace, 1);
}

static TypeDefinition *namespace_find_type(const Scope *scope, Namespace *namespace, Name name, int arity) {
    Symbols *symbols = scope->symbols;
    if (scope->is_library) return find_library_type(scope, namespace->contents->node, name, arity);
    TypeDefinition *found = symbols->tables->has_file_types
                                ? find_script_type(symbols, scope_file_part(scope, namespace), name, arity)
                                : NULL;
    if (!found) found = find_script_type(symbols, namespace, name, arity);
    return found ?: find_library_type(scope, namespace->contents->node, name, arity);
}

static TypeOrNamespace find_in_namespace(const Scope *scope, Namespace *namespace, Name name, int arity) {
    TypeDefinition *definition = namespace_find_type(scope, namespace, name, arity);
    if (definition) return (TypeOrNamespace){.type = definition->type};
    Namespace *inner = arity ? NULL : namespace_find(scope->symbols, namespace, name);
    return (TypeOrNamespace){.namespace = inner && (!scope->is_library || inner->contents->node) ? inner : NULL};
}

static Type *find_declared_in(const Scope *scope, Type *outer, Name name, int arity) {
    if (!outer->definition) return NULL;
    const LibraryNode *node = outer->definition->details->node;
    TypeDefinition *nested = node ? find_library_type(scope, node, name, arity)
                                  : find_script_type(scope->symbols, outer->definition, name, arity);
    if (!nested) return NULL;
    if (outer == outer->definition->type) return nested->type;
    TypeList own = types_last(nested->type->arguments, arity);
    return type_instantiate(nested, types_join(scope->symbols->arena, outer->arguments, own));
}

// An inaccessible type hides nothing, and is the answer only if `admits_inaccessible` and there is no other.
static Type *find_nested(const Scope *scope, Type *outer, Name name, int arity, bool admits_inaccessible) {
    bool inherits_interfaces = outer->kind == TYPE_INTERFACE && !scope->symbols->tables->open_base_lists;
    Type *inaccessible = NULL;
    for (Type *type = outer; type; type = type_base(type)) {
        Type *nested = find_declared_in(scope, type, name, arity);
        if (nested && type_is_accessible(nested, scope->within)) return nested;
        inaccessible = inaccessible ?: nested;
    }

    TypeList interfaces = inherits_interfaces ? type_interfaces(outer) : (TypeList){0};
    VECTOR_EACH (interface, interfaces) {
        Type *nested = find_declared_in(scope, interface, name, arity);
        if (nested) return nested;
    }
    return admits_inaccessible ? inaccessible : NULL;
}

TypeOrNamespace scope_find_inside(const Scope *scope, TypeOrNamespace container, Name name, int arity) {
    if (container.namespace) return find_in_namespace(scope, container.namespace, name, arity);
    if (container.type->kind == TYPE_ERROR) return container;
    return (TypeOrNamespace){.type = find_nested(scope, container.type, name, arity, true)};
}

Scope *scope_new(const Scope *outer, ScopeKind kind) {
    Scope *scope = ARENA_NEW(outer->symbols->arena, Scope);
    *scope = (Scope){.kind = kind,
                     .outer = outer,
                     .symbols = outer->symbols,
                     .within = outer->within,
                     .is_library = outer->is_library,
                     .unit = outer->unit,
                     .namespace = outer->namespace};
    return scope;
}

const Scope *scope_of_namespace(const Scope *outer, Namespace *namespace) {
    Scope *scope = scope_new(outer, SCOPE_NAMESPACE);
    scope->namespace = namespace;
    return scope;
}

Scope *scope_of_imports(const Scope *outer, Namespace *namespace, Imports imports) {
    Scope *scope = scope_new(outer, SCOPE_NAMESPACE);
    scope->namespace = namespace;
    scope->imports = arena_copy(outer->symbols->arena, &imports, sizeof imports);
    return scope;
}

const Scope *scope_of_file(Symbols *symbols, const Syntax *unit, Imports imports) {
    SymbolTables *tables = symbols->tables;
    if (!tables->implicit_usings.count)
        for (int i = 0; i < COUNT_OF(implicit_usings); i++) {
            const LibraryNode *node = library_find_namespace(implicit_usings[i]);
            if (node) VECTOR_PUSH(symbols->arena, &tables->implicit_usings, library_namespace(symbols, node));
        }
    VECTOR_EACH (namespace, tables->implicit_usings) VECTOR_PUSH(symbols->arena, &imports.namespaces, namespace);
    Scope *usings =
        scope_of_imports(&(Scope){.symbols = symbols, .is_library = !unit, .unit = unit}, symbols->global, imports);
    usings->outer = NULL;
    return scope_of_namespace(usings, symbols->global);
}

const Scope *scope_of_type(const Scope *outer, TypeDefinition *definition) {
    Scope *scope = scope_new(outer, SCOPE_TYPE);
    scope->within = definition;
    scope->type_parameters = types_last(definition->type->arguments, definition->arity);
    return scope;
}

// A type's header sees its type parameters, but not its members.
const Scope *scope_of_base_list(const Scope *type_scope) {
    Scope *scope = arena_copy(type_scope->symbols->arena, type_scope, sizeof *type_scope);
    scope->kind = SCOPE_METHOD;
    return scope;
}

// A directive is read as if the ones beside it were not there.
static TypeOrNamespace resolve_directive(const Scope *scope, const Syntax *directive) {
    Scope without_imports = *scope;
    without_imports.imports = NULL;
    const Scope *lasting = arena_copy(scope->symbols->arena, &without_imports, sizeof without_imports);
    return scope_resolve(lasting, directive->as.using_directive.target, scope->symbols->diagnostics);
}

static TypeOrNamespace alias_target(const Scope *scope, Alias *alias) {
    if (!alias->target.type && !alias->target.namespace) {
        alias->target.type = type_error(scope->symbols); // What a lookup finds meanwhile.
        alias->target = resolve_directive(scope, alias->directive);
    }
    return alias->target;
}

static void add_directive(const Scope *scope, const Syntax *directive) {
    Symbols *symbols = scope->symbols;
    Imports *imports = scope->imports;
    if (directive->name) {
        Alias alias = {.directive = directive};
        if (map_get(&imports->aliases, directive->name, NULL))
            REPORT(symbols, directive->name_span, ALIAS_REPEATED, directive->name);
        else
            map_put(symbols->arena, &imports->aliases, directive->name, NULL,
                    arena_copy(symbols->arena, &alias, sizeof alias));
        return;
    }
    TypeOrNamespace target = resolve_directive(scope, directive);
    Span span = directive->as.using_directive.target->span;
    if (target.type && target.type->kind == TYPE_ERROR) {
        imports->has_unknown = true;
    } else if (directive->modifiers & MODIFIER_STATIC) {
        if (target.type)
            VECTOR_PUSH(symbols->arena, &imports->types, target.type);
        else
            REPORT(symbols, span, USING_STATIC_OF_NAMESPACE, namespace_display(target.namespace));
    } else if (target.type) {
        REPORT(symbols, span, USING_OF_TYPE, type_display(target.type));
    } else {
        VECTOR_EACH (namespace, imports->namespaces)
            if (namespace == target.namespace) return;
        VECTOR_PUSH(symbols->arena, &imports->namespaces, target.namespace);
    }
}

static Imports *scope_imports(const Scope *scope) {
    Imports *imports = scope->imports;
    if (imports->is_resolved) return imports;
    imports->is_resolved = true;
    const Syntax *parsed = imports->packed ? library_usings(scope->symbols, imports->packed) : NULL;
    SYNTAX_EACH (directive, parsed) VECTOR_PUSH(scope->symbols->arena, &imports->directives, directive);
    VECTOR_EACH (directive, imports->directives) add_directive(scope, directive);
    return imports;
}

void scope_check_imports(const Scope *scope) {
    Imports *imports = scope_imports(scope);
    VECTOR_EACH (directive, imports->directives)
        if (directive->name) alias_target(scope, map_get(&imports->aliases, directive->name, NULL));
}

TypeList scope_static_imports(const Scope *scope) {
    return scope->imports ? scope_imports(scope)->types : (TypeList){0};
}

static const char *qualified_display(Type *type) {
    const Namespace *namespace = type->definition->namespace;
    if (!namespace->outer) return type_display(type);
    return arena_format(type->symbols->arena, "%s.%s", namespace_display(namespace), type_display(type));
}

static Type *choose_import(Type *found, Type *other, Diagnostics *diagnostics, Span span) {
    if (!found || !other || found == other || found->kind == TYPE_ERROR) return found ?: other;
    if (diagnostics)
        diagnostics_report(diagnostics, span, ERROR_AMBIGUOUS_TYPE, found->definition->name, qualified_display(found),
                           qualified_display(other));
    return type_error(found->symbols);
}

static TypeOrNamespace find_imported(const Scope *scope, Name name, int arity, Diagnostics *diagnostics, Span span) {
    Imports *imports = scope_imports(scope);
    Alias *alias = arity ? NULL : map_get(&imports->aliases, name, NULL);
    if (alias) return alias_target(scope, alias);

    Type *found = NULL;
    VECTOR_EACH (namespace, imports->namespaces) {
        TypeDefinition *definition = namespace_find_type(scope, namespace, name, arity);
        if (definition) found = choose_import(found, definition->type, diagnostics, span);
    }
    VECTOR_EACH (type, imports->types)
        found = choose_import(found, find_declared_in(scope, type, name, arity), diagnostics, span);
    if (found || scope->outer || arity) return (TypeOrNamespace){.type = found};

    // These two are keywords only where nothing else has the name.
    if (name_is(name, "nint")) found = type_known(scope->symbols, KNOWN_NINT);
    if (name_is(name, "nuint")) found = type_known(scope->symbols, KNOWN_NUINT);
    return (TypeOrNamespace){.type = found};
}

TypeOrNamespace scope_find_here(const Scope *scope, Name name, int arity, Diagnostics *diagnostics, Span span) {
    VECTOR_EACH (parameter, scope->type_parameters)
        if (parameter->name == name && !arity) return (TypeOrNamespace){.type = parameter};
    switch (scope->kind) {
    case SCOPE_METHOD: return (TypeOrNamespace){0};
    case SCOPE_TYPE: return (TypeOrNamespace){.type = find_nested(scope, scope->within->type, name, arity, false)};
    case SCOPE_NAMESPACE:
        return scope->imports ? find_imported(scope, name, arity, diagnostics, span)
                              : find_in_namespace(scope, scope->namespace, name, arity);
    }
    UNREACHABLE();
}

TypeOrNamespace scope_find(const Scope *scope, Name name, int arity, Diagnostics *diagnostics, Span span) {
    TypeOrNamespace found = {0};
    for (; scope && !found.type && !found.namespace; scope = scope->outer)
        found = scope_find_here(scope, name, arity, diagnostics, span);
    return found;
}

static void add_extensions_of_type(Type *type, Name name, MemberList *found) {
    MemberList members = type_members_named(type, name);
    VECTOR_EACH (member, members)
        if (member_is_extension(member)) VECTOR_PUSH(type->symbols->arena, found, member);
}

static void add_extensions(const Scope *scope, Namespace *namespace, Name name, MemberList *found) {
    Symbols *symbols = scope->symbols;
    const MemberList *own = scope->is_library ? NULL : map_get(&symbols->tables->extensions, namespace, name);
    if (own)
        VECTOR_EACH (member, *own)
            if (!type_has(member->owner, MODIFIER_FILE) || member->scope->unit == scope->unit)
                VECTOR_PUSH(symbols->arena, found, member);
    DefinitionList extenders = library_extenders(symbols, namespace->contents->node, name);
    VECTOR_EACH (definition, extenders)
        if (scope->is_library || definition_has(definition, MODIFIER_PUBLIC))
            add_extensions_of_type(definition->type, name, found);
}

MemberList scope_extensions_here(const Scope *scope, Name name) {
    MemberList found = {0};
    if (scope->kind != SCOPE_NAMESPACE) return found;
    if (!scope->imports) {
        add_extensions(scope, scope->namespace, name, &found);
        return found;
    }
    Imports *imports = scope_imports(scope);
    VECTOR_EACH (namespace, imports->namespaces) add_extensions(scope, namespace, name, &found);
    VECTOR_EACH (type, imports->types) {
        bool is_added = false;
        VECTOR_EACH (namespace, imports->namespaces)
            is_added |= type->definition && namespace == type->definition->namespace;
        if (!is_added) add_extensions_of_type(type, name, &found);
    }
    return found;
}
