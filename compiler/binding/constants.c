// Constants: literals, and the folding of operators and conversions. Integers are worked out in 128 bits, where no
// result can overflow, and then either checked against their type or wrapped into it.
#include "compiler/binding/binder.h"

#include <math.h>

bool is_constant(const Bound *node) {
    return node->kind == BOUND_CONSTANT || (node->flags & BOUND_IS_DECIMAL_CONSTANT);
}

static int bit_width(const Type *type) { return type_is(type, KNOWN_BOOL) ? 1 : 8 * type_size(type); }

Bound *default_of(Binder *binder, Type *type) {
    if (type->kind == TYPE_ERROR) return binder_failed(binder);
    Bound *node = build_default(binder->build, type);
    return type_is(type, KNOWN_DECIMAL) ? fold_decimal(node, NULL) : node;
}

void constant_range(const Type *type, __int128 *least, __int128 *most) {
    __int128 size = (__int128)1 << bit_width(type);
    *least = type_is_signed(type) ? -size / 2 : 0;
    *most = *least + size - 1;
}

bool constant_fits(__int128 value, const Type *type) {
    __int128 least = 0;
    __int128 most = 0;
    constant_range(type, &least, &most);
    return value >= least && value <= most;
}

static __int128 wrap(__int128 value, const Type *type) {
    __int128 size = (__int128)1 << bit_width(type);
    value &= size - 1;
    return constant_fits(value, type) ? value : value - size;
}

__int128 constant_integer(const Bound *constant) {
    return wrap(constant->constant->integer, type_enum_underlying(constant->type));
}

bool constants_equal(const Bound *a, const Bound *b) {
    if (a->kind != BOUND_CONSTANT || b->kind != BOUND_CONSTANT) return false;
    const Constant *x = a->constant;
    const Constant *y = b->constant;
    if (x->is_null || y->is_null) return x->is_null == y->is_null;
    if (!type_same(a->type, b->type)) return false;
    if (type_is_floating(a->type)) return x->real == y->real || (isnan(x->real) && isnan(y->real));
    if (!type_is(a->type, KNOWN_STRING)) return x->integer == y->integer;
    return x->text.length == y->text.length &&
           (!x->text.length || !memcmp(x->text.units, y->text.units, 2 * (size_t)x->text.length));
}

static Bound *real_constant(Binder *binder, Type *type, double value) {
    return build_constant(binder->build, type, (Constant){.real = type_is(type, KNOWN_FLOAT) ? (float)value : value});
}

// ---- Decimals ----

Bound *fold_decimal(Bound *result, const Bound *operands) {
    BOUND_EACH (operand, operands)
        if (!is_constant(operand)) return result;
    result->flags |= BOUND_IS_DECIMAL_CONSTANT;
    return result;
}

Bound *require_folded(Binder *binder, Bound *constant) {
    if (constant->kind == BOUND_CONSTANT || is_error(constant) || type_is(constant->type, KNOWN_DECIMAL))
        return constant;
    return FAIL_AT(binder, constant->span, NOT_SUPPORTED,
                   "a label, an enum value or a width that is worked out from a decimal");
}

enum { DECIMAL_LARGEST_SCALE = 28 };
#define DECIMAL_LIMIT ((unsigned __int128)1 << 96)

// Rounds the digits to the nearest decimal, ties to even. Returns false if they are too large for one.
static bool parse_decimal(const char *digits, unsigned __int128 *mantissa, long *scale) {
    size_t length = strcspn(digits, "eE");
    size_t whole = strcspn(digits, ".eE");
    *scale = -(long)whole - (digits[length] ? strtol(digits + length + 1, NULL, 10) : 0);
    const char *next = digits;
    const char *end = digits + length;
    for (; next < end; next++) {
        if (*next == '.') continue;
        unsigned __int128 longer = *mantissa * 10 + (unsigned)(*next - '0');
        if (longer >= DECIMAL_LIMIT || *scale >= DECIMAL_LARGEST_SCALE) break;
        *mantissa = longer;
        ++*scale;
    }
    if (next < end && *scale <= DECIMAL_LARGEST_SCALE && *next >= '5') {
        bool is_tie = *next == '5' && next + 1 + strspn(next + 1, "0.") >= end;
        if (!is_tie || *mantissa % 2) ++*mantissa;
    }
    if (*scale > DECIMAL_LARGEST_SCALE) *scale = DECIMAL_LARGEST_SCALE;
    if (!*mantissa && *scale < 0) *scale = 0;
    for (; *scale < 0 && *mantissa < DECIMAL_LIMIT; ++*scale) *mantissa *= 10;
    return *mantissa < DECIMAL_LIMIT;
}

