// Walking the heap, for the inspector and the report.
#include "gc/heap.h"

static GcRegionInfo describe(const GcHeap *heap, const Region *region) {
    int space = region->space == SPACE_FROZEN ? GC_FROZEN : region->space;
    return (GcRegionInfo){region_start(heap, region), region->top, region_end(heap, region), space};
}

static void walk(char *start, const char *top, GcObjectFunction *visit, void *context) {
    for (char *at = start; at < top; at = end_of(at)) visit(context, object_at(at));
}

void gc_each_region(GcHeap *heap, void (*visit)(void *context, const GcRegionInfo *region), void *context) {
    gc_count_nursery(heap);
    REGION_EACH (region, heap) {
        GcRegionInfo info = describe(heap, region);
        visit(context, &info);
    }
}

void gc_each_object(GcHeap *heap, GcObjectFunction *visit, void *context) {
    gc_count_nursery(heap);
    REGION_EACH (region, heap) walk(region_start(heap, region), region->top, visit, context);
}

void gc_each_promoted(GcHeap *heap, GcObjectFunction *visit, void *context) {
    const Region *region = heap->promoted_region ? heap->promoted_region : heap->lists[1].first;
    for (; region; region = region->next) {
        char *at = region == heap->promoted_region ? heap->promoted_start : region_start(heap, region);
        for (; at < region->top; at = end_of(at))
            if (!(gc_layout_of(object_at(at))->flags & GC_LAYOUT_FREE)) visit(context, object_at(at));
    }
}

bool gc_find_region(GcHeap *heap, const void *address, GcRegionInfo *region) {
    gc_count_nursery(heap);
    const Region *head = is_in_heap(heap, address) ? region_at(heap, address)->head : NULL;
    if (head) *region = describe(heap, head);
    return head;
}

void *gc_object_containing(GcHeap *heap, const void *interior) {
    gc_count_nursery(heap);
    return gc_resolve_interior(heap, interior);
}

bool gc_is_object(GcHeap *heap, const void *address) {
    return address && gc_object_containing(heap, address) == address;
}
