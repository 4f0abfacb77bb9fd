// Selecting loads, stores and addresses.
#include "compiler/emitting/selection.h"

static bool is_static(Operand base) {
    return operand_is_constant(base) && base.type == LINEAR_INTERIOR && base.pointer;
}

static int32_t field_offset(const Instruction *access) {
    return access->operation == IR_LENGTH ? (int32_t)offsetof(Array, length) : access->offset;
}

MemoryOperand memory_operand(Instruction *access) {
    if (!access) return (MemoryOperand){0};
    Operation operation = access->operation;
    bool is_element = operation == IR_LOAD_ELEMENT || operation == IR_STORE_ELEMENT;
    if (!is_element && operation != IR_LOAD && operation != IR_STORE && operation != IR_LENGTH)
        return (MemoryOperand){0};
    Operand base = access->operands[0];
    if (operand_is_constant(base) || base.type == LINEAR_STRUCT ||
        (is_element && operand_is_constant(access->operands[1])))
        return (MemoryOperand){0};
    return (MemoryOperand){access, operation == IR_LENGTH ? LINEAR_I32 : access->type, is_element};
}

bool memory_operands_are_same(MemoryOperand first, MemoryOperand second) {
    if (!first.access || !second.access || first.is_element != second.is_element || first.type != second.type)
        return false;
    const Operand *these = first.access->operands, *those = second.access->operands;
    if (these[0].reg != those[0].reg) return false;
    return first.is_element ? these[1].reg == those[1].reg : field_offset(first.access) == field_offset(second.access);
}

void memory_operand_address(Emitter *emitter, MemoryOperand memory, Step *step) {
    step->b = operand_place(emitter, memory.access->operands[0]);
    step->c = memory.is_element ? operand_place(emitter, memory.access->operands[1])
                                : place_number(field_offset(memory.access));
}

// ---- Address modes. Each fills in the step's b, c and d. ----

static AddressMode address_element(Emitter *emitter, const Instruction *access, Step *step) {
    Operand index = access->operands[1];
    // A step has one source position, so the load of the array must be one that cannot throw.
    MemoryOperand array = memory_operand(foldable(emitter, access->operands[0]));
    if (array.access && !array.is_element && !array.access->checks_null && !operand_is_constant(index)) {
        fold(emitter, array.access);
        step->b = operand_place(emitter, array.access->operands[0]);
        step->c = operand_place(emitter, index);
        step->d = place_number(array.access->offset);
        return AT_ELEMENT_OF_FIELD;
    }
    step->b = operand_place(emitter, access->operands[0]);
    if (operand_is_constant(index)) {
        step->c = place_number((int32_t)index.integer);
        return AT_FIXED_ELEMENT;
    }
    step->c = biased_place(emitter, index, &step->d);
    return AT_ELEMENT;
}

// The bounds check that makes an INDEX a span's indexer, if it can run here.
static Instruction *find_bounds_check(const Emitter *emitter, const Instruction *index) {
    Instruction *check = index->previous;
    if (check && check->operation != IR_CHECK_INDEX) check = check->previous;
    if (!check || check->operation != IR_CHECK_INDEX || operand_is_constant(check->operands[0])) return NULL;
    return check->operands[0].reg == index->operands[1].reg && can_sink(emitter, check) ? check : NULL;
}

static bool address_span(Emitter *emitter, const Instruction *access, Step *step) {
    Instruction *index = foldable(emitter, access->operands[0]);
    if (!index || index->operation != IR_INDEX || access->offset || index->offset != linear_size_of(access->type))
        return false;
    Instruction *check = find_bounds_check(emitter, index);
    if (!check) return false;
    fold(emitter, index);
    absorb(emitter, check);
    step->b = operand_place(emitter, index->operands[0]);
    step->c = operand_place(emitter, index->operands[1]);
    step->d = operand_place(emitter, check->operands[1]);
    return true;
}

// The address of an element that only this access uses: any part of `a[i]`, or all of `a[i, j]`.
static Instruction *foldable_element(const Emitter *emitter, const Instruction *access) {
    Instruction *element = foldable(emitter, access->operands[0]);
    if (!element || element->operation != IR_ELEMENT_ADDRESS || element->checks_type) return NULL;
    bool is_whole = !access->offset && element->offset == linear_size_of(access->type);
    return element->operand_count == 2 || (element->operand_count == 3 && is_whole) ? element : NULL;
}

static AddressMode address_in_element(Emitter *emitter, const Instruction *access, Instruction *element, Step *step) {
    bool is_cell = element->operand_count == 3;
    fold(emitter, element);
    step->b = operand_place(emitter, element->operands[0]);
    step->c = operand_place(emitter, element->operands[1]);
    step->d = is_cell ? operand_place(emitter, element->operands[2]) : place_number(access->offset);
    return is_cell ? AT_CELL : AT_FIELD_OF_ELEMENT;
}

