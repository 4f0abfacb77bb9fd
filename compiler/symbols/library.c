// Loads the library from its index. Naming a type unpacks nothing, asking for its bases unpacks its header,
// and looking a name up in it unpacks the members that have that name.
#include "compiler/symbols/internal.h"
#include "grammar/packing.h"

static const char *spelling(LibraryName name) { return library_spellings + name; }

// The first of the rows whose name is not below `name`. Every table that is sorted by name has it first in a row.
static uint32_t search(const void *table, size_t row_size, LibraryRows rows, const char *name) {
    while (rows.count) {
        uint32_t half = rows.count / 2;
        const LibraryName *middle = (const void *)((const char *)table + (rows.first + half) * row_size);
        const char *text = spelling(*middle);
        int order = *text != *name ? (uint8_t)*text - (uint8_t)*name : strcmp(text, name);
        rows =
            order < 0 ? (LibraryRows){rows.first + half + 1, rows.count - half - 1} : (LibraryRows){rows.first, half};
    }
    return rows.first;
}

static LibraryRows rows_named(const void *table, size_t row_size, LibraryRows rows, const char *name) {
    LibraryRows found = {search(table, row_size, rows, name), 0};
    for (uint32_t row = found.first; row < rows.first + rows.count; row++, found.count++)
        if (!name_is(name, spelling(*(const LibraryName *)((const char *)table + row * row_size)))) break;
    return found;
}

const LibraryNode *library_child(const LibraryNode *node, const char *name, int arity) {
    LibraryRows homonyms = rows_named(library_nodes, sizeof *library_nodes, node->children, name);
    LIBRARY_EACH(child, library_nodes, homonyms)
    if (arity == (child->is_namespace ? -1 : (int)child->type_parameters.count)) return child;
    return NULL;
}

const LibraryNode *library_find_namespace(const char *path) {
    const LibraryNode *node = library_nodes;
    char copy[strlen(path) + 1];
    for (char *rest = memcpy(copy, path, sizeof copy); node && rest;)
        node = library_child(node, strsep(&rest, "."), -1);
    return node;
}

Namespace *library_namespace(Symbols *symbols, const LibraryNode *node) {
    if (node == library_nodes) return symbols->global;
    return namespace_declare(symbols, library_namespace(symbols, &library_nodes[node->outer]),
                             name_of(symbols->names, spelling(node->name)));
}

TypeDefinition *library_definition(Symbols *symbols, const LibraryNode *node) {
    TypeDefinition *definition = map_get(&symbols->tables->loaded, node, NULL);
    if (definition) return definition;

    const LibraryNode *container = &library_nodes[node->outer];
    TypeDefinition *outer = container->is_namespace ? NULL : library_definition(symbols, container);
    TypeList parameters = {0};
    LIBRARY_EACH(row, library_type_parameters, node->type_parameters) {
        int ordinal = (outer ? outer->type->arguments.count : 0) + parameters.count;
        VECTOR_PUSH(symbols->arena, &parameters,
                    type_new_parameter(symbols, name_of(symbols->names, spelling(row->name)), ordinal, row->variance));
    }
    TypeDefinition header = {.name = name_of(symbols->names, spelling(node->name)),
                             .modifiers = node->modifiers,
                             .is_library = true,
                             .is_tuple = parameters.count && name_is(spelling(node->name), "ValueTuple"),
                             .namespace = outer ? outer->namespace : library_namespace(symbols, container),
                             .outer = outer};
    definition = definition_new(symbols, header, node->kind, parameters);
    definition->type->known = node->known;
    definition->details->node = node;
    map_put(symbols->arena, &symbols->tables->loaded, node, NULL, definition);
    return definition;
}

Type *type_library(Symbols *symbols, const char *namespace, const char *name, int arity) {
    const LibraryNode *container = library_find_namespace(namespace);
    const LibraryNode *node = container ? library_child(container, name, arity) : NULL;
    return node ? library_definition(symbols, node)->type : NULL;
}

Type *type_helper(Symbols *symbols, const char *name) {
    return type_library(symbols, "System.Runtime.CompilerServices", name, 0);
}

