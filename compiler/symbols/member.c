// Finding and instantiating members.
#include "compiler/symbols/internal.h"

static bool is_indexed(const TypeDefinition *definition) {
    return definition->details->node && !definition->details->node->is_whole;
}

Member *member_new(const Scope *scope, MemberKind kind, Name name, Modifiers modifiers) {
    Member *member = ARENA_NEW(scope->symbols->arena, Member);
    *member = (Member){.kind = kind,
                       .name = name,
                       .modifiers = modifiers,
                       .definition = member,
                       .owner = scope->within->type,
                       .arguments = scope->within->type->arguments,
                       .scope = scope,
                       .links = ARENA_NEW(scope->symbols->arena, MemberLinks)};
    return member;
}

bool member_is_extension(const Member *member) {
    return member->kind == MEMBER_METHOD && member_is_static(member) && member->parameters.count &&
           member->parameters.items[0].modifiers & MODIFIER_THIS;
}

bool member_is_erroneous(const Member *member) {
    VECTOR_EACH (parameter, member->parameters)
        if (type_is_erroneous(parameter.type)) return true;
    return type_is_erroneous(member->type) || type_is_erroneous(member->links->interface);
}

static bool is_listed_field(const Member *member) {
    return member->kind == MEMBER_FIELD && (!member_has(member, MODIFIER_CONST) || member->owner->kind == TYPE_ENUM);
}

static void add_to_group(MemberGroup *group, Member *member) {
    bool is_backing_field = member->kind == MEMBER_FIELD && member->links->property;
    if (!is_backing_field)
        VECTOR_PUSH(member->owner->symbols->arena, member->links->interface ? &group->explicit : &group->visible,
                    member);
}

static MemberGroup *new_group(TypeDefinition *definition, Name name) {
    Symbols *symbols = definition_symbols(definition);
    MemberGroup *group = ARENA_NEW(symbols->arena, MemberGroup);
    map_put(symbols->arena, &symbols->tables->groups, definition, name, group);
    return group;
}

// Returns NULL if the definition has nothing by that name.
MemberGroup *definition_group(TypeDefinition *definition, Name name) {
    if (!is_indexed(definition)) definition_declare_members(definition);
    if (definition->details->idle_writers) synthesise_record_members(definition, name);
    MemberGroup *group = map_get(&definition_symbols(definition)->tables->groups, definition, name);
    if (group || !is_indexed(definition)) return group;

    MemberList members = library_members_named(definition, name);
    if (members.count) group = new_group(definition, name);
    VECTOR_EACH (member, members) add_to_group(group, member);
    Member *implicit = name[0] == '.' && !group ? definition_implicit_constructor(definition, name) : NULL;
    if (implicit) {
        add_to_group(group = new_group(definition, name), implicit);
        VECTOR_PUSH(implicit->owner->symbols->arena, &definition->details->members, implicit);
    }
    return group;
}

void definition_add_member(TypeDefinition *definition, Member *member) {
    Arena *arena = definition_symbols(definition)->arena;
    TypeDetails *details = definition->details;
    add_to_group(definition_group(definition, member->name) ?: new_group(definition, member->name), member);
    VECTOR_PUSH(arena, &details->members, member);
    if (details->has_fields && is_listed_field(member)) VECTOR_PUSH(arena, &details->fields, member);
    details->has_required_members |= member_has(member, MODIFIER_REQUIRED);
}

Member *member_synthesise(Type *owner, MemberKind kind, Name name, Modifiers modifiers, TypeList type_parameters,
                          bool is_listed) {
    Symbols *symbols = owner->symbols;
    Scope scope = {.symbols = symbols, .within = owner->definition};
    Member *member = member_new(&scope, kind, name, modifiers);
    member->scope = NULL;
    if (type_parameters.count) member->arguments = types_join(symbols->arena, type_parameters, (TypeList){0});
    member->is_synthesised = true;
    member->links->overrides_by_name = true;
    if (is_listed) definition_add_member(owner->definition, member);
    return member;
}

