#include "vm/machine.h"

#include <poll.h>
#include <time.h>

enum { MAIN_STACK_SIZE = 64 << 20, THREAD_STACK_SIZE = 16 << 20, LARGEST_STACK_SIZE = INT32_MAX };

// Work is counted in calls and backward jumps.
enum {
    TURN = 20000,
    URGENT_TURN = 250 * TURN, // The finalizer thread's, when allocation has got ahead of it.
    EXIT_PASS_LIMIT = 1000000000,
    WORK_IN_A_MILLISECOND = 100000, // What a wait counts for, against that limit.
};

static const int64_t NANOSECONDS_IN_A_MILLISECOND = 1000000, NANOSECONDS_IN_A_SECOND = 1000000000;

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * NANOSECONDS_IN_A_SECOND + time.tv_nsec;
}

// ---- Polling ----

static void arm_idle_polls(const Scheduler *scheduler) {
    for (LoopPoll *poll = scheduler->idle_polls; poll; poll = poll->next_idle) *poll->jump = poll->instruction;
}

static void start_polling(Scheduler *scheduler) {
    scheduler->is_polling = true;
    scheduler->call_limit = NULL;
    arm_idle_polls(scheduler);
    for (; scheduler->idle_polls; scheduler->idle_polls = scheduler->idle_polls->next_idle)
        scheduler->idle_polls->is_idle = false;
}

// The interrupt is looked for last, since its signal may come at any point before.
static void update_polling(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    scheduler->is_polling = false;
    scheduler->call_limit = scheduler->current->stack_limit;
    if (scheduler->first_ready || scheduler->timed || scheduler->reader_count || scheduler->phase == PHASE_EXIT_PASS ||
        scheduler->is_interrupted)
        start_polling(scheduler);
}

void scheduler_rest_poll(Vm *vm, LoopPoll *poll) {
    Scheduler *scheduler = &vm->scheduler;
    if (scheduler->is_polling) return;
    if (!poll->is_idle) {
        poll->is_idle = true;
        poll->next_idle = scheduler->idle_polls;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        scheduler->idle_polls = poll;
    }
    *poll->jump = poll->instruction->x.target;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (scheduler->is_interrupted) start_polling(scheduler);
}

// This reads the scheduler's lists but never changes them, which is what makes it safe in a signal handler.
void vm_interrupt(Vm *vm) {
    vm->scheduler.is_interrupted = true;
    vm->scheduler.call_limit = NULL;
    arm_idle_polls(&vm->scheduler);
}

// ---- The lists ----

static void make_ready(Scheduler *scheduler, Thread *thread, bool goes_first) {
    thread->state = thread->is_suspended ? THREAD_SUSPENDED : THREAD_READY;
    if (thread->is_suspended) return;
    Thread **link =
        goes_first || !scheduler->first_ready ? &scheduler->first_ready : &scheduler->last_ready->next_ready;
    thread->next_ready = *link;
    *link = thread;
    if (!thread->next_ready) scheduler->last_ready = thread;
    start_polling(scheduler);
}

static void set_deadline(Scheduler *scheduler, Thread *thread, int milliseconds) {
    thread->deadline = now() + milliseconds * NANOSECONDS_IN_A_MILLISECOND;
    Thread **link = &scheduler->timed;
    while (*link && (*link)->deadline <= thread->deadline) link = &(*link)->next_timed;
    thread->next_timed = *link;
    *link = thread;
}

static void leave_ready_list(Scheduler *scheduler, const Thread *thread) {
    Thread **link = &scheduler->first_ready, *previous = NULL;
    for (; *link != thread; link = &previous->next_ready) previous = *link;
    *link = thread->next_ready;
    if (scheduler->last_ready == thread) scheduler->last_ready = previous;
}

static void leave_lists(Scheduler *scheduler, Thread *thread) {
    if (thread->state == THREAD_READY) leave_ready_list(scheduler, thread);
    if (thread->state == THREAD_READING) scheduler->reader_count--;
    if (thread->deadline) {
        Thread **link = &scheduler->timed;
        while (*link != thread) link = &(*link)->next_timed;
        *link = thread->next_timed;
        thread->deadline = 0;
    }
}

void scheduler_wake(Vm *vm, Thread *thread) {
    leave_lists(&vm->scheduler, thread);
    make_ready(&vm->scheduler, thread, false);
}

void scheduler_wake_all(Vm *vm, ThreadState state) {
    VECTOR_EACH (thread, vm->scheduler.threads)
        if (thread->state == state) scheduler_wake(vm, thread);
}

// ---- The lives of threads ----

static const void *id_key(int id) { return (const void *)(intptr_t)id; }

Thread *scheduler_find_thread(Vm *vm, int id) {
    Thread *thread = id > 0 ? map_get(&vm->scheduler.threads_by_id, id_key(id), NULL) : NULL;
    return thread && thread->state != THREAD_ENDED ? thread : NULL;
}

