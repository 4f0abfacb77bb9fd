// Base lists. Cycles are cut as they close, so every walk up from a type ends.
#include "compiler/symbols/internal.h"

// Lookups walk through a type's base classes and interfaces, so a bound on each keeps checking linear.
enum { MAX_ANCESTORS = 500 };

static KnownType default_base(const Type *type) {
    if (type->kind == TYPE_STRUCT) return KNOWN_VALUE_TYPE;
    if (type->kind == TYPE_ENUM) return KNOWN_ENUM;
    if (type->kind == TYPE_DELEGATE) return KNOWN_MULTICAST_DELEGATE;
    return type->kind == TYPE_INTERFACE || type_is(type, KNOWN_OBJECT) ? KNOWN_NONE : KNOWN_OBJECT;
}

// Whether `from` depends on `target` by the bases known so far. Every type on the way is reported.
static bool report_cycle(TypeDefinition *from, TypeDefinition *target, unsigned mark) {
    if (from == target) return true;
    if (!from || from->is_library || from->type->cache->mark == mark) return false;
    from->type->cache->mark = mark;
    if (report_cycle(from->outer, target, mark)) return true;

    Symbols *symbols = definition_symbols(from);
    Type *base = from->details->base;
    if (base && report_cycle(base->definition, target, mark)) {
        REPORT(symbols, from->span, BASE_CYCLE, type_display(from->type), type_display(base));
        return true;
    }
    if (from->type->kind != TYPE_INTERFACE) return false;
    VECTOR_EACH (interface, from->details->interfaces) {
        if (!report_cycle(interface->definition, target, mark)) continue;
        REPORT(symbols, from->span, INTERFACE_CYCLE, type_display(from->type), type_display(interface));
        return true;
    }
    return false;
}

static bool closes_cycle(TypeDefinition *definition, Type *base, DiagnosticKind kind) {
    Symbols *symbols = definition_symbols(definition);
    base->definition->details->has_dependents = true;
    if (!definition->details->has_dependents ||
        !report_cycle(base->definition, definition, ++symbols->tables->last_mark))
        return false;
    diagnostics_report(symbols->diagnostics, definition->span, kind, type_display(definition->type),
                       type_display(base));
    return true;
}

static bool is_special_class(const Type *type) {
    return type->known >= KNOWN_VALUE_TYPE && type->known <= KNOWN_MULTICAST_DELEGATE;
}

static void set_base_class(TypeDefinition *definition, Type *base, Span span) {
    Symbols *symbols = base->symbols;
    Type *type = definition->type, *earlier = definition->details->base;
    if (earlier && !type_same(earlier, base))
        REPORT(symbols, definition->span, PARTS_DIFFER_IN_BASE, type_display(type));
    else if (type_has(base, MODIFIER_STATIC))
        REPORT(symbols, definition->span, BASE_IS_STATIC, type_display(base));
    else if (type_is_sealed(base))
        REPORT(symbols, span, BASE_IS_SEALED, type_display(type), type_display(base));
    else if (is_special_class(base) && !definition->is_library)
        REPORT(symbols, span, BASE_IS_SPECIAL, type_display(base));
    else if (!closes_cycle(definition, base, ERROR_BASE_CYCLE))
        definition->details->base = base;
}

static void add_interface(TypeDefinition *definition, Type *interface, int first_of_part, Span span) {
    TypeList *listed = &definition->details->interfaces;
    for (int i = first_of_part; i < listed->count; i++)
        if (type_same(listed->items[i], interface)) {
            REPORT(interface->symbols, span, INTERFACE_LISTED_TWICE, type_display(interface));
            return;
        }
    if (definition->type->kind == TYPE_INTERFACE && closes_cycle(definition, interface, ERROR_INTERFACE_CYCLE)) return;
    VECTOR_PUSH(interface->symbols->arena, listed, interface);
    VECTOR_PUSH(interface->symbols->arena, &definition->details->interface_spans, span);
}

static void set_underlying_type(TypeDefinition *definition, Type *type, Span span) {
    if (type_is_integral(type) && !type_is(type, KNOWN_CHAR) && !type_is_native(type))
        definition->details->underlying = type;
    else
        REPORT(type->symbols, span, ENUM_BASE_NOT_INTEGRAL);
}

