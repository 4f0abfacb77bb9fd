// Where formatted numbers go. A writer counts all that it is given, and stores what fits.
#pragma once

#include "stdlib/native/number.h"

typedef struct {
    uint16_t *units;
    int64_t capacity, length;
    const Array *symbols;
} NumberWriter;

static inline void write_unit(NumberWriter *writer, uint16_t unit) {
    if (writer->length < writer->capacity) writer->units[writer->length] = unit;
    writer->length++;
}

static inline void write_chars(NumberWriter *writer, Chars text) {
    for (int32_t i = 0; i < text.length; i++) write_unit(writer, text.at[i]);
}

static inline void write_symbol(NumberWriter *writer, NumberSymbol symbol) {
    write_chars(writer, number_symbol(writer->symbols, symbol));
}

// Whether a group separator comes before the last `digits` digits of the whole part. The last size repeats.
bool is_group_boundary(Chars sizes, int64_t digits);

void write_exponent(NumberWriter *writer, uint16_t letter, int exponent, int least_digits, bool shows_plus);

// Writes by a format such as "#,##0.00;(#,##0.00)". `number` is rounded in the process.
void write_custom(NumberWriter *writer, Number *number, Chars format);
