// From the declaration of a member to its symbols. This only reads; `check_member.c` judges.
#include "compiler/symbols/check.h"

static Type *resolve(const Scope *scope, const Syntax *type) {
    return scope_resolve_type(scope, type, scope->symbols->diagnostics);
}

RefKind ref_kind_of_modifiers(Modifiers modifiers) {
    if (modifiers & MODIFIER_REF) return modifiers & MODIFIER_READONLY ? REF_READONLY : REF_MUTABLE;
    if (modifiers & MODIFIER_OUT) return REF_OUT;
    return modifiers & MODIFIER_IN ? REF_READONLY : REF_NONE;
}

RefKind ref_kind_of_type(const Syntax *type) {
    return type && type->kind == SYNTAX_REF_TYPE ? ref_kind_of_modifiers(type->modifiers | MODIFIER_REF) : REF_NONE;
}

void member_read_parameters(Member *member, const Syntax *parameters) {
    member->parameters.items = ARENA_ARRAY(member->scope->symbols->arena, Parameter, syntax_count(parameters));
    SYNTAX_EACH (syntax, parameters) {
        Parameter parameter = {.name = syntax->name,
                               .type = resolve(member->scope, syntax->as.parameter.type),
                               .ref = ref_kind_of_modifiers(syntax->modifiers),
                               .modifiers = syntax->modifiers,
                               .syntax = syntax,
                               .scope = member->scope};
        member->parameters.items[member->parameters.count++] = parameter;
    }
}

// No syntax is `void`.
void member_read_result(Member *member, const Syntax *type) {
    member->type = type ? resolve(member->scope, type) : type_known(member->scope->symbols, KNOWN_VOID);
    member->ref = ref_kind_of_type(type);
}

static const Syntax *explicit_interface(const Syntax *syntax) {
    if (syntax->kind == SYNTAX_FIELD) return NULL;
    return syntax->kind == SYNTAX_PROPERTY ? syntax->as.property.interface : syntax->as.function.interface;
}

static Modifiers implied_modifiers(const TypeDefinition *owner, const Syntax *syntax) {
    Modifiers written = syntax->modifiers, implied = written & MODIFIER_CONST ? MODIFIER_STATIC : 0;
    bool is_in_interface = owner->type->kind == TYPE_INTERFACE && !explicit_interface(syntax);
    if (!(written & ACCESS_MODIFIERS)) implied |= is_in_interface ? MODIFIER_PUBLIC : MODIFIER_PRIVATE;

    bool is_field = syntax->kind == SYNTAX_FIELD && !(written & MODIFIER_EVENT);
    if (is_field || syntax->kind == SYNTAX_CONSTRUCTOR || written & MODIFIER_STATIC) return implied;
    if (definition_has(owner, MODIFIER_READONLY)) implied |= MODIFIER_READONLY;
    if (is_in_interface &&
        !(written & (MODIFIER_PRIVATE | MODIFIER_SEALED | MODIFIER_ABSTRACT | MODIFIER_VIRTUAL | MODIFIER_PARTIAL)))
        implied |= declaration_has_body(syntax) || written & MODIFIER_EXTERN ? MODIFIER_VIRTUAL : MODIFIER_ABSTRACT;
    return implied;
}

// `named` is the declaration itself, or one of its declarators.
static Member *declare(const Scope *scope, MemberKind kind, const Syntax *declaration, const Syntax *named) {
    Name name = declaration_name(scope->symbols->names, named);
    Member *member =
        member_new(scope, kind, name, declaration->modifiers | implied_modifiers(scope->within, declaration));
    member->span = named->name_span;
    member->syntax = named;
    member->attributes = declaration->as.function.attributes;
    member->links->declaration = declaration;
    if (explicit_interface(declaration)) member->links->interface = resolve(scope, explicit_interface(declaration));
    return member;
}

