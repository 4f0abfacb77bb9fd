// Calls that need no call: the library's intrinsics, questions about types, and the primitives' operators.
#include "compiler/linear/building/builder.h"

typedef struct {
    Builder *builder;
    Member *method;
    const Operand *arguments;
} Expansion;

static Type *type_argument(Expansion call, int index) { return call.method->arguments.items[index]; }

static int size_of_argument(Expansion call) {
    Shape shape = builder_shape(call.builder, type_argument(call, 0), REF_NONE);
    return shape.type == LINEAR_STRUCT ? (int)shape.table->size : linear_size_of(shape.type);
}

static Operand expand_size_of(Expansion call) { return operand_i32(size_of_argument(call)); }

static Operand expand_has_references(Expansion call) {
    Shape shape = builder_shape(call.builder, type_argument(call, 0), REF_NONE);
    return operand_i32(shape.type == LINEAR_STRUCT ? shape.table->reference_count > 0 : shape.type == LINEAR_OBJECT);
}

static Operand expand_is_enum(Expansion call) { return operand_i32(type_argument(call, 0)->kind == TYPE_ENUM); }

static Operand expand_same_reference(Expansion call) { return call.arguments[0]; }

static Operand expand_bit_cast(Expansion call) {
    Builder *builder = call.builder;
    Shape from = builder_shape(builder, type_argument(call, 0), REF_NONE);
    Shape to = builder_shape(builder, type_argument(call, 1), REF_NONE);
    Operand value = call.arguments[0];
    if (from.type == to.type && from.table == to.table) return value;
    if (from.type > LINEAR_F64 || to.type > LINEAR_F64) {
        Operand address = place_address(builder, place_of_value(builder, from, value));
        return place_load(builder, place_in_memory(builder, to, address, 0));
    }
    if (linear_is_real(from.type) == linear_is_real(to.type))
        return emit_numeric_conversion(builder, value, from.type, to.type, false);
    Instruction model = {.operation = IR_REINTERPRET, .type = linear_widen(to.type), .source_type = value.type};
    return emit_value(builder, to, model, OPERANDS(value));
}

static Operand emit_index(Expansion call, Operand index) {
    Instruction model = {.operation = IR_INDEX, .type = LINEAR_INTERIOR, .offset = size_of_argument(call)};
    return emit_value(call.builder, SHAPE(INTERIOR), model, OPERANDS(call.arguments[0], index));
}

static Operand expand_add(Expansion call) { return emit_index(call, call.arguments[1]); }

static Operand expand_element(Expansion call) {
    Instruction check = {.operation = IR_CHECK_INDEX, .type = LINEAR_U32, .offset = size_of_argument(call)};
    emit(call.builder, check, OPERANDS(call.arguments[2], call.arguments[1]));
    return emit_index(call, call.arguments[2]);
}

static Operand expand_are_same(Expansion call) {
    return emit_compare(call.builder, CONDITION_EQUAL, LINEAR_INTERIOR, call.arguments[0], call.arguments[1]);
}

static Operand expand_null_reference(Expansion call) {
    (void)call;
    return operand_zero(LINEAR_INTERIOR);
}

static Operand expand_is_null_reference(Expansion call) {
    return emit_compare(call.builder, CONDITION_EQUAL, LINEAR_INTERIOR, call.arguments[0],
                        operand_zero(LINEAR_INTERIOR));
}

static Operand expand_data(Expansion call) {
    const Type *type = call.method->parameters.items[0].type;
    int offset = sizeof(Object);
    if (type->kind == TYPE_ARRAY) offset = offsetof(Array, data);
    if (type_is(type, KNOWN_STRING)) offset = offsetof(String, characters);
    Place first = place_in_memory(call.builder, SHAPE(U8), call.arguments[0], offset);
    first.is_raw = true;
    return place_address(call.builder, first);
}

static Operand expand_type_handle(Expansion call) {
    return operand_pointer(LINEAR_I64, builder_table(call.builder, type_argument(call, 0)));
}

static Operand expand_type_handle_of(Expansion call) {
    return place_load(call.builder,
                      place_in_memory(call.builder, SHAPE(I64), call.arguments[0], offsetof(Object, table)));
}

static Operand expand_length(Expansion call) {
    Instruction model = {.operation = IR_LENGTH, .checks_null = true};
    return emit_value(call.builder, SHAPE(I32), model, call.arguments, 1);
}

