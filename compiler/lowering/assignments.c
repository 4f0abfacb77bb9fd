// Properties, the kinds of assignment, and the operators that test for null.
#include "compiler/binding/pinning.h"
#include "compiler/lowering/lowerer.h"

// ---- Properties. ----

// The field itself, where the accessor is known to do nothing but reach it.
static Bound *backing_field(Builder *builder, const Bound *property, Member *accessor) {
    if (!accessor->is_automatic || member_is_virtual(accessor)) return NULL;
    return build_field(builder, property->as.property.receiver, member_backing_field(member_property(accessor)));
}

static Bound *call_accessor(Builder *builder, const Bound *property, Member *accessor, Bound *value) {
    BoundChildren indices = bound_items(property->as.property.arguments);
    Bound *arguments = build_list_of(builder, indices.items, indices.count);
    build_append(builder, arguments, value);
    Bound *call = build_call(builder, property->as.property.receiver, accessor, arguments);
    call->flags = property->flags & BOUND_IS_DIRECT;
    return call;
}

// A target is a variable or a PROPERTY, with its parts lowered.
static Bound *load(Builder *builder, Bound *target) {
    if (target->kind != BOUND_PROPERTY) return target;
    Member *getter = member_getter(target->member);
    Bound *field = backing_field(builder, target, getter);
    return field ? build_value_of(builder, field) : call_accessor(builder, target, getter, NULL);
}

// Returns an expression that stores the value, and yields it too if `is_used`.
static Bound *store(Builder *builder, Bound *target, Bound *value, bool is_used) {
    if (target->kind != BOUND_PROPERTY) return build_assign(builder, target, value);
    Member *setter = member_setter(target->member);
    Bound *field = backing_field(builder, target, setter);
    if (field) return build_assign(builder, field, value);
    if (!is_used) return call_accessor(builder, target, setter, value);
    Bound *result = build_unset_temporary(builder, value->type);
    Bound *call = call_accessor(builder, target, setter, build_assign(builder, result, value));
    return build_sequence(builder, BUILD_LIST(builder, call), result);
}

static Bound *lower_property_parts(Lowerer *lowerer, const Bound *node) {
    Bound *property = build_copy(&lowerer->builder, node);
    property->as.property.receiver = lower_expression(lowerer, node->as.property.receiver);
    property->as.property.arguments = lower_expression(lowerer, node->as.property.arguments);
    return property;
}

Bound *lower_property(Lowerer *lowerer, Bound *node) {
    return load(&lowerer->builder, lower_property_parts(lowerer, node));
}

// ---- Assignment. ----

static Bound *lower_target(Lowerer *lowerer, Bound *statements, Bound *target) {
    for (; target->kind == BOUND_SEQUENCE; target = target->as.sequence.value)
        lower_statement(lowerer, statements, target->as.sequence.statements);
    return target->kind == BOUND_PROPERTY ? lower_property_parts(lowerer, target) : lower_expression(lowerer, target);
}

static Bound *pin_target(Lowerer *lowerer, Bound *statements, Bound *node) {
    Builder *builder = &lowerer->builder;
    Bound *target = lower_target(lowerer, statements, node);
    if (target->kind != BOUND_PROPERTY) return pin_variable(builder, statements, target);
    target->as.property.receiver = pin_receiver(builder, statements, target->as.property.receiver);
    target->as.property.arguments = pin_values(builder, statements, target->as.property.arguments);
    return target;
}

Bound *lower_assignment(Lowerer *lowerer, Bound *statements, Bound *node, bool is_used) {
    Bound *target = lower_target(lowerer, statements, node->as.assign.target);
    return store(&lowerer->builder, target, lower_expression(lowerer, node->as.assign.value), is_used);
}

// Where the old value is the first thing that the new one evaluates, it needs no temporary: `x += y` is `x = x + y`.
// Returns NULL in any other case.
static Bound *with_first_operand(Builder *builder, const Bound *value, const Local *old, Bound *operand) {
    if (value->kind == BOUND_LOCAL && value->local == old) return operand;
    if (value->kind != BOUND_BINARY && value->kind != BOUND_CONVERT && value->kind != BOUND_CONCAT) return NULL;
    Bound *first = with_first_operand(builder, bound_children(value).items[0], old, operand);
    if (!first) return NULL;
    Bound *result = build_copy(builder, value);
    bound_children(result).items[0] = first;
    return result;
}

// Between `T` and `T?`, in either direction. A nullable is known to have a value.
static Bound *adapt_nullable(Builder *builder, Bound *value, Type *type) {
    if (type_is(value->type, KNOWN_NULLABLE) == type_is(type, KNOWN_NULLABLE)) return value;
    if (type_is(value->type, KNOWN_NULLABLE)) return build_field_named(builder, value, "value");
    return build_new(builder, type_member(type, ".ctor", 1), BUILD_LIST(builder, value));
}

