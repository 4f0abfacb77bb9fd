// Interpolated strings: a constant, a concatenation, calls on the library's handler, or a `FormattableString`.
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
    Bound *constant = is_constant_text ? try_concatenate(binder, parts, values) : NULL;
    return constant ? constant
                    : binder_pending(binder, PENDING_INTERPOLATED, syntax, known(binder, KNOWN_STRING), values);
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
    ArgumentList arguments = arguments_of(binder, BUILD_LIST(binder->build, value, alignment));
    if (format) VECTOR_PUSH(binder->arena, &arguments, (Argument){format, binder_name(binder, "format"), REF_NONE});
    return call_by_name(binder, handler, "AppendFormatted", arguments);
}

static Bound *format_with_handler(Binder *binder, const Syntax *syntax, const Bound *values) {
    Builder *build = binder->build;
    const Syntax *parts = syntax->as.interpolated.parts;
    Bound *statements = build_list(build);
    Bound *ready = build_list(build);
    bool suspends = binder_mentions(syntax, SYNTAX_AWAIT); // The handler cannot live through that.
    int literal_length = 0;
    int hole_count = 0;
    BOUND_EACH (value, values) {
        bool is_hole = syntax_at(parts, value_index)->kind == SYNTAX_HOLE;
        hole_count += is_hole;
        literal_length += is_hole ? 0 : value->constant->text.length;
        build_append(build, ready, is_hole && suspends ? build_temporary(build, statements, value) : value);
    }
    Type *type =
        type_library(binder->symbols, "System.Runtime.CompilerServices", "DefaultInterpolatedStringHandler", 0);
    Bound *sizes = BUILD_LIST(build, build_int(build, literal_length), build_int(build, hole_count));
    Bound *handler = build_temporary(build, statements, build_new(build, type_member(type, ".ctor", 2), sizes));
    SYNTAX_EACH (part, parts) {
        Bound *value = bound_at(ready, part_index);
        build_append(build, statements,
                     part->kind == SYNTAX_HOLE
                         ? append_hole(binder, handler, part, value)
                         : build_invoke(build, handler, "AppendLiteral", BUILD_LIST(build, value)));
    }
    return build_sequence(build, statements, build_invoke(build, handler, "ToStringAndClear", build_list(build)));
}

static Bound *with_doubled_braces(Binder *binder, Text text) {
    VECTOR(uint16_t) units = {0};
    for (int i = 0; i < text.length; i++)
        for (int copies = text.units[i] == '{' || text.units[i] == '}' ? 2 : 1; copies > 0; copies--)
            VECTOR_PUSH(binder->arena, &units, text.units[i]);
    return build_constant(binder->build, known(binder, KNOWN_STRING), (Constant){.text = {units.items, units.count}});
}

static Bound *format_item(Binder *binder, const Syntax *hole, int number) {
    Bound *alignment = bind_alignment(binder, hole);
    Bound *format = bind_format(binder, hole);
    const char *width =
        alignment && !is_error(alignment) ? arena_format(binder->arena, ",%d", (int)alignment->constant->integer) : "";
    Bound *item = build_string(binder->build, arena_format(binder->arena, "{%d%s%s", number, width, format ? ":" : ""));
    return fold_concat(binder, format ? fold_concat(binder, item, format) : item, build_string(binder->build, "}"));
}

static Bound *create_formattable(Binder *binder, const Syntax *parts, const Bound *values) {
    Builder *build = binder->build;
    Type *object = known(binder, KNOWN_OBJECT);
    Bound *format = build_string(build, "");
    Bound *arguments = build_list(build);
    SYNTAX_EACH (part, parts) {
        bool is_hole = part->kind == SYNTAX_HOLE;
        format = fold_concat(binder, format,
                             is_hole ? format_item(binder, part, bound_count(arguments))
                                     : with_doubled_braces(binder, part->literal.text));
        if (is_hole) build_append(build, arguments, convert(binder, bound_at(values, part_index), object));
    }
    Type *factory = type_library(binder->symbols, "System.Runtime.CompilerServices", "FormattableStringFactory", 0);
    return build_invoke_static(build, factory, "Create",
                               BUILD_LIST(build, format, build_array(build, object, arguments)));
}

Bound *interpolated_complete(Binder *binder, Bound *pending, Type *type) {
    const Syntax *syntax = pending->pending->syntax;
    const Bound *values = pending->as.pending_node.parts;
    if (!type_is(type, KNOWN_STRING))
        return convert(binder, create_formattable(binder, syntax->as.interpolated.parts, values), type);
    Bound *text = try_concatenate(binder, syntax->as.interpolated.parts, values);
    return text ? text : format_with_handler(binder, syntax, values);
}
