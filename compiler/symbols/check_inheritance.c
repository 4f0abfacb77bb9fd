// Checks that overrides and implementations fit what they stand for, and that nothing abstract is left without one.
#include "compiler/symbols/check.h"

static void report(Member *member, DiagnosticKind kind, Member *other) {
    diagnostics_report(member->owner->symbols->diagnostics, member->span, kind, member_display(member),
                       member_display(other), type_display(other->type));
}

// From outside its assembly, a library's `protected internal` is just `protected`.
static bool same_access(const Member *member, const Member *overridden) {
    bool is_foreign = overridden->owner->definition->is_library != member->owner->definition->is_library;
    return (member->modifiers & ACCESS_MODIFIERS) ==
           (overridden->modifiers & ACCESS_MODIFIERS & ~(is_foreign ? MODIFIER_INTERNAL : 0));
}

static bool result_fits(Member *member, Member *overridden) {
    if (type_same(member->type, overridden->type) || type_is_erroneous(overridden->type)) return true;
    bool may_narrow = member->kind != MEMBER_EVENT && !member->ref && !member->links->setter;
    return may_narrow && type_is_reference(member->type) && type_is_subtype(member->type, overridden->type);
}

static void check_overriding_accessor(Member *accessor, Member *property, DiagnosticKind if_missing) {
    if (!accessor) return;
    Member *overridden = member_overridden(accessor);
    if (!overridden || !member_is_virtual(overridden))
        report(accessor, if_missing, property);
    else if (!same_access(accessor, overridden))
        report(accessor, ERROR_OVERRIDE_CHANGES_ACCESS, overridden);
    else if (accessor->is_init_only != overridden->is_init_only)
        report(accessor->links->property, ERROR_OVERRIDE_CHANGES_INIT, property);
}

static bool has_erroneous_member(Type *type, Name name) {
    for (; type; type = type_base(type)) {
        MemberGroup *group = definition_group(type->definition, name);
        if (!group) continue;
        VECTOR_EACH (member, group->visible)
            if (member_is_erroneous(member)) return true;
        VECTOR_EACH (member, group->explicit)
            if (member_is_erroneous(member)) return true;
    }
    return false;
}

static void report_nothing_to_override(Member *member) {
    Symbols *symbols = member->owner->symbols;
    if (type_has_unknown_base(member->owner) || has_erroneous_member(member->owner, member->name)) return;
    Member *homonym = type_find_accessible(type_base(member->owner), member->name, member->owner->definition);
    if (homonym && homonym->kind != member->kind) {
        static const DiagnosticKind errors[] = {[MEMBER_METHOD] = ERROR_OVERRIDDEN_NOT_METHOD,
                                                [MEMBER_PROPERTY] = ERROR_OVERRIDDEN_NOT_PROPERTY,
                                                [MEMBER_EVENT] = ERROR_OVERRIDDEN_NOT_EVENT};
        report(member, errors[member->kind], homonym);
        return;
    }
    REPORT(symbols, member->span, NOTHING_TO_OVERRIDE, member_display(member));
    if (homonym) diagnostics_note(symbols->diagnostics, "candidate: %s", member_display(homonym));
}

// In a class that is not abstract, hiding an abstract member is reported as the missing override.
static void check_hiding(Member *member) {
    Type *base = type_base(member->owner);
    bool is_abstract =
        type_has(member->owner, MODIFIER_ABSTRACT) && (member->modifiers & ACCESS_MODIFIERS) != MODIFIER_PRIVATE;
    if (!base || (!is_abstract && base->definition->is_library)) return;
    Member *hidden = type_find_accessible(base, member->name, member->owner->definition);
    if (!hidden) return;
    if (member_has(hidden, MODIFIER_REQUIRED))
        report(member, ERROR_HIDES_REQUIRED, hidden);
    else if (is_abstract && member_has(hidden, MODIFIER_ABSTRACT) && member_matches(hidden, member))
        report(member, ERROR_HIDES_ABSTRACT, hidden);
}

// An override may leave the names out, but not give others.
static bool renames_elements(const Member *member, const Member *overridden) {
    bool renames = member->type != member->type->canonical && member->type != overridden->type &&
                   type_same(member->type, overridden->type);
    VECTOR_EACH (parameter, member->parameters)
        renames |= parameter.type != parameter.type->canonical &&
                   parameter.type != overridden->parameters.items[parameter_index].type;
    return renames;
}

