#include "compiler/flow/escape.h"

// A lifetime, and what to say if it turns out too short.
typedef struct {
    int lifetime;
    DiagnosticKind kind;
    const Bound *cause;
    const Bound *call; // The outermost whose result carries it.
} Limit;

// A zeroed one may go anywhere.
typedef struct {
    Limit reference, value;
} Safety;

typedef struct {
    int depth; // Of the block that declares it.
    Safety safety;
} LocalSafety;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    LocalSafety *locals; // By index.
    const Bound *body;   // Of the current function: its locals last as long as the parameters do.
    int depth;
} Escape;

static Safety visit(Escape *escape, const Bound *node);

static bool holds_references(Type *type) { return type && type_is_ref_struct(type); }
static Limit shorter(Limit first, Limit second) { return second.lifetime > first.lifetime ? second : first; }

static Safety narrower(Safety first, Safety second) {
    return (Safety){shorter(first.reference, second.reference), shorter(first.value, second.value)};
}

// A reference to something that is not a variable points to a copy in the frame.
static Safety safety_of_value(const Escape *escape, const Bound *node, Limit value) {
    return (Safety){{escape->depth, ERROR_TEMPORARY_ESCAPES, node, NULL},
                    holds_references(node->type) ? value : (Limit){0}};
}

static const char *name_of_cause(const Bound *cause) {
    while (cause->kind == BOUND_FIELD && cause->as.field.receiver) cause = cause->as.field.receiver;
    return cause->kind == BOUND_LOCAL && cause->local->name ? cause->local->name : "this";
}

// C# has numbers of its own for a local only when the reference would leave the function.
static void report_cause(Escape *escape, Limit limit, int lifetime) {
    bool is_local = limit.kind >= ERROR_REF_LOCAL_ESCAPES && limit.kind <= ERROR_LOCAL_FIELD_ESCAPES;
    DiagnosticKind kind = is_local && lifetime >= LIFETIME_FUNCTION ? ERROR_VALUE_ESCAPES : limit.kind;
    diagnostics_report(escape->diagnostics, limit.cause->span, kind, name_of_cause(limit.cause));
}

// Returns whether it lasts long enough.
static bool require(Escape *escape, Limit limit, int lifetime) {
    if (limit.lifetime <= lifetime) return true;
    report_cause(escape, limit, lifetime);
    if (limit.call)
        diagnostics_note(escape->diagnostics, "the result of '%s' may point to it", member_display(limit.call->member));
    return false;
}

// Locals.

static Safety safety_of_local(const Escape *escape, const Bound *node) {
    const Local *local = node->local;
    Safety safety = escape->locals[local->index].safety;
    if (local->kind == LOCAL_TEMPORARY) return local->ref ? safety : safety_of_value(escape, node, safety.value);
    return (Safety){{safety.reference.lifetime, safety.reference.kind, node, NULL},
                    {safety.value.lifetime, ERROR_VALUE_ESCAPES, node, NULL}};
}

// A local without `scoped` takes its lifetimes from its initialiser.
static void declare(Escape *escape, const Local *local, Safety initial) {
    LocalSafety *record = &escape->locals[local->index];
    bool is_scoped = local->modifiers & MODIFIER_SCOPED;
    if (!record->depth) record->depth = escape->depth;
    record->safety = initial;
    if (is_scoped || !local->ref) record->safety.reference.lifetime = record->depth;
    if (is_scoped && !local->ref) record->safety.value.lifetime = record->depth;
    record->safety.reference.kind = local->ref ? ERROR_REF_LOCAL_ESCAPES : ERROR_LOCAL_ESCAPES;
    if (!holds_references(local->type)) record->safety.value = (Limit){0};
}

