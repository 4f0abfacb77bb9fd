// The natives of System.Scheduler, and those by which threads wait for static constructors and for finalizers.
// One that waits writes its result first, since it returns with another thread current.
#include "stdlib/native/natives.h"
#include "vm/machine.h"

#include <unistd.h>

static Thread *current(const NativeCall *call) { return call->vm->scheduler.current; }
static Thread *named(const NativeCall *call) { return scheduler_find_thread(call->vm, call->arguments[0].i32); }

void native_scheduler_current_id(NativeCall *call) { call->result->i32 = current(call)->id; }
void native_scheduler_current_owner(NativeCall *call) { call->result->object = current(call)->owner; }
void native_scheduler_set_current_owner(NativeCall *call) { current(call)->owner = call->arguments[0].object; }
void native_scheduler_new_id(NativeCall *call) { call->result->i32 = ++call->vm->scheduler.last_id; }

void native_scheduler_start(NativeCall *call) {
    const Slot *arguments = call->arguments;
    const Delegate *body = arguments[1].pointer;
    Thread *thread = scheduler_start_thread(call->vm, arguments[0].i32, body->method, body->target, arguments[4].u32);
    if (!thread) {
        native_fail(call, FAULT_OUT_OF_MEMORY);
        return;
    }
    thread->owner = arguments[2].object;
    scheduler_set_background(call->vm, thread, arguments[3].i32);
}

void native_scheduler_is_background(NativeCall *call) {
    const Thread *thread = named(call);
    call->result->i32 = thread && thread->is_background;
}

void native_scheduler_set_background(NativeCall *call) {
    Thread *thread = named(call);
    if (thread) scheduler_set_background(call->vm, thread, call->arguments[1].i32);
}

void native_scheduler_unpark(NativeCall *call) {
    Thread *thread = named(call);
    if (!thread) return;
    thread->has_permit = thread->state != THREAD_PARKED;
    if (thread->has_permit) return;
    thread->was_unparked->i32 = true;
    scheduler_wake(call->vm, thread);
}

void native_scheduler_park(NativeCall *call) {
    Thread *thread = current(call);
    call->result->i32 = thread->has_permit;
    thread->has_permit = false;
    thread->was_unparked = call->result;
    if (!call->result->i32) scheduler_wait(call->vm, THREAD_PARKED, call->arguments[0].i32);
}

void native_scheduler_yield(NativeCall *call) { call->result->i32 = scheduler_yield(call->vm); }

void native_scheduler_wait_until_readable(NativeCall *call) {
    const VmPrompt *prompt = call->vm->options.prompt;
    if (prompt && call->arguments[0].i32 == STDIN_FILENO && prompt->has_input(prompt->context)) return;
    current(call)->descriptor = call->arguments[0].i32;
    scheduler_wait(call->vm, THREAD_READING, NO_TIMEOUT);
}

void native_scheduler_is_under_prompt(NativeCall *call) { call->result->i32 = call->vm->options.prompt != NULL; }

void native_scheduler_break(NativeCall *call) {
    if (!call->vm->options.prompt || call->vm->scheduler.phase >= PHASE_EXIT_PASS) return;
    vm_interrupt(call->vm);
    scheduler_yield(call->vm);
}

// ---- Static constructors ----

// Where waiting would close a circle of threads, the CLR lets this one see the type as it is so far.
static bool can_wait_for(Vm *vm, const MethodTable *table) {
    for (;;) {
        const Thread *holder = scheduler_find_thread(vm, table->initialising_thread);
        if (!holder || holder == vm->scheduler.current) return false;
        if (holder->state != THREAD_AWAITING_TYPE) return true;
        table = holder->awaited_type;
    }
}

void native_scheduler_run_initialiser(NativeCall *call) {
    Vm *vm = call->vm;
    MethodTable *table = call->arguments[0].pointer;
    call->result->i32 = true;
    if (table->initialisation == INITIALISATION_PENDING) {
        table->initialisation = INITIALISATION_RUNNING;
        table->initialising_thread = current(call)->id;
        thread_push_call(vm, current(call), vm->host.find_method(vm->host.context, table, ".cctor"), NULL, 0);
    } else if (table->initialisation == INITIALISATION_RUNNING && can_wait_for(vm, table)) {
        call->result->i32 = false;
        current(call)->awaited_type = table;
        scheduler_wait(vm, THREAD_AWAITING_TYPE, NO_TIMEOUT);
    }
}

void native_scheduler_end_initialiser(NativeCall *call) {
    MethodTable *table = call->arguments[0].pointer;
    if (table->initialisation == INITIALISATION_RUNNING && table->initialising_thread == current(call)->id) {
        table->initialisation = call->arguments[1].i32 ? INITIALISATION_DONE : INITIALISATION_FAILED;
        scheduler_wake_all(call->vm, THREAD_AWAITING_TYPE);
    }
    call->result->i32 = table->initialisation != INITIALISATION_FAILED;
}

// ---- Finalizers ----

void native_scheduler_run_next_finalizer(NativeCall *call) {
    Vm *vm = call->vm;
    Object *object = vm->scheduler.finalizers_are_held ? NULL : gc_next_finalizable(vm->heap);
    if (!object) {
        vm->scheduler.finalizers_owed = 0;
        scheduler_wake_all(vm, THREAD_AWAITING_FINALIZERS);
        scheduler_wait(vm, THREAD_AWAITING_GARBAGE, NO_TIMEOUT);
        return;
    }
    scheduler_note_finalizer(vm);
    const VmObserver *observer = &vm->options.observer;
    if (observer->on_finalization)
        observer->on_finalization(observer->context, object, vm->scheduler.phase == PHASE_EXIT_PASS);
    if (!vm->library.finalize)
        vm->library.finalize = vm->host.find_method(vm->host.context, native_type(call, "System.Object"), "Finalize");
    Method *finalizer = method_find_override(vm, object->table, vm->library.finalize);
    thread_push_call(vm, current(call), finalizer, &(Slot){.object = object}, 1);
}

void native_scheduler_wait_for_finalizers(NativeCall *call) {
    call->vm->scheduler.finalizers_are_held = false;
    const Thread *finalizer = call->vm->scheduler.finalizer;
    bool is_busy = finalizer && finalizer->state != THREAD_AWAITING_GARBAGE;
    if (current(call) != finalizer && (is_busy || gc_pending_finalizers(call->vm->heap)))
        scheduler_wait(call->vm, THREAD_AWAITING_FINALIZERS, NO_TIMEOUT);
}
