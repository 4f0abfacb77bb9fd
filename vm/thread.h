// A thread is a stack of frames, and a place in the scheduler's lists.
// While the interpreter is not running it, `top` says where it stands and `resume` where it goes on.
#pragma once

#include "vm/bytecode.h"

typedef struct {
    char *slots;
    const Bytecode *at;
} Frame;

static inline FrameHeader *frame_header(const char *slots) { return (FrameHeader *)slots - 1; }

// Steps to the caller. Returns false, changing nothing, in a thread's first frame.
static inline bool frame_step_out(Frame *frame) {
    const FrameHeader *header = frame_header(frame->slots);
    if (!header->distance) return false;
    *frame = (Frame){frame->slots - header->distance, header->call};
    return true;
}

// The first pass of an exception. A filter runs in its own frame and makes calls from there, so meanwhile the frames
// above that one are parked in a copy of the stack.
typedef struct Search {
    struct Search *outer; // The search whose filter threw this exception.
    int depth;            // How many lie outside it.
    Object *exception;
    Frame origin;         // Where it was thrown.
    Frame frame;          // How far it has come,
    const Clause *clause; // and the clause to try next, or whose filter is running.
    Frame filtering;      // Where the latest filter's frame stood before the filter ran in it.
    char *parked;         // Indexed as the stack is. NULL until a filter runs.
    char *parked_start, *parked_end;
} Search;

typedef enum {
    THREAD_ENDED,
    THREAD_RUNNING,
    THREAD_READY,
    THREAD_PARKED,
    THREAD_READING,
    THREAD_AWAITING_TYPE,
    THREAD_AWAITING_FINALIZERS,
    THREAD_AWAITING_GARBAGE, // The finalizer thread, with nothing to do.
    THREAD_SUSPENDED,        // It would be ready, if its run had not been set aside.
} ThreadState;

typedef struct Thread {
    Frame top;
    const Bytecode *resume;
    char *stack, *stack_limit; // A frame must start below the limit; the margin lies past it.
    size_t stack_size;
    Search *search;

    Arena arena;
    VECTOR(char *) exposed_frames; // Ascending, as of the last collection. Each is named by the frame that it called.
    VECTOR(char *) statics;        // By `thread_static_index`.
    Object *owner;
    uint64_t allocated_bytes; // Up to the last time that it was switched out.

    int id, index; // The index is its place among the VM's threads.
    bool is_background, is_suspended;
    ThreadState state;
    struct Thread *next_ready, *next_timed;
    int64_t deadline; // In nanoseconds; 0 if it is not waiting for one.
    bool has_permit;
    Slot *was_unparked;
    int descriptor;
    const MethodTable *awaited_type;
} Thread;

// Returns NULL if the system has no room for its stack.
Thread *thread_create(size_t stack_size);
void thread_destroy(Thread *thread);

// Leaves it with no frames.
void thread_clear(Thread *thread);

// Has the thread call `method` next, and then go on after the instruction at which it stands. The method has no
// result. If the stack is full, or the method cannot be compiled, this stops the run instead.
void thread_push_call(Vm *vm, Thread *thread, Method *method, const Slot *arguments, int argument_count);

void *thread_statics(Thread *thread, const MethodTable *table);
void thread_visit_roots(Vm *vm, Thread *thread, GcVisitor *visitor);