static void declare_parameter(Escape *escape, const Local *local, Member *method, int index) {
    Lifetime reference = scoping_of_reference(method, index);
    DiagnosticKind kind = reference == LIFETIME_FUNCTION ? ERROR_SCOPED_PARAMETER_ESCAPES : ERROR_RETURN_ONLY_ESCAPES;
    if (!local->ref) kind = ERROR_PARAMETER_ESCAPES;
    if (index < 0) kind = ERROR_THIS_ESCAPES;
    Lifetime value = holds_references(local->type) ? scoping_of_value(method, index) : LIFETIME_CALLER;
    escape->locals[local->index].safety = (Safety){{.lifetime = reference, .kind = kind}, {.lifetime = value}};
}

// The binder's temporaries have no lifetime of their own: they shrink to that of whatever they are given.
static void give(Escape *escape, const Local *temporary, Safety safety) {
    LocalSafety *record = &escape->locals[temporary->index];
    record->safety = narrower(record->safety, safety);
}

// As in `out var x`, or a pattern's or a deconstruction's variable.
static bool is_declared_here(const Bound *target) {
    return target->kind == BOUND_LOCAL && target->local->kind == LOCAL_VARIABLE &&
           target->span.start <= target->local->span.start && target->local->span.end <= target->span.end;
}

// The temporary that a target is, or is a part of, as in an object initializer.
static const Local *temporary_of(const Bound *target) {
    while (target && (target->kind == BOUND_FIELD || target->kind == BOUND_PROPERTY || target->kind == BOUND_REF))
        target = bound_children(target).items[0];
    bool is_temporary = target && target->kind == BOUND_LOCAL && target->local->kind == LOCAL_TEMPORARY;
    return is_temporary && !target->local->ref && holds_references(target->type) ? target->local : NULL;
}

// Returns whether a value with that limit may be stored in the target, whose own is `room`.
static bool admit(Escape *escape, const Bound *target, Limit room, Limit value) {
    const Local *temporary = temporary_of(target);
    if (temporary)
        give(escape, temporary, (Safety){.value = value});
    else if (is_declared_here(target))
        declare(escape, target->local, (Safety){.value = value});
    else
        return value.lifetime <= room.lifetime;
    return true;
}

static void store(Escape *escape, const Bound *target, Safety place, Limit value) {
    if (holds_references(target->type) && !admit(escape, target, place.value, value))
        require(escape, value, place.value.lifetime);
}

// Fields and assignments.

static DiagnosticKind kind_for_field(DiagnosticKind kind) {
    switch (kind) {
    case ERROR_LOCAL_ESCAPES: return ERROR_LOCAL_FIELD_ESCAPES;
    case ERROR_REF_LOCAL_ESCAPES: return ERROR_REF_LOCAL_FIELD_ESCAPES;
    case ERROR_PARAMETER_ESCAPES: return ERROR_PARAMETER_FIELD_ESCAPES;
    case ERROR_SCOPED_PARAMETER_ESCAPES: return ERROR_SCOPED_PARAMETER_FIELD_ESCAPES;
    case ERROR_RETURN_ONLY_ESCAPES: return ERROR_RETURN_ONLY_FIELD_ESCAPES;
    default: return kind;
    }
}

static Safety visit_field(Escape *escape, const Bound *node) {
    const Bound *receiver = node->as.field.receiver;
    Safety whole = visit(escape, receiver);
    if (!receiver || type_is_reference(receiver->type)) return (Safety){0};
    if (!whole.reference.call) whole.reference.kind = kind_for_field(whole.reference.kind);
    return (Safety){node->member->ref ? whole.value : whole.reference,
                    holds_references(node->type) ? whole.value : (Limit){0}};
}

