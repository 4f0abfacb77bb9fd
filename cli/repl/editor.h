// Line editing on a terminal, by libedit: keys, history and Tab completion. Text is always UTF-8.
#pragma once

#include "base/name.h"
#include "cli/repl/input.h"

typedef struct {
    VECTOR(const char *) words; // In any order; repeats are dropped.
    int typed;                  // How many bytes of each are already there.
} Completions;

typedef struct {
    void *context;
    Completions (*complete)(void *context, Arena *arena, const char *line); // Given the text up to the cursor.
    Input *input;
} EditorHost;

typedef struct Editor Editor;

Editor *editor_create(EditorHost host);
void editor_destroy(Editor *editor);

// Returns the line with its line break, valid until the next call; or NULL after Ctrl-C or Ctrl-D.
const char *editor_read_line(Editor *editor, const char *prompt);
