// Binds each kind of pattern to tests, and turns tests into conditions.
#include "compiler/binding/patterns.h"

#include <math.h>

typedef struct {
    Binder *binder;
    Match *match;
    bool forbids_variables; // Under `or` and `not`, where they would never be assigned.
    bool has_failed;
} Matcher;

static const Test always = {.kind = TEST_ACTION};

static const Test *keep(Matcher *matcher, Test test) { return arena_copy(matcher->binder->arena, &test, sizeof test); }

// Adds a test that must pass after those so far.
static void require(Matcher *matcher, const Test **tests, Test test) {
    const Test *added = keep(matcher, test);
    *tests = *tests == &always ? added : keep(matcher, (Test){.kind = TEST_AND, .left = *tests, .right = added});
}

static Test null_test(Matcher *matcher, Input *input) {
    return (Test){
        .kind = TEST_NULL, .input = input->object, .code = build_is_null(matcher->binder->build, input->value)};
}

// ---- Inputs ----

static Input *input_of(Binder *binder, Bound *value) {
    Input *input = ARENA_NEW(binder->arena, Input);
    *input = (Input){.value = value, .object = input};
    return input;
}

// What follows an error is bound against this, so that its variables are still declared.
static Input *failed_input(Matcher *matcher) {
    matcher->has_failed = true;
    return input_of(matcher->binder, binder_failed(matcher->binder));
}

static bool runs_script_code(const Bound *source) {
    if (source->kind == BOUND_SEQUENCE) source = source->as.sequence.value;
    if (source->kind != BOUND_PROPERTY && source->kind != BOUND_CALL) return false;
    Member *method = source->kind == BOUND_CALL ? source->member : member_getter(source->member);
    return member_is_virtual(method) || !(method->is_automatic || method->owner->definition->is_library);
}

static void evaluate(Matcher *matcher, Input *input, const Test **test) {
    input->use_count++;
    require(matcher, test, (Test){.kind = TEST_EVALUATE, .input = input});
}

// The input that `source` reads from `parent`, which the test goes on to evaluate. `way` tells it from the others.
static Input *derive(Matcher *matcher, Input *parent, const void *way, Bound *source, const Test **test) {
    Binder *binder = matcher->binder;
    source = require_value(binder, source);
    if (is_error(source)) return failed_input(matcher);
    Input *input = map_get(&matcher->match->inputs, parent, way);
    if (!input) {
        input = input_of(binder, build_unset_temporary(binder->build, source->type));
        input->source = build_assign(binder->build, input->value, source);
        input->has_effects = runs_script_code(source);
        map_put(binder->arena, &matcher->match->inputs, parent, way, input);
    }
    evaluate(matcher, input, test);
    return input;
}

static Name way_of(Matcher *matcher, const char *what, int number) {
    return binder_name(matcher->binder, arena_format(matcher->binder->arena, "%s %d", what, number));
}

// Tests that the input is a `type`, which null never is, and returns it as one.
static Input *narrow(Matcher *matcher, Input *input, Type *type, Span span, const Test **test) {
    Binder *binder = matcher->binder;
    Type *from = input->value->type;
    if (from->kind == TYPE_ERROR || type->kind == TYPE_ERROR) return failed_input(matcher);
    if (!could_be_instance(binder, from, type)) {
        FAIL_AT(binder, span, PATTERN_TYPE, type_display(from), type_display(type));
        return failed_input(matcher);
    }
    if (!type_is_subtype(type_without_nullable(from), type)) {
        Bound *code = build_is_type(binder->build, input->value, type);
        require(matcher, test, (Test){.kind = TEST_TYPE, .input = input->object, .type = type, .code = code});
    } else if (can_be_null(from)) {
        require(matcher, test, (Test){.kind = TEST_NOT, .left = keep(matcher, null_test(matcher, input))});
    }
    if (type_same(from, type)) return input;

    Bound *source =
        type_same(type_without_nullable(from), type)
            ? build_invoke(binder->build, input->value, "GetValueOrDefault", build_list(binder->build))
            : build_sure_convert(binder->build, convert(binder, input->value, known(binder, KNOWN_OBJECT)), type);
    Input *narrowed = derive(matcher, input->object, type->canonical, source, test);
    narrowed->object = input->object;
    return narrowed;
}

static Input *require_present(Matcher *matcher, Input *input, const Test **test) {
    return narrow(matcher, input, type_without_nullable(input->value->type), (Span){0}, test);
}

// ---- Constants ----

