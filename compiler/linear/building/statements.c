// Statements, jumps and exception regions.
//
// A finally block is built twice: as the handler that the VM enters while unwinding, and as ordinary code that all the
// normal ways out of the `try` share. Each of those leaves its number in a selector, for a SWITCH at the end:
//
//     try { ... goto L; ... }      ... selector = 0; jump F        F: (finally block)
//     finally { ... }              ... selector = 1; jump F           switch selector: L, after
#include "compiler/linear/building/builder.h"

// Inside this many finally blocks, the handler joins the ordinary copy, so that code does not double without end.
enum { FINALLY_COPY_DEPTH = 2 };

typedef struct {
    Block *block;
    struct FinallyScope *scope; // The innermost around it that has been entered so far.
    int place, last_goto_place; // In a count of all the nodes of the body.
} LabelState;

typedef enum { EXIT_TO_LABEL, EXIT_BY_RETURN, EXIT_BY_RESUME } ExitKind;

typedef struct {
    ExitKind kind;
    LabelState *label;
} Exit;

typedef struct FinallyScope {
    struct FinallyScope *outer;
    Block *block;
    Operand selector;
    Operand exception; // For EXIT_BY_RESUME.
    VECTOR(Exit) exits;
} FinallyScope;

static LabelState *label_state(Builder *builder, const Label *label) {
    LabelState *state = map_get(&builder->labels, label, NULL);
    if (state) return state;
    state = ARENA_NEW(builder->linear->arena, LabelState);
    map_put(builder->linear->arena, &builder->labels, label, NULL, state);
    return state;
}

static Block *label_block(Builder *builder, LabelState *label) {
    if (!label->block) label->block = builder_new_block(builder);
    return label->block;
}

static void survey_labels(Builder *builder, const Bound *node, int *place) {
    if (!node) return;
    ++*place;
    if (node->kind == BOUND_LABEL) label_state(builder, node->label)->place = *place;
    if (node->kind == BOUND_GOTO) label_state(builder, node->label)->last_goto_place = *place;
    VECTOR_EACH (child, bound_children(node)) survey_labels(builder, child, place);
}

typedef struct {
    int size;            // Of the tree, in nodes.
    int last_goto_place; // Of any jump to its labels, counted from its own start.
    bool is_targeted;    // By a jump that has been built.
} Entrances;

static void find_entrances(Builder *builder, const Bound *node, Entrances *entrances) {
    if (!node) return;
    entrances->size++;
    if (node->kind == BOUND_LABEL) {
        if (!builder->has_surveyed_labels) survey_labels(builder, builder->body, &(int){0});
        builder->has_surveyed_labels = true;
        const LabelState *label = label_state(builder, node->label);
        int last_goto_place = label->last_goto_place - label->place + entrances->size;
        if (last_goto_place > entrances->last_goto_place) entrances->last_goto_place = last_goto_place;
        entrances->is_targeted |= label->block && label->block->predecessor_count;
    }
    VECTOR_EACH (child, bound_children(node))
        if (!entrances->is_targeted) find_entrances(builder, child, entrances);
}

bool builder_can_enter(Builder *builder, const Bound *node) {
    if (builder_is_reachable(builder)) return true;
    Entrances entrances = {0};
    find_entrances(builder, node, &entrances);
    return entrances.is_targeted || entrances.last_goto_place > entrances.size;
}

// Says which scope the labels in a tree lie in. Those of a tree that is about to be built anew get new blocks.
static void claim_labels(Builder *builder, const Bound *node, FinallyScope *scope, bool is_anew) {
    if (!node) return;
    if (node->kind == BOUND_LABEL) {
        LabelState *label = label_state(builder, node->label);
        label->scope = scope;
        if (is_anew) label->block = NULL;
    }
    VECTOR_EACH (child, bound_children(node)) claim_labels(builder, child, scope, is_anew);
}

