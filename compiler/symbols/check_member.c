// Checks each member against the rules for its kind, and for the kind of type that it is in.
#include "compiler/symbols/check.h"

void check_reject(Check *check, bool is_broken, DiagnosticKind kind, Type *type) {
    if (!is_broken || check->has_failed) return;
    check->has_failed = true;
    if (!type_is_erroneous(type))
        diagnostics_report(check->member->owner->symbols->diagnostics, check->span, kind, member_display(check->member),
                           type ? type_display(type) : "");
}

bool check_modifiers(Symbols *symbols, Modifiers written, Modifiers allowed, Span span) {
    Modifiers access = written & ACCESS_MODIFIERS, invalid = written & ~allowed;
    bool is_combined =
        access == (MODIFIER_PROTECTED | MODIFIER_INTERNAL) || access == (MODIFIER_PRIVATE | MODIFIER_PROTECTED);
    if (invalid == MODIFIER_PARTIAL)
        REPORT(symbols, span, PARTIAL_NOT_VALID);
    else if (invalid)
        REPORT(symbols, span, MODIFIER_NOT_VALID, modifier_display(symbols->arena, invalid));
    else if (access & (access - 1) && !is_combined)
        REPORT(symbols, span, SEVERAL_ACCESS_MODIFIERS, modifier_display(symbols->arena, access));
    else
        return true;
    return false;
}

static bool is_indexer(const Member *member) { return name_is(member->name, "this[]"); }

// Of a method, a property or an event.
static Modifiers allowed_on_function(const Member *member) {
    TypeKind owner = member->owner->kind;
    Modifiers allowed = MODIFIER_EXTERN | MODIFIER_EVENT | (is_indexer(member) ? 0 : MODIFIER_STATIC) |
                        (member->kind == MEMBER_METHOD ? MODIFIER_ASYNC : 0) |
                        (owner == TYPE_STRUCT ? MODIFIER_READONLY : 0);
    if (member->links->interface) return allowed | (owner == TYPE_INTERFACE ? MODIFIER_ABSTRACT : 0);
    allowed |= ACCESS_MODIFIERS | MODIFIER_NEW | MODIFIER_PARTIAL;
    if (owner != TYPE_STRUCT) allowed |= MODIFIER_VIRTUAL | MODIFIER_ABSTRACT | MODIFIER_SEALED;
    if (owner != TYPE_INTERFACE) allowed |= MODIFIER_OVERRIDE;
    bool may_be_required =
        member->kind == MEMBER_PROPERTY && !is_indexer(member) && owner != TYPE_INTERFACE && !member_is_static(member);
    return allowed | (may_be_required ? MODIFIER_REQUIRED : 0);
}

static Modifiers allowed_on_field(const Member *field) {
    Modifiers allowed = ACCESS_MODIFIERS | MODIFIER_NEW | MODIFIER_ABSTRACT; // `abstract` has an error of its own.
    if (field->ref) return allowed | MODIFIER_READONLY;
    if (member_has(field, MODIFIER_CONST)) return allowed | MODIFIER_CONST | MODIFIER_STATIC;
    return allowed | MODIFIER_READONLY | MODIFIER_VOLATILE |
           (member_is_static(field) ? MODIFIER_STATIC : MODIFIER_REQUIRED);
}

static Modifiers allowed_modifiers(const Member *member) {
    if (member->kind == MEMBER_FIELD) return allowed_on_field(member);
    bool is_in_interface = member->owner->kind == TYPE_INTERFACE;
    switch (member->role) {
    case ROLE_CONSTRUCTOR:
    case ROLE_STATIC_CONSTRUCTOR: return ACCESS_MODIFIERS | MODIFIER_STATIC | MODIFIER_EXTERN | MODIFIER_PARTIAL;
    case ROLE_DESTRUCTOR: return MODIFIER_EXTERN;
    case ROLE_OPERATOR:
        return ACCESS_MODIFIERS | MODIFIER_STATIC | MODIFIER_EXTERN | MODIFIER_CHECKED |
               (is_in_interface ? MODIFIER_ABSTRACT | MODIFIER_VIRTUAL | MODIFIER_SEALED : 0);
    case ROLE_LOCAL_FUNCTION:
    case ROLE_LAMBDA: return MODIFIER_STATIC | MODIFIER_ASYNC | MODIFIER_EXTERN;
    case ROLE_ORDINARY:
    case ROLE_ACCESSOR:
    case ROLE_DELEGATE_INVOKE: return allowed_on_function(member);
    }
    UNREACHABLE();
}