static void repoint(Escape *escape, const Bound *node, Safety target, Safety value) {
    const Bound *reference = node->as.assign.target;
    if (reference->kind == BOUND_FIELD && temporary_of(reference)) {
        value.reference.kind = ERROR_VALUE_ESCAPES;
        give(escape, temporary_of(reference), (Safety){.value = value.reference});
    } else if (value.reference.lifetime > target.reference.lifetime) {
        bool is_returnable = value.reference.lifetime == LIFETIME_RETURN_ONLY;
        diagnostics_report(escape->diagnostics, node->span,
                           is_returnable ? ERROR_REPOINTED_RETURN_ONLY : ERROR_REPOINTED_NARROWER);
    } else if (value.value.lifetime < target.value.lifetime) {
        diagnostics_report(escape->diagnostics, node->span, ERROR_REPOINTED_WIDER);
    } else {
        require(escape, value.value, target.value.lifetime);
    }
}

static Safety visit_assignment(Escape *escape, const Bound *node) {
    const Bound *target = node->as.assign.target;
    const Local *local = target->kind == BOUND_LOCAL ? target->local : NULL;
    bool repoints = node->as.assign.value->kind == BOUND_REF;
    Safety place = visit(escape, target), value = visit(escape, node->as.assign.value);
    if (local && local->kind == LOCAL_TEMPORARY && (repoints || !local->ref)) {
        give(escape, local, value);
    } else if (local && (node->flags & BOUND_IS_DECLARATION || is_declared_here(target))) {
        declare(escape, local, value);
        require(escape, value.value, escape->locals[local->index].safety.value.lifetime);
    } else if (repoints) {
        repoint(escape, node, place, value);
    } else {
        store(escape, target, place, value.value);
    }
    return repoints ? value : safety_of_value(escape, node, value.value);
}

static Safety visit_compound(Escape *escape, const Bound *node) {
    Safety place = visit(escape, node->as.compound.target);
    give(escape, node->local, place);
    Safety value = visit(escape, node->as.compound.value);
    store(escape, node->as.compound.target, place, value.value);
    return safety_of_value(escape, node, shorter(place.value, value.value));
}

static void visit_deconstruction(Escape *escape, const Bound *node) {
    visit(escape, node->as.deconstruct.statements);
    BOUND_EACH (target, node->as.deconstruct.targets) {
        Safety place = visit(escape, target);
        store(escape, target, place, visit(escape, bound_at(node->as.deconstruct.values, target_index)).value);
    }
}

// Calls.

// What a callee could do with its arguments, going by its signature.
typedef struct {
    Limit returnable; // The shortest of what it could return or put in an `out` parameter.
    Limit storable;   // The shortest of what it could put in a ref struct that it has by reference.
    Safety aliased;   // Of the ref structs that it has by reference, to one of which it could return a reference.
} Reach;

typedef struct {
    const Bound *variable;
    Limit room;
    bool is_out;
} Outlet;

typedef struct {
    Member *member;
    Reach reach;
    VECTOR(Outlet) outlets;
} Call;

static void pass_argument(Escape *escape, Call *call, const Bound *argument, int index, RefKind ref) {
    Safety safety = visit(escape, argument);
    Reach *reach = &call->reach;
    bool is_ref_struct = holds_references(argument->type);
    if (is_ref_struct && ref != REF_OUT && scoping_of_value(call->member, index) != LIFETIME_FUNCTION) {
        reach->returnable = shorter(reach->returnable, safety.value);
        reach->storable = shorter(reach->storable, safety.value);
    }
    if (!ref) return;
    Lifetime allowed = scoping_of_reference(call->member, index);
    if (allowed <= LIFETIME_RETURN_ONLY) reach->returnable = shorter(reach->returnable, safety.reference);
    if (allowed == LIFETIME_CALLER) reach->storable = shorter(reach->storable, safety.reference);
    if (!is_ref_struct) return;
    if (allowed <= LIFETIME_RETURN_ONLY) reach->aliased = narrower(reach->aliased, safety);
    const Bound *variable = argument->kind == BOUND_REF ? argument->as.ref.variable : argument;
    if (ref != REF_READONLY)
        VECTOR_PUSH(escape->arena, &call->outlets, (Outlet){variable, safety.value, ref == REF_OUT});
}

