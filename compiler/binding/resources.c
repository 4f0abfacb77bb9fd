// `try`, and the statements that C# defines by it: `using` and `lock`.
#include "compiler/binding/binder.h"

static Type *caught_type(Binder *binder, const Syntax *clause, const Bound *earlier_clauses) {
    const Syntax *syntax = clause->as.catch_clause.type;
    Type *exception = known(binder, KNOWN_EXCEPTION);
    Type *type = syntax ? binder_type(binder, syntax) : exception;
    if (!syntax || type->kind == TYPE_ERROR) return type;
    if (!type_is_subtype(type, exception))
        return FAIL_AT(binder, syntax->span, CATCH_NOT_EXCEPTION, type_display(type))->type;
    BOUND_EACH (earlier, earlier_clauses) {
        if (earlier->as.catch_clause.filter || earlier->local->type->kind == TYPE_ERROR ||
            !type_is_subtype(type, earlier->local->type))
            continue;
        FAIL_AT(binder, syntax->span, CATCH_UNREACHABLE, type_display(earlier->local->type));
        break;
    }
    return type;
}

// The named variable is set from the clause's temporary before the filter, or else before the body. It lives in a
// block around the whole statement, so that both see it.
static Bound *bind_catch(Binder *binder, const Syntax *clause, const Bound *earlier_clauses) {
    Builder *build = binder->build;
    Binder inner = binder_enter_name_scope(binder);
    Bound *node = build_node(build, BOUND_CATCH, NULL);
    node->span = clause->span;
    node->local = build_local(build, LOCAL_TEMPORARY, NULL, caught_type(binder, clause, earlier_clauses));
    Bound *assign = NULL;
    if (clause->name) {
        Local *variable = binder_declare(&inner, clause->name, clause->name_span, node->local->type);
        assign = build_declaration(build, variable, build_read(build, node->local));
    }
    if (clause->as.catch_clause.filter) {
        Binder filter = inner;
        filter.in_filter = true;
        node->as.catch_clause.filter =
            build_sequence(build, BUILD_LIST(build, assign), bind_condition(&filter, clause->as.catch_clause.filter));
        assign = NULL;
    }
    inner.in_catch = true;
    inner.catch_finally_depth = inner.finally_depth;
    node->as.catch_clause.body =
        build_block(build, BUILD_LIST(build, assign, bind_statement(&inner, clause->as.catch_clause.body)));
    return node;
}

Bound *bind_try(Binder *binder, const Syntax *syntax) {
    Binder whole = binder_enter_scope(binder);
    Bound *node = build_node(binder->build, BOUND_TRY, NULL);
    Binder guarded = whole;
    guarded.in_guarded_try |= syntax_count(syntax->as.try_statement.catches) > 0;
    node->as.try_statement.body = bind_statement(&guarded, syntax->as.try_statement.body);
    Bound *catches = node->as.try_statement.catches = build_list(binder->build);
    bool has_caught_all = false;
    SYNTAX_EACH (clause, syntax->as.try_statement.catches) {
        if (has_caught_all) return FAIL_AT(binder, clause->span, CATCH_AFTER_GENERAL);
        has_caught_all = !clause->as.catch_clause.type && !clause->as.catch_clause.filter;
        build_append(binder->build, catches, bind_catch(&whole, clause, catches));
    }
    if (syntax->as.try_statement.finally) {
        Binder finally = whole;
        finally.finally_depth++;
        node->as.try_statement.finally = bind_statement(&finally, syntax->as.try_statement.finally);
    }
    return binder_block(&whole, BUILD_LIST(binder->build, node));
}

// ---- using ----

static Bound *call_dispose(Binder *binder, Bound *resource, bool is_async) {
    const char *name = is_async ? "DisposeAsync" : "Dispose";
    Type *interface = known(binder, is_async ? KNOWN_ASYNC_DISPOSABLE : KNOWN_DISPOSABLE);
    bool goes_by_name = (is_async || type_is_ref_struct(resource->type)) &&
                        lookup_members(binder, resource->type, binder_name(binder, name), true).count;
    Bound *call = goes_by_name ? try_call_by_name(binder, resource, name, NO_ARGUMENTS) : NULL;
    if (!call && type_is_subtype(resource->type, interface))
        call = build_call(binder->build, resource, type_member(interface, name, 0), build_list(binder->build));
    return call && is_async ? await_value(binder, call) : call;
}

