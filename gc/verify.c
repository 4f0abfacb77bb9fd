// The verifier checks the invariants of gc/heap.h against the whole heap. It first walks every region, noting in the
// mark bitmap where objects start, and then checks that every reference anywhere leads to one of those.
#include "gc/mark.h"

#include <stdarg.h>

typedef struct {
    GcVisitor visitor;
    GcHeap *heap;
    const void *holder; // The object whose slots are being checked.
    size_t sizes[SPACE_FROZEN + 1];
    bool has_failed;
} Verifier;

PRINTF_LIKE(2) static void fail(Verifier *verifier, const char *format, ...) {
    if (verifier->has_failed) return;
    verifier->has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verifier->heap->fault, sizeof verifier->heap->fault, format, arguments);
    va_end(arguments);
}

// ---- Objects ----

static bool has_plausible_layout(const GcHeap *heap, const void *object) {
    const GcLayout *layout = gc_layout_of(object);
    return layout && (uintptr_t)layout % _Alignof(GcLayout) == 0 && !is_in_heap(heap, layout);
}

static void check_starts(Verifier *verifier, const Region *region) {
    GcHeap *heap = verifier->heap;
    const char *first = region_start(heap, region);
    for (const char *card = first; card < region->top; card += CARD_SIZE) {
        const char *start = card - (size_t)heap->starts[gc_offset_of(heap, card) / CARD_SIZE] * WORD_SIZE;
        if (start < first || !is_marked(heap, start)) fail(verifier, "the card at %p has a wrong object start", card);
    }
}

static void find_objects(Verifier *verifier, const Region *region) {
    GcHeap *heap = verifier->heap;
    for (char *at = region_start(heap, region); at < region->top; at = end_of(at)) {
        void *object = object_at(at);
        size_t size = has_plausible_layout(heap, object) ? gc_size_of(object) : 0;
        if (size < GC_MINIMUM_OBJECT_SIZE || size % GC_ALIGNMENT || size > (size_t)(region->top - at)) {
            fail(verifier, "the object at %p has a wrong method table or length", object);
            return;
        }
        if (gc_header_of(object)->padding & (HEADER_FORWARDED | HEADER_AWAITED))
            fail(verifier, "the object at %p has a damaged header", object);
        set_mark(heap, at);
        if (!(gc_layout_of(object)->flags & GC_LAYOUT_FREE)) verifier->sizes[region->space] += size;
    }
    if (!region->holds_one) check_starts(verifier, region);
}

static void check_sizes(Verifier *verifier) {
    for (int space = 0; space < GC_SPACE_COUNT; space++) {
        size_t counted = verifier->heap->statistics.spaces[space].size;
        if (counted != verifier->sizes[space])
            fail(verifier, "space %d holds %zu bytes, but %zu were counted", space, verifier->sizes[space], counted);
    }
}

// ---- References ----

static bool is_reference(const GcHeap *heap, void *object) {
    if (!object) return true;
    if ((uintptr_t)object % GC_ALIGNMENT || !is_in_heap(heap, object) || !is_in_heap(heap, start_of(object)))
        return false;
    return is_marked(heap, start_of(object)) && !(gc_layout_of(object)->flags & GC_LAYOUT_FREE);
}

// Whether a card or a handle with these flags will be looked at by the next collection that could move the object.
static bool is_remembered(const GcHeap *heap, uint8_t flags, const void *object) {
    int generation = state_at(heap, object);
    return generation == GC_OLDEST || (flags & REMEMBERED_DIRTY) || (generation == 1 && (flags & REMEMBERED_AGED));
}

static inline void check_slot(void *context, void **slot) {
    Verifier *verifier = context;
    GcHeap *heap = verifier->heap;
    if (!*slot) return;
    ptrdiff_t offset = (char *)slot - (const char *)verifier->holder;
    if (!is_reference(heap, *slot))
        fail(verifier, "offset %td of the object at %p holds %p, which is no object", offset, verifier->holder, *slot);
    else if (state_at(heap, *slot) < state_at(heap, slot) &&
             !is_remembered(heap, heap->mutator.cards[gc_offset_of(heap, slot) / CARD_SIZE], *slot))
        fail(verifier, "offset %td of the object at %p was written without the barrier", offset, verifier->holder);
}

static void check_object(void *context, void *object) {
    ((Verifier *)context)->holder = object;
    gc_each_slot(object, check_slot, context);
}

static void check_root(GcVisitor *visitor, void **slot) {
    Verifier *verifier = (Verifier *)visitor;
    if (!is_reference(verifier->heap, *slot))
        fail(verifier, "the root at %p holds %p, which is no object", slot, *slot);
}

static void check_interior_root(GcVisitor *visitor, void **slot) {
    Verifier *verifier = (Verifier *)visitor;
    if (is_in_heap(verifier->heap, *slot) && !gc_resolve_interior(verifier->heap, *slot))
        fail(verifier, "the interior root at %p holds %p, which is in no object", slot, *slot);
}

static void check_handles(Verifier *verifier) {
    const GcHeap *heap = verifier->heap;
    for (int index = 0; index < heap->handles.entries.count; index++) {
        const Handle *entry = &heap->handles.entries.items[index];
        if (!is_reference(heap, entry->target) || !is_reference(heap, entry->dependent))
            fail(verifier, "handle %d holds something that is no object", index);
        else if (!is_remembered(heap, entry->remembered, entry->target) ||
                 !is_remembered(heap, entry->remembered, entry->dependent))
            fail(verifier, "handle %d holds a young object, but is not remembered", index);
    }
}

static void check_queued(void *context, void *object) {
    Verifier *verifier = context;
    if (!is_reference(verifier->heap, object))
        fail(verifier, "%p is queued for finalization, but is no object", object);
}

static void check_finalization(Verifier *verifier) {
    GcHeap *heap = verifier->heap;
    for (int generation = 0; generation <= GC_OLDEST; generation++)
        VECTOR_EACH (object, heap->finalization.listed[generation])
            if (!is_reference(heap, object) || state_at(heap, object) != generation)
                fail(verifier, "%p is listed for finalization, but is no object of generation %d", object, generation);
    gc_each_queued(heap, check_queued, verifier);
}

const char *gc_verify(GcHeap *heap) {
    Verifier verifier = {
        .visitor = {.visit = check_root, .visit_interior = check_interior_root, .generation = GC_OLDEST},
        .heap = heap,
    };
    gc_count_nursery(heap);
    REGION_EACH (region, heap) find_objects(&verifier, region);
    check_sizes(&verifier);
    if (!verifier.has_failed) { // Otherwise the heap cannot be walked.
        gc_each_object(heap, check_object, &verifier);
        heap->host.visit_roots(heap->host.context, &verifier.visitor);
        check_handles(&verifier);
        check_finalization(&verifier);
    }
    REGION_EACH (region, heap) clear_marks(heap, region);
    return verifier.has_failed ? heap->fault : NULL;
}

void gc_verify_or_abort(GcHeap *heap, const char *when) {
    const char *fault = gc_verify(heap);
    if (!fault) return;
    fprintf(stderr, "cslite: the heap is damaged %s a collection: %s\n", when, fault);
    abort();
}
