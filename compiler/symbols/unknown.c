// Explains a name that no lookup found.
#include "compiler/symbols/internal.h"

#include <ctype.h>

enum {
    MAX_ARITY_TRIED = 17,
    MAX_SUGGESTIONS = 100, // Each compares the name with every type's, so only the first errors get one.
};

static const struct {
    const char *namespace;
    const char *types; // Separated by spaces; NULL for the whole namespace.
} outside_subset[] = {
#define NAMESPACE(name) {name, NULL},
#define TYPE(namespace, names) {namespace, names},
#include "compiler/symbols/outside_subset.def"
#undef NAMESPACE
#undef TYPE
};

// Whether `text` starts with all of `word`, and ends or has `separator` there.
static bool starts_with_word(const char *text, const char *word, char separator) {
    size_t length = strlen(word);
    return strncmp(text, word, length) == 0 && (!text[length] || text[length] == separator);
}

static bool lists(const char *words, const char *word) {
    for (; words; words = strchr(words, ' ') ? strchr(words, ' ') + 1 : NULL)
        if (starts_with_word(words, word, ' ')) return true;
    return false;
}

// What the name would be on .NET, if it is known to be left out here.
static const char *unsupported_feature(Arena *arena, const Namespace *container, Name name) {
    if (!container && name_is(name, "dynamic")) return "'dynamic'";
    const char *path =
        container && container->outer ? arena_format(arena, "%s.%s", namespace_display(container), name) : name;
    for (int i = 0; i < COUNT_OF(outside_subset); i++) {
        const char *namespace = outside_subset[i].namespace;
        if (!outside_subset[i].types && starts_with_word(path, namespace, '.'))
            return arena_format(arena, "'%s'", path);
        if (lists(outside_subset[i].types, name) && (!container || name_is(namespace_display(container), namespace)))
            return arena_format(arena, "'%s.%s'", namespace, name);
    }
    return NULL;
}

static bool report_wrong_arity(const Scope *scope, Namespace *container, const Syntax *name, Diagnostics *diagnostics) {
    for (int arity = 0; arity <= MAX_ARITY_TRIED; arity++) {
        Type *type = container
                         ? scope_find_inside(scope, (TypeOrNamespace){.namespace = container}, name->name, arity).type
                         : scope_find(scope, name->name, arity, NULL, name->span).type;
        if (!type || !type->definition) continue;
        if (arity)
            diagnostics_report(diagnostics, name->name_span, ERROR_TYPE_ARGUMENT_COUNT_WRONG, type_display(type), arity,
                               arity > 1 ? "s" : "");
        else
            diagnostics_report(diagnostics, name->name_span, ERROR_TYPE_IS_NOT_GENERIC, type_display(type));
        return true;
    }
    return false;
}

// Whether a using directive that is in error might have brought the name in, as it might any that looks like a type's.
static bool is_excused(const Scope *scope, const Namespace *container, Name name) {
    if (container || islower((unsigned char)name[0])) return false;
    for (; scope; scope = scope->outer)
        if (scope->imports && scope->imports->has_unknown) return true;
    return false;
}

static bool is_in_scope(const Scope *scope, const Namespace *namespace) {
    for (; scope; scope = scope->outer) {
        if (scope->namespace == namespace) return true;
        if (scope->imports)
            VECTOR_EACH (imported, scope->imports->namespaces)
                if (imported == namespace) return true;
    }
    return false;
}

typedef struct {
    const Scope *scope;
    const Namespace *container;
    Spelling *spelling;
    const char *home; // A namespace or a type that has the very name.
} Search;

static void consider(Search *search, const Namespace *namespace, const char *name) {
    if (search->container ? namespace == search->container : is_in_scope(search->scope, namespace))
        spelling_offer(search->spelling, name);
    else if (!search->home && name_is(name, search->spelling->word))
        search->home = namespace_display(namespace);
}

static void suggest(Search search, Diagnostics *diagnostics) {
    Symbols *symbols = search.scope->symbols;
    for (KnownType known = KNOWN_BOOL; known <= KNOWN_STRING && !search.container; known++)
        spelling_offer(search.spelling, type_display(type_known(symbols, known)));
    TypeDefinition *nested = NULL;
    VECTOR_EACH (definition, symbols->tables->script_types) {
        if (definition->outer && definition->name == search.spelling->word)
            nested = definition;
        else
            consider(&search, definition->namespace, definition->name);
    }
    for (const LibraryNode *node = library_nodes + 1; node < library_nodes + library_node_count; node++) {
        const LibraryNode *outer = &library_nodes[node->outer];
        if (outer->is_namespace && (node->is_namespace ? search.container != NULL : node->modifiers & MODIFIER_PUBLIC))
            consider(&search, library_namespace(symbols, outer), library_spellings + node->name);
    }

    if (nested)
        diagnostics_note(diagnostics, "help: did you mean '%s'?", type_display(nested->type));
    else if (search.home && search.container)
        diagnostics_note(diagnostics, "help: it is in '%s'", search.home);
    else if (search.home)
        diagnostics_note(diagnostics, "help: add 'using %s;'", search.home);
    else if (search.spelling->best)
        diagnostics_note(diagnostics, "help: did you mean '%s'?", search.spelling->best);
}

void scope_report_unknown(const Scope *scope, Namespace *container, const Syntax *name, DiagnosticKind kind,
                          Spelling *spelling, Diagnostics *diagnostics) {
    Symbols *symbols = scope->symbols;
    const char *feature = unsupported_feature(symbols->arena, container, name->name);
    if (feature) {
        if (!is_excused(scope, container, name->name))
            diagnostics_report(diagnostics, name->span, ERROR_NOT_SUPPORTED, feature);
    } else if (kind == ERROR_UNKNOWN_TYPE && name_is(name->name, "var")) {
        diagnostics_report(diagnostics, name->span, ERROR_VAR_OUTSIDE_LOCAL);
    } else if (!report_wrong_arity(scope, container, name, diagnostics) && !is_excused(scope, container, name->name)) {
        diagnostics_report(diagnostics, name->name_span, kind, name->name,
                           container ? namespace_display(container) : "");
        if (symbols->tables->suggestion_count++ < MAX_SUGGESTIONS)
            suggest((Search){scope, container, spelling ?: &(Spelling){.word = name->name}, NULL}, diagnostics);
    }
}
