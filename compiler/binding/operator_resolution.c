// Which operator applies to a pair of operands: a user-defined one if any fits, and otherwise a built-in one.
#include "compiler/binding/binder.h"

Operator operator_of_token(TokenKind token) {
    static const Operator operators[] = {
        [TOKEN_PLUS] = OPERATOR_ADD,
        [TOKEN_MINUS] = OPERATOR_SUBTRACT,
        [TOKEN_STAR] = OPERATOR_MULTIPLY,
        [TOKEN_SLASH] = OPERATOR_DIVIDE,
        [TOKEN_PERCENT] = OPERATOR_REMAINDER,
        [TOKEN_AMPERSAND] = OPERATOR_AND,
        [TOKEN_BAR] = OPERATOR_OR,
        [TOKEN_CARET] = OPERATOR_XOR,
        [TOKEN_SHIFT_LEFT] = OPERATOR_SHIFT_LEFT,
        [TOKEN_SHIFT_RIGHT] = OPERATOR_SHIFT_RIGHT,
        [TOKEN_UNSIGNED_SHIFT_RIGHT] = OPERATOR_SHIFT_RIGHT_UNSIGNED,
        [TOKEN_EQUAL_EQUAL] = OPERATOR_EQUAL,
        [TOKEN_BANG_EQUAL] = OPERATOR_NOT_EQUAL,
        [TOKEN_LESS] = OPERATOR_LESS,
        [TOKEN_LESS_EQUAL] = OPERATOR_LESS_EQUAL,
        [TOKEN_GREATER] = OPERATOR_GREATER,
        [TOKEN_GREATER_EQUAL] = OPERATOR_GREATER_EQUAL,
        [TOKEN_AMPERSAND_AMPERSAND] = OPERATOR_AND_ALSO,
        [TOKEN_BAR_BAR] = OPERATOR_OR_ELSE,
        [TOKEN_TILDE] = OPERATOR_COMPLEMENT,
        [TOKEN_BANG] = OPERATOR_NOT,
        [TOKEN_PLUS_PLUS] = OPERATOR_ADD,
        [TOKEN_MINUS_MINUS] = OPERATOR_SUBTRACT,
    };
    return operators[token];
}

// A type declares `&` and `|`, and gets `&&` and `||` from them.
static TokenKind declared_token(TokenKind token) {
    if (token == TOKEN_AMPERSAND_AMPERSAND) return TOKEN_AMPERSAND;
    return token == TOKEN_BAR_BAR ? TOKEN_BAR : token;
}

// No operator has more built-in signatures than this, and only the closest user-defined ones are worth keeping.
enum { MOST_SIGNATURES = 64 };

typedef struct {
    Binder *binder;
    Operator op;
    Name name;
    Bound *operands[2];
    int count;
    bool may_lift;
    Signature *fitting;
    int fitting_count;
} Search;

Type *signature_operand(const Signature *signature, int index) {
    return signature->is_lifted ? nullable_of(signature->operands[index]) : signature->operands[index];
}

static bool has_operand(const Search *search, KnownType type) {
    for (int i = 0; i < search->count; i++)
        if (type_is(type_without_nullable(search->operands[i]->type), type)) return true;
    return false;
}

// A switch expression counts as its own type, even if its arms would suit another; but an `int` never joins a `ulong`.
static bool fits(const Search *search, const Signature *signature) {
    for (int i = 0; i < search->count; i++) {
        Bound *operand = search->operands[i];
        ConversionKind kind =
            conversion_classify(search->binder, operand, operand->type, signature_operand(signature, i), IMPLICIT);
        bool changes_type = kind == CONVERSION_TARGET_TYPED && operand->type;
        if (!kind || (changes_type && !has_operand(search, KNOWN_ULONG))) return false;
    }
    return true;
}

static bool can_lift(const Search *search, const Signature *signature) {
    for (int i = 0; i < search->count; i++)
        if (can_be_null(signature->operands[i]) || type_is_ref_struct(signature->operands[i])) return false;
    if (operator_short_circuits(search->op)) return false;
    return operator_compares(search->op) ? type_is(signature->result, KNOWN_BOOL) : !can_be_null(signature->result);
}

