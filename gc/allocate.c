// The slow path of allocation, which is where budgets and the heap limit start collections.
//
// Small objects are bumped into the last region of generation 0. It is zeroed a window at a time, just ahead of use,
// so that the memory is still in the nearest cache when the program writes to it:
//
//   region start              mutator.next       window_end                 region end
//   | objects ................| zeroes ..........| whatever was there ......|
#include "gc/trace.h"

enum {
    WINDOW_SIZE = 8192,
    GRACE_REGIONS = 8,
    STRESS_OFFSET_STEP = 136,
    STRESS_OFFSET_COUNT = 127,
};

static_assert((size_t)WINDOW_SIZE * 2 < GC_LARGE_OBJECT_SIZE, "a large object never passes the fast path");

static void count_allocation(GcHeap *heap, int space, size_t size) {
    heap->statistics.spaces[space].size += size;
    heap->statistics.spaces[space].entered += size;
    heap->allocated_bytes += size;
}

void gc_count_nursery(GcHeap *heap) {
    if (!heap->mutator.next) return;
    Region *region = heap->lists[0].last;
    count_allocation(heap, 0, (size_t)(heap->mutator.next - region->top));
    region->top = heap->mutator.next;
}

void gc_close_nursery(GcHeap *heap) {
    gc_count_nursery(heap);
    heap->mutator.next = heap->mutator.limit = heap->window_end = NULL;
}

static bool is_within_limit(const GcHeap *heap, size_t count) {
    return heap->used_regions + count <= heap->limit_regions + heap->grace_regions;
}

// Collects, as little as will do, until `count` more regions are within the limit.
static bool make_room(GcHeap *heap, size_t count) {
    if (count <= heap->limit_regions) {
        if (!is_within_limit(heap, count)) gc_collect_for(heap, GC_REASON_HEAP_LIMIT, 1, 0);
        if (!is_within_limit(heap, count)) gc_collect_for(heap, GC_REASON_HEAP_LIMIT, GC_OLDEST, GC_COLLECT_COMPACT);
        if (is_within_limit(heap, count)) return true;
    }
    heap->grace_regions = GRACE_REGIONS;
    return false;
}

// Under stress the nursery holds one object at a time. If each had the same address, a stale reference would go on
// looking valid, so each starts a little further in.
static void skip_for_stress(GcHeap *heap, Region *region) {
    size_t gap = STRESS_OFFSET_STEP * (1 + heap->statistics.collections[0] % STRESS_OFFSET_COUNT);
    gc_fill_gap(heap, region->top, region->top + gap);
    region->top += gap;
    heap->statistics.spaces[0].fragmented += gap;
}

static bool open_nursery_region(GcHeap *heap) {
    gc_close_nursery(heap);
    if (!make_room(heap, 1)) return false;
    heap->nursery_is_new = gc_region_next_is_new(heap);
    Region *region = gc_region_take(heap, 1, 0, 0);
    if (!region) return false;
    gc_region_append(&heap->lists[0], region);
    // Staying a region ahead also keeps page faults out of the next pause. A short script never gets this far.
    if (heap->statistics.collections[0]) gc_region_prepare_next(heap);
    if (heap->options.stress) skip_for_stress(heap, region);
    heap->mutator.next = heap->window_end = region->top;
    return true;
}

static size_t room_before(const GcHeap *heap, const char *end) {
    return (uintptr_t)end - (uintptr_t)heap->mutator.next;
}

static bool extend_window(GcHeap *heap, size_t size) {
    gc_count_nursery(heap);
    if (is_spent(&heap->statistics.spaces[0])) gc_collect_for(heap, GC_REASON_BUDGET, 0, 0);
    bool fits = heap->mutator.next && size <= room_before(heap, region_end(heap, heap->lists[0].last));
    if (!fits && !open_nursery_region(heap)) return false;

    char *next = heap->mutator.next;
    char *end = next + size_min(size + WINDOW_SIZE, room_before(heap, region_end(heap, heap->lists[0].last)));
    if (!heap->nursery_is_new) memset(heap->window_end, 0, (size_t)(end - heap->window_end));
    // The fast path records no starts, so this one serves the whole window.
    note_start(heap, next, end);
    heap->window_end = end;
    return true;
}