static Thread *add_thread(Vm *vm, int id, size_t stack_size) {
    Scheduler *scheduler = &vm->scheduler;
    Thread *thread = thread_create(memory_stack_size(stack_size));
    if (!thread) return NULL;
    thread->id = id;
    thread->index = scheduler->threads.count;
    VECTOR_PUSH(&vm->arena, &scheduler->threads, thread);
    map_put(&vm->arena, &scheduler->threads_by_id, id_key(id), NULL, thread);
    return thread;
}

static void launch(Vm *vm, Thread *thread, Method *method, Object *argument, bool goes_first) {
    thread_push_call(vm, thread, method, &(Slot){.object = argument}, 1);
    vm->scheduler.foreground_count += !thread->is_background;
    make_ready(&vm->scheduler, thread, goes_first);
}

static void remove_thread(Vm *vm, Thread *thread) {
    Scheduler *scheduler = &vm->scheduler;
    Thread *moved = scheduler->threads.items[--scheduler->threads.count];
    moved->index = thread->index;
    scheduler->threads.items[moved->index] = moved;
    map_put(&vm->arena, &scheduler->threads_by_id, id_key(thread->id), NULL, NULL);
    thread_destroy(thread);
}

// The main thread outlives its frames, since it keeps its thread statics from one run to the next.
static void discard(Vm *vm, Thread *thread) {
    Scheduler *scheduler = &vm->scheduler;
    if (thread->state == THREAD_ENDED) return;
    leave_lists(scheduler, thread);
    thread->state = THREAD_ENDED;
    scheduler->foreground_count -= !thread->is_background;
    if (scheduler->current == thread) scheduler->current = scheduler->main;
    if (scheduler->finalizer == thread) scheduler->finalizer = NULL;
    if (thread == scheduler->main)
        thread_clear(thread);
    else
        remove_thread(vm, thread);
}

Thread *scheduler_start_thread(Vm *vm, int id, Method *method, Object *argument, size_t stack_size) {
    // Frames here can be larger than the CLR's, so a thread gets more than it asks for.
    stack_size = stack_size > LARGEST_STACK_SIZE / 2 ? LARGEST_STACK_SIZE : stack_size * 2;
    Thread *thread = add_thread(vm, id, stack_size > THREAD_STACK_SIZE ? stack_size : THREAD_STACK_SIZE);
    if (thread) launch(vm, thread, method, argument, false);
    return thread;
}

void scheduler_set_background(Vm *vm, Thread *thread, bool is_background) {
    vm->scheduler.foreground_count += thread->is_background - is_background;
    thread->is_background = is_background;
}

static void add_main_thread(Vm *vm, int id) {
    vm->scheduler.current = vm->scheduler.main = add_thread(vm, id, MAIN_STACK_SIZE);
    if (!vm->scheduler.main) vm_give_up("there is not enough address space for the stack");
}

void scheduler_create(Vm *vm) {
    vm->scheduler.last_id = FINALIZER_THREAD_ID;
    vm->scheduler.exit_work_left = EXIT_PASS_LIMIT;
    add_main_thread(vm, MAIN_THREAD_ID);
}

void scheduler_destroy(Vm *vm) {
    VECTOR_EACH (thread, vm->scheduler.threads) thread_destroy(thread);
}

// ---- The finalizer thread ----

// The thread is woken at the next switch, since starting it may compile, which a collection must not.
void scheduler_note_collection(Vm *vm, const GcEvent *event) {
    Scheduler *scheduler = &vm->scheduler;
    if (event->finalizers_queued && event->reason != GC_REASON_INDUCED) scheduler->finalizers_are_held = false;
    if (!event->finalizers_pending || scheduler->finalizers_are_held || scheduler->current == scheduler->finalizer)
        return;
    start_polling(scheduler);
    if (event->reason == GC_REASON_INDUCED) return;
    scheduler->finalizers_are_urgent = true;
    scheduler->finalizers_owed = event->finalizers_pending;
    scheduler->turn_left = 0;
}

// Allocation would outrun slow finalizers if they shared one turn. Only those that were owed get one each, so
// finalizers that keep queueing more cannot starve the other threads.
void scheduler_note_finalizer(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    if (!scheduler->finalizers_owed) return;
    scheduler->finalizers_owed--;
    scheduler->turn_left = URGENT_TURN;
}

