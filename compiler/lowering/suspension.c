// A suspension is a return that a later jump undoes, so it must be a statement, with nothing half evaluated, and
// it cannot be in a catch or a finally block, which no jump may enter. This pass brings that about.
#include "compiler/binding/pinning.h"
#include "compiler/lowering/state_machine.h"

typedef struct {
    Machine *machine;
    Builder *builder;
    Map awaiting;  // The nodes that are or contain an AWAIT.
    Bound *caught; // What `throw;` throws, in a catch block that has been moved out of its clause.
} Expander;

static Bound *expand_expression(Expander *expander, Bound *statements, Bound *node);
static void expand_statement(Expander *expander, Bound *statements, Bound *node);

static bool mark_awaiting(Expander *expander, const Bound *node) {
    bool is_awaiting = node->kind == BOUND_AWAIT;
    BoundChildren children = bound_children(node);
    VECTOR_EACH (child, children)
        if (child && mark_awaiting(expander, child)) is_awaiting = true;
    if (is_awaiting) map_put(expander->builder->arena, &expander->awaiting, node, NULL, node);
    return is_awaiting;
}

static bool awaits(const Expander *expander, const Bound *node) {
    return node && map_get(&expander->awaiting, node, NULL);
}

static void append(const Expander *expander, Bound *statements, Bound *statement) {
    build_append(expander->builder, statements, statement);
}

static Bound *expand_to_block(Expander *expander, Bound *node) {
    if (!node) return NULL;
    Bound *statements = build_list(expander->builder);
    expand_statement(expander, statements, node);
    return build_block(expander->builder, statements);
}

// ---- Suspending. ----

// Appends the setting of the state, the `last_step` if there is one, the return, and the place that resumes.
// Disposal resumes there too, but only to leave through whatever finally blocks are open.
static void suspend(Expander *expander, Bound *statements, Bound *last_step, bool is_yield) {
    Machine *machine = expander->machine;
    Builder *builder = expander->builder;
    Label *resume = build_label(builder), *dispose = is_yield ? build_label(builder) : machine->finish->label;
    append(expander, statements, machine_set_state(machine, bound_count(machine->targets)));
    append(expander, machine->targets, build_goto(builder, resume));
    append(expander, machine->targets, build_goto(builder, dispose));

    append(expander, statements, last_step);
    Bound *leave = build_return(builder, build_bool(builder, is_yield));
    leave->flags = BOUND_SUSPENDS;
    append(expander, statements, leave);
    if (is_yield) {
        append(expander, statements, build_place(builder, dispose));
        append(expander, statements, machine_set_state(machine, STATE_RUNNING));
        append(expander, statements, build_goto(builder, machine->finish->label));
    }
    append(expander, statements, build_place(builder, resume));
    append(expander, statements, machine_set_state(machine, STATE_RUNNING));
}

// The awaiter is in a field only while the machine is suspended, so an `await` that need not wait touches none.
static Bound *expand_await(Expander *expander, Bound *statements, const Bound *node) {
    Machine *machine = expander->machine;
    Builder *builder = expander->builder;
    Bound *awaiter = build_read(builder, node->local);
    Bound *value = expand_expression(expander, statements, node->as.await.awaiter);
    append(expander, statements, build_assign(builder, awaiter, value));

    Bound *parked = machine_awaiter_field(machine, node->local);
    Bound *schedule = build_copy(builder, node->as.await.on_completed);
    schedule->as.call.arguments = BUILD_LIST(builder, build_invoke(builder, machine->self, "Continuation", NULL));
    Bound *waiting = BUILD_LIST(builder, build_assign(builder, parked, awaiter));
    suspend(expander, waiting, schedule, false);
    append(expander, waiting, build_assign(builder, awaiter, parked));
    append(expander, waiting, build_assign(builder, parked, build_default(builder, parked->type)));
    Bound *must_wait = build_not(builder, node->as.await.is_completed);
    append(expander, statements, build_if(builder, must_wait, build_block(builder, waiting), NULL));
    return node->as.await.result;
}

