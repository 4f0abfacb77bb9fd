// Allocation, casts and static constructors.

// A script may allocate a great deal without a call or a loop, so it gives way to the finalizers here too.
static bool give_way_to_finalizers(Vm *vm, const Bytecode *pc, char *frame) {
    if (!vm->scheduler.finalizers_are_urgent || site_method(site_of(pc))->is_library) return false;
    SAVE(pc);
    scheduler_preempt(vm);
    return true;
}

__attribute__((noinline)) static void allocate_slowly(Vm *vm, const Bytecode *pc, char *frame) {
    if (give_way_to_finalizers(vm, pc, frame)) return;
    const MethodTable *table = pc->x.table;
    int32_t lengths[ARRAY_MAX_RANK];
    for (int i = 0; i < table->is.rank; i++) lengths[i] = (&SLOT(b))[i].i32;
    SAVE(pc + 1);
    void *object = table->is.kind == TABLE_ARRAY ? (void *)vm_new_array(vm, table, lengths) : vm_new_object(vm, table);
    if (object) SLOT(a).object = object;
}

#define ALLOCATE_SLOWLY() return allocate_slowly(vm, pc, frame), FLOW_RELOAD

HANDLER(NEW) {
    Object *object = gc_try_allocate(vm->heap, &pc->x.table->layout, (uint32_t)pc->d);
    if (UNLIKELY(!object)) ALLOCATE_SLOWLY();
    SLOT(a).object = object;
    NEXT();
}

HANDLER(NEW_ARRAY) {
    const GcLayout *layout = &pc->x.table->layout;
    uint32_t length = SLOT(b).u32;
    size_t size = gc_size_for(layout, length);
    Array *array = LIKELY(size < GC_LARGE_OBJECT_SIZE) ? gc_try_allocate(vm->heap, layout, size) : NULL;
    if (UNLIKELY(!array)) ALLOCATE_SLOWLY();
    array->length = (int32_t)length;
    SLOT(a).array = array;
    NEXT();
}

HANDLER(NEW_LISTED) { ALLOCATE_SLOWLY(); }
HANDLER(NEW_ARRAY_N) { ALLOCATE_SLOWLY(); }

static Flow fail_cast(Vm *vm, const Bytecode *pc, char *frame) {
    SAVE(NULL);
    exception_raise_invalid_cast(vm, SLOT(b).object->table, pc->y.table);
    CONTINUE();
}

#define IS_INSTANCE() (SLOT(b).object && is_instance(vm, SLOT(b).object, pc->y.table))
COMPUTE(IS, i32, IS_INSTANCE())
PERFORM(AS, SLOT(a).object = IS_INSTANCE() ? SLOT(b).object : NULL)
BRANCH(IF_IS, IS_INSTANCE())
BRANCH(IF_IS_NOT, !IS_INSTANCE())

HANDLER(CAST) {
    Object *object = SLOT(b).object;
    if (UNLIKELY(object && !is_instance(vm, object, pc->y.table))) return fail_cast(vm, pc, frame);
    SLOT(a).object = object;
    NEXT();
}

// An enum and its underlying type unbox as each other.
HANDLER(UNBOX) {
    Object *box = NOT_NULL(SLOT(b).object);
    const MethodTable *target = pc->y.table;
    if (UNLIKELY(box->table != target) && (target->storage == STORAGE_STRUCT || box->table->storage != target->storage))
        return fail_cast(vm, pc, frame);
    SLOT(a).pointer = box + 1;
    NEXT();
}

HANDLER(INITIALISE) {
    const MethodTable *table = pc->x.table;
    if (method_table_is_initialised(table)) {
        code_set_opcode((Bytecode *)pc, OP_NOTHING, NULL);
        NEXT();
    }
    // A static constructor, and whatever it calls, sees its own type as it is so far.
    if (table->initialisation == INITIALISATION_RUNNING && table->initialising_thread == vm->scheduler.current->id)
        NEXT();
    SAVE(NULL);
    thread_push_call(vm, vm->scheduler.current, vm_helper(vm, "InitialiseType"), &(Slot){.pointer = (void *)table}, 1);
    CONTINUE();
}
