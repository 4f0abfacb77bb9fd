#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

// Only there to stop a run that would never end.
enum { PATIENCE_SECONDS = 300 };

const char *file_contents(Arena *arena, const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    struct stat status;
    fstat(fileno(file), &status);
    char *text = arena_allocate(arena, status.st_size + 1);
    size_t count = fread(text, 1, status.st_size, file);
    fclose(file);
    if (size) *size = count;
    return text;
}

const char *process_quote(Arena *arena, const char *text) {
    char *quoted = arena_allocate(arena, 4 * strlen(text) + 3), *next = stpcpy(quoted, "'");
    for (; *text; text++) next = stpcpy(next, *text == '\'' ? "'\\''" : (char[]){*text, 0});
    *next = '\'';
    return quoted;
}

Process process_run(Arena *arena, const char *arguments) {
    char program[PATH_MAX], folder[] = "/tmp/cslite-test-XXXXXX";
    cr_assert(realpath(getenv("CSLITE") ?: "build/cslite", program), "cslite is not built");
    cr_assert(mkdtemp(folder));
    int status =
        system(arena_format(arena, "cd %s && mkdir run && cd run && exec </dev/null >../out 2>../err timeout %d %s %s",
                            folder, PATIENCE_SECONDS, process_quote(arena, program), arguments));
    Process process = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)};
    process.output = file_contents(arena, arena_format(arena, "%s/out", folder), &process.output_size);
    process.errors = file_contents(arena, arena_format(arena, "%s/err", folder), NULL);
    cr_assert_eq(system(arena_format(arena, "rm -rf %s", folder)), 0);
    cr_assert(process.output && process.errors, "the shell could not run: %s", arguments);
    return process;
}

void mask_addresses(char *text) {
    for (size_t length; *text; text += length ?: 1) {
        length = strspn(text, "0123456789abcdef");
        if (length == strlen(ADDRESS_MASK)) memset(text, '#', length);
    }
}