static Bound *decimal_literal(Binder *binder, const char *digits) {
    Builder *build = binder->build;
    unsigned __int128 mantissa = 0;
    long scale = 0;
    if (!parse_decimal(digits, &mantissa, &scale)) return FAIL(binder, DECIMAL_OUT_OF_RANGE);
    Bound *parts = build_list(build);
    for (int shift = 0; shift < 96; shift += 32) build_append(build, parts, build_int(build, (int)(mantissa >> shift)));
    build_append(build, parts, build_bool(build, false));
    build_append(build, parts, build_integer(build, known(binder, KNOWN_BYTE), scale));
    return fold_decimal(build_new(build, type_member(known(binder, KNOWN_DECIMAL), ".ctor", 5), parts), parts);
}

// ---- Literals ----

static Bound *utf8_literal(Binder *binder, Text text) {
    Bound *bytes = build_list(binder->build);
    Type *byte = known(binder, KNOWN_BYTE);
    int length = 0;
    const char *encoded = text_to_utf8(binder->arena, text, &length);
    for (int i = 0; i < length; i++)
        build_append(binder->build, bytes, build_integer(binder->build, byte, (uint8_t)encoded[i]));
    return collection_create(binder, type_known_of(KNOWN_READ_ONLY_SPAN, byte), bytes);
}

Bound *bind_literal(Binder *binder, const Literal *literal) {
    Builder *build = binder->build;
    int64_t integer = (int64_t)literal->integer;
    switch (literal->kind) {
    case LITERAL_NULL: return build_constant(build, NULL, (Constant){.is_null = true});
    case LITERAL_BOOL: return build_bool(build, integer != 0);
    case LITERAL_CHAR: return build_integer(build, known(binder, KNOWN_CHAR), integer);
    case LITERAL_INT: return build_integer(build, known(binder, KNOWN_INT), integer);
    case LITERAL_UINT: return build_integer(build, known(binder, KNOWN_UINT), integer);
    case LITERAL_LONG: return build_integer(build, known(binder, KNOWN_LONG), integer);
    case LITERAL_ULONG: return build_integer(build, known(binder, KNOWN_ULONG), integer);
    case LITERAL_FLOAT: return real_constant(binder, known(binder, KNOWN_FLOAT), literal->real);
    case LITERAL_DOUBLE: return real_constant(binder, known(binder, KNOWN_DOUBLE), literal->real);
    case LITERAL_DECIMAL: return decimal_literal(binder, literal->digits);
    case LITERAL_STRING: return build_text(build, literal->text);
    case LITERAL_UTF8: return utf8_literal(binder, literal->text);
    }
    UNREACHABLE();
}

// ---- Operators ----

static Bound *wrapped_constant(Binder *binder, Type *type, __int128 value) {
    return build_integer(binder->build, type, (int64_t)wrap(value, type_enum_underlying(type)));
}

// Constant arithmetic is checked unless the program says otherwise.
static Bound *checked_constant(Binder *binder, Type *type, __int128 value) {
    if (constant_fits(value, type) || binder->overflow == OVERFLOW_UNCHECKED)
        return wrapped_constant(binder, type, value);
    return FAIL(binder, CONSTANT_OVERFLOWS, type_display(type));
}

Bound *fold_unary(Binder *binder, Operator op, const Bound *operand) {
    if (operand->kind != BOUND_CONSTANT) return NULL;
    if (op == OPERATOR_NOT) return build_bool(binder->build, !operand->constant->integer);
    if (op == OPERATOR_COMPLEMENT) return wrapped_constant(binder, operand->type, ~constant_integer(operand));
    if (type_is_floating(operand->type)) return real_constant(binder, operand->type, -operand->constant->real);
    return checked_constant(binder, operand->type, -constant_integer(operand));
}

// With a NaN, none of the three holds.
static Bound *fold_comparison(Binder *binder, Operator op, bool less, bool equal, bool greater) {
    const bool results[] = {
        [OPERATOR_EQUAL] = equal,     [OPERATOR_NOT_EQUAL] = !equal,
        [OPERATOR_LESS] = less,       [OPERATOR_LESS_EQUAL] = less || equal,
        [OPERATOR_GREATER] = greater, [OPERATOR_GREATER_EQUAL] = greater || equal,
    };
    return build_bool(binder->build, results[op]);
}

static Bound *fold_reals(Binder *binder, Operator op, Type *type, double a, double b) {
    switch (op) {
    case OPERATOR_ADD: return real_constant(binder, type, a + b);
    case OPERATOR_SUBTRACT: return real_constant(binder, type, a - b);
    case OPERATOR_MULTIPLY: return real_constant(binder, type, a * b);
    case OPERATOR_DIVIDE: return real_constant(binder, type, a / b);
    case OPERATOR_REMAINDER: return real_constant(binder, type, fmod(a, b));
    default: return fold_comparison(binder, op, (a < b), (a == b), (a > b));
    }
}

