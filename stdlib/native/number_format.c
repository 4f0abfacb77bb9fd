// The standard numeric formats: a letter, and perhaps a precision.
#include "stdlib/native/number_writer.h"

#include <math.h>
#include <stdlib.h>

enum { NO_PRECISION = -1, MAX_PRECISION = 999999999, DECIMAL_DIGITS = 29 };

enum { CUSTOM = 0, REJECTED = '?' }; // In place of a letter.

typedef struct {
    char letter; // In upper case.
    bool is_lower;
    int precision;
} Format;

static Format parse_format(Chars text) {
    if (text.length == 0 || text.at[0] == 0) return (Format){'G', false, NO_PRECISION};
    if (!is_ascii_letter(text.at[0])) return (Format){.letter = CUSTOM};
    int64_t precision = 0;
    for (int32_t i = 1; i < text.length; i++) {
        if (!is_ascii_digit(text.at[i])) return (Format){.letter = CUSTOM};
        precision = precision * 10 + text.at[i] - '0';
        if (precision > MAX_PRECISION) return (Format){.letter = REJECTED};
    }
    return (Format){text.at[0] & ~0x20, text.at[0] & 0x20, text.length > 1 ? precision : NO_PRECISION};
}

static void write_zeros(NumberWriter *writer, int64_t count) {
    for (; count > 0 && writer->length < writer->capacity; count--) write_unit(writer, '0');
    if (count > 0) writer->length += count;
}

static void write_digits(NumberWriter *writer, const Number *number, int64_t first, int64_t count) {
    for (; count > 0 && first < number->count; first++, count--) write_unit(writer, '0' + number_digit(number, first));
    write_zeros(writer, count);
}

static void write_sign(NumberWriter *writer, const Number *number) {
    if (number->negative) write_symbol(writer, SYMBOL_NEGATIVE_SIGN);
}

void write_exponent(NumberWriter *writer, uint16_t letter, int exponent, int least_digits, bool shows_plus) {
    IntegerText room;
    Chars digits = integer_text(&room, abs(exponent), false);
    write_unit(writer, letter);
    if (exponent < 0 || shows_plus) write_symbol(writer, exponent < 0 ? SYMBOL_NEGATIVE_SIGN : SYMBOL_POSITIVE_SIGN);
    write_zeros(writer, least_digits - digits.length);
    write_chars(writer, digits);
}

bool is_group_boundary(Chars sizes, int64_t digits) {
    for (int32_t i = 0; i < sizes.length && sizes.at[i] && digits > 0; i++) {
        if (digits == sizes.at[i] || i == sizes.length - 1) return digits % sizes.at[i] == 0;
        digits -= sizes.at[i];
    }
    return false;
}

// Numbers, amounts of money and percentages each have a group of symbols. A style is its distance from the first.
typedef enum {
    STYLE_NUMBER = 0,
    STYLE_CURRENCY = SYMBOL_CURRENCY_POINT - SYMBOL_NUMBER_POINT,
    STYLE_PERCENT = SYMBOL_PERCENT_POINT - SYMBOL_NUMBER_POINT,
} Style;

static Chars styled_symbol(const NumberWriter *writer, Style style, NumberSymbol symbol) {
    return number_symbol(writer->symbols, symbol + style);
}

static void write_fixed(NumberWriter *writer, const Number *number, int decimals, Style style, bool grouped) {
    if (number->point <= 0) write_unit(writer, '0');
    for (int i = 0; i < number->point; i++) {
        write_digits(writer, number, i, 1);
        if (grouped && is_group_boundary(styled_symbol(writer, style, SYMBOL_NUMBER_SIZES), number->point - 1 - i))
            write_chars(writer, styled_symbol(writer, style, SYMBOL_NUMBER_GROUP));
    }
    if (decimals > 0) write_chars(writer, styled_symbol(writer, style, SYMBOL_NUMBER_POINT));
    write_digits(writer, number, number->point, decimals);
}

// A double's digits are exact, so its ties are real ones, and go to even. Other types round them up.
static void round_to(Number *number, int64_t count) {
    number_round(number, count, number->is_binary ? TIES_TO_EVEN : TIES_AWAY);
}

// Returns the number of decimals.
static int round_to_decimals(const NumberWriter *writer, Number *number, Format format, Style style) {
    int decimals = format.precision >= 0 ? format.precision : styled_symbol(writer, style, SYMBOL_NUMBER_DIGITS).at[0];
    round_to(number, (int64_t)number->point + decimals);
    return decimals;
}

