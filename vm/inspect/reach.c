// What can be reached from where.
#include "vm/inspect/inspector.h"

#include <limits.h>

typedef struct Dependent {
    Object *value;
    const struct Dependent *next;
} Dependent;

static void note_dependent(void *context, GcHandle handle) {
    Reach *reach = context;
    Inspector *inspector = reach->inspector;
    void *key = gc_handle_target(inspector->heap, handle);
    if (!key || gc_handle_kind(inspector->heap, handle) != GC_HANDLE_DEPENDENT) return;
    Dependent dependent = {gc_handle_dependent(inspector->heap, handle), map_get(&reach->dependents, key, NULL)};
    map_put(inspector->arena, &reach->dependents, key, NULL,
            arena_copy(inspector->arena, &dependent, sizeof dependent));
}

static void note_end(void *end, const GcRegionInfo *region) { *(char **)end = region->end; }

static size_t mark_index(const Reach *reach, const void *address) {
    return gc_offset_of(reach->inspector->heap, address) / GC_MINIMUM_OBJECT_SIZE;
}

Reach reach_create(Inspector *inspector) {
    Reach reach = {.inspector = inspector};
    void *end = inspector->heap;
    gc_each_region(inspector->heap, note_end, &end);
    reach.marks = arena_allocate(inspector->arena, mark_index(&reach, end) / CHAR_BIT + 1);
    gc_each_handle(inspector->heap, note_dependent, &reach);
    return reach;
}

bool reach_has(const Reach *reach, const Object *object) {
    size_t index = mark_index(reach, object);
    return reach->marks[index / CHAR_BIT] >> index % CHAR_BIT & 1;
}

static void mark(Reach *reach, Object *object, int parent) {
    if (!object || reach_has(reach, object)) return;
    size_t index = mark_index(reach, object);
    reach->marks[index / CHAR_BIT] |= 1 << index % CHAR_BIT;
    VECTOR_PUSH(reach->inspector->arena, &reach->visits, (Visit){object, parent});
}

void reach_add(Reach *reach, Object *start, int number) { mark(reach, start, -1 - number); }

static void follow(void *context, void **slot) {
    Reach *reach = context;
    mark(reach, *slot, reach->next);
}

void reach_spread(Reach *reach, const Object *goal) {
    for (; reach->next < reach->visits.count && !(goal && reach_has(reach, goal)); reach->next++) {
        Object *object = reach->visits.items[reach->next].object;
        gc_each_slot(object, follow, reach);
        for (const Dependent *tied = map_get(&reach->dependents, object, NULL); tied; tied = tied->next)
            mark(reach, tied->value, reach->next);
    }
}
