#include "tests/support/terminal.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

#define ENTER "\r"
#define TAB "\t"
#define BACKSPACE "\177"
#define CONTROL_C "\3"
#define UP "\033[A"
#define LEFT "\033[D"

typedef struct {
    Arena arena;
    Terminal terminal;
    const char *history, *script;
} User;

static const char *new_file(Arena *arena, const char *contents) {
    char *path = arena_format(arena, "/tmp/cslite-test-XXXXXX");
    FILE *file = fdopen(mkstemp(path), "w");
    fputs(contents, file);
    fclose(file);
    return path;
}

static void start(User *user, const char *script) {
    user->history = user->history ?: new_file(&user->arena, "");
    user->script = script ? new_file(&user->arena, script) : NULL;
    user->terminal = terminal_start(&user->arena, user->script, user->history);
    if (!script) terminal_await_prompt(&user->terminal, "> ");
}

static void exchange(User *user, const char *keys, const char *answer, const char *prompt) {
    terminal_type(&user->terminal, keys);
    terminal_await(&user->terminal, answer);
    if (prompt) terminal_await_prompt(&user->terminal, prompt);
}

static void expect_line(User *user, const char *keys, const char *line) {
    exchange(user, keys, arena_format(&user->arena, "\n%s\r\n", line), "> ");
}

static void leave(User *user) {
    cr_assert_eq(terminal_finish(&user->terminal), 0);
    unlink(user->history);
    if (user->script) unlink(user->script);
    arena_free(&user->arena);
}

Test(terminal, an_unfinished_entry_asks_for_more) {
    User user = {0};
    start(&user, NULL);
    exchange(&user, "Math.Max(40," ENTER, "", ". ");
    expect_line(&user, "42)" ENTER, "42");
    exchange(&user, "if (false)" ENTER, "", ". ");
    exchange(&user, "{ }" ENTER, "", ". ");
    expect_line(&user, "else Console.WriteLine(6 * 7);" ENTER, "42");
    leave(&user);
}

Test(terminal, wide_characters_and_clusters_are_edited_whole) {
    User user = {0};
    start(&user, NULL);
    expect_line(&user, "\"日本語한국어😀\"" LEFT BACKSPACE LEFT BACKSPACE "글" ENTER, "\"日本語한글어\"");
    expect_line(&user, "\"a👨\u200D👩\u200D👧❤\uFE0Fb\"" LEFT LEFT LEFT BACKSPACE ENTER, "\"a❤\uFE0Fb\"");
    exchange(&user, "\"か", "か", NULL);
    expect_line(&user, "\u3099\".Length" ENTER, "2");
    expect_line(&user, "char.ConvertToUtf32(\"\U00100000\", 0)" ENTER, "1048576");
    leave(&user);
}

Test(terminal, tab_completes_names_members_and_commands) {
    User user = {0};
    start(&user, NULL);
    exchange(&user, "var 名前 = new List<int> { 3, 4 };" ENTER, "", "> ");
    exchange(&user, "1 + 名" TAB, "前", NULL);
    exchange(&user, ".Reve" TAB, "rse", NULL);
    exchange(&user, CONTROL_C, "^C", "> ");
    exchange(&user, "Conso" TAB, "le", NULL);
    exchange(&user, ".Wr" TAB TAB, "WriteLine", NULL);
    exchange(&user, CONTROL_C, "^C", "> ");
    exchange(&user, "名前.Select(x => x * 2).Aver" TAB, "age", NULL);
    expect_line(&user, "()" ENTER, "7");
    exchange(&user, "!finalizeq" TAB, "ueue", NULL);
    exchange(&user, CONTROL_C, "^C", "> ");
    leave(&user);
}

Test(terminal, a_paste_keeps_its_tabs_and_its_clauses) {
    User user = {0};
    start(&user, NULL);
    expect_line(&user, "if (1 > 2)\r{\r}\relse\r{\r\tvar\tword = \"pas\";\r\tConsole.WriteLine(word + \"ted\");\r}\r\r",
                "pasted");
    leave(&user);
}

Test(terminal, history_outlasts_the_process) {
    User user = {0};
    start(&user, NULL);
    expect_line(&user, "\"e\u0301\".Length * 21" ENTER, "42");
    cr_assert_eq(terminal_finish(&user.terminal), 0);
    start(&user, NULL);
    expect_line(&user, UP BACKSPACE "0" ENTER, "40");
    leave(&user);
}

Test(terminal, control_c_ends_only_the_entry) {
    static const char *const endless[] = {
        "while (true) { }",
        "Thread.Sleep(-1);",
        "Console.ReadLine();",
        "await Task.Yield(); while (true) { }",
        "Enumerable.InfiniteSequence(0L, 1L).Last();",
    };
    User user = {0};
    start(&user, NULL);
    exchange(&user, "int kept = 42;" ENTER, "", "> ");
    for (int i = 0; i < COUNT_OF(endless); i++) {
        exchange(&user, arena_format(&user.arena, "Console.WriteLine(-kept); %s" ENTER, endless[i]), "\n-42", NULL);
        exchange(&user, CONTROL_C, "Interrupted.", "> ");
        expect_line(&user, "kept" ENTER, "42");
    }
    leave(&user);
}

Test(terminal, control_c_stops_a_script_until_it_is_continued) {
    User user = {0};
    start(&user, "bool isDone = false;\n"
                 "Spin();\n"
                 "Console.WriteLine(\"asleep\");\n"
                 "Thread.Sleep(-1);\n"
                 "void Spin() {\n"
                 "    var held = new Held();\n"
                 "    Console.WriteLine(\"spinning\");\n"
                 "    while (!Volatile.Read(ref isDone)) { }\n"
                 "    GC.KeepAlive(held);\n"
                 "}\n"
                 "class Held;\n");
    terminal_await(&user.terminal, "spinning");
    exchange(&user, CONTROL_C, "Spin()", "stopped> ");
    exchange(&user, "GC.Collect(); isDone = true;" ENTER, "", "stopped> ");
    exchange(&user, "!dumpheap -stat -live -type Held" ENTER, "Total 1 object", "stopped> ");
    exchange(&user, "#continue" ENTER, "asleep", NULL);
    exchange(&user, CONTROL_C, "Stopped", "stopped> ");
    leave(&user);
}
