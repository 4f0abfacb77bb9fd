// The second half of a full collection: plan where the marked objects go, then move them and update every reference
// in a single pass. It needs no spare memory, since objects only slide down, in their order, over the dead.
//
// The objects that start in one block of 64 words move together. So the plan is one address for each block, and an
// object's new place is that address plus the marked words that precede it in the block:
//
//   block       | A A A . . . B B B B . . . C C C ...      marks: 1110001111000111...
//   moves to    | A A A B B B B C C C ...                  C goes to forwarding[block] + 7 words
//
// A region that does not move is swept: its gaps become fillers, and are not reused until it is compacted.
#include "gc/mark.h"

enum {
    COMPACTION_LEAST_FREE = 200000,
    COMPACTION_LEAST_PERCENT = 25,
    DENSE_SIZE = REGION_SIZE - REGION_SIZE / 32, // A region this full is not worth moving.
};

#define KEPT_TABLES_HEAP_SIZE MEGABYTES(32) // A larger heap gives the pages of its scratch tables back.

// ---- Reading the marks ----

// Without a flag for the processor, the built-in is a call into the compiler's library.
static inline size_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

static inline size_t live_bytes_before(const GcHeap *heap, const char *at) {
    return count_bits(heap->marks[block_at(heap, at)] & ((UINT64_C(1) << bit_at(heap, at)) - 1)) * WORD_SIZE;
}

// The first live object from `at` on, or `top`.
static inline char *next_live(const GcHeap *heap, char *at, char *top) {
    while (at < top) {
        uint64_t marks = heap->marks[block_at(heap, at)] >> bit_at(heap, at);
        if (LIKELY(marks & 1)) return at;
        if (marks) return at + (size_t)__builtin_ctzll(marks) * WORD_SIZE;
        at += (size_t)(64 - bit_at(heap, at)) * WORD_SIZE;
    }
    return top;
}

static inline char *planned_start(const GcHeap *heap, const char *start) {
    return heap->forwarding[block_at(heap, start)] + live_bytes_before(heap, start);
}

static void *relocate(Tracer *tracer, void *object) {
    if (!(state_at(tracer->heap, object) & STATE_MOVING)) return object;
    return object_at(planned_start(tracer->heap, start_of(object)));
}

// ---- Planning ----

static bool is_small(const Region *region) { return region->space <= GC_OLDEST; }

static void free_empty_regions(GcHeap *heap, GcEvent *event) {
    REGION_EACH (region, heap) {
        if (region->space == SPACE_FROZEN) continue;
        event->survived[region->space] += region->live;
        if (!region->live) gc_region_free(heap, region);
    }
}

// Whether what is to be generation 2 wastes enough. A region's unused end counts too, but for one that is still open.
static bool is_fragmented(const GcHeap *heap) {
    size_t capacity = 0, live = 0;
    REGION_EACH (region, heap) {
        if (!is_small(region) || region->space == 0) continue;
        capacity += REGION_SIZE;
        live += region->live;
    }
    size_t free = capacity - size_min(live + REGION_SIZE, capacity);
    return free >= COMPACTION_LEAST_FREE && free * 100 >= capacity * COMPACTION_LEAST_PERCENT;
}

// Plans to slide a region's objects to the end of `destination`, or of those after it. Returns the last one used.
static Region *plan_region(GcHeap *heap, const Region *region, Region *destination) {
    char *top = region->top;
    for (char *at = next_live(heap, region_start(heap, region), top); at < top;) {
        const char *first = at;
        size_t block = block_at(heap, first), size = 0;
        while (at < top && block_at(heap, at) == block) {
            char *end = end_of(at);
            size += (size_t)(end - at);
            at = next_live(heap, end, top);
        }
        if (size > (size_t)(region_end(heap, destination) - destination->compacted_top))
            destination = destination->next;
        heap->forwarding[block] = destination->compacted_top - live_bytes_before(heap, first);
        destination->compacted_top += size;
    }
    return destination;
}

static void plan_generation(GcHeap *heap, int generation) {
    RegionList moving = {0};
    Region *destination = NULL;
    REGION_EACH (region, heap) {
        if (!is_small(region) || next_generation(region->space) != generation) continue;
        if (region->is_pinned || region->live >= DENSE_SIZE) continue;
        *region_state(heap, region) |= STATE_MOVING;
        region->compacted_top = region_start(heap, region);
        gc_region_append(&moving, region);
        destination = plan_region(heap, region, destination ? destination : region);
    }
}

// A large object moves only into free regions below it, so no copy overwrites anything.
static void plan_large(GcHeap *heap) {
    REGION_EACH (region, heap) {
        if (region->space != GC_LARGE || region->is_pinned) continue;
        Region *destination = gc_region_take(heap, region->span, GC_LARGE, 0);
        if (!destination) continue;
        if (destination > region) {
            gc_region_free(heap, destination);
            continue;
        }
        char *start = region_start(heap, region);
        destination->holds_one = true;
        destination->top += region->live;
        heap->forwarding[block_at(heap, start)] = region_start(heap, destination);
        *region_state(heap, region) |= STATE_MOVING;
        region->compacted_top = start;
    }
}

// ---- Moving ----

typedef struct {
    GcHeap *heap;
    int generation; // That the object will have.
} Holder;

