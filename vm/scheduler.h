// The scheduler shares one OS thread among the VM's threads, in turn.
//
// A thread loses its turn when it waits, or after a fixed count of calls and backward jumps in the script's own code,
// so a run that does not read the clock repeats exactly. The count costs nothing while no other thread could run:
// to start it, the scheduler lowers the limit that every call compares its frame with, and points every backward
// jump at a POLL. A POLL that finds itself unwanted points its jump back.
//
// A function here that makes the current thread wait returns at once, with another thread current.
#pragma once

#include "base/map.h"
#include "vm/thread.h"

#include <signal.h>

typedef struct LoopPoll {
    struct LoopPoll *next_idle;
    const Bytecode **jump;
    const Bytecode *instruction;
    bool is_idle;
} LoopPoll;

typedef enum {
    PHASE_MAIN,       // Ends with the main thread's method.
    PHASE_FOREGROUND, // Ends with the last foreground thread.
    PHASE_EXIT_PASS,  // Only the finalizer thread runs, until it has nothing left.
    PHASE_LAST_WORDS, // Only the main thread runs.
} Phase;

// A run that has been set aside.
typedef struct {
    Thread *main, *running; // The second is NULL if all were waiting, or it was the first.
    Phase phase;
} Suspension;

typedef struct {
    Thread *current, *main, *finalizer;
    char *volatile call_limit;
    int32_t turn_left;
    bool is_polling;
    volatile sig_atomic_t is_interrupted;
    LoopPoll *volatile idle_polls;

    Phase phase;
    VECTOR(Thread *) threads;
    Map threads_by_id;
    int last_id, foreground_count, reader_count;
    Thread *first_ready, *last_ready;
    Thread *timed; // Soonest first.
    bool finalizers_are_urgent;
    size_t finalizers_owed;   // Of those that were queued when it became urgent.
    bool finalizers_are_held; // By the inspector, until they are waited for or a budget queues more.
    int64_t exit_work_left;
    uint64_t allocated_at_switch;
    VECTOR(Suspension) suspensions;
} Scheduler;

enum { MAIN_THREAD_ID = 1, FINALIZER_THREAD_ID = 2, NO_TIMEOUT = -1 };

void scheduler_create(Vm *vm);
void scheduler_destroy(Vm *vm);

// Picks the phase's first thread. `method` is for the main thread to run, in the phases that have one.
void scheduler_begin(Vm *vm, Phase phase, Method *method);
// Follows each phase: sets aside the current thread, or discards it if it is at fault.
void scheduler_end(Vm *vm, bool discard_current);

void scheduler_abandon(Vm *vm);
// Gives the next runs a new main thread. Returns the thread at which this one stopped.
const Thread *scheduler_suspend(Vm *vm);
void scheduler_resume(Vm *vm); // In place of `scheduler_begin`.

// Returns NULL if there is no room for its stack. A size of 0 asks for the default.
Thread *scheduler_start_thread(Vm *vm, int id, Method *method, Object *argument, size_t stack_size);
void scheduler_end_thread(Vm *vm);
Thread *scheduler_find_thread(Vm *vm, int id); // NULL unless it is alive.
void scheduler_set_background(Vm *vm, Thread *thread, bool is_background);

void scheduler_wait(Vm *vm, ThreadState state, int milliseconds);
void scheduler_wake(Vm *vm, Thread *thread);
void scheduler_wake_all(Vm *vm, ThreadState state);
bool scheduler_yield(Vm *vm); // Returns whether another thread was ready.

// The current thread's turn is over, and it stands at a safepoint of the script's.
void scheduler_preempt(Vm *vm);

void scheduler_note_collection(Vm *vm, const GcEvent *event);
void scheduler_note_finalizer(Vm *vm); // One is about to run.
void scheduler_rest_poll(Vm *vm, LoopPoll *poll);
uint64_t scheduler_allocated_bytes(Vm *vm); // By the current thread.
