// Lambdas. A lambda's body means nothing until its parameters have types, and overload resolution may try several.
// It is bound once for each list of parameter types, with its errors kept aside and the values that it returns left
// unconverted. So one attempt serves to infer the result, to test any delegate with those parameters, and at last
// as the code.
#include "compiler/binding/binder.h"
#include "compiler/flow/flow.h"

typedef struct LambdaAttempt {
    Binder binder;  // Inside the lambda.
    Bound *results; // The values of its RETURNs.
    bool is_spent;  // It has become code.
} Attempt;

static const Syntax *parameters_of(const Bound *lambda) { return lambda->pending->syntax->as.lambda.parameters; }
static bool is_async(const Bound *lambda) { return lambda->pending->syntax->modifiers & MODIFIER_ASYNC; }
static BoundFunction *function_of(const Attempt *attempt) { return attempt->binder.build->function; }

static Type *parameter_type(Binder *binder, const Syntax *syntax) {
    return variable_type(binder, syntax) ?: binder_type(binder, syntax);
}

Bound *bind_lambda(Binder *binder, const Syntax *syntax) {
    Bound *node = binder_pending(binder, PENDING_LAMBDA, syntax, NULL, NULL);
    Pending *pending = node->pending;
    pending->context = arena_copy(binder->arena, binder, sizeof *binder);
    if (syntax->as.lambda.type) pending->result = binder_type(binder, syntax->as.lambda.type);
    int discard_count = 0;
    SYNTAX_EACH (parameter, syntax->as.lambda.parameters) discard_count += name_is(parameter->name, "_");
    SYNTAX_EACH (parameter, syntax->as.lambda.parameters) {
        const Syntax *type = parameter->as.parameter.type;
        Name name = discard_count > 1 && name_is(parameter->name, "_") ? NULL : parameter->name;
        VECTOR_EACH (earlier, pending->parameters)
            if (name && earlier.name == name)
                return FAIL_AT(binder, parameter->name_span, LAMBDA_PARAMETER_REPEATED, name);
        VECTOR_PUSH(binder->arena, &pending->parameters,
                    (Parameter){name, type ? parameter_type(binder, type) : NULL,
                                ref_kind_of_modifiers(parameter->modifiers), parameter->modifiers, parameter,
                                binder->scope, binder->locals});
    }
    return node;
}

bool lambda_has_parameter_types(const Bound *lambda) {
    if (!is_pending(lambda, PENDING_LAMBDA) || !parameters_of(lambda)) return false;
    return !lambda->pending->parameters.count || lambda->pending->parameters.items[0].type;
}

// The lambda's own parameters, with the delegate's types. `delegate { }` has nameless ones.
static ParameterList parameters_for(const Bound *lambda, ParameterList wanted) {
    ParameterList parameters = {0};
    VECTOR_EACH (parameter, wanted) {
        Parameter own = parameters_of(lambda) ? lambda->pending->parameters.items[parameter_index]
                                              : (Parameter){.ref = parameter.ref};
        if (!own.type) own.type = parameter.type;
        VECTOR_PUSH(lambda->pending->context->arena, &parameters, own);
    }
    return parameters;
}

static Attempt *new_attempt(const Bound *lambda, ParameterList parameters) {
    const Syntax *syntax = lambda->pending->syntax;
    Binder context = binder_quiet(lambda->pending->context);
    Member *method = member_synthesise(binder_own_type(&context), MEMBER_METHOD, binder_name(&context, "lambda"),
                                       syntax->modifiers & MODIFIER_ASYNC, binder_type_parameters(&context), false);
    method->role = ROLE_LAMBDA;
    method->syntax = syntax;
    method->span = syntax->name_span;
    method->parameters = parameters;
    method->type = known(&context, KNOWN_VOID);

    Attempt *attempt = ARENA_NEW(context.arena, Attempt);
    attempt->binder = binder_enter_function(&context, build_function(context.arena, method, context.build->function));
    bind_nested_body(&attempt->binder, syntax->as.lambda.body);
    attempt->results = build_list(context.build);
    VECTOR_EACH (statement, attempt->binder.routine->returns) {
        Bound *value = statement->as.return_statement.value;
        build_append(context.build, attempt->results,
                     value && value->kind == BOUND_REF ? value->as.ref.variable : value);
    }
    return attempt;
}

// Returns NULL if the lambda has another number of parameters.
static Attempt *attempt_with(const Bound *lambda, ParameterList wanted) {
    Pending *pending = lambda->pending;
    if (parameters_of(lambda) && pending->parameters.count != wanted.count) return NULL;
    ParameterList parameters = parameters_for(lambda, wanted);
    VECTOR_EACH (attempt, pending->attempts) {
        ParameterList tried = function_of(attempt)->method->parameters;
        bool is_same = !attempt->is_spent && tried.count == parameters.count;
        for (int i = 0; is_same && i < tried.count; i++)
            is_same = tried.items[i].type == parameters.items[i].type && tried.items[i].ref == parameters.items[i].ref;
        if (is_same) return attempt;
    }
    VECTOR_PUSH(pending->context->arena, &pending->attempts, new_attempt(lambda, parameters));
    return VECTOR_LAST(pending->attempts);
}

Type *lambda_result_type(Bound *lambda, ParameterList parameters) {
    if (lambda->pending->result) return lambda->pending->result;
    Attempt *attempt = attempt_with(lambda, parameters);
    if (!attempt) return NULL;
    Binder *binder = &attempt->binder;
    Type *type =
        bound_count(attempt->results) ? infer_common_type(binder, attempt->results) : known(binder, KNOWN_VOID);
    if (!type || !is_async(lambda)) return type;
    if (type_is_ref_struct(type)) return NULL; // No task can hold one.
    return type_is(type, KNOWN_VOID) ? known(binder, KNOWN_TASK) : type_known_of(KNOWN_TASK_OF, type);
}

