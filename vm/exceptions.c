// Exceptions take two passes. The first walks down the stack to the clause that will catch, running filters and
// recording the trace, and changes no frame. The second pops frames down to that clause, running `finally` handlers.
// Both leave for the interpreter whenever managed code must run, and are called again when it ends.
#include "vm/machine.h"

// Each filter that runs inside another parks a copy of the stack. .NET's stack overflows at a few hundred.
enum { FILTER_MAX_DEPTH = 2000 };

static const char *const fault_helpers[] = {
#define FAULT(name, helper) helper,
#include "vm/faults.def"
#undef FAULT
};

void exception_raise_fault(Vm *vm, Fault fault) {
    thread_push_call(vm, vm->scheduler.current, vm_helper(vm, fault_helpers[fault]), NULL, 0);
}

void exception_raise_invalid_cast(Vm *vm, const MethodTable *from, const MethodTable *to) {
    Slot types[] = {{.pointer = (void *)from}, {.pointer = (void *)to}};
    thread_push_call(vm, vm->scheduler.current, vm_helper(vm, fault_helpers[FAULT_INVALID_CAST]), types,
                     COUNT_OF(types));
}

// ---- The trace ----

// An exception's record of the instructions that it has passed. NULL marks where it was thrown afresh from elsewhere.
typedef struct {
    Array **frames;
    int32_t *count;
    bool *is_kept;
} Trace;

static Trace trace_of(Vm *vm, Object *exception) {
    Library *library = &vm->library;
    if (!library->frames) {
        const MethodTable *table = vm_library_type(vm, "System.Exception");
        library->frames = method_table_field(table, "frames");
        library->frame_count = method_table_field(table, "frameCount");
        library->keeps_frames = method_table_field(table, "keepsFrames");
        library->frame_array =
            vm->host.related_type(vm->host.context, vm_library_type(vm, "System.IntPtr"), RELATED_ARRAY, 1);
    }
    char *fields = (char *)exception;
    return (Trace){(Array **)(fields + library->frames->offset), (int32_t *)(fields + library->frame_count->offset),
                   (bool *)(fields + library->keeps_frames->offset)};
}

// Returns where to write `count` more entries, or NULL if memory is out. May collect.
static const Bytecode **extend_trace(Vm *vm, Search *search, int count) {
    Trace trace = trace_of(vm, search->exception);
    int32_t used = *trace.count;
    if (!*trace.frames || used + count > (*trace.frames)->length) {
        Array *larger = gc_allocate_array(vm->heap, &vm->library.frame_array->layout, 2 * (size_t)used + count);
        if (!larger) return NULL;
        trace = trace_of(vm, search->exception);
        if (used) memcpy(larger->data, (*trace.frames)->data, used * sizeof(Bytecode *));
        gc_store(vm->heap, (void **)trace.frames, larger);
    }
    *trace.count += count;
    return (const Bytecode **)(*trace.frames)->data + used;
}

static void record_frames(Vm *vm, Search *search, Frame frame, int count) {
    const Bytecode **entries = count ? extend_trace(vm, search, count) : NULL;
    for (int i = 0; entries && i < count; i++, frame_step_out(&frame)) entries[i] = frame.at;
}

static void restart_trace(Vm *vm, Search *search) {
    Trace trace = trace_of(vm, search->exception);
    bool is_kept = *trace.is_kept && *trace.count;
    *trace.is_kept = false;
    if (is_kept) {
        const Bytecode **marker = extend_trace(vm, search, 1);
        if (marker) *marker = NULL;
    } else {
        *trace.frames = NULL;
        *trace.count = 0;
    }
}

// ---- The second pass ----

static void land(Thread *thread, char *slots, const Landing *landing, Object *exception) {
    ((Slot *)(slots + landing->exception_slot))->object = exception;
    thread->top = (Frame){slots, landing->start};
    thread->resume = landing->start;
}

static void unwind(Thread *thread, Frame frame, Unwinding unwinding) {
    do {
        for (const Clause *clause = site_clause(site_of(frame.at)); clause; clause = clause->parent) {
            if (clause->is_finally)
                *(Unwinding *)(frame.slots + clause->handler.exception_slot) = unwinding;
            else if (clause != unwinding.catching_clause || frame.slots != unwinding.catching_frame)
                continue;
            land(thread, frame.slots, &clause->handler, unwinding.exception);
            return;
        }
    } while (frame_step_out(&frame));
    UNREACHABLE();
}

