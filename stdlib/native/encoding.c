#include "stdlib/native/encoding.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

enum { REPLACEMENT = 0xFFFD, MAX_CODE_POINT = 0x10FFFF, MAX_CHARACTER_SIZE = 4 };

// What reading yields instead of a code point: bytes that are wrong, or that might be right if more followed.
enum { INVALID = -1, INCOMPLETE = -2 };

static int unit_size(CodePage page) {
    if (page == CODE_PAGE_UTF16 || page == CODE_PAGE_UTF16_BIG_ENDIAN) return 2;
    return page == CODE_PAGE_UTF32 || page == CODE_PAGE_UTF32_BIG_ENDIAN ? 4 : 1;
}

// How far byte `index` of a unit is shifted within its value.
static int byte_shift(CodePage page, int index) {
    bool big_endian = page == CODE_PAGE_UTF16_BIG_ENDIAN || page == CODE_PAGE_UTF32_BIG_ENDIAN;
    return 8 * (big_endian ? unit_size(page) - 1 - index : index);
}

static int write_unit(CodePage page, uint8_t *to, uint32_t unit) {
    for (int i = 0; i < unit_size(page); i++) to[i] = unit >> byte_shift(page, i);
    return unit_size(page);
}

// Returns the size. A single-byte code page has a '?' for each UTF-16 unit that it lacks.
static int write_character(CodePage page, uint8_t *to, uint32_t code_point) {
    int size = 0;
    if (page == CODE_PAGE_UTF8) {
        U8_APPEND_UNSAFE(to, size, code_point);
    } else if (unit_size(page) == 1 && code_point > (page == CODE_PAGE_ASCII ? 0x7F : 0xFF)) {
        while (size < U16_LENGTH(code_point)) to[size++] = '?';
    } else if (unit_size(page) == 2 && U16_LENGTH(code_point) == 2) {
        size = write_unit(page, to, U16_LEAD(code_point));
        size += write_unit(page, to + size, U16_TRAIL(code_point));
    } else {
        size = write_unit(page, to, code_point);
    }
    return size;
}

int64_t encoding_encode(CodePage page, Chars text, uint8_t *bytes, int64_t capacity) {
    bool keeps_ascii = unit_size(page) == 1;
    int64_t size = 0;
    for (int32_t i = 0; i < text.length;) {
        if (keeps_ascii && text.at[i] < 0x80) {
            if (size < capacity) bytes[size] = text.at[i];
            size++;
            i++;
            continue;
        }
        uint32_t code_point;
        uint8_t character[MAX_CHARACTER_SIZE];
        U16_NEXT_OR_FFFD(text.at, i, text.length, code_point);
        int character_size = write_character(page, character, code_point);
        if (size + character_size <= capacity) memcpy(bytes + size, character, character_size);
        size += character_size;
    }
    return size;
}

void native_encoding_encode(NativeCall *call) {
    NativeSpan bytes = native_span(call, 3);
    int64_t size = encoding_encode(call->arguments[0].i32, chars_argument(call, 1), bytes.data, bytes.length);
    if (size > ARRAY_MAX_LENGTH) native_fail(call, FAULT_OUT_OF_MEMORY);
    call->result->i32 = size;
}

typedef struct {
    CodePage page;
    const uint8_t *bytes;
    int32_t position, size;
} Reader;

static Reader reader_of(const NativeCall *call) {
    return (Reader){call->arguments[0].i32, native_span(call, 1).data, 0, native_span(call, 1).length};
}

static int64_t read_unit(Reader *reader) {
    if (reader->size - reader->position < unit_size(reader->page)) {
        reader->position = reader->size;
        return INCOMPLETE;
    }
    uint32_t unit = 0;
    for (int i = 0; i < unit_size(reader->page); i++)
        unit |= (uint32_t)reader->bytes[reader->position++] << byte_shift(reader->page, i);
    return unit;
}

static int32_t read_character(Reader *reader) {
    if (reader->page == CODE_PAGE_UTF8) {
        bool is_lead = U8_IS_LEAD(reader->bytes[reader->position]);
        int32_t code_point;
        U8_NEXT(reader->bytes, reader->position, reader->size, code_point);
        return code_point >= 0 ? code_point : is_lead && reader->position == reader->size ? INCOMPLETE : INVALID;
    }
    int64_t unit = read_unit(reader);
    if (unit_size(reader->page) == 2 && U_IS_LEAD(unit)) {
        int32_t after_lead = reader->position;
        int64_t trail = read_unit(reader);
        if (trail == INCOMPLETE) return INCOMPLETE;
        if (U_IS_TRAIL(trail)) return U16_GET_SUPPLEMENTARY(unit, trail);
        reader->position = after_lead;
    }
    return U_IS_SURROGATE(unit) || unit > (reader->page == CODE_PAGE_ASCII ? 0x7F : MAX_CODE_POINT) ? INVALID : unit;
}

// The number of ASCII bytes that come next, counted a word at a time where it can be.
static int32_t ascii_run(const Reader *reader) {
    int32_t end = reader->position;
    for (uint64_t word; reader->size - end >= (int)sizeof word; end += sizeof word) {
        memcpy(&word, reader->bytes + end, sizeof word);
        if (word & 0x8080808080808080) break;
    }
    while (end < reader->size && reader->bytes[end] < 0x80) end++;
    return end - reader->position;
}

void native_encoding_decode(NativeCall *call) {
    Reader reader = reader_of(call);
    uint16_t *to = native_span(call, 3).data;
    int32_t capacity = native_span(call, 3).length, length = 0;
    while (reader.position < reader.size) {
        int32_t run = unit_size(reader.page) == 1 ? ascii_run(&reader) : 0;
        for (int32_t i = 0; i < run && i < capacity - length; i++) to[length + i] = reader.bytes[reader.position + i];
        reader.position += run;
        length += run;
        if (run) continue;

        int32_t code_point = read_character(&reader);
        if (code_point < 0) code_point = reader.page == CODE_PAGE_ASCII ? '?' : REPLACEMENT;
        if (U16_LENGTH(code_point) <= capacity - length)
            U16_APPEND_UNSAFE(to, length, code_point);
        else
            length += U16_LENGTH(code_point);
    }
    call->result->i32 = length;
}

void native_encoding_find_invalid(NativeCall *call) {
    call->result->i32 = -1;
    for (Reader reader = reader_of(call); reader.position < reader.size;) {
        int32_t start = reader.position;
        if (read_character(&reader) >= 0) continue;
        *(int32_t *)call->arguments[3].pointer = reader.position - start;
        call->result->i32 = start;
        return;
    }
}

void native_encoding_incomplete_tail(NativeCall *call) {
    Reader reader = reader_of(call);
    if (reader.size > MAX_CHARACTER_SIZE)
        reader.position = (reader.size - MAX_CHARACTER_SIZE) & -unit_size(reader.page);
    call->result->i32 = 0;
    while (reader.position < reader.size) {
        int32_t start = reader.position;
        if (read_character(&reader) == INCOMPLETE) call->result->i32 = reader.size - start;
    }
}
