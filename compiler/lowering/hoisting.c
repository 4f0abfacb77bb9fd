// Decides which locals must outlive a suspension, in one walk and with no flow graph. A local is always assigned
// before it is read, so its value can cross a suspension in only two ways: the suspension lies between the local's
// first mention and its last, or it lies in a loop whose top does. Both count as barriers. A `goto` that jumps back
// spoils the argument, and then every local is hoisted.
#include "compiler/lowering/state_machine.h"

// The body is cut into stretches at each label and each suspension. They are numbered from 1.
typedef struct {
    int first, last;
    int remaining;   // How many the rewriting has yet to pass.
    int first_block; // How many blocks it had entered when it passed the first.
} Mentions;

typedef struct {
    Machine *machine;
    Mentions *mentions;   // By a local's index.
    int *label_stretches; // By a label's index: the stretch that it starts, once it has been passed.
    VECTOR(int) barriers; // 1 for a stretch that starts at a barrier; later, how many there are up to it.
    int last_suspension;
    bool has_backward_goto;
    Bound **homes;
    Bound *cleanup;
    int block_count;
    LocalList spent; // Hoisted temporaries that will not be mentioned again, and have yet to be cleared.
} Hoister;

static int start_stretch(Hoister *hoister, bool is_barrier) {
    VECTOR_PUSH(hoister->machine->builder.arena, &hoister->barriers, is_barrier);
    return hoister->barriers.count - 1;
}

static void mention(Hoister *hoister, const Local *local) {
    Mentions *mentions = &hoister->mentions[local->index];
    mentions->last = hoister->barriers.count - 1;
    if (!mentions->first) mentions->first = mentions->last;
    mentions->remaining++;
}

static void survey_jump(Hoister *hoister, const Bound *jump) {
    int top = hoister->label_stretches[jump->label->index];
    if (!top) return;
    if (!(jump->flags & BOUND_IS_IMPLICIT)) hoister->has_backward_goto = true;
    if (hoister->last_suspension > top) hoister->barriers.items[top] = true;
}

static void survey(Hoister *hoister, const Bound *node) {
    if (node->kind == BOUND_LOCAL || node->kind == BOUND_CATCH) mention(hoister, node->local);
    if (node->kind == BOUND_LABEL) hoister->label_stretches[node->label->index] = start_stretch(hoister, false);
    if (node->kind == BOUND_GOTO) survey_jump(hoister, node);
    if (node->flags & BOUND_SUSPENDS) hoister->last_suspension = start_stretch(hoister, true);
    BoundChildren children = bound_children(node);
    VECTOR_EACH (child, children)
        if (child) survey(hoister, child);
}

// What cannot be in the heap is never live across a suspension, whatever its mentions suggest: C# forbids it.
static bool must_hoist(const Hoister *hoister, const Local *local) {
    if (local == hoister->machine->self->local || map_get(&hoister->machine->parked, local, NULL)) return false;
    if (local->ref != REF_NONE || type_is_ref_struct(local->type) || local->type->kind == TYPE_BUFFER) return false;
    Mentions mentions = hoister->mentions[local->index];
    return hoister->has_backward_goto ||
           hoister->barriers.items[mentions.first] != hoister->barriers.items[mentions.last];
}

static Bound *clear(Builder *builder, Bound *home) {
    if (!home || type_is_unmanaged(home->type)) return NULL;
    return build_assign(builder, home, build_default(builder, home->type));
}

// The field that holds the local, or NULL if it stays in the frame.
static Bound *home_of(Hoister *hoister, const Local *local) {
    Machine *machine = hoister->machine;
    Builder *builder = &machine->builder;
    Bound **home = &hoister->homes[local->index];
    if (*home || !must_hoist(hoister, local)) return *home;
    const char *name = local->name ? arena_format(builder->arena, "<%s>5__%d", local->name, local->index)
                                   : arena_format(builder->arena, "<>7__wrap%d", local->index);
    *home = build_field(builder, machine->self, synthesise_field(machine->type, 0, local->type, name));
    build_append(builder, hoister->cleanup, clear(builder, *home));
    return *home;
}

