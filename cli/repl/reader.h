// Gathers lines into entries. An entry goes on while it is incomplete, and also if the next line has already arrived,
// from a pipe or a paste, and carries it on: an `else`, a `.Where(...)`, an initialiser's brace.
#pragma once

#include "cli/repl/editor.h"

typedef struct {
    Input *input;
    Editor *editor;                       // NULL unless the input is a terminal.
    bool (*is_command)(const char *line); // Such a line is an entry by itself.
} Reader;

// Returns NULL at the end of the input, and an empty entry after Ctrl-C.
const char *reader_read_entry(const Reader *reader, Arena *arena, const char *prompt);
