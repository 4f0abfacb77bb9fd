// Conversions: which one, if any, leads from an expression to a type, and the nodes that carry it out.
#include "compiler/binding/binder.h"

// ---- Between types ----

#define TO(type) (1U << KNOWN_##type)
#define TO_REALS (TO(FLOAT) | TO(DOUBLE) | TO(DECIMAL))
#define FROM_INT (TO(NINT) | TO(LONG) | TO_REALS)
#define FROM_UINT (TO(NUINT) | TO(LONG) | TO(ULONG) | TO_REALS)
#define FROM_USHORT (TO(INT) | TO(UINT) | TO(NINT) | FROM_UINT)

static bool widens(const Type *from, const Type *to) {
    static const unsigned targets[KNOWN_DECIMAL + 1] = {
        [KNOWN_CHAR] = TO(USHORT) | FROM_USHORT,
        [KNOWN_SBYTE] = TO(SHORT) | TO(INT) | FROM_INT,
        [KNOWN_BYTE] = TO(SHORT) | TO(USHORT) | FROM_USHORT,
        [KNOWN_SHORT] = TO(INT) | FROM_INT,
        [KNOWN_USHORT] = FROM_USHORT,
        [KNOWN_INT] = FROM_INT,
        [KNOWN_UINT] = FROM_UINT,
        [KNOWN_NINT] = TO(LONG) | TO_REALS,
        [KNOWN_NUINT] = TO(ULONG) | TO_REALS,
        [KNOWN_LONG] = TO_REALS,
        [KNOWN_ULONG] = TO_REALS,
        [KNOWN_FLOAT] = TO(DOUBLE),
    };
    return type_is_numeric(from) && type_is_numeric(to) && (targets[from->known] >> to->known & 1);
}

static bool is_number_or_enum(const Type *type) { return type_is_numeric(type) || type->kind == TYPE_ENUM; }

// Whether a constant of this type converts implicitly to `to` when its value fits.
static bool may_narrow(const Type *from, const Type *to) {
    if (type_is(from, KNOWN_LONG)) return type_is(to, KNOWN_ULONG);
    return type_is(from, KNOWN_INT) && type_is_integral(to) && !type_is(to, KNOWN_CHAR);
}

static bool constant_narrows(const Bound *value, Type *to) {
    if (!value || value->kind != BOUND_CONSTANT) return false;
    if (to->kind == TYPE_ENUM)
        return type_is_integral(value->type) && !type_is(value->type, KNOWN_CHAR) && !value->constant->integer;
    return may_narrow(value->type, to) && constant_fits(value->constant->integer, to);
}

static bool reads_as(Type *from, Type *to) {
    return type_same(from, to) || (type_is_reference(from) && type_is_subtype(from, to));
}

static bool converts_to_span(Type *from, Type *to) {
    if (!type_is_span(to)) return false;
    Type *element = type_first_argument(to);
    bool is_read_only = type_is(to, KNOWN_READ_ONLY_SPAN);
    if (from->kind == TYPE_ARRAY && from->rank == 1)
        return is_read_only ? reads_as(from->element, element) : type_same(from->element, element);
    if (type_is_span(from)) return is_read_only && reads_as(type_first_argument(from), element);
    return is_read_only && type_is(from, KNOWN_STRING) && type_is(element, KNOWN_CHAR);
}

static bool is_upcast(Type *from, Type *to) {
    if (type_is_value(to) && to->kind != TYPE_PARAMETER) return false;
    if (type_is(from, KNOWN_VOID) || type_is_ref_struct(from)) return false;
    return type_is_subtype(type_without_nullable(from), to);
}

static bool is_downcast(Type *from, Type *to);

static bool casts_by_reference(Type *from, Type *to) {
    return type_is_reference(from) && type_is_reference(to) && (is_upcast(from, to) || is_downcast(from, to));
}

// Through variance, one delegate can be of two instantiations.
static bool delegates_overlap(Type *from, Type *to) {
    if (from->definition != to->definition) return false;
    VECTOR_EACH (parameter, from->definition->type->arguments) {
        Type *source = from->arguments.items[parameter_index], *target = to->arguments.items[parameter_index];
        if (parameter->variance == MODIFIER_OUT && casts_by_reference(source, target)) continue;
        if (parameter->variance == MODIFIER_IN && type_is_reference(source) && type_is_reference(target)) continue;
        if (!type_same(source, target)) return false;
    }
    return true;
}

