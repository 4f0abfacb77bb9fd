// Building turns a lowered method into the linear form, for one instantiation. Types are known by now, so tests on them
// are decided here, and code that they rule out is not built. It reports nothing but what no earlier phase can see.
#pragma once

#include "compiler/linear/linear.h"
#include "compiler/loading/loader.h"

// Fills in an empty linear method, and orders its blocks. Returns NULL, or else why the method cannot run.
const char *linear_build(Loader *loader, LinearMethod *linear, bool will_optimise);
