// The finalization list and the f-reachable queue.
//
//   allocation --> list of its generation --found dead--> queue --gc_next_finalizable--> the finalizer thread
//                  (not a root)                           (a root)
//
// An entry is not an object: an object that is registered again has two. Suppressing only sets a header bit, which
// drops the next entry that meets it, on its way into the queue or out of it.
#include "gc/trace.h"

static bool has_finalizer(const void *object) { return gc_layout_of(object)->flags & GC_LAYOUT_FINALIZER; }

static bool take_skip_bit(void *object) {
    GcHeader *header = gc_header_of(object);
    bool was_set = header->word & GC_HEADER_SKIP_FINALIZER;
    header->word &= ~(uint32_t)GC_HEADER_SKIP_FINALIZER;
    return was_set;
}

void gc_finalization_list(GcHeap *heap, void *object) {
    VECTOR_PUSH(&heap->arena, &heap->finalization.listed[state_at(heap, object)], object);
}

void gc_suppress_finalize(void *object) {
    if (has_finalizer(object)) gc_header_of(object)->word |= GC_HEADER_SKIP_FINALIZER;
}

void gc_reregister_for_finalize(GcHeap *heap, void *object) {
    if (has_finalizer(object) && !take_skip_bit(object)) gc_finalization_list(heap, object);
}

// ---- The queue ----

#define QUEUE_EACH(queue, heap)                                                                                        \
    for (__auto_type queue = (heap)->finalization.queues;                                                              \
         queue < (heap)->finalization.queues + COUNT_OF((heap)->finalization.queues); queue++)

static void enqueue(GcHeap *heap, void *object) {
    bool runs_last = gc_layout_of(object)->flags & GC_LAYOUT_FINALIZE_LAST;
    VECTOR_PUSH(&heap->arena, &heap->finalization.queues[runs_last].objects, object);
}

// Closes up the entries that have left, once they are the greater part.
static void trim_queue(FinalizerQueue *queue) {
    int head = queue->head, remaining = queue->objects.count - head;
    if (head <= remaining) return;
    memmove(queue->objects.items, queue->objects.items + head, (size_t)remaining * sizeof(void *));
    queue->objects.count = remaining;
    queue->head = 0;
    for (int generation = 0; generation < GC_OLDEST; generation++)
        queue->older_than[generation] = queue->older_than[generation] > head ? queue->older_than[generation] - head : 0;
}

void *gc_next_finalizable(GcHeap *heap) {
    QUEUE_EACH (queue, heap) {
        while (queue->head < queue->objects.count) {
            void *object = queue->objects.items[queue->head++];
            trim_queue(queue);
            if (!take_skip_bit(object)) return object;
        }
    }
    return NULL;
}

size_t gc_pending_finalizers(const GcHeap *heap) {
    size_t count = 0;
    QUEUE_EACH (queue, heap) count += (size_t)(queue->objects.count - queue->head);
    return count;
}

void gc_queue_all_finalizers(GcHeap *heap) {
    if (heap->finalization.is_exiting) return;
    heap->finalization.is_exiting = true; // From now on the lists' entries only lapse.
    for (int generation = GC_OLDEST; generation >= 0; generation--) {
        const ObjectList *list = &heap->finalization.listed[generation];
        for (int i = list->count - 1; i >= 0; i--)
            if (has_finalizer(list->items[i])) enqueue(heap, list->items[i]);
    }
}

void gc_each_listed(GcHeap *heap, int generation, GcObjectFunction *visit, void *context) {
    VECTOR_EACH (object, heap->finalization.listed[generation])
        if (has_finalizer(object)) visit(context, object);
}

void gc_each_queued(GcHeap *heap, GcObjectFunction *visit, void *context) {
    QUEUE_EACH (queue, heap)
        for (int i = queue->head; i < queue->objects.count; i++) visit(context, queue->objects.items[i]);
}

// ---- During a collection ----

// A finalizer that blocks can leave a long queue, which young collections must not pay for.
static int first_condemned(const FinalizerQueue *queue, int generation) {
    bool skips = generation < GC_OLDEST && queue->older_than[generation] > queue->head;
    return skips ? queue->older_than[generation] : queue->head;
}

void gc_finalization_keep_queued(Tracer *tracer) {
    QUEUE_EACH (queue, tracer->heap)
        for (int i = first_condemned(queue, tracer->event->generation); i < queue->objects.count; i++)
            tracer->keep(tracer, queue->objects.items[i]);
}

static void retire_dead_entry(Tracer *tracer, void *object) {
    GcHeap *heap = tracer->heap;
    if (gc_layout_of(object)->flags & GC_LAYOUT_WEAK_REFERENCE) {
        GcHandle *handle = (GcHandle *)object + 1;
        gc_handle_free(heap, *handle);
        *handle = 0;
    }
    if (!has_finalizer(object) || heap->finalization.is_exiting || take_skip_bit(object)) return;
    enqueue(heap, object);
    tracer->event->finalizers_queued++;
}

// Keeps nothing alive yet: one finalizable object must not save another that it refers to from being finalized.
void gc_finalization_queue_dead(Tracer *tracer) {
    for (int generation = tracer->event->generation; generation >= 0; generation--) {
        ObjectList *list = &tracer->heap->finalization.listed[generation];
        for (int i = list->count - 1; i >= 0; i--) {
            if (tracer->is_alive(tracer, list->items[i])) continue;
            retire_dead_entry(tracer, list->items[i]);
            list->items[i] = NULL;
        }
    }
}

static void relocate_list(Tracer *tracer, int generation) {
    GcHeap *heap = tracer->heap;
    ObjectList *list = &heap->finalization.listed[generation];
    ObjectList *promoted = &heap->finalization.listed[next_generation(generation)];
    int count = list->count;
    list->count = 0; // Generation 2 is promoted into itself, and is never written ahead of where it is read.
    for (int i = 0; i < count; i++)
        if (list->items[i]) VECTOR_PUSH(&heap->arena, promoted, tracer->relocate(tracer, list->items[i]));
}

void gc_finalization_relocate(Tracer *tracer) {
    int collected = tracer->event->generation;
    for (int generation = collected; generation >= 0; generation--) relocate_list(tracer, generation);
    QUEUE_EACH (queue, tracer->heap) {
        for (int i = first_condemned(queue, collected); i < queue->objects.count; i++)
            queue->objects.items[i] = tracer->relocate(tracer, queue->objects.items[i]);
        if (collected > 0) queue->older_than[1] = queue->older_than[0];
        queue->older_than[0] = queue->objects.count;
    }
}