static bool is_nan(const Bound *constant) {
    return type_is_floating(constant->type) && isnan(constant->constant->real);
}

static Bound *require_ordered(Binder *binder, Bound *constant) {
    if (is_error(constant)) return constant;
    if (is_nan(constant)) return FAIL_AT(binder, constant->span, PATTERN_ORDERS_NAN);
    if (type_is_numeric(type_enum_underlying(constant->type))) return constant;
    return FAIL_AT(binder, constant->span, PATTERN_NOT_ORDERED, type_display(constant->type));
}

static Bound *comparison(Binder *binder, TokenKind token, Bound *value, Bound *constant) {
    Builder *build = binder->build;
    if (type_is_span(value->type)) {
        Bound *extensions =
            build_node(build, BOUND_TYPE, type_library(binder->symbols, "System", "MemoryExtensions", 0));
        Type *characters = type_known_of(KNOWN_READ_ONLY_SPAN, known(binder, KNOWN_CHAR));
        return call_by_name(
            binder, extensions, "SequenceEqual",
            ARGUMENTS(binder, convert(binder, value, characters), convert(binder, constant, characters)));
    }
    return is_nan(constant) ? build_binary(build, OPERATOR_NOT_EQUAL, value, value)
                            : apply_operator(binder, token, value, constant);
}

static void compare(Matcher *matcher, Input *input, TokenKind token, Bound *constant, const Test **test) {
    Bound *code = comparison(matcher->binder, token, input->value, constant);
    matcher->has_failed |= is_error(code);
    Operator op = operator_of_token(token);
    require(matcher, test, (Test){.kind = TEST_COMPARE, .input = input, .op = op, .constant = constant, .code = code});
}

static Input *match_constant(Matcher *matcher, Input *input, TokenKind token, Bound *constant, const Test **test) {
    Binder *binder = matcher->binder;
    Span span = constant->span;
    Type *type = type_without_nullable(input->value->type);
    if (is_pending(constant, PENDING_DEFAULT)) constant = FAIL_AT(binder, span, PATTERN_IS_DEFAULT);
    if (is_error(constant) || type->kind == TYPE_ERROR) return failed_input(matcher);
    if (constant->kind == BOUND_CONSTANT && constant->constant->is_null && token == TOKEN_EQUAL_EQUAL) {
        if (!can_be_null(input->value->type)) matcher->has_failed |= is_error(convert(binder, constant, type));
        require(matcher, test, null_test(matcher, input));
        return input;
    }
    bool is_text =
        type_is(constant->type, KNOWN_STRING) &&
        (type_is(type, KNOWN_STRING) || (type_is_span(type) && type_is(type_first_argument(type), KNOWN_CHAR)));
    bool keeps_own_type = is_text || type->kind == TYPE_PARAMETER ||
                          (constant->type && type_is_reference(type) && type_is_subtype(constant->type, type));
    constant = keeps_own_type ? settle(binder, constant) : convert(binder, constant, type);
    if (!is_constant(constant) && !is_error(constant))
        constant = FAIL_AT(binder, span, PATTERN_NOT_CONSTANT, type_display(type));
    constant = require_folded(binder, constant);
    if (token != TOKEN_EQUAL_EQUAL) constant = require_ordered(binder, constant);
    if (is_error(constant)) return failed_input(matcher);
    if (!is_text) input = narrow(matcher, input, constant->type, span, test);
    compare(matcher, input, token, constant, test);
    return input;
}

// ---- Patterns with parts ----

// Adds the pattern's tests, and returns the input as what the pattern has shown it to be.
static Input *match_pattern(Matcher *matcher, Input *input, const Syntax *pattern, const Test **test);

static void designate(Matcher *matcher, Input *input, const Syntax *designation, const Test **test) {
    Binder *binder = matcher->binder;
    if (!designation || name_is(designation->name, "_")) return;
    if (matcher->forbids_variables) FAIL_AT(binder, designation->span, VARIABLE_UNDER_NOT_OR);
    Local *local = binder_declare(binder, designation->name, designation->span, input->value->type);
    require(matcher, test, (Test){.kind = TEST_ACTION, .code = build_declaration(binder->build, local, input->value)});
}

static void require_count(Matcher *matcher, Input *input, Member *length, TokenKind token, int count,
                          const Test **test) {
    Input *size = derive(matcher, input, length, access_data(matcher->binder, input->value, length, NULL), test);
    size->is_length = true;
    compare(matcher, size, token, build_int(matcher->binder->build, count), test);
}

