// Allocation, generations, the barrier, compaction, limits and budgets.
#include "tests/unit/gc_test_heap.h"

#include <sys/mman.h>
#include <sys/resource.h>

static int generation_of_new(TestHeap *test, const GcLayout *layout, size_t length) {
    return gc_generation_of(test->heap, gc_allocate_array(test->heap, layout, length));
}

static void make_garbage(TestHeap *test, size_t bytes) {
    for (size_t made = 0; made < bytes; made += CELL_SIZE) test_heap_new_cell(test, -1);
}

Test(gc_heap, allocated_bytes_are_the_clrs_sizes) {
    TestHeap *test = test_heap_create();
    gc_allocate_array(test->heap, &string_layout, 100);
    cr_assert_eq(gc_allocated_bytes(test->heap), 224);
    gc_allocate_array(test->heap, &bytes_layout, 85001);
    test_heap_new_cell(test, 0);
    cr_assert_eq(gc_allocated_bytes(test->heap), 224 + 85032 + CELL_SIZE);
    cr_assert_eq(gc_statistics(test->heap).size, 224 + 85032 + CELL_SIZE);
    test_heap_destroy(test);
}

Test(gc_heap, arrays_are_judged_large_before_rounding_and_strings_after) {
    TestHeap *test = test_heap_create();
    cr_assert_eq(generation_of_new(test, &bytes_layout, 84975), 0);
    cr_assert_eq(generation_of_new(test, &bytes_layout, 84976), 2);
    cr_assert_eq(generation_of_new(test, &string_layout, 42485), 0);
    cr_assert_eq(generation_of_new(test, &string_layout, 42486), 2);
    test_heap_destroy(test);
}

Test(gc_heap, a_length_past_the_limit_fails_without_collecting) {
    TestHeap *test = test_heap_create();
    cr_assert_null(gc_allocate_array(test->heap, &bytes_layout, (size_t)GC_MAXIMUM_ARRAY_LENGTH + 1));
    cr_assert_null(gc_allocate_array(test->heap, &string_layout, (size_t)GC_MAXIMUM_STRING_LENGTH + 1));
    cr_assert_null(gc_allocate_frozen(test->heap, &cells_layout, SIZE_MAX));
    cr_assert_eq(gc_statistics(test->heap).collections[0], 0);
    test_heap_destroy(test);
}

Test(gc_heap, a_survivor_moves_up_one_generation_when_its_own_is_collected) {
    TestHeap *test = test_heap_create();
    Cell **cell = test_heap_root(test, test_heap_new_cell(test, 7));
    const int collected[] = {2, 0, 1, 2}, expected[] = {1, 1, 2, 2};
    for (int i = 0; i < COUNT_OF(collected); i++) {
        gc_collect(test->heap, collected[i], 0);
        cr_assert_eq(gc_generation_of(test->heap, *cell), expected[i]);
    }
    const GcStatistics statistics = gc_statistics(test->heap);
    cr_assert(statistics.collections[0] == 4 && statistics.collections[1] == 3 && statistics.collections[2] == 2);
    test_heap_destroy(test);
}

Test(gc_heap, old_object_keeps_its_young_referent_alive) {
    TestHeap *test = test_heap_create();
    Cell **old = test_heap_root(test, test_heap_new_cell(test, 1));
    test_heap_make_old(test);
    Cell *young = test_heap_new_cell(test, 2);
    test_heap_link(test, &(*old)->next, young);

    gc_collect(test->heap, 0, 0);
    gc_collect(test->heap, 0, 0);
    gc_collect(test->heap, 1, 0);

    cr_assert_eq(test_heap_object_count(test), 2);
    cr_assert_eq((*old)->next->value, 2);
    test_heap_destroy(test);
}

