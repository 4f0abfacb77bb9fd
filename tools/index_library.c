// Writes the C file that embeds the library and its index, as `compiler/symbols/library_index.h` describes them.
//
//     index_library FILE... > library.c
#include "compiler/symbols/library_index.h"
#include "grammar/packing.h"
#include "grammar/parser.h"

#include <errno.h>

typedef struct {
    Name name;
    uint32_t target;
} Lookup;

typedef struct {
    const Syntax *syntax;
    uint32_t file;
} Part;

typedef struct Node {
    Name name;
    const char *full_name;
    int arity; // -1 for a namespace.
    uint32_t number;
    struct Node *outer;
    VECTOR(struct Node *) children;
    VECTOR(Part) parts;
    VECTOR(Lookup) lookups;
    LibraryNode row;
} Node;

typedef struct {
    Arena arena;
    NameTable names;
    SourceSet sources;
    Diagnostics diagnostics;
    Map spelling_offsets;
    VECTOR(char) spellings;
    PackedBytes syntax;
    VECTOR(Node *) nodes;
    VECTOR(LibraryFile) files;
    VECTOR(LibraryTypeParameter) type_parameters;
    VECTOR(LibraryExcerpt) parts;
    VECTOR(LibraryDeclaration) declarations;
    VECTOR(LibraryLookup) lookups;
} Indexer;

// Reading the files into a tree of namespaces and types.

static Node *node_child(Indexer *indexer, Node *outer, Name name, int arity) {
    VECTOR_EACH (child, outer->children)
        if (child->name == name && child->arity == arity) return child;
    Node *child = ARENA_NEW(&indexer->arena, Node);
    *child = (Node){.name = name, .arity = arity, .outer = outer};
    child->full_name = outer->outer ? arena_format(&indexer->arena, "%s.%s", outer->full_name, name) : name;
    VECTOR_PUSH(&indexer->arena, &outer->children, child);
    return child;
}

static Node *enter_path(Indexer *indexer, Node *outer, const Syntax *path) {
    if (path->kind == SYNTAX_MEMBER) outer = enter_path(indexer, outer, path->as.member.target);
    return node_child(indexer, outer, path->name, -1);
}

static void enter_members(Indexer *indexer, Node *outer, const Syntax *members, uint32_t file) {
    SYNTAX_EACH (member, members) {
        if (member->kind == SYNTAX_NAMESPACE) {
            SYNTAX_EACH (directive, member->as.namespace.usings)
                diagnostics_report(&indexer->diagnostics, directive->span, ERROR_NOT_SUPPORTED,
                                   "a using directive inside one of the library's namespaces");
            enter_members(indexer, enter_path(indexer, outer, member->as.namespace.path), member->as.namespace.members,
                          file);
        } else if (declaration_is_type(member)) {
            Node *type = node_child(indexer, outer, member->name, syntax_count(declaration_type_parameters(member)));
            if (type->parts.count && !(member->modifiers & type->parts.items[0].syntax->modifiers & MODIFIER_PARTIAL))
                diagnostics_report(&indexer->diagnostics, member->name_span, ERROR_PARTIAL_MISSING, type->full_name);
            VECTOR_PUSH(&indexer->arena, &type->parts, (Part){member, file});
            enter_members(indexer, type, declaration_members(member), file);
        }
    }
}

static LibraryName spelling_of(Indexer *indexer, Name name) {
    uintptr_t offset = (uintptr_t)map_get(&indexer->spelling_offsets, name, NULL);
    if (offset) return (LibraryName)offset;
    offset = (uintptr_t)indexer->spellings.count;
    map_put(&indexer->arena, &indexer->spelling_offsets, name, NULL, (void *)offset);
    do VECTOR_PUSH(&indexer->arena, &indexer->spellings, *name);
    while (*name++);
    return (LibraryName)offset;
}

static LibraryExcerpt excerpt_of(Indexer *indexer, uint32_t file, const Syntax *syntax) {
    LibraryExcerpt excerpt = {file, (uint32_t)indexer->syntax.count};
    syntax_pack(&indexer->arena, indexer->sources.files.items[file], syntax, &indexer->syntax);
    return excerpt;
}

static void read_file(Indexer *indexer, Node *root, const char *path) {
    const Source *source = source_read(&indexer->sources, path);
    if (!source) {
        fprintf(stderr, "%s: %s\n", path, strerror(errno));
        exit(EXIT_FAILURE);
    }
    LibraryFile file = {.path = spelling_of(indexer, strstr(path, "stdlib/") ?: path), .length = source->length};
    if (indexer->files.count) file.text = VECTOR_LAST(indexer->files).text + VECTOR_LAST(indexer->files).length + 1;

    Parser parser = {.arena = &indexer->arena, .names = &indexer->names, .diagnostics = &indexer->diagnostics};
    const Syntax *unit = parser_parse(&parser, PARSE_UNIT, source);
    if (unit) {
        uint32_t number = (uint32_t)indexer->files.count;
        if (syntax_count(unit->as.unit.usings)) file.usings = excerpt_of(indexer, number, unit->as.unit.usings).start;
        enter_members(indexer, root, unit->as.unit.members, number);
    }
    VECTOR_PUSH(&indexer->arena, &indexer->files, file);
}

