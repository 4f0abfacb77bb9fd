// !gcroot and !objsize: what keeps an object alive, and what it keeps alive.
#include "vm/inspect/inspector.h"

enum { SHORTEST_RUN = 4, MOST_STEPS_SHOWN = 40, MOST_PATHS_SHOWN = 10, MOST_TYPES_SHOWN = 20 };

// A reference that was followed; or a run of them through the same field, as down a linked list.
typedef struct {
    const char *label;
    const Object *object; // Where it leads.
    int repeats;
} Step;

typedef struct {
    Root *root; // NULL if there is no path.
    RootName name;
    VECTOR(Step) steps; // From the goal back to the root, whose own step is last.
} Path;

typedef struct {
    const Object *wanted;
    void **slot;
} SlotSearch;

static void check_slot(void *context, void **slot) {
    SlotSearch *search = context;
    if (!search->slot && *slot == search->wanted) search->slot = slot;
}

static const char *label_of(Arena *arena, Object *from, const Object *to) {
    SlotSearch search = {.wanted = to};
    gc_each_slot(from, check_slot, &search);
    return search.slot ? path_within_object(arena, from, (char *)search.slot - (char *)from) : ".(dependent handle)";
}

static void add_step(Arena *arena, Path *path, const char *label, const Object *object) {
    VECTOR_PUSH(arena, &path->steps, (Step){label, object, 1});
    Step *last = &VECTOR_LAST(path->steps), *first = last;
    int repeats = 1;
    while (first > path->steps.items && strcmp(first[-1].label, label) == 0) repeats += (--first)->repeats;
    if (repeats < SHORTEST_RUN) return;
    first->repeats = repeats;
    path->steps.count -= (int)(last - first);
}

// Captured locals are fields of an object that the compiler made, but the script knows them as locals.
static bool holds_locals(const Root *root) {
    const TypeDescription *is = &root->object->table->is;
    return root->kind == ROOT_THREAD && is->kind == TABLE_CLASS && strncmp(is->name, "<>c__", strlen("<>c__")) == 0;
}

// An object on the f-reachable queue is dead but for its finalizer, so any other root is a better answer.
static Path find_path(Inspector *inspector, RootList roots, const Object *goal) {
    Reach reach = reach_create(inspector);
    VECTOR_EACH (root, roots) {
        if (root.kind == ROOT_QUEUE) reach_spread(&reach, goal);
        reach_add(&reach, root.object, root_index);
    }
    reach_spread(&reach, goal);
    Path path = {0};
    if (!reach_has(&reach, goal)) return path;

    const Visit *visits = reach.visits.items, *visit = visits;
    while (visit->object != goal) visit++;
    for (; visit->parent >= 0; visit = &visits[visit->parent])
        add_step(inspector->arena, &path, label_of(inspector->arena, visits[visit->parent].object, visit->object),
                 visit->object);
    path.root = &roots.items[-1 - visit->parent];
    path.name = root_name(inspector, path.root);
    if (path.steps.count && holds_locals(path.root)) {
        Step *local = &VECTOR_LAST(path.steps);
        path.name.name = ++local->label;
    } else {
        add_step(inspector->arena, &path, path.name.name, visit->object);
    }
    return path;
}

// The steps from the root onwards, with their repeats spelt out in the labels, and the middle of a long path left out.
static Path readable(Arena *arena, Path path) {
    Path shown = {.root = path.root, .name = path.name};
    int last = path.steps.count - 1, half = MOST_STEPS_SHOWN / 2;
    for (int i = last; i >= 0; i--) {
        Step step = path.steps.items[i];
        if (i == last - half && i > half) {
            step = (Step){arena_format(arena, " ... %s more steps ... ", NUMERAL(i - half + 1)),
                          path.steps.items[half].object, 1};
            i = half;
        }
        if (step.repeats > 1) step.label = arena_format(arena, "%s (%s times)", step.label, NUMERAL(step.repeats));
        VECTOR_PUSH(arena, &shown.steps, step);
    }
    return shown;
}

static const char *path_text(Arena *arena, Path shown) {
    const char *text = "";
    VECTOR_EACH (step, shown.steps) text = arena_format(arena, "%s%s", text, step.label);
    return text;
}

const char *inspect_path_to_root(Vm *vm, Arena *arena, const Object *object) {
    Inspector inspector = {.vm = vm, .heap = vm->heap, .arena = arena};
    Path path = find_path(&inspector, roots_list(&inspector), object);
    return path.root ? path_text(arena, readable(arena, path)) : NULL;
}

static void print_path(Inspector *inspector, Path path) {
    path = readable(inspector->arena, path);
    int width = 0;
    VECTOR_EACH (step, path.steps)
        if ((int)strlen(step.label) > width) width = (int)strlen(step.label);
    print_heading(inspector, "%s", path_text(inspector->arena, path));
    print(inspector, "  The root is %s, %s.\n", path.name.name, path.name.place);
    VECTOR_EACH (step, path.steps)
        print(inspector, "  %-*s -> " ADDRESS " %s\n", width, step.label, address_of(step.object),
              type_name(inspector, step.object->table));
}

static void explain_no_path(Inspector *inspector, const Object *object) {
    int generation = gc_generation_of(inspector->heap, object);
    print(inspector, "No root reaches the %s at " ADDRESS ".\n", type_name(inspector, object->table),
          address_of(object));
    if (generation == GC_FROZEN)
        print(inspector, "It needs none: it lies in the frozen heap, which is never collected.\n");
    else
        print(inspector, "It is garbage, and waits for a collection of generation %d.\n", generation);
}

void command_gcroot(Inspector *inspector) {
    const Object *object = operand_object(inspector, inspector->operand);
    if (!object) return;
    RootList roots = roots_list(inspector);
    Path path = find_path(inspector, roots, object);
    if (!path.root) explain_no_path(inspector, object);
    int limit = option(inspector, "all") ? MOST_PATHS_SHOWN : 1;
    for (int shown = 0; path.root && shown < limit; shown++) {
        print_path(inspector, path);
        path.root->object = NULL;
        path = find_path(inspector, roots, object);
    }
    if (path.root) print(inspector, "Other roots reach it too%s.\n", limit == 1 ? "; !gcroot -all shows them" : "");
}

void command_objsize(Inspector *inspector) {
    Object *object = operand_object(inspector, inspector->operand);
    if (!object) return;
    Reach reach = reach_create(inspector);
    reach_add(&reach, object, 0);
    reach_spread(&reach, NULL);
    Tally tally = {.inspector = inspector};
    VECTOR_EACH (visit, reach.visits) tally_add(&tally, visit.object);
    print(inspector, "sizeof(" ADDRESS ") = %" PRIu64 " (0x%" PRIx64 ") bytes (%s)\n", address_of(object), tally.size,
          tally.size, type_name(inspector, object->table));
    if (tally.count == 1) return;
    tally_print(&tally, MOST_TYPES_SHOWN);
    print(inspector, "Total %s\n", tally_total(&tally));
}
