// The mark bitmap, and what marking hands on to compaction.
//
// The bitmap has a bit for each word of the heap. All the words of a live small object are marked, header included, so
// counting bits gives live bytes. A large object has only its first.
#pragma once

#include "gc/trace.h"

// The host reports its roots once, before anything has a new address, so they are kept until then.
typedef struct {
    void **slot;
    char *object;
    ptrdiff_t offset; // Of the slot's value from the object.
} Root;

typedef struct {
    Tracer tracer;
    void **stack_top;
    Arena arena;
    VECTOR(Root) roots;
} Marking;

static inline size_t block_at(const GcHeap *heap, const char *at) { return gc_offset_of(heap, at) / BLOCK_SIZE; }
static inline unsigned bit_at(const GcHeap *heap, const char *at) { return gc_offset_of(heap, at) / WORD_SIZE % 64; }

static inline bool is_marked(const GcHeap *heap, const char *at) {
    return heap->marks[block_at(heap, at)] >> bit_at(heap, at) & 1;
}

static inline void set_mark(GcHeap *heap, const char *at) {
    heap->marks[block_at(heap, at)] |= UINT64_C(1) << bit_at(heap, at);
}

static inline void clear_marks(GcHeap *heap, const Region *region) {
    char *start = region_start(heap, region);
    size_t size = region->holds_one ? BLOCK_SIZE : align_up((size_t)(region->top - start), BLOCK_SIZE);
    memset(&heap->marks[block_at(heap, start)], 0, size / BLOCK_SIZE * sizeof *heap->marks);
}

// Condemns every region that is not frozen, marks what is alive, and totals each region's `live`. The caller sets the
// tracer's `relocate`, and frees the arena.
void gc_mark(Marking *marking, GcHeap *heap, GcEvent *event);
