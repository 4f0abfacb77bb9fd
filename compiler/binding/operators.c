// Unary and binary operators: the nodes for the signature that resolution chose, lifted if need be.
#include "compiler/binding/binder.h"

// Built-in operators work on `int` and wider.
static Type *promoted(Binder *binder, Type *type) {
    type = type_enum_underlying(type);
    return type_is_integral(type) && type->known < KNOWN_INT ? known(binder, KNOWN_INT) : type;
}

static Bound *with_overflow_mode(Binder *binder, Bound *node) {
    bool can_overflow = node->op <= OPERATOR_MULTIPLY || node->op == OPERATOR_NEGATE;
    if (can_overflow && binder->overflow == OVERFLOW_CHECKED && type_is_integral(node->type))
        node->flags |= BOUND_IS_CHECKED;
    return node;
}

static Bound *primitive_unary(Binder *binder, Operator op, Bound *operand) {
    if (op == OPERATOR_ADD) return mere_value(binder, operand);
    if (op == OPERATOR_SUBTRACT) op = OPERATOR_NEGATE;
    return fold_unary(binder, op, operand) ?: with_overflow_mode(binder, build_unary(binder->build, op, operand));
}

static Bound *primitive_binary(Binder *binder, Operator op, Bound *left, Bound *right) {
    return fold_binary(binder, op, left, right)
               ?: with_overflow_mode(binder, build_binary(binder->build, op, left, right));
}

static Bound *concatenate(Binder *binder, Bound *left, Bound *right) {
    return fold_concat(binder, left, right) ?: BUILD(binder->build, CONCAT, known(binder, KNOWN_STRING), left, right);
}

// The operands have the signature's plain types.
static Bound *apply_plain(Binder *binder, Operator op, const Signature *signature, Bound *left, Bound *right) {
    if (is_error(left) || (right && is_error(right))) return binder_failed(binder);
    if (signature->method) {
        Bound *folded = type_is(signature->method->owner, KNOWN_STRING) ? fold_binary(binder, op, left, right) : NULL;
        return folded
                   ?: call_operator(binder, signature->method, signature->via, BUILD_LIST(binder->build, left, right));
    }
    if (left->type->kind == TYPE_DELEGATE) return build_combine(binder->build, op == OPERATOR_ADD, left, right);

    left = cast(binder, left, promoted(binder, left->type));
    Bound *result = right ? primitive_binary(binder, op, left, cast(binder, right, promoted(binder, right->type)))
                          : primitive_unary(binder, op, left);
    Binder narrowing = *binder;
    if (op == OPERATOR_COMPLEMENT) narrowing.overflow = OVERFLOW_UNCHECKED;
    return cast(&narrowing, result, signature->result);
}

// ---- Lifting ----

static Bound *negate_if(Binder *binder, bool is_negated, Bound *condition) {
    return is_negated ? primitive_unary(binder, OPERATOR_NOT, condition) : condition;
}

// `bool?` has three-valued logic. The right operand decides `&` if the left is true, or is null beside a false.
static Bound *three_valued(Binder *binder, Operator op, Bound *left, Bound *right) {
    Builder *build = binder->build;
    Bound *left_is_true = build_invoke(build, left, "GetValueOrDefault", build_list(build));
    Bound *right_is_true = build_invoke(build, right, "GetValueOrDefault", build_list(build));
    Bound *is_null_beside_false =
        build_binary(build, OPERATOR_AND_ALSO, build_not(build, right_is_true), build_is_null(build, left));
    Bound *test = build_binary(build, OPERATOR_OR_ELSE, left_is_true, is_null_beside_false);
    return op == OPERATOR_AND ? build_conditional(build, test, right, left)
                              : build_conditional(build, test, left, right);
}

static Bound *apply_lifted(Binder *binder, Operator op, const Signature *signature, Bound *const operands[2]) {
    Builder *build = binder->build;
    bool is_three_valued = type_is(signature->operands[0], KNOWN_BOOL) && (op == OPERATOR_AND || op == OPERATOR_OR);
    int count = operands[1] ? 2 : 1;
    Bound *setup = build_list(build);
    Bound *saved[2] = {0};
    Bound *plain[2] = {0};
    for (int i = 0; i < count; i++) {
        bool stays_plain = !is_three_valued && converts(binder, operands[i], signature->operands[i]);
        saved[i] = convert(binder, operands[i], stays_plain ? signature->operands[i] : signature_operand(signature, i));
        if (is_error(saved[i])) return saved[i];
        saved[i] = build_temporary(build, setup, saved[i]);
        plain[i] = stays_plain ? saved[i] : nullable_placeholder(binder, saved[i]);
    }
    if (is_three_valued) return build_sequence(build, setup, three_valued(binder, op, saved[0], saved[1]));

    Bound *result = apply_plain(binder, op, signature, plain[0], plain[1]);
    if (!operator_compares(op)) result = nullable_wrap(binder, result);
    for (int i = count - 1; i >= 0 && !is_error(result); i--) {
        if (plain[i] == saved[i]) continue;
        Bound *absent = build_default(build, result->type);
        if (op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL) {
            Bound *are_equal = i == 0 && plain[1] != saved[1] ? build_is_null(build, saved[1]) : absent;
            absent = negate_if(binder, op == OPERATOR_NOT_EQUAL, are_equal);
        }
        result = nullable_if_present(binder, saved[i], plain[i], result, absent);
    }
    return build_sequence(build, setup, result);
}

