// Gathers the members of a type whose declarations are all at hand, and adds those that the language implies.
#include "compiler/symbols/internal.h"

static Member *new_method(const Scope *scope, const char *name, MethodRole role, Modifiers modifiers) {
    Member *method = member_new(scope, MEMBER_METHOD, name_of(scope->symbols->names, name), modifiers);
    method->role = role;
    method->span = scope->within->span;
    method->type = type_known(scope->symbols, KNOWN_VOID);
    return method;
}

static Member *new_constructor(const Scope *scope) {
    bool is_abstract = definition_has(scope->within, MODIFIER_ABSTRACT);
    return new_method(scope, ".ctor", ROLE_CONSTRUCTOR, is_abstract ? MODIFIER_PROTECTED : MODIFIER_PUBLIC);
}

static bool has_static_initializer(TypeDefinition *definition) {
    if (definition->details->node) return (definition->details->node->traits & DECLARES_STATIC_INITIALIZER) != 0;
    VECTOR_EACH (member, definition->details->members)
        if (member_is_static(member) && !member_has(member, MODIFIER_CONST) && member->links->initializer) return true;
    return false;
}

Member *definition_implicit_constructor(TypeDefinition *definition, Name name) {
    bool is_static = name_is(name, ".cctor");
    bool is_needed = is_static ? has_static_initializer(definition)
                               : definition->type->kind == TYPE_CLASS && !definition_has(definition, MODIFIER_STATIC);
    if (!is_needed) return NULL;
    const Scope *scope = type_parts(definition->type).items[0].scope;
    return is_static ? new_method(scope, name, ROLE_STATIC_CONSTRUCTOR, MODIFIER_PRIVATE | MODIFIER_STATIC)
                     : new_constructor(scope);
}

bool member_is_copy_constructor(const Member *member) {
    return member->role == ROLE_CONSTRUCTOR && member->owner->kind == TYPE_CLASS &&
           type_has(member->owner, MODIFIER_RECORD) && member->parameters.count == 1 &&
           type_same(member->parameters.items[0].type, member->owner);
}

static void add_implicit_constructor(TypeDefinition *definition, const char *text) {
    Name name = name_of(definition_symbols(definition)->names, text);
    MemberList declared = type_members_named(definition->type, name);
    VECTOR_EACH (constructor, declared)
        if (!member_is_copy_constructor(constructor)) return;
    Member *constructor = definition_implicit_constructor(definition, name);
    if (constructor) definition_add_member(definition, constructor);
}

static void declare_invoke(TypeDefinition *definition, TypePart part) {
    Member *invoke = new_method(part.scope, "Invoke", ROLE_DELEGATE_INVOKE, MODIFIER_PUBLIC);
    member_read_parameters(invoke, part.syntax->as.delegate.parameters);
    member_read_result(invoke, part.syntax->as.delegate.type);
    definition_add_member(definition, invoke);
}

static void declare_primary_constructor(TypeDefinition *definition, TypePart part) {
    if (definition->details->primary_constructor) {
        REPORT(part.scope->symbols, part.syntax->as.type.parameters->span, SEVERAL_PRIMARY_CONSTRUCTORS);
        return;
    }
    Member *constructor = definition->details->primary_constructor = new_constructor(part.scope);
    constructor->syntax = part.syntax;
    constructor->span = part.syntax->name_span;
    member_read_parameters(constructor, part.syntax->as.type.parameters);
    definition_add_member(definition, constructor);
}

// The implementing half of a partial member stands for both, with the default values of the defining half.
static bool merge_into_implementation(Member *defining) {
    MemberList candidates = type_members_named(defining->owner, defining->name);
    VECTOR_EACH (member, candidates) {
        if (!member_has(member, MODIFIER_PARTIAL) || !member_matches(member, defining)) continue;
        if (!declaration_has_body(member->links->declaration)) continue;
        member->modifiers &= ~MODIFIER_PARTIAL;
        VECTOR_EACH (parameter, defining->parameters) {
            member->parameters.items[parameter_index].syntax = parameter.syntax;
            member->parameters.items[parameter_index].scope = parameter.scope;
        }
        return true;
    }
    return false;
}

