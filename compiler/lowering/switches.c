// A switch is a list of tests, tried in order. A run of comparisons of one input with constants is replaced by a
// search: jump tables where the constants are dense and halving where they are not. Strings are told apart by their
// lengths and by single characters, so that only one whole string is compared.
#include "compiler/lowering/lowerer.h"

enum {
    LINEAR_LIMIT = 3,   // This many comparisons cost no more than a search.
    SLOTS_PER_CASE = 4, // A table may be this much longer than its list of cases.
};

typedef struct {
    Bound *test; // Lowered.
    Label *label;
    Bound *input, *constant; // NULL unless the test is `input == constant`.
    int64_t key;             // What the search looks at. Ordered as the input's type is.
    int order;
} Case;

typedef VECTOR(Case) CaseList;

static CaseList slice(CaseList cases, int start, int end) { return (CaseList){cases.items + start, end - start, 0}; }

static void jump_if(Builder *builder, Bound *statements, Bound *condition, Label *label) {
    build_append(builder, statements, build_goto_if(builder, condition, label));
}

static int compare_cases(const void *first, const void *second) {
    const Case *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->order - b->order;
}

static void sort_by_key(CaseList cases) { qsort(cases.items, (size_t)cases.count, sizeof(Case), compare_cases); }

// The end of the cases, from `start` on, that have one key.
static int end_of_key(CaseList cases, int start) {
    int end = start + 1;
    while (end < cases.count && cases.items[end].key == cases.items[start].key) end++;
    return end;
}

// ---- Integers. ----

// Flipping the top bit orders 64 unsigned bits as signed ones, and flipping it again restores them.
static int64_t flip_if_unsigned(const Type *type, int64_t value) {
    return type_is(type, KNOWN_ULONG) || type_is(type, KNOWN_NUINT) ? value ^ INT64_MIN : value;
}

static Bound *with_key(Builder *builder, Operator op, Bound *input, int64_t key) {
    return build_binary(builder, op, input, build_integer(builder, input->type, flip_if_unsigned(input->type, key)));
}

static void jump_through_table(Builder *builder, Bound *statements, Bound *input, CaseList cases, Label *miss) {
    int64_t first = cases.items[0].key, last = VECTOR_LAST(cases).key;
    if (!type_is(input->type, KNOWN_INT) && !type_is(input->type, KNOWN_UINT)) {
        jump_if(builder, statements, with_key(builder, OPERATOR_LESS, input, first), miss);
        jump_if(builder, statements, with_key(builder, OPERATOR_GREATER, input, last), miss);
    } else if (first > 0 && first <= SLOTS_PER_CASE) {
        first = 0; // A few more slots save the subtraction.
    }
    Bound *index = flip_if_unsigned(input->type, first) ? with_key(builder, OPERATOR_SUBTRACT, input, first) : input;
    Bound *targets = build_list(builder);
    VECTOR_EACH (item, cases) {
        while (bound_count(targets) < item.key - first) build_append(builder, targets, build_goto(builder, miss));
        build_append(builder, targets, build_goto(builder, item.label));
    }
    index = build_convert(builder, index, type_known(builder->symbols, KNOWN_INT));
    build_append(builder, statements, build_jump_table(builder, index, targets));
}

// The keys are sorted and distinct. Control never falls out of the end.
static void search_keys(Builder *builder, Bound *statements, Bound *input, CaseList cases, Label *miss) {
    uint64_t range = (uint64_t)VECTOR_LAST(cases).key - (uint64_t)cases.items[0].key;
    if (cases.count <= LINEAR_LIMIT) {
        VECTOR_EACH (item, cases)
            jump_if(builder, statements, with_key(builder, OPERATOR_EQUAL, input, item.key), item.label);
    } else if (range < (uint64_t)cases.count * SLOTS_PER_CASE) {
        jump_through_table(builder, statements, input, cases, miss);
    } else {
        int middle = cases.count / 2;
        Label *upper = build_label(builder);
        jump_if(builder, statements, with_key(builder, OPERATOR_GREATER_EQUAL, input, cases.items[middle].key), upper);
        search_keys(builder, statements, input, slice(cases, 0, middle), miss);
        build_append(builder, statements, build_place(builder, upper));
        search_keys(builder, statements, input, slice(cases, middle, cases.count), miss);
        return;
    }
    build_append(builder, statements, build_goto(builder, miss));
}

static void search_integers(Builder *builder, Bound *statements, Bound *input, CaseList cases, Label *miss) {
    for (int i = 0; i < cases.count; i++)
        cases.items[i].key = flip_if_unsigned(input->type, cases.items[i].constant->constant->integer);
    sort_by_key(cases);
    CaseList distinct = {0};
    for (int i = 0; i < cases.count; i = end_of_key(cases, i)) VECTOR_PUSH(builder->arena, &distinct, cases.items[i]);
    search_keys(builder, statements, input, distinct, miss);
}

// ---- Strings. ----

enum { BY_LENGTH = -1 };

