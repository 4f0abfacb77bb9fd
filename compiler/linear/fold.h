// Arithmetic at compile time, with exactly the interpreter's results.
#pragma once

#include "compiler/linear/linear.h"

// Finds the value of an instruction from its operands alone: a constant, or one of those operands. Fails if there is
// work left to do, or if the instruction would throw. A BRANCH folds as a COMPARE does.
bool fold_instruction(const Instruction *instruction, Operand *value);

// Finds the outcome of a BRANCH from that of an earlier one, whose operands have not changed since. Fails unless the
// two make the same test, or opposite ones.
bool fold_repeated_branch(const Instruction *earlier, bool held, const Instruction *branch, bool *holds);

// The number that a LOAD from this address would give.
Operand fold_memory(const void *address, LinearType type);
