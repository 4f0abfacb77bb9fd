// Preprocessor directives, and the `#!` and `#:` lines of a script. No symbol is defined to begin with.
#include "grammar/lexer.h"

#include <ctype.h>
#include <unicode/utf8.h>

enum { CONDITION_NESTING_LIMIT = 200, LARGEST_LINE = 16707565 };

static void skip_space(Lexer *lexer) { lexer->cursor = lexer_skip_space(lexer->cursor); }

static bool accept(Lexer *lexer, const char *text) {
    skip_space(lexer);
    if (strncmp(lexer->cursor, text, strlen(text)) != 0) return false;
    lexer->cursor += strlen(text);
    return true;
}

// Returns the empty name if there is none.
static Name read_name(Lexer *lexer) {
    skip_space(lexer);
    const char *start = lexer->cursor;
    lexer->cursor = lexer_identifier_end(start);
    return name_intern(lexer->parser->names, start, lexer->cursor - start);
}

// Reports at most one error for a directive, since it leaves the cursor at the end of the line.
static void reject(Lexer *lexer, DiagnosticKind kind) {
    const Diagnostics *diagnostics = lexer->parser->diagnostics;
    lexer->cursor = lexer_line_end(lexer, lexer->cursor);
    Span span = lexer_span(lexer, lexer->start, lexer->cursor);
    if (diagnostics->errors.count && VECTOR_LAST(diagnostics->errors).span.start == span.start) return;
    lexer_error(lexer, lexer->start, lexer->cursor, kind, CONDITION_NESTING_LIMIT);
}

static void expect_line_end(Lexer *lexer) {
    if (!accept(lexer, "//") && !lexer_at_line_end(lexer, lexer->cursor)) reject(lexer, ERROR_TEXT_AFTER_DIRECTIVE);
}

static bool evaluate(Lexer *lexer, int depth);

static bool evaluate_operand(Lexer *lexer, int depth) {
    if (depth > CONDITION_NESTING_LIMIT) {
        reject(lexer, ERROR_NESTED_TOO_DEEPLY);
        return false;
    }
    if (accept(lexer, "!")) return !evaluate_operand(lexer, depth + 1);
    if (accept(lexer, "(")) {
        bool value = evaluate(lexer, depth + 1);
        if (!accept(lexer, ")")) reject(lexer, ERROR_CLOSE_PARENTHESIS_EXPECTED);
        return value;
    }
    Name name = read_name(lexer);
    if (!*name) reject(lexer, ERROR_INVALID_CONDITION);
    return name_is(name, "true") || source_defines(lexer->source, name);
}

static bool evaluate_equality(Lexer *lexer, int depth) {
    bool value = evaluate_operand(lexer, depth);
    for (;;) {
        bool is_equality = accept(lexer, "==");
        if (!is_equality && !accept(lexer, "!=")) return value;
        value = (evaluate_operand(lexer, depth) == value) == is_equality;
    }
}

static bool evaluate(Lexer *lexer, int depth) {
    bool any = false;
    do {
        bool all = evaluate_equality(lexer, depth);
        while (accept(lexer, "&&")) all &= evaluate_equality(lexer, depth);
        any |= all;
    } while (accept(lexer, "||"));
    return any;
}

static OpenDirective *innermost(Lexer *lexer, bool is_region) {
    OpenDirective *open = lexer->open_directives.count ? &VECTOR_LAST(lexer->open_directives) : NULL;
    if (open && open->is_region == is_region) return open;
    reject(lexer, !open ? ERROR_UNEXPECTED_DIRECTIVE : is_region ? ERROR_ENDIF_MISSING : ERROR_ENDREGION_MISSING);
    return NULL;
}

static void open_directive(Lexer *lexer, bool is_region) {
    OpenDirective open = {.is_region = is_region, .is_skipped = lexer->is_skipping, .was_taken = lexer->is_skipping};
    VECTOR_PUSH(lexer->parser->arena, &lexer->open_directives, open);
}

static void start_branch(Lexer *lexer, bool is_else) {
    OpenDirective *open = innermost(lexer, false);
    if (!open) return;
    if (open->has_else) reject(lexer, ERROR_UNEXPECTED_DIRECTIVE);
    bool holds = is_else || evaluate(lexer, 0);
    lexer->is_skipping = open->was_taken || !holds;
    open->was_taken |= holds;
    open->has_else = is_else;
    expect_line_end(lexer);
}

static void close_directive(Lexer *lexer, bool is_region) {
    const OpenDirective *open = innermost(lexer, is_region);
    if (!open) return;
    lexer->is_skipping = open->is_skipped;
    lexer->open_directives.count--;
    if (!is_region) expect_line_end(lexer);
}

// The directives that nest are followed even in skipped text. Returns whether this is one.
static bool follow_nesting(Lexer *lexer, Name word) {
    bool is_if = name_is(word, "if");
    if (is_if || name_is(word, "region")) {
        open_directive(lexer, !is_if);
        if (is_if) start_branch(lexer, false);
    } else if (name_is(word, "elif") || name_is(word, "else")) {
        start_branch(lexer, name_is(word, "else"));
    } else if (name_is(word, "endif") || name_is(word, "endregion")) {
        close_directive(lexer, name_is(word, "endregion"));
    } else {
        return false;
    }
    return true;
}