static bool stays_in_scope(const Builder *builder, const LabelState *label) {
    const FinallyScope *scope = label->scope;
    while (scope && scope != builder->finally) scope = scope->outer;
    return scope == builder->finally;
}

static void leave_through(Builder *builder, FinallyScope *scope, Exit exit) {
    if (!builder_is_reachable(builder)) return;
    int number = 0;
    while (number < scope->exits.count &&
           (scope->exits.items[number].kind != exit.kind || scope->exits.items[number].label != exit.label))
        number++;
    if (number == scope->exits.count) VECTOR_PUSH(builder->linear->arena, &scope->exits, exit);
    emit_move(builder, scope->selector, operand_i32(number));
    emit_jump(builder, scope->block);
}

static void translate_goto(Builder *builder, LabelState *label) {
    if (stays_in_scope(builder, label))
        emit_jump(builder, label_block(builder, label));
    else
        leave_through(builder, builder->finally, (Exit){EXIT_TO_LABEL, label});
}

static void emit_return(Builder *builder, Operand value) {
    if (!builder->finally) {
        emit_exit(builder, IR_RETURN, value);
        return;
    }
    RegisterInfo returns = builder->linear->returns;
    if (!builder->return_value)
        builder->return_value = builder_temporary(builder, (Shape){returns.stored_as, returns.table}).reg;
    if (value.reg != builder->return_value || operand_is_constant(value))
        emit_move(builder, operand_of(builder->linear, builder->return_value), value);
    leave_through(builder, builder->finally, (Exit){.kind = EXIT_BY_RETURN});
}

static void translate_return(Builder *builder, const Bound *node) {
    const Bound *returned = node->as.return_statement.value;
    Operand value = returned ? translate_value(builder, returned) : NO_VALUE;
    if (builder->linear->returns.type == LINEAR_VOID) value = NO_VALUE;
    if (node->flags & BOUND_SUSPENDS)
        emit_exit(builder, IR_RETURN, value);
    else
        emit_return(builder, value);
}

// The last target takes whatever is out of range.
static void emit_switch(Builder *builder, Operand index, Block *const *targets, int count) {
    if (operand_is_constant(index) || count == 1) {
        bool is_in_range = operand_is_constant(index) && index.integer >= 0 && index.integer < count;
        emit_jump(builder, targets[is_in_range ? index.integer : count - 1]);
    } else if (count == 2) {
        emit_branch(builder, CONDITION_EQUAL, LINEAR_I32, index, operand_i32(0), targets[0], targets[1]);
    } else {
        emit_end(builder, (Instruction){.operation = IR_SWITCH, .type = LINEAR_U32}, OPERANDS(index), targets, count);
    }
}

static void translate_jump_table(Builder *builder, const Bound *node) {
    const Bound *gotos = node->as.jump_table.targets;
    int count = bound_count(gotos);
    Block **targets = ARENA_ARRAY(builder->linear->arena, Block *, count + 1);
    for (int i = 0; i < count; i++) {
        LabelState *label = label_state(builder, bound_at(gotos, i)->label);
        targets[i] = stays_in_scope(builder, label) ? label_block(builder, label) : builder_new_block(builder);
    }
    targets[count] = builder_new_block(builder);
    emit_switch(builder, translate_value(builder, node->as.jump_table.index), targets, count + 1);
    for (int i = 0; i < count; i++) {
        LabelState *label = label_state(builder, bound_at(gotos, i)->label);
        if (stays_in_scope(builder, label)) continue;
        builder_continue_in(builder, targets[i]);
        translate_goto(builder, label);
    }
    builder_continue_in(builder, targets[count]);
}

static void translate_if(Builder *builder, const Bound *node) {
    Block *then = builder_new_block(builder), *otherwise = builder_new_block(builder);
    Block *done = node->as.if_statement.otherwise ? builder_new_block(builder) : otherwise;
    translate_condition(builder, node->as.if_statement.condition, then, otherwise);
    builder_continue_in(builder, then);
    translate_statement(builder, node->as.if_statement.then);
    emit_jump(builder, done);
    if (done != otherwise) {
        builder_continue_in(builder, otherwise);
        translate_statement(builder, node->as.if_statement.otherwise);
        emit_jump(builder, done);
    }
    builder_continue_in(builder, done);
}