// A negative index counts from the end.
static Input *element_at(Matcher *matcher, Input *input, int index, const Test **test) {
    Binder *binder = matcher->binder;
    Bound *position = build_int(binder->build, abs(index));
    if (index < 0) position = create_index(binder, position, true);
    Bound *element = access_element(binder, input->value, ARGUMENTS(binder, position));
    return derive(matcher, input, way_of(matcher, "element", index), element, test);
}

// All but so many elements at each end.
static Input *slice_of(Matcher *matcher, Input *input, int before, int after, const Test **test) {
    Binder *binder = matcher->binder;
    Bound *start = create_index(binder, build_int(binder->build, before), false);
    Bound *end = create_index(binder, build_int(binder->build, after), true);
    Bound *slice = access_element(binder, input->value, ARGUMENTS(binder, create_range(binder, start, end)));
    return derive(matcher, input, way_of(matcher, way_of(matcher, "slice", before), after), slice, test);
}

static Input *deconstruction_of(Matcher *matcher, Input *input, int count, const Test **test) {
    Binder *binder = matcher->binder;
    Name way = way_of(matcher, "Deconstruct", count);
    Input *call = map_get(&matcher->match->inputs, input, way);
    if (!call) {
        Bound *statements = build_list(binder->build);
        call = input_of(binder, NULL);
        call->parts = deconstruct_value(binder, input->value, count, statements);
        call->source = build_block(binder->build, statements);
        call->has_effects = !type_is_tuple(input->value->type) && !type_has(input->value->type, MODIFIER_RECORD);
        map_put(binder->arena, &matcher->match->inputs, input, way, call);
    }
    evaluate(matcher, call, test);
    return call;
}

// The inputs at each position: a tuple's elements, what `Deconstruct` gives, or the items of any `ITuple`.
static Input **positions_of(Matcher *matcher, Input *input, int count, bool is_untyped, const Test **test) {
    Binder *binder = matcher->binder;
    Input **positions = ARENA_ARRAY(binder->arena, Input *, count);
    Type *type = input->value->type;
    bool is_any_tuple =
        is_untyped && (type_is(type, KNOWN_OBJECT) ||
                       (type->definition && type->definition->is_library && name_is(type->definition->name, "ITuple")));
    if (is_any_tuple) {
        Type *tuple = type_helper(binder->symbols, "ITuple");
        input = narrow(matcher, input, tuple, (Span){0}, test);
        require_count(matcher, input, countable_length(binder, tuple), TOKEN_EQUAL_EQUAL, count, test);
        for (int i = 0; i < count; i++) positions[i] = element_at(matcher, input, i, test);
        return positions;
    }
    Input *call = deconstruction_of(matcher, input, count, test);
    for (int i = 0; i < count; i++) {
        Bound *part = call->parts ? bound_at(call->parts, i) : binder_failed(binder);
        positions[i] = derive(matcher, call, way_of(matcher, "element", i), part, test);
    }
    return positions;
}

static void match_var(Matcher *matcher, Input *input, const Syntax *designation, const Test **test) {
    const Syntax *parts = designation->as.designation.parts;
    if (!parts) {
        designate(matcher, input, designation, test);
        return;
    }
    Input **positions = positions_of(matcher, require_present(matcher, input, test), syntax_count(parts), true, test);
    SYNTAX_EACH (part, parts) match_var(matcher, positions[part_index], part, test);
}

static bool is_list_length(Binder *binder, Type *type, const Member *property) {
    if (!name_is(property->name, "Length") && !name_is(property->name, "Count")) return false;
    bool is_indexable = type->rank == 1 || lookup_members(binder, type, binder_name(binder, "this[]"), false).count;
    return is_indexable && property == countable_length(binder, type);
}

static Input *follow_path(Matcher *matcher, Input *input, const Syntax *path, const Test **test) {
    Binder *binder = matcher->binder;
    if (path->kind != SYNTAX_NAME && path->kind != SYNTAX_MEMBER) {
        FAIL_AT(binder, path->span, PROPERTY_PATTERN_NEEDS_NAME);
        return failed_input(matcher);
    }
    if (path->kind == SYNTAX_MEMBER)
        input = require_present(matcher, follow_path(matcher, input, path->as.member.target, test), test);
    Bound *member = access_member(binder, input->value, path, false);
    if (member->kind == BOUND_METHOD_GROUP) member = FAIL_AT(binder, path->span, NO_GETTER, path->name);
    bool is_named_by_member = !is_error(member) && member->kind != BOUND_CONSTANT;
    Input *part = derive(matcher, input, is_named_by_member ? (const void *)member->member : path, member, test);
    part->is_length |= member->kind == BOUND_PROPERTY && is_list_length(binder, input->value->type, member->member);
    return part;
}