static void check_virtuality(Check *check) {
    Member *member = check->member;
    Type *owner = member->owner;
    bool is_abstract = member_has(member, MODIFIER_ABSTRACT), is_override = member_has(member, MODIFIER_OVERRIDE);
    bool is_private = (member->modifiers & ACCESS_MODIFIERS) == MODIFIER_PRIVATE && !member->links->interface;
    REJECT(check, is_private && member_is_virtual(member), VIRTUAL_IS_PRIVATE);
    REJECT(check, member_is_static(member) && member_is_virtual(member) && owner->kind != TYPE_INTERFACE,
           STATIC_MEMBER_VIRTUAL);
    REJECT(check, is_override && member_has(member, MODIFIER_NEW | MODIFIER_VIRTUAL), OVERRIDE_ALSO_NEW);
    REJECT(check, member_has(member, MODIFIER_SEALED) && !is_override && owner->kind != TYPE_INTERFACE,
           SEALED_WITHOUT_OVERRIDE);
    REJECT(check, is_abstract && member_has(member, MODIFIER_SEALED), ABSTRACT_ALSO_SEALED);
    REJECT(check, is_abstract && member_has(member, MODIFIER_VIRTUAL), ABSTRACT_ALSO_VIRTUAL);
    REJECT_TYPE(check, is_abstract && owner->kind == TYPE_CLASS && !type_has(owner, MODIFIER_ABSTRACT),
                ABSTRACT_IN_CONCRETE_TYPE, owner);
    REJECT_TYPE(check, member_has(member, MODIFIER_VIRTUAL) && type_has(owner, MODIFIER_SEALED), VIRTUAL_IN_SEALED_TYPE,
                owner);
    REJECT(check, member_is_static(member) && member_has(member, MODIFIER_READONLY), STATIC_MEMBER_READONLY);
}

static void check_placement(Check *check) {
    Member *member = check->member;
    Type *owner = member->owner;
    if (type_has(owner, MODIFIER_STATIC)) {
        REJECT(check, member->role == ROLE_CONSTRUCTOR, CONSTRUCTOR_IN_STATIC_CLASS);
        REJECT(check, member->role == ROLE_DESTRUCTOR, DESTRUCTOR_IN_STATIC_CLASS);
        REJECT(check, member->role == ROLE_OPERATOR, OPERATOR_IN_STATIC_CLASS);
        REJECT(check, is_indexer(member), INDEXER_IN_STATIC_CLASS);
        REJECT(check, member_has(member, MODIFIER_PROTECTED), PROTECTED_IN_STATIC_CLASS);
        REJECT_TYPE(check, !member_is_static(member), INSTANCE_MEMBER_IN_STATIC_CLASS, owner);
    }
    REJECT(check, member->role == ROLE_DESTRUCTOR && owner->kind != TYPE_CLASS, DESTRUCTOR_OUTSIDE_CLASS);
    REJECT(check,
           owner->kind == TYPE_STRUCT && member_has(member, MODIFIER_PROTECTED) &&
               !member_has(member, MODIFIER_OVERRIDE),
           PROTECTED_IN_STRUCT);
    REJECT(check, member->name == owner->definition->name && !member->links->interface, NAMED_LIKE_ITS_TYPE);
    REJECT(check, type_has(owner, MODIFIER_RECORD) && name_is(member->name, "Clone") && !member->links->interface,
           RECORD_MEMBER_NAMED_CLONE);
    REJECT_TYPE(check, member_has(member, MODIFIER_PARTIAL) && !type_has(owner, MODIFIER_PARTIAL),
                PARTIAL_MEMBER_IN_WHOLE_TYPE, owner);
}