// Sorts the cases by their lengths, or by their characters at a position. Returns how many keys there are.
static int sort_strings(CaseList cases, int position) {
    for (int i = 0; i < cases.count; i++) {
        Text text = cases.items[i].constant->constant->text;
        cases.items[i].key = position == BY_LENGTH ? text.length : text.units[position];
    }
    sort_by_key(cases);
    int count = 0;
    for (int i = 0; i < cases.count; i = end_of_key(cases, i)) count++;
    return count;
}

// The position that best tells apart strings of one length; BY_LENGTH if they are all the same.
static int most_varied_position(CaseList cases) {
    int best = BY_LENGTH, best_count = 1, length = cases.items[0].constant->constant->text.length;
    for (int position = 0; position < length && best_count < cases.count; position++) {
        int count = sort_strings(cases, position);
        if (count <= best_count) continue;
        best = position;
        best_count = count;
    }
    return best;
}

static Bound *key_of_string(Builder *builder, Bound *input, int position) {
    if (position == BY_LENGTH) return build_invoke(builder, input, "get_Length", NULL);
    Bound *character = build_character(builder, input, build_int(builder, position));
    return build_convert(builder, character, type_known(builder->symbols, KNOWN_INT));
}

static void split_strings(Builder *builder, Bound *statements, Bound *input, CaseList cases, int position,
                          Label *miss) {
    sort_strings(cases, position);
    CaseList groups = {0};
    Bound *rest = build_list(builder);
    for (int start = 0, end; start < cases.count; start = end) {
        end = end_of_key(cases, start);
        CaseList group = slice(cases, start, end);
        VECTOR_PUSH(builder->arena, &groups, (Case){.label = build_label(builder), .key = group.items[0].key});
        build_append(builder, rest, build_place(builder, VECTOR_LAST(groups).label));
        int next = most_varied_position(group);
        if (next != BY_LENGTH) {
            split_strings(builder, rest, input, group, next, miss);
        } else {
            jump_if(builder, rest, group.items[0].test, group.items[0].label);
            build_append(builder, rest, build_goto(builder, miss));
        }
    }
    Bound *key = build_temporary(builder, statements, key_of_string(builder, input, position));
    search_keys(builder, statements, key, groups, miss);
    BOUND_EACH (statement, rest) build_append(builder, statements, statement);
}

// ---- Finding the runs. ----

static const Local *local_behind(const Bound *input) {
    while (input->kind == BOUND_CONVERT && type_is_integral(type_enum_underlying(input->as.convert.operand->type)))
        input = input->as.convert.operand;
    return input->kind == BOUND_LOCAL ? input->local : NULL;
}

// The two operands, if the test compares integers or strings for equality.
static BoundChildren compared_operands(const Bound *test) {
    if (test->kind == BOUND_BINARY && test->op == OPERATOR_EQUAL && type_is_integral(test->as.binary.left->type))
        return bound_children(test);
    if (test->kind == BOUND_CALL && type_is(test->member->owner, KNOWN_STRING) &&
        name_is(test->member->name, "op_Equality"))
        return bound_items(test->as.call.arguments);
    return (BoundChildren){0};
}

static void collect_cases(Builder *builder, CaseList *cases, Bound *test, Label *label) {
    if (test->kind == BOUND_BINARY && test->op == OPERATOR_OR_ELSE) {
        collect_cases(builder, cases, test->as.binary.left, label);
        collect_cases(builder, cases, test->as.binary.right, label);
        return;
    }
    Case item = {.test = test, .label = label, .order = cases->count};
    BoundChildren operands = compared_operands(test);
    if (operands.count && local_behind(operands.items[0]) && operands.items[1]->kind == BOUND_CONSTANT &&
        !operands.items[1]->constant->is_null) {
        item.input = operands.items[0];
        item.constant = operands.items[1];
    }
    VECTOR_PUSH(builder->arena, cases, item);
}

static bool have_one_input(const Case *a, const Case *b) {
    return a->input && b->input && a->input->type == b->input->type && local_behind(a->input) == local_behind(b->input);
}

static void search_run(Builder *builder, Bound *statements, CaseList run) {
    Bound *input = run.items[0].input;
    Label *miss = build_label(builder);
    if (type_is(input->type, KNOWN_STRING)) {
        jump_if(builder, statements, build_is_null(builder, input), miss);
        split_strings(builder, statements, input, run, BY_LENGTH, miss);
    } else {
        search_integers(builder, statements, input, run, miss);
    }
    build_append(builder, statements, build_place(builder, miss));
}

void lower_switch(Lowerer *lowerer, Bound *statements, Bound *node) {
    Builder *builder = &lowerer->builder;
    CaseList cases = {0};
    BOUND_EACH (item, node->as.switch_statement.cases)
        collect_cases(builder, &cases, lower_expression(lowerer, item->as.case_label.test), item->label);
    for (int start = 0, end; start < cases.count; start = end) {
        end = start + 1;
        while (end < cases.count && have_one_input(&cases.items[start], &cases.items[end])) end++;
        CaseList run = slice(cases, start, end);
        if (run.count > LINEAR_LIMIT)
            search_run(builder, statements, run);
        else
            VECTOR_EACH (item, run) jump_if(builder, statements, item.test, item.label);
    }
}
