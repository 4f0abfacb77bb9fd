// A runtime joins a checked compilation to a VM, and answers the VM's questions from the symbol table. Methods are
// compiled one at a time as they are first called: quickly at first, and again with the optimiser once they prove hot,
// by being called often or by going round a loop often.
#pragma once

#include "compiler/symbols/symbols.h"
#include "vm/vm.h"

typedef struct Runtime Runtime;

typedef enum {
    OPTIMISE_WHEN_HOT,
    OPTIMISE_NEVER,
    OPTIMISE_ALWAYS,
} OptimisePolicy;

typedef enum { LISTING_LINEAR, LISTING_BYTECODE } ListingKind;

// The symbols must outlive the runtime. What cannot be compiled is reported on standard error.
Runtime *runtime_create(Symbols *symbols, const VmOptions *options, OptimisePolicy policy);
void runtime_destroy(Runtime *runtime);

Vm *runtime_vm(const Runtime *runtime);

// What `vm_run` takes to run a static method. If that has a parameter, it is given the script's arguments; if it has
// a result, that becomes the exit status.
Method *runtime_entry(Runtime *runtime, Member *entry);

// The table of a type that mentions no type parameter.
const MethodTable *runtime_table(Runtime *runtime, Type *type);
const MethodTable *runtime_parse_type(Runtime *runtime, const Scope *scope, const char *text); // NULL if it names none.

typedef struct {
    void *address;
    size_t size;
} StaticVariable;

// Where a static field of a type that is not generic lies.
StaticVariable runtime_static(Runtime *runtime, Member *field);

// Compiles a method that mentions no type parameter, as it would be when hot, and lists it unless `stream` is NULL.
// Returns false if it cannot be compiled.
bool runtime_list_method(Runtime *runtime, Member *method, ListingKind kind, FILE *stream);

// Lists the script's methods that are not generic, and the others of the script that those call directly.
bool runtime_list_script(Runtime *runtime, Declarations declarations, ListingKind kind, FILE *stream);
