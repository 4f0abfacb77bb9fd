// Where a script starts: its top-level statements, or else its `Main`.
#include "compiler/symbols/internal.h"

typedef struct {
    bool awaits, returns_value;
} Behaviour;

static void observe(const Syntax *node, Behaviour *behaviour) {
    if (!node || node->kind == SYNTAX_LAMBDA || node->kind == SYNTAX_METHOD) return;
    behaviour->awaits |= node->kind == SYNTAX_AWAIT || node->modifiers & MODIFIER_AWAIT;
    behaviour->returns_value |= node->kind == SYNTAX_RETURN && node->as.return_statement.value;
    SyntaxChildren children = syntax_children(node);
    VECTOR_EACH (child, children) observe(child, behaviour);
}

static Syntax *named_node(Symbols *symbols, SyntaxKind kind, const char *name, Span span) {
    return syntax_new_named(symbols->arena, kind, name_of(symbols->names, name), span);
}

static const Syntax *list_of(Symbols *symbols, const Syntax *item) {
    return syntax_append(symbols->arena, syntax_new(symbols->arena, SYNTAX_LIST, item->span), item);
}

static const Syntax *result_type(Symbols *symbols, Behaviour behaviour, Span span) {
    const Syntax *plain = named_node(symbols, SYNTAX_PREDEFINED_TYPE, behaviour.returns_value ? "int" : "void", span);
    if (!behaviour.awaits) return plain;
    Syntax *task = named_node(symbols, SYNTAX_NAME, "System", span);
    task->modifiers = MODIFIER_GLOBAL;
    static const char *const path[] = {"Threading", "Tasks", "Task"};
    for (int i = 0; i < COUNT_OF(path); i++) {
        Syntax *member = named_node(symbols, SYNTAX_MEMBER, path[i], span);
        member->as.member.target = task;
        task = member;
    }
    if (behaviour.returns_value) task->as.member.type_arguments = list_of(symbols, plain);
    return task;
}

static const Syntax *args_parameter(Symbols *symbols, Span span) {
    Syntax *strings = syntax_new(symbols->arena, SYNTAX_ARRAY_TYPE, span);
    strings->rank = 1;
    strings->as.array_type.element = named_node(symbols, SYNTAX_PREDEFINED_TYPE, "string", span);
    Syntax *parameter = named_node(symbols, SYNTAX_PARAMETER, "args", span);
    parameter->as.parameter.type = strings;
    return parameter;
}

static Span start_of(const Syntax *statements) {
    return syntax_count(statements) ? syntax_at(statements, 0)->span : statements->span;
}

static Syntax *top_level_method(Symbols *symbols, const Syntax *statements) {
    Span start = start_of(statements);
    Span end = syntax_count(statements) ? VECTOR_LAST(statements->list)->span : start;
    Syntax *body = syntax_new(symbols->arena, SYNTAX_BLOCK, span_join(start, end));
    body->as.block.statements = statements;
    Behaviour behaviour = {0};
    observe(body, &behaviour);

    Syntax *method = named_node(symbols, SYNTAX_METHOD, TOP_LEVEL_METHOD, start);
    method->modifiers = MODIFIER_STATIC | (behaviour.awaits ? MODIFIER_ASYNC : 0);
    method->as.function.type = result_type(symbols, behaviour, start);
    method->as.function.body = body;
    return method;
}

static Syntax *partial_class(Symbols *symbols, const char *name, const Syntax *members, Span span) {
    Syntax *class = named_node(symbols, SYNTAX_TYPE, name, span);
    class->token = TOKEN_CLASS;
    class->modifiers = MODIFIER_PARTIAL;
    class->as.type.members = members;
    return class;
}

// `partial class Program { static void <Main>$(string[] args) { statements } }`
const Syntax *entry_top_level_class(Symbols *symbols, const Syntax *statements) {
    Syntax *method = top_level_method(symbols, statements);
    method->as.function.parameters = list_of(symbols, args_parameter(symbols, method->span));
    return partial_class(symbols, "Program", list_of(symbols, method), method->span);
}

