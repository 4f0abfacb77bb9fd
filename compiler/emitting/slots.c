// Gives each register a slot, by linear scan. The slot freed last is reused first, which is what lets a move out of a
// register that dies there vanish.
//
//   +------------+--------+---------+---------------+
//   | parameters | locals | scratch | outgoing area |
//   +------------+--------+---------+---------------+
#include "base/map.h"
#include "compiler/emitting/selection.h"

typedef VECTOR(int32_t) FreeSlots;

typedef struct {
    int time;
    Register reg;
} Event;

typedef VECTOR(Event) Events;

static int compare_events(const void *left, const void *right) {
    const Event *first = left, *second = right;
    if (first->time != second->time) return first->time < second->time ? -1 : 1;
    return first->reg - second->reg;
}

static int32_t slot_size(const Emitter *emitter, Register reg) {
    return emitter->variables[reg].is_unwinding ? (int32_t)sizeof(Unwinding) : register_size(emitter, reg);
}

static FreeSlots *free_slots_for(Emitter *emitter, Map *by_size, Register reg) {
    const void *size = (const void *)(intptr_t)slot_size(emitter, reg);
    FreeSlots *slots = map_get(by_size, size, NULL);
    if (!slots) map_put(emitter->arena, by_size, size, NULL, slots = ARENA_NEW(emitter->arena, FreeSlots));
    return slots;
}

static int32_t grow_frame(Emitter *emitter, int64_t *size, int32_t bytes) {
    int32_t offset = (int32_t)*size;
    *size += bytes;
    if (*size + emitter->outgoing_size > FRAME_MAX_SIZE) vm_give_up("a method's locals take more than a gigabyte");
    return offset;
}

void allocate_slots(Emitter *emitter) {
    Events starts = {0}, ends = {0};
    for (Register reg = 1; reg < emitter->linear->registers.count; reg++) {
        const Variable *variable = &emitter->variables[reg];
        if (variable->start > variable->end || variable->is_folded || variable->borrowed.reg) continue;
        VECTOR_PUSH(emitter->arena, &starts, (Event){variable->start, reg});
        VECTOR_PUSH(emitter->arena, &ends, (Event){variable->end, reg});
    }
    if (starts.count) {
        qsort(starts.items, starts.count, sizeof(Event), compare_events);
        qsort(ends.items, ends.count, sizeof(Event), compare_events);
    }

    // The parameters start before anything ends, and so get the first slots, in order.
    Map by_size = {0};
    int64_t size = 0;
    int ended = 0;
    VECTOR_EACH (start, starts) {
        for (; !emitter->has_filters && ends.items[ended].time < start.time; ended++) {
            Register dead = ends.items[ended].reg;
            VECTOR_PUSH(emitter->arena, free_slots_for(emitter, &by_size, dead), emitter->variables[dead].offset);
        }
        FreeSlots *slots = free_slots_for(emitter, &by_size, start.reg);
        emitter->variables[start.reg].offset =
            slots->count ? slots->items[--slots->count] : grow_frame(emitter, &size, slot_size(emitter, start.reg));
    }
    emitter->scratch_offset = grow_frame(emitter, &size, emitter->scratch_size);
    emitter->outgoing_offset = (int32_t)size;
}

int32_t place_offset(const Emitter *emitter, Place place) {
    if (place.reg == NO_REGISTER) return place.offset;
    if (place.reg == OUTGOING) return emitter->outgoing_offset + place.offset;
    if (place.reg == SCRATCH) return emitter->scratch_offset + place.offset;
    const Variable *variable = &emitter->variables[place.reg];
    return (variable->borrowed.reg ? place_offset(emitter, variable->borrowed) : variable->offset) + place.offset;
}

bool register_has_references(const Emitter *emitter, Register reg) {
    const RegisterInfo *info = linear_register(emitter->linear, reg);
    if (info->type == LINEAR_STRUCT) return info->table->reference_count > 0;
    return info->type == LINEAR_OBJECT || info->type == LINEAR_INTERIOR;
}
