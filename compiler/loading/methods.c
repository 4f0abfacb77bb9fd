// Makes the VM's methods, binds the natives among them, and resolves virtual calls.
#include "compiler/binding/bound.h"
#include "compiler/loading/loader.h"
#include "stdlib/native/natives.h"

static const char compiler_services[] = "System.Runtime.CompilerServices";

static const char *qualified_name(Arena *arena, const TypeDefinition *definition) {
    const char *name = definition->name;
    if (definition->arity) name = arena_format(arena, "%s`%d", name, definition->arity);
    if (definition->outer) return arena_format(arena, "%s.%s", qualified_name(arena, definition->outer), name);
    const Namespace *namespace = definition->namespace;
    return namespace && namespace->outer ? arena_format(arena, "%s.%s", namespace_display(namespace), name) : name;
}

static NativeFunction find_native(Loader *loader, const Member *member) {
    static const char *const prefixes[] = {
        [REF_NONE] = "", [REF_MUTABLE] = "ref ", [REF_OUT] = "out ", [REF_READONLY] = "in "};
    Arena *arena = loader->arena;
    const char *list = "";
    VECTOR_EACH (parameter, member->parameters)
        list = arena_format(arena, "%s%s%s%s", list, *list ? "," : "", prefixes[parameter.ref],
                            type_display(parameter.type));
    const char *name = arena_format(arena, "%s.%s", qualified_name(arena, member->owner->definition), member->name);
    return natives_find(name, arena_format(arena, "(%s)", list));
}

static Member *without_tuple_names(Loader *loader, Member *member) {
    bool has_names = false;
    VECTOR_EACH (argument, member->arguments) has_names |= argument != argument->canonical;
    if (!has_names) return member;
    TypeList arguments = {0};
    VECTOR_EACH (argument, member->arguments) VECTOR_PUSH(loader->arena, &arguments, argument->canonical);
    return member_instantiate(member->definition, arguments);
}

Method *loader_method(Loader *loader, Member *member, EntryKind entry) {
    static const char entry_keys[ENTRY_PROGRAM + 1];
    member = without_tuple_names(loader, member);
    Method *method = map_get(&loader->methods, member, &entry_keys[entry]);
    if (method) return method;

    MethodOrigin origin = {.member = member, .entry = entry};
    method = method_create(loader->vm, arena_copy(loader->arena, &origin, sizeof origin));
    const TypeDefinition *owner = member->owner->definition;
    method->is_library = owner->is_library;
    // Ctrl-C must be able to end a query over an endless sequence. Queries expect to call the script at any step.
    method->has_polls = loader->is_under_prompt && name_is(namespace_display(owner->namespace), "System.Linq");
    method->is_hidden =
        entry == ENTRY_PROGRAM || name_is(member->name, "<Entry>$") || member->role == ROLE_DELEGATE_INVOKE ||
        (owner->is_library && name_is(owner->name, "VirtualMachine")) ||
        attribute_find(member->attributes, "StackTraceHidden") || type_attribute(member->owner, "StackTraceHidden");
    if (owner->is_library && entry == ENTRY_DIRECT && member_has(member, MODIFIER_EXTERN))
        method->native = find_native(loader, member);
    map_put(loader->arena, &loader->methods, member, &entry_keys[entry], method);
    return method;
}

Method *loader_continuation(Loader *loader, const Method *method, int block_index) {
    MethodOrigin origin = *loader_origin_of(method);
    origin.continues_at = block_index;
    Method *continuation = method_create(loader->vm, arena_copy(loader->arena, &origin, sizeof origin));
    continuation->is_library = method->is_library;
    continuation->is_hidden = method->is_hidden;
    return continuation;
}

// The static method of a library class, generic in one type, that stands in for an instance method.
static Member *stand_in(const char *namespace, const char *class, Type *argument, const Member *method) {
    Type *generic = type_library(argument->symbols, namespace, class, 1);
    Type *owner = type_instantiate(generic->definition, (TypeList){&argument, 1, 1});
    return type_member(owner, method->name, method->parameters.count + 1);
}

Member *loader_dispatch(Type *type, Member *method) {
    if (!member_is_virtual(method)) return method;
    if (type->kind == TYPE_ARRAY && method->owner->arguments.count == 1)
        return stand_in("System", "ArrayInterfaces", type_first_argument(method->owner), method);
    Member *target = member_dispatch(type, method);
    bool goes_by_fields = type->kind == TYPE_STRUCT && target && type_is(target->owner, KNOWN_OBJECT) &&
                          (name_is(target->name, "Equals") || name_is(target->name, "GetHashCode"));
    return goes_by_fields ? stand_in(compiler_services, "StructMembers", type, target) : target;
}

Method *loader_dispatch_on_object(Loader *loader, Type *type, Member *method) {
    Member *target = loader_dispatch(type, method);
    if (!target) return NULL;
    return loader_method(loader, target,
                         type_is_value(type) && loader_takes_reference(target) ? ENTRY_BOXED : ENTRY_DIRECT);
}

Member *loader_helper(Loader *loader, const char *name) {
    return type_member(type_library(loader->symbols, "System", "VirtualMachine", 0), name, -1);
}

static const char *simple_name(Arena *arena, const Type *type) {
    if (type->kind == TYPE_ARRAY) {
        const char *commas = "";
        for (int i = 1; i < type->rank; i++) commas = arena_format(arena, "%s,", commas);
        return arena_format(arena, "%s[%s]", simple_name(arena, type->element), commas);
    }
    const TypeDefinition *definition = type->definition;
    if (!definition) return type->name;
    return definition->arity ? arena_format(arena, "%s`%d", definition->name, definition->arity) : definition->name;
}

static const char *name_in_traces(Arena *arena, const Member *member) {
    const char *text = arena_format(arena, "%s.%s", qualified_name(arena, member->owner->definition), member->name);
    int first = member->arguments.count - member->arity;
    for (int i = first; i < member->arguments.count; i++)
        text = arena_format(arena, "%s%c%s", text, i == first ? '[' : ',', member->arguments.items[i]->name);
    text = arena_format(arena, "%s%s(", text, member->arity ? "]" : "");
    const char *separator = "";
    VECTOR_EACH (parameter, member->parameters) {
        text = arena_format(arena, "%s%s%s%s %s", text, separator, simple_name(arena, parameter.type),
                            parameter.ref == REF_NONE ? "" : "&", parameter.name ? parameter.name : "");
        separator = ", ";
    }
    return arena_format(arena, "%s)", text);
}

const char *loader_method_name(Loader *loader, const Method *method) {
    const Member *member = loader_origin_of(method)->member->definition;
    if (!member->resumed) return name_in_traces(loader->arena, member);
    return arena_format(loader->arena, "%s%s", name_in_traces(loader->arena, member->resumed),
                        member->resumed->bound->yield_type ? "+MoveNext()" : "");
}
