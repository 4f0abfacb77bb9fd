// Which steps each instruction becomes.
#include "compiler/emitting/selection.h"

static Place operand(Emitter *emitter, const Instruction *instruction, int index) {
    return operand_place(emitter, instruction->operands[index]);
}

static void select_zero(Emitter *emitter, const Instruction *instruction) {
    if (instruction->is_overwritten) return;
    int32_t size = register_size(emitter, instruction->result);
    Opcode opcode = size == sizeof(Slot) ? OP_CONSTANT : OP_ZERO_BLOCK;
    add_step(emitter, (Step){.opcode = opcode, .a = place_of(instruction->result), .d = place_number(size)});
}

static void select_new(Emitter *emitter, const Instruction *instruction) {
    const GcLayout *layout = &instruction->table->layout;
    bool is_ordinary = !(layout->flags & GC_LAYOUT_LISTED) && layout->base_size < GC_LARGE_OBJECT_SIZE;
    add_step(emitter, (Step){.opcode = is_ordinary ? OP_NEW : OP_NEW_LISTED,
                             .a = result_place(emitter, instruction),
                             .d = place_number((int32_t)layout->base_size),
                             .x.table = instruction->table});
}

static void select_new_array(Emitter *emitter, const Instruction *instruction) {
    bool is_vector = instruction->operand_count == 1;
    Step step = {.opcode = is_vector ? OP_NEW_ARRAY : OP_NEW_ARRAY_N, .x.table = instruction->table};
    step.a = result_place(emitter, instruction);
    step.b = is_vector ? operand(emitter, instruction, 0) : add_operand_list(emitter, instruction, 0);
    add_step(emitter, step);
}

static void select_type_test(Emitter *emitter, const Instruction *instruction, Opcode opcode) {
    Step step = {.opcode = opcode, .a = result_place(emitter, instruction), .y.table = instruction->table};
    step.b = operand(emitter, instruction, 0);
    add_step(emitter, step);
}

static void select_same_text(Emitter *emitter, const Instruction *instruction) {
    bool is_constant = operand_is_constant(instruction->operands[1]);
    Step step = {.opcode = is_constant ? OP_SAME_TEXT_CONSTANT : OP_SAME_TEXT, .a = result_place(emitter, instruction)};
    step.b = operand(emitter, instruction, 0);
    if (is_constant)
        step.x = operand_constant(instruction->operands[1]);
    else
        step.c = operand(emitter, instruction, 1);
    add_step(emitter, step);
}

static void select_index_check(Emitter *emitter, const Instruction *instruction) {
    Step step = {.opcode = OP_CHECK_INDEX, .c = operand(emitter, instruction, 0)};
    step.d = operand(emitter, instruction, 1);
    add_step(emitter, step);
}

static void select_find_virtual(Emitter *emitter, const Instruction *instruction) {
    Step step = {.opcode = OP_FIND_VIRTUAL, .a = result_place(emitter, instruction), .x.method = instruction->method};
    step.b = operand(emitter, instruction, 0);
    add_step(emitter, step);
}

static void select_exit(Emitter *emitter, const Instruction *instruction, Opcode opcode) {
    add_step(emitter, (Step){.opcode = opcode, .a = operand(emitter, instruction, 0)});
}

// A handler that shares its code with the normal path leaves its RESUME behind if it is dropped as unreachable.
static void select_resume(Emitter *emitter, const Instruction *instruction) {
    if (emitter->variables[instruction->operands[0].reg].is_unwinding)
        select_exit(emitter, instruction, OP_RESUME);
    else
        add_step(emitter, (Step){.opcode = OP_UNREACHABLE});
}

void select_instruction(Emitter *emitter, Instruction *instruction) {
    Place result = place_of(instruction->result);
    switch (instruction->operation) {
    case IR_MOVE:
    case IR_REINTERPRET: add_move(emitter, result, instruction->operands[0]); break;
    case IR_ZERO: select_zero(emitter, instruction); break;

    case IR_ADD:
    case IR_SUBTRACT:
    case IR_MULTIPLY:
    case IR_DIVIDE:
    case IR_REMAINDER:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_NEGATE:
    case IR_SQUARE_ROOT: select_arithmetic(emitter, instruction); break;
    case IR_COMPARE: select_compare(emitter, instruction); break;
    case IR_SAME_TEXT: select_same_text(emitter, instruction); break;
    case IR_CONVERT: select_conversion(emitter, instruction); break;

    case IR_LOAD:
    case IR_LOAD_ELEMENT:
    case IR_LOAD_CHARACTER:
    case IR_LENGTH: select_load(emitter, instruction); break;
    case IR_STORE:
    case IR_STORE_ELEMENT: select_store(emitter, instruction); break;
    case IR_OFFSET:
    case IR_INDEX:
    case IR_ADDRESS:
    case IR_ELEMENT_ADDRESS: select_address(emitter, instruction); break;
    case IR_THREAD_STATICS:
        add_step(emitter, (Step){.opcode = OP_THREAD_STATICS, .a = result, .x.table = instruction->table});
        break;

    case IR_CHECK_NULL:
        add_step(emitter, (Step){.opcode = OP_CHECK_NULL, .b = operand(emitter, instruction, 0)});
        break;
    case IR_CHECK_INDEX: select_index_check(emitter, instruction); break;
    case IR_INITIALISE: add_step(emitter, (Step){.opcode = OP_INITIALISE, .x.table = instruction->table}); break;
    case IR_KEEP_ALIVE:    // Liveness has done all that this asks,
    case IR_CAUGHT: break; // and the VM leaves the exception in the result.

    case IR_NEW: select_new(emitter, instruction); break;
    case IR_NEW_ARRAY: select_new_array(emitter, instruction); break;
    case IR_IS: select_type_test(emitter, instruction, OP_IS); break;
    case IR_AS: select_type_test(emitter, instruction, OP_AS); break;
    case IR_CAST: select_type_test(emitter, instruction, OP_CAST); break;
    case IR_UNBOX: select_type_test(emitter, instruction, OP_UNBOX); break;

    case IR_CALL:
    case IR_CALL_VIRTUAL:
    case IR_CALL_DELEGATE: select_call(emitter, instruction); break;
    case IR_FIND_VIRTUAL: select_find_virtual(emitter, instruction); break;

    case IR_JUMP: add_jump(emitter, emitter->block->successors[0]); break;
    case IR_BRANCH: select_branch(emitter, instruction); break;
    case IR_SWITCH: select_switch(emitter, instruction); break;
    case IR_RETURN: select_return(emitter, instruction); break;
    case IR_THROW: select_exit(emitter, instruction, OP_THROW); break;
    case IR_RETHROW: select_exit(emitter, instruction, OP_RETHROW); break;
    case IR_RESUME: select_resume(emitter, instruction); break;
    case IR_END_FILTER: select_exit(emitter, instruction, OP_END_FILTER); break;
    case IR_UNREACHABLE: add_step(emitter, (Step){.opcode = OP_UNREACHABLE}); break;
    }
}