static void check_required(Check *check, Member *setter) {
    Member *member = check->member;
    if (!member_has(member, MODIFIER_REQUIRED)) return;
    REJECT(check, !setter || (setter->kind == MEMBER_FIELD && member_has(setter, MODIFIER_READONLY)),
           REQUIRED_NOT_SETTABLE);
    if (!setter) return;
    TypeDefinition *owner = member->owner->definition;
    bool is_visible = member_has(setter, MODIFIER_PUBLIC);
    for (TypeDefinition *type = owner; type && member_has(setter, MODIFIER_INTERNAL); type = type->outer)
        is_visible |= !definition_has(type, MODIFIER_PUBLIC | MODIFIER_PROTECTED);
    REJECT_TYPE(check, !is_visible, REQUIRED_LESS_VISIBLE, member->owner);
}

// The collector relies on these: nothing that points into a frame, or into the middle of an object, is on the heap.
static void check_storage(Check *check) {
    Member *field = check->member;
    bool is_on_stack = type_is_ref_struct(field->owner) && !member_is_static(field);
    REJECT(check, field->ref && !is_on_stack, REF_FIELD_OUTSIDE_REF_STRUCT);
    REJECT_TYPE(check, field->ref && type_is_ref_struct(field->type), REF_FIELD_TO_REF_STRUCT, field->type);
    REJECT_TYPE(check, !is_on_stack && type_is_ref_struct(field->type), FIELD_OF_REF_STRUCT, field->type);
}

static bool is_read_atomically(Type *type) {
    Type *plain = type_enum_underlying(type);
    return type_is_reference(type) || (plain->known >= KNOWN_BOOL && plain->known <= KNOWN_NUINT) ||
           type_is(plain, KNOWN_FLOAT);
}

static void check_field(Check *check) {
    Member *field = check->member;
    Type *type = field->type;
    check_storage(check);
    REJECT(check, member_has(field, MODIFIER_ABSTRACT), FIELD_IS_ABSTRACT);
    REJECT(check, type_is(type, KNOWN_VOID), FIELD_IS_VOID);
    REJECT_TYPE(check, type_has(type, MODIFIER_STATIC), FIELD_OF_STATIC_TYPE, type);
    if (!member_is_static(field)) {
        REJECT(check, field->owner->kind == TYPE_INTERFACE, FIELD_IN_INTERFACE);
        REJECT(check, type_has(field->owner, MODIFIER_READONLY) && !member_has(field, MODIFIER_READONLY),
               FIELD_NOT_READONLY);
    }
    if (member_has(field, MODIFIER_VOLATILE)) {
        REJECT(check, member_has(field, MODIFIER_READONLY), VOLATILE_ALSO_READONLY);
        REJECT_TYPE(check, !is_read_atomically(type), VOLATILE_TYPE_INVALID, type);
    }
    if (member_has(field, MODIFIER_CONST)) // The binder checks its type and its value.
        REJECT(check, field->links->declaration->modifiers & MODIFIER_STATIC, CONSTANT_MARKED_STATIC);
    check_required(check, field);
}

static void check_body(Check *check) {
    Member *method = check->member;
    bool has_body = method->syntax->as.function.body != NULL;
    REJECT(check, has_body && member_has(method, MODIFIER_ABSTRACT), ABSTRACT_HAS_BODY);
    if (has_body || method->is_automatic) return;
    REJECT(check, member_has(method, MODIFIER_ASYNC), ASYNC_WITHOUT_BODY);
    if (member_has(method, MODIFIER_ABSTRACT | MODIFIER_EXTERN | MODIFIER_PARTIAL)) return;
    REJECT(check, method->role == ROLE_LOCAL_FUNCTION, LOCAL_FUNCTION_BODY_MISSING);
    REJECT(check, true, BODY_MISSING);
}

