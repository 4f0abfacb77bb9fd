// Completion: of all the names that start a certain way, those that would mean something here.
#include "compiler/binding/binder.h"

#include <ctype.h>

enum { MOST_TYPE_PARAMETERS_TRIED = 2 };

static bool is_identifier(Name name) {
    for (const char *letter = name; *letter; letter++)
        if (isascii(*letter) && !isalnum(*letter) && *letter != '_') return false;
    return true;
}

static bool can_extend(Binder *binder, const Member *method, Type *receiver) {
    Type *wanted = method->parameters.items[0].type;
    if (!wanted->is_open) return type_converts(binder, receiver, wanted);
    if (!wanted->definition) return wanted->kind == TYPE_PARAMETER || wanted->kind == receiver->kind;
    return type_descends_from(receiver, wanted->definition);
}

static bool is_extension_of(Binder *binder, Type *receiver, Name name) {
    for (const Scope *scope = binder->scope; scope; scope = scope->outer) {
        MemberList methods = find_extensions(binder, scope, name);
        VECTOR_EACH (method, methods)
            if (can_extend(binder, method, receiver)) return true;
    }
    return false;
}

// `left` is what stands before the dot, if anything does.
static bool has_meaning(Binder *binder, const Bound *left, Name name) {
    if (left && left->kind != BOUND_NAMESPACE && left->kind != BOUND_TYPE)
        return is_extension_of(binder, left->type, name);
    for (int arity = 0; arity <= MOST_TYPE_PARAMETERS_TRIED; arity++) {
        TypeOrNamespace found = left ? scope_find_inside(binder->scope, container_of(left), name, arity)
                                     : scope_find(binder->scope, name, arity, NULL, (Span){0});
        if (found.namespace || (found.type && type_is_accessible(found.type, binder->scope->within))) return true;
    }
    return !left && session_find(binder->symbols, name).count;
}

static void add_members(Binder *binder, Type *type, bool wants_static, const char *prefix, NameList *names) {
    TypeList path = lookup_path(binder, type);
    VECTOR_EACH (owner, path) {
        if (wants_static && owner != type && type_is(owner, KNOWN_OBJECT)) continue;
        MemberList members = type_members(owner);
        VECTOR_EACH (member, members)
            if (member->role == ROLE_ORDINARY && member_is_static(member) == wants_static &&
                strncmp(member->name, prefix, strlen(prefix)) == 0 && is_identifier(member->name) &&
                !member_explicit_interface(member) && binder_can_access(binder, member, type))
                VECTOR_PUSH(binder->arena, names, member->name);
    }
    for (int i = 0; type->element_names && !wants_static && i < type_tuple_elements(type).count; i++)
        if (type->element_names[i] && strncmp(type->element_names[i], prefix, strlen(prefix)) == 0)
            VECTOR_PUSH(binder->arena, names, type->element_names[i]);
}

NameList binding_complete(Member *method, const Syntax *receiver, const char *prefix) {
    Binder loud = binder_for(method, method->scope, build_function(method->owner->symbols->arena, method, NULL));
    Binder quiet = binder_quiet(&loud), *binder = &quiet;
    NameList names = {0};
    Bound *left = receiver ? bind_any(binder, receiver) : NULL;
    if (left && left->kind != BOUND_NAMESPACE) {
        if (left->kind != BOUND_TYPE) left = settle(binder, require_value(binder, left));
        if (!left->type || is_error(left)) return names;
        add_members(binder, type_without_nullable(left->type), left->kind == BOUND_TYPE, prefix, &names);
        if (is_nullable(left->type)) add_members(binder, left->type, left->kind == BOUND_TYPE, prefix, &names);
    }
    for (const Scope *scope = binder->scope; scope && !left; scope = scope->outer)
        VECTOR_EACH (type, scope_static_imports(scope)) add_members(binder, type, true, prefix, &names);

    NameList candidates = session_names(binder->symbols, prefix);
    VECTOR_EACH (name, candidates)
        if (is_identifier(name) && has_meaning(binder, left, name)) VECTOR_PUSH(binder->arena, &names, name);
    return names;
}
