// Selecting arithmetic and conversions.
#include "compiler/emitting/selection.h"

#include <math.h>

// Opcodes by the type that they work in. NOTHING marks where there is none.
typedef struct {
    Opcode i32, u32, i64, u64, f32, f64;
} ByType;

#define WRAPPING(name) OP_##name##_32, OP_##name##_32, OP_##name##_64, OP_##name##_64
#define SIGNED(name) OP_##name##_I32, OP_##name##_U32, OP_##name##_I64, OP_##name##_U64
#define REAL(name) .f32 = OP_##name##_F32, .f64 = OP_##name##_F64

static Opcode for_type(ByType opcodes, LinearType type) {
    const Opcode in_order[] = {opcodes.i32, opcodes.u32, opcodes.i64, opcodes.u64, opcodes.f32, opcodes.f64};
    return in_order[type - LINEAR_I32];
}

typedef struct {
    ByType plain;    // The first of a family of `ArithmeticForm`s.
    ByType throwing; // Takes only slots.
    bool has_memory_forms, is_commutative;
} Family;

static const Family families[] = {
    [IR_ADD] = {{WRAPPING(ADD), REAL(ADD)}, {SIGNED(CHECKED_ADD), 0, 0}, true, true},
    [IR_SUBTRACT] = {{WRAPPING(SUBTRACT), REAL(SUBTRACT)}, {SIGNED(CHECKED_SUBTRACT), 0, 0}, true, false},
    [IR_MULTIPLY] = {{WRAPPING(MULTIPLY), REAL(MULTIPLY)}, {SIGNED(CHECKED_MULTIPLY), 0, 0}, true, true},
    [IR_DIVIDE] = {{REAL(DIVIDE)}, {SIGNED(DIVIDE), 0, 0}, true, false},
    [IR_REMAINDER] = {{REAL(REMAINDER)}, {SIGNED(REMAINDER), 0, 0}, false, false},
    [IR_AND] = {{WRAPPING(AND), 0, 0}, {0}, true, true},
    [IR_OR] = {{WRAPPING(OR), 0, 0}, {0}, true, true},
    [IR_XOR] = {{WRAPPING(XOR), 0, 0}, {0}, true, true},
    [IR_SHIFT_LEFT] = {{WRAPPING(SHIFT_LEFT), 0, 0}, {0}, false, false},
    [IR_SHIFT_RIGHT] = {{SIGNED(SHIFT_RIGHT), 0, 0}, {0}, false, false},
};

// NOTHING if the instruction is no binary arithmetic, or may throw.
static Opcode plain_opcode(const Instruction *instruction) {
    if (!instruction || instruction->operation < IR_ADD || instruction->operation > IR_SHIFT_RIGHT) return OP_NOTHING;
    if (instruction->checks_overflow && !linear_is_real(instruction->type)) return OP_NOTHING;
    return for_type(families[instruction->operation].plain, instruction->type);
}

static Opcode memory_opcode(Opcode first, ArithmeticForm field_form, MemoryOperand memory) {
    return first + field_form + (memory.is_element ? ARITHMETIC_FROM_ELEMENT - ARITHMETIC_FROM_FIELD : 0);
}

// The load that gives the operand, if it needs no widening.
static MemoryOperand loaded_operand(const Emitter *emitter, Operand operand) {
    MemoryOperand memory = memory_operand(foldable(emitter, operand));
    return memory.access && linear_size_of(memory.type) >= (int)sizeof(int32_t) ? memory : (MemoryOperand){0};
}

// Division by a constant multiplies by its reciprocal, scaled and rounded up (Granlund and Montgomery, 1994).
static bool select_reciprocal(Emitter *emitter, const Instruction *instruction, Step *step) {
    int64_t divisor = instruction->operands[1].integer;
    if (!operand_is_constant(instruction->operands[1]) || divisor < 2 || divisor > INT32_MAX) return false;
    int bits = 64 - __builtin_clzll(divisor - 1), shift = 0;
    if (instruction->type == LINEAR_I32) {
        step->opcode = OP_DIVIDE_I32_CONSTANT;
        shift = 31 + bits;
        step->x.value.u64 = (UINT64_C(1) << shift) / divisor + 1;
    } else if (instruction->type == LINEAR_U32) {
        step->opcode = OP_DIVIDE_U32_CONSTANT;
        step->x.value.u64 = UINT64_MAX / divisor + 1;
    } else if (instruction->type == LINEAR_I64) {
        step->opcode = OP_DIVIDE_I64_CONSTANT;
        shift = bits - 1;
        step->x.value.u64 = (uint64_t)(((unsigned __int128)1 << (63 + bits)) / (uint64_t)divisor + 1);
    } else {
        return false;
    }
    step->opcode += instruction->operation == IR_REMAINDER;
    step->b = operand_place(emitter, instruction->operands[0]);
    step->c = place_number(shift);
    step->d = place_number((int32_t)divisor);
    return true;
}

