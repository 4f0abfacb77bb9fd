// The lexemes of C#. The rules for punctuation and keywords are made from `tokens.def`.
// The text ends in a zero byte, which no rule reads past, so the scanner needs no bounds checks.
#include "grammar/lexer.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

static bool add_symbol(Lexer *lexer, TokenKind kind) {
    lexer_add(lexer, kind);
    return true;
}

static bool add_compound_assignment(Lexer *lexer, TokenKind binary) {
    lexer_add(lexer, TOKEN_COMPOUND_EQUAL)->spelled = binary;
    return true;
}

static bool add_named(Lexer *lexer, TokenKind kind, TokenKind spelled) {
    Token *token = lexer_add(lexer, kind);
    token->spelled = spelled;
    token->name = name_intern(lexer->parser->names, lexer->start, lexer->cursor - lexer->start);
    return true;
}

static bool add_word(Lexer *lexer, TokenKind word) { return add_named(lexer, TOKEN_IDENTIFIER, word); }

static UChar32 read_character(const char **text) {
    UChar32 character = lexer_unicode_escape(text);
    if (character >= 0) return character;
    int length = 0;
    U8_NEXT_UNSAFE(*text, length, character);
    *text += length;
    return character;
}

const char *lexer_identifier_end(const char *text) {
    const uint32_t letters = U_GC_L_MASK | U_GC_NL_MASK;
    const uint32_t others = U_GC_ND_MASK | U_GC_PC_MASK | U_GC_MN_MASK | U_GC_MC_MASK | U_GC_CF_MASK;
    for (uint32_t allowed = letters;; allowed = letters | others) {
        const char *next = text;
        UChar32 character = read_character(&next);
        if (character != '_' && !(U_GET_GC_MASK(character) & allowed)) return text;
        text = next;
    }
}

static bool reject(Lexer *lexer, DiagnosticKind kind) {
    lexer_error(lexer, lexer->start, lexer->cursor, kind);
    return true;
}

static bool reject_number(Lexer *lexer, DiagnosticKind kind) {
    lexer_add_literal(lexer, TOKEN_LITERAL, (Literal){.kind = LITERAL_INT});
    return reject(lexer, kind);
}

static bool reject_character(Lexer *lexer) {
    lexer->cursor = lexer->start;
    UChar32 character = read_character(&lexer->cursor);
    if (character == '@') return reject(lexer, ERROR_VERBATIM_ALONE);
    lexer_error(lexer, lexer->start, lexer->cursor, ERROR_UNEXPECTED_CHARACTER, character);
    return true;
}

static bool refuse(Lexer *lexer, const char *feature) {
    lexer_error(lexer, lexer->start, lexer->cursor, ERROR_NOT_SUPPORTED, feature);
    return false;
}

// An identifier with `@`, an escape, or a character outside ASCII. Formatting characters are no part of its name.
static bool add_unusual_identifier(Lexer *lexer) {
    bool is_verbatim = *lexer->start == '@';
    const char *text = lexer->start + is_verbatim;
    lexer->cursor = lexer_identifier_end(text);
    if (lexer->cursor == text) return reject_character(lexer);
    char *name = arena_allocate(lexer->parser->arena, lexer->cursor - text);
    int length = 0;
    while (text < lexer->cursor) {
        UChar32 character = read_character(&text);
        if (u_charType(character) != U_FORMAT_CHAR) U8_APPEND_UNSAFE(name, length, character);
    }
    Token *token = lexer_add(lexer, TOKEN_IDENTIFIER);
    token->is_verbatim = is_verbatim;
    token->name = name_intern(lexer->parser->names, name, length);
    return true;
}

static bool skip_block_comment(Lexer *lexer) {
    const char *close = memmem(lexer->cursor, lexer->end - lexer->cursor, "*/", 2);
    if (!close) {
        lexer->parser->ended_early |= !lexer->parser->diagnostics->errors.count;
        reject(lexer, ERROR_UNTERMINATED_COMMENT);
    }
    lexer->cursor = close ? close + 2 : lexer->end;
    return true;
}

static bool skip_line_comment(Lexer *lexer) {
    // Only these bytes can start a line break.
    while (!lexer_at_line_end(lexer, lexer->cursor)) lexer->cursor += 1 + strcspn(lexer->cursor + 1, "\n\r\xC2\xE2");
    return true;
}

