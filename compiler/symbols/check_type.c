// Checks a type's header, and that its members can live together.
#include "compiler/symbols/check.h"

static TypeDefinition *find_layout_cycle(TypeDefinition *definition);

// A struct's fields hold the types that they name, and those type arguments that these hold in turn.
static TypeDefinition *find_cycle_through(Type *type) {
    if (type->kind == TYPE_PARAMETER) type->cache->is_held_by_value = true;
    if (type->kind != TYPE_STRUCT || (type->definition->is_library && !type->arguments.count)) return NULL;
    TypeDefinition *head = find_layout_cycle(type->definition);
    VECTOR_EACH (parameter, type->definition->type->arguments)
        if (!head && parameter->cache->is_held_by_value)
            head = find_cycle_through(type->arguments.items[parameter_index]);
    return head;
}

// Returns the struct, still being laid out, that this one leads back to.
static TypeDefinition *find_layout_cycle(TypeDefinition *definition) {
    TypeDetails *details = definition->details;
    if (details->layout != PROGRESS_NOT_STARTED) return details->layout == PROGRESS_STARTED ? definition : NULL;
    details->layout = PROGRESS_STARTED;
    TypeDefinition *head = NULL;
    MemberList fields = type_fields(definition->type);
    VECTOR_EACH (field, fields) {
        TypeDefinition *found = member_is_static(field) || field->ref ? NULL : find_cycle_through(field->type);
        if (!found) continue;
        REPORT(definition_symbols(definition), field->span, LAYOUT_CYCLE, member_display(field),
               type_display(field->type));
        details->has_layout_cycle = true;
        if (found != definition) head = found;
    }
    details->layout = PROGRESS_DONE;
    return head;
}

void check_layout(TypeDefinition *definition) {
    if (definition->type->kind == TYPE_STRUCT) find_layout_cycle(definition);
}

static Modifiers allowed_modifiers(const TypeDefinition *definition) {
    Modifiers allowed =
        ACCESS_MODIFIERS | MODIFIER_RECORD | MODIFIER_PARTIAL | (definition->outer ? MODIFIER_NEW : MODIFIER_FILE);
    bool is_record = definition_has(definition, MODIFIER_RECORD);
    if (definition->type->kind == TYPE_CLASS)
        allowed |= MODIFIER_ABSTRACT | MODIFIER_SEALED | (is_record ? 0 : MODIFIER_STATIC);
    if (definition->type->kind == TYPE_STRUCT) allowed |= MODIFIER_READONLY | (is_record ? 0 : MODIFIER_REF);
    return allowed;
}

static bool asks_for_explicit_layout(const Syntax *attributes) {
    const Syntax *layout = attribute_find(attributes, "StructLayout");
    return layout && syntax_count(layout->as.attribute.arguments) &&
           name_is(syntax_at(layout->as.attribute.arguments, 0)->as.argument.value->name, "Explicit");
}

static void check_part(TypeDefinition *definition, const Syntax *syntax) {
    Symbols *symbols = definition_symbols(definition);
    TypeKind kind = definition->type->kind;
    Modifiers access = syntax->modifiers & ACCESS_MODIFIERS;
    check_type_parameters(symbols, syntax, kind == TYPE_INTERFACE || kind == TYPE_DELEGATE);
    SYNTAX_EACH (parameter, declaration_type_parameters(syntax))
        if (parameter->name != types_last(definition->type->arguments, definition->arity).items[parameter_index]->name)
            REPORT(symbols, definition->span, PARTS_DIFFER_IN_TYPE_PARAMETERS, definition->name);
    if (asks_for_explicit_layout(syntax->as.type.attributes))
        REPORT(symbols, syntax->as.type.attributes->span, NOT_SUPPORTED, "a type with explicit field offsets");

    if (!check_modifiers(symbols, syntax->modifiers, allowed_modifiers(definition), syntax->name_span)) return;
    if (!definition->outer && access & (MODIFIER_PRIVATE | MODIFIER_PROTECTED))
        REPORT(symbols, syntax->name_span, NAMESPACE_MEMBER_NOT_PUBLIC);
    else if (access && access != (definition->modifiers & ACCESS_MODIFIERS))
        REPORT(symbols, definition->span, PARTS_DIFFER_IN_ACCESS, definition->name);
    else if (syntax->modifiers & MODIFIER_PARTIAL && (kind == TYPE_ENUM || kind == TYPE_DELEGATE))
        REPORT(symbols, syntax->name_span, PARTIAL_NOT_VALID);
}

// Its instantiations would be unrelated types, which the interface's members could pass off as each other.
static bool is_inside_variant(const TypeDefinition *definition) {
    if (definition->type->kind == TYPE_INTERFACE || definition->type->kind == TYPE_DELEGATE) return false;
    for (int i = 0; definition->outer && i < definition->outer->type->arguments.count; i++)
        if (definition->outer->type->arguments.items[i]->variance) return true;
    return false;
}