static void write_patterned(NumberWriter *writer, Number *number, Format format, Style style) {
    if (style == STYLE_PERCENT && number->count) number->point += 2;
    int decimals = round_to_decimals(writer, number, format, style);
    Chars pattern = styled_symbol(writer, style, number->negative ? SYMBOL_NUMBER_NEGATIVE : SYMBOL_NUMBER_POSITIVE);
    for (int32_t i = 0; i < pattern.length; i++) {
        switch (pattern.at[i]) {
        case 'n': write_fixed(writer, number, decimals, style, true); break;
        case '-': write_symbol(writer, SYMBOL_NEGATIVE_SIGN); break;
        case '$': write_symbol(writer, SYMBOL_CURRENCY); break;
        case '%': write_symbol(writer, SYMBOL_PERCENT); break;
        default: write_unit(writer, pattern.at[i]);
        }
    }
}

static void write_scientific(NumberWriter *writer, const Number *number, int decimals, Format format,
                             int exponent_digits) {
    write_sign(writer, number);
    write_digits(writer, number, 0, 1);
    if (decimals > 0) write_symbol(writer, SYMBOL_NUMBER_POINT);
    write_digits(writer, number, 1, decimals);
    write_exponent(writer, format.is_lower ? 'e' : 'E', number->count ? number->point - 1 : 0, exponent_digits, true);
}

static void write_plain(NumberWriter *writer, const Number *number, int decimals) {
    write_sign(writer, number);
    write_fixed(writer, number, decimals, STYLE_NUMBER, false);
}

// `full_precision` is the type's, for a general format that gives none. Returns false if the format is unknown.
static bool write_number(NumberWriter *writer, Number *number, Format format, Chars format_text, int full_precision) {
    switch (format.letter) {
    case CUSTOM: write_custom(writer, number, format_text); return true;
    case 'C': write_patterned(writer, number, format, STYLE_CURRENCY); return true;
    case 'N': write_patterned(writer, number, format, STYLE_NUMBER); return true;
    case 'P': write_patterned(writer, number, format, STYLE_PERCENT); return true;
    case 'F': write_plain(writer, number, round_to_decimals(writer, number, format, STYLE_NUMBER)); return true;
    case 'E': {
        int decimals = format.precision >= 0 ? format.precision : 6;
        round_to(number, decimals + 1);
        write_scientific(writer, number, decimals, format, 3);
        return true;
    }
    case 'G':
    case 'R': {
        int precision = format.precision > 0 ? format.precision : full_precision;
        round_to(number, precision);
        if (number->point > precision || number->point < -3)
            write_scientific(writer, number, number->count - 1, format, 2);
        else
            write_plain(writer, number, number->count - number->point);
        return true;
    }
    default: return false;
    }
}

static void write_bits(NumberWriter *writer, uint64_t value, int digit_bits, Format format) {
    int count = (64 - __builtin_clzll(value | 1) + digit_bits - 1) / digit_bits;
    write_zeros(writer, (int64_t)format.precision - count);
    for (int i = count - 1; i >= 0; i--) {
        int digit = value >> (i * digit_bits) & ((1 << digit_bits) - 1);
        write_unit(writer, digit < 10 ? '0' + digit : (format.is_lower ? 'a' : 'A') + digit - 10);
    }
}

// Each writes the value that a call's first slots hold, and returns false if the format is unknown.
typedef bool (*ValueWriter)(NumberWriter *writer, const Slot *arguments, Chars format_text);

static bool write_integer(NumberWriter *writer, const Slot *arguments, Chars format_text) {
    uint64_t value = arguments[0].u64;
    bool negative = arguments[2].i32 && (int64_t)value < 0;
    Format format = parse_format(format_text);
    if (format.letter == 'X' || format.letter == 'B') {
        write_bits(writer, value & UINT64_MAX >> (64 - arguments[1].i32), format.letter == 'X' ? 4 : 1, format);
        return true;
    }
    if (format.letter == 'D' || (format.letter == 'G' && format.precision <= 0)) {
        IntegerText room;
        Chars digits = integer_text(&room, negative ? -value : value, false);
        if (negative) write_symbol(writer, SYMBOL_NEGATIVE_SIGN);
        write_zeros(writer, (int64_t)format.precision - digits.length);
        write_chars(writer, digits);
        return true;
    }
    Number number;
    number_from_integer(&number, negative, negative ? -value : value, 0);
    return write_number(writer, &number, format, format_text, DECIMAL_DIGITS);
}

