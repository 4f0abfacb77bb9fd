// What the files of the builder share.
#pragma once

#include "compiler/binding/bound.h"
#include "compiler/linear/building/build.h"
#include "compiler/linear/edit.h"

typedef struct {
    Loader *loader;
    LinearMethod *linear;
    Member *member; // With its type arguments.
    const Bound *body;
    bool will_optimise;
    const char *refusal;

    Block *block;   // Where instructions go.
    Block *nowhere; // The current block while control cannot get here. It is never placed.
    Region *region;
    uint32_t position;

    Map locals;                // Local -> its Register
    VECTOR(int) versions;      // By register: 0 for a temporary; a local's goes up whenever it may have changed.
    int memory_version;        // Likewise, for whatever a `ref` can reach.
    Instruction *latest_value; // The last instruction, if it is the only one to write its result.
    Type *initialised;         // A type whose static constructor has started by the time this method runs.

    Map labels; // Label -> its LabelState
    bool has_surveyed_labels;
    struct FinallyScope *finally; // The innermost that a jump from here might leave.
    int finally_depth;            // How many finally blocks this code lies in.
    Register exception;           // What `throw;` throws.
    Register return_value;        // Held here while finally blocks run.
} Builder;

// ---- builder.c: types, blocks and instructions. ----

Type *builder_type(const Builder *builder, Type *type); // Specialised, and without tuple names.
Member *builder_member(const Builder *builder, Member *member);
static inline Type *builder_type_of(const Builder *builder, const Bound *node) {
    return builder_type(builder, node->type);
}
const MethodTable *builder_table(Builder *builder, Type *type);

// What a register or a piece of memory holds.
typedef struct {
    LinearType type;
    const MethodTable *table; // As a register's.
} Shape;
#define SHAPE(name) ((Shape){.type = LINEAR_##name})

LinearType linear_type_of(Type *type);
Shape builder_shape(Builder *builder, Type *type, RefKind ref);
Operand builder_temporary(Builder *builder, Shape shape);
Operand builder_declare(Builder *builder, const Local *local);
Operand builder_local(Builder *builder, const Local *local);
void builder_note_change(Builder *builder, Register reg);
static inline bool builder_is_temporary(const Builder *builder, Operand operand) {
    return !operand_is_constant(operand) && builder->versions.items[operand.reg] == 0;
}

static inline bool builder_is_reachable(const Builder *builder) { return builder->block != builder->nowhere; }
static inline Block *builder_new_block(Builder *builder) { return block_create(builder->linear, NULL); }
// Carries on in the block, falling into it. If nothing has led to it, nothing ever may, and the code is unreachable.
void builder_continue_in(Builder *builder, Block *block);
// The same for a block that may be reached from code not yet built, or from the VM.
void builder_enter(Builder *builder, Block *block);

Instruction *emit(Builder *builder, Instruction model, const Operand *operands, int count);
// Gives the instruction a new temporary for its result, unless it can be worked out now.
Operand emit_value(Builder *builder, Shape shape, Instruction model, const Operand *operands, int count);
void emit_move(Builder *builder, Operand target, Operand value);
Operand emit_copy(Builder *builder, Shape shape, Operand value);
Operand emit_default(Builder *builder, Shape shape);
Operand emit_arithmetic(Builder *builder, Operation operation, LinearType type, Operand left, Operand right);
Operand emit_compare(Builder *builder, Condition condition, LinearType type, Operand left, Operand right);
void emit_end(Builder *builder, Instruction model, const Operand *operands, int count, Block *const *successors,
              int successor_count);
void emit_jump(Builder *builder, Block *target);
void emit_branch(Builder *builder, Condition condition, LinearType type, Operand left, Operand right, Block *if_true,
                 Block *if_false);
// Ends the block with an instruction that has no successors, and an operand unless that is VOID.
void emit_exit(Builder *builder, Operation operation, Operand operand);
#define NO_VALUE ((Operand){0})

