#include "compiler/binding/build.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

static Type *known(Builder *builder, KnownType type) { return type_known(builder->symbols, type); }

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

static Bound *node_of(Builder *builder, BoundKind kind, Type *type, Bound *const *children, int count) {
    Bound *node = build_node(builder, kind, type);
    memcpy(bound_children(node).items, children, (size_t)count * sizeof(Bound *));
    return node;
}

// A node with its first children, in the order of `bound.def`.
#define NODE(builder, kind, type, ...)                                                                                 \
    node_of((builder), BOUND_##kind, (type), (Bound *[]){__VA_ARGS__}, COUNT_OF(((Bound *[]){__VA_ARGS__})))

// ---- Functions, locals and labels. ----

static BoundFunction *outermost(BoundFunction *function) {
    while (function->outer) function = function->outer;
    return function;
}

Local *build_local(Builder *builder, LocalKind kind, Name name, Type *type) {
    Local *local = ARENA_NEW(builder->arena, Local);
    *local = (Local){.kind = kind, .name = name, .type = type, .span = builder->span, .function = builder->function};
    local->index = outermost(builder->function)->local_count++;
    return local;
}

Label *build_label(Builder *builder) {
    Label *label = ARENA_NEW(builder->arena, Label);
    label->index = outermost(builder->function)->label_count++;
    return label;
}

BoundFunction *build_function(Arena *arena, Member *method, BoundFunction *outer) {
    BoundFunction *function = ARENA_NEW(arena, BoundFunction);
    *function = (BoundFunction){.method = method, .outer = outer};
    Builder builder = {.symbols = method->owner->symbols, .arena = arena, .function = function, .span = method->span};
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

Bound *build_temporary(Builder *builder, Bound *statements, Bound *value) {
    Local *local = build_local(builder, LOCAL_TEMPORARY, NULL, value->type);
    if (value->kind == BOUND_REF) local->ref = REF_MUTABLE;
    Bound *temporary = build_read(builder, local);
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

Bound *build_string(Builder *builder, const char *utf8) {
    int32_t size = (int32_t)strlen(utf8);
    uint16_t *units = ARENA_ARRAY(builder->arena, uint16_t, size);
    int length = 0;
    for (int32_t i = 0; i < size;) {
        UChar32 character;
        U8_NEXT_OR_FFFD((const uint8_t *)utf8, i, size, character);
        U16_APPEND_UNSAFE(units, length, character);
    }
    return build_constant(builder, known(builder, KNOWN_STRING), (Constant){.text = {units, length}});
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
    return with_member(NODE(builder, FIELD, field->type, receiver), field);
}

Bound *build_element(Builder *builder, Bound *array, Bound *indices) {
    return NODE(builder, ELEMENT, array->type->element, array, indices);
}

Bound *build_call(Builder *builder, Bound *receiver, Member *method, Bound *arguments) {
    return with_member(NODE(builder, CALL, method->type, receiver, arguments), method);
}

Bound *build_new(Builder *builder, Member *constructor, Bound *arguments) {
    return with_member(NODE(builder, NEW, constructor->owner, arguments), constructor);
}

Bound *build_array(Builder *builder, Type *element, Bound *items) {
    Bound *length = build_int(builder, bound_count(items));
    return NODE(builder, NEW_ARRAY, type_array(element, 1), build_list_of(builder, &length, 1), items);
}

Bound *build_ref(Builder *builder, Bound *variable) { return NODE(builder, REF, variable->type, variable); }

Bound *build_assign(Builder *builder, Bound *target, Bound *value) {
    return NODE(builder, ASSIGN, target->type, target, value);
}

Bound *build_not(Builder *builder, Bound *operand) {
    Bound *node = NODE(builder, UNARY, operand->type, operand);
    node->op = OPERATOR_NOT;
    return node;
}

Bound *build_binary(Builder *builder, Operator op, Bound *left, Bound *right) {
    bool is_comparison = op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL;
    Bound *node = NODE(builder, BINARY, is_comparison ? known(builder, KNOWN_BOOL) : left->type, left, right);
    node->op = op;
    return node;
}

Bound *build_conditional(Builder *builder, Bound *condition, Bound *then, Bound *otherwise) {
    return NODE(builder, CONDITIONAL, then->type, condition, then, otherwise);
}

Bound *build_convert(Builder *builder, Bound *operand, Type *type) {
    return operand->type == type ? operand : NODE(builder, CONVERT, type, operand);
}

Bound *build_is_null(Builder *builder, Bound *operand) {
    return NODE(builder, IS_NULL, known(builder, KNOWN_BOOL), operand);
}

Bound *build_is_type(Builder *builder, Bound *operand, Type *tested) {
    Bound *node = NODE(builder, IS_TYPE, known(builder, KNOWN_BOOL), operand);
    node->tested = tested;
    return node;
}

Bound *build_sequence(Builder *builder, Bound *statements, Bound *value) {
    return bound_count(statements) ? NODE(builder, SEQUENCE, value->type, statements, value) : value;
}

Bound *build_throw(Builder *builder, Bound *exception) {
    return NODE(builder, THROW, known(builder, KNOWN_VOID), exception);
}

// ---- Statements. ----

static Bound *with_label(Bound *node, Label *label) {
    node->label = label;
    return node;
}

Bound *build_block(Builder *builder, Bound *statements) { return NODE(builder, BLOCK, NULL, statements); }

Bound *build_if(Builder *builder, Bound *condition, Bound *then, Bound *otherwise) {
    return NODE(builder, IF, NULL, condition, then, otherwise);
}

Bound *build_place(Builder *builder, Label *label) { return with_label(build_node(builder, BOUND_LABEL, NULL), label); }
Bound *build_goto(Builder *builder, Label *label) { return with_label(build_node(builder, BOUND_GOTO, NULL), label); }
Bound *build_return(Builder *builder, Bound *value) { return NODE(builder, RETURN, NULL, value); }

Bound *build_try_finally(Builder *builder, Bound *body, Bound *finally) {
    return NODE(builder, TRY, NULL, body, NULL, finally);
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
    TypeList type_arguments = {0};
    VECTOR_EACH (argument, method->owner->arguments) VECTOR_PUSH(builder->arena, &type_arguments, argument);
    VECTOR_PUSH(builder->arena, &type_arguments, type_argument);
    return build_call(builder, NULL, member_instantiate(method->definition, type_arguments), arguments);
}