static void read_function(Member *method, const Syntax *syntax) {
    Symbols *symbols = method->scope->symbols;
    TypeList own = type_new_parameters(symbols, syntax->as.function.type_parameters, method->arguments.count);
    if (own.count) {
        VECTOR_EACH (parameter, own) parameter->cache->declaring_method = method;
        Scope *scope = scope_new(method->scope, SCOPE_METHOD);
        scope->type_parameters = own;
        method->scope = scope;
        method->arity = own.count;
        method->arguments = types_join(symbols->arena, method->arguments, own);
    }
    member_read_parameters(method, syntax->as.function.parameters);
    member_read_result(method, syntax->as.function.type);
}

static Member *declare_method(const Scope *scope, const Syntax *syntax) {
    Member *method = declare(scope, MEMBER_METHOD, syntax, syntax);
    if (syntax->kind == SYNTAX_OPERATOR) method->role = ROLE_OPERATOR;
    if (syntax->kind == SYNTAX_CONSTRUCTOR)
        method->role = member_is_static(method) ? ROLE_STATIC_CONSTRUCTOR : ROLE_CONSTRUCTOR;
    if (syntax->kind == SYNTAX_DESTRUCTOR) {
        method->role = ROLE_DESTRUCTOR;
        method->modifiers =
            MODIFIER_PROTECTED | (type_is(method->owner, KNOWN_OBJECT) ? MODIFIER_VIRTUAL : MODIFIER_OVERRIDE);
    }
    read_function(method, syntax);
    return method;
}

Member *member_declare_local_function(Member *outer, const Scope *scope, const Syntax *syntax) {
    Member *function = member_new(scope, MEMBER_METHOD, syntax->name, syntax->modifiers);
    function->role = ROLE_LOCAL_FUNCTION;
    function->arguments = outer->arguments;
    function->span = syntax->name_span;
    function->syntax = function->links->declaration = syntax;
    function->attributes = syntax->as.function.attributes;
    read_function(function, syntax);
    if (!scope->is_library || scope->symbols->tables->checks_library) check_member(function);
    return function;
}

static Member *declare_part(Member *property, MemberKind kind, Name name, Modifiers modifiers, MemberList *members) {
    Member *part = member_new(property->scope, kind, name, modifiers);
    part->span = property->span;
    part->type = property->type;
    part->links->property = property;
    part->links->declaration = property->links->declaration;
    VECTOR_PUSH(property->scope->symbols->arena, members, part);
    return part;
}

static void declare_backing_field(Member *property, Name name, const Syntax *initializer, MemberList *members) {
    Modifiers modifiers = MODIFIER_PRIVATE | (property->modifiers & (MODIFIER_STATIC | MODIFIER_READONLY));
    Member *field = property->links->backing_field = declare_part(property, MEMBER_FIELD, name, modifiers, members);
    field->syntax = property->syntax;
    field->attributes = property->attributes;
    field->links->initializer = initializer;
}

// `syntax` is NULL for an event that is declared like a field.
static void declare_accessor(Member *property, const char *keyword, const Syntax *syntax, MemberList *members) {
    Symbols *symbols = property->scope->symbols;
    Modifiers own = syntax ? syntax->modifiers : 0;
    Modifiers hidden = MODIFIER_EVENT | MODIFIER_REQUIRED | (own & ACCESS_MODIFIERS ? ACCESS_MODIFIERS : 0);
    Name name = declaration_accessor_name(symbols->names, keyword, property->name);
    Member *accessor = declare_part(property, MEMBER_METHOD, name, own | (property->modifiers & ~hidden), members);
    accessor->role = ROLE_ACCESSOR;
    accessor->syntax = syntax;
    accessor->attributes = syntax ? syntax->as.function.attributes : NULL;
    if (syntax && syntax->name_span.start) accessor->span = syntax->name_span;
    accessor->is_init_only = name_is(keyword, "init");
    accessor->is_automatic = property->links->backing_field && !(syntax && syntax->as.function.body);
    accessor->links->interface = property->links->interface;
    accessor->parameters = (ParameterList){property->parameters.items, property->parameters.count, 0};
    if (own & MODIFIER_PRIVATE && !(own & MODIFIER_PROTECTED)) accessor->modifiers &= ~MODIFIER_VIRTUAL;
    if (accessor->is_init_only) accessor->modifiers &= ~MODIFIER_READONLY;

    bool is_getter = name_is(keyword, "get");
    *(is_getter || name_is(keyword, "add") ? &property->links->getter : &property->links->setter) = accessor;
    if (is_getter) {
        accessor->ref = property->ref;
        if (accessor->is_automatic && property->owner->kind == TYPE_STRUCT && !member_is_static(property))
            accessor->modifiers |= MODIFIER_READONLY;
    } else {
        accessor->type = type_known(symbols, KNOWN_VOID);
        VECTOR_PUSH(symbols->arena, &accessor->parameters,
                    (Parameter){.name = name_of(symbols->names, "value"), .type = property->type});
    }
}

