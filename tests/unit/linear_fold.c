#include "compiler/linear/edit.h"
#include "compiler/linear/fold.h"

#include <criterion/criterion.h>
#include <math.h>

static bool fold(Instruction model, Operand *operands, int count, Operand *value) {
    model.operands = operands;
    model.operand_count = count;
    return fold_instruction(&model, value);
}

static int64_t folded(Operation operation, LinearType type, int64_t left, int64_t right) {
    Operand value;
    Instruction model = {.operation = operation, .type = type};
    cr_assert(fold(model, OPERANDS(operand_integer(type, left), operand_integer(type, right)), &value));
    return value.integer;
}

Test(linear_fold, integers_wrap_in_their_own_type) {
    cr_assert_eq(folded(IR_ADD, LINEAR_I32, INT32_MAX, 1), INT32_MIN);
    cr_assert_eq(folded(IR_DIVIDE, LINEAR_U32, -2, 2), INT32_MAX);
    cr_assert_eq(folded(IR_REMAINDER, LINEAR_I32, -7, 2), -1);
    cr_assert_eq(folded(IR_SHIFT_LEFT, LINEAR_I32, 1, 33), 2);
    cr_assert_eq(folded(IR_SHIFT_RIGHT, LINEAR_I64, -8, 1), -4);
    cr_assert_eq(folded(IR_SHIFT_RIGHT, LINEAR_U64, -1, 63), 1);
}

Test(linear_fold, what_would_throw_is_left_to_run) {
    Operand value;
    Instruction divide = {.operation = IR_DIVIDE, .type = LINEAR_I32};
    cr_assert_not(fold(divide, OPERANDS(operand_i32(1), operand_i32(0)), &value));
    cr_assert_not(fold(divide, OPERANDS(operand_i32(INT32_MIN), operand_i32(-1)), &value));
    Instruction subtract = {.operation = IR_SUBTRACT, .type = LINEAR_U32, .checks_overflow = true};
    cr_assert_not(fold(subtract, OPERANDS(operand_i32(0), operand_i32(1)), &value));
    Instruction narrow = {
        .operation = IR_CONVERT, .type = LINEAR_U8, .source_type = LINEAR_I32, .checks_overflow = true};
    cr_assert_not(fold(narrow, OPERANDS(operand_i32(256)), &value));
}

Test(linear_fold, a_negated_condition_is_the_opposite_even_for_nan) {
    const double numbers[] = {0, 1, NAN};
    for (Condition condition = CONDITION_EQUAL; condition <= CONDITION_NOT_GREATER_OR_EQUAL; condition++)
        for (int i = 0; i < COUNT_OF(numbers) * COUNT_OF(numbers); i++) {
            Operand left = operand_real(LINEAR_F64, numbers[i / COUNT_OF(numbers)]);
            Operand right = operand_real(LINEAR_F64, numbers[i % COUNT_OF(numbers)]), plain, negated, mirrored;
            Instruction test = {.operation = IR_COMPARE, .type = LINEAR_F64, .condition = condition};
            cr_assert(fold(test, OPERANDS(left, right), &plain));
            test.condition = condition_negate(condition, LINEAR_F64);
            cr_assert(fold(test, OPERANDS(left, right), &negated));
            test.condition = condition_mirror(condition);
            cr_assert(fold(test, OPERANDS(right, left), &mirrored));
            cr_assert_neq(plain.integer, negated.integer);
            cr_assert_eq(plain.integer, mirrored.integer);
        }
}

Test(linear_fold, adding_zero_to_a_real_is_kept_for_the_sake_of_negative_zero) {
    Operand value, variable = {.reg = 1, .type = LINEAR_F64};
    Instruction add = {.operation = IR_ADD, .type = LINEAR_F64};
    cr_assert_not(fold(add, OPERANDS(variable, operand_real(LINEAR_F64, 0)), &value));
}