// ---- Choosing the form ----

static Bound *try_truth_operator(Binder *binder, Bound *value, bool truth) {
    if (!value->type) return NULL;
    MemberList operators =
        lookup_members(binder, value->type, binder_name(binder, truth ? "op_True" : "op_False"), true);
    if (!operators.count) return NULL;
    return call_operator(binder, operators.items[0], value->type, BUILD_LIST(binder->build, value));
}

Bound *to_condition(Binder *binder, Bound *value) {
    Type *boolean = known(binder, KNOWN_BOOL);
    Bound *truth = converts(binder, value, boolean) ? NULL : try_truth_operator(binder, value, true);
    return truth ? truth : convert(binder, value, boolean);
}

// For a user-defined `&`, `a && b` is `operator false(a) ? a : a & b`.
static Bound *short_circuit(Binder *binder, Operator op, const Signature *signature, Bound *left, Bound *right) {
    Bound *setup = build_list(binder->build);
    left = build_temporary(binder->build, setup, left);
    Bound *is_decided = try_truth_operator(binder, left, op == OPERATOR_OR_ELSE);
    if (!is_decided || !type_same(signature->result, left->type))
        return binder_error(binder, binder->build->span,
                            is_decided ? ERROR_SHORT_CIRCUIT_TYPES : ERROR_SHORT_CIRCUIT_NEEDS_TRUTH,
                            member_display(signature->method));
    return build_sequence(
        binder->build, setup,
        build_conditional(binder->build, is_decided, left, apply_plain(binder, op, signature, left, right)));
}

// Concatenation takes any operand as it is, so that nothing is boxed.
static Bound *concat_operand(Binder *binder, Bound *operand, Type *type) {
    return type_is(type, KNOWN_OBJECT) && operand->type ? settle(binder, operand) : convert(binder, operand, type);
}

static Bound *apply_signature(Binder *binder, Operator op, const Signature *signature, Bound *left, Bound *right) {
    if (signature->is_lifted) return apply_lifted(binder, op, signature, (Bound *[]){left, right});
    if (!signature->method && type_is(signature->result, KNOWN_STRING))
        return concatenate(binder, concat_operand(binder, left, signature->operands[0]),
                           concat_operand(binder, right, signature->operands[1]));
    left = convert(binder, left, signature->operands[0]);
    if (right) right = convert(binder, right, signature->operands[1]);
    if (signature->method && operator_short_circuits(op)) return short_circuit(binder, op, signature, left, right);
    return apply_plain(binder, op, signature, left, right);
}

// A comparison with `null` is a plain test, unless the type has an operator of its own for it.
static Bound *try_null_test(Binder *binder, TokenKind token, Bound *left, Bound *right, const Signature *signature) {
    if ((token != TOKEN_EQUAL_EQUAL && token != TOKEN_BANG_EQUAL) || !(is_null_literal(left) || is_null_literal(right)))
        return NULL;
    Bound *operand = is_null_literal(left) ? right : left;
    if (is_null_literal(operand)) return build_bool(binder->build, token == TOKEN_EQUAL_EQUAL);
    if (!operand->type || !can_be_null(operand->type) || type_is(operand->type, KNOWN_VOID)) return NULL;
    bool is_own = signature && signature->method && !signature->is_lifted && !type_is(operand->type, KNOWN_STRING) &&
                  operand->type->kind != TYPE_DELEGATE;
    if (is_own) return NULL;
    Bound *is_null = operand->kind == BOUND_CONSTANT ? build_bool(binder->build, operand->constant->is_null)
                                                     : build_is_null(binder->build, settle(binder, operand));
    return negate_if(binder, token == TOKEN_BANG_EQUAL, is_null);
}

static bool needs_own_type(const Bound *operand, bool is_equality) {
    return is_pending(operand, PENDING_NEW) || (is_pending(operand, PENDING_DEFAULT) && !is_equality);
}

