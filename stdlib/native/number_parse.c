// Reads numbers in the styles of NumberStyles.
#include "stdlib/native/number.h"

#include <math.h>
#include <stdio.h>

// As NumberStyles.
enum {
    LEADING_WHITE = 1,
    TRAILING_WHITE = 2,
    LEADING_SIGN = 4,
    TRAILING_SIGN = 8,
    PARENTHESES = 16,
    DECIMAL_POINT = 32,
    THOUSANDS = 64,
    EXPONENT = 128,
    CURRENCY = 256,
    HEXADECIMAL = 512,
    BINARY = 1024,
    ALL_STYLES = 2047,
};

typedef enum { PARSED, MALFORMED, OVERFLOWED, UNKNOWN_STYLE, MIXED_STYLE, INTEGER_STYLE } ParseStatus;

enum { MAX_EXPONENT = 1000000000 }; // Far past any type's range, and still safe to add a string's length to.

typedef struct {
    Chars rest;
    int style;
    const Array *symbols;
    bool has_sign, is_in_parentheses, has_currency;
} Parser;

// The natives all start with the text, the style and the symbols, and then where to put the result.
static Parser parser_of(const NativeCall *call) {
    return (Parser){
        .rest = chars_argument(call, 0), .style = call->arguments[2].i32, .symbols = call->arguments[3].array};
}

static void *result_place(const NativeCall *call) { return call->arguments[4].pointer; }

static uint32_t peek(const Parser *parser) { return parser->rest.length ? parser->rest.at[0] : UINT32_MAX; }

static bool advance_if(Parser *parser, bool condition) {
    if (condition) parser->rest = chars_from(parser->rest, 1);
    return condition;
}

static bool take_white_space(Parser *parser) {
    return advance_if(parser, peek(parser) == ' ' || peek(parser) - '\t' <= '\r' - '\t');
}

static bool take_symbol(Parser *parser, NumberSymbol name) {
    Chars symbol = number_symbol(parser->symbols, name);
    if (!symbol.length || peek(parser) != symbol.at[0] || !chars_start_with(parser->rest, symbol)) return false;
    parser->rest = chars_from(parser->rest, symbol.length);
    return true;
}

static bool take_sign(Parser *parser, bool *negative) {
    if (take_symbol(parser, SYMBOL_POSITIVE_SIGN)) return true;
    return *negative = take_symbol(parser, SYMBOL_NEGATIVE_SIGN);
}

// Takes a sign or a currency symbol, if the style allows one here and there has been none yet.
static bool take_decoration(Parser *parser, Number *number, int sign_style) {
    if ((parser->style & sign_style) && !parser->has_sign && take_sign(parser, &number->negative))
        return parser->has_sign = true;
    if ((parser->style & CURRENCY) && !parser->has_currency && take_symbol(parser, SYMBOL_CURRENCY))
        return parser->has_currency = true;
    return false;
}

static void read_prefix(Parser *parser, Number *number) {
    while (true) {
        if ((parser->style & LEADING_WHITE) && (!parser->has_sign || parser->has_currency) && take_white_space(parser))
            continue;
        if (take_decoration(parser, number, LEADING_SIGN)) continue;
        if (!advance_if(parser, (parser->style & PARENTHESES) && !parser->has_sign && peek(parser) == '(')) return;
        parser->has_sign = parser->is_in_parentheses = number->negative = true;
    }
}

// Returns whether the text ends there; zero characters may pad it.
static bool read_suffix(Parser *parser, Number *number) {
    while (true) {
        if ((parser->style & TRAILING_WHITE) && take_white_space(parser)) continue;
        if (take_decoration(parser, number, TRAILING_SIGN)) continue;
        if (!advance_if(parser, parser->is_in_parentheses && peek(parser) == ')')) break;
        parser->is_in_parentheses = false;
    }
    while (advance_if(parser, peek(parser) == '\0')) continue;
    return parser->rest.length == 0 && !parser->is_in_parentheses;
}

