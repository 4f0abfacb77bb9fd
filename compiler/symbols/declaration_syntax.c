#include "compiler/symbols/declaration_syntax.h"

static const struct {
    TokenKind token;
    int operands;
    const char *name, *checked_name;
} operators[] = {
#define OPERATOR(token, operands, name) {TOKEN_##token, operands, "op_" name, "op_Checked" name},
#include "compiler/symbols/operators.def"
#undef OPERATOR
};

TypeKind declaration_type_kind(const Syntax *type) {
    if (type->kind == SYNTAX_DELEGATE) return TYPE_DELEGATE;
    if (type->token == TOKEN_STRUCT) return TYPE_STRUCT;
    if (type->token == TOKEN_INTERFACE) return TYPE_INTERFACE;
    return type->token == TOKEN_ENUM ? TYPE_ENUM : TYPE_CLASS;
}

const Syntax *declaration_type_parameters(const Syntax *generic) {
    if (generic->kind == SYNTAX_DELEGATE) return generic->as.delegate.type_parameters;
    return generic->kind == SYNTAX_TYPE ? generic->as.type.type_parameters : generic->as.function.type_parameters;
}

const Syntax *declaration_constraints(const Syntax *generic) {
    if (generic->kind == SYNTAX_DELEGATE) return generic->as.delegate.constraints;
    return generic->kind == SYNTAX_TYPE ? generic->as.type.constraints : generic->as.function.constraints;
}

const Syntax *declaration_members(const Syntax *type) {
    return type->kind == SYNTAX_DELEGATE ? NULL : type->as.type.members;
}

bool declaration_has_body(const Syntax *member) {
    if (member->kind == SYNTAX_FIELD) return false;
    if (member->kind != SYNTAX_PROPERTY) return member->as.function.body != NULL;
    SYNTAX_EACH (accessor, member->as.property.accessors)
        if (accessor->as.function.body) return true;
    return false;
}

bool declaration_has_backing_field(const Syntax *member, TypeKind owner) {
    if (member->modifiers & (MODIFIER_ABSTRACT | MODIFIER_EXTERN)) return false;
    if (owner == TYPE_INTERFACE && !(member->modifiers & MODIFIER_STATIC)) return false;
    if (member->modifiers & MODIFIER_PARTIAL && !declaration_has_body(member)) return false;
    if (member->kind == SYNTAX_FIELD) return true;
    if (member->modifiers & MODIFIER_EVENT || member->as.property.parameters) return false;
    SYNTAX_EACH (accessor, member->as.property.accessors) {
        const Syntax *body = accessor->as.function.body;
        if (!body || declaration_find_use(body, "field")) return true;
    }
    return false;
}

static bool has_initializer(const Syntax *member) {
    if (member->kind == SYNTAX_PROPERTY) return member->as.property.initializer != NULL;
    SYNTAX_EACH (declarator, member->as.field.declarators)
        if (declarator->as.declarator.value) return true;
    return false;
}

static bool has_storage(const Syntax *member, TypeKind owner) {
    if (member->kind == SYNTAX_FIELD && !(member->modifiers & MODIFIER_EVENT))
        return !(member->modifiers & MODIFIER_CONST);
    return (member->kind == SYNTAX_FIELD || member->kind == SYNTAX_PROPERTY) &&
           declaration_has_backing_field(member, owner);
}

DeclarationTraits declaration_traits(const Syntax *member, TypeKind owner) {
    DeclarationTraits traits = 0;
    if (has_storage(member, owner)) {
        traits |= DECLARES_FIELD;
        if (member->modifiers & MODIFIER_STATIC && has_initializer(member)) traits |= DECLARES_STATIC_INITIALIZER;
    }
    if (owner == TYPE_INTERFACE || member->kind == SYNTAX_DESTRUCTOR ||
        member->modifiers & (MODIFIER_VIRTUAL | MODIFIER_ABSTRACT))
        traits |= DECLARES_VIRTUAL;
    if (member->kind == SYNTAX_METHOD && syntax_count(member->as.function.parameters) &&
        syntax_at(member->as.function.parameters, 0)->modifiers & MODIFIER_THIS)
        traits |= DECLARES_EXTENSION;
    return traits;
}

Name declaration_operator_name(NameTable *names, TokenKind token, int operands, bool is_checked) {
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].token == token && operators[i].operands == operands)
            return name_of(names, is_checked ? operators[i].checked_name : operators[i].name);
    return name_of(names, INVALID_OPERATOR_NAME);
}