static void wake_finalizer(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    if (!gc_pending_finalizers(vm->heap) || scheduler->finalizers_are_held || scheduler->phase == PHASE_LAST_WORDS)
        return;
    Thread *finalizer = scheduler->finalizer;
    if (!finalizer) {
        finalizer = scheduler->finalizer = add_thread(vm, FINALIZER_THREAD_ID, THREAD_STACK_SIZE);
        if (!finalizer) vm_give_up("there is not enough address space for the finalizer thread");
        finalizer->is_background = true;
        launch(vm, finalizer, vm_helper(vm, "RunFinalizers"), NULL, scheduler->finalizers_are_urgent);
    } else if (finalizer->state == THREAD_AWAITING_GARBAGE ||
               (finalizer->state == THREAD_READY && scheduler->finalizers_are_urgent)) {
        leave_lists(scheduler, finalizer);
        make_ready(scheduler, finalizer, scheduler->finalizers_are_urgent);
    }
}

// ---- Waiting ----

// Wakes the threads whose descriptors are readable, waiting up to `timeout` (or for ever, if NULL) for one to be.
static void wake_readers(Vm *vm, const struct timespec *timeout) {
    Scheduler *scheduler = &vm->scheduler;
    struct pollfd *descriptors = memory_resize(NULL, (scheduler->reader_count + 1) * sizeof *descriptors);
    int count = 0;
    VECTOR_EACH (thread, scheduler->threads)
        if (thread->state == THREAD_READING) descriptors[count++] = (struct pollfd){thread->descriptor, POLLIN, 0};

    // Signals are held until the wait begins, so that an interrupt cannot slip in between the test and the wait.
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    if (!scheduler->is_interrupted) ppoll(descriptors, count, timeout, &usual);
    sigprocmask(SIG_SETMASK, &usual, NULL);

    count = 0;
    VECTOR_EACH (thread, scheduler->threads)
        if (thread->state == THREAD_READING && descriptors[count++].revents) scheduler_wake(vm, thread);
    free(descriptors);
}

static void wake_due_threads(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    wake_finalizer(vm);
    if (scheduler->reader_count) wake_readers(vm, &(struct timespec){0});
    if (!scheduler->timed) return;
    int64_t time = now();
    while (scheduler->timed && scheduler->timed->deadline <= time) scheduler_wake(vm, scheduler->timed);
}

static void sleep_until_something_is_due(Vm *vm) {
    fflush(stdout);
    const Thread *soonest = vm->scheduler.timed;
    int64_t left = soonest ? soonest->deadline - now() : 0;
    if (left < 0) return;
    struct timespec timeout = {left / NANOSECONDS_IN_A_SECOND, left % NANOSECONDS_IN_A_SECOND};
    wake_readers(vm, soonest ? &timeout : NULL);
}

static void report_deadlock(Vm *vm) {
    FILE *stream = vm_error_stream();
    fputs("Deadlock: every thread is waiting, and none is left to wake another.\n", stream);
    VECTOR_EACH (thread, vm->scheduler.threads) {
        if (thread->state == THREAD_ENDED || thread->state == THREAD_AWAITING_GARBAGE) continue;
        fprintf(stream, "Thread %d%s:\n", thread->id, thread->is_background ? " (background)" : "");
        trace_print_thread(vm, thread, stream);
    }
    vm_stop(vm, VM_FAILED);
}

static void abandon_exit_pass(Vm *vm, const char *reason) {
    FILE *stream = vm_error_stream();
    fprintf(stream, "cslite: the finalizers at exit were cut short: %s\n", reason);
    if (vm->scheduler.finalizer) trace_print_thread(vm, vm->scheduler.finalizer, stream);
    vm_stop(vm, VM_RETURNED);
}

static void spend(Vm *vm, int64_t work) {
    if (vm->scheduler.phase == PHASE_EXIT_PASS && (vm->scheduler.exit_work_left -= work) <= 0)
        abandon_exit_pass(vm, "they passed the limit of a thousand million calls and loop iterations");
}

// ---- Switching ----

static bool phase_is_over(const Vm *vm) {
    const Scheduler *scheduler = &vm->scheduler;
    switch (scheduler->phase) {
    case PHASE_MAIN:
    case PHASE_LAST_WORDS: return scheduler->main->state == THREAD_ENDED;
    case PHASE_FOREGROUND: return scheduler->foreground_count == 0;
    case PHASE_EXIT_PASS:
        return !gc_pending_finalizers(vm->heap) &&
               (!scheduler->finalizer || scheduler->finalizer->state == THREAD_AWAITING_GARBAGE);
    }
    UNREACHABLE();
}

uint64_t scheduler_allocated_bytes(Vm *vm) {
    return vm->scheduler.current->allocated_bytes + gc_allocated_bytes(vm->heap) - vm->scheduler.allocated_at_switch;
}

static void settle_allocated_bytes(Vm *vm) {
    vm->scheduler.current->allocated_bytes = scheduler_allocated_bytes(vm);
    vm->scheduler.allocated_at_switch = gc_allocated_bytes(vm->heap);
}

