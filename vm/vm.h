// The virtual machine: a heap, threads of its own on one OS thread, and an interpreter of typed register bytecode.
//
// It knows nothing of the compiler but the callbacks of a `VmHost`. Managed calls never recurse in C, and neither
// natives nor the host ever call managed code, so a thread is only a stack and exceptions never cross a C frame.
#pragma once

#include "base/source.h"
#include "vm/method_table.h"

#include <stdio.h>

// The types that a type refers to without needing them in order to be laid out.
typedef enum {
    RELATED_DECLARING_TYPE, // The type that it is nested in.
    RELATED_TYPE_ARGUMENT,  // By index, those of the types around it first.
    RELATED_ARRAY,          // The array of it whose rank is the index.
    RELATED_FIELD_TYPE,     // Of one of the instance fields that it adds, by index.
    RELATED_TEXT_AUTHOR,    // Itself or the base whose `ToString` it runs, unless that is Object's or is synthesised.
    RELATED_DEFINITION,     // A generic type with its own parameters as arguments.
} Relation;

// What running a program never needs to know of a type, but the inspector shows. Nothing inherited is listed.
typedef struct {
    const char *file;                        // NULL in the library.
    VECTOR(const MethodTable *) field_types; // One for each of the table's fields.
    VECTOR(Field) statics;                   // Each with the table of its type, whether or not it is a struct.
    VECTOR(const char *) methods;
    int new_virtual_count;
    VECTOR(const MethodTable *) interfaces; // Inherited ones too.
} TypeMetadata;

// Each question is asked when its answer is first needed. None may allocate in the collected heap.
typedef struct {
    void *context;

    // Gives the method its code, through `emit_method`. Returns false, having said why, if that cannot be done.
    bool (*compile)(void *context, Method *method);

    // What a virtual, interface or generic virtual call of `declaration` runs on an object whose type is `table`.
    Method *(*resolve_virtual)(void *context, const MethodTable *table, Method *declaration);

    // Whether `table` converts to `target`, which is an interface or a delegate, by an implicit reference or boxing
    // conversion (with variance). The VM itself answers for base classes and between arrays.
    bool (*converts)(void *context, const MethodTable *table, const MethodTable *target);

    // A library type that is not generic, by its full name: "System.String".
    const MethodTable *(*find_type)(void *context, const char *name);

    // The only method of that name that the type declares; ".cctor" runs its static initialisers and constructor.
    Method *(*find_method)(void *context, const MethodTable *table, const char *name);

    // Returns NULL if there is none.
    const MethodTable *(*related_type)(void *context, const MethodTable *table, Relation relation, int index);

    // As a stack trace shows it: "Bank.Withdraw(Int32 account, Int32 amount)".
    const char *(*method_name)(void *context, const Method *method);

    // For the inspector. A type is spelt as in C#: "List<int>". `parse_type` returns NULL if the text names none.
    const char *(*spell_type)(void *context, const MethodTable *table);
    const MethodTable *(*parse_type)(void *context, const char *text);
    TypeMetadata (*metadata)(void *context, const MethodTable *table, Arena *arena);

    SourceSet *sources; // What the positions in code refer to.
} VmHost;

// What a script can ask of the prompt that it runs under. The prompt reads ahead, so standard input is its to hand out.
typedef struct {
    void *context;
    bool (*has_input)(void *context);
    size_t (*take_input)(void *context, char *bytes, size_t size); // Once it has some, or the descriptor is readable.
} VmPrompt;

// Watches the heap, for a report. Either all of the callbacks are set, or none is. None may allocate or collect.
typedef struct {
    void *context;
    void (*on_allocation)(void *context, Vm *vm, Object *object);
    void (*on_collection)(void *context, Vm *vm, const GcEvent *event);
    void (*on_finalization)(void *context, const Object *object, bool is_exit_pass);
} VmObserver;

typedef struct {
    VmObserver observer;
    bool gc_log, gc_stress, gc_verify;
    size_t gen0_budget; // 0 lets it adapt.
    size_t heap_limit;  // 0 for the default.
    bool no_exit_finalizers;
    const char *const *arguments; // The script's path, then its arguments.
    int argument_count;
    const VmPrompt *prompt; // NULL outside the REPL.
} VmOptions;

typedef enum {
    VM_RETURNED,
    VM_EXITED,      // By Environment.Exit.
    VM_FAILED,      // An unhandled exception, a stack overflow or a deadlock, which has been reported.
    VM_INTERRUPTED, // By `vm_interrupt`, or by Debugger.Break under a prompt.
    VM_REFUSED,     // The host could not compile a method.
} VmOutcome;

enum { VM_STATUS_REFUSED = 65, VM_STATUS_INTERRUPTED = 130, VM_STATUS_FAILED = 134 };

// Calls no callback, so the host may finish setting itself up afterwards.
Vm *vm_create(const VmOptions *options, const VmHost *host);
void vm_destroy(Vm *vm);

// Runs a static method that has no parameters and no result on the main thread, and the other threads meanwhile,
// until it ends. (A program's entry is a wrapper that passes the arguments to Main, waits for its task and
// passes its result to `VirtualMachine.SetExitCode`.) Whatever the outcome, the heap and the statics stay good for
// another run; a run that fails discards only the frames of the main thread and of the thread at fault.
VmOutcome vm_run(Vm *vm, Method *method);

// Ends the program after its last run: waits for foreground threads and makes the exit pass, as far as the outcome
// of that run allows. Returns the process's exit status.
int vm_finish(Vm *vm, VmOutcome outcome);

// Stops the current run at the script's next loop, call or wait. Safe to call from a signal handler.
void vm_interrupt(Vm *vm);

GcHeap *vm_heap(Vm *vm);

// Where the current thread stands in the script's own code, below any calls into the library; or 0.
uint32_t vm_script_position(const Vm *vm);

// ---- For a prompt ----

// As `vm_run`, but until the last foreground thread ends.
VmOutcome vm_run_program(Vm *vm, Method *method);

// Drops what is left of the main thread's frames, so that they are no longer roots. If it was waiting while another
// thread ran, as it does after an `await`, that one ends too.
void vm_abandon(Vm *vm);

// Sets an interrupted run aside, and prints where it stands. Its main thread and the one that was running take no turn
// in later runs, but their frames stay roots. These nest: `vm_resume` goes on with the latest.
void vm_suspend(Vm *vm, FILE *stream);
VmOutcome vm_resume(Vm *vm);
