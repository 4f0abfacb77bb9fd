// The heap: precise, moving, and in three generations, after the CLR's. docs/gc.md explains how it works.
// It knows of its host only object layouts (gc/object.h) and the callbacks of `GcHost`.
//
// The host's side of the bargain:
// - A function marked "may collect" can move any object. Only references that `visit_roots` reports are updated.
// - Every store of a reference that might land in an object or in static storage passes the barrier.
// - One OS thread uses a heap at a time.
// Nothing that the collector decides depends on the clock or on where the system put the heap, so runs repeat exactly.
#pragma once

#include "gc/object.h"

#include <stdio.h>

typedef struct GcHeap GcHeap;

enum {
    GC_OLDEST = 2,
    GC_GENERATION_COUNT = 3,
    GC_LARGE = 3,          // The large object heap, in arrays that have a row for it after the three generations.
    GC_SPACE_COUNT = 4,    // The length of those arrays.
    GC_FROZEN = INT32_MAX, // The generation of what is never collected.
};

// ---- The host ----

// Receives the host's roots. Reporting a slot twice is harmless.
typedef struct GcVisitor GcVisitor;
struct GcVisitor {
    // The slot holds NULL or a reference to an object.
    void (*visit)(GcVisitor *visitor, void **slot);
    // The slot holds any address: outside the heap, inside an object, or just past the end of one.
    void (*visit_interior)(GcVisitor *visitor, void **slot);
    // The oldest generation of interest. Every survivor moves up, so the host may skip slots (keep a watermark):
    // - for 0, those not written since any collection;
    // - for 1, those that could have been skipped for 0 when a collection of 1 or 2 came, and not written since.
    int generation;
    // True exactly once for each collection. When false, the heap is only being looked at: leave watermarks alone.
    bool is_collecting;
};

static inline void gc_visit(GcVisitor *visitor, void **slot) { visitor->visit(visitor, slot); }
static inline void gc_visit_interior(GcVisitor *visitor, void **slot) { visitor->visit_interior(visitor, slot); }

typedef enum {
#define GC_REASON(name, text) GC_REASON_##name,
#include "gc/reasons.def"
#undef GC_REASON
} GcReason;

typedef struct {
    size_t size;       // Bytes of objects, dead or alive.
    size_t fragmented; // Bytes of gaps between them.
    size_t entered;    // Bytes allocated or promoted into it since it was last collected.
    size_t budget;     // It is collected once `entered` reaches this.
} GcSpace;

// What one collection did.
typedef struct {
    uint64_t index; // From 1.
    int generation;
    GcReason reason;
    bool compacted; // False if generation 2 was swept.
    GcSpace before[GC_SPACE_COUNT], after[GC_SPACE_COUNT];
    size_t survived[GC_SPACE_COUNT]; // Bytes, by where they were before; 0 for what was not collected.
    size_t committed;                // Bytes of memory that the heap holds afterwards.
    size_t finalizers_queued, finalizers_pending, pinned_objects;
    uint64_t start_nanoseconds, pause_nanoseconds; // The start counts from the heap's creation.
} GcEvent;

// No callback may allocate or collect. Only `visit_roots` is required.
typedef struct {
    void (*visit_roots)(void *context, GcVisitor *visitor);
    // Follows each collection, with the heap in order. The place to wake the finalizer thread.
    void (*on_collection)(void *context, const GcEvent *event);
    // Sees each new collectable object, with its layout and length set. While it is set, `gc_try_allocate` always
    // fails.
    void (*on_allocation)(void *context, void *object);
    void *context;
} GcHost;

// Zeroed options are the defaults.
typedef struct {
    size_t heap_limit;  // By default, three quarters of the machine's or the container's memory.
    size_t gen0_budget; // Fixes the budget, which otherwise learns.
    bool stress;        // Collect at every allocation, rotating the generation, and poison what was freed.
    bool verify;        // Check the heap around collections; a fault ends the process with a message.
    FILE *log;          // Gets a line for each collection.
} GcOptions;

// Returns NULL if the system has no address space to give.
GcHeap *gc_create(GcHost host, GcOptions options);
void gc_destroy(GcHeap *heap);

// ---- What the inline paths read ----

enum { GC_REGION_SHIFT = 17, GC_CARD_SHIFT = 8, GC_CARD_DIRTY = 1, GC_GENERATION_TABLE_OFFSET = 3072 };

// A heap begins with this, and lies at the start of its own address range: an address minus the heap's is an offset
// into that range. A byte for each region, its generation, follows at GC_GENERATION_TABLE_OFFSET.
typedef struct {
    char *next, *limit; // Zeroed memory for new objects. `next` is where a header goes.
    size_t region_count;
    uint8_t *cards;
    uint32_t *dirty_end; // Of the list of dirty cards, which has room for them all.
} GcMutator;

