// Bytecode, and the tables that go with it. The emitter writes it; the interpreter runs it.
//
// An instruction holds the address of its handler, and names slots by their byte offsets from the frame pointer:
//
//   0             8     12    16    20    24            32
//   +-------------+-----+-----+-----+-----+-------------+
//   | handler     |  a  |  b  |  c  |  d  |      x      |     y is c and d together
//   +-------------+-----+-----+-----+-----+-------------+
//
// Frames grow upwards, and overlap: a caller computes arguments straight into what becomes the callee's frame.
//
//   +--------+------------+--------+--------+------------+--------+
//   | header | parameters | locals | header | arguments  | ...    |
//   +--------+------------+--------+--------+------------+--------+
//            ^ the caller's pointer         ^ the callee's
#pragma once

#include "base/source.h"
#include "vm/method_table.h"

typedef enum {
#define OPCODE(name, picture) OP_##name,
#include "vm/opcodes.def"
#undef OPCODE
    OPCODE_COUNT
} Opcode;

// Each of these is added to the first opcode of a family.
typedef enum {
    AT_FIELD,
    AT_ELEMENT,
    AT_FIXED_ELEMENT,
    AT_ELEMENT_OF_FIELD,
    AT_FIELD_OF_ELEMENT,
    AT_CELL,
    AT_SPAN,
    AT_FRAME,
    AT_STATIC,
    ADDRESS_MODE_COUNT,
} AddressMode;

typedef enum {
    ARITHMETIC_SLOTS,
    ARITHMETIC_CONSTANT,
    ARITHMETIC_REVERSED,
    ARITHMETIC_FROM_FIELD,
    ARITHMETIC_TO_FIELD,
    ARITHMETIC_IN_FIELD,
    ARITHMETIC_CONSTANT_IN_FIELD,
    ARITHMETIC_FROM_ELEMENT, // And the other three likewise.
} ArithmeticForm;

typedef enum {
    BRANCH_SLOTS,
    BRANCH_CONSTANT,
    BRANCH_FIELD,
    BRANCH_FIELD_CONSTANT,
    BRANCH_ELEMENT,
    BRANCH_ELEMENT_CONSTANT,
    COMPARE_SLOTS,
    COMPARE_CONSTANT,
    COMPARISON_FORM_COUNT,
} ComparisonForm;

typedef enum { LOOP_TO_SLOT, LOOP_TO_CONSTANT, LOOP_TO_FIELD, LOOP_BY_SLOT, LOOP_FORM_COUNT } LoopForm;

// Which operand an instruction takes straight from the one before: see forwarding.def.
typedef enum { FORWARD_NONE, FORWARD_a, FORWARD_b, FORWARD_c, FORWARD_d, FORWARDING_COUNT } Forwarding;

// Whether it computes a double into slot a, and so can forward it.
static inline bool opcode_leaves_real(Opcode opcode) {
    switch ((int)opcode) {
#define FORMS(name)                                                                                                    \
    case name ... name + ARITHMETIC_FROM_FIELD:                                                                        \
    case name + ARITHMETIC_FROM_ELEMENT:
        FORMS(OP_ADD_F64)
        FORMS(OP_SUBTRACT_F64)
        FORMS(OP_MULTIPLY_F64)
        FORMS(OP_DIVIDE_F64)
#undef FORMS
    case OP_MULTIPLY_ADD_F64 ... OP_MULTIPLY_SUBTRACT_F64:
    case OP_NEGATE_F64:
    case OP_SQUARE_ROOT:
    case OP_I32_TO_F64:
    case OP_I64_TO_F64: return true;
    default: return false;
    }
}

static inline bool opcode_is_switch(Opcode opcode) { return opcode == OP_SWITCH || opcode == OP_SWITCH_FIELD; }

typedef struct Bytecode Bytecode;

typedef union {
    Slot value;
    const Bytecode *target;
    const Bytecode **targets;
    const MethodTable *table;
    Method *method;
    struct LoopPoll *poll;
} WideOperand;

struct Bytecode {
    const void *handler;
    int32_t a, b;
    union {
        struct {
            int32_t c, d;
        };
        WideOperand y;
    };
    WideOperand x;
};

