// Method groups as delegates, and the delegate type that a function has by itself.
#include "compiler/binding/binder.h"

static Resolution resolve_for(Binder *binder, Bound *group, const Member *invoke, CallSite *site) {
    *site = (CallSite){.is_for_delegate = true};
    VECTOR_EACH (parameter, invoke->parameters)
        VECTOR_PUSH(binder->arena, &site->arguments,
                    (Argument){build_node(binder->build, BOUND_DEFAULT, parameter.type), NULL, parameter.ref});
    return resolve_method_group(binder, group, site);
}

Member *method_group_select(Binder *binder, Bound *group, Member *invoke) {
    CallSite site;
    Candidate *best = resolve_for(binder, group, invoke, &site).best;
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

static bool result_fits(const Member *method, const Member *invoke) {
    return method->ref == invoke->ref && passes_as(method->type, invoke->type, method->ref);
}

bool method_group_converts(Binder *binder, Bound *group, Type *to) {
    Member *invoke = type_delegate_invoke(to);
    Member *method = method_group_select(binder, group, invoke);
    return method && parameters_fit(method, invoke) && result_fits(method, invoke);
}

static Bound *delegate_target(Binder *binder, Bound *group, Member *method, bool is_extension) {
    Bound *target = is_extension ? group->as.method_group.receiver : method_group_receiver(binder, group, method);
    if (!target || is_error(target) || target->kind == BOUND_TYPE || type_is_reference(target->type)) return target;
    if (is_extension)
        return binder_error(binder, group->span, ERROR_EXTENSION_DELEGATE_ON_VALUE, member_display(method));
    return convert(binder, target, known(binder, KNOWN_OBJECT));
}

Bound *method_group_convert(Binder *binder, Bound *group, Type *to) {
    Member *invoke = type_delegate_invoke(to);
    CallSite site;
    Resolution resolution = resolve_for(binder, group, invoke, &site);
    if (resolution.rival || (resolution.closest && resolution.closest->fit >= MISFIT_CONSTRAINT))
        return overloads_report(binder, &site, resolution, group->span);
    if (!resolution.best && !group->pending->methods.count) return settle(binder, group);
    Member *method = resolution.best ? resolution.best->member : NULL;
    if (!method || !parameters_fit(method, invoke))
        return binder_error(binder, group->span, ERROR_NO_OVERLOAD_FOR_DELEGATE, group->pending->name,
                            type_display(to));
    if (!result_fits(method, invoke))
        return binder_error(binder, group->span, ERROR_DELEGATE_RESULT, member_display(method), type_display(to));

    Bound *target = delegate_target(binder, group, method, site.is_extension);
    if (target && is_error(target)) return target;
    Bound *node = build_node(binder->build, BOUND_NEW_DELEGATE, to);
    node->member = method;
    node->flags = BOUND_IS_IMPLICIT | (group->pending->is_direct ? BOUND_IS_DIRECT : 0);
    node->as.new_delegate.target = target;
    return node;
}

static Type *synthesise_delegate(Binder *binder, ParameterList parameters, Type *result, RefKind ref) {
    TypeList type_parameters = binder_type_parameters(binder);
    Type *type = type_synthesise(binder_own_type(binder), TYPE_DELEGATE, binder_name(binder, "<>f__AnonymousDelegate"),
                                 type_parameters, known(binder, KNOWN_MULTICAST_DELEGATE));
    Member *invoke =
        member_synthesise(type, MEMBER_METHOD, binder_name(binder, "Invoke"), MODIFIER_PUBLIC, type_parameters, true);
    invoke->role = ROLE_DELEGATE_INVOKE;
    invoke->parameters = parameters;
    invoke->type = result;
    invoke->ref = ref;
    return type;
}

Type *delegate_type_for(Binder *binder, ParameterList parameters, Type *result, RefKind ref) {
    TypeList arguments = {0};
    bool is_plain = !ref;
    VECTOR_EACH (parameter, parameters) {
        is_plain &= !parameter.ref && !(parameter.modifiers & MODIFIER_PARAMS) &&
                    !(parameter.syntax && parameter.syntax->as.parameter.value);
        VECTOR_PUSH(binder->arena, &arguments, parameter.type);
    }
    bool is_action = type_is(result, KNOWN_VOID);
    if (!is_action) VECTOR_PUSH(binder->arena, &arguments, result);
    Type *generic =
        is_plain ? type_library(binder->symbols, "System", is_action ? "Action" : "Func", arguments.count) : NULL;
    bool fits = generic && type_check_constraints(generic->arguments, arguments, 0, NULL, (Span){0});
    return fits ? type_substitute(generic, arguments) : synthesise_delegate(binder, parameters, result, ref);
}

static Type *method_group_natural_type(Binder *binder, const Pending *group) {
    if (group->methods.count != 1 || group->methods.items[0]->arity != group->type_arguments.count) return NULL;
    Member *method = with_type_arguments(binder, group->methods.items[0], group->type_arguments);
    return delegate_type_for(binder, method->parameters, method->type, method->ref);
}

Type *function_natural_type(Binder *binder, Bound *function) {
    Pending *pending = function->pending;
    if (!pending->natural_type)
        pending->natural_type = function->kind == BOUND_METHOD_GROUP ? method_group_natural_type(binder, pending)
                                                                     : lambda_natural_type(binder, function);
    return pending->natural_type;
}
