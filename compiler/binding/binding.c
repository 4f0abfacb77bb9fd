// The binder's entry points: methods, and the constants and attributes in declarations.
#include "compiler/binding/binder.h"

static bool is_constructor(const Member *method) {
    return method->role == ROLE_CONSTRUCTOR || method->role == ROLE_STATIC_CONSTRUCTOR;
}

static const Syntax *body_of(const Member *method) {
    const Syntax *syntax = method->syntax;
    return syntax && syntax->kind >= SYNTAX_METHOD && syntax->kind <= SYNTAX_ACCESSOR ? syntax->as.function.body : NULL;
}

bool binding_has_body(Member *method) {
    return method->kind == MEMBER_METHOD && !member_has(method, MODIFIER_EXTERN) &&
           (is_constructor(method) || body_of(method));
}

BoundFunction *binding_bind_method(Member *definition) {
    Symbols *symbols = definition->owner->symbols;
    int earlier_errors = symbols->diagnostics->errors.count;
    BoundFunction *function = build_function(symbols->arena, definition, NULL);
    Binder binder = binder_for(definition, definition->scope, function);
    Bound *statements = build_list(binder.build);
    if (is_constructor(definition)) bind_constructor_prologue(&binder, statements);
    if (body_of(definition)) build_append(binder.build, statements, bind_function_body(&binder, body_of(definition)));
    function->body = binder_block(&binder, statements);
    if (!definition->scope->is_library) check_parameters(&binder, definition);
    function->has_errors = symbols->diagnostics->errors.count > earlier_errors;
    return function;
}

// ---- Constants ----

// A member without a value is one more than the one before. The whole run of such members is counted off at once.
static void count_enum_members(Binder *binder, Member *wanted) {
    MemberList members = type_fields(wanted->owner);
    int first = 0;
    while (members.items[first] != wanted) first++;
    while (first > 0 && !member_initializer(members.items[first - 1])) first--;
    const Bound *previous = first ? binding_constant_value(members.items[first - 1]) : NULL;
    for (int i = first; i < members.count && !member_initializer(members.items[i]); i++) {
        Member *member = members.items[i];
        __int128 value = previous && !is_error(previous) ? constant_integer(previous) + 1 : 0;
        bool fits = constant_fits(value, type_enum_underlying(member->type));
        previous = member->constant_value =
            fits ? build_integer(binder->build, member->type, (int64_t)value)
                 : binder_error(binder, member->span, ERROR_ENUM_VALUE_TOO_LARGE, member->name);
    }
}

static const Bound *evaluate_constant(Member *field) {
    Binder binder = binder_for(field, field->scope, NULL);
    binder.build->span = field->span;
    if (field->is_being_evaluated)
        return binder_error(&binder, field->span, ERROR_CONSTANT_IS_CIRCULAR, member_display(field));
    if (field->owner->kind == TYPE_ENUM && !member_initializer(field)) {
        count_enum_members(&binder, field);
        return field->constant_value;
    }
    field->is_being_evaluated = true;
    Bound *value =
        bind_constant_initializer(&binder, field->name, field->span, member_initializer(field),
                                  field->owner->kind == TYPE_ENUM ? type_enum_underlying(field->type) : field->type);
    field->is_being_evaluated = false;
    return cast(&binder, value, field->type);
}

const Bound *binding_constant_value(Member *field) {
    field = field->definition;
    if (!field->constant_value) field->constant_value = evaluate_constant(field);
    return field->constant_value;
}

// ---- Attributes ----

static const Syntax *find_argument(const Syntax *attribute, const char *name, int position) {
    const Syntax *found = NULL;
    SYNTAX_EACH (argument, attribute->as.attribute.arguments)
        if (argument->name ? name && name_is(argument->name, name) : argument_index == position)
            found = argument->as.argument.value;
    return found;
}

// The parameters of a method are in scope in its attributes, for `nameof`.
static Binder attribute_binder(Member *member, const Scope *scope) {
    bool has_parameters = member && member->kind == MEMBER_METHOD;
    return binder_for(member, scope, has_parameters ? build_function(scope->symbols->arena, member, NULL) : NULL);
}

static const Bound *constant_argument(Binder binder, const Syntax *argument) {
    binder = binder_quiet(&binder);
    Bound *value = argument ? bind_value(&binder, argument) : NULL;
    return value && value->kind == BOUND_CONSTANT && !value->constant->is_null ? value : NULL;
}

const Constant *binding_attribute_argument(const Scope *scope, const Syntax *attribute, const char *name,
                                           int position) {
    const Bound *value = constant_argument(attribute_binder(NULL, scope), find_argument(attribute, name, position));
    return value ? value->constant : NULL;
}

const char *attribute_text(Member *method, const Syntax *attribute) {
    const Bound *value =
        constant_argument(attribute_binder(method->definition, method->scope), find_argument(attribute, NULL, 0));
    return value && type_is(value->type, KNOWN_STRING)
               ? text_to_utf8(method->owner->symbols->arena, value->constant->text, NULL)
               : NULL;
}

// `[Name]` means the class `NameAttribute` if there is one.
static Type *attribute_class(Binder *binder, const Syntax *name) {
    if (name->kind != SYNTAX_NAME && name->kind != SYNTAX_MEMBER) return binder_type(binder, name);
    Syntax *suffixed = syntax_new(binder->arena, name->kind, name->span);
    suffixed->modifiers = name->modifiers;
    suffixed->name = binder_name(binder, arena_format(binder->arena, "%sAttribute", name->name));
    suffixed->name_span = name->name_span;
    SyntaxChildren children = syntax_children(name);
    VECTOR_EACH (child, children) suffixed->as.children[child_index] = child;
    Binder quiet = binder_quiet(binder);
    Type *type = binder_type(&quiet, suffixed);
    if (type->kind != TYPE_ERROR) return type;
    return binder_type(binder, binder_type(&quiet, name)->kind == TYPE_ERROR ? suffixed : name);
}

void check_attributes(Binder *binder, const Syntax *attributes) {
    SYNTAX_EACH (attribute, attributes) {
        Type *type = attribute_class(binder, attribute->as.attribute.type);
        if (type->kind == TYPE_ERROR) continue;
        if (!type_derives_from(type, known(binder, KNOWN_ATTRIBUTE)))
            binder_error(binder, attribute->span, ERROR_NOT_AN_ATTRIBUTE, type_display(type));
        SYNTAX_EACH (argument, attribute->as.attribute.arguments) bind_operand(binder, argument->as.argument.value);
    }
}

void binding_check_type(TypeDefinition *definition) {
    TypePartList parts = type_parts(definition->type);
    VECTOR_EACH (part, parts) {
        Binder binder = attribute_binder(NULL, part.scope);
        check_attributes(&binder, part.syntax->as.type.attributes);
    }
    MemberList members = type_members(definition->type);
    VECTOR_EACH (member, members) {
        if (member_has(member, MODIFIER_CONST)) binding_constant_value(member);
        if (member->is_synthesised || binding_has_body(member) || !(member->attributes || member->parameters.count))
            continue;
        Binder binder = attribute_binder(member, member->scope);
        check_parameters(&binder, member);
    }
}
