// Compiles and runs entries against one heap, and answers questions about what they have declared.
// Whatever goes wrong is reported here, and ends only the entry.
#pragma once

#include "cli/options.h"
#include "compiler/compilation.h"
#include "compiler/symbols/session.h"

#include <signal.h>

typedef struct {
    Compilation *compilation;
    Runtime *runtime;
    Vm *vm;
    const volatile sig_atomic_t *interrupts; // Not zero once Ctrl-C has been pressed.
    bool has_exited;                         // By Environment.Exit.
    VECTOR(bool) stopped_runs;               // Whether each is a file's.
    MemberList hidden_variables;             // To be cleared once no stopped run could use them.
} Evaluator;

Evaluator evaluator_create(const Options *options, const volatile sig_atomic_t *interrupts);
void evaluator_destroy(Evaluator *evaluator);

void evaluator_run_text(Evaluator *evaluator, const char *text);
bool evaluator_run_file(Evaluator *evaluator, const char *path, bool waits_for_threads); // False if it is unreadable.
void evaluator_continue(Evaluator *evaluator);
void evaluator_wait_for_finalizers(Evaluator *evaluator);

// These declare nothing and leave no root.
bool evaluator_evaluate(Evaluator *evaluator, const char *expression, Object **value);
const MethodTable *evaluator_find_type(Evaluator *evaluator, const char *name); // NULL, in silence, if it names none.
MemberList evaluator_find_methods(Evaluator *evaluator, const char *name); // "F" or "Type.Member", accessors included.

// The names that could complete the line, whose last word starts at `word`.
NameList evaluator_complete(Evaluator *evaluator, const char *line, const char *word);
