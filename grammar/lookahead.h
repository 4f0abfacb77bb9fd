// The state of the classifier's forward pass, and the questions that it asks about the tokens ahead.
// Each takes a few steps at most, since the survey has already measured every type and paired every bracket.
// Only `classifier.c` includes this.
#pragma once

#include "grammar/classifier.h"

// What may come next.
typedef enum {
    AT_DECLARATION, // A statement, a member, a parameter or a variable; or else an operand.
    AT_OPERAND,
    AT_PATTERN,
    AFTER_OPERAND,
    AFTER_DECLARED_NAME, // Brackets hold parameters.
    AFTER_CREATED_TYPE,  // Braces hold an initializer.
    AFTER_PATTERN_HEAD,  // Brackets hold subpatterns.
} Place;

// What a pair of brackets holds.
typedef enum {
    STATEMENTS,
    MEMBERS,
    PARAMETERS,
    VARIABLES, // The head of `for`, `foreach` or `using`, or what a deconstruction assigns to.
    EXPRESSIONS,
    ELEMENTS,
    INITIALIZERS,
    SUBPATTERNS,
    ARMS,
} Contents;

typedef struct {
    Contents contents;
    Place resume;         // After the closing bracket.
    Contents next_braces; // STATEMENTS, unless a type's header has begun.
    int conditionals;     // Still waiting for their colons.
    TokenKind clause;     // The latest keyword of a query that is under way.
    bool has_pattern;     // `and` and `or` are keywords.
    bool in_case;         // Between `case` and its colon, or before an arm's arrow.
    bool is_async;
    bool is_in_function;
} Group;

typedef struct {
    Arena *scratch;
    Token *tokens;
    Token *next;
    Place place;
    Group group;
    VECTOR(Group) outer;
} Classifier;

static inline Token *after_match(const Classifier *classifier, const Token *opener) {
    return &classifier->tokens[opener->match + 1];
}

// The first token, which is the goal and so fails every test, if no type starts here.
static inline Token *after_type(const Classifier *classifier, const Token *token) {
    return &classifier->tokens[token->type_end];
}

static inline bool begins_operand(const Token *token) { return token_has(token->kind, TRAIT_BEGINS_OPERAND); }

static inline bool begins_pattern(const Token *token) {
    return begins_operand(token) || token->kind == TOKEN_OPEN_BRACE ||
           (token->kind >= TOKEN_LESS && token->kind <= TOKEN_GREATER_EQUAL);
}

static inline bool begins_constraint(const Token *token) {
    return token->spelled == TOKEN_WHERE && token[1].kind == TOKEN_IDENTIFIER && token[2].kind == TOKEN_COLON;
}

// Whether an identifier is a keyword, given that it follows an operand or a type.
static inline bool is_infix_word(const Classifier *classifier, const Token *token) {
    switch (token->spelled) {
    case TOKEN_WITH:
        return token[1].kind == TOKEN_OPEN_BRACE &&
               (token[2].kind == TOKEN_CLOSE_BRACE || token[3].kind == TOKEN_EQUAL);
    case TOKEN_AND:
    case TOKEN_OR: return classifier->group.has_pattern && begins_pattern(token + 1);
    case TOKEN_WHEN: return classifier->group.in_case;
    default:
        return classifier->group.clause ? token_has(token->spelled, TRAIT_CONTINUES_QUERY) : begins_constraint(token);
    }
}

static inline bool is_name(const Classifier *classifier, const Token *token) {
    return token->kind == TOKEN_IDENTIFIER && !is_infix_word(classifier, token);
}

static inline bool is_type_then_name(const Classifier *classifier, const Token *token) {
    const Token *name = after_type(classifier, token);
    return is_name(classifier, name) || name->kind == TOKEN_OPERATOR ||
           (name->kind == TOKEN_THIS && classifier->group.contents == MEMBERS);
}

static inline bool opens_lambda(const Classifier *classifier, const Token *token) {
    return token->kind == TOKEN_OPEN_PARENTHESIS && after_match(classifier, token)->kind == TOKEN_ARROW &&
           !classifier->group.in_case;
}

