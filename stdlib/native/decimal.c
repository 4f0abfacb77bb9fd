// System.Decimal's arithmetic. Each operation finds its exact result as a Natural, and `store_rounded` makes that fit.
#include "stdlib/native/number.h"

#include <math.h>

enum { MAX_SCALE = 28, MAX_DIGITS = 29, MAGNITUDE_BITS = 96, SCALE_SHIFT = 16 };

typedef struct {
    uint32_t flags; // The sign, in the top bit, and the scale.
    uint32_t high;
    uint64_t low;
} DecimalBits;

Decimal decimal_load(const void *bits) {
    DecimalBits stored;
    memcpy(&stored, bits, sizeof stored);
    return (Decimal){(Small)stored.high << 64 | stored.low, (uint8_t)(stored.flags >> SCALE_SHIFT), stored.flags >> 31};
}

static void store(void *bits, Decimal value) {
    DecimalBits stored = {(uint32_t)value.negative << 31 | value.scale << SCALE_SHIFT, value.magnitude >> 64,
                          value.magnitude};
    memcpy(bits, &stored, sizeof stored);
}

// What has been cut from the end of a number: its first digit, and whether any later one was not zero.
typedef struct {
    int digit;
    bool has_more;
} Dropped;

static void drop_digits(Natural *natural, int count, Dropped *dropped) {
    dropped->has_more |= !natural_scale(natural, 10, 1 - count) || dropped->digit;
    dropped->digit = natural_divide(natural, 10);
}

// As MidpointRounding.
typedef enum { TO_EVEN, AWAY_FROM_ZERO, TO_ZERO, TO_NEGATIVE_INFINITY, TO_POSITIVE_INFINITY } Rounding;

static bool rounds_up(Rounding rounding, Decimal kept, Dropped dropped) {
    switch (rounding) {
    case TO_EVEN: return dropped.digit > 5 || (dropped.digit == 5 && (dropped.has_more || kept.magnitude % 2));
    case AWAY_FROM_ZERO: return dropped.digit >= 5;
    case TO_ZERO: return false;
    case TO_NEGATIVE_INFINITY: return kept.negative && (dropped.digit || dropped.has_more);
    case TO_POSITIVE_INFINITY: return !kept.negative && (dropped.digit || dropped.has_more);
    }
    UNREACHABLE();
}

// Keeps as many digits as there is room for. Returns false if even the whole part is too large.
static bool store_rounded(void *bits, Natural *exact, int scale, bool negative, bool has_more) {
    Dropped dropped = {0, has_more};
    while (scale > MAX_SCALE || natural_bit_length(exact) > MAGNITUDE_BITS) {
        int certain = (natural_bit_length(exact) - MAGNITUDE_BITS - 1) * 3 / 10; // A bit is worth over 0.3 digits.
        int count = scale - MAX_SCALE > certain ? scale - MAX_SCALE : certain;
        if (count < 1) count = 1;
        if (count > scale) return false;
        drop_digits(exact, count, &dropped);
        scale -= count;
    }
    Decimal result = {natural_value(exact), scale, negative};
    result.magnitude += rounds_up(TO_EVEN, result, dropped);
    if (result.magnitude >> MAGNITUDE_BITS) {
        if (scale == 0) return false;
        result = (Decimal){(result.magnitude + 5) / 10, scale - 1, negative};
    }
    store(bits, result);
    return true;
}

static Decimal without_trailing_zeros(Decimal value) {
    uint64_t power = 10000000000000000;
    for (int digits = 16; digits > 0; digits /= 2, power = (uint64_t)sqrt((double)power)) {
        if (value.scale < digits || value.magnitude % power) continue;
        value.magnitude /= power;
        value.scale -= digits;
    }
    return value;
}

// `pow` may be off in the last place past 10^22, where powers of ten stop being exact.
static double power_of_ten(int exponent) {
    Small power = 1;
    for (int i = 0; i < exponent; i++) power *= 10;
    return (double)power;
}

static void set_scaled(Natural *natural, Small magnitude, int digits) {
    natural_set(natural, magnitude);
    natural_scale(natural, 10, digits);
}

static int compare_to_small(const Natural *natural, Small other) {
    if (natural_bit_length(natural) > MAGNITUDE_BITS) return 1;
    return (natural_value(natural) > other) - (natural_value(natural) < other);
}

static int compare_magnitudes(Decimal left, Decimal right) {
    if (left.scale > right.scale) return -compare_magnitudes(right, left);
    Natural aligned;
    set_scaled(&aligned, left.magnitude, right.scale - left.scale);
    return compare_to_small(&aligned, right.magnitude);
}

static Decimal left_operand(const NativeCall *call) { return decimal_load(&call->arguments[0]); }
static Decimal right_operand(const NativeCall *call) { return decimal_load(&call->arguments[2]); }
static void *result_place(const NativeCall *call) { return call->arguments[4].pointer; }

static int sign_of(Decimal value) { return !value.magnitude ? 0 : value.negative ? -1 : 1; }

void native_decimal_compare(NativeCall *call) {
    Decimal left = left_operand(call), right = right_operand(call);
    int difference = sign_of(left) - sign_of(right);
    call->result->i32 = difference ? (difference > 0 ? 1 : -1) : sign_of(left) * compare_magnitudes(left, right);
}

