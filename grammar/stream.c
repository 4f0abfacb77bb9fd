// Bison has made every reduction it can by the time it finds an error, so the tokens that it expects are only those
// that would finish the innermost construct. That is enough to tell the common slips apart, as C# numbers them.
#include "grammar/stream.h"

typedef struct {
    const TokenStream *stream;
    Diagnostics *diagnostics;
    const Token *token;
    const bool *expected;
} Failure;

static const char *text_of(const Failure *failure, Span span) {
    const Source *source = failure->stream->source;
    return arena_format(failure->diagnostics->arena, "%.*s", (int)(span.end - span.start),
                        source->text + (span.start - source->base));
}

static bool is_end(const Token *token) { return token->kind == TOKEN_END || token->kind == TOKEN_END_OF_ENTRY; }
static bool is_keyword(const Token *token) {
    return token->kind == TOKEN_PREDEFINED || (token->spelled >= TOKEN_ABSTRACT && token->spelled <= TOKEN_WHILE);
}

static bool follows_line_break(const Failure *failure) {
    const char *gap = text_of(failure, (Span){failure->token[-1].span.end, failure->token->span.start});
    return is_end(failure->token) || strpbrk(gap, "\r\n");
}

// Something left out at the end of a line is reported there, and not at whatever starts the next.
static void report_missing(const Failure *failure, DiagnosticKind kind, const char *text) {
    const Token *previous = failure->token - 1;
    while (previous->kind == TOKEN_END_OF_ENTRY) previous--;
    Span end_of_previous = {previous->span.end, previous->span.end};
    diagnostics_report(failure->diagnostics, follows_line_break(failure) ? end_of_previous : failure->token->span, kind,
                       text);
}

static void report_found(const Failure *failure, DiagnosticKind kind) {
    diagnostics_report(failure->diagnostics, failure->token->span, kind, text_of(failure, failure->token->span));
}

// The token after this one, or after the brackets that it opens.
static const Token *skip_group(const TokenStream *stream, const Token *token) {
    return (token_has(token->spelled, TRAIT_OPENS) ? &stream->tokens[token->match] : token) + 1;
}

// A `?` with no `:` was not classified as a conditional.
static void report_lone_question(const Failure *failure) {
    const Token *token = failure->token;
    while (!is_end(token) && !token_has(token->kind, TRAIT_CLOSES) && token->kind != TOKEN_SEMICOLON &&
           token->kind != TOKEN_HOLE_FORMAT)
        token = skip_group(failure->stream, token);
    if (token->kind == TOKEN_HOLE_FORMAT)
        diagnostics_report(failure->diagnostics, failure->token[-1].span, ERROR_CONDITIONAL_IN_HOLE);
    else
        report_missing(&(Failure){failure->stream, failure->diagnostics, token, NULL}, ERROR_TOKEN_EXPECTED, ":");
}

// The parser is between statements, members or accessors.
static void report_bad_start(const Failure *failure) {
    const bool *expected = failure->expected;
    if (is_end(failure->token))
        report_missing(failure, ERROR_CLOSE_BRACE_EXPECTED, NULL);
    else if (failure->token->kind == TOKEN_ELSE && expected[TOKEN_IF])
        report_found(failure, ERROR_ELSE_WITHOUT_IF);
    else if (expected[TOKEN_NAMESPACE])
        report_found(failure, ERROR_DECLARATION_EXPECTED);
    else if (expected[TOKEN_IF] && failure->token->spelled < TOKEN_ABSTRACT &&
             !token_has(failure->token->kind, TRAIT_CLOSES))
        report_found(failure, ERROR_INVALID_TERM);
    else if (expected[TOKEN_IF])
        report_missing(failure, ERROR_CLOSE_BRACE_EXPECTED, NULL);
    else
        report_found(failure, expected[TOKEN_CLASS] ? ERROR_MEMBER_EXPECTED : ERROR_ACCESSOR_EXPECTED);
}

static void report_missing_operand(const Failure *failure) {
    const Token *token = failure->token;
    bool is_closed = token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_CLOSE_BRACE || is_end(token);
    if (failure->expected[TOKEN_CLOSE_PARENTHESIS] && is_closed)
        report_missing(failure, ERROR_CLOSE_PARENTHESIS_EXPECTED, NULL);
    else if (is_end(token) || token->kind == TOKEN_HOLE_CLOSE || token->kind == TOKEN_HOLE_FORMAT)
        report_missing(failure, ERROR_EXPRESSION_EXPECTED, NULL);
    else
        report_missing(failure, ERROR_INVALID_TERM, text_of(failure, token->span));
}

// Of the tokens that would do, names the likeliest to have been left out.
static void report_missing_token(const Failure *failure) {
    static const struct {
        TokenKind token;
        DiagnosticKind kind;
    } candidates[] = {
        {TOKEN_SELECT, ERROR_QUERY_INCOMPLETE},
        {TOKEN_CATCH, ERROR_CATCH_EXPECTED},
        {TOKEN_SEMICOLON, ERROR_SEMICOLON_EXPECTED},
        {TOKEN_CLOSE_PARENTHESIS, ERROR_CLOSE_PARENTHESIS_EXPECTED},
        {TOKEN_CLOSE_BRACE, ERROR_CLOSE_BRACE_EXPECTED},
        {TOKEN_OPEN_BRACE, ERROR_OPEN_BRACE_EXPECTED},
        {TOKEN_IN, ERROR_IN_EXPECTED},
    };
    const bool *expected = failure->expected;
    for (int i = 0; i < COUNT_OF(candidates); i++) {
        if (!expected[candidates[i].token]) continue;
        report_missing(failure, candidates[i].kind, NULL);
        return;
    }
    TokenKind kind = expected[TOKEN_CLOSE_BRACKET] ? TOKEN_CLOSE_BRACKET : TOKEN_IDENTIFIER;
    while (kind < TOKEN_COUNT - 1 && !expected[kind]) kind++;
    const char *text = kind == TOKEN_ARM_ARROW                                 ? "=>"
                       : kind == TOKEN_HOLE_FORMAT || kind == TOKEN_HOLE_CLOSE ? "}"
                                                                               : token_text(kind);
    report_missing(failure, ERROR_TOKEN_EXPECTED, text);
}