static AddressMode address(Emitter *emitter, const Instruction *access, Step *step) {
    if (access->operation == IR_LOAD_ELEMENT || access->operation == IR_STORE_ELEMENT)
        return address_element(emitter, access, step);
    Operand base = access->operands[0];
    if (base.type == LINEAR_STRUCT) {
        step->b = (Place){base.reg, access->offset};
        return AT_FRAME;
    }
    if (is_static(base)) {
        step->y.value.pointer = (char *)base.pointer + access->offset;
        return AT_STATIC;
    }
    if (access->operation != IR_LENGTH && address_span(emitter, access, step)) return AT_SPAN;
    Instruction *element = foldable_element(emitter, access);
    if (element) return address_in_element(emitter, access, element, step);
    step->b = operand_place(emitter, base);
    step->c = place_number(field_offset(access));
    return AT_FIELD;
}

// ---- Loads and stores ----

Opcode load_opcode(LinearType type, AddressMode mode) {
    switch (linear_size_of(type)) {
    case 1: return (type == LINEAR_I8 ? OP_LOAD_I8_FIELD : OP_LOAD_U8_FIELD) + mode;
    case 2: return (type == LINEAR_I16 ? OP_LOAD_I16_FIELD : OP_LOAD_U16_FIELD) + mode;
    case 4: return OP_LOAD_32_FIELD + mode;
    default: return OP_LOAD_64_FIELD + mode;
    }
}

static Opcode store_opcode(LinearType type, bool is_constant, AddressMode mode) {
    int width = __builtin_ctz(linear_size_of(type));
    return OP_STORE_8_FIELD + (2 * width + is_constant) * ADDRESS_MODE_COUNT + mode;
}

static Step block_step(Emitter *emitter, const Instruction *access, Opcode opcode, Place value) {
    return (Step){.opcode = opcode,
                  .a = value,
                  .b = operand_place(emitter, access->operands[0]),
                  .c = place_number(access->offset),
                  .d = place_number((int32_t)access->table->size),
                  .x.table = access->table};
}

static void select_struct_load(Emitter *emitter, const Instruction *load) {
    Operand base = load->operands[0];
    if (base.type == LINEAR_STRUCT)
        add_block_move(emitter, place_of(load->result), (Place){base.reg, load->offset}, (int32_t)load->table->size);
    else
        add_step(emitter, block_step(emitter, load, OP_LOAD_BLOCK, place_of(load->result)));
}

void select_load(Emitter *emitter, Instruction *load) {
    if (emitter->variables[load->result].is_view) return;
    Step step = {.opcode = OP_LOAD_CHARACTER, .a = result_place(emitter, load)};
    if (load->operation == IR_LOAD_CHARACTER) {
        step.b = operand_place(emitter, load->operands[0]);
        step.c = biased_place(emitter, load->operands[1], &step.d);
    } else if (load->operation == IR_LOAD && load->type == LINEAR_STRUCT) {
        select_struct_load(emitter, load);
        return;
    } else {
        step.opcode =
            load_opcode(load->operation == IR_LENGTH ? LINEAR_I32 : load->type, address(emitter, load, &step));
        if (step.opcode == OP_LOAD_64_FRAME && step.b.offset % sizeof(Slot) == 0) step.opcode = OP_MOVE;
    }
    add_step(emitter, step);
}

static void select_struct_store(Emitter *emitter, const Instruction *store) {
    Operand base = store->operands[0], value = store->operands[1];
    int32_t size = (int32_t)store->table->size;
    if (base.type != LINEAR_STRUCT) {
        bool needs_barrier = store->needs_barrier && store->table->reference_count;
        Opcode opcode = operand_is_constant(value) ? OP_CLEAR_BLOCK
                        : needs_barrier            ? OP_STORE_BLOCK_OBJECTS
                                                   : OP_STORE_BLOCK;
        add_step(emitter, block_step(emitter, store, opcode, place_of(value.reg)));
    } else if (operand_is_constant(value)) {
        add_step(emitter, (Step){.opcode = OP_ZERO_BLOCK, .a = {base.reg, store->offset}, .d = place_number(size)});
    } else {
        add_block_move(emitter, (Place){base.reg, store->offset}, place_of(value.reg), size);
    }
}

// Whether the store is one of a run that fills a new struct, and the only one of them that touches its word.
static bool packs_whole_word(const Instruction *store) {
    Register packed = store->operands[0].reg;
    const Instruction *other = store;
    while (other && other->operation == IR_STORE && other->operands[0].reg == packed) other = other->previous;
    if (!other || other->operation != IR_ZERO || !other->is_overwritten || other->result != packed) return false;
    for (other = other->next; other->operation == IR_STORE && other->operands[0].reg == packed; other = other->next)
        if (other != store && other->offset / sizeof(Slot) == store->offset / sizeof(Slot)) return false;
    return true;
}

