// Loops, and the ways of going through a collection.
#include "compiler/binding/binder.h"

typedef struct {
    JumpTarget next, done;
} LoopLabels;

static LoopLabels new_labels(Binder *binder) {
    return (LoopLabels){{build_label(binder->build), binder->finally_depth},
                        {build_label(binder->build), binder->finally_depth}};
}

static Bound *bind_body(const Binder *binder, const LoopLabels *labels, const Syntax *body) {
    Binder inner = *binder;
    inner.continue_target = &labels->next;
    inner.break_target = &labels->done;
    return bind_embedded(&inner, body);
}

static Bound *create_loop(Binder *binder, Label *next, Label *done) {
    Bound *loop = build_node(binder->build, BOUND_LOOP, NULL);
    loop->as.loop.next = build_place(binder->build, next);
    loop->as.loop.done = build_place(binder->build, done);
    return loop;
}

static Bound *bind_each(Binder *binder, const Syntax *statements) {
    Bound *list = build_list(binder->build);
    bind_statements(binder, syntax_items(statements), list);
    return build_block(binder->build, list);
}

Bound *bind_loop(Binder *binder, const Syntax *syntax) {
    bool is_for = syntax->kind == SYNTAX_FOR;
    const Syntax *condition = is_for ? syntax->as.for_statement.condition : syntax->as.while_statement.condition;
    const Syntax *body = is_for ? syntax->as.for_statement.body : syntax->as.while_statement.body;
    if (syntax->kind == SYNTAX_DO) {
        condition = syntax->as.do_statement.condition;
        body = syntax->as.do_statement.body;
    }

    Binder whole = binder_enter_scope(binder);
    Bound *initializers = is_for ? bind_each(&whole, syntax->as.for_statement.initializers) : NULL;
    Binder pass = binder_enter_scope(&whole);
    LoopLabels labels = new_labels(binder);
    Bound *loop = create_loop(binder, labels.next.label, labels.done.label);
    loop->locals = pass.locals->locals;
    loop->flags = syntax->kind == SYNTAX_DO ? BOUND_IS_BODY_FIRST : 0;
    loop->as.loop.condition = condition ? bind_condition(&pass, condition) : NULL;
    loop->as.loop.body = bind_body(&pass, &labels, body);
    if (!is_for) return loop;
    Binder step = binder_enter_name_scope(&pass);
    loop->as.loop.step = bind_each(&step, syntax->as.for_statement.steps);
    return binder_block(&whole, BUILD_LIST(binder->build, initializers, loop));
}

// ---- Enumeration ----

static Type *find_enumerable_interface(Binder *binder, Type *type, bool is_async) {
    Type *found = NULL;
    TypeList interfaces = type_interfaces(type);
    VECTOR_EACH (interface, interfaces) {
        if (!type_is(interface, is_async ? KNOWN_ASYNC_ENUMERABLE : KNOWN_ENUMERABLE)) continue;
        if (found) return FAIL(binder, ENUMERABLE_TWICE, type_display(type))->type;
        found = interface;
    }
    Type *untyped = known(binder, KNOWN_UNTYPED_ENUMERABLE);
    return !found && !is_async && type_is_subtype(type, untyped) ? untyped : found;
}

// The type's own method comes first, then an interface's, then an extension method.
static Bound *get_enumerator(Binder *binder, Bound *collection, bool is_async) {
    const char *name = is_async ? "GetAsyncEnumerator" : "GetEnumerator";
    CallSite own = {.members = lookup_members(binder, collection->type, binder_name(binder, name), true),
                    .needs_instance = true};
    bool has_own =
        own.members.count && own.members.items[0]->kind == MEMBER_METHOD && overloads_resolve(binder, &own).best;
    Type *interface = has_own ? NULL : find_enumerable_interface(binder, collection->type, is_async);
    if (interface) collection = convert(binder, collection, interface);
    return is_error(collection) ? collection : try_call_by_name(binder, collection, name, NO_ARGUMENTS);
}

// An enumerator that is not known to be disposable may still turn out to be.
static Bound *dispose_enumerator(Binder *binder, Bound *enumerator, bool is_async) {
    Bound *dispose = dispose_of(binder, enumerator, is_async);
    if (dispose || is_async || type_is_sealed(enumerator->type) || !type_is_reference(enumerator->type)) return dispose;
    return dispose_of(binder, BUILD(binder->build, AS_TYPE, known(binder, KNOWN_DISPOSABLE), enumerator), false);
}

static bool begin_indexed(Binder *binder, Enumeration *enumeration) {
    Type *type = enumeration->collection->type;
    Type *element = type_is_span(type) ? type_first_argument(type) : type->element;
    if (type_is(type, KNOWN_STRING)) element = known(binder, KNOWN_CHAR);
    if (!element) return false;
    Local *current = build_local(binder->build, LOCAL_TEMPORARY, NULL, element);
    if (type_is_span(type)) current->ref = type_is(type, KNOWN_SPAN) ? REF_MUTABLE : REF_READONLY;
    enumeration->current = build_read(binder->build, current);
    return true;
}

