#include "compiler/lowering/closures.h"

#include "compiler/lowering/captures.h"

typedef struct {
    Builder builder; // Its function is the current closure's `converted`.
    Captures captures;
    Closure *closure;
    Local **locals; // By the old index. Each function numbers its locals and labels afresh.
    Label **labels;
    Member **fields; // Of captured variables, likewise.
    Map passed;      // A Closure and a struct Environment that it needs, to the parameter that refers to it.
    Map caches;      // The class `<>c` to the field that holds its one instance.
    int cache_count;
} Converter;

static Bound *convert(void *context, Bound *node);

// ---- Declaring the types and the methods. ----

static void declare_environment(Converter *converter, Environment *environment, int ordinal) {
    const char *name = arena_format(converter->builder.arena, "<>c__DisplayClass0_%d", ordinal);
    TypeKind kind = environment->is_object ? TYPE_CLASS : TYPE_STRUCT;
    environment->type = synthesise_type(environment->creator->source->method, kind, NULL, name);
    VECTOR_EACH (local, environment->variables)
        converter->fields[local->index] = synthesise_field(environment->type, 0, local->type, local->name);
}

static void declare_link(Converter *converter, Environment *environment) {
    bool is_this = environment->parent == converter->captures.this_environment;
    const char *name = is_this ? "<>4__this" : "CS$<>8__locals";
    environment->link = synthesise_field(environment->type, 0, environment->parent->type, name);
}

// Only a generic local function sees more type parameters than the function around it, and needs its own class.
static Type *statics_of(Closure *closure) {
    while (closure->outer && !closure->source->method->arity) closure = closure->outer;
    if (!closure->statics) closure->statics = synthesise_type(closure->source->method, TYPE_CLASS, NULL, "<>c");
    return closure->statics;
}

static bool is_lambda(const Closure *closure) { return closure->source->method->role != ROLE_LOCAL_FUNCTION; }

// Even a lambda that captures nothing is an instance method, since a delegate calls those most directly.
static Member *declare_method(Converter *converter, Closure *closure, int ordinal) {
    Arena *arena = converter->builder.arena;
    const Member *original = closure->source->method;
    Name outermost = converter->captures.closures.items[0]->source->method->name;
    const char *name = is_lambda(closure) ? arena_format(arena, "<%s>b__%d", outermost, ordinal)
                                          : arena_format(arena, "<%s>g__%s|0_%d", outermost, original->name, ordinal);
    Type *owner = closure->host ? closure->host->type : NULL;
    if (!owner && is_lambda(closure)) owner = statics_of(closure);
    Modifiers modifiers = (original->modifiers & MODIFIER_ASYNC) | (owner ? 0 : MODIFIER_STATIC);
    Member *method = synthesise_method(owner ? owner : original->owner, original, modifiers, original->arguments, name);
    method->type = original->type;
    method->ref = original->ref;
    VECTOR_EACH (parameter, original->parameters) VECTOR_PUSH(arena, &method->parameters, parameter);
    VECTOR_EACH (environment, closure->needs) {
        Parameter passed = {.name = environment->type->definition->name, .type = environment->type, .ref = REF_MUTABLE};
        if (!environment->is_object) VECTOR_PUSH(arena, &method->parameters, passed);
    }
    return method;
}

static void declare_function(Converter *converter, Closure *closure, Member *method) {
    Arena *arena = converter->builder.arena;
    BoundFunction *function = closure->converted = build_function(arena, method, NULL);
    function->yield_type = closure->source->yield_type;
    Local **parameter = function->parameters.items;
    VECTOR_EACH (local, closure->source->parameters) converter->locals[local->index] = *parameter++;
    VECTOR_EACH (environment, closure->needs)
        if (!environment->is_object) map_put(arena, &converter->passed, closure, environment, *parameter++);
}

static void declare_all(Converter *converter) {
    Captures *captures = &converter->captures;
    Closure *outermost = captures->closures.items[0];
    declare_function(converter, outermost, outermost->source->method);
    captures->this_environment->type = outermost->source->method->owner;
    captures->this_environment->holder = outermost->converted->this_local;

    VECTOR_EACH (environment, captures->environments) declare_environment(converter, environment, environment_index);
    VECTOR_EACH (environment, captures->environments)
        if (environment->parent) declare_link(converter, environment);
    for (int i = 1; i < captures->closures.count; i++) {
        Closure *closure = captures->closures.items[i];
        Member *method = declare_method(converter, closure, i - 1);
        declare_function(converter, closure, method);
        method->bound = closure->converted;
        VECTOR_PUSH(converter->builder.arena, &outermost->converted->offshoots, method);
    }
}

// ---- Variables. ----

