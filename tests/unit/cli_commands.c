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

Test(cli, a_line_shows_its_value_as_the_prompt_does) {
    expect("-e '(name: \"a\", items: new[] { 1 })'", 0, "(name: \"a\", items: int[1] { 1 })\n", "");
}

#define FILE_THEN_PIPED(file, entries) " 3<<'FILE' <<'END'\n" file "\nFILE\n" entries "\nEND"

Test(cli, the_prompt_keeps_what_a_file_declares) {
    expect("-i /dev/fd/3 a b" FILE_THEN_PIPED("using System.Text; int n; Set(); void Set() => n = args.Length;",
                                              "new StringBuilder().Append(n * 21)"),
           0, "42\n", "");
    expect("-i /dev/fd/3" FILE_THEN_PIPED("class App { public static int N; static void Main() => N = 42; }", "App.N"),
           0, "42\n", "");
    expect("-i /dev/fd/3" FILE_THEN_PIPED("int n = Six(); partial class Program { static int Six() => 6; }", "n * 7"),
           0, "42\n", "");
    expect("-i /dev/fd/3" FILE_THEN_PIPED("int n = 42; throw new Exception();", "n"), 0, "42\n", "Unhandled exception");
    expect("-i missing.cs-lite", 66, "", "No such file");
}

Test(cli, the_prompt_survives_a_stack_overflow) {
    expect("-i" PIPED("int F(int n) => F(n + 1) + 1; int kept = 42;\nF(0)\nkept"), 0, "42\n", "Stack overflow.");
}

Test(cli, an_entry_can_end_the_process) { expect("-i" PIPED("Environment.Exit(3)\n42"), 3, "", ""); }

Test(cli, the_prompt_times_and_lists_code) {
    expect("-i" PIPED("#time var a = new byte[1000];"), 0, " ms, 1024 bytes allocated", "");
    expect("-i" PIPED("int F() => 12345;\n#dis F"), 0, "12345", "");
    expect("-i" PIPED("class C { int P => 12345; }\n#dis C.P"), 0, "12345", "");
    expect("-i" PIPED("#help"), 0, "!dumpheap", "");
}

Test(cli, a_break_outside_the_prompt_does_nothing) {
    expect("-e 'System.Diagnostics.Debugger.Break(); System.Diagnostics.Debugger.IsAttached'", 0, "false\n", "");
}
