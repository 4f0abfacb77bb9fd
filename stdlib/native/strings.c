// The natives that make strings. Each measures its result, allocates it, and only then reads its arguments again.
#include "stdlib/native/number.h"
#include "stdlib/native/unicode.h"

static Chars string_argument(const NativeCall *call, int index) { return chars_of(call->arguments[index].string); }

static void return_this(NativeCall *call) { call->result->string = call->arguments[0].string; }

// Returns a part of `this`, which is itself if the part is all of it.
static void return_part(NativeCall *call, int32_t start, int32_t length) {
    if (length == call->arguments[0].string->length) return return_this(call);
    uint16_t *to = return_new_string(call, length);
    if (to) chars_copy(to, chars_slice(string_argument(call, 0), start, length));
}

void native_string_repeat(NativeCall *call) {
    int32_t count = call->arguments[1].i32;
    uint16_t unit = call->arguments[0].i32, *to = return_new_string(call, count);
    for (int32_t i = 0; to && i < count; i++) to[i] = unit;
}

void native_string_from_chars(NativeCall *call) {
    uint16_t *to = return_new_string(call, chars_argument(call, 0).length);
    if (to) chars_copy(to, chars_argument(call, 0));
}

void native_string_slice(NativeCall *call) {
    uint32_t start = call->arguments[1].u32, length = call->arguments[2].u32;
    if ((uint64_t)start + length <= (uint64_t)call->arguments[0].string->length)
        return_part(call, start, length);
    else
        call->result->string = NULL;
}

void native_string_find_character(NativeCall *call) {
    call->result->i32 = chars_find_unit(string_argument(call, 0), call->arguments[1].i32);
}

void native_string_find_literal(NativeCall *call) {
    Chars text = string_argument(call, 0);
    call->result->string = vm_find_literal(call->vm, text.at, text.length);
}

// Joining

static inline void join_arguments(NativeCall *call, int count) {
    int64_t length = 0;
    for (int i = 0; i < count; i++) length += string_argument(call, i).length;
    for (int i = 0; i < count && length; i++) {
        call->result->string = call->arguments[i].string;
        if (string_argument(call, i).length == length) return;
    }
    uint16_t *to = return_new_string(call, length);
    for (int i = 0; to && i < count; i++) to = chars_copy(to, string_argument(call, i));
}

void native_string_join_two(NativeCall *call) { join_arguments(call, 2); }
void native_string_join_three(NativeCall *call) { join_arguments(call, 3); }
void native_string_join_four(NativeCall *call) { join_arguments(call, 4); }

void native_string_join_spans(NativeCall *call) {
    enum { SLOTS = 8 };
    int64_t length = 0;
    for (int slot = 0; slot < SLOTS; slot += 2) length += chars_argument(call, slot).length;
    uint16_t *to = return_new_string(call, length);
    for (int slot = 0; to && slot < SLOTS; slot += 2) to = chars_copy(to, chars_argument(call, slot));
}

void native_string_join_all(NativeCall *call) {
    int32_t count = native_span(call, 1).length;
    String **parts = native_span(call, 1).data;
    if (count == 1 && parts[0]) {
        call->result->string = parts[0];
        return;
    }
    int64_t length = count ? (int64_t)string_argument(call, 0).length * (count - 1) : 0;
    for (int32_t i = 0; i < count; i++) length += chars_of(parts[i]).length;
    uint16_t *to = return_new_string(call, length);
    parts = native_span(call, 1).data;
    for (int32_t i = 0; to && i < count; i++) {
        if (i > 0) to = chars_copy(to, string_argument(call, 0));
        to = chars_copy(to, chars_of(parts[i]));
    }
}

// Replacing

void native_string_with_character(NativeCall *call) {
    uint16_t old = call->arguments[1].i32, replacement = call->arguments[2].i32;
    if (old == replacement || chars_find_unit(string_argument(call, 0), old) < 0) return return_this(call);
    uint16_t *to = return_new_string(call, string_argument(call, 0).length);
    Chars text = string_argument(call, 0);
    for (int32_t i = 0; to && i < text.length; i++) to[i] = text.at[i] == old ? replacement : text.at[i];
}

// Writes the result too, unless `to` is NULL.
static int64_t count_replacements(const NativeCall *call, uint16_t *to) {
    Chars rest = string_argument(call, 0), old = string_argument(call, 1), replacement = string_argument(call, 2);
    int64_t count = 0;
    for (int32_t at; (at = chars_find(rest, old, false)) >= 0; count++) {
        if (to) to = chars_copy(chars_copy(to, chars_slice(rest, 0, at)), replacement);
        rest = chars_from(rest, at + old.length);
    }
    if (to) chars_copy(to, rest);
    return count;
}