static inline GcMutator *gc_mutator(GcHeap *heap) { return (GcMutator *)heap; }
static inline size_t gc_offset_of(const GcHeap *heap, const void *at) { return (uintptr_t)at - (uintptr_t)heap; }
static inline uint8_t *gc_generation_table(const GcHeap *heap) { return (uint8_t *)heap + GC_GENERATION_TABLE_OFFSET; }

// ---- Allocation ----

// The fast path. Never collects; on NULL, call `gc_allocate` or `gc_allocate_array`. The layout has no flag of
// GC_LAYOUT_LISTED. `size` is its `base_size`, or `gc_size_for` a length that the caller then stores in the object.
static inline void *gc_try_allocate(GcHeap *heap, const GcLayout *layout, size_t size) {
    GcMutator *mutator = gc_mutator(heap);
    char *start = mutator->next;
    if (UNLIKELY((uintptr_t)start + size > (uintptr_t)mutator->limit)) return NULL;
    mutator->next = start + size;
    const GcLayout **object = (const GcLayout **)(start + GC_HEADER_SIZE);
    *object = layout;
    return object;
}

// These return a zeroed object, listed for finalization if its layout asks, and may collect. They return NULL when
// memory is out or the length is past its limit. After memory has run out, a megabyte more is allowed, so that the
// host can build an exception; a script can use that up too, so keep one ready made.
void *gc_allocate(GcHeap *heap, const GcLayout *layout);
void *gc_allocate_array(GcHeap *heap, const GcLayout *layout, size_t length); // Or a string. Stores the length.

// A zeroed object that never moves or dies, of generation GC_FROZEN: a literal, a `Type`, or a type's static fields,
// described by a layout of their own (the first is at offset 8). Its references are roots, and are written through the
// barrier, so a young collection pays only for those that changed. `length` is 0 for an instance. Never collects, and
// returns NULL only when address space is out.
void *gc_allocate_frozen(GcHeap *heap, const GcLayout *layout, size_t length);

// ---- The write barrier ----

static inline void gc_dirty_card(GcHeap *heap, const void *slot) {
    GcMutator *mutator = gc_mutator(heap);
    size_t card = gc_offset_of(heap, slot) >> GC_CARD_SHIFT;
    if (mutator->cards[card] & GC_CARD_DIRTY) return;
    mutator->cards[card] |= GC_CARD_DIRTY;
    *mutator->dirty_end++ = (uint32_t)card;
}

// Notes that `value` was stored at `slot`, which may be anywhere: in an object, on a stack, in C's memory.
static inline void gc_barrier(GcHeap *heap, void *const *slot, const void *value) {
    const uint8_t *generations = gc_generation_table(heap);
    size_t region_count = gc_mutator(heap)->region_count;
    size_t from = gc_offset_of(heap, slot) >> GC_REGION_SHIFT;
    if (from >= region_count || LIKELY(generations[from] == 0)) return;
    size_t to = gc_offset_of(heap, value) >> GC_REGION_SHIFT;
    if (to < region_count && generations[to] < generations[from]) gc_dirty_card(heap, slot);
}

static inline void gc_store(GcHeap *heap, void **slot, void *value) {
    *slot = value;
    gc_barrier(heap, slot, value);
}

// The barrier for bytes already written, anywhere, some of which are references: a struct, or a run of elements.
void gc_barrier_range(GcHeap *heap, const void *start, size_t size);
// `memmove`, then `gc_barrier_range`. Clearing needs no barrier.
void gc_move(GcHeap *heap, void *to, const void *from, size_t size);

// ---- Collection ----

typedef enum {
    GC_COLLECT_COMPACT = 1 << 0,       // Compact generation 2 however little it is fragmented.
    GC_COLLECT_COMPACT_LARGE = 1 << 1, // If this is a full collection, compact the large object heap too.
    GC_COLLECT_OPTIMIZED = 1 << 2,     // Do nothing unless most of the generation's budget is spent.
    GC_COLLECT_AGGRESSIVE = 1 << 3,    // Compact everything, and give all free memory back to the system.
} GcCollectFlag;

// Collects `generation` (more than 2 means 2) and those younger, and an older one too if its budget is spent.
void gc_collect(GcHeap *heap, int generation, unsigned flags);

// `GCSettings.LargeObjectHeapCompactionMode`: the next full collection compacts large objects, and resets this.
void gc_set_compact_large_once(GcHeap *heap, bool compact);
bool gc_compacts_large_once(const GcHeap *heap);

// Memory that objects hold outside the heap. Adding may collect.
void gc_add_memory_pressure(GcHeap *heap, size_t bytes);
void gc_remove_memory_pressure(GcHeap *heap, size_t bytes);

