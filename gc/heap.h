// The heap's insides, shared by the files of gc/ and by nobody else.
//
// A heap is one range of address space, of which only the pages in use cost memory:
//
//   +--------+-------------+----------+----------+- - -+-------------------------------------------------+
//   | GcHeap | generations | region   | region   |     | side tables: regions, cards, starts, marks, ... |
//   +--------+-------------+----------+----------+- - -+-------------------------------------------------+
//
// Between collections:
// - All the objects of a region have one generation, and lie end to end from its start to its `top`.
// - A slot that refers to generation 0 from an older one lies on a dirty card. One that refers to generation 1 from
//   generation 2 lies on a card that is dirty or aged.
// - The mark bitmap is all zeroes.
//
// A `char *` named `start` or `at` is the address of an object's header, eight bytes before its reference.
#pragma once

#include "base/vector.h"
#include "gc/gc.h"

#define KILOBYTES(count) ((size_t)(count) << 10)
#define MEGABYTES(count) ((size_t)(count) << 20)

enum {
    REGION_SIZE = 1 << GC_REGION_SHIFT,
    CARD_SIZE = 1 << GC_CARD_SHIFT,
    WORD_SIZE = 8,
    BLOCK_SIZE = 64 * WORD_SIZE, // What one word of the mark bitmap covers.
    POISON = 0xDB,
    SPACE_FROZEN = GC_SPACE_COUNT,
};

static_assert((size_t)REGION_SIZE > GC_LARGE_OBJECT_SIZE, "a region holds any small object");

// A region's byte in the generation table. During a collection, a condemned region has the generation that its
// survivors are going to, so one load tells a tracer all that it needs about a reference.
enum { STATE_GENERATION = 3, STATE_MOVING = 0x40, STATE_CONDEMNED = 0x80 };

// Cards and handles are remembered alike. A dirty one was written since the last collection. An aged one was not, but
// refers to generation 1, so collections of generation 0 pass it by.
enum { REMEMBERED_DIRTY = GC_CARD_DIRTY, REMEMBERED_AGED = 2 };

// The low bits of a header's padding, during a collection.
enum {
    HEADER_FORWARDED = 1, // The whole header is the address of the object's copy, plus this.
    HEADER_AWAITED = 2,   // In place of the tag is the index of a dependent handle whose key this object is.
};

typedef uint64_t __attribute__((may_alias)) Word;

typedef struct Region {
    char *top;
    struct Region *head; // Itself, the first region of the large object that covers it, or NULL if it is free.
    struct Region *next; // In its generation's list, or in the order of a compaction.
    char *compacted_top;
    size_t live;     // Bytes marked.
    uint32_t span;   // How many regions a head stands for.
    uint8_t space;   // 0 to 2, GC_LARGE or SPACE_FROZEN.
    bool holds_one;  // Its one object may run on into the following regions.
    bool is_pinned;  // During a collection.
    bool is_written; // It may hold something other than zeroes, and so costs memory.
} Region;

typedef struct {
    Region *first, *last; // New objects go into the last.
} RegionList;

typedef struct {
    void *target, *dependent;
    uint32_t serial;    // The upper half of the `GcHandle` that names it.
    uint32_t next_free; // An index plus one.
    uint32_t displaced; // The header padding that this handle took the place of, while it awaits its key.
    uint8_t kind, remembered;
} Handle;

typedef struct {
    VECTOR(Handle) entries;
    VECTOR(uint32_t) dirty, aged;
    uint32_t first_free; // An index plus one.
    size_t count;
} HandleTable;

typedef VECTOR(void *) ObjectList;

typedef struct {
    ObjectList objects;
    int head;
    int older_than[GC_OLDEST]; // The entries before `older_than[g]` are of a generation older than g.
} FinalizerQueue;

typedef struct {
    ObjectList listed[GC_GENERATION_COUNT]; // Oldest entry first.
    FinalizerQueue queues[2];               // The ordinary finalizers, then those that run last.
    bool is_exiting;
} Finalization;

// What stress mode may still spend on work that grows with the heap, in bytes of heap.
typedef struct {
    size_t full_credit, verify_credit;
    size_t root_count; // At the last full collection.
} Stress;

struct GcHeap {
    GcMutator mutator;
    GcHost host;
    GcOptions options;
    Arena arena;
    size_t mapped_size;

    Region *regions;
    uint64_t *used_bits; // A bit for each region.
    uint32_t *dirty_cards, *aged_cards, *aged_end;
    uint16_t *starts;  // For each card: how many words before it some object starts.
    uint64_t *marks;   // A bit for each word of a live object.
    char **forwarding; // For each block: where compaction takes it.
    void **stack;      // Objects found but not yet scanned. It has room for all that the heap can hold.

    size_t first_region;                                             // Those before it hold this structure.
    size_t lowest_free;                                              // No region before it is free.
    size_t frontier;                                                 // No region from it on was ever used.
    size_t used_regions, idle_regions, limit_regions, grace_regions; // Idle: free, but written.
    RegionList lists[GC_GENERATION_COUNT]; // Generation 2 is never walked by its list, and keeps only `last` right.
    Region *frozen;
    char *window_end;    // Of the zeroed memory at `mutator.next`.
    bool nursery_is_new; // The last region of generation 0 came zeroed from the system.
    Region *promoted_region;
    char *promoted_start; // Where the last collection began to fill generation 1.

    HandleTable handles;
    Finalization finalization;
    Stress stress;
    GcStatistics statistics; // Generation 0 is counted only up to its last region's `top`.
    uint64_t allocated_bytes, created_nanoseconds;
    size_t pressure_added, pressure_budget;
    uint32_t hash_state;
    bool compact_large_once;
    char fault[200];
};

