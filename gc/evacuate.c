// A young collection copies each survivor into the next generation, leaves the copy's address in the old header, and
// frees the condemned regions whole. It never looks at a dead object, so it costs what the survivors cost.
//
// A pinned object is forwarded to itself. Its neighbours leave as usual, and its region is promoted around it.
#include "gc/trace.h"

enum { CARD_PREFETCH_DISTANCE = 8 };

typedef struct {
    char *next, *limit;
} Destination;

typedef struct {
    void *object;
    uint64_t header; // What the forwarding address overwrote.
} Pin;

typedef struct {
    Tracer tracer;
    void **stack_top;
    Destination destinations[GC_GENERATION_COUNT]; // By the generation that they fill.
    RegionList condemned[GC_OLDEST];
    Arena arena;
    VECTOR(Pin) pins;
} Evacuation;

static Evacuation *evacuation_of(Tracer *tracer) { return (Evacuation *)tracer; }
static Word *header_word(void *object) { return (Word *)start_of(object); }

// ---- Where survivors go ----

static void count_survivors(Evacuation *evacuation, int generation, size_t size) {
    GcSpace *space = &evacuation->tracer.heap->statistics.spaces[generation];
    space->size += size;
    space->entered += size;
    evacuation->tracer.event->survived[generation - 1] += size;
}

static void open_destination(Evacuation *evacuation, int generation) {
    GcHeap *heap = evacuation->tracer.heap;
    Region *region = heap->lists[generation].last;
    if (region) evacuation->destinations[generation] = (Destination){region->top, region_end(heap, region)};
}

static void close_destination(Evacuation *evacuation, int generation) {
    Region *region = evacuation->tracer.heap->lists[generation].last;
    if (!region) return;
    char *next = evacuation->destinations[generation].next;
    count_survivors(evacuation, generation, (size_t)(next - region->top));
    region->top = next;
}

__attribute__((noinline)) static void renew_destination(Evacuation *evacuation, int generation) {
    GcHeap *heap = evacuation->tracer.heap;
    close_destination(evacuation, generation);
    if (heap->lists[generation].last) gc_region_prepare_next(heap);
    gc_region_append(&heap->lists[generation], gc_region_take(heap, 1, generation, 0));
    open_destination(evacuation, generation);
}

// Any two regions filled in a row hold more than one region's worth, so twice the condemned size is always enough.
bool gc_can_evacuate(const GcHeap *heap, int generation) {
    const GcSpace *spaces = heap->statistics.spaces;
    size_t condemned = spaces[0].size + (generation > 0 ? spaces[1].size : 0);
    size_t needed = 2 * (regions_for(condemned) + GC_OLDEST);
    return heap->first_region + heap->used_regions + needed <= heap->mutator.region_count;
}

// ---- Copying ----

// Returns the new address of a condemned object.
__attribute__((always_inline)) static inline void *evacuate(Evacuation *evacuation, GcHeap *heap, void *object,
                                                            int generation) {
    uint64_t header = *header_word(object);
    if (header & HEADER_FORWARDED) return (void *)(header - HEADER_FORWARDED);

    bool needs_scan = gc_layout_of(object)->reference_count || (header & HEADER_AWAITED);
    size_t size = gc_size_of(object);
    Destination *destination = &evacuation->destinations[generation];
    if (UNLIKELY(size > (uintptr_t)destination->limit - (uintptr_t)destination->next))
        renew_destination(evacuation, generation);
    char *start = destination->next;
    destination->next = start + size;
    copy_object(start, start_of(object), size);
    note_start(heap, start, start + size);

    void *copy = object_at(start);
    *header_word(object) = (uintptr_t)copy | HEADER_FORWARDED;
    if (needs_scan) *evacuation->stack_top++ = copy;
    return copy;
}

// The object whose slots are being scanned.
typedef struct {
    Evacuation *evacuation;
    GcHeap *heap;
    int generation;
} Holder;

static inline Holder holder_of(Evacuation *evacuation, GcHeap *heap, const void *object) {
    return (Holder){evacuation, heap, gc_generation_table(heap)[region_index_at(heap, object)] & STATE_GENERATION};
}

