// Character literals, and strings in all their forms: regular, verbatim or raw, each interpolated or not.
//
// A string is pieces of text with holes between them. The pieces are found first and decoded afterwards, because
// the indentation to remove from a raw string is only known at its closing quotes. An interpolated string becomes
//
//     $"a{x,5:F2}b"    STRING_OPEN LITERAL HOLE_OPEN x , 5 HOLE_FORMAT HOLE_CLOSE LITERAL STRING_CLOSE
#include "grammar/lexer.h"

#include <ctype.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

enum { STRING_NESTING_LIMIT = 200 };

typedef struct {
    const char *start, *end;
    Syntax *literal;
} Piece;

typedef struct {
    Lexer *lexer;
    const char *start;
    int dollars, quotes;
    bool is_verbatim, is_raw, has_lines;
    const char *indentation; // Of a raw string's closing line.
    int indentation_length;
    VECTOR(Piece) pieces;
} Quoted;

typedef enum { STOPPED_AT_QUOTE, STOPPED_AT_HOLE, STOPPED_UNTERMINATED } Stop;

static int run_length(const char *text, char character) { return (int)strspn(text, (char[]){character, 0}); }

static UChar32 read_escape(Lexer *lexer, const char **text) {
    static const char letters[] = "'\"\\0abefnrtv", values[] = "'\"\\\0\a\b\033\f\n\r\t\v";
    const char *start = *text, *letter = start[1] ? strchr(letters, start[1]) : NULL;
    UChar32 character = lexer_unicode_escape(text);
    if (character >= 0) return character;
    if (letter) {
        *text += 2;
        return values[letter - letters];
    }
    char digits[5] = {0};
    int count = 0;
    for (; start[1] == 'x' && count < 4 && isxdigit((uint8_t)start[2 + count]); count++)
        digits[count] = start[2 + count];
    *text += count ? 2 + count : 1;
    if (!count) lexer_error(lexer, start, start + 1 + U8_IS_SINGLE(start[1]), ERROR_UNKNOWN_ESCAPE);
    return (UChar32)strtol(digits, NULL, 16);
}

// A blank line may be shorter than the indentation.
static const char *skip_indentation(const Quoted *quoted, const char *line) {
    if (strncmp(line, quoted->indentation, quoted->indentation_length) == 0) return line + quoted->indentation_length;
    int length = (int)(lexer_skip_space(line) - line);
    if (!source_line_break(line + length) || strncmp(line, quoted->indentation, length) != 0)
        lexer_error(quoted->lexer, line, line + length, ERROR_RAW_INDENTATION);
    return line + length;
}

static Text decode(const Quoted *quoted, const char *text, const char *end) {
    uint16_t *units = ARENA_ARRAY(quoted->lexer->parser->arena, uint16_t, end - text);
    int length = 0;
    while (text < end) {
        UChar32 character;
        bool ends_line = quoted->indentation && source_line_break(text) && !(text[0] == '\r' && text[1] == '\n');
        if (*text == '\\' && !quoted->is_verbatim && !quoted->is_raw) {
            character = read_escape(quoted->lexer, &text);
        } else {
            int size = 0;
            U8_NEXT_UNSAFE(text, size, character);
            bool is_brace = quoted->dollars && (character == '{' || character == '}');
            bool is_doubled = !quoted->is_raw && (is_brace || (character == '"' && quoted->is_verbatim));
            text += size + is_doubled;
        }
        U16_APPEND_UNSAFE(units, length, character);
        if (ends_line) text = skip_indentation(quoted, text);
    }
    return (Text){units, length};
}

void lexer_character(Lexer *lexer) {
    const char *start = lexer->cursor, *end = start;
    while (!lexer_at_line_end(lexer, end) && *end != '\'')
        end += 1 + (*end == '\\' && !lexer_at_line_end(lexer, end + 1));
    bool is_closed = !lexer_at_line_end(lexer, end);
    lexer->cursor = end + is_closed;
    Text text = decode(&(Quoted){.lexer = lexer}, start, end);
    if (!is_closed || text.length != 1) {
        DiagnosticKind kind = text.length ? ERROR_CHARACTER_TOO_LONG : ERROR_EMPTY_CHARACTER;
        lexer_error(lexer, lexer->start, lexer->cursor, is_closed ? kind : ERROR_LINE_ENDS_IN_LITERAL);
    }
    lexer_add_literal(lexer, TOKEN_LITERAL,
                      (Literal){.kind = LITERAL_CHAR, .integer = text.length ? text.units[0] : 0});
}

