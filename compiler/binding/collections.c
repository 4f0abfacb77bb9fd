// Collection expressions, and the collections that `params` arguments make.
#include "compiler/binding/binder.h"

static Bound *bind_spread(Binder *binder, const Syntax *syntax) {
    Bound *source = bind_value(binder, syntax->as.spread.operand);
    if (is_error(source)) return source;
    Type *element = enumerated_type(binder, source->type);
    if (!element) return binder_error(binder, source->span, ERROR_SPREAD_NOT_ENUMERABLE, type_display(source->type));
    Bound *spread = binder_pending(binder, PENDING_SPREAD, syntax, element, BUILD_LIST(binder->build, source));
    spread->span = syntax->span;
    return spread;
}

Bound *bind_collection(Binder *binder, const Syntax *syntax) {
    Bound *items = build_list(binder->build);
    SYNTAX_EACH (item, syntax->as.collection.items)
        build_append(binder->build, items,
                     item->kind == SYNTAX_SPREAD ? bind_spread(binder, item) : bind_operand(binder, item));
    return binder_pending(binder, PENDING_COLLECTION, syntax, NULL, items);
}

static bool is_mutable_interface(const Type *type) {
    return type_is(type, KNOWN_COLLECTION_INTERFACE) || type_is(type, KNOWN_LIST_INTERFACE);
}

static bool is_read_only_interface(const Type *type) {
    return type_is(type, KNOWN_ENUMERABLE) || type_is(type, KNOWN_READ_ONLY_COLLECTION_INTERFACE) ||
           type_is(type, KNOWN_READ_ONLY_LIST_INTERFACE);
}

// The method that the type's [CollectionBuilder] names, which makes one from a span; or NULL.
static Member *builder_method(Binder *binder, Type *type) {
    const Syntax *attribute = type->definition ? type_attribute(type, "CollectionBuilder") : NULL;
    if (!attribute || syntax_count(attribute->as.attribute.arguments) != 2) return NULL;
    const Scope *scope = type_parts(type).items[0].scope;
    const Syntax *holder = syntax_at(attribute->as.attribute.arguments, 0)->as.argument.value;
    const Constant *name = binding_attribute_argument(scope, attribute, NULL, 1);
    if (holder->kind != SYNTAX_TYPEOF || !name) return NULL;
    Type *owner = scope_resolve_type(scope, holder->as.type_of.type, binder->diagnostics);
    MemberList methods = type_members_named(owner, binder_name(binder, text_to_utf8(binder->arena, name->text, NULL)));
    VECTOR_EACH (method, methods)
        if (member_is_static(method) && method->arity == type->arguments.count && method->parameters.count == 1 &&
            type_is(method->parameters.items[0].type, KNOWN_READ_ONLY_SPAN))
            return with_type_arguments(binder, method, type->arguments);
    return NULL;
}

Type *collection_element_type(Binder *binder, Type *type) {
    if (type->kind == TYPE_ARRAY) return type->rank == 1 ? type->element : NULL;
    if (type_is_span(type) || type_is(type, KNOWN_LIST) || is_mutable_interface(type) || is_read_only_interface(type))
        return type_first_argument(type);
    Member *builder = builder_method(binder, type);
    if (builder) return type_first_argument(builder->parameters.items[0].type);
    bool can_create = type_is_value(type) || (type->kind == TYPE_CLASS && type_member(type, ".ctor", 0)) ||
                      (type->kind == TYPE_PARAMETER && (type_constraints(type).flags & MODIFIER_NEW));
    return can_create && type_is_subtype(type, known(binder, KNOWN_UNTYPED_ENUMERABLE)) ? enumerated_type(binder, type)
                                                                                        : NULL;
}

bool collection_converts(Binder *binder, Bound *collection, Type *to) {
    Type *element = collection_element_type(binder, to);
    BOUND_EACH (item, element ? collection->as.pending_node.parts : NULL)
        if (!converts(binder, item, element)) return false;
    return element != NULL;
}

static Bound *add_item(Binder *binder, Bound *collection, Bound *item, Type *element) {
    Builder *build = binder->build;
    if (!is_pending(item, PENDING_SPREAD))
        return call_by_name(binder, collection, "Add",
                            arguments_of(binder, BUILD_LIST(build, convert(binder, item, element))));
    Enumeration enumeration;
    if (!enumeration_begin(binder, bound_at(item->as.pending_node.parts, 0), false, &enumeration))
        return binder_failed(binder);
    return enumeration_end(binder, &enumeration, add_item(binder, collection, enumeration.current, element),
                           build_label(build), build_label(build));
}

static Bound *create_by_adding(Binder *binder, Type *type, Type *element, const Bound *items, bool is_counted) {
    Builder *build = binder->build;
    Bound *capacity = is_counted && type_is(type, KNOWN_LIST) && bound_count(items)
                          ? BUILD_LIST(build, build_int(build, bound_count(items)))
                          : NULL;
    Bound *statements = build_list(build);
    Bound *collection =
        build_temporary(build, statements, create_object(binder, type, arguments_of(binder, capacity), NULL));
    BOUND_EACH (item, items) build_append(build, statements, add_item(binder, collection, item, element));
    return build_sequence(build, statements, collection);
}

static Bound *create_in_place(Binder *binder, Type *type, Type *element, const Bound *items) {
    Builder *build = binder->build;
    if (!bound_count(items))
        return type_is_span(type)
                   ? build_default(build, type)
                   : build_invoke_generic(build, known(binder, KNOWN_ARRAY), "Empty", element, build_list(build));
    Bound *values = build_list(build);
    BOUND_EACH (item, items) build_append(build, values, convert(binder, item, element));
    if (!type_is_span(type)) return build_array(build, element, values);
    Bound *buffer = build_node(build, BOUND_BUFFER, type);
    buffer->as.buffer.items = values;
    return buffer;
}

// Whoever gets a read-only interface must not be able to cast it back to an array.
static Bound *expose(Binder *binder, Bound *collection, Type *type) {
    if (is_read_only_interface(type) && !is_error(collection))
        collection = build_invoke_generic(binder->build, known(binder, KNOWN_ARRAY), "AsReadOnly",
                                          type_first_argument(type), BUILD_LIST(binder->build, collection));
    return convert(binder, collection, type);
}

Bound *collection_create(Binder *binder, Type *type, const Bound *items) {
    Type *element = collection_element_type(binder, type);
    if (!element) return binder_failed(binder);
    Member *builder = builder_method(binder, type);
    if (builder) {
        Bound *span = collection_create(binder, builder->parameters.items[0].type, items);
        return convert(binder, build_call(binder->build, NULL, builder, BUILD_LIST(binder->build, span)), type);
    }
    bool is_counted = true;
    BOUND_EACH (item, items) is_counted &= !is_pending(item, PENDING_SPREAD);
    bool is_contiguous = type->kind == TYPE_ARRAY || type_is_span(type) || is_read_only_interface(type);
    if (is_contiguous && is_counted) return expose(binder, create_in_place(binder, type, element, items), type);

    Type *built = is_contiguous || is_mutable_interface(type) ? type_known_of(KNOWN_LIST, element) : type;
    Bound *collection = create_by_adding(binder, built, element, items, is_counted);
    return expose(binder, is_contiguous ? call_by_name(binder, collection, "ToArray", (ArgumentList){0}) : collection,
                  type);
}
