// The binder's own state, and what its files offer one another. Nothing outside this folder includes it.
//
// An expression is bound in two steps. `bind_operand` gives what the syntax means by itself, which may be PENDING:
// a lambda, `default` or `[1, 2]` has no meaning until there is a type to convert it to. `convert` supplies that
// type, and `settle` falls back on the expression's natural one. A mistake is reported once and gives an ERROR
// node, which every later step accepts in silence.
#pragma once

#include "compiler/binding/binding.h"
#include "compiler/binding/build.h"

// ---- State ----

// What a name declared in a body stands for.
typedef struct {
    Span span;
    struct Routine *routine;
    int order;    // Among the declarations of its function.
    Local *local; // One of these three is set, once the declaration has been reached.
    Bound *constant;
    Member *function;
    const Syntax *constants; // The LOCALS that declares it, if it is a constant.
} Declared;

typedef struct {
    Label *label;
    int finally_depth; // A jump from deeper than this would leave a finally block.
} JumpTarget;

// The method, local function or lambda being bound.
typedef struct Routine {
    Builder build;
    Type *result;            // What `return` converts to. NULL in a lambda that does not know yet...
    VECTOR(Bound *) returns; // ...which leaves these RETURNs unconverted.
    Map latest_by_name;      // Of Declared.
    int declaration_count;
} Routine;

typedef struct LocalScope {
    struct LocalScope *outer;
    Routine *routine;
    Map names;  // Of Declared.
    Map labels; // Of JumpTarget.
    int first_declaration;
    LocalList *locals;  // Of the BLOCK or LOOP that will hold its variables.
    Local *transparent; // A query's parameter whose properties are in scope too.
} LocalScope;

typedef enum { OVERFLOW_DEFAULT, OVERFLOW_CHECKED, OVERFLOW_UNCHECKED } OverflowMode;

// A construct that changes the context binds its parts with a copy.
typedef struct {
    Symbols *symbols;
    Arena *arena;
    Diagnostics *diagnostics;
    Member *member;     // The member whose code this is.
    const Scope *scope; // Where names are looked up after the locals.
    Routine *routine;
    Builder *build; // The routine's.
    LocalScope *locals;
    LocalList *mentioned;     // The variables named so far, for `binder_excuse`.
    const Bound *initialized; // The object whose initialiser is being bound.
    Type *base_access;        // The base class, while a member of `base` is being looked up.
    Bound *receiver;          // What `?.` has found not to be null.
    const JumpTarget *break_target, *continue_target;
    struct SwitchLabels *switch_labels;
    int finally_depth, catch_finally_depth; // Here, and at the innermost catch clause.
    OverflowMode overflow;
    bool in_initializer; // Of a field or a constructor, where there is no `this` yet.
    // In a default value or an attribute's argument that is being read for a use. Only a constant will do there, so
    // the defaults and attributes of what it mentions are not read in turn, which could go on for ever.
    bool in_signature;
    int params_depth; // How many `params` collections are being looked into or made, each for the one before.
    bool in_nameof, in_catch, in_guarded_try, in_lock, in_filter;
} Binder;

typedef struct {
    Bound *value;
    Name name;
    RefKind ref;
} Argument;

typedef VECTOR(Argument) ArgumentList;

typedef enum {
    PENDING_DEFAULT,
    PENDING_NEW,          // arguments, context
    PENDING_DECLARATION,  // `out var x`, or a discard. Its type is NULL until inferred.
    PENDING_LAMBDA,       // context, parameters, result, attempts
    PENDING_TUPLE,        // parts
    PENDING_COLLECTION,   // parts, where a spread is a PENDING_SPREAD
    PENDING_SPREAD,       // parts: the collection. Its type is the element's.
    PENDING_INTERPOLATED, // parts: the texts and the holes' values
    PENDING_CONDITIONAL,  // parts: the two arms; selector: the condition
    PENDING_SWITCH,       // parts: the arms' values; selector: the statements that jump to one of the labels
    PENDING_METHODS,      // Of a METHOD_GROUP node: name, methods, type_arguments
} PendingKind;