Member *member_instantiate(Member *definition, TypeList arguments) {
    definition = definition->definition;
    if (!arguments.count ||
        !memcmp(arguments.items, definition->arguments.items, sizeof(Type *) * (size_t)arguments.count))
        return definition;
    Symbols *symbols = definition->owner->symbols;
    void **slot = symbols_intern(symbols, definition, arguments.items, arguments.count);
    if (*slot) return *slot;

    Member *member = *slot = arena_copy(symbols->arena, definition, sizeof *definition);
    member->arguments = types_join(symbols->arena, arguments, (TypeList){0});
    member->owner = type_substitute(definition->owner, arguments);
    member->type = type_substitute(definition->type, arguments);
    ParameterList *parameters = &member->parameters;
    parameters->items = arena_copy(symbols->arena, parameters->items, sizeof(Parameter) * (size_t)parameters->count);
    parameters->capacity = 0;
    VECTOR_EACH (parameter, *parameters)
        parameters->items[parameter_index].type = type_substitute(parameter.type, arguments);
    return member;
}

Member *member_substitute(Member *member, TypeList arguments) {
    if (!member->arguments.count) return member;
    Type *substituted[member->arguments.count];
    VECTOR_EACH (argument, member->arguments) substituted[argument_index] = type_substitute(argument, arguments);
    return member_instantiate(member->definition, (TypeList){substituted, member->arguments.count, 0});
}

Member *member_with_arguments(Member *method, TypeList own) {
    TypeList outer = {method->arguments.items, method->arguments.count - method->arity, 0};
    return member_instantiate(method, types_join(method->owner->symbols->arena, outer, own));
}

Name member_operator_name(Symbols *symbols, TokenKind token, int operands, bool is_checked) {
    return declaration_operator_name(symbols->names, token, operands, is_checked);
}

// The member as `owner` has it, with `own_arguments` for the type parameters that are not the owner's.
Member *member_in(Type *owner, Member *member, TypeList own_arguments) {
    TypeList arguments = owner->arguments;
    return member_instantiate(member, own_arguments.count ? types_join(owner->symbols->arena, arguments, own_arguments)
                                                          : arguments);
}

static Member *open_member_in(Type *owner, Member *definition) {
    return member_in(owner, definition,
                     types_last(definition->arguments, definition->arguments.count - owner->arguments.count));
}

// A definition's lists only grow, so the copy that each instantiation keeps only has to catch up.
MemberList members_in(Type *type, const MemberList *definitions) {
    if (type == type->definition->type || !definitions->count)
        return (MemberList){definitions->items, definitions->count, 0};
    Symbols *symbols = type->symbols;
    MemberList *members = map_get(&symbols->tables->instantiated, type, definitions);
    if (!members) {
        members = ARENA_NEW(symbols->arena, MemberList);
        map_put(symbols->arena, &symbols->tables->instantiated, type, definitions, members);
    }
    while (members->count < definitions->count)
        VECTOR_PUSH(symbols->arena, members, open_member_in(type, definitions->items[members->count]));
    return (MemberList){members->items, members->count, 0};
}

MemberList type_members_named(Type *type, Name name) {
    MemberGroup *group = type->definition ? definition_group(type->definition, name) : NULL;
    return group ? members_in(type, &group->visible) : (MemberList){0};
}

Member *type_member(Type *type, const char *name, int parameter_count) {
    MemberGroup *group =
        type->definition ? definition_group(type->definition, name_of(type->symbols->names, name)) : NULL;
    if (!group) return NULL;
    VECTOR_EACH (member, group->visible)
        if (parameter_count < 0 || member->parameters.count == parameter_count) return open_member_in(type, member);
    return NULL;
}

// At least the members whose declarations have these traits.
static MemberList candidate_members(TypeDefinition *definition, DeclarationTraits traits) {
    if (!is_indexed(definition)) {
        definition_declare_members(definition);
        return definition->details->members;
    }
    MemberList members = library_members(definition, traits);
    VECTOR_EACH (member, definition->details->members) VECTOR_PUSH(member->owner->symbols->arena, &members, member);
    return members;
}

