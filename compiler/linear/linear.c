#include "compiler/linear/linear.h"

static const struct {
    LinearType widened;
    int size;
    bool is_unsigned;
} types[] = {
    [LINEAR_VOID] = {LINEAR_VOID, 0, false},
    [LINEAR_I8] = {LINEAR_I32, 1, false},
    [LINEAR_U8] = {LINEAR_I32, 1, true},
    [LINEAR_I16] = {LINEAR_I32, 2, false},
    [LINEAR_U16] = {LINEAR_I32, 2, true},
    [LINEAR_I32] = {LINEAR_I32, 4, false},
    [LINEAR_U32] = {LINEAR_I32, 4, true},
    [LINEAR_I64] = {LINEAR_I64, 8, false},
    [LINEAR_U64] = {LINEAR_I64, 8, true},
    [LINEAR_F32] = {LINEAR_F32, 4, false},
    [LINEAR_F64] = {LINEAR_F64, 8, false},
    [LINEAR_OBJECT] = {LINEAR_OBJECT, 8, true},
    [LINEAR_INTERIOR] = {LINEAR_INTERIOR, 8, true},
    [LINEAR_STRUCT] = {LINEAR_STRUCT, 0, false},
};

LinearType linear_type_of_storage(Storage storage) {
    static const LinearType by_storage[] = {
        [STORAGE_BOOL] = LINEAR_U8,       [STORAGE_CHAR] = LINEAR_U16,
        [STORAGE_I8] = LINEAR_I8,         [STORAGE_U8] = LINEAR_U8,
        [STORAGE_I16] = LINEAR_I16,       [STORAGE_U16] = LINEAR_U16,
        [STORAGE_I32] = LINEAR_I32,       [STORAGE_U32] = LINEAR_U32,
        [STORAGE_I64] = LINEAR_I64,       [STORAGE_U64] = LINEAR_U64,
        [STORAGE_NINT] = LINEAR_I64,      [STORAGE_NUINT] = LINEAR_U64,
        [STORAGE_F32] = LINEAR_F32,       [STORAGE_F64] = LINEAR_F64,
        [STORAGE_OBJECT] = LINEAR_OBJECT, [STORAGE_INTERIOR] = LINEAR_INTERIOR,
        [STORAGE_STRUCT] = LINEAR_STRUCT,
    };
    return by_storage[storage];
}

LinearType linear_widen(LinearType type) { return types[type].widened; }
int linear_size_of(LinearType type) { return types[type].size; }
bool linear_is_unsigned(LinearType type) { return types[type].is_unsigned; }

static bool division_can_throw(const Instruction *division) {
    if (linear_is_real(division->type)) return false;
    Operand divisor = division->operands[1];
    return !operand_is_constant(divisor) || divisor.integer == 0 || divisor.integer == -1;
}

unsigned linear_effects(const Instruction *instruction) {
    enum {
        PURE = 0,
        READS = EFFECT_READS,
        WRITES = EFFECT_WRITES,
        THROWS = EFFECT_THROWS,
        CALLS = EFFECT_CALLS | READS | WRITES | THROWS,
        ENDS_BLOCK = EFFECT_ENDS_BLOCK,
    };
    static const uint8_t effects[] = {
#define INSTRUCTION(name, effects) [IR_##name] = (effects),
#include "compiler/linear/instructions.def"
#undef INSTRUCTION
    };
    Operation operation = instruction->operation;
    if (operation == IR_DIVIDE || operation == IR_REMAINDER) return division_can_throw(instruction) ? THROWS : PURE;
    return effects[operation] | (instruction->checks_null || instruction->checks_overflow ? THROWS : PURE);
}

static const struct {
    Condition negated, negated_real, mirrored;
} conditions[] = {
#define CONDITION(name, negated, negated_real, mirrored)                                                               \
    [CONDITION_##name] = {CONDITION_##negated, CONDITION_##negated_real, CONDITION_##mirrored}
    CONDITION(EQUAL, NOT_EQUAL, NOT_EQUAL, EQUAL),
    CONDITION(NOT_EQUAL, EQUAL, EQUAL, NOT_EQUAL),
    CONDITION(LESS, GREATER_OR_EQUAL, NOT_LESS, GREATER),
    CONDITION(LESS_OR_EQUAL, GREATER, NOT_LESS_OR_EQUAL, GREATER_OR_EQUAL),
    CONDITION(GREATER, LESS_OR_EQUAL, NOT_GREATER, LESS),
    CONDITION(GREATER_OR_EQUAL, LESS, NOT_GREATER_OR_EQUAL, LESS_OR_EQUAL),
    CONDITION(NOT_LESS, LESS, LESS, NOT_GREATER),
    CONDITION(NOT_LESS_OR_EQUAL, LESS_OR_EQUAL, LESS_OR_EQUAL, NOT_GREATER_OR_EQUAL),
    CONDITION(NOT_GREATER, GREATER, GREATER, NOT_LESS),
    CONDITION(NOT_GREATER_OR_EQUAL, GREATER_OR_EQUAL, GREATER_OR_EQUAL, NOT_LESS_OR_EQUAL),
#undef CONDITION
};

Condition condition_negate(Condition condition, LinearType type) {
    return linear_is_real(type) ? conditions[condition].negated_real : conditions[condition].negated;
}

Condition condition_mirror(Condition condition) { return conditions[condition].mirrored; }
