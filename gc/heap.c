// Creating a heap: how much it may use, and the one mapping that holds it. Also what it can say about itself.
#include "gc/heap.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define SMALLEST_LIMIT MEGABYTES(1)
#define PROGRAM_RANGE MEGABYTES(96) // For the executable, its code and its other memory.
#define SMALLEST_RANGE MEGABYTES(4)
#define LARGEST_RANGE MEGABYTES(512 * 1024) // A card's index has 32 bits.

static uint64_t clock_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t gc_age_nanoseconds(const GcHeap *heap) { return clock_nanoseconds() - heap->created_nanoseconds; }

// The number in a control group's file, or SIZE_MAX if there is none.
static size_t read_memory_limit(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return SIZE_MAX;
    char text[32] = {0};
    size_t limit = read(file, text, sizeof text - 1) > 0 ? strtoull(text, NULL, 10) : 0;
    close(file);
    return limit ? limit : SIZE_MAX;
}

static size_t default_limit(void) {
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    memory = size_min(memory, read_memory_limit("/sys/fs/cgroup/memory.max"));
    memory = size_min(memory, read_memory_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes"));
    return memory / 4 * 3;
}

// Twice the limit leaves room to evacuate into, and for the holes between large objects. Under `ulimit -v`, the range
// and its side tables together take about half of what the program itself leaves.
static size_t wanted_range(size_t limit) {
    size_t range = size_min(limit, LARGEST_RANGE / 2) * 2 + SMALLEST_RANGE;
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) != 0) return range;
    size_t spare = address_space.rlim_cur - size_min(address_space.rlim_cur, PROGRAM_RANGE);
    return size_min(range, size_max(spare / 8 * 3, SMALLEST_RANGE));
}

typedef struct {
    size_t regions, used_bits, cards, dirty_cards, aged_cards, starts, marks, forwarding, stack, end;
} TableOffsets;

static size_t place_table(size_t *end, size_t size) {
    size_t offset = *end;
    *end = align_up(offset + size, KILOBYTES(64));
    return offset;
}

static TableOffsets place_tables(size_t range) {
    size_t regions = range / REGION_SIZE, cards = range / CARD_SIZE, blocks = range / BLOCK_SIZE;
    TableOffsets at = {.end = range};
    at.regions = place_table(&at.end, regions * sizeof(Region));
    at.used_bits = place_table(&at.end, regions / 8 + sizeof(uint64_t));
    at.cards = place_table(&at.end, cards);
    at.dirty_cards = place_table(&at.end, cards * sizeof(uint32_t));
    at.aged_cards = place_table(&at.end, cards * sizeof(uint32_t));
    at.starts = place_table(&at.end, cards * sizeof(uint16_t));
    at.marks = place_table(&at.end, blocks * sizeof(uint64_t));
    at.forwarding = place_table(&at.end, blocks * sizeof(char *));
    at.stack = place_table(&at.end, range / GC_MINIMUM_OBJECT_SIZE * sizeof(void *));
    return at;
}

static GcHeap *map_heap(size_t range) {
    TableOffsets at = place_tables(range);
    char *base = mmap(NULL, at.end, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) return NULL;

    GcHeap *heap = (GcHeap *)base;
    heap->mapped_size = at.end;
    heap->mutator.region_count = range / REGION_SIZE;
    heap->mutator.cards = (uint8_t *)(base + at.cards);
    heap->mutator.dirty_end = heap->dirty_cards = (uint32_t *)(base + at.dirty_cards);
    heap->aged_end = heap->aged_cards = (uint32_t *)(base + at.aged_cards);
    heap->regions = (Region *)(base + at.regions);
    heap->used_bits = (uint64_t *)(base + at.used_bits);
    heap->starts = (uint16_t *)(base + at.starts);
    heap->marks = (uint64_t *)(base + at.marks);
    heap->forwarding = (char **)(base + at.forwarding);
    heap->stack = (void **)(base + at.stack);
    heap->first_region = regions_for(GC_GENERATION_TABLE_OFFSET + heap->mutator.region_count);
    heap->lowest_free = heap->frontier = heap->first_region;
    return heap;
}

GcHeap *gc_create(GcHost host, GcOptions options) {
    size_t limit = size_max(options.heap_limit ? options.heap_limit : default_limit(), SMALLEST_LIMIT);
    GcHeap *heap = NULL;
    for (size_t range = wanted_range(limit); !heap && range >= SMALLEST_RANGE; range /= 2)
        heap = map_heap(align_up(range, REGION_SIZE));
    if (!heap) return NULL;

    heap->host = host;
    heap->options = options;
    heap->limit_regions = size_min(limit / REGION_SIZE, heap->mutator.region_count / 8 * 5);
    heap->statistics.limit = heap->limit_regions * REGION_SIZE;
    heap->hash_state = 0x2545F491;
    heap->created_nanoseconds = clock_nanoseconds();
    gc_set_first_budgets(heap);
    return heap;
}

void gc_destroy(GcHeap *heap) {
    arena_free(&heap->arena);
    munmap(heap, heap->mapped_size);
}

int gc_generation_of(const GcHeap *heap, const void *object) {
    if (!is_in_heap(heap, object) || region_at(heap, object)->space == SPACE_FROZEN) return GC_FROZEN;
    return state_at(heap, object);
}

static uint32_t next_hash(GcHeap *heap) {
    uint32_t state = heap->hash_state; // Marsaglia's xorshift.
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    heap->hash_state = state;
    return state & GC_HEADER_HASH_MASK;
}

int32_t gc_identity_hash(GcHeap *heap, void *object) {
    GcHeader *header = gc_header_of(object);
    while (!(header->word & GC_HEADER_HASH_MASK)) header->word |= GC_HEADER_HAS_HASH | next_hash(heap);
    return (int32_t)(header->word & GC_HEADER_HASH_MASK);
}

size_t gc_committed_bytes(const GcHeap *heap) { return (heap->used_regions + heap->idle_regions) * REGION_SIZE; }

size_t gc_total_size(const GcHeap *heap) {
    size_t size = 0;
    for (int space = 0; space < GC_SPACE_COUNT; space++) size += heap->statistics.spaces[space].size;
    return size;
}

static size_t uncounted_bytes(const GcHeap *heap) {
    return heap->mutator.next ? (size_t)(heap->mutator.next - heap->lists[0].last->top) : 0;
}

uint64_t gc_allocated_bytes(const GcHeap *heap) { return heap->allocated_bytes + uncounted_bytes(heap); }

GcStatistics gc_statistics(const GcHeap *heap) {
    GcStatistics statistics = heap->statistics;
    size_t uncounted = uncounted_bytes(heap);
    statistics.spaces[0].size += uncounted;
    statistics.spaces[0].entered += uncounted;
    statistics.size = gc_total_size(heap) + uncounted;
    statistics.committed = gc_committed_bytes(heap);
    statistics.handle_count = heap->handles.count;
    return statistics;
}
