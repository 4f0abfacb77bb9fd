// Element access: arrays, indexers, and the `Index` and `Range` that anything countable takes.
#include "compiler/binding/binder.h"
#include "compiler/binding/pinning.h"

Bound *create_index(Binder *binder, Bound *value, bool is_from_end) {
    if (is_error(value)) return value;
    Bound *arguments = BUILD_LIST(binder->build, value, build_bool(binder->build, is_from_end));
    return build_new(binder->build, type_member(known(binder, KNOWN_INDEX), ".ctor", 2), arguments);
}

Bound *create_range(Binder *binder, Bound *start, Bound *end) {
    if (is_error(start) || is_error(end)) return binder_failed(binder);
    return build_new(binder->build, type_member(known(binder, KNOWN_RANGE), ".ctor", 2),
                     BUILD_LIST(binder->build, start, end));
}

static Bound *bind_range_end(Binder *binder, const Syntax *syntax, bool is_last) {
    Bound *value = syntax ? bind_operand(binder, syntax) : build_int(binder->build, 0);
    if (type_is(value->type, KNOWN_INT)) return create_index(binder, settle(binder, value), is_last && !syntax);
    return convert(binder, value, known(binder, KNOWN_INDEX));
}

Bound *bind_range(Binder *binder, const Syntax *syntax) {
    Bound *start = bind_range_end(binder, syntax->as.range.left, false);
    return create_range(binder, start, bind_range_end(binder, syntax->as.range.right, true));
}

Member *countable_length(Binder *binder, Type *type) {
    Member *length = lookup_property(binder, type, "Length");
    if (!length || !type_is(length->type, KNOWN_INT)) length = lookup_property(binder, type, "Count");
    return length && type_is(length->type, KNOWN_INT) ? length : NULL;
}

static Bound *evaluate_receiver(Binder *binder, Bound *receiver, Bound *setup) {
    bool is_in_place =
        !type_is_reference(receiver->type) && !type_is_span(receiver->type) && bound_is_variable(receiver);
    if (is_in_place && receiver->kind == BOUND_LOCAL) return receiver;
    is_in_place &= !variable_is_read_only(binder, receiver);
    return (is_in_place ? pin_variable : build_temporary)(binder->build, setup, receiver);
}

// An `Index` or a `Range` that is written out on the spot is never made.
static bool is_written_out(const Bound *position) {
    return position->kind == BOUND_NEW && bound_count(position->as.new_object.arguments) == 2;
}

// A position is evaluated before the length that it counts from.
static Bound *evaluate_position(Builder *build, Bound *position, Bound *setup) {
    if (!is_written_out(position) || !(type_is(position->type, KNOWN_INDEX) || type_is(position->type, KNOWN_RANGE)))
        return pin_value(build, setup, position);
    Bound *parts = build_list(build);
    BOUND_EACH (part, position->as.new_object.arguments)
        build_append(build, parts, evaluate_position(build, part, setup));
    return build_new(build, position->member, parts);
}

static Bound *offset_of(Binder *binder, Bound *index, Bound *length) {
    Bound *is_from_end = is_written_out(index) ? bound_at(index->as.new_object.arguments, 1) : NULL;
    if (!is_from_end || is_from_end->kind != BOUND_CONSTANT)
        return build_invoke(binder->build, index, "GetOffset", BUILD_LIST(binder->build, length));
    Bound *value = bound_at(index->as.new_object.arguments, 0);
    return is_from_end->constant->integer ? build_binary(binder->build, OPERATOR_SUBTRACT, length, value) : value;
}

static const char *slicer_name(const Type *type) { return type_is(type, KNOWN_STRING) ? "Substring" : "Slice"; }

// Whether the type has such a member whose parameters are exactly so many of `int`.
static bool takes_ints(Binder *binder, Type *type, const char *name, int count) {
    MemberList members = lookup_members(binder, type, binder_name(binder, name), false);
    VECTOR_EACH (member, members) {
        bool fits = member->parameters.count == count && !member_is_static(member);
        VECTOR_EACH (parameter, member->parameters) fits &= type_is(parameter.type, KNOWN_INT) && !parameter.ref;
        if (fits) return true;
    }
    return false;
}

