// Passes over the edges between blocks.
#include "compiler/linear/fold.h"
#include "compiler/optimising/passes.h"

// How many instructions may be copied, besides the last, to save a jump.
enum { LOOP_TEST_SIZE = 8, TAIL_SIZE = 2 };

// Where an edge really leads, if its target only jumps, or only repeats the test that chose the edge; or NULL.
static Block *destination_of(const Block *block, int edge) {
    const Block *target = block->successors[edge];
    if (target->first->operation == IR_JUMP) return target->successors[0];
    bool holds = false;
    bool is_settled = block->last->operation == IR_BRANCH && target->first->operation == IR_BRANCH &&
                      !target->loop_end && fold_repeated_branch(block->last, edge == 0, target->first, &holds);
    return is_settled ? target->successors[!holds] : NULL;
}

// Only jumps forwards are skipped, which keeps an empty endless loop. Later blocks have been done already, so one
// step is enough.
static bool skip_empty_successors(Block *block) {
    bool changed = false;
    for (int i = 0; i < block->successor_count; i++) {
        Block *destination = block->successors[i]->index > block->index ? destination_of(block, i) : NULL;
        if (!destination) continue;
        block->successors[i] = destination;
        changed = true;
    }
    if (block->last->operation == IR_BRANCH && block->successors[0] == block->successors[1])
        block_end_with_jump(block, block->successors[0]);
    return changed;
}

static bool can_move_into(const Block *block, const Block *source) {
    return source->region == block->region || !block_can_throw(source);
}

static void append_block(Block *block, Block *next) {
    block_remove(block, block->last);
    next->first->previous = block->last;
    *(block->last ? &block->last->next : &block->first) = next->first;
    block->last = next->last;
    block->successors = next->successors;
    block->successor_count = next->successor_count;
    next->predecessor_count = 0;
}

static bool join_successors(Block *block) {
    bool changed = false;
    while (block->predecessor_count && block->last->operation == IR_JUMP) {
        Block *next = block->successors[0];
        if (next->predecessor_count != 1 || !can_move_into(block, next)) break;
        append_block(block, next);
        changed = true;
    }
    return changed;
}

static Region *skip_idle_regions(Region *region) {
    while (region && region->kind == REGION_FINALLY && region->handler->first->next->operation == IR_RESUME)
        region = region->parent;
    return region;
}

static bool drop_idle_regions(LinearMethod *method) {
    bool changed = false;
    VECTOR_EACH (region, method->regions) {
        changed |= skip_idle_regions(region) != region;
        region->parent = skip_idle_regions(region->parent);
    }
    if (changed)
        VECTOR_EACH (block, method->blocks) block->region = skip_idle_regions(block->region);
    return changed;
}

static void copy_tail(LinearMethod *method, Block *block) {
    const Block *tail = block->successors[0];
    block_remove(block, block->last);
    INSTRUCTION_EACH (instruction, tail)
        block_insert(method, block, NULL, *instruction, instruction->operands, instruction->operand_count);
    block_set_successors(method, block, tail->successors, tail->successor_count);
}

// A block that sets a flag and jumps to a test of it, as an inlined `return true` does, can go straight to the outcome.
static bool decides_next_branch(const Block *block) {
    if (block->last->operation != IR_JUMP) return false;
    const Instruction *test = block->successors[0]->first, *setter = block->last->previous;
    return test->operation == IR_BRANCH && !block->successors[0]->loop_end && setter && setter->operation == IR_MOVE &&
           operand_is_constant(setter->operands[0]) && setter->result == test->operands[0].reg &&
           operand_is_constant(test->operands[1]);
}

bool simplify_jumps(LinearMethod *method) {
    bool is_reshaped = drop_idle_regions(method), has_threaded = false;
    for (int i = method->blocks.count - 1; i >= 0; i--) {
        Block *block = method->blocks.items[i];
        is_reshaped |= skip_empty_successors(block);
        if (!decides_next_branch(block)) continue;
        copy_tail(method, block);
        has_threaded = true;
    }
    if (is_reshaped || has_threaded) graph_order_blocks(method);

    bool has_joined = false;
    VECTOR_EACH (block, method->blocks) has_joined |= join_successors(block);
    if (has_joined) graph_order_blocks(method);
    return has_threaded || is_reshaped;
}

static bool is_worth_copying(const Block *block, const Block *tail) {
    bool closes_loop = tail->index <= block->index;
    if (tail == block || (tail->loop_end && !closes_loop) || !can_move_into(block, tail)) return false;
    int room = closes_loop ? LOOP_TEST_SIZE : TAIL_SIZE;
    for (const Instruction *instruction = tail->first; instruction != tail->last; instruction = instruction->next)
        if (--room < 0) return false;
    return tail->last->operation == IR_BRANCH || tail->last->operation == IR_RETURN;
}

// By register: whether its value ever passes from one block to another.
static const bool *find_shared_registers(const LinearMethod *method) {
    bool *is_shared = ARENA_ARRAY(method->scratch, bool, method->registers.count);
    const Block **written_in = ARENA_ARRAY(method->scratch, const Block *, method->registers.count);
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block) {
            for (int i = 0; i < instruction->operand_count; i++)
                is_shared[instruction->operands[i].reg] |= written_in[instruction->operands[i].reg] != block;
            written_in[instruction->result] = block;
        }
    return is_shared;
}

// A back end can fold a temporary into its user only if it is written once, so a copy needs registers of its own.
static void rename_result(LinearMethod *method, Instruction *definition) {
    Register old = definition->result;
    VECTOR_PUSH(method->arena, &method->registers, *linear_register(method, old));
    definition->result = method->registers.count - 1;
    for (Instruction *reader = definition->next; reader; reader = reader->next) {
        for (int i = 0; i < reader->operand_count; i++)
            if (reader->operands[i].reg == old) reader->operands[i].reg = definition->result;
        if (reader->result == old) break;
    }
}

// From last to first, so that a block which has gained a loop's test can in its turn be copied.
bool duplicate_tails(LinearMethod *method) {
    const bool *is_shared = find_shared_registers(method);
    Register first_new = method->registers.count;
    bool changed = false;
    for (int i = method->blocks.count - 1; i >= 0; i--) {
        Block *block = method->blocks.items[i];
        if (block->last->operation != IR_JUMP || !is_worth_copying(block, block->successors[0])) continue;
        const Instruction *last_own = block->last->previous;
        copy_tail(method, block);
        for (Instruction *copy = last_own ? last_own->next : block->first; copy; copy = copy->next) {
            Register reg = copy->result;
            if (reg >= first_new || (reg && !is_shared[reg] && !linear_register(method, reg)->is_addressed))
                rename_result(method, copy);
        }
        changed = true;
    }
    if (changed) graph_order_blocks(method);
    return changed;
}
