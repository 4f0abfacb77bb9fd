// A chain of string `+` becomes one call of `string.Concat`, and so makes one string. Each operand is turned into
// text as soon as it has been evaluated, as C# does, and none is boxed.
#include "compiler/lowering/lowerer.h"

enum { MOST_SEPARATE_ARGUMENTS = 4 };

typedef struct {
    Lowerer *lowerer;
    Type *string;
    Bound *parts;
    VECTOR(uint16_t) pending; // The constant text since the last part.
} Concatenation;

static void end_constant_text(Concatenation *concatenation) {
    Builder *builder = &concatenation->lowerer->builder;
    if (!concatenation->pending.count) return;
    Constant text = {.text = {concatenation->pending.items, concatenation->pending.count}};
    build_append(builder, concatenation->parts, build_constant(builder, concatenation->string, text));
    concatenation->pending = (__typeof__(concatenation->pending)){0};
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
    for (int i = 0; i < constant->text.length; i++)
        VECTOR_PUSH(arena, &concatenation->pending, constant->text.units[i]);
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
        build_append(&lowerer->builder, concatenation->parts,
                     text_of(&lowerer->builder, operand, concatenation->string));
    }
}

// Returns a call that has yet to be lowered.
static Bound *join(Builder *builder, Bound *parts, Type *string) {
    if (bound_count(parts) == 0) return build_string(builder, "");
    if (bound_count(parts) == 1 && bound_at(parts, 0)->kind == BOUND_CONSTANT) return bound_at(parts, 0);
    if (bound_count(parts) == 1) build_append(builder, parts, build_string(builder, ""));
    if (bound_count(parts) > MOST_SEPARATE_ARGUMENTS) {
        Bound *span = build_node(builder, BOUND_BUFFER, type_known_of(KNOWN_READ_ONLY_SPAN, string));
        span->as.buffer.items = parts;
        parts = BUILD_LIST(builder, span);
    }
    return build_invoke_static(builder, string, "Concat", parts);
}

Bound *lower_concatenation(Lowerer *lowerer, Bound *node) {
    Builder *builder = &lowerer->builder;
    Concatenation concatenation = {lowerer, type_known(builder->symbols, KNOWN_STRING), build_list(builder), {0}};
    add_operand(&concatenation, node);
    end_constant_text(&concatenation);
    return lower_expression(lowerer, join(builder, concatenation.parts, concatenation.string));
}
