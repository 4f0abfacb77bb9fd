// Standard input, read ahead. Whether a line ends an entry can depend on the next one, if that has arrived already;
// and what has been read ahead must still reach a script that calls `Console.ReadLine`. A zeroed `Input` is ready.
#pragma once

#include "base/vector.h"

#include <signal.h>

typedef struct {
    Arena arena;
    VECTOR(char) bytes;
    int taken;
    volatile sig_atomic_t interrupts; // How often Ctrl-C has been pressed. Until this is cleared, no wait begins.
} Input;

typedef enum { INPUT_ARRIVED, INPUT_ENDED, INPUT_TIMED_OUT, INPUT_SIGNALLED } InputEvent;

enum { INPUT_FOR_EVER = -1 };

// Waits for more bytes, and keeps them.
InputEvent input_await(Input *input, int milliseconds);

static inline int input_count(const Input *input) { return input->bytes.count - input->taken; }
static inline const char *input_bytes(const Input *input) { return input->bytes.items + input->taken; }
static inline void input_skip(Input *input, int count) { input->taken += count; }

// The length of the line that starts `offset` bytes ahead, with its line break if that has arrived.
int input_line_length(const Input *input, int offset);

// Takes at most one line, so that the rest stays for the prompt. Returns 0 at the end of the input.
size_t input_take(Input *input, char *bytes, size_t size);
