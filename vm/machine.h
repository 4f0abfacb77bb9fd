// The VM's state, and what its parts offer one another. Only vm/ and the runtime's own natives include this.
#pragma once

#include "base/name.h"
#include "vm/layout.h"
#include "vm/native.h"
#include "vm/scheduler.h"
#include "vm/vm.h"

#include <stdio.h>

typedef struct {
    const MethodTable *owner;
    const char *name;
    Storage storage;
    const MethodTable *table;
    void *address;
} StaticField;

typedef struct {
    const NativeState *description;
    void *state;
} NativeStateEntry;

typedef struct {
    char *start;
    size_t size, used;
} CodeChunk;

// What the VM needs of the library. Each is NULL until it is first needed.
typedef struct {
    const MethodTable *string, *type, *frame_array, *static_cell;
    Method *finalize;
    const Field *frames, *frame_count, *keeps_frames; // Of System.Exception.
    Object *spare_out_of_memory;
    Map named; // Types and helpers, by the address of the literal that names each.
} Library;

struct Vm {
    Scheduler scheduler;
    GcHeap *heap;
    bool is_stopped;
    VmOutcome outcome;
    int exit_code;

    VmHost host;
    VmOptions options;
    Arena arena;
    Library library;

    VECTOR(CodeChunk) code_chunks;
    Bytecode thread_end[2];
    uint32_t virtual_slot_cursor;
    Map overrides, subtypes;

    NameTable literal_texts;
    Map literals;
    String *empty_string;
    VECTOR(const MethodTable *) tables;
    VECTOR(StaticField) statics;
    VECTOR(const MethodTable *) thread_static_blocks;
    VECTOR(NativeStateEntry) native_states;
};

// ---- vm.c ----

// Ends the run once control is back in the interpreter. The first outcome stands.
void vm_stop(Vm *vm, VmOutcome outcome);

// Standard error, once everything that the script has written is out.
FILE *vm_error_stream(void);

// Reserves zeroed memory that costs nothing until it is touched. Returns NULL if the system refuses.
void *vm_reserve(size_t size);

const MethodTable *vm_library_type(Vm *vm, const char *name);
Method *vm_helper(Vm *vm, const char *name); // A method of System.VirtualMachine; `name` is a literal.

// ---- interpreter.c ----

// Runs threads until the VM is stopped.
void interpreter_run(Vm *vm);
// The `handler` for an instruction. NULL if the opcode has no variant with that forwarding.
const void *interpreter_label(Opcode opcode, Forwarding forwarding);

// ---- code.c ----

void code_reserve(Vm *vm); // Before the heap takes its share of the address space.
void code_release(Vm *vm);

// Counts a call, and compiles the method if it has no code or has earned better. Stops the run if that fails.
bool method_prepare(Vm *vm, Method *method);

Method *method_find_override(Vm *vm, const MethodTable *table, Method *declaration);
// Returns the override's entry, and remembers it in the table's slots if it is final.
const Bytecode *method_dispatch(Vm *vm, const MethodTable *table, Method *declaration);

// ---- method_table.c ----

// The request has room for the fields, which the caller describes. `field_describe` does so for the real heap.
LayoutRequest method_table_layout_request(Arena *arena, const TypeDescription *is, uint32_t start);
LayoutField field_describe(const Field *field);

// ---- objects.c: these raise a fault and return NULL if they cannot allocate. ----

Object *vm_new_object(Vm *vm, const MethodTable *table);
Array *vm_new_array(Vm *vm, const MethodTable *table, const int32_t *lengths); // One length for each dimension.
Object *vm_new_frozen(Vm *vm, const MethodTable *table, size_t length);
const MethodTable *vm_string_type(Vm *vm);

// ---- exceptions.c: each leaves the current thread at what it must run next. ----

void exception_raise_fault(Vm *vm, Fault fault);
void exception_raise_invalid_cast(Vm *vm, const MethodTable *from, const MethodTable *to);
void exception_throw(Vm *vm, Object *exception, bool is_rethrow);
void exception_end_filter(Vm *vm, bool accepts);
void exception_resume(Vm *vm, Unwinding unwinding);

// ---- trace.c ----

// Prints "   at Method() in FILE:line N" for the instruction, and for each call that was inlined to reach it.
void trace_print_site(Vm *vm, const Bytecode *instruction, FILE *stream);
// Prints a whole stack, folding recursion.
void trace_print_thread(Vm *vm, const Thread *thread, FILE *stream);
void trace_report_stack_overflow(Vm *vm, const Thread *thread);
