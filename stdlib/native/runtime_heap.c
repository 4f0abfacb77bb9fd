// The natives of System.GC and of handles.
#include "stdlib/native/natives.h"
#include "vm/machine.h"

// These three are as in GC.cs-lite and GCMemoryInfo.cs-lite.
typedef enum {
    COUNTER_COLLECTIONS,
    COUNTER_SIZE,
    COUNTER_ALLOCATED,
    COUNTER_ALLOCATED_BY_THREAD,
    COUNTER_PAUSE_NANOSECONDS,
    COUNTER_LIMIT,
} Counter;

typedef enum { KIND_ANY, KIND_EPHEMERAL, KIND_FULL_BLOCKING, KIND_BACKGROUND } CollectionKind;

typedef enum {
    FACT_INDEX,
    FACT_GENERATION,
    FACT_COMPACTED,
    FACT_COMMITTED,
    FACT_PINNED,
    FACT_FINALIZERS_PENDING,
    FACT_PAUSE_NANOSECONDS,
    FACT_END_NANOSECONDS,
    FACT_SURVIVED,
    FACT_SIZE_BEFORE,
    FACT_FRAGMENTED_BEFORE,
    FACT_SIZE_AFTER,
    FACT_FRAGMENTED_AFTER,
} Fact;

static GcHeap *heap_of(const NativeCall *call) { return call->vm->heap; }

static uint64_t read_counter(Vm *vm, Counter counter, int generation) {
    switch (counter) {
    case COUNTER_COLLECTIONS: return gc_statistics(vm->heap).collections[generation];
    case COUNTER_SIZE: return gc_statistics(vm->heap).size;
    case COUNTER_ALLOCATED: return gc_allocated_bytes(vm->heap);
    case COUNTER_ALLOCATED_BY_THREAD: return scheduler_allocated_bytes(vm);
    case COUNTER_PAUSE_NANOSECONDS: return gc_statistics(vm->heap).pause_nanoseconds;
    case COUNTER_LIMIT: return gc_statistics(vm->heap).limit;
    }
    UNREACHABLE();
}

static uint64_t read_fact(const GcEvent *event, Fact fact, int space) {
    switch (fact) {
    case FACT_INDEX: return event->index;
    case FACT_GENERATION: return event->generation;
    case FACT_COMPACTED: return event->compacted;
    case FACT_COMMITTED: return event->committed;
    case FACT_PINNED: return event->pinned_objects;
    case FACT_FINALIZERS_PENDING: return event->finalizers_pending;
    case FACT_PAUSE_NANOSECONDS: return event->pause_nanoseconds;
    case FACT_END_NANOSECONDS: return event->start_nanoseconds + event->pause_nanoseconds;
    case FACT_SURVIVED: return event->survived[space];
    case FACT_SIZE_BEFORE: return event->before[space].size + event->before[space].fragmented;
    case FACT_FRAGMENTED_BEFORE: return event->before[space].fragmented;
    case FACT_SIZE_AFTER: return event->after[space].size + event->after[space].fragmented;
    case FACT_FRAGMENTED_AFTER: return event->after[space].fragmented;
    }
    UNREACHABLE();
}

void native_heap_read_counter(NativeCall *call) {
    call->result->u64 = read_counter(call->vm, call->arguments[0].i32, call->arguments[1].i32);
}

void native_heap_read_event(NativeCall *call) {
    GcStatistics statistics = gc_statistics(heap_of(call));
    const GcEvent *events[] = {
        [KIND_ANY] = &statistics.last,
        [KIND_EPHEMERAL] = &statistics.last_young,
        [KIND_FULL_BLOCKING] = &statistics.last_full,
        [KIND_BACKGROUND] = NULL,
    };
    const GcEvent *event = events[call->arguments[0].i32];
    int space = call->arguments[2].i32;
    call->result->u64 = event && space < GC_SPACE_COUNT ? read_fact(event, call->arguments[1].i32, space) : 0;
}

void native_heap_collect(NativeCall *call) {
    gc_collect(heap_of(call), call->arguments[0].i32, call->arguments[1].u32);
}

void native_heap_generation(NativeCall *call) {
    call->result->i32 = gc_generation_of(heap_of(call), call->arguments[0].object);
}

void native_heap_suppress_finalize(NativeCall *call) { gc_suppress_finalize(call->arguments[0].object); }
void native_heap_reregister(NativeCall *call) { gc_reregister_for_finalize(heap_of(call), call->arguments[0].object); }

void native_heap_change_pressure(NativeCall *call) {
    int64_t bytes = call->arguments[0].i64;
    if (bytes > 0)
        gc_add_memory_pressure(heap_of(call), bytes);
    else
        gc_remove_memory_pressure(heap_of(call), -bytes);
}

void native_heap_compacts_once(NativeCall *call) { call->result->i32 = gc_compacts_large_once(heap_of(call)); }
void native_heap_set_compacts_once(NativeCall *call) {
    gc_set_compact_large_once(heap_of(call), call->arguments[0].i32);
}

void native_heap_identity_hash(NativeCall *call) {
    Object *object = call->arguments[0].object;
    call->result->i32 = object ? gc_identity_hash(heap_of(call), object) : 0;
}

// ---- Handles ----

static GcHandle handle_of(const NativeCall *call) { return call->arguments[0].u64; }

void native_handle_create(NativeCall *call) {
    call->result->u64 = gc_handle_create(heap_of(call), call->arguments[0].i32, call->arguments[1].object);
    if (!call->result->u64) native_fail(call, FAULT_OUT_OF_MEMORY);
}

void native_handle_free(NativeCall *call) { gc_handle_free(heap_of(call), handle_of(call)); }
void native_handle_kind(NativeCall *call) { call->result->i32 = gc_handle_kind(heap_of(call), handle_of(call)); }
void native_handle_target(NativeCall *call) { call->result->object = gc_handle_target(heap_of(call), handle_of(call)); }

void native_handle_set_target(NativeCall *call) {
    gc_handle_set_target(heap_of(call), handle_of(call), call->arguments[1].object);
}

void native_handle_dependent(NativeCall *call) {
    call->result->object = gc_handle_dependent(heap_of(call), handle_of(call));
}

void native_handle_set_dependent(NativeCall *call) {
    gc_handle_set_dependent(heap_of(call), handle_of(call), call->arguments[1].object);
}

void native_handle_address_of_data(NativeCall *call) {
    Object *target = gc_handle_target(heap_of(call), handle_of(call));
    if (!target)
        call->result->pointer = NULL;
    else if (target->table->is.kind == TABLE_STRING)
        call->result->pointer = ((String *)target)->characters;
    else if (target->table->is.kind == TABLE_ARRAY)
        call->result->pointer = array_elements((Array *)target);
    else
        call->result->pointer = target + 1;
}