Bound *dispose_of(Binder *binder, Bound *resource, bool is_async) {
    if (!can_be_null(resource->type)) return call_dispose(binder, resource, is_async);
    Bound *present = nullable_placeholder(binder, resource);
    Bound *call = call_dispose(binder, present, is_async);
    return call ? nullable_if_present(binder, resource, present, call, NULL) : NULL;
}

static Bound *guard(Binder *binder, Bound *resource, bool is_async, Span span, Bound *body) {
    if (is_error(resource)) return body;
    Bound *dispose = dispose_of(binder, resource, is_async);
    if (!dispose)
        dispose = binder_error(binder, span, is_async ? ERROR_NOT_ASYNC_DISPOSABLE : ERROR_NOT_DISPOSABLE,
                               type_display(resource->type));
    return build_try_finally(binder->build, body, dispose);
}

static Bound *acquire(Binder *binder, const Syntax *locals, int index, bool is_async, SyntaxChildren guarded) {
    Builder *build = binder->build;
    Bound *statements = build_list(build);
    if (index == syntax_count(locals->as.locals.declarators)) {
        bind_statements(binder, guarded, statements);
        return build_block(build, statements);
    }
    const Syntax *declarator = syntax_at(locals->as.locals.declarators, index);
    Bound *assign = bind_declarator(binder, locals, declarator);
    Bound *resource = assign ? assign->as.assign.target : FAIL_AT(binder, declarator->span, USING_NEEDS_VALUE);
    if (assign) resource->local->modifiers |= MODIFIER_READONLY;
    Bound *body = acquire(binder, locals, index + 1, is_async, guarded);
    return build_block(build, BUILD_LIST(build, assign, guard(binder, resource, is_async, locals->span, body)));
}

Bound *bind_using_locals(Binder *binder, const Syntax *locals, Modifiers modifiers, SyntaxChildren guarded) {
    Span outer = binder->build->span;
    binder->build->span = locals->span;
    Bound *node = acquire(binder, locals, 0, modifiers & MODIFIER_AWAIT, guarded);
    binder->build->span = outer;
    return node;
}

Bound *bind_using(Binder *binder, const Syntax *syntax) {
    Builder *build = binder->build;
    const Syntax *resource = syntax->as.using_statement.resource;
    Binder inner = binder_enter_scope(binder);
    Bound *statements = build_list(build);
    if (resource->kind == SYNTAX_LOCALS) {
        build_append(build, statements,
                     bind_using_locals(&inner, resource, syntax->modifiers,
                                       (SyntaxChildren){&syntax->as.using_statement.body, 1}));
    } else {
        Bound *value = settle_or(&inner, bind_operand(&inner, resource), KNOWN_DISPOSABLE);
        Bound *kept = build_temporary(build, statements, value);
        build_append(build, statements,
                     guard(&inner, kept, syntax->modifiers & MODIFIER_AWAIT, resource->span,
                           bind_embedded(&inner, syntax->as.using_statement.body)));
    }
    return binder_block(&inner, statements);
}

// ---- lock ----

static Bound *call_lock(Binder *binder, Bound *subject, const char *name) {
    Builder *build = binder->build;
    if (type_is(subject->type, KNOWN_LOCK)) return build_invoke(build, subject, name, build_list(build));
    Type *monitor = type_library(binder->symbols, "System.Threading", "Monitor", 0);
    return build_invoke_static(build, monitor, name,
                               BUILD_LIST(build, convert(binder, subject, known(binder, KNOWN_OBJECT))));
}

Bound *bind_lock(Binder *binder, const Syntax *syntax) {
    Builder *build = binder->build;
    Bound *subject = bind_value(binder, syntax->as.lock.subject);
    if (!is_error(subject) && type_is_value(subject->type))
        subject = FAIL_AT(binder, subject->span, LOCK_NEEDS_REFERENCE, type_display(subject->type));
    Binder inner = *binder;
    inner.in_lock = true;
    Bound *body = bind_embedded(&inner, syntax->as.lock.body);
    if (is_error(subject)) return subject;

    Bound *statements = build_list(build);
    if (!type_is_reference(subject->type)) subject = convert(binder, subject, known(binder, KNOWN_OBJECT));
    subject = build_temporary(build, statements, subject);
    build_append(build, statements, call_lock(binder, subject, "Enter"));
    build_append(build, statements, build_try_finally(build, body, call_lock(binder, subject, "Exit")));
    return build_block(build, statements);
}