static void check_base_arguments(TypeDefinition *definition, const Syntax *declaration, Type *first_base) {
    const Syntax *arguments = declaration->as.type.base_arguments;
    if (!arguments) return;
    definition->details->has_unknown_base |= first_base->kind == TYPE_INTERFACE;
    if (!declaration->as.type.parameters)
        REPORT(first_base->symbols, arguments->span, BASE_ARGUMENTS_WITHOUT_CONSTRUCTOR);
    else if (first_base->kind == TYPE_INTERFACE)
        REPORT(first_base->symbols, arguments->span, BASE_ARGUMENTS_FOR_INTERFACE);
}

static void read_base_list(TypeDefinition *definition, TypePart part) {
    if (part.syntax->kind != SYNTAX_TYPE || !part.syntax->as.type.bases) return;
    Symbols *symbols = part.scope->symbols;
    TypeDetails *details = definition->details;
    const Scope *scope = scope_of_base_list(part.scope);
    int first_of_part = details->interfaces.count;
    SYNTAX_EACH (syntax, part.syntax->as.type.bases) {
        Type *base = scope_resolve_type(scope, syntax, symbols->diagnostics);
        Span span = syntax->span;
        if (syntax_index == 0) check_base_arguments(definition, part.syntax, base);
        if (base->kind == TYPE_ERROR)
            details->has_unknown_base = true;
        else if (definition->type->kind == TYPE_ENUM)
            set_underlying_type(definition, base, span);
        else if (base->kind == TYPE_INTERFACE)
            add_interface(definition, base, first_of_part, span);
        else if (base->kind == TYPE_PARAMETER)
            REPORT(symbols, span, BASE_IS_TYPE_PARAMETER, base->name);
        else if (base->kind == TYPE_ARRAY)
            REPORT(symbols, span, BASE_IS_ARRAY);
        else if (definition->type->kind != TYPE_CLASS)
            REPORT(symbols, span, BASE_NOT_INTERFACE, type_display(base));
        else if (syntax_index == 0)
            set_base_class(definition, base, span);
        else if (details->base)
            REPORT(symbols, span, SEVERAL_BASE_CLASSES, type_display(details->base), type_display(base));
        else
            REPORT(symbols, span, BASE_CLASS_NOT_FIRST, type_display(base));
    }
}

void definition_resolve_bases(TypeDefinition *definition) {
    TypeDetails *details = definition->details;
    if (details->has_bases) return;
    details->has_bases = true;

    Symbols *symbols = definition_symbols(definition);
    Type *type = definition->type;
    TypePartList parts = type_parts(type);
    symbols->tables->open_base_lists++;
    VECTOR_EACH (part, parts) read_base_list(definition, part);
    symbols->tables->open_base_lists--;
    if (!details->base && default_base(type)) details->base = type_known(symbols, default_base(type));
    if (definition_has(definition, MODIFIER_RECORD)) {
        TypeDefinition *equatable = type_library(symbols, "System", "IEquatable", 1)->definition;
        VECTOR_PUSH(symbols->arena, &details->interfaces, type_instantiate(equatable, (TypeList){&type, 1, 0}));
    }
}

static void report_too_many_ancestors(TypeDefinition *definition, const char *ancestors) {
    Symbols *symbols = definition_symbols(definition);
    REPORT(symbols, definition->span, NOT_SUPPORTED,
           arena_format(symbols->arena, "a type with more than %d %s", MAX_ANCESTORS, ancestors));
    definition->details->has_unknown_base = true;
}

void definition_limit_base_classes(TypeDefinition *definition) {
    int count = 0;
    for (Type *base = definition->details->base; base && count <= MAX_ANCESTORS; count++)
        base = base->definition->details->base;
    if (count <= MAX_ANCESTORS) return;
    report_too_many_ancestors(definition, "base classes");
    definition->details->base = type_known(definition_symbols(definition), KNOWN_OBJECT);
}

Type *type_enum_underlying(Type *type) {
    if (type->kind != TYPE_ENUM) return type;
    definition_resolve_bases(type->definition);
    return type->definition->details->underlying ?: type_known(type->symbols, KNOWN_INT);
}

