// From the syntax of a type to the type.
#include "compiler/symbols/internal.h"
#include "vm/object.h"

static const struct {
    const char *namespace, *name;
    int arity;
    const char *keyword;
} known_types[KNOWN_COUNT] = {
#define KNOWN(name, ...) [KNOWN_##name] = {__VA_ARGS__},
#include "compiler/symbols/known_types.def"
#undef KNOWN
};

Type *type_known(Symbols *symbols, KnownType known) {
    if (!symbols->known[known])
        symbols->known[known] =
            type_library(symbols, known_types[known].namespace, known_types[known].name, known_types[known].arity);
    if (!symbols->known[known]) UNREACHABLE();
    return symbols->known[known];
}

static Type *predefined_type(Symbols *symbols, Name keyword) {
    KnownType known = KNOWN_BOOL;
    while (keyword[0] != known_types[known].keyword[0] || !name_is(keyword, known_types[known].keyword)) known++;
    return type_known(symbols, known);
}

// Checks the outermost layer of a type; its arguments and elements were checked where they were written.
void type_check_rank(int rank, Span span, Diagnostics *diagnostics) {
    if (rank <= ARRAY_MAX_RANK) return;
    diagnostics_report(diagnostics, span, ERROR_NOT_SUPPORTED,
                       arena_format(diagnostics->arena, "an array of more than %d dimensions", ARRAY_MAX_RANK));
}

bool type_check_element(Type *element, Span span, Diagnostics *diagnostics) {
    if (type_is(element, KNOWN_VOID))
        diagnostics_report(diagnostics, span, ERROR_VOID_NOT_ALLOWED);
    else if (type_has(element, MODIFIER_STATIC))
        diagnostics_report(diagnostics, span, ERROR_ARRAY_OF_STATIC, type_display(element));
    else if (type_is_ref_struct(element))
        diagnostics_report(diagnostics, span, ERROR_ARRAY_OF_REF_STRUCT, type_display(element));
    else
        return true;
    return false;
}

static void type_check_use(TypeUse use, Diagnostics *diagnostics) {
    Type *type = use.type, *element = type->element;
    if (element) {
        type_check_rank(type->rank, use.span, diagnostics);
        type_check_element(element, use.span, diagnostics);
    } else if (!use.scope->is_library && !type_is_accessible(type, use.scope->within)) {
        diagnostics_report(diagnostics, use.span, ERROR_TYPE_INACCESSIBLE, type_display(type));
    } else if (type->definition) {
        int first = type->arguments.count - type->definition->arity;
        bool is_sound =
            type_check_constraints(type->definition->type->arguments, type->arguments, first, diagnostics, use.span);
        if (is_sound && type_is_tuple(type) && type->arguments.count > TUPLE_REST)
            type_check_use((TypeUse){use.scope, VECTOR_LAST(type->arguments), use.span}, diagnostics);
    }
}

void symbols_defer_checks(Symbols *symbols) { symbols->tables->deferrals++; }

void symbols_resume_checks(Symbols *symbols) {
    SymbolTables *tables = symbols->tables;
    if (--tables->deferrals) return;
    TypeUseList uses = tables->deferred;
    tables->deferred = (TypeUseList){0};
    VECTOR_EACH (use, uses) type_check_use(use, symbols->diagnostics);
}

static Type *checked(const Scope *scope, Type *type, Span span, Diagnostics *diagnostics) {
    SymbolTables *tables = scope->symbols->tables;
    if (!diagnostics || (scope->is_library && !tables->checks_library)) return type;
    TypeUse use = {scope, type, span};
    if (!tables->deferrals)
        type_check_use(use, diagnostics);
    else if (type->element || (type->definition && (type->arguments.count || type->definition->outer)))
        VECTOR_PUSH(scope->symbols->arena, &tables->deferred, use);
    return type;
}

static bool are_omitted(const Syntax *type_arguments) {
    return syntax_count(type_arguments) && syntax_at(type_arguments, 0)->kind == SYNTAX_OMITTED;
}

const Scope *scope_for_naming(const Scope *scope, const Syntax *operand) {
    while (operand->kind == SYNTAX_MEMBER && !operand->as.member.type_arguments) operand = operand->as.member.target;
    if (!are_omitted(syntax_type_arguments(operand))) return scope;
    Scope *naming = scope_new(scope, SCOPE_METHOD);
    naming->allows_unbound = true;
    return naming;
}

