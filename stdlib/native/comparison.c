// Comparing, searching and hashing text: by code unit, by code unit ignoring case, or as the invariant culture does,
// which is by ICU's root collation.
#include "stdlib/native/unicode.h"

#include <sys/random.h>
#include <unicode/ubrk.h>
#include <unicode/ucol.h>
#include <unicode/usearch.h>
#include <unicode/utf16.h>

// As CompareOptions.
enum {
    IGNORE_CASE = 1,
    IGNORE_NON_SPACE = 2,
    IGNORE_SYMBOLS = 4,
    NUMERIC_ORDERING = 32,
    ORDINAL_IGNORE_CASE = 0x10000000,
    ORDINAL = 0x40000000,
};

// The collator

typedef struct {
    UCollator *collator;
    int options; // What it is set to.
} Collation;

static void open_collation(void *state) {
    UErrorCode status = U_ZERO_ERROR;
    ((Collation *)state)->collator = ucol_open("", &status);
    if (U_FAILURE(status)) UNREACHABLE();
}

static void close_collation(void *state) { ucol_close(((Collation *)state)->collator); }

static const NativeState collation_state = {sizeof(Collation), open_collation, close_collation};

static UCollator *collator_for(NativeCall *call, int options) {
    Collation *collation = native_state(call, &collation_state);
    UCollator *collator = collation->collator;
    if (collation->options == options) return collator;
    collation->options = options;
    UErrorCode status = U_ZERO_ERROR;
    bool has_case_alone = (options & (IGNORE_NON_SPACE | IGNORE_CASE)) == IGNORE_NON_SPACE;
    ucol_setStrength(collator, options & IGNORE_NON_SPACE ? UCOL_PRIMARY
                               : options & IGNORE_CASE    ? UCOL_SECONDARY
                                                          : UCOL_TERTIARY);
    ucol_setAttribute(collator, UCOL_CASE_LEVEL, has_case_alone ? UCOL_ON : UCOL_OFF, &status);
    ucol_setAttribute(collator, UCOL_ALTERNATE_HANDLING, options & IGNORE_SYMBOLS ? UCOL_SHIFTED : UCOL_NON_IGNORABLE,
                      &status);
    ucol_setAttribute(collator, UCOL_NUMERIC_COLLATION, options & NUMERIC_ORDERING ? UCOL_ON : UCOL_OFF, &status);
    ucol_setMaxVariable(collator, UCOL_REORDER_CODE_CURRENCY, &status);
    return collator;
}

// Order

static int compare_ordinal(Chars left, Chars right) {
    for (int32_t i = 0; i < left.length && i < right.length; i++)
        if (left.at[i] != right.at[i]) return left.at[i] - right.at[i];
    return left.length - right.length;
}

// .NET reads strings two units at a time, so where one is a prefix, its terminator may decide the difference.
static int compare_strings_ordinal(const String *left, const String *right) {
    int32_t shorter = left->length < right->length ? left->length : right->length;
    int32_t compared = shorter + (shorter % 2 || shorter == 0);
    int difference = compare_ordinal((Chars){left->characters, compared}, (Chars){right->characters, compared});
    return difference ? difference : left->length - right->length;
}

// As upper case, except that nothing outside ASCII matches anything in it.
static inline uint32_t next_folded(Chars text, int32_t *at) {
    uint32_t code_point;
    U16_NEXT(text.at, *at, text.length, code_point);
    uint32_t upper = unicode_with_case(code_point, true);
    return upper < 0x80 && code_point >= 0x80 ? code_point : upper;
}

static int compare_ignoring_case(Chars left, Chars right) {
    for (int32_t i = 0, j = 0; i < left.length && j < right.length;) {
        int difference = (int)next_folded(left, &i) - (int)next_folded(right, &j);
        if (difference) return difference;
    }
    return left.length - right.length;
}

static int compare(NativeCall *call, Chars left, Chars right, int options) {
    if (options & ORDINAL) return compare_ordinal(left, right);
    if (options & ORDINAL_IGNORE_CASE) return compare_ignoring_case(left, right);
    if (left.length == right.length && chars_start_with(left, right)) return 0;
    return ucol_strcoll(collator_for(call, options), left.at, left.length, right.at, right.length);
}