__attribute__((always_inline)) static inline void update_slot(void *context, void **slot) {
    const Holder *holder = context;
    void *object = *slot;
    if (!object) return;
    uint8_t state = state_at(holder->heap, object);
    if (state & STATE_MOVING) *slot = object_at(planned_start(holder->heap, start_of(object)));
    if ((state & STATE_GENERATION) < holder->generation) age_card(holder->heap, slot);
}

static Holder holder_of(GcHeap *heap, const Region *region) {
    return (Holder){heap, *region_state(heap, region) & STATE_GENERATION};
}

static void update_frozen(GcHeap *heap, const Region *region) {
    Holder holder = holder_of(heap, region);
    for (char *at = region_start(heap, region); at < region->top; at = end_of(at))
        gc_each_slot(object_at(at), update_slot, &holder);
}

static void move_region(GcHeap *heap, const Region *region) {
    Holder holder = holder_of(heap, region);
    char *top = region->top;
    for (char *at = next_live(heap, region_start(heap, region), top); at < top;) {
        size_t size = gc_size_of(object_at(at));
        char *start = planned_start(heap, at);
        if (start != at) copy_object(start, at, size);
        if (!region->holds_one) note_start(heap, start, start + size);
        gc_each_slot(object_at(start), update_slot, &holder);
        at = next_live(heap, at + size, top);
    }
}

static void sweep_region(GcHeap *heap, Region *region) {
    Holder holder = holder_of(heap, region);
    char *top = region->top, *end = region_start(heap, region);
    for (char *at = next_live(heap, end, top); at < top; at = next_live(heap, end, top)) {
        if (at != end) gc_fill_gap(heap, end, at);
        end = end_of(at);
        if (!region->holds_one) note_start(heap, at, end);
        gc_each_slot(object_at(at), update_slot, &holder);
    }
    region->compacted_top = end;
    if (is_small(region))
        heap->statistics.spaces[holder.generation].fragmented +=
            (size_t)(end - region_start(heap, region)) - region->live;
}

// Going up by address, a region's objects have all left before any from a later region arrive.
static void move_and_update(GcHeap *heap) {
    REGION_EACH (region, heap) {
        uint8_t state = *region_state(heap, region);
        if (region->space == SPACE_FROZEN)
            update_frozen(heap, region);
        else if (state & STATE_MOVING)
            move_region(heap, region);
        else if (state & STATE_CONDEMNED)
            sweep_region(heap, region);
    }
}

// ---- Afterwards ----

// Promotion carries on in the last region of a list, so that should be one with room.
static void list_region(GcHeap *heap, Region *region) {
    RegionList *list = &heap->lists[region->space];
    if (!list->last || region_end(heap, region) - region->top >= region_end(heap, list->last) - list->last->top) {
        gc_region_append(list, region);
    } else {
        region->next = list->first;
        list->first = region;
    }
}

static void promote_regions(GcHeap *heap) {
    memset(heap->lists, 0, sizeof heap->lists);
    REGION_EACH (region, heap) {
        if (!(*region_state(heap, region) & STATE_CONDEMNED)) continue;
        clear_marks(heap, region);
        if (region->compacted_top == region_start(heap, region)) {
            gc_region_free(heap, region);
            continue;
        }
        gc_poison(heap, region->compacted_top, region->top);
        region->top = region->compacted_top;
        gc_region_assign(heap, region, is_small(region) ? next_generation(region->space) : GC_LARGE);
        if (is_small(region)) list_region(heap, region);
    }
    heap->promoted_region = NULL;
}

static void count_survivors(GcHeap *heap, const GcEvent *event) {
    GcSpace *spaces = heap->statistics.spaces;
    spaces[1].size = spaces[1].entered = event->survived[0];
    spaces[GC_OLDEST].size = event->survived[1] + event->survived[GC_OLDEST];
    spaces[GC_LARGE].size = event->survived[GC_LARGE];
}

// The marks, the forwarding table and the stack lie together at the end of the mapping.
static void release_scratch_tables(GcHeap *heap) {
    gc_release_pages(heap->marks, heap->mapped_size - gc_offset_of(heap, heap->marks));
}

size_t gc_mark_and_compact(GcHeap *heap, GcEvent *event, unsigned flags) {
    bool is_large_heap = heap->used_regions * REGION_SIZE > KEPT_TABLES_HEAP_SIZE;
    gc_dirty_aged_cards(heap);
    gc_clean_dirty_cards(heap); // Updating the references finds out afresh which cards matter.

    Marking marking;
    gc_mark(&marking, heap, event);
    free_empty_regions(heap, event);

    event->compacted = (flags & GC_COLLECT_COMPACT) || is_fragmented(heap);
    plan_generation(heap, 1);
    if (event->compacted) plan_generation(heap, GC_OLDEST);
    if (flags & GC_COLLECT_COMPACT_LARGE) plan_large(heap);

    Tracer *tracer = &marking.tracer;
    tracer->relocate = relocate;
    VECTOR_EACH (root, marking.roots) *root.slot = (char *)relocate(tracer, root.object) + root.offset;
    gc_handles_relocate(tracer);
    gc_finalization_relocate(tracer);
    move_and_update(heap);

    promote_regions(heap);
    count_survivors(heap, event);
    if (is_large_heap) release_scratch_tables(heap);
    arena_free(&marking.arena);
    return tracer->root_count;
}
