// Splits struct registers into one register for each primitive field, after which the other passes see plain values.
// Where a struct is needed whole, as an argument or a result, it is packed into its old register just before, or
// unpacked from it just after.
//
// Registers that are copied to one another form a group, which is split if any of them has a field read or written.
// So a struct that is only passed along stays one copy.
#include "compiler/optimising/passes.h"

enum { MOST_FIELDS = 8 };

typedef struct {
    int offset;
    LinearType type;
} Leaf;

typedef struct {
    Leaf items[MOST_FIELDS];
    int count;
} Leaves;

typedef struct {
    Leaves *leaves; // NULL if the register stays whole.
    Register group; // Leads, by way of others, to the register that stands for the group.
    bool is_picked_apart;
    bool is_written_in_parts; // If not, the old register stays good, and never needs packing.
    Register first_part;
} Candidate;

typedef struct {
    LinearMethod *method;
    Candidate *candidates; // By register, for those that there were to begin with.
    Block *block;
    Instruction *at; // New instructions go before this one, and have its position.
} Splitter;

static bool collect_leaves(const MethodTable *table, int base, Leaves *leaves) {
    if (table->is.inline_length || table->is.minimum_size) return false;
    for (int i = 0; i < table->is.field_count; i++) {
        const Field *field = &table->is.fields[i];
        int offset = base + (int)field->offset;
        if (field->storage == STORAGE_STRUCT) {
            if (!collect_leaves(field->table, offset, leaves)) return false;
        } else {
            if (leaves->count == MOST_FIELDS) return false;
            leaves->items[leaves->count++] = (Leaf){offset, linear_type_of_storage(field->storage)};
        }
    }
    return true;
}

static int find_leaf(const Leaves *leaves, int offset, LinearType type) {
    for (int i = 0; i < leaves->count; i++)
        if (leaves->items[i].offset == offset && leaves->items[i].type == type) return i;
    return -1;
}

// The fields that a LOAD or a STORE touches, with offsets from its own. Fails if there are too many.
static bool accessed_leaves(const Instruction *access, Leaves *leaves) {
    leaves->count = 0;
    if (access->type == LINEAR_STRUCT) return collect_leaves(access->table, 0, leaves);
    leaves->items[leaves->count++] = (Leaf){0, access->type};
    return true;
}

// Code that reinterprets a struct's bytes needs them side by side.
static bool fits_fields(const Leaves *fields, const Instruction *access) {
    Leaves accessed;
    if (!accessed_leaves(access, &accessed)) return false;
    VECTOR_EACH (leaf, accessed)
        if (find_leaf(fields, access->offset + leaf.offset, leaf.type) < 0) return false;
    return true;
}

static Register group_of(Candidate *candidates, Register reg) {
    while (candidates[reg].group != reg) reg = candidates[reg].group = candidates[candidates[reg].group].group;
    return reg;
}

static void join_groups(Candidate *candidates, Register left, Register right) {
    if (!candidates[left].leaves || !candidates[right].leaves) return;
    left = group_of(candidates, left);
    right = group_of(candidates, right);
    candidates[left].group = right;
    candidates[right].is_picked_apart |= candidates[left].is_picked_apart;
}

static void survey(Candidate *candidates, const Instruction *instruction) {
    Operation operation = instruction->operation;
    bool is_copy = operation == IR_MOVE || operation == IR_LOAD || operation == IR_STORE;
    if (is_copy || operation == IR_ZERO) candidates[instruction_target(instruction)].is_written_in_parts = true;
    if (!is_copy) return;
    Register base = instruction->operands[0].reg;
    if (!candidates[base].leaves) return;
    join_groups(candidates, base, operation == IR_STORE ? instruction->operands[1].reg : instruction->result);
    if (operation == IR_MOVE) return;
    if (instruction->type != LINEAR_STRUCT) candidates[group_of(candidates, base)].is_picked_apart = true;
    if (!fits_fields(candidates[base].leaves, instruction)) candidates[base].leaves = NULL;
}

