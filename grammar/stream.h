// Feeds classified tokens to Bison's parser, and explains the errors that it finds.
#pragma once

#include "grammar/parser.h"

typedef struct {
    const Source *source;
    const Token *tokens;
    const Token *next;
    const Token *latest;          // The one that the parser was last given, or given the marker of.
    const Token *failed;          // Where the last syntax error was.
    uint32_t first_lexical_error; // Syntax errors from there on are likely to be its echoes.
    bool is_balanced;             // Otherwise there is no telling where to resume after an error.
    bool has_given_up;
    Syntax *result;
} TokenStream;

static inline TokenKind stream_advance(TokenStream *stream) {
    const Token *token = stream->next;
    bool owes_marker = token->has_type_ahead && stream->latest != token;
    stream->latest = token;
    if (owes_marker) return TOKEN_TYPE_AHEAD;
    do stream->next++;
    while (stream->next->kind == TOKEN_JOINED);
    return token->kind;
}

// Reports the latest token as a syntax error, then skips to the next statement or member, or else gives up.
// `expected` says, for each kind of token, whether the parser would have taken it.
void stream_fail(TokenStream *stream, Parser *parser, const bool *expected);

// Bison's parser.
int grammar_parse(TokenStream *stream, Parser *parser);
