// Selecting comparisons, jumps, calls and returns.
#include "compiler/emitting/selection.h"

// Room for a native to write a result that nobody wants.
enum { UNWANTED_RESULT_SIZE = 4 * sizeof(Slot) };

typedef struct {
    Operand left, right;
    Condition condition;
    LinearType type;
} Comparison;

static Comparison mirrored(Comparison comparison) {
    return (Comparison){comparison.right, comparison.left, condition_mirror(comparison.condition), comparison.type};
}

// Any constant goes on the right.
static Comparison comparison_of(const Instruction *instruction) {
    Comparison comparison = {instruction->operands[0], instruction->operands[1], instruction->condition,
                             instruction->type};
    if (comparison.type == LINEAR_OBJECT || comparison.type == LINEAR_INTERIOR) comparison.type = LINEAR_U64;
    return operand_is_constant(comparison.left) ? mirrored(comparison) : comparison;
}

static bool tests_equality(Comparison comparison) { return comparison.condition <= CONDITION_NOT_EQUAL; }

static Opcode comparison_opcode(Comparison comparison, ComparisonForm form) {
    static const Opcode first[] = {
        [LINEAR_U8] = OP_IF_EQUAL_U8,   [LINEAR_I32] = OP_IF_EQUAL_I32, [LINEAR_U32] = OP_IF_EQUAL_U32,
        [LINEAR_I64] = OP_IF_EQUAL_I64, [LINEAR_U64] = OP_IF_EQUAL_U64, [LINEAR_F32] = OP_IF_EQUAL_F32,
        [LINEAR_F64] = OP_IF_EQUAL_F64,
    };
    return first[comparison.type] + comparison.condition * COMPARISON_FORM_COUNT + form;
}

void select_compare(Emitter *emitter, Instruction *instruction) {
    Comparison comparison = comparison_of(instruction);
    bool is_constant = operand_is_constant(comparison.right);
    Step step = {.opcode = comparison_opcode(comparison, is_constant ? COMPARE_CONSTANT : COMPARE_SLOTS),
                 .a = place_of(instruction->result),
                 .b = operand_place(emitter, comparison.left)};
    if (is_constant)
        step.y = operand_constant(comparison.right);
    else
        step.c = operand_place(emitter, comparison.right);
    add_step(emitter, step);
}

// ---- Branches. Each pattern fills in the step and returns true, or else changes nothing. ----

static bool branch_on_type(Emitter *emitter, Comparison comparison, Step *step) {
    Instruction *test = foldable(emitter, comparison.left);
    if (!test || (test->operation != IR_IS && test->operation != IR_AS) || !tests_equality(comparison)) return false;
    if (!operand_is_constant(comparison.right) || comparison.right.integer) return false;
    fold(emitter, test);
    step->opcode = comparison.condition == CONDITION_EQUAL ? OP_IF_IS_NOT : OP_IF_IS;
    step->b = operand_place(emitter, test->operands[0]);
    step->y.table = test->table;
    return true;
}

static bool steps_counter(const Emitter *emitter, const Instruction *instruction, Register counter) {
    if (!instruction || !counter || instruction->result != counter || instruction->checks_overflow) return false;
    bool subtracts = instruction->operation == IR_SUBTRACT && operand_is_constant(instruction->operands[1]);
    return (instruction->operation == IR_ADD || subtracts) && instruction->operands[0].reg == counter &&
           !register_is_addressed(emitter, counter);
}

// A LOOP reads its limit after it has stepped, and anything that prepares an operand would run before.
static bool is_plain_slot(const Emitter *emitter, Operand operand) {
    return !operand_is_constant(operand) && !register_is_addressed(emitter, operand.reg);
}

static bool fits_operand(Operand operand) {
    return !operand_is_constant(operand) || (operand.integer > INT32_MIN && operand.integer <= INT32_MAX);
}

static bool branch_on_counter(Emitter *emitter, Comparison comparison, Step *step) {
    if (comparison.type != LINEAR_I32 && comparison.type != LINEAR_I64) return false;
    Instruction *stepping = emitter->group->previous;
    MemoryOperand limit = memory_operand(foldable(emitter, comparison.right));
    bool loads_limit = limit.access && limit.access == stepping && !limit.is_element && limit.type == comparison.type;
    if (loads_limit) stepping = stepping->previous;
    if (!steps_counter(emitter, stepping, comparison.left.reg)) return false;

    Operand stride = stepping->operands[1];
    bool limit_is_constant = operand_is_constant(comparison.right);
    if (!limit_is_constant && !is_plain_slot(emitter, comparison.right)) return false;
    if (!operand_is_constant(stride) && (loads_limit || !is_plain_slot(emitter, stride))) return false;

    if (!fits_operand(stride) || !fits_operand(comparison.right)) return false;

    if (loads_limit) fold(emitter, limit.access);
    absorb(emitter, stepping);
    LoopForm form = LOOP_TO_SLOT;
    if (!operand_is_constant(stride))
        form = LOOP_BY_SLOT;
    else if (loads_limit)
        form = LOOP_TO_FIELD;
    else if (limit_is_constant)
        form = LOOP_TO_CONSTANT;

    step->opcode = (comparison.type == LINEAR_I32 ? OP_LOOP_EQUAL_I32 : OP_LOOP_EQUAL_I64) +
                   comparison.condition * LOOP_FORM_COUNT + form;
    step->a = place_of(comparison.left.reg);
    int64_t amount = stepping->operation == IR_ADD ? stride.integer : -stride.integer;
    step->d = form == LOOP_BY_SLOT ? place_of(stride.reg) : place_number((int32_t)amount);
    if (form == LOOP_TO_FIELD)
        memory_operand_address(emitter, limit, step);
    else if (form == LOOP_TO_CONSTANT)
        step->b = place_number((int32_t)comparison.right.integer);
    else
        step->b = operand_place(emitter, comparison.right);
    return true;
}