static void offer(Search *search, Signature signature) {
    for (int i = 0; i < search->fitting_count; i++) {
        const Signature *seen = &search->fitting[i];
        if (seen->method == signature.method && seen->operands[0] == signature.operands[0] &&
            seen->operands[1] == signature.operands[1])
            return;
    }
    if (!fits(search, &signature)) {
        signature.is_lifted = true;
        if (!search->may_lift || !can_lift(search, &signature) || !fits(search, &signature)) return;
    }
    if (search->fitting_count < MOST_SIGNATURES) search->fitting[search->fitting_count++] = signature;
}

static void offer_declared(Search *search, Type *owner, Type *via) {
    MemberList methods = type_members_named(owner, search->name);
    VECTOR_EACH (method, methods) {
        if (method->parameters.count != search->count) continue;
        Type *right = search->count == 2 ? method->parameters.items[1].type : NULL;
        offer(search, (Signature){{method->parameters.items[0].type, right}, method->type, method, via, false});
    }
}

// The nearest class in which any operator fits is the only one that counts.
static void offer_user_defined(Search *search, Type *type) {
    if (!type || (type->known && type->known <= KNOWN_STRING) || type->kind == TYPE_ENUM || type->kind == TYPE_ARRAY)
        return;
    int before = search->fitting_count;
    TypeList path = lookup_path(search->binder, type);
    VECTOR_EACH (owner, path) {
        if (search->fitting_count > before) break;
        offer_declared(search, owner, type);
    }
}

// ---- Built-in operators ----

static void offer_built_in(Search *search, Type *left, Type *right, Type *result) {
    if (operator_compares(search->op)) result = known(search->binder, KNOWN_BOOL);
    offer(search, (Signature){.operands = {left, search->count == 2 ? right : NULL}, .result = result});
}

static bool is_bitwise(Operator op) { return (op >= OPERATOR_AND && op <= OPERATOR_XOR) || op == OPERATOR_COMPLEMENT; }
static bool is_shift(Operator op) { return op >= OPERATOR_SHIFT_LEFT && op <= OPERATOR_SHIFT_RIGHT_UNSIGNED; }
static bool is_equality(Operator op) { return op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL; }

static void offer_numeric(Search *search) {
    Operator op = search->op;
    KnownType last = is_bitwise(op) || is_shift(op) ? KNOWN_ULONG : KNOWN_DOUBLE;
    bool is_negation = search->count == 1 && op == OPERATOR_SUBTRACT;
    if (is_negation && has_operand(search, KNOWN_ULONG)) return;
    for (KnownType kind = KNOWN_INT; kind <= last; kind++) {
        bool is_native = kind == KNOWN_NINT || kind == KNOWN_NUINT;
        if (is_native && !has_operand(search, kind)) continue;
        Type *type = known(search->binder, kind);
        if (is_negation && type_is_integral(type) && !type_is_signed(type)) continue;
        offer_built_in(search, type, is_shift(op) ? known(search->binder, KNOWN_INT) : type, type);
    }
    // With two integers that only reals can hold, such as a long and a ulong, `decimal` makes the choice ambiguous.
    bool has_integer_form = search->fitting_count && type_is_integral(search->fitting[0].operands[0]);
    if (last == KNOWN_DOUBLE && !has_integer_form && !has_operand(search, KNOWN_DOUBLE) &&
        !has_operand(search, KNOWN_FLOAT))
        offer_declared(search, known(search->binder, KNOWN_DECIMAL), NULL);
}

static void offer_for_type(Search *search, Type *type) {
    Operator op = search->op;
    bool is_additive = search->count == 2 && (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT);
    if (type && type->kind == TYPE_DELEGATE && is_additive) offer_built_in(search, type, type, type);
    if (!type || type->kind != TYPE_ENUM) return;
    Type *number = type_enum_underlying(type);
    if (operator_compares(op) || is_bitwise(op)) offer_built_in(search, type, type, type);
    if (!is_additive) return;
    // A zero would fit both subtractions, and is taken for the enum unless it has the number's own type.
    Bound *right = search->operands[1];
    bool is_enum_zero =
        op == OPERATOR_SUBTRACT && !type_same(right->type, number) && converts(search->binder, right, type);
    if (!is_enum_zero) offer_built_in(search, type, number, type);
    offer_built_in(search, op == OPERATOR_ADD ? number : type, type, op == OPERATOR_ADD ? type : number);
}