// A local is used straight from its register. So while later operands are evaluated an earlier one is held, and if
// they turn out to change it, as in `x + (x = 5)`, a copy is slipped in at the point where it was read.
typedef struct {
    Operand value;
    Block *block;
    Instruction *after;
    int version, memory_version;
} Held;
Held builder_hold(const Builder *builder, Operand value);
Operand builder_release(Builder *builder, Held held);

typedef struct {
    Operand *items;
    int count;
} Operands;

// Evaluates a list from left to right, after `first`, which is left out if it is VOID.
Operands translate_operands(Builder *builder, Operand first, const Bound *list,
                            Operand (*translate)(Builder *, const Bound *));

// ---- places.c: variables. ----

typedef enum { PLACE_REGISTER, PLACE_MEMORY, PLACE_ELEMENT } PlaceKind;

typedef struct {
    PlaceKind kind;
    Shape shape;
    Operand base; // The register itself, or the base of a LOAD.
    int offset;
    bool may_be_null;  // The base.
    bool is_raw;       // As an instruction's.
    bool is_read_only; // Likewise.
    bool is_covariant; // The array may really have a narrower element type.
    Operands element;  // The array and its indices.
    const MethodTable *element_table;
    const MethodTable *static_owner; // Of a static readonly field.
} Place;

Place place_in_memory(Builder *builder, Shape shape, Operand base, int offset);
Place place_of_value(Builder *builder, Shape shape, Operand value); // In a temporary.
Place place_of_field(Builder *builder, Place outer, Shape shape, int offset);
Operand place_load(Builder *builder, Place place);
void place_store(Builder *builder, Place place, Operand value);
Operand place_address(Builder *builder, Place place);

Place translate_place(Builder *builder, const Bound *node); // What is no variable is put in a temporary.
Operand translate_reference(Builder *builder, const Bound *ref);
Operand translate_assignment(Builder *builder, const Bound *node);
Operand translate_new_array(Builder *builder, const Bound *node);
void emit_initialise(Builder *builder, Type *type);
void emit_null_check(Builder *builder, Operand reference);

// ---- expressions.c ----

Operand translate_value(Builder *builder, const Bound *node);
void translate_condition(Builder *builder, const Bound *node, Block *if_true, Block *if_false);
Operand translate_conditional(Builder *builder, const Bound *node);
bool conditional_is_by_reference(const Bound *node);
Operand emit_binary(Builder *builder, Operator op, LinearType type, bool is_checked, Operand left, Operand right);
Operand emit_unary(Builder *builder, Operator op, LinearType type, bool is_checked, Operand operand);

// ---- conversions.c ----

Operand emit_numeric_conversion(Builder *builder, Operand value, LinearType from, LinearType to, bool is_checked);
Operand emit_new(Builder *builder, Type *type);
Operand emit_box(Builder *builder, Operand value, Type *type);
const Bound *without_boxing(Builder *builder, const Bound *node);
Operand translate_conversion(Builder *builder, const Bound *node);
Operand translate_is_type(Builder *builder, const Bound *node);
Operand translate_is_null(Builder *builder, const Bound *operand);
Operand translate_as_type(Builder *builder, const Bound *node);

// ---- calls.c ----

// These give the reference itself for a method that returns one.
Operand translate_call(Builder *builder, const Bound *node);
Operand emit_call(Builder *builder, Operation operation, Member *method, Operands arguments);
Operand translate_new(Builder *builder, const Bound *node);
Operand translate_new_delegate(Builder *builder, const Bound *node);

// ---- intrinsics.c: each fails, having built nothing, if the call is an ordinary one. ----

bool translate_known_call(Builder *builder, const Bound *call, Operand *result);
bool emit_intrinsic(Builder *builder, Member *method, Operands arguments, Operand *result);
Operand emit_primitive_operator(Builder *builder, Type *type, const Member *method, Operands arguments);

// ---- statements.c ----

void translate_statement(Builder *builder, const Bound *node); // Also a list, or NULL.
// Whether control can get into the node: by falling in, or by a jump to a label inside it.
bool builder_can_enter(Builder *builder, const Bound *node);
