#include "tests/support/terminal.h"

#include <criterion/criterion.h>
#include <poll.h>
#include <pty.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

// Only there to stop a wait that would never end.
enum { PATIENCE_MILLISECONDS = 120000 };

Terminal terminal_start(Arena *arena, const char *script, const char *history_path) {
    Terminal terminal = {.arena = arena};
    terminal.process = forkpty(&terminal.descriptor, NULL, NULL, &(struct winsize){.ws_row = 24, .ws_col = 80});
    cr_assert_geq(terminal.process, 0);
    if (terminal.process) return terminal;
    setenv("TERM", "vt100", true);
    setenv("LC_ALL", "C", true);
    setenv("CSLITE_HISTORY", history_path, true);
    const char *program = getenv("CSLITE") ?: "build/cslite";
    execl(program, program, script ? "-i" : NULL, script, NULL);
    _exit(EXIT_FAILURE);
}

void terminal_type(Terminal *terminal, const char *keys) {
    cr_assert_eq(write(terminal->descriptor, keys, strlen(keys)), (ssize_t)strlen(keys));
}

static bool read_more(Terminal *terminal) {
    char chunk[4096];
    if (poll(&(struct pollfd){terminal->descriptor, POLLIN, 0}, 1, PATIENCE_MILLISECONDS) <= 0) return false;
    ssize_t count = read(terminal->descriptor, chunk, sizeof chunk);
    for (ssize_t i = 0; i < count; i++) VECTOR_PUSH(terminal->arena, &terminal->output, chunk[i]);
    return count > 0;
}

void terminal_await(Terminal *terminal, const char *text) {
    for (;;) {
        int count = terminal->output.count - terminal->matched;
        const char *rest = count ? terminal->output.items + terminal->matched : "";
        const char *found = memmem(rest, count, text, strlen(text));
        if (found) {
            terminal->matched += (int)(found - rest + strlen(text));
            return;
        }
        cr_assert(read_more(terminal), "the terminal never showed '%s', but:\n%.*s", text, count, rest);
    }
}

void terminal_await_prompt(Terminal *terminal, const char *prompt) {
    terminal_await(terminal, arena_format(terminal->arena, " \r%s", prompt));
    struct termios mode;
    while (tcgetattr(terminal->descriptor, &mode) == 0 && mode.c_lflag & ICANON) sched_yield();
}

int terminal_finish(Terminal *terminal) {
    terminal_type(terminal, "\4");
    while (read_more(terminal)) continue;
    close(terminal->descriptor);
    int status;
    waitpid(terminal->process, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}
