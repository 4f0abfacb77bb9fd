// The collector's roots, and their names. A name is worked out only when it is to be shown.
#include "vm/inspect/inspector.h"

enum { MOST_FRAMES_LISTED = 50 };

typedef struct {
    GcVisitor visitor; // First, so that its callbacks can find the rest.
    Inspector *inspector;
    RootList roots;
    Root model; // For the roots that are being listed.
} RootLister;

static void add_root(RootLister *lister, void **slot, Object *object) {
    if (!object) return;
    Root root = lister->model;
    root.slot = slot;
    root.object = object;
    VECTOR_PUSH(lister->inspector->arena, &lister->roots, root);
}

static void add_slot(void *lister, void **slot) { add_root(lister, slot, *slot); }
static void add_queued(void *lister, void *object) { add_root(lister, NULL, object); }
static void visit_slot(GcVisitor *visitor, void **slot) { add_slot(visitor, slot); }

static void visit_interior_slot(GcVisitor *visitor, void **slot) {
    RootLister *lister = (RootLister *)visitor;
    add_root(lister, slot, gc_object_containing(lister->inspector->heap, *slot));
}

static void add_statics(RootLister *lister, bool are_scripts) {
    const Vm *vm = lister->inspector->vm;
    for (const StaticField *field = vm->statics.items; field < vm->statics.items + vm->statics.count; field++) {
        if (field->owner->is.is_library == are_scripts || field->storage < STORAGE_OBJECT) continue;
        lister->model = (Root){.kind = ROOT_STATIC, .is_scripts = are_scripts, .field = field};
        gc_each_slot((Object *)field->address - 1, add_slot, lister);
    }
}

static void add_handle(void *context, GcHandle handle) {
    RootLister *lister = context;
    GcHeap *heap = lister->inspector->heap;
    GcHandleKind kind = gc_handle_kind(heap, handle);
    lister->model = (Root){.kind = ROOT_HANDLE, .is_scripts = true, .handle = handle};
    if (kind == GC_HANDLE_STRONG || kind == GC_HANDLE_PINNED) add_root(lister, NULL, gc_handle_target(heap, handle));
}

RootList roots_list(Inspector *inspector) {
    Vm *vm = inspector->vm;
    RootLister lister = {.visitor = {visit_slot, visit_interior_slot, .generation = GC_OLDEST}, .inspector = inspector};
    add_statics(&lister, true);
    VECTOR_EACH (thread, vm->scheduler.threads) {
        lister.model = (Root){.kind = ROOT_THREAD, .is_scripts = true, .thread = thread};
        thread_visit_roots(vm, thread, &lister.visitor);
    }
    gc_each_handle(vm->heap, add_handle, &lister);
    add_statics(&lister, false);
    lister.model = (Root){.kind = ROOT_FROZEN};
    VECTOR_EACH (table, vm->tables)
        if (table->type_object) gc_each_slot(table->type_object, add_slot, &lister);
    lister.model = (Root){.kind = ROOT_QUEUE};
    gc_each_queued(vm->heap, add_queued, &lister);
    return lister.roots;
}

// ---- Names ----

// How far `slot` is from `start`. One that lies before it is further than any size.
static size_t distance_to(void *const *slot, const void *start) { return address_of(slot) - address_of(start); }

static RootName name_static(Inspector *inspector, const StaticField *field, void **slot) {
    Arena *arena = inspector->arena;
    const char *within = path_within_type(arena, field->table, distance_to(slot, field->address));
    const char *name = arena_format(arena, "%s%s", field_spelling(arena, field->name), within);
    if (field->owner->is.name[0] == '<') return (RootName){name, "a variable"};
    return (RootName){arena_format(arena, "%s.%s", type_spelling(inspector, field->owner), name), "a static field"};
}

static const char *name_in_frame(Arena *arena, Frame frame, void **slot) {
    const StackMap *map = site_of(frame.at)->map;
    for (int i = 0; map && i < map->name_count; i++) {
        const NamedSlot *variable = &map->names[i];
        size_t offset = distance_to(slot, frame.slots + variable->offset);
        if (offset >= (variable->table ? variable->table->size : sizeof *slot)) continue;
        const char *path =
            arena_format(arena, "%s%s", variable->name, path_within_type(arena, variable->table, offset));
        return path + (*path == '.');
    }
    return "(temporary)";
}

