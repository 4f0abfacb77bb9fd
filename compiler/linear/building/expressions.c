// Expressions, for their values or as conditions; and the operators.
#include "compiler/linear/building/builder.h"

static Operand translate_constant(Builder *builder, const Bound *node) {
    const Constant *constant = node->constant;
    if (constant->is_null && !node->type) return operand_zero(LINEAR_OBJECT);
    Type *type = builder_type_of(builder, node);
    LinearType stored_as = linear_type_of(type);
    if (constant->is_null && stored_as == LINEAR_OBJECT) return operand_zero(LINEAR_OBJECT);
    if (constant->is_null) return emit_default(builder, builder_shape(builder, type, REF_NONE));
    if (stored_as == LINEAR_OBJECT)
        return operand_pointer(LINEAR_OBJECT,
                               vm_literal(builder->loader->vm, constant->text.units, constant->text.length));
    if (linear_is_real(stored_as)) return operand_real(stored_as, constant->real);
    return operand_integer(stored_as, constant->integer);
}

// The type that an operator works in.
static LinearType operating_type(LinearType stored_as) {
    return linear_size_of(stored_as) < 4 ? LINEAR_I32 : stored_as;
}

static Condition condition_of(Operator op) {
    static const Condition conditions[] = {
        [OPERATOR_EQUAL] = CONDITION_EQUAL,     [OPERATOR_NOT_EQUAL] = CONDITION_NOT_EQUAL,
        [OPERATOR_LESS] = CONDITION_LESS,       [OPERATOR_LESS_EQUAL] = CONDITION_LESS_OR_EQUAL,
        [OPERATOR_GREATER] = CONDITION_GREATER, [OPERATOR_GREATER_EQUAL] = CONDITION_GREATER_OR_EQUAL,
    };
    return conditions[op];
}

Operand emit_binary(Builder *builder, Operator op, LinearType type, bool is_checked, Operand left, Operand right) {
    static const Operation operations[] = {
        [OPERATOR_ADD] = IR_ADD,
        [OPERATOR_SUBTRACT] = IR_SUBTRACT,
        [OPERATOR_MULTIPLY] = IR_MULTIPLY,
        [OPERATOR_DIVIDE] = IR_DIVIDE,
        [OPERATOR_REMAINDER] = IR_REMAINDER,
        [OPERATOR_AND] = IR_AND,
        [OPERATOR_OR] = IR_OR,
        [OPERATOR_XOR] = IR_XOR,
        [OPERATOR_SHIFT_LEFT] = IR_SHIFT_LEFT,
        [OPERATOR_SHIFT_RIGHT] = IR_SHIFT_RIGHT,
        [OPERATOR_SHIFT_RIGHT_UNSIGNED] = IR_SHIFT_RIGHT,
    };
    type = operating_type(type);
    if (operator_compares(op)) return emit_compare(builder, condition_of(op), type, left, right);
    if (op == OPERATOR_SHIFT_RIGHT_UNSIGNED) type = linear_widen(type) == LINEAR_I32 ? LINEAR_U32 : LINEAR_U64;
    bool can_overflow = op <= OPERATOR_MULTIPLY && !linear_is_real(type);
    Instruction model = {.operation = operations[op], .type = type, .checks_overflow = is_checked && can_overflow};
    return emit_value(builder, (Shape){.type = type}, model, OPERANDS(left, right));
}

Operand emit_unary(Builder *builder, Operator op, LinearType type, bool is_checked, Operand operand) {
    type = operating_type(type);
    if (op == OPERATOR_NOT) return emit_compare(builder, CONDITION_EQUAL, type, operand, operand_i32(0));
    if (op == OPERATOR_COMPLEMENT) return emit_arithmetic(builder, IR_XOR, type, operand, operand_integer(type, -1));
    if (is_checked && !linear_is_real(type))
        return emit_binary(builder, OPERATOR_SUBTRACT, type, true, operand_zero(type), operand);
    Instruction model = {.operation = IR_NEGATE, .type = type};
    return emit_value(builder, (Shape){.type = type}, model, OPERANDS(operand));
}

typedef struct {
    LinearType type;
    Operand left, right;
} OperandPair;

static bool is_null_constant(const Bound *node) { return node->kind == BOUND_CONSTANT && node->constant->is_null; }

