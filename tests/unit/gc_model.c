// Drives a heap with random operations beside a plain model of one. The model has no addresses, cards or regions: it
// is a graph, collected by the CLR's rules in the simplest way. After every collection the two must agree exactly on
// which objects exist, their contents and generations, every handle, and the order of the f-reachable queue.
//
// CSLITE_GC_MODEL_OPERATIONS=100000000 makes it a long run, and CSLITE_GC_MODEL_SEED picks the first seed.
#include "tests/unit/gc_test_heap.h"

#include <inttypes.h>

enum {
    QUICK_OPERATIONS = 1000000,
    OPERATIONS_PER_SEED = 50000,
    MOST_OBJECTS = 2048,
    MOST_ENTRIES = 8192,
    MOST_FROZEN = 6,
    EDGE_COUNT = 4,
    ROOT_COUNT = 48,
    INTERIOR_COUNT = 8,
    HANDLE_COUNT = 64,
    RECENT_COUNT = 16,
};

typedef int Id; // An object's index in the model, and its tag in the heap. 0 is null.

typedef struct {
    const GcLayout *layout; // NULL while the id is unused.
    void *address;          // Found anew after each collection, by walking the heap.
    size_t length;
    int generation;
    Id edges[EDGE_COUNT];
    uint8_t content;
    int32_t hash;
    int owned_handle; // An index plus one.
    bool skips_finalizer, is_pinned, is_marked;
} Object;

typedef struct {
    GcHandle real; // 0 while unused.
    GcHandleKind kind;
    Id target, dependent;
    bool is_owned;
} Handle;

typedef struct {
    Id items[MOST_ENTRIES];
    int count;
} IdList;

typedef struct {
    void *real;
    Id id;
    size_t offset;
} Root;

typedef struct {
    GcHeap *heap;
    uint64_t seed, random, operation;
    Object objects[MOST_OBJECTS];
    IdList existing, unused, listed[GC_GENERATION_COUNT], queues[2];
    Id recent[RECENT_COUNT];
    Root roots[ROOT_COUNT + INTERIOR_COUNT];
    Handle handles[HANDLE_COUNT];
    int frozen_count, seen_count, queue_position;
    uint64_t allocated_bytes, finalized_count;
} Model;

// Criterion's own assertions are too slow to make a billion of.
#define CHECK(model, condition)                                                                                        \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            cr_assert_fail("seed %" PRIu64 ", operation %" PRIu64 ": %s", (model)->seed, (model)->operation,           \
                           #condition);                                                                                \
    } while (0)

static size_t random_below(Model *model, size_t bound) {
    model->random = model->random * 6364136223846793005 + 1442695040888963407;
    return (size_t)((model->random >> 32) * bound >> 32);
}

static bool one_in(Model *model, size_t count) { return random_below(model, count) == 0; }
static void push(IdList *list, Id id) { list->items[list->count++] = id; }
static void *address_of(const Model *model, Id id) { return model->objects[id].address; }
static bool has_flag(const Object *object, GcLayoutFlag flag) { return object->layout->flags & flag; }

// ---- Where the model's edges and content lie in a real object ----

static int edge_count(const Object *object) {
    if (!object->layout->component_size) return (int)object->layout->reference_count;
    return object->layout->reference_count ? EDGE_COUNT : 0;
}

// An array's few edges are spread from its first element to its last.
static void **slot_of(const Object *object, int edge) {
    const GcLayout *layout = object->layout;
    if (!layout->component_size) return (void **)((char *)object->address + layout->reference_offsets[edge]);
    size_t index = (object->length - 1) * (size_t)edge / (EDGE_COUNT - 1);
    return (void **)(gc_elements_of(object->address) + index * layout->component_size + layout->reference_offsets[0]);
}

// The object's last byte of data, or NULL if it has only references.
static uint8_t *content_of(const Object *object) {
    const GcLayout *layout = object->layout;
    if (layout == &cells_layout) return NULL;
    return (uint8_t *)gc_elements_of(object->address) + object->length * layout->component_size - 1;
}

// ---- The model's collector ----

static bool is_alive(const Model *model, Id id) { return !id || model->objects[id].is_marked; }

static void mark(Model *model, Id id) {
    if (is_alive(model, id)) return;
    model->objects[id].is_marked = true;
    for (int edge = 0; edge < EDGE_COUNT; edge++) mark(model, model->objects[id].edges[edge]);
}

