#include "cli/repl/clusters.h"

#include <ctype.h>
#include <unicode/utf8.h>

#define ZERO_WIDTH_JOINER "\xE2\x80\x8D"

// Private use, which is narrow, and Tangut, which is wide and rare.
static const wchar_t first_stand_ins[] = {0x100000, 0x17000};
enum { STAND_IN_COUNT = 6000 };

typedef struct {
    char bytes[U8_MAX_LENGTH + 1];
} Encoded;

static Encoded encode(wchar_t character) {
    Encoded encoded = {0};
    int length = 0;
    U8_APPEND_UNSAFE(encoded.bytes, length, character);
    return encoded;
}

static wchar_t decode(const char **text) {
    int length = 0;
    UChar32 character;
    U8_NEXT_OR_FFFD(*text, length, -1, character);
    *text += length;
    return character;
}

static bool is_in_range(wchar_t character, int range, int count) {
    return character >= first_stand_ins[range] && character < first_stand_ins[range] + count;
}

// NULL unless it is a stand-in.
static Name spelling_of(const Clusters *clusters, wchar_t character) {
    for (int i = 0; i < COUNT_OF(first_stand_ins); i++)
        if (is_in_range(character, i, clusters->by_width[i].count))
            return clusters->by_width[i].items[character - first_stand_ins[i]];
    return NULL;
}

// A cluster is as wide as its first character.
static wchar_t stand_in(Clusters *clusters, wchar_t first, const char *text) {
    bool is_wide = wcwidth(first) == 2;
    ClusterList *list = &clusters->by_width[is_wide];
    Name spelling = name_of(clusters->names, text);
    int index = 0;
    while (index < list->count && list->items[index] != spelling) index++;
    if (index == STAND_IN_COUNT) return first;
    if (index == list->count) VECTOR_PUSH(clusters->names->arena, list, spelling);
    return first_stand_ins[is_wide] + index;
}

bool clusters_extends(const Clusters *clusters, wchar_t previous, wchar_t next) {
    if (previous < ' ' || isascii(next)) return false;
    Name spelling = spelling_of(clusters, previous);
    const char *last = spelling ? spelling + strlen(spelling) - strlen(ZERO_WIDTH_JOINER) : "";
    return wcwidth(next) == 0 || (wcwidth(previous) == 2 && strcmp(last, ZERO_WIDTH_JOINER) == 0);
}

wchar_t clusters_join(Clusters *clusters, wchar_t previous, wchar_t next) {
    Encoded first = encode(previous), second = encode(next);
    const char *start = spelling_of(clusters, previous) ?: first.bytes;
    return stand_in(clusters, previous, arena_format(clusters->names->arena, "%s%s", start, second.bytes));
}

wchar_t clusters_admit(Clusters *clusters, wchar_t character) {
    Encoded encoded = encode(character);
    bool is_taken = is_in_range(character, 0, STAND_IN_COUNT) || is_in_range(character, 1, STAND_IN_COUNT);
    return is_taken ? stand_in(clusters, character, encoded.bytes) : character;
}

char *clusters_fold(Clusters *clusters, Arena *arena, const char *text) {
    char *folded = arena_allocate(arena, U8_MAX_LENGTH * strlen(text) + 1), *end = folded;
    while (*text) {
        wchar_t cluster = clusters_admit(clusters, decode(&text));
        for (const char *rest = text; *rest; text = rest) {
            wchar_t next = decode(&rest);
            if (!clusters_extends(clusters, cluster, next)) break;
            cluster = clusters_join(clusters, cluster, next);
        }
        Encoded encoded = encode(cluster);
        end = stpcpy(end, encoded.bytes);
    }
    return folded;
}

char *clusters_unfold(const Clusters *clusters, Arena *arena, const char *text) {
    VECTOR(char) unfolded = {0};
    while (*text) {
        wchar_t character = decode(&text);
        Encoded encoded = encode(character);
        for (const char *byte = spelling_of(clusters, character) ?: encoded.bytes; *byte; byte++)
            VECTOR_PUSH(arena, &unfolded, *byte);
    }
    VECTOR_PUSH(arena, &unfolded, 0);
    return unfolded.items;
}
