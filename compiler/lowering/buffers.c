// Spans over memory that is not in the collected heap: `stackalloc`, collection expressions and `params`.
#include "compiler/binding/pinning.h"
#include "compiler/lowering/lowerer.h"

// A longer `stackalloc` would make every frame of its function large, whether or not it is reached.
enum { LONGEST_STACKALLOC_IN_FRAME = 128 };

static Bound *first_element(Builder *builder, Bound *buffer) {
    Type *types[] = {buffer->type, buffer->type->element};
    MemberList overloads =
        type_members_named(type_helper(builder->symbols, "Unsafe"), name_of(builder->symbols->names, "As"));
    Member *cast = NULL;
    VECTOR_EACH (overload, overloads)
        if (overload->arity == COUNT_OF(types))
            cast = member_with_arguments(overload, (TypeList){types, COUNT_OF(types), 0});
    return build_call(builder, NULL, cast, BUILD_LIST(builder, build_ref(builder, buffer)));
}

static Bound *element_after(Builder *builder, Bound *first, Bound *index) {
    Bound *arguments = BUILD_LIST(builder, build_ref(builder, first), index);
    return build_invoke_generic(builder, type_helper(builder->symbols, "Unsafe"), "Add", first->type, arguments);
}

Bound *span_element(Builder *builder, Bound *span, Bound *index) {
    return element_after(builder, build_field_named(builder, span, "reference"), index);
}

static Bound *new_buffer(Builder *builder, Type *element, int length) {
    return build_unset_temporary(builder, type_buffer(element, length));
}

// Appends the making of the span to the statements, and returns all of that as one expression.
static Bound *span_over(Builder *builder, Bound *statements, Type *type, Bound *buffer) {
    Bound *span = build_temporary(builder, statements, build_default(builder, type));
    Bound *start = build_ref(builder, first_element(builder, buffer));
    Bound *length = build_int(builder, buffer->type->length);
    build_append(builder, statements, build_assign(builder, build_field_named(builder, span, "reference"), start));
    build_append(builder, statements, build_assign(builder, build_field_named(builder, span, "length"), length));
    return build_sequence(builder, statements, span);
}

// ---- stackalloc. ----

static Type *stack_memory(Builder *builder) { return type_helper(builder->symbols, "StackMemory"); }

Bound *lower_stackalloc(Lowerer *lowerer, Bound *node) {
    Builder *builder = &lowerer->builder;
    Type *element = type_first_argument(node->type);
    Bound *length = lower_expression(lowerer, node->as.stackalloc.length);
    int64_t count = length->kind == BOUND_CONSTANT ? length->constant->integer : -1;
    if (count == 0) return build_default(builder, node->type);

    // In a loop, each pass gets memory of its own, since the spans of earlier ones may still be in use.
    if (count > 0 && count <= LONGEST_STACKALLOC_IN_FRAME && !lowerer->loop_depth) {
        Bound *buffer = new_buffer(builder, element, (int)count);
        Bound *clear = build_assign(builder, buffer, build_default(builder, buffer->type));
        return span_over(builder, BUILD_LIST(builder, clear), node->type, buffer);
    }
    bool can_suspend = lowerer->is_async || builder->function->yield_type;
    if (!can_suspend && !lowerer->stack_mark) lowerer->stack_mark = build_unset_temporary(builder, length->type);
    return build_invoke_generic(builder, stack_memory(builder), can_suspend ? "AllocateInHeap" : "Allocate", element,
                                BUILD_LIST(builder, length));
}

Bound *release_stack_memory_after(Lowerer *lowerer, Bound *body) {
    Builder *builder = &lowerer->builder;
    Bound *mark = lowerer->stack_mark;
    Bound *take = build_assign(builder, mark, build_invoke_static(builder, stack_memory(builder), "Mark", NULL));
    Bound *release = build_invoke_static(builder, stack_memory(builder), "Release", BUILD_LIST(builder, mark));
    return build_block(builder, BUILD_LIST(builder, take, build_try_finally(builder, body, release)));
}

// ---- Lists of items. ----

static bool is_constant_data(const Bound *node) {
    if (!type_is(node->type, KNOWN_READ_ONLY_SPAN)) return false;
    if (!type_is_primitive(type_enum_underlying(type_first_argument(node->type)))) return false;
    BOUND_EACH (item, node->as.buffer.items)
        if (item->kind != BOUND_CONSTANT) return false;
    return true;
}

// The bytes become a string literal, which costs no allocation and never moves. Its first characters are skipped,
// to align the data to 8, and a zero follows, as it must follow a UTF-8 literal.
static Bound *span_over_constants(Builder *builder, const Bound *node) {
    enum { PADDING = 4 };
    Type *element = type_first_argument(node->type);
    size_t size = (size_t)type_size(type_enum_underlying(element));
    int count = bound_count(node->as.buffer.items);
    int units = (int)((PADDING + (size_t)count * size + 1) / sizeof(uint16_t));
    uint16_t *data = ARENA_ARRAY(builder->arena, uint16_t, units);
    BOUND_EACH (item, node->as.buffer.items) {
        float narrow = (float)item->constant->real;
        const void *bytes = type_is(element, KNOWN_FLOAT) ? (const void *)&narrow : &item->constant->integer;
        memcpy((char *)data + PADDING + (size_t)item_index * size, bytes, size);
    }
    Bound *text = build_text(builder, (Text){data, units});
    return build_invoke_generic(builder, type_helper(builder->symbols, "Synthesised"), "ConstantData", element,
                                BUILD_LIST(builder, text, build_int(builder, count)));
}

Bound *lower_buffer(Lowerer *lowerer, Bound *node) {
    Builder *builder = &lowerer->builder;
    if (!bound_count(node->as.buffer.items)) return build_default(builder, node->type);
    if (is_constant_data(node)) return span_over_constants(builder, node);

    Bound *statements = build_list(builder);
    Bound *items = lower_expression(lowerer, node->as.buffer.items);
    if (lowerer->is_async) items = pin_values(builder, statements, items); // The buffer would not survive an `await`.
    Bound *buffer = new_buffer(builder, type_first_argument(node->type), bound_count(items));
    BOUND_EACH (item, items) {
        Bound *element = element_after(builder, first_element(builder, buffer), build_int(builder, item_index));
        build_append(builder, statements, build_assign(builder, element, item));
    }
    return span_over(builder, statements, node->type, buffer);
}
