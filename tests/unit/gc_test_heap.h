// A real heap, hosted by an array of roots, and a few types to fill it with.
#pragma once

#include "gc/gc.h"

#include <criterion/criterion.h>

#define KILOBYTES(count) ((size_t)(count) << 10)
#define MEGABYTES(count) ((size_t)(count) << 20)

typedef struct Cell {
    const GcLayout *layout;
    struct Cell *next, *other;
    int64_t value;
} Cell;

typedef struct {
    int64_t key;
    Cell *cell;
    int64_t hash;
} Entry;

typedef struct {
    const GcLayout *layout;
    GcHandle handle;
    int64_t unused, value;
} Weak;

static_assert(offsetof(Weak, value) == offsetof(Cell, value), "made by the same function");

enum { CELL_SIZE = GC_HEADER_SIZE + sizeof(Cell), TEST_ROOT_COUNT = 64 };

static const uint32_t cell_offsets[] = {offsetof(Cell, next), offsetof(Cell, other)};
static const uint32_t element_offsets[] = {0};
static const uint32_t entry_offsets[] = {offsetof(Entry, cell)};

static const GcLayout cell_layout = {CELL_SIZE, 0, 0, 2, cell_offsets};
static const GcLayout finalizable_layout = {CELL_SIZE, 0, GC_LAYOUT_FINALIZER, 2, cell_offsets};
static const GcLayout last_layout = {CELL_SIZE, 0, GC_LAYOUT_FINALIZER | GC_LAYOUT_FINALIZE_LAST, 2, cell_offsets};
static const GcLayout weak_layout = {GC_HEADER_SIZE + sizeof(Weak), 0, GC_LAYOUT_WEAK_REFERENCE, 0, NULL};
static const GcLayout cells_layout = {GC_ARRAY_BASE_SIZE, sizeof(Cell *), 0, 1, element_offsets};
static const GcLayout entries_layout = {GC_ARRAY_BASE_SIZE, sizeof(Entry), 0, 1, entry_offsets};
static const GcLayout bytes_layout = {GC_ARRAY_BASE_SIZE, 1, 0, 0, NULL};
static const GcLayout string_layout = {GC_STRING_BASE_SIZE, 2, GC_LAYOUT_STRING, 0, NULL};

typedef struct {
    GcHeap *heap;
    void *roots[TEST_ROOT_COUNT];
    int root_count;
    void *interior;
} TestHeap;

static inline void test_heap_visit_roots(void *context, GcVisitor *visitor) {
    TestHeap *test = context;
    for (int i = 0; i < test->root_count; i++) gc_visit(visitor, &test->roots[i]);
    gc_visit_interior(visitor, &test->interior);
}

static inline TestHeap *test_heap_create_hosted(GcHost host, GcOptions options) {
    TestHeap *test = memset(memory_resize(NULL, sizeof *test), 0, sizeof *test);
    host.visit_roots = test_heap_visit_roots;
    host.context = test;
    test->heap = gc_create(host, options);
    cr_assert_not_null(test->heap);
    return test;
}

static inline TestHeap *test_heap_create_with(GcOptions options) {
    return test_heap_create_hosted((GcHost){0}, options);
}
static inline TestHeap *test_heap_create(void) { return test_heap_create_with((GcOptions){.verify = true}); }

static inline void test_heap_destroy(TestHeap *test) {
    const char *fault = gc_verify(test->heap);
    cr_assert_null(fault, "%s", fault);
    gc_destroy(test->heap);
    free(test);
}

// Returns the address of the root.
static inline void *test_heap_root(TestHeap *test, void *object) {
    test->roots[test->root_count] = object;
    return &test->roots[test->root_count++];
}

// Allocates as the interpreter does. Returns NULL if memory is out.
static inline Cell *test_heap_new(TestHeap *test, const GcLayout *layout, int64_t value) {
    Cell *cell = layout->flags & GC_LAYOUT_LISTED ? NULL : gc_try_allocate(test->heap, layout, layout->base_size);
    if (!cell) cell = gc_allocate(test->heap, layout);
    if (cell) cell->value = value;
    return cell;
}

static inline Cell *test_heap_new_cell(TestHeap *test, int64_t value) {
    return test_heap_new(test, &cell_layout, value);
}

static inline void test_heap_link(TestHeap *test, Cell **slot, Cell *cell) {
    gc_store(test->heap, (void **)slot, cell);
}

// Puts `count` new cells at the front of a list, and says how many there was room for.
static inline int test_heap_grow_list(TestHeap *test, Cell **list, int count) {
    for (int i = 0; i < count; i++) {
        Cell *cell = test_heap_new_cell(test, i);
        if (!cell) return i;
        test_heap_link(test, &cell->next, *list);
        *list = cell;
    }
    return count;
}

static inline void test_heap_count_object(void *count, void *object) {
    *(int *)count += !(gc_layout_of(object)->flags & GC_LAYOUT_FREE);
}

static inline int test_heap_object_count(TestHeap *test) {
    int count = 0;
    gc_each_object(test->heap, test_heap_count_object, &count);
    return count;
}

static inline void test_heap_make_old(TestHeap *test) {
    gc_collect(test->heap, GC_OLDEST, 0);
    gc_collect(test->heap, GC_OLDEST, 0);
}
