// The classifier's backward pass. Each step looks only at tokens to the right, which are finished.
#include "grammar/classifier.h"

// The inside of one pair of brackets.
typedef struct {
    int closer;
    int colons;   // Those to the right that no `?` or `case` has claimed.
    int doubtful; // The leftmost doubtful `?` that holds a colon. The others are chained through `match`.
} Level;

static int skip_suffixes(const Token *tokens, int index) {
    for (;;) {
        if (tokens[index].kind == TOKEN_QUESTION) index++;
        if (!token_opens_rank(&tokens[index])) return index;
        index = tokens[index].match + 1;
    }
}

static int named_type_end(const Token *tokens, int index) {
    index++;
    if (tokens[index].kind == TOKEN_LESS && tokens[index].match) index = tokens[index].match + 1;
    bool is_qualifier = tokens[index].kind == TOKEN_DOT || tokens[index].kind == TOKEN_COLON_COLON;
    if (is_qualifier && tokens[index + 1].kind == TOKEN_IDENTIFIER) return tokens[index + 1].type_end;
    return skip_suffixes(tokens, index);
}

static int tuple_type_end(const Token *tokens, int index) {
    int count = 0;
    do {
        index = tokens[index + 1].type_end;
        if (!index) return 0;
        if (tokens[index].kind == TOKEN_IDENTIFIER) index++;
        count++;
    } while (tokens[index].kind == TOKEN_COMMA);
    return count > 1 && tokens[index].kind == TOKEN_CLOSE_PARENTHESIS ? skip_suffixes(tokens, index + 1) : 0;
}

// Finds the `>` of `<int, T>`, of `<,>`, or of type parameters such as `<[A] in T>`.
static int closing_angle(const Token *tokens, int index) {
    bool is_unbound = tokens[index + 1].kind == TOKEN_COMMA || tokens[index + 1].kind == TOKEN_GREATER;
    do {
        index++;
        if (is_unbound) continue;
        while (tokens[index].kind == TOKEN_OPEN_BRACKET) index = tokens[index].match + 1;
        if (tokens[index].kind == TOKEN_IN || tokens[index].kind == TOKEN_OUT) index++;
        index = tokens[index].type_end;
    } while (index && tokens[index].kind == TOKEN_COMMA);
    return tokens[index].kind == TOKEN_GREATER ? index : 0;
}

// The colons of `F(name: value)` and `where T : Base` belong to no conditional.
static bool is_claimable(const Token *tokens, int colon) {
    if (colon < 2 || tokens[colon - 1].kind != TOKEN_IDENTIFIER) return true;
    TokenKind before = tokens[colon - 2].spelled;
    return before != TOKEN_COMMA && before != TOKEN_WHERE;
}

typedef enum { NOT_CONDITIONAL, DOUBTFUL, CERTAIN } Likelihood;

// Judges a `?` by what follows it, supposing that there is a colon for it.
static Likelihood judge_question(const Token *tokens, int index) {
    const Token *next = &tokens[index + 1], *after = next;
    if (!token_has(next->kind, TRAIT_BEGINS_OPERAND)) return NOT_CONDITIONAL;
    if (token_opens_rank(next)) return tokens[next->match + 1].kind == TOKEN_COLON ? DOUBTFUL : NOT_CONDITIONAL;

    // Look past what could be a declared name and its parameters.
    if (after->kind == TOKEN_IDENTIFIER)
        after = &tokens[after->type_end];
    else if (after->kind == TOKEN_THIS)
        after++;
    if (after->kind == TOKEN_OPEN_PARENTHESIS || after->kind == TOKEN_OPEN_BRACKET) after = &tokens[after->match + 1];
    if (after->kind == TOKEN_OPEN_BRACE || after->kind == TOKEN_COMMA || after->kind == TOKEN_IN)
        return NOT_CONDITIONAL;
    bool could_declare = after->kind == TOKEN_EQUAL || after->kind == TOKEN_ARROW;
    return could_declare || next->kind == TOKEN_OPEN_BRACKET ? DOUBTFUL : CERTAIN;
}

// What must have a colon takes one from a doubtful `?` if none is free, as in `c ? a?[0] : b`.
static bool claim_colon(Token *tokens, Level *level, Likelihood likelihood) {
    if (likelihood != NOT_CONDITIONAL && level->colons) {
        level->colons--;
        return true;
    }
    if (likelihood != CERTAIN || !level->doubtful) return false;
    tokens[level->doubtful].kind = TOKEN_QUESTION;
    level->doubtful = tokens[level->doubtful].match;
    return true;
}

static void survey_question(Token *tokens, Level *level, int index) {
    Likelihood likelihood = judge_question(tokens, index);
    if (!claim_colon(tokens, level, likelihood)) return;
    tokens[index].kind = TOKEN_CONDITIONAL;
    if (likelihood == DOUBTFUL) {
        tokens[index].match = level->doubtful;
        level->doubtful = index;
    }
}

// In `c ? new int?(1) : null`, the `?` after the type gives its colon back.
static void survey_creation(Token *tokens, Level *level, int index) {
    Token *type = &tokens[index + 1], *after = &tokens[type->type_end];
    if (type->kind == TOKEN_OPEN_PARENTHESIS || after->kind != TOKEN_CONDITIONAL) return;
    if (level->doubtful == type->type_end) level->doubtful = after->match;
    after->kind = TOKEN_QUESTION;
    type->type_end = skip_suffixes(tokens, type->type_end);
    level->colons++;
}

static TokenKind closer_of(TokenKind opener) { return opener == TOKEN_HOLE_OPEN ? TOKEN_HOLE_CLOSE : opener + 1; }

bool classifier_survey(Arena *scratch, Token *tokens, int count) {
    VECTOR(Level) outer = {0};
    Level level = {.closer = count};
    bool is_balanced = true;
    for (int index = count - 1; index > 0; index--) {
        Token *token = &tokens[index];
        if (token_has(token->kind, TRAIT_CLOSES)) {
            VECTOR_PUSH(scratch, &outer, level);
            level = (Level){.closer = index};
        } else if (token_has(token->kind, TRAIT_OPENS)) {
            bool is_paired = tokens[level.closer].kind == closer_of(token->kind) && outer.count;
            token->match = is_paired ? level.closer : count;
            if (is_paired) level = outer.items[--outer.count];
            is_balanced &= is_paired;
        }
        switch (token->kind) {
        case TOKEN_IDENTIFIER: token->type_end = named_type_end(tokens, index); break;
        case TOKEN_PREDEFINED: token->type_end = skip_suffixes(tokens, index + 1); break;
        case TOKEN_OPEN_PARENTHESIS: token->type_end = tuple_type_end(tokens, index); break;
        case TOKEN_LESS: token->match = token[-1].kind == TOKEN_IDENTIFIER ? closing_angle(tokens, index) : 0; break;
        case TOKEN_SEMICOLON: level = (Level){.closer = level.closer}; break;
        case TOKEN_COLON: level.colons += is_claimable(tokens, index); break;
        case TOKEN_CASE: claim_colon(tokens, &level, CERTAIN); break;
        case TOKEN_QUESTION: survey_question(tokens, &level, index); break;
        case TOKEN_NEW: survey_creation(tokens, &level, index); break;
        default: break;
        }
    }
    return is_balanced && !outer.count;
}
