// Attributes. None is ever constructed: they are checked, and the arguments of those that act are read.
#include "compiler/binding/binder.h"

static const Syntax *find_argument(const Syntax *attribute, const char *name, int position) {
    const Syntax *found = NULL;
    SYNTAX_EACH (argument, attribute->as.attribute.arguments)
        if (argument->name ? name && name_is(argument->name, name) : argument_index == position)
            found = argument->as.argument.value;
    return found;
}

// The parameters of a method are in scope in its attributes, for `nameof`.
Binder attribute_binder(Member *member, const Scope *scope) {
    bool has_parameters = member && member->kind == MEMBER_METHOD;
    return binder_for(member, scope, has_parameters ? build_function(scope->symbols->arena, member, NULL) : NULL);
}

static const Bound *constant_argument(Binder binder, const Syntax *argument) {
    binder = binder_quiet(&binder);
    binder.in_signature = true;
    Bound *value = argument ? bind_value(&binder, argument) : NULL;
    return value && value->kind == BOUND_CONSTANT && !value->constant->is_null ? value : NULL;
}

const Constant *binding_attribute_argument(const Scope *scope, const Syntax *attribute, const char *name,
                                           int position) {
    const Bound *value = constant_argument(attribute_binder(NULL, scope), find_argument(attribute, name, position));
    return value ? value->constant : NULL;
}

const char *attribute_text(const Binder *binder, Member *member, const Scope *scope, const Syntax *attribute,
                           int position) {
    if (binder->in_signature) return NULL;
    Binder home = attribute_binder(member ? member->definition : NULL, scope);
    const Bound *value = constant_argument(home, find_argument(attribute, NULL, position));
    return value && type_is(value->type, KNOWN_STRING) ? text_to_utf8(home.arena, value->constant->text, NULL) : NULL;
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

static bool is_static_value(const Bound *value) {
    if (value->kind == BOUND_CONVERT) return is_static_value(value->as.convert.operand);
    bool is_array = value->kind == BOUND_NEW_ARRAY || (value->kind == BOUND_PENDING && !is_function(value));
    return is_array || value->kind == BOUND_CONSTANT || value->kind == BOUND_TYPEOF || is_error(value);
}

// A named argument sets the property or the field of that name, if there is one.
static void check_arguments(Binder *binder, Type *type, const Syntax *attribute) {
    ArgumentList written = bind_arguments(binder, attribute->as.attribute.arguments);
    ArgumentList passed = {0};
    VECTOR_EACH (argument, written) {
        if (!is_static_value(argument.value)) FAIL_AT(binder, argument.value->span, ATTRIBUTE_ARGUMENT_NOT_CONSTANT);
        MemberList members = argument.name ? lookup_members(binder, type, argument.name, false) : (MemberList){0};
        if (members.count)
            convert(binder, argument.value, members.items[0]->type);
        else
            VECTOR_PUSH(binder->arena, &passed, argument);
    }
    call_constructor(binder, type, passed, NULL, attribute->span);
}

// These would change what a program means, so they cannot be passed over as the others are.
static bool report_unsupported(Binder *binder, const Syntax *attributes, const Syntax *attribute) {
    static const char *const names[] = {"GeneratedRegex", "InlineArray", "ModuleInitializer",
                                        "OverloadResolutionPriority", "UnsafeAccessor"};
    for (int i = 0; i < COUNT_OF(names) && !binder->scope->is_library; i++) {
        if (attribute_find(attributes, names[i]) != attribute) continue;
        FAIL_AT(binder, attribute->span, NOT_SUPPORTED, arena_format(binder->arena, "the attribute '%s'", names[i]));
        return true;
    }
    return false;
}

void check_attributes(Binder *binder, const Syntax *attributes) {
    SYNTAX_EACH (attribute, attributes) {
        if (report_unsupported(binder, attributes, attribute)) continue;
        Type *type = attribute_class(binder, attribute->as.attribute.type);
        if (type->kind == TYPE_ERROR) continue;
        if (!type_derives_from(type, known(binder, KNOWN_ATTRIBUTE)))
            FAIL_AT(binder, attribute->span, NOT_AN_ATTRIBUTE, type_display(type));
        else
            check_arguments(binder, type, attribute);
    }
}

void check_obsolete(Binder *binder, Member *member) {
    const Syntax *obsolete = member->attributes ? attribute_find(member->attributes, "Obsolete") : NULL;
    if (!obsolete || (binder->member && attribute_find(binder->member->attributes, "Obsolete"))) return;
    const char *reason = attribute_text(binder, member, member->scope, obsolete, 0);
    const Constant *is_error = reason ? binding_attribute_argument(member->scope, obsolete, "error", 1) : NULL;
    if (is_error && is_error->integer) FAIL(binder, OBSOLETE, member_display(member), reason);
}