void native_decimal_add(NativeCall *call) {
    Decimal left = left_operand(call), right = right_operand(call);
    Decimal coarse = left.scale <= right.scale ? left : right, fine = left.scale <= right.scale ? right : left;
    bool negative = coarse.negative;
    Natural sum;
    set_scaled(&sum, coarse.magnitude, fine.scale - coarse.scale);
    if (coarse.negative == fine.negative) {
        natural_multiply_add(&sum, 1, fine.magnitude);
    } else if (compare_to_small(&sum, fine.magnitude) >= 0) {
        natural_subtract(&sum, fine.magnitude);
    } else {
        natural_set(&sum, fine.magnitude - natural_value(&sum));
        negative = fine.negative;
    }
    call->result->i32 = store_rounded(result_place(call), &sum, fine.scale, negative, false);
}

void native_decimal_multiply(NativeCall *call) {
    Decimal left = left_operand(call), right = right_operand(call);
    Natural product;
    natural_set(&product, left.magnitude);
    natural_multiply_add(&product, right.magnitude, 0);

    // On .NET, a product of zero has a scale only if both factors fit in 32 bits.
    int scale = !product.count && (left.magnitude | right.magnitude) > UINT32_MAX ? 0 : left.scale + right.scale;
    call->result->i32 = store_rounded(result_place(call), &product, scale, left.negative != right.negative, false);
}

// Returns whether the division left a remainder.
static bool divide_to_scale(Natural *quotient, Decimal left, Decimal right, int scale) {
    set_scaled(quotient, left.magnitude, scale - left.scale + right.scale);
    return natural_divide(quotient, right.magnitude) != 0;
}

// An exact quotient keeps the difference of the scales; any other has all the digits that matter, and no more.
void native_decimal_divide(NativeCall *call) {
    Decimal left = left_operand(call), right = right_operand(call);
    bool negative = left.negative != right.negative;
    int scale = left.scale > right.scale ? left.scale - right.scale : 0;
    Natural quotient;
    if (!right.magnitude) {
        call->result->i32 = false;
    } else if (!divide_to_scale(&quotient, left, right, scale)) {
        call->result->i32 = store_rounded(result_place(call), &quotient, scale, negative, false);
    } else {
        bool has_more = divide_to_scale(&quotient, left, right, MAX_SCALE + 1);
        call->result->i32 = store_rounded(result_place(call), &quotient, MAX_SCALE + 1, negative, has_more);
        store(result_place(call), without_trailing_zeros(decimal_load(result_place(call))));
    }
}

void native_decimal_remainder(NativeCall *call) {
    Decimal left = left_operand(call), right = right_operand(call);
    call->result->i32 = right.magnitude != 0;
    if (right.magnitude && compare_magnitudes(left, right) >= 0) {
        int scale = left.scale > right.scale ? left.scale : right.scale;
        Natural dividend, divisor;
        set_scaled(&dividend, left.magnitude, scale - left.scale);
        set_scaled(&divisor, right.magnitude, scale - right.scale);
        left = (Decimal){natural_divide(&dividend, natural_value(&divisor)), scale, left.negative};
    }
    store(result_place(call), left);
}

void native_decimal_round(NativeCall *call) {
    Decimal value = left_operand(call);
    int scale = call->arguments[2].i32;
    if (scale < value.scale) {
        Natural kept;
        Dropped dropped = {0};
        natural_set(&kept, value.magnitude);
        drop_digits(&kept, value.scale - scale, &dropped);
        value = (Decimal){natural_value(&kept), scale, value.negative};
        value.magnitude += rounds_up(call->arguments[3].i32, value, dropped);
    }
    store(call->result, value);
}

void native_decimal_without_trailing_zeros(NativeCall *call) {
    store(call->result, without_trailing_zeros(left_operand(call)));
}

bool decimal_store_number(void *bits, const Number *number) {
    if (number->count && number->point > MAX_DIGITS) return false;
    int scale = number->count > number->point ? number->count - number->point : 0;
    if (scale > MAX_SCALE + 1) scale = MAX_SCALE + 1;
    int kept = number->count ? number->point + scale : 0;
    Natural exact;
    natural_set(&exact, 0);
    for (int i = 0; i < kept; i++) natural_multiply_add(&exact, 10, number_digit(number, i));
    bool has_more = false;
    for (int i = kept > 0 ? kept : 0; i < number->count; i++) has_more |= number->digits[i] != 0;
    return store_rounded(bits, &exact, scale, number->negative, has_more);
}

// Keeps the digits that the type always has right. They are found in floating point, which decides the near ties.
void native_decimal_from_double(NativeCall *call) {
    double value = call->arguments[0].f64;
    int digits = call->arguments[1].i32;
    call->result->i32 = fabs(value) < ldexp(1, MAGNITUDE_BITS);
    if (!call->result->i32) return;
    int exponent;
    frexp(value, &exponent);
    int scale = (int)fmin(digits - 1 - floor(exponent * M_LN2 / M_LN10), MAX_SCALE); // Perhaps one too few.
    if (scale == -1 && fabs(value) < power_of_ten(digits)) scale = 0;
    double scaled = scale < 0 ? fabs(value) / power_of_ten(-scale) : fabs(value) * power_of_ten(scale);
    if (scale < MAX_SCALE && scaled < power_of_ten(digits - 1)) {
        scaled *= 10;
        scale++;
    }
    uint64_t magnitude = (uint64_t)rint(scaled);
    for (; scale > 0 && digits > 1 && magnitude % 10 == 0; scale--, digits--) magnitude /= 10;
    Natural exact;
    set_scaled(&exact, magnitude, scale < 0 ? -scale : 0);
    call->result->i32 = store_rounded(call->arguments[2].pointer, &exact, magnitude && scale > 0 ? scale : 0,
                                      magnitude && value < 0, false);
}

void native_math_power_of_ten(NativeCall *call) { call->result->f64 = power_of_ten(call->arguments[0].i32); }
