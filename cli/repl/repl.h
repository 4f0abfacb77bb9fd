// The REPL: reads entries and commands from standard input until it ends. docs/repl.md describes it.
#pragma once

#include "cli/options.h"

// Runs the options' file or line first, if they have one. Returns the exit status.
int repl_run(const Options *options, const char *version);