Test(gc_heap, a_bulk_move_dirties_every_card_that_it_touches) {
    enum { COUNT = 300 };
    TestHeap *test = test_heap_create();
    void **old = test_heap_root(test, gc_allocate_array(test->heap, &entries_layout, 10000));
    Entry entries[COUNT] = {{0}};
    for (int i = 0; i < COUNT; i++) entries[i].cell = test_heap_new_cell(test, i);
    Entry *to = (Entry *)gc_elements_of(*old) + 5003;
    gc_move(test->heap, to, entries, sizeof entries);

    gc_collect(test->heap, 0, 0);

    for (int i = 0; i < COUNT; i++) cr_assert(gc_is_object(test->heap, to[i].cell) && to[i].cell->value == i);
    test_heap_destroy(test);
}

Test(gc_heap, the_barrier_ignores_slots_outside_the_heap) {
    TestHeap *test = test_heap_create();
    const uint32_t *dirty_end = gc_mutator(test->heap)->dirty_end;
    Cell *local = NULL, *copy = NULL;
    test_heap_link(test, &local, test_heap_new_cell(test, 1));
    gc_move(test->heap, &copy, &local, sizeof local);
    cr_assert_eq(copy->value, 1);
    cr_assert_eq(gc_mutator(test->heap)->dirty_end, dirty_end);
    test_heap_destroy(test);
}

Test(gc_heap, a_frozen_object_stays_put_and_roots_what_it_holds) {
    TestHeap *test = test_heap_create();
    Cell *statics = gc_allocate_frozen(test->heap, &cell_layout, 0);
    test_heap_link(test, &statics->next, test_heap_new_cell(test, 5));
    for (int generation = 0; generation <= GC_OLDEST; generation++)
        gc_collect(test->heap, generation, GC_COLLECT_COMPACT);
    cr_assert_eq(gc_generation_of(test->heap, statics), GC_FROZEN);
    cr_assert_eq(statics->next->value, 5);
    cr_assert_eq(gc_statistics(test->heap).size, CELL_SIZE);
    test_heap_destroy(test);
}

Test(gc_heap, a_reference_past_the_end_of_an_array_belongs_to_that_array) {
    for (int generation = 0; generation <= GC_OLDEST; generation++) {
        TestHeap *test = test_heap_create();
        make_garbage(test, 1000);
        test->interior = gc_elements_of(gc_allocate_array(test->heap, &bytes_layout, 16)) + 16;
        test_heap_new_cell(test, 1);

        gc_collect(test->heap, generation, 0);

        void *array = gc_object_containing(test->heap, test->interior);
        cr_assert_eq(gc_layout_of(array), &bytes_layout);
        cr_assert_eq(test->interior, gc_elements_of(array) + 16);
        cr_assert_eq(test_heap_object_count(test), 1);
        test_heap_destroy(test);
    }
}

Test(gc_heap, a_very_long_list_survives_every_kind_of_collection) {
    TestHeap *test = test_heap_create_with((GcOptions){0});
    Cell **list = test_heap_root(test, NULL);
    test_heap_grow_list(test, list, 1000000);
    for (int generation = 0; generation <= GC_OLDEST; generation++)
        gc_collect(test->heap, generation, GC_COLLECT_COMPACT);
    int64_t sum = 0;
    for (const Cell *cell = *list; cell; cell = cell->next) sum += cell->value;
    cr_assert_eq(sum, INT64_C(499999500000));
    test_heap_destroy(test);
}

static void drop_every(TestHeap *test, Cell *list, int period) {
    for (int i = 1; list && list->next; list = list->next, i++)
        if (i % (period - 1) == 0) test_heap_link(test, &list->next, list->next->next);
}

Test(gc_heap, generation_2_is_swept_until_it_is_fragmented) {
    TestHeap *test = test_heap_create();
    Cell **list = test_heap_root(test, NULL);
    test_heap_grow_list(test, list, 100000);
    test_heap_make_old(test);

    drop_every(test, *list, 10);
    gc_collect(test->heap, GC_OLDEST, 0);
    GcEvent swept = gc_statistics(test->heap).last_full;
    cr_assert(!swept.compacted && swept.after[GC_OLDEST].fragmented > 9000 * (size_t)CELL_SIZE);

    drop_every(test, *list, 2);
    gc_collect(test->heap, GC_OLDEST, 0);
    GcEvent compacted = gc_statistics(test->heap).last_full;
    cr_assert(compacted.compacted && compacted.after[GC_OLDEST].fragmented == 0);
    test_heap_destroy(test);
}