typedef struct Pending {
    PendingKind kind;
    const Syntax *syntax;
    Binder *context;
    ArgumentList arguments;
    VECTOR(struct LambdaAttempt *) attempts;
    ParameterList parameters; // As a lambda writes them: their types may be NULL...
    Type *result;             // ...and so may this.
    Type *natural_type;       // Of a lambda or a method group, once asked for.
    Bound *selector;
    VECTOR(Label *) labels;
    Name name;
    MemberList methods;
    TypeList type_arguments;
    bool is_direct;        // Reached through `base`.
    bool allows_extension; // Written as `value.Name`.
    bool is_implicit;      // Either static or instance methods will do: a simple name, or `Color.Name`.
} Pending;

// ---- binder.c: contexts, errors and local names ----

Binder binder_for(Member *member, const Scope *scope, BoundFunction *function);
Binder binder_enter_function(const Binder *outer, BoundFunction *function); // Declares its parameters.
Binder binder_enter_scope(const Binder *binder);      // With variables of its own, for `binder_block` to hold.
Binder binder_enter_name_scope(const Binder *binder); // Only names are its own; variables live in the enclosing scope.
Binder binder_quiet(const Binder *binder);            // Its errors go nowhere.
Bound *binder_block(Binder *inner, Bound *statements);

// These report an error and give an ERROR node. FAIL blames the construct that is being bound.
Bound *binder_error(Binder *binder, Span span, DiagnosticKind kind, ...);
#define FAIL_AT(binder, span, kind, ...) binder_error((binder), (span), ERROR_##kind, ##__VA_ARGS__)
#define FAIL(binder, kind, ...) binder_error((binder), (binder)->build->span, ERROR_##kind, ##__VA_ARGS__)

Bound *binder_failed(Binder *binder);          // An ERROR node for something reported already.
void binder_excuse(Binder *binder, int first); // What failed may have assigned the variables mentioned since then.
static inline bool is_error(const Bound *node) { return node->type && node->type->kind == TYPE_ERROR; }
const char *binder_describe(const Bound *node); // Its type, or what it is if it has none.

Bound *binder_pending(Binder *binder, PendingKind kind, const Syntax *syntax, Type *type, Bound *parts);
static inline bool is_pending(const Bound *node, PendingKind kind) {
    return node->kind == BOUND_PENDING && node->pending->kind == kind;
}
// What a TYPE or a NAMESPACE stands for.
static inline TypeOrNamespace container_of(const Bound *node) {
    return (TypeOrNamespace){node->kind == BOUND_NAMESPACE ? node->namespace : NULL, node->type};
}
static inline bool is_null_literal(const Bound *node) { return node->kind == BOUND_CONSTANT && !node->type; }

static inline Type *known(const Binder *binder, KnownType type) { return type_known(binder->symbols, type); }
static inline Name binder_name(const Binder *binder, const char *text) { return name_of(binder->symbols->names, text); }
static inline Member *binder_method(const Binder *binder) { return binder->build->function->method; }
Type *binder_type(Binder *binder, const Syntax *syntax);
bool binder_is_var(Binder *binder, const Syntax *type);
Type *binder_own_type(const Binder *binder);
TypeList binder_type_parameters(const Binder *binder); // All that are in scope.

Declared *binder_reserve(Binder *binder, Name name, Span span); // Puts the name in scope, with no meaning yet.
Local *binder_declare(Binder *binder, Name name, Span span, Type *type);
Declared *binder_find_local(const Binder *binder, Name name);
Bound *binder_read_local(Binder *binder, Local *local); // Checks that a nested function may capture it.
Local *binder_this_local(const Binder *binder);         // These two are NULL where there is no `this`.
Bound *binder_this(Binder *binder);

