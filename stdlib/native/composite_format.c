// Reads a format string such as "{0,8:F2} and {{braces}}", one run of text and one item at a time.
#include "stdlib/native/chars.h"

typedef enum { ITEM, BRACE, END, ENDS_EARLY, NO_DIGIT, LONE_CLOSING_BRACE } Outcome; // As CompositeFormatter.Outcome.

// The fields of CompositeFormatter.
typedef struct {
    int32_t position;
    int32_t text_length;
    int32_t index, width;
    int32_t format_start, format_length;
} Cursor;

enum { NUMBER_LIMIT = 1000000 };

// At the end, this is the string's terminator.
static uint16_t current(Chars format, const Cursor *cursor) { return format.at[cursor->position]; }

static bool take(Chars format, Cursor *cursor, uint16_t unit) {
    bool is_there = current(format, cursor) == unit;
    cursor->position += is_there;
    return is_there;
}

// Returns how far it moved.
static int32_t skip_to_brace(Chars format, Cursor *cursor) {
    int32_t start = cursor->position;
    while (cursor->position < format.length && current(format, cursor) != '{' && current(format, cursor) != '}')
        cursor->position++;
    return cursor->position - start;
}

static bool read_number(Chars format, Cursor *cursor, int32_t *number) {
    if (!is_ascii_digit(current(format, cursor))) return false;
    for (*number = 0; is_ascii_digit(current(format, cursor)) && *number < NUMBER_LIMIT; cursor->position++)
        *number = *number * 10 + current(format, cursor) - '0';
    while (take(format, cursor, ' ')) continue;
    return true;
}

static Outcome read_item(Chars format, Cursor *cursor) {
    cursor->width = cursor->format_length = 0;
    if (!read_number(format, cursor, &cursor->index)) return NO_DIGIT;
    if (take(format, cursor, ',')) {
        while (take(format, cursor, ' ')) continue;
        bool is_negative = take(format, cursor, '-');
        if (!read_number(format, cursor, &cursor->width)) return NO_DIGIT;
        if (is_negative) cursor->width = -cursor->width;
    }
    if (take(format, cursor, ':')) {
        cursor->format_start = cursor->position;
        cursor->format_length = skip_to_brace(format, cursor);
    }
    return take(format, cursor, '}') ? ITEM : ENDS_EARLY;
}

static Outcome read_step(Chars format, Cursor *cursor) {
    cursor->text_length = skip_to_brace(format, cursor);
    if (cursor->position == format.length) return END;
    uint16_t brace = format.at[cursor->position++];
    if (take(format, cursor, brace)) {
        cursor->text_length++;
        return BRACE;
    }
    Outcome outcome = brace == '{' ? read_item(format, cursor) : LONE_CLOSING_BRACE;
    return outcome != ITEM && cursor->position == format.length ? ENDS_EARLY : outcome;
}

void native_composite_format_read(NativeCall *call) {
    call->result->i32 = read_step(chars_of(call->arguments[1].string), call->arguments[0].pointer);
}
