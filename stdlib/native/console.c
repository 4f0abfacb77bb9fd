// The standard streams. Output waits in the C library's `stdout`, which the VM also flushes before it sleeps or
// reports anything. It is flushed here after every write to a terminal, and before a write to standard error.
#include "stdlib/native/encoding.h"
#include "vm/machine.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unicode/utf16.h>
#include <unistd.h>

typedef struct {
    bool output_is_terminal;
    uint16_t pending_lead[STDERR_FILENO + 1]; // Half of a surrogate pair that ended the last write, or zero.
    bool delivers_keys;
    struct termios line_mode; // To go back to, while keys are delivered.
} Console;

static void deliver_keys(Console *console, bool at_once) {
    // The mode is set even if keys were being delivered, since the REPL's editor may have had the terminal meanwhile.
    if (!console->delivers_keys && (!at_once || tcgetattr(STDIN_FILENO, &console->line_mode) != 0)) return;
    struct termios mode = console->line_mode;
    if (at_once) {
        mode.c_lflag &= ~(ICANON | ECHO);
        mode.c_cc[VMIN] = 1;
        mode.c_cc[VTIME] = 0;
    }
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    console->delivers_keys = at_once;
}

static void open_console(void *state) { ((Console *)state)->output_is_terminal = isatty(STDOUT_FILENO); }
static void close_console(void *state) { deliver_keys(state, false); }

static const NativeState console_state = {sizeof(Console), open_console, close_console};

// A closed pipe ends the script quietly, as its signal would have done had it not been ignored.
static int take_error(FILE *stream) {
    if (!ferror_unlocked(stream)) return 0;
    if (errno == EPIPE) _exit(128 + SIGPIPE);
    clearerr_unlocked(stream);
    return errno ? errno : EIO;
}

static FILE *begin_write(int descriptor) {
    if (descriptor == STDOUT_FILENO) return stdout;
    fflush(stdout);
    return stderr;
}

static int end_write(const Console *console, FILE *stream) {
    if (console->output_is_terminal) fflush(stream);
    int error = take_error(stdout);
    return error ? error : take_error(stream);
}

static void write_utf8(FILE *stream, Chars text, bool ends_line) {
    enum { CHUNK_UNITS = 1024, MAX_UNIT_BYTES = 3 };
    uint8_t bytes[CHUNK_UNITS * MAX_UNIT_BYTES + 1];
    do {
        int32_t length = text.length <= CHUNK_UNITS ? text.length : CHUNK_UNITS - U16_IS_LEAD(text.at[CHUNK_UNITS - 1]);
        int64_t size = encoding_encode(CODE_PAGE_UTF8, chars_slice(text, 0, length), bytes, sizeof bytes);
        text = chars_from(text, length);
        if (text.length == 0 && ends_line) bytes[size++] = '\n';
        fwrite_unlocked(bytes, 1, size, stream);
    } while (text.length > 0);
}

void native_console_write_text(NativeCall *call) {
    Console *console = native_state(call, &console_state);
    FILE *stream = begin_write(call->arguments[0].i32);
    Chars text = chars_of(call->arguments[1].string);
    bool ends_line = call->arguments[2].i32;

    uint16_t *lead = &console->pending_lead[call->arguments[0].i32];
    if (*lead && (text.length || ends_line)) {
        bool is_completed = text.length && U16_IS_TRAIL(text.at[0]);
        write_utf8(stream, (Chars){(uint16_t[]){*lead, text.at[0]}, 1 + is_completed}, false);
        text = chars_from(text, is_completed);
        *lead = 0;
    }
    if (!ends_line && text.length && U16_IS_LEAD(text.at[text.length - 1])) *lead = text.at[--text.length];
    write_utf8(stream, text, ends_line);
    call->result->i32 = end_write(console, stream);
}

void native_console_write_bytes(NativeCall *call) {
    const Console *console = native_state(call, &console_state);
    FILE *stream = begin_write(call->arguments[0].i32);
    NativeSpan bytes = native_span(call, 1);
    if (bytes.length) fwrite_unlocked(bytes.data, 1, bytes.length, stream);
    call->result->i32 = end_write(console, stream);
}

void native_console_flush(NativeCall *call) {
    fflush(stdout);
    call->result->i32 = take_error(stdout);
}

void native_console_read_bytes(NativeCall *call) {
    NativeSpan buffer = native_span(call, 0);
    const VmPrompt *prompt = call->vm->options.prompt;
    ssize_t count = prompt ? (ssize_t)prompt->take_input(prompt->context, buffer.data, buffer.length)
                           : TEMP_FAILURE_RETRY(read(STDIN_FILENO, buffer.data, buffer.length));
    *(int32_t *)call->arguments[2].pointer = count;
    call->result->i32 = count < 0 ? errno : 0;
}

void native_console_error_text(NativeCall *call) {
    const char *text = strerror(call->arguments[0].i32);
    call->result->string = native_string_from_utf8(call, text, strlen(text));
}

void native_console_is_terminal(NativeCall *call) { call->result->i32 = isatty(call->arguments[0].i32); }

void native_console_has_input(NativeCall *call) {
    call->result->i32 = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

void native_console_deliver_keys(NativeCall *call) {
    deliver_keys(native_state(call, &console_state), call->arguments[0].i32);
}

void native_console_terminal_size(NativeCall *call) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    call->result->i32 = call->arguments[0].i32 ? size.ws_col : size.ws_row;
}

void native_console_divert_interrupts(NativeCall *call) {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, NULL);
    int descriptor = signalfd(-1, &interrupt, SFD_CLOEXEC);
    call->result->i32 = descriptor < 0 ? -errno : descriptor;
}