Type *scope_apply_arguments(const Scope *scope, Type *generic, const Syntax *type_arguments, Diagnostics *diagnostics) {
    if (!syntax_count(type_arguments) || !generic->definition) return generic;
    if (are_omitted(type_arguments)) {
        if (scope->allows_unbound) return generic->definition->type;
        diagnostics_report(diagnostics, type_arguments->span, ERROR_TYPE_ARGUMENTS_OMITTED, type_display(generic));
        return type_error(scope->symbols);
    }
    TypeList arguments = types_join(scope->symbols->arena, generic->arguments, (TypeList){0});
    TypeList own = types_last(arguments, syntax_count(type_arguments));
    SYNTAX_EACH (syntax, type_arguments) {
        own.items[syntax_index] = scope_resolve_type(scope, syntax, diagnostics);
        if (!type_is(own.items[syntax_index], KNOWN_VOID)) continue;
        diagnostics_report(diagnostics, syntax->span, ERROR_VOID_NOT_ALLOWED);
        own.items[syntax_index] = type_error(scope->symbols);
    }
    return checked(scope, type_instantiate(generic->definition, arguments), type_arguments->span, diagnostics);
}

static TypeOrNamespace finish_name(const Scope *scope, TypeOrNamespace found, const Syntax *name,
                                   Diagnostics *diagnostics) {
    const Syntax *type_arguments = syntax_type_arguments(name);
    if (found.namespace) return found;
    if (!found.type)
        found.type = type_error(scope->symbols);
    else if (type_arguments)
        found.type = scope_apply_arguments(scope, found.type, type_arguments, diagnostics);
    else if (name->kind == SYNTAX_MEMBER)
        checked(scope, found.type, name->name_span, diagnostics);
    return found;
}

static TypeOrNamespace resolve_simple_name(const Scope *scope, const Syntax *name, Diagnostics *diagnostics) {
    int arity = syntax_count(name->as.simple.type_arguments);
    bool is_global = (name->modifiers & MODIFIER_GLOBAL) != 0;
    TypeOrNamespace found =
        is_global ? scope_find_inside(scope, (TypeOrNamespace){.namespace = scope->symbols->global}, name->name, arity)
                  : scope_find(scope, name->name, arity, diagnostics, name->span);
    if (!found.type && !found.namespace)
        scope_report_unknown(scope, NULL, name, is_global ? ERROR_UNKNOWN_GLOBAL : ERROR_UNKNOWN_TYPE, NULL,
                             diagnostics);
    return finish_name(scope, found, name, diagnostics);
}

static TypeOrNamespace resolve_qualified_name(const Scope *scope, const Syntax *name, Diagnostics *diagnostics) {
    TypeOrNamespace container = scope_resolve(scope, name->as.member.target, diagnostics);
    TypeOrNamespace found =
        scope_find_inside(scope, container, name->name, syntax_count(name->as.member.type_arguments));
    if (!found.type && !found.namespace) {
        if (container.namespace)
            scope_report_unknown(scope, container.namespace, name, ERROR_UNKNOWN_IN_NAMESPACE, NULL, diagnostics);
        else if (container.type->kind == TYPE_PARAMETER)
            diagnostics_report(diagnostics, name->span, ERROR_LOOKUP_IN_TYPE_PARAMETER, container.type->name);
        else
            diagnostics_report(diagnostics, name->name_span, ERROR_UNKNOWN_NESTED_TYPE, type_display(container.type),
                               name->name);
    }
    return finish_name(scope, found, name, diagnostics);
}

TypeOrNamespace scope_resolve(const Scope *scope, const Syntax *syntax, Diagnostics *diagnostics) {
    if (syntax->kind == SYNTAX_NAME) return resolve_simple_name(scope, syntax, diagnostics);
    if (syntax->kind == SYNTAX_MEMBER) return resolve_qualified_name(scope, syntax, diagnostics);
    return (TypeOrNamespace){.type = scope_resolve_type(scope, syntax, diagnostics)};
}

static Type *resolve_nullable(const Scope *scope, const Syntax *syntax, Diagnostics *diagnostics) {
    Type *element = scope_resolve_type(scope, syntax->as.nullable_type.element, diagnostics);
    bool is_value = element->kind == TYPE_PARAMETER ? type_parameter_is_struct(element) : type_is_value(element);
    return is_value ? checked(scope, type_known_of(KNOWN_NULLABLE, element), syntax->span, diagnostics) : element;
}

