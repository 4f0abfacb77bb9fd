// The test program's `main`, which adds a test for each golden case to the unit suites.
//
// A case is tests/golden/FOLDER/NAME.cs-lite with NAME.expected, and its test is "golden/FOLDER/NAME". The expected
// outcome is the standard output, then one of these lines if it applies:
//
//     [error CS0029 line 3]           it does not compile; this is the first error by line
//     [unhandled System.Exception]    it ended with this exception
//     [exit 3]                        it ended with this status
//
// Where the expected output has "################", any address of sixteen digits will do. tests/golden/examples leads
// to the examples, which run with the exit pass and without stress.
//
// NAME.stdin is its input. Each line of NAME.stderr must appear in its standard error, in order; if that file is
// empty, so must the standard error be. These comments, anywhere in the script, change how it is run:
//
//     // args: a "b c"           the script's arguments
//     // options: --gc-log       more options for cslite
//     // exit-pass: on           finalizers run at exit; by default they do not, as on .NET
//     // stress: off, REASON     not under --gc-stress, which is implied by "_gen_" in the name of a case
//
// A script that has a comment "// error CS0165" at the end of a line must have exactly the errors so marked.
// Every case that compiles is run plainly, with no method optimised and with all, and with the collector stressed.
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>

#define FOLDER "tests/golden"
#define ERROR_PATTERN ":([0-9]+):[0-9]+: error (CSL?[0-9]+)"

enum { COMPILE_ERROR_STATUS = 65 };

typedef struct {
    Arena *arena;
    const char *stem; // The absolute path, without an extension.
    const char *script;
} Case;

static const char *companion(const Case *golden, const char *extension, size_t *size) {
    return file_contents(golden->arena, arena_format(golden->arena, "%s.%s", golden->stem, extension), size);
}