Test(gc_heap, large_objects_move_only_on_request) {
    TestHeap *test = test_heap_create();
    gc_allocate_array(test->heap, &bytes_layout, 500000);
    void **array = test_heap_root(test, gc_allocate_array(test->heap, &bytes_layout, 300000));
    void *born_at = *array;
    gc_elements_of(*array)[299999] = 9;
    gc_collect(test->heap, GC_OLDEST, GC_COLLECT_COMPACT);
    cr_assert_eq(*array, born_at);

    gc_set_compact_large_once(test->heap, true);
    gc_collect(test->heap, GC_OLDEST, 0);
    cr_assert((char *)*array < (char *)born_at && gc_elements_of(*array)[299999] == 9);
    cr_assert_not(gc_compacts_large_once(test->heap));
    test_heap_destroy(test);
}

Test(gc_heap, the_large_budget_starts_a_full_collection) {
    TestHeap *test = test_heap_create();
    for (int i = 0; i < 7; i++) gc_allocate_array(test->heap, &bytes_layout, 400000);
    GcEvent event = gc_statistics(test->heap).last;
    cr_assert(event.index == 1 && event.generation == GC_OLDEST && event.reason == GC_REASON_LARGE_BUDGET);
    test_heap_destroy(test);
}

Test(gc_heap, the_youngest_budget_follows_survival_unless_it_is_fixed) {
    for (size_t fixed = 0; fixed <= KILOBYTES(64); fixed += KILOBYTES(64)) {
        TestHeap *test = test_heap_create_with((GcOptions){.gen0_budget = fixed});
        test_heap_grow_list(test, test_heap_root(test, NULL), 20000);
        cr_assert_eq(gc_statistics(test->heap).spaces[0].budget, fixed ? fixed : MEGABYTES(8));
        make_garbage(test, MEGABYTES(17));
        cr_assert_eq(gc_statistics(test->heap).spaces[0].budget, fixed ? fixed : KILOBYTES(256));
        test_heap_destroy(test);
    }
}

Test(gc_heap, an_optimized_request_waits_for_the_budget) {
    TestHeap *test = test_heap_create();
    gc_collect(test->heap, 0, GC_COLLECT_OPTIMIZED);
    make_garbage(test, KILOBYTES(200));
    cr_assert_eq(gc_statistics(test->heap).collections[0], 0);
    gc_collect(test->heap, 0, GC_COLLECT_OPTIMIZED);
    cr_assert_eq(gc_statistics(test->heap).collections[0], 1);
    test_heap_destroy(test);
}

Test(gc_heap, memory_pressure_starts_a_full_collection) {
    TestHeap *test = test_heap_create();
    gc_add_memory_pressure(test->heap, MEGABYTES(1));
    cr_assert_eq(gc_statistics(test->heap).collections[GC_OLDEST], 0);
    gc_add_memory_pressure(test->heap, MEGABYTES(5));
    cr_assert_eq(gc_statistics(test->heap).last_full.reason, GC_REASON_MEMORY_PRESSURE);
    gc_remove_memory_pressure(test->heap, MEGABYTES(100));
    cr_assert_eq(gc_statistics(test->heap).memory_pressure, 0);
    test_heap_destroy(test);
}

