// Checks parameters and type parameters, and the types that a declaration shows to its users.
#include "compiler/symbols/check.h"

static void check_clause(Symbols *symbols, const Syntax *declaration, const Syntax *clause) {
    bool is_type = declaration_is_type(declaration);
    const Syntax *parameters = declaration_type_parameters(declaration);
    Modifiers flags = clause->modifiers;
    Span span = clause->name_span;
    bool is_inherited = !is_type && (declaration->modifiers & MODIFIER_OVERRIDE || declaration->as.function.interface);
    if (!syntax_count(parameters))
        REPORT(symbols, span, CONSTRAINT_WITHOUT_GENERICS);
    else if (!syntax_find_named(parameters, clause->name))
        REPORT(symbols, span, CONSTRAINT_ON_UNKNOWN, clause->name);
    else if (syntax_find_named(declaration_constraints(declaration), clause->name) != clause)
        REPORT(symbols, span, CONSTRAINT_CLAUSE_REPEATED, clause->name);
    else if (is_inherited && (syntax_count(clause->as.constraint.types) || flags & (MODIFIER_NEW | MODIFIER_REF)))
        REPORT(symbols, span, CONSTRAINT_ON_OVERRIDE, declaration->name);
    else if (flags & MODIFIER_CLASS && flags & MODIFIER_STRUCT)
        REPORT(symbols, span, CONSTRAINT_KINDS_CONFLICT, clause->name);
    else if (flags & MODIFIER_CLASS && flags & MODIFIER_REF)
        REPORT(symbols, span, CONSTRAINT_CLASS_ALLOWS_REF_STRUCT, clause->name);
    else if (flags & MODIFIER_STRUCT && flags & MODIFIER_NEW)
        REPORT(symbols, span, CONSTRAINT_NEW_WITH_STRUCT);
}

void check_type_parameters(Symbols *symbols, const Syntax *declaration, bool may_vary) {
    const Syntax *parameters = declaration_type_parameters(declaration);
    SYNTAX_EACH (parameter, parameters) {
        Span span = parameter->name_span;
        if (syntax_find_named(parameters, parameter->name) != parameter)
            REPORT(symbols, span, TYPE_PARAMETER_REPEATED, parameter->name);
        else if (parameter->name == declaration->name)
            REPORT(symbols, span, TYPE_PARAMETER_NAMED_LIKE_OWNER, parameter->name);
        else if (parameter->modifiers && !may_vary)
            REPORT(symbols, span, VARIANCE_NOT_ALLOWED);
    }
    SYNTAX_EACH (clause, declaration_constraints(declaration)) check_clause(symbols, declaration, clause);
}

typedef struct {
    Modifiers modifiers;
    TypeDefinition *container;
} Placement;

// Whether this one step of a declaration's nesting keeps it from all the code that may not see `type`.
static bool confines(Placement placement, const TypeDefinition *type) {
    Modifiers own = placement.modifiers & ACCESS_MODIFIERS, wanted = type->modifiers & ACCESS_MODIFIERS;
    if (wanted & MODIFIER_INTERNAL && (own == MODIFIER_INTERNAL || own & MODIFIER_PRIVATE)) return true;
    if (own == MODIFIER_PRIVATE) return type_is_accessible(type->type, placement.container);
    bool is_for_same_heirs = own & wanted & MODIFIER_PROTECTED && placement.container &&
                             type_descends_from(placement.container->type, type->outer);
    return is_for_same_heirs && (wanted & MODIFIER_INTERNAL || !(own & MODIFIER_INTERNAL));
}

static bool is_hidden_from_users(Type *part, void *context) {
    for (const TypeDefinition *type = part->definition; type; type = type->outer) {
        if (definition_has(type, MODIFIER_PUBLIC)) continue;
        Placement placement = *(Placement *)context;
        while (!confines(placement, type)) {
            if (!placement.container) return true;
            placement = (Placement){placement.container->modifiers, placement.container->outer};
        }
    }
    return false;
}

bool type_is_exposed(Type *type, Modifiers modifiers, TypeDefinition *container) {
    return (modifiers & ACCESS_MODIFIERS) != MODIFIER_PRIVATE &&
           type_mentions(type, is_hidden_from_users, &(Placement){modifiers, container});
}

