// C# is not LALR(1) as it is written, but it is once its ambiguous tokens have been told apart. The classifier does
// that in two linear passes over the tokens, with no feedback from the parser:
//
//  - The survey runs backwards, so that what lies ahead of each token is already known. It pairs brackets, decides
//    which `?` has a `:`, and measures the longest type that could start at each token.
//  - The classifier proper runs forwards, knowing what kind of brackets it is in and what may come next. It retags
//    tokens and promotes contextual keywords, and looks ahead only through what the survey recorded.
//
// Both accept any tokens at all: what is wrong is left for the parser to report.
#pragma once

#include "grammar/token.h"

// The tokens are as `lexer_run` leaves them. Returns whether all the brackets pair up.
bool classifier_survey(Arena *scratch, Token *tokens, int count);
void classifier_run(Arena *scratch, Token *tokens, int count);

// Whether a token opens `[]` or `[,]`.
static inline bool token_opens_rank(const Token *token) {
    return token->kind == TOKEN_OPEN_BRACKET && (token[1].kind == TOKEN_CLOSE_BRACKET || token[1].kind == TOKEN_COMMA);
}
