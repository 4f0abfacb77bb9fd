// Handles: references that the heap keeps for its host, strong or weak. They are remembered as cards are, so a young
// collection looks only at those that may refer to something young.
#include "gc/trace.h"

enum { MAXIMUM_HANDLES = 1 << 28 }; // An index must fit where a tag does.

static Handle *find(const GcHeap *heap, GcHandle handle) {
    uint32_t index = (uint32_t)handle;
    if (index >= (uint32_t)heap->handles.entries.count) return NULL;
    Handle *entry = &heap->handles.entries.items[index];
    return entry->serial == handle >> 32 && entry->kind != GC_HANDLE_INVALID ? entry : NULL;
}

static GcHandle name_handle(const Handle *entry, uint32_t index) { return (GcHandle)entry->serial << 32 | index; }

static void make_dirty(GcHeap *heap, uint32_t index) {
    Handle *entry = &heap->handles.entries.items[index];
    if (entry->remembered & REMEMBERED_DIRTY) return;
    entry->remembered |= REMEMBERED_DIRTY;
    VECTOR_PUSH(&heap->arena, &heap->handles.dirty, index);
}

GcHandle gc_handle_create(GcHeap *heap, GcHandleKind kind, void *target) {
    HandleTable *table = &heap->handles;
    if (!table->first_free) {
        if (table->entries.count == MAXIMUM_HANDLES) return 0;
        VECTOR_PUSH(&heap->arena, &table->entries, (Handle){0});
        table->first_free = (uint32_t)table->entries.count;
    }
    uint32_t index = table->first_free - 1;
    Handle *entry = &table->entries.items[index];
    table->first_free = entry->next_free;
    table->count++;
    entry->serial = entry->serial % INT32_MAX + 1;
    entry->kind = (uint8_t)kind;
    entry->target = target;
    make_dirty(heap, index);
    return name_handle(entry, index);
}

void gc_handle_free(GcHeap *heap, GcHandle handle) {
    Handle *entry = find(heap, handle);
    if (!entry) return;
    entry->kind = GC_HANDLE_INVALID;
    entry->target = entry->dependent = NULL;
    entry->next_free = heap->handles.first_free;
    heap->handles.first_free = (uint32_t)handle + 1;
    heap->handles.count--;
}

GcHandleKind gc_handle_kind(const GcHeap *heap, GcHandle handle) {
    const Handle *entry = find(heap, handle);
    return entry ? (GcHandleKind)entry->kind : GC_HANDLE_INVALID;
}

void *gc_handle_target(const GcHeap *heap, GcHandle handle) {
    const Handle *entry = find(heap, handle);
    return entry ? entry->target : NULL;
}

void *gc_handle_dependent(const GcHeap *heap, GcHandle handle) {
    const Handle *entry = find(heap, handle);
    return entry && entry->target ? entry->dependent : NULL;
}

void gc_handle_set_target(GcHeap *heap, GcHandle handle, void *target) {
    Handle *entry = find(heap, handle);
    if (!entry) return;
    entry->target = target;
    make_dirty(heap, (uint32_t)handle);
}

void gc_handle_set_dependent(GcHeap *heap, GcHandle handle, void *dependent) {
    Handle *entry = find(heap, handle);
    if (!entry || entry->kind != GC_HANDLE_DEPENDENT) return;
    entry->dependent = dependent;
    make_dirty(heap, (uint32_t)handle);
}

void gc_each_handle(GcHeap *heap, void (*visit)(void *context, GcHandle handle), void *context) {
    for (int index = 0; index < heap->handles.entries.count; index++) {
        const Handle *entry = &heap->handles.entries.items[index];
        if (entry->kind != GC_HANDLE_INVALID) visit(context, name_handle(entry, (uint32_t)index));
    }
}

// ---- During a collection, which works on the dirty list ----

