// The shape of an object, which is the CLR's to the byte, and the little that the collector knows of its type.
//
//   -8        -4        0                8        12        16
//   +---------+---------+----------------+-----------------------------------+
//   | padding | header  | MethodTable *  | fields ...                        |  an instance or a box
//   +---------+---------+----------------+--------+---------+----------------+
//   | padding | header  | MethodTable *  | length | padding | elements ...   |  an array
//   +---------+---------+----------------+--------+---------+----------------+
//   | padding | header  | MethodTable *  | length | UTF-16 units ..., 0      |  a string
//   +---------+---------+----------------+--------+--------------------------+
//                       ^ a reference points here
//
// An object's size counts the eight bytes before the reference, and is a multiple of 8.
#pragma once

#include "base/common.h"

enum {
    GC_HEADER_SIZE = 8,
    GC_ALIGNMENT = 8,
    GC_MINIMUM_OBJECT_SIZE = 24,
    GC_LARGE_OBJECT_SIZE = 85000,
    GC_ARRAY_BASE_SIZE = 24, // Plus 8 for each dimension, if there are two or more.
    GC_STRING_BASE_SIZE = 22,
    GC_MAXIMUM_ARRAY_LENGTH = 0x7FFFFFC7,
    GC_MAXIMUM_STRING_LENGTH = 0x3FFFFFDF,
};

typedef enum {
    GC_LAYOUT_FINALIZER = 1 << 0,     // Listed for finalization when allocated.
    GC_LAYOUT_FINALIZE_LAST = 1 << 1, // Beside FINALIZER: runs after all ordinary finalizers, as a file handle's must.
    // The first field is a `GcHandle` (or 0) that the object owns. The collection that finds the object unreachable
    // frees the handle and zeroes the field, with no finalizer involved.
    GC_LAYOUT_WEAK_REFERENCE = 1 << 2,
    GC_LAYOUT_STRING = 1 << 3, // Has the length limit of a string, and is rounded up before it is judged large.
    GC_LAYOUT_FREE = 1 << 4,   // No object: the collector's filler for a gap between two.

    GC_LAYOUT_LISTED = GC_LAYOUT_FINALIZER | GC_LAYOUT_WEAK_REFERENCE, // These cannot use `gc_try_allocate`.
} GcLayoutFlag;

// The first member of every method table. It must not move or change while an object of its type exists.
typedef struct {
    uint32_t base_size;      // With the header. For an instance: a multiple of 8, and 24 at least.
    uint32_t component_size; // Of an element; 0 unless the type is an array or a string.
    uint32_t flags;          // Of `GcLayoutFlag`.
    uint32_t reference_count;
    // In an instance, offsets from the method-table pointer, so the first field is at 8. In an array, offsets within
    // each element: `object[]` has the single offset 0.
    const uint32_t *reference_offsets;
} GcLayout;

typedef struct {
    const GcLayout *layout;
    int32_t length; // Of all dimensions together.
    int32_t padding;
    char data[]; // With rank r >= 2: r lengths and r lower bounds, then the elements.
} GcArray;

typedef struct {
    const GcLayout *layout;
    int32_t length;
    uint16_t units[];
} GcString;

static_assert(offsetof(GcArray, length) == offsetof(GcString, length), "sized by the same code");

typedef struct {
    uint32_t padding; // Holds the object's tag; its low bits are the collector's, during a collection.
    uint32_t word;
} GcHeader;

enum {
    GC_HEADER_SKIP_FINALIZER = 0x40000000,
    GC_HEADER_HAS_HASH = 0x0C000000,
    GC_HEADER_HASH_MASK = 0x03FFFFFF,
    GC_TAG_SHIFT = 2,
};

static inline GcHeader *gc_header_of(const void *object) { return (GcHeader *)object - 1; }
static inline const GcLayout *gc_layout_of(const void *object) { return *(const GcLayout *const *)object; }

// A tag is a number below 2^30 that follows an object as it moves, such as the line that allocated it. It starts as 0.
static inline uint32_t gc_tag_of(const void *object) { return gc_header_of(object)->padding >> GC_TAG_SHIFT; }
static inline void gc_set_tag(void *object, uint32_t tag) { gc_header_of(object)->padding = tag << GC_TAG_SHIFT; }

static inline size_t gc_size_for(const GcLayout *layout, size_t length) {
    return align_up(layout->base_size + length * layout->component_size, GC_ALIGNMENT);
}

static inline size_t gc_size_of(const void *object) {
    const GcLayout *layout = gc_layout_of(object);
    return layout->component_size ? gc_size_for(layout, (size_t)((const GcArray *)object)->length) : layout->base_size;
}

// The first element of an array of any rank.
static inline char *gc_elements_of(const void *array) {
    return (char *)array + gc_layout_of(array)->base_size - GC_HEADER_SIZE;
}

typedef void GcSlotFunction(void *context, void **slot);

// Calls `visit` for every reference slot of the object, null or not. It is always inlined, and `visit` with it.
__attribute__((always_inline)) static inline void gc_each_slot(void *object, GcSlotFunction *visit, void *context) {
    const GcLayout *layout = gc_layout_of(object);
    const uint32_t *offsets = layout->reference_offsets;
    uint32_t count = layout->reference_count;
    size_t stride = layout->component_size;
    if (!stride) {
        for (uint32_t i = 0; i < count; i++) visit(context, (void **)((char *)object + offsets[i]));
    } else if (count) {
        char *element = gc_elements_of(object);
        for (char *end = element + stride * (size_t)((GcArray *)object)->length; element < end; element += stride)
            for (uint32_t i = 0; i < count; i++) visit(context, (void **)(element + offsets[i]));
    }
}
