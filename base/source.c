#include "base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unicode/ustring.h>
#include <unistd.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD };

Source *source_add(SourceSet *set, const char *path, const char *text, size_t length) {
    // A gap of one lets the position just past a file's end still belong to it.
    const Source *last = set->files.count ? VECTOR_LAST(set->files) : NULL;
    Source *source = ARENA_NEW(set->arena, Source);
    *source = (Source){.path = path, .text = text, .length = length, .base = last ? last->base + last->length + 1 : 1};
    source->directives = ARENA_NEW(set->arena, Directives);
    VECTOR_PUSH(set->arena, &set->files, source);
    return source;
}

typedef VECTOR(char) Bytes;

static bool read_all(Arena *arena, int descriptor, Bytes *bytes) {
    for (;;) {
        if (bytes->count == bytes->capacity) {
            bytes->capacity = bytes->count ? 4 * bytes->count : 8 << 10;
            char *grown = arena_allocate(arena, bytes->capacity);
            bytes->items = bytes->count ? memcpy(grown, bytes->items, bytes->count) : grown;
        }
        ssize_t count = read(descriptor, bytes->items + bytes->count, bytes->capacity - bytes->count);
        if (count <= 0) return count == 0;
        bytes->count += (int)count;
        if (bytes->count > SOURCE_SIZE_LIMIT) {
            errno = EFBIG;
            return false;
        }
    }
}

static bool starts_with(Bytes bytes, const char *mark) {
    return (size_t)bytes.count >= strlen(mark) && memcmp(bytes.items, mark, strlen(mark)) == 0;
}

// Text goes by way of UTF-16 whatever its encoding, which replaces every malformed sequence.
static int decode(Bytes bytes, UChar *units) {
    if (starts_with(bytes, "\xFF\xFE")) {
        memcpy(units, bytes.items, bytes.count);
        return bytes.count / 2;
    }
    if (starts_with(bytes, "\xFE\xFF")) {
        swab(bytes.items, units, bytes.count);
        return bytes.count / 2;
    }
    int count = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8WithSub(units, bytes.count, &count, bytes.items, bytes.count, REPLACEMENT_CHARACTER, NULL, &status);
    return count;
}

Source *source_add_encoded(SourceSet *set, const char *path, const char *bytes, size_t size) {
    UChar *units = memory_resize(NULL, (size + 1) * sizeof(UChar));
    int count = decode((Bytes){.items = (char *)bytes, .count = (int)size}, units);
    int mark = count > 0 && units[0] == 0xFEFF, length = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strToUTF8WithSub(NULL, 0, &length, units + mark, count - mark, REPLACEMENT_CHARACTER, NULL, &status);
    char *text = arena_allocate(set->arena, (size_t)length + 1);
    status = U_ZERO_ERROR;
    u_strToUTF8WithSub(text, length, NULL, units + mark, count - mark, REPLACEMENT_CHARACTER, NULL, &status);
    free(units);
    return source_add(set, path, text, length);
}

Source *source_read(SourceSet *set, const char *path) {
    bool is_input = strcmp(path, "-") == 0;
    int descriptor = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return NULL;
    Arena scratch = {0};
    Bytes bytes = {0};
    Source *source = NULL;
    if (read_all(&scratch, descriptor, &bytes)) source = source_add_encoded(set, path, bytes.items, bytes.count);
    int error = errno;
    arena_free(&scratch);
    if (!is_input) close(descriptor);
    errno = error;
    return source;
}

Source *source_at(const SourceSet *set, uint32_t offset) {
    if (!offset) return NULL;
    int low = 0, high = set->files.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(set->files.items[middle]->base <= offset ? &low : &high) = middle;
    }
    return set->files.items[low];
}

int source_line_break(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    switch (bytes[0]) {
    case '\n': return 1;
    case '\r': return bytes[1] == '\n' ? 2 : 1;
    case 0xC2: return bytes[1] == 0x85 ? 2 : 0;                                           // U+0085
    case 0xE2: return bytes[1] == 0x80 && (bytes[2] == 0xA8 || bytes[2] == 0xA9) ? 3 : 0; // U+2028, U+2029
    default: return 0;
    }
}

static void find_lines(Arena *arena, Source *source) {
    VECTOR_PUSH(arena, &source->line_starts, 0);
    for (uint32_t i = 0; i < source->length;) {
        int length = source_line_break(source->text + i);
        i += length ? length : 1;
        if (length) VECTOR_PUSH(arena, &source->line_starts, i);
    }
}

static int line_index(const Source *source, uint32_t offset) {
    int low = 0, high = source->line_starts.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(source->line_starts.items[middle] <= offset ? &low : &high) = middle;
    }
    return low;
}

static int line_number(const Source *source, int index) {
    Renumbering latest = {0};
    VECTOR_EACH (renumbering, source->directives->renumberings)
        if (renumbering.offset < source->line_starts.items[index]) latest = renumbering;
    return latest.next_line ? latest.next_line + (index - line_index(source, latest.offset) - 1) : index + 1;
}

Position source_position(SourceSet *set, uint32_t offset) {
    Source *source = source_at(set, offset);
    if (!source) return (Position){0};
    if (!source->line_starts.count) find_lines(set->arena, source);
    int index = line_index(source, offset - source->base);
    Position position = {source, line_number(source, index), 1, source->text + source->line_starts.items[index]};
    for (const char *text = position.line_text; text < source->text + (offset - source->base); text++)
        if (!U8_IS_TRAIL(*text)) position.column += U8_COUNT_TRAIL_BYTES_UNSAFE(*text) == 3 ? 2 : 1;
    return position;
}

bool source_defines(const Source *source, const char *symbol) {
    VECTOR_EACH (definition, source->directives->definitions)
        if (strcmp(definition, symbol) == 0) return true;
    return false;
}

const char *source_text(SourceSet *set, Span span) {
    const Source *source = source_at(set, span.start);
    if (!source) return "";
    return arena_format(set->arena, "%.*s", (int)(span.end - span.start), source->text + (span.start - source->base));
}
