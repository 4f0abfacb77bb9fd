// Variables: which expressions may be assigned or referred to, and the ones that expressions declare.
#include "compiler/binding/binder.h"

static bool is_this(const Bound *node) {
    if (node && is_base_access(node)) node = node->as.convert.operand;
    return node && node->kind == BOUND_LOCAL && node->local->kind == LOCAL_THIS;
}

// Whether the code being bound is what sets up this member: its type's constructor, working on its own instance.
static bool is_initializing(Binder *binder, const Member *member, const Bound *receiver) {
    const Member *method = binder_method(binder);
    if (!method || member->owner->definition != method->owner->definition) return false;
    if (member_is_static(member)) return method->role == ROLE_STATIC_CONSTRUCTOR;
    return (method->role == ROLE_CONSTRUCTOR || method->is_init_only) && is_this(receiver);
}

// The part of a variable that makes it readonly, or NULL if none does.
static const Bound *read_only_part(Binder *binder, const Bound *node) {
    switch (node->kind) {
    case BOUND_LOCAL: {
        const Member *method = node->local->function->method;
        if (node->local->kind != LOCAL_THIS) return node->local->ref == REF_READONLY ? node : NULL;
        bool is_setup = method->role == ROLE_CONSTRUCTOR || method->is_init_only;
        return type_is_value(node->type) && member_has(method, MODIFIER_READONLY) && !is_setup ? node : NULL;
    }
    case BOUND_FIELD: {
        const Bound *receiver = node->as.field.receiver;
        if (node->member->ref) return node->member->ref == REF_READONLY ? node : NULL;
        if (member_has(node->member, MODIFIER_READONLY) && !is_initializing(binder, node->member, receiver))
            return node;
        return receiver && type_is_value(receiver->type) ? read_only_part(binder, receiver) : NULL;
    }
    case BOUND_CALL: return node->member->ref == REF_READONLY ? node : NULL;
    case BOUND_SEQUENCE: return read_only_part(binder, node->as.sequence.value);
    case BOUND_REF: return read_only_part(binder, node->as.ref.variable);
    case BOUND_CONDITIONAL: {
        const Bound *part = bound_is_variable(node) ? read_only_part(binder, node->as.conditional.then) : NULL;
        return part || !bound_is_variable(node) ? part : read_only_part(binder, node->as.conditional.otherwise);
    }
    default: return NULL;
    }
}

bool variable_is_read_only(Binder *binder, const Bound *node) { return read_only_part(binder, node) != NULL; }

typedef struct {
    DiagnosticKind assigned, passed, returned;
} Refusals;

#define REFUSALS(what) ((Refusals){ERROR_##what##_ASSIGNED, ERROR_##what##_PASSED, ERROR_##what##_RETURNED})

static Refusals refusals_for(const Bound *part, bool is_whole) {
    if (is_this(part)) return (Refusals){ERROR_THIS_ASSIGNED, ERROR_THIS_PASSED, ERROR_THIS_PASSED};
    if (part->kind != BOUND_FIELD || part->member->ref)
        return is_whole ? REFUSALS(READONLY_REF) : REFUSALS(READONLY_REF_PART);
    if (member_is_static(part->member)) return is_whole ? REFUSALS(READONLY_STATIC) : REFUSALS(READONLY_STATIC_PART);
    return is_whole ? REFUSALS(READONLY_FIELD) : REFUSALS(READONLY_FIELD_PART);
}

static Bound *report_read_only(Binder *binder, const Bound *node, const Bound *part, VariableUse use) {
    Refusals refusals = refusals_for(part, part == node);
    DiagnosticKind kind = use == USE_REF ? refusals.passed : refusals.assigned;
    if (use == USE_RETURN) kind = refusals.returned;
    return binder_error(binder, node->span, kind, part->kind == BOUND_FIELD ? member_display(part->member) : "");
}

// The outermost struct that holds this variable in its fields, or else the variable itself.
static const Bound *storage_of(const Bound *node) {
    while (node->kind == BOUND_FIELD && !node->member->ref && node->as.field.receiver &&
           type_is_value(node->as.field.receiver->type))
        node = node->as.field.receiver;
    return node;
}

