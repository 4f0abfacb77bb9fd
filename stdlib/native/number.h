// A number as decimal digits: the form through which every numeric type is formatted and parsed.
//
//     integer, double, decimal  <-- number.c, decimal.c -->  Number  <-- number_format.c, number_parse.c -->  text
#pragma once

#include "stdlib/native/chars.h"
#include "stdlib/native/natural.h"

enum { NUMBER_MAX_DIGITS = 800 }; // A double has at most 767 that are not zero.

// The value is 0.DIGITS times ten to the power `point`. The first digit is never zero, so zero has none.
typedef struct {
    bool negative;
    bool is_binary; // It comes from a float or a double, whose zero has a sign.
    int count, point;
    uint8_t digits[NUMBER_MAX_DIGITS]; // From 0 to 9. Last, so that a longer number can be allocated.
} Number;

static inline int number_digit(const Number *number, int64_t index) {
    return index >= 0 && index < number->count ? number->digits[index] : 0;
}

// `magnitude` divided by ten to the power `scale`.
void number_from_integer(Number *number, bool negative, Small magnitude, int scale);

// Every digit of a finite value.
void number_from_double(Number *number, double value);

// The fewest digits that are read back as the same finite value, in a type of 32 or 64 `bits`.
void number_from_double_shortest(Number *number, double value, int bits);

typedef enum { TIES_AWAY, TIES_TO_EVEN } Ties;

// Keeps at most `count` digits, which may be none or fewer than none, and no trailing zeros.
void number_round(Number *number, int64_t count, Ties ties);

// The plain decimal text of an integer, kept in `room`.
typedef struct {
    uint16_t units[20];
} IntegerText;

static inline Chars integer_text(IntegerText *room, uint64_t bits, bool is_signed) {
    bool negative = is_signed && (int64_t)bits < 0;
    uint16_t *end = room->units + COUNT_OF(room->units), *at = end;
    uint64_t rest = negative ? -bits : bits;
    do *--at = '0' + rest % 10;
    while (rest /= 10);
    if (negative) *--at = '-';
    return (Chars){at, end - at};
}

typedef enum {
#define SYMBOL(name, invariant) SYMBOL_##name,
#include "stdlib/native/number_symbols.def"
#undef SYMBOL
} NumberSymbol;

// `symbols` is a NumberFormatInfo's array, or NULL.
Chars number_symbol(const Array *symbols, NumberSymbol symbol);

// System.Decimal: `magnitude` is divided by ten to the power `scale`.
typedef struct {
    Small magnitude;
    int scale;
    bool negative;
} Decimal;

Decimal decimal_load(const void *bits);

// Stores the nearest decimal. Returns false if the number is too large.
bool decimal_store_number(void *bits, const Number *number);