void native_compare(NativeCall *call) {
    call->result->i32 = compare(call, chars_argument(call, 0), chars_argument(call, 2), call->arguments[4].i32);
}

void native_compare_strings(NativeCall *call) {
    const String *left = call->arguments[0].string, *right = call->arguments[1].string;
    int options = call->arguments[2].i32;
    if (!left || !right)
        call->result->i32 = (left != NULL) - (right != NULL);
    else if (options & ORDINAL)
        call->result->i32 = compare_strings_ordinal(left, right);
    else
        call->result->i32 = compare(call, chars_of(left), chars_of(right), options);
}

// Search

typedef struct {
    int32_t start, length; // `start` is -1 if there is no match.
} Match;

// The caller frees it.
static uint16_t *folded_copy(Chars text) {
    uint16_t *folded = memory_resize(NULL, (text.length + 1) * sizeof *folded);
    for (int32_t from = 0, to = 0; from < text.length;) {
        uint32_t code_point = next_folded(text, &from);
        U16_APPEND_UNSAFE(folded, to, code_point);
    }
    return folded;
}

// Folds the text a window at a time, so that a match nearby is found without reading the rest.
static int32_t find_ignoring_case(Chars text, Chars sought, bool last) {
    uint16_t *folded_sought = folded_copy(sought);
    int32_t found = -1;
    for (int64_t size = sought.length + 64L, searched = -1; found < 0 && searched < text.length; size *= 4) {
        searched = size < text.length ? size : text.length;
        int32_t start = last ? text.length - searched : 0;
        uint16_t *folded = folded_copy(chars_slice(text, start, searched));
        found = chars_find((Chars){folded, searched}, (Chars){folded_sought, sought.length}, last);
        if (found >= 0) found += start;
        free(folded);
    }
    free(folded_sought);
    return found;
}

static int32_t find_ordinal(Chars text, Chars sought, int options, bool last) {
    return options & (IGNORE_CASE | ORDINAL_IGNORE_CASE) ? find_ignoring_case(text, sought, last)
                                                         : chars_find(text, sought, last);
}

// Printable ASCII and its white space: the collation ignores none of these, and matches each only with itself.
static bool is_plain(Chars text) {
    for (int32_t i = 0; i < text.length; i++)
        if (text.at[i] > '~' || (text.at[i] < ' ' && !unicode_is_white_space(text.at[i]))) return false;
    return true;
}

// Whether code units give the right answer for a search that looked at `examined` of them, from one end of the text.
// The unit after those counts too, since an accent there would belong to the last of them.
static bool is_decided_by_units(Chars text, Chars sought, int options, int32_t examined, bool from_end) {
    if (options & (ORDINAL | ORDINAL_IGNORE_CASE)) return true;
    if (is_plain(sought) && sought.length && (sought.at[0] == '\n' || sought.at[sought.length - 1] == '\r'))
        return true; // ICU would refuse to match half of "\r\n".
    int32_t length = examined < text.length ? examined + 1 : text.length;
    return !(options & ~IGNORE_CASE) && is_plain(sought) &&
           is_plain(chars_slice(text, from_end ? text.length - length : 0, length));
}

static bool is_ignorable(NativeCall *call, Chars text, int options) {
    return compare(call, text, chars_of(NULL), options) == 0;
}

static Match find_collated(NativeCall *call, Chars text, Chars sought, int options, bool last) {
    if (is_ignorable(call, sought, options)) return (Match){last ? text.length : 0, 0};
    if (text.length == 0) return (Match){-1, 0};
    UErrorCode status = U_ZERO_ERROR;
    UStringSearch *search = usearch_openFromCollator(sought.at, sought.length, text.at, text.length,
                                                     collator_for(call, options), NULL, &status);
    if (U_FAILURE(status)) return (Match){-1, 0};
    Match match = {last ? usearch_last(search, &status) : usearch_first(search, &status), 0};
    match.length = usearch_getMatchedLength(search);
    usearch_close(search);
    return match;
}

