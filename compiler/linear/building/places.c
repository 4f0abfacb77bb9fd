// Variables: finding one, and then reading it, writing it or taking its address.
#include "compiler/linear/building/builder.h"

static bool may_be_null(const Builder *builder, Operand reference) {
    if (operand_is_constant(reference)) return !reference.pointer;
    return reference.type != LINEAR_STRUCT && !linear_register(builder->linear, reference.reg)->is_never_null;
}

static Operand never_null(Builder *builder, Operand temporary) {
    if (builder_is_temporary(builder, temporary)) linear_register(builder->linear, temporary.reg)->is_never_null = true;
    return temporary;
}

void emit_null_check(Builder *builder, Operand reference) {
    if (may_be_null(builder, reference))
        emit(builder, (Instruction){.operation = IR_CHECK_NULL, .type = reference.type}, OPERANDS(reference));
}

void emit_initialise(Builder *builder, Type *type) {
    if (type == builder->initialised || !type_static_constructor(type)) return;
    const MethodTable *table = builder_table(builder, type);
    Instruction *check = emit(builder, (Instruction){.operation = IR_INITIALISE, .table = table}, NO_OPERANDS);
    // It is taken out only afterwards, because a handover relies on the rest coming out the same either way.
    if (method_table_is_initialised(table)) block_remove(builder->block, check);
}

Place place_in_memory(Builder *builder, Shape shape, Operand base, int offset) {
    return (Place){.kind = PLACE_MEMORY,
                   .shape = shape,
                   .base = base,
                   .offset = offset,
                   .may_be_null = may_be_null(builder, base)};
}

Place place_of_value(Builder *builder, Shape shape, Operand value) {
    bool is_spare = shape.type == LINEAR_STRUCT && builder_is_temporary(builder, value);
    return (Place){.kind = PLACE_REGISTER, .shape = shape, .base = is_spare ? value : emit_copy(builder, shape, value)};
}

static Instruction element_access(Operation operation, Place place) {
    Shape shape = place.shape;
    return (Instruction){.operation = operation,
                         .type = shape.type,
                         .checks_type = place.is_covariant,
                         .offset = shape.type == LINEAR_STRUCT ? (int)shape.table->size : linear_size_of(shape.type),
                         .table = place.element_table};
}

static Operand element_address(Builder *builder, Place place) {
    Instruction model = element_access(IR_ELEMENT_ADDRESS, place);
    return never_null(builder, emit_value(builder, SHAPE(INTERIOR), model, place.element.items, place.element.count));
}

static bool needs_address(Place place) {
    return place.kind == PLACE_ELEMENT && (place.shape.type == LINEAR_STRUCT || place.element.count > 2);
}

Place place_of_field(Builder *builder, Place outer, Shape shape, int offset) {
    if (outer.kind == PLACE_ELEMENT) return place_in_memory(builder, shape, element_address(builder, outer), offset);
    Place place = outer;
    place.kind = PLACE_MEMORY;
    place.shape = shape;
    place.offset += offset;
    return place;
}

static Instruction memory_access(Operation operation, Place place) {
    return (Instruction){.operation = operation,
                         .type = place.shape.type,
                         .checks_null = place.may_be_null,
                         .is_raw = place.is_raw,
                         .is_read_only = place.is_read_only,
                         .offset = place.offset,
                         .table = place.shape.type < LINEAR_OBJECT ? place.static_owner : place.shape.table};
}

Operand place_load(Builder *builder, Place place) {
    place.is_covariant = false;
    if (needs_address(place)) place = place_of_field(builder, place, place.shape, 0);
    switch (place.kind) {
    case PLACE_REGISTER: return place.base;
    case PLACE_MEMORY: return emit_value(builder, place.shape, memory_access(IR_LOAD, place), OPERANDS(place.base));
    case PLACE_ELEMENT:
        return emit_value(builder, place.shape, element_access(IR_LOAD_ELEMENT, place), place.element.items, 2);
    }
    UNREACHABLE();
}

static bool needs_barrier(Place place, Operand value) {
    if (operand_is_constant(value) || place.base.type == LINEAR_STRUCT) return false;
    const MethodTable *table = place.shape.table;
    return value.type == LINEAR_STRUCT ? table->reference_count && !table->is.is_ref_struct
                                       : value.type == LINEAR_OBJECT;
}

// A covariant array of several dimensions has no store of its own, so the library tests the value.
static void check_element_type(Builder *builder, Place place, Operand value) {
    Operand arguments[] = {place.element.items[0], value};
    Type *owner = type_library(builder->loader->symbols, "System.Runtime.CompilerServices", "Covariance", 0);
    emit_call(builder, IR_CALL, type_member(owner, "CheckStore", 2), (Operands){arguments, 2});
}

