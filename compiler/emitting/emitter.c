// The walk that selects steps and notes what is live; selection.h has the plan.
#include "compiler/emitting/selection.h"

#include <limits.h>

static void note_mention(Emitter *emitter, Register reg, const Block *block, Instruction *instruction) {
    Variable *variable = &emitter->variables[reg];
    if (!variable->first) {
        variable->first = instruction;
        variable->home = block;
    }
    variable->last = instruction;
    variable->is_shared |= variable->home != block;
}

static void survey_registers(Emitter *emitter) {
    const LinearMethod *linear = emitter->linear;
    for (Register reg = 1; reg < linear->registers.count; reg++) {
        bool is_parameter = reg <= linear->parameter_count;
        emitter->variables[reg] = (Variable){.definitions = is_parameter,
                                             .is_shared = is_parameter,
                                             .start = is_parameter ? INT_MIN : INT_MAX,
                                             .end = INT_MIN};
    }
    VECTOR_EACH (block, linear->blocks) {
        INSTRUCTION_EACH (instruction, block) {
            for (int i = 0; i < instruction->operand_count; i++) {
                note_mention(emitter, instruction->operands[i].reg, block, instruction);
                emitter->variables[instruction->operands[i].reg].uses++;
            }
            note_mention(emitter, instruction->result, block, instruction);
            emitter->variables[instruction->result].definitions++;
            if (instruction->operation == IR_STORE) emitter->variables[instruction->operands[0].reg].field_stores++;
        }
    }
}

static bool is_written_once(const Emitter *emitter, Register reg) {
    return emitter->variables[reg].definitions == 1 && !register_is_addressed(emitter, reg);
}

// No register is read before it is written, so the struct cannot be written again while such a view of it is live.
static void find_views(Emitter *emitter) {
    for (Register reg = 1; reg < emitter->linear->registers.count; reg++) {
        Variable *view = &emitter->variables[reg];
        const Instruction *load = view->first;
        if (!load || load->result != reg || !reads_whole_slot(load) || !is_written_once(emitter, reg)) continue;
        Register whole = load->operands[0].reg;
        if (!is_written_once(emitter, whole) || emitter->variables[whole].field_stores) continue;
        view->is_view = emitter->variables[whole].is_shared = true;
        view->borrowed = (Place){whole, load->offset};
    }
}

static void survey_regions(Emitter *emitter) {
    VECTOR_EACH (region, emitter->linear->regions) {
        emitter->plans[region->handler->index].needs_roots = true;
        if (region->kind == REGION_FINALLY) emitter->variables[region->handler->first->result].is_unwinding = true;
        if (region->kind != REGION_FILTER) continue;
        emitter->plans[region->filter->index].needs_roots = true;
        emitter->has_filters = true;
    }
}

// Blocks that only throw go last, so that the usual path falls through its checks.
static void order_blocks(Emitter *emitter) {
    const LinearMethod *linear = emitter->linear;
    for (int i = linear->blocks.count - 1; i > 0; i--) {
        const Block *block = linear->blocks.items[i];
        bool only_throws = block->last->operation != IR_RETURN;
        for (int j = 0; j < block->successor_count; j++)
            only_throws &= emitter->plans[block->successors[j]->index].only_throws;
        emitter->plans[i].only_throws = only_throws;
    }
    BlockPlan *last = emitter->plans;
    for (int throwing = 0; throwing <= 1; throwing++) {
        for (int i = 1; i < linear->blocks.count; i++) {
            if (emitter->plans[i].only_throws != throwing) continue;
            last->next = linear->blocks.items[i];
            last = &emitter->plans[i];
        }
    }
}

static void extend_life(Emitter *emitter, Register reg, int time) {
    Variable *variable = &emitter->variables[reg];
    if (variable->borrowed.reg > 0) variable = &emitter->variables[variable->borrowed.reg];
    if (time < variable->start) variable->start = time;
    if (time > variable->end) variable->end = time;
}

// Operands are read at `time` and the result is written just after, so it may take the slot of one that dies.
static void note_lives(Emitter *emitter, const Instruction *instruction, int time) {
    for (int i = 0; i < instruction->operand_count; i++) extend_life(emitter, instruction->operands[i].reg, time);
    extend_life(emitter, instruction->result, time + 1);
}

static Roots *roots_of(Emitter *emitter, const RegisterSet *live, const RegisterSet *except) {
    Roots *roots = ARENA_NEW(emitter->arena, Roots);
    VECTOR_EACH (reg, *live) {
        if (!register_has_references(emitter, reg) || (except && register_set_has(except, reg))) continue;
        VECTOR_PUSH(emitter->arena, roots, (Root){reg, place_of(reg)});
    }
    return roots;
}