// ---- Objects ----

int gc_generation_of(const GcHeap *heap, const void *object); // 0 to 2 (a large object: 2), or GC_FROZEN.
int32_t gc_identity_hash(GcHeap *heap, void *object);         // Positive, from a fixed sequence, kept in the header.

// ---- Handles ----

// Never 0. A handle that was freed stays invalid, even once its place is reused. The functions below take any number:
// an invalid one reads as NULL and ignores writes.
typedef uint64_t GcHandle;

typedef enum { // The first four have the values of `GCHandleType`.
    GC_HANDLE_WEAK_SHORT,
    GC_HANDLE_WEAK_LONG,
    GC_HANDLE_STRONG,
    GC_HANDLE_PINNED,
    GC_HANDLE_DEPENDENT, // Holds its target as a long weak handle does, and its dependent for as long as that lives.
    GC_HANDLE_INVALID,
} GcHandleKind;

GcHandle gc_handle_create(GcHeap *heap, GcHandleKind kind, void *target); // Never collects. 0 if the table is full.
void gc_handle_free(GcHeap *heap, GcHandle handle);
GcHandleKind gc_handle_kind(const GcHeap *heap, GcHandle handle);
void *gc_handle_target(const GcHeap *heap, GcHandle handle);
void gc_handle_set_target(GcHeap *heap, GcHandle handle, void *target);
void *gc_handle_dependent(const GcHeap *heap, GcHandle handle);
void gc_handle_set_dependent(GcHeap *heap, GcHandle handle, void *dependent);

// ---- Finalization ----

// Both ignore an object that has no finalizer. Neither collects.
void gc_suppress_finalize(void *object);
void gc_reregister_for_finalize(GcHeap *heap, void *object);

// Takes the next object off the f-reachable queue, or returns NULL. The caller roots it and runs its finalizer.
void *gc_next_finalizable(GcHeap *heap);
size_t gc_pending_finalizers(const GcHeap *heap); // Counts entries that will turn out to be suppressed.

// Begins the exit pass: queues everything listed, dead or alive, behind what is queued already. The oldest generation
// goes first, the newest object first within each, and GC_LAYOUT_FINALIZE_LAST after all others. Whatever is listed
// from now on is never queued.
void gc_queue_all_finalizers(GcHeap *heap);

// ---- Statistics ----

typedef struct {
    GcSpace spaces[GC_SPACE_COUNT];
    uint64_t collections[GC_GENERATION_COUNT]; // A collection counts for its generation and each younger one.
    uint64_t pause_nanoseconds;
    size_t size; // Of all four spaces: `GC.GetTotalMemory`.
    size_t frozen_size, committed, limit, memory_pressure, handle_count;
    GcEvent last, last_young, last_full; // Zeroed until there has been one.
} GcStatistics;

GcStatistics gc_statistics(const GcHeap *heap);
uint64_t gc_allocated_bytes(const GcHeap *heap); // Ever, exactly, and cheap enough to read at each thread switch.
uint64_t gc_age_nanoseconds(const GcHeap *heap);

const char *gc_reason_text(GcReason reason);
void gc_print_event(const GcEvent *event, FILE *stream); // The line of `--gc-log`.

// ---- Inspection. None of it collects, and no callback may allocate. ----

typedef struct {
    char *start, *top, *end; // Objects fill [start, top).
    int space;               // 0 to 2, GC_LARGE or GC_FROZEN.
} GcRegionInfo;

typedef void GcObjectFunction(void *context, void *object);

// Both go in order of address. The objects include frozen ones, and the fillers marked GC_LAYOUT_FREE, whose layout is
// no method table.
void gc_each_region(GcHeap *heap, void (*visit)(void *context, const GcRegionInfo *region), void *context);
void gc_each_object(GcHeap *heap, GcObjectFunction *visit, void *context);

// During `on_collection`: the objects that have just survived their first collection.
void gc_each_promoted(GcHeap *heap, GcObjectFunction *visit, void *context);

// These take any address at all.
bool gc_find_region(GcHeap *heap, const void *address, GcRegionInfo *region);
bool gc_is_object(GcHeap *heap, const void *address);
void *gc_object_containing(GcHeap *heap, const void *interior); // As `visit_interior` understands it, or NULL.

void gc_each_handle(GcHeap *heap, void (*visit)(void *context, GcHandle handle), void *context);
void gc_each_listed(GcHeap *heap, int generation, GcObjectFunction *visit, void *context); // The finalization list.
void gc_each_queued(GcHeap *heap, GcObjectFunction *visit, void *context); // The f-reachable queue, in running order.

// Checks every object, reference, root, handle and card. Returns NULL, or a description of the first fault.
const char *gc_verify(GcHeap *heap);
