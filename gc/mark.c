// Marking, the first half of a full collection. It moves nothing, and uses an explicit stack, so that a list of any
// length is safe.
#include "gc/mark.h"

static Marking *marking_of(Tracer *tracer) { return (Marking *)tracer; }

typedef struct {
    GcHeap *heap;
    void **top;
} MarkStack;

// Finding an object touches only the bitmap. The object itself is fetched while it waits on the stack.
__attribute__((always_inline)) static inline void mark_slot(void *context, void **slot) {
    MarkStack *stack = context;
    void *object = *slot;
    if (!object || !(state_at(stack->heap, object) & STATE_CONDEMNED)) return;
    if (is_marked(stack->heap, start_of(object))) return;
    set_mark(stack->heap, start_of(object));
    __builtin_prefetch(object);
    *stack->top++ = object;
}

static void keep(Tracer *tracer, void *object) {
    MarkStack stack = {tracer->heap, marking_of(tracer)->stack_top};
    mark_slot(&stack, &object);
    marking_of(tracer)->stack_top = stack.top;
}

static inline void mark_words(GcHeap *heap, const char *start, size_t size) {
    uint64_t *marks = &heap->marks[block_at(heap, start)];
    size_t first = bit_at(heap, start), end = first + size / WORD_SIZE;
    for (; end > 64; end -= 64, first = 0) *marks++ |= UINT64_MAX << first;
    *marks |= (UINT64_MAX << first) & (UINT64_MAX >> (64 - end));
}

static void drain(Tracer *tracer) {
    Marking *marking = marking_of(tracer);
    GcHeap *heap = tracer->heap;
    MarkStack stack = {heap, marking->stack_top};
    while (stack.top > heap->stack) {
        void *object = *--stack.top;
        if (UNLIKELY(gc_header_of(object)->padding & HEADER_AWAITED)) {
            marking->stack_top = stack.top;
            gc_handles_wake(tracer, object);
            stack.top = marking->stack_top;
        }
        Region *region = region_at(heap, object);
        size_t size = gc_size_of(object);
        region->live += size;
        if (!region->holds_one) mark_words(heap, start_of(object), size);
        gc_each_slot(object, mark_slot, &stack);
    }
    marking->stack_top = stack.top;
}

static void keep_from_frozen(Tracer *tracer) {
    GcHeap *heap = tracer->heap;
    MarkStack stack = {heap, marking_of(tracer)->stack_top};
    REGION_EACH (region, heap) {
        if (region->space != SPACE_FROZEN) continue;
        for (char *at = region_start(heap, region); at < region->top; at = end_of(at))
            gc_each_slot(object_at(at), mark_slot, &stack);
    }
    marking_of(tracer)->stack_top = stack.top;
}

static bool is_condemned(const Tracer *tracer, void *object) {
    return state_at(tracer->heap, object) & STATE_CONDEMNED;
}

static bool is_alive(Tracer *tracer, void *object) {
    return !is_condemned(tracer, object) || is_marked(tracer->heap, start_of(object));
}

static void pin(Tracer *tracer, void *object) {
    if (is_condemned(tracer, object)) region_at(tracer->heap, object)->is_pinned = true;
    keep(tracer, object);
}

static void add_root(Marking *marking, void **slot, char *object) {
    marking->tracer.root_count++;
    if (!is_condemned(&marking->tracer, object)) return;
    VECTOR_PUSH(&marking->arena, &marking->roots, (Root){slot, object, (char *)*slot - object});
    keep(&marking->tracer, object);
}

static void visit(GcVisitor *visitor, void **slot) { add_root((Marking *)visitor, slot, *slot); }

static void visit_interior(GcVisitor *visitor, void **slot) {
    Marking *marking = (Marking *)visitor;
    add_root(marking, slot, gc_resolve_interior(marking->tracer.heap, *slot));
}

void gc_mark(Marking *marking, GcHeap *heap, GcEvent *event) {
    *marking = (Marking){
        .tracer = {.visitor = {.visit = visit, .visit_interior = visit_interior},
                   .heap = heap,
                   .event = event,
                   .pin = pin,
                   .keep = keep,
                   .keep_from_uncollected = keep_from_frozen,
                   .drain = drain,
                   .is_alive = is_alive},
        .stack_top = heap->stack,
    };
    REGION_EACH (region, heap)
        if (region->space != SPACE_FROZEN)
            *region_state(heap, region) = (uint8_t)(STATE_CONDEMNED | next_generation(region->space));
    gc_trace(&marking->tracer);
}