static void report(const Failure *failure) {
    const bool *expected = failure->expected;
    const Token *token = failure->token;
    TokenKind previous = token[-1].kind;
    bool begins_operand = token_has(token->spelled, TRAIT_BEGINS_OPERAND) || token->kind == TOKEN_IDENTIFIER;
    bool is_in_list = expected[TOKEN_CLOSE_BRACE] && expected[TOKEN_MODIFIER] && !expected[TOKEN_COMMA] &&
                      (expected[TOKEN_IF] || !expected[TOKEN_LITERAL]);
    if (is_in_list || expected[TOKEN_NAMESPACE]) {
        report_bad_start(failure);
    } else if (expected[TOKEN_LITERAL]) {
        report_missing_operand(failure);
    } else if (previous == TOKEN_QUESTION && expected[TOKEN_DOT]) {
        report_lone_question(failure);
    } else if (previous == TOKEN_PREDEFINED && expected[TOKEN_DOT] && !expected[TOKEN_QUESTION]) {
        bool is_statement =
            token[-1].begins_statement || token[-2].kind == TOKEN_OPEN_BRACE || token[-2].kind >= TOKEN_GOAL_UNIT;
        if (!is_statement)
            report_found(&(Failure){failure->stream, failure->diagnostics, token - 1, NULL}, ERROR_INVALID_TERM);
        else
            report_found(failure, token->kind == TOKEN_OPEN_BRACKET ? ERROR_SIZE_IN_ARRAY_TYPE : ERROR_NAME_EXPECTED);
    } else if (expected[TOKEN_QUESTION] && expected[TOKEN_OPEN_BRACKET] && expected[TOKEN_OPEN_BRACE]) {
        report_missing(failure, previous == TOKEN_CLOSE_BRACKET ? ERROR_ARRAY_SIZE_MISSING : ERROR_CREATION_INCOMPLETE,
                       NULL);
    } else if (expected[TOKEN_CLASS] && expected[TOKEN_MODIFIER]) {
        report_found(failure, ERROR_MEMBER_EXPECTED);
    } else if (expected[TOKEN_PREDEFINED] || expected[TOKEN_TYPE_AHEAD]) {
        if (expected[TOKEN_CLOSE_PARENTHESIS] && (token->kind == TOKEN_OPEN_BRACE || token->kind == TOKEN_SEMICOLON))
            report_missing(failure, ERROR_CLOSE_PARENTHESIS_EXPECTED, NULL);
        else
            report_missing(failure,
                           token->type_end || expected[TOKEN_IDENTIFIER] ? ERROR_NAME_EXPECTED : ERROR_TYPE_EXPECTED,
                           NULL);
    } else if (expected[TOKEN_IDENTIFIER]) {
        bool is_reserved = is_keyword(token) && !follows_line_break(failure) && previous != TOKEN_DOT;
        report_missing(failure, is_reserved ? ERROR_KEYWORD_AS_NAME : ERROR_NAME_EXPECTED,
                       text_of(failure, token->span));
    } else if (expected[TOKEN_SEMICOLON] && token->spelled == TOKEN_OPEN_BRACKET && previous == TOKEN_IDENTIFIER) {
        report_found(failure, ERROR_RANK_AFTER_NAME);
    } else if (expected[TOKEN_COMMA] && begins_operand && !(expected[TOKEN_SEMICOLON] && follows_line_break(failure))) {
        report_missing(failure, ERROR_TOKEN_EXPECTED, ",");
    } else {
        report_missing_token(failure);
    }
}

// What continues a statement that ended in `;` or `}` is skipped with it.
static bool is_resumption(const Token *token) {
    if (!token->begins_statement) return false;
    if (token->kind == TOKEN_ELSE || token->kind == TOKEN_CATCH || token->kind == TOKEN_FINALLY) return false;
    return token->kind == TOKEN_CLOSE_BRACE || token->kind < TOKEN_OPEN_PARENTHESIS || token->kind >= TOKEN_ABSTRACT;
}

void stream_fail(TokenStream *stream, Parser *parser, const bool *expected) {
    const Token *token = stream->latest;
    bool is_echo = token == stream->failed || token->span.end > stream->first_lexical_error;
    if (!is_echo) {
        parser->ended_early = is_end(token) && !parser->diagnostics->errors.count;
        report(&(Failure){stream, parser->diagnostics, token, expected});
    }
    stream->failed = token;
    stream->has_given_up = is_echo || is_end(token) || !stream->is_balanced;
    if (stream->has_given_up) return;
    if (token->kind != TOKEN_CLOSE_BRACE || !token->begins_statement) {
        do token = skip_group(stream, token);
        while (!is_end(token) && !is_resumption(token));
    }
    stream->next = token;
    stream->latest = NULL;
}
