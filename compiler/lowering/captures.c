#include "compiler/lowering/captures.h"

typedef struct {
    Closure *lambda;
    int loop_depth;
} LambdaSite;

typedef struct {
    Arena *arena;
    Captures captures;
    Closure *closure;
    Environment *scope;
    int loop_depth, jump_targets;
    Map needs; // The pairs of a Closure and an Environment that it needs.
    VECTOR(LambdaSite) sites;
} Analysis;

static void visit(Analysis *analysis, const Bound *node);

// A local function may be called before it is declared.
static Closure *closure_of(Analysis *analysis, const Member *method) {
    Closure *closure = map_get(&analysis->captures.by_method, method->definition, NULL);
    if (!closure) {
        closure = ARENA_NEW(analysis->arena, Closure);
        map_put(analysis->arena, &analysis->captures.by_method, method->definition, NULL, closure);
    }
    return closure;
}

static void add_need(Analysis *analysis, Closure *closure, Environment *environment) {
    if (closure == environment->creator || map_get(&analysis->needs, closure, environment)) return;
    map_put(analysis->arena, &analysis->needs, closure, environment, environment);
    VECTOR_PUSH(analysis->arena, &closure->needs, environment);
    VECTOR_PUSH(analysis->arena, &environment->users, closure);
    add_need(analysis, closure->outer, environment);
    VECTOR_EACH (caller, closure->callers) add_need(analysis, caller, environment);
}

static void visit_local_function_use(Analysis *analysis, const Bound *node) {
    Closure *callee = closure_of(analysis, node->member);
    if (node->kind == BOUND_NEW_DELEGATE) callee->is_converted = true;
    if (callee->callers.count && VECTOR_LAST(callee->callers) == analysis->closure) return;
    VECTOR_PUSH(analysis->arena, &callee->callers, analysis->closure);
    VECTOR_EACH (environment, callee->needs) add_need(analysis, analysis->closure, environment);
}

static void visit_local(Analysis *analysis, Local *local) {
    if (local->kind == LOCAL_TEMPORARY || local->function == analysis->closure->source) return;
    Variable *variable = &analysis->captures.variables[local->index];
    if (!variable->environment) variable->environment = closure_of(analysis, local->function->method)->top;
    Environment *environment = variable->environment;
    if (!variable->is_captured && local->kind != LOCAL_THIS) {
        if (!environment->variables.count) VECTOR_PUSH(analysis->arena, &analysis->captures.environments, environment);
        VECTOR_PUSH(analysis->arena, &environment->variables, local);
        variable->is_captured = true;
    }
    add_need(analysis, analysis->closure, environment);
}

static Environment *open_scope(Analysis *analysis) {
    Environment *scope = ARENA_NEW(analysis->arena, Environment);
    *scope = (Environment){.creator = analysis->closure, .enclosing = analysis->scope};
    scope->depth = analysis->scope ? analysis->scope->depth + 1 : 0;
    scope->loop_depth = analysis->loop_depth;
    scope->jump_targets = analysis->jump_targets;
    return analysis->scope = scope;
}

static void visit_children(Analysis *analysis, const Bound *node) {
    BoundChildren children = bound_children(node);
    VECTOR_EACH (child, children)
        if (child) visit(analysis, child);
}

// A function's body is a block that ends with the block that was written. Both share the parameters' scope.
static bool is_outermost_block(const Bound *body, const Bound *node) {
    if (node->kind != BOUND_BLOCK || body->kind != BOUND_BLOCK) return false;
    const Bound *statements = body->as.block.statements;
    return node == body || (bound_count(statements) && node == VECTOR_LAST(statements->list));
}

static void visit_scope(Analysis *analysis, const Bound *node) {
    Environment *enclosing = analysis->scope;
    if (node->locals && node->locals->count && !is_outermost_block(analysis->closure->source->body, node)) {
        Environment *scope = open_scope(analysis);
        map_put(analysis->arena, &analysis->captures.by_locals, node->locals, NULL, scope);
        VECTOR_EACH (local, *node->locals) analysis->captures.variables[local->index].environment = scope;
    }
    visit_children(analysis, node);
    analysis->scope = enclosing;
}

// A nested function counts as a loop, since it may run many times in one life of the scopes around it.
static Closure *visit_function(Analysis *analysis, const BoundFunction *function) {
    Closure *closure = closure_of(analysis, function->method);
    if (closure->source) return closure;
    closure->source = function;
    closure->outer = analysis->closure;
    VECTOR_PUSH(analysis->arena, &analysis->captures.closures, closure);

    analysis->closure = closure;
    analysis->loop_depth++;
    closure->top = open_scope(analysis);
    visit(analysis, function->body);
    analysis->scope = closure->top->enclosing;
    analysis->loop_depth--;
    analysis->closure = closure->outer;
    return closure;
}

static void visit_lambda(Analysis *analysis, const Bound *node) {
    Closure *lambda = visit_function(analysis, node->function);
    lambda->is_converted = true;
    VECTOR_PUSH(analysis->arena, &analysis->sites, (LambdaSite){lambda, analysis->loop_depth});
}