static Input *match_recursive(Matcher *matcher, Input *input, const Syntax *pattern, const Test **test) {
    Binder *binder = matcher->binder;
    const Syntax *type = pattern->as.pattern.type;
    if (type && type->kind == SYNTAX_NAME && binder_is_var(binder, type) && pattern->as.pattern.designation) {
        match_var(matcher, input, pattern->as.pattern.designation, test);
        return input;
    }
    if (type && type->kind == SYNTAX_NULLABLE_TYPE) FAIL_AT(binder, type->span, PATTERN_TYPE_NULLABLE);
    input = type ? narrow(matcher, input, type_without_nullable(binder_type(binder, type)), type->span, test)
                 : require_present(matcher, input, test);
    const Syntax *subpatterns = pattern->as.pattern.positions;
    Input **positions = subpatterns ? positions_of(matcher, input, syntax_count(subpatterns), !type, test) : NULL;
    for (int i = 0; positions && i < syntax_count(subpatterns); i++)
        match_pattern(matcher, positions[i], syntax_at(subpatterns, i)->as.subpattern.pattern, test);
    SYNTAX_EACH (property, pattern->as.pattern.properties) {
        const Syntax *path = property->as.subpattern.path;
        if (!path) FAIL_AT(binder, property->span, PROPERTY_PATTERN_NEEDS_NAME);
        match_pattern(matcher, path ? follow_path(matcher, input, path, test) : failed_input(matcher),
                      property->as.subpattern.pattern, test);
    }
    designate(matcher, input, pattern->as.pattern.designation, test);
    return input;
}

static Input *match_list(Matcher *matcher, Input *input, const Syntax *pattern, const Test **test) {
    Binder *binder = matcher->binder;
    const Syntax *items = pattern->as.list_pattern.items;
    int count = syntax_count(items);
    int slice = count;
    SYNTAX_EACH (item, items)
        if (item->kind == SYNTAX_SLICE_PATTERN && slice == count) slice = item_index;

    input = require_present(matcher, input, test);
    Member *length = is_error(input->value) ? NULL : countable_length(binder, input->value->type);
    if (!length && !is_error(input->value))
        FAIL_AT(binder, pattern->span, NOT_COUNTABLE, type_display(input->value->type));
    if (length)
        require_count(matcher, input, length, slice < count ? TOKEN_GREATER_EQUAL : TOKEN_EQUAL_EQUAL,
                      count - (slice < count), test);
    else
        input = failed_input(matcher);

    SYNTAX_EACH (item, items) {
        int i = item_index;
        const Syntax *subpattern = i == slice ? item->as.slice_pattern.operand : item;
        if (!subpattern || name_is_discard(binder, subpattern)) continue;
        Input *part = i == slice ? slice_of(matcher, input, i, count - i - 1, test)
                                 : element_at(matcher, input, i < slice ? i : i - count, test);
        match_pattern(matcher, part, subpattern, test);
    }
    designate(matcher, input, pattern->as.list_pattern.designation, test);
    return input;
}

// A name may be a constant or a type. Where it is some other value as well as a type, the type is meant.
Bound *bind_type_or_constant(Binder *binder, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_NAME && !syntax->as.simple.type_arguments &&
        scope_find(binder->scope, syntax->name, 0, binder->diagnostics, syntax->span).type) {
        Binder quiet = binder_quiet(binder);
        if (!is_constant(bind_any(&quiet, syntax)))
            return build_node(binder->build, BOUND_TYPE, binder_type(binder, syntax));
    }
    Bound *node = bind_any(binder, syntax);
    return node->kind == BOUND_TYPE ? node : require_value(binder, node);
}

// An operand of `or` or `not`: its tests, and the type that passing them shows the input to have.
typedef struct {
    const Test *test;
    Type *type;
} Alternative;

static Alternative match_alternative(Matcher *matcher, Input *input, const Syntax *pattern) {
    const Test *test = &always;
    bool forbade_variables = matcher->forbids_variables;
    matcher->forbids_variables = true;
    Type *type = match_pattern(matcher, input, pattern, &test)->value->type;
    matcher->forbids_variables = forbade_variables;
    return (Alternative){test, type};
}

