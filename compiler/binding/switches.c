// What uses patterns: `is`, the switch expression and the switch statement.
#include "compiler/binding/patterns.h"

static Bound *bind_type_test(Binder *binder, Bound *operand, Type *type) {
    if (is_error(operand) || type->kind == TYPE_ERROR) return binder_failed(binder);
    if (!type_is_ref_struct(operand->type)) return build_is_type(binder->build, operand, type_without_nullable(type));
    return build_sequence(binder->build, BUILD_LIST(binder->build, operand),
                          build_bool(binder->build, type_same(operand->type, type)));
}

Bound *bind_is(Binder *binder, const Syntax *syntax) {
    Bound *operand = bind_operand(binder, syntax->as.is.operand);
    if (is_function(operand)) operand = FAIL_AT(binder, operand->span, FUNCTION_TESTED);
    operand = settle_or(binder, operand, KNOWN_OBJECT);
    const Syntax *pattern = syntax->as.is.pattern;

    // A type alone is the old operator, which may be asked even where the answer is always no.
    bool may_be_type =
        pattern->kind >= SYNTAX_NAME && pattern->kind <= SYNTAX_TUPLE_TYPE && !name_is(pattern->name, "_");
    Bound *named = may_be_type && !type_is(operand->type, KNOWN_VOID) ? bind_type_or_constant(binder, pattern) : NULL;
    if (named && (named->kind == BOUND_TYPE || is_error(named))) return bind_type_test(binder, operand, named->type);

    // An outermost `not` may have variables under it: they are assigned when the test is false.
    bool is_negated = false;
    for (; pattern->kind == SYNTAX_NOT_PATTERN; pattern = pattern->as.not_pattern.operand) is_negated = !is_negated;
    Match match = match_begin(binder, operand);
    const Test *test = match_bind(binder, &match, pattern);
    if (!test || is_error(operand)) return binder_failed(binder);
    if (!is_negated && !binder->scope->is_library && !match_is_reachable(&match, test))
        return FAIL_AT(binder, syntax->span, PATTERN_NEVER_MATCHES, type_display(operand->type));
    Bound *condition = match_condition(binder, &match, test);
    return build_sequence(binder->build, match.setup, is_negated ? build_not(binder->build, condition) : condition);
}

// ---- Cases, of either kind of switch ----

typedef struct {
    const Test *test;
    Bound *guard;
    Label *label;
    Span span;
    Bound *verdict; // Stands for the test when both the subject and the pattern are constants.
} Case;

typedef struct {
    Match match;
    VECTOR(Case) cases;
    bool has_failed;
} Cases;

// The constant of a test that is nothing but a comparison with one, after whatever casts that takes.
static const Bound *sole_constant(const Test *test) {
    while (test->kind == TEST_AND) test = test->right;
    return test->kind == TEST_COMPARE && test->op == OPERATOR_EQUAL ? test->constant : NULL;
}

static const Bound *constant_of_case(const Syntax *arm, const Test *test) {
    return arm->as.case_label.pattern->kind < SYNTAX_PATTERN ? sole_constant(test) : NULL;
}

static void report_unreachable(Binder *binder, const Cases *cases, const Syntax *arm, const Test *test) {
    const Syntax *pattern = arm->as.case_label.pattern;
    const Bound *constant = constant_of_case(arm, test);
    bool is_repeat = false;
    VECTOR_EACH (earlier, cases->match.handled)
        is_repeat |= constant && sole_constant(earlier) && constants_equal(constant, sole_constant(earlier));
    DiagnosticKind in_statement = is_repeat ? ERROR_CASE_REPEATED : ERROR_CASE_UNREACHABLE;
    binder_error(binder, pattern->span, arm->as.case_label.value ? ERROR_ARM_UNREACHABLE : in_statement);
}