// Keeps trailing zeros, which give a decimal its scale. The last place only records whether anything else followed.
static void add_digit(Number *number, int digit, bool is_past_point) {
    if (number->count == 0 && digit == 0) {
        number->point -= is_past_point;
        return;
    }
    number->point += !is_past_point;
    if (number->count < NUMBER_MAX_DIGITS)
        number->digits[number->count++] = digit;
    else
        number->digits[NUMBER_MAX_DIGITS - 1] |= digit != 0;
}

static bool take_separator(Parser *parser, NumberSymbol for_currency, NumberSymbol for_number) {
    return ((parser->style & CURRENCY) && take_symbol(parser, for_currency)) ||
           (!parser->has_currency && take_symbol(parser, for_number));
}

// Returns whether there were any.
static bool read_digits(Parser *parser, Number *number) {
    bool has_digits = false, is_past_point = false;
    while (true) {
        uint32_t unit = peek(parser);
        if (advance_if(parser, is_ascii_digit(unit))) {
            add_digit(number, unit - '0', is_past_point);
            has_digits = true;
        } else if (is_past_point) {
            return has_digits;
        } else if ((parser->style & DECIMAL_POINT) &&
                   take_separator(parser, SYMBOL_CURRENCY_POINT, SYMBOL_NUMBER_POINT)) {
            is_past_point = true;
        } else if (!((parser->style & THOUSANDS) && has_digits &&
                     take_separator(parser, SYMBOL_CURRENCY_GROUP, SYMBOL_NUMBER_GROUP))) {
            return has_digits;
        }
    }
}

static void read_exponent(Parser *parser, Number *number) {
    Chars before = parser->rest;
    bool negative = false;
    if (!advance_if(parser, (parser->style & EXPONENT) && (peek(parser) | 0x20) == 'e')) return;
    take_sign(parser, &negative);
    if (!is_ascii_digit(peek(parser))) {
        parser->rest = before;
        return;
    }
    int64_t exponent = 0;
    for (uint32_t unit; advance_if(parser, is_ascii_digit(unit = peek(parser)));)
        if ((exponent = exponent * 10 + (unit - '0')) > MAX_EXPONENT) exponent = MAX_EXPONENT;
    number->point += negative ? -exponent : exponent;
}

static ParseStatus read_number(Parser parser, Number *number) {
    if (parser.style & ~ALL_STYLES) return UNKNOWN_STYLE;
    if (parser.style & (HEXADECIMAL | BINARY)) return INTEGER_STYLE;
    number->negative = false;
    number->count = number->point = 0;
    read_prefix(&parser, number);
    if (!read_digits(&parser, number)) return MALFORMED;
    read_exponent(&parser, number);
    return read_suffix(&parser, number) ? PARSED : MALFORMED;
}

// Hexadecimal and binary digits give a type's bits, whatever sign those make.
static ParseStatus read_bits(Parser parser, int bits, uint64_t *result) {
    int radix_style = parser.style & ~(LEADING_WHITE | TRAILING_WHITE);
    if (radix_style != HEXADECIMAL && radix_style != BINARY) return MIXED_STYLE;
    int digit_bits = radix_style == BINARY ? 1 : 4;
    while ((parser.style & LEADING_WHITE) && take_white_space(&parser)) continue;
    int32_t length = parser.rest.length;
    uint64_t value = 0, lost = 0;
    for (int digit; digit = hex_digit_value(peek(&parser)), advance_if(&parser, digit >> digit_bits == 0);) {
        lost |= value >> (bits - digit_bits);
        value = value << digit_bits | digit;
    }
    Number unused;
    if (parser.rest.length == length || !read_suffix(&parser, &unused)) return MALFORMED;
    if (lost) return OVERFLOWED;
    *result = value;
    return PARSED;
}

static ParseStatus read_integer(Parser parser, int bits, bool is_signed, uint64_t *result) {
    enum { MAX_DIGITS = 20 };
    Number number;
    ParseStatus status = read_number(parser, &number);
    if (status == INTEGER_STYLE) return read_bits(parser, bits, result);
    if (status != PARSED || number.count == 0) return status;
    while (number.digits[number.count - 1] == 0) number.count--;
    if (number.count > number.point || number.point > MAX_DIGITS) return OVERFLOWED;

    Small magnitude = 0, largest = UINT64_MAX >> (64 - bits + is_signed);
    for (int i = 0; i < number.point; i++) magnitude = magnitude * 10 + number_digit(&number, i);
    if (magnitude > (!number.negative ? largest : is_signed ? largest + 1 : 0)) return OVERFLOWED;
    *result = number.negative ? -magnitude : magnitude;
    return PARSED;
}