// Making the tables.

static int compare_nodes(const void *a, const void *b) {
    const Node *first = *(Node *const *)a, *second = *(Node *const *)b;
    return strcmp(first->name, second->name) ?: first->arity - second->arity;
}

static int compare_lookups(const void *a, const void *b) {
    const Lookup *first = a, *second = b;
    return strcmp(first->name, second->name) ?: (int)first->target - (int)second->target;
}

// Breadth first, so that each node's children are neighbours.
static void number_nodes(Indexer *indexer, Node *root) {
    VECTOR_PUSH(&indexer->arena, &indexer->nodes, root);
    VECTOR_EACH (node, indexer->nodes) {
        node->number = (uint32_t)node_index;
        node->row.name = spelling_of(indexer, node->name);
        node->row.is_namespace = node->arity < 0;
        node->row.outer = node->outer ? node->outer->number : 0;
        node->row.children = (LibraryRows){(uint32_t)indexer->nodes.count, (uint32_t)node->children.count};
        if (node->children.count)
            qsort(node->children.items, (size_t)node->children.count, sizeof(Node *), compare_nodes);
        VECTOR_EACH (child, node->children) VECTOR_PUSH(&indexer->arena, &indexer->nodes, child);
    }
}

static KnownType known_type(const Node *node) {
#define KNOWN(known, namespace, type, type_arity, keyword)                                                             \
    if (node->arity == (type_arity) && name_is(node->full_name, namespace "." type)) return KNOWN_##known;
#include "compiler/symbols/known_types.def"
#undef KNOWN
    return KNOWN_NONE;
}

// The type without its members, which are packed one by one.
static const Syntax *header_of(Indexer *indexer, const Syntax *type) {
    size_t size = offsetof(Syntax, as) + sizeof type->as.type;
    Syntax *header = arena_copy(&indexer->arena, type, size);
    header->as.type.members = NULL;
    return header;
}

static void add_lookup(Indexer *indexer, Node *node, Name name, uint32_t target) {
    VECTOR_PUSH(&indexer->arena, &node->lookups, (Lookup){name, target});
}

static void add_member_lookups(Indexer *indexer, Node *type, const Syntax *member, uint32_t declaration) {
    NameTable *names = &indexer->names;
    if (member->kind == SYNTAX_FIELD) {
        SYNTAX_EACH (declarator, member->as.field.declarators) {
            add_lookup(indexer, type, declarator->name, declaration);
            if (!(member->modifiers & MODIFIER_EVENT)) continue;
            add_lookup(indexer, type, declaration_accessor_name(names, "add", declarator->name), declaration);
            add_lookup(indexer, type, declaration_accessor_name(names, "remove", declarator->name), declaration);
        }
        return;
    }
    Name name = declaration_name(names, member);
    add_lookup(indexer, type, name, declaration);
    if (member->kind == SYNTAX_PROPERTY)
        SYNTAX_EACH (accessor, member->as.property.accessors)
            add_lookup(indexer, type, declaration_accessor_name(names, accessor->name, name), declaration);
}

static void index_members(Indexer *indexer, Node *type, Part part) {
    SYNTAX_EACH (member, declaration_members(part.syntax)) {
        if (declaration_is_type(member) || member->kind == SYNTAX_ENUM_MEMBER) continue;
        DeclarationTraits traits = declaration_traits(member, type->row.kind);
        type->row.traits |= traits;
        if (traits & DECLARES_EXTENSION) add_lookup(indexer, type->outer, member->name, type->number);
        if (type->row.is_whole) continue;
        add_member_lookups(indexer, type, member, (uint32_t)indexer->declarations.count);
        VECTOR_PUSH(&indexer->arena, &indexer->declarations,
                    (LibraryDeclaration){excerpt_of(indexer, part.file, member), traits});
        type->row.declarations.count++;
    }
}

static void index_type(Indexer *indexer, Node *type) {
    LibraryNode *row = &type->row;
    const Syntax *first = type->parts.items[0].syntax;
    row->kind = declaration_type_kind(first);
    row->known = known_type(type);
    row->is_whole = row->kind == TYPE_ENUM || row->kind == TYPE_DELEGATE;
    VECTOR_EACH (part, type->parts) {
        row->modifiers |= part.syntax->modifiers;
        row->is_whole = row->is_whole || row->modifiers & MODIFIER_RECORD || part.syntax->as.type.parameters;
    }
    row->type_parameters = (LibraryRows){(uint32_t)indexer->type_parameters.count, (uint32_t)type->arity};
    SYNTAX_EACH (parameter, declaration_type_parameters(first))
        VECTOR_PUSH(&indexer->arena, &indexer->type_parameters,
                    (LibraryTypeParameter){spelling_of(indexer, parameter->name), parameter->modifiers});

    row->parts = (LibraryRows){(uint32_t)indexer->parts.count, (uint32_t)type->parts.count};
    row->declarations.first = (uint32_t)indexer->declarations.count;
    VECTOR_EACH (part, type->parts) {
        VECTOR_PUSH(&indexer->arena, &indexer->parts,
                    excerpt_of(indexer, part.file, row->is_whole ? part.syntax : header_of(indexer, part.syntax)));
        index_members(indexer, type, part);
    }
}

