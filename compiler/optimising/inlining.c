// Inlining copies a callee's template: its linear form, already optimised and with its own callees inlined. Making a
// template means parsing and binding the method, so the length of its source is looked at first.
#include "compiler/optimising/passes.h"

enum {
    // The most instructions that a callee may have. Each reason to think that inlining will pay allows more.
    CALL_SIZE = 3,
    COLD_SIZE = 20,
    WARM_SIZE = 40,
    LOCAL_STRUCT_SIZE = 64,
    REQUESTED_SIZE = 120,

    CHARACTERS_PER_INSTRUCTION = 24, // Generous, since names are long and bodies hold comments.
    MOST_GROWTH = 2000, // In instructions, for each round. Past it, only what is as small as a call goes in.
    MOST_DEPTH = 8,
};

typedef struct {
    const LinearMethod *body; // NULL if it cannot be inlined, or is still being made.
    int size;
} Template;

static void measure(Template *template, const LinearMethod *body) {
    bool returns = false;
    VECTOR_EACH (block, body->blocks) {
        returns |= block->last->operation == IR_RETURN;
        INSTRUCTION_EACH (instruction, block)
            template->size += instruction->operation != IR_JUMP && instruction->operation != IR_RETURN;
    }
    if (returns && !body->regions.count) template->body = body;
}

static const Template *template_of(Optimiser *optimiser, Method *method, Arena *scratch) {
    Template *template = map_get(&optimiser->templates, method, NULL);
    if (template || optimiser->depth == MOST_DEPTH) return template;
    template = ARENA_NEW(optimiser->arena, Template);
    map_put(optimiser->arena, &optimiser->templates, method, NULL, template);

    LinearMethod *body = linear_create(optimiser->arena, scratch, method);
    if (!optimiser->host.build(optimiser->host.context, body)) return template;
    optimiser->depth++;
    optimise_body(optimiser, body);
    optimiser->depth--;
    measure(template, body);
    return template;
}

typedef struct {
    Optimiser *optimiser;
    LinearMethod *method;
    Register *pointees;    // By register: the one whose address it is given.
    bool *is_used_in_loop; // By register.
    int growth;
} Inliner;

// While a callee is given the address of a local, that local can be neither split nor reasoned about.
static bool passes_local_address(const Inliner *inliner, const Instruction *call) {
    for (int i = 0; i < call->operand_count; i++)
        if (inliner->pointees[call->operands[i].reg]) return true;
    return false;
}

static bool shares_local_with_loop(const Inliner *inliner, const Instruction *call) {
    for (int i = 0; i < call->operand_count; i++)
        if (inliner->is_used_in_loop[inliner->pointees[call->operands[i].reg]]) return true;
    return false;
}

// Until a method has proved hot only its loops count, and the calls around them that would keep their locals in memory.
static int size_allowed(const Inliner *inliner, const Block *block, const Instruction *call, InliningHint hint) {
    if (hint.is_forbidden || block->last->operation == IR_THROW) return 0;
    if (inliner->growth > MOST_GROWTH) return CALL_SIZE;
    if (!block->loop_depth && inliner->method->is_provisional)
        return shares_local_with_loop(inliner, call) ? COLD_SIZE : 0;
    if (hint.is_requested) return REQUESTED_SIZE;
    return passes_local_address(inliner, call) ? LOCAL_STRUCT_SIZE : WARM_SIZE;
}

static bool lies_within(const Instruction *instruction, const Method *method) {
    int depth = 0;
    for (const InlinedCall *call = instruction->inlined; call; call = call->caller)
        if (call->method == method || ++depth == MOST_DEPTH) return true;
    return false;
}

static const Template *choose_template(Inliner *inliner, const Block *block, const Instruction *call) {
    if (call->operation != IR_CALL || call->method->native || lies_within(call, call->method)) return NULL;
    const OptimiserHost *host = &inliner->optimiser->host;
    InliningHint hint = host->hint(host->context, call->method);
    int allowed = size_allowed(inliner, block, call, hint);
    if (hint.source_size >= allowed * CHARACTERS_PER_INSTRUCTION) return NULL;
    const Template *template = template_of(inliner->optimiser, call->method, inliner->method->scratch);
    return template && template->body && template->size <= allowed ? template : NULL;
}

typedef struct {
    LinearMethod *method;
    const LinearMethod *body;
    const Instruction *call;
    Register *registers; // By the body's.
    Block **blocks;      // Likewise.
    Block *after;
    Map calls; // The body's InlinedCalls -> their copies
    const InlinedCall *site;
} Copy;

static Register copy_register(Copy *copy, Register reg) {
    if (reg && !copy->registers[reg]) {
        VECTOR_PUSH(copy->method->arena, &copy->method->registers, *linear_register(copy->body, reg));
        VECTOR_LAST(copy->method->registers).name = NULL;
        copy->registers[reg] = copy->method->registers.count - 1;
    }
    return copy->registers[reg];
}