// Finds the next match of a regular expression with one or two groups, copies the groups and moves past it.
static bool find(Arena *arena, const char **text, const char *pattern, const char *groups[2]) {
    regex_t expression;
    regmatch_t matches[3];
    cr_assert_eq(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    bool is_found = regexec(&expression, *text, COUNT_OF(matches), matches, 0) == 0;
    regfree(&expression);
    if (!is_found) return false;
    for (int i = 1; i < COUNT_OF(matches) && matches[i].rm_so >= 0; i++)
        groups[i - 1] = arena_format(arena, "%.*s", matches[i].rm_eo - matches[i].rm_so, *text + matches[i].rm_so);
    *text += matches[0].rm_eo;
    return true;
}

static const char *setting(const Case *golden, const char *name) {
    const char *text = golden->script, *groups[2] = {""};
    find(golden->arena, &text, arena_format(golden->arena, "^// %s: ([^\r\n]*)", name), groups);
    return groups[0];
}

static const char *first_error(Arena *arena, const char *errors) {
    const char *groups[2], *first = NULL;
    long first_line = LONG_MAX;
    while (find(arena, &errors, ERROR_PATTERN, groups)) {
        long line = strtol(groups[0], NULL, 10);
        if (line >= first_line) continue;
        first_line = line;
        first = arena_format(arena, "[error %s line %ld]\n", groups[1], line);
    }
    return first;
}

static const char *last_line_of_outcome(Arena *arena, Process process) {
    const char *errors = process.errors, *groups[2];
    const char *error = process.status == COMPILE_ERROR_STATUS ? first_error(arena, errors) : NULL;
    if (!process.status) return "";
    if (error) return error;
    if (process.status > 0 && find(arena, &errors, "^Unhandled exception\\. ([[:alnum:]_.+`]+)", groups))
        return arena_format(arena, "[unhandled %s]\n", groups[0]);
    return arena_format(arena, process.status > 0 ? "[exit %d]\n" : "[signal %d]\n", abs(process.status));
}

static void check_outcome(const Case *golden, Process process, const char *mode) {
    size_t expected_size = 0;
    const char *expected = companion(golden, "expected", &expected_size);
    const char *ending = last_line_of_outcome(golden->arena, process);
    size_t size = process.output_size + strlen(ending), same = 0, line_start = 0;
    char *actual = memcpy(arena_allocate(golden->arena, size + 1), process.output, process.output_size);
    stpcpy(actual + process.output_size, ending);
    if (strstr(expected, ADDRESS_MASK)) mask_addresses(actual);

    int line = 1;
    for (; same < size && same < expected_size && actual[same] == expected[same]; same++) {
        if (actual[same] != '\n') continue;
        line++;
        line_start = same + 1;
    }
    expected += line_start;
    actual += line_start;
    cr_assert(same == size && same == expected_size,
              "with options '%s', line %d differs\nexpected: %.*s\n  actual: %.*s\n%.2000s", mode, line,
              (int)strcspn(expected, "\n"), expected, (int)strcspn(actual, "\n"), actual, process.errors);
}

static void check_errors(const Case *golden, Process process, const char *mode) {
    const char *wanted = companion(golden, "stderr", NULL), *rest = process.errors;
    if (!wanted) return;
    cr_assert(*wanted || !*rest, "with options '%s', standard error is not empty:\n%.2000s", mode, process.errors);
    while (*wanted) {
        int length = (int)strcspn(wanted, "\n");
        rest = memmem(rest, strlen(rest), wanted, length);
        cr_assert(rest, "with options '%s', standard error lacks '%.*s':\n%.2000s", mode, length, wanted,
                  process.errors);
        rest += length;
        wanted += length + (wanted[length] != 0);
    }
}

static void check_marked_errors(const Case *golden, Process process) {
    Arena *arena = golden->arena;
    const char *marked = "", *reported = "", *groups[2], *counted = golden->script;
    int line = 1;
    for (const char *text = golden->script; find(arena, &text, "// error (CSL?[0-9]+)$", groups);) {
        for (; counted < text; counted++) line += *counted == '\n';
        marked = arena_format(arena, "%s %d:%s", marked, line, groups[0]);
    }
    for (const char *text = process.errors; find(arena, &text, ERROR_PATTERN, groups);)
        reported = arena_format(arena, "%s %s:%s", reported, groups[0], groups[1]);
    if (*marked) cr_assert_str_eq(reported, marked, "the errors differ\nexpected:%s\n  actual:%s", marked, reported);
}

// Returns the exit status.
static int run(const Case *golden, const char *mode) {
    Arena *arena = golden->arena;
    const char *stem = process_quote(arena, golden->stem);
    bool has_exit_pass = strcmp(setting(golden, "exit-pass"), "on") == 0 || strstr(golden->stem, FOLDER "/examples/");
    const char *exit_option = has_exit_pass ? "" : "--no-exit-finalizers";
    const char *input = companion(golden, "stdin", NULL) ? arena_format(arena, "<%s.stdin", stem) : "";
    Process process =
        process_run(arena, arena_format(arena, "%s %s %s %s.cs-lite %s %s", mode, exit_option,
                                        setting(golden, "options"), stem, setting(golden, "args"), input));
    check_outcome(golden, process, mode);
    check_errors(golden, process, mode);
    check_marked_errors(golden, process);
    return process.status;
}

static void run_current_case(void) {
    Arena arena = {0};
    char folder[PATH_MAX];
    cr_assert(realpath(FOLDER, folder));
    const char *name = criterion_current_test->name;
    Case golden = {.arena = &arena, .stem = arena_format(&arena, "%s/%s", folder, name)};
    golden.script = companion(&golden, "cs-lite", NULL);
    cr_assert(golden.script, "%s has no script", golden.stem);

    if (run(&golden, "") != COMPILE_ERROR_STATUS) {
        run(&golden, "--no-optimise");
        bool bears_stress =
            !strstr(name, "_gen_") && !strstr(name, "examples/") && strncmp(setting(&golden, "stress"), "off", 3) != 0;
        run(&golden, bears_stress ? "--optimise=always --gc-stress --gc-verify" : "--optimise=always");
        if (bears_stress) run(&golden, "--gc-stress --gc-verify");
    }
    arena_free(&arena);
}

static void start_current_case(void) {
    criterion_internal_test_setup();
    criterion_internal_test_main(run_current_case);
    criterion_internal_test_teardown();
}

static void register_cases(Arena *arena, struct criterion_test_set *tests) {
    FILE *listing = popen("find -L " FOLDER " -name '*.expected' -printf '%P\\n'", "r");
    char path[PATH_MAX];
    while (fgets(path, sizeof path, listing)) {
        const char *name = arena_format(arena, "%.*s", (int)(strrchr(path, '.') - path), path);
        struct criterion_test_extra_data data = {.lang_ = CR_LANG_C,
                                                 .kind_ = CR_TEST_NORMAL,
                                                 .identifier_ = arena_format(arena, "golden/%s", name),
                                                 .file_ = arena_format(arena, FOLDER "/%s.cs-lite", name),
                                                 .line_ = 1};
        criterion_register_test(
            tests, &(struct criterion_test){name, "golden", start_current_case, arena_copy(arena, &data, sizeof data)});
    }
    pclose(listing);
}

int main(int count, char **arguments) {
    Arena arena = {0};
    struct criterion_test_set *tests = criterion_initialize();
    register_cases(&arena, tests);
    bool has_passed = !criterion_handle_args(count, arguments, true) || criterion_run_all_tests(tests);
    criterion_finalize(tests);
    arena_free(&arena);
    return !has_passed;
}