static bool follows_code(const Lexer *lexer) { return lexer->count > 1; }

static void define(Lexer *lexer, bool is_defined) {
    Name name = read_name(lexer);
    if (follows_code(lexer)) reject(lexer, ERROR_DEFINE_AFTER_CODE);
    if (!*name) reject(lexer, ERROR_NAME_EXPECTED);
    Directives *directives = lexer->source->directives;
    for (int i = directives->definitions.count; i--;)
        if (directives->definitions.items[i] == name)
            directives->definitions.items[i] = directives->definitions.items[--directives->definitions.count];
    if (is_defined) VECTOR_PUSH(lexer->parser->arena, &directives->definitions, name);
    expect_line_end(lexer);
}

// `#line hidden` and the form with a span are for debuggers. A file name is ignored.
static void renumber(Lexer *lexer) {
    if (accept(lexer, "hidden") || accept(lexer, "(")) return;
    long line = isdigit((uint8_t)*lexer->cursor) ? strtol(lexer->cursor, NULL, 10) : 0;
    if ((line < 1 || line > LARGEST_LINE) && !accept(lexer, "default")) {
        reject(lexer, ERROR_INVALID_LINE);
        return;
    }
    Renumbering renumbering = {.offset = lexer->start - lexer->source->text, .next_line = (int)line};
    VECTOR_PUSH(lexer->parser->arena, &lexer->source->directives->renumberings, renumbering);
}

static void read_script_directive(Lexer *lexer) {
    Arena *arena = lexer->parser->arena;
    Name word = read_name(lexer);
    if (!name_is(word, "include")) {
        const char *feature = arena_format(arena, "the directive '#:%s'", word);
        lexer_error(lexer, lexer->start, lexer->cursor, ERROR_NOT_SUPPORTED, feature);
        return;
    }
    skip_space(lexer);
    const char *start = lexer->cursor, *end = lexer_line_end(lexer, start);
    while (end > start && (end[-1] == ' ' || end[-1] == '\t')) end--;
    bool is_quoted = end - start >= 2 && *start == '"' && end[-1] == '"';
    Syntax *path = syntax_new(arena, SYNTAX_LITERAL, lexer_span(lexer, start, end));
    path->literal = (Literal){.kind = LITERAL_STRING, .text = lexer_text(lexer, start + is_quoted, end - is_quoted)};
    if (follows_code(lexer)) reject(lexer, ERROR_INCLUDE_AFTER_CODE);
    if (!path->literal.text.length) reject(lexer, ERROR_INCLUDE_WITHOUT_PATH);
    lexer->includes = syntax_append(arena, lexer->includes, path);
}

// These only concern warnings, and cslite has none.
static bool is_ignored(Name word) {
    return name_is(word, "pragma") || name_is(word, "nullable") || name_is(word, "warning");
}

static void obey(Lexer *lexer) {
    if (*lexer->cursor == '!' && lexer->start == lexer->source->text) return;
    if (*lexer->cursor == ':' && !lexer->is_skipping) {
        lexer->cursor++;
        read_script_directive(lexer);
        return;
    }
    Name word = read_name(lexer);
    if (follow_nesting(lexer, word) || lexer->is_skipping || is_ignored(word)) return;
    if (name_is(word, "define") || name_is(word, "undef")) {
        define(lexer, name_is(word, "define"));
    } else if (name_is(word, "line")) {
        renumber(lexer);
    } else if (name_is(word, "error")) {
        skip_space(lexer);
        const char *end = lexer_line_end(lexer, lexer->cursor);
        lexer_error(lexer, lexer->cursor, end, ERROR_ERROR_DIRECTIVE, (int)(end - lexer->cursor), lexer->cursor);
    } else {
        reject(lexer, ERROR_UNKNOWN_DIRECTIVE);
    }
}

static bool starts_line(const Lexer *lexer) {
    const char *text = lexer->start;
    while (text > lexer->source->text) {
        text--;
        if (!U8_IS_TRAIL(*text) && !lexer_space_length(text)) return source_line_break(text);
    }
    return true;
}

void lexer_directive(Lexer *lexer) {
    if (starts_line(lexer))
        obey(lexer);
    else
        reject(lexer, ERROR_DIRECTIVE_AFTER_CODE);
    lexer->cursor = lexer_line_end(lexer, lexer->cursor);
    while (lexer->is_skipping && lexer->cursor < lexer->end) {
        lexer->cursor += source_line_break(lexer->cursor);
        if (accept(lexer, "#")) {
            lexer->start = lexer->cursor - 1;
            obey(lexer);
        }
        lexer->cursor = lexer_line_end(lexer, lexer->cursor);
    }
}

void lexer_close_directives(Lexer *lexer) {
    if (!lexer->open_directives.count) return;
    lexer->parser->ended_early |= !lexer->parser->diagnostics->errors.count;
    reject(lexer, VECTOR_LAST(lexer->open_directives).is_region ? ERROR_ENDREGION_MISSING : ERROR_ENDIF_MISSING);
}
