// The regions behind `stackalloc`. They are kept for reuse, and freed only with the runtime, so a span over one
// never points at memory that has been given back.
#include "stdlib/native/natives.h"

typedef struct Region {
    struct Region *next, *next_free;
    uint64_t data[];
} Region;

typedef struct {
    Region *all, *free;
} Regions;

static void free_regions(void *state) {
    Region *region = ((Regions *)state)->all;
    while (region) {
        Region *next = region->next;
        free(region);
        region = next;
    }
}

static const NativeState regions_state = {.size = sizeof(Regions), .destroy = free_regions};

// Every region has the same size.
void native_stack_memory_take_region(NativeCall *call) {
    Regions *regions = native_state(call, &regions_state);
    Region *region = regions->free;
    if (region) {
        regions->free = region->next_free;
    } else {
        region = memory_resize(NULL, sizeof(Region) + (size_t)call->arguments[0].i32);
        region->next = regions->all;
        regions->all = region;
    }
    call->result->pointer = region->data;
}

void native_stack_memory_return_region(NativeCall *call) {
    Regions *regions = native_state(call, &regions_state);
    Region *region = (Region *)((char *)call->arguments[0].pointer - offsetof(Region, data));
    region->next_free = regions->free;
    regions->free = region;
}
