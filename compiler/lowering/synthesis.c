#include "compiler/lowering/synthesis.h"

Bound *rewrite_children(Builder *builder, Bound *node, Rewrite rewrite, void *context) {
    Bound *result = node;
    BoundChildren children = bound_children(node);
    VECTOR_EACH (child, children) {
        Bound *rewritten = child ? rewrite(context, child) : NULL;
        if (rewritten == child) continue;
        if (result == node) result = build_copy(builder, node);
        bound_children(result).items[child_index] = rewritten;
    }
    return result;
}

Member *find_field(Type *type, const char *name) {
    Member *field = type_member(type, name, -1);
    return field ? field : find_field(type_base(type), name);
}

Bound *build_field_named(Builder *builder, Bound *receiver, const char *name) {
    return build_field(builder, receiver, find_field(receiver->type, name));
}

Bound *build_jump_table(Builder *builder, Bound *index, Bound *targets) {
    return BUILD(builder, JUMP_TABLE, NULL, index, targets);
}

Bound *build_count_up(Builder *builder, Bound *index, Bound *limit) {
    Bound *loop = BUILD(builder, LOOP, NULL, build_binary(builder, OPERATOR_LESS, index, limit));
    loop->as.loop.step =
        build_assign(builder, index, build_binary(builder, OPERATOR_ADD, index, build_int(builder, 1)));
    loop->as.loop.done = build_place(builder, build_label(builder));
    return loop;
}

Bound *build_character(Builder *builder, Bound *string, Bound *index) {
    return build_call(builder, string, member_getter(type_member(string->type, "this[]", 1)),
                      BUILD_LIST(builder, index));
}

Bound *build_catch_all(Builder *builder, Bound *body, const Bound *caught, Bound *handler) {
    Bound *clause = BUILD(builder, CATCH, NULL, NULL, handler);
    clause->local = caught->local;
    return BUILD(builder, TRY, NULL, body, BUILD_LIST(builder, clause));
}

Bound *build_allocation(Builder *builder, Type *type) { return build_node(builder, BOUND_NEW, type); }

Type *synthesise_type(Member *method, TypeKind kind, Type *base, const char *name) {
    Symbols *symbols = method->owner->symbols;
    if (!base) base = type_known(symbols, kind == TYPE_STRUCT ? KNOWN_VALUE_TYPE : KNOWN_OBJECT);
    return type_synthesise(method->owner, kind, name_of(symbols->names, name), method->arguments, base);
}

Member *synthesise_field(Type *owner, Modifiers modifiers, Type *type, const char *name) {
    Member *field = member_synthesise(owner, MEMBER_FIELD, name_of(owner->symbols->names, name),
                                      modifiers | MODIFIER_PUBLIC, owner->arguments, true);
    field->type = type;
    return field;
}

Member *synthesise_method(Type *owner, const Member *original, Modifiers modifiers, TypeList type_parameters,
                          const char *name) {
    bool needs_slot = modifiers & MODIFIER_OVERRIDE;
    Member *method = member_synthesise(owner, MEMBER_METHOD, name_of(owner->symbols->names, name),
                                       modifiers | MODIFIER_PUBLIC, type_parameters, needs_slot);
    method->span = original->span;
    method->scope = original->scope;
    method->attributes = original->attributes;
    method->is_synthesised = false;
    return method;
}
