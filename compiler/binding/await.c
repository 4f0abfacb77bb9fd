// `await`: the calls that the awaiter pattern asks for.
#include "compiler/binding/binder.h"

Type *task_result_type(Type *task) {
    if (type_is(task, KNOWN_TASK_OF) || type_is(task, KNOWN_VALUE_TASK_OF)) return type_first_argument(task);
    return type_is(task, KNOWN_TASK) || type_is(task, KNOWN_VALUE_TASK) ? type_known(task->symbols, KNOWN_VOID) : NULL;
}

static Bound *report_misplaced(Binder *binder) {
    const Member *method = binder_method(binder);
    if (method && member_has(method, MODIFIER_ASYNC)) {
        if (binder->in_lock) return FAIL(binder, AWAIT_IN_LOCK);
        return binder->in_filter ? FAIL(binder, AWAIT_IN_FILTER) : NULL;
    }
    if (method && method->role == ROLE_LAMBDA) return FAIL(binder, AWAIT_IN_PLAIN_LAMBDA);
    if (method && !type_is(method->type, KNOWN_VOID)) return FAIL(binder, AWAIT_IN_PLAIN_METHOD);
    return FAIL(binder, AWAIT_IN_VOID_METHOD);
}

Bound *await_value(Binder *binder, Bound *task) {
    Builder *build = binder->build;
    if (is_error(task)) return task;
    Bound *error = report_misplaced(binder);
    if (error) return error;
    if (type_is(task->type, KNOWN_VOID)) return FAIL(binder, AWAIT_VOID);
    Bound *get_awaiter = call_by_name(binder, task, "GetAwaiter", NO_ARGUMENTS);
    if (is_error(get_awaiter)) return get_awaiter;

    Type *type = get_awaiter->type;
    Type *notifier = type_helper(binder->symbols, "INotifyCompletion");
    Member *is_completed = lookup_property(binder, type, "IsCompleted");
    if (!is_completed || !type_is(is_completed->type, KNOWN_BOOL) || !type_is_subtype(type, notifier))
        return FAIL(binder, NOT_AN_AWAITER, type_display(type));
    Bound *awaiter = build_unset_temporary(build, type);
    Bound *result = call_by_name(binder, awaiter, "GetResult", NO_ARGUMENTS);
    if (is_error(result)) return result;

    Member *on_completed = type_member(notifier, "OnCompleted", 1);
    Bound *continuation = build_node(build, BOUND_DEFAULT, on_completed->parameters.items[0].type);
    Bound *schedule = build_call(build, awaiter, on_completed, BUILD_LIST(build, continuation));
    Bound *node = BUILD(build, AWAIT, result->type, get_awaiter, access_data(binder, awaiter, is_completed, NULL),
                        schedule, result);
    node->local = awaiter->local;
    return node;
}
