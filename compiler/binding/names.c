// Simple names and dotted names: the search outwards through locals, members, types and namespaces.
#include "compiler/binding/binder.h"

// What a simple name was found to be: one of these, or nothing.
typedef struct {
    Declared *declared;
    Bound *range_variable;
    MemberList members;
    Type *holder; // The enclosing or imported type that has the members.
    TypeOrNamespace named;
} Meaning;

// A query packs its range variables into anonymous objects, which nest under names that no program can write.
static Bound *find_range_variable(Binder *binder, Bound *pack, Name name) {
    if (is_error(pack)) return NULL;
    MemberList members = type_members(pack->type);
    Bound *nested = NULL;
    VECTOR_EACH (member, members) {
        if (member->kind != MEMBER_PROPERTY) continue;
        if (member->name == name) return access_data(binder, pack, member, NULL);
        if (member->name[0] == '<') nested = access_data(binder, pack, member, NULL);
    }
    return nested ? find_range_variable(binder, nested, name) : NULL;
}

static bool find_in_body(Binder *binder, Name name, Meaning *meaning) {
    for (const LocalScope *scope = binder->locals; scope; scope = scope->outer) {
        meaning->declared = map_get(&scope->names, name, NULL);
        if (!meaning->declared && scope->transparent)
            meaning->range_variable = find_range_variable(binder, build_read(binder->build, scope->transparent), name);
        if (meaning->declared || meaning->range_variable) return true;
    }
    return false;
}

// `nameof` captures nothing, so it is given a field that the type does not have.
static Member *uncaptured_parameter(Type *type, Name name) {
    const Parameter *parameter = type_primary_parameter(type, name);
    if (!parameter) return NULL;
    Member *field = member_synthesise(type, MEMBER_FIELD, name, MODIFIER_PRIVATE, type->arguments, false);
    field->type = parameter->type;
    return field;
}

static bool find_in_type(Binder *binder, Type *type, const Syntax *syntax, bool is_invoked, Meaning *meaning) {
    meaning->holder = type;
    meaning->members = lookup_members(binder, type, syntax->name, is_invoked);
    if (meaning->members.count && syntax->as.simple.type_arguments && meaning->members.items[0]->kind != MEMBER_METHOD)
        meaning->members.count = 0;
    Member *parameter = meaning->members.count ? NULL : type_captured_parameter(type, syntax->name);
    if (!meaning->members.count && !parameter && binder->in_nameof)
        parameter = uncaptured_parameter(type, syntax->name);
    if (parameter) VECTOR_PUSH(binder->arena, &meaning->members, parameter);
    return meaning->members.count > 0;
}

static bool find_imported(Binder *binder, const Scope *scope, Name name, bool is_invoked, Meaning *meaning) {
    TypeList imports = scope_static_imports(scope);
    VECTOR_EACH (type, imports) {
        MemberList members = lookup_members(binder, type, name, is_invoked);
        VECTOR_EACH (member, members) {
            if (!member_is_static(member)) continue;
            meaning->holder = type;
            VECTOR_PUSH(binder->arena, &meaning->members, member);
        }
    }
    return meaning->members.count > 0;
}

static bool find_in_session(const Scope *scope, Name name, int arity, Meaning *meaning) {
    MemberList members = session_find_here(scope, name);
    if (!members.count || (arity && members.items[0]->kind != MEMBER_METHOD)) return false;
    *meaning = (Meaning){.members = members, .holder = members.items[0]->owner};
    return true;
}

static Member *own_backing_field(Binder *binder) {
    Member *property = binder->member && binder->member->role == ROLE_ACCESSOR ? member_property(binder->member) : NULL;
    return property && property->kind == MEMBER_PROPERTY ? member_backing_field(property) : NULL;
}

static bool find_meaning(Binder *binder, const Syntax *syntax, bool is_invoked, Meaning *meaning) {
    *meaning = (Meaning){0};
    Name name = syntax->name;
    int arity = syntax_count(syntax->as.simple.type_arguments);
    if (syntax->modifiers & MODIFIER_GLOBAL) {
        meaning->named =
            scope_find_inside(binder->scope, (TypeOrNamespace){.namespace = binder->symbols->global}, name, arity);
        return meaning->named.type || meaning->named.namespace;
    }
    if (name_is(name, "field") && !(syntax->modifiers & MODIFIER_VERBATIM) && own_backing_field(binder)) {
        meaning->holder = binder_own_type(binder);
        VECTOR_PUSH(binder->arena, &meaning->members, own_backing_field(binder));
        return true;
    }
    if (find_in_body(binder, name, meaning) && !name_reaches_earlier_entry(binder, meaning->declared, name) &&
        (!arity || (meaning->declared && meaning->declared->function)))
        return true;
    *meaning = (Meaning){0};
    for (const Scope *scope = binder->scope; scope; scope = scope->outer) {
        if (find_in_session(scope, name, arity, meaning)) return true;
        if (scope->kind == SCOPE_TYPE && find_in_type(binder, scope->within->type, syntax, is_invoked, meaning))
            return true;
        if (!is_invoked) meaning->named = scope_find_here(scope, name, arity, binder->diagnostics, syntax->span);
        if (meaning->named.type || meaning->named.namespace) return true;
        if (scope->kind == SCOPE_NAMESPACE && find_imported(binder, scope, name, is_invoked, meaning)) return true;
    }
    return false;
}

