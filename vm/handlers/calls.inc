// Calls, returns and exceptions.

// One comparison notices both a full stack and a scheduler that wants calls counted.
static inline Flow enter(Vm *vm, Cursor *cursor, const Bytecode *call, const Bytecode *entry) {
    uint64_t distance = (uint32_t)cursor->pc->b;
    cursor->frame += distance;
    cursor->pc = entry;
    frame_header(cursor->frame)->call = call;
    frame_header(cursor->frame)->link = distance;
    return UNLIKELY(cursor->frame >= vm->scheduler.call_limit) ? FLOW_ENTER : FLOW_JUMP;
}

HANDLER(CALL) { return enter(vm, cursor, pc, pc->x.target); }

HANDLER(CALL_INSTANCE) {
    FAULT_IF(!SLOT(b).object, NULL_REFERENCE);
    return enter(vm, cursor, pc, pc->x.target);
}

// The first final code that a call reaches stays in its cache. A hit lets the processor run ahead into the callee
// without waiting for the chain of loads that leads there.
static inline Flow enter_and_cache(Vm *vm, Cursor *cursor, const void *key, const Bytecode *entry) {
    Bytecode *cache = (Bytecode *)cursor->pc + 1;
    if (UNLIKELY(!cache->y.value.pointer) && !code_is_stub(entry)) {
        cache->y.value.pointer = (void *)key;
        cache->x.target = entry;
    }
    return enter(vm, cursor, cache, entry);
}

HANDLER(CALL_VIRTUAL) {
    const MethodTable *table = NOT_NULL(SLOT(b).object)->table;
    if (LIKELY(table == pc[1].y.table)) return enter(vm, cursor, pc + 1, pc[1].x.target);
    Method *declaration = pc->x.method;
    const VirtualSlot *slot = (const VirtualSlot *)((const char *)table + declaration->slot_offset);
    if (LIKELY(slot->declaration == declaration)) return enter_and_cache(vm, cursor, table, slot->entry);
    return enter(vm, cursor, pc + 1, method_dispatch(vm, table, declaration));
}

HANDLER(CALL_DELEGATE) {
    const Delegate *delegate = NOT_NULL(SLOT(b).pointer);
    const Method *method = delegate->method;
    SLOT(b).object = delegate->target;
    if (LIKELY(method == pc[1].y.method)) return enter(vm, cursor, pc + 1, pc[1].x.target);
    return enter_and_cache(vm, cursor, method, method->entry);
}

HANDLER(CALL_CACHE) { UNREACHABLE(); }

HANDLER(CALL_NATIVE) {
    NativeCall call = {vm, &SLOT(b), &SLOT(a)};
    Thread *thread = vm->scheduler.current;
    SAVE(pc + 1);
    pc->x.method->native(&call);
    if (LIKELY(vm->scheduler.current == thread && thread->resume == pc + 1 && !vm->is_stopped)) NEXT();
    CONTINUE();
}

#define MOVE_AND(name)                                                                                                 \
    HANDLER(MOVE_AND_##name) {                                                                                         \
        SLOT(c) = SLOT(d);                                                                                             \
        return handle_##name(vm, cursor, pc, frame, forwarded);                                                        \
    }
MOVE_AND(CALL)
MOVE_AND(CALL_INSTANCE)
MOVE_AND(CALL_VIRTUAL)
MOVE_AND(CALL_DELEGATE)
MOVE_AND(CALL_NATIVE)

// The frame that does not fit is left out of the trace.
static Flow overflow_stack(Vm *vm, const Bytecode *pc, char *frame) {
    SAVE(NULL);
    Thread *thread = vm->scheduler.current;
    if (!frame_step_out(&thread->top)) thread->top.slots = NULL;
    trace_report_stack_overflow(vm, thread);
    CONTINUE();
}

// What follows FLOW_ENTER.
static inline Flow enter_slowly(Vm *vm, const Bytecode *pc, char *frame) {
    if (frame >= vm->scheduler.current->stack_limit) return overflow_stack(vm, pc, frame);
    if (!turn_is_over(&vm->scheduler) || code_is_stub(pc) || site_of(pc)->code->method->is_library) return FLOW_JUMP;
    pc--;
    SAVE(pc + 1);
    scheduler_preempt(vm);
    CONTINUE();
}

HANDLER(CHECK_STACK) {
    return pc->d < vm->scheduler.current->stack_limit - frame ? FLOW_NEXT : overflow_stack(vm, pc, frame);
}

// Once there is final code, the call that came here goes straight to it.
HANDLER(PREPARE) {
    Method *method = pc->x.method;
    if (!method_prepare(vm, method)) CONTINUE();
    Bytecode *call = (Bytecode *)frame_header(frame)->call;
    if (call->x.target == pc) call->x.target = method->entry;
    GO(code_entry(method->code));
}

HANDLER(FIND_VIRTUAL) {
    SLOT(a).pointer = method_find_override(vm, NOT_NULL(SLOT(b).object)->table, pc->x.method);
    NEXT();
}

// Returns where the result goes.
static inline void *leave(Cursor *cursor) {
    const FrameHeader *header = frame_header(cursor->frame);
    cursor->pc = header->call;
    cursor->frame -= header->distance;
    return cursor->frame + cursor->pc++->a;
}

#define HANDLE_RETURN(name, value)                                                                                     \
    HANDLER(name) {                                                                                                    \
        uint64_t result = (value);                                                                                     \
        ((Slot *)leave(cursor))->u64 = result;                                                                         \
        return FLOW_JUMP;                                                                                              \
    }
HANDLE_RETURN(RETURN, SLOT(a).u64)
HANDLE_RETURN(RETURN_CONSTANT, pc->x.value.u64)
HANDLE_RETURN(RETURN_32_FIELD, *FIELD(u32))
HANDLE_RETURN(RETURN_64_FIELD, *FIELD(u64))

HANDLER(RETURN_BLOCK) {
    copy_block(leave(cursor), frame + pc->a, pc->d);
    return FLOW_JUMP;
}

HANDLER(RETURN_NOTHING) {
    leave(cursor);
    return FLOW_JUMP;
}

#define OUT_OF_LINE(name, statement)                                                                                   \
    HANDLER(name) {                                                                                                    \
        SAVE(NULL);                                                                                                    \
        statement;                                                                                                     \
        CONTINUE();                                                                                                    \
    }
OUT_OF_LINE(THROW, exception_throw(vm, NOT_NULL(SLOT(a).object), false))
OUT_OF_LINE(RETHROW, exception_throw(vm, SLOT(a).object, true))
OUT_OF_LINE(RESUME, exception_resume(vm, *(Unwinding *)&SLOT(a)))
OUT_OF_LINE(END_FILTER, exception_end_filter(vm, SLOT(a).i32))
OUT_OF_LINE(END_THREAD, scheduler_end_thread(vm))
