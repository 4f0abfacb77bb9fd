// The interpreter: one function, in which each handler ends by jumping to the next instruction's. The handlers are in
// vm/handlers/, by subject; opcodes.def says what each does.
//
// `pc` and `frame` live in registers. Whatever might collect, throw or switch threads is done out of line, between
// SAVE and CONTINUE: it may leave any thread current, at any instruction.
#include "vm/machine.h"

#include <math.h>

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

#define HANDLER(name) handle_##name:
#define GO(instruction) goto *(pc = (instruction))->handler
#define NEXT() GO(pc + 1)
#define BRANCH_IF(condition)                                                                                           \
    if (condition) GO(pc->x.target);                                                                                   \
    NEXT()
#define FAULT_IF(condition, label)                                                                                     \
    if (UNLIKELY(condition)) goto label

#define SLOT(operand) (*(Slot *)(frame + pc->operand))
#define GET(type, operand) (*(type *)(frame + pc->operand))

// A result always fills its slot: a processor stalls when it reads a word of which only half has just been written.
#define SET(type, value) (SLOT(a) = slot_of_##type(value))
static inline Slot slot_of_u32(uint32_t value) { return (Slot){.u64 = value}; }
static inline Slot slot_of_i32(int32_t value) { return slot_of_u32(value); }
static inline Slot slot_of_u64(uint64_t value) { return (Slot){.u64 = value}; }
static inline Slot slot_of_i64(int64_t value) { return (Slot){.i64 = value}; }
static inline Slot slot_of_f32(float value) { return slot_of_u32((Slot){.f32 = value}.u32); }
#define slot_of_f64(value) ((Slot){.f64 = (value)})

// The checked addresses of a field, `[$b + #c]`, and of an element, `$b[index]`.
#define NOT_NULL(pointer)                                                                                              \
    ({                                                                                                                 \
        __auto_type checked = (pointer);                                                                               \
        FAULT_IF(!checked, null_reference);                                                                            \
        checked;                                                                                                       \
    })
#define BELOW(index, length)                                                                                           \
    ({                                                                                                                 \
        uint32_t bounded = (index);                                                                                    \
        FAULT_IF(bounded >= (uint32_t)(length), index_out_of_range);                                                   \
        (size_t) bounded;                                                                                              \
    })
#define ELEMENT_AT(type, index)                                                                                        \
    ({                                                                                                                 \
        Array *array = NOT_NULL(SLOT(b).array);                                                                        \
        (type *)array->data + BELOW(index, array->length);                                                             \
    })
#define FIELD(type) ((type *)((char *)NOT_NULL(SLOT(b).pointer) + pc->c))
#define ELEMENT(type) ELEMENT_AT(type, SLOT(c).u32)

#define SAVE(next) (scheduler->current->top = (Frame){frame, pc}, scheduler->current->resume = (next))
#define CONTINUE()                                                                                                     \
    if (UNLIKELY(vm->is_stopped)) return handlers;                                                                     \
    frame = scheduler->current->top.slots;                                                                             \
    GO(scheduler->current->resume)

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

// A script may allocate a great deal without a call or a loop, so it gives way to the finalizers here too.
static inline bool must_wait_for_finalizers(const Scheduler *scheduler, const Bytecode *pc) {
    return scheduler->finalizers_are_urgent && !site_method(site_of(pc))->is_library;
}

// Returns the handlers' addresses, and with no VM does nothing else. A copy of the function would have other addresses.
__attribute__((noinline)) static const void *const *interpret(Vm *vm) {
    static const void *const handlers[] = {
#define OPCODE(name, picture) &&handle_##name,
#include "vm/opcodes.def"
#undef OPCODE
    };
    if (!vm) return handlers;

    Scheduler *scheduler = &vm->scheduler;
    GcHeap *heap = vm->heap;
    const Bytecode *pc;
    char *frame;
    Fault fault;
    CONTINUE();

#include "vm/handlers/arithmetic.inc"
#include "vm/handlers/branches.inc"
#include "vm/handlers/calls.inc"
#include "vm/handlers/memory.inc"
#include "vm/handlers/objects.inc"

#define RAISE(name)                                                                                                    \
    fault = FAULT_##name;                                                                                              \
    goto raise
null_reference:
    RAISE(NULL_REFERENCE);
index_out_of_range:
    RAISE(INDEX_OUT_OF_RANGE);
divide_by_zero:
    RAISE(DIVIDE_BY_ZERO);
overflow:
    RAISE(OVERFLOW);
array_type_mismatch:
    RAISE(ARRAY_TYPE_MISMATCH);
raise:
    SAVE(NULL);
    exception_raise_fault(vm, fault);
    CONTINUE();
}

void interpreter_run(Vm *vm) { interpret(vm); }
const void *const *interpreter_handlers(void) { return interpret(NULL); }
