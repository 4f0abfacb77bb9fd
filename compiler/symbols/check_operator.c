// Checks user-defined operators and conversions.
#include "compiler/symbols/check.h"

static const TokenKind pairs[][2] = {
    {TOKEN_EQUAL_EQUAL, TOKEN_BANG_EQUAL},
    {TOKEN_LESS, TOKEN_GREATER},
    {TOKEN_LESS_EQUAL, TOKEN_GREATER_EQUAL},
    {TOKEN_TRUE, TOKEN_FALSE},
};

// An interface's operators work on the type parameter that stands for the implementing type.
static bool is_own_type(const Member *method, Type *type) {
    return type_same(type_without_nullable(type), method->owner) || type_same(type, method->owner) ||
           type->kind == TYPE_ERROR || (method->owner->kind == TYPE_INTERFACE && type->kind == TYPE_PARAMETER);
}

static void check_conversion(Check *check) {
    Member *method = check->member;
    Type *from = method->parameters.items[0].type, *to = method->type, *owner = method->owner;
    Type *other = is_own_type(method, from) ? to : from;
    REJECT_TYPE(check, other->kind == TYPE_INTERFACE, CONVERSION_WITH_INTERFACE, other);
    REJECT_TYPE(check, !is_own_type(method, from) && !is_own_type(method, to), CONVERSION_FOREIGN, owner);
    REJECT(check, type_same(from, to), CONVERSION_TO_SELF);
    if (other->kind == TYPE_PARAMETER) return;
    REJECT_TYPE(check, type_derives_from(owner, other), CONVERSION_WITH_BASE, other);
    REJECT_TYPE(check, type_derives_from(other, owner), CONVERSION_WITH_DERIVED, other);
}

static void check_operands(Check *check) {
    Member *method = check->member;
    TokenKind token = method->syntax->token;
    Type *owner = method->owner, *first = method->parameters.items[0].type,
         *last = VECTOR_LAST(method->parameters).type;
    if (token == TOKEN_IMPLICIT || token == TOKEN_EXPLICIT) {
        check_conversion(check);
    } else if (token == TOKEN_PLUS_PLUS || token == TOKEN_MINUS_MINUS) {
        REJECT_TYPE(check, !is_own_type(method, first), INCREMENT_OPERAND_FOREIGN, owner);
        REJECT_TYPE(check, !type_is_subtype(method->type, first), INCREMENT_RESULT_FOREIGN, first);
    } else if (token == TOKEN_SHIFT_LEFT || token == TOKEN_SHIFT_RIGHT || token == TOKEN_UNSIGNED_SHIFT_RIGHT) {
        REJECT_TYPE(check, !is_own_type(method, first), SHIFT_OPERAND_FOREIGN, owner);
    } else if (method->parameters.count == 1) {
        REJECT(check, (token == TOKEN_TRUE || token == TOKEN_FALSE) && !type_is(method->type, KNOWN_BOOL),
               TRUTH_RESULT_NOT_BOOL);
        REJECT_TYPE(check, !is_own_type(method, first), UNARY_OPERAND_FOREIGN, owner);
    } else {
        REJECT_TYPE(check, !is_own_type(method, first) && !is_own_type(method, last), BINARY_OPERANDS_FOREIGN, owner);
    }
}

static void check_partner(Member *method, TokenKind token, DiagnosticKind if_missing) {
    Symbols *symbols = method->owner->symbols;
    MemberList candidates = type_members_named(
        method->owner, declaration_operator_name(symbols->names, token, method->parameters.count, false));
    VECTOR_EACH (candidate, candidates)
        if (member_is_erroneous(candidate) ||
            (member_matches(candidate, method) && member_same_result(candidate, method)))
            return;
    diagnostics_report(symbols->diagnostics, method->span, if_missing, member_display(method), token_text(token));
}

void check_operator(Check *check) {
    Member *method = check->member;
    int count = method->parameters.count;
    if (name_is(method->name, INVALID_OPERATOR_NAME)) {
        REJECT(check, count == 1, OPERATOR_NOT_UNARY);
        REJECT(check, count == 2, OPERATOR_NOT_BINARY);
        REJECT(check, true, OPERATOR_OPERAND_COUNT);
    }
    if (check->has_failed || method->links->interface) return;
    REJECT(check, !member_has(method, MODIFIER_PUBLIC) || !member_is_static(method), OPERATOR_NOT_PUBLIC_STATIC);
    REJECT(check, type_is(method->type, KNOWN_VOID), OPERATOR_RETURNS_VOID);
    check_operands(check);
    if (member_is_erroneous(method)) return;
    if (member_has(method, MODIFIER_CHECKED))
        check_partner(method, method->syntax->token, ERROR_CHECKED_OPERATOR_UNPAIRED);
    for (int i = 0; i < COUNT_OF(pairs); i++)
        for (int side = 0; side < 2; side++)
            if (pairs[i][side] == method->syntax->token)
                check_partner(method, pairs[i][1 - side], ERROR_OPERATOR_UNPAIRED);
}
