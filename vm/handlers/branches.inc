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
#define COMPARISONS(TEST, TYPE, type, stored)                                                                          \
    BRANCH(IF_##TEST##_##TYPE, TEST(SLOT(a).type, SLOT(b).type))                                                       \
    BRANCH(IF_##TEST##_##TYPE##_CONSTANT, TEST(SLOT(a).type, pc->y.value.type))                                        \
    BRANCH(IF_FIELD_##TEST##_##TYPE, TEST(*FIELD(stored), SLOT(a).type))                                               \
    BRANCH(IF_FIELD_##TEST##_##TYPE##_CONSTANT, TEST(*FIELD(stored), (type)pc->d))                                     \
    BRANCH(IF_ELEMENT_##TEST##_##TYPE, TEST(*ELEMENT(stored), SLOT(a).type))                                           \
    BRANCH(IF_ELEMENT_##TEST##_##TYPE##_CONSTANT, TEST(*ELEMENT(stored), (type)pc->d))                                 \
    COMPUTE(IS_##TEST##_##TYPE, i32, TEST(SLOT(b).type, SLOT(c).type))                                                 \
    COMPUTE(IS_##TEST##_##TYPE##_CONSTANT, i32, TEST(SLOT(b).type, pc->y.value.type))

#define CONDITIONS(FAMILY, TYPE, type)                                                                                 \
    FAMILY(EQUAL, TYPE, type, type)                                                                                    \
    FAMILY(NOT_EQUAL, TYPE, type, type)                                                                                \
    FAMILY(LESS, TYPE, type, type)                                                                                     \
    FAMILY(LESS_OR_EQUAL, TYPE, type, type)                                                                            \
    FAMILY(GREATER, TYPE, type, type)                                                                                  \
    FAMILY(GREATER_OR_EQUAL, TYPE, type, type)
#define REAL_CONDITIONS(TYPE, type)                                                                                    \
    CONDITIONS(COMPARISONS, TYPE, type)                                                                                \
    COMPARISONS(NOT_LESS, TYPE, type, type)                                                                            \
    COMPARISONS(NOT_LESS_OR_EQUAL, TYPE, type, type)                                                                   \
    COMPARISONS(NOT_GREATER, TYPE, type, type)                                                                         \
    COMPARISONS(NOT_GREATER_OR_EQUAL, TYPE, type, type)
CONDITIONS(COMPARISONS, I32, i32)
CONDITIONS(COMPARISONS, U32, u32)
CONDITIONS(COMPARISONS, I64, i64)
CONDITIONS(COMPARISONS, U64, u64)
REAL_CONDITIONS(F32, f32)
REAL_CONDITIONS(F64, f64)
COMPARISONS(EQUAL, U8, i32, u8)
COMPARISONS(NOT_EQUAL, U8, i32, u8)

#define LOOP(name, TEST, step, limit)                                                                                  \
    HANDLER(name) {                                                                                                    \
        int32_t counter = (int32_t)(SLOT(a).u32 + (step));                                                             \
        SET(i32, counter);                                                                                             \
        BRANCH_IF(TEST(counter, limit));                                                                               \
    }
#define LOOPS(TEST, TYPE, type, stored)                                                                                \
    LOOP(LOOP_##TEST##_##TYPE, TEST, pc->d, SLOT(b).type)                                                              \
    LOOP(LOOP_##TEST##_##TYPE##_CONSTANT, TEST, pc->d, pc->b)                                                          \
    LOOP(LOOP_##TEST##_##TYPE##_FIELD, TEST, pc->d, *FIELD(stored))                                                    \
    LOOP(LOOP_##TEST##_##TYPE##_STRIDE, TEST, SLOT(d).u32, SLOT(b).type)
CONDITIONS(LOOPS, I32, i32)

HANDLER(NOTHING) { NEXT(); }

HANDLER(JUMP) { GO(pc->x.target); }

HANDLER(SWITCH) {
    uint32_t index = SLOT(a).u32 + pc->d;
    if (index < (uint32_t)pc->c) GO(pc->x.targets[index]);
    NEXT();
}

HANDLER(POLL) {
    if (UNLIKELY(!scheduler->is_polling)) scheduler_rest_poll(vm, pc->y.poll);
    if (!turn_is_over(scheduler)) GO(pc->x.target);
    SAVE(pc->x.target);
    scheduler_preempt(vm);
    CONTINUE();
}

HANDLER(UNREACHABLE) { UNREACHABLE(); }
