// Bison has made every reduction it can by the time it finds an error, so the tokens that it expects are only those
// that would finish the innermost construct. That is enough to tell the common slips apart, as C# numbers them.
#include "grammar/stream.h"

enum { MOST_SYNTAX_ERRORS = 100 };

typedef struct {
    const TokenStream *stream;
    Diagnostics *diagnostics;
    const bool *expected;
} Failure;

static bool is_end(const Token *token) { return token->kind == TOKEN_END || token->kind == TOKEN_END_OF_ENTRY; }

static bool starts_statement(const Token *token) {
    TokenKind before = token[-1].kind;
    return token->begins_statement || before == TOKEN_OPEN_BRACE || before == TOKEN_MODIFIER ||
           before >= TOKEN_GOAL_UNIT;
}

// The token after this one, or after the brackets that it opens.
static const Token *skip_group(const TokenStream *stream, const Token *token) {
    return (token_has(token->spelled, TRAIT_OPENS) ? &stream->tokens[token->match] : token) + 1;
}

static const char *text_of(const Failure *failure, Span span) {
    const Source *source = failure->stream->source;
    return arena_format(failure->diagnostics->arena, "%.*s", (int)(span.end - span.start),
                        source->text + (span.start - source->base));
}

static bool starts_line(const Failure *failure, const Token *token) {
    return is_end(token) || strpbrk(text_of(failure, (Span){token[-1].span.end, token->span.start}), "\r\n");
}

static void report_at(const Failure *failure, const Token *token, DiagnosticKind kind) {
    diagnostics_report(failure->diagnostics, token->span, kind, text_of(failure, token->span));
}

// Something left out at the end of a line is reported there, and not at whatever starts the next.
static void report_before(const Failure *failure, const Token *token, DiagnosticKind kind, const char *text) {
    uint32_t end = token[token[-1].kind == TOKEN_END_OF_ENTRY ? -2 : -1].span.end;
    Span span = starts_line(failure, token) ? (Span){end, end} : token->span;
    diagnostics_report(failure->diagnostics, span, kind, text ?: text_of(failure, token->span));
}

// The parser is between statements, members or accessors.
static void report_bad_start(const Failure *failure, const Token *token) {
    const bool *expected = failure->expected;
    bool is_operator = token_is_punctuation(token->spelled) && !token_has(token->kind, TRAIT_CLOSES);
    if (token->kind == TOKEN_ELSE && expected[TOKEN_IF])
        report_at(failure, token, ERROR_ELSE_WITHOUT_IF);
    else if (expected[TOKEN_NAMESPACE] && !is_end(token))
        report_at(failure, token, ERROR_DECLARATION_EXPECTED);
    else if (is_end(token) || (expected[TOKEN_IF] && !is_operator))
        report_before(failure, token, ERROR_CLOSE_BRACE_EXPECTED, NULL);
    else if (expected[TOKEN_IF])
        report_at(failure, token, ERROR_INVALID_TERM);
    else if (!expected[TOKEN_CLASS])
        report_at(failure, token, ERROR_ACCESSOR_EXPECTED);
    else if (token->kind == TOKEN_SEMICOLON && token[-1].kind == TOKEN_CLOSE_BRACE)
        report_at(failure, token, ERROR_SEMICOLON_AFTER_BODY);
    else
        report_at(failure, token, ERROR_MEMBER_EXPECTED);
}

static void report_missing_operand(const Failure *failure, const Token *token) {
    bool ends_statement = token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_CLOSE_BRACE || is_end(token);
    bool ends_text = is_end(token) || token->kind == TOKEN_HOLE_CLOSE || token->kind == TOKEN_HOLE_FORMAT;
    if (failure->expected[TOKEN_CLOSE_PARENTHESIS] && ends_statement)
        report_before(failure, token, ERROR_CLOSE_PARENTHESIS_EXPECTED, NULL);
    else
        report_before(failure, token, ends_text ? ERROR_EXPRESSION_EXPECTED : ERROR_INVALID_TERM, NULL);
}

// A `?` with no `:` was not classified as a conditional.
static void report_lone_question(const Failure *failure, const Token *question) {
    const Token *token = question;
    while (!is_end(token) && !token_has(token->kind, TRAIT_CLOSES) && token->kind != TOKEN_SEMICOLON)
        token = skip_group(failure->stream, token);
    if (token[-1].kind == TOKEN_HOLE_FORMAT)
        report_at(failure, question, ERROR_CONDITIONAL_IN_HOLE);
    else
        report_before(failure, token, ERROR_TOKEN_EXPECTED, ":");
}