int tuple_item_index(Name name) {
    if (strncmp(name, "Item", 4) != 0 || name[4] < '1' || name[4] > '9') return -1;
    char *end = NULL;
    long number = strtol(name + 4, &end, 10);
    return *end || number > INT32_MAX ? -1 : (int)number - 1;
}

bool tuple_name_is_reserved(Name name) {
    static const char *const reserved[] = {"CompareTo", "Deconstruct", "Equals", "GetHashCode", "Rest", "ToString"};
    for (int i = 0; i < COUNT_OF(reserved); i++)
        if (name_is(name, reserved[i])) return true;
    return false;
}

void type_check_element_names(const Name *names, int count, Span span, Diagnostics *diagnostics) {
    for (int i = 0; i < count; i++) {
        Name name = names[i];
        if (!name) continue;
        for (int j = 0; j < i; j++)
            if (names[j] == name) diagnostics_report(diagnostics, span, ERROR_TUPLE_NAME_REPEATED, name);
        if (tuple_name_is_reserved(name)) diagnostics_report(diagnostics, span, ERROR_TUPLE_NAME_RESERVED, name);
        long index = tuple_item_index(name);
        if (index >= 0 && index != i)
            diagnostics_report(diagnostics, span, ERROR_TUPLE_NAME_MISPLACED, name, index + 1);
    }
}

static Type *resolve_tuple(const Scope *scope, const Syntax *syntax, Diagnostics *diagnostics) {
    Arena *arena = scope->symbols->arena;
    TypeList elements = {0};
    Name *names = ARENA_ARRAY(arena, Name, syntax_count(syntax->as.tuple_type.elements));
    SYNTAX_EACH (element, syntax->as.tuple_type.elements) {
        VECTOR_PUSH(arena, &elements, scope_resolve_type(scope, element->as.parameter.type, diagnostics));
        names[element_index] = element->name;
    }
    type_check_element_names(names, elements.count, syntax->span, diagnostics);
    return checked(scope, type_tuple(elements, names), syntax->span, diagnostics);
}

Type *scope_resolve_type(const Scope *scope, const Syntax *syntax, Diagnostics *diagnostics) {
    if (syntax->kind == SYNTAX_PREDEFINED_TYPE) return predefined_type(scope->symbols, syntax->name);
    if (syntax->kind == SYNTAX_REF_TYPE) return scope_resolve_type(scope, syntax->as.ref_type.element, diagnostics);
    if (syntax->kind == SYNTAX_NULLABLE_TYPE) return resolve_nullable(scope, syntax, diagnostics);
    if (syntax->kind == SYNTAX_TUPLE_TYPE) return resolve_tuple(scope, syntax, diagnostics);
    if (syntax->kind == SYNTAX_ARRAY_TYPE) {
        Type *element = scope_resolve_type(scope, syntax->as.array_type.element, diagnostics);
        return element->kind == TYPE_ERROR
                   ? element
                   : checked(scope, type_array(element, syntax->rank), syntax->span, diagnostics);
    }
    if (syntax->kind != SYNTAX_NAME && syntax->kind != SYNTAX_MEMBER) {
        diagnostics_report(diagnostics, syntax->span, ERROR_TYPE_EXPECTED);
        return type_error(scope->symbols);
    }
    TypeOrNamespace found = scope_resolve(scope, syntax, diagnostics);
    if (found.namespace)
        diagnostics_report(diagnostics, syntax->span, ERROR_NAMESPACE_AS_TYPE, namespace_display(found.namespace));
    if (type_is(found.type, KNOWN_VOID)) {
        diagnostics_report(diagnostics, syntax->span, ERROR_VOID_NAMED);
        found.type = NULL;
    }
    return found.type ?: type_error(scope->symbols);
}

const Syntax *attribute_find(const Syntax *attributes, const char *name) {
    size_t length = strlen(name);
    SYNTAX_EACH (attribute, attributes) {
        Name written = attribute->as.attribute.type->name;
        if (written && strncmp(written, name, length) == 0 &&
            (!written[length] || name_is(written + length, "Attribute")))
            return attribute;
    }
    return NULL;
}

const Syntax *type_attribute(Type *type, const char *name) {
    TypePartList parts = type_parts(type);
    VECTOR_EACH (part, parts) {
        const Syntax *attribute = attribute_find(part.syntax->as.type.attributes, name);
        if (attribute) return attribute;
    }
    return NULL;
}