static Bound *fold_integers(Binder *binder, Operator op, Type *type, __int128 a, __int128 b) {
    int shift = (int)(b & (bit_width(type) - 1));
    unsigned __int128 bits = (unsigned __int128)a & (((unsigned __int128)1 << bit_width(type)) - 1);
    switch (op) {
    case OPERATOR_ADD: return checked_constant(binder, type, a + b);
    case OPERATOR_SUBTRACT: return checked_constant(binder, type, a - b);
    case OPERATOR_MULTIPLY:
        return checked_constant(binder, type, (__int128)((unsigned __int128)a * (unsigned __int128)b));
    case OPERATOR_DIVIDE: return checked_constant(binder, type, a / b);
    case OPERATOR_REMAINDER: return checked_constant(binder, type, a % b);
    case OPERATOR_AND:
    case OPERATOR_AND_ALSO: return wrapped_constant(binder, type, a & b);
    case OPERATOR_OR:
    case OPERATOR_OR_ELSE: return wrapped_constant(binder, type, a | b);
    case OPERATOR_XOR: return wrapped_constant(binder, type, a ^ b);
    case OPERATOR_SHIFT_LEFT: return wrapped_constant(binder, type, (__int128)(bits << shift));
    case OPERATOR_SHIFT_RIGHT: return wrapped_constant(binder, type, a >> shift);
    case OPERATOR_SHIFT_RIGHT_UNSIGNED: return wrapped_constant(binder, type, (__int128)(bits >> shift));
    default: return fold_comparison(binder, op, (a < b), (a == b), (a > b));
    }
}

Bound *fold_binary(Binder *binder, Operator op, const Bound *left, const Bound *right) {
    if (left->kind != BOUND_CONSTANT || right->kind != BOUND_CONSTANT) return NULL;
    bool divides = op == OPERATOR_DIVIDE || op == OPERATOR_REMAINDER;
    if (divides && type_is_integral(right->type) && !right->constant->integer) return FAIL(binder, DIVISION_BY_ZERO);
    if (!type_is_primitive(left->type)) return fold_comparison(binder, op, false, constants_equal(left, right), false);
    if (type_is_floating(left->type))
        return fold_reals(binder, op, left->type, left->constant->real, right->constant->real);
    return fold_integers(binder, op, left->type, constant_integer(left), constant_integer(right));
}

static bool is_constant_text(const Bound *node) {
    return node->kind == BOUND_CONSTANT && (node->constant->is_null || type_is(node->type, KNOWN_STRING));
}

// A chain of `+` appends to one buffer, so that it does not copy its start again at each step.
Bound *fold_concat(Binder *binder, const Bound *left, const Bound *right) {
    enum { LONGEST_TEXT = 1 << 24 };
    if (!is_constant_text(left) || !is_constant_text(right)) return NULL;
    Text first = left->constant->text, second = right->constant->text;
    if (first.length + second.length > LONGEST_TEXT)
        return FAIL(binder, NOT_SUPPORTED,
                    arena_format(binder->arena, "a constant of more than %d characters", LONGEST_TEXT));
    TextUnits *units = left->constant->growing;
    if (!units || units->count != first.length) {
        units = ARENA_NEW(binder->arena, TextUnits);
        text_units_append(binder->arena, units, first);
    }
    text_units_append(binder->arena, units, second);
    return build_constant(binder->build, known(binder, KNOWN_STRING),
                          (Constant){.growing = units, .text = {units->items, units->count}});
}

// A NaN or a huge number gives one that no type can hold.
static __int128 whole_part(double real) { return (__int128)(fabs(real) < 0x1p100 ? real : 0x1p100); }

Bound *fold_numeric_conversion(Binder *binder, const Bound *operand, Type *type) {
    if (operand->kind != BOUND_CONSTANT) return NULL;
    bool from_real = type_is_floating(operand->type);
    double real = operand->constant->real;
    if (type_is(type, KNOWN_FLOAT) && !from_real) return real_constant(binder, type, (float)constant_integer(operand));
    if (type_is_floating(type))
        return real_constant(binder, type, from_real ? real : (double)constant_integer(operand));

    __int128 value = from_real ? whole_part(real) : constant_integer(operand);
    if (constant_fits(value, type_enum_underlying(type))) return wrapped_constant(binder, type, value);
    if (binder->overflow == OVERFLOW_UNCHECKED) return wrapped_constant(binder, type, from_real ? 0 : value);
    return FAIL(binder, CONSTANT_CAST_OVERFLOWS, type_display(type));
}
