// Methods and their code: where it lies, when it is compiled, and how virtual calls find it.
#include "vm/machine.h"

#include <sys/mman.h>

enum { CHUNK_GRANULE = 1 << 20 };

// A method whose first code was provisional is compiled again at this call, or sooner if its loops run for long.
enum { CALLS_BEFORE_OPTIMISING = 400, LONG_CALLS_BEFORE_OPTIMISING = 16 };

static uint32_t next_slot_offset(Vm *vm) {
    return offsetof(MethodTable, slots) + vm->virtual_slot_cursor++ % VIRTUAL_SLOT_COUNT * sizeof(VirtualSlot);
}

Method *method_create(Vm *vm, void *symbol) {
    Method *method = ARENA_NEW(&vm->arena, Method);
    Bytecode *stub = ARENA_NEW(&vm->arena, Bytecode);
    *stub = (Bytecode){.handler = interpreter_label(OP_PREPARE, FORWARD_NONE), .x.method = method};
    *method = (Method){.entry = stub, .symbol = symbol, .slot_offset = next_slot_offset(vm)};
    return method;
}

const char *method_name(Vm *vm, const Method *method) { return vm->host.method_name(vm->host.context, method); }

// What lies between the instructions and their sites is given back, in case address space is limited.
static void add_chunk(Vm *vm, size_t least_size) {
    size_t size = align_up(least_size, CHUNK_GRANULE);
    if (size > SITE_DISTANCE) vm_give_up("a method has more than two million instructions");
    char *start = vm_reserve(SITE_DISTANCE + size);
    if (!start) vm_give_up("there is not enough address space for code");
    munmap(start + size, SITE_DISTANCE - size);
    VECTOR_PUSH(&vm->arena, &vm->code_chunks, (CodeChunk){start, size, 0});
}

void code_reserve(Vm *vm) { add_chunk(vm, CHUNK_GRANULE); }

void code_release(Vm *vm) {
    VECTOR_EACH (chunk, vm->code_chunks) {
        munmap(chunk.start, chunk.size);
        munmap(chunk.start + SITE_DISTANCE, chunk.size);
    }
}

static Bytecode *allocate_instructions(Vm *vm, int count) {
    size_t size = count * sizeof(Bytecode);
    if (VECTOR_LAST(vm->code_chunks).used + size > VECTOR_LAST(vm->code_chunks).size) add_chunk(vm, size);
    CodeChunk *chunk = &VECTOR_LAST(vm->code_chunks);
    chunk->used += size;
    return (Bytecode *)(chunk->start + chunk->used - size);
}

Code *code_create(Vm *vm, Method *method, int instruction_count) {
    Code *code = ARENA_NEW(&vm->arena, Code);
    code->method = method;
    code->instructions = allocate_instructions(vm, instruction_count);
    code->instruction_count = instruction_count;
    for (int i = 0; i < instruction_count; i++) site_of(&code->instructions[i])->code = code;
    method->code = code;
    return code;
}

static const void *best_label(const Bytecode *instruction, Opcode opcode, const Bytecode *previous) {
    if (previous && opcode_leaves_real(site_of(previous)->opcode)) {
        const int32_t operands[] = {[FORWARD_a] = instruction->a, instruction->b, instruction->c, instruction->d};
        for (Forwarding operand = FORWARD_a; operand < FORWARDING_COUNT; operand++) {
            const void *label = interpreter_label(opcode, operand);
            if (label && operands[operand] == previous->a) return label;
        }
    }
    return interpreter_label(opcode, FORWARD_NONE);
}

void code_set_opcode(Bytecode *instruction, Opcode opcode, const Bytecode *previous) {
    instruction->handler = best_label(instruction, opcode, previous);
    site_of(instruction)->opcode = opcode;
}

bool code_is_stub(const Bytecode *entry) { return entry->handler == interpreter_label(OP_PREPARE, FORWARD_NONE); }

void code_add_poll(Vm *vm, Bytecode *poll, const Bytecode **jump) {
    code_set_opcode(poll, OP_POLL, NULL);
    poll->x.target = *jump;
    poll->y.poll = ARENA_NEW(&vm->arena, LoopPoll);
    *poll->y.poll = (LoopPoll){.jump = jump, .instruction = poll};
    *jump = poll;
    scheduler_rest_poll(vm, poll->y.poll);
}

static bool has_final_code(const Method *method) { return method->code && !method->code->is_provisional; }

bool method_prepare(Vm *vm, Method *method) {
    int limit = method->has_long_loops ? LONG_CALLS_BEFORE_OPTIMISING : CALLS_BEFORE_OPTIMISING;
    bool wants_code = !method->code || (!has_final_code(method) && ++method->call_count >= limit);
    if (wants_code && !vm->host.compile(vm->host.context, method)) {
        vm_stop(vm, VM_REFUSED);
        return false;
    }
    if (has_final_code(method)) method->entry = code_entry(method->code);
    return true;
}

typedef struct {
    Method *method;
    uint32_t slot_offset; // Where it was last put in the table; 0 if it has not been.
} Override;

static Override *find_override(Vm *vm, const MethodTable *table, Method *declaration) {
    Override *override = map_get(&vm->overrides, table, declaration);
    if (!override) {
        override = ARENA_NEW(&vm->arena, Override);
        override->method = vm->host.resolve_virtual(vm->host.context, table, declaration);
        map_put(&vm->arena, &vm->overrides, table, declaration, override);
    }
    return override;
}

Method *method_find_override(Vm *vm, const MethodTable *table, Method *declaration) {
    return find_override(vm, table, declaration)->method;
}

// A declaration uses the same slot in every table, so a call needs one comparison however many types it meets. Slots
// cannot be numbered beforehand, as types and methods load late. Instead a declaration that has been pushed out of its
// slot moves to another, and those that are called on the same types soon settle apart.
const Bytecode *method_dispatch(Vm *vm, const MethodTable *table, Method *declaration) {
    Override *override = find_override(vm, table, declaration);
    if (!has_final_code(override->method)) return override->method->entry;

    if (override->slot_offset == declaration->slot_offset) declaration->slot_offset = next_slot_offset(vm);
    override->slot_offset = declaration->slot_offset;
    VirtualSlot *slot = (VirtualSlot *)((char *)table + declaration->slot_offset);
    *slot = (VirtualSlot){declaration, code_entry(override->method->code)};
    return slot->entry;
}
