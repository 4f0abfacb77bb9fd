// Interpolated strings: a constant, a concatenation, calls on a handler, or a `FormattableString`.
#include "compiler/binding/binder.h"

static bool is_plain_text(const Syntax *hole, const Bound *value) {
    return !hole->as.hole.alignment && !hole->as.hole.format && type_is(value->type, KNOWN_STRING);
}

static Bound *bind_part(Binder *binder, const Syntax *part) {
    if (part->kind != SYNTAX_HOLE) return bind_literal(binder, &part->literal);
    Bound *value = bind_operand(binder, part->as.hole.value);
    if (type_is(value->type, KNOWN_VOID) || !value->type) return convert(binder, value, known(binder, KNOWN_OBJECT));
    return settle(binder, value);
}

// Where every part is a string already, there is nothing to format. Returns NULL otherwise.
static Bound *try_concatenate(Binder *binder, const Syntax *parts, const Bound *values) {
    SYNTAX_EACH (part, parts)
        if (part->kind == SYNTAX_HOLE && !is_plain_text(part, bound_at(values, part_index))) return NULL;
    Bound *text = bound_count(values) > 1 ? NULL : build_string(binder->build, "");
    BOUND_EACH (value, values) text = text ? apply_operator(binder, TOKEN_PLUS, text, value) : value;
    return text;
}

Bound *bind_interpolated(Binder *binder, const Syntax *syntax) {
    const Syntax *parts = syntax->as.interpolated.parts;
    Bound *values = build_list(binder->build);
    bool has_failed = false;
    bool is_constant_text = true;
    SYNTAX_EACH (part, parts) {
        Bound *value = bind_part(binder, part);
        has_failed |= is_error(value);
        is_constant_text &= value->kind == BOUND_CONSTANT;
        build_append(binder->build, values, value);
    }
    if (has_failed) return binder_failed(binder);
    Bound *pending = binder_pending(binder, PENDING_INTERPOLATED, syntax, known(binder, KNOWN_STRING), values);
    Bound *folded = is_constant_text ? try_concatenate(binder, parts, values) : NULL;
    if (!folded || is_error(folded)) return folded ?: pending;
    return build_constant(binder->build, folded->type,
                          (Constant){.interpolation = pending, .text = folded->constant->text});
}

Bound *as_interpolated(Bound *value) {
    if (value->kind == BOUND_CONSTANT) return value->constant->interpolation;
    return is_pending(value, PENDING_INTERPOLATED) ? value : NULL;
}

bool is_string_handler(Type *type) { return type->definition && type_attribute(type, "InterpolatedStringHandler"); }

bool interpolated_converts(Type *to) {
    return type_is(to, KNOWN_FORMATTABLE) || type_is(to, KNOWN_FORMATTABLE_STRING) || is_string_handler(to);
}

static Bound *bind_alignment(Binder *binder, const Syntax *hole) {
    return hole->as.hole.alignment ? bind_constant(binder, hole->as.hole.alignment, known(binder, KNOWN_INT)) : NULL;
}

static Bound *bind_format(Binder *binder, const Syntax *hole) {
    return hole->as.hole.format ? bind_literal(binder, &hole->as.hole.format->literal) : NULL;
}

static Bound *append_hole(Binder *binder, Bound *handler, const Syntax *hole, Bound *value) {
    Bound *alignment = bind_alignment(binder, hole);
    Bound *format = bind_format(binder, hole);
    ArgumentList arguments = ARGUMENTS(binder, value, alignment);
    if (format) VECTOR_PUSH(binder->arena, &arguments, (Argument){format, binder_name(binder, "format"), REF_NONE});
    return call_by_name(binder, handler, "AppendFormatted", arguments);
}

// A constructor may end with `out bool`, to say whether the parts are wanted at all. `is_wanted` gets that variable.
static Bound *create_handler(Binder *binder, Type *type, const Bound *pending, Bound **is_wanted) {
    Builder *build = binder->build;
    int literal_length = 0;
    int hole_count = 0;
    SYNTAX_EACH (part, pending->pending->syntax->as.interpolated.parts) {
        hole_count += part->kind == SYNTAX_HOLE;
        literal_length += part->kind == SYNTAX_HOLE ? 0 : part->literal.text.length;
    }
    ArgumentList arguments = ARGUMENTS(binder, build_int(build, literal_length), build_int(build, hole_count));
    VECTOR_EACH (argument, pending->pending->arguments) VECTOR_PUSH(binder->arena, &arguments, argument);
    MemberList constructors = type_members_named(type, binder_name(binder, ".ctor"));
    VECTOR_EACH (constructor, constructors) {
        if (constructor->parameters.count != arguments.count + 1 || VECTOR_LAST(constructor->parameters).ref != REF_OUT)
            continue;
        *is_wanted = build_unset_temporary(build, known(binder, KNOWN_BOOL));
        VECTOR_PUSH(binder->arena, &arguments, (Argument){.value = *is_wanted, .ref = REF_OUT});
        break;
    }
    return create_object(binder, type, arguments, NULL);
}