// What the binder keeps in a temporary is still a mere value to the program.
static bool is_storage(const Bound *node) {
    const Bound *storage = storage_of(node);
    if (storage->kind == BOUND_SEQUENCE)
        return storage->as.sequence.value->kind != BOUND_LOCAL && is_storage(storage->as.sequence.value);
    return bound_is_variable(storage);
}

static Bound *report_value(Binder *binder, const Bound *node, const Bound *storage, VariableUse use) {
    bool protects = storage->kind == BOUND_COPY && use != USE_READ_ONLY_REF &&
                    variable_is_read_only(binder, storage->as.copy.variable);
    if (protects) return require_variable(binder, storage->as.copy.variable, use);
    if (storage != node && (storage->kind == BOUND_CALL || storage->kind == BOUND_PROPERTY))
        return FAIL_AT(binder, storage->span, RETURNED_STRUCT_MODIFIED, member_display(storage->member));
    if (storage != node && storage->kind == BOUND_CONVERT)
        return FAIL_AT(binder, storage->span, UNBOXED_STRUCT_MODIFIED);
    static const DiagnosticKind errors[] = {[USE_ASSIGN] = ERROR_NOT_ASSIGNABLE,
                                            [USE_INCREMENT] = ERROR_NOT_INCREMENTABLE,
                                            [USE_REF] = ERROR_NOT_A_VARIABLE,
                                            [USE_READ_ONLY_REF] = ERROR_NOT_REFERABLE,
                                            [USE_RETURN] = ERROR_NOT_REFERABLE};
    return binder_error(binder, node->span, errors[use]);
}

// Checks that the storage can be changed, as the whole of `node` or as the struct that holds it.
static Bound *require_mutable(Binder *binder, Bound *node, const Bound *variable, VariableUse use) {
    const Bound *storage = storage_of(variable);
    if (!is_storage(storage)) return report_value(binder, node, storage, use);
    if (use == USE_READ_ONLY_REF) return node;
    bool is_ref = use == USE_REF || use == USE_RETURN;
    if (is_this(node) && !type_is_value(node->type)) return report_read_only(binder, node, node, use);
    if (storage->kind == BOUND_LOCAL && (storage->local->modifiers & MODIFIER_READONLY) && !storage->local->ref) {
        if (storage->local->kind == LOCAL_PARAMETER)
            return FAIL_AT(binder, node->span, RANGE_VARIABLE_ASSIGNED, storage->local->name);
        static const DiagnosticKind errors[2][2] = {{ERROR_FIXED_LOCAL_ASSIGNED, ERROR_FIXED_LOCAL_PASSED},
                                                    {ERROR_FIXED_LOCAL_PART_ASSIGNED, ERROR_FIXED_LOCAL_PART_PASSED}};
        return binder_error(binder, node->span, errors[storage != node][is_ref], storage->local->name);
    }
    const Bound *part = read_only_part(binder, variable);
    return part ? report_read_only(binder, node, part, use) : node;
}

// Repointing a ref field changes the struct that holds it, whatever may be done to the variable that it refers to.
Bound *require_repointable(Binder *binder, Bound *node) {
    bool is_local = node->kind == BOUND_LOCAL && node->local->kind != LOCAL_THIS && node->local->ref;
    if (is_local && (node->local->modifiers & MODIFIER_READONLY))
        return FAIL_AT(binder, node->span, FIXED_LOCAL_ASSIGNED, node->local->name);
    if (is_local || is_error(node)) return node;
    if (node->kind != BOUND_FIELD || !node->member->ref) return FAIL_AT(binder, node->span, NOT_A_REF_VARIABLE);
    Bound *holder = node->as.field.receiver;
    if (member_has(node->member, MODIFIER_READONLY) && !is_initializing(binder, node->member, holder))
        return FAIL_AT(binder, node->span, READONLY_FIELD_ASSIGNED, member_display(node->member));
    return require_mutable(binder, node, holder, USE_ASSIGN);
}