Name declaration_name(NameTable *names, const Syntax *member) {
    if (member->kind == SYNTAX_CONSTRUCTOR)
        return name_of(names, member->modifiers & MODIFIER_STATIC ? ".cctor" : ".ctor");
    if (member->kind == SYNTAX_DESTRUCTOR) return name_of(names, "Finalize");
    if (member->kind == SYNTAX_OPERATOR)
        return declaration_operator_name(names, member->token, syntax_count(member->as.function.parameters),
                                         (member->modifiers & MODIFIER_CHECKED) != 0);
    if (member->kind == SYNTAX_PROPERTY && member->as.property.parameters) return name_of(names, "this[]");
    return member->name;
}

Name declaration_accessor_name(NameTable *names, const char *keyword, Name property) {
    const char *prefix = name_is(keyword, "init") ? "set" : keyword;
    return name_of(names, arena_format(names->arena, "%s_%s", prefix, name_is(property, "this[]") ? "Item" : property));
}

static bool opens_scope(const Syntax *node) {
    static const bool opens[] = {
        [SYNTAX_BLOCK] = true,    [SYNTAX_METHOD] = true, [SYNTAX_CONSTRUCTOR] = true, [SYNTAX_PROPERTY] = true,
        [SYNTAX_ACCESSOR] = true, [SYNTAX_LAMBDA] = true, [SYNTAX_WHILE] = true,       [SYNTAX_DO] = true,
        [SYNTAX_FOREACH] = true,  [SYNTAX_FOR] = true,    [SYNTAX_SECTION] = true,     [SYNTAX_CASE] = true,
        [SYNTAX_CATCH] = true,    [SYNTAX_USING] = true,
    };
    return node->kind < COUNT_OF(opens) && opens[node->kind];
}

SyntaxChildren declaration_parts_in_scope(const Syntax *node) {
    if (opens_scope(node) || node->kind == SYNTAX_TUPLE_TYPE || node->kind == SYNTAX_QUERY) return (SyntaxChildren){0};
    SyntaxChildren children = syntax_children(node);
    if (node->kind == SYNTAX_IF || node->kind == SYNTAX_LOCK) children.count = 1; // The rest are statements.
    return children;
}

// Whether the node declares a variable for the scope that it is in.
static bool declares(const Syntax *node, const char *name) {
    if (!node) return false;
    bool is_variable =
        node->kind == SYNTAX_PARAMETER || node->kind == SYNTAX_DECLARATOR || node->kind == SYNTAX_DESIGNATION;
    if (is_variable && name_is(node->name, name)) return true;
    SyntaxChildren children = declaration_parts_in_scope(node);
    VECTOR_EACH (child, children)
        if (declares(child, name)) return true;
    return false;
}

static const Syntax *find_use_in_initializer(const Syntax *initializer, const char *name) {
    SYNTAX_EACH (item, initializer->as.initializer.items) {
        const Syntax *use = declaration_find_use(syntax_assigned_name(item) ? item->as.assignment.right : item, name);
        if (use) return use;
    }
    return NULL;
}

const Syntax *declaration_find_use(const Syntax *code, const char *name) {
    if (!code) return NULL;
    if (code->kind == SYNTAX_NAME && name_is(code->name, name)) return code;
    if (code->kind == SYNTAX_SUBPATTERN) return declaration_find_use(code->as.subpattern.pattern, name);
    if (code->kind == SYNTAX_NEW && code->as.new_object.initializer)
        return declaration_find_use(code->as.new_object.arguments, name)
                   ?: find_use_in_initializer(code->as.new_object.initializer, name);
    if (code->kind == SYNTAX_INVOCATION && code->as.invocation.target->kind == SYNTAX_NAME &&
        name_is(code->as.invocation.target->name, "nameof"))
        return NULL;

    SyntaxChildren children = syntax_children(code);
    if (opens_scope(code))
        VECTOR_EACH (child, children)
            if (declares(child, name)) return NULL;
    VECTOR_EACH (child, children) {
        bool is_property_initializer = code->kind == SYNTAX_PROPERTY && child == code->as.property.initializer;
        const Syntax *use = is_property_initializer ? NULL : declaration_find_use(child, name);
        if (use) return use;
    }
    return NULL;
}
