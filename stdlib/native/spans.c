// Searching and reordering spans whose elements are equal exactly when their bytes are.
#include "stdlib/native/chars.h"

enum { SCAN_LAST = 1, SCAN_EXCEPT = 2 }; // As MemoryExtensions.Scan.

// Up to this size, trying a sequence at every place is cheaper than preparing memmem's linear search.
enum { SHORT_SEQUENCE_BYTES = 32 };

// Inlined with a constant width, so that the comparison becomes one instruction.
static inline __attribute__((always_inline)) int32_t find_any(NativeSpan items, NativeSpan values, size_t width,
                                                              int scan) {
    for (int32_t step = 0; step < items.length; step++) {
        int32_t at = scan & SCAN_LAST ? items.length - 1 - step : step;
        bool listed = false;
        for (int32_t i = 0; i < values.length; i++)
            listed |= memcmp((char *)items.data + at * width, (char *)values.data + i * width, width) == 0;
        if (listed != ((scan & SCAN_EXCEPT) != 0)) return at;
    }
    return -1;
}

void native_span_find(NativeCall *call) {
    NativeSpan items = native_span(call, 0), values = native_span(call, 2);
    int width = call->arguments[4].i32, scan = call->arguments[5].i32;
    call->result->i32 = width == 1   ? find_any(items, values, 1, scan)
                        : width == 2 ? find_any(items, values, 2, scan)
                        : width == 4 ? find_any(items, values, 4, scan)
                                     : find_any(items, values, width, scan);
}

static int32_t find_short_sequence(NativeSpan items, NativeSpan sought, size_t width, bool last) {
    const char *bytes = items.data, *sought_bytes = sought.data;
    int32_t final = items.length - sought.length;
    for (int32_t step = 0; step <= final; step++) {
        int32_t at = last ? final - step : step;
        if (bytes[at * width] == *sought_bytes && memcmp(bytes + at * width, sought_bytes, sought.length * width) == 0)
            return at;
    }
    return -1;
}

static int32_t find_long_sequence(NativeSpan items, NativeSpan sought, size_t width) {
    const char *start = items.data, *end = start + items.length * width;
    for (const char *at = start; (at = memmem(at, end - at, sought.data, sought.length * width)); at++)
        if ((at - start) % width == 0) return (at - start) / width;
    return -1;
}

static void reverse(NativeSpan items, size_t width) {
    char *left = items.data;
    for (int32_t remaining = items.length; remaining > 1; remaining -= 2, left += width) {
        char *right = left + (remaining - 1) * width;
        for (size_t i = 0; i < width; i++) {
            char kept = left[i];
            left[i] = right[i];
            right[i] = kept;
        }
    }
}

static NativeSpan reversed_copy(NativeSpan items, size_t width) {
    NativeSpan copy = {memcpy(memory_resize(NULL, items.length * width), items.data, items.length * width),
                       items.length};
    reverse(copy, width);
    return copy;
}

int32_t elements_find_sequence(NativeSpan items, NativeSpan sought, int width, bool last) {
    if (sought.length == 0) return last ? items.length : 0;
    if (sought.length > items.length) return -1;
    if (sought.length <= SHORT_SEQUENCE_BYTES / width) return find_short_sequence(items, sought, width, last);
    if (!last) return find_long_sequence(items, sought, width);

    NativeSpan reversed_items = reversed_copy(items, width), reversed_sought = reversed_copy(sought, width);
    int32_t from_end = find_long_sequence(reversed_items, reversed_sought, width);
    free(reversed_items.data);
    free(reversed_sought.data);
    return from_end < 0 ? -1 : items.length - sought.length - from_end;
}

void native_span_find_sequence(NativeCall *call) {
    call->result->i32 = elements_find_sequence(native_span(call, 0), native_span(call, 2), call->arguments[4].i32,
                                               call->arguments[5].i32);
}

void native_span_common_prefix(NativeCall *call) {
    const char *left = call->arguments[0].pointer, *right = call->arguments[1].pointer;
    size_t width = call->arguments[3].i32, size = call->arguments[2].i32 * width, same = 0;
    while (same + sizeof(uint64_t) <= size && memcmp(left + same, right + same, sizeof(uint64_t)) == 0)
        same += sizeof(uint64_t);
    while (same < size && left[same] == right[same]) same++;
    call->result->i32 = same / width;
}

void native_span_reverse(NativeCall *call) { reverse(native_span(call, 0), call->arguments[2].i32); }

void native_buffer_first_byte(NativeCall *call) { call->result->pointer = array_elements(call->arguments[0].array); }