static void store_in_machine(Expander *expander, Bound *statements, const char *field, Bound *value) {
    Builder *builder = expander->builder;
    value = expand_expression(expander, statements, value);
    Bound *target = machine_inherited_field(expander->machine, field);
    append(expander, statements, build_assign(builder, target, value));
}

// ---- Expressions. ----

// Each operand that comes before the last one that awaits is evaluated to a temporary first.
static Bound *expand_operands(Expander *expander, Bound *statements, const Bound *node) {
    Builder *builder = expander->builder;
    Bound *result = build_copy(builder, node);
    BoundChildren operands = bound_children(result);
    int last = operands.count - 1;
    while (!awaits(expander, operands.items[last])) last--;
    for (int i = 0; i < last; i++) {
        Bound *operand = expand_expression(expander, statements, operands.items[i]);
        if (!operand) continue;
        if (operand->kind == BOUND_LIST)
            operands.items[i] = pin_values(builder, statements, operand);
        else if (node->kind == BOUND_ASSIGN)
            operands.items[i] = pin_variable(builder, statements, operand);
        else if (node->kind == BOUND_CALL)
            operands.items[i] = pin_receiver(builder, statements, operand);
        else
            operands.items[i] = pin_value(builder, statements, operand);
    }
    operands.items[last] = expand_expression(expander, statements, operands.items[last]);
    return result;
}

static Bound *expand_arm(Expander *expander, Bound *result, Bound *arm) {
    Bound *statements = build_list(expander->builder);
    Bound *value = expand_expression(expander, statements, arm);
    bool has_value = value->kind != BOUND_THROW && !type_is(value->type, KNOWN_VOID);
    append(expander, statements, has_value ? build_assign(expander->builder, result, value) : value);
    return build_block(expander->builder, statements);
}

static Bound *expand_choice(Expander *expander, Bound *statements, Type *type, Bound *condition, Bound *then,
                            Bound *otherwise) {
    Builder *builder = expander->builder;
    Bound *result = type_is(type, KNOWN_VOID) ? build_default(builder, type) : build_unset_temporary(builder, type);
    condition = expand_expression(expander, statements, condition);
    then = expand_arm(expander, result, then);
    append(expander, statements, build_if(builder, condition, then, expand_arm(expander, result, otherwise)));
    return result;
}

static Bound *expand_awaiting(Expander *expander, Bound *statements, const Bound *node) {
    Builder *builder = expander->builder;
    Bound *const *operands = bound_children(node).items;
    switch (node->kind) {
    case BOUND_AWAIT: return expand_await(expander, statements, node);
    case BOUND_SEQUENCE:
        BOUND_EACH (statement, node->as.sequence.statements) expand_statement(expander, statements, statement);
        return expand_expression(expander, statements, node->as.sequence.value);
    case BOUND_CONDITIONAL:
        if (!awaits(expander, operands[1]) && !awaits(expander, operands[2])) break;
        return expand_choice(expander, statements, node->type, operands[0], operands[1], operands[2]);
    case BOUND_BINARY:
        if (node->op == OPERATOR_AND_ALSO)
            return expand_choice(expander, statements, node->type, operands[0], operands[1],
                                 build_bool(builder, false));
        if (node->op == OPERATOR_OR_ELSE)
            return expand_choice(expander, statements, node->type, operands[0], build_bool(builder, true), operands[1]);
        break;
    default: break;
    }
    return expand_operands(expander, statements, node);
}

// Appends all up to the node's last `await` to the statements, and returns what remains to be evaluated.
static Bound *expand_expression(Expander *expander, Bound *statements, Bound *node) {
    if (!awaits(expander, node)) return node;
    Span span = expander->builder->span;
    expander->builder->span = node->span;
    Bound *rest = expand_awaiting(expander, statements, node);
    expander->builder->span = span;
    return rest;
}

