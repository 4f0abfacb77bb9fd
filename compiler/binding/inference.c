// Type inference. Arguments give bounds to a method's type parameters; each parameter is then fixed to the type
// that its bounds agree on, which lets the lambdas that take it be bound and give bounds to the rest.
//
// Only the declared side of a pair is searched for type parameters, so a method may infer a call to itself.
#include "compiler/binding/binder.h"

typedef enum { LOWER, UPPER, EXACT } BoundSense;

typedef struct {
    TypeList bounds[3]; // By sense.
    TypeList natural;   // Of lambdas and method groups, which count only if nothing else does.
} Unknown;

typedef struct {
    Binder *binder;
    TypeList fixed; // The whole list of type arguments; NULL where still unknown.
    Unknown *unknowns;
} Inference;

static bool is_unfixed(const Inference *inference, const Type *type) {
    return type->kind == TYPE_PARAMETER && type->ordinal < inference->fixed.count &&
           !inference->fixed.items[type->ordinal];
}

// Whether the type mentions the unfixed parameter with that ordinal, or any if it is negative.
static bool mentions(const Inference *inference, const Type *type, int ordinal) {
    if (!type->is_open) return false;
    if (type->kind == TYPE_PARAMETER) return is_unfixed(inference, type) && (ordinal < 0 || ordinal == type->ordinal);
    if (type->element) return mentions(inference, type->element, ordinal);
    VECTOR_EACH (argument, type->arguments)
        if (mentions(inference, argument, ordinal)) return true;
    return false;
}

// The one instantiation of `definition` among the type and its supertypes, or NULL.
static Type *find_instantiation(Type *type, const TypeDefinition *definition) {
    if (definition->type->kind != TYPE_INTERFACE) {
        while (type && type->definition != definition) type = type_base(type);
        return type;
    }
    if (type->definition == definition) return type;
    Type *found = NULL;
    TypeList interfaces = type_interfaces(type);
    VECTOR_EACH (interface, interfaces) {
        if (interface->definition != definition) continue;
        if (found && !type_same(found, interface)) return NULL;
        found = interface;
    }
    return found;
}

static void infer(Inference *inference, Type *actual, Type *declared, BoundSense sense);

static void infer_element(Inference *inference, Type *actual, Type *declared, BoundSense sense) {
    infer(inference, actual, declared, type_is_reference(actual) ? sense : EXACT);
}

// Whether an array or a span converts to such a type, given elements that suit.
static bool is_view_of(const Type *view, const Type *source) {
    if (source->rank == 1) return type_is_span(view) || type_is_array_interface(view);
    return type_is_span(source) && type_is(view, KNOWN_READ_ONLY_SPAN);
}

static void infer_arguments(Inference *inference, Type *actual, Type *declared, BoundSense sense) {
    VECTOR_EACH (argument, actual->arguments) {
        Modifiers variance = actual->definition->type->arguments.items[argument_index]->variance;
        BoundSense inner = variance ? sense : EXACT;
        if (variance == MODIFIER_IN && sense != EXACT) inner = sense == LOWER ? UPPER : LOWER;
        Type *parameter = declared->arguments.items[argument_index];
        if (sense == LOWER && (is_nullable(actual) || type_is_tuple(actual)))
            infer(inference, argument, parameter, LOWER);
        else
            infer_element(inference, argument, parameter, inner);
    }
}

static void infer(Inference *inference, Type *actual, Type *declared, BoundSense sense) {
    if (!actual || type_is(actual, KNOWN_VOID) || !mentions(inference, declared, -1)) return;
    if (is_unfixed(inference, declared)) {
        VECTOR_PUSH(inference->binder->arena, &inference->unknowns[declared->ordinal].bounds[sense], actual);
        return;
    }
    if (actual->kind == TYPE_ARRAY && declared->kind == TYPE_ARRAY) {
        if (actual->rank == declared->rank) infer_element(inference, actual->element, declared->element, sense);
        return;
    }
    if (sense == LOWER && is_view_of(declared, actual)) {
        Type *element = actual->element ?: type_first_argument(actual);
        infer_element(inference, element, type_first_argument(declared), type_is(declared, KNOWN_SPAN) ? EXACT : LOWER);
        return;
    }
    if (sense == UPPER && declared->rank == 1 && type_is_array_interface(actual))
        infer_element(inference, type_first_argument(actual), declared->element, UPPER);
    if (actual->kind == TYPE_ARRAY || declared->kind == TYPE_ARRAY) return;
    if (sense == LOWER) actual = find_instantiation(actual, declared->definition);
    if (sense == UPPER && actual->definition) declared = find_instantiation(declared, actual->definition);
    if (actual && declared && actual->definition == declared->definition)
        infer_arguments(inference, actual, declared, sense);
}

