#include "cli/repl/input.h"

#include <poll.h>
#include <unistd.h>

enum { CHUNK_SIZE = 4096 };

// Ctrl-C is held until the wait begins, so that it cannot slip in between the test and the wait.
static int poll_unless_interrupted(const Input *input, int milliseconds) {
    sigset_t held, usual;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigprocmask(SIG_BLOCK, &held, &usual);
    struct pollfd descriptor = {.fd = STDIN_FILENO, .events = POLLIN};
    struct timespec timeout = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    int ready =
        input->interrupts ? -1 : ppoll(&descriptor, 1, milliseconds == INPUT_FOR_EVER ? NULL : &timeout, &usual);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return ready;
}

InputEvent input_await(Input *input, int milliseconds) {
    int ready = poll_unless_interrupted(input, milliseconds);
    if (ready <= 0) return ready ? INPUT_SIGNALLED : INPUT_TIMED_OUT;
    char chunk[CHUNK_SIZE];
    ssize_t count = read(STDIN_FILENO, chunk, sizeof chunk);
    if (!input_count(input)) input->bytes.count = input->taken = 0;
    for (ssize_t i = 0; i < count; i++) VECTOR_PUSH(&input->arena, &input->bytes, chunk[i]);
    return count > 0 ? INPUT_ARRIVED : INPUT_ENDED;
}

int input_line_length(const Input *input, int offset) {
    int count = input_count(input) - offset;
    const char *end = count ? memchr(input_bytes(input) + offset, '\n', count) : NULL;
    return end ? (int)(end - input_bytes(input)) - offset + 1 : count;
}

size_t input_take(Input *input, char *bytes, size_t size) {
    if (!input_count(input)) input_await(input, INPUT_FOR_EVER);
    size_t length = input_line_length(input, 0);
    if (length > size) length = size;
    if (length) memcpy(bytes, input_bytes(input), length);
    input_skip(input, (int)length);
    return length;
}