Test(gc_heap, running_out_of_memory_can_be_reported_and_recovered_from) {
    TestHeap *test = test_heap_create_with((GcOptions){.heap_limit = MEGABYTES(8)});
    Cell **list = test_heap_root(test, NULL);
    for (int round = 0; round < 3; round++) {
        size_t held = (size_t)test_heap_grow_list(test, list, INT32_MAX) * CELL_SIZE;
        cr_assert(held > MEGABYTES(7) && held <= MEGABYTES(8), "held %zu bytes", held);
        cr_assert_not_null(test_heap_new_cell(test, 0), "there is room for an exception");
        *list = NULL;
        cr_assert_not_null(gc_allocate_array(test->heap, &bytes_layout, MEGABYTES(6)));
    }
    cr_assert_null(gc_allocate_array(test->heap, &bytes_layout, MEGABYTES(9)));
    test_heap_destroy(test);
}

Test(gc_heap, a_full_collection_gives_memory_back) {
    TestHeap *test = test_heap_create();
    char *data = gc_elements_of(gc_allocate_array(test->heap, &bytes_layout, MEGABYTES(64)));
    char *page = (char *)align_up((uintptr_t)data + MEGABYTES(32), KILOBYTES(64));
    *page = 1;

    gc_collect(test->heap, GC_OLDEST, 0);

    unsigned char is_resident = 1;
    cr_assert(mincore(page, 1, &is_resident) == 0 && !(is_resident & 1));
    cr_assert_lt(gc_statistics(test->heap).committed, MEGABYTES(3));
    test_heap_destroy(test);
}

#ifndef __SANITIZE_ADDRESS__ // The sanitizer itself needs terabytes of address space.
Test(gc_heap, a_heap_fits_in_a_small_address_space) {
    cr_assert_eq(setrlimit(RLIMIT_AS, &(struct rlimit){MEGABYTES(200), MEGABYTES(200)}), 0);
    TestHeap *test = test_heap_create_with((GcOptions){0});
    size_t held = (size_t)test_heap_grow_list(test, test_heap_root(test, NULL), INT32_MAX) * CELL_SIZE;
    cr_assert_gt(held, MEGABYTES(16));
    test_heap_destroy(test);
}
#endif

Test(gc_heap, two_heaps_collect_and_hash_alike) {
    TestHeap *tests[] = {test_heap_create(), test_heap_create()};
    GcEvent events[2];
    int32_t hashes[2];
    size_t offsets[2];
    for (int i = 0; i < 2; i++) {
        Cell **list = test_heap_root(tests[i], NULL);
        test_heap_grow_list(tests[i], list, 50000);
        make_garbage(tests[i], MEGABYTES(20));
        events[i] = gc_statistics(tests[i]->heap).last;
        hashes[i] = gc_identity_hash(tests[i]->heap, *list);
        offsets[i] = gc_offset_of(tests[i]->heap, *list);
    }
    cr_assert(events[0].index == events[1].index && hashes[0] == hashes[1] && offsets[0] == offsets[1]);
    cr_assert_arr_eq(events[0].after, events[1].after, sizeof events[0].after);
    for (int i = 0; i < 2; i++) test_heap_destroy(tests[i]);
}

Test(gc_heap, stress_collects_at_every_allocation_and_poisons_what_it_frees) {
    TestHeap *test = test_heap_create_with((GcOptions){.stress = true, .verify = true});
    test_heap_grow_list(test, test_heap_root(test, NULL), 100);
    GcStatistics statistics = gc_statistics(test->heap);
    cr_assert(statistics.collections[0] == 100 && statistics.collections[GC_OLDEST] > 5);
    const Cell *unrooted = test_heap_new_cell(test, 1);
    gc_collect(test->heap, 0, 0);
    cr_assert_neq(unrooted->layout, &cell_layout);
    test_heap_destroy(test);
}

Test(gc_heap, the_verifier_names_a_missing_barrier_and_a_wrong_root) {
    TestHeap *test = test_heap_create();
    Cell **old = test_heap_root(test, test_heap_new_cell(test, 1));
    test_heap_make_old(test);
    Cell *young = test_heap_new_cell(test, 2);
    (*old)->next = young;
    cr_assert_not_null(strstr(gc_verify(test->heap), "without the barrier"));
    test_heap_link(test, &(*old)->next, young);

    void **root = test_heap_root(test, &young->value);
    cr_assert_not_null(strstr(gc_verify(test->heap), "the root at"));
    *root = NULL;
    test_heap_destroy(test);
}