// Makes a region inside the current one, and makes it current.
static Region *open_region(Builder *builder, RegionKind kind) {
    Region *region = ARENA_NEW(builder->linear->arena, Region);
    *region = (Region){.kind = kind, .parent = builder->region, .handler = builder_new_block(builder)};
    VECTOR_PUSH(builder->linear->arena, &builder->linear->regions, region);
    builder->region = region;
    return region;
}

static void start_protected_code(Builder *builder) {
    if (builder_is_reachable(builder)) builder_enter(builder, builder_new_block(builder));
}

static Operand enter_handler(Builder *builder, Block *block) {
    builder_enter(builder, block);
    Operand exception = builder_temporary(builder, SHAPE(OBJECT));
    emit(builder, (Instruction){.operation = IR_CAUGHT, .result = exception.reg}, NO_OPERANDS);
    return exception;
}

static void translate_filter(Builder *builder, const Bound *clause, Region *region) {
    Region *outside = builder->region;
    builder->region = NULL;
    Region *guard = region->guard = open_region(builder, REGION_CATCH);
    guard->is_guard = true;

    Block *matches = builder_new_block(builder), *accept = builder_new_block(builder);
    Block *decline = builder_new_block(builder);
    Operand exception = enter_handler(builder, region->filter), is_wanted = operand_i32(true);
    if (region->caught_type) {
        Instruction test = {.operation = IR_IS, .type = LINEAR_OBJECT, .table = region->caught_type};
        is_wanted = emit_value(builder, SHAPE(U8), test, OPERANDS(exception));
    }
    emit_branch(builder, CONDITION_NOT_EQUAL, LINEAR_I32, is_wanted, operand_i32(false), matches, decline);
    builder_continue_in(builder, matches);
    if (clause->local) emit_move(builder, builder_local(builder, clause->local), exception);
    translate_condition(builder, clause->as.catch_clause.filter, accept, decline);
    builder_continue_in(builder, accept);
    emit_exit(builder, IR_END_FILTER, operand_i32(true));
    enter_handler(builder, guard->handler);
    builder_enter(builder, decline);
    emit_exit(builder, IR_END_FILTER, operand_i32(false));
    builder->region = outside;
}

static void translate_catch(Builder *builder, const Bound *clause, Region *region) {
    if (clause->span.start) builder->position = clause->span.start;
    if (region->filter) translate_filter(builder, clause, region);
    Register outer_exception = builder->exception;
    Operand exception = enter_handler(builder, region->handler);
    builder->exception = exception.reg;
    if (clause->local) emit_move(builder, builder_local(builder, clause->local), exception);
    translate_statement(builder, clause->as.catch_clause.body);
    builder->exception = outer_exception;
}

static void translate_try_catch(Builder *builder, const Bound *node) {
    const Bound *clauses = node->as.try_statement.catches;
    Region *outside = builder->region;
    for (int i = bound_count(clauses) - 1; i >= 0; i--) {
        const Bound *clause = bound_at(clauses, i);
        Region *region = open_region(builder, clause->as.catch_clause.filter ? REGION_FILTER : REGION_CATCH);
        if (region->kind == REGION_FILTER) region->filter = builder_new_block(builder);
        Type *caught = clause->local ? builder_type(builder, clause->local->type) : NULL;
        if (caught && !type_is(caught, KNOWN_EXCEPTION) && !type_is(caught, KNOWN_OBJECT))
            region->caught_type = builder_table(builder, caught);
    }
    Region *region = builder->region;
    Block *done = builder_new_block(builder);
    start_protected_code(builder);
    translate_statement(builder, node->as.try_statement.body);
    emit_jump(builder, done);
    builder->region = outside;
    BOUND_EACH (clause, clauses) {
        translate_catch(builder, clause, region);
        emit_jump(builder, done);
        region = region->parent;
    }
    builder_continue_in(builder, done);
}

