// What a native sees of the VM. A native is a leaf: it never calls managed code, and no other thread runs meanwhile.
//
//     NATIVE(math_sqrt, "System.Math.Sqrt(double)")    // in a table of stdlib/native
//     void native_math_sqrt(NativeCall *call) { call->result->f64 = sqrt(call->arguments[0].f64); }
//
// Arguments are slots, `this` first. A struct lies flat over as many as it needs, so a span or a decimal takes two;
// a `ref`, an `out` and a struct's `this` are pointers. A bool, a char or a small integer is an `i32`, in a result
// too. The result never overlaps the arguments, and there is always room for one slot of it.
//
// Any allocation may move every object. The arguments are roots and are updated, so read them again afterwards;
// nothing else is, not even the result. To hold one new object while making another, keep it in a spare argument.
#pragma once

#include "vm/method_table.h"

struct NativeCall {
    Vm *vm;
    Slot *arguments;
    Slot *result;
};

// A Span<T> or a ReadOnlySpan<T>.
typedef struct {
    void *data;
    int32_t length;
} NativeSpan;

// The span that starts at slot `index`.
static inline NativeSpan native_span(const NativeCall *call, int index) {
    return (NativeSpan){call->arguments[index].pointer, call->arguments[index + 1].i32};
}

static inline void *array_elements(Array *array) { return (char *)array + method_table_elements_offset(array->table); }

// These return NULL if there is no room. The native then just returns, and the VM throws OutOfMemoryException.
String *native_new_string(NativeCall *call, int64_t length);                        // Zeroed.
String *native_string_from_utf8(NativeCall *call, const char *text, size_t length); // `text` is not in the heap.
Array *native_new_array(NativeCall *call, const MethodTable *array_table, int64_t length);
Object *native_new_object(NativeCall *call, const MethodTable *table);

// A zero-terminated copy, which the caller frees. A lone surrogate becomes U+FFFD.
char *string_to_utf8(const uint16_t *characters, int32_t length);

// Stores a reference in a field, in an element or through a `ref`, with the write barrier.
void native_store(NativeCall *call, void *place, void *object);

// A library type by its full name, a literal such as "System.Byte", and the one-dimensional array of a type.
const MethodTable *native_type(NativeCall *call, const char *name);
const MethodTable *native_array_type(NativeCall *call, const MethodTable *element);

typedef enum {
#define FAULT(name, helper) FAULT_##name,
#include "vm/faults.def"
#undef FAULT
} Fault;

// Has the VM throw once the native returns. Any other failure is reported through the result, for C# to throw.
void native_fail(NativeCall *call, Fault fault);

// State that a group of natives keeps for each runtime. The address of its description is its identity:
//
//     static const NativeState hashing_state = {.size = sizeof(Hashing)};
//     Hashing *hashing = native_state(call, &hashing_state);
typedef struct {
    size_t size;
    void (*create)(void *state);  // Optional: completes the zeroed state, at its first use.
    void (*destroy)(void *state); // Optional: called when the VM is destroyed.
} NativeState;

void *native_state(NativeCall *call, const NativeState *description);
