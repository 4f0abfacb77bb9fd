// A generation is collected when the bytes that entered it reach its budget. Each collection sets the budgets of what
// it collected anew: the more survived, the longer until the next, since collecting what is alive gains nothing.
// The formulas are the CLR's, with one more term for generation 0. They count bytes and never time, so runs repeat.
#include "gc/heap.h"

typedef struct {
    size_t least, most;
    double low_growth, high_growth;
} BudgetRule;

static const BudgetRule rules[GC_SPACE_COUNT] = {
    [0] = {KILOBYTES(256), MEGABYTES(8), 9, 20},
    [1] = {MEGABYTES(2), MEGABYTES(12), 2, 7},
    [GC_OLDEST] = {MEGABYTES(10), SIZE_MAX, 1.2, 1.8},
    [GC_LARGE] = {MEGABYTES(2), SIZE_MAX, 1.25, 4.5},
};

enum {
    ALLOCATION_PER_WORK = 96, // Bytes that generation 0 is granted for each byte of work that it last cost.
    WORK_PER_ROOT = 16,       // Visiting a root costs about what copying this many bytes does.
    YOUNG_SHARE_OF_LIMIT = 8,
};

#define LEAST_PRESSURE_BUDGET MEGABYTES(4)

static void set_budget(GcHeap *heap, int space, double wanted) {
    size_t budget = size_min(size_max((size_t)wanted, rules[space].least), rules[space].most);
    if (space < GC_OLDEST) budget = size_min(budget, heap->statistics.limit / YOUNG_SHARE_OF_LIMIT);
    if (space == 0 && heap->options.gen0_budget) budget = heap->options.gen0_budget;
    heap->statistics.spaces[space].budget = budget;
}

void gc_set_first_budgets(GcHeap *heap) {
    for (int space = 0; space < GC_SPACE_COUNT; space++) set_budget(heap, space, 0);
    heap->pressure_budget = LEAST_PRESSURE_BUDGET;
}

static double growth_factor(const GcEvent *event, int space) {
    double low = rules[space].low_growth, high = rules[space].high_growth;
    size_t size = event->before[space].size;
    double survival = size ? (double)event->survived[space] / (double)size : 0;
    bool reaches_high = low * (1 - survival) >= high * (1 - survival * low);
    return reaches_high ? high : low * (1 - survival) / (1 - survival * low);
}

// A collection that came early has seen only part of the picture, and counts for that much.
static void retune(GcHeap *heap, const GcEvent *event, int space, double wanted) {
    set_budget(heap, space, wanted);
    const GcSpace *before = &event->before[space];
    double used = (double)before->entered / (double)before->budget;
    if (used >= 0.95) return;
    set_budget(heap, space, used * (double)heap->statistics.spaces[space].budget + (1 - used) * (double)before->budget);
}

static double greater(double a, double b) { return a > b ? a : b; }

void gc_retune_budgets(GcHeap *heap, const GcEvent *event, size_t root_count) {
    double survived = (double)event->survived[0];
    double work = survived + (event->generation == 0 ? (double)root_count * WORK_PER_ROOT : 0);
    retune(heap, event, 0, growth_factor(event, 0) * survived + ALLOCATION_PER_WORK * work);
    if (event->generation == 0) return;

    retune(heap, event, 1, growth_factor(event, 1) * (double)event->survived[1]);
    if (event->generation == 1) return;

    const GcSpace *spaces = heap->statistics.spaces;
    double old_growth = (growth_factor(event, GC_OLDEST) - 1) * (double)spaces[GC_OLDEST].size;
    double large_growth = (growth_factor(event, GC_LARGE) - 1) * (double)spaces[GC_LARGE].size;
    retune(heap, event, GC_OLDEST, old_growth);
    retune(heap, event, GC_LARGE, greater(greater(large_growth, (double)spaces[GC_LARGE].size / 4), old_growth));

    heap->pressure_added = 0;
    heap->pressure_budget = size_max(LEAST_PRESSURE_BUDGET, gc_total_size(heap) / 2);
}

static size_t add_saturating(size_t a, size_t b) { return a + size_min(b, SIZE_MAX - a); }

// What was added since the last full collection must also match what is left from before it, so that pressure which
// only grows costs a number of collections that is logarithmic.
void gc_add_memory_pressure(GcHeap *heap, size_t bytes) {
    size_t *pressure = &heap->statistics.memory_pressure;
    *pressure = add_saturating(*pressure, bytes);
    heap->pressure_added = add_saturating(heap->pressure_added, bytes);
    if (heap->pressure_added >= size_max(heap->pressure_budget, *pressure / 2))
        gc_collect_for(heap, GC_REASON_MEMORY_PRESSURE, GC_OLDEST, 0);
}

void gc_remove_memory_pressure(GcHeap *heap, size_t bytes) {
    heap->statistics.memory_pressure -= size_min(bytes, heap->statistics.memory_pressure);
}
