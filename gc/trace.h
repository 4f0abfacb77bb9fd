// A collection finds what is alive in one of two ways: by evacuating (generations 0 and 1) or by marking (all three).
// Roots, handles and finalization are the same for both, and are written once, against a `Tracer`.
//
// Handles and the finalization lists keep their old addresses until the end, when `relocate` is applied to each once.
#pragma once

#include "gc/heap.h"

typedef struct Tracer Tracer;
struct Tracer {
    GcVisitor visitor; // For the host's roots.
    GcHeap *heap;
    GcEvent *event;
    size_t root_count;

    // Those that take an object also take NULL, and objects that are not condemned, which count as alive.
    void (*pin)(Tracer *tracer, void *object); // Comes before anything else is kept.
    void (*keep)(Tracer *tracer, void *object);
    void (*keep_from_uncollected)(Tracer *tracer); // Keeps what the rest of the heap refers to.
    void (*drain)(Tracer *tracer);                 // Keeps all that can be reached from what is kept.
    bool (*is_alive)(Tracer *tracer, void *object);
    void *(*relocate)(Tracer *tracer, void *object);
};

// ---- collect.c: the order of the phases ----

void gc_trace(Tracer *tracer);

// ---- evacuate.c, mark.c, compact.c. The two collectors return how many roots the host reported. ----

bool gc_can_evacuate(const GcHeap *heap, int generation);
size_t gc_evacuate(GcHeap *heap, GcEvent *event);
size_t gc_mark_and_compact(GcHeap *heap, GcEvent *event, unsigned flags);

// ---- handles.c ----

void gc_handles_select(GcHeap *heap, int generation); // Picks those that the rest of these look at.
void gc_handles_pin(Tracer *tracer);
void gc_handles_keep_strong(Tracer *tracer);
void gc_handles_keep_dependents(Tracer *tracer);
void gc_handles_wake(Tracer *tracer, void *key); // `drain` calls it for each object that has HEADER_AWAITED.
void gc_handles_clear_dead(Tracer *tracer, GcHandleKind kind);
void gc_handles_relocate(Tracer *tracer);

// ---- finalization.c ----

void gc_finalization_list(GcHeap *heap, void *object);
void gc_finalization_keep_queued(Tracer *tracer);
void gc_finalization_queue_dead(Tracer *tracer);
void gc_finalization_relocate(Tracer *tracer);