static bool is_reference_operand(const Bound *operand) {
    return !operand->type ? !is_function(operand) : type_is_reference(operand->type);
}

static bool compares_references(const Search *search) {
    Bound *left = search->operands[0];
    Bound *right = search->operands[1];
    if (!is_reference_operand(left) || !is_reference_operand(right)) return false;
    return !left->type || !right->type ||
           conversion_classify_standard(search->binder, NULL, left->type, right->type, EXPLICIT);
}

static void offer_predefined(Search *search) {
    Binder *binder = search->binder;
    Operator op = search->op;
    Type *boolean = known(binder, KNOWN_BOOL);
    Type *string = known(binder, KNOWN_STRING);
    Type *object = known(binder, KNOWN_OBJECT);
    bool is_logical = operator_short_circuits(op) || op == OPERATOR_NOT;
    if (is_logical || is_equality(op) || (is_bitwise(op) && search->count == 2))
        offer_built_in(search, boolean, boolean, boolean);
    if (is_logical) return;
    bool has_reference = false;
    for (int i = 0; i < search->count; i++) {
        Type *type = search->operands[i]->type;
        offer_for_type(search, type_without_nullable(type));
        has_reference |= type_is(type, KNOWN_STRING) || type_is(type, KNOWN_OBJECT);
    }
    if (!has_reference && !search->fitting_count) offer_numeric(search);
    if (op == OPERATOR_ADD && search->count == 2 && !search->fitting_count) {
        offer_built_in(search, string, string, string);
        offer_built_in(search, string, object, string);
        offer_built_in(search, object, string, string);
    }
    if (is_equality(op) && has_operand(search, KNOWN_STRING)) offer_declared(search, string, NULL);
    if (is_equality(op) && compares_references(search)) offer_built_in(search, object, object, boolean);
}

static int better_signature(const Search *search, const Signature *a, const Signature *b) {
    Preferences tally = {0};
    for (int i = 0; i < search->count; i++) {
        Bound *operand = search->operands[i];
        preferences_add(&tally,
                        better_conversion(search->binder, operand, signature_operand(a, i), signature_operand(b, i)));
    }
    return preferences_result(tally);
}

// Most operators join two values of one of these types, and need no search.
static bool resolve_plain(Binder *binder, Operator op, Bound *left, Bound *right, Signature *best) {
    Type *type = left->type;
    if (!right || type != right->type || !type || op > OPERATOR_GREATER_EQUAL) return false;
    bool is_integer = type_is(type, KNOWN_INT) || (type_is(type, KNOWN_LONG) && !is_shift(op));
    if (!is_integer && !(type_is(type, KNOWN_DOUBLE) && !is_shift(op) && !is_bitwise(op))) return false;
    *best = (Signature){.operands = {type, type}, .result = operator_compares(op) ? known(binder, KNOWN_BOOL) : type};
    return true;
}

bool operator_resolve(Binder *binder, TokenKind token, Bound *left, Bound *right, Signature *best, bool *is_ambiguous) {
    if (resolve_plain(binder, operator_of_token(token), left, right, best)) return true;
    Signature fitting[MOST_SIGNATURES];
    Search search = {.binder = binder,
                     .op = operator_of_token(token),
                     .operands = {left, right},
                     .count = right ? 2 : 1,
                     .fitting = fitting};
    search.name = member_operator_name(binder->symbols, declared_token(token), search.count, false);
    search.may_lift = !left->type || is_nullable(left->type) || (right && (!right->type || is_nullable(right->type)));

    for (int i = 0; i < search.count; i++) offer_user_defined(&search, type_without_nullable(search.operands[i]->type));
    if (!search.fitting_count && token != TOKEN_PLUS_PLUS && token != TOKEN_MINUS_MINUS) offer_predefined(&search);
    if (!search.fitting_count) return false;

    const Signature *winner = search.fitting;
    for (const Signature *other = winner + 1; other < search.fitting + search.fitting_count; other++)
        if (better_signature(&search, other, winner) > 0) winner = other;
    for (const Signature *other = search.fitting; other < search.fitting + search.fitting_count; other++)
        if (other != winner && better_signature(&search, winner, other) <= 0) *is_ambiguous = true;
    *best = *winner;
    return !*is_ambiguous;
}