// A clause still catches into a local of the frame, and its first act is to copy that.
static Bound *copy_caught_home(Builder *builder, const Bound *node, Bound *home) {
    Bound *clause = build_copy(builder, node);
    Bound *steps = BUILD_LIST(builder, build_assign(builder, home, build_read(builder, node->local)));
    if (node->as.catch_clause.filter) {
        clause->as.catch_clause.filter = build_sequence(builder, steps, node->as.catch_clause.filter);
    } else {
        build_append(builder, steps, node->as.catch_clause.body);
        clause->as.catch_clause.body = build_block(builder, steps);
    }
    return clause;
}

static void pass_mention(Hoister *hoister, Local *local) {
    Mentions *mentions = &hoister->mentions[local->index];
    if (!mentions->first_block) mentions->first_block = hoister->block_count;
    if (--mentions->remaining == 0 && local->kind == LOCAL_TEMPORARY)
        VECTOR_PUSH(hoister->machine->builder.arena, &hoister->spent, local);
}

// A temporary has no scope. It is cleared after its last statement in the innermost block that holds all its mentions.
static void clear_spent(Hoister *hoister, Bound *statements, int block) {
    Builder *builder = &hoister->machine->builder;
    int kept = 0;
    VECTOR_EACH (local, hoister->spent) {
        if (hoister->mentions[local->index].first_block < block)
            hoister->spent.items[kept++] = local;
        else
            build_append(builder, statements, clear(builder, hoister->homes[local->index]));
    }
    hoister->spent.count = kept;
}

static Bound *hoist(void *context, Bound *node);

static Bound *hoist_block(Hoister *hoister, const Bound *node) {
    Builder *builder = &hoister->machine->builder;
    int number = ++hoister->block_count;
    Bound *block = build_copy(builder, node);
    Bound *statements = block->as.block.statements = build_list(builder);
    BOUND_EACH (statement, node->as.block.statements) {
        build_append(builder, statements, hoist(hoister, statement));
        clear_spent(hoister, statements, number);
    }
    if (node->locals)
        VECTOR_EACH (local, *node->locals)
            build_append(builder, statements, clear(builder, hoister->homes[local->index]));
    return block;
}

static Bound *hoist(void *context, Bound *node) {
    Hoister *hoister = context;
    Builder *builder = &hoister->machine->builder;
    if (node->kind == BOUND_BLOCK) return hoist_block(hoister, node);
    Bound *home = node->kind == BOUND_LOCAL || node->kind == BOUND_CATCH ? home_of(hoister, node->local) : NULL;
    if (home) pass_mention(hoister, node->local);
    if (node->kind == BOUND_LOCAL && home) {
        Bound *field = build_copy(builder, home);
        field->span = node->span;
        return field;
    }
    Bound *result = rewrite_children(builder, node, hoist, hoister);
    return home ? copy_caught_home(builder, result, home) : result;
}

Bound *machine_hoist_locals(Machine *machine, Bound *body, Bound *cleanup) {
    Arena *arena = machine->builder.arena;
    const BoundFunction *function = machine->builder.function;
    Hoister hoister = {.machine = machine, .cleanup = cleanup};
    hoister.mentions = ARENA_ARRAY(arena, Mentions, function->local_count);
    hoister.label_stretches = ARENA_ARRAY(arena, int, function->label_count);
    hoister.homes = ARENA_ARRAY(arena, Bound *, function->local_count);
    memcpy(hoister.homes, machine->homes, (size_t)machine->home_count * sizeof(Bound *));

    start_stretch(&hoister, false);
    start_stretch(&hoister, false);
    survey(&hoister, body);
    for (int i = 1; i < hoister.barriers.count; i++) hoister.barriers.items[i] += hoister.barriers.items[i - 1];
    return hoist(&hoister, body);
}