// Keeping an argument alive is the callee's business. These are the ones that the caller is done with.
static void find_spent_operands(const Emitter *emitter, const RegisterSet *live_after, RegisterSet *spent) {
    const Instruction *instruction = emitter->instruction;
    spent->count = 0;
    for (int i = 0; i < instruction->operand_count; i++) {
        Register reg = instruction->operands[i].reg;
        if (!reg || linear_register(emitter->linear, reg)->is_addressed) continue;
        // A handler may need the old value of the register that takes the result.
        bool is_replaced = reg == instruction->result && !emitter->block->region;
        if (is_replaced || !register_set_has(live_after, reg)) register_set_add(spent, reg);
    }
}

static bool is_safepoint(const Instruction *instruction) {
    unsigned effects = linear_effects(instruction);
    return (effects & EFFECT_CALLS) && !(effects & EFFECT_ENDS_BLOCK);
}

static void retire_pending_arguments(Emitter *emitter, const Instruction *instruction) {
    if (emitter->variables[instruction->result].first == instruction)
        emitter->variables[instruction->result].first = NULL;
    while (emitter->pending.count && !emitter->variables[VECTOR_LAST(emitter->pending).reg].first)
        emitter->pending.count--;
}

typedef struct {
    RegisterSet live, spent;
    int time; // Counts down, by two for each instruction.
} Walk;

static void step_back(Emitter *emitter, Walk *walk, const Instruction *instruction) {
    int known = walk->live.count - register_set_has(&walk->live, instruction->result);
    liveness_step_back(emitter->linear->liveness, emitter->block, instruction, &walk->live);
    note_lives(emitter, instruction, walk->time);
    // Using a `ref` brings to life the registers that it may point at, and they must outlast the result.
    for (int i = known > 0 ? known : 0; i < walk->live.count; i++)
        if (linear_register(emitter->linear, walk->live.items[i])->is_addressed)
            extend_life(emitter, walk->live.items[i], walk->time + 1);
}

// Returns the instruction before those that it has dealt with.
static Instruction *select_group(Emitter *emitter, Walk *walk, Instruction *instruction) {
    emitter->instruction = emitter->group = instruction;
    emitter->source = instruction;
    emitter->steps.count = emitter->scratch_used = 0;
    retire_pending_arguments(emitter, instruction);
    select_instruction(emitter, instruction);

    walk->time -= 2;
    find_spent_operands(emitter, &walk->live, &walk->spent);
    step_back(emitter, walk, instruction);
    if (is_safepoint(instruction)) {
        Roots *roots = roots_of(emitter, &walk->live, &walk->spent);
        add_native_roots(emitter, roots);
        VECTOR_LAST(emitter->steps).roots = roots;
    }
    while (instruction != emitter->group) {
        instruction = instruction->previous;
        retire_pending_arguments(emitter, instruction);
        step_back(emitter, walk, instruction);
    }

    Steps *steps = &emitter->plans[emitter->block->index].steps;
    for (int i = emitter->steps.count - 1; i >= 0; i--) {
        emitter->steps.items[i].source = emitter->source;
        VECTOR_PUSH(emitter->arena, steps, emitter->steps.items[i]);
    }
    return instruction->previous;
}

static void select_block(Emitter *emitter, Walk *walk, Block *block) {
    emitter->block = block;
    emitter->pending.count = 0;
    for (int i = 0; i < block->successor_count; i++)
        if (block->successors[i]->index <= block->index) emitter->plans[block->successors[i]->index].needs_roots = true;

    liveness_start_at_end(emitter->linear->liveness, block, &walk->live);
    VECTOR_EACH (reg, walk->live) extend_life(emitter, reg, walk->time - 1);
    for (Instruction *instruction = block->last; instruction;) instruction = select_group(emitter, walk, instruction);
    VECTOR_EACH (reg, walk->live) extend_life(emitter, reg, walk->time);

    BlockPlan *plan = &emitter->plans[block->index];
    if (plan->needs_roots || block->index == 0) plan->roots = roots_of(emitter, &walk->live, NULL);
}

void emit_method(Vm *vm, LinearMethod *linear) {
    Emitter emitter = {.vm = vm,
                       .linear = linear,
                       .arena = linear->arena,
                       .variables = ARENA_ARRAY(linear->arena, Variable, linear->registers.count + 1),
                       .plans = ARENA_ARRAY(linear->arena, BlockPlan, linear->blocks.count)};
    survey_registers(&emitter);
    survey_regions(&emitter);
    find_views(&emitter);
    order_blocks(&emitter);

    Walk walk = {.live = register_set_create(linear), .spent = register_set_create(linear)};
    for (int i = linear->blocks.count - 1; i >= 0; i--) select_block(&emitter, &walk, linear->blocks.items[i]);
    allocate_slots(&emitter);
    encode_method(&emitter);
}