void native_string_with_text(NativeCall *call) {
    int64_t count = count_replacements(call, NULL);
    if (count == 0) return return_this(call);
    int64_t growth = string_argument(call, 2).length - string_argument(call, 1).length;
    uint16_t *to = return_new_string(call, string_argument(call, 0).length + count * growth);
    if (to) count_replacements(call, to);
}

void native_string_with_case(NativeCall *call) {
    bool upper = call->arguments[1].i32;
    if (unicode_has_case(string_argument(call, 0), upper)) return return_this(call);
    uint16_t *to = return_new_string(call, string_argument(call, 0).length);
    if (to) unicode_copy_with_case(to, string_argument(call, 0), upper);
}

// Trimming and splitting, for both of which an empty set of characters means white space

static inline bool is_in_set(uint16_t unit, Chars set) {
    return set.length ? chars_find_unit(set, unit) >= 0 : unicode_is_white_space(unit);
}

static int32_t trimmed_at_start(Chars text, Chars set) {
    int32_t count = 0;
    while (count < text.length && is_in_set(text.at[count], set)) count++;
    return count;
}

static int32_t trimmed_at_end(Chars text, Chars set) {
    int32_t count = 0;
    while (count < text.length && is_in_set(text.at[text.length - 1 - count], set)) count++;
    return count;
}

void native_span_trimmed_at_start(NativeCall *call) {
    call->result->i32 = trimmed_at_start(chars_argument(call, 0), chars_argument(call, 2));
}

void native_span_trimmed_at_end(NativeCall *call) {
    call->result->i32 = trimmed_at_end(chars_argument(call, 0), chars_argument(call, 2));
}

void native_string_trimmed(NativeCall *call) {
    Chars text = string_argument(call, 0), set = chars_argument(call, 1);
    int32_t start = call->arguments[3].i32 ? trimmed_at_start(text, set) : 0;
    int32_t at_end = call->arguments[4].i32 ? trimmed_at_end(chars_from(text, start), set) : 0;
    return_part(call, start, text.length - start - at_end);
}

// The slots of String.SplitAt.
enum { SPLIT_TEXT, SPLIT_SET, SPLIT_STRINGS = 3, SPLIT_LIMIT, SPLIT_OPTIONS, SPLIT_TYPE, SPLIT_ROOT };

enum { REMOVE_EMPTY_ENTRIES = 1, TRIM_ENTRIES = 2 }; // As StringSplitOptions.

typedef struct {
    int32_t start, length;
} Part;

// The first separator in `rest`, or else an empty part at its end.
static Part next_of_many_separators(const NativeCall *call, Chars rest) {
    Chars set = chars_argument(call, SPLIT_SET);
    const Slot *strings = &call->arguments[SPLIT_STRINGS];
    if (!strings->object) {
        int32_t at = 0;
        while (at < rest.length && !is_in_set(rest.at[at], set)) at++;
        return (Part){at, at < rest.length};
    }
    if (strings->object->table->is.kind == TABLE_STRING) {
        int32_t at = strings->string->length ? chars_find(rest, chars_of(strings->string), false) : -1;
        return at >= 0 ? (Part){at, strings->string->length} : (Part){rest.length, 0};
    }
    String **choices = array_elements(strings->array);
    for (int32_t at = 0; at < rest.length; at++)
        for (int32_t i = 0; i < strings->array->length; i++) {
            Chars choice = chars_of(choices[i]);
            if (choice.length && choice.at[0] == rest.at[at] && chars_start_with(chars_from(rest, at), choice))
                return (Part){at, choice.length};
        }
    return (Part){rest.length, 0};
}

static inline Part next_separator(const NativeCall *call, Chars rest) {
    Chars set = chars_argument(call, SPLIT_SET);
    if (set.length != 1) return next_of_many_separators(call, rest);
    int32_t at = chars_find_unit(rest, set.at[0]);
    return at >= 0 ? (Part){at, 1} : (Part){rest.length, 0};
}

static Part trimmed_part(Chars text, Part part) {
    Chars white_space = {0};
    int32_t skipped = trimmed_at_start(chars_slice(text, part.start, part.length), white_space);
    part = (Part){part.start + skipped, part.length - skipped};
    return (Part){part.start, part.length - trimmed_at_end(chars_slice(text, part.start, part.length), white_space)};
}