bool name_is_declared(Binder *binder, const Syntax *name) {
    Meaning meaning;
    return find_meaning(binder, name, false, &meaning);
}

bool name_is_discard(Binder *binder, const Syntax *syntax) {
    return syntax->kind == SYNTAX_NAME && name_is(syntax->name, "_") && !name_is_declared(binder, syntax);
}

static Bound *report_unknown(Binder *binder, const Syntax *syntax) {
    Spelling spelling = {.word = syntax->name};
    for (const LocalScope *scope = binder->locals; scope; scope = scope->outer) {
        VECTOR_EACH (local, *scope->locals) spelling_offer(&spelling, local->name);
        VECTOR_EACH (parameter, scope->routine->build.function->parameters)
            if (parameter->name) spelling_offer(&spelling, parameter->name);
    }
    for (const Scope *scope = binder->scope; scope; scope = scope->outer) {
        if (scope->kind != SCOPE_TYPE) continue;
        if (type_has_unknown_base(scope->within->type)) return binder_failed(binder);
        if (type_primary_parameter(scope->within->type, syntax->name))
            return FAIL_AT(binder, syntax->span, PRIMARY_PARAMETER_OUT_OF_REACH, syntax->name);
        Member *hidden = lookup_inaccessible(binder, scope->within->type, syntax->name);
        if (hidden) return FAIL_AT(binder, syntax->span, MEMBER_INACCESSIBLE, member_display(hidden));
        lookup_offer_members(binder, scope->within->type, &spelling);
    }
    if (session_was_transient(binder->symbols, syntax->name))
        return FAIL_AT(binder, syntax->span, VARIABLE_WAS_TRANSIENT, syntax->name);
    session_offer_members(binder->symbols, &spelling);
    scope_report_unknown(binder->scope, NULL, syntax, ERROR_UNKNOWN_NAME, &spelling, binder->diagnostics);
    return binder_failed(binder);
}

static Bound *bind_type_or_namespace(Binder *binder, TypeOrNamespace named, const Syntax *type_arguments) {
    if (named.type && type_arguments)
        named.type = scope_apply_arguments(binder->scope, named.type, type_arguments, binder->diagnostics);
    if (named.type && named.type->kind == TYPE_ERROR) return binder_failed(binder);
    if (named.type) return build_node(binder->build, BOUND_TYPE, named.type);
    Bound *node = build_node(binder->build, BOUND_NAMESPACE, NULL);
    node->namespace = named.namespace;
    return node;
}

// A call of a local function needs its default values, and may come before the constants that they use.
static void evaluate_early(Binder *binder, Declared *declared, const Syntax *use) {
    const Syntax *declarator = syntax_find_named(declared->constants->as.locals.declarators, use->name);
    if (use->span.start >= declarator->span.end)
        declared->constant = bind_local_constant(binder, declared->constants, declarator);
}

static Bound *bind_declared(Binder *binder, Declared *declared, const Syntax *syntax) {
    if (declared->function) {
        MemberList methods = {0};
        VECTOR_PUSH(binder->arena, &methods, declared->function);
        return access_found(binder, NULL, methods, syntax);
    }
    if (!declared->constant && declared->constants) evaluate_early(binder, declared, syntax);
    if (declared->constant) {
        Bound *constant = build_copy(binder->build, declared->constant);
        constant->span = syntax->span;
        return constant;
    }
    Local *local = declared->local;
    if (!local) {
        bool hides_field = lookup_members(binder, binder_own_type(binder), syntax->name, false).count > 0;
        return binder_error(binder, syntax->span, hides_field ? ERROR_LOCAL_HIDES_FIELD : ERROR_LOCAL_USED_EARLY,
                            syntax->name);
    }

    // Once a primary constructor's parameter has a field, initialisers use that too.
    Member *method = local->function->method;
    bool is_primary = local->kind == LOCAL_PARAMETER && member_is_primary_constructor(method);
    Member *field = is_primary ? type_captured_parameter(method->owner, local->name) : NULL;
    if (field) return build_field(binder->build, binder_read_local(binder, local->function->this_local), field);
    return binder_read_local(binder, local);
}

