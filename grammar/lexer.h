// The lexer turns text into an array of tokens, obeying preprocessor directives on the way.
// `lexer.re` recognises the lexemes; numbers, quoted text and directives each have a file that works out their values.
// After an error it carries on, and a faulty literal still becomes a token.
#pragma once

#include "grammar/parser.h"

typedef struct {
    bool is_region;  // Or else an #if.
    bool is_skipped; // It lies in skipped text itself.
    bool was_taken;  // One of its branches has been, or none can be.
    bool has_else;
} OpenDirective;

typedef struct {
    Parser *parser;
    const Source *source;
    const char *start; // Of the current lexeme.
    const char *cursor, *end;

    Token *tokens; // From malloc. The first is the goal, and TOKEN_LOOKAHEAD copies of TOKEN_END follow the last.
    int count, capacity;
    int open_strings; // Interpolated strings around the cursor.

    VECTOR(OpenDirective) open_directives;
    bool is_skipping;
    Syntax *includes;
} Lexer;

enum { TOKEN_LOOKAHEAD = 5 };

// Scans everything. Returns false if it met a feature outside the subset, after which parsing is pointless.
bool lexer_run(Lexer *lexer, ParseGoal goal);

// The rest is shared by the lexer's own files.

// Scans one token, comment or run of white space. Returns false where `lexer_run` would.
bool lexer_scan(Lexer *lexer);

// Each takes over once `lexer_scan` has recognised the start of its lexeme.
void lexer_integer(Lexer *lexer, int radix);
void lexer_real(Lexer *lexer);
void lexer_character(Lexer *lexer);
bool lexer_string(Lexer *lexer);
void lexer_directive(Lexer *lexer);

void lexer_close_directives(Lexer *lexer);

// Both add a token that spans the current lexeme.
Token *lexer_add(Lexer *lexer, TokenKind kind);
Syntax *lexer_add_literal(Lexer *lexer, TokenKind kind, Literal literal);

// The length in bytes of the character at `text` if it is white space that does not break the line, or else 0.
int lexer_space_length(const char *text);

// Returns the end of the identifier at `text`, which is `text` itself if there is none.
const char *lexer_identifier_end(const char *text);

// Reads `\uXXXX` or `\UXXXXXXXX` and moves past it. Returns -1, and stays, if that is not what is there.
int32_t lexer_unicode_escape(const char **text);

Text lexer_text(Lexer *lexer, const char *start, const char *end);
void lexer_error(Lexer *lexer, const char *start, const char *end, DiagnosticKind kind, ...);

static inline Span lexer_span(const Lexer *lexer, const char *start, const char *end) {
    const Source *source = lexer->source;
    return (Span){source->base + (start - source->text), source->base + (end - source->text)};
}

static inline const char *lexer_skip_space(const char *text) {
    while (lexer_space_length(text)) text += lexer_space_length(text);
    return text;
}

static inline bool lexer_at_line_end(const Lexer *lexer, const char *text) {
    return text >= lexer->end || source_line_break(text);
}

static inline const char *lexer_line_end(const Lexer *lexer, const char *text) {
    while (!lexer_at_line_end(lexer, text)) text++;
    return text;
}
