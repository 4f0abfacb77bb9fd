// Conversions and type tests, which mean different things once type parameters are known.
#include "compiler/linear/building/builder.h"

enum { BOX_VALUE_OFFSET = sizeof(Object) };

static bool holds_all_of(LinearType wide, LinearType narrow) {
    if (linear_is_unsigned(wide) && !linear_is_unsigned(narrow)) return false;
    return wide == narrow || linear_size_of(wide) > linear_size_of(narrow);
}

Operand emit_numeric_conversion(Builder *builder, Operand value, LinearType from, LinearType to, bool is_checked) {
    if (from == to) return value;
    if (linear_is_real(to)) {
        is_checked = false;
    } else if (!linear_is_real(from)) {
        bool fits = holds_all_of(to, from);
        is_checked &= !fits;
        if (value.type == linear_widen(to) && !is_checked && (fits || linear_size_of(to) >= 4)) return value;
    }
    Instruction model = {.operation = IR_CONVERT,
                         .type = to,
                         .source_type = linear_size_of(from) < 4 ? LINEAR_I32 : from,
                         .checks_overflow = is_checked};
    return emit_value(builder, (Shape){.type = to}, model, OPERANDS(value));
}

// A nullable's fields are its flag and then its value.
static Place nullable_flag(Builder *builder, Place nullable) {
    return place_of_field(builder, nullable, SHAPE(U8), (int)nullable.shape.table->is.fields[0].offset);
}

static Place nullable_value(Builder *builder, Place nullable) {
    const MethodTable *table = nullable.shape.table;
    Shape shape = builder_shape(builder, loader_type_of(table->is.element), REF_NONE);
    return place_of_field(builder, nullable, shape, (int)table->is.fields[1].offset);
}

static Place place_of_struct(Builder *builder, Operand value) {
    return (Place){.shape = {LINEAR_STRUCT, linear_register(builder->linear, value.reg)->table}, .base = value};
}

static void fill_nullable(Builder *builder, Operand nullable, Operand value) {
    Place place = place_of_struct(builder, nullable);
    place_store(builder, nullable_flag(builder, place), operand_i32(true));
    place_store(builder, nullable_value(builder, place), value);
}

// Goes on with code that is skipped if the value is null or 0; the block that is returned must follow it.
static Block *skip_if_zero(Builder *builder, Operand value) {
    Block *present = builder_new_block(builder), *done = builder_new_block(builder);
    emit_branch(builder, CONDITION_NOT_EQUAL, value.type, value, operand_zero(value.type), present, done);
    builder_continue_in(builder, present);
    return done;
}

Operand emit_new(Builder *builder, Type *type) {
    const MethodTable *table = builder_table(builder, type);
    Instruction model = {.operation = IR_NEW, .table = table};
    Operand object = emit_value(builder, (Shape){LINEAR_OBJECT, table}, model, NO_OPERANDS);
    linear_register(builder->linear, object.reg)->is_never_null = true;
    return object;
}

Operand emit_box(Builder *builder, Operand value, Type *type) {
    if (type_is(type, KNOWN_NULLABLE)) {
        Place nullable = place_of_struct(builder, value);
        Operand result = emit_copy(builder, SHAPE(OBJECT), operand_zero(LINEAR_OBJECT));
        Block *done = skip_if_zero(builder, place_load(builder, nullable_flag(builder, nullable)));
        Operand present = place_load(builder, nullable_value(builder, nullable));
        emit_move(builder, result, emit_box(builder, present, type_first_argument(type)));
        builder_enter(builder, done);
        return result;
    }
    Operand box = emit_new(builder, type);
    place_store(builder, place_in_memory(builder, builder_shape(builder, type, REF_NONE), box, BOX_VALUE_OFFSET),
                value);
    return box;
}

static Operand emit_unbox(Builder *builder, Operand box, Type *type) {
    Shape shape = builder_shape(builder, type, REF_NONE);
    if (type_is(type, KNOWN_NULLABLE)) {
        Operand result = emit_default(builder, shape);
        Block *done = skip_if_zero(builder, box);
        fill_nullable(builder, result, emit_unbox(builder, box, type_first_argument(type)));
        builder_enter(builder, done);
        return result;
    }
    Instruction model = {.operation = IR_UNBOX, .table = builder_table(builder, type)};
    Place value = place_in_memory(builder, shape, emit_value(builder, SHAPE(INTERIOR), model, OPERANDS(box)), 0);
    value.may_be_null = false;
    return place_load(builder, value);
}

static Operand emit_type_test(Builder *builder, Operation operation, Shape result, Operand object, Type *type) {
    Instruction model = {.operation = operation, .type = LINEAR_OBJECT, .table = builder_table(builder, type)};
    return emit_value(builder, result, model, OPERANDS(object));
}

