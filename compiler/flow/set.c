#include "compiler/flow/set.h"

// A binary tree of 64-bit words. The root is word 0; word n > 0 is word (n - 1) / 2 of child (n - 1) % 2.
// So a small function's sets are one node, and no tree needs to know its height.
struct Set {
    uint64_t bits;
    const Set *children[2];
};

enum { WORD_BITS = 64 };

const Set set_of_everything = {UINT64_MAX, {&set_of_everything, &set_of_everything}};

static bool is_same(const Set *node, Set contents) { return node && memcmp(node, &contents, sizeof contents) == 0; }

// Reuses a node that is like the one wanted, to keep the sharing.
static const Set *make(Arena *arena, Set contents, const Set *first, const Set *second) {
    if (is_same(first, contents)) return first;
    if (is_same(second, contents)) return second;
    return contents.bits || contents.children[0] || contents.children[1] ? arena_copy(arena, &contents, sizeof contents)
                                                                         : NULL;
}

static const Set *with_bits(Arena *arena, const Set *set, int word, uint64_t bits) {
    Set contents = set ? *set : (Set){0};
    if (word)
        contents.children[(word - 1) % 2] = with_bits(arena, contents.children[(word - 1) % 2], (word - 1) / 2, bits);
    else
        contents.bits |= bits;
    return make(arena, contents, set, NULL);
}

const Set *set_with(Arena *arena, const Set *set, Range range) {
    for (int next = range.first, end = next + range.count, count; next < end; next += count) {
        count = WORD_BITS - next % WORD_BITS;
        if (count > end - next) count = end - next;
        set = with_bits(arena, set, next / WORD_BITS, UINT64_MAX >> (WORD_BITS - count) << next % WORD_BITS);
    }
    return set;
}

bool set_has(const Set *set, int number) {
    for (int word = number / WORD_BITS; set && word; word = (word - 1) / 2) set = set->children[(word - 1) % 2];
    return set && set->bits >> number % WORD_BITS & 1;
}

bool set_has_all(const Set *set, Range range) {
    for (int i = 0; i < range.count; i++)
        if (!set_has(set, range.first + i)) return false;
    return true;
}

typedef const Set *Operation(Arena *arena, const Set *first, const Set *second);

static const Set *combine(Arena *arena, uint64_t bits, Operation *operation, const Set *first, const Set *second) {
    Set contents = {.bits = bits};
    for (int i = 0; i < 2; i++) contents.children[i] = operation(arena, first->children[i], second->children[i]);
    return make(arena, contents, first, second);
}

const Set *set_union(Arena *arena, const Set *first, const Set *second) {
    if (first == second || !second || first == &set_of_everything) return first;
    if (!first || second == &set_of_everything) return second;
    return combine(arena, first->bits | second->bits, set_union, first, second);
}

const Set *set_intersection(Arena *arena, const Set *first, const Set *second) {
    if (first == second || !first || second == &set_of_everything) return first;
    if (!second || first == &set_of_everything) return second;
    return combine(arena, first->bits & second->bits, set_intersection, first, second);
}

const Set *set_difference(Arena *arena, const Set *first, const Set *second) {
    if (!first || !second || first == &set_of_everything) return first;
    if (first == second || second == &set_of_everything) return NULL;
    return combine(arena, first->bits & ~second->bits, set_difference, first, second);
}

// The words of a subtree are `word`, `word + stride`, `word + 2 * stride` and so on.
static void list_members(Arena *arena, const Set *set, int word, int stride, Numbers *numbers) {
    if (!set) return;
    for (uint64_t bits = set->bits; bits; bits &= bits - 1)
        VECTOR_PUSH(arena, numbers, word * WORD_BITS + __builtin_ctzll(bits));
    for (int i = 0; i < 2; i++) list_members(arena, set->children[i], word + (i + 1) * stride, 2 * stride, numbers);
}

Numbers set_members(Arena *arena, const Set *set) {
    Numbers numbers = {0};
    list_members(arena, set, 0, 1, &numbers);
    return numbers;
}
