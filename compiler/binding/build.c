#include "compiler/binding/build.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

static Type *known(Builder *builder, KnownType type) { return type_known(builder->symbols, type); }

Builder builder_for(BoundFunction *function) {
    Symbols *symbols = function->method->owner->symbols;
    return (Builder){.symbols = symbols, .arena = symbols->arena, .function = function, .span = function->method->span};
}

// ---- Nodes and lists. ----

Bound *build_node(Builder *builder, BoundKind kind, Type *type) {
    Bound *node = arena_allocate(builder->arena, bound_size(kind));
    node->kind = kind;
    node->span = builder->span;
    node->type = type;
    return node;
}

Bound *build_copy(Builder *builder, const Bound *node) {
    Bound *copy = arena_copy(builder->arena, node, bound_size(node->kind));
    if (node->kind == BOUND_LIST && node->list.items) {
        copy->list.items = arena_copy(builder->arena, node->list.items, (size_t)node->list.count * sizeof(Bound *));
        copy->list.capacity = node->list.count;
    }
    return copy;
}

Bound *build_list(Builder *builder) { return build_node(builder, BOUND_LIST, NULL); }

void build_append(Builder *builder, Bound *list, Bound *item) {
    if (item) VECTOR_PUSH(builder->arena, &list->list, item);
}

Bound *build_list_of(Builder *builder, Bound *const *items, int count) {
    Bound *list = build_list(builder);
    list->list.items = ARENA_ARRAY(builder->arena, Bound *, count);
    list->list.capacity = count;
    for (int i = 0; i < count; i++) build_append(builder, list, items[i]);
    return list;
}

Bound *build_parent(Builder *builder, BoundKind kind, Type *type, Bound *const *children, int count) {
    Bound *node = build_node(builder, kind, type);
    memcpy(bound_children(node).items, children, (size_t)count * sizeof(Bound *));
    return node;
}

// ---- Functions, locals and labels. ----

Local *build_local(Builder *builder, LocalKind kind, Name name, Type *type) {
    Local *local = ARENA_NEW(builder->arena, Local);
    *local = (Local){.kind = kind, .name = name, .type = type, .span = builder->span, .function = builder->function};
    local->index = bound_outermost(builder->function)->local_count++;
    return local;
}

Label *build_label(Builder *builder) {
    Label *label = ARENA_NEW(builder->arena, Label);
    label->index = bound_outermost(builder->function)->label_count++;
    return label;
}

BoundFunction *build_function(Arena *arena, Member *method, BoundFunction *outer) {
    BoundFunction *function = ARENA_NEW(arena, BoundFunction);
    *function = (BoundFunction){.method = method, .outer = outer};
    Builder builder = builder_for(function);
    if (!outer && !member_is_static(method)) {
        function->this_local =
            build_local(&builder, LOCAL_THIS, name_of(builder.symbols->names, "this"), method->owner);
        function->this_local->ref = type_is_value(method->owner) ? REF_MUTABLE : REF_NONE;
    }
    VECTOR_EACH (parameter, method->parameters) {
        Local *local = build_local(&builder, LOCAL_PARAMETER, parameter.name, parameter.type);
        local->ref = parameter.ref;
        local->modifiers =
            parameter.modifiers & (parameter.ref ? MODIFIER_SCOPED : MODIFIER_SCOPED | MODIFIER_READONLY);
        if (parameter.syntax) local->span = parameter.syntax->name_span;
        VECTOR_PUSH(arena, &function->parameters, local);
    }
    return function;
}

Bound *build_unset_temporary(Builder *builder, Type *type) {
    return build_read(builder, build_local(builder, LOCAL_TEMPORARY, NULL, type));
}

Bound *build_temporary(Builder *builder, Bound *statements, Bound *value) {
    Bound *temporary = build_unset_temporary(builder, value->type);
    if (value->kind == BOUND_REF) temporary->local->ref = REF_MUTABLE;
    build_append(builder, statements, build_assign(builder, temporary, value));
    return temporary;
}

// ---- Constants. ----

Bound *build_constant(Builder *builder, Type *type, Constant value) {
    Bound *node = build_node(builder, BOUND_CONSTANT, type);
    node->constant = arena_copy(builder->arena, &value, sizeof value);
    return node;
}

Bound *build_integer(Builder *builder, Type *type, int64_t value) {
    return build_constant(builder, type, (Constant){.integer = value});
}

