// Each register is followed back from its uses to its definitions, so the cost is the total length of the live
// ranges, in blocks, and not the number of blocks times the number of registers.
#include "compiler/linear/liveness.h"

#include "compiler/linear/graph.h"

typedef VECTOR(Register) RegisterList;

struct Liveness {
    const LinearMethod *method;
    RegisterList *live_in; // By block index.
    RegisterList escaped;  // Addressed registers whose `ref` cannot be followed.
    bool *has_escaped;     // By register.
    Register *pointees;    // By register: the addressed register that a `ref` in it may point at. These form no cycle.
    const Block **pinned_in; // By register: the block being walked, if its handlers need the register.
};

RegisterSet register_set_create(const LinearMethod *method) {
    int capacity = method->registers.count;
    return (RegisterSet){.items = ARENA_ARRAY(method->scratch, Register, capacity),
                         .places = ARENA_ARRAY(method->scratch, int, capacity)};
}

void register_set_add(RegisterSet *set, Register reg) {
    if (reg == NO_REGISTER || register_set_has(set, reg)) return;
    set->places[reg] = set->count;
    set->items[set->count++] = reg;
}

void register_set_remove(RegisterSet *set, Register reg) {
    if (!register_set_has(set, reg)) return;
    Register last = set->items[--set->count];
    set->items[set->places[reg]] = last;
    set->places[last] = set->places[reg];
}

// These return whether there is news that other instructions must hear of.

static bool escape(Liveness *liveness, Register reg) {
    bool is_news = reg && !liveness->has_escaped[reg];
    for (; reg && !liveness->has_escaped[reg]; reg = liveness->pointees[reg]) {
        liveness->has_escaped[reg] = true;
        VECTOR_PUSH(liveness->method->scratch, &liveness->escaped, reg);
    }
    return is_news;
}

static bool leads_to(const Liveness *liveness, Register start, Register end) {
    while (start && start != end) start = liveness->pointees[start];
    return start == end;
}

static bool point_at(Liveness *liveness, Register holder, Register pointee) {
    const RegisterInfo *info = linear_register(liveness->method, holder);
    bool can_point = info->type == LINEAR_INTERIOR || (info->type == LINEAR_STRUCT && info->table->is.is_ref_struct);
    Register known = liveness->pointees[holder];
    if (!can_point || holder == pointee || known == pointee) return false;
    if (known || liveness->has_escaped[holder] || leads_to(liveness, pointee, holder)) {
        bool is_news = escape(liveness, known);
        return escape(liveness, pointee) || is_news;
    }
    liveness->pointees[holder] = pointee;
    return true;
}

// By C#'s rules a `ref` to a local is only ever stored in a local: here, the one that `base` is, or leads to.
static bool store_reference(Liveness *liveness, Operand base, Register pointee) {
    Register holder = base.type == LINEAR_STRUCT ? base.reg : liveness->pointees[base.reg];
    return holder ? point_at(liveness, holder, pointee) : escape(liveness, pointee);
}

static bool pass_reference(Liveness *liveness, const Instruction *call, Register pointee) {
    bool changed = false;
    for (int i = 0; i < call->operand_count; i++) {
        Register holder =
            call->operands[i].type == LINEAR_INTERIOR ? liveness->pointees[call->operands[i].reg] : NO_REGISTER;
        changed |= point_at(liveness, holder, pointee);
    }
    return changed;
}

static bool follow_references(Liveness *liveness, const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    if (instruction->operation == IR_ADDRESS) return point_at(liveness, instruction->result, operands[0].reg);
    bool is_store = instruction->operation == IR_STORE;
    bool changed = false;
    for (int i = is_store; i < instruction->operand_count; i++) {
        Register pointee = liveness->pointees[operands[i].reg];
        if (!pointee) continue;
        if (instruction->keeps_references) changed |= pass_reference(liveness, instruction, pointee);
        changed |= is_store ? store_reference(liveness, operands[0], pointee)
                            : point_at(liveness, instruction->result, pointee);
    }
    return changed;
}

static void find_pointees(Liveness *liveness) {
    bool changed = false;
    VECTOR_EACH (info, liveness->method->registers) changed |= info.is_addressed;
    while (changed) {
        changed = false;
        VECTOR_EACH (block, liveness->method->blocks)
            INSTRUCTION_EACH (instruction, block) changed |= follow_references(liveness, instruction);
    }
}

// For one register, the blocks that write it, and those that read it before they do.
typedef struct Mention {
    struct Mention *earlier;
    Block *block;
} Mention;

typedef struct {
    Mention *writes, *reads;
} Mentions;