static OperandPair translate_pair(Builder *builder, const Bound *node) {
    const Bound *left = node->as.binary.left, *right = node->as.binary.right;
    if (is_null_constant(right) && without_boxing(builder, left) != left)
        return (OperandPair){LINEAR_I32, translate_is_null(builder, left), operand_i32(true)};
    Held held = builder_hold(builder, translate_value(builder, left));
    OperandPair pair = {.right = translate_value(builder, right)};
    pair.left = builder_release(builder, held);
    pair.type = left->type ? operating_type(linear_type_of(builder_type_of(builder, left))) : LINEAR_OBJECT;
    return pair;
}

static bool is_short_circuit(const Bound *node) {
    return node->kind == BOUND_BINARY && (node->op == OPERATOR_AND_ALSO || node->op == OPERATOR_OR_ELSE);
}

static void translate_short_circuit(Builder *builder, const Bound *node, Block *if_true, Block *if_false) {
    Block *undecided = builder_new_block(builder);
    if (node->op == OPERATOR_AND_ALSO)
        translate_condition(builder, node->as.binary.left, undecided, if_false);
    else
        translate_condition(builder, node->as.binary.left, if_true, undecided);
    builder_continue_in(builder, undecided);
    translate_condition(builder, node->as.binary.right, if_true, if_false);
}

static void translate_conditional_condition(Builder *builder, const Bound *node, Block *if_true, Block *if_false) {
    Block *then = builder_new_block(builder), *otherwise = builder_new_block(builder);
    translate_condition(builder, node->as.conditional.condition, then, otherwise);
    builder_continue_in(builder, then);
    translate_condition(builder, node->as.conditional.then, if_true, if_false);
    builder_continue_in(builder, otherwise);
    translate_condition(builder, node->as.conditional.otherwise, if_true, if_false);
}

// If the value has just been computed by a comparison, that becomes the branch.
static void branch_on(Builder *builder, Operand value, Block *if_true, Block *if_false) {
    Instruction *latest = builder->latest_value;
    if (latest && latest->result == value.reg && latest->operation == IR_COMPARE) {
        block_remove(builder->block, latest);
        emit_branch(builder, latest->condition, latest->type, latest->operands[0], latest->operands[1], if_true,
                    if_false);
    } else {
        emit_branch(builder, CONDITION_NOT_EQUAL, LINEAR_I32, value, operand_i32(0), if_true, if_false);
    }
}

void translate_condition(Builder *builder, const Bound *node, Block *if_true, Block *if_false) {
    if (!builder_can_enter(builder, node)) return;
    if (is_short_circuit(node)) {
        translate_short_circuit(builder, node, if_true, if_false);
    } else if (node->kind == BOUND_UNARY && node->op == OPERATOR_NOT) {
        translate_condition(builder, node->as.unary.operand, if_false, if_true);
    } else if (node->kind == BOUND_CONDITIONAL && !conditional_is_by_reference(node)) {
        translate_conditional_condition(builder, node, if_true, if_false);
    } else if (node->kind == BOUND_SEQUENCE) {
        translate_statement(builder, node->as.sequence.statements);
        translate_condition(builder, node->as.sequence.value, if_true, if_false);
    } else {
        branch_on(builder, translate_value(builder, node), if_true, if_false);
    }
}

static Operand translate_condition_value(Builder *builder, const Bound *node) {
    Block *if_true = builder_new_block(builder), *if_false = builder_new_block(builder);
    translate_condition(builder, node, if_true, if_false);
    if (!if_true->predecessor_count || !if_false->predecessor_count) {
        builder_continue_in(builder, if_true);
        builder_continue_in(builder, if_false);
        return operand_i32(if_true->predecessor_count > 0);
    }
    Block *done = builder_new_block(builder);
    Operand result = builder_temporary(builder, SHAPE(U8));
    builder_enter(builder, if_true);
    emit_move(builder, result, operand_i32(true));
    emit_jump(builder, done);
    builder_enter(builder, if_false);
    emit_move(builder, result, operand_i32(false));
    builder_enter(builder, done);
    return result;
}

static Operand translate_binary(Builder *builder, const Bound *node) {
    if (is_short_circuit(node)) return translate_condition_value(builder, node);
    OperandPair pair = translate_pair(builder, node);
    return emit_binary(builder, node->op, pair.type, node->flags & BOUND_IS_CHECKED, pair.left, pair.right);
}

bool conditional_is_by_reference(const Bound *node) {
    return node->as.conditional.then->kind == BOUND_REF ||
           (node->as.conditional.otherwise && node->as.conditional.otherwise->kind == BOUND_REF);
}