static RefKind ref_kind_of_receiver(Member *member, const Bound *receiver) {
    if (type_is_reference(receiver->type)) return REF_NONE;
    bool is_read_only =
        member_has(member, MODIFIER_READONLY) || member->owner->definition->modifiers & MODIFIER_READONLY;
    return is_read_only || !bound_is_variable(receiver) ? REF_READONLY : REF_MUTABLE;
}

static Limit through(const Bound *call, Limit limit) {
    limit.call = call;
    return limit;
}

static Safety visit_call(Escape *escape, const Bound *node, const Bound *receiver, const Bound *arguments) {
    Member *member = node->member;
    Call call = {.member = member};
    if (receiver && receiver->kind != BOUND_TYPE)
        pass_argument(escape, &call, receiver, -1, ref_kind_of_receiver(member, receiver));
    BOUND_EACH (argument, arguments)
        pass_argument(escape, &call, argument, argument_index, member->parameters.items[argument_index].ref);

    VECTOR_EACH (outlet, call.outlets) {
        // A constructor that another one calls fills `this` as it would an `out` parameter.
        bool is_result = outlet.is_out || (member->role == ROLE_CONSTRUCTOR && outlet.variable == receiver);
        Limit value = is_result ? call.reach.returnable : call.reach.storable;
        if (admit(escape, outlet.variable, outlet.room, value)) continue;
        report_cause(escape, value, outlet.room.lifetime);
        diagnostics_note(escape->diagnostics, "'%s' could store it in an argument that lasts longer",
                         member_display(member));
        break;
    }
    if (!member->ref) return safety_of_value(escape, node, through(node, call.reach.returnable));
    if (!holds_references(node->type)) return (Safety){.reference = through(node, call.reach.returnable)};
    return (Safety){through(node, call.reach.aliased.reference), through(node, call.reach.aliased.value)};
}

// The rest.

static Safety visit_conditional(Escape *escape, const Bound *node) {
    visit(escape, node->as.conditional.condition);
    Safety then = visit(escape, node->as.conditional.then), otherwise = visit(escape, node->as.conditional.otherwise);
    if (!bound_is_variable(node)) return safety_of_value(escape, node, shorter(then.value, otherwise.value));
    // Whatever is stored through the result may end up in either arm.
    require(escape, then.value, otherwise.value.lifetime);
    require(escape, otherwise.value, then.value.lifetime);
    return narrower(then, otherwise);
}

static Limit visit_children(Escape *escape, const Bound *node) {
    Limit value = {0};
    VECTOR_EACH (child, bound_children(node)) value = shorter(value, visit(escape, child).value);
    return value;
}

static void visit_scope(Escape *escape, const Bound *node) {
    LocalList locals = node->locals ? *node->locals : (LocalList){0};
    bool is_narrower = locals.count && node != escape->body;
    escape->depth += is_narrower;
    VECTOR_EACH (local, locals) declare(escape, local, (Safety){0});
    visit_children(escape, node);
    escape->depth -= is_narrower;
}

// Read-only primitive constants are static data, and no elements need no memory.
static bool is_in_frame(const Bound *buffer) {
    bool is_writable = type_is(buffer->type, KNOWN_SPAN);
    BOUND_EACH (item, buffer->as.buffer.items)
        if (is_writable || item->kind != BOUND_CONSTANT || !type_is_primitive(type_enum_underlying(item->type)))
            return true;
    return false;
}

static void visit_function(const Escape *outer, const BoundFunction *function) {
    // The binder puts the block that was written last in one of its own, after a constructor's initialisers.
    const Bound *statements = function->body->kind == BOUND_BLOCK ? function->body->as.block.statements : NULL;
    const Bound *body = statements && statements->list.count ? VECTOR_LAST(statements->list) : NULL;
    Escape escape = {outer->arena, outer->diagnostics, outer->locals, body, LIFETIME_FUNCTION};
    if (function->this_local) declare_parameter(&escape, function->this_local, function->method, -1);
    VECTOR_EACH (parameter, function->parameters)
        declare_parameter(&escape, parameter, function->method, parameter_index);
    visit(&escape, function->body);
}