bool type_breaks_variance(Type *type, Modifiers uses) {
    const Modifiers both = MODIFIER_IN | MODIFIER_OUT;
    if (!type->is_open) return false;
    if (type->kind == TYPE_PARAMETER) return type->variance && uses != type->variance;
    if (type->element) return type_breaks_variance(type->element, uses);
    VECTOR_EACH (parameter, type->definition->type->arguments) {
        Modifiers inner = parameter->variance ? uses : both;
        if (parameter->variance == MODIFIER_IN && uses != both) inner = uses ^ both;
        if (type_breaks_variance(type->arguments.items[parameter_index], inner)) return true;
    }
    return false;
}

static DiagnosticKind exposure_error(const Member *member, bool is_parameter) {
    if (member->kind == MEMBER_FIELD) return ERROR_EXPOSES_FIELD;
    if (member->kind == MEMBER_EVENT) return ERROR_EXPOSES_EVENT;
    if (member->kind == MEMBER_PROPERTY && !member->parameters.count) return ERROR_EXPOSES_PROPERTY;
    if (member->kind == MEMBER_PROPERTY)
        return is_parameter ? ERROR_EXPOSES_INDEXER_PARAMETER : ERROR_EXPOSES_INDEXER_RESULT;
    if (member->role == ROLE_OPERATOR)
        return is_parameter ? ERROR_EXPOSES_OPERATOR_PARAMETER : ERROR_EXPOSES_OPERATOR_RESULT;
    if (member->role == ROLE_DELEGATE_INVOKE)
        return is_parameter ? ERROR_EXPOSES_DELEGATE_PARAMETER : ERROR_EXPOSES_DELEGATE_RESULT;
    return is_parameter ? ERROR_EXPOSES_PARAMETER : ERROR_EXPOSES_RESULT;
}

// Values of `type` go IN to the member, come OUT of it, or both.
static void check_shown_type(Check *check, Type *type, Modifiers uses, DiagnosticKind exposure) {
    Member *member = check->member;
    if (member->role == ROLE_LOCAL_FUNCTION) return;
    check_reject(check, type_is_exposed(type, member->modifiers, member->owner->definition), exposure, type);
    bool may_vary = member->owner->kind == TYPE_DELEGATE ||
                    (member->owner->kind == TYPE_INTERFACE && (!member_is_static(member) || member_is_virtual(member)));
    REJECT_TYPE(check, may_vary && type_breaks_variance(type, uses), VARIANCE_BROKEN, type);
}

static Modifiers result_uses(const Member *member) {
    if (member->kind == MEMBER_EVENT) return MODIFIER_IN;
    bool is_read = member->kind != MEMBER_PROPERTY || member->links->getter;
    return (is_read ? MODIFIER_OUT : 0) | (member->ref || member->links->setter ? MODIFIER_IN : 0);
}

static bool may_be_params(Type *type) {
    if (type->kind == TYPE_ARRAY) return type->rank == 1;
    return type_is_span(type) ||
           (!type_is(type, KNOWN_STRING) && type_inherits(type, type_known(type->symbols, KNOWN_UNTYPED_ENUMERABLE)));
}

static void check_this_parameter(Check *check, Parameter parameter, int position) {
    Member *method = check->member;
    TypeDefinition *owner = method->owner->definition;
    REJECT(check, position > 0, THIS_PARAMETER_NOT_FIRST);
    REJECT(check, parameter_default(parameter) != NULL, THIS_PARAMETER_HAS_DEFAULT);
    REJECT_TYPE(check, parameter.ref == REF_MUTABLE && !type_is_value(parameter.type), THIS_PARAMETER_REF_TO_CLASS,
                parameter.type);
    REJECT_TYPE(check, parameter.ref == REF_READONLY && !(parameter.type->definition && type_is_value(parameter.type)),
                THIS_PARAMETER_IN_NOT_STRUCT, parameter.type);
    REJECT(check, parameter.ref == REF_OUT, THIS_PARAMETER_IS_OUT);
    check->span = method->span;
    REJECT(check, method->role != ROLE_ORDINARY, EXTENSION_OUTSIDE_STATIC_CLASS);
    REJECT(check, owner->outer != NULL, EXTENSION_IN_NESTED_CLASS);
    check->span = owner->span;
    REJECT(check, !definition_has(owner, MODIFIER_STATIC) || owner->arity, EXTENSION_OUTSIDE_STATIC_CLASS);
    check->span = method->span;
    REJECT(check, !member_is_static(method), EXTENSION_NOT_STATIC);
}

