#include "compiler/flow/paths.h"

// A struct with more fields than this, counting those of the structs in it, is tracked only as a whole.
enum { MOST_SLOTS = 4096 };

typedef struct {
    bool has_slots;
    Range slots;
    Range freshness; // One more slot if the variable cannot outlast a suspension: set unless one has passed.
    int reported;    // The latest walk that found it unassigned.
} Variable;

// Of a type, or of a field within its struct.
typedef struct {
    bool is_known, has_parts;
    Range slots;
} Shape;

static const Shape *shape_of(Paths *paths, Type *type) {
    Shape *shape = paths_record(paths, type->canonical, sizeof(Shape));
    if (shape->is_known) return shape;
    *shape = (Shape){.is_known = true, .slots.count = 1};
    // What is inside one of the library's structs is its own business, and need not be loaded.
    if (type->kind != TYPE_STRUCT || (type->definition->is_library && !type_is_tuple(type))) return shape;

    int count = 0;
    MemberList fields = type_fields(type->canonical);
    VECTOR_EACH (field, fields) {
        if (member_is_static(field)) continue;
        Range slots = {count, field->ref ? 1 : shape_of(paths, field->type)->slots.count};
        map_put(paths->arena, &paths->records, shape, field->definition,
                arena_copy(paths->arena, &slots, sizeof slots));
        count += slots.count;
        if (count > MOST_SLOTS) return shape;
    }
    *shape = (Shape){.is_known = true, .has_parts = true, .slots.count = count};
    return shape;
}

static Range add_slots(Paths *paths, Local *local, int count) {
    for (int i = 0; i < count; i++) VECTOR_PUSH(paths->arena, &paths->owners, local);
    return (Range){paths->owners.count - count, count};
}

static bool starts_unassigned(const Local *local) {
    return local->kind == LOCAL_VARIABLE || (local->kind == LOCAL_PARAMETER && local->ref == REF_OUT);
}

static bool is_fragile(const Local *local) {
    const BoundFunction *function = local->function;
    if (local->kind == LOCAL_PARAMETER || local->kind == LOCAL_THIS) return false;
    if (!function->yield_type && !member_has(function->method, MODIFIER_ASYNC)) return false;
    return local->ref || type_is_ref_struct(local->type);
}

static Variable *variable_of(Paths *paths, Local *local) {
    Variable *variable = paths_record(paths, local, sizeof(Variable));
    if (variable->has_slots) return variable;
    variable->has_slots = true;
    if (starts_unassigned(local)) variable->slots = add_slots(paths, local, shape_of(paths, local->type)->slots.count);
    if (is_fragile(local)) variable->freshness = add_slots(paths, local, 1);
    paths->fragile_slots = set_with(paths->arena, paths->fragile_slots, variable->freshness);
    return variable;
}

typedef struct {
    Local *local; // NULL if the node is not a place.
    Range slots;
    bool is_exact; // Or else it is only a part of what the slots stand for.
} Place;

static Place place_of(Paths *paths, const Bound *node) {
    if (paths->only_reachability) return (Place){0};
    if (node->kind == BOUND_LOCAL) return (Place){node->local, variable_of(paths, node->local)->slots, true};
    const Bound *receiver = node->kind == BOUND_FIELD ? node->as.field.receiver : NULL;
    if (!receiver || receiver->type->kind != TYPE_STRUCT) return (Place){0};
    Place place = place_of(paths, receiver);
    if (!place.slots.count || !place.is_exact) return place;
    const Shape *shape = shape_of(paths, receiver->type);
    const Range *field = shape->has_parts ? map_get(&paths->records, shape, node->member->definition) : NULL;
    if (!field) return (Place){place.local, place.slots, false};
    return (Place){place.local, {place.slots.first + field->first, field->count}, !node->member->ref};
}

bool variable_is_place(Paths *paths, const Bound *node) { return place_of(paths, node).local != NULL; }

bool variable_is_outside(const Local *local, const BoundFunction *function) {
    const BoundFunction *owner = local->function;
    while (owner && owner != function) owner = owner->outer;
    return function && !owner;
}

bool variable_is_assigned(Paths *paths, Local *local, State state) {
    return set_has_all(state.assigned, variable_of(paths, local)->slots);
}

static void add_to_state(Paths *paths, Range slots) {
    paths->state.assigned = set_with(paths->arena, paths->state.assigned, slots);
}

void variable_refresh(Paths *paths, Local *local) {
    if (!paths->only_reachability && is_fragile(local)) add_to_state(paths, variable_of(paths, local)->freshness);
}

// Returns whether this is the first complaint about the variable.
static bool may_report(Paths *paths, Local *local) {
    Variable *variable = variable_of(paths, local);
    bool is_first = variable->reported != paths->walk;
    variable->reported = paths->walk;
    return is_first;
}

void variable_check_fresh(Paths *paths, Local *local, Span span) {
    if (set_has_all(paths->state.assigned, variable_of(paths, local)->freshness)) return;
    if (may_report(paths, local))
        diagnostics_report(&paths->errors, span,
                           local->ref ? ERROR_REF_LOCAL_ACROSS_SUSPENSION : ERROR_REF_STRUCT_ACROSS_SUSPENSION,
                           type_display(local->type));
}

// In a local function, a variable from outside is the caller's to assign. `field` is NULL for the whole variable.
static void read_slot(Paths *paths, int slot, Span span, const Member *field) {
    if (set_has(paths->state.assigned, slot)) return;
    Frame *frame = paths->frame;
    Local *local = paths->owners.items[slot];
    if (variable_is_outside(local, frame->summarised)) {
        frame->reads = set_with(paths->arena, frame->reads, (Range){slot, 1});
    } else if (!variable_is_excused(paths, local) && may_report(paths, local)) {
        DiagnosticKind kind = local->kind == LOCAL_PARAMETER ? ERROR_OUT_PARAMETER_UNASSIGNED : ERROR_LOCAL_UNASSIGNED;
        diagnostics_report(&paths->errors, span, field ? ERROR_FIELD_UNASSIGNED : kind,
                           field ? field->name : local->name);
    }
}

void variable_read_slots(Paths *paths, const Set *slots, Span span) {
    Numbers missing = set_members(paths->arena, set_difference(paths->arena, slots, paths->state.assigned));
    VECTOR_EACH (slot, missing) read_slot(paths, slot, span, NULL);
}

bool variable_read(Paths *paths, const Bound *node) {
    Place place = place_of(paths, node);
    if (!place.local) return false;
    for (int i = 0; i < place.slots.count; i++)
        read_slot(paths, place.slots.first + i, node->span, node->kind == BOUND_FIELD ? node->member : NULL);
    if (place.slots.count || !starts_unassigned(place.local)) variable_check_fresh(paths, place.local, node->span);
    return true;
}

void variable_assign(Paths *paths, const Bound *node, bool repoints) {
    Place place = place_of(paths, node);
    if (!place.local) return;
    bool is_through_field = node->kind == BOUND_FIELD && node->member->ref;
    if (place.is_exact || (is_through_field && repoints))
        add_to_state(paths, place.slots);
    else if (is_through_field)
        variable_read(paths, node);

    if (node->kind == BOUND_LOCAL && (repoints || !place.local->ref))
        variable_refresh(paths, place.local);
    else
        variable_check_fresh(paths, place.local, node->span);
}
