#include "compiler/optimising/facts.h"

#include "compiler/linear/fold.h"

static Moment now(const Facts *facts) { return (Moment){facts->block, facts->time}; }

static bool has_passed(const Facts *facts, Moment moment) {
    return moment.block && graph_dominates(facts->dominance, moment.block, facts->block);
}

static bool is_addressed(const Facts *facts, Register reg) { return linear_register(facts->method, reg)->is_addressed; }

static bool is_unchanged_since(const Facts *facts, Operand operand, int time) {
    if (operand_is_constant(operand)) return true;
    return facts->registers[operand.reg].written.time < time && !is_addressed(facts, operand.reg);
}

static bool has_same_inputs_as_at(const Facts *facts, const Instruction *instruction, int time) {
    for (int i = 0; i < instruction->operand_count; i++)
        if (!is_unchanged_since(facts, instruction->operands[i], time)) return false;
    return true;
}

Instruction *facts_origin(const Facts *facts, Operand operand) {
    const RegisterFacts *reg = &facts->registers[operand.reg];
    return reg->definition && has_passed(facts, reg->written) && !is_addressed(facts, operand.reg) ? reg->definition
                                                                                                   : NULL;
}

const Instruction *facts_definition(const Facts *facts, Operand operand) {
    const Instruction *origin = facts_origin(facts, operand);
    if (!origin || origin->operation == IR_ADDRESS) return origin;
    return has_same_inputs_as_at(facts, origin, facts->registers[operand.reg].written.time) ? origin : NULL;
}

bool facts_is_not_null(const Facts *facts, Operand operand) {
    if (operand_is_constant(operand)) return operand.pointer != NULL;
    if (operand.type == LINEAR_STRUCT || linear_register(facts->method, operand.reg)->is_never_null) return true;
    Moment found = facts->registers[operand.reg].found_not_null;
    return has_passed(facts, found) && is_unchanged_since(facts, operand, found.time + 1);
}

const MethodTable *facts_exact_type(const Facts *facts, Operand operand) {
    if (operand.type != LINEAR_OBJECT) return NULL;
    if (operand_is_constant(operand)) return operand.pointer ? ((const Object *)operand.pointer)->table : NULL;
    const Instruction *origin = facts_origin(facts, operand);
    if (origin && (origin->operation == IR_NEW || origin->operation == IR_NEW_ARRAY)) return origin->table;
    return linear_register(facts->method, operand.reg)->table;
}

bool facts_is_fresh(const Facts *facts, Operand object) {
    const Instruction *origin = facts_origin(facts, object);
    if (!origin || facts->registers[object.reg].written.time < facts->collected_at) return false;
    if (origin->operation == IR_NEW) return origin->table->layout.base_size < GC_LARGE_OBJECT_SIZE;
    if (origin->operation != IR_NEW_ARRAY || origin->operand_count != 1) return false;
    Operand length = origin->operands[0];
    return operand_is_constant(length) && length.integer >= 0 &&
           gc_size_for(&origin->table->layout, (size_t)length.integer) < GC_LARGE_OBJECT_SIZE;
}

static bool names_field(const Instruction *access) {
    return access->operands[0].type == LINEAR_OBJECT && !access->is_raw && access->type != LINEAR_STRUCT &&
           (access->operation == IR_LOAD || access->operation == IR_STORE);
}

static int field_class(const Instruction *access) { return (int)((unsigned)access->offset / 8 % FIELD_CLASSES); }

// A store counts as the load of what it stored.
static Operation reading_form(Operation operation) {
    if (operation == IR_STORE) return IR_LOAD;
    return operation == IR_STORE_ELEMENT ? IR_LOAD_ELEMENT : operation;
}

static bool is_store(const Instruction *instruction) {
    return reading_form(instruction->operation) != instruction->operation;
}
static int input_count(const Instruction *instruction) { return instruction->operand_count - is_store(instruction); }

// What a back end fuses with its user, or what costs no more than the copy that would replace it, is left alone.
static bool is_worth_remembering(const Instruction *instruction) {
    Operation operation = reading_form(instruction->operation);
    if (operation == IR_INITIALISE) return true;
    if (operation == IR_INDEX || operation == IR_CHECK_INDEX) return instruction->offset > (int)sizeof(Slot);
    if (operation == IR_MOVE || operation == IR_ZERO || operation == IR_ADDRESS || operation == IR_OFFSET ||
        operation == IR_COMPARE || operation == IR_KEEP_ALIVE || operation == IR_CAUGHT)
        return false;
    return !(linear_effects(instruction) & (EFFECT_CALLS | EFFECT_ENDS_BLOCK));
}