static Bound *slice(Binder *binder, Bound *receiver, Bound *range, Bound *length, Bound *setup) {
    Builder *build = binder->build;
    length = build_temporary(build, setup, length);
    Bound *ends[2];
    for (int i = 0; i < 2; i++) {
        Bound *index = is_written_out(range) ? bound_at(range->as.new_object.arguments, i)
                                             : access_property(binder, range, i ? "End" : "Start");
        ends[i] = build_temporary(build, setup, offset_of(binder, index, length));
    }
    Bound *operands = BUILD_LIST(build, ends[0], build_binary(build, OPERATOR_SUBTRACT, ends[1], ends[0]));
    return call_by_name(binder, receiver, slicer_name(receiver->type), arguments_of(binder, operands));
}

// Returns NULL unless the one argument is an `Index` or a `Range`, and the receiver has what that takes.
static Bound *try_countable(Binder *binder, Bound *receiver, ArgumentList arguments) {
    Builder *build = binder->build;
    Bound *position = arguments.count == 1 ? arguments.items[0].value : NULL;
    if (!position || !(type_is(position->type, KNOWN_INDEX) || type_is(position->type, KNOWN_RANGE))) return NULL;
    Member *length_property = countable_length(binder, receiver->type);
    if (!length_property) return NULL;
    bool is_range = type_is(position->type, KNOWN_RANGE);
    bool is_array = receiver->type->kind == TYPE_ARRAY;
    const char *needed = is_range ? slicer_name(receiver->type) : "this[]";
    if (!is_array && !takes_ints(binder, receiver->type, needed, is_range ? 2 : 1)) return NULL;

    position = settle(binder, position);
    if (is_range && is_array) {
        Type *helpers = type_helper(binder->symbols, "RuntimeHelpers");
        return build_invoke_generic(build, helpers, "GetSubArray", receiver->type->element,
                                    BUILD_LIST(build, receiver, position));
    }
    Bound *setup = build_list(build);
    receiver = evaluate_receiver(binder, receiver, setup);
    position = evaluate_position(build, position, setup);
    Bound *length = require_value(binder, access_data(binder, receiver, length_property, NULL));
    if (is_range) return build_sequence(build, setup, slice(binder, receiver, position, length, setup));
    Bound *offset = build_temporary(build, setup, offset_of(binder, position, length));
    return build_sequence(build, setup, access_element(binder, receiver, ARGUMENTS(binder, offset)));
}

static Bound *access_array(Binder *binder, Bound *array, ArgumentList arguments) {
    if (arguments.count != array->type->rank) return FAIL(binder, INDEX_COUNT, array->type->rank);
    Bound *result = try_countable(binder, array, arguments);
    if (result) return result;
    Bound *indices = build_list(binder->build);
    VECTOR_EACH (argument, arguments) {
        if (argument.name || argument.ref) return FAIL_AT(binder, argument.value->span, ARRAY_INDEX_DECORATED);
        build_append(binder->build, indices, convert_index(binder, argument.value));
    }
    return build_element(binder->build, array, indices);
}

Bound *access_element(Binder *binder, Bound *receiver, ArgumentList arguments) {
    if (is_error(receiver)) return arguments_abandon(binder, arguments);
    if (receiver->type->kind == TYPE_ARRAY) return access_array(binder, receiver, arguments);
    Binder through = binder_through(binder, receiver);
    CallSite site = {.members = lookup_members(&through, receiver->type, binder_name(binder, "this[]"), false),
                     .arguments = arguments};
    Resolution resolution = overloads_resolve(binder, &site);
    if (resolution.best) {
        Bound *setup = build_list(binder->build);
        Bound *values = arguments_complete(binder, resolution.best, arguments, &receiver, setup);
        return build_sequence(binder->build, setup, access_data(binder, receiver, resolution.best->member, values));
    }
    Bound *result = try_countable(binder, receiver, arguments);
    if (result) return result;
    if (!resolution.closest) return FAIL(binder, NOT_INDEXABLE, type_display(receiver->type));
    return overloads_report(binder, &site, resolution, binder->build->span);
}

Bound *bind_element_access(Binder *binder, const Syntax *syntax) {
    if (!syntax->as.element.target) return FAIL_AT(binder, syntax->span, NOT_AN_EXPRESSION);
    Bound *receiver = require_value(binder, bind_receiver(binder, syntax->as.element.target));
    if (is_function(receiver) || is_null_literal(receiver))
        receiver = FAIL_AT(binder, syntax->span, NOT_INDEXABLE, binder_describe(receiver));
    receiver = settle(binder, receiver);
    return access_element(binder, receiver, bind_arguments(binder, syntax->as.element.arguments));
}
