#include "compiler/flow/paths.h"

// A label, or the top of a loop.
typedef struct {
    bool is_used;
    State state;       // Joined over every way there, in this walk and the earlier ones.
    int walk;          // The latest that has passed it.
    int finally_depth; // How many of the function's finally blocks guard it.
} Junction;

void *paths_record(Paths *paths, const void *key, size_t size) {
    void *record = map_get(&paths->records, key, NULL);
    if (!record) map_put(paths->arena, &paths->records, key, NULL, record = arena_allocate(paths->arena, size));
    return record;
}

// Jumps.

static Junction *junction_of(Paths *paths, const void *key) {
    Junction *junction = paths_record(paths, key, sizeof(Junction));
    if (!junction->is_used) *junction = (Junction){.is_used = true, .state = state_unreachable()};
    return junction;
}

static void arrive(Paths *paths, Junction *junction, State state) {
    State before = junction->state;
    junction->state = state_join(paths, before, state);
    bool has_changed =
        junction->state.assigned != before.assigned || junction->state.is_reachable != before.is_reachable;
    paths->must_repeat |= has_changed && junction->walk == paths->walk;
}

static void pass(Paths *paths, Junction *junction) {
    junction->walk = 0;
    arrive(paths, junction, paths->state);
    paths->state = junction->state;
    junction->walk = paths->walk;
}

static State after_finally(Paths *paths, State state, State finally_end) {
    return (State){set_union(paths->arena, state.assigned, finally_end.assigned),
                   state.is_reachable && finally_end.is_reachable};
}

// The state once a jump has run the finally blocks that lie deeper than its target.
static State leave(Paths *paths, State state, int finally_depth) {
    for (int i = finally_depth; i < paths->frame->finally_ends.count; i++)
        state = after_finally(paths, state, paths->frame->finally_ends.items[i]);
    return state;
}

static void jump(Paths *paths, const Label *label, State state) {
    Junction *junction = junction_of(paths, label);
    arrive(paths, junction, leave(paths, state, junction->finally_depth));
}

// Functions.

void paths_suspend(Paths *paths) {
    paths->suspensions++;
    paths->state.assigned = set_difference(paths->arena, paths->state.assigned, paths->fragile_slots);
}

static void follow_return(Paths *paths, Span span) {
    Frame *frame = paths->frame;
    State state = leave(paths, paths->state, 0);
    VECTOR_EACH (parameter, frame->function->parameters)
        if (!paths->only_reachability && parameter->ref == REF_OUT && !variable_is_excused(paths, parameter) &&
            !variable_is_assigned(paths, parameter, state))
            diagnostics_report(&paths->errors, span, ERROR_OUT_PARAMETER_NOT_SET, parameter->name);
    frame->exit = state_join(paths, frame->exit, state);
    paths->state = state_unreachable();
}

static bool must_return_value(const BoundFunction *function) {
    const Member *method = function->method;
    if (function->yield_type || !method->type || type_is(method->type, KNOWN_VOID)) return false;
    return !member_has(method, MODIFIER_ASYNC) || method->type->arguments.count;
}

// Follows a body from the current state, and then restores the walk to where it was.
static void follow_function(Paths *paths, Frame *frame, State entry) {
    Paths outer = *paths;
    Member *method = frame->function->method;
    // One that can suspend may return to its caller before it has assigned anything.
    frame->exit = frame->function->yield_type || member_has(method, MODIFIER_ASYNC) ? entry : state_unreachable();
    paths->frame = frame;
    paths->state = entry;
    paths->suspensions = 0;
    paths_follow(paths, frame->function->body);
    if (paths->state.is_reachable && must_return_value(frame->function)) {
        if (method->role == ROLE_LAMBDA)
            diagnostics_report(&paths->errors, method->span, ERROR_LAMBDA_END_REACHABLE, type_display(method->type));
        else
            diagnostics_report(&paths->errors, method->span, ERROR_END_REACHABLE, member_display(method));
    }
    follow_return(paths, method->span);
    paths->frame = outer.frame;
    paths->state = outer.state;
    paths->suspensions = outer.suspensions;
}

// A lambda needs its variables assigned where it is written, and assigns nothing that can be counted on.
void paths_enter_lambda(Paths *paths, const BoundFunction *lambda) {
    if (paths->only_reachability) return;
    Frame frame = {.function = lambda, .summarised = paths->frame->summarised, .reads = paths->frame->reads};
    follow_function(paths, &frame, (State){paths->state.assigned, true});
    paths->frame->reads = frame.reads;
}

static const Set *slots_outside(Paths *paths, const Set *slots, const BoundFunction *function) {
    if (slots == &set_of_everything) return slots;
    const Set *own = NULL;
    Numbers members = set_members(paths->arena, slots);
    VECTOR_EACH (slot, members)
        if (!variable_is_outside(paths->owners.items[slot], function))
            own = set_with(paths->arena, own, (Range){slot, 1});
    return set_difference(paths->arena, slots, own);
}

