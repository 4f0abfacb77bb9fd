#include "base/diagnostics.h"

#include <criterion/criterion.h>
#include <errno.h>

#define ADD_ENCODED(set, bytes) source_add_encoded(set, "a.cs", bytes, sizeof(bytes) - 1)

static Span span_of(const Source *source, const char *text) {
    uint32_t start = source->base + (strstr(source->text, text) - source->text);
    return (Span){start, start + strlen(text)};
}

static const char *printed(const Diagnostics *diagnostics, SourceSet *sources) {
    char *text = arena_allocate(sources->arena, 4096);
    FILE *stream = fmemopen(text, 4096, "w");
    diagnostics_print(diagnostics, sources, stream);
    fclose(stream);
    return text;
}

Test(source, every_encoding_becomes_utf8_without_a_mark) {
    Arena arena = {0};
    SourceSet sources = {.arena = &arena};
    cr_assert_str_eq(ADD_ENCODED(&sources, "\xEF\xBB\xBFxé")->text, "xé");
    cr_assert_str_eq(ADD_ENCODED(&sources, "\xFF\xFEx\0\xE9\0")->text, "xé");
    cr_assert_str_eq(ADD_ENCODED(&sources, "\xFE\xFF\0x\0\xE9")->text, "xé");
    cr_assert_str_eq(ADD_ENCODED(&sources, "x\xE9y")->text, "x\uFFFDy");
    cr_assert_str_eq(ADD_ENCODED(&sources, "")->text, "");
    arena_free(&arena);
}

Test(source, positions_count_every_line_break_and_utf16_units) {
    Arena arena = {0};
    SourceSet sources = {.arena = &arena};
    ADD_ENCODED(&sources, "another file\n");
    const Source *source = ADD_ENCODED(&sources, "a\r\nb\rc\u2028é😀x");
    Position position = source_position(&sources, span_of(source, "x").start);
    cr_assert_eq(position.source, source);
    cr_assert_eq(position.line, 4);
    cr_assert_eq(position.column, 4);
    arena_free(&arena);
}

Test(source, a_folder_cannot_be_read) {
    Arena arena = {0};
    cr_assert_null(source_read(&(SourceSet){.arena = &arena}, "/"));
    cr_assert_eq(errno, EISDIR);
    arena_free(&arena);
}

Test(diagnostics, the_caret_allows_for_tabs_and_wide_characters) {
    Arena arena = {0};
    SourceSet sources = {.arena = &arena};
    Diagnostics diagnostics = {.arena = &arena};
    const Source *source = ADD_ENCODED(&sources, "\n\t名 = 変数;\r\n");
    diagnostics_report(&diagnostics, span_of(source, "変数"), ERROR_NOT_SUPPORTED, "this");
    diagnostics_note(&diagnostics, "help: %s", "a note");
    cr_assert_str_eq(printed(&diagnostics, &sources), "a.cs:2:6: error CSL0001: this is not supported by cslite\n"
                                                      "    2 |     名 = 変数;\n"
                                                      "      |          ^^^^\n"
                                                      "      = help: a note\n");
    arena_free(&arena);
}

Test(diagnostics, errors_are_sorted_and_shown_once) {
    Arena arena = {0};
    SourceSet sources = {.arena = &arena};
    Diagnostics diagnostics = {.arena = &arena};
    const Source *source = ADD_ENCODED(&sources, "a b");
    diagnostics_report(&diagnostics, span_of(source, "b"), ERROR_SEMICOLON_EXPECTED);
    diagnostics_report(&diagnostics, span_of(source, "a"), ERROR_NAME_EXPECTED);
    diagnostics_report(&diagnostics, span_of(source, "b"), ERROR_SEMICOLON_EXPECTED);
    const char *text = printed(&diagnostics, &sources), *second = strstr(text, "a.cs:1:3: error CS1002");
    cr_assert_eq(strstr(text, "a.cs:1:1: error CS1001"), text);
    cr_assert(second && !strstr(second + 1, "a.cs"));
    arena_free(&arena);
}

Test(spelling, the_closest_candidate_wins_if_it_is_close) {
    Spelling swapped = {.word = "Lenght"}, unrelated = {.word = "Size"};
    const char *candidates[] = {"Left", "Lengths", "Length", "Count"};
    for (int i = 0; i < COUNT_OF(candidates); i++) {
        spelling_offer(&swapped, candidates[i]);
        spelling_offer(&unrelated, candidates[i]);
    }
    cr_assert_str_eq(swapped.best, "Length");
    cr_assert_null(unrelated.best);
}

Test(diagnostics, an_article_agrees_with_the_name_after_it) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    diagnostics_report(&diagnostics, (Span){0}, ERROR_NO_IMPLICIT_CONVERSION, "int", "uint");
    cr_assert_str_eq(diagnostics.errors.items[0].message, "this is an 'int', where a 'uint' is needed");
    arena_free(&arena);
}
