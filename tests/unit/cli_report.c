#include "tests/support/process.h"

#include <criterion/criterion.h>

// The scripts print nothing, so the page can go to standard output.
static Process report_on(Arena *arena, const char *options, const char *script) {
    return process_run(arena, arena_format(arena, "--gc-report=/dev/stdout %s <<'END'\n%s\nEND", options, script));
}

static void expect_row(Process process, const char *row) {
    cr_expect(strstr(process.output, row), "no row has %s", row);
}

Test(report, objects_are_counted_by_type_and_by_line) {
    Arena arena = {0};
    Process process = report_on(&arena, "",
                                "var kept = new Node[250];\n"
                                "for (int i = 0; i < 1000; i++) kept[i / 4] = new Node();\n"
                                "var large = new byte[99976];\n"
                                "GC.Collect(); GC.Collect(); GC.KeepAlive(kept); GC.KeepAlive(large);\n"
                                "class Node { }");
    cr_expect_eq(process.status, 0);
    expect_row(process, "<tr><td class='text'><code>Node</code><td>1,000<td>23.4 KB<td>25.0%");
    expect_row(process, "<code>byte[]</code><td>1<td>97.7 KB<td>100.0%");
    expect_row(process, "-:2<td class='text'><code>for (int i = 0; i &#60; 1000;");
    expect_row(process, "generation 2<td class='text'>induced<td>2<td>");
    arena_free(&arena);
}

Test(report, what_was_not_disposed_is_named_with_its_line) {
    Arena arena = {0};
    Process process = report_on(&arena, "",
                                "new Leak().Dispose();\n"
                                "for (int i = 0; i < 3; i++) { new Leak(); if (i == 1) Settle(); }\n"
                                "static void Settle() { GC.Collect(); GC.WaitForPendingFinalizers(); }\n"
                                "class Leak { public void Dispose() => GC.SuppressFinalize(this); ~Leak() { } }");
    const char *start = strstr(process.output, "Finalized instead of disposed");
    cr_assert(start);
    process.output = arena_format(&arena, "%.*s", (int)(strstr(start, "</table>") - start), start);
    expect_row(process, "-:2<");
    expect_row(process, "<code>Leak</code><td>3<td>2<td>1<");
    cr_expect_not(strstr(process.output, "-:1<"));
    arena_free(&arena);
}

Test(report, is_written_when_the_script_fails_and_its_text_stays_text) {
    Arena arena = {0};
    Process process = report_on(&arena, "", "throw new Exception(\"</code><script>\"); // <img src=x>");
    cr_expect_eq(process.status, 134);
    expect_row(process, "ended with status 134");
    expect_row(process, "&#60;script&#62;");
    expect_row(process, "</html>");
    cr_expect_not(strstr(process.output, "<script") || strstr(process.output, "<img"));
    arena_free(&arena);
}

Test(report, stays_small_however_many_collections_there_are) {
    Arena arena = {0};
    Process process = report_on(&arena, "", "for (int i = 0; i < 100_000; i++) GC.Collect(0);");
    expect_row(process, "<b>100,000</b>collections");
    expect_row(process, "<tr><td>99,969–100,000<");
    cr_expect_lt(process.output_size, 400000);
    arena_free(&arena);
}

Test(report, a_file_that_cannot_be_written_is_refused_before_the_run) {
    Arena arena = {0};
    Process process = process_run(&arena, "--gc-report=missing/report.html -e 'Console.Write(1);'");
    cr_expect_eq(process.status, 73);
    cr_expect_str_empty(process.output);
    cr_expect(strstr(process.errors, "'missing/report.html': No such file"));
    arena_free(&arena);
}