// Finds part number `index`, which starts at `*position` or later, and moves on. False if there is none.
static inline bool next_part(const NativeCall *call, int32_t index, int32_t *position, Part *part) {
    Chars text = string_argument(call, SPLIT_TEXT);
    int32_t limit = call->arguments[SPLIT_LIMIT].i32, options = call->arguments[SPLIT_OPTIONS].i32;
    while (index < limit && *position <= text.length) {
        int32_t start = *position;
        Part separator = limit > 1 ? next_separator(call, chars_from(text, start)) : (Part){text.length, 0};
        *position = start + separator.start + (separator.length ? separator.length : 1);
        *part = (Part){start, separator.start};
        if (options & TRIM_ENTRIES) *part = trimmed_part(text, *part);
        if (part->length == 0 && (options & REMOVE_EMPTY_ENTRIES)) continue;
        if (index == limit - 1) {
            *part = (Part){start, text.length - start};
            if (options & TRIM_ENTRIES) *part = trimmed_part(text, *part);
        }
        return true;
    }
    return false;
}

void native_string_split(NativeCall *call) {
    Slot *arguments = call->arguments;
    call->result->array = NULL;
    if (arguments[SPLIT_LIMIT].i32 < 0 || (arguments[SPLIT_OPTIONS].i32 & ~(REMOVE_EMPTY_ENTRIES | TRIM_ENTRIES)))
        return;

    // The first parts are remembered while all are counted, so that most texts are read only once.
    enum { REMEMBERED = 64 };
    Part parts[REMEMBERED], part = {0};
    int32_t count = 0, resume_at = 0;
    for (int32_t position = 0; next_part(call, count, &position, &part); count++) {
        if (count >= REMEMBERED) continue;
        parts[count] = part;
        resume_at = position;
    }
    arguments[SPLIT_ROOT].array = native_new_array(call, arguments[SPLIT_TYPE].pointer, count);
    if (!arguments[SPLIT_ROOT].array) return;

    for (int32_t i = 0; i < count; i++) {
        if (i < REMEMBERED)
            part = parts[i];
        else
            next_part(call, i, &resume_at, &part);
        return_part(call, part.start, part.length);
        if (!call->result->string) return;
        native_store(call, (String **)arguments[SPLIT_ROOT].array->data + i, call->result->string);
    }
    call->result->array = arguments[SPLIT_ROOT].array;
}

void native_stream_reader_take_line(NativeCall *call) {
    const uint16_t *units = (uint16_t *)call->arguments[0].array->data;
    int32_t *position = call->arguments[1].pointer;
    int32_t start = *position, end = call->arguments[2].i32, at = start;
    while (at < end && units[at] != '\n' && units[at] != '\r') at++;
    call->result->string = NULL;
    if (at >= end || (units[at] == '\r' && at + 1 == end)) return;
    *position = at + (units[at] == '\r' && units[at + 1] == '\n' ? 2 : 1);

    uint16_t *to = return_new_string(call, at - start);
    if (to) chars_copy(to, (Chars){(uint16_t *)call->arguments[0].array->data + start, at - start});
}

// System.Text.TextBuffer

typedef struct {
    Array *chars;
    int32_t length;
} TextBuffer;

static inline __attribute__((always_inline)) void try_append(NativeCall *call, Chars text) {
    TextBuffer *buffer = call->arguments[0].pointer;
    bool fits = buffer->chars && text.length <= buffer->chars->length - buffer->length;
    call->result->i32 = fits;
    if (!fits) return;
    chars_copy((uint16_t *)buffer->chars->data + buffer->length, text);
    buffer->length += text.length;
}

void native_text_buffer_append_character(NativeCall *call) {
    uint16_t unit = call->arguments[1].i32;
    try_append(call, (Chars){&unit, 1});
}

void native_text_buffer_append_string(NativeCall *call) { try_append(call, string_argument(call, 1)); }
void native_text_buffer_append_span(NativeCall *call) { try_append(call, chars_argument(call, 1)); }

void native_text_buffer_append_part(NativeCall *call) {
    try_append(call, chars_slice(string_argument(call, 1), call->arguments[2].i32, call->arguments[3].i32));
}

void native_text_buffer_append_integer(NativeCall *call) {
    IntegerText room;
    try_append(call, integer_text(&room, call->arguments[1].u64, true));
}

void native_text_buffer_copy(NativeCall *call) {
    const TextBuffer *buffer = call->arguments[0].pointer;
    uint16_t *to = return_new_string(call, buffer->length);
    buffer = call->arguments[0].pointer;
    if (to && buffer->length) chars_copy(to, (Chars){(uint16_t *)buffer->chars->data, buffer->length});
}
