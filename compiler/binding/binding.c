// The binder's entry points: methods, and the constants in declarations.
#include "compiler/binding/binder.h"
#include "grammar/packing.h"

static bool is_constructor(const Member *method) {
    return method->role == ROLE_CONSTRUCTOR || method->role == ROLE_STATIC_CONSTRUCTOR;
}

bool binding_has_body(Member *method) {
    return method->kind == MEMBER_METHOD && !member_has(method, MODIFIER_EXTERN) &&
           (is_constructor(method) || member_body(method));
}

BoundFunction *binding_bind_method(Member *definition) {
    Symbols *symbols = definition->owner->symbols;
    int earlier_errors = symbols->diagnostics->errors.count;
    BoundFunction *function = build_function(symbols->arena, definition, NULL);
    Binder binder = binder_for(definition, definition->scope, function);
    Bound *statements = build_list(binder.build);
    if (is_constructor(definition)) bind_constructor_prologue(&binder, statements);
    const Syntax *body = member_body(definition);
    if (body && body->kind == SYNTAX_PACKED)
        body = syntax_unpack(symbols->names, source_at(symbols->sources, body->span.start), body->packed);
    if (body) build_append(binder.build, statements, bind_function_body(&binder, body));
    function->body = binder_block(&binder, statements);
    check_hoistable(&binder);
    function->has_errors = symbols->diagnostics->errors.count > earlier_errors;
    return function;
}

// ---- Constants ----

static int compare_places(const void *wanted, const void *item) {
    uint32_t a = ((const Member *)wanted)->span.start, b = (*(Member *const *)item)->span.start;
    return (a > b) - (a < b);
}

// A member without a value is one more than the one before. The whole run of such members is counted off at once.
static void count_enum_members(Binder *binder, Member *wanted) {
    MemberList members = type_fields(wanted->owner->definition->type);
    Member **found = bsearch(wanted, members.items, (size_t)members.count, sizeof(Member *), compare_places);
    int first = (int)(found - members.items);
    while (first > 0 && !member_initializer(members.items[first - 1])) first--;
    const Bound *previous = first ? binding_constant_value(members.items[first - 1]) : NULL;
    for (int i = first; i < members.count && !member_initializer(members.items[i]); i++) {
        Member *member = members.items[i];
        __int128 value = previous && !is_error(previous) ? constant_integer(previous) + 1 : 0;
        if (constant_fits(value, type_enum_underlying(member->type)))
            member->constant_value = build_integer(binder->build, member->type, (int64_t)value);
        else
            member->constant_value = FAIL_AT(binder, member->span, ENUM_VALUE_TOO_LARGE, member->name);
        previous = member->constant_value;
    }
}

static const Bound *evaluate_constant(Member *field) {
    Binder binder = binder_for(field, field->scope, NULL);
    binder.build->span = field->span;
    if (field->is_being_evaluated) return FAIL_AT(&binder, field->span, CONSTANT_IS_CIRCULAR, member_display(field));
    bool is_enum_member = field->owner->kind == TYPE_ENUM;
    if (is_enum_member && !member_initializer(field)) {
        count_enum_members(&binder, field);
        return field->constant_value;
    }
    Type *type = is_enum_member ? type_enum_underlying(field->type) : field->type;
    field->is_being_evaluated = true;
    Bound *value = bind_constant_initializer(&binder, field->name, field->span, member_initializer(field), type);
    field->is_being_evaluated = false;
    return is_enum_member ? cast(&binder, require_folded(&binder, value), field->type) : value;
}

const Bound *binding_constant_value(Member *field) {
    field = field->definition;
    if (!field->constant_value) field->constant_value = evaluate_constant(field);
    return field->constant_value;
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
        if (member->is_synthesised || !(member->attributes || member->parameters.count)) continue;
        Binder binder = attribute_binder(member, member->scope);
        check_parameters(&binder, member);
    }
}
