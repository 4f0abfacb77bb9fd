#include "compiler/compilation.h"

#include "compiler/binding/binding.h"
#include "compiler/flow/flow.h"
#include "grammar/parser.h"

#include <errno.h>

Compilation *compilation_create(void) {
    Compilation *compilation = memory_resize(NULL, sizeof *compilation);
    Arena *arena = &compilation->arena;
    *compilation = (Compilation){.names.arena = arena, .sources.arena = arena, .diagnostics.arena = arena};
    compilation->symbols = symbols_create(arena, &compilation->names, &compilation->sources, &compilation->diagnostics);
    return compilation;
}

void compilation_destroy(Compilation *compilation) {
    arena_free(&compilation->arena);
    free(compilation);
}

// ---- Files ----

// Returns whether the file is new, however its path is spelt.
static bool remember_file(Compilation *compilation, const char *path) {
    char *real_path = realpath(path, NULL);
    Name name = name_of(&compilation->names, real_path ? real_path : path);
    free(real_path);
    bool is_new = !map_get(&compilation->files, name, NULL);
    map_put(&compilation->arena, &compilation->files, name, NULL, name);
    return is_new;
}

static const char *included_path(Compilation *compilation, const Source *includer, Text text) {
    const char *path = text_to_utf8(&compilation->arena, text, NULL);
    const char *slash = strrchr(includer->path, '/');
    if (path[0] == '/' || !slash) return path;
    return arena_format(&compilation->arena, "%.*s/%s", (int)(slash - includer->path), includer->path, path);
}

static void add_file(Compilation *compilation, const Source *source) {
    Parser parser = {
        .arena = &compilation->arena, .names = &compilation->names, .diagnostics = &compilation->diagnostics};
    const Syntax *unit = parser_parse(&parser, source->is_entry ? PARSE_ENTRY : PARSE_UNIT, source);
    if (!unit) return;
    VECTOR_PUSH(&compilation->arena, &compilation->units, unit);
    if (unit->as.unit.includes) remember_file(compilation, source->path);
    SYNTAX_EACH (include, unit->as.unit.includes) {
        const char *path = included_path(compilation, source, include->literal.text);
        if (!remember_file(compilation, path)) continue;
        const Source *included = source_read(&compilation->sources, path);
        if (included)
            add_file(compilation, included);
        else
            diagnostics_report(&compilation->diagnostics, include->span, ERROR_INCLUDE_UNREADABLE, path,
                               strerror(errno));
    }
}

// ---- Bodies ----

// As in C#, a mistake in a declaration ends the check, since every use of the thing would fail again.
static bool check_declarations(Compilation *compilation, Declarations declarations) {
    VECTOR_EACH (definition, declarations.types) binding_check_type(definition);
    return !compilation->diagnostics.errors.count;
}

static void check_methods(Compilation *compilation, Declarations declarations) {
    VECTOR_EACH (definition, declarations.types) {
        MemberList members = type_members(definition->type);
        VECTOR_EACH (member, members) {
            if (!binding_has_body(member) || member->is_synthesised || member->bound) continue;
            member->bound = binding_bind_method(member);
            flow_check(member->bound, &compilation->diagnostics);
        }
    }
}

void compilation_check_bodies(Compilation *compilation, Declarations declarations) {
    if (check_declarations(compilation, declarations)) check_methods(compilation, declarations);
}

bool compilation_check(Compilation *compilation, const Source *script) {
    add_file(compilation, script);
    if (compilation->diagnostics.errors.count) return false;
    compilation->declarations = symbols_declare(compilation->symbols, compilation->units);
    compilation_check_bodies(compilation, compilation->declarations);
    return !compilation->diagnostics.errors.count;
}

// ---- Sessions ----

// These come first, since the entry's other code may use their variables. Only while there is no such code can it be
// known which variables are assigned.
static void check_statements(Compilation *compilation, Member *statements) {
    bool is_alone = type_members(statements->owner).count == 1;
    Map variables = {0};
    statements->bound = binding_bind_entry(statements, &variables);
    if (is_alone) flow_check(statements->bound, &compilation->diagnostics);
    binding_promote_variables(statements->bound, &variables);
    if (!is_alone) flow_check(statements->bound, &compilation->diagnostics);
}

static void note_lasting_uses(Compilation *compilation, const Member *statements) {
    VECTOR_EACH (definition, compilation->declarations.types) {
        MemberList members = type_members(definition->type);
        VECTOR_EACH (member, members)
            if (member->bound)
                binding_note_lasting_uses(&compilation->arena, member->bound->body, member != statements,
                                          &compilation->lasting_fields);
    }
}

bool compilation_check_entry(Compilation *compilation, const Source *source, bool keeps_result) {
    Symbols *symbols = compilation->symbols;
    compilation->diagnostics.errors.count = compilation->units.count = 0;
    compilation->files = (Map){0};
    add_file(compilation, source);
    if (compilation->diagnostics.errors.count) return false;

    session_open_entry(symbols, keeps_result);
    compilation->declarations = symbols_declare(symbols, compilation->units);
    Member *statements = session_entry(symbols)->statements;
    if (check_declarations(compilation, compilation->declarations)) {
        check_statements(compilation, statements);
        check_methods(compilation, compilation->declarations);
    }
    if (compilation->diagnostics.errors.count) {
        session_withdraw_entry(symbols);
        return false;
    }
    note_lasting_uses(compilation, statements);
    return true;
}