static bool as_small_integer(Operand constant, int32_t *small) {
    double value = linear_is_real(constant.type) ? constant.real : (double)constant.integer;
    enum { EXACT_IN_A_FLOAT = 1 << 24 };
    if (!(value >= -EXACT_IN_A_FLOAT && value <= EXACT_IN_A_FLOAT)) return false;
    *small = (int32_t)value;
    return *small == value;
}

static bool branch_on_memory(Emitter *emitter, Comparison comparison, Step *step) {
    MemoryOperand memory = memory_operand(foldable(emitter, comparison.left));
    if (!memory.access) return false;
    if (memory.type == LINEAR_U8 && tests_equality(comparison)) comparison.type = LINEAR_U8;
    if (linear_size_of(memory.type) != linear_size_of(comparison.type)) return false;
    bool is_constant = operand_is_constant(comparison.right);
    int32_t small = 0;
    if (is_constant && !as_small_integer(comparison.right, &small)) return false;

    fold(emitter, memory.access);
    step->opcode = comparison_opcode(comparison, (memory.is_element ? BRANCH_ELEMENT : BRANCH_FIELD) + is_constant);
    memory_operand_address(emitter, memory, step);
    if (is_constant)
        step->d = place_number(small);
    else
        step->a = operand_place(emitter, comparison.right);
    return true;
}

static void branch_on_slots(Emitter *emitter, Comparison comparison, Step *step) {
    bool is_constant = operand_is_constant(comparison.right);
    step->opcode = comparison_opcode(comparison, is_constant ? BRANCH_CONSTANT : BRANCH_SLOTS);
    step->a = operand_place(emitter, comparison.left);
    if (is_constant)
        step->y = operand_constant(comparison.right);
    else
        step->b = operand_place(emitter, comparison.right);
}

static bool comes_next(const Emitter *emitter, const Block *block) {
    return emitter->plans[emitter->block->index].next == block;
}

void add_jump(Emitter *emitter, const Block *target) {
    if (!comes_next(emitter, target)) add_step(emitter, (Step){.opcode = OP_JUMP, .target = target});
}

void select_branch(Emitter *emitter, Instruction *branch) {
    const Block *block = emitter->block, *taken = block->successors[0], *other = block->successors[1];
    Comparison comparison = comparison_of(branch);
    // Fall into the next block if that is possible, and otherwise let the jump that closes a loop be the single step.
    if (comes_next(emitter, taken) || (!comes_next(emitter, other) && other->index <= block->index)) {
        comparison.condition = condition_negate(comparison.condition, comparison.type);
        taken = block->successors[1];
        other = block->successors[0];
    }

    Step step = {.target = taken};
    if (!branch_on_type(emitter, comparison, &step) && !branch_on_counter(emitter, comparison, &step) &&
        !branch_on_counter(emitter, mirrored(comparison), &step) && !branch_on_memory(emitter, comparison, &step) &&
        !branch_on_memory(emitter, mirrored(comparison), &step))
        branch_on_slots(emitter, comparison, &step);
    add_step(emitter, step);
    add_jump(emitter, other);
}

void select_switch(Emitter *emitter, Instruction *instruction) {
    int case_count = emitter->block->successor_count - 1;
    Step step = {.opcode = OP_SWITCH, .c = place_number(case_count)};
    Instruction *load = foldable(emitter, instruction->operands[0]);
    if (memory_operand(load).access && load->operation == IR_LOAD && linear_size_of(load->type) == sizeof(int32_t)) {
        fold(emitter, load);
        step.opcode = OP_SWITCH_FIELD;
        step.a = operand_place(emitter, load->operands[0]);
        step.b = place_number(load->offset);
    } else {
        step.a = biased_place(emitter, instruction->operands[0], &step.d);
    }
    add_step(emitter, step);
    add_jump(emitter, emitter->block->successors[case_count]);
}