static void declare_written_members(TypeDefinition *definition, TypePartList parts) {
    Arena *arena = definition_symbols(definition)->arena;
    MemberList declared = {0}, defining_halves = {0};
    VECTOR_EACH (part, parts)
        SYNTAX_EACH (syntax, declaration_members(part.syntax)) {
            if (declaration_is_type(syntax)) continue;
            declared.count = 0;
            member_declare(part.scope, syntax, &declared);
            bool is_defining_half = syntax->modifiers & MODIFIER_PARTIAL && !declaration_has_body(syntax);
            VECTOR_EACH (member, declared) {
                if (is_defining_half)
                    VECTOR_PUSH(arena, &defining_halves, member);
                else
                    definition_add_member(definition, member);
            }
        }
    VECTOR_EACH (member, defining_halves)
        if (!merge_into_implementation(member)) definition_add_member(definition, member);
}

Member *type_find_accessible(Type *type, Name name, TypeDefinition *within) {
    for (; type; type = type_base(type)) {
        MemberList members = type_members_named(type, name);
        VECTOR_EACH (member, members)
            if (member_is_accessible(member, within, NULL)) return member;
    }
    return NULL;
}

// Initialisers run in the constructor, where the parameter itself is at hand.
static const Syntax *find_use_after_construction(TypePartList parts, Name name) {
    VECTOR_EACH (part, parts)
        SYNTAX_EACH (syntax, declaration_members(part.syntax)) {
            bool has_bodies =
                !declaration_is_type(syntax) && syntax->kind != SYNTAX_FIELD && !(syntax->modifiers & MODIFIER_STATIC);
            const Syntax *use = has_bodies ? declaration_find_use(syntax, name) : NULL;
            if (use) return use;
        }
    return NULL;
}

static void capture_parameters(TypeDefinition *definition, TypePartList parts) {
    Symbols *symbols = definition_symbols(definition);
    Member *constructor = definition->details->primary_constructor;
    VECTOR_EACH (parameter, constructor->parameters) {
        if (type_find_accessible(definition->type, parameter.name, definition)) continue;
        const Syntax *use = find_use_after_construction(parts, parameter.name);
        if (!use) continue;
        Name name = name_of(symbols->names, arena_format(symbols->arena, CAPTURED_PARAMETER_FORMAT, parameter.name));
        Member *field = member_new(constructor->scope, MEMBER_FIELD, name,
                                   MODIFIER_PRIVATE | (definition->modifiers & MODIFIER_READONLY));
        field->type = parameter.type;
        field->span = use->span;
        definition_add_member(definition, field);
    }
}

// What a primary constructor's parameters become depends on the written members, but comes before them.
static void declare_parameter_members(TypeDefinition *definition, TypePartList parts) {
    MemberList *members = &definition->details->members;
    int written_count = members->count;
    if (definition_has(definition, MODIFIER_RECORD)) synthesise_positional_properties(definition);
    capture_parameters(definition, parts);

    Member **unordered =
        arena_copy(definition_symbols(definition)->arena, members->items, sizeof(Member *) * (size_t)members->count);
    for (int i = 0; i < members->count; i++) members->items[i] = unordered[(written_count + i) % members->count];
}

void definition_declare_members(TypeDefinition *definition) {
    if (definition->details->has_members) return;
    definition->details->has_members = true;

    TypePartList parts = type_parts(definition->type);
    VECTOR_EACH (part, parts) {
        if (part.syntax->kind == SYNTAX_DELEGATE)
            declare_invoke(definition, part);
        else if (part.syntax->as.type.parameters)
            declare_primary_constructor(definition, part);
    }
    declare_written_members(definition, parts);
    if (definition->details->primary_constructor) declare_parameter_members(definition, parts);
    add_implicit_constructor(definition, ".ctor");
    add_implicit_constructor(definition, ".cctor");
    if (definition_has(definition, MODIFIER_RECORD)) definition->details->idle_writers = ~0U;
}
