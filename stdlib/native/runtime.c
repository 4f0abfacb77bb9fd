// The natives of System.VirtualMachine, and the few that exceptions and delegates need.
#include "stdlib/native/natives.h"
#include "vm/machine.h"

void native_runtime_new_string(NativeCall *call) {
    call->result->string = native_new_string(call, call->arguments[0].i32);
}

void native_runtime_new_array(NativeCall *call) {
    call->result->array = vm_new_array(call->vm, call->arguments[0].pointer, native_span(call, 1).data);
}

void native_runtime_new_object(NativeCall *call) {
    call->result->object = native_new_object(call, call->arguments[0].pointer);
}

void native_runtime_clone(NativeCall *call) {
    const MethodTable *table = call->arguments[0].object->table;
    Object *copy = table->layout.component_size
                       ? (Object *)native_new_array(call, table, call->arguments[0].array->length)
                       : native_new_object(call, table);
    if (!copy) return;
    const Object *original = call->arguments[0].object;
    size_t size = gc_size_of(original) - GC_HEADER_SIZE - sizeof(Object);
    memcpy(copy + 1, original + 1, size);
    if (table->layout.reference_count) gc_barrier_range(call->vm->heap, copy + 1, size);
    if (table->layout.flags & GC_LAYOUT_WEAK_REFERENCE) *(GcHandle *)(copy + 1) = 0; // A handle has one owner.
    call->result->object = copy;
}

void native_runtime_move_bytes(NativeCall *call) {
    const Slot *arguments = call->arguments;
    if (!arguments[2].u64) return;
    if (arguments[3].i32)
        gc_move(call->vm->heap, arguments[0].pointer, arguments[1].pointer, arguments[2].u64);
    else
        memmove(arguments[0].pointer, arguments[1].pointer, arguments[2].u64);
}

void native_runtime_repeat_bytes(NativeCall *call) {
    char *first = call->arguments[0].pointer;
    for (size_t filled = call->arguments[1].u64, total = call->arguments[2].u64; filled < total; filled *= 2) {
        size_t size = filled < total - filled ? filled : total - filled;
        if (call->arguments[3].i32)
            gc_move(call->vm->heap, first + filled, first, size);
        else
            memcpy(first + filled, first, size);
    }
}

void native_runtime_clear_bytes(NativeCall *call) {
    if (call->arguments[1].u64) memset(call->arguments[0].pointer, 0, call->arguments[1].u64);
}

void native_runtime_get_exit_code(NativeCall *call) { call->result->i32 = call->vm->exit_code; }
void native_runtime_set_exit_code(NativeCall *call) { call->vm->exit_code = call->arguments[0].i32; }

void native_runtime_exit(NativeCall *call) {
    native_runtime_set_exit_code(call);
    vm_stop(call->vm, VM_EXITED);
}

void native_runtime_abort(NativeCall *call) { vm_stop(call->vm, VM_FAILED); }

void native_runtime_overflow_stack(NativeCall *call) {
    trace_report_stack_overflow(call->vm, call->vm->scheduler.current);
}

void native_runtime_argument_count(NativeCall *call) {
    int count = call->vm->options.argument_count;
    call->result->i32 = count ? count - 1 : 0;
}

void native_runtime_argument(NativeCall *call) {
    const VmOptions *options = &call->vm->options;
    int index = call->arguments[0].i32;
    const char *text = index < options->argument_count ? options->arguments[index] : "";
    call->result->string = native_string_from_utf8(call, text, strlen(text));
}

// No constructor runs, since one could allocate. The spare is for a script that has used up even the heap's reserve.
void native_runtime_new_out_of_memory(NativeCall *call) {
    Vm *vm = call->vm;
    const MethodTable *table = native_type(call, "System.OutOfMemoryException");
    if (!vm->library.spare_out_of_memory) vm->library.spare_out_of_memory = vm_new_frozen(vm, table, 0);
    Object *fresh = gc_allocate(vm->heap, &table->layout);
    call->result->object = fresh ? fresh : vm->library.spare_out_of_memory;
}

void native_runtime_write_error(NativeCall *call) {
    const String *line = call->arguments[0].string;
    char *text = string_to_utf8(line->characters, line->length);
    fprintf(vm_error_stream(), "%s\n", text);
    free(text);
}

void native_runtime_format_frames(NativeCall *call) {
    const Bytecode *const *frames = array_elements(call->arguments[0].array);
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    for (int i = 0; i < call->arguments[1].i32; i++) {
        if (frames[i])
            trace_print_site(call->vm, frames[i], stream);
        else
            fputs("--- End of stack trace from previous location ---\n", stream);
    }
    fclose(stream);
    call->result->string = native_string_from_utf8(call, text, length ? length - 1 : 0);
    free(text);
}

void native_runtime_multicast_loop(NativeCall *call) {
    const VmHost *host = &call->vm->host;
    call->result->pointer = host->find_method(host->context, call->arguments[0].pointer, "Invoke");
}

void native_runtime_has_stack_to_spare(NativeCall *call) {
    enum { ENOUGH = 128 << 10 };
    const Thread *thread = call->vm->scheduler.current;
    call->result->i32 = thread->stack_limit - thread->top.slots > ENOUGH;
}