// Moves past the braces at the cursor that are text. Returns whether a hole opens after them.
static bool scan_braces(const Quoted *quoted) {
    Lexer *lexer = quoted->lexer;
    const char *start = lexer->cursor;
    int count = run_length(start, *start);
    int delimiter = quoted->is_raw ? (count >= quoted->dollars ? quoted->dollars : 0) : count % 2;
    if (*start == '}' && delimiter)
        lexer_error(lexer, start, start + count,
                    quoted->is_raw ? ERROR_TOO_MANY_CLOSING_BRACES : ERROR_UNESCAPED_BRACE);
    else if (quoted->is_raw && count >= 2 * quoted->dollars)
        lexer_error(lexer, start, start + count, ERROR_TOO_MANY_OPENING_BRACES);
    bool opens = *start == '{' && delimiter;
    lexer->cursor += opens ? count - delimiter : count;
    return opens;
}

static Stop scan_text(const Quoted *quoted) {
    Lexer *lexer = quoted->lexer;
    while (quoted->has_lines ? lexer->cursor < lexer->end : !lexer_at_line_end(lexer, lexer->cursor)) {
        const char *text = lexer->cursor;
        if (*text == '"') {
            int count = quoted->is_raw ? run_length(text, '"') : 1 + (quoted->is_verbatim && text[1] == '"');
            if (quoted->is_raw ? count >= quoted->quotes : count == 1) return STOPPED_AT_QUOTE;
            lexer->cursor += count;
        } else if (quoted->dollars && (*text == '{' || *text == '}')) {
            if (scan_braces(quoted)) return STOPPED_AT_HOLE;
        } else {
            bool escapes = *text == '\\' && !quoted->is_verbatim && !quoted->is_raw;
            lexer->cursor += 1 + (escapes && (text[1] == '"' || text[1] == '\\'));
        }
    }
    return STOPPED_UNTERMINATED;
}

static void scan_format(const Quoted *quoted) {
    Lexer *lexer = quoted->lexer;
    lexer->start = lexer->cursor++;
    while (!lexer_at_line_end(lexer, lexer->cursor) && *lexer->cursor != '}') {
        bool escapes = *lexer->cursor == (quoted->is_verbatim ? '"' : '\\') && !quoted->is_raw;
        if (escapes && (lexer->cursor[1] == '"' || lexer->cursor[1] == *lexer->cursor))
            lexer->cursor++;
        else if (*lexer->cursor == '"' && !quoted->is_raw)
            break;
        lexer->cursor++;
    }
    Text format = decode(quoted, lexer->start + 1, lexer->cursor);
    if (!format.length) lexer_error(lexer, lexer->start, lexer->cursor, ERROR_EMPTY_FORMAT);
    lexer_add_literal(lexer, TOKEN_HOLE_FORMAT, (Literal){.kind = LITERAL_STRING, .text = format});
}

static void add_delimiter(Lexer *lexer, TokenKind kind, int length) {
    lexer->start = lexer->cursor;
    lexer->cursor += length;
    lexer_add(lexer, kind);
}

// An unclosed hole swallows the string's closing quote, and whatever errors follow from that are dropped.
static bool scan_hole(const Quoted *quoted) {
    Lexer *lexer = quoted->lexer;
    Diagnostics *diagnostics = lexer->parser->diagnostics;
    const char *start = lexer->cursor;
    int error_count = diagnostics->errors.count;
    add_delimiter(lexer, TOKEN_HOLE_OPEN, quoted->dollars);
    for (int depth = 0; lexer->cursor < lexer->end && (depth > 0 || !strchr(":};", *lexer->cursor));) {
        int count = lexer->count;
        if (!lexer_scan(lexer)) return false;
        if (lexer->count != count + 1) continue;
        depth += token_has(lexer->tokens[count].kind, TRAIT_OPENS) - token_has(lexer->tokens[count].kind, TRAIT_CLOSES);
    }
    if (lexer->cursor < lexer->end && *lexer->cursor == ':') scan_format(quoted);
    if (run_length(lexer->cursor, '}') < quoted->dollars) {
        diagnostics->errors.count = error_count;
        lexer_error(lexer, start, start + quoted->dollars, ERROR_UNTERMINATED_HOLE);
        return false;
    }
    add_delimiter(lexer, TOKEN_HOLE_CLOSE, quoted->dollars);
    return true;
}

