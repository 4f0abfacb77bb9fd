// Arguments: from what is written to one expression for each parameter of the chosen member.
#include "compiler/binding/binder.h"
#include "compiler/binding/pinning.h"

static Bound *bind_variable_argument(Binder *binder, const Syntax *syntax, RefKind ref) {
    if (ref == REF_OUT && syntax->kind == SYNTAX_DECLARATION)
        return bind_declaration(binder, syntax->as.declaration.type, syntax->as.declaration.designation);
    if (ref == REF_OUT && name_is_discard(binder, syntax)) return bind_declaration(binder, NULL, syntax);
    return require_variable(binder, bind_any(binder, syntax), ref == REF_READONLY ? USE_READ_ONLY_REF : USE_REF);
}

ArgumentList bind_arguments(Binder *binder, const Syntax *arguments) {
    ArgumentList list = {0};
    SYNTAX_EACH (syntax, arguments) {
        RefKind ref = ref_kind_of_modifiers(syntax->modifiers);
        const Syntax *value = syntax->as.argument.value;
        Bound *bound = ref ? bind_variable_argument(binder, value, ref) : bind_operand(binder, value);
        VECTOR_PUSH(binder->arena, &list, (Argument){bound, syntax->name, ref});
    }
    return list;
}

ArgumentList arguments_of(Binder *binder, const Bound *values) {
    ArgumentList list = {0};
    BOUND_EACH (value, values) VECTOR_PUSH(binder->arena, &list, (Argument){.value = value});
    return list;
}

Bound *arguments_abandon(Binder *binder, ArgumentList arguments) {
    VECTOR_EACH (argument, arguments)
        if (is_pending(argument.value, PENDING_DECLARATION))
            declaration_complete(binder, argument.value, type_error(binder->symbols));
    return binder_failed(binder);
}

Bound *argument_pass(Binder *binder, Bound *value, const Parameter *parameter) {
    value = is_pending(value, PENDING_DECLARATION) ? declaration_complete(binder, value, parameter->type)
                                                   : convert(binder, value, parameter->type);
    if (!parameter->ref || is_error(value)) return value;
    Bound *reference = build_ref(binder->build, value);
    reference->span = value->span;
    if (parameter->ref == REF_READONLY) reference->flags |= BOUND_IS_READ_ONLY;
    if (parameter->ref == REF_OUT) reference->flags |= BOUND_IS_OUT;
    return reference;
}

// ---- Values that the caller leaves out ----

// `default` and `new()` leave a value zeroed, and may name the type parameters of the method's definition.
static Bound *bind_written_default(Binder *home, Member *method, Parameter parameter) {
    Bound *value = bind_operand(home, parameter_default(parameter));
    if (is_pending(value, PENDING_DEFAULT)) return default_of(home, parameter.type);
    if (is_pending(value, PENDING_NEW)) value = convert(home, value, type_without_nullable(parameter.type));
    bool is_zeroed = value->kind == BOUND_DEFAULT || (value->kind == BOUND_CONSTANT && value->constant->is_null);
    bool is_written_type = value->type && !type_same(value->type, parameter.type);
    return is_zeroed && is_written_type ? default_of(home, type_substitute(value->type, method->arguments)) : value;
}

Bound *bind_default_value(Binder *binder, Member *method, const Parameter *parameter) {
    Binder home = *binder;
    home.scope = parameter->scope;
    home.locals = parameter->locals;
    if (!home.locals) home = binder_for(method->definition, home.scope, NULL);
    home.diagnostics = binder->diagnostics;
    home.in_signature = true;
    Bound *value = bind_written_default(&home, method, *parameter);
    if (is_error(value)) return value;
    Span span = parameter->syntax->name_span;
    if (!is_constant(value) && value->kind != BOUND_DEFAULT)
        return FAIL_AT(binder, parameter_default(*parameter)->span, DEFAULT_NOT_CONSTANT, parameter->name);
    if (!conversion_classify_standard(binder, value, value->type, parameter->type, IMPLICIT))
        return FAIL_AT(binder, span, DEFAULT_OF_WRONG_TYPE, binder_describe(value), type_display(parameter->type));
    value = convert(binder, value, parameter->type);
    bool is_boxed = type_is_reference(parameter->type) && !is_constant(value);
    return is_boxed ? FAIL_AT(binder, span, DEFAULT_NOT_NULL, parameter->name) : value;
}

static Name caller_name(const Binder *binder) {
    Member *member = binder->member;
    Member *property = member_property(member);
    Name name = property ? property->name : member->name;
    return name_is(name, "this[]") ? "Item" : name;
}

static Bound *written_argument(Binder *binder, const Candidate *candidate, ArgumentList arguments,
                               const Syntax *attribute) {
    Member *method = candidate->member;
    const char *name = attribute_text(binder, method, method->scope, attribute, 0);
    VECTOR_EACH (argument, arguments)
        if (name && name_is(method->parameters.items[candidate->parameter_of[argument_index]].name, name))
            return build_string(binder->build, source_text(binder->symbols->sources, argument.value->span));
    return NULL;
}