Bound *build_int(Builder *builder, int value) { return build_integer(builder, known(builder, KNOWN_INT), value); }
Bound *build_bool(Builder *builder, bool value) { return build_integer(builder, known(builder, KNOWN_BOOL), value); }

Bound *build_text(Builder *builder, Text text) {
    return build_constant(builder, known(builder, KNOWN_STRING), (Constant){.text = text});
}

Bound *build_string(Builder *builder, const char *utf8) {
    int32_t size = (int32_t)strlen(utf8);
    uint16_t *units = ARENA_ARRAY(builder->arena, uint16_t, size);
    int length = 0;
    for (int32_t i = 0; i < size;) {
        UChar32 character;
        U8_NEXT_OR_FFFD((const uint8_t *)utf8, i, size, character);
        U16_APPEND_UNSAFE(units, length, character);
    }
    return build_text(builder, (Text){units, length});
}

Bound *build_default(Builder *builder, Type *type) {
    if (type_is_primitive(type) || type->kind == TYPE_ENUM) return build_integer(builder, type, 0);
    if (type_is_reference(type)) return build_constant(builder, type, (Constant){.is_null = true});
    return build_node(builder, BOUND_DEFAULT, type);
}

// ---- Expressions. ----

static Bound *with_member(Bound *node, Member *member) {
    node->member = member;
    return node;
}

Bound *build_read(Builder *builder, Local *local) {
    Bound *node = build_node(builder, BOUND_LOCAL, local->type);
    node->local = local;
    return node;
}

Bound *build_field(Builder *builder, Bound *receiver, Member *field) {
    return with_member(BUILD(builder, FIELD, field->type, receiver), field);
}

Bound *build_element(Builder *builder, Bound *array, Bound *indices) {
    return BUILD(builder, ELEMENT, array->type->element, array, indices);
}

Bound *build_call(Builder *builder, Bound *receiver, Member *method, Bound *arguments) {
    return with_member(BUILD(builder, CALL, method->type, receiver, arguments), method);
}

Bound *build_new(Builder *builder, Member *constructor, Bound *arguments) {
    return with_member(BUILD(builder, NEW, constructor->owner, arguments), constructor);
}

Bound *build_array(Builder *builder, Type *element, Bound *items) {
    Bound *length = build_int(builder, bound_count(items));
    return BUILD(builder, NEW_ARRAY, type_array(element, 1), build_list_of(builder, &length, 1), items);
}

Bound *build_ref(Builder *builder, Bound *variable) { return BUILD(builder, REF, variable->type, variable); }

Bound *build_assign(Builder *builder, Bound *target, Bound *value) {
    return BUILD(builder, ASSIGN, target->type, target, value);
}

Bound *build_declaration(Builder *builder, Local *local, Bound *value) {
    Bound *assign = build_assign(builder, build_read(builder, local), value);
    assign->flags = BOUND_IS_DECLARATION;
    return assign;
}

Bound *build_value_of(Builder *builder, Bound *variable) { return BUILD(builder, COPY, variable->type, variable); }

Bound *build_unary(Builder *builder, Operator op, Bound *operand) {
    Bound *node = BUILD(builder, UNARY, operand->type, operand);
    node->op = op;
    return node;
}

Bound *build_not(Builder *builder, Bound *operand) { return build_unary(builder, OPERATOR_NOT, operand); }

Bound *build_binary(Builder *builder, Operator op, Bound *left, Bound *right) {
    Bound *node = BUILD(builder, BINARY, operator_compares(op) ? known(builder, KNOWN_BOOL) : left->type, left, right);
    node->op = op;
    return node;
}

Bound *build_conditional(Builder *builder, Bound *condition, Bound *then, Bound *otherwise) {
    return BUILD(builder, CONDITIONAL, then->type, condition, then, otherwise);
}

Bound *build_convert(Builder *builder, Bound *operand, Type *type) {
    return operand->type == type ? operand : BUILD(builder, CONVERT, type, operand);
}

Bound *build_sure_convert(Builder *builder, Bound *operand, Type *type) {
    Bound *converted = build_convert(builder, operand, type);
    if (converted != operand) converted->flags = BOUND_IS_IMPLICIT;
    return converted;
}