// ---- Handlers. ----

static Bound *rethrow(Expander *expander, Bound *exception) {
    Builder *builder = expander->builder;
    Type *dispatch = type_library(builder->symbols, "System.Runtime.ExceptionServices", "ExceptionDispatchInfo", 0);
    exception = build_convert(builder, exception, type_known(builder->symbols, KNOWN_EXCEPTION));
    Bound *call = build_invoke_static(builder, dispatch, "Throw", BUILD_LIST(builder, exception));
    return build_block(builder, BUILD_LIST(builder, call, build_throw(builder, exception)));
}

// A clause whose block awaits only jumps to that block, which is appended to `moved`.
static Bound *expand_catch(Expander *expander, const Bound *node, Bound *moved, Label *done) {
    Builder *builder = expander->builder;
    Bound *clause = build_copy(builder, node);
    Bound *outer_caught = expander->caught;
    expander->caught = awaits(expander, node) ? build_read(builder, node->local) : NULL;
    clause->as.catch_clause.body = expand_to_block(expander, node->as.catch_clause.body);
    if (expander->caught) {
        Label *label = build_label(builder);
        append(expander, moved, build_goto(builder, done));
        append(expander, moved, build_place(builder, label));
        append(expander, moved, clause->as.catch_clause.body);
        clause->as.catch_clause.body = build_goto(builder, label);
    }
    expander->caught = outer_caught;
    return clause;
}

static Bound *expand_try_catch(Expander *expander, const Bound *node) {
    Builder *builder = expander->builder;
    Bound *body = expand_to_block(expander, node->as.try_statement.body);
    if (!bound_count(node->as.try_statement.catches)) return body;
    Bound *catches = build_list(builder);
    Bound *statements = BUILD_LIST(builder, BUILD(builder, TRY, NULL, body, catches));
    Label *done = build_label(builder);
    BOUND_EACH (clause, node->as.try_statement.catches)
        append(expander, catches, expand_catch(expander, clause, statements, done));
    append(expander, statements, build_place(builder, done));
    return build_block(builder, statements);
}

// Sends the jumps out of a try block through its finally block, each noting where it was going.
typedef struct {
    Builder *builder;
    Map inside;   // The labels in the block.
    Bound *route; // The number of the jump that was taken.
    Bound *exits; // The original jumps.
    Label *finally;
} Detour;

static void collect_labels(Detour *detour, const Bound *node) {
    if (node->kind == BOUND_LABEL) map_put(detour->builder->arena, &detour->inside, node->label, NULL, node);
    BoundChildren children = bound_children(node);
    VECTOR_EACH (child, children)
        if (child) collect_labels(detour, child);
}

static Bound *divert(void *context, Bound *node);

// A table's targets must stay plain jumps, so they go to steps that follow it.
static Bound *divert_table(Detour *detour, const Bound *node) {
    Builder *builder = detour->builder;
    Label *after = build_label(builder);
    Bound *table = build_copy(builder, node);
    Bound *statements = BUILD_LIST(builder, table, build_goto(builder, after));
    table->as.jump_table.targets = build_list(builder);
    BOUND_EACH (target, node->as.jump_table.targets) {
        Bound *step = divert(detour, target);
        if (step != target) {
            target = build_goto(builder, build_label(builder));
            build_append(builder, statements, build_place(builder, target->label));
            build_append(builder, statements, step);
        }
        build_append(builder, table->as.jump_table.targets, target);
    }
    build_append(builder, statements, build_place(builder, after));
    return build_block(builder, statements);
}

static Bound *divert(void *context, Bound *node) {
    Detour *detour = context;
    Builder *builder = detour->builder;
    if (node->kind == BOUND_JUMP_TABLE) return divert_table(detour, node);
    if (node->kind != BOUND_GOTO) return rewrite_children(builder, node, divert, detour);
    if (map_get(&detour->inside, node->label, NULL)) return node;
    Bound *note = build_assign(builder, detour->route, build_int(builder, bound_count(detour->exits)));
    build_append(builder, detour->exits, node);
    return build_block(builder, BUILD_LIST(builder, note, build_goto(builder, detour->finally)));
}

