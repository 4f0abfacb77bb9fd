// Collection expressions, and the collections that `params` arguments make.
#include "compiler/binding/binder.h"

static Bound *bind_spread(Binder *binder, const Syntax *syntax) {
    Bound *source = bind_value(binder, syntax->as.spread.operand);
    if (is_error(source)) return source;
    Type *element = enumerated_type(binder, source->type);
    if (!element) return FAIL_AT(binder, source->span, SPREAD_NOT_ENUMERABLE, type_display(source->type));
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
    return type_is_array_interface(type) && !is_mutable_interface(type);
}

// The method that the type's [CollectionBuilder] names, which makes one from a span; or NULL.
static Member *builder_method(Binder *binder, Type *type) {
    const Syntax *attribute = type_attribute(type, "CollectionBuilder");
    if (!attribute || syntax_count(attribute->as.attribute.arguments) != 2) return NULL;
    const Scope *scope = type_parts(type).items[0].scope;
    const Syntax *holder = syntax_at(attribute->as.attribute.arguments, 0)->as.argument.value;
    const char *name = attribute_text(binder, NULL, scope, attribute, 1);
    if (holder->kind != SYNTAX_TYPEOF || !name) return NULL;
    Type *owner = scope_resolve_type(scope, holder->as.type_of.type, binder->diagnostics);
    MemberList methods = type_members_named(owner, binder_name(binder, name));
    VECTOR_EACH (method, methods) {
        if (!member_is_static(method) || member_is_virtual(method) || !binder_can_access(binder, method, NULL))
            continue;
        if (method->arguments.count != type->arguments.count || method->arity != type->arguments.count) continue;
        if (method->parameters.count != 1 || method->parameters.items[0].ref) continue;
        if (type_is(method->parameters.items[0].type, KNOWN_READ_ONLY_SPAN))
            return member_with_arguments(method, type->arguments);
    }
    return NULL;
}

static bool can_create_empty(Binder *binder, Type *type) {
    if (type_is_value(type)) return true;
    if (type->kind == TYPE_PARAMETER) return (type_constraints(type).flags & MODIFIER_NEW) != 0;
    MemberList constructors = type_members_named(type, binder_name(binder, ".ctor"));
    VECTOR_EACH (constructor, constructors) {
        if (!constructor->parameters.count) return true;
        Parameter first = constructor->parameters.items[0];
        if (parameter_default(first) || (first.modifiers & MODIFIER_PARAMS)) return true;
    }
    return false;
}

Type *collection_element_type(Binder *binder, Type *type) {
    if (type->kind == TYPE_ARRAY) return type->rank == 1 ? type->element : NULL;
    if (type_is_span(type) || type_is(type, KNOWN_LIST) || type_is_array_interface(type))
        return type_first_argument(type);
    Member *builder = builder_method(binder, type);
    if (builder) return type_first_argument(builder->parameters.items[0].type);
    bool is_enumerable = type_is_subtype(type, known(binder, KNOWN_UNTYPED_ENUMERABLE));
    return is_enumerable && can_create_empty(binder, type) ? enumerated_type(binder, type) : NULL;
}

bool collection_converts(Binder *binder, Bound *collection, Type *to) {
    Type *element = collection_element_type(binder, to);
    BOUND_EACH (item, element ? collection->as.pending_node.parts : NULL)
        if (!converts(binder, item, element)) return false;
    return element != NULL;
}

static Bound *add_item(Binder *binder, Bound *collection, Bound *item, Type *element) {
    Builder *build = binder->build;
    if (!is_pending(item, PENDING_SPREAD)) {
        if (!converts(binder, item, element)) return convert(binder, item, element); // Says why not.
        return call_by_name(binder, collection, "Add", ARGUMENTS(binder, item));
    }
    Enumeration enumeration;
    if (!enumeration_begin(binder, bound_at(item->as.pending_node.parts, 0), false, &enumeration))
        return binder_failed(binder);
    return enumeration_end(binder, &enumeration, add_item(binder, collection, enumeration.current, element),
                           build_label(build), build_label(build));
}

static Bound *create_by_adding(Binder *binder, Type *type, Type *element, const Bound *items, bool is_counted) {
    Builder *build = binder->build;
    bool knows_capacity = is_counted && type_is(type, KNOWN_LIST) && bound_count(items);
    ArgumentList arguments = knows_capacity ? ARGUMENTS(binder, build_int(build, bound_count(items))) : NO_ARGUMENTS;
    Bound *statements = build_list(build);
    Bound *collection = build_temporary(build, statements, create_object(binder, type, arguments, NULL));
    BOUND_EACH (item, items) build_append(build, statements, add_item(binder, collection, item, element));
    return build_sequence(build, statements, collection);
}

static Bound *create_in_place(Binder *binder, Type *type, Type *element, const Bound *items) {
    Builder *build = binder->build;
    if (!bound_count(items) && type_is_span(type)) return build_default(build, type);
    if (!bound_count(items))
        return build_invoke_generic(build, known(binder, KNOWN_ARRAY), "Empty", element, build_list(build));
    Bound *values = build_list(build);
    BOUND_EACH (item, items) build_append(build, values, convert(binder, item, element));
    return type_is_span(type) ? BUILD(build, BUFFER, type, values) : build_array(build, element, values);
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
    if (!builder && type_attribute(type, "CollectionBuilder"))
        return FAIL(binder, NO_COLLECTION_BUILDER, type_display(type));
    if (builder) {
        if (!type_check_constraints(builder->definition->arguments, builder->arguments, 0, binder->diagnostics,
                                    binder->build->span))
            return binder_failed(binder);
        Bound *span = collection_create(binder, builder->parameters.items[0].type, items);
        return convert(binder, build_call(binder->build, NULL, builder, BUILD_LIST(binder->build, span)), type);
    }
    bool is_counted = true;
    BOUND_EACH (item, items) is_counted &= !is_pending(item, PENDING_SPREAD);
    bool is_contiguous = type->kind == TYPE_ARRAY || type_is_span(type) || is_read_only_interface(type);
    if (is_contiguous && is_counted) return expose(binder, create_in_place(binder, type, element, items), type);

    Type *built = is_contiguous || is_mutable_interface(type) ? type_known_of(KNOWN_LIST, element) : type;
    Bound *collection = create_by_adding(binder, built, element, items, is_counted);
    if (is_contiguous) collection = call_by_name(binder, collection, "ToArray", NO_ARGUMENTS);
    return expose(binder, collection, type);
}
