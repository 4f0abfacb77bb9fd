// Handles and finalization.
#include "tests/unit/gc_test_heap.h"

// Empties the queue, and checks the values of the cells in it against a string of digits.
static void assert_finalized(TestHeap *test, const char *expected) {
    char order[32] = {0};
    int count = 0;
    for (const Cell *cell; (cell = gc_next_finalizable(test->heap));) order[count++] = (char)('0' + cell->value);
    cr_assert_str_eq(order, expected);
}

Test(gc_lifetime, finalizers_run_oldest_generation_first_and_newest_first_within_each) {
    TestHeap *test = test_heap_create();
    test_heap_root(test, test_heap_new(test, &last_layout, 9));
    for (int i = 0; i < 4; i++) test_heap_root(test, test_heap_new(test, &finalizable_layout, i));
    gc_collect(test->heap, 0, 0);
    for (int i = 4; i < 8; i++) test_heap_new(test, &finalizable_layout, i);
    test->root_count = 0;

    gc_collect(test->heap, GC_OLDEST, 0);

    assert_finalized(test, "321076549");
    test_heap_destroy(test);
}

Test(gc_lifetime, suppressing_and_registering_again_count_as_on_the_clr) {
    const char *cases[][2] = {{"", "1"},   {"R", "11"}, {"RR", "111"}, {"S", ""},
                              {"SR", "1"}, {"RS", "1"}, {"RRS", "11"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        TestHeap *test = test_heap_create();
        Cell *cell = test_heap_new(test, &finalizable_layout, 1);
        for (const char *call = cases[i][0]; *call; call++) {
            if (*call == 'R') gc_reregister_for_finalize(test->heap, cell);
            if (*call == 'S') gc_suppress_finalize(cell);
        }
        gc_collect(test->heap, 0, 0);
        assert_finalized(test, cases[i][1]);
        test_heap_destroy(test);
    }
}

Test(gc_lifetime, the_exit_pass_takes_the_living_too_and_skips_what_is_listed_meanwhile) {
    TestHeap *test = test_heap_create();
    test_heap_root(test, test_heap_new(test, &last_layout, 9));
    test_heap_root(test, test_heap_new(test, &finalizable_layout, 2));
    test_heap_new(test, &finalizable_layout, 1);
    gc_collect(test->heap, 0, 0);
    test_heap_new(test, &finalizable_layout, 4);
    gc_suppress_finalize(test_heap_new(test, &finalizable_layout, 0));
    test_heap_new(test, &finalizable_layout, 3);

    gc_queue_all_finalizers(test->heap);
    test_heap_new(test, &finalizable_layout, 5);
    gc_collect(test->heap, 0, 0);

    assert_finalized(test, "12349");
    gc_collect(test->heap, GC_OLDEST, 0);
    assert_finalized(test, "");
    test_heap_destroy(test);
}

Test(gc_lifetime, a_short_weak_handle_is_cleared_before_finalization_and_a_long_one_after) {
    TestHeap *test = test_heap_create();
    Cell *cell = test_heap_new(test, &finalizable_layout, 1);
    GcHandle short_weak = gc_handle_create(test->heap, GC_HANDLE_WEAK_SHORT, cell);
    GcHandle long_weak = gc_handle_create(test->heap, GC_HANDLE_WEAK_LONG, cell);

    gc_collect(test->heap, 0, 0);
    cr_assert_null(gc_handle_target(test->heap, short_weak));
    cr_assert_eq(gc_handle_target(test->heap, long_weak), gc_next_finalizable(test->heap));

    gc_collect(test->heap, 1, 0);
    cr_assert_null(gc_handle_target(test->heap, long_weak));
    test_heap_destroy(test);
}

Test(gc_lifetime, a_weak_reference_that_died_with_its_owner_is_empty_in_the_finalizer) {
    TestHeap *test = test_heap_create();
    Cell **target = test_heap_root(test, test_heap_new_cell(test, 1));
    Cell *owner = test_heap_new(test, &finalizable_layout, 2);
    test_heap_link(test, &owner->next, test_heap_new(test, &weak_layout, 3));
    ((Weak *)owner->next)->handle = gc_handle_create(test->heap, GC_HANDLE_WEAK_SHORT, *target);

    gc_collect(test->heap, 0, 0);

    owner = gc_next_finalizable(test->heap);
    cr_assert_eq(((Weak *)owner->next)->handle, 0);
    cr_assert_eq(gc_statistics(test->heap).handle_count, 0);
    test_heap_destroy(test);
}

// Each value is the key of the handle made before it: the order in which repeated scanning would be quadratic.
Test(gc_lifetime, a_long_chain_of_dependent_handles_lives_and_dies_with_its_first_key) {
    enum { LENGTH = 200000 };
    TestHeap *test = test_heap_create_with((GcOptions){0});
    Cell **key = test_heap_root(test, test_heap_new_cell(test, 0));
    for (int i = 1; i < LENGTH; i++) {
        Cell *earlier = test_heap_new_cell(test, i);
        gc_handle_set_dependent(test->heap, gc_handle_create(test->heap, GC_HANDLE_DEPENDENT, earlier), *key);
        *key = earlier;
    }
    gc_collect(test->heap, GC_OLDEST, 0);
    cr_assert_eq(test_heap_object_count(test), LENGTH);
    *key = NULL;
    gc_collect(test->heap, GC_OLDEST, 0);
    cr_assert_eq(test_heap_object_count(test), 0);
    test_heap_destroy(test);
}

Test(gc_lifetime, a_pinned_object_is_promoted_where_it_lies) {
    TestHeap *test = test_heap_create();
    test_heap_new_cell(test, 0);
    Cell *pinned = test_heap_new_cell(test, 1);
    test_heap_link(test, &pinned->next, test_heap_new_cell(test, 2));
    GcHandle handle = gc_handle_create(test->heap, GC_HANDLE_PINNED, pinned);
    for (int generation = 0; generation <= GC_OLDEST; generation++) {
        gc_collect(test->heap, generation, GC_COLLECT_COMPACT);
        cr_assert(gc_handle_target(test->heap, handle) == pinned && pinned->next->value == 2);
        cr_assert_eq(gc_generation_of(test->heap, pinned), generation ? 2 : 1);
        cr_assert_eq(gc_statistics(test->heap).last.pinned_objects, 1);
    }
    test_heap_destroy(test);
}

Test(gc_lifetime, a_freed_handle_stays_invalid_when_its_place_is_reused) {
    TestHeap *test = test_heap_create();
    Cell *cell = test_heap_new_cell(test, 1);
    GcHandle stale = gc_handle_create(test->heap, GC_HANDLE_STRONG, cell);
    gc_handle_free(test->heap, stale);
    GcHandle fresh = gc_handle_create(test->heap, GC_HANDLE_STRONG, cell);

    const GcHandle invalid[] = {stale, 0, 12345, UINT64_MAX};
    for (int i = 0; i < COUNT_OF(invalid); i++) {
        cr_assert_eq(gc_handle_kind(test->heap, invalid[i]), GC_HANDLE_INVALID);
        gc_handle_set_target(test->heap, invalid[i], NULL);
        gc_handle_free(test->heap, invalid[i]);
    }
    cr_assert_eq(gc_handle_target(test->heap, fresh), cell);
    test_heap_destroy(test);
}

static void append_value(void *number, void *cell) {
    *(int64_t *)number = *(int64_t *)number * 10 + ((Cell *)cell)->value;
}
static void add_handle(void *sum, GcHandle handle) { *(GcHandle *)sum += handle; }

Test(gc_lifetime, the_inspector_sees_the_lists_the_queue_and_the_handles) {
    TestHeap *test = test_heap_create();
    gc_handle_free(test->heap, gc_handle_create(test->heap, GC_HANDLE_STRONG, NULL));
    GcHandle held = gc_handle_create(test->heap, GC_HANDLE_STRONG, test_heap_new(test, &finalizable_layout, 1));
    test_heap_root(test, test_heap_new(test, &weak_layout, 2));
    for (int value = 3; value <= 4; value++) test_heap_new(test, &finalizable_layout, value);
    gc_collect(test->heap, 0, 0);

    int64_t listed = 0, queued = 0;
    GcHandle handles = 0;
    gc_each_listed(test->heap, 1, append_value, &listed);
    gc_each_queued(test->heap, append_value, &queued);
    gc_each_handle(test->heap, add_handle, &handles);
    cr_assert(listed == 1 && queued == 43 && handles == held);
    test_heap_destroy(test);
}