// A built-in type stands where an expression should, or starts a declaration that has no name.
static void report_lone_type(const Failure *failure, const Token *type) {
    if (type[-1].kind == TOKEN_LESS && type[-2].kind == TOKEN_IDENTIFIER && !type[-1].match)
        report_before(failure, type + 1, ERROR_TOKEN_EXPECTED, ">");
    else if (!starts_statement(type))
        report_at(failure, type, ERROR_INVALID_TERM);
    else if (type[1].kind == TOKEN_OPEN_BRACKET)
        report_at(failure, type + 1, ERROR_SIZE_IN_ARRAY_TYPE);
    else
        report_at(failure, type + 1, ERROR_NAME_EXPECTED);
}

static void report_missing_type(const Failure *failure, const Token *token) {
    const bool *expected = failure->expected;
    if (expected[TOKEN_CLOSE_PARENTHESIS] && (token->kind == TOKEN_OPEN_BRACE || token->kind == TOKEN_SEMICOLON))
        report_before(failure, token, ERROR_CLOSE_PARENTHESIS_EXPECTED, NULL);
    else if (expected[TOKEN_VAR] && token[1].kind == TOKEN_IN)
        report_at(failure, token, ERROR_FOREACH_WITHOUT_TYPE);
    else
        report_before(failure, token, token->type_end ? ERROR_NAME_EXPECTED : ERROR_TYPE_EXPECTED, NULL);
}

static bool is_in_top_level_locals(const TokenStream *stream, const Token *token) {
    const Token *next = stream->tokens + 1;
    bool declares = false;
    for (; next < token; next = skip_group(stream, next))
        if (starts_statement(next) || next[-1].kind == TOKEN_USING) declares = next->has_type_ahead;
    return next == token && declares && !is_end(token);
}

static void report_missing_semicolon(const Failure *failure, const Token *token) {
    if (token->spelled == TOKEN_OPEN_BRACKET && token[-1].kind == TOKEN_IDENTIFIER)
        report_at(failure, token, ERROR_RANK_AFTER_NAME);
    else if (is_in_top_level_locals(failure->stream, token))
        report_before(failure, token, ERROR_TOKEN_EXPECTED, ";");
    else
        report_before(failure, token, ERROR_SEMICOLON_EXPECTED, NULL);
}

// Of the tokens that would do, names the likeliest to have been left out.
static void report_missing_token(const Failure *failure, const Token *token) {
    static const struct {
        TokenKind token;
        DiagnosticKind kind;
        const char *text;
    } candidates[] = {
        {TOKEN_SELECT, ERROR_QUERY_INCOMPLETE, NULL},
        {TOKEN_CATCH, ERROR_CATCH_EXPECTED, NULL},
        {TOKEN_CLOSE_PARENTHESIS, ERROR_CLOSE_PARENTHESIS_EXPECTED, NULL},
        {TOKEN_CLOSE_BRACE, ERROR_CLOSE_BRACE_EXPECTED, NULL},
        {TOKEN_OPEN_BRACE, ERROR_OPEN_BRACE_EXPECTED, NULL},
        {TOKEN_IN, ERROR_IN_EXPECTED, NULL},
        {TOKEN_CLOSE_BRACKET, ERROR_TOKEN_EXPECTED, "]"},
        {TOKEN_CLOSE_TYPES, ERROR_TOKEN_EXPECTED, ">"},
        {TOKEN_HOLE_CLOSE, ERROR_TOKEN_EXPECTED, "}"},
        {TOKEN_ARM_ARROW, ERROR_TOKEN_EXPECTED, "=>"},
        {TOKEN_COMMA, ERROR_CLOSE_PARENTHESIS_EXPECTED, NULL}, // `(a` has been taken for the start of a tuple.
    };
    for (int i = 0; i < COUNT_OF(candidates); i++) {
        if (!failure->expected[candidates[i].token]) continue;
        report_before(failure, token, candidates[i].kind, candidates[i].text);
        return;
    }
    TokenKind kind = TOKEN_IDENTIFIER;
    while (kind < TOKEN_COUNT - 1 && !failure->expected[kind]) kind++;
    report_before(failure, token, ERROR_TOKEN_EXPECTED, token_text(kind));
}

