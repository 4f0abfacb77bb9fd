// Method groups as delegates, and the delegate type that a function has by itself.
#include "compiler/binding/binder.h"

static Resolution resolve_for(Binder *binder, Bound *group, const Member *invoke, CallSite *site) {
    site->is_for_delegate = true;
    VECTOR_EACH (parameter, invoke->parameters)
        VECTOR_PUSH(binder->arena, &site->arguments,
                    (Argument){build_node(binder->build, BOUND_DEFAULT, parameter.type), NULL, parameter.ref});
    return resolve_method_group(binder, group, site);
}

Member *method_group_select(Binder *binder, Bound *group, const Member *invoke) {
    Candidate *best = resolve_for(binder, group, invoke, &(CallSite){0}).best;
    return best ? best->member : NULL;
}

// A delegate hands values on as they are, so only references may vary.
static bool passes_as(Type *from, Type *to, RefKind ref) {
    return type_same(from, to) || (!ref && type_is_reference(from) && type_is_subtype(from, to));
}

static bool parameters_fit(const Member *method, const Member *invoke) {
    int skipped = method->parameters.count - invoke->parameters.count;
    VECTOR_EACH (given, invoke->parameters) {
        Parameter taken = method->parameters.items[given_index + skipped];
        if (given.ref != taken.ref || !passes_as(given.type, taken.type, given.ref)) return false;
    }
    return true;
}

bool delegate_result_fits(const Member *method, const Member *invoke) {
    return method->ref == invoke->ref && passes_as(method->type, invoke->type, method->ref);
}

bool method_group_converts(Binder *binder, Bound *group, Type *to) {
    Member *invoke = type_delegate_invoke(to);
    Candidate *best = resolve_for(binder, group, invoke, &(CallSite){.invoke = invoke}).best;
    return best && parameters_fit(best->member, invoke);
}

static Bound *delegate_target(Binder *binder, Bound *group, Member *method, bool is_extension) {
    if (attribute_find(method->attributes, "Conditional"))
        return FAIL_AT(binder, group->span, DELEGATE_OF_CONDITIONAL, member_display(method));
    if (member_has(method, MODIFIER_PARTIAL) && !binding_has_body(method))
        return FAIL_AT(binder, group->span, DELEGATE_WITHOUT_BODY, member_display(method));
    if (is_nullable(method->owner)) return FAIL_AT(binder, group->span, DELEGATE_ON_NULLABLE, member_display(method));
    Bound *target = is_extension ? group->as.method_group.receiver : method_group_receiver(binder, group, method);
    if (!target || is_error(target) || target->kind == BOUND_TYPE || type_is_reference(target->type)) return target;
    if (is_extension) return FAIL_AT(binder, group->span, EXTENSION_DELEGATE_ON_VALUE, member_display(method));
    return convert(binder, target, known(binder, KNOWN_OBJECT));
}

Bound *method_group_convert(Binder *binder, Bound *group, Type *to) {
    Member *invoke = type_delegate_invoke(to);
    CallSite site = {.invoke = invoke};
    Resolution resolution = resolve_for(binder, group, invoke, &site);
    const Candidate *found = resolution.best ?: resolution.closest;
    if (resolution.rival || (found && (found->fit == MISFIT_CONSTRAINT || found->fit == MISFIT_STATICNESS)))
        return overloads_report(binder, &site, resolution, group->span);
    Member *method = found && found->fit >= MISFIT_RESULT ? found->member : NULL;
    if (!method && !group->pending->methods.count && !function_natural_type(binder, group))
        return settle(binder, group);
    if (!method || !parameters_fit(method, invoke))
        return FAIL_AT(binder, group->span, NO_OVERLOAD_FOR_DELEGATE, group->pending->name, type_display(to));
    if (found->fit == MISFIT_RESULT)
        return FAIL_AT(binder, group->span, DELEGATE_RESULT, member_display(method), type_display(to));

    if (is_nullable(method->owner)) method = member_original(method); // Boxing leaves only the value, to override it.
    Bound *target = delegate_target(binder, group, method, site.is_extension);
    if (target && is_error(target)) return target;
    Bound *node = BUILD(binder->build, NEW_DELEGATE, to, target);
    node->member = method;
    node->flags = BOUND_IS_IMPLICIT | (group->pending->is_direct ? BOUND_IS_DIRECT : 0);
    return node;
}

Type *delegate_type_for(Binder *binder, ParameterList parameters, Type *result, RefKind ref) {
    TypeList arguments = {0};
    bool is_plain = !ref;
    VECTOR_EACH (parameter, parameters) {
        is_plain &= !parameter.ref && !(parameter.modifiers & MODIFIER_PARAMS) && !parameter_default(parameter);
        VECTOR_PUSH(binder->arena, &arguments, parameter.type);
    }
    bool is_action = type_is(result, KNOWN_VOID);
    if (!is_action) VECTOR_PUSH(binder->arena, &arguments, result);
    Type *generic =
        is_plain ? type_library(binder->symbols, "System", is_action ? "Action" : "Func", arguments.count) : NULL;
    bool fits = generic && type_check_constraints(generic->arguments, arguments, 0, NULL, (Span){0});
    if (fits) return type_substitute(generic, arguments);
    return type_anonymous_delegate(binder_own_type(binder), binder_type_parameters(binder), parameters, result, ref);
}

// The extension methods for the group's receiver, from the nearest scope that has any.
static MemberList nearest_extensions(Binder *binder, const Bound *group) {
    MemberList fitting = {0};
    for (const Scope *scope = binder->scope; scope && !fitting.count; scope = scope->outer) {
        MemberList methods = find_extensions(binder, scope, group->pending->name);
        VECTOR_EACH (method, methods)
            if (extension_takes(binder, group->as.method_group.receiver->type, method->parameters.items[0]))
                VECTOR_PUSH(binder->arena, &fitting, method);
    }
    return fitting;
}

static Type *method_group_natural_type(Binder *binder, const Bound *group) {
    const Pending *pending = group->pending;
    bool is_extension = !pending->methods.count && pending->allows_extension;
    MemberList methods = is_extension ? nearest_extensions(binder, group) : pending->methods;
    Member *method = NULL;
    VECTOR_EACH (candidate, methods) {
        if (candidate->arity != pending->type_arguments.count) continue;
        candidate = member_with_arguments(candidate, pending->type_arguments);
        if (method && !member_matches(candidate, method)) return NULL;
        if (!method) method = candidate;
    }
    if (!method) return NULL;
    ParameterList parameters = method->parameters;
    if (is_extension) parameters = (ParameterList){parameters.items + 1, parameters.count - 1, 0};
    return delegate_type_for(binder, parameters, method->type, method->ref);
}

Type *function_natural_type(Binder *binder, Bound *function) {
    Pending *pending = function->pending;
    if (!pending->natural_type)
        pending->natural_type = function->kind == BOUND_METHOD_GROUP ? method_group_natural_type(binder, function)
                                                                     : lambda_natural_type(binder, function);
    return pending->natural_type;
}