// What the lambda's `return` statements must give, for the delegate. NULL if an async one cannot have its result.
static Type *returned_type(const Bound *lambda, const Member *invoke) {
    return is_async(lambda) && !type_is(invoke->type, KNOWN_VOID) ? task_result_type(invoke->type) : invoke->type;
}

static bool check_signature_fits(Binder *binder, const Bound *lambda, Type *delegate) {
    Member *invoke = type_delegate_invoke(delegate);
    const Pending *pending = lambda->pending;
    int before = binder->diagnostics->errors.count;
    if (parameters_of(lambda) && pending->parameters.count != invoke->parameters.count) {
        FAIL_AT(binder, lambda->span, DELEGATE_ARGUMENT_COUNT, type_display(delegate), pending->parameters.count);
        return false;
    }
    VECTOR_EACH (own, pending->parameters) {
        Parameter wanted = invoke->parameters.items[own_index];
        if (own.ref != wanted.ref || (own.type && own.type->kind != TYPE_ERROR && !type_same(own.type, wanted.type)))
            FAIL_AT(binder, lambda->span, LAMBDA_PARAMETER_TYPE, type_display(delegate), own_index + 1);
    }
    if (pending->result && !type_same(pending->result, invoke->type))
        FAIL_AT(binder, lambda->span, LAMBDA_RESULT_TYPE, type_display(delegate));
    if (!returned_type(lambda, invoke)) FAIL_AT(binder, lambda->span, ASYNC_LAMBDA_RESULT, type_display(delegate));
    return binder->diagnostics->errors.count == before;
}

static bool results_fit(Attempt *attempt, const Syntax *body, Type *result) {
    int value_count = bound_count(attempt->results);
    if (type_is(result, KNOWN_VOID)) return body->kind == SYNTAX_BLOCK ? !value_count : can_be_statement(body);
    if (value_count < attempt->binder.routine->returns.count) return false;
    BOUND_EACH (value, attempt->results)
        if (!converts(&attempt->binder, value, result)) return false;
    return value_count || !flow_can_complete(function_of(attempt));
}

bool lambda_converts(Binder *binder, Bound *lambda, Type *to) {
    Binder quiet = binder_quiet(binder);
    if (!check_signature_fits(&quiet, lambda, to)) return false;
    Member *invoke = type_delegate_invoke(to);
    Attempt *attempt = attempt_with(lambda, invoke->parameters);
    return !attempt->binder.diagnostics->errors.count &&
           results_fit(attempt, lambda->pending->syntax->as.lambda.body, returned_type(lambda, invoke));
}

static void report_attempt(Binder *binder, const Attempt *attempt) {
    VECTOR_EACH (error, attempt->binder.diagnostics->errors)
        VECTOR_PUSH(binder->arena, &binder->diagnostics->errors, error);
}

bool lambda_report_body(Binder *binder, Bound *lambda) {
    const Attempt *mildest = NULL;
    VECTOR_EACH (attempt, lambda->pending->attempts)
        if (!mildest || attempt->binder.diagnostics->errors.count < mildest->binder.diagnostics->errors.count)
            mildest = attempt;
    if (mildest) report_attempt(binder, mildest);
    return mildest && mildest->binder.diagnostics->errors.count;
}

Bound *lambda_convert(Binder *binder, Bound *lambda, Type *to) {
    if (!check_signature_fits(binder, lambda, to)) return binder_failed(binder);
    Member *invoke = type_delegate_invoke(to);
    Attempt *attempt = attempt_with(lambda, invoke->parameters);
    BoundFunction *function = function_of(attempt);
    attempt->is_spent = true;
    function->method->type = invoke->type;
    function->method->ref = invoke->ref;

    const Syntax *body = lambda->pending->syntax->as.lambda.body;
    Type *result = returned_type(lambda, invoke);
    if (body->kind != SYNTAX_BLOCK && type_is(result, KNOWN_VOID)) {
        Bound *statements = function->body->as.block.statements;
        statements->list.items[0] =
            discard_value(&attempt->binder, body, bound_at(statements, 0)->as.return_statement.value);
    } else {
        VECTOR_EACH (statement, attempt->binder.routine->returns) return_complete(&attempt->binder, statement, result);
        if (!attempt->binder.routine->returns.count && !attempt->binder.diagnostics->errors.count &&
            !results_fit(attempt, body, result))
            FAIL_AT(&attempt->binder, lambda->span, LAMBDA_RETURNS_NOTHING, type_display(to));
    }
    check_parameters(&attempt->binder, function->method);
    check_hoistable(&attempt->binder);
    report_attempt(binder, attempt);
    Bound *node = build_node(binder->build, BOUND_LAMBDA, to);
    node->function = function;
    return node;
}

static RefKind returned_ref(const Attempt *attempt) {
    const Routine *routine = attempt->binder.routine;
    const Bound *first = routine->returns.count ? routine->returns.items[0]->as.return_statement.value : NULL;
    return first && first->kind == BOUND_REF ? REF_MUTABLE : REF_NONE;
}

Type *lambda_natural_type(Binder *binder, Bound *lambda) {
    if (!lambda_has_parameter_types(lambda)) return NULL;
    Type *result = lambda_result_type(lambda, lambda->pending->parameters);
    if (!result) return NULL;
    const Syntax *written = lambda->pending->syntax->as.lambda.type;
    RefKind ref = written ? ref_kind_of_type(written) : returned_ref(attempt_with(lambda, lambda->pending->parameters));
    return delegate_type_for(binder, lambda->pending->parameters, result, ref);
}