// Whether the syntax holds a node of that kind, outside any nested function.
bool binder_mentions(const Syntax *syntax, SyntaxKind kind);

// ---- expressions.c ----

Bound *bind_any(Binder *binder, const Syntax *syntax);     // May also be a type, a namespace or a write-only property.
Bound *bind_operand(Binder *binder, const Syntax *syntax); // A value, but perhaps a pending one.
Bound *bind_value(Binder *binder, const Syntax *syntax);   // A value of its natural type.
Bound *bind_as(Binder *binder, const Syntax *syntax, Type *type);
Bound *bind_condition(Binder *binder, const Syntax *syntax);
Bound *bind_receiver(Binder *binder, const Syntax *syntax); // As `bind_any`, but it may be `base`.
Bound *bind_constant(Binder *binder, const Syntax *syntax, Type *type);
Bound *require_value(Binder *binder, Bound *node);
Bound *mere_value(Binder *binder, Bound *node); // The same value, but nothing that can be assigned.
Bound *settle(Binder *binder, Bound *node);
Bound *settle_or(Binder *binder, Bound *node, KnownType if_null); // The literal `null` gets that type.

// ---- constants.c. A folding function returns NULL if its operands are not constants. ----

bool is_constant(const Bound *node);
__int128 constant_integer(const Bound *constant);
bool constant_fits(__int128 value, const Type *type);
void constant_range(const Type *type, __int128 *least, __int128 *most);
Bound *default_of(Binder *binder, Type *type);
bool constants_equal(const Bound *a, const Bound *b);
Bound *bind_literal(Binder *binder, const Literal *literal);
Bound *require_folded(Binder *binder, Bound *constant); // For where its value is needed before the program runs.
Bound *fold_unary(Binder *binder, Operator op, const Bound *operand);
Bound *fold_binary(Binder *binder, Operator op, const Bound *left, const Bound *right);
Bound *fold_concat(Binder *binder, const Bound *left, const Bound *right);
Bound *fold_numeric_conversion(Binder *binder, const Bound *operand, Type *type);
Bound *fold_decimal(Bound *result, const Bound *operands); // Marks the result as constant if the operands are.

// ---- conversions.c, user_conversions.c ----

typedef enum {
    CONVERSION_NONE,
    CONVERSION_IDENTITY,
    CONVERSION_NUMERIC, // Of enums and decimals too.
    CONVERSION_SUBTYPE, // Up or down, boxing and unboxing included.
    CONVERSION_NULL,
    CONVERSION_NULLABLE,
    CONVERSION_TUPLE,
    CONVERSION_SPAN,
    CONVERSION_USER,
    CONVERSION_TARGET_TYPED, // It completes a pending expression.
} ConversionKind;

typedef enum { IMPLICIT, EXPLICIT } Explicitness;

// `value` may be NULL, to ask about the type alone; `from` is NULL if the value has no type.
ConversionKind conversion_classify(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode);
ConversionKind conversion_classify_standard(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode);
static inline bool converts(Binder *binder, Bound *value, Type *to) {
    return conversion_classify(binder, value, value->type, to, IMPLICIT) != CONVERSION_NONE;
}
static inline bool type_converts(Binder *binder, Type *from, Type *to) {
    return conversion_classify(binder, NULL, from, to, IMPLICIT) != CONVERSION_NONE;
}
bool could_be_instance(Binder *binder, Type *from, Type *to);    // Whether a type test might succeed.
Bound *pending_complete(Binder *binder, Bound *value, Type *to); // Gives it a type that it is known to take.
Bound *convert(Binder *binder, Bound *value, Type *to);
Bound *cast(Binder *binder, Bound *value, Type *to);
Bound *convert_in_mode(Binder *binder, Bound *value, Type *to, Explicitness mode);