static Bound *bind_own_members(Binder *binder, const Meaning *meaning, const Syntax *syntax) {
    Member *first = meaning->members.items[0];
    if (first->kind == MEMBER_METHOD) {
        Bound *group =
            access_found(binder, build_node(binder->build, BOUND_TYPE, meaning->holder), meaning->members, syntax);
        group->pending->is_implicit = true;
        return group;
    }
    if (member_is_static(first) || binder->in_nameof) return access_data(binder, NULL, first, NULL);
    Bound *self = meaning->holder == binder_own_type(binder) ? binder_this(binder) : NULL;
    return self ? access_data(binder, self, first, NULL) : report_missing_instance(binder, first, syntax->span);
}

static Bound *bind_meaning(Binder *binder, const Meaning *meaning, const Syntax *syntax) {
    if (meaning->declared) return bind_declared(binder, meaning->declared, syntax);
    if (meaning->range_variable) return meaning->range_variable;
    if (meaning->members.count) return bind_own_members(binder, meaning, syntax);
    return bind_type_or_namespace(binder, meaning->named, syntax->as.simple.type_arguments);
}

Bound *bind_name(Binder *binder, const Syntax *syntax, bool is_invoked) {
    Meaning meaning;
    if (find_meaning(binder, syntax, is_invoked, &meaning)) return bind_meaning(binder, &meaning, syntax);
    if (is_invoked && name_is_declared(binder, syntax))
        return FAIL_AT(binder, syntax->span, NOT_INVOCABLE, syntax->name);

    return report_unknown(binder, syntax);
}

// `left` is a TYPE or a NAMESPACE.
static Bound *access_inside(Binder *binder, Bound *left, const Syntax *syntax, bool is_invoked) {
    const Syntax *type_arguments = syntax->as.member.type_arguments;
    bool is_member = left->type && lookup_members(binder, left->type, syntax->name, is_invoked).count;
    if (is_member) return access_member(binder, left, syntax, is_invoked);
    TypeOrNamespace named =
        scope_find_inside(binder->scope, container_of(left), syntax->name, syntax_count(type_arguments));
    if (named.type && !binder->scope->is_library && !type_is_accessible(named.type, binder->scope->within))
        return FAIL_AT(binder, syntax->name_span, TYPE_INACCESSIBLE, type_display(named.type));
    if (named.type || named.namespace) return bind_type_or_namespace(binder, named, type_arguments);
    if (left->type) return access_member(binder, left, syntax, is_invoked);
    Spelling spelling = {.word = syntax->name};
    scope_report_unknown(binder->scope, left->namespace, syntax, ERROR_UNKNOWN_IN_NAMESPACE, &spelling,
                         binder->diagnostics);
    return binder_failed(binder);
}

// In `Color.Red`, where `Color` is both a value and that value's type, the member decides which one is meant.
// Returns the type if it could be the one.
static Type *type_of_same_name(Binder *binder, const Meaning *meaning, Name name) {
    Type *type = NULL;
    if (meaning->declared && meaning->declared->local) type = meaning->declared->local->type;
    if (meaning->members.count && meaning->members.items[0]->kind != MEMBER_METHOD)
        type = meaning->members.items[0]->type;
    if (!type || !type->definition || type->definition->name != name) return NULL;
    Type *named = scope_find(binder->scope, name, 0, binder->diagnostics, binder->build->span).type;
    return type_same(named, type) ? type : NULL;
}

static Bound *access_through_name(Binder *binder, const Syntax *syntax, bool is_invoked) {
    const Syntax *target = syntax->as.member.target;
    Meaning meaning;
    Type *type =
        find_meaning(binder, target, false, &meaning) ? type_of_same_name(binder, &meaning, target->name) : NULL;
    if (!type) return NULL;
    MemberList members = lookup_members(binder, type, syntax->name, is_invoked);
    int static_count = 0;
    VECTOR_EACH (member, members) static_count += member_is_static(member);
    bool is_nested_type = scope_find_inside(binder->scope, (TypeOrNamespace){.type = type}, syntax->name, 0).type;
    if (!static_count && !is_nested_type) return NULL;

    Binder quiet = binder_quiet(binder);
    Bound *value = static_count < members.count ? bind_operand(&quiet, target) : NULL;
    if (!value || is_error(value))
        return access_inside(binder, build_node(binder->build, BOUND_TYPE, type), syntax, is_invoked);
    Bound *group = access_member(binder, value, syntax, is_invoked);
    group->pending->is_implicit = true;
    return group;
}

Bound *bind_member_access(Binder *binder, const Syntax *syntax, bool is_invoked) {
    const Syntax *target = syntax->as.member.target;
    Bound *result = target->kind == SYNTAX_NAME ? access_through_name(binder, syntax, is_invoked) : NULL;
    if (result) return result;

    Bound *left = bind_receiver(binder, target);
    if (left->kind != BOUND_NAMESPACE && left->kind != BOUND_TYPE) {
        left = settle(binder, require_value(binder, left));
        return access_member(binder, left, syntax, is_invoked);
    }
    return access_inside(binder, left, syntax, is_invoked);
}