static Bound *reach(Converter *converter, const Environment *environment) {
    Builder *builder = &converter->builder;
    const Closure *closure = converter->closure;
    if (environment->creator == closure) return build_read(builder, environment->holder);
    if (!environment->is_object) return build_read(builder, map_get(&converter->passed, closure, environment));
    Bound *object = build_read(builder, closure->converted->this_local);
    for (const Environment *step = closure->host; step != environment; step = step->parent)
        object = build_field(builder, object, step->link);
    return object;
}

static Local *renumber_local(Converter *converter, const Local *local) {
    Local **renumbered = &converter->locals[local->index];
    if (*renumbered && (*renumbered)->function == converter->builder.function) return *renumbered;
    *renumbered = build_local(&converter->builder, local->kind, local->name, local->type);
    (*renumbered)->ref = local->ref;
    (*renumbered)->span = local->span;
    return *renumbered;
}

static Label *renumber_label(Converter *converter, const Label *label) {
    Label **renumbered = &converter->labels[label->index];
    if (*renumbered) return *renumbered;
    *renumbered = build_label(&converter->builder);
    (*renumbered)->name = label->name;
    return *renumbered;
}

static Bound *convert_local(Converter *converter, const Local *local) {
    Variable variable = converter->captures.variables[local->index];
    if (local->kind == LOCAL_THIS) return reach(converter, variable.environment);
    if (!variable.is_captured) return build_read(&converter->builder, renumber_local(converter, local));
    return build_field(&converter->builder, reach(converter, variable.environment), converter->fields[local->index]);
}

// ---- Scopes. ----

// Returns the statements that bring the environment into being, or NULL if nothing in the scope is captured.
static Bound *create_environment(Converter *converter, Environment *environment) {
    if (!environment || !environment->variables.count) return NULL;
    Builder *builder = &converter->builder;
    Type *type = environment->type;
    Bound *statements = build_list(builder);
    Bound *holder = build_temporary(
        builder, statements, environment->is_object ? build_allocation(builder, type) : build_default(builder, type));
    environment->holder = holder->local;
    environment->holder->kind = LOCAL_VARIABLE; // It lasts as long as its scope.
    if (environment->link) {
        Bound *link = build_field(builder, holder, environment->link);
        build_append(builder, statements, build_assign(builder, link, reach(converter, environment->parent)));
    }
    VECTOR_EACH (local, environment->variables) {
        if (local->kind != LOCAL_PARAMETER) continue;
        Bound *argument = build_read(builder, renumber_local(converter, local));
        build_append(builder, statements, build_assign(builder, convert_local(converter, local), argument));
    }
    return statements;
}

static Bound *convert_children(Converter *converter, Bound *node) {
    Bound *converted = rewrite_children(&converter->builder, node, convert, converter);
    return converted == node ? build_copy(&converter->builder, node) : converted;
}

static Bound *convert_scope(Converter *converter, Bound *node) {
    Builder *builder = &converter->builder;
    if (!node->locals) return convert_children(converter, node);
    Environment *environment = map_get(&converter->captures.by_locals, node->locals, NULL);
    Bound *creation = create_environment(converter, environment);
    Bound *scope = convert_children(converter, node);
    scope->locals = ARENA_NEW(builder->arena, LocalList);
    VECTOR_EACH (local, *node->locals)
        if (!converter->captures.variables[local->index].is_captured)
            VECTOR_PUSH(builder->arena, scope->locals, renumber_local(converter, local));
    if (!creation) return scope;

    VECTOR_PUSH(builder->arena, scope->locals, environment->holder);
    if (node->kind == BOUND_LOOP) {
        scope->as.loop.condition = build_sequence(builder, creation, scope->as.loop.condition);
    } else {
        BOUND_EACH (statement, scope->as.block.statements) build_append(builder, creation, statement);
        scope->as.block.statements = creation;
    }
    return scope;
}

// ---- Calls and delegates. ----

static Bound *evaluate_once(Builder *builder, Bound *cache, Bound *value) {
    Bound *statements = build_list(builder);
    Bound *result = build_temporary(builder, statements, cache);
    Bound *fill = build_assign(builder, cache, build_assign(builder, result, value));
    build_append(builder, statements, build_if(builder, build_is_null(builder, result), fill, NULL));
    return build_sequence(builder, statements, result);
}

// Keeps the delegate in a field of the host, or in a static one if there is no host.
static Bound *cache_delegate(Converter *converter, Bound *delegate, const Environment *host) {
    Builder *builder = &converter->builder;
    const char *name = arena_format(builder->arena, "<>9__%d", converter->cache_count++);
    Member *field = host ? synthesise_field(host->type, 0, delegate->type, name)
                         : synthesise_field(statics_of(converter->closure), MODIFIER_STATIC, delegate->type, name);
    return evaluate_once(builder, build_field(builder, host ? reach(converter, host) : NULL, field), delegate);
}

