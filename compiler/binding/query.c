// C# defines a query expression by rewriting it, before any name is resolved, into calls that take lambdas.
//
//     from a in xs let b = f(a) select a + b      xs.Select(a => new { a, b = f(a) }).Select(* => a + b)
//
// `*` is a transparent identifier: a parameter whose members are in scope by their own names. Where one is a
// member of another, so are its members. The binder knows them by the `<` that starts their names, and range
// variables by their being READONLY parameters.
#include "compiler/binding/binder.h"

typedef struct {
    Name name;
    Span span;
} RangeVariable;

typedef struct {
    Symbols *symbols;
    const Syntax *clauses;
    int next; // The clause after the one that is being translated.
    Span span;
    const Syntax *source;   // The calls so far.
    RangeVariable variable; // What stands for an element of the source.
    bool is_untouched;      // No clause has followed the first `from`.
    int transparent_count;
} Translator;

// ---- Making syntax. ----

static Syntax *new_node(const Translator *translator, SyntaxKind kind, Span span) {
    return syntax_new_named(translator->symbols->arena, kind, NULL, span);
}

#define LIST(translator, ...)                                                                                          \
    new_list((translator), (const Syntax *[]){__VA_ARGS__}, COUNT_OF(((const Syntax *[]){__VA_ARGS__})))

static const Syntax *new_list(const Translator *translator, const Syntax *const *items, int count) {
    Syntax *list = new_node(translator, SYNTAX_LIST, translator->span);
    for (int i = 0; i < count; i++) syntax_append(translator->symbols->arena, list, items[i]);
    return list;
}

static Syntax *new_named(const Translator *translator, SyntaxKind kind, RangeVariable variable) {
    Syntax *node = syntax_new_named(translator->symbols->arena, kind, variable.name, variable.span);
    node->modifiers = kind == SYNTAX_PARAMETER ? MODIFIER_READONLY : MODIFIER_VERBATIM;
    return node;
}

static RangeVariable declared_by(const Syntax *clause) { return (RangeVariable){clause->name, clause->name_span}; }

// The lambda takes `second` too, unless that has no name.
static const Syntax *new_lambda(const Translator *translator, RangeVariable first, RangeVariable second,
                                const Syntax *body) {
    const Syntax *parameters[] = {new_named(translator, SYNTAX_PARAMETER, first),
                                  new_named(translator, SYNTAX_PARAMETER, second)};
    Syntax *lambda = new_node(translator, SYNTAX_LAMBDA, body->span);
    lambda->as.lambda.parameters = new_list(translator, parameters, second.name ? 2 : 1);
    lambda->as.lambda.body = body;
    return lambda;
}

static const Syntax *of_element(const Translator *translator, const Syntax *body) {
    return new_lambda(translator, translator->variable, (RangeVariable){0}, body);
}

static const Syntax *new_call(const Translator *translator, const Syntax *target, const char *method,
                              const Syntax *type_arguments, const Syntax *values) {
    Syntax *member = new_node(translator, SYNTAX_MEMBER, translator->span);
    member->name = name_of(translator->symbols->names, method);
    member->token = TOKEN_FROM; // For `query_report_source`.
    member->as.member.target = target;
    member->as.member.type_arguments = type_arguments;
    Syntax *arguments = new_node(translator, SYNTAX_LIST, translator->span);
    SYNTAX_EACH (value, values) {
        Syntax *argument = new_node(translator, SYNTAX_ARGUMENT, value->span);
        argument->as.argument.value = value;
        syntax_append(translator->symbols->arena, arguments, argument);
    }
    Syntax *call = new_node(translator, SYNTAX_INVOCATION, translator->span);
    call->as.invocation.target = member;
    call->as.invocation.arguments = arguments;
    return call;
}

static void apply(Translator *translator, const char *method, const Syntax *values) {
    translator->source = new_call(translator, translator->source, method, NULL, values);
    translator->is_untouched = false;
}

