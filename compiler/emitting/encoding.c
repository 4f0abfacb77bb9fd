// Turns the steps into bytecode, now that offsets are known, and writes the tables that go with it.
//
//   +----------------+-------------+------------------+-------+
//   | about to begin | CHECK_STACK | blocks, in order | POLLs |
//   +----------------+-------------+------------------+-------+
#include "base/map.h"
#include "compiler/emitting/selection.h"

typedef struct {
    Opcode opcode;
    Bytecode bytecode;
    const Step *step;
    const Block *block;
} Encoded;

typedef struct {
    Emitter *emitter;
    Arena *lasting;
    VECTOR(Encoded) encoded;
    int *block_starts;
    int poll_count;

    Code *code;
    Bytecode *next_poll;
    VECTOR(ReferenceOffset) references;
    VECTOR(NamedSlot) names;
    const StackMap *last_map;
    Map inlined_frames;
} Encoder;

// ---- Laying the code out ----

static Bytecode resolve(const Emitter *emitter, const Step *step) {
    Bytecode bytecode = {.a = place_offset(emitter, step->a), .b = place_offset(emitter, step->b), .x = step->x};
    bytecode.c = place_offset(emitter, step->c);
    bytecode.d = place_offset(emitter, step->d);
    if (step->y.value.u64) bytecode.y = step->y;
    return bytecode;
}

static bool is_call(Opcode opcode) { return opcode >= OP_CALL && opcode <= OP_CALL_NATIVE; }

// A move rides along with the move or the call after it.
static bool merge_with_move(Encoded *move, Encoded next) {
    if (move->opcode != OP_MOVE) return false;
    if (next.opcode == OP_MOVE) {
        move->opcode = OP_MOVE_TWO;
        move->bytecode.c = next.bytecode.a;
        move->bytecode.d = next.bytecode.b;
    } else if (is_call(next.opcode)) {
        next.opcode++;
        next.bytecode.c = move->bytecode.a;
        next.bytecode.d = move->bytecode.b;
        *move = next;
    } else {
        return false;
    }
    return true;
}

// Threads switch only in the script's own loops, with the exception that `has_polls` marks.
static bool needs_poll(const Encoder *encoder, const Block *from, const Block *to) {
    const InlinedCall *inlined = from->last->inlined;
    const Method *method = inlined ? inlined->method : encoder->emitter->linear->method;
    return to->index <= from->index && (!method->is_library || method->has_polls);
}

static void lay_out_block(Encoder *encoder, const Block *block) {
    const Emitter *emitter = encoder->emitter;
    const Steps *steps = &emitter->plans[block->index].steps;
    int start = encoder->block_starts[block->index] = encoder->encoded.count;
    for (int i = steps->count - 1; i >= 0; i--) {
        const Step *step = &steps->items[i];
        Encoded next = {step->opcode, resolve(emitter, step), step, block};
        if ((next.opcode == OP_MOVE || next.opcode == OP_MOVE_BLOCK) && next.bytecode.a == next.bytecode.b) continue;
        if (encoder->encoded.count > start && merge_with_move(&VECTOR_LAST(encoder->encoded), next)) continue;
        VECTOR_PUSH(emitter->arena, &encoder->encoded, next);
    }
    for (int i = 0; i < block->successor_count; i++)
        encoder->poll_count += needs_poll(encoder, block, block->successors[i]);
}

// ---- Tables ----

static void add_root(Encoder *encoder, Root root) {
    const Emitter *emitter = encoder->emitter;
    const RegisterInfo *info = linear_register(emitter->linear, root.reg);
    uint32_t offset = place_offset(emitter, root.place);
    const MethodTable *table = info->type == LINEAR_STRUCT ? info->table : NULL;
    if (info->name) VECTOR_PUSH(emitter->arena, &encoder->names, (NamedSlot){info->name, table, offset});
    if (!table) {
        VECTOR_PUSH(emitter->arena, &encoder->references, (ReferenceOffset){offset, info->type == LINEAR_INTERIOR});
        return;
    }
    for (int i = 0; i < table->reference_count; i++) {
        ReferenceOffset reference = table->references[i];
        reference.offset += offset;
        VECTOR_PUSH(emitter->arena, &encoder->references, reference);
    }
}

// Covers the roots among the registers up to `last`. Neighbouring safepoints mostly have the same map, and share it.
static const StackMap *stack_map(Encoder *encoder, const Roots *roots, Register last) {
    encoder->references.count = encoder->names.count = 0;
    VECTOR_EACH (root, *roots)
        if (root.reg <= last) add_root(encoder, root);
    int count = encoder->references.count;
    size_t size = count * sizeof(ReferenceOffset), names_size = encoder->names.count * sizeof(NamedSlot);
    const StackMap *previous = encoder->last_map;
    if (previous && previous->count == count && previous->name_count == encoder->names.count &&
        (!count || !memcmp(previous->references, encoder->references.items, size)) &&
        (!names_size || !memcmp(previous->names, encoder->names.items, names_size)))
        return previous;

    StackMap *map = arena_allocate(encoder->lasting, sizeof *map + size);
    map->count = count;
    map->name_count = encoder->names.count;
    if (names_size) map->names = arena_copy(encoder->lasting, encoder->names.items, names_size);
    if (count) memcpy(map->references, encoder->references.items, size);
    return encoder->last_map = map;
}

