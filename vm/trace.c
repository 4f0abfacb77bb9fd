// Stack traces.
#include "vm/machine.h"

enum { LONGEST_CYCLE = 32, LEAST_REPEATS = 3, MOST_FRAMES_SHOWN = 200 };

static void print_call(Vm *vm, const Method *method, uint32_t position, FILE *stream) {
    if (method->is_hidden || position == POSITION_OF_HANDOVER) return;
    fprintf(stream, "   at %s", method_name(vm, method));
    if (position && !method->is_library) {
        Position place = vm_position(vm, position);
        fprintf(stream, " in %s:line %d", place.source->path, place.line);
    }
    fputc('\n', stream);
}

void trace_print_site(Vm *vm, const Bytecode *instruction, FILE *stream) {
    const Site *site = site_of(instruction);
    uint32_t position = site->position;
    for (const InlinedFrame *frame = site->inlined; frame; frame = frame->caller) {
        print_call(vm, frame->method, position, stream);
        position = frame->position;
    }
    print_call(vm, site->code->method, position, stream);
}

uint32_t vm_script_position(const Vm *vm) {
    Frame frame = vm->scheduler.current->top;
    for (int depth = 0; frame.slots && depth < MOST_FRAMES_SHOWN; depth++) {
        const Site *site = site_of(frame.at);
        uint32_t position = site->position;
        for (const InlinedFrame *call = site->inlined;; call = call->caller) {
            const Method *method = call ? call->method : site->code->method;
            if (position && !method->is_library && !method->is_hidden) return position;
            if (!call) break;
            position = call->position;
        }
        if (!frame_step_out(&frame)) break;
    }
    return 0;
}

// Both return false if that leaves no frame.
static bool skip_frames(Frame *frame, int64_t count) {
    while (count--)
        if (!frame_step_out(frame)) return false;
    return true;
}

static bool print_frames(Vm *vm, Frame *frame, int count, FILE *stream) {
    while (count--) {
        trace_print_site(vm, frame->at, stream);
        if (!frame_step_out(frame)) return false;
    }
    return true;
}

// How many times over the `length` frames from `frame` down come in a row.
static int64_t count_repeats(Frame frame, int length) {
    Frame later = frame;
    int64_t matched = 0;
    for (bool more = skip_frames(&later, length); more && later.at == frame.at; more = frame_step_out(&later)) {
        frame_step_out(&frame);
        matched++;
    }
    return 1 + matched / length;
}

// Prints the cycle that starts at `frame`, or else that one frame.
static bool print_run(Vm *vm, Frame *frame, FILE *stream) {
    for (int length = 1; length <= LONGEST_CYCLE; length++) {
        int64_t repeats = count_repeats(*frame, length);
        if (repeats < LEAST_REPEATS) continue;
        fprintf(stream, "Repeated %lld times:\n--------------------------------\n", (long long)repeats);
        print_frames(vm, frame, length, stream);
        fputs("--------------------------------\n", stream);
        return skip_frames(frame, (repeats - 1) * length);
    }
    return print_frames(vm, frame, 1, stream);
}

void trace_print_thread(Vm *vm, const Thread *thread, FILE *stream) {
    Frame frame = thread->top;
    for (int shown = 0; shown < MOST_FRAMES_SHOWN; shown++)
        if (!frame.slots || !print_run(vm, &frame, stream)) return;
    long long rest = 1;
    while (frame_step_out(&frame)) rest++;
    fprintf(stream, "   ... and %lld more\n", rest);
}

void trace_report_stack_overflow(Vm *vm, const Thread *thread) {
    FILE *stream = vm_error_stream();
    fputs("Stack overflow.\n", stream);
    trace_print_thread(vm, thread, stream);
    vm_stop(vm, VM_FAILED);
}