// A partial method that is still marked so has only one of its halves.
static void check_lone_half(Check *check) {
    Member *method = check->member;
    REJECT(check, method->syntax->as.function.body != NULL, PARTIAL_METHOD_UNDEFINED);
    REJECT(check, method->syntax->modifiers & ACCESS_MODIFIERS, PARTIAL_METHOD_UNIMPLEMENTED);
    REJECT(check, !type_is(method->type, KNOWN_VOID), PARTIAL_METHOD_NEEDS_ACCESS);
    VECTOR_EACH (parameter, method->parameters) REJECT(check, parameter.ref == REF_OUT, PARTIAL_METHOD_HAS_OUT);
}

static void check_constructor(Check *check) {
    Member *constructor = check->member;
    const Syntax *syntax = constructor->syntax, *initializer = syntax->as.function.initializer;
    if (member_is_static(constructor)) {
        REJECT(check, syntax->modifiers & ACCESS_MODIFIERS, STATIC_CONSTRUCTOR_HAS_ACCESS);
        REJECT(check, constructor->parameters.count > 0, STATIC_CONSTRUCTOR_HAS_PARAMETERS);
        REJECT(check, initializer != NULL, STATIC_CONSTRUCTOR_CHAINS);
        return;
    }
    Type *owner = constructor->owner;
    bool calls_this = initializer && initializer->as.invocation.target->kind == SYNTAX_THIS;
    REJECT(check, owner->kind == TYPE_INTERFACE, CONSTRUCTOR_IN_INTERFACE);
    REJECT(check,
           owner->kind == TYPE_STRUCT && !constructor->parameters.count && !member_has(constructor, MODIFIER_PUBLIC),
           STRUCT_CONSTRUCTOR_NOT_PUBLIC);
    REJECT(check, type_primary_constructor(owner) && !calls_this && !member_is_copy_constructor(constructor),
           PRIMARY_CONSTRUCTOR_SKIPPED);
}

static void check_method(Check *check) {
    Member *method = check->member;
    check_type_parameters(method->owner->symbols, method->syntax, false);
    check_body(check);
    if (member_has(method, MODIFIER_PARTIAL)) check_lone_half(check);
    if (method->role == ROLE_OPERATOR) check_operator(check);
    if (method->syntax->kind == SYNTAX_CONSTRUCTOR) check_constructor(check);
}

// Each accessibility lets in some of these; a narrower one lets in only part of what a wider one does.
static unsigned audience(Modifiers modifiers) {
    enum { LOCAL_HEIRS = 1, FOREIGN_HEIRS = 2, NEIGHBOURS = 4, STRANGERS = 8 };
    if (modifiers & MODIFIER_PUBLIC) return LOCAL_HEIRS | FOREIGN_HEIRS | NEIGHBOURS | STRANGERS;
    if (modifiers & MODIFIER_PRIVATE) return modifiers & MODIFIER_PROTECTED ? LOCAL_HEIRS : 0;
    return LOCAL_HEIRS | (modifiers & MODIFIER_PROTECTED ? FOREIGN_HEIRS : 0) |
           (modifiers & MODIFIER_INTERNAL ? NEIGHBOURS : 0);
}

static bool has_own_access(const Member *accessor) {
    return accessor && accessor->syntax && accessor->syntax->modifiers & ACCESS_MODIFIERS;
}