Member *user_conversion_find(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode);
Type *user_conversion_sole_switchable(Binder *binder, Type *from); // An integer, `char` or `string`; or NULL.
Bound *user_conversion_apply(Binder *binder, Bound *value, Type *to, Explicitness mode);

// ---- nullable.c ----

static inline bool is_nullable(const Type *type) { return type_is(type, KNOWN_NULLABLE); }
static inline bool can_be_null(Type *type) { return is_nullable(type) || !type_is_value(type); }
Type *nullable_of(Type *type);                               // `T?` of a plain value type; otherwise the type.
Bound *nullable_wrap(Binder *binder, Bound *value);          // To `nullable_of` its type.
Bound *nullable_placeholder(Binder *binder, Bound *operand); // Stands for the operand once it is known to be present.
Bound *nullable_if_present(Binder *binder, Bound *operand, Bound *placeholder, Bound *present, Bound *absent);
Bound *bind_coalesce(Binder *binder, Bound *left, Bound *right);
Bound *bind_conditional_access(Binder *binder, const Syntax *access, const Syntax *assignment); // The last may be NULL.

// ---- lookup.c, names.c ----

// The accessible members of that name in a type and its bases: any number of methods or indexers, or one other.
MemberList lookup_members(Binder *binder, Type *type, Name name, bool is_invoked);
Member *lookup_inaccessible(Binder *binder, Type *type, Name name);
Member *lookup_property(Binder *binder, Type *type, const char *name); // A readable instance one, or NULL.
bool binder_can_access(Binder *binder, Member *member, Type *receiver);
void lookup_offer_members(Binder *binder, Type *type, Spelling *spelling);
TypeList lookup_path(Binder *binder, Type *type); // The type, and all that it inherits members from.

Bound *bind_name(Binder *binder, const Syntax *syntax, bool is_invoked);
Bound *bind_member_access(Binder *binder, const Syntax *syntax, bool is_invoked);
bool name_is_discard(Binder *binder, const Syntax *syntax);
bool name_is_declared(Binder *binder, const Syntax *name);

// ---- members.c ----

// `base` is `this`, converted to the base class and marked DIRECT.
static inline bool is_base_access(const Bound *receiver) {
    return receiver && receiver->kind == BOUND_CONVERT && (receiver->flags & BOUND_IS_DIRECT);
}
Binder binder_through(const Binder *binder, const Bound *receiver); // For looking up the receiver's members.

// `receiver` is a value or a TYPE; `syntax`, a NAME or a MEMBER, has the name and the type arguments.
Bound *access_member(Binder *binder, Bound *receiver, const Syntax *syntax, bool is_invoked);
Bound *access_found(Binder *binder, Bound *receiver, MemberList members, const Syntax *syntax);
Bound *access_data(Binder *binder, Bound *receiver, Member *member, Bound *arguments); // A field, property or event.
Bound *access_property(Binder *binder, Bound *receiver, const char *name);             // One that is known to exist.
Bound *access_methods(Binder *binder, Bound *receiver, Name name, MemberList methods);
// The receiver of a static member: the type parameter through which a virtual one is reached, or else NULL.
Bound *static_receiver(Binder *binder, Type *holder, Member *member);
Bound *report_missing_member(Binder *binder, Bound *receiver, Name name, Span span);
Bound *report_missing_instance(Binder *binder, Member *member, Span span);
// Copies a readonly struct that the method could change.
Bound *protect_receiver(Binder *binder, Bound *receiver, Member *method);

// ---- overloads.c, betterness.c, inference.c ----

// In order of how far the candidate got.
typedef enum {
    MISFIT_TYPE_ARGUMENT_COUNT,
    MISFIT_ARGUMENT_COUNT,
    MISFIT_ARGUMENT_NAME,
    MISFIT_MISSING_ARGUMENT,
    MISFIT_INFERENCE,
    MISFIT_ARGUMENT,
    MISFIT_CONSTRAINT,
    MISFIT_STATICNESS,
    MISFIT_RESULT,
    FITS,
} Fit;

