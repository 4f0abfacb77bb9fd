// Making and interning types.
#include "compiler/symbols/internal.h"

// Everything interned hangs in one trie: `path` is an array of `length` pointers, and leads to a slot that starts NULL.
void **symbols_intern(Symbols *symbols, const void *root, const void *path, int length) {
    const void *const *steps = path;
    void **slot = NULL;
    for (int i = 0; i < length; i++, root = slot) {
        slot = map_get(&symbols->tables->interned, root, steps[i]);
        if (slot) continue;
        slot = ARENA_NEW(symbols->arena, void *);
        map_put(symbols->arena, &symbols->tables->interned, root, steps[i], slot);
    }
    return slot;
}

TypeList types_join(Arena *arena, TypeList first, TypeList second) {
    TypeList all = {.items = ARENA_ARRAY(arena, Type *, first.count + second.count)};
    VECTOR_EACH (type, first) all.items[all.count++] = type;
    VECTOR_EACH (type, second) all.items[all.count++] = type;
    return all;
}

TypeList types_substitute(Arena *arena, TypeList types, TypeList arguments) {
    TypeList result = {.items = ARENA_ARRAY(arena, Type *, types.count)};
    VECTOR_EACH (type, types) result.items[result.count++] = type_substitute(type, arguments);
    return result;
}

static Type *type_new(Symbols *symbols, Type shape) {
    Type *type = ARENA_NEW(symbols->arena, Type);
    *type = shape;
    type->symbols = symbols;
    type->canonical = type;
    type->cache = ARENA_NEW(symbols->arena, TypeCache);
    return type;
}

Type *type_error(Symbols *symbols) {
    if (!symbols->tables->error)
        symbols->tables->error = type_new(symbols, (Type){.kind = TYPE_ERROR, .is_erroneous = true});
    return symbols->tables->error;
}

Type *type_new_parameter(Symbols *symbols, Name name, int ordinal, Modifiers variance) {
    return type_new(
        symbols,
        (Type){.kind = TYPE_PARAMETER, .is_open = true, .name = name, .ordinal = ordinal, .variance = variance});
}

TypeList type_new_parameters(Symbols *symbols, const Syntax *list, int first_ordinal) {
    TypeList parameters = {0};
    SYNTAX_EACH (syntax, list)
        VECTOR_PUSH(symbols->arena, &parameters,
                    type_new_parameter(symbols, syntax->name, first_ordinal + syntax_index, syntax->modifiers));
    return parameters;
}

static Modifiers implied_modifiers(const TypeDefinition *definition, TypeKind kind) {
    Modifiers implied = kind == TYPE_CLASS || kind == TYPE_INTERFACE ? 0 : MODIFIER_SEALED;
    if (definition_has(definition, ACCESS_MODIFIERS)) return implied;
    if (!definition->outer) return implied | MODIFIER_INTERNAL;
    return implied | (definition->outer->type->kind == TYPE_INTERFACE ? MODIFIER_PUBLIC : MODIFIER_PRIVATE);
}

TypeDefinition *definition_new(Symbols *symbols, TypeDefinition header, TypeKind kind, TypeList own_parameters) {
    TypeDefinition *definition = arena_copy(symbols->arena, &header, sizeof header);
    definition->modifiers |= implied_modifiers(definition, kind);
    definition->arity = own_parameters.count;
    definition->details = ARENA_NEW(symbols->arena, TypeDetails);
    if (header.outer) header.outer->details->has_dependents = true;

    VECTOR_EACH (parameter, own_parameters)
        if (!parameter->cache->declaring_type && !parameter->cache->declaring_method)
            parameter->cache->declaring_type = definition;
    TypeList all =
        types_join(symbols->arena, header.outer ? header.outer->type->arguments : (TypeList){0}, own_parameters);
    definition->type =
        type_new(symbols, (Type){.kind = kind, .is_open = all.count > 0, .definition = definition, .arguments = all});
    if (all.count) *symbols_intern(symbols, definition, all.items, all.count) = definition->type;
    return definition;
}

Type *type_synthesise(Type *outer, TypeKind kind, Name name, TypeList type_parameters, Type *base) {
    TypeDefinition header = {.name = name,
                             .modifiers = MODIFIER_SEALED,
                             .is_library = outer->definition->is_library,
                             .namespace = outer->definition->namespace,
                             .outer = outer->definition};
    TypeList own = types_last(type_parameters, type_parameters.count - outer->arguments.count);
    TypeDefinition *definition = definition_new(outer->symbols, header, kind, own);
    definition->details->base = base;
    definition->details->has_members = true;
    return definition->type;
}

Type *type_anonymous_delegate(Type *outer, TypeList type_parameters, ParameterList parameters, Type *result,
                              RefKind ref) {
    Symbols *symbols = outer->symbols;
    VECTOR(const void *) path = {0};
    VECTOR_PUSH(symbols->arena, &path, type_parameters.count ? VECTOR_LAST(type_parameters) : outer);
    VECTOR_PUSH(symbols->arena, &path, result);
    VECTOR_PUSH(symbols->arena, &path, (void *)(intptr_t)ref);
    VECTOR_EACH (parameter, parameters) {
        VECTOR_PUSH(symbols->arena, &path, parameter.type);
        VECTOR_PUSH(symbols->arena, &path, (void *)(intptr_t)parameter.modifiers);
        VECTOR_PUSH(symbols->arena, &path, parameter_default(parameter));
    }
    void **slot = symbols_intern(symbols, symbols->tables, path.items, path.count);
    if (*slot) return *slot;

    Name name = name_of(symbols->names, "<>f__AnonymousDelegate");
    Type *type =
        type_synthesise(outer, TYPE_DELEGATE, name, type_parameters, type_known(symbols, KNOWN_MULTICAST_DELEGATE));
    Member *invoke = member_synthesise(type, MEMBER_METHOD, name_of(symbols->names, "Invoke"), MODIFIER_PUBLIC,
                                       type_parameters, true);
    invoke->role = ROLE_DELEGATE_INVOKE;
    invoke->parameters = parameters;
    invoke->type = result;
    invoke->ref = ref;
    return *slot = type;
}

