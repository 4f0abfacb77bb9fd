// Using a member of a value or a type: fields, properties, events and method groups.
#include "compiler/binding/binder.h"

Binder binder_through(const Binder *binder, const Bound *receiver) {
    Binder through = *binder;
    through.base_access = is_base_access(receiver) ? receiver->type : NULL;
    return through;
}

Bound *protect_receiver(Binder *binder, Bound *receiver, Member *method) {
    if (!receiver || receiver->kind == BOUND_TYPE || member_has(method, MODIFIER_READONLY)) return receiver;
    Type *type = receiver->type;
    bool is_immutable = type_is_primitive(type) || type->kind == TYPE_ENUM || type_is_reference(type);
    if (is_immutable || !variable_is_read_only(binder, receiver)) return receiver;
    return build_value_of(binder->build, receiver);
}

Bound *static_receiver(Binder *binder, Type *holder, Member *member) {
    if (!member_is_virtual(member)) return NULL;
    if (holder && holder->kind == TYPE_PARAMETER) return build_node(binder->build, BOUND_TYPE, holder);
    return FAIL(binder, STATIC_ABSTRACT_NEEDS_TYPE_PARAMETER, member_display(member));
}

static Bound *access_field(Binder *binder, Bound *receiver, Member *field) {
    if (!member_has(field, MODIFIER_CONST)) return build_field(binder->build, receiver, field);
    if (binder->in_nameof) return build_default(binder->build, field->type);
    Bound *constant = build_copy(binder->build, binding_constant_value(field));
    constant->span = binder->build->span;

    // Inside an enum's declaration, its members are plain numbers.
    bool is_sibling = field->owner->kind == TYPE_ENUM && field->owner->definition == binder->scope->within;
    if (!is_error(constant)) constant->type = is_sibling ? type_enum_underlying(field->type) : field->type;
    return constant;
}

// A property that returns a reference is only a call of its getter.
static Bound *access_accessors(Binder *binder, Bound *receiver, Member *member, Bound *arguments) {
    if (!arguments) arguments = build_list(binder->build);
    Member *getter = member->ref ? member_getter(member) : NULL;
    if (getter) return build_call(binder->build, protect_receiver(binder, receiver, getter), getter, arguments);
    Bound *node = member->kind == MEMBER_EVENT ? BUILD(binder->build, EVENT, member->type, receiver)
                                               : BUILD(binder->build, PROPERTY, member->type, receiver, arguments);
    node->member = member;
    return node;
}

Bound *access_data(Binder *binder, Bound *receiver, Member *member, Bound *arguments) {
    if (member_is_static(member) && !binder->in_nameof)
        receiver = static_receiver(binder, receiver ? receiver->type : NULL, member);
    if (member->type->kind == TYPE_ERROR || (receiver && is_error(receiver))) return binder_failed(binder);
    check_obsolete(binder, member);
    if (member->kind == MEMBER_FIELD) return access_field(binder, receiver, member);
    if (is_base_access(receiver) && member_has(member, MODIFIER_ABSTRACT))
        return FAIL(binder, ABSTRACT_BASE_CALL, member_display(member));
    Bound *node = access_accessors(binder, receiver, member, arguments);
    if (is_base_access(receiver)) node->flags |= BOUND_IS_DIRECT;
    return node;
}

Bound *access_property(Binder *binder, Bound *receiver, const char *name) {
    return require_value(binder, access_data(binder, receiver, lookup_property(binder, receiver->type, name), NULL));
}

Bound *access_methods(Binder *binder, Bound *receiver, Name name, MemberList methods) {
    Bound *group = BUILD(binder->build, METHOD_GROUP, NULL, receiver);
    group->pending = ARENA_NEW(binder->arena, Pending);
    *group->pending = (Pending){
        .kind = PENDING_METHODS,
        .name = name,
        .methods = methods,
        .is_direct = is_base_access(receiver),
        .allows_extension = receiver && receiver->kind != BOUND_TYPE && !is_base_access(receiver),
    };
    return group;
}

Bound *report_missing_instance(Binder *binder, Member *member, Span span) {
    if (member->name[0] == '<')
        return FAIL_AT(binder, span, PRIMARY_PARAMETER_UNAVAILABLE, source_text(binder->symbols->sources, span));
    bool is_field_initializer = binder->in_initializer && binder->member->kind == MEMBER_FIELD;
    return binder_error(binder, span, is_field_initializer ? ERROR_INITIALIZER_USES_INSTANCE : ERROR_INSTANCE_REQUIRED,
                        member_display(member));
}