static void check_accessor(Member *accessor) {
    if (!accessor->syntax) return;
    Member *property = accessor->links->property;
    Modifiers allowed = (property->links->interface ? 0 : ACCESS_MODIFIERS) |
                        (accessor->owner->kind == TYPE_STRUCT ? MODIFIER_READONLY : 0);
    Check check = {accessor, accessor->span,
                   !check_modifiers(accessor->owner->symbols, accessor->syntax->modifiers, allowed, accessor->span)};
    REJECT(&check, accessor != property->links->getter && accessor != property->links->setter, ACCESSOR_REPEATED);
    REJECT(&check, property->kind == MEMBER_EVENT && !accessor->syntax->as.function.body, EVENT_ACCESSOR_WITHOUT_BODY);
    REJECT(&check, accessor->is_init_only && member_is_static(accessor), INIT_ON_STATIC);
    REJECT(&check, property->ref && accessor == property->links->setter, REF_PROPERTY_HAS_SETTER);
    if (has_own_access(accessor)) {
        unsigned own = audience(accessor->modifiers), whole = audience(property->modifiers);
        REJECT(&check, own == whole || own & ~whole, ACCESSOR_NOT_RESTRICTED);
        REJECT(&check, !own && member_has(accessor, MODIFIER_ABSTRACT), ABSTRACT_ACCESSOR_PRIVATE);
    }
    check_body(&check);
}

static void check_property(Check *check) {
    Member *property = check->member, *getter = property->links->getter, *setter = property->links->setter;
    const Syntax *syntax = property->syntax;
    REJECT(check, type_is(property->type, KNOWN_VOID), PROPERTY_IS_VOID);
    REJECT(check, !getter && !setter, PROPERTY_WITHOUT_ACCESSORS);
    REJECT(check, is_indexer(property) && !property->parameters.count, INDEXER_WITHOUT_PARAMETERS);
    REJECT(check, has_own_access(getter) && has_own_access(setter), BOTH_ACCESSORS_RESTRICTED);
    REJECT(check,
           (has_own_access(getter) || has_own_access(setter)) && !(getter && setter) &&
               !member_has(property, MODIFIER_OVERRIDE),
           ONLY_ACCESSOR_RESTRICTED);
    if (member_has(property, MODIFIER_PARTIAL)) {
        REJECT(check, declaration_has_body(syntax), PARTIAL_PROPERTY_UNDEFINED);
        REJECT(check, true, PARTIAL_PROPERTY_UNIMPLEMENTED);
    }
    if (property->links->backing_field) {
        bool sets_field = setter && setter->is_automatic && !setter->is_init_only && !member_is_static(property);
        REJECT(check, !getter && setter && setter->is_automatic, AUTOMATIC_PROPERTY_WITHOUT_GETTER);
        REJECT(check, property->ref != REF_NONE, AUTOMATIC_PROPERTY_RETURNS_REF);
        REJECT(check, sets_field && type_has(property->owner, MODIFIER_READONLY), AUTOMATIC_PROPERTY_NOT_READONLY);
        REJECT(check, sets_field && member_has(property, MODIFIER_READONLY), READONLY_PROPERTY_HAS_SETTER);
        check_storage(check);
    } else if (syntax->as.property.initializer) {
        REJECT(check, property->owner->kind == TYPE_INTERFACE, INITIALIZER_IN_INTERFACE);
        REJECT(check, true, INITIALIZER_WITHOUT_STORAGE);
    }
    check_required(check, setter);
}

static void check_event(Check *check) {
    Member *event = check->member;
    bool has_initializer = event->syntax->kind == SYNTAX_DECLARATOR && event->syntax->as.declarator.value;
    REJECT_TYPE(check, event->type->kind != TYPE_DELEGATE, EVENT_NOT_DELEGATE, event->type);
    REJECT(check, !event->links->getter || !event->links->setter, EVENT_ACCESSOR_MISSING);
    REJECT(check, has_initializer && !event->links->backing_field, EVENT_INITIALIZER_WITHOUT_STORAGE);
}

static void check_primary_constructor(Check *check) {
    Member *constructor = check->member;
    REJECT(check, type_has(constructor->owner, MODIFIER_STATIC), CONSTRUCTOR_IN_STATIC_CLASS);
    REJECT(check, constructor->owner->kind == TYPE_INTERFACE, CONSTRUCTOR_IN_INTERFACE);
    VECTOR_EACH (parameter, constructor->parameters) {
        Member *field = type_captured_parameter(constructor->owner, parameter.name);
        if (!field) continue;
        Check capture = {constructor, field->span, false};
        REJECT(&capture, parameter.ref != REF_NONE, CAPTURED_PARAMETER_IS_REF);
        REJECT_TYPE(&capture, type_is_ref_struct(parameter.type), CAPTURED_PARAMETER_IS_REF_STRUCT, parameter.type);
    }
}