static bool return_field(Emitter *emitter, Operand value) {
    MemoryOperand memory = memory_operand(foldable(emitter, value));
    if (!memory.access || memory.is_element || memory.type < LINEAR_I32 || memory.type == LINEAR_STRUCT) return false;
    fold(emitter, memory.access);
    Step step = {.opcode = linear_size_of(memory.type) == sizeof(Slot) ? OP_RETURN_64_FIELD : OP_RETURN_32_FIELD};
    memory_operand_address(emitter, memory, &step);
    add_step(emitter, step);
    return true;
}

void select_return(Emitter *emitter, Instruction *instruction) {
    if (instruction->operand_count && return_field(emitter, instruction->operands[0])) return;
    Step step = {.opcode = OP_RETURN_NOTHING};
    if (instruction->operand_count && operand_is_constant(instruction->operands[0])) {
        step = (Step){.opcode = OP_RETURN_CONSTANT, .x = operand_constant(instruction->operands[0])};
    } else if (instruction->operand_count) {
        int32_t size = operand_size(emitter, instruction->operands[0]);
        step = (Step){.opcode = size == sizeof(Slot) ? OP_RETURN : OP_RETURN_BLOCK,
                      .a = operand_place(emitter, instruction->operands[0]),
                      .d = place_number(size)};
    }
    add_step(emitter, step);
}

// ---- Calls ----

static void reserve_outgoing(Emitter *emitter, int32_t end) {
    if (end > emitter->outgoing_size) emitter->outgoing_size = end;
}

Place add_operand_list(Emitter *emitter, const Instruction *instruction, int first) {
    Place start = {OUTGOING, free_outgoing_offset(emitter)}, place = start;
    for (int i = first; i < instruction->operand_count; i++, place = place_plus(place, sizeof(Slot)))
        add_move(emitter, place, instruction->operands[i]);
    reserve_outgoing(emitter, place.offset);
    return start;
}

static bool calls_native(const Instruction *call) { return call->operation == IR_CALL && call->method->native; }

static Place frame_for(const Emitter *emitter, const Instruction *call) {
    int32_t offset = free_outgoing_offset(emitter);
    // Only a result of one slot, from managed code, is sure to be read before it is written.
    Place result = emitter->variables[call->result].borrowed;
    if (call->result && result.reg == OUTGOING) {
        int32_t size = register_size(emitter, call->result);
        if ((calls_native(call) || size > (int32_t)sizeof(Slot)) && result.offset + size > offset)
            offset = result.offset + size;
    }
    return (Place){OUTGOING, offset + (int32_t)sizeof(FrameHeader)};
}

static bool absorb_null_check(Emitter *emitter, const Instruction *call) {
    Instruction *check = call->previous;
    if (call->operation != IR_CALL || calls_native(call) || !check || check->operation != IR_CHECK_NULL) return false;
    if (!call->operand_count || !check->operands[0].reg || check->operands[0].reg != call->operands[0].reg)
        return false;
    absorb(emitter, check);
    return true;
}

void select_call(Emitter *emitter, Instruction *call) {
    bool checks_null = absorb_null_check(emitter, call);
    Place frame = frame_for(emitter, call), place = frame;
    for (int i = 0; i < call->operand_count; i++) {
        Operand argument = call->operands[i];
        if (!emitter->has_filters && ends_its_life(emitter, argument.reg))
            lend_place(emitter, argument.reg, place);
        else
            add_move(emitter, place, argument);
        place = place_plus(place, operand_size(emitter, argument));
    }

    Step step = {.opcode = OP_CALL_VIRTUAL, .a = call->result ? place_of(call->result) : frame, .b = frame};
    step.x.method = call->method;
    if (calls_native(call)) {
        step.opcode = OP_CALL_NATIVE;
        if (!call->result) step.a = place;
        if (!call->result) place = place_plus(place, UNWANTED_RESULT_SIZE);
    } else if (call->operation == IR_CALL) {
        step.opcode = checks_null ? OP_CALL_INSTANCE : OP_CALL;
        step.x.target = call->method->entry;
    } else if (call->operation == IR_CALL_DELEGATE) {
        step.opcode = OP_CALL_DELEGATE;
    }
    reserve_outgoing(emitter, place.offset);
    add_step(emitter, step);
    if (call->operation != IR_CALL) add_step(emitter, (Step){.opcode = OP_CALL_CACHE, .a = step.a});
}

void add_native_roots(Emitter *emitter, Roots *roots) {
    const Instruction *call = emitter->instruction;
    if (!calls_native(call)) return;
    Place place = VECTOR_LAST(emitter->steps).b;
    for (int i = 0; i < call->operand_count; i++) {
        Register reg = call->operands[i].reg;
        // A native may keep an object in a slot that it was passed null in.
        if (reg ? register_has_references(emitter, reg) : call->operands[i].type == LINEAR_OBJECT)
            VECTOR_PUSH(emitter->arena, roots, (Root){reg, place});
        place = place_plus(place, operand_size(emitter, call->operands[i]));
    }
}