static inline bool begins_lambda(const Classifier *classifier, const Token *token) {
    return (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_ARROW) || token->kind == TOKEN_DELEGATE ||
           token->kind == TOKEN_STATIC || opens_lambda(classifier, token) ||
           opens_lambda(classifier, after_type(classifier, token));
}

static inline bool begins_query(const Classifier *classifier, const Token *from) {
    const Token *name = after_type(classifier, from + 1);
    return name->kind == TOKEN_IN || (name->kind == TOKEN_IDENTIFIER && name[1].kind == TOKEN_IN);
}

static inline bool is_assigned_to(const Classifier *classifier, const Token *opener) {
    TokenKind after = after_match(classifier, opener)->kind;
    bool is_nested = classifier->group.contents == VARIABLES && classifier->place == AT_DECLARATION;
    return after == TOKEN_EQUAL || after == TOKEN_IN ||
           (is_nested && (after == TOKEN_COMMA || after == TOKEN_CLOSE_PARENTHESIS));
}

// Whether the type that starts here could not be an expression as well.
static inline bool is_only_a_type(const Classifier *classifier, const Token *type) {
    TokenKind last = after_type(classifier, type)[-1].kind;
    return last == TOKEN_PREDEFINED || last == TOKEN_QUESTION || last == TOKEN_CLOSE_BRACKET;
}

// `(A)(b)` and `(A)b` are casts, but `(A)-b` and `(A)[b]` are not, unless `A` can only be a type.
static inline bool opens_cast(const Classifier *classifier, const Token *opener) {
    const Token *after = after_match(classifier, opener);
    if (opener[1].type_end != opener->match || !begins_operand(after)) return false;
    if (is_only_a_type(classifier, opener + 1))
        return classifier->place != AT_PATTERN || after->kind != TOKEN_IDENTIFIER || is_name(classifier, after);
    switch (after->kind) {
    case TOKEN_IDENTIFIER: return is_name(classifier, after);
    case TOKEN_OPEN_BRACKET: return after[-2].kind == TOKEN_GREATER || token_opens_rank(after);
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_CARET:
    case TOKEN_DOT_DOT:
    case TOKEN_PLUS_PLUS:
    case TOKEN_MINUS_MINUS: return after[-2].kind == TOKEN_GREATER;
    default: return true;
    }
}

// In an expression, `F<A, B>(c)` has type arguments, and `f < a, b > c` has none.
static inline bool opens_type_arguments(const Classifier *classifier, const Token *token) {
    if (token->kind != TOKEN_LESS || !token->match) return false;
    const Token *after = after_match(classifier, token);
    if (after->kind == TOKEN_OPEN_PARENTHESIS || after->kind == TOKEN_OPEN_BRACKET) return true;
    if (after->kind == TOKEN_IDENTIFIER) return is_infix_word(classifier, after);
    return !begins_operand(after) && after->kind != TOKEN_GREATER && after->kind != TOKEN_GREATER_EQUAL;
}

// Outside an async function `await` is a name, unless what follows it could not follow a name.
static inline bool is_await(const Classifier *classifier, const Token *token) {
    TokenKind next = token[1].kind;
    if (next == TOKEN_USING || next == TOKEN_FOREACH) return true;
    return begins_operand(token + 1) && (classifier->group.is_async || !token_is_punctuation(next));
}

// The length of the `ref` or `ref readonly` before a type.
static inline int ref_length(const Token *token) {
    return token->kind == TOKEN_REF ? 1 + (token[1].kind == TOKEN_READONLY) : 0;
}

// Whether parentheses at the start of a pattern belong to a constant, as in `(int)Color.Red` or `(1 + 2) * 3`.
static inline bool opens_constant(const Classifier *classifier, const Token *opener) {
    TokenKind after = after_match(classifier, opener)->kind;
    TokenKind last_operator =
        classifier->group.in_case || classifier->group.contents == SUBPATTERNS ? TOKEN_CARET : TOKEN_PERCENT;
    return opens_cast(classifier, opener) || (after >= TOKEN_PLUS && after <= last_operator) ||
           after == TOKEN_SHIFT_LEFT || after == TOKEN_GREATER;
}

