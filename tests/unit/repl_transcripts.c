// A transcript is a Markdown file whose `repl` blocks are one session. In them, a line that starts with a prompt is
// piped to `cslite -i`, and the others are what it must write. Addresses may differ, and "..." stands for any lines.
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

static const char *const prompts[] = {"> ", ". ", "stopped> ", "       . "};

// Returns what follows the prompt, or NULL if the line has none.
static const char *typed_part(const char *line) {
    for (int i = 0; i < COUNT_OF(prompts); i++)
        if (strncmp(line, prompts[i], strlen(prompts[i])) == 0) return line + strlen(prompts[i]);
    return strcmp(line, ".") == 0 ? "" : NULL;
}

static void split(char *transcript, FILE *input, FILE *output) {
    bool is_in_block = false;
    for (const char *line; (line = strsep(&transcript, "\n"));) {
        if (strncmp(line, "```", strlen("```")) == 0)
            is_in_block = strcmp(line, "```repl") == 0;
        else if (is_in_block)
            fprintf(typed_part(line) ? input : output, "%s\n", typed_part(line) ?: line);
    }
    fclose(input);
    fclose(output);
}

static const char *next_line(char **text) { return strsep(text, "\n") ?: "(the end)"; }

static void compare(const char *path, const char *options, char *expected, char *actual) {
    mask_addresses(expected);
    mask_addresses(actual);
    while (expected || actual) {
        const char *wanted = next_line(&expected), *found = next_line(&actual);
        if (strcmp(wanted, "...") == 0)
            for (wanted = next_line(&expected); actual && strcmp(found, wanted) != 0;) found = next_line(&actual);
        cr_assert_str_eq(found, wanted, "%s, with '%s'\nexpected: %s\n  actual: %s", path, options, wanted, found);
    }
}

static void play(const char *path, const char *options) {
    Arena arena = {0};
    char input_path[] = "/tmp/cslite-test-XXXXXX", *expected;
    size_t size;
    const char *transcript = file_contents(&arena, path, NULL);
    cr_assert(transcript, "%s is missing", path);
    split(arena_format(&arena, "%s", transcript), fdopen(mkstemp(input_path), "w"), open_memstream(&expected, &size));
    Process process = process_run(&arena, arena_format(&arena, "%s -i <%s 2>&1", options, input_path));
    unlink(input_path);
    cr_assert_gt(size, 0);
    compare(path, options, expected, arena_format(&arena, "%s", process.output));
    cr_assert_eq(process.status, 0);
    free(expected);
    arena_free(&arena);
}

static void play_in_every_mode(const char *path) {
    play(path, "");
    play(path, "--no-optimise");
    play(path, "--optimise=always --gc-stress --gc-verify");
}

Test(transcript, the_manual_is_true) { play("docs/repl.md", ""); }
Test(transcript, declarations) { play_in_every_mode("tests/transcripts/declarations.md"); }
Test(transcript, lines) { play_in_every_mode("tests/transcripts/lines.md"); }
Test(transcript, values) { play_in_every_mode("tests/transcripts/values.md"); }
Test(transcript, lifetimes) { play_in_every_mode("tests/transcripts/lifetimes.md"); }
Test(transcript, failures) { play("tests/transcripts/failures.md", "--heap-limit=16M"); }
Test(transcript, commands) { play("tests/transcripts/commands.md", ""); }
