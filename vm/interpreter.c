// The interpreter: one function with a label for each opcode, where that opcode's handler is inlined and is followed by
// a jump to the next instruction's label. The handlers are in vm/handlers/, by subject.
#include "vm/handlers/handler.h"

#include <math.h>

#include "vm/handlers/arithmetic.inc"
#include "vm/handlers/branches.inc"
#include "vm/handlers/calls.inc"
#include "vm/handlers/memory.inc"
#include "vm/handlers/objects.inc"

typedef const void *const LabelTable[FORWARDING_COUNT][OPCODE_COUNT];

// The compiler would otherwise save the value around every call to C.
static inline void forget_real(Cursor *cursor) { cursor->real = 0; }

#define DISPATCH() goto *cursor.pc->handler
#define RUN(name, forwarding)                                                                                          \
    flow = handle_##name(vm, &cursor, cursor.pc, cursor.frame, (Forwarded){forwarding, cursor.real});                  \
    if (!opcode_leaves_real(OP_##name)) forget_real(&cursor);                                                          \
    if (flow == FLOW_JUMP) DISPATCH();                                                                                 \
    if (UNLIKELY(flow != FLOW_NEXT)) goto detour;                                                                      \
    cursor.pc++;                                                                                                       \
    DISPATCH();

// Returns the labels' addresses, and with no VM does nothing else. A copy of the function would have other addresses.
__attribute__((noinline, no_sanitize("address", "undefined"))) static LabelTable *interpret(Vm *vm) {
    static LabelTable labels = {
#define OPCODE(name, picture) [FORWARD_NONE][OP_##name] = &&name,
#include "vm/opcodes.def"
#undef OPCODE
#define FORWARD(name, operand) [FORWARD_##operand][OP_##name] = &&name##_##operand,
#include "vm/forwarding.def"
#undef FORWARD
    };
    if (!vm) return &labels;

    Cursor cursor = {0};
    Flow flow = FLOW_RELOAD;

detour:
    if (flow == FLOW_ENTER && enter_slowly(vm, cursor.pc, cursor.frame) == FLOW_JUMP) {
        forget_real(&cursor);
        DISPATCH();
    }
    if (flow >= FLOW_FAULT) {
        vm->scheduler.current->top = (Frame){cursor.frame, cursor.pc};
        exception_raise_fault(vm, flow - FLOW_FAULT);
    }
    if (vm->is_stopped) return &labels;
    cursor.pc = vm->scheduler.current->resume;
    cursor.frame = vm->scheduler.current->top.slots;
    forget_real(&cursor);
    DISPATCH();

#define OPCODE(name, picture)                                                                                          \
    name:                                                                                                              \
    RUN(name, FORWARD_NONE)
#include "vm/opcodes.def"
#undef OPCODE
#define FORWARD(name, operand) name##_##operand : RUN(name, FORWARD_##operand)
#include "vm/forwarding.def"
#undef FORWARD
}

void interpreter_run(Vm *vm) { interpret(vm); }
const void *interpreter_label(Opcode opcode, Forwarding forwarding) { return (*interpret(NULL))[forwarding][opcode]; }