// A word of a struct in the frame is a slot, so a value that leads only there can be computed in place.
static bool select_slot_store(Emitter *emitter, const Instruction *store, Operand value) {
    Register base = store->operands[0].reg;
    if (store->operands[0].type != LINEAR_STRUCT || store->offset % sizeof(Slot)) return false;
    bool packs = packs_whole_word(store);
    if (!packs && linear_size_of(store->type) != sizeof(Slot)) return false;

    Place slot = {base, store->offset};
    bool is_fresh = packs && emitter->variables[base].definitions == 1 && !register_is_addressed(emitter, base);
    if (is_fresh && ends_its_life(emitter, value.reg))
        lend_place(emitter, value.reg, slot);
    else
        add_move(emitter, slot, value);
    return true;
}

void select_store(Emitter *emitter, Instruction *store) {
    Operand value = store->operands[store->operand_count - 1];
    if (store->type == LINEAR_STRUCT) {
        select_struct_store(emitter, store);
        return;
    }
    if (select_slot_store(emitter, store, value) || select_update(emitter, store, value)) return;

    Step step = {0};
    bool is_constant = operand_is_constant(value);
    if (store->checks_type && !(is_constant && !value.pointer)) {
        step.opcode = OP_STORE_COVARIANT;
        step.x.table = store->table;
        step.a = operand_place(emitter, value);
        step.b = operand_place(emitter, store->operands[0]);
        step.c = operand_place(emitter, store->operands[1]);
    } else {
        // A constant reference lies outside the collected heap, and so needs no barrier.
        AddressMode mode = address(emitter, store, &step);
        bool needs_barrier = store->needs_barrier && store->type == LINEAR_OBJECT && !is_constant;
        step.opcode = needs_barrier ? OP_STORE_OBJECT_FIELD + mode : store_opcode(store->type, is_constant, mode);
        if (is_constant)
            step.x = operand_constant(value);
        else
            step.a = operand_place(emitter, value);
    }
    add_step(emitter, step);
}

// ---- Addresses ----

static void select_element_address(Emitter *emitter, const Instruction *instruction, Place result) {
    Step step = {.a = result, .b = operand_place(emitter, instruction->operands[0])};
    int rank = instruction->operand_count - 1;
    if (rank > 2) {
        step.opcode = OP_ELEMENT_ADDRESS_N;
        step.c = add_operand_list(emitter, instruction, 1);
    } else {
        step.opcode = rank == 1 ? OP_ELEMENT_ADDRESS : OP_ELEMENT_ADDRESS_2;
        step.c = operand_place(emitter, instruction->operands[1]);
        step.d = rank == 1 ? place_number(instruction->offset) : operand_place(emitter, instruction->operands[2]);
        step.x.value.i64 = instruction->offset;
    }
    if (!instruction->checks_type) {
        add_step(emitter, step);
        return;
    }
    // The bounds come first, and the result may share the array's slot.
    step.a = scratch_place(emitter);
    add_step(emitter, step);
    add_step(emitter, (Step){.opcode = OP_CHECK_ELEMENT_TYPE, .b = step.b, .x.table = instruction->table});
    add_step(emitter, (Step){.opcode = OP_MOVE, .a = result, .b = step.a});
}

void select_address(Emitter *emitter, Instruction *instruction) {
    Step step = {.a = result_place(emitter, instruction)};
    const Operand *operands = instruction->operands;
    if (instruction->operation == IR_ELEMENT_ADDRESS) {
        select_element_address(emitter, instruction, step.a);
        return;
    }
    if (instruction->operation == IR_ADDRESS) {
        step.opcode = OP_FRAME_ADDRESS;
        step.b = (Place){operands[0].reg, instruction->offset};
    } else if (instruction->operation == IR_INDEX && !operand_is_constant(operands[1])) {
        Instruction *check = find_bounds_check(emitter, instruction);
        if (check) absorb(emitter, check);
        step.opcode = linear_size_of(operands[1].type) == sizeof(int32_t) ? OP_INDEX_32 : OP_INDEX_64;
        step.b = operand_place(emitter, operands[0]);
        step.c = operand_place(emitter, operands[1]);
        step.x.value.i64 = instruction->offset;
        if (check) {
            step.opcode = OP_SPAN_ADDRESS;
            step.d = operand_place(emitter, check->operands[1]);
        }
    } else {
        step.opcode = OP_ADD_64_CONSTANT;
        step.b = operand_place(emitter, operands[0]);
        step.x.value.u64 =
            (uint64_t)instruction->offset * (instruction->operation == IR_INDEX ? operands[1].integer : 1);
    }
    add_step(emitter, step);
}