typedef struct {
    Member *member; // Instantiated, if it got that far.
    Fit fit;
    int culprit;       // The argument at fault, or the parameter that lacks one.
    int *parameter_of; // For each argument.
    bool is_expanded;  // Its `params` parameter takes the remaining arguments one by one.
    bool uses_defaults;
} Candidate;

typedef struct {
    MemberList members;
    TypeList type_arguments;
    ArgumentList arguments;
    bool is_extension; // The first argument is the receiver.
    bool needs_static, needs_instance;
    bool is_for_delegate; // So there are no default values and no `params`.
    const Member *invoke; // That delegate's, if its result is known.
} CallSite;

typedef struct {
    Candidate *best;  // NULL if none fits, or if...
    Candidate *rival; // ...this one and `closest` are equally good.
    Candidate *closest;
} Resolution;

Resolution overloads_resolve(Binder *binder, const CallSite *site);
Bound *overloads_report(Binder *binder, const CallSite *site, Resolution resolution, Span span);
Type *candidate_parameter_type(Binder *binder, const Candidate *candidate, Member *member, int argument);

// Combines preferences: one side wins if it is better somewhere and worse nowhere.
typedef struct {
    bool is_better, is_worse;
} Preferences;
void preferences_add(Preferences *tally, int preference);

// Each is positive if the first is better, negative if the second is, and otherwise zero.
int preferences_result(Preferences tally);
int better_candidate(Binder *binder, const CallSite *site, const Candidate *a, const Candidate *b);
int better_conversion(Binder *binder, Bound *value, Type *a, Type *b);

Member *infer_type_arguments(Binder *binder, const CallSite *site, const Candidate *candidate); // NULL on failure.
Type *infer_common_type(Binder *binder, const Bound *values); // NULL if there is none.

// ---- calls.c, arguments.c ----

ArgumentList bind_arguments(Binder *binder, const Syntax *arguments);
ArgumentList arguments_of(Binder *binder, const Bound *values);
#define ARGUMENTS(binder, ...) arguments_of((binder), BUILD_LIST((binder)->build, __VA_ARGS__))
#define NO_ARGUMENTS ((ArgumentList){0})
// One expression for each parameter. What must run beforehand, to keep the written order, is added to `setup`.
Bound *arguments_complete(Binder *binder, const Candidate *candidate, ArgumentList arguments, Bound **receiver,
                          Bound *setup);
Bound *argument_pass(Binder *binder, Bound *value, const Parameter *parameter);
Bound *arguments_abandon(Binder *binder, ArgumentList arguments); // Declares their variables, and gives an ERROR.
Bound *bind_default_value(Binder *binder, Member *method, const Parameter *parameter);

Bound *bind_invocation(Binder *binder, const Syntax *syntax);
Resolution resolve_method_group(Binder *binder, Bound *group, CallSite *site); // An extension changes the site.
Bound *method_group_receiver(Binder *binder, Bound *group, Member *method); // Checks the choice. NULL if it needs none.
Bound *call_by_name(Binder *binder, Bound *receiver, const char *name, ArgumentList arguments);
Bound *try_call_by_name(Binder *binder, Bound *receiver, const char *name, ArgumentList arguments); // Or NULL.
MemberList find_extensions(Binder *binder, const Scope *scope, Name name); // The accessible ones that it brings in.
bool extension_takes(Binder *binder, Type *receiver, Parameter parameter);
Bound *call_operator(Binder *binder, Member *method, Type *via, Bound *operands);

// ---- operators.c, operator_resolution.c ----

typedef struct {
    Type *operands[2]; // The second is NULL for a unary operator.
    Type *result;
    Member *method; // NULL if built in.
    Type *via;      // The operand's type in which that was found.
    bool is_lifted; // The types above are still the plain ones.
} Signature;