// `from T x in e` reads `e.Cast<T>()`.
static const Syntax *typed_source(const Translator *translator, const Syntax *type, const Syntax *source) {
    return type ? new_call(translator, source, "Cast", LIST(translator, type), NULL) : source;
}

// ---- Adding a range variable. ----

// Returns `new { variable, added = value }`, which a new transparent identifier stands for from now on.
static const Syntax *pair_with(Translator *translator, RangeVariable added, const Syntax *value) {
    Syntax *assignment = new_node(translator, SYNTAX_ASSIGNMENT, value->span);
    assignment->token = TOKEN_EQUAL;
    assignment->as.assignment.left = new_named(translator, SYNTAX_NAME, added);
    assignment->as.assignment.right = value;
    Syntax *initializer = new_node(translator, SYNTAX_INITIALIZER, translator->span);
    initializer->as.initializer.items =
        LIST(translator, new_named(translator, SYNTAX_NAME, translator->variable), assignment);
    Syntax *pair = new_node(translator, SYNTAX_NEW_ANONYMOUS, translator->span);
    pair->as.new_anonymous.initializer = initializer;

    Symbols *symbols = translator->symbols;
    const char *name = arena_format(symbols->arena, "<>h__TransparentIdentifier%d", translator->transparent_count++);
    translator->variable = (RangeVariable){name_of(symbols->names, name), translator->span};
    return pair;
}

// The last argument of SelectMany or of a join. A `select` that follows at once is folded into it.
static const Syntax *result_selector(Translator *translator, RangeVariable added) {
    RangeVariable first = translator->variable;
    const Syntax *next = syntax_at(translator->clauses, translator->next);
    if (next->kind != SYNTAX_QUERY_SELECT)
        return new_lambda(translator, first, added,
                          pair_with(translator, added, new_named(translator, SYNTAX_NAME, added)));
    translator->next++;
    return new_lambda(translator, first, added, next->as.query_select.value);
}

// ---- Clauses. ----

static void translate_from(Translator *translator, const Syntax *clause) {
    const Syntax *source = typed_source(translator, clause->as.query_from.type, clause->as.query_from.source);
    if (translator->source) {
        const Syntax *collection = of_element(translator, source);
        apply(translator, "SelectMany", LIST(translator, collection, result_selector(translator, declared_by(clause))));
        return;
    }
    translator->source = source;
    translator->variable = declared_by(clause);
    translator->is_untouched = true;
}

static void translate_let(Translator *translator, const Syntax *clause) {
    RangeVariable element = translator->variable;
    const Syntax *pair = pair_with(translator, declared_by(clause), clause->as.query_let.value);
    apply(translator, "Select", LIST(translator, new_lambda(translator, element, (RangeVariable){0}, pair)));
}

static void translate_join(Translator *translator, const Syntax *clause) {
    const Syntax *into = clause->as.query_join.into;
    const Syntax *inner = typed_source(translator, clause->as.query_join.type, clause->as.query_join.source);
    const Syntax *outer_key = of_element(translator, clause->as.query_join.outer_key);
    const Syntax *inner_key =
        new_lambda(translator, declared_by(clause), (RangeVariable){0}, clause->as.query_join.inner_key);
    const Syntax *result = result_selector(translator, declared_by(into ? into : clause));
    apply(translator, into ? "GroupJoin" : "Join", LIST(translator, inner, outer_key, inner_key, result));
}

static void translate_order(Translator *translator, const Syntax *clause) {
    static const char *const methods[2][2] = {{"OrderBy", "OrderByDescending"}, {"ThenBy", "ThenByDescending"}};
    const char *method = methods[!!(clause->modifiers & MODIFIER_THEN)][!!(clause->modifiers & MODIFIER_DESCENDING)];
    apply(translator, method, LIST(translator, of_element(translator, clause->as.query_order.key)));
}

static bool is_the_element(const Translator *translator, const Syntax *value) {
    return value->kind == SYNTAX_NAME && value->name == translator->variable.name && !value->as.simple.type_arguments;
}

