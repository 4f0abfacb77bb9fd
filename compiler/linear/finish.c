#include "compiler/linear/finish.h"

#include "compiler/linear/edit.h"
#include "compiler/linear/liveness.h"

static bool is_narrow_and_addressed(const RegisterInfo *info) {
    return info->is_addressed && info->type == LINEAR_I32 && linear_size_of(info->stored_as) < 4;
}

// A store through a `ref byte` leaves the rest of the register as it was, so each read must extend it again.
static void extend_narrow_reads(LinearMethod *method, Block *block, Instruction *reader) {
    for (int i = 0; i < reader->operand_count && reader->operation != IR_ADDRESS; i++) {
        Operand operand = reader->operands[i];
        const RegisterInfo *info = linear_register(method, operand.reg);
        if (!is_narrow_and_addressed(info)) continue;
        Instruction extend = instruction_at(reader, IR_CONVERT, operand.reg);
        extend.type = info->stored_as;
        extend.source_type = LINEAR_I32;
        block_insert(method, block, reader, extend, OPERANDS(operand));
    }
}

// Definite assignment lets a variable be filled in piece by piece, and knows things about paths that liveness does not.
static void clear_unwritten(LinearMethod *method) {
    RegisterSet live = register_set_create(method);
    liveness_at_entry(method->liveness, &live);
    Block *entry = method->blocks.items[0];
    VECTOR_EACH (reg, live)
        if (reg > method->parameter_count) block_insert_zero(method, entry, entry->first, reg);
}

void linear_finish(LinearMethod *method) {
    bool has_narrow = false;
    VECTOR_EACH (info, method->registers) has_narrow |= is_narrow_and_addressed(&info);
    if (has_narrow)
        VECTOR_EACH (block, method->blocks)
            INSTRUCTION_EACH (instruction, block) extend_narrow_reads(method, block, instruction);
    method->liveness = liveness_compute(method);
    clear_unwritten(method);
}
