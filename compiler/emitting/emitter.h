// Emitting turns a method's linear form into bytecode: it chooses and fuses instructions, gives each register a
// place in the frame, and writes the tables for the collector, for exceptions and for stack traces.
// It reports nothing, and keeps nothing of the linear form, whose arena may be reset afterwards.
#pragma once

#include "compiler/linear/linear.h"
#include "vm/vm.h"

#include <stdio.h>

// Gives `linear->method` its code. The linear form is used up.
void emit_method(Vm *vm, LinearMethod *linear);

// Lists the bytecode of a method that has been emitted.
void disassemble_method(Vm *vm, const Method *method, FILE *stream);