// `right` is NULL for a unary operator. Returns false, having set `is_ambiguous`, unless one signature is best.
bool operator_resolve(Binder *binder, TokenKind token, Bound *left, Bound *right, Signature *best, bool *is_ambiguous);
Type *signature_operand(const Signature *signature, int index); // Lifted, if the signature is.
Operator operator_of_token(TokenKind token);
Bound *bind_unary(Binder *binder, const Syntax *syntax);
Bound *bind_binary(Binder *binder, const Syntax *syntax);
Bound *apply_operator(Binder *binder, TokenKind token, Bound *left, Bound *right);
Bound *try_operator(Binder *binder, TokenKind token, Bound *left, Bound *right); // NULL if there is none.
Bound *to_condition(Binder *binder, Bound *value);

// ---- variables.c, assignments.c ----

typedef enum { USE_ASSIGN, USE_INCREMENT, USE_REF, USE_READ_ONLY_REF, USE_RETURN } VariableUse;

bool variable_is_read_only(Binder *binder, const Bound *node);
Bound *require_variable(Binder *binder, Bound *node, VariableUse use);
Bound *require_repointable(Binder *binder, Bound *node);                       // As the target of `= ref`.
Bound *reference_to(Binder *binder, Bound *variable, Type *type, RefKind ref); // `type` may be NULL.
Bound *bind_reference(Binder *binder, const Syntax *syntax, Type *type, RefKind ref);
Bound *bind_declaration(Binder *binder, const Syntax *type, const Syntax *designation);
Bound *declaration_complete(Binder *binder, Bound *declaration, Type *inferred);

Bound *bind_assignment(Binder *binder, const Syntax *syntax, bool needs_result);
Bound *bind_increment(Binder *binder, const Syntax *syntax, const Syntax *operand);
Bound *assign_checked(Binder *binder, Bound *target, Bound *value);
Bound *assign_reference(Binder *binder, Bound *target, const Syntax *source); // `target = ref source`

// ---- tuples.c, deconstruction.c ----

Bound *bind_tuple(Binder *binder, const Syntax *syntax);
Name tuple_inferred_name(const Syntax *expression);
Bound *tuple_create(Binder *binder, Type *type, const Bound *values);
Bound *tuple_element(Binder *binder, Bound *tuple, int index);
Bound *tuple_parts(Binder *binder, Bound *tuple, Bound *statements); // Of a literal, or of a value that it evaluates.
int tuple_find_element(Type *type, Name name);                       // Negative if it has none of that name.
int tuple_arity(const Bound *value, Type *type);                     // Of a literal or of a tuple type; otherwise zero.
bool tuple_converts(Binder *binder, Bound *value, Type *from, Type *to, Explicitness mode);
Bound *tuple_convert(Binder *binder, Bound *value, Type *to, Explicitness mode);
Bound *tuple_compare(Binder *binder, TokenKind token, Bound *left, Bound *right); // NULL unless both are tuples.

// Adds to `statements` what takes the value apart, and returns the parts; or NULL after an error.
Bound *deconstruct_value(Binder *binder, Bound *value, int count, Bound *statements);
Bound *bind_deconstruction_targets(Binder *binder, const Syntax *syntax);
Bound *deconstruct_into(Binder *binder, Bound *targets, Bound *value, bool needs_result);
bool is_deconstruction(const Syntax *target);

// ---- creation.c, initializers.c, arrays.c, collections.c, elements.c, interpolation.c ----

Bound *bind_new(Binder *binder, const Syntax *syntax);
Bound *create_object(Binder *binder, Type *type, ArgumentList arguments, const Syntax *initializer);
Bound *call_constructor(Binder *binder, Type *type, ArgumentList arguments, Bound *existing, Span span);
Bound *bind_anonymous_object(Binder *binder, const Syntax *syntax);
Bound *bind_with(Binder *binder, const Syntax *syntax);
void bind_initializer(Binder *binder, Bound *object, const Syntax *initializer, Bound *statements);
void check_required_members(Binder *binder, Type *type, const Syntax *initializer);