static unsigned precedent_index(const Instruction *instruction) {
    unsigned hash = (reading_form(instruction->operation) * 31U) + (unsigned)instruction->offset;
    for (int i = 0; i < input_count(instruction); i++) {
        Operand operand = instruction->operands[i];
        // Addresses stay out of it, since which instructions collide must be the same in every run.
        hash = (hash * 31U) + (unsigned)operand.reg + (operand.type == LINEAR_I32 ? (unsigned)operand.integer : 0);
    }
    return hash % PRECEDENT_COUNT;
}

static bool does_same_work(const Instruction *earlier, const Instruction *later) {
    if (reading_form(earlier->operation) != later->operation || earlier->type != later->type ||
        earlier->source_type != later->source_type || earlier->offset != later->offset ||
        input_count(earlier) != later->operand_count || earlier->checks_overflow != later->checks_overflow ||
        (later->checks_type && !earlier->checks_type) || (!is_store(earlier) && earlier->table != later->table))
        return false;
    for (int i = 0; i < later->operand_count; i++)
        if (!operand_equals(earlier->operands[i], later->operands[i])) return false;
    return !is_store(earlier) || later->type != LINEAR_STRUCT || earlier->table == later->table;
}

static bool memory_is_unchanged(const Facts *facts, const Instruction *load, int time) {
    Operation operation = reading_form(load->operation);
    if (operation != IR_LOAD && operation != IR_LOAD_ELEMENT) return true;
    if (!names_field(load)) return facts->anything_stored_at <= time;
    return facts->unknown_stored_at <= time && facts->field_stored_at[field_class(load)] <= time;
}

bool facts_is_repeat(const Facts *facts, const Instruction *instruction, Operand *value) {
    Precedent precedent = facts->precedents[precedent_index(instruction)];
    const Instruction *earlier = precedent.instruction;
    int time = precedent.moment.time;
    if (!has_passed(facts, precedent.moment) || !does_same_work(earlier, instruction) ||
        !has_same_inputs_as_at(facts, earlier, time) || !memory_is_unchanged(facts, instruction, time))
        return false;
    *value = is_store(earlier) ? earlier->operands[input_count(earlier)] : operand_of(facts->method, earlier->result);
    if (is_store(earlier) && earlier->type == LINEAR_STRUCT && operand_is_constant(*value)) return false;
    return is_unchanged_since(facts, *value, time + 1);
}

bool facts_is_still_zero(const Facts *facts, const Instruction *store) {
    const Instruction *origin = facts_origin(facts, store->operands[0]);
    if (!origin || origin->operation != IR_NEW || !names_field(store)) return false;
    return memory_is_unchanged(facts, store, facts->registers[origin->result].written.time);
}

static unsigned outcome_index(const Instruction *branch) { return (unsigned)branch->operands[0].reg % OUTCOME_COUNT; }

bool facts_decide_branch(const Facts *facts, const Instruction *branch, bool *holds) {
    Outcome outcome = facts->outcomes[outcome_index(branch)];
    return has_passed(facts, outcome.moment) && has_same_inputs_as_at(facts, branch, outcome.moment.time) &&
           fold_repeated_branch(outcome.branch, outcome.held, branch, holds);
}

static void note_anything_may_happen(Facts *facts) {
    facts->collected_at = facts->anything_stored_at = facts->unknown_stored_at = facts->time;
}

static void note_store(Facts *facts, const Instruction *store) {
    Operand base = store->operands[0];
    if (base.type == LINEAR_STRUCT) return;
    facts->anything_stored_at = facts->time;
    bool is_static = base.type == LINEAR_INTERIOR && operand_is_constant(base);
    if (names_field(store))
        facts->field_stored_at[field_class(store)] = facts->time;
    else if (store->operation == IR_STORE && !is_static)
        facts->unknown_stored_at = facts->time;
}

static bool tests_for_null(const Instruction *instruction) {
    Operation operation = instruction->operation;
    return instruction->checks_null ||
           (operation >= IR_LOAD_ELEMENT && operation <= IR_CHECK_NULL && operation != IR_LENGTH) ||
           (operation >= IR_CALL_VIRTUAL && operation <= IR_FIND_VIRTUAL) || operation == IR_UNBOX;
}