void check_override(Member *member) {
    if (!member_has(member, MODIFIER_OVERRIDE)) {
        check_hiding(member);
        return;
    }
    Member *overridden = member_overridden(member);
    if (!overridden)
        report_nothing_to_override(member);
    else if (name_is(member->name, "Finalize") && type_is(member_original(member)->owner, KNOWN_OBJECT))
        report(member, ERROR_FINALIZE_OVERRIDDEN, overridden);
    else if (!member_is_virtual(overridden))
        report(member, ERROR_OVERRIDDEN_NOT_VIRTUAL, overridden);
    else if (member_has(overridden, MODIFIER_SEALED))
        report(member, ERROR_OVERRIDDEN_IS_SEALED, overridden);
    else if (!same_access(member, overridden))
        report(member, ERROR_OVERRIDE_CHANGES_ACCESS, overridden);
    else if (member->ref != overridden->ref)
        report(member, ERROR_OVERRIDE_CHANGES_REF, overridden);
    else if (type_is_erroneous(member->type))
        return;
    else if (!result_fits(member, overridden))
        report(member, member->kind == MEMBER_METHOD ? ERROR_OVERRIDE_CHANGES_RESULT : ERROR_OVERRIDE_CHANGES_TYPE,
               overridden);
    else if (renames_elements(member, overridden))
        report(member, ERROR_OVERRIDE_RENAMES_ELEMENTS, overridden);
    else if (overridden->modifiers & ~member->modifiers & MODIFIER_REQUIRED)
        report(member, ERROR_OVERRIDE_DROPS_REQUIRED, overridden);
    else {
        check_overriding_accessor(member->links->getter, overridden, ERROR_OVERRIDE_ADDS_GETTER);
        check_overriding_accessor(member->links->setter, overridden, ERROR_OVERRIDE_ADDS_SETTER);
    }
}

static bool contains(TypeList types, const Type *wanted) {
    VECTOR_EACH (type, types)
        if (type_same(type, wanted)) return true;
    return false;
}

static Member *find_near_miss(Type *type, Member *wanted) {
    for (; type; type = type_base(type)) {
        MemberList candidates = type_members_named(type, wanted->name);
        VECTOR_EACH (candidate, candidates)
            if (member_matches(candidate, wanted)) return candidate;
    }
    return NULL;
}

void check_explicit_implementation(Check *check) {
    Member *member = check->member;
    Type *interface = member->links->interface;
    REJECT_TYPE(check, interface->kind != TYPE_INTERFACE, EXPLICIT_NOT_INTERFACE, interface);
    if (check->has_failed || member_is_erroneous(member) || type_has_unknown_base(member->owner)) return;
    REJECT_TYPE(check, !contains(definition_own_interfaces(member->owner->definition), interface), EXPLICIT_NOT_LISTED,
                interface);
    Member *implemented = member_implemented(member);
    if (!implemented && find_near_miss(interface, member))
        check_reject(check, true,
                     member->kind == MEMBER_METHOD ? ERROR_EXPLICIT_CHANGES_RESULT : ERROR_EXPLICIT_CHANGES_TYPE,
                     interface);
    REJECT_TYPE(check, !implemented, EXPLICIT_NOT_FOUND, interface);
    Member *accessors[] = {member->links->getter, member->links->setter};
    for (int i = 0; implemented && i < COUNT_OF(accessors); i++)
        if (accessors[i] && !member_implemented(accessors[i]))
            report(accessors[i], ERROR_EXPLICIT_ADDS_ACCESSOR, implemented);
}

// A class that is not abstract has answered for its own bases.
static void check_abstract_members(Type *type) {
    for (Type *base = type_base(type); type_has(base, MODIFIER_ABSTRACT); base = type_base(base)) {
        MemberList methods = type_virtuals(base);
        VECTOR_EACH (method, methods)
            if (member_has(method, MODIFIER_ABSTRACT) && member_find_override(type, method) == method &&
                !has_erroneous_member(type, method->name))
                REPORT(type->symbols, type->definition->span, ABSTRACT_UNIMPLEMENTED, type_display(type),
                       member_display(method));
    }
}