static void visit(Analysis *analysis, const Bound *node) {
    switch (node->kind) {
    case BOUND_LOCAL: visit_local(analysis, node->local); break;
    case BOUND_LAMBDA: visit_lambda(analysis, node); break;
    case BOUND_LOCAL_FUNCTION: visit_function(analysis, node->function); break;
    case BOUND_LABEL: analysis->jump_targets += node->label->name != NULL; break;
    case BOUND_BLOCK:
    case BOUND_SECTION:
        analysis->jump_targets += node->kind == BOUND_SECTION;
        visit_scope(analysis, node);
        break;
    case BOUND_LOOP:
    case BOUND_FOREACH:
        analysis->loop_depth++;
        (node->kind == BOUND_LOOP ? visit_scope : visit_children)(analysis, node);
        analysis->loop_depth--;
        break;
    case BOUND_NEW_DELEGATE:
    case BOUND_CALL:
        if (node->member->role == ROLE_LOCAL_FUNCTION) visit_local_function_use(analysis, node);
        if (node->kind == BOUND_NEW_DELEGATE && is_cacheable_delegate(node))
            analysis->captures.has_static_delegates = true;
        visit_children(analysis, node);
        break;
    default: visit_children(analysis, node); break;
    }
}

// ---- Placing the environments. ----

static bool outlives_its_call(const Closure *closure) {
    return closure->is_converted || closure->source->yield_type || member_has(closure->source->method, MODIFIER_ASYNC);
}

// The environment that can take this one's variables with no change to any lifetime: it is created exactly as
// often, and the very same functions use it.
static Environment *merge_target(const Analysis *analysis, const Environment *inner) {
    Environment *outer = inner->enclosing;
    while (outer && !outer->variables.count) outer = outer->enclosing;
    if (!outer || outer->loop_depth != inner->loop_depth || outer->jump_targets != inner->jump_targets) return NULL;
    if (outer->users.count != inner->users.count) return NULL;
    VECTOR_EACH (user, inner->users)
        if (!map_get(&analysis->needs, user, outer)) return NULL;
    return outer;
}

static void remove_emptied(EnvironmentList *environments, const Environment *this_environment) {
    int kept = 0;
    VECTOR_EACH (environment, *environments)
        if (environment->variables.count || environment == this_environment) environments->items[kept++] = environment;
    environments->count = kept;
}

static void merge_environments(Analysis *analysis) {
    Captures *captures = &analysis->captures;
    VECTOR_EACH (inner, captures->environments) {
        Environment *outer = merge_target(analysis, inner);
        if (!outer) continue;
        VECTOR_EACH (local, inner->variables) {
            VECTOR_PUSH(analysis->arena, &outer->variables, local);
            captures->variables[local->index].environment = outer;
        }
        inner->variables.count = 0;
    }
    remove_emptied(&captures->environments, captures->this_environment);
    VECTOR_EACH (closure, captures->closures) remove_emptied(&closure->needs, captures->this_environment);
}

static void choose_host(Closure *closure) {
    VECTOR_EACH (environment, closure->needs)
        if (environment->is_object && (!closure->host || environment->depth > closure->host->depth))
            closure->host = environment;
}

// The innermost object that is at hand where the environment is created.
static Environment *object_around(const Environment *environment) {
    const Closure *creator = environment->creator;
    for (Environment *scope = environment->enclosing; scope && scope->creator == creator; scope = scope->enclosing)
        if (scope->is_object) return scope;
    return creator->host;
}

static void link_needs(const Closure *closure) {
    VECTOR_EACH (needed, closure->needs) {
        if (!needed->is_object) continue;
        for (Environment *step = closure->host; step != needed; step = step->parent) step->parent = object_around(step);
    }
}

Captures captures_analyse(Arena *arena, const BoundFunction *method) {
    Analysis analysis = {.arena = arena};
    Captures *captures = &analysis.captures;
    captures->variables = ARENA_ARRAY(arena, Variable, method->local_count);
    Environment *this_environment = captures->this_environment = open_scope(&analysis);
    this_environment->creator = closure_of(&analysis, method->method);
    this_environment->is_object = true;
    if (method->this_local) captures->variables[method->this_local->index].environment = this_environment;
    visit_function(&analysis, method);

    merge_environments(&analysis);
    VECTOR_EACH (closure, captures->closures)
        if (outlives_its_call(closure))
            VECTOR_EACH (environment, closure->needs) environment->is_object = true;
    VECTOR_EACH (closure, captures->closures) choose_host(closure);
    VECTOR_EACH (closure, captures->closures) link_needs(closure);
    VECTOR_EACH (site, analysis.sites) {
        const Environment *host = site.lambda->host;
        if (host && host != this_environment && site.loop_depth > host->loop_depth)
            map_put(arena, &captures->repeated, site.lambda, NULL, site.lambda);
    }
    return *captures;
}