// ---- Fixing ----

static bool satisfies(Binder *binder, const Unknown *unknown, Type *candidate) {
    VECTOR_EACH (bound, unknown->bounds[EXACT])
        if (!type_same(bound, candidate)) return false;
    VECTOR_EACH (bound, unknown->bounds[LOWER])
        if (!type_converts(binder, bound, candidate)) return false;
    VECTOR_EACH (bound, unknown->bounds[UPPER])
        if (!type_converts(binder, candidate, bound)) return false;
    return true;
}

static bool has_bounds(const Unknown *unknown) {
    return unknown->bounds[LOWER].count || unknown->bounds[UPPER].count || unknown->bounds[EXACT].count;
}

static Type *solve(Binder *binder, Unknown unknown) {
    if (!has_bounds(&unknown)) unknown.bounds[LOWER] = unknown.natural;
    TypeList candidates = {0};
    for (int sense = EXACT; sense >= LOWER; sense--) {
        VECTOR_EACH (bound, unknown.bounds[sense]) {
            if (bound->kind == TYPE_ERROR) return bound;
            bool is_new = true;
            VECTOR_EACH (candidate, candidates) is_new &= !type_same(candidate, bound);
            if (is_new && satisfies(binder, &unknown, bound)) VECTOR_PUSH(binder->arena, &candidates, bound);
        }
    }
    Type *widest = NULL;
    VECTOR_EACH (candidate, candidates) {
        bool takes_all = true;
        VECTOR_EACH (other, candidates) takes_all &= type_converts(binder, other, candidate);
        if (takes_all && widest) return NULL;
        if (takes_all) widest = candidate;
    }
    return widest;
}

Type *infer_common_type(Binder *binder, const Bound *values) {
    Unknown unknown = {0};
    TypeList *bounds = &unknown.bounds[LOWER];
    BOUND_EACH (value, values) {
        if (value->type && !(bounds->count && VECTOR_LAST(*bounds) == value->type))
            VECTOR_PUSH(binder->arena, bounds, value->type);
        Type *natural = is_function(value) ? function_natural_type(binder, value) : NULL;
        if (natural) VECTOR_PUSH(binder->arena, &unknown.natural, natural);
    }
    return solve(binder, unknown);
}

// ---- Arguments ----

// A lambda or a method group, waiting until the types of its delegate's parameters are known.
typedef struct {
    Bound *function;
    Type *delegate;
    bool is_done;
} Waiting;

typedef VECTOR(Waiting) WaitingList;

static void infer_from_function(Inference *inference, Bound *function, Type *declared, WaitingList *waiting) {
    Binder *binder = inference->binder;
    Type *natural = is_unfixed(inference, declared) ? function_natural_type(binder, function) : NULL;
    if (natural) VECTOR_PUSH(binder->arena, &inference->unknowns[declared->ordinal].natural, natural);
    if (declared->kind != TYPE_DELEGATE) return;
    ParameterList parameters = type_delegate_invoke(declared)->parameters;
    if (lambda_has_parameter_types(function)) {
        ParameterList written = function->pending->parameters;
        for (int i = 0; i < written.count && i < parameters.count; i++)
            infer(inference, written.items[i].type, parameters.items[i].type, EXACT);
    }
    VECTOR_PUSH(binder->arena, waiting, (Waiting){function, declared, false});
}

static void infer_from_value(Inference *inference, Bound *value, Type *declared, BoundSense sense,
                             WaitingList *waiting) {
    if (!mentions(inference, declared, -1)) return;
    if (is_function(value)) {
        infer_from_function(inference, value, declared, waiting);
    } else if (is_pending(value, PENDING_COLLECTION)) {
        Type *element = collection_element_type(inference->binder, type_without_nullable(declared));
        BOUND_EACH (item, element ? value->as.pending_node.parts : NULL)
            infer_from_value(inference, item, element, LOWER, waiting);
    } else if (is_pending(value, PENDING_TUPLE) && tuple_arity(value, NULL) == tuple_arity(NULL, declared)) {
        TypeList elements = type_tuple_elements(declared);
        BOUND_EACH (part, value->as.pending_node.parts)
            infer_from_value(inference, part, elements.items[part_index], LOWER, waiting);
    } else {
        infer(inference, value->type, declared, sense);
    }
}

