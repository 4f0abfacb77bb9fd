// `--gc-report`: watches a run, and writes one self-contained page about its heap.
// The page's size is bounded, and so is the memory behind it, however many collections there are.
#pragma once

#include "vm/vm.h"

typedef struct Report Report;

// Creates the file, and sets the observer of `options`. Returns NULL, having said why, if the file cannot be written.
Report *report_begin(const char *path, VmOptions *options);

// Writes the page, whatever became of the run, and frees the report. Returns false, having said why, if it cannot.
bool report_end(Report *report, Vm *vm, SourceSet *sources, int exit_status);