static void mention(Arena *arena, Mention **list, Block *block) {
    if (*list && (*list)->block == block) return;
    Mention *latest = ARENA_NEW(arena, Mention);
    *latest = (Mention){*list, block};
    *list = latest;
}

static void mention_read(Arena *arena, Mentions *mentions, Register reg, Block *block) {
    const Mention *write = mentions[reg].writes;
    if (!write || write->block != block) mention(arena, &mentions[reg].reads, block);
}

static Mentions *find_mentions(const Liveness *liveness) {
    const LinearMethod *method = liveness->method;
    Mentions *mentions = ARENA_ARRAY(method->scratch, Mentions, method->registers.count);
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block) {
            for (int i = 0; i < instruction->operand_count; i++)
                for (Register reg = instruction->operands[i].reg; reg; reg = liveness->pointees[reg])
                    mention_read(method->scratch, mentions, reg, block);
            if (instruction->result) mention(method->scratch, &mentions[instruction->result].writes, block);
        }
    return mentions;
}

typedef struct {
    Liveness *liveness;
    const BlockList *predecessors;
    Register *written; // By block index: the register being followed, if the block writes it.
    Block **pending;
    int pending_count;
} Search;

static void make_live_in(Search *search, Register reg, Block *block) {
    RegisterList *list = &search->liveness->live_in[block->index];
    if (list->count && VECTOR_LAST(*list) == reg) return;
    VECTOR_PUSH(search->liveness->method->scratch, list, reg);
    search->pending[search->pending_count++] = block;
}

static void follow_register(Search *search, Register reg, Mentions mentions) {
    for (const Mention *write = mentions.writes; write; write = write->earlier)
        search->written[write->block->index] = reg;
    for (const Mention *read = mentions.reads; read; read = read->earlier) make_live_in(search, reg, read->block);
    while (search->pending_count) {
        const Block *block = search->pending[--search->pending_count];
        // An exception may come before the write.
        bool passes_writes = block_is_handler(block);
        VECTOR_EACH (predecessor, search->predecessors[block->index])
            if (passes_writes || search->written[predecessor->index] != reg) make_live_in(search, reg, predecessor);
    }
}

Liveness *liveness_compute(const LinearMethod *method) {
    Arena *arena = method->scratch;
    int register_count = method->registers.count, block_count = method->blocks.count;
    Liveness *liveness = ARENA_NEW(arena, Liveness);
    *liveness = (Liveness){.method = method,
                           .live_in = ARENA_ARRAY(arena, RegisterList, block_count),
                           .has_escaped = ARENA_ARRAY(arena, bool, register_count),
                           .pointees = ARENA_ARRAY(arena, Register, register_count),
                           .pinned_in = ARENA_ARRAY(arena, const Block *, register_count)};
    find_pointees(liveness);
    const Mentions *mentions = find_mentions(liveness);
    Search search = {.liveness = liveness,
                     .predecessors = graph_predecessors(method),
                     .written = ARENA_ARRAY(arena, Register, block_count),
                     .pending = ARENA_ARRAY(arena, Block *, block_count)};
    for (Register reg = 1; reg < register_count; reg++)
        if (mentions[reg].reads && !liveness->has_escaped[reg]) follow_register(&search, reg, mentions[reg]);
    return liveness;
}

static void add_all(RegisterSet *set, RegisterList list) {
    VECTOR_EACH (reg, list) register_set_add(set, reg);
}

bool liveness_is_tied_to_frame(const Liveness *liveness, Register reg) {
    return liveness->has_escaped[reg] || liveness->pointees[reg];
}

void liveness_at_start(const Liveness *liveness, const Block *block, RegisterSet *live) {
    live->count = 0;
    add_all(live, liveness->escaped);
    add_all(live, liveness->live_in[block->index]);
}

void liveness_start_at_end(Liveness *liveness, const Block *block, RegisterSet *live) {
    live->count = 0;
    add_all(live, liveness->escaped);
    if (block->region)
        VECTOR_EACH (entry, block->region->entries) add_all(live, liveness->live_in[entry->index]);
    VECTOR_EACH (reg, *live) liveness->pinned_in[reg] = block;
    for (int i = 0; i < block->successor_count; i++) add_all(live, liveness->live_in[block->successors[i]->index]);
}

void liveness_step_back(Liveness *liveness, const Block *block, const Instruction *instruction, RegisterSet *live) {
    if (liveness->pinned_in[instruction->result] != block) register_set_remove(live, instruction->result);
    for (int i = 0; i < instruction->operand_count; i++)
        for (Register reg = instruction->operands[i].reg; reg; reg = liveness->pointees[reg])
            register_set_add(live, reg);
}