static bool is_number(Type *type) { return type_is_primitive(type) || type->kind == TYPE_ENUM; }

static Operand emit_conversion(Builder *builder, Operand value, Type *from, Type *to, BoundFlags flags) {
    if (from == to) return value;
    if (is_number(from) && is_number(to))
        return emit_numeric_conversion(builder, value, linear_type_of(from), linear_type_of(to),
                                       flags & BOUND_IS_CHECKED);
    if (type_without_nullable(from) == to)
        return place_load(builder, nullable_value(builder, place_of_struct(builder, value)));
    if (type_without_nullable(to) == from) {
        Operand nullable = emit_default(builder, builder_shape(builder, to, REF_NONE));
        fill_nullable(builder, nullable, value);
        return nullable;
    }
    if (value.type != LINEAR_OBJECT) value = emit_box(builder, value, from);
    if (type_is_value(to)) return emit_unbox(builder, value, to);
    if ((flags & BOUND_IS_IMPLICIT) || type_is_subtype(type_without_nullable(from), to)) return value;
    return emit_type_test(builder, IR_CAST, builder_shape(builder, to, REF_NONE), value, to);
}

// Looks through conversions that do nothing but box a value of a type parameter, as generic code must to get at it.
const Bound *without_boxing(Builder *builder, const Bound *node) {
    if (node->kind != BOUND_CONVERT) return node;
    Type *target = builder_type_of(builder, node);
    if (!type_is_reference(target)) return node;
    const Bound *operand = without_boxing(builder, node->as.convert.operand);
    if (!operand->type) return node;
    Type *source = builder_type_of(builder, operand);
    return type_is_value(source) && type_is_subtype(type_without_nullable(source), target) ? operand : node;
}

Operand translate_conversion(Builder *builder, const Bound *node) {
    Type *to = builder_type_of(builder, node);
    const Bound *operand = node->as.convert.operand;
    if (type_is(to, KNOWN_VOID) || !operand->type) {
        translate_value(builder, operand);
        return emit_default(builder, builder_shape(builder, to, REF_NONE));
    }
    const Bound *unboxed = without_boxing(builder, operand);
    Type *from = builder_type_of(builder, unboxed);
    if (from == to || from == type_without_nullable(to)) operand = unboxed;
    return emit_conversion(builder, translate_value(builder, operand), builder_type_of(builder, operand), to,
                           node->flags);
}

// Evaluates the node, and compares it with null.
static Operand translate_null_test(Builder *builder, const Bound *node, Condition condition) {
    node = without_boxing(builder, node);
    if (node->type && type_is(builder_type_of(builder, node), KNOWN_NULLABLE)) {
        Operand flag = place_load(builder, nullable_flag(builder, translate_place(builder, node)));
        return emit_compare(builder, condition, LINEAR_I32, flag, operand_i32(false));
    }
    Operand value = translate_value(builder, node);
    if (value.type != LINEAR_OBJECT) return operand_i32(condition == CONDITION_NOT_EQUAL);
    return emit_compare(builder, condition, LINEAR_OBJECT, value, operand_zero(LINEAR_OBJECT));
}

Operand translate_is_null(Builder *builder, const Bound *operand) {
    return translate_null_test(builder, operand, CONDITION_EQUAL);
}

// Variance and the kinship of integer arrays leave only these types sure to have no instances of other types.
static bool is_exact(Type *type) { return type_is_value(type) || (type->kind == TYPE_CLASS && type_is_sealed(type)); }

Operand translate_is_type(Builder *builder, const Bound *node) {
    const Bound *operand = without_boxing(builder, node->as.is_type.operand);
    if (!operand->type) return operand_i32(false);
    Type *source = type_without_nullable(builder_type_of(builder, operand));
    Type *tested = type_without_nullable(builder_type(builder, node->tested));
    if (type_is_subtype(source, tested)) return translate_null_test(builder, operand, CONDITION_NOT_EQUAL);
    Operand value = translate_value(builder, operand);
    if (is_exact(source) || (is_exact(tested) && !type_is_subtype(tested, source))) return operand_i32(false);
    return emit_type_test(builder, IR_IS, SHAPE(U8), value, tested);
}

Operand translate_as_type(Builder *builder, const Bound *node) {
    const Bound *operand = node->as.as_type.operand;
    Type *target = builder_type_of(builder, node);
    Operand value = translate_value(builder, operand);
    if (!operand->type || type_is_subtype(builder_type_of(builder, operand), target)) return value;
    return emit_type_test(builder, IR_AS, builder_shape(builder, target, REF_NONE), value, target);
}
