// Takes one script from its text to an exit status: checks it, then runs it or shows a phase of its compilation.
#pragma once

#include "cli/options.h"

int runner_run(const Options *options);
