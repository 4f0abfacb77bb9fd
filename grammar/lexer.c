#include "grammar/lexer.h"

#include <ctype.h>
#include <unicode/ustring.h>

Token *lexer_add(Lexer *lexer, TokenKind kind) {
    if (UNLIKELY(lexer->count == lexer->capacity)) {
        lexer->capacity = lexer->capacity ? 2 * lexer->capacity : 256;
        lexer->tokens = memory_resize(lexer->tokens, lexer->capacity * sizeof(Token));
    }
    Token *token = &lexer->tokens[lexer->count++];
    *token = (Token){.kind = kind, .spelled = kind, .span = lexer_span(lexer, lexer->start, lexer->cursor)};
    return token;
}

Syntax *lexer_add_literal(Lexer *lexer, TokenKind kind, Literal literal) {
    Token *token = lexer_add(lexer, kind);
    token->literal = syntax_new(lexer->parser->arena, SYNTAX_LITERAL, token->span);
    token->literal->literal = literal;
    return token->literal;
}

void lexer_error(Lexer *lexer, const char *start, const char *end, DiagnosticKind kind, ...) {
    va_list arguments;
    va_start(arguments, kind);
    diagnostics_report_list(lexer->parser->diagnostics, lexer_span(lexer, start, end), kind, arguments);
    va_end(arguments);
}

Text lexer_text(Lexer *lexer, const char *start, const char *end) {
    int size = (int)(end - start), length = 0;
    uint16_t *units = ARENA_ARRAY(lexer->parser->arena, uint16_t, size);
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(units, size, &length, start, size, &status);
    return (Text){units, length};
}

int32_t lexer_unicode_escape(const char **text) {
    const char *escape = *text;
    if (escape[0] != '\\' || (escape[1] != 'u' && escape[1] != 'U')) return -1;
    int count = escape[1] == 'u' ? 4 : 8;
    char digits[9] = {0};
    for (int i = 0; i < count; i++) {
        digits[i] = escape[2 + i];
        if (!isxdigit((uint8_t)digits[i])) return -1;
    }
    unsigned long value = strtoul(digits, NULL, 16);
    if (value > 0x10FFFF) return -1;
    *text += 2 + count;
    return (int32_t)value;
}

bool lexer_run(Lexer *lexer, ParseGoal goal) {
    lexer->start = lexer->cursor;
    lexer_add(lexer, TOKEN_GOAL_UNIT + goal);
    while (lexer->cursor < lexer->end)
        if (!lexer_scan(lexer)) return false;
    lexer->start = lexer->cursor = lexer->end;
    lexer_close_directives(lexer);
    if (goal == PARSE_ENTRY) lexer_add(lexer, TOKEN_END_OF_ENTRY);
    for (int i = 0; i < TOKEN_LOOKAHEAD; i++) lexer_add(lexer, TOKEN_END);
    lexer->count -= TOKEN_LOOKAHEAD;
    return true;
}
