// A thread's stack: pushing frames from C, and showing the collector the references in them.
#include "vm/machine.h"

#include <sys/mman.h>

// Past the limit there is room for one unchecked frame, and for what is written just before the next check.
enum { STACK_RESERVE = 2 * FRAME_MARGIN };

Thread *thread_create(size_t stack_size) {
    char *stack = vm_reserve(stack_size);
    if (!stack) return NULL;
    Thread *thread = memory_resize(NULL, sizeof *thread);
    *thread = (Thread){.stack = stack, .stack_limit = stack + stack_size - STACK_RESERVE, .stack_size = stack_size};
    return thread;
}

void thread_clear(Thread *thread) {
    while (thread->search) {
        Search *search = thread->search;
        thread->search = search->outer;
        free(search->parked);
        free(search);
    }
    thread->top = (Frame){0};
    thread->exposed_frames.count = 0;
}

void thread_destroy(Thread *thread) {
    thread_clear(thread);
    munmap(thread->stack, thread->stack_size);
    arena_free(&thread->arena);
    free(thread);
}

void thread_push_call(Vm *vm, Thread *thread, Method *method, const Slot *arguments, int argument_count) {
    if (!method_prepare(vm, method)) return;
    FrameHeader header = {.call = vm->thread_end};
    char *slots = thread->stack + sizeof header;
    if (thread->top.slots) {
        header =
            (FrameHeader){.call = thread->top.at, .link = site_of(thread->top.at)->code->frame_size + sizeof header};
        slots = thread->top.slots + header.distance;
    }
    if (slots >= thread->stack_limit) {
        trace_report_stack_overflow(vm, thread);
        return;
    }
    *frame_header(slots) = header;
    for (int i = 0; i < argument_count; i++) ((Slot *)slots)[i] = arguments[i];
    thread->top = (Frame){slots, method->code->instructions};
    thread->resume = code_entry(method->code);
}

void *thread_statics(Thread *thread, const MethodTable *table) {
    while (thread->statics.count <= table->thread_static_index) VECTOR_PUSH(&thread->arena, &thread->statics, NULL);
    char **block = &thread->statics.items[table->thread_static_index];
    if (!*block) *block = arena_allocate(&thread->arena, table->thread_static_block->size);
    return *block;
}

static void visit_references(GcVisitor *visitor, char *base, const ReferenceOffset *references, int count) {
    for (int i = 0; i < count; i++) {
        void **slot = (void **)(base + references[i].offset);
        if (references[i].is_interior)
            gc_visit_interior(visitor, slot);
        else
            gc_visit(visitor, slot);
    }
}

static void visit_map(GcVisitor *visitor, char *slots, const StackMap *map) {
    if (map) visit_references(visitor, slots, map->references, map->count);
}

static void visit_frame(GcVisitor *visitor, Frame frame) {
    const Site *site = site_of(frame.at);
    if (site->map) {
        visit_map(visitor, frame.slots, site->map);
        return;
    }
    for (const Clause *clause = site_clause(site); clause; clause = clause->parent) {
        visit_map(visitor, frame.slots, clause->filter.map);
        visit_map(visitor, frame.slots, clause->handler.map);
    }
}

// Replaces the list's entries above `lowest` with the exposed frames that now stand there.
static void list_exposed_frames(Thread *thread, int kept, const char *lowest) {
    thread->exposed_frames.count = kept;
    for (Frame frame = thread->top; frame.slots > lowest;) {
        char *callee = frame.slots;
        frame_step_out(&frame);
        if (site_of(frame.at)->code->exposes_references) VECTOR_PUSH(&thread->arena, &thread->exposed_frames, callee);
    }

    char **frames = thread->exposed_frames.items;
    for (int low = kept, high = thread->exposed_frames.count - 1; low < high; low++, high--) {
        char *swapped = frames[low];
        frames[low] = frames[high];
        frames[high] = swapped;
    }
}

static bool takes_references(const Code *code) {
    const StackMap *parameters = site_of(code->instructions)->map;
    for (int i = 0; i < parameters->count; i++)
        if (parameters->references[i].is_interior) return true;
    return false;
}

// A `ref` travels only in arguments, so a method that is given none shields all the frames below its own. Returns the
// nearest such frame, or NULL if it is too far down to be worth finding.
static const char *lowest_within_reach(Frame frame) {
    enum { MOST_FRAMES_SEARCHED = 32 };
    for (int searched = 0; takes_references(site_of(frame.at)->code); searched++)
        if (searched == MOST_FRAMES_SEARCHED || !frame_step_out(&frame)) return NULL;
    return frame.slots;
}

// The watermark is the `age` in each header. A call clears it and a collection raises it, so a header that has an age
// has stood since that collection, and none of the frames below it has run. A young collection stops there, and
// visits besides only those lower frames that a callee could have written to.
static void visit_stack(Thread *thread, GcVisitor *visitor) {
    Frame frame = thread->top;
    do {
        visit_frame(visitor, frame);
        FrameHeader *header = frame_header(frame.slots);
        if (header->age > visitor->generation) break;
        if (visitor->is_collecting) header->age = header->age ? GC_OLDEST : 1;
    } while (frame_step_out(&frame));

    char *const *callees = thread->exposed_frames.items;
    int kept = thread->exposed_frames.count;
    while (kept && callees[kept - 1] > frame.slots) kept--;
    // What was written to a lower frame before the last collection has left generation 0, but maybe not generation 1.
    const char *lowest = visitor->generation == 0 && kept ? lowest_within_reach(frame) : NULL;
    for (int i = kept - 1; i >= 0 && callees[i] > lowest; i--) {
        Frame exposed = {.slots = callees[i]};
        frame_step_out(&exposed);
        visit_frame(visitor, exposed);
    }
    if (visitor->is_collecting) list_exposed_frames(thread, kept, frame.slots);
}

static void visit_search(const Thread *thread, Search *search, GcVisitor *visitor) {
    gc_visit(visitor, (void **)&search->exception);
    if (!search->parked) return;
    const char *start = search->parked + (search->parked_start - thread->stack);
    Frame frame = {search->parked + (search->origin.slots - thread->stack), search->origin.at};
    for (; frame.slots > start; frame_step_out(&frame)) visit_frame(visitor, frame);
    // The call that the filter's frame was making may yet return, if a `finally` above throws something else.
    visit_frame(visitor, search->filtering);
}

void thread_visit_roots(Vm *vm, Thread *thread, GcVisitor *visitor) {
    gc_visit(visitor, (void **)&thread->owner);
    if (thread->top.slots) visit_stack(thread, visitor);
    for (Search *search = thread->search; search; search = search->outer) visit_search(thread, search, visitor);
    VECTOR_EACH (statics, thread->statics) {
        const MethodTable *block = vm->thread_static_blocks.items[statics_index];
        if (statics) visit_references(visitor, statics, block->references, block->reference_count);
    }
}
