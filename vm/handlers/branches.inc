// Comparisons and jumps.

#define EQUAL(left, right) ((left) == (right))
#define NOT_EQUAL(left, right) ((left) != (right))
#define LESS(left, right) ((left) < (right))
#define LESS_OR_EQUAL(left, right) ((left) <= (right))
#define GREATER(left, right) ((left) > (right))
#define GREATER_OR_EQUAL(left, right) ((left) >= (right))
#define NOT_LESS(left, right) (!LESS(left, right))
#define NOT_LESS_OR_EQUAL(left, right) (!LESS_OR_EQUAL(left, right))
#define NOT_GREATER(left, right) (!GREATER(left, right))
#define NOT_GREATER_OR_EQUAL(left, right) (!GREATER_OR_EQUAL(left, right))

#define BRANCH(name, condition)                                                                                        \
    HANDLER(name) { BRANCH_IF(condition); }

// Memory holds a `stored`, and is compared as a `type`.
#define HANDLE_COMPARISONS(TEST, TYPE, type, stored)                                                                   \
    BRANCH(IF_##TEST##_##TYPE, TEST(READ(a).type, READ(b).type))                                                       \
    BRANCH(IF_##TEST##_##TYPE##_CONSTANT, TEST(READ(a).type, pc->y.value.type))                                        \
    BRANCH(IF_FIELD_##TEST##_##TYPE, TEST(*FIELD(stored), READ(a).type))                                               \
    BRANCH(IF_FIELD_##TEST##_##TYPE##_CONSTANT, TEST(*FIELD(stored), (type)pc->d))                                     \
    BRANCH(IF_ELEMENT_##TEST##_##TYPE, TEST(*ELEMENT(stored), READ(a).type))                                           \
    BRANCH(IF_ELEMENT_##TEST##_##TYPE##_CONSTANT, TEST(*ELEMENT(stored), (type)pc->d))                                 \
    COMPUTE(IS_##TEST##_##TYPE, i32, TEST(READ(b).type, READ(c).type))                                                 \
    COMPUTE(IS_##TEST##_##TYPE##_CONSTANT, i32, TEST(READ(b).type, pc->y.value.type))

#define HANDLE_CONDITIONS(FAMILY, TYPE, type)                                                                          \
    FAMILY(EQUAL, TYPE, type, type)                                                                                    \
    FAMILY(NOT_EQUAL, TYPE, type, type)                                                                                \
    FAMILY(LESS, TYPE, type, type)                                                                                     \
    FAMILY(LESS_OR_EQUAL, TYPE, type, type)                                                                            \
    FAMILY(GREATER, TYPE, type, type)                                                                                  \
    FAMILY(GREATER_OR_EQUAL, TYPE, type, type)
#define HANDLE_REAL_CONDITIONS(TYPE, type)                                                                             \
    HANDLE_CONDITIONS(HANDLE_COMPARISONS, TYPE, type)                                                                  \
    HANDLE_COMPARISONS(NOT_LESS, TYPE, type, type)                                                                     \
    HANDLE_COMPARISONS(NOT_LESS_OR_EQUAL, TYPE, type, type)                                                            \
    HANDLE_COMPARISONS(NOT_GREATER, TYPE, type, type)                                                                  \
    HANDLE_COMPARISONS(NOT_GREATER_OR_EQUAL, TYPE, type, type)
HANDLE_CONDITIONS(HANDLE_COMPARISONS, I32, i32)
HANDLE_CONDITIONS(HANDLE_COMPARISONS, U32, u32)
HANDLE_CONDITIONS(HANDLE_COMPARISONS, I64, i64)
HANDLE_CONDITIONS(HANDLE_COMPARISONS, U64, u64)
HANDLE_REAL_CONDITIONS(F32, f32)
HANDLE_REAL_CONDITIONS(F64, f64)
HANDLE_COMPARISONS(EQUAL, U8, i32, u8)
HANDLE_COMPARISONS(NOT_EQUAL, U8, i32, u8)

// The next round cannot start until its address has been loaded, unless the processor can guess it. It guesses
// branches, so this branches on whether the loop is the same as last time.
static inline Flow repeat_loop(Cursor *cursor) {
    const Bytecode *target = cursor->pc->x.target;
    if (UNLIKELY(!is_opaquely_equal(target, cursor->loop))) {
        __asm__ volatile(""); // Keeps this a branch.
        cursor->loop = target;
    }
    GO(cursor->loop);
}

#define LOOP(name, TEST, type, step, limit)                                                                            \
    HANDLER(name) {                                                                                                    \
        type counter = (type)((uint64_t)SLOT(a).type + (step));                                                        \
        SET(type, counter);                                                                                            \
        return LIKELY(TEST(counter, limit)) ? repeat_loop(cursor) : FLOW_NEXT;                                         \
    }
#define HANDLE_LOOPS(TEST, TYPE, type, stored)                                                                         \
    LOOP(LOOP_##TEST##_##TYPE, TEST, type, pc->d, SLOT(b).type)                                                        \
    LOOP(LOOP_##TEST##_##TYPE##_CONSTANT, TEST, type, pc->d, pc->b)                                                    \
    LOOP(LOOP_##TEST##_##TYPE##_FIELD, TEST, type, pc->d, *FIELD(stored))                                              \
    LOOP(LOOP_##TEST##_##TYPE##_STRIDE, TEST, type, SLOT(d).type, SLOT(b).type)
HANDLE_CONDITIONS(HANDLE_LOOPS, I32, i32)
HANDLE_CONDITIONS(HANDLE_LOOPS, I64, i64)

HANDLER(NOTHING) { NEXT(); }

HANDLER(JUMP) { GO(pc->x.target); }

static inline Flow go_to_case(Cursor *cursor, const Bytecode *pc, uint32_t index) {
    if (index < (uint32_t)pc->c) GO(pc->x.targets[index]);
    NEXT();
}

HANDLER(SWITCH) { return go_to_case(cursor, pc, SLOT(a).u32 + pc->d); }
HANDLER(SWITCH_FIELD) { return go_to_case(cursor, pc, *(u32 *)((char *)NOT_NULL(SLOT(a).pointer) + pc->b)); }

HANDLER(POLL) {
    if (UNLIKELY(!vm->scheduler.is_polling)) scheduler_rest_poll(vm, pc->y.poll);
    if (!turn_is_over(&vm->scheduler)) GO(pc->x.target);
    SAVE(pc->x.target);
    scheduler_preempt(vm);
    CONTINUE();
}

HANDLER(UNREACHABLE) { UNREACHABLE(); }