Test(gc_heap, only_the_address_of_an_object_is_one) {
    TestHeap *test = test_heap_create();
    Cell *cell = test_heap_new_cell(test, 1);
    char *large = gc_allocate_array(test->heap, &bytes_layout, 300000);
    cr_assert(gc_is_object(test->heap, cell) && gc_is_object(test->heap, large));
    const void *others[] = {NULL, test, test->heap, &cell->value, (char *)cell + CELL_SIZE, large + 200000, (void *)-1};
    for (int i = 0; i < COUNT_OF(others); i++) cr_assert_not(gc_is_object(test->heap, others[i]));

    GcRegionInfo region;
    cr_assert(gc_find_region(test->heap, large + 200000, &region) && region.space == GC_LARGE);
    cr_assert_eq(gc_object_containing(test->heap, large + 200000), large);
    cr_assert_not(gc_find_region(test->heap, test, &region));
    test_heap_destroy(test);
}

static void tag_new_object(void *context, void *object) {
    gc_set_tag(object, (uint32_t)(gc_allocated_bytes(((TestHeap *)context)->heap) / CELL_SIZE));
}

static void add_tag(void *sum, void *object) { *(uint32_t *)sum += gc_tag_of(object); }

Test(gc_heap, a_host_can_follow_objects_from_birth_to_their_first_survival) {
    TestHeap *test = test_heap_create_hosted((GcHost){.on_allocation = tag_new_object}, (GcOptions){0});
    const int generations[] = {0, 0, 1, 2};
    for (uint32_t round = 0; round < COUNT_OF(generations); round++) {
        test_heap_new_cell(test, 0);
        test_heap_root(test, test_heap_new_cell(test, 0));
        gc_collect(test->heap, generations[round], 0);
        uint32_t sum = 0;
        gc_each_promoted(test->heap, add_tag, &sum);
        cr_assert_eq(sum, 2 * (round + 1));
    }
    test_heap_destroy(test);
}

Test(gc_heap, the_log_has_a_line_for_each_collection) {
    char text[400] = {0};
    FILE *log = fmemopen(text, sizeof text - 1, "w");
    TestHeap *test = test_heap_create_with((GcOptions){.log = log});
    test_heap_new(test, &finalizable_layout, 0);
    test_heap_new_cell(test, 0);
    gc_collect(test->heap, 0, 0);
    test_heap_destroy(test);
    fclose(log);
    const char *start = "[gc 1] gen0 induced, evacuated: gen0 80B->0B (budget 256K), gen1 0B->40B (budget 2048K), ";
    cr_assert(strstr(text, start) == text && strstr(text, " ms, finalizers queued 1\n"), "%s", text);
}

static void add_region(void *sizes, const GcRegionInfo *region) {
    ((size_t *)sizes)[region->space == GC_FROZEN ? GC_SPACE_COUNT : region->space] +=
        (size_t)(region->top - region->start);
}

Test(gc_heap, the_regions_account_for_every_byte) {
    TestHeap *test = test_heap_create();
    test_heap_grow_list(test, test_heap_root(test, NULL), 100000);
    gc_allocate_array(test->heap, &bytes_layout, 300000);
    gc_allocate_frozen(test->heap, &string_layout, 100);
    size_t sizes[GC_SPACE_COUNT + 1] = {0};
    gc_each_region(test->heap, add_region, sizes);

    GcStatistics statistics = gc_statistics(test->heap);
    for (int space = 0; space < GC_SPACE_COUNT; space++) cr_assert_eq(sizes[space], statistics.spaces[space].size);
    cr_assert(sizes[GC_LARGE] == 300024 && sizes[GC_SPACE_COUNT] == 224);
    test_heap_destroy(test);
}