// The member that a function or a constant becomes at the top of an entry. NULL for any other statement.
static const Syntax *lift(Symbols *symbols, const Syntax *statement) {
    bool is_function = statement->kind == SYNTAX_METHOD;
    if (!is_function && !(statement->kind == SYNTAX_LOCALS && statement->modifiers & MODIFIER_CONST)) return NULL;
    Syntax *member = syntax_new(symbols->arena, is_function ? SYNTAX_METHOD : SYNTAX_FIELD, statement->span);
    member->name = statement->name;
    member->name_span = statement->name_span;
    member->modifiers = (statement->modifiers & ~ACCESS_MODIFIERS) | MODIFIER_INTERNAL;
    if (is_function) {
        member->modifiers |= MODIFIER_STATIC;
        member->as.function = statement->as.function;
    } else {
        member->as.field.type = statement->as.locals.type;
        member->as.field.declarators = statement->as.locals.declarators;
    }
    return member;
}

static bool continues_program(const Syntax *unit) {
    SYNTAX_EACH (member, unit->as.unit.members)
        if (member->kind == SYNTAX_TYPE && name_is(member->name, "Program") && member->modifiers & MODIFIER_PARTIAL)
            return true;
    return false;
}

// `static class <Entry> { functions and constants; static void <Main>$() { the other statements } }`, or else a part
// of `Program` if the unit has one, since the statements may use its members.
const Syntax *entry_session_class(Symbols *symbols, const Syntax *unit, const Syntax *statements) {
    Arena *arena = symbols->arena;
    Syntax *members = syntax_new(arena, SYNTAX_LIST, unit->span), *rest = syntax_new(arena, SYNTAX_LIST, unit->span);
    SYNTAX_EACH (statement, statements) {
        const Syntax *member = lift(symbols, statement);
        if (member) syntax_append(arena, members, member);
        syntax_append(arena, rest, member ? syntax_new(arena, SYNTAX_EMPTY, statement->span) : statement);
    }
    syntax_append(arena, members, top_level_method(symbols, rest));
    if (continues_program(unit)) return partial_class(symbols, "Program", members, start_of(rest));
    Syntax *hidden = partial_class(symbols, ENTRY_CLASS, members, start_of(rest));
    hidden->modifiers = MODIFIER_STATIC;
    return hidden;
}

static bool returns_task(const Member *method) {
    return type_is(method->type, KNOWN_TASK) ||
           (type_is(method->type, KNOWN_TASK_OF) && type_is(type_first_argument(method->type), KNOWN_INT));
}

static bool can_be_main(const Member *method) {
    if (method->kind != MEMBER_METHOD || !member_is_static(method) || method->arguments.count || method->ref)
        return false;
    if (!type_is(method->type, KNOWN_VOID) && !type_is(method->type, KNOWN_INT) && !returns_task(method)) return false;
    if (method->parameters.count != 1) return method->parameters.count == 0;
    Parameter parameter = method->parameters.items[0];
    return !parameter.ref && parameter.type->rank == 1 && type_is(parameter.type->element, KNOWN_STRING);
}

// One that returns a task counts only if there is no other.
static MemberList find_candidates(Symbols *symbols, Declarations declarations, const char *text) {
    Name name = name_of(symbols->names, text);
    MemberList plain = {0}, with_task = {0};
    VECTOR_EACH (definition, declarations.types) {
        MemberList methods = type_members_named(definition->type, name);
        VECTOR_EACH (method, methods)
            if (can_be_main(method)) VECTOR_PUSH(symbols->arena, returns_task(method) ? &with_task : &plain, method);
    }
    return plain.count ? plain : with_task;
}

Member *entry_choose(Symbols *symbols, Declarations declarations, Span fallback) {
    MemberList candidates = find_candidates(symbols, declarations, TOP_LEVEL_METHOD);
    if (!candidates.count || !syntax_count(candidates.items[0]->syntax->as.function.body->as.block.statements)) {
        MemberList mains = find_candidates(symbols, declarations, "Main");
        if (mains.count) candidates = mains;
    }
    if (!candidates.count) {
        if (!symbols->diagnostics->errors.count) REPORT(symbols, fallback, NO_ENTRY_POINT);
        return NULL;
    }
    Member *main = candidates.items[0];
    // At a prompt, a program can be run again.
    if (symbols->tables->session) main->modifiers = (main->modifiers & ~ACCESS_MODIFIERS) | MODIFIER_INTERNAL;
    if (candidates.count > 1)
        REPORT(symbols, main->span, SEVERAL_ENTRY_POINTS, member_display(main), member_display(candidates.items[1]));
    else if (member_has(main, MODIFIER_ASYNC) && !returns_task(main))
        REPORT(symbols, main->span, ASYNC_ENTRY_POINT_WITHOUT_TASK);
    else
        return synthesise_entry(main);
    return NULL;
}