static inline bool begins_type_pattern(const Classifier *classifier, const Token *token) {
    const Token *after = after_type(classifier, token);
    if (!token->type_end || after->kind == TOKEN_DOT) return false;
    if (is_only_a_type(classifier, token)) return true;
    if (token->kind == TOKEN_OPEN_PARENTHESIS) return false;
    if (after->kind == TOKEN_OPEN_PARENTHESIS) return !name_is(token->name, "nameof");
    return after->kind == TOKEN_OPEN_BRACE || is_name(classifier, after);
}

static inline bool begins_type_declaration(const Token *token) {
    if (token->spelled != TOKEN_RECORD) return token_has(token->kind, TRAIT_DECLARES_TYPE);
    if (token[1].kind != TOKEN_IDENTIFIER) return token_has(token[1].kind, TRAIT_DECLARES_TYPE);
    TokenKind after = token[2].kind;
    return after != TOKEN_EQUAL && after != TOKEN_COMMA && after != TOKEN_IN && after != TOKEN_CLOSE_PARENTHESIS;
}

static inline bool begins_constructor(const Classifier *classifier, const Token *token) {
    return classifier->group.contents == MEMBERS && token->kind == TOKEN_IDENTIFIER &&
           token[1].kind == TOKEN_OPEN_PARENTHESIS;
}

static inline bool is_access_modifier(TokenKind kind) {
    return kind == TOKEN_PUBLIC || kind == TOKEN_PROTECTED || kind == TOKEN_INTERNAL || kind == TOKEN_PRIVATE;
}

static inline bool continues_declaration(const Token *token) {
    return token_has(token->kind, TRAIT_MODIFIES) || begins_type_declaration(token) || token->kind == TOKEN_DELEGATE ||
           token->kind == TOKEN_NEW || token_has(token->kind, TRAIT_MODIFIES_PARAMETER);
}

static inline bool is_modifier(const Classifier *classifier, const Token *token) {
    const Token *next = token + 1;
    Contents contents = classifier->group.contents;
    if (contents == PARAMETERS && token_has(token->kind, TRAIT_MODIFIES_PARAMETER)) return true;
    if (token->kind == TOKEN_NEW) return contents == MEMBERS;
    if (token->kind == TOKEN_REF) {
        const Token *type = token + ref_length(token);
        return type->kind == TOKEN_STRUCT || (token_has(type->spelled, TRAIT_MODIFIES) && type[1].kind == TOKEN_STRUCT);
    }
    if (!token_has(token->spelled, TRAIT_MODIFIES)) return false;
    // An access modifier in a function is left for the parser to reject, since it means that a `}` is missing.
    if (token->kind != TOKEN_IDENTIFIER) return !classifier->group.is_in_function || !is_access_modifier(token->kind);

    // A contextual modifier must be followed by more of a declaration than just a name.
    if (token->spelled == TOKEN_GLOBAL) return next->kind == TOKEN_USING;
    if (token->spelled == TOKEN_PARTIAL && begins_constructor(classifier, next)) return true;
    if (next->kind == TOKEN_IDENTIFIER && token_has(next->spelled, TRAIT_MODIFIES)) next++;
    return continues_declaration(next) || is_type_then_name(classifier, next) ||
           is_type_then_name(classifier, token + 1);
}

static inline bool opens_unit_attributes(const Token *token) {
    return token[1].kind == TOKEN_IDENTIFIER && token[2].kind == TOKEN_COLON &&
           (name_is(token[1].name, "assembly") || name_is(token[1].name, "module"));
}

static inline bool begins_extension_block(const Classifier *classifier, const Token *token) {
    return token->spelled == TOKEN_EXTENSION && classifier->group.contents == MEMBERS &&
           after_type(classifier, token)->kind == TOKEN_OPEN_PARENTHESIS;
}