static const InlinedCall *copy_inlined_call(Copy *copy, const InlinedCall *original) {
    if (!original) return copy->site;
    InlinedCall *call = map_get(&copy->calls, original, NULL);
    if (call) return call;
    call = ARENA_NEW(copy->method->arena, InlinedCall);
    *call = (InlinedCall){copy_inlined_call(copy, original->caller), original->method, original->position};
    map_put(copy->method->scratch, &copy->calls, original, NULL, call);
    return call;
}

static void insert_move(Copy *copy, Block *block, Instruction *next, Register target, Operand value) {
    Instruction move = instruction_at(copy->call, IR_MOVE, target);
    move.type = value.type;
    move.table = linear_register(copy->method, target)->table;
    block_insert(copy->method, block, next, move, OPERANDS(value));
}

static void copy_block(Copy *copy, const Block *original) {
    Block *block = copy->blocks[original->index];
    block_place(copy->method, block);
    INSTRUCTION_EACH (model, original) {
        Instruction *instruction =
            block_insert(copy->method, block, NULL, *model, model->operands, model->operand_count);
        instruction->result = copy_register(copy, model->result);
        instruction->inlined = copy_inlined_call(copy, model->inlined);
        for (int i = 0; i < model->operand_count; i++)
            instruction->operands[i].reg = copy_register(copy, model->operands[i].reg);
    }
    if (block->last->operation == IR_RETURN) {
        if (copy->call->result) insert_move(copy, block, block->last, copy->call->result, block->last->operands[0]);
        block_set_successors(copy->method, block, &copy->after, 1);
        block_end_with_jump(block, copy->after);
        return;
    }
    block_set_successors(copy->method, block, original->successors, original->successor_count);
    for (int i = 0; i < block->successor_count; i++) block->successors[i] = copy->blocks[block->successors[i]->index];
}

// Moves what follows the call into a new block, and leaves the call out.
static Block *split_at(LinearMethod *method, Block *block, Instruction *call) {
    Block *after = block_create(method, NULL);
    *after = *block;
    after->first = call->next;
    after->first->previous = NULL;
    call->next = NULL;
    block_remove(block, call);
    return after;
}

// Returns the block that has the rest of the caller's.
static Block *inline_call(LinearMethod *method, Block *block, Instruction *call, const LinearMethod *body) {
    method->is_constructor |= body->is_constructor && graph_has_loop(body);
    InlinedCall site = {call->inlined, call->method, call->position};
    Copy copy = {.method = method,
                 .body = body,
                 .call = call,
                 .registers = ARENA_ARRAY(method->scratch, Register, body->registers.count),
                 .blocks = ARENA_ARRAY(method->scratch, Block *, body->blocks.count),
                 .after = split_at(method, block, call),
                 .site = arena_copy(method->arena, &site, sizeof site)};
    for (int i = 0; i < body->blocks.count; i++) copy.blocks[i] = block_create(method, block->region);
    for (int i = 0; i < call->operand_count; i++)
        insert_move(&copy, block, NULL, copy_register(&copy, i + 1), call->operands[i]);
    block_insert(method, block, NULL, instruction_at(call, IR_JUMP, NO_REGISTER), NO_OPERANDS);
    block_set_successors(method, block, copy.blocks, 1);
    VECTOR_EACH (original, body->blocks) copy_block(&copy, original);
    block_place(method, copy.after);
    return copy.after;
}

static bool inline_in_block(Inliner *inliner, Block *block) {
    bool changed = false;
    block_place(inliner->method, block);
    for (Instruction *instruction = block->first, *next = NULL; instruction; instruction = next) {
        next = instruction->next;
        const Template *template = choose_template(inliner, block, instruction);
        if (!template) continue;
        block = inline_call(inliner->method, block, instruction, template->body);
        if (template->size > CALL_SIZE) inliner->growth += template->size;
        changed = true;
    }
    return changed;
}

// This outlasts the making of templates, and so cannot use the scratch arena.
static void survey_locals(Inliner *inliner) {
    const LinearMethod *method = inliner->method;
    inliner->pointees = ARENA_ARRAY(method->arena, Register, method->registers.count);
    inliner->is_used_in_loop = ARENA_ARRAY(method->arena, bool, method->registers.count);
    VECTOR_EACH (block, method->blocks)
        INSTRUCTION_EACH (instruction, block) {
            if (instruction->operation == IR_ADDRESS)
                inliner->pointees[instruction->result] = instruction->operands[0].reg;
            for (int i = 0; block->loop_depth && i < instruction->operand_count; i++)
                inliner->is_used_in_loop[instruction->operands[i].reg] = !operand_is_constant(instruction->operands[i]);
        }
}

bool inline_calls(Optimiser *optimiser, LinearMethod *method) {
    Inliner inliner = {.optimiser = optimiser, .method = method};
    survey_locals(&inliner);
    size_t size = sizeof(Block *) * (size_t)method->blocks.count;
    BlockList blocks = {(Block **)arena_copy(method->arena, (const void *)method->blocks.items, size),
                        method->blocks.count};
    method->blocks.count = 0;
    bool changed = false;
    VECTOR_EACH (block, blocks) changed |= inline_in_block(&inliner, block);
    if (!changed) return false;
    graph_order_blocks(method);
    simplify_jumps(method);
    return true;
}
