// Operands: where they can be read, and when the instruction that computes one can be folded into its user.
#include "compiler/emitting/selection.h"

// How far back folding looks, which keeps selection linear.
enum { FOLDING_REACH = 12 };

Step *add_step(Emitter *emitter, Step step) {
    VECTOR_PUSH(emitter->arena, &emitter->steps, step);
    return &VECTOR_LAST(emitter->steps);
}

int32_t register_size(const Emitter *emitter, Register reg) {
    const RegisterInfo *info = linear_register(emitter->linear, reg);
    return info->type == LINEAR_STRUCT ? (int32_t)align_up(info->table->size, sizeof(Slot)) : (int32_t)sizeof(Slot);
}

int32_t operand_size(const Emitter *emitter, Operand operand) {
    return operand_is_constant(operand) ? (int32_t)sizeof(Slot) : register_size(emitter, operand.reg);
}

WideOperand operand_constant(Operand operand) {
    WideOperand wide = {.value.i64 = operand.type == LINEAR_F32 ? 0 : operand.integer};
    if (operand.type == LINEAR_F32) wide.value.f32 = (float)operand.real;
    return wide;
}

Place scratch_place(Emitter *emitter) {
    Place place = {SCRATCH, emitter->scratch_used};
    emitter->scratch_used += sizeof(Slot);
    if (emitter->scratch_used > emitter->scratch_size) emitter->scratch_size = emitter->scratch_used;
    return place;
}

// ---- Folding ----

bool register_is_addressed(const Emitter *emitter, Register reg) {
    return reg != NO_REGISTER && linear_register(emitter->linear, reg)->is_addressed;
}

static bool throws_only_for_null(const Instruction *instruction) {
    return instruction->operation == IR_LOAD || instruction->operation == IR_LENGTH ||
           instruction->operation == IR_CHECK_NULL;
}

// Whether `moved` may run after `other` instead of before it.
static bool can_pass(const Emitter *emitter, const Instruction *moved, const Instruction *other) {
    unsigned moved_effects = linear_effects(moved), other_effects = linear_effects(other);
    if ((other_effects & (EFFECT_WRITES | EFFECT_CALLS)) || other->operation == IR_STORE) return false;
    if (register_is_addressed(emitter, other->result)) return false;
    for (int i = 0; other->result && i < moved->operand_count; i++)
        if (moved->operands[i].reg == other->result) return false;
    if (!(moved_effects & EFFECT_THROWS)) return true;

    // Which exception comes out, and what a handler then sees, must not change.
    if ((other_effects & EFFECT_THROWS) && !(throws_only_for_null(moved) && throws_only_for_null(other))) return false;
    return !emitter->block->region || !other->result || !emitter->variables[other->result].is_shared;
}

bool can_sink(const Emitter *emitter, const Instruction *instruction) {
    int reach = FOLDING_REACH;
    for (const Instruction *other = instruction->next; other != emitter->group; other = other->next)
        if (!other || !reach-- || !can_pass(emitter, instruction, other)) return false;
    return true;
}

Instruction *foldable(const Emitter *emitter, Operand operand) {
    const Variable *variable = &emitter->variables[operand.reg];
    if (operand_is_constant(operand) || variable->is_shared || register_is_addressed(emitter, operand.reg)) return NULL;
    if (variable->definitions != 1 || variable->uses != 1 || variable->is_folded) return NULL;
    Instruction *definition = variable->first;
    return definition && definition->result == operand.reg && can_sink(emitter, definition) ? definition : NULL;
}

void absorb(Emitter *emitter, Instruction *instruction) {
    Instruction *group = emitter->group;
    if (instruction->next != group) {
        *(instruction->previous ? &instruction->previous->next : &emitter->block->first) = instruction->next;
        instruction->next->previous = instruction->previous;
        instruction->previous = group->previous;
        instruction->next = group;
        group->previous->next = instruction;
        group->previous = instruction;
    }
    emitter->group = instruction;
    if (linear_effects(instruction) & EFFECT_THROWS) emitter->source = instruction;
}

