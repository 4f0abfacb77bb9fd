// The constraints of type parameters: reading them, and holding type arguments to them.
#include "compiler/symbols/internal.h"

static bool is_keyword(const Syntax *constraint, const char *keyword) {
    return constraint->kind == SYNTAX_NAME && name_is(constraint->name, keyword);
}

static bool inherits_constraints(const Member *method) {
    return method && (member_has(method, MODIFIER_OVERRIDE) || method->syntax->as.function.interface);
}

static bool depends_on(Type *type, Type *parameter) {
    if (type == parameter) return true;
    if (type->kind != TYPE_PARAMETER) return false;
    VECTOR_EACH (constraint, type->cache->constraints.types)
        if (depends_on(constraint, parameter)) return true;
    return false;
}

static bool is_valid_constraint(Type *parameter, Type *type, int position, Span span) {
    Symbols *symbols = type->symbols;
    Constraints *constraints = &parameter->cache->constraints;
    bool is_repeated = false;
    VECTOR_EACH (earlier, constraints->types) is_repeated |= type_same(earlier, type);
    bool is_class = type->kind == TYPE_CLASS,
         suits_flags = type->known >= KNOWN_ENUM && type->known <= KNOWN_MULTICAST_DELEGATE;

    if (depends_on(type, parameter))
        REPORT(symbols, span, CONSTRAINT_CYCLE, parameter->name, type->name);
    else if (is_repeated && type->kind != TYPE_ERROR)
        REPORT(symbols, span, CONSTRAINT_REPEATED, type_display(type));
    else if (type->kind == TYPE_ARRAY)
        REPORT(symbols, span, CONSTRAINT_IS_ARRAY);
    else if (type_has(type, MODIFIER_STATIC))
        REPORT(symbols, span, CONSTRAINT_IS_STATIC, type_display(type));
    else if (type_is(type, KNOWN_OBJECT) || type_is(type, KNOWN_VALUE_TYPE) || type_is(type, KNOWN_ARRAY))
        REPORT(symbols, span, CONSTRAINT_IS_SPECIAL, type_display(type));
    else if (type_is_sealed(type))
        REPORT(symbols, span, CONSTRAINT_IS_SEALED, type_display(type));
    else if (is_class && position > 0)
        REPORT(symbols, span, CONSTRAINT_CLASS_NOT_FIRST, type_display(type));
    else if (is_class && constraints->flags & (MODIFIER_CLASS | MODIFIER_STRUCT) && !suits_flags)
        REPORT(symbols, span, CONSTRAINT_CLASS_WITH_KIND, type_display(type));
    else
        return true;
    return false;
}

static void read_clause(Type *parameter, const Scope *scope, const Syntax *clause) {
    Constraints *constraints = &parameter->cache->constraints;
    constraints->flags = clause->modifiers;
    symbols_defer_checks(scope->symbols);
    SYNTAX_EACH (syntax, clause->as.constraint.types) {
        if (is_keyword(syntax, "unmanaged")) {
            constraints->flags |= MODIFIER_STRUCT;
            constraints->is_unmanaged = true;
        } else if (!is_keyword(syntax, "notnull")) {
            Type *type = scope_resolve_type(scope, syntax, scope->symbols->diagnostics);
            if (is_valid_constraint(parameter, type, constraints->types.count, syntax->span))
                VECTOR_PUSH(scope->symbols->arena, &constraints->types, type);
        }
    }
    symbols_resume_checks(scope->symbols);
}

static void inherit_constraints(Type *parameter, Member *method) {
    Member *model = method->links->interface ? member_implemented(method) : member_overridden(method);
    if (!model) return;
    int from_end = method->arguments.count - parameter->ordinal;
    Constraints constraints = type_constraints(types_last(model->definition->arguments, from_end).items[0]);
    constraints.types = types_substitute(parameter->symbols->arena, constraints.types, model->arguments);
    parameter->cache->constraints = constraints;
}

Constraints type_constraints(Type *parameter) {
    TypeCache *cache = parameter->cache;
    if (cache->has_constraints) return cache->constraints;
    cache->has_constraints = true;

    Member *method = cache->declaring_method;
    if (inherits_constraints(method)) {
        inherit_constraints(parameter, method);
    } else if (method) {
        const Syntax *clause = syntax_find_named(method->syntax->as.function.constraints, parameter->name);
        if (clause) read_clause(parameter, method->scope, clause);
    } else if (cache->declaring_type) {
        TypePartList parts = type_parts(cache->declaring_type->type);
        VECTOR_EACH (part, parts) {
            const Syntax *clause = syntax_find_named(declaration_constraints(part.syntax), parameter->name);
            if (!clause) continue;
            read_clause(parameter, scope_of_base_list(part.scope), clause);
            break;
        }
    }
    return cache->constraints;
}

// An override's signature decides what it overrides, so it cannot wait for the constraints that come from there.
// C# takes its `T?` to be a nullable value type unless a clause says otherwise.
bool type_parameter_is_struct(Type *parameter) {
    Member *method = parameter->cache->declaring_method;
    if (!inherits_constraints(method) || method->type) return type_is_value(parameter);
    const Syntax *clause = syntax_find_named(method->syntax->as.function.constraints, parameter->name);
    return !clause || clause->modifiers & MODIFIER_STRUCT;
}