void place_store(Builder *builder, Place place, Operand value) {
    if (operand_is_integer(value, 0)) place.is_covariant = false;
    if (needs_address(place)) {
        Place element = place;
        element.is_covariant = false;
        element = place_of_field(builder, element, place.shape, 0);
        if (place.is_covariant) check_element_type(builder, place, value);
        place = element;
    }
    if (place.kind == PLACE_REGISTER) {
        emit_move(builder, place.base, value);
        return;
    }
    bool is_element = place.kind == PLACE_ELEMENT;
    Instruction store = is_element ? element_access(IR_STORE_ELEMENT, place) : memory_access(IR_STORE, place);
    store.needs_barrier = needs_barrier(place, value);
    if (is_element)
        emit(builder, store, OPERANDS(place.element.items[0], place.element.items[1], value));
    else
        emit(builder, store, OPERANDS(place.base, value));
}

Operand place_address(Builder *builder, Place place) {
    if (place.kind == PLACE_ELEMENT) return element_address(builder, place);
    Operand base = place.base;
    Instruction model = {
        .operation = IR_OFFSET, .type = LINEAR_INTERIOR, .is_raw = place.is_raw, .offset = place.offset};
    if (place.kind == PLACE_REGISTER || base.type == LINEAR_STRUCT) {
        linear_register(builder->linear, base.reg)->is_addressed = true;
        model.operation = IR_ADDRESS;
    } else if (base.type == LINEAR_INTERIOR && place.offset == 0) {
        return base;
    } else if (place.may_be_null) {
        emit_null_check(builder, base);
    }
    return never_null(builder, emit_value(builder, SHAPE(INTERIOR), model, OPERANDS(base)));
}

// An index or a size that does not fit an int becomes -1, which is as wrong. One that does not fit a long overflows.
static Operand translate_index(Builder *builder, const Bound *node) {
    Operand index = translate_value(builder, node);
    if (index.type == LINEAR_I32) return index;
    Block *too_large = builder_new_block(builder), *done = builder_new_block(builder);
    Operand narrowed =
        emit_copy(builder, SHAPE(I32), emit_numeric_conversion(builder, index, LINEAR_I64, LINEAR_I32, false));
    emit_branch(builder, CONDITION_GREATER, LINEAR_U64, index, operand_integer(LINEAR_I64, INT32_MAX), too_large, done);
    builder_continue_in(builder, too_large);
    if (linear_type_of(builder_type_of(builder, node)) == LINEAR_U64)
        emit_numeric_conversion(builder, index, LINEAR_U64, LINEAR_I64, true);
    emit_move(builder, narrowed, operand_i32(-1));
    builder_enter(builder, done);
    return narrowed;
}

static bool can_be_covariant(Type *element) {
    if (element->kind == TYPE_ARRAY) return can_be_covariant(element->element);
    if (element->kind == TYPE_DELEGATE) return element->arguments.count > 0;
    return type_is_reference(element) && !type_is_sealed(element);
}

static Place translate_element(Builder *builder, const Bound *node, bool will_write) {
    Type *type = builder_type_of(builder, node);
    Place place = {.kind = PLACE_ELEMENT, .shape = builder_shape(builder, type, REF_NONE)};
    place.is_covariant = will_write && can_be_covariant(type);
    place.element_table = place.is_covariant ? builder_table(builder, type) : place.shape.table;
    Operand array = translate_value(builder, node->as.element.array);
    place.element = translate_operands(builder, array, node->as.element.indices, translate_index);
    return place;
}

static Place find_field(Builder *builder, const Bound *node) {
    Member *field = node->member;
    Type *owner = builder_type(builder, field->owner);
    Shape shape = builder_shape(builder, builder_type(builder, field->type), field->ref);
    const FieldPlace *where = loader_field(builder->loader, owner, field->definition);
    int offset = (int)where->offset;
    if (where->kind == FIELD_INSTANCE) {
        const Bound *receiver = node->as.field.receiver;
        builder_table(builder, owner);
        if (type_is_value(owner)) return place_of_field(builder, translate_place(builder, receiver), shape, offset);
        return place_in_memory(builder, shape, translate_value(builder, receiver), offset);
    }
    emit_initialise(builder, owner);
    if (where->kind == FIELD_STATIC)
        return place_in_memory(builder, shape, operand_pointer(LINEAR_INTERIOR, where->address), 0);
    Instruction find = {.operation = IR_THREAD_STATICS, .table = builder_table(builder, owner)};
    Operand statics = never_null(builder, emit_value(builder, SHAPE(INTERIOR), find, NO_OPERANDS));
    return place_in_memory(builder, shape, statics, offset);
}

// The field itself, even if it is a reference.
static Place translate_field(Builder *builder, const Bound *node) {
    Place place = find_field(builder, node);
    // A struct's readonly field changes whenever the whole struct is assigned.
    bool is_fixed = member_is_static(node->member) || node->member->owner->kind == TYPE_CLASS;
    place.is_read_only = is_fixed && member_has(node->member, MODIFIER_READONLY);
    if (place.is_read_only && member_is_static(node->member) && builder->will_optimise)
        place.static_owner = builder_table(builder, builder_type(builder, node->member->owner));
    return place;
}