// Whether one is an array, and the other an array or its interface, with elements that could be the same objects.
static bool arrays_overlap(Type *from, Type *to) {
    if (from->kind == TYPE_ARRAY && to->kind == TYPE_ARRAY)
        return from->rank == to->rank && casts_by_reference(from->element, to->element);
    if (from->rank == 1 && type_is_array_interface(to))
        return casts_by_reference(from->element, type_first_argument(to));
    return to->rank == 1 && type_is_array_interface(from) && casts_by_reference(type_first_argument(from), to->element);
}

// Whether some value of `from` could turn out to be a `to`.
static bool is_downcast(Type *from, Type *to) {
    if (type_is(from, KNOWN_VOID) || type_is_ref_struct(from) || type_is_ref_struct(to)) return false;
    if (is_upcast(to, from)) return true;
    if (from->kind == TYPE_INTERFACE && !type_is_sealed(to)) return true;
    if (to->kind == TYPE_INTERFACE && !type_is_sealed(from)) return true;
    return from->kind == TYPE_DELEGATE ? delegates_overlap(from, to) : arrays_overlap(from, to);
}

bool could_be_instance(Binder *binder, Type *from, Type *to) {
    from = type_without_nullable(from);
    if (from->is_open || to->is_open) return true;
    ConversionKind kind = conversion_classify_standard(binder, NULL, from, to, EXPLICIT);
    return kind == CONVERSION_IDENTITY || kind == CONVERSION_SUBTYPE;
}

static bool converts_as_nullable(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode) {
    if (!is_nullable(to) && !(mode == EXPLICIT && is_nullable(from))) return false;
    ConversionKind inner = conversion_classify_standard(binder, is_nullable(from) ? NULL : value,
                                                        type_without_nullable(from), type_without_nullable(to), mode);
    return inner == CONVERSION_IDENTITY || inner == CONVERSION_NUMERIC || inner == CONVERSION_TUPLE;
}

ConversionKind conversion_classify_standard(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode) {
    if (to->kind == TYPE_ERROR) return CONVERSION_IDENTITY;
    if (value && is_pending(value, PENDING_TUPLE) &&
        tuple_converts(binder, value, from, type_without_nullable(to), mode))
        return is_nullable(to) ? CONVERSION_NULLABLE : CONVERSION_TUPLE;
    if (!from)
        return is_null_literal(value) && (type_is_reference(to) || is_nullable(to)) ? CONVERSION_NULL : CONVERSION_NONE;
    if (type_same(from, to) || from->kind == TYPE_ERROR) return CONVERSION_IDENTITY;
    if (is_number_or_enum(from) && is_number_or_enum(to)) {
        bool is_allowed = mode == EXPLICIT || widens(from, to) || constant_narrows(value, to);
        return is_allowed ? CONVERSION_NUMERIC : CONVERSION_NONE;
    }
    if (is_upcast(from, to)) return CONVERSION_SUBTYPE;
    if (converts_as_nullable(binder, value, from, to, mode)) return CONVERSION_NULLABLE;
    if (type_is_tuple(from) && tuple_converts(binder, NULL, from, to, mode)) return CONVERSION_TUPLE;
    if (converts_to_span(from, to)) return CONVERSION_SPAN;
    if (mode == EXPLICIT && is_downcast(from, to)) return CONVERSION_SUBTYPE;
    return type_is_erroneous(from) || type_is_erroneous(to) ? CONVERSION_IDENTITY : CONVERSION_NONE;
}

// ---- From expressions ----

static bool all_convert(Binder *binder, const Bound *values, Type *to) {
    BOUND_EACH (value, values)
        if (!converts(binder, value, to)) return false;
    return true;
}

