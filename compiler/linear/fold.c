#include "compiler/linear/fold.h"

#include "compiler/linear/edit.h"

#include <math.h>

// Holds any sum or difference of 64-bit integers, signed or not, so that overflow is a test of the range.
typedef __int128 Wide;

static Wide wrap(Wide value, LinearType type) {
    int spare_bits = 64 - (8 * linear_size_of(type));
    uint64_t top_aligned = (uint64_t)value << spare_bits;
    return linear_is_unsigned(type) ? (Wide)(top_aligned >> spare_bits) : (Wide)((int64_t)top_aligned >> spare_bits);
}

static bool produce_integer(const Instruction *instruction, Wide exact, bool must_fit, Operand *value) {
    Wide wrapped = wrap(exact, instruction->type);
    *value = operand_integer(instruction->type, (int64_t)wrapped);
    return !must_fit || wrapped == exact;
}

static bool fold_integers(const Instruction *instruction, Operand *value) {
    LinearType type = instruction->type;
    Wide left = wrap(instruction->operands[0].integer, type);
    Wide right = wrap(instruction->operands[instruction->operand_count - 1].integer, type);
    int shift = (int)right & ((8 * linear_size_of(type)) - 1);
    Wide exact = 0;
    switch (instruction->operation) {
    case IR_ADD: exact = left + right; break;
    case IR_SUBTRACT: exact = left - right; break;
    case IR_MULTIPLY:
        if (__builtin_mul_overflow(left, right, &exact)) return false;
        break;
    case IR_DIVIDE: return right != 0 && produce_integer(instruction, left / right, true, value);
    case IR_REMAINDER: return right != 0 && right != -1 && produce_integer(instruction, left % right, true, value);
    case IR_AND: exact = left & right; break;
    case IR_OR: exact = left | right; break;
    case IR_XOR: exact = left ^ right; break;
    case IR_SHIFT_LEFT: exact = (uint64_t)left << shift; break;
    case IR_SHIFT_RIGHT: exact = left >> shift; break;
    case IR_NEGATE: exact = -left; break;
    default: return false;
    }
    return produce_integer(instruction, exact, instruction->checks_overflow, value);
}

// A double has more than twice a float's precision, so rounding twice gives these operations' exact F32 results.
static bool fold_reals(const Instruction *instruction, Operand *value) {
    double left = instruction->operands[0].real;
    double right = instruction->operands[instruction->operand_count - 1].real;
    double result = 0;
    switch (instruction->operation) {
    case IR_ADD: result = left + right; break;
    case IR_SUBTRACT: result = left - right; break;
    case IR_MULTIPLY: result = left * right; break;
    case IR_DIVIDE: result = left / right; break;
    case IR_NEGATE: result = -left; break;
    case IR_SQUARE_ROOT: result = sqrt(left); break;
    default: return false;
    }
    *value = operand_real(instruction->type, result);
    return true;
}

static bool condition_holds(Condition condition, bool is_less, bool is_equal, bool is_greater) {
    switch (condition) {
    case CONDITION_EQUAL: return is_equal;
    case CONDITION_NOT_EQUAL: return !is_equal;
    case CONDITION_LESS: return is_less;
    case CONDITION_LESS_OR_EQUAL: return is_less || is_equal;
    case CONDITION_GREATER: return is_greater;
    case CONDITION_GREATER_OR_EQUAL: return is_greater || is_equal;
    case CONDITION_NOT_LESS: return !is_less;
    case CONDITION_NOT_LESS_OR_EQUAL: return !is_less && !is_equal;
    case CONDITION_NOT_GREATER: return !is_greater;
    case CONDITION_NOT_GREATER_OR_EQUAL: return !is_greater && !is_equal;
    }
    UNREACHABLE();
}

static bool compare(const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    if (linear_is_real(instruction->type)) {
        double left = operands[0].real, right = operands[1].real;
        return condition_holds(instruction->condition, left < right, left == right, right < left);
    }
    Wide left = wrap(operands[0].integer, instruction->type), right = wrap(operands[1].integer, instruction->type);
    return condition_holds(instruction->condition, left < right, left == right, right < left);
}