__attribute__((always_inline)) static inline void scan_slot(void *context, void **slot) {
    const Holder *holder = context;
    void *object = *slot;
    if (!object) return;
    uint8_t state = state_at(holder->heap, object);
    int generation = state & STATE_GENERATION;
    if (state & STATE_CONDEMNED) *slot = evacuate(holder->evacuation, holder->heap, object, generation);
    if (generation < holder->generation) age_card(holder->heap, slot);
}

static void drain(Tracer *tracer) {
    Evacuation *evacuation = evacuation_of(tracer);
    GcHeap *heap = tracer->heap;
    while (evacuation->stack_top > heap->stack) {
        void *object = *--evacuation->stack_top;
        if (UNLIKELY(*header_word(object) & HEADER_AWAITED)) gc_handles_wake(tracer, object);
        Holder holder = holder_of(evacuation, heap, object);
        gc_each_slot(object, scan_slot, &holder);
    }
}

// ---- Cards ----

// Scans the elements that overlap [from, to), so that a card costs the same however long its array is.
static void scan_elements(Holder *holder, void *array, const char *from, const char *to) {
    const GcLayout *layout = gc_layout_of(array);
    size_t stride = layout->component_size;
    char *element = gc_elements_of(array);
    const char *end = element + stride * (size_t)((GcArray *)array)->length;
    if (from > element) element += (size_t)(from - element) / stride * stride;
    for (; element < end && element < to; element += stride)
        for (uint32_t i = 0; i < layout->reference_count; i++)
            scan_slot(holder, (void **)(element + layout->reference_offsets[i]));
}

static void scan_card(Evacuation *evacuation, const char *card) {
    GcHeap *heap = evacuation->tracer.heap;
    const Region *region = region_at(heap, card)->head;
    if ((state_at(heap, card) & STATE_CONDEMNED) || card >= region->top) return;
    const char *end = card + CARD_SIZE < region->top ? card + CARD_SIZE : region->top;
    Holder holder = holder_of(evacuation, heap, card);
    for (char *at = gc_start_covering(heap, region, card); at < end; at = end_of(at)) {
        void *object = object_at(at);
        const GcLayout *layout = gc_layout_of(object);
        if (!layout->component_size)
            gc_each_slot(object, scan_slot, &holder);
        else if (layout->reference_count)
            scan_elements(&holder, object, card, end);
    }
}

static void prefetch_card(const GcHeap *heap, size_t card) {
    __builtin_prefetch(&heap->starts[card]);
    for (size_t line = 0; line < CARD_SIZE; line += 64) __builtin_prefetch((char *)heap + card * CARD_SIZE + line);
}

static void scan_dirty_cards(Tracer *tracer) {
    GcHeap *heap = tracer->heap;
    if (tracer->event->generation > 0) gc_dirty_aged_cards(heap);
    const uint32_t *end = heap->mutator.dirty_end;
    for (const uint32_t *card = heap->dirty_cards; card < end; card++) {
        if (end - card > CARD_PREFETCH_DISTANCE) prefetch_card(heap, card[CARD_PREFETCH_DISTANCE]);
        scan_card(evacuation_of(tracer), (char *)heap + (size_t)*card * CARD_SIZE);
    }
    gc_clean_dirty_cards(heap);
}

// ---- The rest of the tracer ----

static void *relocate(Tracer *tracer, void *object) {
    uint8_t state = state_at(tracer->heap, object);
    if (!(state & STATE_CONDEMNED)) return object;
    return evacuate(evacuation_of(tracer), tracer->heap, object, state & STATE_GENERATION);
}

static void keep(Tracer *tracer, void *object) { relocate(tracer, object); }

static bool is_alive(Tracer *tracer, void *object) {
    return !(state_at(tracer->heap, object) & STATE_CONDEMNED) || (*header_word(object) & HEADER_FORWARDED);
}

static void visit(GcVisitor *visitor, void **slot) {
    Tracer *tracer = (Tracer *)visitor;
    tracer->root_count++;
    *slot = relocate(tracer, *slot);
}

