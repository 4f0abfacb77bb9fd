// Runs the built `cslite`, which the environment variable CSLITE names, in an empty scratch folder.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *output, *errors;
    size_t output_size;
    int status; // The exit status, or minus the signal that ended it.
} Process;

// `arguments` is shell syntax, and may redirect standard input, which is otherwise empty.
Process process_run(Arena *arena, const char *arguments);

// The text as one word of the shell's.
const char *process_quote(Arena *arena, const char *text);

// Returns NULL if there is no such file. `size` may be NULL.
const char *file_contents(Arena *arena, const char *path, size_t *size);

#define ADDRESS_MASK "################"

// Overwrites each run of sixteen hexadecimal digits with the mask.
void mask_addresses(char *text);