static Bound *resolve_and_apply(Binder *binder, TokenKind token, Bound *left, Bound *right, bool *is_ambiguous) {
    if (is_error(left) || (right && is_error(right))) return binder_failed(binder);
    bool is_equality = right && (token == TOKEN_EQUAL_EQUAL || token == TOKEN_BANG_EQUAL);
    Bound *doubtful = right && needs_own_type(right, is_equality) ? right : left;
    if (needs_own_type(doubtful, is_equality))
        return FAIL(binder, OPERAND_NEEDS_TYPE, token_text(token), binder_describe(doubtful));
    Signature signature;
    Bound *result = is_equality ? tuple_compare(binder, token, left, right) : NULL;
    if (result) return result;
    if (is_equality && is_pending(left, PENDING_DEFAULT) && is_pending(right, PENDING_DEFAULT))
        return FAIL(binder, DEFAULTS_COMPARED, token_text(token));
    if (is_equality && is_pending(left, PENDING_DEFAULT) && right->type) left = convert(binder, left, right->type);
    if (is_equality && is_pending(right, PENDING_DEFAULT) && left->type) right = convert(binder, right, left->type);
    bool is_resolved = operator_resolve(binder, token, left, right, &signature, is_ambiguous);
    result = right ? try_null_test(binder, token, left, right, is_resolved ? &signature : NULL) : NULL;
    return result || !is_resolved ? result : apply_signature(binder, operator_of_token(token), &signature, left, right);
}

Bound *try_operator(Binder *binder, TokenKind token, Bound *left, Bound *right) {
    bool is_ambiguous = false;
    return resolve_and_apply(binder, token, left, right, &is_ambiguous);
}

Bound *apply_operator(Binder *binder, TokenKind token, Bound *left, Bound *right) {
    bool is_ambiguous = false;
    Bound *result = resolve_and_apply(binder, token, left, right, &is_ambiguous);
    if (result) return result;
    Span span = binder->build->span;
    if (!right) return FAIL_AT(binder, span, NO_UNARY_OPERATOR, token_text(token), binder_describe(left));
    return binder_error(binder, span, is_ambiguous ? ERROR_AMBIGUOUS_OPERATOR : ERROR_NO_BINARY_OPERATOR,
                        token_text(token), binder_describe(left), binder_describe(right));
}

// The least `int` and the least `long` can only be written with a minus sign before a literal that is too large.
static Bound *try_least_integer(Binder *binder, const Syntax *operand) {
    if (operand->kind != SYNTAX_LITERAL || !operand->literal.is_plain_decimal) return NULL;
    const Literal *literal = &operand->literal;
    if (literal->kind == LITERAL_UINT && literal->integer == (uint64_t)1 << 31)
        return build_int(binder->build, INT32_MIN);
    if (literal->kind == LITERAL_ULONG && literal->integer == (uint64_t)1 << 63)
        return build_integer(binder->build, known(binder, KNOWN_LONG), INT64_MIN);
    return NULL;
}

Bound *bind_unary(Binder *binder, const Syntax *syntax) {
    const Syntax *operand = syntax->as.unary.operand;
    TokenKind token = syntax->token;
    if (token == TOKEN_PLUS_PLUS || token == TOKEN_MINUS_MINUS) return bind_increment(binder, syntax, operand);
    if (syntax->kind == SYNTAX_POSTFIX) return bind_any(binder, operand); // `x!` only speaks to warnings.
    if (token == TOKEN_CARET) return create_index(binder, bind_as(binder, operand, known(binder, KNOWN_INT)), true);
    Bound *least = token == TOKEN_MINUS ? try_least_integer(binder, operand) : NULL;
    return least ? least : apply_operator(binder, token, bind_operand(binder, operand), NULL);
}

static bool is_utf8_text(const Syntax *syntax) {
    if (syntax->kind != SYNTAX_BINARY) return syntax->kind == SYNTAX_LITERAL && syntax->literal.kind == LITERAL_UTF8;
    return syntax->token == TOKEN_PLUS && is_utf8_text(syntax->as.binary.right) && is_utf8_text(syntax->as.binary.left);
}

static Bound *join_utf8(Binder *binder, Bound *left, Bound *right) {
    if (left->kind != BOUND_BUFFER || right->kind != BOUND_BUFFER) return left->kind == BOUND_BUFFER ? left : right;
    BOUND_EACH (byte, right->as.buffer.items) build_append(binder->build, left->as.buffer.items, byte);
    return left;
}

Bound *bind_binary(Binder *binder, const Syntax *syntax) {
    Bound *left = bind_operand(binder, syntax->as.binary.left);
    const Syntax *right = syntax->as.binary.right;
    if (is_utf8_text(syntax)) return join_utf8(binder, left, bind_operand(binder, right));
    if (syntax->token == TOKEN_QUESTION_QUESTION)
        return bind_coalesce(binder, left, bind_operand_or_throw(binder, right));
    return apply_operator(binder, syntax->token, left, bind_operand(binder, right));
}
