// Member lookup: what a name means in a type, given inheritance, hiding and access.
#include "compiler/binding/binder.h"

bool binder_can_access(Binder *binder, Member *member, Type *receiver) {
    if (member_has(member, MODIFIER_PUBLIC) ||
        (binder->member && binder->member->is_synthesised && member->owner->definition->is_library))
        return true;
    bool is_plain = member_is_static(member) || (receiver && receiver == binder->base_access);
    return member_is_accessible(member, binder->scope->within, is_plain ? NULL : receiver);
}

TypeList lookup_path(Binder *binder, Type *type) {
    TypeList path = {0};
    bool has_interface_members = type->kind == TYPE_INTERFACE || type->kind == TYPE_PARAMETER;
    Type *object = known(binder, KNOWN_OBJECT);
    for (Type *next = type; next && next != object; next = type_base(next))
        if (next->definition) VECTOR_PUSH(binder->arena, &path, next);
    if (has_interface_members) {
        TypeList interfaces = type_interfaces(type);
        VECTOR_EACH (interface, interfaces) VECTOR_PUSH(binder->arena, &path, interface);
    }
    VECTOR_PUSH(binder->arena, &path, object);
    return path;
}

static bool is_invocable(const Member *member) {
    return member->kind == MEMBER_METHOD || member->type->kind == TYPE_DELEGATE || member->type->kind == TYPE_ERROR;
}

static bool is_overridden_in(MemberList found, Member *member) {
    if (!member_is_virtual(member)) return false;
    VECTOR_EACH (earlier, found)
        if (member_has(earlier, MODIFIER_OVERRIDE) &&
            member_original(earlier)->definition == member_original(member)->definition)
            return true;
    return false;
}

typedef enum { BOTH_STAND, FIRST_HIDES, SECOND_HIDES } Rivalry;

// Of two members with one name, in the order of the lookup's path. Both stand as overloads, or as an ambiguity.
static Rivalry weigh(const Member *first, const Member *second) {
    if (member_is_overloadable(first) && member_is_overloadable(second)) return BOTH_STAND;
    bool are_in_interfaces = first->owner->kind == TYPE_INTERFACE && second->owner->kind == TYPE_INTERFACE;
    if (!are_in_interfaces || type_is_subtype(first->owner, second->owner)) return FIRST_HIDES;
    if (type_is_subtype(second->owner, first->owner)) return SECOND_HIDES; // Interfaces come in no order.
    return member_is_overloadable(first) || member_is_overloadable(second) ? FIRST_HIDES : BOTH_STAND;
}

MemberList lookup_members(Binder *binder, Type *type, Name name, bool is_invoked) {
    MemberList found = {0};
    TypeList path = lookup_path(binder, type);
    VECTOR_EACH (owner, path) {
        MemberList declared = type_members_named(owner, name);
        VECTOR_EACH (member, declared) {
            if (!binder_can_access(binder, member, type) || (is_invoked && !is_invocable(member))) continue;
            Rivalry rivalry = found.count ? weigh(found.items[0], member) : BOTH_STAND;
            if (rivalry == FIRST_HIDES) continue;
            if (rivalry == SECOND_HIDES) found.count = 0;
            if (!is_overridden_in(found, member)) VECTOR_PUSH(binder->arena, &found, member);
        }
    }
    return found;
}

Member *lookup_inaccessible(Binder *binder, Type *type, Name name) {
    TypeList path = lookup_path(binder, type);
    VECTOR_EACH (owner, path) {
        MemberList declared = type_members_named(owner, name);
        VECTOR_EACH (member, declared) // The library's internals are nobody's business.
            if (!owner->definition->is_library || member_has(member, MODIFIER_PROTECTED)) return member;
    }
    return NULL;
}

Member *lookup_property(Binder *binder, Type *type, const char *name) {
    MemberList found = lookup_members(binder, type, binder_name(binder, name), false);
    Member *member = found.count ? found.items[0] : NULL;
    Member *getter =
        member && member->kind == MEMBER_PROPERTY && !member_is_static(member) ? member_getter(member) : NULL;
    return getter && binder_can_access(binder, getter, type) ? member : NULL;
}

void lookup_offer_members(Binder *binder, Type *type, Spelling *spelling) {
    TypeList path = lookup_path(binder, type);
    VECTOR_EACH (owner, path) {
        MemberList members = type_members(owner);
        VECTOR_EACH (member, members)
            if (member->role == ROLE_ORDINARY && binder_can_access(binder, member, type))
                spelling_offer(spelling, member->name);
    }
}