// A recursive call assumes the best, until a walk has shown otherwise.
static const Summary *summary_of(Paths *paths, const BoundFunction *function) {
    Summary *summary = paths_record(paths, function, sizeof(Summary));
    summary->was_assumed |= summary->is_under_way;
    if (summary->walk == paths->walk) return summary;
    Summary before = {.reads = summary->reads, .writes = summary->walk ? summary->writes : &set_of_everything};
    *summary = (Summary){before.reads, before.writes, .walk = paths->walk, .is_under_way = true};

    Frame frame = {.function = function, .summarised = function, .reads = before.reads};
    follow_function(paths, &frame, (State){NULL, true});
    summary->reads = frame.reads;
    summary->writes =
        set_intersection(paths->arena, before.writes, slots_outside(paths, frame.exit.assigned, function));
    summary->is_under_way = false;
    paths->must_repeat |= summary->was_assumed && (summary->reads != before.reads || summary->writes != before.writes);
    return summary;
}

static const BoundFunction **local_function_of(Paths *paths, const Member *method) {
    return paths_record(paths, method->definition, sizeof(BoundFunction *));
}

void paths_use_local_function(Paths *paths, const Bound *use) {
    const BoundFunction *function = *local_function_of(paths, use->member);
    if (!function) return;
    const Summary *summary = summary_of(paths, function);
    variable_read_slots(paths, summary->reads, use->span);
    if (use->kind == BOUND_CALL)
        paths->state.assigned = set_union(paths->arena, paths->state.assigned, summary->writes);
}

// Finds what is used before the walk comes to it: local functions, and the labels inside try statements.
static void survey(Paths *paths, const Bound *node, int finally_depth) {
    if (node->kind == BOUND_LABEL && finally_depth) junction_of(paths, node->label)->finally_depth = finally_depth;
    if ((node->kind == BOUND_LOCAL_FUNCTION || node->kind == BOUND_LAMBDA) && !paths->only_reachability) {
        *local_function_of(paths, node->function->method) = node->function;
        if (node->function->body) survey(paths, node->function->body, 0);
    }
    const Bound *finally = node->kind == BOUND_TRY ? node->as.try_statement.finally : NULL;
    VECTOR_EACH (child, bound_children(node))
        if (child) survey(paths, child, finally_depth + (finally && child != finally));
}

// Statements.

static State follow_from(Paths *paths, State state, const Bound *node) {
    paths->state = state;
    paths_follow(paths, node);
    return paths->state;
}

// Goes on where the condition holds, and returns the state where it does not. A missing one always holds.
static State follow_test(Paths *paths, const Bound *condition) {
    if (!condition) return state_unreachable();
    Outcomes outcomes = paths_evaluate(paths, condition);
    paths->state = outcomes.when_true;
    return outcomes.when_false;
}

// The same for an `if` or a loop, where only a constant makes code unreachable: `true || x` does not.
static State follow_condition(Paths *paths, const Bound *condition) {
    State otherwise = follow_test(paths, condition);
    if (condition && condition->kind != BOUND_CONSTANT)
        otherwise.is_reachable = paths->state.is_reachable |= otherwise.is_reachable;
    return otherwise;
}

static void follow_if(Paths *paths, const Bound *node) {
    State otherwise = follow_condition(paths, node->as.if_statement.condition);
    State then = follow_from(paths, paths->state, node->as.if_statement.then);
    paths->state = state_join(paths, then, follow_from(paths, otherwise, node->as.if_statement.otherwise));
}

static void follow_loop(Paths *paths, const Bound *node) {
    bool is_body_first = node->flags & BOUND_IS_BODY_FIRST;
    Junction *top = junction_of(paths, node);
    pass(paths, top);
    State exit = is_body_first ? state_unreachable() : follow_condition(paths, node->as.loop.condition);
    paths_follow(paths, node->as.loop.body);
    paths_follow(paths, node->as.loop.next);
    paths_follow(paths, node->as.loop.step);
    if (is_body_first) exit = follow_condition(paths, node->as.loop.condition);
    arrive(paths, top, paths->state);
    follow_from(paths, exit, node->as.loop.done);
}

static void follow_foreach(Paths *paths, const Bound *node) {
    const Bound *collection = node->as.foreach.collection;
    paths_follow(paths, collection);
    Junction *top = junction_of(paths, node);
    pass(paths, top);
    int suspensions = paths->suspensions;
    variable_refresh(paths, node->local);
    paths_follow(paths, node->as.foreach.body);
    paths_follow(paths, node->as.foreach.next);
    if (paths->suspensions != suspensions && type_is_span(collection->type))
        diagnostics_report(&paths->errors, collection->span, ERROR_REF_STRUCT_ACROSS_SUSPENSION,
                           type_display(collection->type));
    arrive(paths, top, paths->state);
    follow_from(paths, top->state, node->as.foreach.done);
}