// An object initialiser works on a temporary, which nothing else can name.
static bool may_call_init(Binder *binder, const Bound *receiver) {
    const Member *method = binder_method(binder);
    if (receiver && receiver == binder->initialized) return true;
    return is_this(receiver) && method && (method->role == ROLE_CONSTRUCTOR || method->is_init_only);
}

static Bound *require_setter(Binder *binder, Bound *node, VariableUse use) {
    Member *property = node->member;
    Member *setter = member_setter(property);
    Bound *receiver = node->as.property.receiver;
    if (use == USE_REF || use == USE_READ_ONLY_REF)
        return binder_error(binder, node->span, use == USE_REF ? ERROR_PROPERTY_PASSED : ERROR_NOT_REFERABLE);
    if (!setter) {
        Member *field = member_backing_field(property);
        if (receiver && receiver->kind == BOUND_COPY) receiver = receiver->as.copy.variable;
        if (field && is_initializing(binder, property, receiver)) return build_field(binder->build, receiver, field);
        return FAIL_AT(binder, node->span, NO_SETTER, member_display(property));
    }
    Binder through = binder_through(binder, receiver);
    if (!binder_can_access(&through, setter, receiver ? receiver->type : NULL))
        return FAIL_AT(binder, node->span, SETTER_INACCESSIBLE, member_display(property));
    if (setter->is_init_only && !may_call_init(binder, receiver))
        return FAIL_AT(binder, node->span, INIT_ONLY_ASSIGNED, member_display(property));
    bool changes_struct = receiver && receiver->kind != BOUND_TYPE && type_is_value(receiver->type) &&
                          !member_has(setter, MODIFIER_READONLY);
    return changes_struct ? require_mutable(binder, node, receiver, use) : node;
}

Bound *require_variable(Binder *binder, Bound *node, VariableUse use) {
    if (node->kind == BOUND_PROPERTY) return require_setter(binder, node, use);
    if (node->kind == BOUND_SEQUENCE && node->as.sequence.value->kind == BOUND_PROPERTY) {
        Bound *property = require_setter(binder, node->as.sequence.value, use);
        return is_error(property) ? property : node;
    }
    if (node->kind == BOUND_METHOD_GROUP)
        return FAIL_AT(binder, node->span, METHOD_GROUP_ASSIGNED, node->pending->name);
    node = require_value(binder, node);
    return is_error(node) ? node : require_mutable(binder, node, node, use);
}

Bound *reference_to(Binder *binder, Bound *variable, Type *type, RefKind ref) {
    variable = require_variable(binder, variable, ref == REF_READONLY ? USE_READ_ONLY_REF : USE_REF);
    if (is_error(variable) || (type && type->kind == TYPE_ERROR)) return binder_failed(binder);
    if (type && !type_same(type, variable->type))
        return FAIL_AT(binder, variable->span, REFERENCE_OF_OTHER_TYPE, type_display(type));
    return argument_pass(binder, variable, &(Parameter){.type = variable->type, .ref = ref});
}

Bound *bind_reference(Binder *binder, const Syntax *syntax, Type *type, RefKind ref) {
    return reference_to(binder, bind_any(binder, syntax), type, ref);
}

// The designation is a DESIGNATION, or the NAME of a discard.
Bound *bind_declaration(Binder *binder, const Syntax *type, const Syntax *designation) {
    if (!name_is(designation->name, "_")) binder_reserve(binder, designation->name, designation->span);
    Bound *declaration =
        binder_pending(binder, PENDING_DECLARATION, designation, type ? variable_type(binder, type) : NULL, NULL);
    declaration->span = designation->span;
    return declaration;
}

Bound *declaration_complete(Binder *binder, Bound *declaration, Type *inferred) {
    const Syntax *designation = declaration->pending->syntax;
    Type *type = declaration->type ? declaration->type : inferred;
    Local *local = name_is(designation->name, "_") ? build_local(binder->build, LOCAL_TEMPORARY, NULL, type)
                                                   : binder_declare(binder, designation->name, designation->span, type);
    Bound *variable = build_read(binder->build, local);
    variable->span = designation->span;
    return variable;
}