MemberList type_members(Type *type) {
    if (!type->definition) return (MemberList){0};
    if (is_indexed(type->definition)) { // These two may be implicit, and then are not in the index.
        type_member(type, ".ctor", -1);
        type_static_constructor(type);
    }
    MemberList definitions = candidate_members(type->definition, 0), members = {0};
    if (type == type->definition->type) return (MemberList){definitions.items, definitions.count, 0};
    VECTOR_EACH (member, definitions) VECTOR_PUSH(type->symbols->arena, &members, open_member_in(type, member));
    return members;
}

MemberList type_fields(Type *type) {
    if (!type->definition) return (MemberList){0};
    TypeDetails *details = type->definition->details;
    if (!details->has_fields) {
        MemberList members = candidate_members(type->definition, DECLARES_FIELD);
        VECTOR_EACH (member, members)
            if (is_listed_field(member)) VECTOR_PUSH(type->symbols->arena, &details->fields, member);
        details->has_fields = true;
    }
    return members_in(type, &details->fields);
}

MemberList type_virtuals(Type *type) {
    TypeDetails *details = type->definition->details;
    if (!details->has_virtuals) {
        MemberList members = candidate_members(type->definition, DECLARES_VIRTUAL);
        VECTOR_EACH (member, members)
            if (member->kind == MEMBER_METHOD && member_has(member, MODIFIER_VIRTUAL | MODIFIER_ABSTRACT) &&
                !member->links->interface)
                VECTOR_PUSH(type->symbols->arena, &details->virtuals, member);
        details->has_virtuals = true;
    }
    return members_in(type, &details->virtuals);
}

bool type_declares_required(Type *type) {
    if (!type->definition || type->definition->is_library) return false;
    type_members(type->definition->type);
    return type->definition->details->has_required_members;
}

Member *type_static_constructor(Type *type) { return type_member(type, ".cctor", -1); }

Member *type_delegate_invoke(Type *type) {
    return type && type->kind == TYPE_DELEGATE ? type_member(type, "Invoke", -1) : NULL;
}

Member *type_primary_constructor(Type *type) {
    if (!type->definition || is_indexed(type->definition)) return NULL;
    definition_declare_members(type->definition);
    Member *constructor = type->definition->details->primary_constructor;
    return constructor ? open_member_in(type, constructor) : NULL;
}

const Parameter *type_primary_parameter(Type *type, Name name) {
    Member *constructor = type_primary_constructor(type);
    if (!constructor) return NULL;
    VECTOR_EACH (parameter, constructor->parameters)
        if (parameter.name == name) return &constructor->parameters.items[parameter_index];
    return NULL;
}

Member *type_captured_parameter(Type *type, Name name) {
    if (!type_primary_parameter(type, name)) return NULL;
    return type_member(type, arena_format(type->symbols->arena, CAPTURED_PARAMETER_FORMAT, name), -1);
}

static Member *part_of(Member *member, Member *part) {
    return part ? member_instantiate(part, member->arguments) : NULL;
}

Member *member_getter(Member *property) {
    while (property && !property->links->getter) property = member_overridden(property);
    return property ? part_of(property, property->links->getter) : NULL;
}

Member *member_setter(Member *property) {
    while (property && !property->links->setter) property = member_overridden(property);
    return property ? part_of(property, property->links->setter) : NULL;
}

Member *member_backing_field(Member *property_or_event) {
    return part_of(property_or_event, property_or_event->links->backing_field);
}
Member *member_property(Member *accessor_or_backing_field) {
    return part_of(accessor_or_backing_field, accessor_or_backing_field->links->property);
}
const Syntax *member_initializer(Member *field) { return field->links->initializer; }
Type *member_explicit_interface(Member *member) { return type_substitute(member->links->interface, member->arguments); }
