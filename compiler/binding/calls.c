// Calls: of methods, extension methods, local functions, delegates and operators.
#include "compiler/binding/binder.h"

MemberList find_extensions(Binder *binder, const Scope *scope, Name name) {
    MemberList all = scope_extensions_here(scope, name), accessible = {0};
    VECTOR_EACH (method, all)
        if (binder_can_access(binder, method, NULL)) VECTOR_PUSH(binder->arena, &accessible, method);
    return accessible;
}

// Nearer scopes are tried first, and the first in which something fits decides.
static Resolution resolve_extensions(Binder *binder, Bound *group, CallSite *site, Resolution instance) {
    CallSite extended = {.type_arguments = site->type_arguments,
                         .is_extension = true,
                         .is_for_delegate = site->is_for_delegate,
                         .invoke = site->invoke};
    VECTOR_PUSH(binder->arena, &extended.arguments, (Argument){.value = group->as.method_group.receiver});
    VECTOR_EACH (argument, site->arguments) VECTOR_PUSH(binder->arena, &extended.arguments, argument);

    Resolution failure = instance;
    for (const Scope *scope = binder->scope; scope; scope = scope->outer) {
        extended.members = find_extensions(binder, scope, group->pending->name);
        if (!extended.members.count) continue;
        Resolution resolution = overloads_resolve(binder, &extended);
        bool is_decided = resolution.best || resolution.rival;
        if (is_decided || (!instance.closest && (!failure.closest || resolution.closest->fit > failure.closest->fit))) {
            *site = extended;
            failure = resolution;
        }
        if (is_decided) break;
    }
    return failure;
}

Resolution resolve_method_group(Binder *binder, Bound *group, CallSite *site) {
    const Pending *methods = group->pending;
    Bound *receiver = group->as.method_group.receiver;
    site->members = methods->methods;
    site->type_arguments = methods->type_arguments;
    if (receiver && receiver->kind == BOUND_TYPE)
        site->needs_static =
            !methods->is_implicit || !binder_this_local(binder) || receiver->type != binder_own_type(binder);
    else
        site->needs_instance = receiver && !methods->is_implicit;

    Resolution resolution = overloads_resolve(binder, site);
    if (resolution.best || resolution.rival || !methods->allows_extension) return resolution;
    return resolve_extensions(binder, group, site, resolution);
}

Bound *method_group_receiver(Binder *binder, Bound *group, Member *method) {
    Bound *receiver = group->as.method_group.receiver;
    if (group->pending->is_direct && member_has(method, MODIFIER_ABSTRACT))
        return FAIL_AT(binder, group->span, ABSTRACT_BASE_CALL, member_display(method));
    if (method->role == ROLE_DESTRUCTOR ||
        (name_is(method->name, "Finalize") && type_is(method->owner, KNOWN_OBJECT) && !binder->scope->is_library))
        return binder_error(binder, group->span,
                            group->pending->is_direct ? ERROR_BASE_FINALIZE_CALLED : ERROR_FINALIZE_CALLED);
    if ((method->role == ROLE_ACCESSOR || method->role == ROLE_OPERATOR) && !binder->scope->is_library)
        return FAIL_AT(binder, group->span, ACCESSOR_CALLED, member_display(method));
    check_obsolete(binder, method);
    if (!receiver) return NULL;
    if (!member_is_static(method)) return receiver->kind == BOUND_TYPE ? binder_this(binder) : receiver;
    return static_receiver(binder, receiver->type, method);
}

// A call to such a method is left out, with its arguments.
static bool is_omitted(Binder *binder, Member *method) {
    if (member_has(method, MODIFIER_PARTIAL) && !binding_has_body(method)) return true;
    const Syntax *conditional = attribute_find(method->attributes, "Conditional");
    if (!conditional) return false;
    const char *symbol = attribute_text(binder, method, method->scope, conditional, 0);
    return symbol && !source_defines(source_at(binder->symbols->sources, binder->build->span.start), symbol);
}

static Bound *complete_call(Binder *binder, Bound *group, const CallSite *site, const Candidate *candidate) {
    Member *method = candidate->member;
    Bound *receiver = site->is_extension ? NULL : method_group_receiver(binder, group, method);
    if (receiver && is_error(receiver)) return arguments_abandon(binder, site->arguments);
    if (site->is_extension && method->parameters.items[0].ref == REF_MUTABLE &&
        is_error(require_variable(binder, site->arguments.items[0].value, USE_REF)))
        return arguments_abandon(binder, site->arguments);
    if (receiver && type_is_ref_struct(receiver->type) && receiver->kind != BOUND_TYPE &&
        method->owner->kind == TYPE_CLASS)
        receiver = convert(binder, receiver, method->owner); // It would have to be boxed.

    if (receiver && is_base_access(receiver) && type_is(receiver->type, KNOWN_VALUE_TYPE) &&
        member_is_virtual(method) && !name_is(method->name, "ToString")) {
        receiver = receiver->as.convert.operand; // Each struct has its own `Equals` and `GetHashCode` for a base.
        method = member_struct_default(receiver->type, method);
    }
    receiver = protect_receiver(binder, receiver, method);
    Bound *setup = build_list(binder->build);
    Bound *arguments = arguments_complete(binder, candidate, site->arguments, &receiver, setup);
    if (type_is_erroneous(method->type)) return binder_failed(binder);
    if (is_omitted(binder, method)) return build_node(binder->build, BOUND_DEFAULT, method->type);
    Bound *call = build_call(binder->build, receiver, method, arguments);
    if (group->pending->is_direct) call->flags |= BOUND_IS_DIRECT;
    return build_sequence(binder->build, setup, call);
}