static void add_case(Binder *binder, Cases *cases, const Syntax *arm, Label *label) {
    const Test *test = match_bind(binder, &cases->match, arm->as.case_label.pattern);
    Bound *guard = arm->as.case_label.guard ? bind_condition(binder, arm->as.case_label.guard) : NULL;
    cases->match.guards_have_effects |= binder_mentions(arm->as.case_label.guard, SYNTAX_INVOCATION) ||
                                        binder_mentions(arm->as.case_label.guard, SYNTAX_ASSIGNMENT);
    cases->has_failed |= !test;
    if (!test) return;
    if (!binder->scope->is_library && !match_is_reachable(&cases->match, test))
        report_unreachable(binder, cases, arm, test);
    if (!guard || bound_is_bool(guard, true)) VECTOR_PUSH(binder->arena, &cases->match.handled, test);
    const Bound *subject = cases->match.constant, *constant = constant_of_case(arm, test);
    bool is_decided = subject && constant && type_same(subject->type, constant->type);
    Bound *verdict = is_decided ? build_bool(binder->build, constants_equal(subject, constant)) : NULL;
    VECTOR_PUSH(binder->arena, &cases->cases, (Case){test, guard, label, arm->span, verdict});
}

// The statements that jump to the first case that matches; if none does, they run `otherwise`.
static Bound *dispatch(Binder *binder, Cases *cases, bool is_exhaustive, Bound *otherwise) {
    Builder *build = binder->build;
    Bound *node = BUILD(build, SWITCH, NULL, build_list(build));
    VECTOR_EACH (item, cases->cases) {
        Bound *test = item.verdict ?: match_condition(binder, &cases->match, item.test);
        if (item.guard) test = build_binary(build, OPERATOR_AND_ALSO, test, item.guard);
        Bound *entry = BUILD(build, CASE, NULL, test);
        entry->span = item.span;
        entry->label = item.label;
        build_append(build, node->as.switch_statement.cases, entry);
    }
    if (is_exhaustive) node->flags |= BOUND_IS_EXHAUSTIVE;
    build_append(build, cases->match.setup, node);
    build_append(build, cases->match.setup, otherwise);
    return cases->match.setup;
}

// ---- The expression ----

static Bound *throw_unmatched(Binder *binder, Bound *subject) {
    Builder *build = binder->build;
    Type *exception = type_helper(binder->symbols, "SwitchExpressionException");
    Bound *boxed = type_is_ref_struct(subject->type) ? NULL : convert(binder, subject, known(binder, KNOWN_OBJECT));
    return build_throw(build, create_object(binder, exception, ARGUMENTS(binder, boxed), NULL));
}

Bound *bind_switch_expression(Binder *binder, const Syntax *syntax) {
    Cases cases = {.match = match_begin(binder, bind_value(binder, syntax->as.switch_expression.subject))};
    Bound *values = build_list(binder->build);
    Bound *node = binder_pending(binder, PENDING_SWITCH, syntax, NULL, values);
    SYNTAX_EACH (arm, syntax->as.switch_expression.arms) {
        Binder inner = binder_enter_name_scope(binder);
        VECTOR_PUSH(binder->arena, &node->pending->labels, build_label(binder->build));
        add_case(&inner, &cases, arm, VECTOR_LAST(node->pending->labels));
        Bound *value = bind_operand_or_throw(&inner, arm->as.case_label.value);
        cases.has_failed |= is_error(value);
        build_append(binder->build, values, value);
    }
    if (cases.has_failed || is_error(cases.match.subject->value)) return binder_failed(binder);

    bool is_exhaustive = !match_is_reachable(&cases.match, NULL);
    node->pending->selector = dispatch(binder, &cases, is_exhaustive,
                                       is_exhaustive ? NULL : throw_unmatched(binder, cases.match.subject->value));
    Type *type = infer_common_type(binder, values);
    BOUND_EACH (value, values)
        if (type && !converts(binder, value, type)) type = NULL;
    node->type = type_is(type, KNOWN_VOID) ? NULL : type;
    return node;
}

Bound *switch_expression_complete(Binder *binder, Bound *pending, Type *type) {
    Builder *build = binder->build;
    Bound *statements = build_copy(build, pending->pending->selector);
    Bound *result = build_unset_temporary(build, type);
    Label *done = build_label(build);
    BOUND_EACH (value, pending->as.pending_node.parts) {
        build_append(build, statements, build_place(build, pending->pending->labels.items[value_index]));
        build_append(build, statements, build_assign(build, result, convert(binder, value, type)));
        build_append(build, statements, build_goto(build, done));
    }
    build_append(build, statements, build_place(build, done));
    return build_sequence(build, statements, result);
}

