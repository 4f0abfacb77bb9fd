// Pattern matching. A pattern is bound to a formula of simple tests on inputs, where an input is the subject or
// something reached from it. The arms of one switch share their inputs. That lets the formulas be compared, to find
// an arm that can never match, and lets a property be read once however many arms look at it.
#pragma once

#include "compiler/binding/binder.h"

typedef struct Input {
    Bound *value;         // A temporary.
    Bound *source;        // The statement that sets it; NULL for the subject and for the parts of a `Deconstruct`.
    struct Input *object; // The input that this is a cast of, at the end of the chain; or itself.
    Bound *parts;         // What a `Deconstruct` gives.
    bool has_effects;     // Its source runs the script's code, so it must not run twice...

    Bound *is_ready; // ...which this flag sees to, if several tests ask for it.
    int use_count;
    bool is_length; // So it is never negative.
} Input;

typedef enum {
    TEST_AND,
    TEST_OR,
    TEST_NOT,
    TEST_ACTION,   // True, having run `code` if there is any.
    TEST_EVALUATE, // True, having set the input.
    TEST_NULL,
    TEST_TYPE,
    TEST_COMPARE,
} TestKind;

typedef struct Test {
    TestKind kind;
    const struct Test *left, *right;
    Input *input;
    Type *type;
    Operator op;
    const Bound *constant;
    Bound *code;
} Test;

typedef struct {
    Bound *setup; // What runs before any test.
    Input *subject;
    const Bound *constant;        // The subject, if it is one.
    Map inputs;                   // By the input that they come from, and the way from it.
    VECTOR(const Test *) handled; // The patterns of earlier arms that have no guard.
    bool guards_have_effects;     // So whatever has been read may have changed since.
    long effort_left;
} Match;

Bound *bind_type_or_constant(Binder *binder, const Syntax *syntax); // A TYPE, or else a value.

Match match_begin(Binder *binder, Bound *subject);
const Test *match_bind(Binder *binder, Match *match, const Syntax *pattern); // NULL after an error.
Bound *match_condition(Binder *binder, Match *match, const Test *test);      // Only once every pattern is bound.

// Whether some value passes the test (any value, if it is NULL) and none of the handled ones. When the question is too
// hard, the answer is yes.
bool match_is_reachable(Match *match, const Test *test);