void gc_handles_select(GcHeap *heap, int generation) {
    HandleTable *table = &heap->handles;
    if (generation == 0) return;
    VECTOR_EACH (index, table->aged) {
        table->entries.items[index].remembered &= ~REMEMBERED_AGED;
        make_dirty(heap, index);
    }
    table->aged.count = 0;
    if (generation == GC_OLDEST)
        for (int index = 0; index < table->entries.count; index++) make_dirty(heap, (uint32_t)index);
}

void gc_handles_pin(Tracer *tracer) {
    HandleTable *table = &tracer->heap->handles;
    VECTOR_EACH (index, table->dirty) {
        const Handle *entry = &table->entries.items[index];
        if (entry->kind != GC_HANDLE_PINNED || !(state_at(tracer->heap, entry->target) & STATE_CONDEMNED)) continue;
        tracer->event->pinned_objects += !tracer->is_alive(tracer, entry->target);
        tracer->pin(tracer, entry->target);
    }
}

void gc_handles_keep_strong(Tracer *tracer) {
    HandleTable *table = &tracer->heap->handles;
    VECTOR_EACH (index, table->dirty) {
        const Handle *entry = &table->entries.items[index];
        if (entry->kind == GC_HANDLE_STRONG) tracer->keep(tracer, entry->target);
    }
}

// The CLR scans its dependent handles again and again until nothing changes, which is quadratic for a chain of them.
// Here a handle whose key is not yet known to live hooks itself into the key's header, and is woken if the key is ever
// scanned. Several handles on one key form a list, at the end of which is the key's own tag.
void gc_handles_keep_dependents(Tracer *tracer) {
    HandleTable *table = &tracer->heap->handles;
    VECTOR_EACH (index, table->dirty) {
        Handle *entry = &table->entries.items[index];
        if (entry->kind != GC_HANDLE_DEPENDENT) continue;
        if (!entry->target) {
            entry->dependent = NULL;
        } else if (tracer->is_alive(tracer, entry->target)) {
            tracer->keep(tracer, entry->dependent);
        } else {
            GcHeader *header = gc_header_of(entry->target);
            entry->displaced = header->padding;
            header->padding = index << GC_TAG_SHIFT | HEADER_AWAITED;
        }
    }
}

void gc_handles_wake(Tracer *tracer, void *key) {
    GcHeader *header = gc_header_of(key);
    while (header->padding & HEADER_AWAITED) {
        const Handle *entry = &tracer->heap->handles.entries.items[header->padding >> GC_TAG_SHIFT];
        header->padding = entry->displaced;
        tracer->keep(tracer, entry->dependent);
    }
}

void gc_handles_clear_dead(Tracer *tracer, GcHandleKind kind) {
    HandleTable *table = &tracer->heap->handles;
    VECTOR_EACH (index, table->dirty) {
        Handle *entry = &table->entries.items[index];
        if (entry->kind == kind && !tracer->is_alive(tracer, entry->target)) entry->target = entry->dependent = NULL;
    }
}

static bool stays_young(const GcHeap *heap, const void *object) {
    return (state_at(heap, object) & STATE_GENERATION) < GC_OLDEST;
}

void gc_handles_relocate(Tracer *tracer) {
    GcHeap *heap = tracer->heap;
    HandleTable *table = &heap->handles;
    VECTOR_EACH (index, table->dirty) {
        Handle *entry = &table->entries.items[index];
        bool is_young = stays_young(heap, entry->target) || stays_young(heap, entry->dependent);
        entry->target = tracer->relocate(tracer, entry->target);
        entry->dependent = tracer->relocate(tracer, entry->dependent);
        entry->remembered &= ~REMEMBERED_DIRTY;
        if (!is_young || (entry->remembered & REMEMBERED_AGED)) continue;
        entry->remembered |= REMEMBERED_AGED;
        VECTOR_PUSH(&heap->arena, &table->aged, index);
    }
    table->dirty.count = 0;
}
