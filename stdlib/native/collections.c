// The collections' work on plain numbers and strings: searching, sorting and hashing.
#include "stdlib/native/chars.h"

#include <limits.h>
#include <string.h>

// These take the width of an element as an argument, and are inlined into callers where it is a constant.
#define FOR_ANY_WIDTH __attribute__((always_inline)) static inline

FOR_ANY_WIDTH uint64_t load(const uint8_t *elements, size_t index, size_t width) {
    uint64_t value = 0;
    memcpy(&value, elements + index * width, width);
    return value;
}

FOR_ANY_WIDTH void store(uint8_t *elements, size_t index, size_t width, uint64_t value) {
    memcpy(elements + index * width, &value, width);
}

FOR_ANY_WIDTH int32_t index_of(const uint8_t *elements, int32_t count, const uint8_t *value, size_t width) {
    uint64_t wanted = load(value, 0, width);
    for (int32_t i = 0; i < count; i++)
        if (load(elements, i, width) == wanted) return i;
    return -1;
}

void native_searching_index_of_bits(NativeCall *call) {
    const uint8_t *elements = call->arguments[0].pointer;
    int32_t count = call->arguments[1].i32;
    const uint8_t *value = call->arguments[2].pointer;
    switch (call->arguments[3].i32) {
    case 1: call->result->i32 = index_of(elements, count, value, 1); break;
    case 2: call->result->i32 = index_of(elements, count, value, 2); break;
    case 4: call->result->i32 = index_of(elements, count, value, 4); break;
    default: call->result->i32 = index_of(elements, count, value, 8); break;
    }
}

// Numbers are sorted in place by a radix sort, most significant byte first, which takes linear time on any input.

typedef enum { NUMBER_UNSIGNED, NUMBER_SIGNED, NUMBER_FLOATING_POINT } NumberKind;

enum { RADIX = 1 << CHAR_BIT, LONGEST_INSERTION_SORT = 48 };

static void sort_numbers(uint8_t *elements, size_t count, size_t width, NumberKind kind, int shift);

FOR_ANY_WIDTH uint64_t sign_bit(size_t width) { return UINT64_C(1) << (width * CHAR_BIT - 1); }

// Bits that compare, as an unsigned number of the same width, the way the element does.
FOR_ANY_WIDTH uint64_t sort_key(uint64_t bits, size_t width, NumberKind kind) {
    uint64_t sign = sign_bit(width);
    if (kind == NUMBER_FLOATING_POINT && (bits & sign)) return bits ^ (sign | (sign - 1));
    return kind == NUMBER_UNSIGNED ? bits : bits ^ sign;
}

FOR_ANY_WIDTH uint8_t digit(uint64_t bits, size_t width, NumberKind kind, int shift) {
    return (uint8_t)(sort_key(bits, width, kind) >> shift);
}

FOR_ANY_WIDTH void insertion_sort(uint8_t *elements, size_t count, size_t width, NumberKind kind) {
    for (size_t next = 1; next < count; next++) {
        uint64_t bits = load(elements, next, width);
        uint64_t key = sort_key(bits, width, kind);
        size_t hole = next;
        for (; hole > 0 && key < sort_key(load(elements, hole - 1, width), width, kind); hole--)
            store(elements, hole, width, load(elements, hole - 1, width));
        store(elements, hole, width, bits);
    }
}

FOR_ANY_WIDTH void radix_sort(uint8_t *elements, size_t count, size_t width, NumberKind kind, int shift) {
    if (count <= LONGEST_INSERTION_SORT) {
        insertion_sort(elements, count, width, kind);
        return;
    }
    uint32_t next[RADIX];
    uint32_t ends[RADIX] = {0};
    for (size_t i = 0; i < count; i++) ends[digit(load(elements, i, width), width, kind, shift)]++;
    for (uint32_t bucket = 0, total = 0; bucket < RADIX; bucket++) {
        next[bucket] = total;
        ends[bucket] = total += ends[bucket];
    }
    // Each misplaced element evicts one from the bucket it belongs in, until one that belongs here turns up.
    for (uint32_t bucket = 0, start = 0; bucket < RADIX; start = ends[bucket++]) {
        for (; next[bucket] < ends[bucket]; next[bucket]++) {
            uint64_t bits = load(elements, next[bucket], width);
            for (uint8_t home; (home = digit(bits, width, kind, shift)) != bucket; next[home]++) {
                uint64_t evicted = load(elements, next[home], width);
                store(elements, next[home], width, bits);
                bits = evicted;
            }
            store(elements, next[bucket], width, bits);
        }
        if (shift > 0 && ends[bucket] - start > 1)
            sort_numbers(elements + start * width, ends[bucket] - start, width, kind, shift - CHAR_BIT);
    }
}