//     pending = null; route = -1;
//     try { body } catch (Exception e) { pending = e; }
//     finally block
//     if (pending != null) rethrow pending; else take the route
static void expand_awaiting_finally(Expander *expander, Bound *statements, Bound *body, Bound *finally) {
    Builder *builder = expander->builder;
    Type *exception = type_known(builder->symbols, KNOWN_EXCEPTION);
    Bound *pending = build_temporary(builder, statements, build_default(builder, exception));
    Detour detour = {.builder = builder, .exits = build_list(builder), .finally = build_label(builder)};
    detour.route = build_temporary(builder, statements, build_int(builder, -1));
    collect_labels(&detour, body);

    Bound *caught = build_unset_temporary(builder, exception);
    append(expander, statements,
           build_catch_all(builder, divert(&detour, body), caught, build_assign(builder, pending, caught)));
    append(expander, statements, build_place(builder, detour.finally));
    expand_statement(expander, statements, finally);

    Bound *has_failed = build_not(builder, build_is_null(builder, pending));
    append(expander, statements, build_if(builder, has_failed, rethrow(expander, pending), NULL));
    if (bound_count(detour.exits)) append(expander, statements, build_jump_table(builder, detour.route, detour.exits));
}

static void expand_try(Expander *expander, Bound *statements, const Bound *node) {
    Bound *body = expand_try_catch(expander, node);
    Bound *finally = node->as.try_statement.finally;
    if (awaits(expander, finally))
        expand_awaiting_finally(expander, statements, body, finally);
    else
        append(expander, statements, finally ? build_try_finally(expander->builder, body, finally) : body);
}

// ---- Statements. ----

// Appends whatever comes first to the statements, and returns the last step, which may be NULL.
static Bound *expand_steps(Expander *expander, Bound *statements, Bound *node) {
    Builder *builder = expander->builder;
    Bound *result;
    switch (node->kind) {
    case BOUND_BLOCK:
        result = build_block(builder, build_list(builder));
        result->locals = node->locals;
        BOUND_EACH (statement, node->as.block.statements)
            expand_statement(expander, result->as.block.statements, statement);
        return result;
    case BOUND_IF:
        result =
            build_if(builder, expand_expression(expander, statements, node->as.if_statement.condition), NULL, NULL);
        result->as.if_statement.then = expand_to_block(expander, node->as.if_statement.then);
        result->as.if_statement.otherwise = expand_to_block(expander, node->as.if_statement.otherwise);
        return result;
    case BOUND_TRY: expand_try(expander, statements, node); return NULL;
    case BOUND_YIELD:
        store_in_machine(expander, statements, "current", node->as.yield.value);
        suspend(expander, statements, NULL, true);
        return NULL;
    case BOUND_RETURN:
        if (node->as.return_statement.value)
            store_in_machine(expander, statements, "result", node->as.return_statement.value);
        return build_goto(builder, expander->machine->finish->label);
    case BOUND_THROW:
        if (!node->as.throw_node.exception && expander->caught) return rethrow(expander, expander->caught);
        return expand_expression(expander, statements, node);
    default: return expand_expression(expander, statements, node);
    }
}

static void expand_statement(Expander *expander, Bound *statements, Bound *node) {
    Span span = expander->builder->span;
    expander->builder->span = node->span;
    append(expander, statements, expand_steps(expander, statements, node));
    expander->builder->span = span;
}

Bound *machine_expand_suspensions(Machine *machine, Bound *body) {
    Expander expander = {.machine = machine, .builder = &machine->builder};
    mark_awaiting(&expander, body);
    return expand_to_block(&expander, body);
}
