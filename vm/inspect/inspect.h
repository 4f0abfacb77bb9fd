// The inspector: SOS's commands, reading the real heap. docs/inspector.md describes them.
//
// It runs while no managed code does, at the prompt or inside a native. It allocates nothing in the heap and holds no
// object once it returns, so looking changes nothing; only `gc` and `finalize` act. Any text is safe to pass.
#pragma once

#include "vm/vm.h"

#include <stdio.h>

// Whoever asks. Either callback may be NULL: then only addresses, static fields and loaded types can be named.
typedef struct {
    void *context;

    // Evaluates a C# expression and converts it to `object`. It may run managed code. It must leave no root behind,
    // or `gcroot` would find that one. Returns false, having said why, if there is no value.
    bool (*evaluate)(void *context, const char *expression, Object **value);

    // The type that C# text such as "List<int>" names. Returns NULL, and says nothing, if it names none.
    const MethodTable *(*find_type)(void *context, const char *name);

    bool use_colour;
} InspectHost;

typedef enum {
    INSPECT_DONE,
    INSPECT_FAILED,          // The reason has been written to the stream.
    INSPECT_WAIT_FINALIZERS, // The caller completes the command by running `GC.WaitForPendingFinalizers()`.
} InspectOutcome;

// Runs one command, such as "!dumpheap -stat". The "!" is optional, and the command's letter case is ignored.
InspectOutcome inspect_run(Vm *vm, const InspectHost *host, const char *line, FILE *stream);

// Whether the line is "!" and a command's name, alone or before a space. "!done" and "!gc.IsAlive" are C#.
bool inspect_is_command(const char *line);

// For completion: each name in turn, without its "!", and then NULL.
const char *inspect_command_name(int index);

// A line for each command, as "!help" prints.
void inspect_print_help(FILE *stream);