// Appends the making and the filling of a handler to the statements, and returns it.
static Bound *fill_handler(Binder *binder, Type *type, const Bound *pending, const Bound *values, Bound *statements) {
    Builder *build = binder->build;
    Bound *is_wanted = NULL;
    Bound *handler = build_temporary(build, statements, create_handler(binder, type, pending, &is_wanted));
    Label *done = NULL;
    SYNTAX_EACH (part, pending->pending->syntax->as.interpolated.parts) {
        if (is_wanted) {
            if (!done) done = build_label(build);
            build_append(build, statements, build_goto_if(build, build_not(build, is_wanted), done));
        }
        Bound *value = bound_at(values, part_index);
        Bound *call = part->kind == SYNTAX_HOLE
                          ? append_hole(binder, handler, part, value)
                          : call_by_name(binder, handler, "AppendLiteral", ARGUMENTS(binder, value));
        is_wanted = type_is(call->type, KNOWN_BOOL) ? build_temporary(build, statements, call) : NULL;
        if (!is_wanted) build_append(build, statements, call);
    }
    if (done) build_append(build, statements, build_place(build, done));
    return handler;
}

static Bound *format_with_handler(Binder *binder, const Bound *pending) {
    Builder *build = binder->build;
    Bound *statements = build_list(build);
    Bound *values = build_list(build);
    bool suspends = binder_mentions(pending->pending->syntax, SYNTAX_AWAIT); // The handler cannot live through that.
    BOUND_EACH (value, pending->as.pending_node.parts)
        build_append(build, values,
                     suspends && !is_constant(value) ? build_temporary(build, statements, value) : value);
    Type *type = type_helper(binder->symbols, "DefaultInterpolatedStringHandler");
    Bound *handler = fill_handler(binder, type, pending, values, statements);
    return build_sequence(build, statements, build_invoke(build, handler, "ToStringAndClear", build_list(build)));
}

static void append_escaped(Binder *binder, TextUnits *format, Text text) {
    for (int i = 0; i < text.length; i++) {
        VECTOR_PUSH(binder->arena, format, text.units[i]);
        if (text.units[i] == '{' || text.units[i] == '}') VECTOR_PUSH(binder->arena, format, text.units[i]);
    }
}

// `{number,width:format}`
static void append_item(Binder *binder, TextUnits *format, const Syntax *hole, int number) {
    Arena *arena = binder->arena;
    Bound *alignment = bind_alignment(binder, hole);
    const Syntax *specifier = hole->as.hole.format;
    const char *width =
        alignment && !is_error(alignment) ? arena_format(arena, ",%d", (int)alignment->constant->integer) : "";
    for (const char *start = arena_format(arena, "{%d%s%s", number, width, specifier ? ":" : ""); *start; start++)
        VECTOR_PUSH(arena, format, (uint16_t)*start);
    if (specifier) text_units_append(arena, format, specifier->literal.text);
    VECTOR_PUSH(arena, format, '}');
}

static Bound *create_formattable(Binder *binder, const Syntax *parts, const Bound *values) {
    Builder *build = binder->build;
    Type *object = known(binder, KNOWN_OBJECT);
    TextUnits format = {0};
    Bound *arguments = build_list(build);
    SYNTAX_EACH (part, parts) {
        if (part->kind != SYNTAX_HOLE) {
            append_escaped(binder, &format, part->literal.text);
            continue;
        }
        append_item(binder, &format, part, bound_count(arguments));
        build_append(build, arguments, convert(binder, bound_at(values, part_index), object));
    }
    Type *factory = type_helper(binder->symbols, "FormattableStringFactory");
    return build_invoke_static(build, factory, "Create",
                               BUILD_LIST(build, build_text(build, (Text){format.items, format.count}),
                                          build_array(build, object, arguments)));
}

Bound *interpolated_complete(Binder *binder, Bound *pending, Type *type) {
    const Syntax *syntax = pending->pending->syntax;
    const Bound *values = pending->as.pending_node.parts;
    if (is_string_handler(type)) {
        Bound *statements = build_list(binder->build);
        return build_sequence(binder->build, statements, fill_handler(binder, type, pending, values, statements));
    }
    if (!type_is(type, KNOWN_STRING))
        return convert(binder, create_formattable(binder, syntax->as.interpolated.parts, values), type);
    Bound *text = try_concatenate(binder, syntax->as.interpolated.parts, values);
    return text ? text : format_with_handler(binder, pending);
}