static const StackMap *map_at_start(Encoder *encoder, const Block *block) {
    return stack_map(encoder, encoder->emitter->plans[block->index].roots, INT32_MAX);
}

static const Bytecode *start_of(const Encoder *encoder, const Block *block) {
    return &encoder->code->instructions[encoder->block_starts[block->index]];
}

static const InlinedFrame *inlined_frame(Encoder *encoder, const InlinedCall *call) {
    if (!call) return NULL;
    InlinedFrame *frame = map_get(&encoder->inlined_frames, call, NULL);
    if (!frame) {
        frame = ARENA_NEW(encoder->lasting, InlinedFrame);
        *frame = (InlinedFrame){inlined_frame(encoder, call->caller), call->method, call->position};
        map_put(encoder->emitter->arena, &encoder->inlined_frames, call, NULL, frame);
    }
    return frame;
}

static void describe_site(Encoder *encoder, const Bytecode *instruction, const Block *block,
                          const Instruction *source) {
    Site *site = site_of(instruction);
    site->position = source->position;
    site->inlined = inlined_frame(encoder, source->inlined);
    site->clause = block->region ? block->region->index + 1 : 0;
}

static Landing landing_at(Encoder *encoder, const Block *block) {
    assert(block->first->operation == IR_CAUGHT && block->first->result);
    return (Landing){start_of(encoder, block), map_at_start(encoder, block),
                     place_offset(encoder->emitter, place_of(block->first->result))};
}

static void write_clauses(Encoder *encoder) {
    const LinearMethod *linear = encoder->emitter->linear;
    Clause *clauses = encoder->code->clauses = ARENA_ARRAY(encoder->lasting, Clause, linear->regions.count);
    encoder->code->clause_count = linear->regions.count;
    VECTOR_EACH (region, linear->regions) {
        clauses[region->index] = (Clause){.parent = region->parent ? &clauses[region->parent->index] : NULL,
                                          .caught_type = region->caught_type,
                                          .is_finally = region->kind == REGION_FINALLY,
                                          .handler = landing_at(encoder, region->handler)};
        if (region->kind == REGION_FILTER) clauses[region->index].filter = landing_at(encoder, region->filter);
    }
}

// ---- Writing the code ----

static void link_jump(Encoder *encoder, const Bytecode **jump, const Block *from, const Block *to) {
    *jump = start_of(encoder, to);
    if (!needs_poll(encoder, from, to)) return;
    Bytecode *poll = encoder->next_poll++;
    describe_site(encoder, poll, to, from->last);
    site_of(poll)->map = map_at_start(encoder, to);
    code_add_poll(encoder->emitter->vm, poll, jump);
}

static void write_instruction(Encoder *encoder, Bytecode *instruction, const Encoded *encoded) {
    *instruction = encoded->bytecode;
    bool follows_on = encoded->step && encoded->block == encoded[-1].block;
    code_set_opcode(instruction, encoded->opcode, follows_on ? instruction - 1 : NULL);
    const Step *step = encoded->step;
    if (!step) return;

    describe_site(encoder, instruction, encoded->block, step->source);
    if (step->roots) site_of(instruction)->map = stack_map(encoder, step->roots, INT32_MAX);
    if (step->target) link_jump(encoder, &instruction->x.target, encoded->block, step->target);
    if (opcode_is_switch(step->opcode)) {
        instruction->x.targets = ARENA_ARRAY(encoder->lasting, const Bytecode *, instruction->c);
        for (int i = 0; i < instruction->c; i++)
            link_jump(encoder, &instruction->x.targets[i], encoded->block, encoded->block->successors[i]);
    }
}

static bool exposes_references(const Emitter *emitter) {
    for (Register reg = 1; reg < emitter->linear->registers.count; reg++)
        if (linear_register(emitter->linear, reg)->is_addressed && register_has_references(emitter, reg)) return true;
    return false;
}

void encode_method(Emitter *emitter) {
    const LinearMethod *linear = emitter->linear;
    Encoder encoder = {.emitter = emitter,
                       .lasting = vm_arena(emitter->vm),
                       .block_starts = ARENA_ARRAY(emitter->arena, int, linear->blocks.count)};
    int32_t frame_size = emitter->outgoing_offset + emitter->outgoing_size;
    VECTOR_PUSH(emitter->arena, &encoder.encoded, (Encoded){.opcode = OP_NOTHING});
    if (frame_size > FRAME_MARGIN)
        VECTOR_PUSH(emitter->arena, &encoder.encoded, (Encoded){.opcode = OP_CHECK_STACK, .bytecode.d = frame_size});
    for (const Block *block = linear->blocks.items[0]; block; block = emitter->plans[block->index].next)
        lay_out_block(&encoder, block);

    Code *code = encoder.code = code_create(emitter->vm, linear->method, encoder.encoded.count + encoder.poll_count);
    code->frame_size = frame_size;
    code->is_provisional = linear->is_provisional;
    code->exposes_references = exposes_references(emitter);
    encoder.next_poll = code->instructions + encoder.encoded.count;
    for (int i = 0; i < encoder.encoded.count; i++)
        write_instruction(&encoder, &code->instructions[i], &encoder.encoded.items[i]);
    site_of(code->instructions)->map = stack_map(&encoder, emitter->plans[0].roots, linear->parameter_count);
    write_clauses(&encoder);
}