static bool gives_not_null(const Facts *facts, const Instruction *instruction) {
    switch (instruction->operation) {
    case IR_NEW:
    case IR_NEW_ARRAY:
    case IR_ADDRESS:
    case IR_OFFSET:
    case IR_ELEMENT_ADDRESS:
    case IR_UNBOX:
    case IR_CAUGHT: return true;
    case IR_MOVE:
    case IR_CAST:
    case IR_INDEX: return facts_is_not_null(facts, instruction->operands[0]);
    default: return false;
    }
}

static void note_write(Facts *facts, Register reg, Instruction *definition, bool is_not_null) {
    RegisterFacts *known = &facts->registers[reg];
    known->definition = definition;
    known->written = now(facts);
    known->found_not_null = is_not_null ? now(facts) : (Moment){0};
    if (is_addressed(facts, reg)) facts->anything_stored_at = facts->time;
}

static void note_not_null(Facts *facts, Operand operand) {
    if (!facts_is_not_null(facts, operand)) facts->registers[operand.reg].found_not_null = now(facts);
}

void facts_record(Facts *facts, Instruction *instruction) {
    facts->time++;
    for (int i = 0; i < instruction->operand_count; i++)
        facts->registers[instruction->operands[i].reg].read_at = facts->time;
    if (tests_for_null(instruction)) note_not_null(facts, instruction->operands[0]);
    if (instruction->operation == IR_NEW || instruction->operation == IR_NEW_ARRAY)
        facts->collected_at = facts->time;
    else if (linear_effects(instruction) & EFFECT_CALLS)
        note_anything_may_happen(facts);
    if (is_store(instruction)) note_store(facts, instruction);
    if (is_worth_remembering(instruction))
        facts->precedents[precedent_index(instruction)] = (Precedent){instruction, now(facts)};
    Register target = instruction_target(instruction);
    if (target) note_write(facts, target, instruction->result ? instruction : NULL, gives_not_null(facts, instruction));
}

static void note_loop(Facts *facts, const Block *header) {
    note_anything_may_happen(facts);
    for (int i = header->index; i < header->loop_end; i++)
        INSTRUCTION_EACH (instruction, facts->method->blocks.items[i]) {
            Register target = instruction_target(instruction);
            if (target) note_write(facts, target, NULL, false);
        }
}

static void note_branch_taken(Facts *facts, const Block *source) {
    const Instruction *branch = source->last;
    if (branch->operation != IR_BRANCH) return;
    facts->outcomes[outcome_index(branch)] = (Outcome){branch, source->successors[0] == facts->block, now(facts)};
    if (branch->type != LINEAR_OBJECT || !operand_is_integer(branch->operands[1], 0)) return;
    if (source->successors[branch->condition == CONDITION_EQUAL] == facts->block)
        note_not_null(facts, branch->operands[0]);
}

void facts_enter_block(Facts *facts, Block *block) {
    facts->block = block;
    facts->time++;
    if (block->loop_end) note_loop(facts, block);
    if (block_is_handler(block))
        note_anything_may_happen(facts);
    else if (facts->predecessors[block->index].count == 1)
        note_branch_taken(facts, facts->predecessors[block->index].items[0]);
}

void facts_start(Facts *facts, LinearMethod *method) {
    const BlockList *predecessors = graph_predecessors(method);
    *facts = (Facts){.method = method,
                     .predecessors = predecessors,
                     .dominance = graph_dominance(method, predecessors),
                     .registers = ARENA_ARRAY(method->scratch, RegisterFacts, method->registers.count)};
    for (Register reg = 1; reg <= method->parameter_count; reg++) facts->registers[reg].write_count = 1;
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block) facts->registers[instruction_target(instruction)].write_count++;
}

// The variable takes over the temporary's past, and the copy counts as made now, which nothing since can tell.
void facts_note_swap(Facts *facts, Instruction *origin, Instruction *copy) {
    RegisterFacts *variable = &facts->registers[origin->result];
    const RegisterFacts *temporary = &facts->registers[copy->result];
    variable->definition = origin;
    variable->written = temporary->written;
    variable->found_not_null = temporary->found_not_null;
    if (is_addressed(facts, origin->result)) facts->anything_stored_at = facts->time + 1;
    facts_record(facts, copy);
}
