// Overriding and interface mapping. Both are decided between definitions, so that type arguments which happen to
// make two signatures alike change nothing. An accessor takes part as the method that it is.
#include "compiler/symbols/internal.h"

static TypeList own_arguments(const Member *member) { return types_last(member->arguments, member->arity); }

// A generic method with the type arguments of another, so that their signatures can be compared.
static Member *aligned_with(Member *member, const Member *model) {
    return member->arity ? member_in(member->owner, member, own_arguments(model)) : member;
}

bool member_matches(Member *candidate, Member *model) {
    if (candidate->kind != model->kind || candidate->arity != model->arity ||
        candidate->parameters.count != model->parameters.count)
        return false;
    candidate = aligned_with(candidate, model);
    VECTOR_EACH (parameter, candidate->parameters) {
        Parameter other = model->parameters.items[parameter_index];
        if (parameter.ref != other.ref || !type_same(parameter.type, other.type)) return false;
    }
    return true;
}

bool member_same_result(Member *candidate, Member *model) {
    return candidate->ref == model->ref && type_same(aligned_with(candidate, model)->type, model->type);
}

static Member *find_overridden(Member *member) {
    for (Type *base = type_base(member->owner); base; base = type_base(base)) {
        MemberList candidates = type_members_named(base, member->name);
        VECTOR_EACH (candidate, candidates) {
            if (member->links->overrides_by_name) {
                if (member_is_virtual(candidate)) return candidate;
            } else if (member_matches(candidate, member) &&
                       member_is_accessible(candidate, member->owner->definition, NULL)) {
                return aligned_with(candidate, member);
            }
        }
    }
    return NULL;
}

Member *member_overridden(Member *member) {
    if (!member_has(member, MODIFIER_OVERRIDE)) return NULL;
    MemberLinks *links = member->links;
    if (!links->has_overridden) {
        links->has_overridden = true;
        links->overridden = find_overridden(member->definition);
    }
    return links->overridden ? member_substitute(links->overridden, member->arguments) : NULL;
}

Member *member_original(Member *member) {
    for (Member *overridden; (overridden = member_overridden(member)) && member_is_virtual(overridden);)
        member = overridden;
    return member;
}

static bool implements(Member *candidate, Member *interface_member) {
    return member_is_static(candidate) == member_is_static(interface_member) &&
           member_matches(candidate, interface_member) && member_same_result(candidate, interface_member);
}

Member *member_implemented(Member *explicit) {
    MemberList candidates = type_members_named(member_explicit_interface(explicit), explicit->name);
    VECTOR_EACH (candidate, candidates)
        if (member_is_virtual(candidate) && implements(candidate, explicit)) return aligned_with(candidate, explicit);
    return NULL;
}

static Member *find_explicit(Type *type, Member *interface_member) {
    MemberGroup *group = definition_group(type->definition, interface_member->name);
    MemberList candidates = group ? members_in(type, &group->explicit) : (MemberList){0};
    VECTOR_EACH (candidate, candidates) {
        if (!type_same(member_explicit_interface(candidate), interface_member->owner)) continue;
        Member *implemented = member_implemented(candidate->definition);
        if (implemented && implemented->definition == interface_member->definition) return candidate;
    }
    return NULL;
}

// What `type`, which lists the interface, maps its member to: a member of its own or of a base class. Or NULL.
Member *member_find_implementation(Type *type, Member *interface_member) {
    for (; type; type = type_base(type)) {
        Member *explicit = find_explicit(type, interface_member);
        if (explicit) return explicit;
        MemberList candidates = type_members_named(type, interface_member->name);
        VECTOR_EACH (candidate, candidates)
            if (member_has(candidate, MODIFIER_PUBLIC) && implements(candidate, interface_member)) return candidate;
    }
    return NULL;
}

// The most specific of the bodies that the interfaces of `type` give the member, which may be abstract.
// If none is more specific than all the rest, `*rival` is set to another.
Member *member_find_default(Type *type, Member *interface_member, Member **rival) {
    MemberList candidates = {0};
    TypeList interfaces = type_interfaces(type);
    Member *best = interface_member;
    VECTOR_EACH (interface, interfaces) {
        Member *candidate = find_explicit(interface, interface_member);
        if (!candidate) continue;
        VECTOR_PUSH(type->symbols->arena, &candidates, candidate);
        if (type_inherits(interface, best->owner)) best = candidate;
    }
    *rival = NULL;
    VECTOR_EACH (candidate, candidates)
        if (!type_inherits(best->owner, candidate->owner)) *rival = candidate;
    return best;
}

bool member_reabstracted(Type *interface, Member *inherited) {
    Member *rival, *own = find_explicit(interface, inherited);
    return member_has(own ?: member_find_default(interface, inherited, &rival), MODIFIER_ABSTRACT);
}

static Member *original_definition(Member *member) {
    for (Member *overridden; (overridden = member_overridden(member->definition));) member = overridden;
    return member->definition;
}

// The nearest member of `type` or its bases that shares a slot with `member`.
Member *member_find_override(Type *type, Member *member) {
    Member *slot = original_definition(member);
    for (; type && type->definition != member->owner->definition; type = type_base(type)) {
        MemberGroup *group = type->definition ? definition_group(type->definition, member->name) : NULL;
        if (!group) continue;
        VECTOR_EACH (candidate, group->visible)
            if (member_has(candidate, MODIFIER_OVERRIDE) && original_definition(candidate) == slot)
                return member_in(type, candidate, own_arguments(member));
    }
    return member;
}

// The interface, as the definition of `type` lists it, that serves for `wanted`: that very one, or else a variant.
static Type *find_listed_interface(Type *type, Type *wanted) {
    Type *variant = NULL;
    TypeList listed = definition_own_interfaces(type->definition);
    VECTOR_EACH (interface, listed) {
        if (interface->definition != wanted->definition) continue;
        Type *actual = type_substitute(interface, type->arguments);
        if (type_same(actual, wanted)) return interface;
        if (!variant && type_is_variant_of(actual, wanted)) variant = interface;
    }
    return variant;
}

static Member *dispatch_interface(Type *type, Member *method) {
    Member *fallback = NULL;
    TypeList open_arguments = own_arguments(method->definition);
    for (Type *level = type; level; level = type_base(level)) {
        Type *listed = level->definition ? find_listed_interface(level, method->owner) : NULL;
        if (!listed) continue;
        Member *found = member_find_implementation(level->definition->type, member_in(listed, method, open_arguments));
        if (found) {
            found = member_in(type_substitute(found->owner, level->arguments), found, own_arguments(method));
            return found->links->interface ? found : member_dispatch(type, found);
        }
        if (!fallback) fallback = member_in(type_substitute(listed, level->arguments), method, open_arguments);
    }
    Member *rival, *best = member_find_default(type, fallback ?: method, &rival);
    return member_has(best, MODIFIER_ABSTRACT) ? NULL : member_in(best->owner, best, own_arguments(method));
}

Member *member_dispatch(Type *type, Member *method) {
    if (!member_is_virtual(method)) return method;
    if (method->owner->kind == TYPE_INTERFACE) return dispatch_interface(type, method);

    Member *found = member_find_override(type, method);
    bool is_inherited_by_struct = type->kind == TYPE_STRUCT && found->owner->definition != type->definition;
    if (is_inherited_by_struct && (name_is(found->name, "Equals") || name_is(found->name, "GetHashCode")))
        return member_struct_default(type, found);
    return found;
}
