// The command line. Options come before the script's path; everything after the path belongs to the script.
#pragma once

#include "compiler/loading/runtime.h"
#include "vm/layout.h"

#include <stdio.h>

typedef enum { COMMAND_RUN, COMMAND_CHECK, COMMAND_DUMP, COMMAND_LAYOUT, COMMAND_HELP, COMMAND_VERSION } Command;
typedef enum { PHASE_SYNTAX, PHASE_BOUND, PHASE_LOWERED, PHASE_LINEAR, PHASE_BYTECODE } Phase;

typedef struct {
    Command command;
    Phase phase;               // Of --dump.
    const LayoutTarget *model; // Of --layout.
    const char *path;          // NULL if none was given.
    const char *code;          // Of -e.
    bool is_interactive;
    OptimisePolicy optimise;
    const char *gc_report;
    VmOptions vm;
} Options;

// Returns false, having written one line to `errors`, if the command line is wrong. It may change `arguments`,
// which must outlive the options.
bool options_parse(Options *options, int count, char **arguments, FILE *errors);

void options_print_help(FILE *stream);
