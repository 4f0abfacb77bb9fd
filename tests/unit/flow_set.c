#include "compiler/flow/set.h"

#include <criterion/criterion.h>

enum { LIMIT = 3000 };

static const Set *multiples(Arena *arena, int step) {
    const Set *set = NULL;
    for (int i = 0; i < LIMIT; i += step) set = set_with(arena, set, (Range){i, 1});
    return set;
}

Test(flow_set, operations_agree_with_arithmetic) {
    Arena arena = {0};
    const Set *twos = multiples(&arena, 2), *threes = multiples(&arena, 3);
    const Set *either = set_union(&arena, twos, threes), *both = set_intersection(&arena, twos, threes);
    const Set *only = set_difference(&arena, twos, threes);
    for (int i = 0; i < LIMIT; i++) {
        cr_assert_eq(set_has(either, i), i % 2 == 0 || i % 3 == 0);
        cr_assert_eq(set_has(only, i), i % 2 == 0 && i % 3 != 0);
    }
    Numbers members = set_members(&arena, both);
    cr_assert_eq(members.count, LIMIT / 6);
    VECTOR_EACH (member, members) cr_assert(member % 6 == 0 && member < LIMIT);
    arena_free(&arena);
}

Test(flow_set, an_operation_that_changes_nothing_returns_its_first_operand) {
    Arena arena = {0};
    const Set *range = set_with(&arena, NULL, (Range){60, 200});
    cr_assert(set_has_all(range, (Range){60, 200}) && !set_has(range, 59) && !set_has(range, 260));
    cr_assert_eq(set_with(&arena, range, (Range){100, 70}), range);
    cr_assert_eq(set_intersection(&arena, range, multiples(&arena, 1)), range);
    cr_assert_eq(set_intersection(&arena, range, &set_of_everything), range);
    cr_assert_eq(set_union(&arena, range, set_with(&arena, NULL, (Range){60, 200})), range);
    arena_free(&arena);
}
