// One collection from start to finish: which generation it takes, the order of its phases, and its record.
#include "gc/trace.h"

enum {
    OPTIMIZED_PERCENT = 70, // How much of a budget must be spent for an optimized request to be granted.
    STRESS_GEN1_PERIOD = 3,
    STRESS_FULL_PERIOD = 7,
    STRESS_FULL_CREDIT = 4096,
    STRESS_VERIFY_CREDIT = 8192,
    STRESS_BYTES_PER_ROOT = 32,
};

#define MOST_KEPT_IDLE MEGABYTES(32)

// The order is the CLR's, and programs can see it.
void gc_trace(Tracer *tracer) {
    GcHeap *heap = tracer->heap;
    tracer->visitor.generation = tracer->event->generation;
    tracer->visitor.is_collecting = true;
    gc_handles_select(heap, tracer->event->generation);

    // What the program can reach.
    gc_handles_pin(tracer);
    heap->host.visit_roots(heap->host.context, &tracer->visitor);
    gc_finalization_keep_queued(tracer);
    gc_handles_keep_strong(tracer);
    tracer->keep_from_uncollected(tracer);
    gc_handles_keep_dependents(tracer);
    tracer->drain(tracer);
    gc_handles_clear_dead(tracer, GC_HANDLE_WEAK_SHORT);

    // What only finalizers can reach.
    gc_finalization_queue_dead(tracer);
    gc_finalization_keep_queued(tracer);
    tracer->drain(tracer);
    gc_handles_clear_dead(tracer, GC_HANDLE_WEAK_LONG);
    gc_handles_clear_dead(tracer, GC_HANDLE_DEPENDENT);
}

static int choose_generation(const GcHeap *heap, int generation) {
    for (int older = generation + 1; older <= GC_OLDEST; older++)
        if (is_spent(&heap->statistics.spaces[older])) generation = older;
    return generation < GC_OLDEST && gc_can_evacuate(heap, generation) ? generation : GC_OLDEST;
}

// Under stress, work that grows with the heap is rationed, or a program's time would be the square of its size. Each
// allocation earns some credit, and the work is done when there is enough to pay for it.
static bool can_afford(const GcHeap *heap, size_t *credit) {
    size_t cost = gc_total_size(heap) + heap->statistics.frozen_size + heap->stress.root_count * STRESS_BYTES_PER_ROOT;
    if (*credit < cost) return false;
    *credit = 0;
    return true;
}

static bool should_verify(GcHeap *heap, GcReason reason) {
    return heap->options.verify && (reason != GC_REASON_STRESS || can_afford(heap, &heap->stress.verify_credit));
}

// Memory that the program is about to use again is not worth a system call and a page fault.
static size_t idle_bytes_to_keep(const GcHeap *heap, const GcEvent *event, unsigned flags) {
    if (flags & GC_COLLECT_AGGRESSIVE) return 0;
    const GcSpace *spaces = heap->statistics.spaces;
    size_t bytes = spaces[0].budget + spaces[1].budget;
    if (event->reason == GC_REASON_BUDGET) bytes += spaces[GC_OLDEST].budget;
    if (event->reason == GC_REASON_LARGE_BUDGET) bytes += event->before[GC_LARGE].entered;
    return size_min(bytes, MOST_KEPT_IDLE);
}

static void empty_condemned_spaces(GcHeap *heap, int generation) {
    GcSpace *spaces = heap->statistics.spaces;
    for (int space = 0; space <= (generation == GC_OLDEST ? GC_LARGE : generation); space++)
        spaces[space] = (GcSpace){.budget = spaces[space].budget};
}

static void collect_young(GcHeap *heap, GcEvent *event) { gc_retune_budgets(heap, event, gc_evacuate(heap, event)); }