static bool function_converts(Binder *binder, Bound *function, Type *to) {
    if (to->kind == TYPE_DELEGATE)
        return function->kind == BOUND_METHOD_GROUP ? method_group_converts(binder, function, to)
                                                    : lambda_converts(binder, function, to);
    return type_is_subtype(known(binder, KNOWN_MULTICAST_DELEGATE), to) && function_natural_type(binder, function);
}

static bool takes_target_type(Binder *binder, Bound *value, Type *to) {
    if (value->kind == BOUND_THROW) return !value->type;
    if (is_function(value)) return function_converts(binder, value, to);
    if (as_interpolated(value)) return interpolated_converts(to);
    if (value->kind != BOUND_PENDING) return false;
    switch (value->pending->kind) {
    case PENDING_DEFAULT:
    case PENDING_NEW: return true;
    case PENDING_COLLECTION: return collection_converts(binder, value, type_without_nullable(to));
    case PENDING_CONDITIONAL:
    case PENDING_SWITCH: return all_convert(binder, value->as.pending_node.parts, to);
    default: return false;
    }
}

// Sets `mode` to IMPLICIT if no more than that is needed.
static ConversionKind classify(Binder *binder, Bound *value, Type *from, Type *to, Explicitness *mode) {
    Explicitness allowed = *mode;
    *mode = IMPLICIT;
    ConversionKind kind = conversion_classify_standard(binder, value, from, to, IMPLICIT);
    if (kind) return kind;
    if (value && !from && takes_target_type(binder, value, to)) return CONVERSION_TARGET_TYPED;
    if (allowed == EXPLICIT) {
        *mode = EXPLICIT;
        kind = conversion_classify_standard(binder, value, from, to, EXPLICIT);
        if (kind) return kind;
    }
    if (user_conversion_find(binder, value, from, to, allowed)) return CONVERSION_USER;
    return value && from && takes_target_type(binder, value, to) ? CONVERSION_TARGET_TYPED : CONVERSION_NONE;
}

ConversionKind conversion_classify(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode) {
    return classify(binder, value, from, to, &mode);
}

// ---- Applying ----

// Finds the conversion operator with exactly these types that `owner`, a library type, declares.
static Member *library_conversion(Binder *binder, Type *owner, Type *from, Type *to) {
    for (int i = 0; i < 2; i++) {
        MemberList operators = type_members_named(owner, binder_name(binder, i ? "op_Explicit" : "op_Implicit"));
        VECTOR_EACH (method, operators)
            if (type_same(method->parameters.items[0].type, from) && type_same(method->type, to)) return method;
    }
    UNREACHABLE();
}

static Bound *call_library_conversion(Binder *binder, Type *owner, Bound *value, Type *to) {
    Bound *operands = BUILD_LIST(binder->build, value);
    Bound *call = build_call(binder->build, NULL, library_conversion(binder, owner, value->type, to), operands);
    return type_is(owner, KNOWN_DECIMAL) ? fold_decimal(call, operands) : call;
}

// The type through which this one converts to and from `decimal`.
static Type *decimal_counterpart(Binder *binder, Type *type) {
    if (type_is(type, KNOWN_NINT)) return known(binder, KNOWN_LONG);
    return type_is(type, KNOWN_NUINT) ? known(binder, KNOWN_ULONG) : type_enum_underlying(type);
}

static Bound *convert_number(Binder *binder, Bound *value, Type *to) {
    if (type_same(value->type, to)) return value;
    if (type_is(to, KNOWN_DECIMAL)) {
        value = convert_number(binder, value, decimal_counterpart(binder, value->type));
        return call_library_conversion(binder, to, value, to);
    }
    if (type_is(value->type, KNOWN_DECIMAL)) {
        value = call_library_conversion(binder, value->type, value, decimal_counterpart(binder, to));
        return convert_number(binder, value, to);
    }
    Bound *folded = fold_numeric_conversion(binder, value, to);
    if (folded) return folded;
    Bound *node = build_convert(binder->build, value, to);
    if (binder->overflow == OVERFLOW_CHECKED) node->flags |= BOUND_IS_CHECKED;
    return node;
}