static void check_header(TypeDefinition *definition) {
    Symbols *symbols = definition_symbols(definition);
    TypeDefinition *outer = definition->outer;
    Span span = definition->span;
    Name name = definition->name;
    bool is_class = definition->type->kind == TYPE_CLASS,
         is_protected = outer && definition_has(definition, MODIFIER_PROTECTED);
    if (is_class && definition_has(definition, MODIFIER_ABSTRACT) && type_is_sealed(definition->type))
        REPORT(symbols, span, ABSTRACT_CLASS_SEALED, name);
    else if (is_class && definition_has(definition, MODIFIER_STATIC) && definition_has(definition, MODIFIER_SEALED))
        REPORT(symbols, span, STATIC_CLASS_SEALED, name);
    else if (outer && outer->name == name)
        REPORT(symbols, span, NAMED_LIKE_ITS_TYPE, name);
    else if (is_protected && outer->type->kind == TYPE_STRUCT)
        REPORT(symbols, span, PROTECTED_IN_STRUCT, name);
    else if (is_protected && definition_has(outer, MODIFIER_STATIC))
        REPORT(symbols, span, PROTECTED_IN_STATIC_CLASS, name);
    else if (is_inside_variant(definition))
        REPORT(symbols, span, NESTED_IN_VARIANT);

    TypeList outer_parameters = outer ? types_last(outer->type->arguments, outer->arity) : (TypeList){0};
    VECTOR_EACH (parameter, outer_parameters)
        if (parameter->name == name) REPORT(symbols, span, NAME_REPEATED_IN_TYPE, type_display(outer->type), name);
    TypeList parameters = types_last(definition->type->arguments, definition->arity);
    VECTOR_EACH (parameter, parameters)
        VECTOR_EACH (constraint, type_constraints(parameter).types)
            if (type_is_exposed(constraint, definition->modifiers, outer))
                REPORT(symbols, span, EXPOSES_CONSTRAINT, name, type_display(constraint));
}

static void check_base_class(TypeDefinition *definition) {
    Symbols *symbols = definition_symbols(definition);
    Type *base = type_base(definition->type);
    if (definition->type->kind != TYPE_CLASS || !base || type_is(base, KNOWN_OBJECT)) return;
    Span span = definition->span;
    bool is_record = definition_has(definition, MODIFIER_RECORD);
    if (definition_has(definition, MODIFIER_STATIC))
        REPORT(symbols, span, STATIC_CLASS_HAS_BASE, type_display(base));
    else if (is_record && !type_has(base, MODIFIER_RECORD))
        REPORT(symbols, span, RECORD_BASE_NOT_RECORD, type_display(base));
    else if (!is_record && type_has(base, MODIFIER_RECORD))
        REPORT(symbols, span, CLASS_BASE_IS_RECORD, type_display(base));
    else if (type_is_exposed(base, definition->modifiers, definition->outer))
        REPORT(symbols, span, EXPOSES_BASE_CLASS, definition->name, type_display(base));
}

static bool is_that_type(Type *part, void *wanted) { return part == wanted; }

// Whether some type arguments make the two the same. `bindings` has what each type parameter must be for that.
static bool may_unify(Type *first, Type *second, TypeList bindings) {
    first = type_substitute(first, bindings)->canonical;
    second = type_substitute(second, bindings)->canonical;
    if (first == second) return true;
    if (first->kind != TYPE_PARAMETER && second->kind == TYPE_PARAMETER) return may_unify(second, first, bindings);
    if (first->kind == TYPE_PARAMETER) {
        if (type_mentions(second, is_that_type, first)) return false;
        bindings.items[first->ordinal] = second;
        VECTOR_EACH (bound, bindings) bindings.items[bound_index] = type_substitute(bound, bindings);
        return true;
    }
    if (first->definition != second->definition || first->rank != second->rank) return false;
    VECTOR_EACH (argument, first->arguments)
        if (!may_unify(argument, second->arguments.items[argument_index], bindings)) return false;
    return !first->element || may_unify(first->element, second->element, bindings);
}

static void check_distinct_interfaces(TypeDefinition *definition) {
    Symbols *symbols = definition_symbols(definition);
    TypeList all = definition_own_interfaces(definition);
    VECTOR_EACH (open, all)
        for (int i = 0; open->is_open && i < all.count; i++) {
            Type *other = all.items[i];
            if (other == open || other->definition != open->definition) continue;
            if (!may_unify(open, other, types_join(symbols->arena, definition->type->arguments, (TypeList){0})))
                continue;
            REPORT(symbols, definition->span, INTERFACES_MAY_UNIFY, type_display(open), type_display(other));
            return;
        }
}

static void check_interface_list(TypeDefinition *definition) {
    Symbols *symbols = definition_symbols(definition);
    Span span = definition->span;
    VECTOR_EACH (interface, definition->details->interfaces) {
        if (definition_has(definition, MODIFIER_STATIC))
            REPORT(symbols, span, STATIC_CLASS_HAS_INTERFACE, type_display(interface));
        if (definition->type->kind != TYPE_INTERFACE) continue;
        if (type_is_exposed(interface, definition->modifiers, definition->outer))
            REPORT(symbols, span, EXPOSES_BASE_INTERFACE, definition->name, type_display(interface));
        else if (type_breaks_variance(interface, MODIFIER_OUT))
            REPORT(symbols, span, VARIANCE_BROKEN, definition->name, type_display(interface));
    }
    check_distinct_interfaces(definition);
}