static RootName name_in_thread(Inspector *inspector, const Thread *thread, void **slot) {
    Arena *arena = inspector->arena;
    if (distance_to(slot, thread->stack) < thread->stack_size) {
        Frame frame = thread->top;
        while ((char *)slot < frame.slots) frame_step_out(&frame);
        const char *method = method_name(inspector->vm, site_of(frame.at)->code->method);
        return (RootName){name_in_frame(arena, frame, slot),
                          arena_format(arena, "a local of %s on thread %d", method, thread->id)};
    }
    VECTOR_EACH (statics, thread->statics) {
        const MethodTable *block = inspector->vm->thread_static_blocks.items[statics_index];
        size_t offset = distance_to(slot, statics);
        if (statics && offset < block->size)
            return (RootName){arena_format(arena, "%s%s", block->is.name, path_within_type(arena, block, offset)),
                              arena_format(arena, "a thread-static field of thread %d", thread->id)};
    }
    return (RootName){"(thread)", arena_format(arena, "the state of thread %d", thread->id)};
}

RootName root_name(Inspector *inspector, const Root *root) {
    switch (root->kind) {
    case ROOT_STATIC: return name_static(inspector, root->field, root->slot);
    case ROOT_THREAD: return name_in_thread(inspector, root->thread, root->slot);
    case ROOT_HANDLE:
        if (gc_handle_kind(inspector->heap, root->handle) == GC_HANDLE_PINNED)
            return (RootName){"(pinned handle)", "a GCHandle"};
        return (RootName){"(strong handle)", "a GCHandle"};
    case ROOT_FROZEN: return (RootName){"(type)", "a System.Type"};
    case ROOT_QUEUE: return (RootName){"(f-reachable queue)", "which holds it until a finalizer has run"};
    }
    UNREACHABLE();
}

// ---- !clrstack ----

static void print_live_references(Inspector *inspector, Frame frame) {
    const StackMap *map = site_of(frame.at)->map;
    for (int i = 0; map && i < map->name_count; i++) {
        const NamedSlot *variable = &map->names[i];
        void **slot = (void **)(frame.slots + variable->offset);
        const Object *object = variable->table ? NULL : gc_object_containing(inspector->heap, *slot);
        Storage storage = variable->table ? STORAGE_STRUCT : object == *slot ? STORAGE_OBJECT : STORAGE_INTERIOR;
        print(inspector, "        %s = %s", *variable->name ? variable->name : "(captured)",
              value_text(inspector, storage, variable->table, slot));
        if (object)
            print(inspector, " (%s%s)", object == *slot ? "" : "inside a ", type_name(inspector, object->table));
        print(inspector, "\n");
    }
}

static void print_frames_with_references(Inspector *inspector, Frame frame) {
    for (int shown = 0; shown < MOST_FRAMES_LISTED; shown++) {
        trace_print_site(inspector->vm, frame.at, inspector->stream);
        print_live_references(inspector, frame);
        if (!frame_step_out(&frame)) return;
    }
    print(inspector, "   ... and more, which !clrstack shows without -a\n");
}

void command_clrstack(Inspector *inspector) {
    Vm *vm = inspector->vm;
    int shown = 0;
    VECTOR_EACH (thread, vm->scheduler.threads) {
        if (!thread->top.slots || thread->state == THREAD_AWAITING_GARBAGE) continue;
        const char *role = thread == vm->scheduler.finalizer ? " (finalizer)"
                           : thread->is_background           ? " (background)"
                                                             : "";
        print_heading(inspector, "Thread %d%s:", thread->id, role);
        if (inspector->options.count)
            print_frames_with_references(inspector, thread->top);
        else
            trace_print_thread(vm, thread, inspector->stream);
        shown++;
    }
    if (!shown) print(inspector, "No script is running. Debugger.Break() or Ctrl-C stops one where it stands.\n");
}