static Bound *statics_instance(Converter *converter, Type *statics) {
    Builder *builder = &converter->builder;
    Member *field = map_get(&converter->caches, statics, NULL);
    if (!field) {
        field = synthesise_field(statics, MODIFIER_STATIC, statics, "<>9");
        map_put(builder->arena, &converter->caches, statics, NULL, field);
    }
    return evaluate_once(builder, build_field(builder, NULL, field), build_allocation(builder, statics));
}

static Bound *convert_lambda(Converter *converter, const Bound *node) {
    const Closure *lambda = map_get(&converter->captures.by_method, node->function->method->definition, NULL);
    Member *method = lambda->converted->method;
    Bound *target = lambda->host ? reach(converter, lambda->host) : statics_instance(converter, method->owner);
    Bound *delegate = BUILD(&converter->builder, NEW_DELEGATE, node->type, target);
    delegate->member = method;

    // A field of the host cannot tell apart the instantiations of a generic local function.
    bool is_repeated = map_get(&converter->captures.repeated, lambda, NULL) && !method->arity;
    return !lambda->host || is_repeated ? cache_delegate(converter, delegate, lambda->host) : delegate;
}

// Points a CALL or a NEW_DELEGATE at the method that the local function became.
static void redirect_to_local_function(Converter *converter, Bound *use) {
    Builder *builder = &converter->builder;
    const Closure *callee = map_get(&converter->captures.by_method, use->member->definition, NULL);
    Bound *receiver = callee->host ? reach(converter, callee->host) : NULL;
    use->member = member_instantiate(callee->converted->method, use->member->arguments);
    if (use->kind == BOUND_NEW_DELEGATE) {
        use->as.new_delegate.target = receiver;
        return;
    }
    BoundChildren written = bound_items(use->as.call.arguments);
    Bound *arguments = build_list_of(builder, written.items, written.count);
    VECTOR_EACH (environment, callee->needs)
        if (!environment->is_object)
            build_append(builder, arguments, build_ref(builder, reach(converter, environment)));
    use->as.call.receiver = receiver;
    use->as.call.arguments = arguments;
}

static Bound *convert_method_use(Converter *converter, Bound *node) {
    Bound *use = convert_children(converter, node);
    if (use->member->role == ROLE_LOCAL_FUNCTION) redirect_to_local_function(converter, use);
    return use->kind == BOUND_NEW_DELEGATE && is_cacheable_delegate(use) ? cache_delegate(converter, use, NULL) : use;
}

// ---- The walk. ----

static Bound *convert_by_kind(Converter *converter, Bound *node) {
    Bound *converted;
    switch (node->kind) {
    case BOUND_LOCAL: return convert_local(converter, node->local);
    case BOUND_LAMBDA: return convert_lambda(converter, node);
    case BOUND_LOCAL_FUNCTION: return build_block(&converter->builder, NULL);
    case BOUND_CALL:
    case BOUND_NEW_DELEGATE: return convert_method_use(converter, node);
    case BOUND_BLOCK:
    case BOUND_SECTION:
    case BOUND_LOOP: return convert_scope(converter, node);
    case BOUND_LABEL:
    case BOUND_GOTO:
    case BOUND_CASE:
        converted = convert_children(converter, node);
        converted->label = renumber_label(converter, node->label);
        return converted;
    case BOUND_CATCH:
    case BOUND_COMPOUND:
    case BOUND_IF_PRESENT:
    case BOUND_AWAIT:
    case BOUND_FOREACH:
        converted = convert_children(converter, node);
        converted->local = renumber_local(converter, node->local);
        return converted;
    default: return rewrite_children(&converter->builder, node, convert, converter);
    }
}

static Bound *convert(void *context, Bound *node) {
    Converter *converter = context;
    Span span = converter->builder.span;
    converter->builder.span = node->span;
    Bound *converted = convert_by_kind(converter, node);
    converter->builder.span = span;
    return converted;
}

static void convert_function(Converter *converter, Closure *closure) {
    Builder *builder = &converter->builder;
    *builder = builder_for(closure->converted);
    converter->closure = closure;
    Bound *creation = create_environment(converter, closure->top);
    Bound *body = convert(converter, closure->source->body);
    if (creation) build_append(builder, creation, body);
    closure->converted->body = creation ? build_block(builder, creation) : body;
}

const BoundFunction *closures_convert(const BoundFunction *method) {
    Arena *arena = method->method->owner->symbols->arena;
    Converter converter = {.builder.arena = arena, .captures = captures_analyse(arena, method)};
    if (converter.captures.closures.count == 1 && !converter.captures.has_static_delegates) return method;

    converter.locals = ARENA_ARRAY(arena, Local *, method->local_count);
    converter.fields = ARENA_ARRAY(arena, Member *, method->local_count);
    converter.labels = ARENA_ARRAY(arena, Label *, method->label_count);
    declare_all(&converter);
    VECTOR_EACH (closure, converter.captures.closures) convert_function(&converter, closure);
    return converter.captures.closures.items[0]->converted;
}
