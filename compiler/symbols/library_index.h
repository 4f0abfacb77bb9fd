// The library as it is embedded in the binary: its text, for traces, and the packed syntax and the index that
// `tools/index_library.c` makes of it.
// The tables refer to each other by number, so they need no relocation, and cost nothing until they are read.
//
//     node (a namespace or a type) -+- children: nodes, by name and then arity
//                                   +- parts: where its headers are
//                                   +- declarations: where its members are
//                                   +- names: which declarations have a name; in a namespace, which types extend by it
#pragma once

#include "compiler/symbols/declaration_syntax.h"

typedef uint32_t LibraryName; // An offset in `library_spellings`.

typedef struct {
    uint32_t first, count;
} LibraryRows;

// A tree from one file.
typedef struct {
    uint32_t file;
    uint32_t start; // In `library_syntax`.
} LibraryExcerpt;

typedef struct {
    LibraryName path;
    uint32_t text, length; // In `library_text`.
    uint32_t usings;       // In `library_syntax`; 0 if it has none.
} LibraryFile;

typedef struct {
    LibraryName name;
    bool is_namespace;
    bool is_whole; // Its members depend on each other, so its parts are entire declarations and it lists no others.
    TypeKind kind : 8;
    KnownType known : 8;
    Modifiers modifiers;
    uint32_t outer;
    DeclarationTraits traits; // Of all its declarations together.
    LibraryRows type_parameters, children, parts, declarations, names;
} LibraryNode;

typedef struct {
    LibraryName name;
    Modifiers variance;
} LibraryTypeParameter;

typedef struct {
    LibraryExcerpt excerpt;
    DeclarationTraits traits;
} LibraryDeclaration;

typedef struct {
    LibraryName name;
    uint32_t target; // A declaration, or a node.
} LibraryLookup;

extern const char library_text[], library_syntax[], library_spellings[];
extern const LibraryFile library_files[];
extern const LibraryNode library_nodes[]; // The first is the global namespace.
extern const LibraryTypeParameter library_type_parameters[];
extern const LibraryExcerpt library_parts[];
extern const LibraryDeclaration library_declarations[];
extern const LibraryLookup library_lookups[];
extern const uint32_t library_node_count;

// Points `row` at each of some rows of a table in turn.
#define LIBRARY_EACH(row, table, rows)                                                                                 \
    for (__auto_type row = &(table)[(rows).first]; row < &(table)[(rows).first + (rows).count]; row++)