static bool same_constraints(Member *member, Member *model) {
    Arena *arena = member->owner->symbols->arena;
    Member *aligned = member_in(model->owner, model, types_last(member->arguments, member->arity));
    for (int i = 1; i <= member->arity; i++) {
        Constraints own = type_constraints(types_last(member->arguments, i).items[0]);
        Constraints wanted = type_constraints(types_last(model->definition->arguments, i).items[0]);
        if (own.flags != wanted.flags || own.is_unmanaged != wanted.is_unmanaged) return false;
        own.types = types_substitute(arena, own.types, member->arguments);
        wanted.types = types_substitute(arena, wanted.types, aligned->arguments);
        VECTOR_EACH (type, own.types)
            if (!contains(wanted.types, type)) return false;
        VECTOR_EACH (type, wanted.types)
            if (!contains(own.types, type) && !type_is(type, KNOWN_OBJECT)) return false;
    }
    return true;
}

static DiagnosticKind near_miss_error(Member *candidate, Member *wanted) {
    if (member_is_static(candidate) != member_is_static(wanted))
        return member_is_static(candidate) ? ERROR_IMPLEMENTATION_IS_STATIC : ERROR_IMPLEMENTATION_NOT_STATIC;
    if (!member_has(candidate, MODIFIER_PUBLIC))
        return candidate->role == ROLE_ACCESSOR ? ERROR_IMPLEMENTING_ACCESSOR_NOT_PUBLIC
                                                : ERROR_IMPLEMENTATION_NOT_PUBLIC;
    return candidate->ref != wanted->ref ? ERROR_IMPLEMENTATION_CHANGES_REF : ERROR_IMPLEMENTATION_CHANGES_RESULT;
}

static void report_unimplemented(Type *type, Member *wanted, Span span) {
    Member *property = member_property(wanted);
    if (property && !member_find_implementation(type, property)) wanted = property; // Both accessors give one error.
    if (member_is_erroneous(wanted) || has_erroneous_member(type, wanted->name)) return;
    Member *candidate = find_near_miss(type, wanted);
    diagnostics_report(type->symbols->diagnostics, span,
                       candidate ? near_miss_error(candidate, wanted) : ERROR_INTERFACE_UNIMPLEMENTED,
                       type_display(type), member_display(wanted), candidate ? member_display(candidate) : "");
}

static void check_implementation(Type *type, Member *wanted, Span span) {
    Symbols *symbols = type->symbols;
    Member *found = member_find_implementation(type, wanted);
    if (found) {
        if (found->is_init_only != wanted->is_init_only)
            REPORT(symbols, span, IMPLEMENTATION_CHANGES_INIT, type_display(type), member_display(wanted),
                   member_display(found));
        else if (!same_constraints(found, wanted))
            report(found, ERROR_IMPLEMENTATION_CHANGES_CONSTRAINTS, wanted);
        return;
    }
    bool is_built_in = type_is_primitive(type) && wanted->role == ROLE_OPERATOR;
    if (is_built_in || contains(type_interfaces(type_base(type)), wanted->owner)) return;
    Member *rival, *fallback = member_find_default(type, wanted, &rival);
    if (rival)
        REPORT(symbols, span, DEFAULTS_CONFLICT, type_display(type), member_display(fallback), member_display(rival));
    else if (member_has(fallback, MODIFIER_ABSTRACT))
        report_unimplemented(type, wanted, span);
    else if (type_is_ref_struct(type) && !member_is_static(wanted))
        REPORT(symbols, span, REF_STRUCT_USES_DEFAULT, type_display(type), member_display(wanted));
}

// Where the base list names the interface, or one that inherits it.
static Span span_of_interface(const TypeDefinition *definition, const Type *interface) {
    const TypeDetails *details = definition->details;
    VECTOR_EACH (span, details->interface_spans) {
        Type *listed = details->interfaces.items[span_index];
        if (type_same(listed, interface) || contains(type_interfaces(listed), interface)) return span;
    }
    return (Span){0};
}

void check_implementations(TypeDefinition *definition) {
    Type *type = definition->type;
    if (type_has_unknown_base(type) || definition_has(definition, MODIFIER_STATIC)) return;
    if (!definition_has(definition, MODIFIER_ABSTRACT)) check_abstract_members(type);
    TypeList interfaces = definition_own_interfaces(definition);
    VECTOR_EACH (interface, interfaces) {
        Span span = span_of_interface(definition, interface);
        if (!span.start) continue; // A record's own `IEquatable`, which it is sure to implement.
        MemberList methods = type_virtuals(interface);
        VECTOR_EACH (method, methods) check_implementation(type, method, span);
    }
}