static void translate_finally_copy(Builder *builder, const Bound *finally) {
    claim_labels(builder, finally, builder->finally, true);
    builder->finally_depth++;
    translate_statement(builder, finally);
    builder->finally_depth--;
}

static void translate_exits(Builder *builder, const FinallyScope *scope) {
    int count = scope->exits.count;
    if (!count) return;
    Block **targets = ARENA_ARRAY(builder->linear->arena, Block *, count);
    for (int i = 0; i < count; i++) targets[i] = builder_new_block(builder);
    emit_switch(builder, scope->selector, targets, count);
    for (int i = 0; i < count; i++) {
        builder_continue_in(builder, targets[i]);
        switch (scope->exits.items[i].kind) {
        case EXIT_TO_LABEL: translate_goto(builder, scope->exits.items[i].label); break;
        case EXIT_BY_RETURN: emit_return(builder, operand_of(builder->linear, builder->return_value)); break;
        case EXIT_BY_RESUME: emit_exit(builder, IR_RESUME, scope->exception); break;
        }
    }
}

static void translate_try_finally(Builder *builder, const Bound *node) {
    const Bound *finally = node->as.try_statement.finally;
    FinallyScope *scope = ARENA_NEW(builder->linear->arena, FinallyScope);
    *scope = (FinallyScope){.outer = builder->finally,
                            .block = builder_new_block(builder),
                            .selector = builder_temporary(builder, SHAPE(I32))};
    LabelState after = {.scope = scope->outer};
    claim_labels(builder, node->as.try_statement.body, scope, false);
    claim_labels(builder, node->as.try_statement.catches, scope, false);

    const Region *region = open_region(builder, REGION_FINALLY);
    builder->finally = scope;
    translate_try_catch(builder, node);
    translate_goto(builder, &after);
    builder->finally = scope->outer;
    builder->region = region->parent;

    scope->exception = enter_handler(builder, region->handler);
    if (builder->finally_depth < FINALLY_COPY_DEPTH) {
        translate_finally_copy(builder, finally);
        emit_exit(builder, IR_RESUME, scope->exception);
    } else {
        leave_through(builder, scope, (Exit){.kind = EXIT_BY_RESUME});
    }
    builder_continue_in(builder, scope->block);
    translate_finally_copy(builder, finally);
    translate_exits(builder, scope);
    builder_continue_in(builder, label_block(builder, &after));
}

// A reference that nobody reads is not followed.
static void translate_for_effect(Builder *builder, const Bound *node) {
    if (node->kind == BOUND_ASSIGN)
        translate_assignment(builder, node);
    else if (node->kind == BOUND_CALL)
        translate_call(builder, node);
    else
        translate_value(builder, node);
}

void translate_statement(Builder *builder, const Bound *node) {
    if (!node || !builder_can_enter(builder, node)) return;
    uint32_t outer_position = builder->position;
    if (node->kind != BOUND_LIST && node->span.start) builder->position = node->span.start;
    switch (node->kind) {
    case BOUND_LIST:
    case BOUND_BLOCK:
    case BOUND_SEQUENCE:
        VECTOR_EACH (child, bound_children(node)) translate_statement(builder, child);
        break;
    case BOUND_IF: translate_if(builder, node); break;
    case BOUND_LABEL: builder_enter(builder, label_block(builder, label_state(builder, node->label))); break;
    case BOUND_GOTO: translate_goto(builder, label_state(builder, node->label)); break;
    case BOUND_JUMP_TABLE: translate_jump_table(builder, node); break;
    case BOUND_RETURN: translate_return(builder, node); break;
    case BOUND_TRY:
        if (node->as.try_statement.finally)
            translate_try_finally(builder, node);
        else
            translate_try_catch(builder, node);
        break;
    default: translate_for_effect(builder, node); break;
    }
    builder->position = outer_position;
}