static void mark_queues(Model *model) {
    for (const IdList *queue = model->queues; queue < model->queues + 2; queue++)
        for (int i = 0; i < queue->count; i++) mark(model, queue->items[i]);
}

static void mark_roots(Model *model, int generation) {
    for (int i = 0; i < model->existing.count; i++)
        if (model->objects[model->existing.items[i]].generation > generation) mark(model, model->existing.items[i]);
    for (int i = 0; i < COUNT_OF(model->roots); i++) mark(model, model->roots[i].id);
    for (const Handle *handle = model->handles; handle < model->handles + HANDLE_COUNT; handle++) {
        if (handle->kind == GC_HANDLE_STRONG || handle->kind == GC_HANDLE_PINNED) mark(model, handle->target);
        if (handle->kind == GC_HANDLE_PINNED) model->objects[handle->target].is_pinned = true;
    }
    mark_queues(model);
}

static void mark_dependents(Model *model) {
    for (bool changed = true; changed;) {
        changed = false;
        for (const Handle *handle = model->handles; handle < model->handles + HANDLE_COUNT; handle++) {
            if (!handle->target || !is_alive(model, handle->target) || is_alive(model, handle->dependent)) continue;
            mark(model, handle->dependent);
            changed = true;
        }
    }
}

static void clear_dead_handles(Model *model, GcHandleKind kind) {
    for (Handle *handle = model->handles; handle < model->handles + HANDLE_COUNT; handle++)
        if (handle->kind == kind && !is_alive(model, handle->target)) handle->target = handle->dependent = 0;
}

static bool take_skip_bit(Object *object) {
    bool was_set = object->skips_finalizer;
    object->skips_finalizer = false;
    return was_set;
}

static size_t queue_dead(Model *model, const IdList *list) {
    size_t count = 0;
    for (int i = list->count - 1; i >= 0; i--) {
        Object *object = &model->objects[list->items[i]];
        if (object->is_marked) continue;
        if (object->owned_handle) model->handles[object->owned_handle - 1] = (Handle){0};
        object->owned_handle = 0;
        if (!has_flag(object, GC_LAYOUT_FINALIZER) || take_skip_bit(object)) continue;
        push(&model->queues[has_flag(object, GC_LAYOUT_FINALIZE_LAST)], list->items[i]);
        count++;
    }
    return count;
}

static void promote_listed(Model *model, int generation) {
    IdList *list = &model->listed[generation];
    int count = list->count;
    list->count = 0;
    for (int i = 0; i < count; i++)
        if (is_alive(model, list->items[i]))
            push(&model->listed[generation + (generation < GC_OLDEST)], list->items[i]);
}

static void free_and_promote(Model *model, int generation) {
    int count = model->existing.count;
    model->existing.count = 0;
    for (int i = 0; i < count; i++) {
        Id id = model->existing.items[i];
        Object *object = &model->objects[id];
        push(object->is_marked ? &model->existing : &model->unused, id);
        if (!object->is_marked)
            *object = (Object){0};
        else if (object->generation <= generation && object->generation < GC_OLDEST)
            object->generation++;
        object->is_marked = false;
    }
}

// Returns how many finalizers it queued.
static size_t collect_model(Model *model, int generation) {
    mark_roots(model, generation);
    mark_dependents(model);
    clear_dead_handles(model, GC_HANDLE_WEAK_SHORT);
    size_t queued = 0;
    for (int listed = generation; listed >= 0; listed--) queued += queue_dead(model, &model->listed[listed]);
    for (int listed = generation; listed >= 0; listed--) promote_listed(model, listed);
    mark_queues(model);
    mark_dependents(model);
    clear_dead_handles(model, GC_HANDLE_WEAK_LONG);
    clear_dead_handles(model, GC_HANDLE_DEPENDENT);
    free_and_promote(model, generation);
    return queued;
}

// ---- Comparing ----

static void find_object(void *context, void *address) {
    Model *model = context;
    if (gc_layout_of(address)->flags & GC_LAYOUT_FREE) return;
    CHECK(model, gc_tag_of(address) < MOST_OBJECTS);
    Object *object = &model->objects[gc_tag_of(address)];
    CHECK(model, object->layout == gc_layout_of(address));
    CHECK(model, address == object->address || !(object->is_pinned || object->generation == GC_FROZEN));
    object->address = address;
    object->is_pinned = false;
    model->seen_count++;
}

