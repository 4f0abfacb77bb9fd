#include "stdlib/native/number.h"

#include <float.h>
#include <math.h>

static const Chars invariant_symbols[] = {
#define SYMBOL(name, invariant) {invariant, COUNT_OF(invariant) - 1},
#include "stdlib/native/number_symbols.def"
#undef SYMBOL
};

Chars number_symbol(const Array *symbols, NumberSymbol symbol) {
    const String *chosen = symbols ? ((String *const *)symbols->data)[symbol] : NULL;
    return chosen ? chars_of(chosen) : invariant_symbols[symbol];
}

void native_number_invariant_symbol(NativeCall *call) {
    Chars symbol = invariant_symbols[call->arguments[0].i32];
    call->result->string = vm_literal(call->vm, symbol.at, symbol.length);
}

// Consumes `natural`.
static void set_digits(Number *number, Natural *natural, int scale) {
    enum { CHUNK_DIGITS = 19 };
    const uint64_t chunk_power = 10000000000000000000U;
    uint8_t *end = number->digits + NUMBER_MAX_DIGITS, *at = end;
    while (natural_bit_length(natural) > 64) {
        uint64_t chunk = natural_divide(natural, chunk_power);
        for (int i = 0; i < CHUNK_DIGITS; i++, chunk /= 10) *--at = chunk % 10;
    }
    for (uint64_t chunk = natural_value(natural); chunk; chunk /= 10) *--at = chunk % 10;
    number->count = end - at;
    number->point = number->count ? number->count - scale : 0;
    memmove(number->digits, at, number->count);
    while (number->count && number->digits[number->count - 1] == 0) number->count--;
}

void number_from_integer(Number *number, bool negative, Small magnitude, int scale) {
    Natural natural;
    natural_set(&natural, magnitude);
    number->negative = negative && magnitude;
    number->is_binary = false;
    set_digits(number, &natural, scale);
}

// A magnitude as `significand` times two to the power `exponent`, in the precision of its type.
typedef struct {
    uint64_t significand;
    int exponent;
    bool is_denser_below; // It is a power of two, where the spacing of values changes.
} Binary;

static Binary begin_binary(Number *number, double value, int bits) {
    number->negative = signbit(value);
    number->is_binary = true;
    int precision = bits == 32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    int least = (bits == 32 ? FLT_MIN_EXP : DBL_MIN_EXP) - precision, exponent;
    bool is_power_of_two = frexp(fabs(value), &exponent) == 0.5;
    exponent = exponent - precision > least ? exponent - precision : least;
    return (Binary){(uint64_t)ldexp(fabs(value), -exponent), exponent, is_power_of_two && exponent > least};
}

void number_from_double(Number *number, double value) {
    Binary binary = begin_binary(number, value, 64);
    int zeros = binary.significand ? __builtin_ctzll(binary.significand) : 0, exponent = binary.exponent + zeros;
    Natural natural;
    natural_set(&natural, binary.significand >> zeros);
    natural_scale(&natural, exponent < 0 ? 5 : 2,
                  abs(exponent)); // Halving is multiplying by five and moving the point.
    set_digits(number, &natural, exponent < 0 ? -exponent : 0);
}

// `value` times 2^twos times 5^fives, rounded down.
static uint64_t scaled(uint64_t value, int twos, int fives, bool *is_exact) {
    Natural natural;
    natural_set(&natural, value);
    natural_scale(&natural, 2, twos > 0 ? twos : 0);
    *is_exact = natural_scale(&natural, 5, fives);
    *is_exact &= natural_scale(&natural, 2, twos < 0 ? twos : 0);
    return natural_value(&natural);
}

// Any decimal between the midpoints to the value's two neighbours is read back as the value; so is a midpoint itself
// if the significand is even. Those bounds are scaled exactly to integers of up to 19 digits, and digits are then
// dropped while an integer remains between them.
void number_from_double_shortest(Number *number, double value, int bits) {
    Binary binary = begin_binary(number, value, bits);
    number->count = number->point = 0;
    if (!binary.significand) return;
    uint64_t quarters = 4 * binary.significand;
    int tens = (int)floor((binary.exponent - 2) * M_LN2 / M_LN10) - 1, twos = binary.exponent - 2 - tens;
    bool takes_midpoints = binary.significand % 2 == 0, is_exact;

    uint64_t low = scaled(quarters - (binary.is_denser_below ? 1 : 2), twos, -tens, &is_exact);
    low += !(is_exact && takes_midpoints);
    uint64_t high = scaled(quarters + 2, twos, -tens, &is_exact);
    high -= is_exact && !takes_midpoints;
    uint64_t middle = scaled(quarters, twos, -tens, &is_exact), unit = 1;
    for (; (low + 9) / 10 <= high / 10; unit *= 10, tens++) {
        low = (low + 9) / 10;
        high /= 10;
    }

    uint64_t nearest = middle / unit, dropped = middle % unit;
    nearest += dropped > unit / 2 || (dropped == unit / 2 && (!is_exact || nearest % 2));
    Natural natural;
    natural_set(&natural, nearest < low ? low : nearest > high ? high : nearest);
    set_digits(number, &natural, -tens);
}

void number_round(Number *number, int64_t count, Ties ties) {
    if (count >= number->count) return;
    bool is_tie = number_digit(number, count) == 5 && count == number->count - 1;
    bool rounds_up =
        is_tie && ties == TIES_TO_EVEN ? number_digit(number, count - 1) % 2 : number_digit(number, count) >= 5;
    number->count = count > 0 ? count : 0;
    while (number->count && number->digits[number->count - 1] == (rounds_up ? 9 : 0)) number->count--;
    if (rounds_up && number->count) {
        number->digits[number->count - 1]++;
    } else if (rounds_up) {
        number->digits[number->count++] = 1;
        number->point++;
    } else if (!number->count) {
        number->point = 0;
        number->negative &= number->is_binary;
    }
}