static void index_lookups(Indexer *indexer, Node *node) {
    node->row.names.first = (uint32_t)indexer->lookups.count;
    if (node->lookups.count) qsort(node->lookups.items, (size_t)node->lookups.count, sizeof(Lookup), compare_lookups);
    VECTOR_EACH (lookup, node->lookups) {
        if (lookup_index && compare_lookups(&lookup, &node->lookups.items[lookup_index - 1]) == 0) continue;
        VECTOR_PUSH(&indexer->arena, &indexer->lookups,
                    (LibraryLookup){spelling_of(indexer, lookup.name), lookup.target});
        node->row.names.count++;
    }
}

// Writing them.

static void write_string(const char *text, size_t length) {
    putchar('"');
    for (const unsigned char *byte = (const unsigned char *)text; length--; byte++) {
        if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\' || *byte == '?')
            printf("\\%03o", *byte);
        else
            putchar(*byte);
        if (*byte == '\n') printf("\"\n\"");
    }
    puts("\"");
}

static void write_node(const LibraryNode *node) {
    printf("{%u, %d, %d, %d, %d, %ju, %u, %u", node->name, node->is_namespace, node->is_whole, node->kind, node->known,
           (uintmax_t)node->modifiers, node->outer, node->traits);
    const LibraryRows ranges[] = {node->type_parameters, node->children, node->parts, node->declarations, node->names};
    for (int i = 0; i < COUNT_OF(ranges); i++) printf(", {%u, %u}", ranges[i].first, ranges[i].count);
    puts("},");
}

static void write_index(const Indexer *indexer) {
    puts("#include \"compiler/symbols/library_index.h\"\nconst char library_text[] =");
    VECTOR_EACH (source, indexer->sources.files) write_string(source->text, source->length + 1);
    puts(";\nconst char library_syntax[] =");
    write_string((const char *)indexer->syntax.items, (size_t)indexer->syntax.count);
    puts(";\nconst char library_spellings[] =");
    write_string(indexer->spellings.items, (size_t)indexer->spellings.count);
    puts(";\nconst LibraryFile library_files[] = {");
    VECTOR_EACH (row, indexer->files) printf("{%u, %u, %u, %u},\n", row.path, row.text, row.length, row.usings);
    puts("};\nconst LibraryNode library_nodes[] = {");
    VECTOR_EACH (node, indexer->nodes) write_node(&node->row);
    puts("};\nconst LibraryTypeParameter library_type_parameters[] = {");
    VECTOR_EACH (row, indexer->type_parameters) printf("{%u, %ju},\n", row.name, (uintmax_t)row.variance);
    puts("};\nconst LibraryExcerpt library_parts[] = {");
    VECTOR_EACH (row, indexer->parts) printf("{%u, %u},\n", row.file, row.start);
    puts("};\nconst LibraryDeclaration library_declarations[] = {");
    VECTOR_EACH (row, indexer->declarations)
        printf("{{%u, %u}, %u},\n", row.excerpt.file, row.excerpt.start, row.traits);
    puts("};\nconst LibraryLookup library_lookups[] = {");
    VECTOR_EACH (row, indexer->lookups) printf("{%u, %u},\n", row.name, row.target);
    printf("};\nconst uint32_t library_node_count = %d;\n", indexer->nodes.count);
}

int main(int argument_count, char **arguments) {
    Indexer indexer = {0};
    indexer.names.arena = indexer.sources.arena = indexer.diagnostics.arena = &indexer.arena;
    VECTOR_PUSH(&indexer.arena, &indexer.spellings, '\0'); // Offset 0 stands for "none", in both.
    VECTOR_PUSH(&indexer.arena, &indexer.syntax, 0);
    Node root = {.name = "", .arity = -1};
    for (int i = 1; i < argument_count; i++) read_file(&indexer, &root, arguments[i]);
    diagnostics_print(&indexer.diagnostics, &indexer.sources, stderr);

    bool is_sound = !indexer.diagnostics.errors.count;
    if (is_sound) {
        number_nodes(&indexer, &root);
        VECTOR_EACH (node, indexer.nodes)
            if (node->arity >= 0) index_type(&indexer, node);
        VECTOR_EACH (node, indexer.nodes) index_lookups(&indexer, node);
        write_index(&indexer);
    }
    arena_free(&indexer.arena);
    return is_sound && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