static void sort_numbers(uint8_t *elements, size_t count, size_t width, NumberKind kind, int shift) {
    switch (width) {
    case 1: radix_sort(elements, count, 1, kind, shift); break;
    case 2: radix_sort(elements, count, 2, kind, shift); break;
    case 4: radix_sort(elements, count, 4, kind, shift); break;
    default: radix_sort(elements, count, 8, kind, shift); break;
    }
}

FOR_ANY_WIDTH bool has_nan_or_negative_zero(const uint8_t *elements, size_t count, size_t width) {
    uint64_t sign = sign_bit(width);
    uint64_t infinity = width == sizeof(float) ? 0x7F800000 : 0x7FF0000000000000;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = load(elements, i, width);
        if (bits == sign || (bits & ~sign) > infinity) return true;
    }
    return false;
}

void native_sorting_sort_numbers(NativeCall *call) {
    uint8_t *elements = call->arguments[0].pointer;
    size_t count = call->arguments[1].u32;
    size_t width = call->arguments[2].u32;
    NumberKind kind = call->arguments[3].u32;
    call->result->i32 = kind != NUMBER_FLOATING_POINT || !has_nan_or_negative_zero(elements, count, width);
    if (call->result->i32) sort_numbers(elements, count, width, kind, (int)(width - 1) * CHAR_BIT);
}

// The values that Dictionary.Capacity takes on .NET; past the last, it takes any prime.
static const int32_t table_capacities[] = {
    3,      7,       11,      17,      23,      29,      37,      47,      59,      71,      89,      107,
    131,    163,     197,     239,     293,     353,     431,     521,     631,     761,     919,     1103,
    1327,   1597,    1931,    2333,    2801,    3371,    4049,    4861,    5839,    7013,    8419,    10103,
    12143,  14591,   17519,   21023,   25229,   30293,   36353,   43627,   52361,   62851,   75431,   90523,
    108631, 130363,  156437,  187751,  225307,  270371,  324449,  389357,  467237,  560689,  672827,  807403,
    968897, 1162687, 1395263, 1674319, 2009191, 2411033, 2893249, 3471899, 4166287, 4999559, 5999471, 7199369};

static bool odd_number_is_prime(int64_t number) {
    for (int64_t divisor = 3; divisor * divisor <= number; divisor += 2)
        if (number % divisor == 0) return false;
    return true;
}

static int32_t capacity_for(int64_t count) {
    for (int i = 0; i < COUNT_OF(table_capacities); i++)
        if (table_capacities[i] >= count) return table_capacities[i];
    int64_t capacity = count | 1;
    while (capacity < INT32_MAX && !odd_number_is_prime(capacity)) capacity += 2;
    return capacity < INT32_MAX ? (int32_t)capacity : INT32_MAX;
}

void native_hash_table_capacity_for(NativeCall *call) { call->result->i32 = capacity_for(call->arguments[0].i64); }

// The fields of HashTable.Entry, as declared. Their offsets depend on the types of its key and value.
typedef enum { ENTRY_HASH, ENTRY_NEXT, ENTRY_KEY } EntryField;

static void *entry_field(Array *entries, int32_t slot, EntryField field) {
    const MethodTable *table = entries->table;
    return entries->data + (size_t)slot * table->layout.component_size + table->is.element->is.fields[field].offset;
}

// A bucket holds its first slot plus one.
static int32_t *bucket_for(Array *buckets, uint32_t hash) {
    return (int32_t *)buckets->data + hash % (uint32_t)buckets->length;
}

void native_hash_table_link(NativeCall *call) {
    Array *entries = call->arguments[1].array;
    for (int32_t slot = 0; slot < call->arguments[2].i32; slot++) {
        int32_t *next = entry_field(entries, slot, ENTRY_NEXT);
        bool is_free = *next < -1;
        if (is_free) continue;
        int32_t *bucket = bucket_for(call->arguments[0].array, *(uint32_t *)entry_field(entries, slot, ENTRY_HASH));
        *next = *bucket - 1;
        *bucket = slot + 1;
    }
}

void native_hash_table_find_string(NativeCall *call) {
    Array *entries = call->arguments[1].array;
    const String *key = call->arguments[2].string;
    uint32_t hash = key ? string_hash(call, key) & INT32_MAX : 0;
    int32_t slot = *bucket_for(call->arguments[0].array, hash) - 1;
    while (slot >= 0 && (*(uint32_t *)entry_field(entries, slot, ENTRY_HASH) != hash ||
                         !strings_are_equal(*(String **)entry_field(entries, slot, ENTRY_KEY), key)))
        slot = *(int32_t *)entry_field(entries, slot, ENTRY_NEXT);
    call->result->i32 = slot >= 0 ? slot : ~(int32_t)hash;
}