Bound *bind_new_array(Binder *binder, const Syntax *syntax);
Bound *bind_variable_initializer(Binder *binder, const Syntax *syntax, Type *type); // An array's may be `{ ... }`.
Bound *convert_index(Binder *binder, Bound *value);

Bound *bind_collection(Binder *binder, const Syntax *syntax);
Type *collection_element_type(Binder *binder, Type *type); // NULL unless a collection expression can make the type.
bool collection_converts(Binder *binder, Bound *collection, Type *to);
Bound *collection_create(Binder *binder, Type *type, const Bound *items);

Bound *bind_element_access(Binder *binder, const Syntax *syntax);
Bound *access_element(Binder *binder, Bound *receiver, ArgumentList arguments);
Member *countable_length(Binder *binder, Type *type); // Its `Length` or `Count`, or NULL.
Bound *create_index(Binder *binder, Bound *value, bool is_from_end);
Bound *create_range(Binder *binder, Bound *start, Bound *end);
Bound *bind_range(Binder *binder, const Syntax *syntax);

Bound *bind_interpolated(Binder *binder, const Syntax *syntax);
Bound *as_interpolated(Bound *value); // The PENDING of an interpolated string, even a constant one; otherwise NULL.
bool is_string_handler(Type *type);
bool interpolated_converts(Type *to); // Other than as a string does.
Bound *interpolated_complete(Binder *binder, Bound *pending, Type *type);

// ---- lambdas.c, delegates.c ----

Bound *bind_lambda(Binder *binder, const Syntax *syntax);
bool lambda_has_parameter_types(const Bound *lambda);
Type *lambda_result_type(Bound *lambda,
                         ParameterList parameters); // Given the delegate's. NULL if it has none.
bool lambda_converts(Binder *binder, Bound *lambda, Type *to);
Bound *lambda_convert(Binder *binder, Bound *lambda, Type *to); // Reports why not, if it does not.
bool lambda_report_body(Binder *binder, Bound *lambda);         // Reports errors that it has whatever its type.
Type *lambda_natural_type(Binder *binder, Bound *lambda);

Member *method_group_select(Binder *binder, Bound *group, const Member *invoke); // By the parameters alone; or NULL.
bool method_group_converts(Binder *binder, Bound *group, Type *to);
bool delegate_result_fits(const Member *method, const Member *invoke);
Bound *method_group_convert(Binder *binder, Bound *group, Type *to);
Type *function_natural_type(Binder *binder, Bound *function); // Of a lambda or a method group; or NULL.
Type *delegate_type_for(Binder *binder, ParameterList parameters, Type *result, RefKind ref);
static inline bool is_function(const Bound *node) {
    return node->kind == BOUND_METHOD_GROUP || is_pending(node, PENDING_LAMBDA);
}

// ---- conditional.c, switches.c, await.c ----

Bound *bind_conditional(Binder *binder, const Syntax *syntax);
Bound *conditional_complete(Binder *binder, Bound *pending, Type *type);
Bound *bind_is(Binder *binder, const Syntax *syntax);
Bound *bind_switch_expression(Binder *binder, const Syntax *syntax);
Bound *switch_expression_complete(Binder *binder, Bound *pending, Type *type);
Bound *bind_switch(Binder *binder, const Syntax *syntax);
JumpTarget switch_find_label(Binder *binder, const Syntax *value); // NULL for `default`. No label after an error.

Bound *await_value(Binder *binder, Bound *task);
Type *task_result_type(Type *task); // `void` for a plain task; NULL if the type is no task.

// ---- statements.c, locals.c, loops.c, jumps.c, resources.c, functions.c ----