static void check_delegate(Escape *escape, const Bound *node, Member *method) {
    Member *invoke = type_delegate_invoke(node->type);
    if (invoke) scoping_check_contract(method, invoke, node->span, ERROR_SCOPED_TARGET_MISMATCH, escape->diagnostics);
}

static void visit_return(Escape *escape, const Bound *value) {
    Safety safety = visit(escape, value);
    if (value && value->kind == BOUND_REF && !require(escape, safety.reference, LIFETIME_RETURN_ONLY)) return;
    // Through a reference, the caller could store anything that it may store in the variable itself.
    require(escape, safety.value, LIFETIME_RETURN_ONLY);
}

static Safety visit(Escape *escape, const Bound *node) {
    if (!node) return (Safety){0};
    Limit value = {0};
    switch (node->kind) {
    case BOUND_LOCAL: return safety_of_local(escape, node);
    case BOUND_FIELD: return visit_field(escape, node);
    case BOUND_REF: return visit(escape, node->as.ref.variable);
    case BOUND_ASSIGN: return visit_assignment(escape, node);
    case BOUND_COMPOUND: return visit_compound(escape, node);
    case BOUND_CONDITIONAL: return visit_conditional(escape, node);
    case BOUND_CALL: return visit_call(escape, node, node->as.call.receiver, node->as.call.arguments);
    case BOUND_PROPERTY: return visit_call(escape, node, node->as.property.receiver, node->as.property.arguments);
    case BOUND_NEW: return visit_call(escape, node, NULL, node->as.new_object.arguments);
    case BOUND_ELEMENT: visit_children(escape, node); return (Safety){0};
    case BOUND_SEQUENCE: visit(escape, node->as.sequence.statements); return visit(escape, node->as.sequence.value);
    case BOUND_DECONSTRUCT: visit_deconstruction(escape, node); break;
    case BOUND_RETURN: visit_return(escape, node->as.return_statement.value); break;
    case BOUND_LOCAL_FUNCTION: visit_function(escape, node->function); break;
    case BOUND_BLOCK:
    case BOUND_LOOP: visit_scope(escape, node); break;
    case BOUND_LAMBDA:
        check_delegate(escape, node, node->function->method);
        visit_function(escape, node->function);
        break;
    case BOUND_NEW_DELEGATE:
        check_delegate(escape, node, node->member);
        visit_children(escape, node);
        break;
    case BOUND_STACKALLOC:
        visit_children(escape, node);
        value = (Limit){LIFETIME_FUNCTION, ERROR_STACKALLOC_ESCAPES, node, NULL};
        break;
    case BOUND_BUFFER:
        visit_children(escape, node);
        if (is_in_frame(node)) value = (Limit){escape->depth, ERROR_COLLECTION_ESCAPES, node, NULL};
        break;
    case BOUND_FOREACH:
        give(escape, node->local, (Safety){.reference = visit(escape, node->as.foreach.collection).value});
        visit(escape, node->as.foreach.body);
        break;
    case BOUND_IF_PRESENT:
        give(escape, node->local, visit(escape, node->as.if_present.operand));
        value = visit(escape, node->as.if_present.present).value;
        value = shorter(value, visit(escape, node->as.if_present.absent).value);
        break;
    default: value = visit_children(escape, node);
    }
    return safety_of_value(escape, node, value);
}

void escape_check(Arena *scratch, const BoundFunction *function, Diagnostics *diagnostics) {
    Escape escape = {scratch, diagnostics, .locals = ARENA_ARRAY(scratch, LocalSafety, function->local_count)};
    scoping_check_inherited(function->method, diagnostics);
    visit_function(&escape, function);
}
