// Making arrays: `new T[n]`, `new[] { ... }`, a variable's `{ ... }`, and `stackalloc`.
#include "compiler/binding/binder.h"
#include "compiler/binding/pinning.h"

Bound *convert_index(Binder *binder, Bound *value) {
    static const KnownType choices[] = {KNOWN_INT, KNOWN_UINT, KNOWN_LONG, KNOWN_ULONG};
    for (int i = 0; i < COUNT_OF(choices); i++)
        if (converts(binder, value, known(binder, choices[i])))
            return convert(binder, value, known(binder, choices[i]));
    return convert(binder, value, known(binder, KNOWN_INT));
}

// The items of nested initialisers, in row-major order.
typedef struct {
    Type *element; // NULL while it is to be inferred from them.
    int rank;
    int *lengths; // Negative where not yet known.
    Bound *items;
} Contents;

static void gather(Binder *binder, Contents *contents, const Syntax *initializer, int dimension) {
    if (initializer->kind != SYNTAX_INITIALIZER) {
        FAIL_AT(binder, initializer->span, NESTED_INITIALIZER_EXPECTED);
        return;
    }
    const Syntax *items = initializer->as.initializer.items;
    int *length = &contents->lengths[dimension];
    if (*length >= 0 && *length != syntax_count(items))
        FAIL_AT(binder, initializer->span, INITIALIZER_LENGTH, *length);
    else
        *length = syntax_count(items);
    SYNTAX_EACH (item, items) {
        if (dimension + 1 < contents->rank)
            gather(binder, contents, item, dimension + 1);
        else
            build_append(binder->build, contents->items, bind_operand(binder, item));
    }
}

static Contents bind_contents(Binder *binder, Type *element, int rank, const Bound *sizes, const Syntax *initializer) {
    Contents contents = {element, rank, ARENA_ARRAY(binder->arena, int, rank), build_list(binder->build)};
    for (int i = 0; i < rank; i++) contents.lengths[i] = -1;
    BOUND_EACH (size, sizes) {
        if (size->kind == BOUND_CONSTANT)
            contents.lengths[size_index] = (int)size->constant->integer;
        else if (!is_error(size))
            FAIL_AT(binder, size->span, CONSTANT_EXPECTED);
    }
    gather(binder, &contents, initializer, 0);
    if (!element) contents.element = infer_common_type(binder, contents.items);
    if (!contents.element || type_is(contents.element, KNOWN_VOID))
        contents.element = FAIL(binder, NO_ARRAY_TYPE)->type;
    BOUND_EACH (item, contents.items) contents.items->list.items[item_index] = convert(binder, item, contents.element);
    return contents;
}

static Bound *create_array(Binder *binder, Type *element, Bound *sizes, Bound *items) {
    if (element->kind == TYPE_ERROR) return binder_failed(binder);
    if (!type_check_element(element, binder->build->span, binder->diagnostics)) return binder_failed(binder);
    type_check_rank(bound_count(sizes), binder->build->span, binder->diagnostics);
    return BUILD(binder->build, NEW_ARRAY, type_array(element, bound_count(sizes)), sizes, items);
}

static Bound *create_filled(Binder *binder, Contents contents) {
    Bound *sizes = build_list(binder->build);
    for (int i = 0; i < contents.rank; i++)
        build_append(binder->build, sizes, build_int(binder->build, contents.lengths[i] < 0 ? 0 : contents.lengths[i]));
    return create_array(binder, contents.element, sizes, contents.items);
}

static Bound *allocate_on_stack(Binder *binder, Type *element, Bound *length, Bound *items) {
    if (element->kind == TYPE_ERROR) return binder_failed(binder);
    if (type_is(element, KNOWN_VOID)) return FAIL(binder, VOID_NOT_ALLOWED);
    if (!type_is_unmanaged(element)) return FAIL(binder, STACKALLOC_MANAGED, type_display(element));
    if (binder->in_catch || binder->in_filter || binder->finally_depth) return FAIL(binder, STACKALLOC_IN_HANDLER);
    Builder *build = binder->build;
    length = items ? build_int(build, bound_count(items)) : convert(binder, length, known(binder, KNOWN_INT));
    Bound *node = BUILD(build, STACKALLOC, type_known_of(KNOWN_SPAN, element), length);
    if (!items) return node;

    Bound *statements = build_list(build);
    Bound *values = pin_values(build, statements, items);
    Bound *span = build_temporary(build, statements, node);
    BOUND_EACH (value, values) {
        Bound *place = access_element(binder, span, ARGUMENTS(binder, build_int(build, value_index)));
        build_append(build, statements, build_assign(build, place, value));
    }
    return build_sequence(build, statements, span);
}

Bound *bind_new_array(Binder *binder, const Syntax *syntax) {
    const Syntax *initializer = syntax->as.new_array.initializer;
    Type *element = syntax->as.new_array.element ? binder_type(binder, syntax->as.new_array.element) : NULL;
    Bound *sizes = build_list(binder->build);
    SYNTAX_EACH (size_syntax, syntax->as.new_array.sizes) {
        Bound *size = convert_index(binder, bind_operand(binder, size_syntax));
        if (size->kind == BOUND_CONSTANT && constant_integer(size) < 0)
            size = FAIL_AT(binder, size_syntax->span, NEGATIVE_ARRAY_SIZE);
        build_append(binder->build, sizes, size);
    }
    bool is_on_stack = syntax->modifiers & MODIFIER_STACKALLOC;
    if (initializer) {
        Contents contents = bind_contents(binder, element, syntax->rank, sizes, initializer);
        if (is_on_stack) return allocate_on_stack(binder, contents.element, NULL, contents.items);
        return create_filled(binder, contents);
    }
    if (!bound_count(sizes) || !element) return FAIL(binder, ARRAY_NEEDS_SIZE);
    if (is_on_stack) return allocate_on_stack(binder, element, bound_at(sizes, 0), NULL);
    return create_array(binder, element, sizes, NULL);
}

Bound *bind_variable_initializer(Binder *binder, const Syntax *syntax, Type *type) {
    if (syntax->kind != SYNTAX_INITIALIZER) return bind_as(binder, syntax, type);
    if (type->kind == TYPE_ERROR) return binder_failed(binder);
    if (type->kind != TYPE_ARRAY) return FAIL_AT(binder, syntax->span, INITIALIZER_NEEDS_ARRAY);
    return create_filled(binder, bind_contents(binder, type->element, type->rank, NULL, syntax));
}