Bound *bind_statement(Binder *binder, const Syntax *syntax);
Bound *bind_embedded(Binder *binder, const Syntax *syntax);   // The body of an `if` or a loop.
Bound *bind_effect(Binder *binder, const Syntax *expression); // An expression whose value is dropped.
bool can_be_statement(const Syntax *expression);
void reserve_names(Binder *binder, const Syntax *statements);
void bind_statements(Binder *binder, SyntaxChildren statements, Bound *list);
Bound *discard_value(Binder *binder, const Syntax *expression, Bound *value); // Makes it a statement.

Bound *bind_locals(Binder *binder, const Syntax *syntax);
Bound *bind_declarator(Binder *binder, const Syntax *locals, const Syntax *declarator);
Bound *bind_local_constant(Binder *binder, const Syntax *locals, const Syntax *declarator); // Gives its value.
Type *variable_type(Binder *binder, const Syntax *syntax);                                  // NULL for `var`.

Bound *bind_constant_initializer(Binder *binder, Name name, Span span, const Syntax *syntax, Type *type);

Bound *bind_loop(Binder *binder, const Syntax *syntax);
Bound *bind_foreach(Binder *binder, const Syntax *syntax);
Type *enumerated_type(Binder *binder, Type *collection); // NULL if `foreach` cannot go through it.

// A `foreach` under construction: its body reads `current`.
typedef struct {
    Bound *collection, *current;
    Bound *setup, *move_next, *dispose; // With an enumerator; otherwise NULL.
} Enumeration;
bool enumeration_begin(Binder *binder, Bound *collection, bool is_async, Enumeration *enumeration);
Bound *enumeration_end(Binder *binder, const Enumeration *enumeration, Bound *body, Label *next, Label *done);

JumpTarget binder_find_label(const Binder *binder, Name name); // With no label, if there is none.
Bound *bind_jump(Binder *binder, const Syntax *syntax);
Bound *bind_return(Binder *binder, const Syntax *value, bool may_throw);
void return_complete(Binder *binder, Bound *statement, Type *result);
Bound *bind_yield(Binder *binder, const Syntax *syntax);
Bound *bind_operand_or_throw(Binder *binder, const Syntax *syntax); // Where C# allows a throw expression.

Bound *bind_try(Binder *binder, const Syntax *syntax);
Bound *bind_using(Binder *binder, const Syntax *syntax);
// The resources of a `using` declaration, guarding the statements that follow it.
Bound *bind_using_locals(Binder *binder, const Syntax *locals, Modifiers modifiers, SyntaxChildren guarded);
Bound *bind_lock(Binder *binder, const Syntax *syntax);
Bound *dispose_of(Binder *binder, Bound *resource, bool is_async); // NULL if it is not disposable.

Bound *bind_function_body(Binder *binder, const Syntax *body);
void bind_nested_body(Binder *inner, const Syntax *body); // Gives a lambda or a local function its body.
Bound *bind_local_function(Binder *binder, const Syntax *syntax);
void bind_constructor_prologue(Binder *binder, Bound *statements);
void check_hoistable(Binder *binder);
void check_parameters(Binder *binder, Member *method);

// ---- query.c ----

Bound *bind_query(Binder *binder, const Syntax *syntax);
Bound *query_report_source(Binder *binder, const Syntax *method, const Bound *source); // NULL if it is not at fault.

// ---- prompt.c ----

Bound *bind_final_expression(Binder *binder, const Syntax *expression); // It has no semicolon, and its value is shown.
// Until its declaration is complete, as in `var s = s.Trim()`, a variable leaves its name to an earlier entry's.
bool name_reaches_earlier_entry(Binder *binder, const Declared *declared, Name name);

// ---- attributes.c ----

Binder attribute_binder(Member *member, const Scope *scope); // The member may be NULL.
void check_obsolete(Binder *binder, Member *member);
// A string argument of an attribute that is written in `scope`, on `member` unless that is NULL; or NULL.
const char *attribute_text(const Binder *binder, Member *member, const Scope *scope, const Syntax *attribute,
                           int position);
void check_attributes(Binder *binder, const Syntax *attributes);