static void check_object(Model *model, const Object *object) {
    CHECK(model, gc_generation_of(model->heap, object->address) == object->generation);
    CHECK(model, gc_size_of(object->address) == gc_size_for(object->layout, object->length));
    CHECK(model, !content_of(object) || *content_of(object) == object->content);
    CHECK(model, !object->hash || gc_identity_hash(model->heap, object->address) == object->hash);
    for (int edge = 0; edge < edge_count(object); edge++)
        CHECK(model, *slot_of(object, edge) == address_of(model, object->edges[edge]));
    if (object->layout != &weak_layout) return;
    GcHandle owned = object->owned_handle ? model->handles[object->owned_handle - 1].real : 0;
    CHECK(model, ((Weak *)object->address)->handle == owned);
}

static void check_handles(Model *model) {
    size_t count = 0;
    for (const Handle *handle = model->handles; handle < model->handles + HANDLE_COUNT; handle++) {
        count += handle->real != 0;
        CHECK(model, gc_handle_target(model->heap, handle->real) == address_of(model, handle->target));
        CHECK(model, gc_handle_dependent(model->heap, handle->real) == address_of(model, handle->dependent));
    }
    CHECK(model, gc_statistics(model->heap).handle_count == count);
}

static void check_queued(void *context, void *address) {
    Model *model = context;
    int position = model->queue_position++, ordinary = model->queues[0].count;
    Id id = position < ordinary ? model->queues[0].items[position] : model->queues[1].items[position - ordinary];
    CHECK(model, address == address_of(model, id));
}

static void follow_collection(void *context, const GcEvent *event) {
    Model *model = context;
    CHECK(model, collect_model(model, event->generation) == event->finalizers_queued);
    model->seen_count = model->queue_position = 0;
    gc_each_object(model->heap, find_object, model);
    CHECK(model, model->seen_count == model->existing.count);
    for (int i = 0; i < model->existing.count; i++) check_object(model, &model->objects[model->existing.items[i]]);
    for (const Root *root = model->roots; root < model->roots + COUNT_OF(model->roots); root++)
        CHECK(model, (uintptr_t)root->real == (uintptr_t)address_of(model, root->id) + root->offset);
    check_handles(model);
    CHECK(model, event->finalizers_pending == (size_t)(model->queues[0].count + model->queues[1].count));
    gc_each_queued(model->heap, check_queued, model);
    CHECK(model, gc_allocated_bytes(model->heap) == model->allocated_bytes);
}

static void visit_roots(void *context, GcVisitor *visitor) {
    Model *model = context;
    for (int i = 0; i < COUNT_OF(model->roots); i++)
        (i < ROOT_COUNT ? gc_visit : gc_visit_interior)(visitor, &model->roots[i].real);
    gc_visit(visitor, &model->roots[0].real); // A slot may be reported twice.
}

// ---- Operations ----

// Any object that exists, or now and then null. Garbage that is not yet collected is as good as any other.
static Id pick(Model *model) {
    if (!model->existing.count || one_in(model, 8)) return 0;
    Id recent = model->recent[random_below(model, RECENT_COUNT)];
    if (model->objects[recent].layout && one_in(model, 2)) return recent;
    return model->existing.items[random_below(model, (size_t)model->existing.count)];
}

static Handle *pick_handle(Model *model) { return &model->handles[random_below(model, HANDLE_COUNT)]; }

static const GcLayout *pick_layout(Model *model) {
    static const GcLayout *const layouts[] = {
        &cell_layout, &cell_layout,  &cell_layout,    &finalizable_layout, &finalizable_layout, &last_layout,
        &weak_layout, &cells_layout, &entries_layout, &bytes_layout,       &string_layout,      &cell_layout,
    };
    return layouts[random_below(model, COUNT_OF(layouts))];
}

static size_t pick_length(Model *model, const GcLayout *layout) {
    if (!layout->component_size) return 0;
    size_t most_bytes = one_in(model, 200) ? 300000 : one_in(model, 10) ? 12000 : 200;
    return EDGE_COUNT + random_below(model, most_bytes / layout->component_size);
}

