// Loops become labels and jumps. The jump back is marked IMPLICIT, which tells it from a `goto`: only such a loop is
// sure to be entered at its top.
#include "compiler/lowering/lowerer.h"

static void test_condition(Lowerer *lowerer, Bound *statements, const Bound *loop) {
    Builder *builder = &lowerer->builder;
    Bound *condition = loop->as.loop.condition;
    if (!condition || bound_is_bool(condition, true)) return;
    Bound *test = build_goto_if(builder, build_not(builder, condition), loop->as.loop.done->label);
    test->span = condition->span;
    lower_statement(lowerer, statements, test);
}

void lower_loop(Lowerer *lowerer, Bound *statements, Bound *node) {
    Builder *builder = &lowerer->builder;
    Label *top = build_label(builder);
    Bound *pass = build_list(builder);
    lowerer->loop_depth++;
    build_append(builder, pass, build_place(builder, top));
    if (!(node->flags & BOUND_IS_BODY_FIRST)) test_condition(lowerer, pass, node);
    lower_statement(lowerer, pass, node->as.loop.body);
    build_append(builder, pass, node->as.loop.next);
    lower_statement(lowerer, pass, node->as.loop.step);
    if (node->flags & BOUND_IS_BODY_FIRST) test_condition(lowerer, pass, node);
    lowerer->loop_depth--;

    Bound *repeat = build_goto(builder, top);
    repeat->flags = BOUND_IS_IMPLICIT;
    build_append(builder, pass, repeat);
    build_append(builder, pass, node->as.loop.done);
    Bound *block = build_block(builder, pass);
    block->locals = node->locals;
    build_append(builder, statements, block);
}

// ---- foreach. ----

static Bound *length_of(Builder *builder, Bound *collection, int dimension) {
    if (type_is_span(collection->type)) return build_field_named(builder, collection, "length");
    if (collection->type->rank <= 1) return build_invoke(builder, collection, "get_Length", NULL);
    return build_invoke(builder, collection, "GetLength", BUILD_LIST(builder, build_int(builder, dimension)));
}

static Bound *element_of(Builder *builder, Bound *collection, Bound *indices) {
    if (type_is_span(collection->type)) return span_element(builder, collection, bound_at(indices, 0));
    if (collection->type->kind == TYPE_ARRAY) return build_element(builder, collection, indices);
    return build_character(builder, collection, bound_at(indices, 0));
}

// The loop over one dimension, around those over the later ones. `break` leaves the first, and `continue` goes on
// with the last.
static Bound *count_through(Builder *builder, const Bound *foreach, Bound *collection, Bound *indices) {
    int dimension = bound_count(indices);
    bool is_last = dimension + 1 >= collection->type->rank;
    Bound *statements = build_list(builder);
    Bound *index = build_temporary(builder, statements, build_int(builder, 0));
    build_append(builder, indices, index);

    Bound *length = length_of(builder, collection, dimension);
    if (collection->type->rank > 1) length = build_temporary(builder, statements, length);
    Bound *loop = build_count_up(builder, index, length);
    if (dimension == 0) loop->as.loop.done = foreach->as.foreach.done;
    if (is_last) {
        loop->as.loop.next = foreach->as.foreach.next;
        Bound *element = element_of(builder, collection, indices);
        if (foreach->local->ref != REF_NONE) element = build_ref(builder, element);
        Bound *fetch = build_assign(builder, build_read(builder, foreach->local), element);
        loop->as.loop.body = BUILD_LIST(builder, fetch, foreach->as.foreach.body);
    } else {
        loop->as.loop.body = count_through(builder, foreach, collection, indices);
    }
    build_append(builder, statements, loop);
    return statements;
}

void lower_foreach(Lowerer *lowerer, Bound *statements, Bound *node) {
    Builder *builder = &lowerer->builder;
    builder->span = node->as.foreach.collection->span;
    Bound *collection = build_temporary(builder, statements, lower_expression(lowerer, node->as.foreach.collection));
    lower_statement(lowerer, statements, count_through(builder, node, collection, build_list(builder)));
}
