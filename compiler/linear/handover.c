#include "compiler/linear/handover.h"

#include "compiler/linear/edit.h"
#include "compiler/linear/graph.h"
#include "compiler/linear/liveness.h"

// Starting in the middle of a nest of loops makes for worse code, so an inner loop waits for the outermost one's top.
enum { OUTER_LOOP_ROUNDS = 1000, INNER_LOOP_ROUNDS = 50000 };

static bool starts_loop(const Block *block) { return block->loop_end && !block_is_handler(block); }

// By register. The VM keeps the state of the unwinding in the frame, beside a finally handler's exception.
static const bool *find_unwinding_registers(const LinearMethod *method) {
    bool *is_unwinding = ARENA_ARRAY(method->scratch, bool, method->registers.count);
    VECTOR_EACH (region, method->regions) is_unwinding[region->handler->first->result] = region->kind == REGION_FINALLY;
    return is_unwinding;
}

static bool can_hand_over(const Liveness *liveness, const bool *is_unwinding, const Block *header,
                          const RegisterSet *live) {
    VECTOR_EACH (reg, *live)
        if (is_unwinding[reg] || liveness_is_tied_to_frame(liveness, reg)) return false;
    return !header->region || !header->region->is_guard;
}

static Register add_register_like(LinearMethod *method, RegisterInfo info) {
    info.is_addressed = false;
    VECTOR_PUSH(method->arena, &method->registers, info);
    return method->registers.count - 1;
}

static void append_move(LinearMethod *method, Block *block, Register target, Register source) {
    const RegisterInfo *info = linear_register(method, target);
    Instruction move = {.operation = IR_MOVE, .type = info->type, .result = target, .table = info->table};
    block_insert(method, block, NULL, move, OPERANDS(operand_of(method, source)));
}

// An addressed register would stay a root for as long as the call lasts, so a copy of it is passed.
static Block *make_call(LinearMethod *method, Method *continuation, const RegisterSet *live) {
    Block *block = block_create(method, NULL);
    block_place(method, block);
    Operand *arguments = ARENA_ARRAY(method->arena, Operand, live->count);
    for (int i = 0; i < live->count; i++) {
        Register reg = live->items[i];
        if (linear_register(method, reg)->is_addressed) {
            reg = add_register_like(method, *linear_register(method, reg));
            append_move(method, block, reg, live->items[i]);
        }
        arguments[i] = operand_of(method, reg);
    }
    Register result = method->returns.type == LINEAR_VOID ? NO_REGISTER : add_register_like(method, method->returns);
    Instruction call = {
        .operation = IR_CALL, .result = result, .method = continuation, .position = POSITION_OF_HANDOVER};
    block_insert(method, block, NULL, call, arguments, live->count);
    Operand value = operand_of(method, result);
    block_insert(method, block, NULL, (Instruction){.operation = IR_RETURN, .type = value.type}, &value,
                 result != NO_REGISTER);
    return block;
}

static void count_rounds(LinearMethod *method, Block *header, Operand rounds, Block *call) {
    Block *rest = block_create(method, NULL);
    *rest = *header;
    block_place(method, rest);
    header->first = header->last = NULL;

    Instruction step = instruction_at(rest->first, IR_ADD, rounds.reg),
                test = instruction_at(rest->first, IR_BRANCH, NO_REGISTER);
    step.type = test.type = LINEAR_I32;
    test.condition = CONDITION_LESS;
    block_insert(method, header, NULL, step, OPERANDS(rounds, operand_i32(1)));
    block_insert(method, header, NULL, test,
                 OPERANDS(rounds, operand_i32(header->loop_depth > 1 ? INNER_LOOP_ROUNDS : OUTER_LOOP_ROUNDS)));
    block_set_successors(method, header, (Block *[]){rest, call}, 2);
}

bool handover_insert(Loader *loader, LinearMethod *method) {
    Liveness *liveness = liveness_compute(method);
    RegisterSet live = register_set_create(method);
    const bool *is_unwinding = find_unwinding_registers(method);
    VECTOR(Block *) headers = {0};
    VECTOR_EACH (block, method->blocks) {
        if (!starts_loop(block)) continue;
        liveness_at_start(liveness, block, &live);
        if (!can_hand_over(liveness, is_unwinding, block, &live)) return false;
        VECTOR_PUSH(method->scratch, &headers, block);
    }

    // Nothing sets the count, so it is cleared on entry like any register that is read first.
    Operand rounds = operand_of(method, linear_add_register(method, LINEAR_I32, NULL));
    VECTOR_EACH (header, headers) {
        liveness_at_start(liveness, header, &live);
        Method *continuation = loader_continuation(loader, method->method, header->index);
        count_rounds(method, header, rounds, make_call(method, continuation, &live));
    }
    graph_order_blocks(method);
    return true;
}

// Makes room for so many parameters before all the registers that there are.
static void shift_registers(LinearMethod *method, int count) {
    int moved = method->registers.count - 1;
    for (int i = 0; i < count; i++) linear_add_register(method, LINEAR_VOID, NULL);
    memmove(linear_register(method, count + 1), linear_register(method, 1), sizeof(RegisterInfo) * (size_t)moved);
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block) {
            if (instruction->result) instruction->result += count;
            for (int i = 0; i < instruction->operand_count; i++)
                if (instruction->operands[i].reg) instruction->operands[i].reg += count;
        }
}

void handover_start_at(LinearMethod *method, int header) {
    Block *entry = method->blocks.items[0], *start = method->blocks.items[header];
    RegisterSet live = register_set_create(method);
    liveness_at_start(liveness_compute(method), start, &live);
    shift_registers(method, live.count);
    method->parameter_count = live.count;

    entry->first = entry->last = NULL;
    for (int i = 0; i < live.count; i++) {
        Register parameter = i + 1, reg = live.items[i] + live.count;
        *linear_register(method, parameter) = *linear_register(method, reg);
        linear_register(method, parameter)->is_addressed = false;
        append_move(method, entry, reg, parameter);
    }
    block_insert(method, entry, NULL, instruction_at(start->first, IR_JUMP, NO_REGISTER), NO_OPERANDS);
    block_set_successors(method, entry, &start, 1);
    graph_order_blocks(method);
}
