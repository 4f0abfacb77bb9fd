// What handlers are written with. A handler is a function that does one instruction's work and says how to go on;
// the interpreter inlines it. opcodes.def says what each must do.
#pragma once

#include "vm/machine.h"

// Where the current thread stands. Once all is inlined, these are machine registers.
typedef struct {
    const Bytecode *pc;
    char *frame;
    const Bytecode *loop; // Where the latest LOOP went.
    double real;          // The result of the instruction before, if `opcode_leaves_real`.
} Cursor;

// A constant in each of a handler's copies: see forwarding.def.
typedef struct {
    Forwarding operand;
    double value;
} Forwarded;

typedef enum {
    FLOW_NEXT,
    FLOW_JUMP,   // To where the cursor now points.
    FLOW_RELOAD, // Any thread may now be current, at any instruction, or the run may be over.
    FLOW_ENTER,  // A call has pushed a frame, but the stack is full or the scheduler is counting.
    FLOW_FAULT,  // Plus a `Fault`.
} Flow;

// With a sanitizer's checks inlined a thousand times over, the interpreter would take many minutes to compile.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define HANDLER_INLINING __attribute__((always_inline)) inline
#else
#define HANDLER_INLINING __attribute__((noinline))
#endif

#define MAY_BE_UNUSED __attribute__((unused))
#define HANDLER(name)                                                                                                  \
    static HANDLER_INLINING Flow handle_##name(MAY_BE_UNUSED Vm *vm, MAY_BE_UNUSED Cursor *cursor,                     \
                                               MAY_BE_UNUSED const Bytecode *pc, MAY_BE_UNUSED char *frame,            \
                                               MAY_BE_UNUSED Forwarded forwarded)

#define NEXT() return FLOW_NEXT
#define GO(instruction) return cursor->pc = (instruction), FLOW_JUMP
#define BRANCH_IF(condition)                                                                                           \
    if (condition) GO(pc->x.target);                                                                                   \
    NEXT()
#define FAULT_IF(condition, fault)                                                                                     \
    if (UNLIKELY(condition)) return FLOW_FAULT + FAULT_##fault

// Whatever might collect, throw or switch threads is done between these two.
#define SAVE(next) (vm->scheduler.current->top = (Frame){frame, pc}, vm->scheduler.current->resume = (next))
#define CONTINUE() return FLOW_RELOAD

// The types of operands, by the names that they have in `Slot`. A packed struct's fields may lie at any address.
#define UNALIGNED __attribute__((aligned(1), may_alias))
typedef int8_t UNALIGNED i8;
typedef uint8_t UNALIGNED u8;
typedef int16_t UNALIGNED i16;
typedef uint16_t UNALIGNED u16;
typedef int32_t UNALIGNED i32;
typedef uint32_t UNALIGNED u32;
typedef int64_t UNALIGNED i64;
typedef uint64_t UNALIGNED u64;
typedef float UNALIGNED f32;
typedef double UNALIGNED f64;

#define SLOT(operand) (*(Slot *)(frame + pc->operand))
#define READ(name) (*(forwarded.operand == FORWARD_##name ? &(Slot){.f64 = forwarded.value} : &SLOT(name)))
#define GET(type, operand) (*(type *)(frame + pc->operand))

// A result always fills its slot: a processor stalls when it reads a word of which only half has just been written.
#define SET(type, value) (SLOT(a) = slot_of_##type(value))
static inline Slot slot_of_u32(uint32_t value) { return (Slot){.u64 = value}; }
static inline Slot slot_of_i32(int32_t value) { return slot_of_u32(value); }
static inline Slot slot_of_u64(uint64_t value) { return (Slot){.u64 = value}; }
static inline Slot slot_of_i64(int64_t value) { return (Slot){.i64 = value}; }
static inline Slot slot_of_f32(float value) { return slot_of_u32((Slot){.f32 = value}.u32); }
#define slot_of_f64(value) ((Slot){.f64 = cursor->real = (value)})

// The checked addresses of a field, `[$b + #c]`, and of an element, `$b[index]`.
#define NOT_NULL(pointer)                                                                                              \
    ({                                                                                                                 \
        __auto_type checked = (pointer);                                                                               \
        FAULT_IF(!checked, NULL_REFERENCE);                                                                            \
        checked;                                                                                                       \
    })
#define BELOW(index, length)                                                                                           \
    ({                                                                                                                 \
        uint32_t bounded = (index);                                                                                    \
        FAULT_IF(bounded >= (uint32_t)(length), INDEX_OUT_OF_RANGE);                                                   \
        (size_t) bounded;                                                                                              \
    })
#define ELEMENT_OF(source, index, size)                                                                                \
    ({                                                                                                                 \
        Array *array = NOT_NULL(source);                                                                               \
        array->data + BELOW(index, array->length) * (size);                                                            \
    })
#define ELEMENT_AT(type, index) ((type *)ELEMENT_OF(SLOT(b).array, index, sizeof(type)))
#define FIELD_AT(type, offset) ((type *)((char *)NOT_NULL(SLOT(b).pointer) + (offset)))
#define FIELD(type) FIELD_AT(type, pc->c)
#define ELEMENT(type) ELEMENT_AT(type, SLOT(c).u32)

// A comparison from which the compiler learns nothing, and so cannot use one value for the other.
static inline bool is_opaquely_equal(const void *left, const void *right) {
    __asm__("" : "+r"(left));
    return left == right;
}

// Structs are mostly a few words long, which a loop copies sooner than a call would.
static inline void copy_block(char *to, const char *from, size_t size) {
    size_t done = 0;
    for (; done + sizeof(u64) <= size; done += sizeof(u64)) *(u64 *)(to + done) = *(const u64 *)(from + done);
    for (; done < size; done++) to[done] = from[done];
}

static inline bool is_instance(Vm *vm, const Object *object, const MethodTable *target) {
    const MethodTable *table = object->table;
    if (table == target || table == target->accepted) return true;
    return target->has_subtypes && table != target->rejected && method_table_is_subtype(vm, table, target);
}

// Counts one call or backward jump against the current thread's turn.
static inline bool turn_is_over(Scheduler *scheduler) {
    if (LIKELY(scheduler->turn_left > 0 && !scheduler->is_interrupted)) {
        scheduler->turn_left--;
        return false;
    }
    return true;
}
