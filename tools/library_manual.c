// Prints the list of types and members in docs/library.md, from the library's own declarations.
#include "compiler/compilation.h"

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

typedef VECTOR(const char *) Texts;

static void sort(Texts texts) {
    if (texts.count) qsort(texts.items, (size_t)texts.count, sizeof *texts.items, compare_texts);
}

static const char *listed_name(const Member *member) {
    if (member->role == ROLE_CONSTRUCTOR) return "new";
    if (member->role == ROLE_OPERATOR) return "operators";
    return member->role == ROLE_ORDINARY && member->name[0] != '<' ? member->name : NULL;
}

// Never a keyword, nor the shorthand of a tuple or a nullable.
static const char *type_name(Arena *arena, const TypeDefinition *definition) {
    const char *text = definition->outer
                           ? arena_format(arena, "%s.%s", type_name(arena, definition->outer), definition->name)
                           : definition->name;
    TypeList parameters = definition->type->arguments;
    for (int first = parameters.count - definition->arity, i = first; i < parameters.count; i++)
        text = arena_format(arena, "%s%s%s%s", text, i == first ? "<" : ", ", parameters.items[i]->name,
                            i + 1 == parameters.count ? ">" : "");
    return text;
}

static const char *describe_members(Arena *arena, Type *type) {
    Texts names = {0};
    MemberList members = type_members(type);
    VECTOR_EACH (member, members)
        if (member_has(member, MODIFIER_PUBLIC | MODIFIER_PROTECTED) && !member_explicit_interface(member) &&
            listed_name(member))
            VECTOR_PUSH(arena, &names, listed_name(member));
    sort(names);
    const char *text = "";
    VECTOR_EACH (name, names)
        if (!name_index || strcmp(name, names.items[name_index - 1]) != 0)
            text = arena_format(arena, "%s%s%s", text, name_index ? ", " : ": ", name);
    return text;
}

int main(void) {
    Compilation *compilation = compilation_create();
    Arena *arena = &compilation->arena;
    Declarations library = symbols_declare_library(compilation->symbols);

    // A line starts with its namespace and a tab, so that sorting groups them.
    Texts lines = {0};
    VECTOR_EACH (definition, library.types) {
        Type *type = definition->type;
        if (!type_is_accessible(type, NULL)) continue;
        VECTOR_PUSH(arena, &lines,
                    arena_format(arena, "%s\t- `%s`%s", namespace_display(definition->namespace),
                                 type_name(arena, definition), describe_members(arena, type)));
    }
    sort(lines);
    VECTOR_EACH (line, lines) {
        int length = (int)strcspn(line, "\t");
        if (!line_index || strncmp(line, lines.items[line_index - 1], (size_t)length + 1) != 0)
            printf("\n### %.*s\n\n", length, line);
        puts(line + length + 1);
    }
    compilation_destroy(compilation);
    return 0;
}