static Operand expand_character(Expansion call) {
    return emit_value(call.builder, SHAPE(U16), (Instruction){.operation = IR_LOAD_CHARACTER}, call.arguments, 2);
}

static Operand expand_same_text(Expansion call) {
    Instruction model = {.operation = IR_SAME_TEXT, .type = LINEAR_OBJECT};
    return emit_value(call.builder, SHAPE(U8), model, call.arguments, 2);
}

static Operand expand_square_root(Expansion call) {
    Instruction model = {.operation = IR_SQUARE_ROOT, .type = LINEAR_F64};
    return emit_value(call.builder, SHAPE(F64), model, call.arguments, 1);
}

static Operand expand_keep_alive(Expansion call) {
    emit(call.builder, (Instruction){.operation = IR_KEEP_ALIVE}, call.arguments, 1);
    return NO_VALUE;
}

bool emit_intrinsic(Builder *builder, Member *method, Operands arguments, Operand *result) {
    static const struct {
        const char *type, *method;
        Operand (*expand)(Expansion call);
    } intrinsics[] = {
#define INTRINSIC(type, method, expansion) {type, method, expand_##expansion},
#include "compiler/linear/building/intrinsics.def"
#undef INTRINSIC
    };
    const TypeDefinition *owner = method->owner->definition;
    if (!owner->is_library || !member_has(method, MODIFIER_EXTERN)) return false;
    for (int i = 0; i < COUNT_OF(intrinsics); i++) {
        if (!name_is(method->name, intrinsics[i].method) || !name_is(owner->name, intrinsics[i].type)) continue;
        *result = intrinsics[i].expand((Expansion){builder, method, arguments.items});
        return true;
    }
    return false;
}

// The type that a `typeof` names, or NULL for any other node.
static Type *named_type(Builder *builder, const Bound *node) {
    if (!node || node->kind != BOUND_TYPEOF || (node->flags & BOUND_IS_UNBOUND)) return NULL;
    return builder_type(builder, node->tested);
}

static bool answer_about_types(Builder *builder, const Bound *call, bool *answer) {
    Name name = call->member->name;
    const Bound *arguments = call->as.call.arguments;
    Type *type = named_type(builder, call->as.call.receiver);
    if (type) {
        if (name_is(name, "get_IsValueType"))
            *answer = type_is_value(type);
        else if (name_is(name, "get_IsEnum"))
            *answer = type->kind == TYPE_ENUM;
        else if (name_is(name, "get_IsPrimitive"))
            *answer = type_is_primitive(type);
        else
            return false;
        return true;
    }
    if (call->member->role != ROLE_OPERATOR) return false;
    Type *left = named_type(builder, bound_at(arguments, 0)), *right = named_type(builder, bound_at(arguments, 1));
    *answer = (left == right) == name_is(name, "op_Equality");
    return left && right;
}

static bool translate_has_flag(Builder *builder, const Bound *call, Operand *result) {
    const Bound *receiver = without_boxing(builder, call->as.call.receiver);
    const Bound *argument = without_boxing(builder, bound_at(call->as.call.arguments, 0));
    Type *type = builder_type_of(builder, receiver);
    if (type->kind != TYPE_ENUM || !argument->type || builder_type_of(builder, argument) != type) return false;
    Held flags = builder_hold(builder, translate_value(builder, receiver));
    Operand wanted = translate_value(builder, argument);
    Operand found = emit_arithmetic(builder, IR_AND, wanted.type, builder_release(builder, flags), wanted);
    *result = emit_compare(builder, CONDITION_EQUAL, wanted.type, found, wanted);
    return true;
}

// `grid.GetLength(1)` is a load, where the array's rank is known and has that dimension.
static bool translate_dimension_length(Builder *builder, const Bound *call, Operand *result) {
    const Bound *receiver = call->as.call.receiver, *dimension = bound_at(call->as.call.arguments, 0);
    while (receiver->kind == BOUND_CONVERT && (receiver->flags & BOUND_IS_IMPLICIT) &&
           receiver->as.convert.operand->type)
        receiver = receiver->as.convert.operand;
    const Type *type = builder_type_of(builder, receiver);
    if (type->kind != TYPE_ARRAY || dimension->kind != BOUND_CONSTANT) return false;
    int64_t index = dimension->constant->integer;
    if (index < 0 || index >= type->rank) return false;
    size_t offset =
        type->rank == 1 ? offsetof(Array, length) : offsetof(Array, data) + (sizeof(int32_t) * (size_t)index);
    *result =
        place_load(builder, place_in_memory(builder, SHAPE(I32), translate_value(builder, receiver), (int)offset));
    return true;
}

