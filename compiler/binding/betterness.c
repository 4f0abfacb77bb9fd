// C#'s rules for preferring one conversion, and one applicable member, to another.
#include "compiler/binding/binder.h"

static int prefer(bool first, bool second) { return (int)first - (int)second; }

void preferences_add(Preferences *tally, int preference) {
    tally->is_better |= preference > 0;
    tally->is_worse |= preference < 0;
}

int preferences_result(Preferences tally) { return prefer(tally.is_better, tally.is_worse); }

static bool is_signed_beside_unsigned(Type *a, Type *b) {
    a = type_without_nullable(a);
    b = type_without_nullable(b);
    return type_is_signed(a) && type_is_integral(b) && !type_is_signed(b) && !type_is(b, KNOWN_CHAR);
}

// Of two spans of different types.
static int better_span(Binder *binder, Type *a, Type *b) {
    if (a->definition == b->definition) return prefer(type_converts(binder, a, b), type_converts(binder, b, a));
    if (!type_same(type_first_argument(a), type_first_argument(b))) return 0;
    return type_is(a, KNOWN_READ_ONLY_SPAN) ? 1 : -1;
}

static int better_target(Binder *binder, Type *a, Type *b) {
    if (type_same(a, b)) return 0;
    if (type_is_span(a) && type_is_span(b)) return better_span(binder, a, b);
    int narrower = prefer(type_converts(binder, a, b), type_converts(binder, b, a));
    if (narrower) return narrower;
    if (task_result_type(a) && task_result_type(b) && a->arguments.count && b->arguments.count)
        return better_target(binder, task_result_type(a), task_result_type(b));
    if (a->kind == TYPE_DELEGATE && b->kind == TYPE_DELEGATE) {
        Type *result_a = type_delegate_invoke(a)->type;
        Type *result_b = type_delegate_invoke(b)->type;
        int has_result = prefer(!type_is(result_a, KNOWN_VOID), !type_is(result_b, KNOWN_VOID));
        return has_result ? has_result : better_target(binder, result_a, result_b);
    }
    return prefer(is_signed_beside_unsigned(a, b), is_signed_beside_unsigned(b, a));
}

// Between collection types of the same elements.
static int better_collection_kind(Binder *binder, Type *a, Type *b) {
    if (type_is_span(a) != type_is_span(b)) return prefer(type_is_span(a), type_is_span(b));
    return better_target(binder, a, b);
}

static int better_collection(Binder *binder, const Bound *items, Type *a, Type *b) {
    if (!type_is_span(a) && !type_is_span(b) && better_target(binder, a, b)) return better_target(binder, a, b);
    Type *element_a = collection_element_type(binder, a);
    Type *element_b = collection_element_type(binder, b);
    if (!element_a || !element_b) return 0;
    if (type_same(element_a, element_b)) return better_collection_kind(binder, a, b);
    Preferences tally = {0};
    BOUND_EACH (item, items) preferences_add(&tally, better_conversion(binder, item, element_a, element_b));
    return preferences_result(tally);
}

static bool matches_exactly(Binder *binder, Bound *value, Type *type) {
    if (is_pending(value, PENDING_TUPLE) && tuple_arity(value, NULL) == tuple_arity(NULL, type)) {
        TypeList elements = type_tuple_elements(type);
        BOUND_EACH (part, value->as.pending_node.parts)
            if (!matches_exactly(binder, part, elements.items[part_index])) return false;
        return true;
    }
    if (!is_pending(value, PENDING_LAMBDA) || type->kind != TYPE_DELEGATE) return type_same(value->type, type);
    Member *invoke = type_delegate_invoke(type);
    Type *inferred = lambda_result_type(value, invoke->parameters);
    bool is_async = value->pending->syntax->modifiers & MODIFIER_ASYNC;
    if (is_async && inferred) return type_same(task_result_type(inferred), task_result_type(invoke->type));
    return type_same(inferred, invoke->type);
}

int better_conversion(Binder *binder, Bound *value, Type *a, Type *b) {
    if (type_same(a, b)) return 0;
    if (is_pending(value, PENDING_COLLECTION)) return better_collection(binder, value->as.pending_node.parts, a, b);
    if (is_pending(value, PENDING_INTERPOLATED) && is_string_handler(a) != is_string_handler(b))
        return is_string_handler(a) ? 1 : -1;
    int exact = prefer(matches_exactly(binder, value, a), matches_exactly(binder, value, b));
    if (exact) return exact;
    if (is_function(value) && (a->kind == TYPE_DELEGATE) != (b->kind == TYPE_DELEGATE))
        return a->kind == TYPE_DELEGATE ? 1 : -1;
    if (value->type && type_is_span(a) != type_is_span(b) &&
        conversion_classify_standard(binder, NULL, value->type, type_is_span(a) ? a : b, IMPLICIT) == CONVERSION_SPAN)
        return type_is_span(a) ? 1 : -1;
    return better_target(binder, a, b);
}

// Of two types as their members declare them: one that says more is better than a type parameter.
static int more_specific(Type *a, Type *b) {
    if (a->kind == TYPE_PARAMETER || b->kind == TYPE_PARAMETER)
        return prefer(a->kind != TYPE_PARAMETER, b->kind != TYPE_PARAMETER);
    if (a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY) return more_specific(a->element, b->element);
    Preferences tally = {0};
    for (int i = 0; a->definition == b->definition && i < a->arguments.count; i++)
        preferences_add(&tally, more_specific(a->arguments.items[i], b->arguments.items[i]));
    return preferences_result(tally);
}

static int break_tie(Binder *binder, const CallSite *site, const Candidate *a, const Candidate *b) {
    Preferences specific = {0};
    Preferences by_value = {0};
    for (int i = 0; i < site->arguments.count; i++) {
        preferences_add(&specific, more_specific(candidate_parameter_type(binder, a, a->member->definition, i),
                                                 candidate_parameter_type(binder, b, b->member->definition, i)));
        preferences_add(&by_value, prefer(!a->member->parameters.items[a->parameter_of[i]].ref,
                                          !b->member->parameters.items[b->parameter_of[i]].ref));
    }
    int count_a = a->member->parameters.count;
    int count_b = b->member->parameters.count;
    bool are_expanded = a->is_expanded && b->is_expanded;
    int rules[] = {
        prefer(!a->member->arity, !b->member->arity),
        prefer(!a->is_expanded, !b->is_expanded),
        are_expanded ? prefer(count_a > count_b, count_b > count_a) : 0,
        prefer(!a->uses_defaults, !b->uses_defaults),
        preferences_result(specific),
        preferences_result(by_value),
    };
    for (int i = 0; i < COUNT_OF(rules); i++)
        if (rules[i]) return rules[i];
    if (!are_expanded) return 0;
    return better_collection_kind(binder, VECTOR_LAST(a->member->parameters).type,
                                  VECTOR_LAST(b->member->parameters).type);
}

int better_candidate(Binder *binder, const CallSite *site, const Candidate *a, const Candidate *b) {
    Preferences tally = {0};
    bool types_agree = true;
    VECTOR_EACH (argument, site->arguments) {
        Type *type_a = candidate_parameter_type(binder, a, a->member, argument_index);
        Type *type_b = candidate_parameter_type(binder, b, b->member, argument_index);
        types_agree &= type_same(type_a, type_b);
        if (!argument.ref) preferences_add(&tally, better_conversion(binder, argument.value, type_a, type_b));
    }
    if (tally.is_better || tally.is_worse) return preferences_result(tally);
    return types_agree ? break_tie(binder, site, a, b) : prefer(!a->uses_defaults, !b->uses_defaults);
}
