// Moves work that is the same on every round of a loop to just before the loop. Only what cannot throw is moved, so
// it does not matter if the loop then makes no round at all.
#include "compiler/optimising/passes.h"

typedef struct {
    int write_count;
    int last_read_in;        // A block index.
    const Block *changed_in; // The header of the loop being looked at, if that writes the register.
    bool is_indexed;         // It is the array or the string of some element access.
    bool is_compared;
} Usage;

typedef struct {
    LinearMethod *method;
    const BlockList *predecessors;
    const Dominance *dominance;
    Usage *usages;

    const Block *header, *latch;
    Block *before;
    bool has_calls, has_initialiser, stores_anywhere;
    VECTOR(const Instruction *) stores; // Of references, to fields and statics.
} Loop;

// Past this, comparing each load with each store would no longer be linear.
enum { MOST_STORES = 16 };

static void survey_method(Loop *loop) {
    for (Register reg = 1; reg <= loop->method->parameter_count; reg++) loop->usages[reg].write_count++;
    VECTOR_EACH (block, loop->method->blocks)
        INSTRUCTION_EACH (instruction, block) {
            Operation operation = instruction->operation;
            loop->usages[instruction_target(instruction)].write_count++;
            for (int i = 0; i < instruction->operand_count; i++) {
                Usage *usage = &loop->usages[instruction->operands[i].reg];
                usage->last_read_in = block->index;
                usage->is_indexed |= i == 0 && operation >= IR_LOAD_ELEMENT && operation <= IR_LENGTH;
                usage->is_compared |= operation == IR_BRANCH || operation == IR_COMPARE;
            }
        }
}

static void survey_store(Loop *loop, const Instruction *store) {
    Operand base = store->operands[0];
    if (base.type == LINEAR_STRUCT || store->type < LINEAR_OBJECT) return;
    bool is_named = store->type == LINEAR_OBJECT && (base.type == LINEAR_OBJECT || operand_is_constant(base));
    if (is_named && loop->stores.count < MOST_STORES)
        VECTOR_PUSH(loop->method->scratch, &loop->stores, store);
    else
        loop->stores_anywhere = true;
}

// Fails unless the loop has one way in, by a jump.
static bool survey_loop(Loop *loop, const Block *header) {
    BlockList entrances = loop->predecessors[header->index];
    *loop = (Loop){.method = loop->method,
                   .predecessors = loop->predecessors,
                   .dominance = loop->dominance,
                   .usages = loop->usages,
                   .header = header,
                   .latch = VECTOR_LAST(entrances),
                   .before = entrances.items[0]};
    if (block_is_handler(header) || entrances.items[1]->index < header->index ||
        loop->before->last->operation != IR_JUMP)
        return false;
    for (int i = header->index; i < header->loop_end; i++) {
        const Block *block = loop->method->blocks.items[i];
        if (!graph_dominates(loop->dominance, header, block) && !block_is_handler(block)) return false;
        // What leads only out of the method cannot affect a later round.
        bool goes_on = block->successor_count || block->region;
        INSTRUCTION_EACH (instruction, block) {
            loop->usages[instruction_target(instruction)].changed_in = header;
            if (!goes_on) continue;
            loop->has_calls |= (linear_effects(instruction) & EFFECT_CALLS) != 0;
            loop->has_initialiser |= instruction->operation == IR_INITIALISE;
            if (instruction->operation == IR_STORE) survey_store(loop, instruction);
        }
    }
    return true;
}

static bool may_be_same_place(const Instruction *load, const Instruction *store) {
    Operand from = load->operands[0], to = store->operands[0];
    return load->offset == store->offset && from.type == to.type &&
           (from.type == LINEAR_OBJECT || from.pointer == to.pointer);
}

// Only arrays and strings are worth it, since a back end folds most other loads into their users. A reference that is
// compared is left too, as the loop may be waiting for another thread to set it.
static bool is_invariant_load(const Loop *loop, const Instruction *load) {
    Operand base = load->operands[0];
    const Usage *usage = &loop->usages[load->result];
    bool is_safe = operand_is_constant(base)
                       ? base.pointer != NULL
                       : base.type == LINEAR_OBJECT && linear_register(loop->method, base.reg)->is_never_null;
    if (!is_safe || load->is_raw || !usage->is_indexed || usage->is_compared || loop->stores_anywhere) return false;
    if (load->is_read_only && !loop->method->is_constructor ? loop->has_initialiser : loop->has_calls) return false;
    VECTOR_EACH (store, loop->stores)
        if (may_be_same_place(load, store)) return false;
    return true;
}

static bool is_invariant(const Loop *loop, const Instruction *instruction) {
    const Usage *result = &loop->usages[instruction->result];
    if (!instruction->result || result->write_count > 1 || result->last_read_in >= loop->header->loop_end ||
        linear_register(loop->method, instruction->result)->is_addressed)
        return false;
    for (int i = 0; i < instruction->operand_count; i++) {
        Register reg = instruction->operands[i].reg;
        if (reg && (loop->usages[reg].changed_in == loop->header || linear_register(loop->method, reg)->is_addressed))
            return false;
    }
    Operation operation = instruction->operation;
    if (operation == IR_LOAD) return is_invariant_load(loop, instruction);
    return operation >= IR_ADD && operation <= IR_REINTERPRET && operation != IR_COMPARE &&
           !linear_effects(instruction);
}

static void hoist_from_loop(Loop *loop) {
    for (int i = loop->header->index; i < loop->header->loop_end; i++) {
        Block *block = loop->method->blocks.items[i];
        if (!graph_dominates(loop->dominance, block, loop->latch)) continue;
        INSTRUCTION_EACH (instruction, block) {
            if (!is_invariant(loop, instruction)) continue;
            block_remove(block, instruction);
            block_insert(loop->method, loop->before, loop->before->last, *instruction, instruction->operands,
                         instruction->operand_count);
            loop->usages[instruction->result].changed_in = NULL;
        }
    }
}

// Inner loops come first, so that work can move out through several.
void hoist_invariants(LinearMethod *method) {
    if (!graph_has_loop(method)) return;
    Loop loop = {.method = method,
                 .predecessors = graph_predecessors(method),
                 .usages = ARENA_ARRAY(method->scratch, Usage, method->registers.count)};
    loop.dominance = graph_dominance(method, loop.predecessors);
    survey_method(&loop);
    for (int i = method->blocks.count - 1; i > 0; i--)
        if (method->blocks.items[i]->loop_end && survey_loop(&loop, method->blocks.items[i])) hoist_from_loop(&loop);
}
