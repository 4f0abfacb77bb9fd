// Regions: taking and freeing them, giving their memory back, and finding the objects in them.
// The lowest free region is always taken first. That keeps the heap dense, and the nursery in memory that is cached.
#include "gc/heap.h"

#include <sys/mman.h>

// A gap looks like an array of bytes, so that a region can be walked without knowing of gaps.
static const GcLayout free_layout = {.base_size = GC_ARRAY_BASE_SIZE, .component_size = 1, .flags = GC_LAYOUT_FREE};

static size_t next_free_index(const GcHeap *heap, size_t index) {
    while (index < heap->frontier) {
        uint64_t free_bits = ~heap->used_bits[index / 64] >> (index % 64);
        if (free_bits) return index + (size_t)__builtin_ctzll(free_bits);
        index = align_up(index + 1, 64);
    }
    return index;
}

static size_t lowest_free_index(GcHeap *heap) { return heap->lowest_free = next_free_index(heap, heap->lowest_free); }

static Region *find_free_run(GcHeap *heap, size_t count) {
    size_t first = lowest_free_index(heap), length = 0;
    while (first + count <= heap->mutator.region_count) {
        if (length == count || first + length >= heap->frontier) return &heap->regions[first];
        if (heap->regions[first + length].head) {
            first = next_free_index(heap, first + length);
            length = 0;
        } else {
            length++;
        }
    }
    return NULL;
}

bool gc_region_next_is_new(GcHeap *heap) {
    Region *region = find_free_run(heap, 1);
    return region && !region->is_written;
}

// One system call costs less than a fault for each page. If it fails, the pages come by faults after all.
void gc_region_prepare_next(GcHeap *heap) {
    Region *region = find_free_run(heap, 1);
    if (!region || region->is_written) return;
    madvise(region_start(heap, region), REGION_SIZE, MADV_POPULATE_WRITE);
    region->is_written = true;
    heap->idle_regions++;
    heap->frontier = size_max(heap->frontier, (size_t)(region - heap->regions) + 1);
}

void gc_region_assign(GcHeap *heap, Region *region, int space) {
    region->space = (uint8_t)space;
    region->is_pinned = false;
    region->live = 0;
    memset(region_state(heap, region), space < GC_OLDEST ? space : GC_OLDEST, region->span);
}

Region *gc_region_take(GcHeap *heap, size_t count, int space, size_t zeroed_size) {
    Region *head = find_free_run(heap, count);
    if (!head) return NULL;
    size_t first = (size_t)(head - heap->regions);
    for (size_t i = 0; i < count; i++) {
        if (head[i].is_written) {
            heap->idle_regions--;
            size_t offset = i * REGION_SIZE;
            if (offset < zeroed_size)
                memset(region_start(heap, head + i), 0, size_min(REGION_SIZE, zeroed_size - offset));
        }
        head[i] = (Region){.head = head, .is_written = true};
        heap->used_bits[(first + i) / 64] |= UINT64_C(1) << ((first + i) % 64);
    }
    heap->used_regions += count;
    heap->frontier = size_max(heap->frontier, first + count);
    head->top = region_start(heap, head);
    head->span = (uint32_t)count;
    gc_region_assign(heap, head, space);
    return head;
}

void gc_region_free(GcHeap *heap, Region *region) {
    gc_poison(heap, region_start(heap, region), region->top);
    size_t first = (size_t)(region - heap->regions), count = region->span;
    memset(region_state(heap, region), 0, count);
    for (size_t index = first; index < first + count; index++) {
        heap->regions[index] = (Region){.is_written = true};
        heap->used_bits[index / 64] &= ~(UINT64_C(1) << (index % 64));
    }
    heap->used_regions -= count;
    heap->idle_regions += count;
    heap->lowest_free = size_min(heap->lowest_free, first);
}

void gc_region_append(RegionList *list, Region *region) {
    region->next = NULL;
    *(list->last ? &list->last->next : &list->first) = region;
    list->last = region;
}

Region *gc_region_after(const GcHeap *heap, const Region *region) {
    Region *next = heap->regions + (region ? (size_t)(region - heap->regions) + 1 : heap->first_region);
    for (; next < heap->regions + heap->frontier; next++)
        if (next->head == next) return next;
    return NULL;
}

void gc_release_pages(void *start, size_t size) {
    if (madvise(start, size, MADV_DONTNEED) != 0) memset(start, 0, size);
}

static bool is_idle(const Region *region) { return !region->head && region->is_written; }

// The highest go first, since the lowest are the next to be taken.
void gc_release_idle_regions(GcHeap *heap, size_t kept_bytes) {
    size_t kept = regions_for(kept_bytes);
    Region *region = heap->regions + heap->frontier;
    while (heap->idle_regions > kept) {
        while (!is_idle(region - 1)) region--;
        Region *end = region;
        for (; heap->idle_regions > kept && is_idle(region - 1); heap->idle_regions--) (--region)->is_written = false;
        gc_release_pages(region_start(heap, region), (size_t)(end - region) * REGION_SIZE);
    }
}

void gc_poison(const GcHeap *heap, char *start, const char *end) {
    if (heap->options.stress && start < end) memset(start, POISON, (size_t)(end - start));
}

void gc_fill_gap(GcHeap *heap, char *start, char *end) {
    if (start == end) return;
    gc_poison(heap, start, end);
    GcArray *filler = object_at(start);
    *gc_header_of(filler) = (GcHeader){0};
    *filler = (GcArray){.layout = &free_layout, .length = (int32_t)(end - start - GC_ARRAY_BASE_SIZE)};
    note_start(heap, start, end);
}

char *gc_start_covering(const GcHeap *heap, const Region *region, const char *address) {
    if (region->holds_one) return region_start(heap, region);
    size_t card = gc_offset_of(heap, address) >> GC_CARD_SHIFT;
    char *start = (char *)heap + card * CARD_SIZE - (size_t)heap->starts[card] * WORD_SIZE;
    for (char *end = end_of(start); end <= address; end = end_of(end)) start = end;
    return start;
}

// The address just past an array's last element is also that of the next object's header. No interior reference points
// at a header, so the byte before the address always belongs to the right object.
void *gc_resolve_interior(const GcHeap *heap, const void *interior) {
    const char *address = (const char *)((uintptr_t)interior - 1);
    if (!is_in_heap(heap, address)) return NULL;
    const Region *region = region_at(heap, address)->head;
    if (!region || address >= region->top) return NULL;
    void *object = object_at(gc_start_covering(heap, region, address));
    return gc_layout_of(object) == &free_layout ? NULL : object;
}