bool enumeration_begin(Binder *binder, Bound *collection, bool is_async, Enumeration *enumeration) {
    *enumeration = (Enumeration){.collection = collection};
    if (is_error(collection)) return false;
    if (!is_async && begin_indexed(binder, enumeration)) return true;
    Bound *created = get_enumerator(binder, collection, is_async);
    if (!created)
        binder_error(binder, collection->span, is_async ? ERROR_NOT_ASYNC_ENUMERABLE : ERROR_NOT_ENUMERABLE,
                     type_display(collection->type));
    if (!created || is_error(created)) return false;

    enumeration->setup = build_list(binder->build);
    Bound *enumerator = build_temporary(binder->build, enumeration->setup, created);
    Member *current = lookup_property(binder, enumerator->type, "Current");
    Bound *move_next = try_call_by_name(binder, enumerator, is_async ? "MoveNextAsync" : "MoveNext", NO_ARGUMENTS);
    if (move_next && is_async) move_next = await_value(binder, move_next);
    if (move_next && is_error(move_next)) return false;
    if (!current || !move_next || !type_is(move_next->type, KNOWN_BOOL)) {
        FAIL_AT(binder, collection->span, NOT_AN_ENUMERATOR, type_display(enumerator->type));
        return false;
    }
    enumeration->move_next = move_next;
    enumeration->current = access_data(binder, enumerator, current, NULL);
    enumeration->dispose = dispose_enumerator(binder, enumerator, is_async);
    return true;
}

Bound *enumeration_end(Binder *binder, const Enumeration *enumeration, Bound *body, Label *next, Label *done) {
    Builder *build = binder->build;
    if (!enumeration->setup) {
        Bound *node = BUILD(build, FOREACH, NULL, enumeration->collection, body, build_place(build, next),
                            build_place(build, done));
        node->local = enumeration->current->local;
        return node;
    }
    Bound *loop = create_loop(binder, next, done);
    loop->as.loop.condition = enumeration->move_next;
    loop->as.loop.body = body;
    build_append(build, enumeration->setup,
                 enumeration->dispose ? build_try_finally(build, loop, enumeration->dispose) : loop);
    return build_block(build, enumeration->setup);
}

Type *enumerated_type(Binder *binder, Type *collection) {
    Binder quiet = binder_quiet(binder);
    quiet.params_depth++;
    Enumeration enumeration;
    Bound *sample = build_node(binder->build, BOUND_DEFAULT, collection);
    return enumeration_begin(&quiet, sample, false, &enumeration) ? enumeration.current->type : NULL;
}

static bool only_declares(const Syntax *target) {
    if (target->kind != SYNTAX_TUPLE) return target->kind == SYNTAX_DECLARATION || name_is(target->name, "_");
    SYNTAX_EACH (argument, target->as.tuple.arguments)
        if (!only_declares(argument->as.argument.value)) return false;
    return true;
}

static Bound *assign_iteration_variable(Binder *binder, const Syntax *variable, Bound *current) {
    if (!only_declares(variable)) return FAIL_AT(binder, variable->span, FOREACH_NEEDS_DECLARATION);
    if (is_deconstruction(variable))
        return deconstruct_into(binder, bind_deconstruction_targets(binder, variable), current, false);
    const Syntax *type_syntax = variable->as.declaration.type;
    const Syntax *designation = variable->as.declaration.designation;
    Type *type = variable_type(binder, type_syntax) ?: current->type;
    Local *local = binder_declare(binder, designation->name, designation->span, type);
    local->ref = ref_kind_of_type(type_syntax);
    bool is_reference = current->kind == BOUND_LOCAL ? current->local->ref : bound_is_variable(current);
    if (local->ref && !is_reference && !is_error(current)) return FAIL_AT(binder, variable->span, NOT_A_VARIABLE);
    Bound *value = local->ref ? reference_to(binder, current, type, local->ref) : cast(binder, current, type);
    return build_declaration(binder->build, local, value);
}

Bound *bind_foreach(Binder *binder, const Syntax *syntax) {
    Binder whole = binder_enter_scope(binder);
    Enumeration enumeration;
    Bound *collection = bind_operand(&whole, syntax->as.foreach.collection);
    collection =
        is_null_literal(collection) ? FAIL_AT(binder, collection->span, NULL_ENUMERATED) : settle(&whole, collection);
    bool is_valid = enumeration_begin(&whole, collection, syntax->modifiers & MODIFIER_AWAIT, &enumeration);

    Binder pass = binder_enter_scope(&whole);
    Bound *assign = assign_iteration_variable(&pass, syntax->as.foreach.variable,
                                              is_valid ? enumeration.current : binder_failed(binder));
    VECTOR_EACH (local, *pass.locals->locals) local->modifiers |= MODIFIER_READONLY;
    LoopLabels labels = new_labels(binder);
    Bound *body =
        binder_block(&pass, BUILD_LIST(binder->build, assign, bind_body(&pass, &labels, syntax->as.foreach.body)));
    if (!is_valid) return binder_failed(binder);
    Bound *loop = enumeration_end(&whole, &enumeration, body, labels.next.label, labels.done.label);
    return binder_block(&whole, BUILD_LIST(binder->build, loop));
}
