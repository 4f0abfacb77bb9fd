#include "stdlib/native/natural.h"

enum { LIMB_BITS = 32 };

static void append_limbs(Natural *natural, Small value) {
    for (; value; value >>= LIMB_BITS) {
        assert(natural->count < NATURAL_LIMBS);
        natural->limbs[natural->count++] = (uint32_t)value;
    }
}

static void drop_leading_zeros(Natural *natural) {
    while (natural->count && !natural->limbs[natural->count - 1]) natural->count--;
}

void natural_set(Natural *natural, Small value) {
    natural->count = 0;
    append_limbs(natural, value);
}

Small natural_value(const Natural *natural) {
    Small value = 0;
    for (int i = natural->count - 1; i >= 0; i--) value = value << LIMB_BITS | natural->limbs[i];
    return value;
}

int natural_bit_length(const Natural *natural) {
    return natural->count ? natural->count * LIMB_BITS - __builtin_clz(natural->limbs[natural->count - 1]) : 0;
}

void natural_multiply_add(Natural *natural, Small factor, Small addend) {
    Small carry = addend;
    for (int i = 0; i < natural->count; i++) {
        carry += natural->limbs[i] * factor;
        natural->limbs[i] = (uint32_t)carry;
        carry >>= LIMB_BITS;
    }
    append_limbs(natural, carry);
    drop_leading_zeros(natural);
}

void natural_subtract(Natural *natural, Small subtrahend) {
    for (int i = 0; i < natural->count; i++) {
        bool borrows = natural->limbs[i] < (uint32_t)subtrahend;
        natural->limbs[i] -= (uint32_t)subtrahend;
        subtrahend = (subtrahend >> LIMB_BITS) + borrows;
    }
    drop_leading_zeros(natural);
}

Small natural_divide(Natural *natural, Small divisor) {
    Small remainder = 0;
    for (int i = natural->count - 1; i >= 0; i--) {
        Small dividend = remainder << LIMB_BITS | natural->limbs[i];
        natural->limbs[i] = dividend < divisor ? 0 : (uint32_t)(dividend / divisor);
        remainder = dividend - natural->limbs[i] * divisor;
    }
    drop_leading_zeros(natural);
    return remainder;
}

bool natural_scale(Natural *natural, int base, int exponent) {
    bool is_exact = true;
    for (int remaining = abs(exponent); remaining > 0;) {
        uint64_t power = 1;
        if (base == 2) {
            power <<= remaining < 63 ? remaining : 63;
            remaining -= 63;
        } else {
            for (; remaining > 0 && power <= UINT64_MAX / 10; remaining--) power *= base;
        }
        if (exponent > 0)
            natural_multiply_add(natural, power, 0);
        else
            is_exact &= natural_divide(natural, power) == 0;
    }
    return is_exact;
}