static void declare_property(const Scope *scope, const Syntax *syntax, MemberList *members) {
    Symbols *symbols = scope->symbols;
    Member *property =
        declare(scope, syntax->modifiers & MODIFIER_EVENT ? MEMBER_EVENT : MEMBER_PROPERTY, syntax, syntax);
    member_read_parameters(property, syntax->as.property.parameters);
    member_read_result(property, syntax->as.property.type);
    VECTOR_PUSH(symbols->arena, members, property);

    if (declaration_has_backing_field(syntax, property->owner->kind)) {
        Name name = name_of(symbols->names, arena_format(symbols->arena, "<%s>k__BackingField", property->name));
        declare_backing_field(property, name, syntax->as.property.initializer, members);
    }
    SYNTAX_EACH (accessor, syntax->as.property.accessors) declare_accessor(property, accessor->name, accessor, members);
    MemberLinks *links = property->links;
    if (links->backing_field && !declaration_has_body(syntax) && (!links->setter || links->setter->is_init_only))
        links->backing_field->modifiers |= MODIFIER_READONLY;
}

static void declare_fields(const Scope *scope, const Syntax *syntax, MemberList *members) {
    bool is_event = (syntax->modifiers & MODIFIER_EVENT) != 0;
    SYNTAX_EACH (declarator, syntax->as.field.declarators) {
        Member *member = declare(scope, is_event ? MEMBER_EVENT : MEMBER_FIELD, syntax, declarator);
        member_read_result(member, syntax->as.field.type);
        VECTOR_PUSH(scope->symbols->arena, members, member);
        if (!is_event) {
            member->links->initializer = declarator->as.declarator.value;
            continue;
        }
        if (declaration_has_backing_field(syntax, member->owner->kind))
            declare_backing_field(member, member->name, declarator->as.declarator.value, members);
        declare_accessor(member, "add", NULL, members);
        declare_accessor(member, "remove", NULL, members);
    }
}

static Member *declare_enum_member(const Scope *scope, const Syntax *syntax) {
    Member *member = member_new(scope, MEMBER_FIELD, syntax->name, MODIFIER_PUBLIC | MODIFIER_STATIC | MODIFIER_CONST);
    member->type = member->owner;
    member->span = syntax->name_span;
    member->syntax = syntax;
    member->attributes = syntax->as.enum_member.attributes;
    member->links->initializer = syntax->as.enum_member.value;
    return member;
}

// Appends what the declaration declares: a property comes first, and its backing field and accessors follow.
void member_declare(const Scope *scope, const Syntax *syntax, MemberList *members) {
    Arena *arena = scope->symbols->arena;
    if (syntax->kind == SYNTAX_FIELD)
        declare_fields(scope, syntax, members);
    else if (syntax->kind == SYNTAX_PROPERTY)
        declare_property(scope, syntax, members);
    else if (syntax->kind == SYNTAX_ENUM_MEMBER)
        VECTOR_PUSH(arena, members, declare_enum_member(scope, syntax));
    else
        VECTOR_PUSH(arena, members, declare_method(scope, syntax));
}