static Input *match_either(Matcher *matcher, Input *input, const Syntax *pattern, const Test **test) {
    Alternative left = match_alternative(matcher, input, pattern->as.or_pattern.left);
    Alternative right = match_alternative(matcher, input, pattern->as.or_pattern.right);
    require(matcher, test, (Test){.kind = TEST_OR, .left = left.test, .right = right.test});
    Type *wider = type_is_subtype(left.type, right.type) ? right.type : left.type;
    bool narrows = type_is_subtype(right.type, wider) && !type_same(left.type, input->value->type) &&
                   !type_same(right.type, input->value->type);
    return narrows ? narrow(matcher, input, wider, pattern->span, test) : input;
}

static Input *match_pattern(Matcher *matcher, Input *input, const Syntax *pattern, const Test **test) {
    Binder *binder = matcher->binder;
    switch (pattern->kind) {
    case SYNTAX_PATTERN: return match_recursive(matcher, input, pattern, test);
    case SYNTAX_LIST_PATTERN: return match_list(matcher, input, pattern, test);
    case SYNTAX_RELATIONAL_PATTERN:
        return match_constant(matcher, input, pattern->token,
                              bind_operand(binder, pattern->as.relational_pattern.value), test);
    case SYNTAX_AND_PATTERN:
        return match_pattern(matcher, match_pattern(matcher, input, pattern->as.and_pattern.left, test),
                             pattern->as.and_pattern.right, test);
    case SYNTAX_NOT_PATTERN: {
        const Test *operand = match_alternative(matcher, input, pattern->as.not_pattern.operand).test;
        require(matcher, test, (Test){.kind = TEST_NOT, .left = operand});
        return input;
    }
    case SYNTAX_OR_PATTERN: return match_either(matcher, input, pattern, test);
    case SYNTAX_SLICE_PATTERN: FAIL_AT(binder, pattern->span, MISPLACED_SLICE); return failed_input(matcher);
    default: break;
    }
    if (pattern->kind == SYNTAX_NAME && name_is(pattern->name, "_")) return input;
    Bound *named = bind_type_or_constant(binder, pattern);
    if (named->kind == BOUND_TYPE)
        return narrow(matcher, input, type_without_nullable(named->type), pattern->span, test);
    return match_constant(matcher, input, TOKEN_EQUAL_EQUAL, named, test);
}

// ---- The whole ----

Match match_begin(Binder *binder, Bound *subject) {
    enum { EFFORT = 1000000 };
    Match match = {.setup = build_list(binder->build), .effort_left = EFFORT};
    if (type_is(subject->type, KNOWN_VOID)) subject = FAIL_AT(binder, subject->span, VOID_SUBJECT);
    if (subject->kind == BOUND_CONSTANT) match.constant = subject;
    match.subject =
        input_of(binder, is_error(subject) ? subject : build_temporary(binder->build, match.setup, subject));
    return match;
}

const Test *match_bind(Binder *binder, Match *match, const Syntax *pattern) {
    Matcher matcher = {.binder = binder, .match = match};
    const Test *test = &always;
    match_pattern(&matcher, match->subject, pattern, &test);
    return matcher.has_failed ? NULL : test;
}

static Bound *evaluation_of(Binder *binder, Match *match, Input *input) {
    Builder *build = binder->build;
    bool may_change = match->guards_have_effects && input->object == input;
    if (input->use_count == 1 || !(input->has_effects || may_change)) return input->source;
    if (!input->is_ready) input->is_ready = build_temporary(build, match->setup, build_bool(build, false));
    Bound *once = BUILD_LIST(build, input->source, build_assign(build, input->is_ready, build_bool(build, true)));
    return build_if(build, build_not(build, input->is_ready), build_block(build, once), NULL);
}

Bound *match_condition(Binder *binder, Match *match, const Test *test) {
    Builder *build = binder->build;
    switch (test->kind) {
    case TEST_AND:
    case TEST_OR: {
        Bound *left = match_condition(binder, match, test->left);
        return build_binary(build, test->kind == TEST_AND ? OPERATOR_AND_ALSO : OPERATOR_OR_ELSE, left,
                            match_condition(binder, match, test->right));
    }
    case TEST_NOT: return build_not(build, match_condition(binder, match, test->left));
    case TEST_ACTION: return build_sequence(build, BUILD_LIST(build, test->code), build_bool(build, true));
    case TEST_EVALUATE:
        return build_sequence(build, BUILD_LIST(build, evaluation_of(binder, match, test->input)),
                              build_bool(build, true));
    case TEST_NULL:
    case TEST_TYPE:
    case TEST_COMPARE: return test->code;
    }
    UNREACHABLE();
}
