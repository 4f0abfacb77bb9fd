#include "vm/machine.h"

#include <sys/mman.h>

enum { STATUS_NO_RESOURCES = 71 };

FILE *vm_error_stream(void) {
    fflush(stdout);
    return stderr;
}

void vm_give_up(const char *reason) {
    fprintf(vm_error_stream(), "cslite: %s\n", reason);
    exit(STATUS_NO_RESOURCES);
}

void *vm_reserve(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void visit_roots(void *context, GcVisitor *visitor) {
    Vm *vm = context;
    VECTOR_EACH (thread, vm->scheduler.threads) thread_visit_roots(vm, thread, visitor);
}

static void on_collection(void *context, const GcEvent *event) {
    Vm *vm = context;
    if (vm->options.gc_log) gc_print_event(event, vm_error_stream());
    const VmObserver *observer = &vm->options.observer;
    if (observer->on_collection) observer->on_collection(observer->context, vm, event);
    scheduler_note_collection(vm, event);
}

static void on_allocation(void *context, void *object) {
    Vm *vm = context;
    vm->options.observer.on_allocation(vm->options.observer.context, vm, object);
}

Vm *vm_create(const VmOptions *options, const VmHost *host) {
    Vm *vm = memory_resize(NULL, sizeof *vm);
    *vm = (Vm){.options = *options, .host = *host};
    vm->literal_texts.arena = &vm->arena;
    vm->thread_end[1].handler = interpreter_label(OP_END_THREAD, FORWARD_NONE);
    code_reserve(vm);
    scheduler_create(vm);

    GcOptions heap_options = {.heap_limit = options->heap_limit,
                              .gen0_budget = options->gen0_budget,
                              .stress = options->gc_stress,
                              .verify = options->gc_verify};
    GcHost heap_host = {visit_roots, on_collection, options->observer.on_allocation ? on_allocation : NULL, vm};
    vm->heap = gc_create(heap_host, heap_options);
    if (!vm->heap) vm_give_up("there is not enough address space for the heap");
    return vm;
}

void vm_destroy(Vm *vm) {
    VECTOR_EACH (entry, vm->native_states)
        if (entry.description->destroy) entry.description->destroy(entry.state);
    scheduler_destroy(vm);
    gc_destroy(vm->heap);
    code_release(vm);
    arena_free(&vm->arena);
    free(vm);
}

GcHeap *vm_heap(Vm *vm) { return vm->heap; }
Arena *vm_arena(Vm *vm) { return &vm->arena; }
Position vm_position(Vm *vm, uint32_t position) { return source_position(vm->host.sources, position); }

const MethodTable *vm_library_type(Vm *vm, const char *name) {
    const MethodTable *table = map_get(&vm->library.named, name, NULL);
    if (table) return table;
    table = vm->host.find_type(vm->host.context, name);
    if (!table) UNREACHABLE();
    map_put(&vm->arena, &vm->library.named, name, NULL, table);
    return table;
}

Method *vm_helper(Vm *vm, const char *name) {
    Method *helper = map_get(&vm->library.named, name, NULL);
    if (helper) return helper;
    helper = vm->host.find_method(vm->host.context, vm_library_type(vm, "System.VirtualMachine"), name);
    helper->is_hidden = true;
    map_put(&vm->arena, &vm->library.named, name, NULL, helper);
    return helper;
}

void vm_stop(Vm *vm, VmOutcome outcome) {
    if (!vm->is_stopped) vm->outcome = outcome;
    vm->is_stopped = true;
}

static VmOutcome run_threads(Vm *vm) {
    interpreter_run(vm);
    scheduler_end(vm, vm->outcome != VM_RETURNED && vm->outcome != VM_INTERRUPTED);
    return vm->outcome;
}

static VmOutcome run_phase(Vm *vm, Phase phase, Method *method) {
    vm->is_stopped = false;
    scheduler_begin(vm, phase, method);
    return run_threads(vm);
}

VmOutcome vm_run(Vm *vm, Method *method) { return run_phase(vm, PHASE_MAIN, method); }

VmOutcome vm_run_program(Vm *vm, Method *method) { return run_phase(vm, PHASE_FOREGROUND, method); }

void vm_abandon(Vm *vm) { scheduler_abandon(vm); }

void vm_suspend(Vm *vm, FILE *stream) { trace_print_thread(vm, scheduler_suspend(vm), stream); }

VmOutcome vm_resume(Vm *vm) {
    vm->is_stopped = false;
    scheduler_resume(vm);
    return run_threads(vm);
}

static bool is_orderly(VmOutcome outcome) { return outcome == VM_RETURNED || outcome == VM_EXITED; }

static VmOutcome make_exit_pass(Vm *vm) {
    vm->scheduler.finalizers_are_held = false;
    vm->scheduler.finalizers_owed = 0;
    gc_queue_all_finalizers(vm->heap);
    // A finalizer that calls Environment.Exit ends only itself.
    VmOutcome outcome = VM_EXITED;
    while (outcome == VM_EXITED) outcome = run_phase(vm, PHASE_EXIT_PASS, NULL);
    return outcome;
}

// Output that cannot be written is an exception, so the last of it is flushed by managed code.
static VmOutcome flush_console(Vm *vm) {
    Method *flush = vm->host.find_method(vm->host.context, vm_library_type(vm, "System.Console"), "FlushAtExit");
    return run_phase(vm, PHASE_LAST_WORDS, flush);
}

int vm_finish(Vm *vm, VmOutcome outcome) {
    if (outcome == VM_RETURNED) outcome = run_phase(vm, PHASE_FOREGROUND, NULL);
    if (is_orderly(outcome) && !vm->options.no_exit_finalizers) outcome = make_exit_pass(vm);
    if (is_orderly(outcome)) outcome = flush_console(vm);
    switch (outcome) {
    case VM_RETURNED:
    case VM_EXITED: return vm->exit_code;
    case VM_FAILED: return VM_STATUS_FAILED;
    case VM_INTERRUPTED: return VM_STATUS_INTERRUPTED;
    case VM_REFUSED: return VM_STATUS_REFUSED;
    }
    UNREACHABLE();
}