// Takes the opening and the closing line off a raw string of several lines.
static void trim_lines(Quoted *quoted) {
    Lexer *lexer = quoted->lexer;
    Piece *first = &quoted->pieces.items[0], *last = &VECTOR_LAST(quoted->pieces);
    const char *line_break = NULL, *close = last->end;
    for (const char *text = last->start; text < close; text += source_line_break(text) ?: 1)
        if (source_line_break(text)) line_break = text;
    const char *line = line_break ? line_break + source_line_break(line_break) : NULL;
    if (!line || lexer_skip_space(line) != close) {
        lexer_error(lexer, close, close + quoted->quotes, ERROR_RAW_CLOSE_NOT_ALONE);
    } else if (line_break == first->start) {
        lexer_error(lexer, close, close + quoted->quotes, ERROR_RAW_STRING_EMPTY);
    } else {
        quoted->indentation = line;
        quoted->indentation_length = (int)(close - line);
        first->start = skip_indentation(quoted, first->start + source_line_break(first->start));
        last->end = line_break;
    }
}

static void close_string(Quoted *quoted) {
    Lexer *lexer = quoted->lexer;
    int count = quoted->is_raw ? run_length(lexer->cursor, '"') : 1;
    if (count > quoted->quotes) lexer_error(lexer, lexer->cursor, lexer->cursor + count, ERROR_TOO_MANY_QUOTES);
    lexer->cursor += count;
    if (quoted->is_raw && quoted->has_lines) trim_lines(quoted);
    VECTOR_EACH (piece, quoted->pieces) piece.literal->literal.text = decode(quoted, piece.start, piece.end);
    if (quoted->dollars) return;

    Token *token = &lexer->tokens[lexer->count - 1];
    if (tolower((uint8_t)lexer->cursor[0]) == 'u' && lexer->cursor[1] == '8') {
        token->literal->literal.kind = LITERAL_UTF8;
        lexer->cursor += 2;
    }
    token->span = token->literal->span = lexer_span(lexer, quoted->start, lexer->cursor);
}

static void report_unterminated(const Quoted *quoted) {
    Lexer *lexer = quoted->lexer;
    if (quoted->has_lines) lexer->parser->ended_early |= !lexer->parser->diagnostics->errors.count;
    DiagnosticKind kind =
        quoted->is_verbatim || quoted->dollars ? ERROR_UNTERMINATED_STRING : ERROR_LINE_ENDS_IN_LITERAL;
    lexer_error(lexer, quoted->start, lexer->cursor, quoted->is_raw ? ERROR_UNTERMINATED_RAW_STRING : kind);
}

// Reads the prefix and the opening quotes.
static Quoted open_string(Lexer *lexer) {
    const char *quote = lexer->cursor - 1;
    Quoted quoted = {.lexer = lexer, .start = lexer->start, .quotes = 1};
    quoted.has_lines = quoted.is_verbatim = memchr(quoted.start, '@', quote - quoted.start) != NULL;
    quoted.dollars = (int)(quote - quoted.start) - quoted.is_verbatim;
    quoted.is_raw = !quoted.is_verbatim && quote[1] == '"' && quote[2] == '"';
    if (quoted.is_raw) {
        quoted.quotes = run_length(quote, '"');
        lexer->cursor = quote + quoted.quotes;
        const char *rest = lexer_skip_space(lexer->cursor);
        quoted.has_lines = lexer_at_line_end(lexer, rest);
        if (quoted.has_lines) lexer->cursor = rest;
    } else if (quoted.dollars > 1) {
        lexer_error(lexer, quoted.start, quote, ERROR_TOO_MANY_DOLLARS);
        quoted.dollars = 1;
    }
    return quoted;
}

bool lexer_string(Lexer *lexer) {
    if (lexer->open_strings == STRING_NESTING_LIMIT) {
        lexer_error(lexer, lexer->start, lexer->cursor, ERROR_NESTED_TOO_DEEPLY, STRING_NESTING_LIMIT);
        return false;
    }
    Quoted quoted = open_string(lexer);
    Piece few_pieces[4];
    quoted.pieces.items = few_pieces;
    quoted.pieces.capacity = COUNT_OF(few_pieces);
    if (quoted.dollars) lexer_add(lexer, TOKEN_STRING_OPEN);

    lexer->open_strings++;
    Stop stop;
    do {
        lexer->start = lexer->cursor;
        stop = scan_text(&quoted);
        Syntax *literal = lexer_add_literal(lexer, TOKEN_LITERAL, (Literal){.kind = LITERAL_STRING});
        VECTOR_PUSH(lexer->parser->arena, &quoted.pieces, (Piece){lexer->start, lexer->cursor, literal});
        if (stop == STOPPED_AT_HOLE && !scan_hole(&quoted)) return false;
    } while (stop == STOPPED_AT_HOLE);
    lexer->open_strings--;

    lexer->start = lexer->cursor;
    if (stop == STOPPED_AT_QUOTE)
        close_string(&quoted);
    else
        report_unterminated(&quoted);
    if (quoted.dollars) lexer_add(lexer, TOKEN_STRING_CLOSE);
    return true;
}