void fold(Emitter *emitter, Instruction *instruction) {
    absorb(emitter, instruction);
    emitter->variables[instruction->result].is_folded = true;
}

// ---- Living in another's place ----

bool ends_its_life(const Emitter *emitter, Register reg) {
    const Variable *variable = &emitter->variables[reg];
    if (!reg || variable->is_shared || variable->borrowed.reg || register_is_addressed(emitter, reg)) return false;
    return variable->last == emitter->instruction && reg != emitter->instruction->result && variable->first &&
           variable->first->result == reg;
}

int32_t free_outgoing_offset(const Emitter *emitter) {
    return emitter->pending.count ? VECTOR_LAST(emitter->pending).end : 0;
}

void lend_place(Emitter *emitter, Register reg, Place place) {
    if (place.reg != OUTGOING && emitter->variables[place.reg].borrowed.reg)
        place = place_plus(emitter->variables[place.reg].borrowed, place.offset);
    emitter->variables[reg].borrowed = place;
    if (place.reg != OUTGOING) return;
    int32_t end = place.offset + register_size(emitter, reg), below = free_outgoing_offset(emitter);
    VECTOR_PUSH(emitter->arena, &emitter->pending, (PendingArgument){reg, end > below ? end : below});
}

// ---- Reading ----

bool reads_whole_slot(const Instruction *load) {
    return load->operation == IR_LOAD && load->operands[0].type == LINEAR_STRUCT && load->type != LINEAR_STRUCT &&
           load->offset % sizeof(Slot) == 0 && linear_size_of(load->type) >= (int)sizeof(int32_t);
}

Place operand_place(Emitter *emitter, Operand operand) {
    if (operand_is_constant(operand)) {
        Place scratch = scratch_place(emitter);
        add_move(emitter, scratch, operand);
        return scratch;
    }
    Instruction *load = foldable(emitter, operand);
    if (load && reads_whole_slot(load)) {
        fold(emitter, load);
        return (Place){load->operands[0].reg, load->offset};
    }
    // A store through a `ref` leaves the rest of a narrow register's slot as it was.
    const RegisterInfo *info = linear_register(emitter->linear, operand.reg);
    Place place = place_of(operand.reg);
    if (info->is_addressed && info->stored_as >= LINEAR_I8 && info->stored_as <= LINEAR_U16)
        add_step(emitter, (Step){.opcode = load_opcode(info->stored_as, AT_FRAME), .a = place, .b = place});
    return place;
}

Place biased_place(Emitter *emitter, Operand operand, Place *bias) {
    Instruction *sum = foldable(emitter, operand);
    bool is_sum = sum && (sum->operation == IR_ADD || sum->operation == IR_SUBTRACT) && !sum->checks_overflow;
    if (!is_sum || !operand_is_constant(sum->operands[1])) return operand_place(emitter, operand);
    fold(emitter, sum);
    uint32_t amount = (uint32_t)sum->operands[1].integer;
    *bias = place_number((int32_t)(sum->operation == IR_ADD ? amount : -amount));
    return operand_place(emitter, sum->operands[0]);
}

Place result_place(Emitter *emitter, const Instruction *instruction) {
    return instruction->result ? place_of(instruction->result) : scratch_place(emitter);
}

void add_block_move(Emitter *emitter, Place to, Place from, int32_t size) {
    enum { SLOT = sizeof(Slot) };
    if (size > 2 * SLOT || (size | to.offset | from.offset) % SLOT) {
        add_step(emitter, (Step){.opcode = OP_MOVE_BLOCK, .a = to, .b = from, .d = place_number(size)});
        return;
    }
    for (int32_t done = 0; done < size; done += SLOT)
        add_step(emitter, (Step){.opcode = OP_MOVE, .a = place_plus(to, done), .b = place_plus(from, done)});
}

void add_move(Emitter *emitter, Place to, Operand from) {
    if (operand_is_constant(from))
        add_step(emitter, (Step){.opcode = OP_CONSTANT, .a = to, .x = operand_constant(from)});
    else
        add_block_move(emitter, to, operand_place(emitter, from), operand_size(emitter, from));
}