static const Syntax *unpack(Symbols *symbols, LibraryExcerpt excerpt) {
    const LibraryFile *file = &library_files[excerpt.file];
    Source *source = map_get(&symbols->tables->loaded, file, NULL);
    if (!source) {
        source = source_add(symbols->sources, spelling(file->path), library_text + file->text, file->length);
        source->is_library = true;
        map_put(symbols->arena, &symbols->tables->loaded, file, NULL, source);
    }
    return syntax_unpack(symbols->names, source, (const uint8_t *)library_syntax + excerpt.start);
}

const Syntax *library_usings(Symbols *symbols, const LibraryFile *file) {
    return unpack(symbols, (LibraryExcerpt){(uint32_t)(file - library_files), file->usings});
}

// The scope inside a namespace or a type, in one file. All the files with no usings of their own share theirs.
static const Scope *scope_inside(Symbols *symbols, const LibraryNode *node, const LibraryFile *file) {
    const void *key = file->usings ? (const void *)file : library_text;
    const Scope *scope = map_get(&symbols->tables->loaded, node, key);
    if (scope) return scope;
    if (node == library_nodes) {
        scope = scope_of_file(symbols, NULL, (Imports){.packed = file->usings ? file : NULL});
    } else {
        const Scope *outer = scope_inside(symbols, &library_nodes[node->outer], file);
        scope = node->is_namespace ? scope_of_namespace(outer, library_namespace(symbols, node))
                                   : scope_of_type(outer, library_definition(symbols, node));
    }
    map_put(symbols->arena, &symbols->tables->loaded, node, key, scope);
    return scope;
}

const Scope *library_root_scope(Symbols *symbols) { return scope_inside(symbols, library_nodes, &(LibraryFile){0}); }

TypePartList type_parts(Type *type) {
    if (!type->definition) return (TypePartList){0};
    TypeDetails *details = type->definition->details;
    if (details->parts.count || !details->node) return details->parts;
    LIBRARY_EACH(excerpt, library_parts, details->node->parts) {
        TypePart part = {unpack(type->symbols, *excerpt),
                         scope_inside(type->symbols, details->node, &library_files[excerpt->file])};
        VECTOR_PUSH(type->symbols->arena, &details->parts, part);
    }
    type->definition->span = details->parts.items[0].syntax->name_span;
    return details->parts;
}

static const MemberList *load_declaration(TypeDefinition *definition, const LibraryDeclaration *declaration) {
    Symbols *symbols = definition_symbols(definition);
    MemberList *members = map_get(&symbols->tables->loaded, declaration, NULL);
    if (members) return members;
    members = ARENA_NEW(symbols->arena, MemberList);
    map_put(symbols->arena, &symbols->tables->loaded, declaration, NULL, members);
    const Scope *scope = scope_inside(symbols, definition->details->node, &library_files[declaration->excerpt.file]);
    member_declare(scope, unpack(symbols, declaration->excerpt), members);
    return members;
}

MemberList library_members_named(TypeDefinition *definition, Name name) {
    MemberList found = {0};
    LibraryRows rows = rows_named(library_lookups, sizeof *library_lookups, definition->details->node->names, name);
    LIBRARY_EACH(lookup, library_lookups, rows) {
        const MemberList *members = load_declaration(definition, &library_declarations[lookup->target]);
        VECTOR_EACH (member, *members)
            if (member->name == name) VECTOR_PUSH(definition_symbols(definition)->arena, &found, member);
    }
    return found;
}

MemberList library_members(TypeDefinition *definition, DeclarationTraits traits) {
    MemberList found = {0};
    LIBRARY_EACH(declaration, library_declarations, definition->details->node->declarations) {
        if ((declaration->traits & traits) != traits) continue;
        const MemberList *members = load_declaration(definition, declaration);
        VECTOR_EACH (member, *members) VECTOR_PUSH(definition_symbols(definition)->arena, &found, member);
    }
    return found;
}

DefinitionList library_extenders(Symbols *symbols, const LibraryNode *namespace, Name name) {
    DefinitionList found = {0};
    if (!namespace) return found;
    LibraryRows rows = rows_named(library_lookups, sizeof *library_lookups, namespace->names, name);
    LIBRARY_EACH(lookup, library_lookups, rows)
    VECTOR_PUSH(symbols->arena, &found, library_definition(symbols, &library_nodes[lookup->target]));
    return found;
}