Type *type_instantiate(TypeDefinition *definition, TypeList arguments) {
    if (!arguments.count) return definition->type;
    Symbols *symbols = definition_symbols(definition);
    void **slot = symbols_intern(symbols, definition, arguments.items, arguments.count);
    if (*slot) return *slot;

    Type *type = *slot = type_new(symbols, *definition->type);
    type->arguments = types_join(symbols->arena, arguments, (TypeList){0});
    type->is_open = false;
    bool has_names = false;
    VECTOR_EACH (argument, arguments) {
        type->is_open |= argument->is_open;
        type->is_erroneous |= argument->is_erroneous;
        has_names |= argument != argument->canonical;
    }
    if (has_names) {
        TypeList canonical = {0};
        VECTOR_EACH (argument, arguments) VECTOR_PUSH(symbols->arena, &canonical, argument->canonical);
        type->canonical = type_instantiate(definition, canonical);
    }
    return type;
}

Type *type_known_of(KnownType generic, Type *argument) {
    return type_instantiate(type_known(argument->symbols, generic)->definition, (TypeList){&argument, 1, 0});
}

// An array, whose size is its rank, or a buffer.
static Type *type_sequence(TypeKind kind, Type *element, int size) {
    const void *path[] = {(void *)(intptr_t)kind, (void *)(intptr_t)size};
    void **slot = symbols_intern(element->symbols, element, path, COUNT_OF(path));
    if (*slot) return *slot;

    Type *type = *slot =
        type_new(element->symbols, (Type){.kind = kind, .is_open = element->is_open, .element = element});
    type->is_erroneous = element->is_erroneous;
    *(kind == TYPE_ARRAY ? &type->rank : &type->length) = size;
    if (element != element->canonical) type->canonical = type_sequence(kind, element->canonical, size);
    return type;
}

Type *type_array(Type *element, int rank) { return type_sequence(TYPE_ARRAY, element, rank); }
Type *type_buffer(Type *element, int length) { return type_sequence(TYPE_BUFFER, element, length); }

static Type *with_element_names(Type *tuple, const Name *names, int count) {
    int first_named = 0;
    while (names && first_named < count && !names[first_named]) first_named++;
    if (!names || first_named == count) return tuple;

    void **slot = symbols_intern(tuple->symbols, tuple, names, count);
    if (*slot) return *slot;
    Type *named = *slot = type_new(tuple->symbols, *tuple);
    named->canonical = tuple->canonical;
    named->element_names = arena_copy(tuple->symbols->arena, names, sizeof(Name) * (size_t)count);
    return named;
}

Type *type_tuple(TypeList elements, const Name *names) {
    Symbols *symbols = elements.items[0]->symbols;
    TypeList arguments = elements;
    if (elements.count > TUPLE_REST) {
        Type *rest = type_tuple(types_last(elements, elements.count - TUPLE_REST), NULL);
        arguments = types_join(symbols->arena, (TypeList){elements.items, TUPLE_REST, 0}, (TypeList){&rest, 1, 0});
    }
    Type *generic = type_library(symbols, "System", "ValueTuple", arguments.count);
    return with_element_names(type_instantiate(generic->definition, arguments), names, elements.count);
}

TypeList type_tuple_elements(Type *type) {
    if (!type_is_tuple(type)) return (TypeList){0};
    if (type->arguments.count <= TUPLE_REST || !type_is_tuple(type->arguments.items[TUPLE_REST]))
        return type->arguments;
    if (!type->cache->tuple_elements.count)
        type->cache->tuple_elements = types_join(type->symbols->arena, (TypeList){type->arguments.items, TUPLE_REST, 0},
                                                 type_tuple_elements(type->arguments.items[TUPLE_REST]));
    return type->cache->tuple_elements;
}

Type *type_substitute(Type *type, TypeList arguments) {
    if (!type || !type->is_open) return type;
    if (type->kind == TYPE_PARAMETER)
        return type->ordinal < arguments.count && arguments.items[type->ordinal] ? arguments.items[type->ordinal]
                                                                                 : type;
    if (type->element)
        return type_sequence(type->kind, type_substitute(type->element, arguments), type->rank + type->length);

    Type *substituted[type->arguments.count];
    VECTOR_EACH (argument, type->arguments) substituted[argument_index] = type_substitute(argument, arguments);
    Type *result = type_instantiate(type->definition, (TypeList){substituted, type->arguments.count, 0});
    return type->element_names ? with_element_names(result, type->element_names, type_tuple_elements(type).count)
                               : result;
}

Type *type_outer(Type *type) {
    TypeDefinition *outer = type->definition ? type->definition->outer : NULL;
    return outer ? type_instantiate(outer, (TypeList){type->arguments.items, outer->type->arguments.count, 0}) : NULL;
}

bool type_mentions(Type *type, bool (*test)(Type *part, void *context), void *context) {
    if (test(type, context)) return true;
    VECTOR_EACH (argument, type->arguments)
        if (type_mentions(argument, test, context)) return true;
    return type->element && type_mentions(type->element, test, context);
}
