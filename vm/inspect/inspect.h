// The inspector: SOS's commands, reading the real heap. docs/inspector.md describes them.
//
// It runs while no managed code does, at the prompt or inside a native. It allocates nothing in the heap and holds no
// object once it returns, so looking changes nothing; only `gc` and `finalize` act. Any text is safe to pass.
#pragma once

#include "vm/layout.h"
#include "vm/vm.h"

#include <stdio.h>

// Whoever asks. Without `evaluate`, an object is named by its address, or by a static field or live local that holds
// it. Without `find_type`, the name of a type is read as the latest entry point would read it.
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

// "Bus.Ticked.invocationList[1].target": the shortest path from a root to the object, or NULL if there is none.
const char *inspect_path_to_root(Vm *vm, Arena *arena, const Object *object);

// Draws a type byte by byte, as `target` would lay it out.
void inspect_draw_layout(Vm *vm, const MethodTable *table, const LayoutTarget *target, FILE *stream);

// "1,234,567". The text lasts to the end of the expression that has the call.
typedef struct {
    char text[sizeof "18,446,744,073,709,551,615"];
} Numeral;
Numeral inspect_numeral(uint64_t number);
#define NUMERAL(number) (inspect_numeral(number).text)