static bool find_candidates(LinearMethod *method, Candidate *candidates) {
    bool found = false;
    for (Register reg = 1; reg < method->registers.count; reg++) {
        const RegisterInfo *info = linear_register(method, reg);
        Leaves leaves = {0};
        if (info->type != LINEAR_STRUCT || info->is_addressed || !collect_leaves(info->table, 0, &leaves)) continue;
        candidates[reg] = (Candidate){.leaves = arena_copy(method->scratch, &leaves, sizeof leaves), .group = reg};
        found = true;
    }
    return found;
}

static const char *name_of_part(const RegisterInfo *whole, Leaf leaf) {
    if (!whole->name || *whole->name) return whole->name;
    const TypeDescription *is = &whole->table->is;
    for (int i = 0; i < is->field_count; i++)
        if ((int)is->fields[i].offset == leaf.offset) return is->fields[i].name;
    return NULL;
}

static bool choose_registers(LinearMethod *method, Candidate *candidates) {
    if (!find_candidates(method, candidates)) return false;
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block) survey(candidates, instruction);
    bool found = false;
    for (Register reg = method->registers.count - 1; reg > 0; reg--) {
        Candidate *candidate = &candidates[reg];
        if (!candidate->leaves) continue;
        // An empty struct stays whole too, since a load of it must still test for null.
        if (!candidate->leaves->count || !candidates[group_of(candidates, reg)].is_picked_apart) {
            candidate->leaves = NULL;
            continue;
        }
        candidate->first_part = method->registers.count;
        VECTOR_EACH (leaf, *candidate->leaves) {
            linear_add_register(method, leaf.type, NULL);
            VECTOR_LAST(method->registers).name = name_of_part(linear_register(method, reg), leaf);
        }
        found = true;
    }
    return found;
}

// Where the bytes of a struct are: in a register, split or whole, in memory, or (with a VOID base) all zero.
typedef struct {
    Operand base;
    int offset;
    const Instruction *access; // The LOAD or STORE whose flags apply, if the base is a reference.
} Side;

static bool is_split(const Splitter *splitter, Register reg) { return splitter->candidates[reg].leaves != NULL; }

static Register part_of(const Splitter *splitter, Side side, Leaf leaf) {
    const Candidate *candidate = &splitter->candidates[side.base.reg];
    return candidate->first_part + find_leaf(candidate->leaves, side.offset + leaf.offset, leaf.type);
}

static void emit_move(Splitter *splitter, Register target, Operand value) {
    Instruction move = instruction_at(splitter->at, IR_MOVE, target);
    move.type = value.type;
    block_insert(splitter->method, splitter->block, splitter->at, move, OPERANDS(value));
}

static Instruction leaf_access(const Splitter *splitter, Operation operation, Side side, Leaf leaf) {
    Instruction model = instruction_at(splitter->at, operation, NO_REGISTER);
    model.type = leaf.type;
    model.offset = side.offset + leaf.offset;
    if (side.access) {
        model.checks_null = side.access->checks_null;
        model.is_raw = side.access->is_raw;
        model.needs_barrier = side.access->needs_barrier && leaf.type == LINEAR_OBJECT;
    }
    return model;
}

static void emit_load(Splitter *splitter, Register target, Side side, Leaf leaf) {
    Instruction load = leaf_access(splitter, IR_LOAD, side, leaf);
    load.result = target;
    block_insert(splitter->method, splitter->block, splitter->at, load, OPERANDS(side.base));
}

static void emit_store(Splitter *splitter, Side side, Leaf leaf, Operand value) {
    Instruction store = leaf_access(splitter, IR_STORE, side, leaf);
    block_insert(splitter->method, splitter->block, splitter->at, store, OPERANDS(side.base, value));
}

// At least one of the sides is a split register.
static void copy_leaves(Splitter *splitter, Side to, Side from, const Leaves *leaves) {
    bool is_zero = operand_is_constant(from.base) && !from.access;
    VECTOR_EACH (leaf, *leaves) {
        if (!is_zero && !is_split(splitter, from.base.reg)) {
            emit_load(splitter, part_of(splitter, to, leaf), from, leaf);
            continue;
        }
        Operand value = is_zero ? operand_zero(leaf.type) : operand_of(splitter->method, part_of(splitter, from, leaf));
        if (is_split(splitter, to.base.reg))
            emit_move(splitter, part_of(splitter, to, leaf), value);
        else
            emit_store(splitter, to, leaf, value);
    }
}

