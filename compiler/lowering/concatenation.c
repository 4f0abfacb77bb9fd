// A chain of string `+` becomes one call of `string.Concat`, and so makes one string. Each operand is turned into
// text as soon as it has been evaluated, as C# does, and none is boxed.
#include "compiler/lowering/lowerer.h"

enum { MOST_SEPARATE_ARGUMENTS = 4 };

typedef struct {
    Lowerer *lowerer;
    Type *string;
    Bound *parts;
    TextUnits pending; // The constant text since the last part.
} Concatenation;

static void end_constant_text(Concatenation *concatenation) {
    Builder *builder = &concatenation->lowerer->builder;
    if (!concatenation->pending.count) return;
    Text text = {concatenation->pending.items, concatenation->pending.count};
    build_append(builder, concatenation->parts, build_text(builder, text));
    concatenation->pending = (TextUnits){0};
}

// Returns false unless the operand's text is known.
static bool add_constant(Concatenation *concatenation, const Bound *operand) {
    Arena *arena = concatenation->lowerer->builder.arena;
    if (operand->kind != BOUND_CONSTANT) return false;
    const Constant *constant = operand->constant;
    if (constant->is_null) return true;
    if (type_is(operand->type, KNOWN_CHAR)) {
        VECTOR_PUSH(arena, &concatenation->pending, (uint16_t)constant->integer);
        return true;
    }
    if (operand->type != concatenation->string) return false;
    text_units_append(arena, &concatenation->pending, constant->text);
    return true;
}

// ToString is called on a copy, so it cannot change the variable.
static Bound *text_of(Builder *builder, Bound *operand, Type *string) {
    if (operand->type == string) return operand;
    Bound *statements = build_list(builder);
    Bound *value = build_temporary(builder, statements, operand);
    Member *to_string = type_member(type_known(builder->symbols, KNOWN_OBJECT), "ToString", 0);
    Bound *text = build_call(builder, value, to_string, NULL);
    if (!type_is_value(value->type))
        text = build_conditional(builder, build_is_null(builder, value), build_default(builder, string), text);
    return build_sequence(builder, statements, text);
}

static void add_operand(Concatenation *concatenation, Bound *operand) {
    Lowerer *lowerer = concatenation->lowerer;
    if (operand->kind == BOUND_CONCAT) {
        add_operand(concatenation, operand->as.concat.left);
        add_operand(concatenation, operand->as.concat.right);
    } else if (!add_constant(concatenation, operand)) {
        end_constant_text(concatenation);
        build_append(&lowerer->builder, concatenation->parts, operand);
    }
}

static Bound *span_of(Builder *builder, Type *element, Bound *items) {
    return BUILD(builder, BUFFER, type_known_of(KNOWN_READ_ONLY_SPAN, element), items);
}

static Bound *characters_of(Builder *builder, Bound *operand, Type *string) {
    if (type_is(operand->type, KNOWN_CHAR)) return span_of(builder, operand->type, BUILD_LIST(builder, operand));
    return build_invoke_static(builder, string, "op_Implicit", BUILD_LIST(builder, operand));
}

static bool mixes_strings_and_characters(const Bound *parts) {
    bool has_character = false;
    BOUND_EACH (part, parts) {
        if (type_is(part->type, KNOWN_CHAR))
            has_character = true;
        else if (!type_is(part->type, KNOWN_STRING))
            return false;
    }
    return has_character;
}

// Returns a call that has yet to be lowered. Joining spans saves making a string of each character, but a span
// would not survive an `await` in a later operand.
static Bound *join(const Concatenation *concatenation) {
    Builder *builder = &concatenation->lowerer->builder;
    Type *string = concatenation->string;
    Bound *parts = concatenation->parts;
    if (bound_count(parts) == 0) return build_string(builder, "");
    if (bound_count(parts) == 1) build_append(builder, parts, build_string(builder, ""));

    bool are_many = bound_count(parts) > MOST_SEPARATE_ARGUMENTS;
    bool joins_spans = mixes_strings_and_characters(parts) && !are_many && !concatenation->lowerer->is_async;
    Bound *arguments = build_list(builder);
    BOUND_EACH (part, parts)
        build_append(builder, arguments, (joins_spans ? characters_of : text_of)(builder, part, string));
    if (are_many) arguments = BUILD_LIST(builder, span_of(builder, string, arguments));
    return build_invoke_static(builder, string, "Concat", arguments);
}

Bound *lower_concatenation(Lowerer *lowerer, Bound *node) {
    Builder *builder = &lowerer->builder;
    Concatenation concatenation = {.lowerer = lowerer, .string = node->type, .parts = build_list(builder)};
    add_operand(&concatenation, node);
    end_constant_text(&concatenation);
    return lower_expression(lowerer, join(&concatenation));
}