static void run_first_ready(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    Thread *thread = scheduler->first_ready;
    settle_allocated_bytes(vm);
    leave_lists(scheduler, thread);
    thread->state = THREAD_RUNNING;
    scheduler->current = thread;
    scheduler->turn_left = thread == scheduler->finalizer && scheduler->finalizers_are_urgent ? URGENT_TURN : TURN;
    scheduler->finalizers_are_urgent = false;
    update_polling(vm);
}

// The current thread is no longer running. This finds the one that will, or else stops the run.
static void switch_threads(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    while (!vm->is_stopped) {
        if (scheduler->is_interrupted) {
            vm_stop(vm, VM_INTERRUPTED);
        } else if (phase_is_over(vm)) {
            vm_stop(vm, VM_RETURNED);
        } else {
            wake_due_threads(vm);
            if (scheduler->first_ready) {
                run_first_ready(vm);
                return;
            }
            if (scheduler->timed || scheduler->reader_count)
                sleep_until_something_is_due(vm);
            else if (scheduler->phase == PHASE_EXIT_PASS)
                abandon_exit_pass(vm, "one waits for a thread that has stopped");
            else
                report_deadlock(vm);
        }
    }
}

void scheduler_wait(Vm *vm, ThreadState state, int milliseconds) {
    Scheduler *scheduler = &vm->scheduler;
    scheduler->current->state = state;
    scheduler->reader_count += state == THREAD_READING;
    if (milliseconds >= 0) {
        set_deadline(scheduler, scheduler->current, milliseconds);
        spend(vm, (int64_t)milliseconds * WORK_IN_A_MILLISECOND);
    }
    switch_threads(vm);
}

bool scheduler_yield(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    wake_due_threads(vm);
    bool others_are_ready = scheduler->first_ready;
    make_ready(scheduler, scheduler->current, false);
    switch_threads(vm);
    return others_are_ready;
}

void scheduler_preempt(Vm *vm) {
    spend(vm, TURN);
    scheduler_yield(vm);
}

void scheduler_end_thread(Vm *vm) {
    settle_allocated_bytes(vm);
    discard(vm, vm->scheduler.current);
    switch_threads(vm);
}

static void discard_all_but(Vm *vm, const Thread *spared) {
    for (int i = vm->scheduler.threads.count - 1; i >= 0; i--)
        if (vm->scheduler.threads.items[i] != spared) discard(vm, vm->scheduler.threads.items[i]);
}

void scheduler_begin(Vm *vm, Phase phase, Method *method) {
    Scheduler *scheduler = &vm->scheduler;
    scheduler->phase = phase;
    scheduler->is_interrupted = false;
    discard(vm, scheduler->main);
    if (phase == PHASE_EXIT_PASS) discard_all_but(vm, scheduler->finalizer);
    if (phase == PHASE_LAST_WORDS) discard_all_but(vm, NULL);
    if (method) launch(vm, scheduler->main, method, NULL, true);
    switch_threads(vm);
}

void scheduler_end(Vm *vm, bool discard_current) {
    Thread *thread = vm->scheduler.current;
    settle_allocated_bytes(vm);
    if (discard_current)
        discard(vm, thread);
    else if (thread->state == THREAD_RUNNING)
        make_ready(&vm->scheduler, thread, true);
}

// ---- Runs that have been interrupted ----

void scheduler_abandon(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    bool is_waiting = scheduler->main->state != THREAD_READY && scheduler->main->state != THREAD_ENDED;
    if (is_waiting && scheduler->current->state == THREAD_READY) discard(vm, scheduler->current);
    discard(vm, scheduler->main);
}

static void set_suspended(Scheduler *scheduler, Thread *thread, bool is_suspended) {
    if (!thread) return;
    thread->is_suspended = is_suspended;
    if (thread->state != THREAD_READY && thread->state != THREAD_SUSPENDED) return;
    leave_lists(scheduler, thread);
    make_ready(scheduler, thread, true);
}

const Thread *scheduler_suspend(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    bool is_other = scheduler->current != scheduler->main && scheduler->current->state == THREAD_READY;
    Suspension run = {scheduler->main, is_other ? scheduler->current : NULL, scheduler->phase};
    VECTOR_PUSH(&vm->arena, &scheduler->suspensions, run);
    set_suspended(scheduler, run.main, true);
    set_suspended(scheduler, run.running, true);
    add_main_thread(vm, ++scheduler->last_id);
    return run.running ?: run.main;
}

void scheduler_resume(Vm *vm) {
    Scheduler *scheduler = &vm->scheduler;
    Suspension run = scheduler->suspensions.items[--scheduler->suspensions.count];
    discard(vm, scheduler->main);
    remove_thread(vm, scheduler->main);
    scheduler->current = scheduler->main = run.main;
    scheduler->phase = run.phase;
    scheduler->is_interrupted = false;
    set_suspended(scheduler, run.main, false);
    set_suspended(scheduler, run.running, false);
    switch_threads(vm);
}
