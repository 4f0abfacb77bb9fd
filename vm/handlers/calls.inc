// Calls, returns and exceptions.

// One comparison notices both a full stack and a scheduler that wants calls counted.
#define ENTER(entry)                                                                                                   \
    const Bytecode *callee = (entry);                                                                                  \
    uint64_t distance = (uint32_t)pc->b;                                                                               \
    frame += distance;                                                                                                 \
    frame_header(frame)->call = pc;                                                                                    \
    frame_header(frame)->link = distance;                                                                              \
    pc = callee;                                                                                                       \
    if (UNLIKELY(frame >= scheduler->call_limit)) goto enter_slowly;                                                   \
    GO(pc)

#define CALLS(name, ...)                                                                                               \
    HANDLER(MOVE_AND_##name) {                                                                                         \
        SLOT(c) = SLOT(d);                                                                                             \
        __VA_ARGS__;                                                                                                   \
    }                                                                                                                  \
    HANDLER(name) { __VA_ARGS__; }

CALLS(CALL, ENTER(pc->x.target))

CALLS(CALL_INSTANCE, FAULT_IF(!SLOT(b).object, null_reference); ENTER(pc->x.target))

CALLS(CALL_VIRTUAL, {
    const MethodTable *table = NOT_NULL(SLOT(b).object)->table;
    Method *declaration = pc->x.method;
    const VirtualSlot *slot = (const VirtualSlot *)((const char *)table + declaration->slot_offset);
    ENTER(LIKELY(slot->declaration == declaration) ? slot->entry : method_dispatch(vm, table, declaration));
})

CALLS(CALL_DELEGATE, {
    const Delegate *delegate = NOT_NULL(SLOT(b).pointer);
    SLOT(b).object = delegate->target;
    ENTER(delegate->method->entry);
})

CALLS(CALL_NATIVE, {
    NativeCall call = {vm, &SLOT(b), &SLOT(a)};
    SAVE(pc + 1);
    pc->x.method->native(&call);
    CONTINUE();
})

enter_slowly:
    if (frame >= scheduler->current->stack_limit) goto stack_overflow;
    if (!turn_is_over(scheduler) || pc->handler == &&handle_PREPARE || site_of(pc)->code->method->is_library) GO(pc);
    pc--;
    SAVE(pc + 1);
    scheduler_preempt(vm);
    CONTINUE();

HANDLER(CHECK_STACK) {
    if (pc->d < scheduler->current->stack_limit - frame) NEXT();
    goto stack_overflow;
}

stack_overflow:
    SAVE(NULL);
    if (!frame_step_out(&scheduler->current->top)) scheduler->current->top.slots = NULL;
    trace_report_stack_overflow(vm, scheduler->current);
    return handlers;

// Once there is final code, the call that came here goes straight to it.
HANDLER(PREPARE) {
    Method *method = pc->x.method;
    if (!method_prepare(vm, method)) return handlers;
    Bytecode *call = (Bytecode *)frame_header(frame)->call;
    if (call->x.target == pc) call->x.target = method->entry;
    GO(code_entry(method->code));
}

HANDLER(FIND_VIRTUAL) {
    SLOT(a).pointer = method_find_override(vm, NOT_NULL(SLOT(b).object)->table, pc->x.method);
    NEXT();
}

#define LEAVE() (pc = frame_header(frame)->call, frame -= frame_header(frame)->distance)
#define RETURN(name, value)                                                                                            \
    HANDLER(name) {                                                                                                    \
        Slot result = (value);                                                                                         \
        LEAVE();                                                                                                       \
        SLOT(a) = result;                                                                                              \
        NEXT();                                                                                                        \
    }
RETURN(RETURN, SLOT(a))
RETURN(RETURN_CONSTANT, pc->x.value)

HANDLER(RETURN_BLOCK) {
    const char *result = frame + pc->a;
    size_t size = pc->d;
    LEAVE();
    copy_block(frame + pc->a, result, size);
    NEXT();
}

HANDLER(RETURN_NOTHING) {
    LEAVE();
    NEXT();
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