// A finished operand or declaration is followed by something that cannot follow it.
static void report_bad_continuation(const Failure *failure, const Token *token) {
    const bool *expected = failure->expected;
    bool begins_item = token_has(token->kind, TRAIT_BEGINS_OPERAND);
    bool is_in_braces = expected[TOKEN_CLOSE_BRACE] && (begins_item || failure->stream->is_balanced);
    // A member's name has been taken for a method's, for want of a `;` or an `=` after it.
    bool follows_name = expected[TOKEN_OPEN_PARENTHESIS] && token[-1].kind == TOKEN_IDENTIFIER;
    if (follows_name && starts_statement(token - 1))
        report_at(failure, token, ERROR_MEMBER_EXPECTED);
    else if (follows_name && is_in_top_level_locals(failure->stream, token) && token->spelled != TOKEN_OPEN_BRACKET)
        report_before(failure, token, ERROR_TOKEN_EXPECTED, ";");
    else if (follows_name || (expected[TOKEN_SEMICOLON] && !expected[TOKEN_OPEN_BRACE]))
        report_missing_semicolon(failure, token);
    else if (is_in_braces || (expected[TOKEN_COMMA] && begins_item))
        report_before(failure, token, ERROR_TOKEN_EXPECTED, ",");
    else if (expected[TOKEN_SEMICOLON] && expected[TOKEN_ARROW])
        report_before(failure, token,
                      starts_statement(token - 1) ? ERROR_ACCESSOR_BODY_MISSING : ERROR_SEMICOLON_EXPECTED, NULL);
    else
        report_missing_token(failure, token);
}

static void report(const Failure *failure, const Token *token) {
    const bool *expected = failure->expected;
    TokenKind previous = token[-1].kind;
    bool is_in_body =
        expected[TOKEN_CLOSE_BRACE] && expected[TOKEN_MODIFIER] && (expected[TOKEN_IF] || !expected[TOKEN_LITERAL]);
    bool is_keyword = token->kind == TOKEN_PREDEFINED || token_is_reserved(token->spelled);
    if (is_in_body || expected[TOKEN_NAMESPACE])
        report_bad_start(failure, token);
    else if (expected[TOKEN_LITERAL])
        report_missing_operand(failure, token);
    else if (token->kind == TOKEN_STAR && (previous == TOKEN_PREDEFINED || previous == TOKEN_IDENTIFIER))
        diagnostics_report(failure->diagnostics, token->span, ERROR_NOT_SUPPORTED, "a pointer type");
    else if (previous == TOKEN_QUESTION && expected[TOKEN_DOT])
        report_lone_question(failure, token - 1);
    else if (previous == TOKEN_PREDEFINED && expected[TOKEN_DOT])
        report_lone_type(failure, token - 1);
    else if (expected[TOKEN_OPEN_BRACKET] && expected[TOKEN_OPEN_BRACE] && token->kind == TOKEN_LESS)
        report_before(failure, token, ERROR_TOKEN_EXPECTED, ">");
    else if (expected[TOKEN_OPEN_BRACKET] && expected[TOKEN_OPEN_BRACE])
        report_before(failure, token,
                      previous == TOKEN_CLOSE_BRACKET ? ERROR_ARRAY_SIZE_MISSING : ERROR_CREATION_INCOMPLETE, NULL);
    else if (expected[TOKEN_CLASS] && expected[TOKEN_MODIFIER])
        report_at(failure, token, ERROR_MEMBER_EXPECTED);
    else if (expected[TOKEN_PREDEFINED] || expected[TOKEN_TYPE_AHEAD])
        report_missing_type(failure, token);
    else if (expected[TOKEN_IDENTIFIER] && is_keyword && !starts_line(failure, token))
        report_at(failure, token, ERROR_KEYWORD_AS_NAME);
    else if (expected[TOKEN_IDENTIFIER])
        report_before(failure, token, ERROR_NAME_EXPECTED, NULL);
    else
        report_bad_continuation(failure, token);
}

// What continues a statement after a `;` or a `}` is skipped with it.
static bool is_resumption(const Token *token) {
    if (token->kind == TOKEN_ELSE || token->kind == TOKEN_CATCH || token->kind == TOKEN_FINALLY) return false;
    return token->begins_statement && (token->kind == TOKEN_CLOSE_BRACE || !token_is_punctuation(token->kind));
}

void stream_fail(TokenStream *stream, Parser *parser, const bool *expected) {
    const Token *token = stream->latest;
    Diagnostics *diagnostics = parser->diagnostics;
    bool is_echo = token == stream->failed || token->span.end > stream->first_lexical_error;
    if (!is_echo) {
        parser->ended_early = is_end(token) && !diagnostics->errors.count;
        report(&(Failure){stream, diagnostics, expected}, token);
    }
    stream->failed = token;
    stream->has_given_up =
        is_echo || is_end(token) || !stream->is_balanced || diagnostics->errors.count >= MOST_SYNTAX_ERRORS;
    if (stream->has_given_up) return;
    if (token->kind != TOKEN_CLOSE_BRACE || !token->begins_statement) {
        do token = skip_group(stream, token);
        while (!is_end(token) && !is_resumption(token));
    }
    stream->next = token;
    stream->latest = NULL;
}