// Selecting the element itself does nothing, but a query never gives back its very source.
static void translate_select(Translator *translator, const Syntax *value) {
    if (translator->is_untouched || !is_the_element(translator, value))
        apply(translator, "Select", LIST(translator, of_element(translator, value)));
}

static void translate_group(Translator *translator, const Syntax *clause) {
    const Syntax *value = clause->as.query_group.value;
    const Syntax *selectors[] = {of_element(translator, clause->as.query_group.key), of_element(translator, value)};
    apply(translator, "GroupBy", new_list(translator, selectors, is_the_element(translator, value) ? 1 : 2));
}

static void translate_clause(Translator *translator, const Syntax *clause) {
    switch (clause->kind) {
    case SYNTAX_QUERY_FROM: translate_from(translator, clause); break;
    case SYNTAX_QUERY_LET: translate_let(translator, clause); break;
    case SYNTAX_QUERY_WHERE:
        apply(translator, "Where", LIST(translator, of_element(translator, clause->as.query_where.condition)));
        break;
    case SYNTAX_QUERY_JOIN: translate_join(translator, clause); break;
    case SYNTAX_QUERY_ORDER: translate_order(translator, clause); break;
    case SYNTAX_QUERY_SELECT: translate_select(translator, clause->as.query_select.value); break;
    case SYNTAX_QUERY_GROUP: translate_group(translator, clause); break;
    case SYNTAX_QUERY_INTO:
        translator->variable = declared_by(clause);
        translator->is_untouched = true;
        break;
    default: UNREACHABLE();
    }
}

// Returns false if it reported a name that is taken.
static bool check_variables(Binder *binder, const Syntax *clauses) {
    Map in_scope = {0};
    SYNTAX_EACH (clause, clauses) {
        if (clause->kind == SYNTAX_QUERY_INTO) in_scope = (Map){0};
        if (clause->kind == SYNTAX_QUERY_JOIN && clause->as.query_join.into) clause = clause->as.query_join.into;
        if (!clause->name) continue;
        const Declared *outer = binder_find_local(binder, clause->name);
        bool is_repeated = map_get(&in_scope, clause->name, NULL);
        if (is_repeated || (outer && outer->routine == binder->routine && !binder->in_initializer)) {
            binder_error(binder, clause->name_span,
                         is_repeated ? ERROR_RANGE_VARIABLE_REPEATED : ERROR_RANGE_VARIABLE_SHADOWS, clause->name);
            return false;
        }
        map_put(binder->arena, &in_scope, clause->name, NULL, clause);
    }
    return true;
}

Bound *bind_query(Binder *binder, const Syntax *syntax) {
    Translator translator = {.symbols = binder->symbols, .clauses = syntax->as.query.clauses};
    if (!check_variables(binder, translator.clauses)) return binder_failed(binder);
    while (translator.next < syntax_count(translator.clauses)) {
        const Syntax *clause = syntax_at(translator.clauses, translator.next++);
        translator.span = clause->span;
        translate_clause(&translator, clause);
    }
    return bind_any(binder, translator.source);
}

// `method` names a call that has failed. It is the source's fault if a query made the call, and it is no sequence.
Bound *query_report_source(Binder *binder, const Syntax *method, const Bound *source) {
    if (!method || method->token != TOKEN_FROM || method->kind != SYNTAX_MEMBER) return NULL;
    Type *type = source->type;
    if (type_descends_from(type, known(binder, KNOWN_ENUMERABLE)->definition) ||
        lookup_members(binder, type, method->name, true).count)
        return NULL;
    bool is_untyped = type_is_subtype(type, known(binder, KNOWN_UNTYPED_ENUMERABLE));
    return binder_error(binder, source->span, is_untyped ? ERROR_QUERY_SOURCE_UNTYPED : ERROR_QUERY_SOURCE_INVALID,
                        type_display(type), method->name);
}