static Bound *assign_if_null(Lowerer *lowerer, Bound *target, Bound *old, const Bound *node, bool is_used) {
    Builder *builder = &lowerer->builder;
    Bound *value = adapt_nullable(builder, lower_expression(lowerer, node->as.compound.value), target->type);
    Bound *fill = store(builder, target, build_assign(builder, old, value), false);
    Bound *test = build_if(builder, build_is_null(builder, old), fill, NULL);
    return is_used ? build_sequence(builder, BUILD_LIST(builder, test), adapt_nullable(builder, old, node->type))
                   : test;
}

Bound *lower_compound(Lowerer *lowerer, Bound *statements, Bound *node, bool is_used) {
    Builder *builder = &lowerer->builder;
    Bound *target = pin_target(lowerer, statements, node->as.compound.target);
    Bound *value = node->as.compound.value;
    bool yields_old = is_used && node->flags & BOUND_IS_POSTFIX;
    if (!yields_old && !(node->flags & BOUND_IS_IF_NULL)) {
        Bound *direct = with_first_operand(builder, value, node->local, load(builder, target));
        if (direct) return store(builder, target, lower_expression(lowerer, direct), is_used);
    }

    Bound *old = build_read(builder, node->local);
    build_append(builder, statements, build_assign(builder, old, load(builder, target)));
    if (node->flags & BOUND_IS_IF_NULL) return assign_if_null(lowerer, target, old, node, is_used);
    Bound *assignment = store(builder, target, lower_expression(lowerer, value), is_used && !yields_old);
    if (!yields_old) return assignment;
    build_append(builder, statements, assignment);
    return old;
}

// The part of a pinned target whose address C# takes before it evaluates any value, which may throw or start a static
// constructor: the struct around a field, or an element of an array that cannot be covariant. NULL if there is none.
static Bound *addressed_early(Bound *target) {
    if (target->kind == BOUND_ELEMENT) return type_is_sealed(target->type) ? target : NULL;
    if (target->kind != BOUND_FIELD && target->kind != BOUND_PROPERTY) return NULL;
    Bound *receiver = target->kind == BOUND_FIELD ? target->as.field.receiver : target->as.property.receiver;
    bool is_in_memory = receiver && (receiver->kind == BOUND_ELEMENT || receiver->kind == BOUND_FIELD);
    return is_in_memory && type_is_value(receiver->type) ? receiver : NULL;
}

void lower_deconstruction(Lowerer *lowerer, Bound *statements, Bound *node) {
    Builder *builder = &lowerer->builder;
    Bound *targets = build_list(builder);
    BOUND_EACH (target, node->as.deconstruct.targets) {
        Bound *pinned = pin_target(lowerer, statements, target), *addressed = addressed_early(pinned);
        if (addressed) build_append(builder, statements, build_ref(builder, addressed));
        build_append(builder, targets, pinned);
    }
    lower_statement(lowerer, statements, node->as.deconstruct.statements);
    BOUND_EACH (target, targets) {
        Bound *value = lower_expression(lowerer, bound_at(node->as.deconstruct.values, target_index));
        build_append(builder, statements, store(builder, target, value, false));
    }
}

// ---- Null tests. ----

// Returns a CONDITIONAL that has yet to be lowered.
Bound *lower_if_present(Lowerer *lowerer, Bound *statements, Bound *node) {
    Builder *builder = &lowerer->builder;
    Bound *operand = node->as.if_present.operand;
    Bound *local = build_read(builder, node->local);
    Bound *present = node->as.if_present.present;
    Bound *tested = local;
    if (type_is(operand->type, KNOWN_NULLABLE) && !type_is(local->type, KNOWN_NULLABLE)) {
        tested = build_temporary(builder, statements, lower_expression(lowerer, operand));
        Bound *unwrap = build_assign(builder, local, adapt_nullable(builder, tested, local->type));
        present = build_sequence(builder, BUILD_LIST(builder, unwrap), present);
    } else if (node->flags & BOUND_IS_DIRECT) {
        Bound *variable = pin_variable(builder, statements, lower_expression(lowerer, operand));
        map_put(builder->arena, &lowerer->aliases, node->local, NULL, variable);
    } else {
        lower_statement(lowerer, statements, build_assign(builder, local, operand));
    }
    Bound *absent = node->as.if_present.absent ? node->as.if_present.absent : build_default(builder, node->type);
    Bound *result = build_conditional(builder, build_not(builder, build_is_null(builder, tested)), present, absent);
    result->type = node->type;
    return result;
}