static void select_throwing(Emitter *emitter, const Instruction *instruction, Step *step) {
    bool divides = instruction->operation == IR_DIVIDE || instruction->operation == IR_REMAINDER;
    if (divides && select_reciprocal(emitter, instruction, step)) return;
    step->opcode = for_type(families[instruction->operation].throwing, instruction->type);
    step->b = operand_place(emitter, instruction->operands[0]);
    step->c = operand_place(emitter, instruction->operands[1]);
}

// `other + x * y` or `other - x * y`.
static bool select_product(Emitter *emitter, const Instruction *instruction, Operand other, Operand operand,
                           Step *step) {
    static const ByType sums = {WRAPPING(MULTIPLY_ADD), REAL(MULTIPLY_ADD)};
    static const ByType scaled_sums = {WRAPPING(MULTIPLY_CONSTANT_ADD), REAL(MULTIPLY_CONSTANT_ADD)};
    static const ByType differences = {WRAPPING(MULTIPLY_SUBTRACT), REAL(MULTIPLY_SUBTRACT)};

    Instruction *product = foldable(emitter, operand);
    if (!plain_opcode(product) || product->operation != IR_MULTIPLY) return false;
    bool is_reversed = operand_is_constant(product->operands[0]);
    Operand left = product->operands[is_reversed], right = product->operands[!is_reversed];
    bool is_scaled = operand_is_constant(right), adds = instruction->operation == IR_ADD;
    if (is_scaled && !adds) return false;

    fold(emitter, product);
    step->opcode = for_type(is_scaled ? scaled_sums : adds ? sums : differences, instruction->type);
    step->d = operand_place(emitter, other);
    step->b = operand_place(emitter, left);
    if (is_scaled)
        step->x = operand_constant(right);
    else
        step->c = operand_place(emitter, right);
    return true;
}

static bool select_from_memory(Emitter *emitter, const Instruction *instruction, Operand other, Operand operand,
                               Step *step) {
    MemoryOperand memory = loaded_operand(emitter, operand);
    if (!memory.access || !families[instruction->operation].has_memory_forms) return false;
    fold(emitter, memory.access);
    step->opcode = memory_opcode(step->opcode, ARITHMETIC_FROM_FIELD, memory);
    memory_operand_address(emitter, memory, step);
    step->d = operand_place(emitter, other);
    return true;
}

static void select_plain(Emitter *emitter, const Instruction *instruction, Step *step) {
    Operand left = instruction->operands[0], right = instruction->operands[1];
    if (operand_is_constant(left) || operand_is_constant(right)) {
        bool is_reversed = !operand_is_constant(right);
        step->opcode += is_reversed ? ARITHMETIC_REVERSED : ARITHMETIC_CONSTANT;
        step->b = operand_place(emitter, is_reversed ? right : left);
        step->x = operand_constant(is_reversed ? left : right);
        return;
    }
    bool commutes = families[instruction->operation].is_commutative;
    if (instruction->operation == IR_ADD || instruction->operation == IR_SUBTRACT) {
        if (select_product(emitter, instruction, left, right, step)) return;
        if (commutes && select_product(emitter, instruction, right, left, step)) return;
    }
    if (select_from_memory(emitter, instruction, left, right, step)) return;
    if (commutes && select_from_memory(emitter, instruction, right, left, step)) return;
    step->b = operand_place(emitter, left);
    step->c = operand_place(emitter, right);
}

void select_arithmetic(Emitter *emitter, Instruction *instruction) {
    static const ByType negations = {OP_SUBTRACT_32_REVERSED, OP_SUBTRACT_32_REVERSED, OP_SUBTRACT_64_REVERSED,
                                     OP_SUBTRACT_64_REVERSED, REAL(NEGATE)};
    Step step = {.opcode = plain_opcode(instruction), .a = result_place(emitter, instruction)};
    if (instruction->operand_count == 1) {
        step.opcode = instruction->operation == IR_NEGATE ? for_type(negations, instruction->type) : OP_SQUARE_ROOT;
        step.b = operand_place(emitter, instruction->operands[0]);
    } else if (step.opcode) {
        select_plain(emitter, instruction, &step);
    } else {
        select_throwing(emitter, instruction, &step);
    }
    add_step(emitter, step);
}

