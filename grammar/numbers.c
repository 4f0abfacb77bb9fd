// The values and types of numeric literals, whose form `lexer.re` has already checked.
#include "grammar/lexer.h"

#include <ctype.h>
#include <fenv.h>
#include <math.h>

void lexer_integer(Lexer *lexer, int radix) {
    uint64_t value = 0;
    bool is_unsigned = false, is_long = false, overflows = false;
    for (const char *text = lexer->start + (radix == 10 ? 0 : 2); text < lexer->cursor; text++) {
        int character = tolower(*text);
        is_unsigned |= character == 'u';
        is_long |= character == 'l';
        if (!isxdigit(character)) continue;
        overflows |= __builtin_mul_overflow(value, radix, &value);
        overflows |= __builtin_add_overflow(value, isdigit(character) ? character - '0' : character - 'a' + 10, &value);
    }
    if (overflows) lexer_error(lexer, lexer->start, lexer->cursor, ERROR_INTEGER_TOO_LARGE);

    LiteralKind kind = LITERAL_ULONG;
    if (!is_unsigned && value <= INT64_MAX) kind = LITERAL_LONG;
    if (!is_long && value <= UINT32_MAX) kind = LITERAL_UINT;
    if (!is_unsigned && !is_long && value <= INT32_MAX) kind = LITERAL_INT;
    lexer_add_literal(lexer, TOKEN_LITERAL,
                      (Literal){.kind = kind, .is_plain_decimal = radix == 10 && !is_unsigned, .integer = value});
}

// Rounding down keeps the largest decimal, which is 2^96 - 1, apart from 2^96.
static bool exceeds_decimal(const char *digits) {
    fesetround(FE_DOWNWARD);
    double value = strtod(digits, NULL);
    fesetround(FE_TONEAREST);
    return value >= 0x1p96;
}

void lexer_real(Lexer *lexer) {
    int suffix = isalpha(lexer->cursor[-1]) ? tolower(lexer->cursor[-1]) : 0;
    char *digits = arena_allocate(lexer->parser->arena, lexer->cursor - lexer->start + 1), *next = digits;
    for (const char *text = lexer->start; text < lexer->cursor - (suffix != 0); text++)
        if (*text != '_') *next++ = *text;

    Literal literal = {.kind = LITERAL_DECIMAL, .digits = digits};
    if (suffix == 'f') literal = (Literal){.kind = LITERAL_FLOAT, .real = strtof(digits, NULL)};
    if (suffix == 'd' || !suffix) literal = (Literal){.kind = LITERAL_DOUBLE, .real = strtod(digits, NULL)};
    if (suffix == 'm' ? exceeds_decimal(digits) : isinf(literal.real)) {
        const char *type = suffix == 'm' ? "decimal" : suffix == 'f' ? "float" : "double";
        lexer_error(lexer, lexer->start, lexer->cursor, ERROR_REAL_TOO_LARGE, type);
    }
    lexer_add_literal(lexer, TOKEN_LITERAL, literal);
}