typedef struct {
    const Bytecode *call; // The caller's instruction, which says where the result goes.
    union {
        struct {
            uint32_t distance; // Down to the caller's frame; 0 in a thread's first.
            int32_t age;       // The frames below hold nothing younger than this generation.
        };
        uint64_t link; // A call stores the distance here, and so clears the age.
    };
} FrameHeader;

// A frame no larger than this needs no CHECK_STACK.
enum { FRAME_MARGIN = 8192, FRAME_MAX_SIZE = 1 << 30 };

// A script's variable that holds references, for the inspector.
typedef struct {
    const char *name;         // Empty for a struct whose fields are captured locals.
    const MethodTable *table; // If it is a struct.
    size_t offset;
} NamedSlot;

// The slots of a frame that hold live references.
typedef struct {
    int count, name_count;
    const NamedSlot *names;
    ReferenceOffset references[];
} StackMap;

// A place where the VM may enter a frame, and the slot in which it leaves the exception.
typedef struct {
    const Bytecode *start;
    const StackMap *map;
    int32_t exception_slot;
} Landing;

typedef struct Clause {
    const struct Clause *parent;    // Tried next.
    const MethodTable *caught_type; // NULL for any.
    bool is_finally;
    Landing filter; // `start` is NULL if there is none.
    Landing handler;
} Clause;

// What a `finally` handler holds, from its exception slot on, so that unwinding can go on after it.
typedef struct {
    Object *exception;
    char *catching_frame;
    const Clause *catching_clause;
} Unwinding;

// A call that was replaced by the body of `method`.
typedef struct InlinedFrame {
    const struct InlinedFrame *caller;
    const Method *method;
    uint32_t position; // Of the call.
} InlinedFrame;

typedef struct Code {
    Method *method;
    // The first stands for "about to begin", and holds the map of the parameters. Calls enter at the second.
    Bytecode *instructions;
    int instruction_count;
    Clause *clauses;
    int clause_count;
    uint32_t frame_size;
    bool is_provisional;
    bool exposes_references; // A callee may store references in its frame, through a `ref`.
} Code;

// All that is known of one instruction, apart from what running it needs.
typedef struct {
    const Code *code;
    const InlinedFrame *inlined;
    const StackMap *map; // At a safepoint. Elsewhere a frame stops only to throw, and its clauses' maps serve.
    uint32_t position;   // In the source set, or 0.
    uint32_t opcode : 11;
    uint32_t clause : 21; // The innermost that protects it, counting from 1; or 0.
} Site;

// Sites lie this far past their instructions, so that one addition finds them.
enum { SITE_DISTANCE = 64 << 20 };
static_assert(sizeof(Site) == sizeof(Bytecode), "the two run in step");

static inline Site *site_of(const Bytecode *instruction) { return (Site *)((char *)instruction + SITE_DISTANCE); }

static inline const Clause *site_clause(const Site *site) {
    return site->clause ? &site->code->clauses[site->clause - 1] : NULL;
}

// Whose source the instruction came from.
static inline const Method *site_method(const Site *site) {
    return site->inlined ? site->inlined->method : site->code->method;
}

static inline const Bytecode *code_entry(const Code *code) { return code->instructions + 1; }

// Where a method's tables go: it lasts as long as the VM.
Arena *vm_arena(Vm *vm);

// Zeroed instructions, whose sites already name the code. It becomes the method's.
Code *code_create(Vm *vm, Method *method, int instruction_count);
// `previous` is the instruction before it, or NULL if control can come from elsewhere too.
void code_set_opcode(Bytecode *instruction, Opcode opcode, const Bytecode *previous);

// Makes `poll` the POLL for the backward jump whose target, already set, is kept at `jump`.
void code_add_poll(Vm *vm, Bytecode *poll, const Bytecode **jump);

// Whether a method's entry is the PREPARE that stands in for its code. That has no site.
bool code_is_stub(const Bytecode *entry);

// Ends the process over a limit that no script can be expected to recover from.
_Noreturn void vm_give_up(const char *reason);

// As stack traces show it.
const char *method_name(Vm *vm, const Method *method);
Position vm_position(Vm *vm, uint32_t position);