bool select_update(Emitter *emitter, Instruction *store, Operand value) {
    MemoryOperand place = memory_operand(store);
    Instruction *operation = foldable(emitter, value);
    Step step = {.opcode = plain_opcode(operation)};
    if (!place.access || !step.opcode || !families[operation->operation].has_memory_forms) return false;
    if (linear_size_of(place.type) != linear_size_of(operation->type)) return false;

    Operand left = operation->operands[0], right = operation->operands[1];
    if (families[operation->operation].is_commutative &&
        memory_operands_are_same(place, loaded_operand(emitter, right))) {
        left = operation->operands[1];
        right = operation->operands[0];
    }
    MemoryOperand old_value = loaded_operand(emitter, left);
    bool is_in_place = memory_operands_are_same(place, old_value);
    if (!is_in_place && (operand_is_constant(left) || operand_is_constant(right))) return false;

    fold(emitter, operation);
    if (is_in_place)
        fold(emitter, old_value.access);
    else
        step.a = operand_place(emitter, left);
    ArithmeticForm form = is_in_place ? ARITHMETIC_IN_FIELD : ARITHMETIC_TO_FIELD;
    if (operand_is_constant(right)) {
        form = ARITHMETIC_CONSTANT_IN_FIELD;
        step.x = operand_constant(right);
    } else {
        step.d = operand_place(emitter, right);
    }
    step.opcode = memory_opcode(step.opcode, form, place);
    memory_operand_address(emitter, place, &step);
    add_step(emitter, step);
    return true;
}

// ---- Conversions ----

typedef struct {
    int64_t least;
    uint64_t most;
} Range;

static Range range_of(LinearType type) {
    uint64_t all_ones = UINT64_MAX >> (64 - 8 * linear_size_of(type));
    return linear_is_unsigned(type) ? (Range){0, all_ones} : (Range){-(int64_t)(all_ones / 2) - 1, all_ones / 2};
}

static void add_range_check(Emitter *emitter, Place value, LinearType from, LinearType to) {
    Step step = {.b = value};
    Range wanted = range_of(to);
    if (from == LINEAR_F64) {
        // The bounds are exclusive, since a fraction is dropped.
        step.opcode = OP_CHECK_RANGE_F64;
        step.y.value.f64 = to == LINEAR_I64 ? nextafter((double)wanted.least, -INFINITY) : (double)wanted.least - 1;
        step.x.value.f64 = (double)wanted.most + 1;
    } else {
        Range possible = range_of(from);
        step.opcode = for_type((ByType){SIGNED(CHECK_RANGE), 0, 0}, from);
        step.y.value.i64 = wanted.least > possible.least ? wanted.least : possible.least;
        step.x.value.u64 = wanted.most < possible.most ? wanted.most : possible.most;
    }
    add_step(emitter, step);
}

static Opcode conversion_opcode(LinearType from, LinearType to) {
    static const ByType to_f32 = {OP_I32_TO_F32, OP_U32_TO_F32, OP_I64_TO_F32, OP_U64_TO_F32, OP_MOVE, OP_F64_TO_F32};
    static const ByType to_f64 = {OP_I32_TO_F64, OP_U32_TO_F64, OP_I64_TO_F64, OP_U64_TO_F64, OP_F32_TO_F64, OP_MOVE};
    if (linear_is_real(to)) return for_type(to == LINEAR_F32 ? to_f32 : to_f64, from);
    if (from == LINEAR_F64) return for_type((ByType){SIGNED(F64_TO), 0, 0}, to);
    if (to < LINEAR_I32) return load_opcode(to, AT_FRAME);
    if (linear_size_of(to) <= linear_size_of(from)) return OP_MOVE;
    return from == LINEAR_I32 ? OP_I32_TO_I64 : OP_LOAD_32_FRAME;
}

static Place convert_to_scratch(Emitter *emitter, Place value, LinearType *type, LinearType to) {
    Step step = {.opcode = conversion_opcode(*type, to), .a = scratch_place(emitter), .b = value};
    *type = to;
    return add_step(emitter, step)->a;
}

void select_conversion(Emitter *emitter, Instruction *instruction) {
    LinearType from = instruction->source_type, to = instruction->type;
    Place value = operand_place(emitter, instruction->operands[0]);
    if (!linear_is_real(to)) {
        if (from == LINEAR_F32) value = convert_to_scratch(emitter, value, &from, LINEAR_F64);
        if (instruction->checks_overflow) add_range_check(emitter, value, from, to);
        if (from == LINEAR_F64 && to < LINEAR_I32) value = convert_to_scratch(emitter, value, &from, LINEAR_I32);
    }
    add_step(emitter,
             (Step){.opcode = conversion_opcode(from, to), .a = result_place(emitter, instruction), .b = value});
}
