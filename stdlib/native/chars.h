// Runs of UTF-16 units, and what the natives for text share. A run inside the heap is void after any allocation.
#pragma once

#include "stdlib/native/natives.h"

typedef struct {
    const uint16_t *at;
    int32_t length;
} Chars;

// A null string is an empty run.
static inline Chars chars_of(const String *string) {
    return string ? (Chars){string->characters, string->length} : (Chars){u"", 0};
}

// The span argument that starts at slot `index`. Even an empty run has an address, as memcpy and ICU require.
static inline Chars chars_argument(const NativeCall *call, int index) {
    NativeSpan span = native_span(call, index);
    return (Chars){span.length ? span.data : u"", span.length};
}

static inline Chars chars_slice(Chars text, int32_t start, int32_t length) { return (Chars){text.at + start, length}; }
static inline Chars chars_from(Chars text, int32_t start) { return chars_slice(text, start, text.length - start); }

static inline bool chars_start_with(Chars text, Chars prefix) {
    return prefix.length <= text.length && memcmp(text.at, prefix.at, prefix.length * sizeof *text.at) == 0;
}

// Returns the end of the copy, which may overlap the original.
static inline uint16_t *chars_copy(uint16_t *to, Chars text) {
    memmove(to, text.at, text.length * sizeof *to);
    return to + text.length;
}

// Returns -1 if it is absent. Four units are tried at once: subtracting one from each sets the top bit of the first
// zero.
static inline int32_t chars_find_unit(Chars text, uint16_t unit) {
    const uint64_t ones = 0x0001000100010001;
    int32_t at = 0;
    for (uint64_t word; text.length - at >= 4; at += 4) {
        memcpy(&word, text.at + at, sizeof word);
        word ^= unit * ones;
        uint64_t zeros = (word - ones) & ~word & ones << 15;
        if (zeros) return at + __builtin_ctzll(zeros) / 16;
    }
    for (; at < text.length; at++)
        if (text.at[at] == unit) return at;
    return -1;
}

// The first or the last place where `sought` occurs among elements of `width` bytes, or -1.
int32_t elements_find_sequence(NativeSpan items, NativeSpan sought, int width, bool last);

static inline int32_t chars_find(Chars text, Chars sought, bool last) {
    return elements_find_sequence((NativeSpan){(void *)text.at, text.length},
                                  (NativeSpan){(void *)sought.at, sought.length}, sizeof *text.at, last);
}

// Makes a new string the call's result, and returns its characters for the caller to fill; NULL if there is no room.
static inline uint16_t *return_new_string(NativeCall *call, int64_t length) {
    String *string = native_new_string(call, length);
    call->result->string = string;
    return string ? string->characters : NULL;
}

static inline bool is_ascii_digit(uint32_t unit) { return unit - '0' <= 9; }
static inline bool is_ascii_letter(uint32_t unit) { return (unit | 0x20) - 'a' < 26; }

// Returns -1 for what is not a hexadecimal digit.
static inline int hex_digit_value(uint32_t unit) {
    if (is_ascii_digit(unit)) return (int)(unit - '0');
    return (unit | 0x20) - 'a' < 6 ? (int)((unit | 0x20) - 'a' + 10) : -1;
}

// String.GetHashCode.
int32_t string_hash(NativeCall *call, const String *string);