// What a `Caller...` attribute asks for, or NULL.
static Bound *caller_information(Binder *binder, const Candidate *candidate, ArgumentList arguments,
                                 const Syntax *attributes) {
    if (!attributes) return NULL;
    if (binder->member && attribute_find(attributes, "CallerMemberName"))
        return build_string(binder->build, caller_name(binder));
    const Syntax *expression = attribute_find(attributes, "CallerArgumentExpression");
    if (expression) return written_argument(binder, candidate, arguments, expression);
    bool wants_line = attribute_find(attributes, "CallerLineNumber");
    if (!wants_line && !attribute_find(attributes, "CallerFilePath")) return NULL;
    Position position = source_position(binder->symbols->sources, binder->build->span.start);
    return wants_line ? build_int(binder->build, position.line) : build_string(binder->build, position.source->path);
}

static Bound *omitted_argument(Binder *binder, const Candidate *candidate, ArgumentList arguments,
                               const Parameter *parameter) {
    Bound *value = caller_information(binder, candidate, arguments, parameter->syntax->as.parameter.attributes);
    if (!value && binder->in_signature) value = build_default(binder->build, parameter->type);
    if (!value) {
        Binder quiet = binder_quiet(binder); // Its declaration has been checked.
        value = build_copy(binder->build, bind_default_value(&quiet, candidate->member, parameter));
        value->span = binder->build->span;
    }
    return argument_pass(binder, value, parameter);
}

// ---- Putting them in order ----

static bool is_reordered(const Candidate *candidate, int count) {
    for (int i = 1; i < count; i++)
        if (candidate->parameter_of[i] < candidate->parameter_of[i - 1]) return true;
    return false;
}

// The attribute by which a parameter has other arguments of the call passed to its string handler; or NULL.
static const Syntax *handler_request(Parameter parameter) {
    return attribute_find(parameter_attributes(parameter), "InterpolatedStringHandlerArgument");
}

// `values` are by parameter, and already evaluated. The empty name stands for the receiver.
static ArgumentList handler_arguments(Binder *binder, Member *method, const Syntax *request, Bound *receiver,
                                      Bound **values) {
    ArgumentList arguments = {0};
    for (int i = 0; i < syntax_count(request->as.attribute.arguments); i++) {
        const char *name = attribute_text(binder, method, method->scope, request, i);
        if (name_is(name, "") && receiver) VECTOR_PUSH(binder->arena, &arguments, (Argument){.value = receiver});
        VECTOR_EACH (parameter, method->parameters) {
            Bound *value = values[parameter_index];
            if (!value || !name || !name_is(parameter.name, name)) continue;
            if (value->kind == BOUND_REF) value = value->as.ref.variable;
            VECTOR_PUSH(binder->arena, &arguments, (Argument){.value = value, .ref = parameter.ref});
        }
    }
    return arguments;
}

Bound *arguments_complete(Binder *binder, const Candidate *candidate, ArgumentList arguments, Bound **receiver,
                          Bound *setup) {
    ParameterList parameters = candidate->member->parameters;
    bool needs_temporaries = is_reordered(candidate, arguments.count);
    VECTOR_EACH (parameter, parameters) needs_temporaries |= handler_request(parameter) != NULL;
    if (needs_temporaries && receiver) *receiver = pin_receiver(binder->build, setup, *receiver);

    Bound **values = ARENA_ARRAY(binder->arena, Bound *, parameters.count);
    Bound *variadic = build_list(binder->build);
    VECTOR_EACH (argument, arguments) {
        int position = candidate->parameter_of[argument_index];
        Parameter parameter = parameters.items[position];
        parameter.type = candidate_parameter_type(binder, candidate, candidate->member, argument_index);
        const Syntax *request = handler_request(parameter);
        Bound *text = request ? as_interpolated(argument.value) : NULL;
        if (text)
            text->pending->arguments =
                handler_arguments(binder, candidate->member, request, receiver ? *receiver : NULL, values);
        Bound *value = argument_pass(binder, argument.value, &parameter);
        if (needs_temporaries && !is_constant(value) && !is_error(value))
            value = pin_value(binder->build, setup, value);
        if (candidate->is_expanded && position == parameters.count - 1)
            build_append(binder->build, variadic, value);
        else
            values[position] = value;
    }
    if (candidate->is_expanded) {
        Binder collecting = *binder;
        collecting.params_depth++;
        values[parameters.count - 1] = collection_create(&collecting, VECTOR_LAST(parameters).type, variadic);
    }
    for (int i = 0; i < parameters.count; i++)
        if (!values[i]) values[i] = omitted_argument(binder, candidate, arguments, &parameters.items[i]);
    return build_list_of(binder->build, values, parameters.count);
}
