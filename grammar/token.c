#include "grammar/token.h"

// The table names the traits without their prefix.
enum {
    BEGINS_OPERAND = TRAIT_BEGINS_OPERAND,
    ENDS_OPERAND = TRAIT_ENDS_OPERAND,
    OPENS = TRAIT_OPENS,
    CLOSES = TRAIT_CLOSES,
    MODIFIES = TRAIT_MODIFIES,
    MODIFIES_PARAMETER = TRAIT_MODIFIES_PARAMETER,
    DECLARES_TYPE = TRAIT_DECLARES_TYPE,
    CONTINUES_QUERY = TRAIT_CONTINUES_QUERY,
};

const uint8_t token_traits[TOKEN_COUNT] = {
#define TOKEN(name, text, traits) [TOKEN_##name] = (traits),
#include "grammar/tokens.def"
#undef TOKEN
};

const char *token_text(TokenKind kind) {
    static const char *const texts[TOKEN_COUNT] = {
#define TOKEN(name, text, traits) [TOKEN_##name] = (text),
#include "grammar/tokens.def"
#undef TOKEN
    };
    return texts[kind];
}