static bool has_default_constructor(Type *type) {
    if (type_is_value(type)) return true;
    if (type->kind == TYPE_PARAMETER) return (type_constraints(type).flags & MODIFIER_NEW) != 0;
    Member *constructor = type_member(type, ".ctor", 0);
    return constructor && member_has(constructor, MODIFIER_PUBLIC) && !type_has(type, MODIFIER_ABSTRACT);
}

static bool leaves_required_members_unset(Type *type) {
    if (!type->definition || type->definition->is_library) return false;
    Member *constructor = type_member(type, ".ctor", 0);
    if (constructor && attribute_find(constructor->attributes, "SetsRequiredMembers")) return false;
    for (; type && !type->definition->is_library; type = type_base(type))
        if (type_declares_required(type)) return true;
    return false;
}

static DiagnosticKind unmet_type_error(Type *argument, Type *constraint) {
    if (argument->kind == TYPE_PARAMETER && !type_is_reference(argument)) return ERROR_ARGUMENT_PARAMETER_UNRELATED;
    if (type_is(argument, KNOWN_NULLABLE))
        return constraint->kind == TYPE_INTERFACE ? ERROR_ARGUMENT_NULLABLE_FOR_INTERFACE
                                                  : ERROR_ARGUMENT_NULLABLE_UNRELATED;
    return type_is_value(argument) ? ERROR_ARGUMENT_VALUE_UNRELATED : ERROR_ARGUMENT_UNRELATED;
}

// Whether generic code could call a static member of the constraint for which that interface has no body.
static bool lacks_static_code(Type *argument, Type *constraint) {
    TypeList interfaces =
        types_join(argument->symbols->arena, (TypeList){&constraint, 1, 0}, type_interfaces(constraint));
    VECTOR_EACH (interface, interfaces) {
        MemberList methods = type_virtuals(interface);
        VECTOR_EACH (method, methods)
            if (member_is_static(method) &&
                (member_has(method, MODIFIER_ABSTRACT) || member_reabstracted(argument, method)))
                return true;
    }
    return false;
}

typedef struct {
    bool is_broken;
    DiagnosticKind kind;
    Type *constraint;
} Breach;

static Breach find_breach(Type *parameter, Type *argument, TypeList arguments) {
    Constraints constraints = type_constraints(parameter);
    Modifiers flags = constraints.flags;
    if (type_is(argument, KNOWN_VOID)) return (Breach){true, ERROR_ARGUMENT_INVALID, NULL};
    if (type_has(argument, MODIFIER_STATIC)) return (Breach){true, ERROR_ARGUMENT_IS_STATIC, NULL};
    if (!(flags & MODIFIER_REF) && type_is_ref_struct(argument))
        return (Breach){true, ERROR_ARGUMENT_IS_REF_STRUCT, NULL};
    if (flags & MODIFIER_CLASS && !type_is_reference(argument))
        return (Breach){true, ERROR_ARGUMENT_NOT_REFERENCE, NULL};
    bool is_plain_value = flags & MODIFIER_STRUCT && type_is_value(argument) && !type_is(argument, KNOWN_NULLABLE);
    if (constraints.is_unmanaged && !(is_plain_value && type_is_unmanaged(argument)))
        return (Breach){true, ERROR_ARGUMENT_NOT_UNMANAGED, NULL};
    if (flags & MODIFIER_STRUCT && !is_plain_value) return (Breach){true, ERROR_ARGUMENT_NOT_VALUE, NULL};

    VECTOR_EACH (open, constraints.types) {
        Type *constraint = type_substitute(open, arguments);
        if (!type_inherits(argument, constraint) && !type_is_erroneous(constraint) && !type_has_unknown_base(argument))
            return (Breach){true, unmet_type_error(argument, constraint), constraint};
        if (argument->kind == TYPE_INTERFACE && constraint->kind == TYPE_INTERFACE &&
            lacks_static_code(argument, constraint))
            return (Breach){true, ERROR_ARGUMENT_HAS_STATIC_ABSTRACT, NULL};
    }
    if (flags & MODIFIER_NEW && !has_default_constructor(argument))
        return (Breach){true, ERROR_ARGUMENT_NOT_CONSTRUCTIBLE, NULL};
    if (flags & MODIFIER_NEW && leaves_required_members_unset(argument))
        return (Breach){true, ERROR_ARGUMENT_HAS_REQUIRED, NULL};
    return (Breach){0};
}

bool type_check_constraints(TypeList parameters, TypeList arguments, int first, Diagnostics *diagnostics, Span span) {
    for (int i = first; i < parameters.count; i++) {
        Type *parameter = parameters.items[i], *argument = arguments.items[i];
        if (argument == parameter || type_is_erroneous(argument)) continue;
        Breach breach = find_breach(parameter, argument, arguments);
        if (!breach.is_broken) continue;
        if (diagnostics)
            diagnostics_report(diagnostics, span, breach.kind, type_display(argument), parameter->name,
                               breach.constraint ? type_display(breach.constraint) : "");
        return false;
    }
    return true;
}