static Type *effective_base(Type *parameter) {
    Constraints constraints = type_constraints(parameter);
    Type *base = type_known(parameter->symbols, constraints.flags & MODIFIER_STRUCT ? KNOWN_VALUE_TYPE : KNOWN_OBJECT);
    VECTOR_EACH (constraint, constraints.types) {
        Type *candidate = constraint->kind == TYPE_CLASS ? constraint : type_base(constraint);
        if (candidate && type_derives_from(candidate, base)) base = candidate;
    }
    return base;
}

Type *type_base(Type *type) {
    switch (type->kind) {
    case TYPE_ERROR:
    case TYPE_INTERFACE: return NULL;
    case TYPE_ARRAY: return type_known(type->symbols, KNOWN_ARRAY);
    case TYPE_BUFFER: return type_known(type->symbols, KNOWN_VALUE_TYPE);
    case TYPE_PARAMETER: return effective_base(type);
    case TYPE_CLASS:
    case TYPE_STRUCT:
    case TYPE_ENUM:
    case TYPE_DELEGATE: break;
    }
    definition_resolve_bases(type->definition);
    Type *base = type->definition->details->base;
    if (!base || !base->is_open) return base;
    if (!type->cache->base) type->cache->base = type_substitute(base, type->arguments);
    return type->cache->base;
}

// Lists the interfaces among `roots` and all that the roots inherit, each once.
static TypeList interface_closure(Symbols *symbols, TypeList roots) {
    VECTOR_EACH (root, roots) type_interfaces(root); // Working these out takes marks of its own.
    unsigned mark = ++symbols->tables->last_mark;
    TypeList all = {0};
    VECTOR_EACH (root, roots) {
        TypeList inherited = type_interfaces(root);
        for (int i = root->kind == TYPE_INTERFACE ? -1 : 0; i < inherited.count; i++) {
            Type *interface = i < 0 ? root : inherited.items[i];
            if (interface->canonical->cache->mark != mark) VECTOR_PUSH(symbols->arena, &all, interface);
            interface->canonical->cache->mark = mark;
        }
    }
    return all;
}

TypeList definition_own_interfaces(TypeDefinition *definition) {
    TypeDetails *details = definition->details;
    definition_resolve_bases(definition);
    if (!details->own_interfaces.count)
        details->own_interfaces = interface_closure(definition_symbols(definition), details->interfaces);
    return details->own_interfaces;
}

static TypeList find_interfaces(Type *type) {
    Symbols *symbols = type->symbols;
    if (type->kind == TYPE_PARAMETER) return interface_closure(symbols, type_constraints(type).types);

    TypeList roots = {0};
    if (type->definition) {
        definition_resolve_bases(type->definition);
        roots = types_substitute(symbols->arena, type->definition->details->interfaces, type->arguments);
    } else if (type->rank == 1) {
        VECTOR_PUSH(symbols->arena, &roots, type_known_of(KNOWN_LIST_INTERFACE, type->element));
        VECTOR_PUSH(symbols->arena, &roots, type_known_of(KNOWN_READ_ONLY_LIST_INTERFACE, type->element));
    }
    if (type_base(type)) VECTOR_PUSH(symbols->arena, &roots, type_base(type));
    return interface_closure(symbols, roots);
}

static void limit_interfaces(Type *type) {
    if (type->cache->interfaces.count <= MAX_ANCESTORS || !type->definition) return;
    report_too_many_ancestors(type->definition, "interfaces");
    type->cache->interfaces.count = 0;
}

TypeList type_interfaces(Type *type) {
    if (!type->cache->has_interfaces) {
        type->cache->interfaces = find_interfaces(type);
        type->cache->has_interfaces = true;
        limit_interfaces(type);
    }
    return type->cache->interfaces;
}

bool type_derives_from(Type *type, Type *base) {
    while (type && !type_same(type, base)) type = type_base(type);
    return type != NULL;
}

bool type_has_unknown_base(Type *type) {
    for (; type; type = type_base(type)) {
        if (!type->definition) continue;
        definition_resolve_bases(type->definition);
        if (type->definition->details->has_unknown_base) return true;
    }
    return false;
}