static char *allocate_small(GcHeap *heap, size_t size) {
    if (size > room_before(heap, heap->window_end) && !extend_window(heap, size)) return NULL;
    char *start = heap->mutator.next;
    heap->mutator.next += size;
    bool sees_every_allocation = heap->options.stress || heap->host.on_allocation;
    heap->mutator.limit = sees_every_allocation ? NULL : heap->window_end;
    return start;
}

static char *take_own_regions(GcHeap *heap, int space, size_t size) {
    Region *region = gc_region_take(heap, regions_for(size), space, size);
    if (!region) return NULL;
    region->holds_one = true;
    region->top += size;
    return region_start(heap, region);
}

static char *allocate_large(GcHeap *heap, size_t size) {
    if (is_spent(&heap->statistics.spaces[GC_LARGE])) gc_collect_for(heap, GC_REASON_LARGE_BUDGET, GC_OLDEST, 0);
    if (!make_room(heap, regions_for(size))) return NULL;
    char *start = take_own_regions(heap, GC_LARGE, size);
    if (!start) { // There are enough free regions, but not in a row.
        gc_collect_for(heap, GC_REASON_HEAP_LIMIT, GC_OLDEST, GC_COLLECT_COMPACT | GC_COLLECT_COMPACT_LARGE);
        start = take_own_regions(heap, GC_LARGE, size);
    }
    if (start) count_allocation(heap, GC_LARGE, size);
    return start;
}

static char *allocate_small_frozen(GcHeap *heap, size_t size) {
    if (!heap->frozen || size > (size_t)(region_end(heap, heap->frozen) - heap->frozen->top))
        heap->frozen = gc_region_take(heap, 1, SPACE_FROZEN, REGION_SIZE);
    if (!heap->frozen) return NULL;
    char *start = heap->frozen->top;
    heap->frozen->top += size;
    note_start(heap, start, start + size);
    return start;
}

static bool is_too_long(const GcLayout *layout, size_t length) {
    return length > (layout->flags & GC_LAYOUT_STRING ? GC_MAXIMUM_STRING_LENGTH : GC_MAXIMUM_ARRAY_LENGTH);
}

static bool is_large(const GcLayout *layout, size_t length) {
    if (layout->flags & GC_LAYOUT_STRING) return gc_size_for(layout, length) >= GC_LARGE_OBJECT_SIZE;
    return layout->base_size + length * layout->component_size >= GC_LARGE_OBJECT_SIZE;
}

static void *initialize(char *start, const GcLayout *layout, size_t length) {
    GcArray *object = object_at(start);
    object->layout = layout;
    if (layout->component_size) object->length = (int32_t)length;
    return object;
}

void *gc_allocate_array(GcHeap *heap, const GcLayout *layout, size_t length) {
    if (is_too_long(layout, length)) return NULL;
    if (heap->options.stress) gc_collect_for_stress(heap);
    size_t size = gc_size_for(layout, length);
    char *start = is_large(layout, length) ? allocate_large(heap, size) : allocate_small(heap, size);
    if (!start) return NULL;

    void *object = initialize(start, layout, length);
    if (layout->flags & GC_LAYOUT_LISTED) gc_finalization_list(heap, object);
    if (heap->host.on_allocation) heap->host.on_allocation(heap->host.context, object);
    return object;
}

void *gc_allocate(GcHeap *heap, const GcLayout *layout) { return gc_allocate_array(heap, layout, 0); }

void *gc_allocate_frozen(GcHeap *heap, const GcLayout *layout, size_t length) {
    if (is_too_long(layout, length)) return NULL;
    size_t size = gc_size_for(layout, length);
    char *start =
        is_large(layout, length) ? take_own_regions(heap, SPACE_FROZEN, size) : allocate_small_frozen(heap, size);
    if (!start) return NULL;
    heap->statistics.frozen_size += size;
    return initialize(start, layout, length);
}