Bound *access_found(Binder *binder, Bound *receiver, MemberList members, const Syntax *syntax) {
    const Syntax *type_arguments = syntax_type_arguments(syntax);
    Member *first = members.count ? members.items[0] : NULL;
    if (!first || first->kind == MEMBER_METHOD) {
        Bound *group = access_methods(binder, receiver, syntax->name, members);
        group->pending->syntax = syntax;
        SYNTAX_EACH (argument, type_arguments)
            VECTOR_PUSH(binder->arena, &group->pending->type_arguments, binder_type(binder, argument));
        return group;
    }
    if (type_arguments)
        return FAIL_AT(binder, syntax->name_span, MEMBER_TAKES_NO_TYPE_ARGUMENTS, member_display(first));
    if (members.count > 1)
        return FAIL_AT(binder, syntax->name_span, AMBIGUOUS_MEMBER, member_display(first),
                       member_display(members.items[1]));
    bool has_instance = receiver->kind != BOUND_TYPE;
    if (member_is_static(first) && has_instance)
        return FAIL_AT(binder, syntax->span, STATIC_THROUGH_INSTANCE, member_display(first));
    if (!member_is_static(first) && !has_instance && !binder->in_nameof)
        return FAIL_AT(binder, syntax->span, INSTANCE_REQUIRED, member_display(first));
    return access_data(binder, receiver, first, NULL);
}

static bool has_extension(Binder *binder, Name name) {
    for (const Scope *scope = binder->scope; scope; scope = scope->outer)
        if (scope_extensions_here(scope, name).count) return true;
    return false;
}

Bound *report_missing_member(Binder *binder, Bound *receiver, Name name, Span span) {
    Type *type = receiver->type;
    if (type_has_unknown_base(type)) return binder_failed(binder);
    if (lookup_members(binder, type, name, false).count) return FAIL_AT(binder, span, NOT_INVOCABLE, name);
    Member *hidden = lookup_inaccessible(binder, type, name);
    if (hidden && binder_can_access(binder, hidden, NULL))
        return FAIL_AT(binder, span, PROTECTED_THROUGH_OTHER_TYPE, member_display(hidden), type_display(type));
    if (hidden) return FAIL_AT(binder, span, MEMBER_INACCESSIBLE, member_display(hidden));

    Spelling spelling = {.word = name};
    lookup_offer_members(binder, type, &spelling);
    // The members that .NET's `Type` has beyond ours are all reflection.
    if (type_is(type, KNOWN_TYPE) && !spelling.best)
        return FAIL_AT(binder, span, NOT_SUPPORTED, arena_format(binder->arena, "reflection ('Type.%s')", name));
    if (name_is(name, "AsParallel") || name_is(name, "AsQueryable"))
        return FAIL_AT(binder, span, NOT_SUPPORTED, arena_format(binder->arena, "'%s'", name));
    bool is_static = receiver->kind == BOUND_TYPE || is_base_access(receiver);
    Bound *error = binder_error(binder, span, is_static ? ERROR_NO_STATIC_MEMBER : ERROR_NO_INSTANCE_MEMBER,
                                type_display(type), name);
    Member *length = name_is(name, "Length") || name_is(name, "Count") ? countable_length(binder, type) : NULL;
    if (length || spelling.best)
        diagnostics_note(binder->diagnostics, "help: did you mean '%s'?", length ? length->name : spelling.best);
    return error;
}

static bool has_static_virtual(MemberList members) {
    VECTOR_EACH (member, members)
        if (member_is_static(member) && member_is_virtual(member)) return true;
    return false;
}

Bound *access_member(Binder *binder, Bound *receiver, const Syntax *syntax, bool is_invoked) {
    if (is_error(receiver)) return receiver;
    Type *type = receiver->type;
    if (type_is(type, KNOWN_VOID)) return FAIL_AT(binder, syntax->span, NO_UNARY_OPERATOR, ".", "void");
    bool is_value = receiver->kind != BOUND_TYPE;
    int element = is_value && type_is_tuple(type) ? tuple_find_element(type, syntax->name) : -1;
    if (element >= 0) return tuple_element(binder, receiver, element);

    Binder through = binder_through(binder, receiver);
    MemberList members = lookup_members(&through, type, syntax->name, is_invoked);
    if (!is_value && type->kind == TYPE_PARAMETER && !has_static_virtual(members))
        return FAIL_AT(binder, syntax->span, LOOKUP_IN_TYPE_PARAMETER, type->name);
    bool wants_generic = syntax->kind == SYNTAX_MEMBER && syntax->as.member.type_arguments;
    if (wants_generic && is_value && members.count && members.items[0]->kind != MEMBER_METHOD &&
        has_extension(binder, syntax->name))
        members.count = 0;
    if (members.count || (is_value && has_extension(binder, syntax->name)))
        return access_found(binder, receiver, members, syntax);
    return query_report_source(binder, syntax, receiver)
               ?: report_missing_member(binder, receiver, syntax->name, syntax->name_span);
}