bool translate_known_call(Builder *builder, const Bound *call, Operand *result) {
    const Member *method = call->member;
    if (type_is(method->owner, KNOWN_ENUM) && name_is(method->name, "HasFlag"))
        return translate_has_flag(builder, call, result);
    if (type_is(method->owner, KNOWN_ARRAY) && name_is(method->name, "GetLength"))
        return translate_dimension_length(builder, call, result);
    bool answer = false;
    if (!type_is(method->owner, KNOWN_TYPE) || !answer_about_types(builder, call, &answer)) return false;
    *result = operand_i32(answer);
    return true;
}

static Operator operator_named(const char *name) {
    static const struct {
        const char *name;
        Operator op;
    } operators[] = {
        {"Addition", OPERATOR_ADD},
        {"Increment", OPERATOR_ADD},
        {"Subtraction", OPERATOR_SUBTRACT},
        {"Decrement", OPERATOR_SUBTRACT},
        {"Multiply", OPERATOR_MULTIPLY},
        {"Division", OPERATOR_DIVIDE},
        {"Modulus", OPERATOR_REMAINDER},
        {"BitwiseAnd", OPERATOR_AND},
        {"BitwiseOr", OPERATOR_OR},
        {"ExclusiveOr", OPERATOR_XOR},
        {"LeftShift", OPERATOR_SHIFT_LEFT},
        {"RightShift", OPERATOR_SHIFT_RIGHT},
        {"UnsignedRightShift", OPERATOR_SHIFT_RIGHT_UNSIGNED},
        {"Equality", OPERATOR_EQUAL},
        {"Inequality", OPERATOR_NOT_EQUAL},
        {"LessThan", OPERATOR_LESS},
        {"LessThanOrEqual", OPERATOR_LESS_EQUAL},
        {"GreaterThan", OPERATOR_GREATER},
        {"GreaterThanOrEqual", OPERATOR_GREATER_EQUAL},
        {"UnaryNegation", OPERATOR_NEGATE},
        {"OnesComplement", OPERATOR_COMPLEMENT},
    };
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (name_is(name, operators[i].name)) return operators[i].op;
    UNREACHABLE();
}

// Unlike the built-in shifts, these keep to the width of a narrow type.
static Operand emit_narrow_shift(Builder *builder, Operator op, LinearType type, Operand value, Operand count) {
    int bits = 8 * linear_size_of(type);
    count = emit_arithmetic(builder, IR_AND, LINEAR_I32, count, operand_i32(bits - 1));
    if (op == OPERATOR_SHIFT_RIGHT_UNSIGNED)
        value = emit_arithmetic(builder, IR_AND, LINEAR_I32, value, operand_i32((1 << bits) - 1));
    return emit_binary(builder, op, type, false, value, count);
}

Operand emit_primitive_operator(Builder *builder, Type *type, const Member *method, Operands arguments) {
    static const char checked_prefix[] = "op_Checked";
    bool is_checked = strncmp(method->name, checked_prefix, strlen(checked_prefix)) == 0;
    const char *name = method->name + strlen(is_checked ? checked_prefix : "op_");
    Operand left = arguments.items[0];
    if (name_is(name, "UnaryPlus")) return left;

    Operator op = operator_named(name);
    LinearType stored_as = linear_type_of(type);
    bool is_narrow = linear_size_of(stored_as) < 4;
    Operand right = linear_is_real(stored_as) ? operand_real(stored_as, 1) : operand_integer(stored_as, 1);
    if (arguments.count == 2) right = arguments.items[1];
    Operand result;
    if (op >= OPERATOR_NEGATE)
        result = emit_unary(builder, op, stored_as, is_checked, left);
    else if (is_narrow && op >= OPERATOR_SHIFT_LEFT && op <= OPERATOR_SHIFT_RIGHT_UNSIGNED)
        result = emit_narrow_shift(builder, op, stored_as, left, right);
    else
        result = emit_binary(builder, op, stored_as, is_checked, left, right);
    if (!is_narrow || type_is(method->type, KNOWN_BOOL)) return result;
    return emit_numeric_conversion(builder, result, LINEAR_I32, stored_as, is_checked);
}