// Saturation is left to the interpreter: a real number that does not fit its target is not folded.
static bool fold_conversion(const Instruction *instruction, Operand *value) {
    Operand source = instruction->operands[0];
    LinearType target = instruction->type;
    if (linear_is_real(instruction->source_type)) {
        *value = operand_real(target, source.real);
        if (linear_is_real(target)) return true;
        return fabs(source.real) < 0x1p64 && produce_integer(instruction, (Wide)source.real, true, value);
    }
    Wide integer = wrap(source.integer, instruction->source_type);
    if (!linear_is_real(target)) return produce_integer(instruction, integer, instruction->checks_overflow, value);
    *value = operand_real(target, target == LINEAR_F32 ? (float)integer : (double)integer);
    return true;
}

static bool fold_constants(const Instruction *instruction, Operand *value) {
    switch (instruction->operation) {
    case IR_COMPARE:
    case IR_BRANCH: *value = operand_i32(compare(instruction)); return true;
    case IR_CONVERT: return fold_conversion(instruction, value);
    case IR_IS: *value = operand_i32(0); return !instruction->operands[0].pointer;
    case IR_AS:
    case IR_CAST: *value = instruction->operands[0]; return !value->pointer;
    default: break;
    }
    if (linear_is_real(instruction->type)) return fold_reals(instruction, value);
    LinearType widened = linear_widen(instruction->type);
    return (widened == LINEAR_I32 || widened == LINEAR_I64) && fold_integers(instruction, value);
}

static bool is_identity(Operation operation, int64_t right) {
    switch (operation) {
    case IR_ADD:
    case IR_SUBTRACT:
    case IR_OR:
    case IR_XOR:
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_INDEX: return right == 0;
    case IR_MULTIPLY:
    case IR_DIVIDE: return right == 1;
    case IR_AND: return right == -1;
    default: return false;
    }
}

static bool fold_constant_right(const Instruction *instruction, Operand *value) {
    Operation operation = instruction->operation;
    Operand right = instruction->operands[1];
    bool is_absorbed = right.integer == 0 && (operation == IR_MULTIPLY || operation == IR_AND);
    *value = is_absorbed ? right : instruction->operands[0];
    return is_absorbed || is_identity(operation, right.integer);
}

bool fold_instruction(const Instruction *instruction, Operand *value) {
    int count = instruction->operand_count;
    bool compares = instruction->operation == IR_COMPARE || instruction->operation == IR_BRANCH;
    if (compares && !linear_is_real(instruction->type) &&
        operand_equals(instruction->operands[0], instruction->operands[1])) {
        *value = operand_i32(condition_holds(instruction->condition, false, true, false));
        return true;
    }
    if (count < 1 || count > 2 || !operand_is_constant(instruction->operands[count - 1])) return false;
    if (operand_is_constant(instruction->operands[0])) return fold_constants(instruction, value);
    return !linear_is_real(instruction->type) && fold_constant_right(instruction, value);
}

bool fold_repeated_branch(const Instruction *earlier, bool held, const Instruction *branch, bool *holds) {
    if (earlier->type != branch->type || !operand_equals(earlier->operands[0], branch->operands[0]) ||
        !operand_equals(earlier->operands[1], branch->operands[1]))
        return false;
    bool is_same = earlier->condition == branch->condition;
    *holds = held == is_same;
    return is_same || earlier->condition == condition_negate(branch->condition, branch->type);
}

Operand fold_memory(const void *address, LinearType type) {
    Slot slot = {.i64 = 0};
    memcpy(&slot, address, (size_t)linear_size_of(type));
    if (linear_is_real(type)) return operand_real(type, type == LINEAR_F32 ? slot.f32 : slot.f64);
    return operand_integer(type, (int64_t)wrap(slot.i64, type));
}