static void *allocate_real(Model *model, const GcLayout *layout, size_t length) {
    size_t size = gc_size_for(layout, length);
    GcArray *object = layout->flags & GC_LAYOUT_LISTED ? NULL : gc_try_allocate(model->heap, layout, size);
    if (object && length) object->length = (int32_t)length;
    if (!object) object = gc_allocate_array(model->heap, layout, length);
    model->allocated_bytes += size;
    return object;
}

static int birth_generation(const GcLayout *layout, size_t length) {
    size_t size =
        layout == &string_layout ? gc_size_for(layout, length) : layout->base_size + length * layout->component_size;
    return size >= GC_LARGE_OBJECT_SIZE ? GC_OLDEST : 0;
}

static void create_handle(Model *model, Handle *handle, GcHandleKind kind) {
    Id target = pick(model);
    *handle = (Handle){gc_handle_create(model->heap, kind, address_of(model, target)), kind, target, 0, false};
    if (kind != GC_HANDLE_DEPENDENT || !target) return;
    handle->dependent = pick(model);
    gc_handle_set_dependent(model->heap, handle->real, address_of(model, handle->dependent));
}

static void give_handle(Model *model, Object *owner) {
    Handle *handle = pick_handle(model);
    if (handle->real) return;
    create_handle(model, handle, one_in(model, 2) ? GC_HANDLE_WEAK_SHORT : GC_HANDLE_DEPENDENT);
    handle->is_owned = true;
    owner->owned_handle = (int)(handle - model->handles) + 1;
    ((Weak *)owner->address)->handle = handle->real;
}

static bool is_zeroed(const Object *object) {
    const char *data = (const char *)object->address + (object->length ? offsetof(GcString, units) : sizeof(void *));
    const char *end = (const char *)object->address + gc_size_of(object->address) - GC_HEADER_SIZE;
    return !*data && memcmp(data, data + 1, (size_t)(end - data) - 1) == 0 && !gc_header_of(object->address)->word;
}

static void allocate(Model *model) {
    if (!model->unused.count) return;
    const GcLayout *layout = pick_layout(model);
    size_t length = pick_length(model, layout);
    bool is_frozen = model->frozen_count < MOST_FROZEN && !(layout->flags & GC_LAYOUT_LISTED) && one_in(model, 500);
    void *address = is_frozen ? gc_allocate_frozen(model->heap, layout, length) : allocate_real(model, layout, length);
    CHECK(model, address && !gc_tag_of(address));
    model->frozen_count += is_frozen;

    Id id = model->unused.items[--model->unused.count];
    Object *object = &model->objects[id];
    *object = (Object){.layout = layout, .address = address, .length = length};
    CHECK(model, is_zeroed(object));
    object->generation = is_frozen ? GC_FROZEN : birth_generation(layout, length);
    object->content = (uint8_t)random_below(model, 256);
    if (content_of(object)) *content_of(object) = object->content;
    gc_set_tag(address, (uint32_t)id);
    push(&model->existing, id);
    model->recent[random_below(model, RECENT_COUNT)] = id;
    if (layout->flags & GC_LAYOUT_LISTED) push(&model->listed[0], id);
    if (layout == &weak_layout) give_handle(model, object);
}

static void store(Model *model) {
    Object *holder = &model->objects[pick(model)];
    if (!holder->layout || !edge_count(holder)) return;
    int edge = (int)random_below(model, (size_t)edge_count(holder));
    holder->edges[edge] = pick(model);
    void *value = address_of(model, holder->edges[edge]);
    if (one_in(model, 4))
        gc_move(model->heap, slot_of(holder, edge), &value, sizeof value);
    else
        gc_store(model->heap, slot_of(holder, edge), value);
}

static void set_root(Model *model) {
    size_t index = random_below(model, COUNT_OF(model->roots));
    Root *root = &model->roots[index];
    *root = (Root){.id = pick(model)};
    if (!root->id) return;
    size_t end = gc_size_of(address_of(model, root->id)) - GC_HEADER_SIZE;
    if (index >= ROOT_COUNT) root->offset = one_in(model, 3) ? end : random_below(model, end);
    root->real = (char *)address_of(model, root->id) + root->offset;
}

static void change_handle(Model *model) {
    Handle *handle = pick_handle(model);
    if (!handle->real) {
        create_handle(model, handle, (GcHandleKind)random_below(model, GC_HANDLE_INVALID));
    } else if (handle->kind != GC_HANDLE_DEPENDENT && one_in(model, 3)) {
        handle->target = pick(model);
        gc_handle_set_target(model->heap, handle->real, address_of(model, handle->target));
    } else if (!handle->is_owned) {
        gc_handle_free(model->heap, handle->real);
        *handle = (Handle){0};
    }
}

