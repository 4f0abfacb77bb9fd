// Tokens: made by the lexer, retagged by the classifier, read by the parser.
#pragma once

#include "base/name.h"
#include "base/source.h"

// The numbers are Bison's, which keeps 1 and 2 for itself.
typedef enum {
    TOKEN_END,
    TOKEN_RESERVED = 2,
#define TOKEN(name, text, traits) TOKEN_##name,
#include "grammar/tokens.def"
#undef TOKEN
    TOKEN_COUNT
} TokenKind;

typedef struct {
    TokenKind kind : 8;
    TokenKind spelled : 8;   // What the lexer saw, which survives retagging. For an identifier, its WORD if it is one.
    bool is_verbatim : 1;    // An identifier written with `@`.
    bool has_type_ahead : 1; // The parser is given TOKEN_TYPE_AHEAD first.
    bool begins_statement : 1; // Or a member: parsing can resume here after an error.
    int match;                 // The index of a bracket's partner. A `<` has one if type arguments could follow.
    int type_end;              // The index just past the longest type that could start here, or 0.
    Span span;
    union {
        Name name;              // Of an identifier or a built-in type.
        struct Syntax *literal; // Of a literal or a hole's format.
    };
} Token;

typedef enum {
    TRAIT_BEGINS_OPERAND = 1 << 0,
    TRAIT_ENDS_OPERAND = 1 << 1,
    TRAIT_OPENS = 1 << 2,
    TRAIT_CLOSES = 1 << 3,
    TRAIT_MODIFIES = 1 << 4,
    TRAIT_MODIFIES_PARAMETER = 1 << 5,
    TRAIT_DECLARES_TYPE = 1 << 6,
    TRAIT_CONTINUES_QUERY = 1 << 7,
} TokenTrait;

extern const uint8_t token_traits[TOKEN_COUNT];
static inline bool token_has(TokenKind kind, TokenTrait trait) { return token_traits[kind] & trait; }

static inline bool token_is_punctuation(TokenKind kind) {
    return kind >= TOKEN_OPEN_PARENTHESIS && kind < TOKEN_ABSTRACT;
}
static inline bool token_is_reserved(TokenKind kind) { return kind >= TOKEN_ABSTRACT && kind <= TOKEN_WHILE; }

// The spelling of an operator or a keyword, such as "<<".
const char *token_text(TokenKind kind);
