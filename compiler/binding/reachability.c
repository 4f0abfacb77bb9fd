// Whether any value can reach an arm of a switch: a backtracking search for outcomes of the tests that make the
// arm's pattern true and every earlier one false, and that do not contradict one another.
#include "compiler/binding/patterns.h"

// A test with the outcome that it must have (a goal), or is assumed to have (a fact).
typedef struct Claim {
    const Test *test;
    bool holds;
    const struct Claim *next;
} Claim;

static bool are_disjoint(Type *a, Type *b) {
    if (a->is_open || b->is_open || a->kind == TYPE_ARRAY || b->kind == TYPE_ARRAY || type_is_subtype(a, b) ||
        type_is_subtype(b, a))
        return false;
    if (a->kind != TYPE_INTERFACE && b->kind != TYPE_INTERFACE) return true;
    return type_is_sealed(a) || type_is_sealed(b);
}

// Whether the first claim, which holds, rules out the second.
static bool excludes(const Claim *sure, const Claim *other) {
    const Test *a = sure->test;
    const Test *b = other->test;
    if (a->input->object != b->input->object) return false;
    if (a->kind == TEST_NULL) return (b->kind == TEST_NULL) != other->holds;
    if (a->kind == TEST_TYPE && b->kind == TEST_TYPE)
        return other->holds ? are_disjoint(a->type, b->type) : type_is_subtype(a->type, b->type);
    if (a->kind != TEST_COMPARE || b->kind != TEST_COMPARE || a->input != b->input || a->op != b->op) return false;
    if (a->constant->kind != BOUND_CONSTANT || b->constant->kind != BOUND_CONSTANT) return false;
    return constants_equal(a->constant, b->constant) ? !other->holds : a->op == OPERATOR_EQUAL && other->holds;
}

// The values that an integer can still have.
typedef struct {
    __int128 least, most;
} Interval;

static void restrict_interval(Interval *interval, const Claim *claim) {
    static const Operator negations[] = {
        [OPERATOR_EQUAL] = OPERATOR_NOT_EQUAL,    [OPERATOR_LESS] = OPERATOR_GREATER_EQUAL,
        [OPERATOR_LESS_EQUAL] = OPERATOR_GREATER, [OPERATOR_GREATER] = OPERATOR_LESS_EQUAL,
        [OPERATOR_GREATER_EQUAL] = OPERATOR_LESS,
    };
    Operator op = claim->holds ? claim->test->op : negations[claim->test->op];
    __int128 limit = constant_integer(claim->test->constant);
    if (op == OPERATOR_LESS) limit--;
    if (op == OPERATOR_GREATER) limit++;
    bool is_upper = op == OPERATOR_EQUAL || op == OPERATOR_LESS || op == OPERATOR_LESS_EQUAL;
    bool is_lower = op == OPERATOR_EQUAL || op == OPERATOR_GREATER || op == OPERATOR_GREATER_EQUAL;
    if (is_upper && limit < interval->most) interval->most = limit;
    if (is_lower && limit > interval->least) interval->least = limit;
}

static bool leaves_an_integer(const Claim *claims) {
    const Input *input = claims->test->input;
    Type *type = type_enum_underlying(input->value->type);
    if (!type_is_integral(type) && !type_is(type, KNOWN_BOOL)) return true;
    Interval interval;
    constant_range(type, &interval.least, &interval.most);
    if (input->is_length) interval.least = 0;
    for (const Claim *claim = claims; claim; claim = claim->next)
        if (claim->test->kind == TEST_COMPARE && claim->test->input == input) restrict_interval(&interval, claim);
    __int128 remaining = interval.most - interval.least + 1;
    for (const Claim *claim = claims; claim; claim = claim->next) {
        if (claim->test->kind != TEST_COMPARE || claim->test->input != input || claim->test->op != OPERATOR_EQUAL ||
            claim->holds)
            continue;
        __int128 value = constant_integer(claim->test->constant);
        remaining -= value >= interval.least && value <= interval.most;
    }
    return remaining > 0;
}

// Whether the first claim contradicts those that follow it.
static bool is_contradictory(Match *match, const Claim *claim) {
    for (const Claim *fact = claim->next; fact; fact = fact->next, match->effort_left--)
        if ((fact->holds && excludes(fact, claim)) || (claim->holds && excludes(claim, fact))) return true;
    return claim->test->kind == TEST_COMPARE && !leaves_an_integer(claim);
}

static bool can_meet(Match *match, const Claim *goal, const Claim *facts) {
    if (!goal || match->effort_left-- <= 0) return true;
    const Test *test = goal->test;
    bool holds = goal->holds;
    switch (test->kind) {
    case TEST_AND:
    case TEST_OR: {
        const Claim right = {test->right, holds, goal->next};
        if ((test->kind == TEST_AND) == holds) return can_meet(match, &(Claim){test->left, holds, &right}, facts);
        return can_meet(match, &(Claim){test->left, holds, goal->next}, facts) ||
               can_meet(match, &(Claim){test->left, !holds, &right}, facts);
    }
    case TEST_NOT: return can_meet(match, &(Claim){test->left, !holds, goal->next}, facts);
    case TEST_ACTION:
    case TEST_EVALUATE: return holds && can_meet(match, goal->next, facts);
    case TEST_NULL:
    case TEST_TYPE:
    case TEST_COMPARE: {
        // What already follows from the facts is not added to them, so no value is ever ruled out twice.
        if (is_contradictory(match, &(Claim){test, !holds, facts})) return can_meet(match, goal->next, facts);
        const Claim fact = {test, holds, facts};
        return !is_contradictory(match, &fact) && can_meet(match, goal->next, &fact);
    }
    }
    UNREACHABLE();
}

bool match_is_reachable(Match *match, const Test *test) {
    if (match->effort_left <= 0) return true;
    int count = match->handled.count;
    Claim goals[count + 1];
    for (int i = 0; i < count; i++) goals[i] = (Claim){match->handled.items[i], false, i ? &goals[i - 1] : NULL};
    goals[count] = (Claim){test, true, count ? &goals[count - 1] : NULL};
    return can_meet(match, test ? &goals[count] : goals[count].next, NULL);
}
