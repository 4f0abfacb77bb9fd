// Object and collection initialisers, which become assignments and calls of `Add`.
#include "compiler/binding/binder.h"

static bool is_member_initializer(const Syntax *item) {
    if (item->kind != SYNTAX_ASSIGNMENT || item->token != TOKEN_EQUAL) return false;
    const Syntax *left = item->as.assignment.left;
    return left->kind == SYNTAX_NAME || (left->kind == SYNTAX_ELEMENT && !left->as.element.target);
}

// Whether one of the first `count` items sets that member.
static bool initializes(const Syntax *items, int count, Name name) {
    for (int i = 0; i < count; i++)
        if (syntax_assigned_name(syntax_at(items, i)) == name) return true;
    return false;
}

static Bound *bind_initialized_member(Binder *binder, Bound *object, const Syntax *name) {
    if (is_error(object)) return object;
    MemberList members = lookup_members(binder, object->type, name->name, false);
    int element = type_is_tuple(object->type) ? tuple_find_element(object->type, name->name) : -1;
    if (element >= 0) return tuple_element(binder, object, element);
    if (!members.count)
        return report_missing_member(binder, build_node(binder->build, BOUND_TYPE, object->type), name->name,
                                     name->span);
    Member *member = members.items[0];
    if (member->kind == MEMBER_METHOD) return FAIL_AT(binder, name->span, METHOD_INITIALIZED, name->name);
    if (member_is_static(member)) return FAIL_AT(binder, name->span, STATIC_INITIALIZED, member_display(member));
    return access_data(binder, object, member, NULL);
}

// The indices are evaluated once, however often a nested initialiser uses the element.
static Bound *bind_initialized_element(Binder *binder, Bound *object, const Syntax *element, Bound *statements) {
    ArgumentList arguments = bind_arguments(binder, element->as.element.arguments);
    for (int i = 0; i < arguments.count; i++) {
        Bound **value = &arguments.items[i].value;
        if ((*value)->type && !is_constant(*value))
            *value = build_temporary(binder->build, statements, settle(binder, *value));
    }
    return access_element(binder, object, arguments);
}

static void initialize_member(Binder *binder, Bound *object, const Syntax *item, Bound *statements) {
    const Syntax *left = item->as.assignment.left;
    const Syntax *right = item->as.assignment.right;
    Bound *target = left->kind == SYNTAX_NAME ? bind_initialized_member(binder, object, left)
                                              : bind_initialized_element(binder, object, left, statements);
    if (right->kind == SYNTAX_INITIALIZER) {
        bind_initializer(binder, require_value(binder, target), right, statements);
        return;
    }
    if (right->kind == SYNTAX_REF) {
        build_append(binder->build, statements, assign_reference(binder, target, right->as.ref.operand));
        return;
    }
    Bound *value = bind_operand(binder, right);
    Binder initializing = *binder;
    if (object->kind == BOUND_LOCAL) initializing.initialized = object;
    build_append(binder->build, statements, assign_checked(&initializing, target, value));
}

static void add_element(Binder *binder, Bound *object, const Syntax *item, Bound *statements) {
    Bound *values = build_list(binder->build);
    if (item->kind != SYNTAX_INITIALIZER) build_append(binder->build, values, bind_operand(binder, item));
    SYNTAX_EACH (value, item->kind == SYNTAX_INITIALIZER ? item->as.initializer.items : NULL)
        build_append(binder->build, values, bind_operand(binder, value));
    build_append(binder->build, statements, call_by_name(binder, object, "Add", arguments_of(binder, values)));
}

void bind_initializer(Binder *binder, Bound *object, const Syntax *initializer, Bound *statements) {
    const Syntax *items = initializer->as.initializer.items;
    bool sets_members = false;
    SYNTAX_EACH (item, items) sets_members |= is_member_initializer(item);
    if (!sets_members && syntax_count(items) && !is_error(object) &&
        !type_is_subtype(object->type, known(binder, KNOWN_UNTYPED_ENUMERABLE)))
        object = FAIL_AT(binder, initializer->span, NOT_A_COLLECTION, type_display(object->type));

    Span outer = binder->build->span;
    SYNTAX_EACH (item, items) {
        binder->build->span = item->span;
        Name name = syntax_assigned_name(item);
        if (!sets_members)
            add_element(binder, object, item, statements);
        else if (!is_member_initializer(item))
            FAIL_AT(binder, item->span, INVALID_MEMBER_INITIALIZER);
        else if (name && initializes(items, item_index, name))
            FAIL_AT(binder, item->span, MEMBER_INITIALIZED_TWICE, name);
        else
            initialize_member(binder, object, item, statements);
    }
    binder->build->span = outer;
}

void check_required_members(Binder *binder, Type *type, const Syntax *initializer) {
    const Syntax *items = initializer ? initializer->as.initializer.items : NULL;
    for (; type && type->definition && !type->definition->is_library; type = type_base(type)) {
        MemberList members = type_declares_required(type) ? type_members(type) : (MemberList){0};
        VECTOR_EACH (member, members)
            if (member->kind != MEMBER_METHOD && member_has(member, MODIFIER_REQUIRED) &&
                !initializes(items, syntax_count(items), member->name))
                FAIL(binder, REQUIRED_MEMBER_UNSET, member_display(member));
    }
}