// What must be right before anything else about a written member means much. False if it reported.
static bool check_form(Member *member) {
    Symbols *symbols = member->owner->symbols;
    const Syntax *declaration = member->links->declaration;
    Name type_name = member->owner->definition->name;
    if (declaration->kind == SYNTAX_CONSTRUCTOR && declaration->name != type_name)
        REPORT(symbols, member->span, RESULT_TYPE_MISSING, declaration->name);
    else if (declaration->kind == SYNTAX_DESTRUCTOR && declaration->name != type_name)
        REPORT(symbols, member->span, DESTRUCTOR_MISNAMED, type_name);
    else if (declaration->modifiers & MODIFIER_EXTERN && !member->scope->is_library)
        REPORT(symbols, member->span, NOT_SUPPORTED, "calling native code through 'extern'");
    else
        return check_modifiers(symbols, declaration->modifiers, allowed_modifiers(member), member->span);
    return false;
}

void check_member(Member *member) {
    Check check = {member, member->span, false};
    if (member->links->property) {
        if (member->kind == MEMBER_METHOD) check_accessor(member);
        return;
    }
    if (!member->links->declaration) {
        if (member_is_primary_constructor(member)) check_primary_constructor(&check);
        if (member->kind == MEMBER_METHOD) check_signature(&check);
        return;
    }
    if (!check_form(member)) return;
    if (member->role != ROLE_LOCAL_FUNCTION) check_placement(&check);
    if (member->kind != MEMBER_FIELD) check_virtuality(&check);
    switch (member->kind) {
    case MEMBER_FIELD: check_field(&check); break;
    case MEMBER_METHOD: check_method(&check); break;
    case MEMBER_PROPERTY: check_property(&check); break;
    case MEMBER_EVENT: check_event(&check); break;
    }
    check_signature(&check);
    if (member->links->interface)
        check_explicit_implementation(&check);
    else if (!check.has_failed && member->role == ROLE_ORDINARY)
        check_override(member);
}

// `written` stands in for `expected`, which the record's other members call.
void check_record_member(Member *written, Member *expected) {
    Check check = {written, written->span, false};
    Modifiers access = expected->modifiers & ACCESS_MODIFIERS;
    if (written->role == ROLE_ACCESSOR) return;
    if (written->role == ROLE_CONSTRUCTOR) {
        REJECT(&check, access == MODIFIER_PROTECTED && !member_has(written, MODIFIER_PUBLIC | MODIFIER_PROTECTED),
               COPY_CONSTRUCTOR_HIDDEN);
        return;
    }
    if (member_has(expected, MODIFIER_OVERRIDE)) {
        REJECT(&check, !member_has(written, MODIFIER_OVERRIDE), RECORD_MEMBER_NOT_OVERRIDE);
        return;
    }
    if ((written->modifiers & ACCESS_MODIFIERS) != access) {
        REJECT(&check, access == MODIFIER_PUBLIC, RECORD_MEMBER_NOT_PUBLIC);
        REJECT(&check, access == MODIFIER_PROTECTED, RECORD_MEMBER_NOT_PROTECTED);
        REJECT(&check, true, RECORD_MEMBER_NOT_PRIVATE);
    }
    REJECT_TYPE(&check, !type_same(written->type, expected->type), RECORD_MEMBER_RESULT, expected->type);
    REJECT(&check, member_is_static(written), RECORD_MEMBER_IS_STATIC);
    REJECT(&check, member_is_virtual(expected) && !member_is_virtual(written), RECORD_MEMBER_NOT_VIRTUAL);
}