static void reserve(Splitter *splitter, Register whole) {
    Instruction model = instruction_at(splitter->at, IR_ZERO, whole);
    model.type = LINEAR_STRUCT;
    model.table = linear_register(splitter->method, whole)->table;
    model.is_overwritten = true;
    block_insert(splitter->method, splitter->block, splitter->at, model, NO_OPERANDS);
}

static void pack(Splitter *splitter, Operand whole) {
    if (!splitter->candidates[whole.reg].is_written_in_parts) return;
    Side side = {.base = whole};
    reserve(splitter, whole.reg);
    VECTOR_EACH (leaf, *splitter->candidates[whole.reg].leaves)
        emit_store(splitter, side, leaf, operand_of(splitter->method, part_of(splitter, side, leaf)));
}

static void unpack(Splitter *splitter, Register whole) {
    Side side = {.base = operand_of(splitter->method, whole)};
    VECTOR_EACH (leaf, *splitter->candidates[whole].leaves)
        emit_load(splitter, part_of(splitter, side, leaf), side, leaf);
}

// Rewrites an instruction that only moves bytes to or from a split register. Fails for any other.
static bool split_copy(Splitter *splitter, const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    Side to = {.base = operand_of(splitter->method, instruction->result)}, from = {0};
    switch (instruction->operation) {
    case IR_ZERO: break;
    case IR_MOVE: from.base = operands[0]; break;
    case IR_LOAD: from = (Side){operands[0], instruction->offset, instruction}; break;
    case IR_STORE:
        to = (Side){operands[0], instruction->offset, instruction};
        from.base = operands[1];
        break;
    default: return false;
    }
    if (!is_split(splitter, to.base.reg) && !is_split(splitter, from.base.reg)) return false;

    Leaf only = {0, instruction->type};
    bool is_store = instruction->operation == IR_STORE;
    if (is_store && only.type != LINEAR_STRUCT) {
        emit_move(splitter, part_of(splitter, to, only), from.base);
    } else if (to.base.type != LINEAR_STRUCT && !is_store) {
        emit_move(splitter, to.base.reg, operand_of(splitter->method, part_of(splitter, from, only)));
    } else {
        Leaves leaves = {0};
        collect_leaves(is_store ? instruction->table : linear_register(splitter->method, to.base.reg)->table, 0,
                       &leaves);
        if (!is_store && !is_split(splitter, to.base.reg)) reserve(splitter, to.base.reg);
        copy_leaves(splitter, to, from, &leaves);
    }
    return true;
}

static void split_instruction(Splitter *splitter, Instruction *instruction) {
    splitter->at = instruction;
    if (split_copy(splitter, instruction)) {
        block_remove(splitter->block, instruction);
        return;
    }
    for (int i = 0; i < instruction->operand_count; i++)
        if (is_split(splitter, instruction->operands[i].reg)) pack(splitter, instruction->operands[i]);
    splitter->at = instruction->next;
    if (is_split(splitter, instruction->result)) unpack(splitter, instruction->result);
}

bool split_structs(LinearMethod *method) {
    Splitter splitter = {.method = method,
                         .candidates = ARENA_ARRAY(method->scratch, Candidate, method->registers.count)};
    if (!choose_registers(method, splitter.candidates)) return false;
    VECTOR_EACH (block, method->blocks) {
        splitter.block = block;
        for (Instruction *instruction = block->first, *next = NULL; instruction; instruction = next) {
            next = instruction->next;
            split_instruction(&splitter, instruction);
        }
    }
    splitter.block = method->blocks.items[0];
    splitter.at = splitter.block->first;
    for (Register reg = 1; reg <= method->parameter_count; reg++)
        if (is_split(&splitter, reg)) unpack(&splitter, reg);
    return true;
}