Bound *build_combine(Builder *builder, bool is_adding, Bound *left, Bound *right) {
    Type *base = known(builder, KNOWN_DELEGATE);
    Bound *operands =
        BUILD_LIST(builder, build_sure_convert(builder, left, base), build_sure_convert(builder, right, base));
    Bound *combined = build_invoke_static(builder, base, is_adding ? "Combine" : "Remove", operands);
    return build_convert(builder, combined, left->type);
}

Bound *build_is_null(Builder *builder, Bound *operand) {
    return BUILD(builder, IS_NULL, known(builder, KNOWN_BOOL), operand);
}

Bound *build_is_type(Builder *builder, Bound *operand, Type *tested) {
    Bound *node = BUILD(builder, IS_TYPE, known(builder, KNOWN_BOOL), operand);
    node->tested = tested;
    return node;
}

Bound *build_sequence(Builder *builder, Bound *statements, Bound *value) {
    return bound_count(statements) ? BUILD(builder, SEQUENCE, value->type, statements, value) : value;
}

Bound *build_throw(Builder *builder, Bound *exception) {
    return BUILD(builder, THROW, known(builder, KNOWN_VOID), exception);
}

// ---- Statements. ----

static Bound *with_label(Bound *node, Label *label) {
    node->label = label;
    return node;
}

Bound *build_block(Builder *builder, Bound *statements) { return BUILD(builder, BLOCK, NULL, statements); }

Bound *build_if(Builder *builder, Bound *condition, Bound *then, Bound *otherwise) {
    return BUILD(builder, IF, NULL, condition, then, otherwise);
}

Bound *build_place(Builder *builder, Label *label) { return with_label(build_node(builder, BOUND_LABEL, NULL), label); }
Bound *build_goto(Builder *builder, Label *label) { return with_label(build_node(builder, BOUND_GOTO, NULL), label); }
Bound *build_return(Builder *builder, Bound *value) { return BUILD(builder, RETURN, NULL, value); }

Bound *build_goto_if(Builder *builder, Bound *condition, Label *label) {
    return build_if(builder, condition, build_goto(builder, label), NULL);
}

Bound *build_try_finally(Builder *builder, Bound *body, Bound *finally) {
    return BUILD(builder, TRY, NULL, body, NULL, finally);
}

// ---- Calls by name. ----

static bool takes_exactly(const Member *method, const Bound *arguments) {
    VECTOR_EACH (parameter, method->parameters)
        if (!type_same(parameter.type, bound_at(arguments, parameter_index)->type)) return false;
    return true;
}

// Among overloads, the one that takes the arguments' very types wins; failing that, the first.
static Member *find_overload(Type *type, Name name, int arity, const Bound *arguments) {
    Member *first = NULL;
    MemberList candidates = type_members_named(type, name);
    VECTOR_EACH (method, candidates) {
        if (method->kind != MEMBER_METHOD || method->arity != arity) continue;
        if (method->parameters.count != bound_count(arguments)) continue;
        if (takes_exactly(method, arguments)) return method;
        if (!first) first = method;
    }
    return first;
}

static Member *find_method(Builder *builder, Type *type, const char *text, int arity, const Bound *arguments) {
    Name name = name_of(builder->symbols->names, text);
    Member *method = NULL;
    for (Type *base = type; base && !method; base = type_base(base))
        if (base->definition) method = find_overload(base, name, arity, arguments);
    if (method) return method;

    TypeList interfaces = type_interfaces(type);
    VECTOR_EACH (interface, interfaces)
        if (!method) method = find_overload(interface, name, arity, arguments);
    if (!method) method = find_overload(known(builder, KNOWN_OBJECT), name, arity, arguments);
    if (method) return method;
    fprintf(stderr, "cslite: the library lacks %s.%s\n", type_display(type), text);
    UNREACHABLE();
}

Bound *build_invoke(Builder *builder, Bound *receiver, const char *name, Bound *arguments) {
    return build_call(builder, receiver, find_method(builder, receiver->type, name, 0, arguments), arguments);
}

Bound *build_invoke_static(Builder *builder, Type *type, const char *name, Bound *arguments) {
    return build_call(builder, NULL, find_method(builder, type, name, 0, arguments), arguments);
}

Bound *build_invoke_generic(Builder *builder, Type *type, const char *name, Type *type_argument, Bound *arguments) {
    Member *method = find_method(builder, type, name, 1, arguments);
    return build_call(builder, NULL, member_with_arguments(method, (TypeList){&type_argument, 1, 0}), arguments);
}