static bool is_conversion(const Member *member) {
    return member->role == ROLE_OPERATOR &&
           (member->syntax->token == TOKEN_IMPLICIT || member->syntax->token == TOKEN_EXPLICIT);
}

// A slot that all the members of a type share whose signatures would clash. A method's own type parameters count
// by position, so each is replaced with a buffer of that length: a type that no signature can name.
static Member **signature_slot(Member *member) {
    Symbols *symbols = member->owner->symbols;
    TypeList positions = {0};
    for (int i = 0; i < member->arity; i++)
        VECTOR_PUSH(symbols->arena, &positions, type_buffer(type_error(symbols), i));
    Member *plain = member_in(member->owner, member, positions);

    enum { FIXED_STEPS = 3 };
    const void *path[FIXED_STEPS + 2 * plain->parameters.count];
    bool is_unchecked_conversion = is_conversion(member) && !member_has(member, MODIFIER_CHECKED);
    path[0] = is_unchecked_conversion ? NULL : member->name;
    path[1] = is_conversion(member) ? (void *)plain->type->canonical : (void *)(intptr_t)member->arity;
    path[2] = member->links->interface ? member->links->interface->canonical : NULL;
    int length = FIXED_STEPS;
    VECTOR_EACH (parameter, plain->parameters) {
        if (parameter.ref) path[length++] = NULL;
        path[length++] = parameter.type->canonical;
    }
    return (Member **)symbols_intern(symbols, member->owner->definition->details, path, length);
}

static void check_unique_signature(Member *member) {
    if (member_is_erroneous(member)) return;
    Member **slot = signature_slot(member), *earlier = *slot;
    if (!earlier) *slot = member;
    if (!earlier || (member->role == ROLE_ACCESSOR && earlier->role == ROLE_ACCESSOR)) return;
    Check check = {member, (earlier->role == ROLE_ACCESSOR ? earlier : member)->span, false};
    REJECT(&check, member->role == ROLE_ACCESSOR || earlier->role == ROLE_ACCESSOR, ACCESSOR_NAME_TAKEN);
    REJECT(&check, is_conversion(member), CONVERSION_REPEATED);
    REJECT(&check, !member_matches(earlier, member), OVERLOAD_DIFFERS_ONLY_IN_REF);
    REJECT(&check, true, MEMBER_REPEATED);
}

static void check_unique(Member *member) {
    TypeDefinition *owner = member->owner->definition;
    Symbols *symbols = member->owner->symbols;
    if (member->kind == MEMBER_FIELD && member->links->property) return;
    MemberGroup *group = definition_group(owner, member->name);
    bool has_rivals = group->visible.count + group->explicit.count > 1 || is_conversion(member);
    if (has_rivals && (member_is_overloadable(member) || member->links->interface)) check_unique_signature(member);
    if (member->links->interface || member->role == ROLE_ACCESSOR) return;

    Member *first = group->visible.items[0];
    TypeDefinition *nested = map_get(&symbols->tables->types, owner, member->name);
    bool clashes = first != member && !(member_is_overloadable(first) && member_is_overloadable(member));
    VECTOR_EACH (parameter, types_last(owner->type->arguments, owner->arity))
        clashes |= parameter->name == member->name;
    if (nested && !nested->arity && member == first)
        REPORT(symbols, nested->span.start > member->span.start ? nested->span : member->span, NAME_REPEATED_IN_TYPE,
               type_display(owner->type), member->name);
    else if (clashes)
        REPORT(symbols, member->is_synthesised ? first->span : member->span, NAME_REPEATED_IN_TYPE,
               type_display(owner->type), member->name);
}

static void check_struct_initializers(TypeDefinition *definition) {
    if (definition->type->kind != TYPE_STRUCT || type_member(definition->type, ".ctor", -1)) return;
    MemberList fields = type_fields(definition->type);
    VECTOR_EACH (field, fields)
        if (!member_is_static(field) && member_initializer(field)) {
            REPORT(definition_symbols(definition), definition->span, STRUCT_INITIALIZERS_NEED_CONSTRUCTOR,
                   definition->name);
            return;
        }
}

void check_type(TypeDefinition *definition) {
    TypePartList parts = type_parts(definition->type);
    VECTOR_EACH (part, parts) check_part(definition, part.syntax);
    check_header(definition);
    check_base_class(definition);
    check_interface_list(definition);
    check_struct_initializers(definition);

    MemberList members = type_members(definition->type);
    VECTOR_EACH (member, members) {
        check_unique(member);
        if (!member->is_synthesised) check_member(member);
    }
    if (definition->type->kind == TYPE_CLASS || definition->type->kind == TYPE_STRUCT)
        check_implementations(definition);
}
