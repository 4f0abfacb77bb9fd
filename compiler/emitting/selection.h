// What the parts of the emitter share.
//
// One walk, from the method's last instruction to its first, does most of the work. It turns each instruction into
// steps, folding into them the instructions that feed it; and it notes where each register is live. Registers are
// then given slots, and the steps become bytecode.
#pragma once

#include "compiler/emitting/emitter.h"
#include "compiler/linear/liveness.h"
#include "vm/bytecode.h"

// A place in the frame, whose offset is not known yet. With NO_REGISTER it is just the number `offset`.
typedef struct {
    Register reg;
    int32_t offset;
} Place;

// Two areas that count as registers: where arguments go, and where constants go for steps that take only slots.
enum { OUTGOING = -1, SCRATCH = -2 };

static inline Place place_number(int32_t number) { return (Place){NO_REGISTER, number}; }
static inline Place place_of(Register reg) { return (Place){reg, 0}; }
static inline Place place_plus(Place place, int32_t bytes) { return (Place){place.reg, place.offset + bytes}; }

// A value of the type of `reg`, at `place`, that holds references. With NO_REGISTER it is an object.
typedef struct {
    Register reg;
    Place place;
} Root;

typedef VECTOR(Root) Roots;

// An instruction of bytecode, but for its offsets and targets.
typedef struct {
    Opcode opcode;
    Place a, b, c, d;
    WideOperand x, y;
    const Block *target;       // Of a jump.
    const Instruction *source; // For its position; and a SWITCH's, for its table.
    const Roots *roots;        // If it is a safepoint.
} Step;

typedef VECTOR(Step) Steps;

// What is known of a register.
typedef struct {
    int definitions, uses, field_stores;
    Instruction *first, *last; // That mention it.
    const Block *home;
    bool is_shared;    // More than one block mentions it, or it is a parameter.
    bool is_folded;    // It has vanished into the step that used it.
    bool is_view;      // It is only ever a field of a struct that never changes, and so is read from there.
    bool is_unwinding; // A `finally` handler's exception, which the VM follows with the rest of an `Unwinding`.
    Place borrowed;    // Unless this is NO_REGISTER, it lives there and needs no slot of its own.
    int start, end;    // The span of the code in which it is live; `start > end` if it never is.
    int32_t offset;
} Variable;

typedef struct {
    Steps steps;        // The last first.
    const Roots *roots; // At its start, if the VM may stop or enter there.
    bool needs_roots;
    bool only_throws;  // Every path from it ends in a throw.
    const Block *next; // In the code.
} BlockPlan;

// An argument that is computed straight into the frame of a call that the walk has passed.
typedef struct {
    Register reg;
    int32_t end;
} PendingArgument;

typedef struct {
    Vm *vm;
    LinearMethod *linear;
    Arena *arena;
    Variable *variables; // By register.
    BlockPlan *plans;    // By block.
    // A filter runs in its frame while a call from that frame is under way, so there nothing shares a slot.
    bool has_filters;

    Block *block;
    Instruction *instruction; // Being selected.
    Instruction *group;       // The first of those folded into it, which now stand just before it.
    const Instruction *source;
    Steps steps; // Its own, in order.
    int scratch_used;
    VECTOR(PendingArgument) pending;

    int32_t scratch_size, outgoing_size;
    int32_t scratch_offset, outgoing_offset;
} Emitter;

// ---- operands.c ----

Step *add_step(Emitter *emitter, Step step);
void add_move(Emitter *emitter, Place to, Operand from);
void add_block_move(Emitter *emitter, Place to, Place from, int32_t size);

// Where the operand can be read, once any steps that this needs have run.
Place operand_place(Emitter *emitter, Operand operand);
// Likewise for an I32, leaving a constant that it adds in `bias`.
Place biased_place(Emitter *emitter, Operand operand, Place *bias);
Place result_place(Emitter *emitter, const Instruction *instruction); // Scratch, if the result is not wanted.
Place scratch_place(Emitter *emitter);
WideOperand operand_constant(Operand operand);

int32_t register_size(const Emitter *emitter, Register reg); // A whole number of slots.
int32_t operand_size(const Emitter *emitter, Operand operand);

// The instruction that computes the operand, if nothing else uses its result and it could as well run here.
Instruction *foldable(const Emitter *emitter, Operand operand);
bool can_sink(const Emitter *emitter, const Instruction *instruction);
// The current instruction's steps will do the work of this one too.
void absorb(Emitter *emitter, Instruction *instruction);
// As `absorb`, and its result is never stored.
void fold(Emitter *emitter, Instruction *instruction);

bool register_is_addressed(const Emitter *emitter, Register reg);
// Whether it loads a field of a struct in the frame that can be read as a slot.
bool reads_whole_slot(const Instruction *load);

// Whether the register's whole life lies in this block and leads up to the current instruction.
bool ends_its_life(const Emitter *emitter, Register reg);
// Has such a register live where the instruction would copy it to.
void lend_place(Emitter *emitter, Register reg, Place place);
// Arguments that are waiting for a later call lie below this.
int32_t free_outgoing_offset(const Emitter *emitter);

// ---- memory.c ----

// A field or an element that an arithmetic or comparing step can name by its operands b and c.
typedef struct {
    Instruction *access; // NULL if there is none.
    LinearType type;
    bool is_element;
} MemoryOperand;

// For a load, a LENGTH or a store; `access` may be NULL.
MemoryOperand memory_operand(Instruction *access);
bool memory_operands_are_same(MemoryOperand first, MemoryOperand second);
void memory_operand_address(Emitter *emitter, MemoryOperand memory, Step *step);

Opcode load_opcode(LinearType type, AddressMode mode);
void select_load(Emitter *emitter, Instruction *load);
void select_store(Emitter *emitter, Instruction *store);
void select_address(Emitter *emitter, Instruction *instruction);

// ---- arithmetic.c ----

void select_arithmetic(Emitter *emitter, Instruction *instruction);
void select_conversion(Emitter *emitter, Instruction *instruction);
// Selects a store together with the arithmetic that computes its value, if that saves a step.
bool select_update(Emitter *emitter, Instruction *store, Operand value);

// ---- control.c ----

void select_compare(Emitter *emitter, Instruction *instruction);
void select_branch(Emitter *emitter, Instruction *branch);
void select_switch(Emitter *emitter, Instruction *instruction);
void select_return(Emitter *emitter, Instruction *instruction);
void select_call(Emitter *emitter, Instruction *call);
void add_jump(Emitter *emitter, const Block *target);
// Copies the operands from `first` on into consecutive slots of the outgoing area, and returns the first.
Place add_operand_list(Emitter *emitter, const Instruction *instruction, int first);
// Adds the arguments of the call just selected, if it is to a native, whose frame has no map of its own.
void add_native_roots(Emitter *emitter, Roots *roots);

// ---- selection.c ----

void select_instruction(Emitter *emitter, Instruction *instruction);

// ---- slots.c ----

void allocate_slots(Emitter *emitter);
int32_t place_offset(const Emitter *emitter, Place place);
bool register_has_references(const Emitter *emitter, Register reg);

// ---- encoding.c ----

void encode_method(Emitter *emitter);