static bool write_floating(NumberWriter *writer, const Slot *arguments, Chars format_text) {
    double value = arguments[0].f64;
    int bits = arguments[1].i32;
    if (!isfinite(value)) {
        write_symbol(writer, isnan(value) ? SYMBOL_NAN
                             : value > 0  ? SYMBOL_POSITIVE_INFINITY
                                          : SYMBOL_NEGATIVE_INFINITY);
        return true;
    }

    Format format = parse_format(format_text);
    Number number;
    if (format.letter == 'R') format.precision = NO_PRECISION;
    if (format.letter == 'R' || (format.letter == 'G' && format.precision <= 0))
        number_from_double_shortest(&number, value, bits);
    else
        number_from_double(&number, value);

    // A custom format sees only the digits that the type always has right.
    if (format.letter == CUSTOM) number_round(&number, bits == 32 ? 7 : 15, TIES_TO_EVEN);
    return write_number(writer, &number, format, format_text, bits == 32 ? 9 : 17);
}

static bool write_decimal(NumberWriter *writer, const Slot *arguments, Chars format_text) {
    Decimal value = decimal_load(arguments);
    Format format = parse_format(format_text);
    Number number;
    number_from_integer(&number, value.negative, value.magnitude, value.scale);
    if ((format.letter == 'G' || format.letter == 'R') && format.precision == NO_PRECISION)
        format = (Format){.letter = 'F', .precision = value.scale};
    return write_number(writer, &number, format, format_text,
                        number.count > number.point ? number.count : number.point);
}

// A BigInteger's digits run on past the end of the struct, as far as they need.
static bool write_big_integer(NumberWriter *writer, const Slot *arguments, Chars format_text) {
    Chars digits = chars_of(arguments[0].string);
    Number *number = memory_resize(NULL, sizeof *number + digits.length);
    int count = digits.at[0] == '0' ? 0 : digits.length;
    *number = (Number){.negative = arguments[1].i32, .count = count, .point = count};
    uint8_t *values = number->digits;
    for (int i = 0; i < count; i++) values[i] = digits.at[i] - '0';
    bool is_known = write_number(writer, number, parse_format(format_text), format_text, count);
    free(number);
    return is_known;
}

// From `slot` on, the arguments are the format as a span, the symbols and the destination.
static void format_into_span(NativeCall *call, ValueWriter write_value, int slot) {
    NativeSpan destination = native_span(call, slot + 3);
    NumberWriter writer = {destination.data, destination.length, 0, call->arguments[slot + 2].array};
    bool is_known = write_value(&writer, call->arguments, chars_argument(call, slot));
    call->result->i32 = !is_known ? -1 : writer.length < INT32_MAX ? writer.length : INT32_MAX;
}

// From `slot` on, they are the format as a string and the symbols. Only a long text has to be written twice.
static void format_as_string(NativeCall *call, ValueWriter write_value, int slot) {
    const Slot *arguments = call->arguments;
    uint16_t units[128];
    NumberWriter writer = {units, COUNT_OF(units), 0, arguments[slot + 1].array};
    call->result->string = NULL;
    if (!write_value(&writer, arguments, chars_of(arguments[slot].string))) return;
    uint16_t *to = return_new_string(call, writer.length);
    if (to && writer.length <= writer.capacity)
        chars_copy(to, (Chars){units, writer.length});
    else if (to)
        write_value(&(NumberWriter){to, writer.length, 0, arguments[slot + 1].array}, arguments,
                    chars_of(arguments[slot].string));
}

void native_number_format_integer(NativeCall *call) { format_into_span(call, write_integer, 3); }
void native_number_format_floating(NativeCall *call) { format_into_span(call, write_floating, 2); }
void native_number_format_decimal(NativeCall *call) { format_into_span(call, write_decimal, 2); }
void native_number_integer_string(NativeCall *call) { format_as_string(call, write_integer, 3); }
void native_number_floating_string(NativeCall *call) { format_as_string(call, write_floating, 2); }
void native_number_format_digits(NativeCall *call) { format_as_string(call, write_big_integer, 2); }
void native_number_decimal_string(NativeCall *call) { format_as_string(call, write_decimal, 2); }

void native_number_to_string(NativeCall *call) {
    IntegerText room;
    Chars text = integer_text(&room, call->arguments[0].u64, call->arguments[1].i32);
    uint16_t *to = return_new_string(call, text.length);
    if (to) chars_copy(to, text);
}

void native_convert_format_digits(NativeCall *call) {
    uint16_t units[64];
    NumberWriter writer = {.units = units, .capacity = COUNT_OF(units)};
    write_bits(&writer, call->arguments[0].u64, call->arguments[1].i32, (Format){.is_lower = true});
    uint16_t *to = return_new_string(call, writer.length);
    if (to) chars_copy(to, (Chars){units, writer.length});
}