static void collect_all(GcHeap *heap, GcEvent *event, unsigned flags) {
    if (heap->compact_large_once || (flags & GC_COLLECT_AGGRESSIVE))
        flags |= GC_COLLECT_COMPACT | GC_COLLECT_COMPACT_LARGE;
    heap->compact_large_once = false;
    heap->stress.root_count = gc_mark_and_compact(heap, event, flags);
    gc_retune_budgets(heap, event, heap->stress.root_count);
    gc_release_idle_regions(heap, idle_bytes_to_keep(heap, event, flags));
}

static void record(GcHeap *heap, GcEvent *event) {
    GcStatistics *statistics = &heap->statistics;
    memcpy(event->after, statistics->spaces, sizeof event->after);
    event->committed = gc_committed_bytes(heap);
    event->finalizers_pending = gc_pending_finalizers(heap);
    event->pause_nanoseconds = gc_age_nanoseconds(heap) - event->start_nanoseconds;

    for (int generation = 0; generation <= event->generation; generation++) statistics->collections[generation]++;
    statistics->pause_nanoseconds += event->pause_nanoseconds;
    statistics->last = *event;
    *(event->generation == GC_OLDEST ? &statistics->last_full : &statistics->last_young) = *event;
}

void gc_collect_for(GcHeap *heap, GcReason reason, int generation, unsigned flags) {
    gc_close_nursery(heap);
    bool verifies = should_verify(heap, reason);
    if (verifies) gc_verify_or_abort(heap, "before");

    GcEvent event = {
        .index = heap->statistics.collections[0] + 1,
        .generation = choose_generation(heap, generation),
        .reason = reason,
        .start_nanoseconds = gc_age_nanoseconds(heap),
    };
    memcpy(event.before, heap->statistics.spaces, sizeof event.before);
    empty_condemned_spaces(heap, event.generation);
    if (event.generation == GC_OLDEST)
        collect_all(heap, &event, flags);
    else
        collect_young(heap, &event);
    if (heap->used_regions + heap->grace_regions / 2 <= heap->limit_regions) heap->grace_regions = 0;
    record(heap, &event);

    if (verifies) gc_verify_or_abort(heap, "after");
    if (heap->options.log) gc_print_event(&event, heap->options.log);
    if (heap->host.on_collection) heap->host.on_collection(heap->host.context, &event);
}

void gc_collect_for_stress(GcHeap *heap) {
    heap->stress.full_credit += STRESS_FULL_CREDIT;
    heap->stress.verify_credit += STRESS_VERIFY_CREDIT;
    const uint64_t *counts = heap->statistics.collections;
    int generation = (counts[0] + 1) % STRESS_GEN1_PERIOD == 0;
    if ((counts[0] + 1) % STRESS_FULL_PERIOD == 0 && can_afford(heap, &heap->stress.full_credit))
        generation = GC_OLDEST;
    gc_collect_for(heap, GC_REASON_STRESS, generation, counts[GC_OLDEST] % 2 ? 0 : GC_COLLECT_COMPACT);
}

static bool is_mostly_spent(const GcSpace *space) { return space->entered >= space->budget / 100 * OPTIMIZED_PERCENT; }

static bool is_worth_collecting(GcHeap *heap, int generation) {
    gc_count_nursery(heap);
    const GcSpace *spaces = heap->statistics.spaces;
    return is_mostly_spent(&spaces[generation]) || (generation == GC_OLDEST && is_mostly_spent(&spaces[GC_LARGE]));
}

void gc_collect(GcHeap *heap, int generation, unsigned flags) {
    if (generation > GC_OLDEST) generation = GC_OLDEST;
    if ((flags & GC_COLLECT_OPTIMIZED) && !is_worth_collecting(heap, generation)) return;
    gc_collect_for(heap, GC_REASON_INDUCED, generation, flags);
}

void gc_set_compact_large_once(GcHeap *heap, bool compact) { heap->compact_large_once = compact; }
bool gc_compacts_large_once(const GcHeap *heap) { return heap->compact_large_once; }
