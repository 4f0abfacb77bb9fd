#include "compiler/linear/dump.h"

#include <inttypes.h>

static const char *const type_names[] = {"void", "i8",  "u8",  "i16", "u16",    "i32", "u32",
                                         "i64",  "u64", "f32", "f64", "object", "ref", "struct"};
static const char *const condition_names[] = {"==", "!=", "<", "<=", ">", ">=", "!<", "!<=", "!>", "!>="};
static const char *const operation_names[] = {
#define INSTRUCTION(name, effects) #name,
#include "compiler/linear/instructions.def"
#undef INSTRUCTION
};

static const char *table_name(const MethodTable *table) { return type_display(loader_type_of(table)); }

// Addresses are left out, so that listings repeat.
static void dump_operand(Operand operand, FILE *stream) {
    if (!operand_is_constant(operand))
        fprintf(stream, "r%d", operand.reg);
    else if (linear_is_real(operand.type))
        fprintf(stream, "%.17g", operand.real);
    else if (operand.type < LINEAR_OBJECT)
        fprintf(stream, "%" PRId64, operand.integer);
    else if (!operand.pointer)
        fputs("null", stream);
    else if (operand.type == LINEAR_INTERIOR)
        fputs("<static>", stream);
    else
        fprintf(stream, "<%s>", table_name(((const Object *)operand.pointer)->table));
}

static void dump_subject(const Instruction *instruction, FILE *stream) {
    bool names_method = instruction->operation >= IR_CALL && instruction->operation <= IR_FIND_VIRTUAL;
    if (names_method)
        fprintf(stream, " %s", member_display(loader_origin_of(instruction->method)->member));
    else if (instruction->table)
        fprintf(stream, " %s", table_name(instruction->table));
}

static void dump_instruction(const Instruction *instruction, FILE *stream) {
    Operation operation = instruction->operation;
    fputs("    ", stream);
    if (instruction->result) fprintf(stream, "r%d = ", instruction->result);
    fputs(operation_names[operation], stream);
    if (instruction->source_type) fprintf(stream, ".%s", type_names[instruction->source_type]);
    if (instruction->type) fprintf(stream, ".%s", type_names[instruction->type]);
    dump_subject(instruction, stream);
    for (int i = 0; i < instruction->operand_count; i++) {
        if (i && (operation == IR_COMPARE || operation == IR_BRANCH))
            fprintf(stream, " %s ", condition_names[instruction->condition]);
        else
            fputs(i ? ", " : " ", stream);
        dump_operand(instruction->operands[i], stream);
    }
    if (instruction->offset) fprintf(stream, " [%d]", instruction->offset);
    if (instruction->checks_overflow) fputs(" checked", stream);
    if (instruction->checks_null) fputs(" null?", stream);
    if (instruction->checks_type) fputs(" type?", stream);
    if (instruction->needs_barrier) fputs(" barrier", stream);
}

static void dump_block(const Block *block, FILE *stream) {
    fprintf(stream, "  b%d:", block->index);
    if (block->region) fprintf(stream, " in region %d", block->region->index);
    INSTRUCTION_EACH (instruction, block) {
        fputc('\n', stream);
        dump_instruction(instruction, stream);
    }
    for (int i = 0; i < block->successor_count; i++)
        fprintf(stream, "%sb%d", i ? ", " : " -> ", block->successors[i]->index);
    fputc('\n', stream);
}

static void dump_region(const Region *region, FILE *stream) {
    fprintf(stream, "  region %d: %s", region->index, region->kind == REGION_FINALLY ? "finally" : "catch");
    if (region->caught_type) fprintf(stream, " %s", table_name(region->caught_type));
    if (region->filter) fprintf(stream, " when b%d", region->filter->index);
    fprintf(stream, " -> b%d", region->handler->index);
    if (region->parent) fprintf(stream, ", in region %d", region->parent->index);
    fputc('\n', stream);
}

void linear_dump(Loader *loader, const LinearMethod *method, FILE *stream) {
    fprintf(stream, "%s\n", loader_method_name(loader, method->method));
    for (Register reg = 1; reg <= method->parameter_count; reg++)
        fprintf(stream, "  r%d = parameter.%s\n", reg, type_names[linear_register(method, reg)->type]);
    VECTOR_EACH (block, method->blocks) dump_block(block, stream);
    VECTOR_EACH (region, method->regions) dump_region(region, stream);
}