static Bound *call_group(Binder *binder, Bound *group, ArgumentList arguments, Span name_span) {
    CallSite site = {.arguments = arguments};
    Resolution resolution = resolve_method_group(binder, group, &site);
    if (resolution.best) return complete_call(binder, group, &site, resolution.best);
    Bound *error = query_report_source(binder, group->pending->syntax, group->as.method_group.receiver);
    if (error) return error;
    if (resolution.closest) return overloads_report(binder, &site, resolution, name_span);
    report_missing_member(binder, group->as.method_group.receiver, group->pending->name, name_span);
    return arguments_abandon(binder, arguments);
}

static Bound *find_methods(Binder *binder, Bound *receiver, const char *text) {
    Name name = binder_name(binder, text);
    MemberList members = lookup_members(binder, receiver->type, name, true);
    return access_methods(binder, receiver, name,
                          members.count && members.items[0]->kind == MEMBER_METHOD ? members : (MemberList){0});
}

Bound *call_by_name(Binder *binder, Bound *receiver, const char *name, ArgumentList arguments) {
    if (is_error(receiver)) return arguments_abandon(binder, arguments);
    return call_group(binder, find_methods(binder, receiver, name), arguments, binder->build->span);
}

Bound *try_call_by_name(Binder *binder, Bound *receiver, const char *name, ArgumentList arguments) {
    Bound *group = find_methods(binder, receiver, name);
    CallSite site = {.arguments = arguments};
    Candidate *best = resolve_method_group(binder, group, &site).best;
    return best ? complete_call(binder, group, &site, best) : NULL;
}

static Member *checked_variant(Binder *binder, Member *method) {
    if (binder->overflow != OVERFLOW_CHECKED) return method;
    Name name = member_operator_name(binder->symbols, method->syntax->token, method->parameters.count, true);
    MemberList variants = type_members_named(method->owner, name);
    VECTOR_EACH (variant, variants)
        if (member_matches(variant, method) && type_same(variant->type, method->type)) return variant;
    return method;
}

// `via` is the type of the operand that led to it.
Bound *call_operator(Binder *binder, Member *method, Type *via, Bound *operands) {
    method = checked_variant(binder, method);
    Bound *receiver = static_receiver(binder, via, method);
    if (receiver && is_error(receiver)) return receiver;
    Bound *arguments = build_list(binder->build);
    BOUND_EACH (operand, operands)
        build_append(binder->build, arguments,
                     argument_pass(binder, operand, &method->parameters.items[operand_index]));
    Bound *call = build_call(binder->build, receiver, method, arguments);
    return type_is(method->owner, KNOWN_DECIMAL) ? fold_decimal(call, arguments) : call;
}

static Bound *bind_nameof(Binder *binder, const Syntax *operand) {
    if (operand->kind != SYNTAX_NAME && operand->kind != SYNTAX_MEMBER)
        return FAIL_AT(binder, operand->span, NAMELESS_EXPRESSION);
    Binder inner = *binder;
    inner.in_nameof = true;
    inner.scope = scope_for_naming(binder->scope, operand);
    Bound *named = bind_any(&inner, operand);
    return is_error(named) ? named : build_string(binder->build, operand->name);
}

static bool is_nameof(Binder *binder, const Syntax *syntax) {
    const Syntax *target = syntax->as.invocation.target;
    return target->kind == SYNTAX_NAME && name_is(target->name, "nameof") &&
           syntax_count(syntax->as.invocation.arguments) == 1 && !name_is_declared(binder, target);
}

static Bound *bind_invoked(Binder *binder, const Syntax *target) {
    if (target->kind == SYNTAX_NAME) return bind_name(binder, target, true);
    return target->kind == SYNTAX_MEMBER ? bind_member_access(binder, target, true) : bind_any(binder, target);
}

static Bound *bind_callee(Binder *binder, const Syntax *target) {
    Span call = binder->build->span;
    binder->build->span = target->span;
    Bound *callee = bind_invoked(binder, target);
    binder->build->span = call;
    if (callee->kind == BOUND_TYPE) return FAIL_AT(binder, target->span, NOT_INVOCABLE, type_display(callee->type));
    return require_value(binder, callee);
}

Bound *bind_invocation(Binder *binder, const Syntax *syntax) {
    const Syntax *target = syntax->as.invocation.target;
    if (is_nameof(binder, syntax))
        return bind_nameof(binder, syntax_at(syntax->as.invocation.arguments, 0)->as.argument.value);
    Bound *callee = bind_callee(binder, target);
    ArgumentList arguments = bind_arguments(binder, syntax->as.invocation.arguments);
    Span name_span = target->kind == SYNTAX_MEMBER ? target->name_span : target->span;
    if (callee->kind == BOUND_METHOD_GROUP) return call_group(binder, callee, arguments, name_span);
    if (callee->type && callee->type->kind == TYPE_DELEGATE)
        return call_group(binder, find_methods(binder, settle(binder, callee), "Invoke"), arguments, name_span);
    if (!is_error(callee)) FAIL_AT(binder, target->span, NOT_A_METHOD, binder_describe(callee));
    return arguments_abandon(binder, arguments);
}