/*!re2c
    re2c:yyfill:enable = 0;
    re2c:encoding:utf8 = 1;
    re2c:define:YYCTYPE = uint8_t;
    re2c:define:YYCURSOR = "lexer->cursor";
    re2c:define:YYMARKER = marker;

    space = [ \t\v\f\x1A\u00A0\u1680\u2000-\u200A\u202F\u205F\u3000\uFEFF];
    line_break = [\r\n\u0085\u2028\u2029];
    unusual = "\\" [uU] | ([^\x00-\x7F] \ space \ line_break); // ICU says whether it is a letter.
    identifier = [A-Za-z_] [A-Za-z_0-9]*;
    predefined = "bool" | "byte" | "char" | "decimal" | "double" | "float" | "int" | "long" | "object" | "sbyte"
               | "short" | "string" | "uint" | "ulong" | "ushort" | "void";

    digits = [0-9] ("_"* [0-9])*;
    mantissa = digits | digits? "." digits;
    exponent = 'e' [+-]? digits;
    integer_suffix = 'u' | 'l' | 'ul' | 'lu';
*/

int lexer_space_length(const char *text) {
    const char *cursor = text, *marker = text;
    /*!local:re2c
        re2c:define:YYCURSOR = cursor;
        space { return (int)(cursor - text); }
        *     { return 0; }
    */
}

bool lexer_scan(Lexer *lexer) {
    const char *marker = lexer->start = lexer->cursor;
    /*!re2c
        (space | line_break)+ { return true; }
        "//"                  { return skip_line_comment(lexer); }
        "/*"                  { return skip_block_comment(lexer); }
        "#"                   { lexer_directive(lexer); return true; }

        !include "tokens.re";
        "+="  { return add_compound_assignment(lexer, TOKEN_PLUS); }
        "-="  { return add_compound_assignment(lexer, TOKEN_MINUS); }
        "*="  { return add_compound_assignment(lexer, TOKEN_STAR); }
        "/="  { return add_compound_assignment(lexer, TOKEN_SLASH); }
        "%="  { return add_compound_assignment(lexer, TOKEN_PERCENT); }
        "&="  { return add_compound_assignment(lexer, TOKEN_AMPERSAND); }
        "|="  { return add_compound_assignment(lexer, TOKEN_BAR); }
        "^="  { return add_compound_assignment(lexer, TOKEN_CARET); }
        "<<=" { return add_compound_assignment(lexer, TOKEN_SHIFT_LEFT); }
        "??=" { return add_compound_assignment(lexer, TOKEN_QUESTION_QUESTION); }

        "unsafe"                                 { return refuse(lexer, "'unsafe' code, with its pointers,"); }
        "fixed"                                  { return refuse(lexer, "'fixed', which needs pointers,"); }
        "delegate" space* "*"                    { return refuse(lexer, "a function pointer"); }
        "extern" space+ "alias" space            { return refuse(lexer, "'extern alias'"); }
        "__arglist"                              { return refuse(lexer, "'__arglist'"); }
        "__makeref" | "__reftype" | "__refvalue" { return refuse(lexer, "a typed reference"); }

        predefined { return add_named(lexer, TOKEN_PREDEFINED, TOKEN_PREDEFINED); }
        identifier { return add_word(lexer, TOKEN_IDENTIFIER); }
        identifier unusual | unusual | "@" { return add_unusual_identifier(lexer); }

        digits integer_suffix?                    { lexer_integer(lexer, 10); return true; }
        '0x' ("_"* [0-9A-Fa-f])+ integer_suffix?  { lexer_integer(lexer, 16); return true; }
        '0b' ("_"* [01])+ integer_suffix?         { lexer_integer(lexer, 2); return true; }
        mantissa exponent? [FfDdMm]?              { lexer_real(lexer); return true; }
        mantissa "_"+ | '0x' "_"* | '0b' "_"*     { return reject_number(lexer, ERROR_INVALID_NUMBER); }
        mantissa 'e' [+-]?                        { return reject_number(lexer, ERROR_EXPONENT_MISSING); }

        "'"                              { lexer_character(lexer); return true; }
        ("$"* | "$"* "@" | "@" "$"+) ["] { return lexer_string(lexer); }

        * { return reject_character(lexer); }
    */
}
