// Source files and positions in them. All the files of a set share one range of offsets, so a span is
// two numbers and needs no pointer to its file. Offset 0 belongs to no file: a zeroed span means "nowhere".
#pragma once

#include "base/vector.h"

typedef struct {
    uint32_t start, end;
} Span;

// A `#line` directive.
typedef struct {
    uint32_t offset; // In the file's text.
    int next_line;   // The number that it gives the line after it, or 0 to return to true numbers.
} Renumbering;

// What a file's directives say about it. Parsing fills this in.
typedef struct {
    VECTOR(const char *) definitions; // The symbols that `#define` leaves defined.
    VECTOR(Renumbering) renumberings;
} Directives;

typedef struct {
    const char *path;
    const char *text; // Valid UTF-8 with no byte order mark, followed by a zero byte.
    uint32_t length;
    uint32_t base;   // The offset of `text[0]` in the set.
    bool is_library; // Part of cslite itself, and so allowed to use its internals.
    bool is_entry;   // Given to the REPL or to `-e`, and so parsed as PARSE_ENTRY.
    Directives *directives;
    VECTOR(uint32_t) line_starts; // Filled in when a position is first asked for.
} Source;

typedef struct {
    Arena *arena;
    VECTOR(Source *) files; // In order of `base`.
} SourceSet;

// Lines and columns count from 1; a column counts UTF-16 units, as C#'s do. Lines obey `#line`.
typedef struct {
    const Source *source;
    int line, column;
    const char *line_text; // From the start of the line.
} Position;

// The path and the text must outlive the set.
Source *source_add(SourceSet *set, const char *path, const char *text, size_t length);

// Adds a copy of text in UTF-8, or in UTF-16 with a byte order mark. What is malformed becomes U+FFFD.
Source *source_add_encoded(SourceSet *set, const char *path, const char *bytes, size_t size);

enum { SOURCE_SIZE_LIMIT = 256 << 20 };

// Reads a file ("-" is standard input) and decodes it. Returns NULL, with `errno` set, if it cannot.
Source *source_read(SourceSet *set, const char *path);

Source *source_at(const SourceSet *set, uint32_t offset);
Position source_position(SourceSet *set, uint32_t offset);
const char *source_text(SourceSet *set, Span span); // A zero-terminated copy.

bool source_defines(const Source *source, const char *symbol);

// The length in bytes of the line break at `text`, or 0 if there is none.
int source_line_break(const char *text);

static inline Span span_join(Span first, Span last) { return (Span){first.start, last.end}; }
