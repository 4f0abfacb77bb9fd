// What managed values look like from C. A reference points at the method-table pointer; the header lies before it.
#pragma once

#include "base/common.h"

typedef struct Vm Vm;
typedef struct MethodTable MethodTable;
typedef struct Method Method;

typedef struct {
    MethodTable *table;
} Object;

// Strings and arrays keep their length at the same offset, so one instruction reads either.
//
//   0                8        12        16
//   +----------------+--------+---------+--------------+
//   | MethodTable *  | length | padding | elements ... |   an array
//   +----------------+--------+---------+--------------+
//   | MethodTable *  | length | UTF-16 units ... 0     |   a string
//   +----------------+--------+------------------------+
typedef struct {
    MethodTable *table;
    int32_t length;
    uint16_t characters[];
} String;

static inline bool strings_are_equal(const String *a, const String *b) {
    if (a == b) return true;
    if (!a || !b || a->length != b->length) return false;
    // Most strings differ at once, which saves a call. An empty one has its terminator to compare.
    return a->characters[0] == b->characters[0] && !memcmp(a->characters, b->characters, a->length * sizeof(uint16_t));
}

// In an array of rank r > 1, r lengths and r lower bounds come before the elements, and `length` counts them all.
typedef struct {
    MethodTable *table;
    int32_t length;
    _Alignas(8) uint8_t data[];
} Array;

static_assert(offsetof(Array, length) == offsetof(String, length), "read by the same code");

enum { STRING_MAX_LENGTH = 0x3FFFFFDF, ARRAY_MAX_LENGTH = 0x7FFFFFC7, ARRAY_MAX_RANK = 32 };

// The first fields of System.Delegate. A call passes `target` as the first argument of `method`.
typedef struct {
    MethodTable *table;
    Object *target;
    Object *invocation_list;
    Method *method;
} Delegate;

// One place in a frame. An integer narrower than 32 bits is extended to 32; a struct lies flat over several slots.
typedef union {
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    Object *object;
    String *string;
    Array *array;
    void *pointer; // A `ref`, or a handle kept in an `nint`.
} Slot;
