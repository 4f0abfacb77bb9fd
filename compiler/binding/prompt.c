// The entries of a REPL: variables that outlast their statements, and the final expression whose value is shown.
#include "compiler/binding/binder.h"
#include "compiler/symbols/session.h"

enum { DEEPEST_NAMED_TUPLE = 6 };

// ---- The final expression ----

// Tuples have names only here, so the printer is told them: pairs of a tuple's type and its names, joined by commas.
typedef struct {
    Binder *binder;
    Bound *pairs;
    Map seen;
} TupleNames;

static void add_tuple_names(TupleNames *found, Type *tuple) {
    Binder *binder = found->binder;
    const char *names = "";
    for (int i = 0; i < type_tuple_elements(tuple).count; i++) {
        Name name = tuple->element_names ? tuple->element_names[i] : NULL;
        names = arena_format(binder->arena, "%s%s,", names, name ?: "");
    }
    Bound *type_of = build_node(binder->build, BOUND_TYPEOF, known(binder, KNOWN_TYPE));
    type_of->tested = tuple;
    Type *object = known(binder, KNOWN_OBJECT);
    build_append(binder->build, found->pairs, convert(binder, type_of, object));
    build_append(binder->build, found->pairs, convert(binder, build_string(binder->build, names), object));
}

static void find_tuple_names(TupleNames *found, Type *type, int depth) {
    if (depth > DEEPEST_NAMED_TUPLE || map_get(&found->seen, type, NULL)) return;
    map_put(found->binder->arena, &found->seen, type, NULL, type);
    if (type_is_tuple(type)) add_tuple_names(found, type);
    if (type->element) find_tuple_names(found, type->element, depth + 1);
    VECTOR_EACH (argument, type->arguments) find_tuple_names(found, argument, depth + 1);
    if (!type->definition || type->definition->is_library) return;
    VECTOR_EACH (field, type_fields(type))
        if (!member_is_static(field)) find_tuple_names(found, field->type, depth + 1);
}

// A ref struct cannot be boxed, so something else stands for it.
static Bound *to_object(Binder *binder, Bound *value) {
    if (type_is_ref_struct(value->type)) {
        bool is_data = type_is_span(value->type) && !type_is(type_first_argument(value->type), KNOWN_CHAR);
        const char *method = is_data ? "ToArray" : "ToString";
        value = type_member(value->type, method, 0) ? call_by_name(binder, value, method, NO_ARGUMENTS)
                                                    : build_string(binder->build, type_display(value->type));
    }
    return convert(binder, value, known(binder, KNOWN_OBJECT));
}

Bound *bind_final_expression(Binder *binder, const Syntax *expression) {
    if (expression->kind == SYNTAX_ASSIGNMENT || expression->kind == SYNTAX_THROW)
        return bind_effect(binder, expression);
    Builder *build = binder->build;
    Bound *value = settle_or(binder, bind_operand(binder, expression), KNOWN_OBJECT);
    if (is_error(value) || type_is(value->type, KNOWN_VOID)) return value;

    Type *prompt = type_library(binder->symbols, "System", "Prompt", 0);
    const SessionEntry *entry = session_entry(binder->symbols);
    if (entry && entry->keeps_result)
        return build_assign(build, build_field(build, NULL, type_member(prompt, "Result", 0)),
                            to_object(binder, value));
    TupleNames names = {.binder = binder, .pairs = build_list(build)};
    find_tuple_names(&names, value->type, 0);
    Type *object = known(binder, KNOWN_OBJECT);
    Bound *pairs = bound_count(names.pairs) ? build_array(build, object, names.pairs)
                                            : build_default(build, type_array(object, 1));
    return build_invoke_static(build, prompt, "Show", BUILD_LIST(build, to_object(binder, value), pairs));
}

// ---- Variables ----

bool name_reaches_earlier_entry(Binder *binder, const Declared *declared, Name name) {
    return declared && !declared->local && !declared->constant && !declared->function &&
           session_find(binder->symbols, name).count;
}

BoundFunction *binding_bind_entry(Member *statements, Map *variables) {
    Symbols *symbols = statements->owner->symbols;
    int earlier_errors = symbols->diagnostics->errors.count;
    BoundFunction *function = build_function(symbols->arena, statements, NULL);
    Binder binder = binder_for(statements, statements->scope, function);
    binder.routine->result = task_result_type(statements->type) ?: statements->type;

    const Syntax *list = statements->syntax->as.function.body->as.block.statements;
    Bound *body = build_list(binder.build);
    reserve_names(&binder, list);
    bind_statements(&binder, syntax_items(list), body);
    function->body = binder_block(&binder, body);
    function->has_errors = symbols->diagnostics->errors.count > earlier_errors;

    // The block also holds the variables of catch clauses and switch arms, whose names it does not have.
    VECTOR_EACH (local, *binder.locals->locals) {
        const Declared *declared = binder_find_local(&binder, local->name);
        if (!declared || declared->local != local) continue;
        if (local->ref || type_is_ref_struct(local->type))
            session_declare_transient(symbols, local->name);
        else
            map_put(symbols->arena, variables, local, NULL,
                    session_declare_variable(symbols, local->name, local->type, local->span));
    }
    return function;
}

static bool is_nested_function(const Bound *node) {
    return node->kind == BOUND_LAMBDA || node->kind == BOUND_LOCAL_FUNCTION;
}

static Bound *promote(Builder *builder, Bound *node, const Map *variables) {
    Member *field = node->kind == BOUND_LOCAL ? map_get(variables, node->local, NULL) : NULL;
    if (field) {
        builder->span = node->span;
        return build_field(builder, NULL, field);
    }
    if (is_nested_function(node)) promote(builder, node->function->body, variables);
    BoundChildren children = bound_children(node);
    VECTOR_EACH (child, children)
        if (child) children.items[child_index] = promote(builder, child, variables);
    if (node->kind == BOUND_ASSIGN && node->as.assign.target->kind == BOUND_FIELD) node->flags &= ~BOUND_IS_DECLARATION;
    return node;
}

void binding_promote_variables(BoundFunction *entry, const Map *variables) {
    Symbols *symbols = entry->method->owner->symbols;
    Builder builder = builder_for(entry);
    promote(&builder, entry->body, variables);
    LocalList remaining = {0};
    VECTOR_EACH (local, *entry->body->locals)
        if (!map_get(variables, local, NULL)) VECTOR_PUSH(symbols->arena, &remaining, local);
    *entry->body->locals = remaining;
}

void binding_note_lasting_uses(Arena *arena, const Bound *node, bool is_lasting, Map *fields) {
    if (!node) return;
    if (is_lasting && node->kind == BOUND_FIELD && member_is_static(node->member))
        map_put(arena, fields, node->member, NULL, node->member);
    if (is_nested_function(node)) binding_note_lasting_uses(arena, node->function->body, true, fields);
    VECTOR_EACH (child, bound_children(node)) binding_note_lasting_uses(arena, child, is_lasting, fields);
}
