#include "grammar/parser.h"

#include "grammar/classifier.h"
#include "grammar/lexer.h"
#include "grammar/stream.h"

// Returns a node that lies more than `allowed` levels down, if there is one.
static const Syntax *find_too_deep(const Syntax *node, int allowed) {
    if (allowed < 0) return node;
    VECTOR_EACH (child, syntax_children(node)) {
        const Syntax *found = child ? find_too_deep(child, allowed - 1) : NULL;
        if (found) return found;
    }
    return NULL;
}

static Syntax *parse_tokens(Parser *parser, Lexer *lexer, uint32_t first_lexical_error) {
    Arena scratch = {0};
    TokenStream stream = {.source = lexer->source,
                          .tokens = lexer->tokens,
                          .next = lexer->tokens,
                          .first_lexical_error = first_lexical_error,
                          .is_balanced = classifier_survey(&scratch, lexer->tokens, lexer->count)};
    classifier_run(&scratch, lexer->tokens, lexer->count);
    arena_free(&scratch);
    if (grammar_parse(&stream, parser) != 0) return NULL;

    // No token adds more than a few levels, so short texts need no check.
    const Syntax *deep =
        lexer->count > SYNTAX_DEPTH_LIMIT / 4 ? find_too_deep(stream.result, SYNTAX_DEPTH_LIMIT) : NULL;
    if (deep) diagnostics_report(parser->diagnostics, deep->span, ERROR_NESTED_TOO_DEEPLY, SYNTAX_DEPTH_LIMIT);
    if (stream.result->kind == SYNTAX_UNIT) stream.result->as.unit.includes = lexer->includes;
    return stream.result;
}

const Syntax *parser_parse(Parser *parser, ParseGoal goal, const Source *source) {
    // The errors of this text are gathered apart, so that its parts can ask whether theirs is the first.
    Diagnostics *all = parser->diagnostics, own = {.arena = all->arena};
    parser->diagnostics = &own;
    parser->ended_early = false;

    Lexer lexer = {.parser = parser, .source = source, .cursor = source->text, .end = source->text + source->length};
    const Syntax *result = NULL;
    if (lexer_run(&lexer, goal))
        result = parse_tokens(parser, &lexer, own.errors.count ? own.errors.items[0].span.start : UINT32_MAX);
    free(lexer.tokens);

    parser->diagnostics = all;
    VECTOR_EACH (error, own.errors) VECTOR_PUSH(all->arena, &all->errors, error);
    return own.errors.count ? NULL : result;
}