void exception_resume(Vm *vm, Unwinding unwinding) {
    unwind(vm->scheduler.current, vm->scheduler.current->top, unwinding);
}

// ---- The first pass ----

static char *parked_place(const Thread *thread, const Search *search, const char *place) {
    return search->parked + (place - thread->stack);
}

// The parked frames come back as they were, but unknown to the watermark, since collections have passed without them.
static void park_callees(Thread *thread, Search *search) {
    if (!search->parked) {
        search->parked_start = search->parked_end = search->origin.slots + site_of(search->origin.at)->code->frame_size;
        search->filtering = search->origin;
        search->parked = memory_resize(NULL, search->parked_end - thread->stack);
    }
    if (search->filtering.slots == search->frame.slots) return;
    char *start = NULL;
    while (search->filtering.slots != search->frame.slots) {
        FrameHeader *header = frame_header(search->filtering.slots);
        header->age = 0;
        start = (char *)header;
        frame_step_out(&search->filtering);
    }
    memcpy(parked_place(thread, search, start), start, search->parked_start - start);
    search->parked_start = start;
}

static void end_search(Thread *thread, Search *search) {
    Frame origin = search->origin;
    Unwinding unwinding = {search->exception, search->frame.slots, search->clause};
    if (search->parked) {
        memcpy(search->parked_start, parked_place(thread, search, search->parked_start),
               search->parked_end - search->parked_start);
        free(search->parked);
    }
    thread->search = search->outer;
    free(search);
    unwind(thread, origin, unwinding);
}

static bool may_catch(Vm *vm, const Clause *clause, const Object *exception) {
    if (clause->is_finally) return false;
    return !clause->caught_type || method_table_is_subtype(vm, exception->table, clause->caught_type);
}

// Moves the search to the next clause that may catch, or leaves it with none. Returns how many frames it went down.
static int find_candidate(Vm *vm, Search *search) {
    for (int steps = 0;; steps++) {
        for (; search->clause; search->clause = search->clause->parent)
            if (may_catch(vm, search->clause, search->exception)) return steps;
        if (!frame_step_out(&search->frame)) return steps;
        search->clause = site_clause(site_of(search->frame.at));
    }
}

static void continue_search(Vm *vm, bool records_own_frame) {
    Thread *thread = vm->scheduler.current;
    Search *search = thread->search;
    Frame first = search->frame;
    int steps = find_candidate(vm, search);
    if (!records_own_frame) frame_step_out(&first);
    record_frames(vm, search, first, steps + records_own_frame);

    if (!search->clause) {
        thread_push_call(vm, thread, vm_helper(vm, "ReportUnhandled"), &(Slot){.object = search->exception}, 1);
    } else if (search->clause->filter.start) {
        park_callees(thread, search);
        land(thread, search->frame.slots, &search->clause->filter, search->exception);
    } else {
        end_search(thread, search);
    }
}

void exception_throw(Vm *vm, Object *exception, bool is_rethrow) {
    Thread *thread = vm->scheduler.current;
    int depth = thread->search ? thread->search->depth + 1 : 0;
    if (depth > FILTER_MAX_DEPTH) {
        trace_report_stack_overflow(vm, thread);
        return;
    }
    Search *search = memory_resize(NULL, sizeof *search);
    *search = (Search){.outer = thread->search,
                       .depth = depth,
                       .exception = exception,
                       .origin = thread->top,
                       .frame = thread->top,
                       .clause = site_clause(site_of(thread->top.at))};
    thread->search = search;
    if (!is_rethrow) restart_trace(vm, search);
    continue_search(vm, !is_rethrow);
}

void exception_end_filter(Vm *vm, bool accepts) {
    Thread *thread = vm->scheduler.current;
    if (accepts) {
        end_search(thread, thread->search);
    } else {
        thread->search->clause = thread->search->clause->parent;
        continue_search(vm, false);
    }
}
