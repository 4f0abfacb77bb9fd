// How types stand to each other, and who may use them.
#include "compiler/symbols/internal.h"

// Subtyping under variance is undecidable, so a proof may only go this deep.
enum { MAX_VARIANCE_DEPTH = 50 };

bool type_is_value(Type *type) {
    if (type->kind != TYPE_PARAMETER)
        return type->kind == TYPE_STRUCT || type->kind == TYPE_ENUM || type->kind == TYPE_BUFFER;
    Constraints constraints = type_constraints(type);
    VECTOR_EACH (constraint, constraints.types)
        if (type_is_value(constraint)) return true;
    return (constraints.flags & MODIFIER_STRUCT) != 0;
}

bool type_is_reference(Type *type) {
    if (type->kind != TYPE_PARAMETER) return type->kind != TYPE_ERROR && !type_is_value(type);
    Type *base = type_base(type);
    return type_constraints(type).flags & MODIFIER_CLASS ||
           !(type_is(base, KNOWN_OBJECT) || type_is(base, KNOWN_VALUE_TYPE) || type_is(base, KNOWN_ENUM));
}

bool type_is_unmanaged(Type *type) {
    if (type_is_primitive(type) || type->kind == TYPE_ENUM || type->kind == TYPE_ERROR) return true;
    if (type->kind == TYPE_PARAMETER) return type_constraints(type).is_unmanaged;
    if (type->kind == TYPE_BUFFER) return type_is_unmanaged(type->element);
    if (type->kind != TYPE_STRUCT) return false;
    if (type->definition->details->has_layout_cycle) return true;
    if (type->cache->is_managed == MANAGED_UNKNOWN) {
        type->cache->is_managed = MANAGED_NO;
        MemberList fields = type_fields(type);
        VECTOR_EACH (field, fields)
            if (!member_is_static(field) && (field->ref || !type_is_unmanaged(field->type)))
                type->cache->is_managed = MANAGED_YES;
    }
    return type->cache->is_managed == MANAGED_NO;
}

bool type_is_ref_struct(Type *type) {
    if (!type) return false;
    return type->kind == TYPE_PARAMETER ? (type_constraints(type).flags & MODIFIER_REF) != 0
                                        : type_has(type, MODIFIER_REF);
}

bool type_is_sealed(Type *type) { return type->element || type_has(type, MODIFIER_SEALED | MODIFIER_STATIC); }

int type_size(const Type *type) {
    static const int sizes[] = {
        [KNOWN_BOOL] = 1,   [KNOWN_CHAR] = 2,  [KNOWN_SBYTE] = 1, [KNOWN_BYTE] = 1,   [KNOWN_SHORT] = 2,
        [KNOWN_USHORT] = 2, [KNOWN_INT] = 4,   [KNOWN_UINT] = 4,  [KNOWN_NINT] = 8,   [KNOWN_NUINT] = 8,
        [KNOWN_LONG] = 8,   [KNOWN_ULONG] = 8, [KNOWN_FLOAT] = 4, [KNOWN_DOUBLE] = 8, [KNOWN_DECIMAL] = 16,
    };
    return sizes[type->known];
}

static bool inherits(Type *from, Type *to, int depth);

static bool converts_by_reference(Type *from, Type *to, int depth) {
    return type_same(from, to) ||
           (depth < MAX_VARIANCE_DEPTH && type_is_reference(from) && inherits(from, to, depth + 1));
}

static bool is_variant_of(Type *from, Type *to, int depth) {
    if (from->definition != to->definition) return false;
    VECTOR_EACH (parameter, to->definition->type->arguments) {
        Type *source = from->arguments.items[parameter_index], *target = to->arguments.items[parameter_index];
        if (parameter->variance == MODIFIER_OUT && converts_by_reference(source, target, depth)) continue;
        if (parameter->variance == MODIFIER_IN && converts_by_reference(target, source, depth)) continue;
        if (!type_same(source, target)) return false;
    }
    return true;
}