static int entry_count(const Model *model) {
    int count = model->queues[0].count + model->queues[1].count;
    for (int generation = 0; generation <= GC_OLDEST; generation++) count += model->listed[generation].count;
    return count;
}

static void reregister(Model *model, Id id) {
    if (!id || entry_count(model) >= MOST_ENTRIES - MOST_OBJECTS) return;
    Object *object = &model->objects[id];
    gc_reregister_for_finalize(model->heap, object->address);
    if (has_flag(object, GC_LAYOUT_FINALIZER) && !take_skip_bit(object)) push(&model->listed[object->generation], id);
}

static void change_header(Model *model) {
    Id id = pick(model);
    if (!id) return;
    Object *object = &model->objects[id];
    if (one_in(model, 3)) {
        if (!object->hash) object->hash = gc_identity_hash(model->heap, object->address);
    } else if (one_in(model, 2)) {
        gc_suppress_finalize(object->address);
        object->skips_finalizer = has_flag(object, GC_LAYOUT_FINALIZER);
    } else {
        reregister(model, id);
    }
}

static Id next_finalizable(Model *model) {
    for (IdList *queue = model->queues; queue < model->queues + 2; queue++) {
        while (queue->count) {
            Id id = queue->items[0];
            memmove(queue->items, queue->items + 1, (size_t)--queue->count * sizeof(Id));
            if (!take_skip_bit(&model->objects[id])) return id;
        }
    }
    return 0;
}

static void run_finalizer(Model *model) {
    Id id = next_finalizable(model);
    CHECK(model, gc_next_finalizable(model->heap) == address_of(model, id));
    if (!id) return;
    model->finalized_count++;
    if (one_in(model, 8)) model->roots[random_below(model, ROOT_COUNT)] = (Root){address_of(model, id), id, 0};
    if (one_in(model, 8)) reregister(model, id);
}

static void collect(Model *model) {
    static const int generations[] = {0, 0, 0, 0, 0, 1, 1, 2};
    static const unsigned flags[] = {0, 0, 0, GC_COLLECT_COMPACT, GC_COLLECT_COMPACT_LARGE, GC_COLLECT_AGGRESSIVE};
    int generation = generations[random_below(model, COUNT_OF(generations))];
    gc_collect(model->heap, generation, flags[random_below(model, COUNT_OF(flags))]);
}

static void operate(Model *model, size_t collection_period) {
    static void (*const operations[])(Model *) = {
        allocate, allocate, allocate, allocate,      store,         store,
        store,    store,    set_root, change_handle, change_header, run_finalizer,
    };
    if (one_in(model, collection_period))
        collect(model);
    else
        operations[random_below(model, COUNT_OF(operations))](model);
}

// Seeds differ in how the heap is set up, and in how often they ask for a collection.
static void run_seed(Model *model, uint64_t seed) {
    memset(model, 0, sizeof *model);
    model->seed = model->random = seed;
    for (Id id = MOST_OBJECTS - 1; id > 0; id--) push(&model->unused, id);
    GcOptions options = {
        .gen0_budget = seed % 2 ? KILOBYTES(16) : 0, .stress = seed % 20 == 0, .verify = seed % 5 == 0};
    model->heap =
        gc_create((GcHost){.visit_roots = visit_roots, .on_collection = follow_collection, .context = model}, options);

    size_t collection_period = (size_t)40 << seed % 7;
    for (; model->operation < OPERATIONS_PER_SEED; model->operation++) operate(model, collection_period);
    CHECK(model, model->finalized_count > 0 && !gc_verify(model->heap));
    gc_destroy(model->heap);
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

Test(gc_model, the_heap_agrees_with_a_plain_model) {
    uint64_t seed = setting("CSLITE_GC_MODEL_SEED", 1);
    uint64_t operations = setting("CSLITE_GC_MODEL_OPERATIONS", QUICK_OPERATIONS);
    Model *model = memory_resize(NULL, sizeof *model);
    for (uint64_t done = 0; done < operations; done += OPERATIONS_PER_SEED) run_seed(model, seed++);
    free(model);
}