static_assert(sizeof(GcHeap) <= GC_GENERATION_TABLE_OFFSET, "the generation table follows the structure");

static inline size_t size_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t size_max(size_t a, size_t b) { return a > b ? a : b; }
static inline void *object_at(char *start) { return start + GC_HEADER_SIZE; }
static inline char *start_of(void *object) { return (char *)object - GC_HEADER_SIZE; }
static inline char *end_of(char *start) { return start + gc_size_of(object_at(start)); }
static inline int next_generation(int generation) { return generation < GC_OLDEST ? generation + 1 : GC_OLDEST; }

// ---- heap.c ----

size_t gc_committed_bytes(const GcHeap *heap);
size_t gc_total_size(const GcHeap *heap);

// ---- regions.c ----

static inline size_t region_index_at(const GcHeap *heap, const void *address) {
    return gc_offset_of(heap, address) >> GC_REGION_SHIFT;
}

static inline bool is_in_heap(const GcHeap *heap, const void *address) {
    return region_index_at(heap, address) < heap->mutator.region_count;
}

// The state of any address. NULL, like all that is outside the heap, is as old as can be and never condemned.
static inline uint8_t state_at(const GcHeap *heap, const void *address) {
    return is_in_heap(heap, address) ? gc_generation_table(heap)[region_index_at(heap, address)] : GC_OLDEST;
}

static inline Region *region_at(const GcHeap *heap, const void *address) {
    return &heap->regions[region_index_at(heap, address)];
}

static inline char *region_start(const GcHeap *heap, const Region *region) {
    return (char *)heap + ((size_t)(region - heap->regions) << GC_REGION_SHIFT);
}

static inline char *region_end(const GcHeap *heap, const Region *region) {
    return region_start(heap, region + region->span);
}

static inline uint8_t *region_state(const GcHeap *heap, const Region *region) {
    return &gc_generation_table(heap)[region - heap->regions];
}

static inline size_t regions_for(size_t size) { return align_up(size, REGION_SIZE) >> GC_REGION_SHIFT; }

// Records that an object starts at `start`, for the cards that begin in [start, end).
static inline void note_start(GcHeap *heap, const char *start, const char *end) {
    size_t from = gc_offset_of(heap, start), to = gc_offset_of(heap, end);
    for (size_t card = align_up(from, CARD_SIZE); card < to; card += CARD_SIZE)
        heap->starts[card >> GC_CARD_SHIFT] = (uint16_t)((card - from) / WORD_SIZE);
}

// Objects are small, and a call to `memmove` would cost more than the copy. The ranges may overlap if `to` is lower.
static inline void copy_object(char *to, const char *from, size_t size) {
    if (size > 16 * (size_t)WORD_SIZE) {
        memmove(to, from, size);
        return;
    }
    for (size_t i = 0; i < size; i += WORD_SIZE) *(Word *)(to + i) = *(const Word *)(from + i);
}

// Takes the lowest run of `count` free regions, whatever the limit, or returns NULL. Their contents are arbitrary,
// unless the first `zeroed_size` bytes are asked for.
Region *gc_region_take(GcHeap *heap, size_t count, int space, size_t zeroed_size);
bool gc_region_next_is_new(GcHeap *heap);  // Whether the next single region to be taken is all zeroes.
void gc_region_prepare_next(GcHeap *heap); // Has the system supply that region's pages now.
void gc_region_free(GcHeap *heap, Region *region);
void gc_region_assign(GcHeap *heap, Region *region, int space);
void gc_region_append(RegionList *list, Region *region);
Region *gc_region_after(const GcHeap *heap, const Region *region); // The next head by address; NULL gives the first.
void gc_release_idle_regions(GcHeap *heap, size_t kept_bytes);
void gc_release_pages(void *start, size_t size); // They read as zeroes afterwards.

#define REGION_EACH(region, heap)                                                                                      \
    for (Region *region = gc_region_after((heap), NULL); region; region = gc_region_after((heap), region))

void gc_poison(const GcHeap *heap, char *start, const char *end); // Under stress only.
void gc_fill_gap(GcHeap *heap, char *start, char *end);
char *gc_start_covering(const GcHeap *heap, const Region *region, const char *address); // Which is below `top`.
void *gc_resolve_interior(const GcHeap *heap, const void *interior);

// ---- allocate.c ----

void gc_count_nursery(GcHeap *heap); // Brings `top` and the statistics up to `mutator.next`.
void gc_close_nursery(GcHeap *heap);

// ---- cards.c ----

// Notes that a slot of generation 2 refers to generation 1.
static inline void age_card(GcHeap *heap, const void *slot) {
    size_t card = gc_offset_of(heap, slot) >> GC_CARD_SHIFT;
    if (heap->mutator.cards[card] & REMEMBERED_AGED) return;
    heap->mutator.cards[card] |= REMEMBERED_AGED;
    *heap->aged_end++ = (uint32_t)card;
}

void gc_dirty_aged_cards(GcHeap *heap);
void gc_clean_dirty_cards(GcHeap *heap);

// ---- collect.c, budgets.c, verify.c ----

void gc_collect_for(GcHeap *heap, GcReason reason, int generation, unsigned flags);
void gc_collect_for_stress(GcHeap *heap);

void gc_set_first_budgets(GcHeap *heap);
void gc_retune_budgets(GcHeap *heap, const GcEvent *event, size_t root_count);
static inline bool is_spent(const GcSpace *space) { return space->entered >= space->budget; }

void gc_verify_or_abort(GcHeap *heap, const char *when);