bool type_is_variant_of(Type *from, Type *to) { return is_variant_of(from, to, 0); }

bool type_is_array_interface(const Type *type) {
    return type_is(type, KNOWN_ENUMERABLE) ||
           (type->known >= KNOWN_COLLECTION_INTERFACE && type->known <= KNOWN_READ_ONLY_LIST_INTERFACE);
}

static bool implements(Type *from, Type *interface, int depth) {
    if (from->kind == TYPE_ARRAY && type_is_array_interface(interface))
        return from->rank == 1 && converts_by_reference(from->element, type_first_argument(interface), depth);
    if (is_variant_of(from, interface, depth)) return true;
    TypeList interfaces = type_interfaces(from);
    VECTOR_EACH (candidate, interfaces)
        if (is_variant_of(candidate, interface, depth)) return true;
    return false;
}

static bool inherits(Type *from, Type *to, int depth) {
    if (type_same(from, to) || type_is(to, KNOWN_OBJECT) || from->kind == TYPE_ERROR) return true;
    if (from->kind == TYPE_PARAMETER) {
        TypeList constraints = type_constraints(from).types;
        VECTOR_EACH (constraint, constraints)
            if (inherits(constraint, to, depth)) return true;
    }
    switch (to->kind) {
    case TYPE_ERROR: return true;
    case TYPE_CLASS: return !type_is_sealed(to) && type_derives_from(from, to);
    case TYPE_INTERFACE: return implements(from, to, depth);
    case TYPE_DELEGATE: return is_variant_of(from, to, depth);
    case TYPE_ARRAY: return from->rank == to->rank && converts_by_reference(from->element, to->element, depth);
    case TYPE_STRUCT:
    case TYPE_ENUM:
    case TYPE_PARAMETER:
    case TYPE_BUFFER: return false;
    }
    UNREACHABLE();
}

bool type_inherits(Type *from, Type *to) { return inherits(from, to, 0); }

bool type_is_subtype(Type *from, Type *to) {
    if (type_same(from, to) || to->kind == TYPE_ERROR) return true;
    return !type_is(from, KNOWN_VOID) && !type_is_ref_struct(from) && inherits(from, to, 0);
}

bool type_descends_from(Type *type, const TypeDefinition *ancestor) {
    for (Type *base = type; base; base = type_base(base))
        if (base->definition == ancestor) return true;
    TypeList interfaces = ancestor->type->kind == TYPE_INTERFACE ? type_interfaces(type) : (TypeList){0};
    VECTOR_EACH (interface, interfaces)
        if (interface->definition == ancestor) return true;
    return false;
}

// `owner` is NULL for a type in a namespace.
static bool is_accessible(Modifiers modifiers, bool is_library, TypeDefinition *owner, TypeDefinition *within,
                          Type *receiver) {
    if (modifiers & MODIFIER_PUBLIC) return true;
    bool is_same_assembly = !is_library || (within && within->is_library);
    if (modifiers & MODIFIER_INTERNAL && is_same_assembly) return true;
    bool admits_heirs = modifiers & MODIFIER_PROTECTED && (is_same_assembly || !(modifiers & MODIFIER_PRIVATE));
    for (; within && owner; within = within->outer) {
        if (within == owner) return true;
        if (admits_heirs && type_descends_from(within->type, owner) &&
            (!receiver || type_descends_from(receiver, within)))
            return true;
    }
    return false;
}

bool member_is_accessible(Member *member, TypeDefinition *within, Type *receiver) {
    TypeDefinition *owner = member->owner->definition;
    return member->role == ROLE_LOCAL_FUNCTION || is_accessible(member->modifiers, owner->is_library, owner, within,
                                                                member_is_static(member) ? NULL : receiver);
}

bool type_is_accessible(Type *type, TypeDefinition *within) {
    TypeDefinition *definition = type->definition;
    if (!definition) return !type->element || type_is_accessible(type->element, within);
    return is_accessible(definition->modifiers, definition->is_library, definition->outer, within, NULL);
}