static void translate_arm(Builder *builder, Block *block, const Bound *arm, Operand result, Block *done) {
    builder_continue_in(builder, block);
    if (result.type == LINEAR_VOID)
        translate_statement(builder, arm);
    else if (builder_can_enter(builder, arm))
        emit_move(builder, result, translate_value(builder, arm));
    emit_jump(builder, done);
}

// Gives the reference itself if the arms are references.
Operand translate_conditional(Builder *builder, const Bound *node) {
    RefKind ref = conditional_is_by_reference(node) ? REF_MUTABLE : REF_NONE;
    Shape shape = node->type ? builder_shape(builder, builder_type_of(builder, node), ref) : SHAPE(VOID);
    Operand result = builder_temporary(builder, shape);
    Block *then = builder_new_block(builder), *otherwise = builder_new_block(builder);
    Block *done = builder_new_block(builder);
    translate_condition(builder, node->as.conditional.condition, then, otherwise);
    translate_arm(builder, then, node->as.conditional.then, result, done);
    translate_arm(builder, otherwise, node->as.conditional.otherwise, result, done);
    builder_continue_in(builder, done);
    return result;
}

static Operand translate_default(Builder *builder, const Bound *node) {
    if (!node->type) return NO_VALUE;
    return emit_default(builder, builder_shape(builder, builder_type_of(builder, node), REF_NONE));
}

static Operand translate_throw(Builder *builder, const Bound *node) {
    const Bound *exception = node->as.throw_node.exception;
    if (exception)
        emit_exit(builder, IR_THROW, translate_value(builder, exception));
    else
        emit_exit(builder, IR_RETHROW, operand_of(builder->linear, builder->exception));
    return translate_default(builder, node);
}

static Operand translate_typeof(Builder *builder, const Bound *node) {
    Type *type = node->flags & BOUND_IS_UNBOUND ? node->tested : builder_type(builder, node->tested);
    return operand_pointer(LINEAR_OBJECT, method_table_type_object(builder->loader->vm, builder_table(builder, type)));
}

static Operand read_through(Builder *builder, const Bound *node, Operand value) {
    if (value.type != LINEAR_INTERIOR) return value;
    Shape shape = builder_shape(builder, builder_type_of(builder, node), REF_NONE);
    return place_load(builder, place_in_memory(builder, shape, value, 0));
}

Operand translate_value(Builder *builder, const Bound *node) {
    switch (node->kind) {
    case BOUND_CONSTANT: return translate_constant(builder, node);
    case BOUND_DEFAULT: return translate_default(builder, node);
    case BOUND_FIELD:
    case BOUND_LOCAL:
    case BOUND_ELEMENT: return place_load(builder, translate_place(builder, node));
    case BOUND_CALL: return read_through(builder, node, translate_call(builder, node));
    case BOUND_NEW: return translate_new(builder, node);
    case BOUND_NEW_ARRAY: return translate_new_array(builder, node);
    case BOUND_NEW_DELEGATE: return translate_new_delegate(builder, node);
    case BOUND_REF: return translate_reference(builder, node);
    case BOUND_COPY: return translate_value(builder, node->as.copy.variable);
    case BOUND_ASSIGN: return read_through(builder, node, translate_assignment(builder, node));
    case BOUND_UNARY:
        return emit_unary(builder, node->op, linear_type_of(builder_type_of(builder, node)),
                          node->flags & BOUND_IS_CHECKED, translate_value(builder, node->as.unary.operand));
    case BOUND_BINARY: return translate_binary(builder, node);
    case BOUND_CONDITIONAL: return read_through(builder, node, translate_conditional(builder, node));
    case BOUND_CONVERT: return translate_conversion(builder, node);
    case BOUND_IS_TYPE: return translate_is_type(builder, node);
    case BOUND_IS_NULL: return translate_is_null(builder, node->as.is_null.operand);
    case BOUND_AS_TYPE: return translate_as_type(builder, node);
    case BOUND_TYPEOF: return translate_typeof(builder, node);
    case BOUND_SEQUENCE:
        translate_statement(builder, node->as.sequence.statements);
        return node->as.sequence.value ? translate_value(builder, node->as.sequence.value) : NO_VALUE;
    case BOUND_THROW: return translate_throw(builder, node);
    default: UNREACHABLE(); // A statement, or something that lowering removes.
    }
}