static void follow_switch(Paths *paths, const Bound *node) {
    BOUND_EACH (label, node->as.switch_statement.cases) {
        State otherwise = follow_test(paths, label->as.case_label.test);
        jump(paths, label->label, paths->state);
        paths->state = otherwise;
    }
    if (node->flags & BOUND_IS_EXHAUSTIVE) paths->state = state_unreachable();
}

static void follow_section(Paths *paths, const Bound *node) {
    paths_follow(paths, node->as.section.statements);
    if (paths->state.is_reachable)
        diagnostics_report(&paths->errors, node->span,
                           node->flags & BOUND_IS_LAST ? ERROR_SECTION_FALLS_OUT : ERROR_SECTION_FALLS_THROUGH);
    paths->state = state_unreachable();
}

// A handler can start anywhere in what it guards, so it has only what holds throughout. The finally block is
// followed first, so that each jump out of the rest can add what that block assigns.
static void follow_try(Paths *paths, const Bound *node) {
    Frame *frame = paths->frame;
    const Bound *finally = node->as.try_statement.finally;
    State start = paths->state;
    int suspensions = paths->suspensions;
    Junction *handlers = junction_of(paths, node);
    pass(paths, handlers);
    if (finally) VECTOR_PUSH(paths->arena, &frame->finally_ends, follow_from(paths, handlers->state, finally));

    State end = follow_from(paths, start, node->as.try_statement.body);
    BOUND_EACH (clause, node->as.try_statement.catches) {
        paths->state = handlers->state;
        follow_condition(paths, clause->as.catch_clause.filter);
        end = state_join(paths, end, follow_from(paths, paths->state, clause->as.catch_clause.body));
    }
    paths->state = finally ? after_finally(paths, end, frame->finally_ends.items[--frame->finally_ends.count]) : end;
    if (paths->suspensions == suspensions) return;

    // Whatever comes after any part of it may come after that suspension.
    const Set *lost = set_intersection(paths->arena, start.assigned, paths->fragile_slots);
    arrive(paths, handlers, (State){set_difference(paths->arena, start.assigned, lost), start.is_reachable});
    paths->state.assigned = set_difference(paths->arena, paths->state.assigned, lost);
}

void paths_follow(Paths *paths, const Bound *node) {
    if (!node) return;
    switch (node->kind) {
    case BOUND_LIST:
        BOUND_EACH (item, node) paths_follow(paths, item);
        break;
    case BOUND_BLOCK:
        for (int i = 0; node->locals && i < node->locals->count; i++) variable_refresh(paths, node->locals->items[i]);
        paths_follow(paths, node->as.block.statements);
        break;
    case BOUND_IF: follow_if(paths, node); break;
    case BOUND_LOOP: follow_loop(paths, node); break;
    case BOUND_FOREACH: follow_foreach(paths, node); break;
    case BOUND_SWITCH: follow_switch(paths, node); break;
    case BOUND_SECTION: follow_section(paths, node); break;
    case BOUND_TRY: follow_try(paths, node); break;
    case BOUND_LABEL: pass(paths, junction_of(paths, node->label)); break;
    case BOUND_GOTO:
        jump(paths, node->label, paths->state);
        paths->state = state_unreachable();
        break;
    case BOUND_RETURN:
        paths_follow(paths, node->as.return_statement.value);
        follow_return(paths, node->span);
        break;
    case BOUND_YIELD:
        paths_follow(paths, node->as.yield.value);
        paths_suspend(paths);
        break;
    case BOUND_LOCAL_FUNCTION:
        if (!paths->only_reachability) summary_of(paths, node->function);
        break;
    default: paths->state = paths_merge(paths, paths_evaluate(paths, node));
    }
}

static bool start_walk(Paths *paths) {
    if (paths->walk && !paths->must_repeat) return false;
    paths->walk++;
    paths->must_repeat = false;
    paths->errors.errors.count = 0;
    return true;
}

void paths_check(Arena *scratch, const BoundFunction *function, Diagnostics *diagnostics) {
    Paths paths = {.arena = scratch, .errors.arena = diagnostics->arena, .has_errors = function->has_errors};
    survey(&paths, function->body, 0);
    while (start_walk(&paths)) follow_function(&paths, &(Frame){.function = function}, (State){NULL, true});
    VECTOR_EACH (error, paths.errors.errors) VECTOR_PUSH(diagnostics->arena, &diagnostics->errors, error);
}

bool paths_reach_end(Arena *scratch, const BoundFunction *function) {
    Paths paths = {
        .arena = scratch, .errors.arena = scratch, .only_reachability = true, .frame = &(Frame){.function = function}};
    survey(&paths, function->body, 0);
    while (start_walk(&paths)) follow_from(&paths, (State){NULL, true}, function->body);
    return paths.state.is_reachable;
}
