// Random programs print the same however they are run. To look into a failure, `tests/random/generate SEED` prints the
// program behind one line of the output, and tools/dotnet-run shows which mode is right.
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>

enum { SEED_COUNT = 60 };

static const char *run(Arena *arena, const char *options, const char *script) {
    Process process = process_run(arena, arena_format(arena, "%s %s", options, script));
    cr_expect_eq(process.status, 0, "cslite %s: status %d\n%s", options, process.status, process.errors);
    return process.output;
}

Test(random_programs, every_mode_prints_the_same) {
    static const char *const modes[] = {"--optimise=hot", "--optimise=always", "--optimise=never --gen0-budget=4K",
                                        "--optimise=always --gc-stress --gc-verify"};
    Arena arena = {0};
    char script[] = "/tmp/cslite-random-XXXXXX";
    cr_assert_geq(mkstemp(script), 0);
    cr_assert_eq(system(arena_format(&arena, "tests/random/generate 0 %d >%s", SEED_COUNT, script)), 0);

    const char *expected = run(&arena, "--optimise=never", script);
    cr_expect(strstr(expected, arena_format(&arena, "Seed%d ", SEED_COUNT - 1)), "the last program did not run");
    for (int i = 0; i < COUNT_OF(modes); i++) cr_expect_str_eq(run(&arena, modes[i], script), expected);
    remove(script);
    arena_free(&arena);
}