static Bound *convert_nullable(Binder *binder, Bound *value, Type *to, Explicitness mode) {
    Type *plain = type_without_nullable(to);
    if (!is_nullable(value->type)) return nullable_wrap(binder, convert_in_mode(binder, value, plain, mode));
    if (!is_nullable(to)) return convert_in_mode(binder, access_property(binder, value, "Value"), to, mode);
    Bound *present = nullable_placeholder(binder, value);
    Bound *converted = nullable_wrap(binder, convert_in_mode(binder, present, plain, mode));
    return nullable_if_present(binder, value, present, converted, build_default(binder->build, to));
}

static Bound *convert_to_span(Binder *binder, Bound *value, Type *to) {
    Type *from = value->type, *element = type_first_argument(to);
    if (from->kind == TYPE_ARRAY)
        return call_library_conversion(binder, to, convert(binder, value, type_array(element, 1)), to);
    if (!type_is_span(from) || type_same(type_first_argument(from), element))
        return call_library_conversion(binder, from, value, to);
    value = convert(binder, value, type_known_of(KNOWN_READ_ONLY_SPAN, type_first_argument(from)));
    return build_invoke_generic(binder->build, to, "CastUp", type_first_argument(from),
                                BUILD_LIST(binder->build, value));
}

static Bound *convert_function(Binder *binder, Bound *function, Type *to) {
    if (to->kind != TYPE_DELEGATE) return convert(binder, settle(binder, function), to);
    return function->kind == BOUND_METHOD_GROUP ? method_group_convert(binder, function, to)
                                                : lambda_convert(binder, function, to);
}

static Bound *with_type(Binder *binder, Bound *value, Type *type) {
    if (value->type == type) return value;
    Bound *copy = build_copy(binder->build, value);
    copy->type = type;
    return copy;
}

static Bound *create_target_typed(Binder *binder, const Pending *pending, Type *type) {
    Binder context = *pending->context;
    context.diagnostics = binder->diagnostics;
    return create_object(&context, type, pending->arguments, pending->syntax->as.new_object.initializer);
}

Bound *pending_complete(Binder *binder, Bound *value, Type *to) {
    if (value->kind == BOUND_THROW) return with_type(binder, value, to);
    if (is_function(value)) return convert_function(binder, value, to);
    if (as_interpolated(value)) return interpolated_complete(binder, as_interpolated(value), to);
    Type *plain = type_without_nullable(to);
    switch (value->pending->kind) {
    case PENDING_DEFAULT: return default_of(binder, to);
    case PENDING_NEW: return convert(binder, create_target_typed(binder, value->pending, plain), to);
    case PENDING_COLLECTION: return convert(binder, collection_create(binder, plain, value->as.pending_node.parts), to);
    case PENDING_TUPLE: return tuple_convert(binder, value, plain, IMPLICIT);
    case PENDING_CONDITIONAL: return conditional_complete(binder, value, to);
    case PENDING_SWITCH: return switch_expression_complete(binder, value, to);
    default: UNREACHABLE();
    }
}

// Where the value has parts, converting them one by one finds the one at fault.
static Bound *report_pending(Binder *binder, Bound *value, Type *to) {
    Type *plain = type_without_nullable(to);
    if (is_function(value) && to->kind == TYPE_DELEGATE) return convert_function(binder, value, to);
    if (is_function(value) && type_is(to, KNOWN_OBJECT)) return settle(binder, value);
    if (value->kind == BOUND_METHOD_GROUP)
        return FAIL_AT(binder, value->span, METHOD_GROUP_TO_NON_DELEGATE, type_display(to));
    if (is_function(value)) return FAIL_AT(binder, value->span, LAMBDA_TO_NON_DELEGATE, type_display(to));
    if (is_pending(value, PENDING_COLLECTION) && !collection_element_type(binder, plain))
        return FAIL_AT(binder, value->span, NOT_A_COLLECTION_TYPE, type_display(to));
    if (!is_pending(value, PENDING_TUPLE) || tuple_arity(value, NULL) == tuple_arity(NULL, plain))
        return pending_complete(binder, value, to);
    return FAIL_AT(binder, value->span, TUPLE_DOES_NOT_CONVERT, tuple_arity(value, NULL), type_display(to));
}

