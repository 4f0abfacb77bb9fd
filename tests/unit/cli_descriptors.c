#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <sys/resource.h>

// Each test is a process of its own, so the limit reaches only it and its children.
static Process run_with_few_descriptors(Arena *arena, const char *script) {
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    return process_run(arena, arena_format(arena, "<<'END'\nFile.WriteAllText(\"f\", \"x\");\n%s\nEND", script));
}

Test(descriptors, files_that_are_never_closed_do_not_use_them_up) {
    Arena arena = {0};
    Process process = run_with_few_descriptors(&arena, "var recent = new Queue<FileStream>();\n"
                                                       "for (int i = 0; i < 2000; i++) {\n"
                                                       "    recent.Enqueue(File.OpenRead(\"f\"));\n"
                                                       "    if (recent.Count > 30) recent.Dequeue();\n"
                                                       "    Directory.GetFiles(\".\");\n"
                                                       "}\n"
                                                       "Console.Write(recent.Peek().ReadByte());");
    cr_expect_str_eq(process.output, "120", "%s", process.errors);
    arena_free(&arena);
}

Test(descriptors, files_that_are_all_in_use_do) {
    Arena arena = {0};
    Process process = run_with_few_descriptors(&arena, "var all = new List<FileStream>();\n"
                                                       "while (true) all.Add(File.OpenRead(\"f\"));");
    cr_expect(strstr(process.errors, "IOException: Too many open files"), "%s", process.errors);
    arena_free(&arena);
}
