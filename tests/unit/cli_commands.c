#include "tests/support/process.h"

#include <criterion/criterion.h>

// Each text must appear in its stream, and an empty one means that the stream is empty.
static void expect(const char *arguments, int status, const char *output, const char *errors) {
    Arena arena = {0};
    Process process = process_run(&arena, arguments);
    cr_expect_eq(process.status, status, "cslite %s: status %d\n%s", arguments, process.status, process.errors);
    cr_expect(*output ? strstr(process.output, output) != NULL : !*process.output, "cslite %s: output %s", arguments,
              process.output);
    cr_expect(*errors ? strstr(process.errors, errors) != NULL : !*process.errors, "cslite %s: errors %s", arguments,
              process.errors);
    arena_free(&arena);
}

#define PIPED(script) " <<'END'\n" script "\nEND"

Test(cli, help_and_version_are_shown) {
    expect("--help", 0, "--heap-limit=SIZE", "");
    expect("--version", 0, "cslite ", "");
}

Test(cli, a_bad_command_line_names_its_cause) {
    expect("--frobnicate", 64, "", "unknown option '--frobnicate'");
    expect("-e", 64, "", "'-e' needs a value");
    expect("--check=1", 64, "", "takes no value");
    expect("--dump=tokens a.cs", 64, "", "not 'tokens'");
    expect("--heap-limit=12Q a.cs", 64, "", "not '12Q'");
    expect("--gen0-budget=99999999999999G a.cs", 64, "", "takes a size");
}

Test(cli, an_unreadable_file_names_its_cause) {
    expect("missing.cs-lite", 66, "", "'missing.cs-lite': No such file");
    expect(".", 66, "", "Is a directory");
}

Test(cli, a_line_prints_its_final_expression) {
    expect("-e 'int a = 6; a * 7'", 0, "42\n", "");
    expect("-e 'for (int i = 0; i < 3; i++) Console.Write(i)'", 0, "012", "");
}

Test(cli, what_follows_the_script_belongs_to_it) {
    expect("-e 'Console.Write(args[0] + args[1]);' -- --check b", 0, "--checkb", "");
    expect("- --help" PIPED("Console.Write(args[0]);"), 0, "--help", "");
}

Test(cli, piped_input_is_a_script) { expect(PIPED("Console.Write(1); return 3;"), 3, "1", ""); }

Test(cli, checking_runs_nothing) {
    expect("--check" PIPED("Console.Write(1);"), 0, "", "");
    expect("--check" PIPED("int a = \"b\";"), 65, "", "-:1:9: error CS0029");
}

Test(cli, failures_have_their_statuses) {
    expect(PIPED("Console.Write(1)"), 65, "", "error CS1002");
    expect(PIPED("throw new Exception(\"no\");"), 134, "", "Unhandled exception. System.Exception: no");
    expect(PIPED("F(1); static int F(int n) => F(n + 1) + 1;"), 134, "", "Stack overflow.");
}

Test(cli, every_phase_can_be_dumped) {
    expect("--dump=syntax" PIPED("Unknown(1 + 2);"), 0, "BINARY +", "");
    expect("--dump=bound" PIPED("Console.Write(12345);"), 0, "12345", "");
    expect("--dump=lowered" PIPED("Console.Write(12345);"), 0, "12345", "");
    expect("--dump=linear" PIPED("Console.Write(12345);"), 0, "12345", "");
    expect("--dump=bytecode" PIPED("Console.Write(12345);"), 0, "12345", "");
}