static void visit_interior(GcVisitor *visitor, void **slot) {
    Tracer *tracer = (Tracer *)visitor;
    tracer->root_count++;
    if (!(state_at(tracer->heap, (void *)((uintptr_t)*slot - 1)) & STATE_CONDEMNED)) return;
    char *object = gc_resolve_interior(tracer->heap, *slot);
    if (object) *slot = (char *)relocate(tracer, object) + ((char *)*slot - object);
}

// ---- Pins ----

static void pin(Tracer *tracer, void *object) {
    if (is_alive(tracer, object)) return;
    Evacuation *evacuation = evacuation_of(tracer);
    VECTOR_PUSH(&evacuation->arena, &evacuation->pins, (Pin){object, *header_word(object)});
    *header_word(object) = (uintptr_t)object | HEADER_FORWARDED;
    *evacuation->stack_top++ = object;
}

static int compare_pins(const void *first, const void *second) {
    const char *a = ((const Pin *)first)->object, *b = ((const Pin *)second)->object;
    return (a > b) - (a < b);
}

// Empties each pinned region, then puts its pinned objects back in order of address, with fillers between them.
static void rebuild_pinned_regions(Evacuation *evacuation) {
    GcHeap *heap = evacuation->tracer.heap;
    if (!evacuation->pins.count) return;
    qsort(evacuation->pins.items, (size_t)evacuation->pins.count, sizeof(Pin), compare_pins);
    VECTOR_EACH (pinned, evacuation->pins) {
        Region *region = region_at(heap, pinned.object);
        if (!region->is_pinned) region->top = region_start(heap, region);
        region->is_pinned = true;

        char *start = start_of(pinned.object), *end = end_of(start);
        int generation = region->space + 1;
        *header_word(pinned.object) = pinned.header;
        heap->statistics.spaces[generation].fragmented += (size_t)(start - region->top);
        count_survivors(evacuation, generation, (size_t)(end - start));
        gc_fill_gap(heap, region->top, start);
        note_start(heap, start, end);
        region->top = end;
    }
}

// ---- The collection ----

static void condemn(Evacuation *evacuation, int generation) {
    GcHeap *heap = evacuation->tracer.heap;
    evacuation->condemned[generation] = heap->lists[generation];
    heap->lists[generation] = (RegionList){0};
    for (Region *region = evacuation->condemned[generation].first; region; region = region->next)
        *region_state(heap, region) = (uint8_t)(STATE_CONDEMNED | (generation + 1));
}

static void free_condemned(Evacuation *evacuation, int generation) {
    GcHeap *heap = evacuation->tracer.heap;
    for (Region *region = evacuation->condemned[generation].first, *next; region; region = next) {
        next = region->next;
        if (region->is_pinned) {
            gc_poison(heap, region->top, region_end(heap, region));
            gc_region_assign(heap, region, generation + 1);
            gc_region_append(&heap->lists[generation + 1], region);
        } else {
            gc_region_free(heap, region);
        }
    }
}

size_t gc_evacuate(GcHeap *heap, GcEvent *event) {
    Evacuation evacuation = {
        .tracer = {.visitor = {.visit = visit, .visit_interior = visit_interior},
                   .heap = heap,
                   .event = event,
                   .pin = pin,
                   .keep = keep,
                   .keep_from_uncollected = scan_dirty_cards,
                   .drain = drain,
                   .is_alive = is_alive,
                   .relocate = relocate},
        .stack_top = heap->stack,
    };
    for (int generation = 0; generation <= event->generation; generation++) condemn(&evacuation, generation);
    for (int generation = 1; generation <= GC_OLDEST; generation++) open_destination(&evacuation, generation);
    heap->promoted_region = heap->lists[1].last;
    heap->promoted_start = evacuation.destinations[1].next;

    gc_trace(&evacuation.tracer);
    gc_handles_relocate(&evacuation.tracer);
    gc_finalization_relocate(&evacuation.tracer);

    for (int generation = 1; generation <= GC_OLDEST; generation++) close_destination(&evacuation, generation);
    rebuild_pinned_regions(&evacuation);
    for (int generation = 0; generation <= event->generation; generation++) free_condemned(&evacuation, generation);
    arena_free(&evacuation.arena);
    event->compacted = true;
    return evacuation.tracer.root_count;
}
