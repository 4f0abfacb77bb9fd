// The linear form: one method, specialised to its type arguments, as basic blocks of three-address instructions on
// typed virtual registers. It speaks only of the VM's method tables and methods, so that any back end can consume it.
//
// Registers are not in SSA form: one may be written many times, and a result may be one of its own operands.
// Nothing of C# is left: boxing, nullable values, delegates and the normal paths through `finally` are all spelt out.
#pragma once

#include "base/vector.h"
#include "vm/method_table.h"

// What memory holds, or what an operation works on. Registers and constants have only the types that `linear_widen`
// returns: a narrow integer is extended to 32 bits by its own signedness, and signedness lies in the operations.
typedef enum {
    LINEAR_VOID,
    LINEAR_I8,
    LINEAR_U8,
    LINEAR_I16,
    LINEAR_U16,
    LINEAR_I32,
    LINEAR_U32,
    LINEAR_I64,
    LINEAR_U64,
    LINEAR_F32,
    LINEAR_F64,
    LINEAR_OBJECT,   // Null, or a reference to an object.
    LINEAR_INTERIOR, // A `ref`: into an object, a frame or a static field.
    LINEAR_STRUCT,
} LinearType;

// An index into the method's `registers`, counting from 1.
typedef int32_t Register;
enum { NO_REGISTER = 0 };

typedef struct {
    LinearType type;
    LinearType stored_as;     // Before widening: all that a `ref` to it writes, so a read must then extend it.
    const MethodTable *table; // The layout of a STRUCT; for an OBJECT, its exact type if that is known.
    const char *name;         // A script's variable's, for the inspector; empty if its fields are captured locals.
    bool is_never_null;       // As `this` is.
    bool is_addressed;        // ADDRESS names it, so it must keep one place, and may change without being a result.
} RegisterInfo;

// A register, or else a constant. An I32 constant is sign-extended; an F32 one is held exactly in `real`; an OBJECT
// one is null or lies outside the collected heap.
typedef struct {
    Register reg;
    LinearType type;
    union {
        int64_t integer;
        double real;
        const void *pointer;
    };
} Operand;

// The last four are the negations of the four before them, and differ from those only for NaN, where they hold.
// They are used on floating-point operands only.
typedef enum {
    CONDITION_EQUAL,
    CONDITION_NOT_EQUAL,
    CONDITION_LESS,
    CONDITION_LESS_OR_EQUAL,
    CONDITION_GREATER,
    CONDITION_GREATER_OR_EQUAL,
    CONDITION_NOT_LESS,
    CONDITION_NOT_LESS_OR_EQUAL,
    CONDITION_NOT_GREATER,
    CONDITION_NOT_GREATER_OR_EQUAL,
} Condition;

typedef enum {
#define INSTRUCTION(name, effects) IR_##name,
#include "compiler/linear/instructions.def"
#undef INSTRUCTION
} Operation;

typedef enum {
    EFFECT_READS = 1,
    EFFECT_WRITES = 2,
    EFFECT_THROWS = 4,
    EFFECT_CALLS = 8,
    EFFECT_ENDS_BLOCK = 16,
} Effect;

// A call that was replaced by the body of `method`. It stood at `position` in `caller`, or in the method itself if
// that is NULL.
typedef struct InlinedCall {
    const struct InlinedCall *caller;
    Method *method;
    uint32_t position;
} InlinedCall;

typedef struct Instruction {
    struct Instruction *previous, *next;
    Operation operation : 8;
    LinearType type : 8;
    LinearType source_type : 8;
    Condition condition : 8;
    bool checks_overflow : 1;
    bool checks_null : 1;
    bool checks_type : 1;
    bool needs_barrier : 1;
    bool is_raw : 1;           // An OFFSET, LOAD or STORE that reaches something other than a declared field.
    bool is_read_only : 1;     // A LOAD of a field that no call can change, once its type is initialised.
    bool is_overwritten : 1;   // A ZERO that needs no code: STOREs fill every field before anything can collect.
    bool keeps_references : 1; // A call that may store a `ref` in a ref struct that it is given by reference.
    Register result;
    int32_t offset;
    int32_t operand_count;
    Operand *operands;
    union {
        const MethodTable *table;
        Method *method;
    };
    uint32_t position;          // An offset in the source set, or 0.
    const InlinedCall *inlined; // Whose body `position` lies in; NULL for the method's own.
} Instruction;

