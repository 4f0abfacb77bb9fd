// A whole number wide enough to hold any double, or any product of two decimals, exactly.
// The other operand of each operation is a Small, which must be below 2^96.
#pragma once

#include "base/common.h"

typedef unsigned __int128 Small;

enum { NATURAL_LIMBS = 84 }; // 2^53 * 5^1074 has 2,547 bits.

typedef struct {
    int count; // The last limb is never zero.
    uint32_t limbs[NATURAL_LIMBS];
} Natural;

void natural_set(Natural *natural, Small value);
Small natural_value(const Natural *natural); // It must fit in 128 bits.
int natural_bit_length(const Natural *natural);

void natural_multiply_add(Natural *natural, Small factor, Small addend);
void natural_subtract(Natural *natural, Small subtrahend); // It must not be the larger.
Small natural_divide(Natural *natural, Small divisor);     // Returns the remainder.

// Multiplies by `base` (at most 10) to a power, which may be negative. Returns whether nothing was lost in rounding
// down.
bool natural_scale(Natural *natural, int base, int exponent);