static bool inputs_mention(const Inference *inference, const Waiting *waiting, int ordinal) {
    if (lambda_has_parameter_types(waiting->function)) return false;
    VECTOR_EACH (parameter, type_delegate_invoke(waiting->delegate)->parameters)
        if (mentions(inference, parameter.type, ordinal)) return true;
    return false;
}

static void infer_from_result(Inference *inference, const Waiting *waiting) {
    Type *declared = type_delegate_invoke(waiting->delegate)->type;
    if (!mentions(inference, declared, -1)) return;
    Member *invoke = type_delegate_invoke(type_substitute(waiting->delegate, inference->fixed));
    if (waiting->function->kind == BOUND_METHOD_GROUP) {
        Member *method = method_group_select(inference->binder, waiting->function, invoke);
        if (method) infer(inference, method->type, declared, LOWER);
        return;
    }
    Type *result = lambda_result_type(waiting->function, invoke->parameters);
    bool is_async = waiting->function->pending->syntax->modifiers & MODIFIER_ASYNC;
    if (result && is_async && task_result_type(declared))
        infer(inference, task_result_type(result), task_result_type(declared), LOWER);
    else
        infer(inference, result, declared, LOWER);
}

// Whether a function that is still waiting may yet give this parameter a bound.
static bool awaits_result(const Inference *inference, WaitingList waiting, int ordinal) {
    VECTOR_EACH (item, waiting)
        if (!item.is_done && mentions(inference, type_delegate_invoke(item.delegate)->type, ordinal)) return true;
    return false;
}

static bool is_awaited(const Inference *inference, WaitingList waiting, int ordinal) {
    VECTOR_EACH (item, waiting)
        if (!item.is_done && inputs_mention(inference, &item, ordinal)) return true;
    return false;
}

// Fixes the parameters that depend on no other, or failing that, those that others depend on.
// Returns how many, or a negative number if the bounds of one disagree.
static int fix_some(Inference *inference, WaitingList waiting) {
    int count = 0;
    for (int is_forced = 0; is_forced <= 1 && !count; is_forced++) {
        for (int i = 0; i < inference->fixed.count; i++) {
            const Unknown *unknown = &inference->unknowns[i];
            if (inference->fixed.items[i] || !(has_bounds(unknown) || unknown->natural.count)) continue;
            if (is_forced ? !is_awaited(inference, waiting, i) : awaits_result(inference, waiting, i)) continue;
            inference->fixed.items[i] = solve(inference->binder, *unknown);
            if (!inference->fixed.items[i]) return -1;
            count++;
        }
    }
    return count;
}

Member *infer_type_arguments(Binder *binder, const CallSite *site, const Candidate *candidate) {
    Member *method = candidate->member;
    int count = method->arguments.count;
    Type *fixed[count];
    Unknown unknowns[count];
    memset(unknowns, 0, sizeof unknowns);
    for (int i = 0; i < count; i++) fixed[i] = i < count - method->arity ? method->arguments.items[i] : NULL;
    Inference inference = {binder, {fixed, count, count}, unknowns};

    WaitingList waiting = {0};
    VECTOR_EACH (argument, site->arguments) {
        Type *declared = candidate_parameter_type(binder, candidate, method->definition, argument_index);
        infer_from_value(&inference, argument.value, declared, argument.ref ? EXACT : LOWER, &waiting);
    }
    for (int unfixed = method->arity; unfixed > 0;) {
        for (Waiting *item = waiting.items; item != waiting.items + waiting.count; item++) {
            if (item->is_done || inputs_mention(&inference, item, -1)) continue;
            infer_from_result(&inference, item);
            item->is_done = true;
        }
        int newly_fixed = fix_some(&inference, waiting);
        if (newly_fixed <= 0) return NULL;
        unfixed -= newly_fixed;
    }
    return member_instantiate(method->definition, inference.fixed);
}
