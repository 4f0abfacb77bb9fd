// Runs the built `cslite` on a pseudo-terminal, and plays its user.
#pragma once

#include "base/vector.h"

#include <sys/types.h>

typedef struct {
    Arena *arena;
    pid_t process;
    int descriptor;
    VECTOR(char) output;
    int matched; // How much of the output earlier waits have passed.
} Terminal;

// `script` may be NULL; otherwise it is the path for -i. The history is kept in `history_path`.
Terminal terminal_start(Arena *arena, const char *script, const char *history_path);

void terminal_type(Terminal *terminal, const char *keys);

// Fails the test unless the text appears, after that of the last wait.
void terminal_await(Terminal *terminal, const char *text);

// Waits for the prompt, and until the editor has the terminal: keys that come sooner would be the kernel's to edit.
void terminal_await_prompt(Terminal *terminal, const char *prompt);

// Types Ctrl-D at the prompt, and returns the exit status.
int terminal_finish(Terminal *terminal);