void native_compare_find(NativeCall *call) {
    Chars text = chars_argument(call, 0), sought = chars_argument(call, 2);
    int options = call->arguments[4].i32;
    bool last = call->arguments[5].i32;
    Match match = {find_ordinal(text, sought, options, last), sought.length};
    int32_t examined = match.start < 0 ? text.length : last ? text.length - match.start : match.start + match.length;
    if (!is_decided_by_units(text, sought, options, examined, last))
        match = find_collated(call, text, sought, options, last);
    *(int32_t *)call->arguments[6].pointer = match.length;
    call->result->i32 = match.start;
}

void native_compare_has_affix(NativeCall *call) {
    Chars text = chars_argument(call, 0), affix = chars_argument(call, 2);
    int options = call->arguments[4].i32;
    bool at_end = call->arguments[5].i32;
    if (is_decided_by_units(text, affix, options, affix.length, at_end)) {
        int ordinal = options & (IGNORE_CASE | ORDINAL_IGNORE_CASE) ? ORDINAL_IGNORE_CASE : ORDINAL;
        call->result->i32 = affix.length <= text.length &&
                            compare(call, chars_slice(text, at_end ? text.length - affix.length : 0, affix.length),
                                    affix, ordinal) == 0;
        return;
    }
    Match match = find_collated(call, text, affix, options, at_end);
    call->result->i32 =
        match.start >= 0 &&
        is_ignorable(call, at_end ? chars_from(text, match.start + match.length) : chars_slice(text, 0, match.start),
                     options);
}

// Hashing

typedef struct {
    uint64_t words[3];
} HashKey;

static void choose_key(void *state) {
    if (getentropy(state, sizeof(HashKey)) != 0) UNREACHABLE();
}

static const NativeState key_state = {.size = sizeof(HashKey), .create = choose_key};

static inline uint64_t folded_product(uint64_t left, uint64_t right) {
    unsigned __int128 product = (unsigned __int128)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t load(const void *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

// Both factors of every product are masked by secret words, so no input is known to collide without the key.
static inline int32_t hash_units(NativeCall *call, Chars text) {
    const HashKey *key = native_state(call, &key_state);
    const uint16_t *at = text.at, *end = at + text.length;
    uint64_t hash = key->words[0], first = 0, second = 0;
    for (; end - at > 8; at += 8) hash = folded_product(load(at, 8) ^ key->words[1], load(at + 4, 8) ^ hash);
    if (text.length >= 4) {
        first = load(text.length >= 8 ? end - 8 : at, 8);
        second = load(end - 4, 8);
    } else if (text.length > 0) {
        first = at[0] | (uint64_t)at[text.length / 2] << 16;
        second = end[-1];
    }
    hash = folded_product(first ^ key->words[1], second ^ hash);
    return (int32_t)folded_product(hash, key->words[2] ^ text.length);
}

// Texts that collate as equal have the same sort key. The caller frees it.
static uint16_t *sort_key(const UCollator *collator, Chars text, int32_t *length) {
    int32_t size = ucol_getSortKey(collator, text.at, text.length, NULL, 0);
    uint8_t *key = memory_resize(NULL, size);
    ucol_getSortKey(collator, text.at, text.length, key, size);
    *length = size / 2; // An odd byte is the terminator.
    return (uint16_t *)key;
}

int32_t string_hash(NativeCall *call, const String *string) { return hash_units(call, chars_of(string)); }

void native_string_hash(NativeCall *call) { call->result->i32 = string_hash(call, call->arguments[0].string); }

void native_compare_hash(NativeCall *call) {
    Chars text = chars_argument(call, 0);
    int options = call->arguments[2].i32;
    uint16_t *canonical = options & ORDINAL               ? NULL
                          : options & ORDINAL_IGNORE_CASE ? folded_copy(text)
                                                          : sort_key(collator_for(call, options), text, &text.length);
    call->result->i32 = hash_units(call, canonical ? (Chars){canonical, text.length} : text);
    free(canonical);
}