static void check_parameter(Member *member, int position) {
    Parameter parameter = member->parameters.items[position];
    Type *type = parameter.type;
    Check check = {member, parameter.syntax->name_span, false};
    bool has_default = parameter_default(parameter) != NULL;
    bool is_written = parameter.ref == REF_MUTABLE || parameter.ref == REF_OUT;
    bool is_positional = type_has(member->owner, MODIFIER_RECORD) && member_is_primary_constructor(member);
    for (int i = 0; i < position; i++)
        REJECT(&check, member->parameters.items[i].name == parameter.name, PARAMETER_REPEATED);
    VECTOR_EACH (own, types_last(member->arguments, member->arity))
        REJECT(&check, own->name == parameter.name, PARAMETER_NAMED_LIKE_TYPE_PARAMETER);
    REJECT(&check, type_is(type, KNOWN_VOID), PARAMETER_IS_VOID);
    REJECT_TYPE(&check, type_has(type, MODIFIER_STATIC) && member->owner->kind != TYPE_INTERFACE,
                PARAMETER_OF_STATIC_TYPE, type);
    REJECT(&check, is_written && (member->kind == MEMBER_PROPERTY || member->role == ROLE_OPERATOR || is_positional),
           PARAMETER_CANNOT_BE_REF);
    REJECT(&check, is_written && has_default, REF_PARAMETER_HAS_DEFAULT);
    REJECT_TYPE(&check, parameter.modifiers & MODIFIER_SCOPED && !parameter.ref && !type_is_ref_struct(type),
                PARAMETER_CANNOT_BE_SCOPED, type);
    if (member_has(member, MODIFIER_ASYNC)) {
        REJECT(&check, parameter.ref != REF_NONE, ASYNC_REF_PARAMETER);
        REJECT_TYPE(&check, type_is_ref_struct(type), ASYNC_REF_STRUCT_PARAMETER, type);
    }
    if (parameter.modifiers & MODIFIER_PARAMS) {
        REJECT(&check, position < member->parameters.count - 1, PARAMS_NOT_LAST);
        REJECT(&check, parameter.ref != REF_NONE, PARAMS_BY_REF);
        REJECT(&check, has_default, PARAMS_HAS_DEFAULT);
        REJECT_TYPE(&check, !may_be_params(type), PARAMS_NOT_COLLECTION, type);
    } else if (position > 0) {
        REJECT(&check, !has_default && parameter_default(member->parameters.items[position - 1]),
               OPTIONAL_BEFORE_REQUIRED);
    }
    if (parameter.modifiers & MODIFIER_THIS) check_this_parameter(&check, parameter, position);
}

static bool may_be_async_result(Type *type) {
    if (type->definition && type_attribute(type, "AsyncMethodBuilder")) return true; // The attribute is refused.
    return type_is(type, KNOWN_VOID) || (type->known >= KNOWN_TASK && type->known <= KNOWN_VALUE_TASK_OF) ||
           type_is(type, KNOWN_ASYNC_ENUMERABLE) || type_is(type, KNOWN_ASYNC_ENUMERATOR);
}

void check_signature(Check *check) {
    Member *member = check->member;
    REJECT_TYPE(check, type_has(member->type, MODIFIER_STATIC) && member->owner->kind != TYPE_INTERFACE,
                RESULT_OF_STATIC_TYPE, member->type);
    if (member_has(member, MODIFIER_ASYNC)) {
        REJECT(check, member->ref != REF_NONE, ASYNC_RETURNS_REF);
        REJECT_TYPE(check, !may_be_async_result(member->type), ASYNC_RESULT_INVALID, member->type);
    }
    check_shown_type(check, member->type, result_uses(member), exposure_error(member, false));
    VECTOR_EACH (parameter, member->parameters) {
        check_parameter(member, parameter_index);
        check_shown_type(check, parameter.type, MODIFIER_IN | (parameter.ref ? MODIFIER_OUT : 0),
                         exposure_error(member, true));
    }
    VECTOR_EACH (parameter, types_last(member->arguments, member->arity))
        VECTOR_EACH (constraint, type_constraints(parameter).types)
            check_shown_type(check, constraint, MODIFIER_IN, ERROR_EXPOSES_CONSTRAINT);
}