void native_number_parse_integer(NativeCall *call) {
    uint64_t *result = result_place(call);
    *result = 0;
    call->result->i32 = read_integer(parser_of(call), call->arguments[5].i32, call->arguments[6].i32, result);
}

void native_number_parse_digits(NativeCall *call) {
    enum { MAX_DIGITS = 18 }; // These always fit in a long.
    Chars text = chars_of(call->arguments[0].string);
    uint64_t value = 0;
    call->result->i64 = -1;
    if (text.length == 0 || text.length > MAX_DIGITS) return;
    for (int32_t i = 0; i < text.length; i++) {
        if (!is_ascii_digit(text.at[i])) return;
        value = value * 10 + (text.at[i] - '0');
    }
    if (value <= call->arguments[1].u64) call->result->u64 = value;
}

// If the digits and the power of ten are both exact as doubles, one division rounds correctly.
static bool divides_exactly(const Number *number, double *magnitude) {
    enum { EXACT_DIGITS = 15, EXACT_POWER = 22 };
    if (number->count > EXACT_DIGITS || number->point > EXACT_DIGITS || number->point < number->count - EXACT_POWER)
        return false;
    double digits = 0, power = 1;
    for (int i = 0; i < number->count || i < number->point; i++) digits = digits * 10 + number_digit(number, i);
    for (int i = number->point; i < number->count; i++) power *= 10;
    *magnitude = digits / power;
    return true;
}

// The C library rounds correctly. With no decimal point in the text, its locale does not matter.
static double nearest_binary(const Number *number, int bits) {
    double magnitude = 0;
    if (bits == 64 && divides_exactly(number, &magnitude)) return number->negative ? -magnitude : magnitude;
    char text[NUMBER_MAX_DIGITS + 16] = "0";
    for (int i = 0; i < number->count; i++) text[i + 1] = '0' + number->digits[i];
    snprintf(text + number->count + 1, sizeof text - number->count - 1, "e%d", number->point - number->count);
    magnitude = bits == 32 ? strtof(text, NULL) : strtod(text, NULL);
    return number->negative ? -magnitude : magnitude;
}

static bool is_only_word(Parser parser, NumberSymbol name) {
    Chars word = number_symbol(parser.symbols, name);
    for (int32_t i = 0; i < word.length; i++) {
        int case_bit = is_ascii_letter(word.at[i]) ? 0x20 : 0;
        if (!advance_if(&parser, (peek(&parser) | case_bit) == (uint32_t)(word.at[i] | case_bit))) return false;
    }
    while (take_white_space(&parser)) continue;
    return parser.rest.length == 0;
}

static ParseStatus read_special(Parser parser, double *result) {
    bool negative = false;
    while (take_white_space(&parser)) continue;
    if (is_only_word(parser, SYMBOL_NEGATIVE_INFINITY)) {
        *result = -INFINITY;
        return PARSED;
    }
    take_sign(&parser, &negative);
    if (is_only_word(parser, SYMBOL_NAN))
        *result = -NAN; // .NET's NaN has its sign bit set.
    else if (!negative && is_only_word(parser, SYMBOL_POSITIVE_INFINITY))
        *result = INFINITY;
    else
        return MALFORMED;
    return PARSED;
}

void native_number_parse_floating(NativeCall *call) {
    double *result = result_place(call);
    Number number;
    ParseStatus status = read_number(parser_of(call), &number);
    *result = status == PARSED ? nearest_binary(&number, call->arguments[5].i32) : 0;
    call->result->i32 = status == MALFORMED ? read_special(parser_of(call), result) : status;
}

void native_number_parse_decimal(NativeCall *call) {
    Number number;
    ParseStatus status = read_number(parser_of(call), &number);
    memset(result_place(call), 0, 2 * sizeof(Slot));
    call->result->i32 = status == PARSED && !decimal_store_number(result_place(call), &number) ? OVERFLOWED : status;
}
