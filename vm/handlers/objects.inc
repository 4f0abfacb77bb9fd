// Allocation, casts and static constructors.

HANDLER(NEW) {
    Object *object = gc_try_allocate(heap, &pc->x.table->layout, (uint32_t)pc->d);
    if (UNLIKELY(!object)) goto handle_NEW_LISTED;
    SLOT(a).object = object;
    NEXT();
}

HANDLER(NEW_LISTED) {
    if (must_wait_for_finalizers(scheduler, pc)) goto run_finalizers_first;
    SAVE(pc + 1);
    Object *object = vm_new_object(vm, pc->x.table);
    if (object) SLOT(a).object = object;
    CONTINUE();
}

HANDLER(NEW_ARRAY) {
    const GcLayout *layout = &pc->x.table->layout;
    uint32_t length = SLOT(b).u32;
    size_t size = gc_size_for(layout, length);
    Array *array = LIKELY(size < GC_LARGE_OBJECT_SIZE) ? gc_try_allocate(heap, layout, size) : NULL;
    if (UNLIKELY(!array)) goto handle_NEW_ARRAY_N;
    array->length = (int32_t)length;
    SLOT(a).array = array;
    NEXT();
}

HANDLER(NEW_ARRAY_N) {
    if (must_wait_for_finalizers(scheduler, pc)) goto run_finalizers_first;
    int32_t lengths[ARRAY_MAX_RANK];
    for (int i = 0; i < pc->x.table->is.rank; i++) lengths[i] = (&SLOT(b))[i].i32;
    SAVE(pc + 1);
    Array *array = vm_new_array(vm, pc->x.table, lengths);
    if (array) SLOT(a).array = array;
    CONTINUE();
}

run_finalizers_first:
    SAVE(pc);
    scheduler_preempt(vm);
    CONTINUE();

#define IS_INSTANCE() (SLOT(b).object && is_instance(vm, SLOT(b).object, pc->y.table))
COMPUTE(IS, i32, IS_INSTANCE())
PERFORM(AS, SLOT(a).object = IS_INSTANCE() ? SLOT(b).object : NULL)
BRANCH(IF_IS, IS_INSTANCE())
BRANCH(IF_IS_NOT, !IS_INSTANCE())

HANDLER(CAST) {
    Object *object = SLOT(b).object;
    FAULT_IF(object && !is_instance(vm, object, pc->y.table), invalid_cast);
    SLOT(a).object = object;
    NEXT();
}

// An enum and its underlying type unbox as each other.
HANDLER(UNBOX) {
    Object *box = NOT_NULL(SLOT(b).object);
    const MethodTable *target = pc->y.table;
    FAULT_IF(box->table != target && (target->storage == STORAGE_STRUCT || box->table->storage != target->storage),
             invalid_cast);
    SLOT(a).pointer = box + 1;
    NEXT();
}

invalid_cast:
    SAVE(NULL);
    exception_raise_invalid_cast(vm, SLOT(b).object->table, pc->y.table);
    CONTINUE();

HANDLER(INITIALISE) {
    const MethodTable *table = pc->x.table;
    if (method_table_is_initialised(table)) {
        code_set_opcode(vm, (Bytecode *)pc, OP_NOTHING);
        NEXT();
    }
    // A static constructor, and whatever it calls, sees its own type as it is so far.
    if (table->initialisation == INITIALISATION_RUNNING && table->initialising_thread == scheduler->current->id) NEXT();
    SAVE(NULL);
    thread_push_call(vm, scheduler->current, vm_helper(vm, "InitialiseType"), &(Slot){.pointer = (void *)table}, 1);
    CONTINUE();
}