static Bound *report_no_conversion(Binder *binder, Bound *value, Type *to, Explicitness mode) {
    Type *from = value->type;
    Span span = value->span;
    if (is_null_literal(value))
        return binder_error(binder, span,
                            to->kind == TYPE_PARAMETER ? ERROR_NULL_TO_TYPE_PARAMETER : ERROR_NULL_TO_VALUE_TYPE,
                            type_display(to));
    if (!from || is_pending(value, PENDING_SWITCH) ||
        (is_pending(value, PENDING_TUPLE) && tuple_arity(value, NULL) == tuple_arity(NULL, to)))
        return report_pending(binder, value, to);
    Type *lost = value->kind == BOUND_IF_PRESENT ? value->as.if_present.present->type : from;
    if (type_is(from, KNOWN_VOID) && lost != from) return FAIL_AT(binder, span, CANNOT_BE_NULLABLE, type_display(lost));
    if (mode == EXPLICIT) return FAIL_AT(binder, span, NO_CAST, type_display(from), type_display(to));
    if (value->kind == BOUND_CONSTANT && may_narrow(from, type_without_nullable(to)) &&
        (!type_is(to, KNOWN_UINT) || value->constant->integer < 0))
        return FAIL_AT(binder, span, CONSTANT_DOES_NOT_FIT, (long long)value->constant->integer, type_display(to));
    if (value->kind == BOUND_CONSTANT && type_is(from, KNOWN_DOUBLE) &&
        (type_is(to, KNOWN_FLOAT) || type_is(to, KNOWN_DECIMAL)))
        return FAIL_AT(binder, span, LITERAL_NEEDS_SUFFIX, type_display(to), type_is(to, KNOWN_FLOAT) ? 'f' : 'm');
    bool can_cast = conversion_classify(binder, NULL, from, to, EXPLICIT);
    return binder_error(binder, span, can_cast ? ERROR_NEEDS_CAST : ERROR_NO_IMPLICIT_CONVERSION, type_display(from),
                        type_display(to));
}

static Bound *convert_subtype(Binder *binder, Bound *value, Type *to, Explicitness mode) {
    if (value->kind == BOUND_CONSTANT && value->constant->is_null && type_is_reference(to))
        return with_type(binder, value, to);
    return mode == IMPLICIT ? build_sure_convert(binder->build, value, to) : build_convert(binder->build, value, to);
}

static Bound *apply(Binder *binder, Bound *value, Type *to, Explicitness mode) {
    ConversionKind kind = classify(binder, value, value->type, to, &mode);
    switch (kind) {
    case CONVERSION_NONE: return report_no_conversion(binder, value, to, mode);
    case CONVERSION_IDENTITY: return with_type(binder, settle(binder, value), to);
    case CONVERSION_NUMERIC: return convert_number(binder, settle(binder, value), to);
    case CONVERSION_SUBTYPE: return convert_subtype(binder, settle(binder, value), to, mode);
    case CONVERSION_NULL: return build_default(binder->build, to);
    case CONVERSION_NULLABLE:
        return convert_nullable(binder, is_nullable(value->type) ? settle(binder, value) : value, to, mode);
    case CONVERSION_TUPLE: return tuple_convert(binder, value, to, mode);
    case CONVERSION_SPAN: return convert_to_span(binder, settle(binder, value), to);
    case CONVERSION_USER: return user_conversion_apply(binder, value, to, mode);
    case CONVERSION_TARGET_TYPED: return pending_complete(binder, value, to);
    }
    UNREACHABLE();
}

Bound *convert_in_mode(Binder *binder, Bound *value, Type *to, Explicitness mode) {
    if (is_error(value) || to->kind == TYPE_ERROR) return binder_failed(binder);
    if (value->type == to && value->kind != BOUND_PENDING) return value;
    Span outer = binder->build->span;
    binder->build->span = value->span;
    Bound *result = apply(binder, value, to, mode);
    binder->build->span = outer;
    return result;
}

Bound *convert(Binder *binder, Bound *value, Type *to) { return convert_in_mode(binder, value, to, IMPLICIT); }
Bound *cast(Binder *binder, Bound *value, Type *to) { return convert_in_mode(binder, value, to, EXPLICIT); }