// The local or the field itself, even if it is a reference.
static Place translate_holder(Builder *builder, const Bound *node) {
    if (node->kind == BOUND_FIELD) return translate_field(builder, node);
    Operand local = builder_local(builder, node->local);
    const RegisterInfo *info = linear_register(builder->linear, local.reg);
    return (Place){.kind = PLACE_REGISTER, .shape = {info->stored_as, info->table}, .base = local};
}

static Place translate_place_for(Builder *builder, const Bound *node, bool will_write) {
    if (node->kind == BOUND_ELEMENT) return translate_element(builder, node, will_write);
    if (node->kind == BOUND_SEQUENCE) {
        translate_statement(builder, node->as.sequence.statements);
        return translate_place_for(builder, node->as.sequence.value, will_write);
    }

    Operand value;
    if (node->kind == BOUND_LOCAL || node->kind == BOUND_FIELD) {
        Place holder = translate_holder(builder, node);
        if (holder.shape.type != LINEAR_INTERIOR) return holder;
        value = place_load(builder, holder);
    } else if (node->kind == BOUND_CALL) {
        value = translate_call(builder, node);
    } else if (node->kind == BOUND_CONDITIONAL) {
        value = translate_conditional(builder, node);
    } else if (node->kind == BOUND_ASSIGN) {
        value = translate_assignment(builder, node);
    } else {
        value = translate_value(builder, node);
    }
    Shape shape = builder_shape(builder, builder_type_of(builder, node), REF_NONE);
    if (value.type == LINEAR_INTERIOR) return place_in_memory(builder, shape, value, 0);
    return place_of_value(builder, shape, value);
}

Place translate_place(Builder *builder, const Bound *node) { return translate_place_for(builder, node, false); }

Operand translate_reference(Builder *builder, const Bound *ref) {
    const Bound *variable = ref->as.ref.variable;
    bool is_first_mention = variable->kind == BOUND_LOCAL && !map_get(&builder->locals, variable->local, NULL);
    Place place = translate_place_for(builder, variable, !(ref->flags & BOUND_IS_READ_ONLY));
    // What is only ever written through a `ref` would otherwise be live from the start of the method.
    if (is_first_mention && place.kind == PLACE_REGISTER &&
        ((ref->flags & BOUND_IS_OUT) || variable->local->kind == LOCAL_TEMPORARY))
        emit_move(builder, place.base, emit_default(builder, place.shape));
    return place_address(builder, place);
}

// Evaluates the value, keeping the operands of the place as they were before.
static Operand translate_value_for(Builder *builder, Place *place, const Bound *node) {
    bool has_base = place->kind == PLACE_MEMORY && place->base.type != LINEAR_STRUCT;
    Operands parts = has_base ? (Operands){&place->base, 1} : place->element;
    Held held[ARRAY_MAX_RANK + 1];
    for (int i = 0; i < parts.count; i++) held[i] = builder_hold(builder, parts.items[i]);
    Operand value = translate_value(builder, node);
    for (int i = 0; i < parts.count; i++) parts.items[i] = builder_release(builder, held[i]);
    return value;
}

Operand translate_assignment(Builder *builder, const Bound *node) {
    const Bound *target = node->as.assign.target, *source = node->as.assign.value;
    Place place;
    Operand value;
    if (target->kind == BOUND_FIELD && member_is_static(target->member)) {
        // The store, which may start a static constructor, comes after the value.
        Held held = builder_hold(builder, translate_value(builder, source));
        place = translate_field(builder, target);
        value = builder_release(builder, held);
    } else {
        place =
            source->kind == BOUND_REF ? translate_holder(builder, target) : translate_place_for(builder, target, true);
        value = translate_value_for(builder, &place, source);
    }
    place_store(builder, place, value);
    return place.kind == PLACE_REGISTER ? place.base : value;
}

Operand translate_new_array(Builder *builder, const Bound *node) {
    Type *type = builder_type_of(builder, node);
    const MethodTable *table = builder_table(builder, type);
    Operands sizes = translate_operands(builder, NO_VALUE, node->as.new_array.sizes, translate_index);
    Instruction model = {.operation = IR_NEW_ARRAY, .table = table};
    Operand array = never_null(builder, emit_value(builder, SHAPE(OBJECT), model, sizes.items, sizes.count));

    Shape shape = builder_shape(builder, type->element, REF_NONE);
    Place place = place_in_memory(builder, shape, array, (int)method_table_elements_offset(table));
    place.is_raw = true;
    BOUND_EACH (item, node->as.new_array.items) {
        Operand value = translate_value(builder, item);
        if (!operand_is_integer(value, 0)) place_store(builder, place, value);
        place.offset += (int)table->layout.component_size;
    }
    return array;
}
