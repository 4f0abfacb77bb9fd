#include "compiler/flow/escape.h"

static bool is_unscoped(const Syntax *attributes) { return attribute_find(attributes, "UnscopedRef") != NULL; }

static bool has_unscoped_this(Member *member) {
    Member *relative = member->kind == MEMBER_PROPERTY ? member_getter(member)
                       : member->role == ROLE_ACCESSOR ? member_property(member)
                                                       : NULL;
    return is_unscoped(member->attributes) || (relative && is_unscoped(relative->attributes));
}

Lifetime scoping_of_reference(Member *member, int index) {
    if (index < 0) return has_unscoped_this(member) ? LIFETIME_RETURN_ONLY : LIFETIME_FUNCTION;
    const Parameter *parameter = &member->parameters.items[index];
    if (!parameter->ref || parameter->modifiers & MODIFIER_SCOPED) return LIFETIME_FUNCTION;
    Lifetime usual = parameter->ref == REF_OUT ? LIFETIME_FUNCTION : LIFETIME_RETURN_ONLY;
    return parameter->syntax && is_unscoped(parameter->syntax->as.parameter.attributes) ? usual - 1 : usual;
}

Lifetime scoping_of_value(Member *member, int index) {
    if (index < 0) return member->role == ROLE_CONSTRUCTOR ? LIFETIME_RETURN_ONLY : LIFETIME_CALLER;
    const Parameter *parameter = &member->parameters.items[index];
    if (parameter->ref) return parameter->ref == REF_OUT ? LIFETIME_RETURN_ONLY : LIFETIME_CALLER;
    if (parameter->syntax && is_unscoped(parameter->syntax->as.parameter.attributes)) return LIFETIME_CALLER;
    return parameter->modifiers & (MODIFIER_SCOPED | MODIFIER_PARAMS) ? LIFETIME_FUNCTION : LIFETIME_CALLER;
}

// Whether a method has anywhere to leave a reference that it is given.
static bool has_outlet(Member *method) {
    if (method->ref || (method->type && type_is_ref_struct(method->type))) return true;
    VECTOR_EACH (parameter, method->parameters)
        if ((parameter.ref == REF_MUTABLE || parameter.ref == REF_OUT) && type_is_ref_struct(parameter.type))
            return true;
    return !member_is_static(method) && method->role == ROLE_ORDINARY && type_is_ref_struct(method->owner);
}

void scoping_check_contract(Member *method, Member *contract, Span span, DiagnosticKind kind,
                            Diagnostics *diagnostics) {
    int shift = method->parameters.count - contract->parameters.count;
    if (shift < 0 || !has_outlet(method)) return;
    for (int i = 0; i < contract->parameters.count; i++) {
        const Parameter *parameter = &method->parameters.items[i + shift];
        bool frees_reference = scoping_of_reference(method, i + shift) < scoping_of_reference(contract, i);
        bool frees_value = scoping_of_value(method, i + shift) < scoping_of_value(contract, i);
        if (frees_reference || (frees_value && type_is_ref_struct(parameter->type)))
            diagnostics_report(diagnostics, span, kind, parameter->name);
    }
}

static void check_inherited(Member *method, Member *contract, Diagnostics *diagnostics) {
    scoping_check_contract(method, contract, method->span, ERROR_SCOPED_OVERRIDE_MISMATCH, diagnostics);
    if (has_unscoped_this(method) && !has_unscoped_this(contract))
        diagnostics_report(diagnostics, method->span, ERROR_UNSCOPED_IMPLEMENTATION, member_display(contract));
}

void scoping_check_inherited(Member *method, Diagnostics *diagnostics) {
    if (!has_outlet(method)) return;
    Member *overridden = member_overridden(method);
    if (overridden) check_inherited(method, overridden, diagnostics);
    TypeList interfaces = type_interfaces(method->owner);
    VECTOR_EACH (interface, interfaces) {
        MemberList contracts = type_virtuals(interface);
        VECTOR_EACH (contract, contracts) {
            Member *implementation =
                contract->name == method->name
                    ? member_dispatch(method->owner, member_substitute(contract->definition, interface->arguments))
                    : NULL;
            if (implementation && implementation->definition == method->definition)
                check_inherited(method, contract, diagnostics);
        }
    }
}