// One clause protecting some blocks, which need not be adjacent. Any jump may enter or leave a region, at no cost.
// A `try` with several clauses is several regions, the first clause innermost, whose handlers lie outside all of them.
//
// Handlers and filters are entered only by the VM, and start with CAUGHT.
//   CATCH    takes an exception of `caught_type` (of any type, if that is NULL), and leaves by ordinary jumps.
//   FILTER   runs `filter` in the first pass, on this frame's registers, while the frames above it still stand. That
//            ends in END_FILTER; if it accepts, `handler` is entered as for CATCH. A filter's blocks lie in a CATCH
//            region of their own, with no parent, whose handler declines, so no exception ever leaves a filter.
//   FINALLY  is entered in the second pass only, and ends in RESUME, unless it throws. The paths that leave a `try`
//            normally hold their own copy of the `finally` block, as ordinary code.
typedef enum { REGION_CATCH, REGION_FILTER, REGION_FINALLY } RegionKind;

typedef struct Region {
    RegionKind kind;
    struct Region *parent; // Tried next.
    const MethodTable *caught_type;
    struct Block *filter, *handler;
    int index;            // In the method's `regions`.
    struct Region *guard; // The region around its filter's blocks.
    bool is_guard;
    VECTOR(struct Block *) entries; // Every handler and filter that the VM may enter from a block of this region.
} Region;

typedef struct Block {
    Instruction *first, *last; // `last` ends the block, and no other does.
    struct Block **successors;
    int successor_count;
    int predecessor_count; // Edges that lead here. Being the entry, a handler or a filter counts as one.
    int index;             // In the method's `blocks`.
    Region *region;        // The innermost that protects it, or NULL.
    int loop_end;          // If a loop starts here, the index just past its last block; otherwise 0.
    int loop_depth;
} Block;

// When a method reaches a back end, every block is reachable and they stand in the order to emit them in, the entry
// first; a jump to a block no later than its own closes a loop. No register is read before it is written, on any
// path, except the parameters: so no reference that is live is ever garbage.
typedef struct {
    Arena *arena;
    Arena *scratch; // For analyses. The optimiser empties it between passes.
    Method *method;
    bool is_constructor; // Or has the like right to change readonly fields.
    bool is_provisional; // Not known to be hot yet: the code should count its calls, and ask to be compiled again.
    VECTOR(RegisterInfo) registers;
    int parameter_count;  // Registers 1 to this, the receiver first.
    RegisterInfo returns; // Of type VOID if there is no result.
    VECTOR(Block *) blocks;
    VECTOR(Region *) regions;
    struct Liveness *liveness; // Ready for the back end.
} LinearMethod;

#define INSTRUCTION_EACH(instruction, block)                                                                           \
    for (Instruction *instruction = (block)->first; instruction; instruction = instruction->next)

LinearType linear_type_of_storage(Storage storage);
LinearType linear_widen(LinearType type);
int linear_size_of(LinearType type); // In bytes; not for a STRUCT.
static inline bool linear_is_real(LinearType type) { return type == LINEAR_F32 || type == LINEAR_F64; }
bool linear_is_unsigned(LinearType type);

// The `Effect`s that this very instruction can have, given its flags and its constant operands.
unsigned linear_effects(const Instruction *instruction);

// The condition that holds exactly when this one does not, on operands of `type`.
Condition condition_negate(Condition condition, LinearType type);
// The condition that gives the same answer with the operands exchanged.
Condition condition_mirror(Condition condition);

static inline bool operand_is_constant(Operand operand) { return operand.reg == NO_REGISTER; }
static inline RegisterInfo *linear_register(const LinearMethod *method, Register reg) {
    return &method->registers.items[reg];
}
