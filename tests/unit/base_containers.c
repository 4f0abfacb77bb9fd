#include "base/map.h"
#include "base/name.h"
#include "base/vector.h"

#include <criterion/criterion.h>

Test(arena, memory_is_zeroed_and_aligned_even_after_a_reset) {
    Arena arena = {0};
    memset(arena_allocate(&arena, 100), 0xFF, 100);
    arena_reset(&arena);
    arena_allocate(&arena, 3);
    const uint64_t *words = ARENA_ARRAY(&arena, uint64_t, 4);
    cr_assert_eq((uintptr_t)words % 8, 0);
    cr_assert_eq(words[0] | words[1] | words[2] | words[3], 0);
    arena_free(&arena);
}

Test(arena, an_allocation_may_be_larger_than_any_block) {
    Arena arena = {0};
    const char *before = arena_format(&arena, "%s-%d", "kept", 1);
    char *large = arena_allocate(&arena, 5 << 20);
    cr_assert_eq(large[(5 << 20) - 1], 0);
    cr_assert_str_eq(before, "kept-1");
    arena_free(&arena);
}

Test(vector, a_loop_sees_what_is_pushed_during_it) {
    Arena arena = {0};
    VECTOR(int) numbers = {0};
    VECTOR_PUSH(&arena, &numbers, 1);
    int sum = 0;
    VECTOR_EACH (number, numbers) {
        sum += number;
        if (number < 100) VECTOR_PUSH(&arena, &numbers, number + 1);
    }
    cr_assert_eq(sum, 5050);
    arena_free(&arena);
}

Test(map, entries_survive_growth_and_both_keys_count) {
    Arena arena = {0};
    Map map = {0};
    char keys[1000] = {0};
    for (int i = 1; i < COUNT_OF(keys); i++) map_put(&arena, &map, keys, &keys[i], &keys[i - 1]);
    for (int i = 1; i < COUNT_OF(keys); i++) cr_assert_eq(map_get(&map, keys, &keys[i]), &keys[i - 1]);
    cr_assert_null(map_get(&map, &keys[1], keys));
    arena_free(&arena);
}

Test(name, equal_spellings_have_one_address) {
    Arena arena = {0};
    NameTable table = {.arena = &arena};
    Name first = name_intern(&table, "counter", 5);
    for (int i = 0; i < 5000; i++) name_of(&table, arena_format(&arena, "name%d", i));
    cr_assert_eq(name_of(&table, "count"), first);
    cr_assert_neq(name_of(&table, "counter"), first);
    arena_free(&arena);
}