// ---- The statement ----

typedef struct SwitchLabels {
    const Cases *cases;
    Label *default_label;
    int finally_depth;
} SwitchLabels;

static Label *find_case(Binder *binder, const Cases *cases, const Syntax *value) {
    Bound *subject = cases->match.subject->value;
    Bound *wanted = bind_operand(binder, value);
    if (!is_null_literal(wanted) && !type_is(subject->type, KNOWN_OBJECT))
        wanted = convert(binder, wanted, type_without_nullable(subject->type));
    if (is_error(wanted)) return NULL;
    VECTOR_EACH (item, cases->cases) {
        const Bound *constant = sole_constant(item.test);
        if (!item.guard &&
            (is_null_literal(wanted) ? item.test->kind == TEST_NULL : constant && constants_equal(constant, wanted)))
            return item.label;
    }
    if (!cases->has_failed)
        FAIL(binder, NO_SUCH_LABEL,
             arena_format(binder->arena, "case %s", source_text(binder->symbols->sources, value->span)));
    return NULL;
}

JumpTarget switch_find_label(Binder *binder, const Syntax *value) {
    const SwitchLabels *labels = binder->switch_labels;
    if (!value && !labels->default_label) FAIL(binder, NO_SUCH_LABEL, "default");
    return (JumpTarget){value ? find_case(binder, labels->cases, value) : labels->default_label, labels->finally_depth};
}

static Label *bind_section_labels(Binder *binder, Cases *cases, SwitchLabels *labels, const Syntax *section) {
    Label *start = build_label(binder->build);
    SYNTAX_EACH (label, section->as.section.labels) {
        if (label->as.case_label.pattern)
            add_case(binder, cases, label, start);
        else if (labels->default_label)
            FAIL_AT(binder, label->span, CASE_REPEATED);
        else
            labels->default_label = start;
    }
    return start;
}

static Bound *bind_section(Binder *binder, const Syntax *section, Label *start, bool is_last) {
    Builder *build = binder->build;
    Bound *node = BUILD(build, SECTION, NULL, BUILD_LIST(build, build_place(build, start)));
    node->span = VECTOR_LAST(section->as.section.labels->list)->span;
    node->flags = is_last ? BOUND_IS_LAST : 0;
    bind_statements(binder, syntax_items(section->as.section.statements), node->as.section.statements);
    return node;
}

// The sections share one scope for the variables that their statements declare, and have one each for their patterns'.
Bound *bind_switch(Binder *binder, const Syntax *syntax) {
    const Syntax *sections = syntax->as.switch_statement.sections;
    int count = syntax_count(sections);
    Bound *subject = bind_value(binder, syntax->as.switch_statement.subject);
    Type *governing = user_conversion_sole_switchable(binder, subject->type);
    Cases cases = {.match = match_begin(binder, governing ? convert(binder, subject, governing) : subject)};
    SwitchLabels labels = {.cases = &cases, .finally_depth = binder->finally_depth};
    JumpTarget done = {build_label(binder->build), binder->finally_depth};
    Binder block = binder_enter_scope(binder);
    block.break_target = &done;
    block.switch_labels = &labels;
    SYNTAX_EACH (section, sections) reserve_names(&block, section->as.section.statements);

    Binder *binders = ARENA_ARRAY(binder->arena, Binder, count);
    Label **starts = ARENA_ARRAY(binder->arena, Label *, count);
    for (int i = 0; i < count; i++) {
        binders[i] = binder_enter_name_scope(&block);
        starts[i] = bind_section_labels(&binders[i], &cases, &labels, syntax_at(sections, i));
    }
    bool is_exhaustive = !labels.default_label && !match_is_reachable(&cases.match, NULL);
    Bound *otherwise = cases.has_failed
                           ? build_throw(binder->build, binder_failed(binder))
                           : build_goto(binder->build, labels.default_label ? labels.default_label : done.label);
    Bound *statements = dispatch(&block, &cases, is_exhaustive, otherwise);
    for (int i = 0; i < count; i++)
        build_append(binder->build, statements,
                     bind_section(&binders[i], syntax_at(sections, i), starts[i], i == count - 1));
    build_append(binder->build, statements, build_place(binder->build, done.label));
    return binder_block(&block, statements);
}
