#include "grammar/constructors.h"

// The tree is immutable only to its readers: the parser finishes nodes that it has already put in lists.
static Syntax *unfinished(const Syntax *node) { return (Syntax *)node; }

static const Syntax *last_of(const Syntax *list) { return syntax_count(list) ? VECTOR_LAST(list->list) : NULL; }

static void add_to(Parser *parser, const Syntax **list, const Syntax *item) { *list = APPEND(unfinished(*list), item); }

Syntax *syntax_make(Parser *parser, SyntaxKind kind, Span span, const Syntax *const *children, int count) {
    Syntax *node = syntax_new(parser->arena, kind, span);
    for (int i = 0; i < count; i++) node->as.children[i] = children[i];
    return node;
}

Syntax *syntax_at_keyword(Syntax *node, const Token *keyword) {
    node->name_span = keyword->span;
    return node;
}

Syntax *syntax_named(Syntax *node, const Token *name) {
    if (!name) return node;
    node->name = name->name;
    return syntax_at_keyword(node, name);
}

Syntax *syntax_operation(Syntax *node, const Token *operator_token) {
    node->token = operator_token->spelled;
    return syntax_at_keyword(node, operator_token);
}

Syntax *syntax_flagged(Syntax *node, Modifiers modifiers) {
    node->modifiers |= modifiers;
    return node;
}

#define MODIFIER_OF_TOKEN(name) [TOKEN_##name] = MODIFIER_##name,
static const Modifiers modifier_of[TOKEN_COUNT] = {MODIFIER_KEYWORDS(MODIFIER_OF_TOKEN)};

Syntax *syntax_modified(Syntax *node, const Token *keyword) {
    return syntax_flagged(node, keyword ? modifier_of[keyword->spelled] : 0);
}

Syntax *syntax_spanning(Syntax *node, Span span) {
    node->span = span;
    return node;
}

Syntax *syntax_counted(Syntax *node, int rank) {
    node->rank = rank;
    return node;
}

Syntax *syntax_unsupported(Parser *parser, Span span, const char *feature) {
    diagnostics_report(parser->diagnostics, span, ERROR_NOT_SUPPORTED, feature);
    return LEAF(EMPTY, span);
}

// Declarations.

Syntax *syntax_add_modifier(Parser *parser, Syntax *prefix, const Token *modifier) {
    if (prefix->modifiers & modifier_of[modifier->spelled])
        diagnostics_report(parser->diagnostics, modifier->span, ERROR_MODIFIER_REPEATED, token_text(modifier->spelled));
    return syntax_modified(prefix, modifier);
}

Syntax *syntax_add_attributes(Parser *parser, Syntax *prefix, const Syntax *section) {
    SYNTAX_EACH (attribute, section) APPEND(prefix, attribute);
    return prefix;
}

static void check_local_modifiers(Parser *parser, const Syntax *prefix) {
    Modifiers wrong = prefix->modifiers & ~(MODIFIER_CONST | MODIFIER_SCOPED);
    for (TokenKind token = 0; wrong && token < TOKEN_COUNT; token++)
        if (wrong & modifier_of[token])
            diagnostics_report(parser->diagnostics, prefix->span, ERROR_MODIFIER_ON_LOCAL, token_text(token));
}

Syntax *syntax_prefixed(Parser *parser, const Syntax *prefix, Syntax *declaration) {
    bool is_local = declaration->kind == SYNTAX_LOCALS || declaration->kind == SYNTAX_DECLARATION;
    if (is_local) check_local_modifiers(parser, prefix);
    if (!is_local && declaration->kind != SYNTAX_USING_DIRECTIVE && syntax_count(prefix))
        declaration->as.children[0] = prefix;
    declaration->span.start = prefix->span.start;
    return syntax_flagged(declaration, prefix->modifiers);
}

static bool declares_type_or_namespace(const Syntax *item) {
    return item->kind == SYNTAX_TYPE || item->kind == SYNTAX_DELEGATE || item->kind == SYNTAX_NAMESPACE;
}

Syntax *syntax_unit(Parser *parser, const Syntax *items, bool is_entry) {
    Syntax *unit = LEAF(UNIT, items->span);
    SYNTAX_EACH (item, items) {
        const Syntax *previous = last_of(unit->as.unit.members);
        if (item->kind == SYNTAX_LIST) {
            SYNTAX_EACH (attribute, item) add_to(parser, &unit->as.unit.attributes, attribute);
        } else if (item->kind == SYNTAX_USING_DIRECTIVE) {
            if (previous && !is_entry) diagnostics_report(parser->diagnostics, item->span, ERROR_USING_TOO_LATE);
            add_to(parser, &unit->as.unit.usings, item);
        } else {
            if (previous && !is_entry && declares_type_or_namespace(previous) && !declares_type_or_namespace(item))
                diagnostics_report(parser->diagnostics, item->span, ERROR_STATEMENT_AFTER_TYPE);
            add_to(parser, &unit->as.unit.members, item);
        }
    }
    return unit;
}

Syntax *syntax_namespace(Parser *parser, Span span, const Syntax *path, const Syntax *items) {
    Syntax *node = NODE(NAMESPACE, span, path);
    SYNTAX_EACH (item, items) {
        if (declares_type_or_namespace(item))
            add_to(parser, &node->as.namespace.members, item);
        else if (item->kind != SYNTAX_USING_DIRECTIVE)
            diagnostics_report(parser->diagnostics, item->span, ERROR_STATEMENT_IN_NAMESPACE);
        else if (node->as.namespace.members)
            diagnostics_report(parser->diagnostics, item->span, ERROR_USING_TOO_LATE);
        else
            add_to(parser, &node->as.namespace.usings, item);
    }
    return node;
}

Syntax *syntax_file_namespace(Parser *parser, Syntax *items_before, const Syntax *namespace) {
    const Syntax *previous = last_of(items_before);
    if (previous && previous->kind != SYNTAX_USING_DIRECTIVE && previous->kind != SYNTAX_LIST)
        diagnostics_report(parser->diagnostics, namespace->as.namespace.path->span, ERROR_NAMESPACE_TOO_LATE);
    return APPEND(items_before, namespace);
}

static Syntax *named_after(Syntax *node, const Syntax *name) {
    node->name = name->name;
    node->name_span = name->name_span;
    return node;
}

// An attribute's `Name = value` was parsed as an assignment.
Syntax *syntax_attribute(Parser *parser, Span span, const Syntax *type, const Syntax *arguments) {
    SYNTAX_EACH (argument, arguments) {
        const Syntax *value = argument->as.argument.value;
        if (value->kind != SYNTAX_ASSIGNMENT || value->as.assignment.left->kind != SYNTAX_NAME) continue;
        named_after(unfinished(argument), value->as.assignment.left)->as.argument.value = value->as.assignment.right;
    }
    return NODE(ATTRIBUTE, span, type, arguments);
}

Syntax *syntax_targeted(Syntax *attributes, const Token *target) {
    SYNTAX_EACH (attribute, attributes) syntax_named(unfinished(attribute), target);
    return attributes;
}

Syntax *syntax_record(Syntax *type, TokenKind keyword, const Token *name) {
    type->token = keyword;
    return syntax_flagged(syntax_named(type, name), MODIFIER_RECORD);
}

Syntax *syntax_add_base(Parser *parser, Syntax *type, const Syntax *base, const Syntax *arguments) {
    add_to(parser, &type->as.type.bases, base);
    if (arguments) type->as.type.base_arguments = arguments;
    return type;
}

Syntax *syntax_completed_type(Syntax *type, Span span, const Syntax *constraints, const Syntax *members) {
    if (constraints) type->as.type.constraints = constraints;
    type->as.type.members = members;
    return syntax_spanning(type, span);
}

Syntax *syntax_member_named(Syntax *member, const Syntax *name) {
    static_assert(offsetof(Syntax, as.property.interface) == offsetof(Syntax, as.function.interface), "set alike");
    if (name->kind == SYNTAX_MEMBER) member->as.function.interface = name->as.member.target;
    return named_after(member, name);
}

Syntax *syntax_getter(Parser *parser, const Syntax *body) {
    Token name = {.name = name_of(parser->names, "get"), .span = body->span};
    return APPEND(NULL, syntax_accessor(parser, body->span, &name, body));
}

Syntax *syntax_accessor(Parser *parser, Span span, const Token *name, const Syntax *body) {
    static const char *const names[] = {"get", "set", "init", "add", "remove"};
    bool is_known = false;
    for (int i = 0; i < COUNT_OF(names); i++) is_known |= name_is(name->name, names[i]);
    if (!is_known) diagnostics_report(parser->diagnostics, name->span, ERROR_ACCESSOR_EXPECTED);
    Syntax *accessor = syntax_named(LEAF(ACCESSOR, span), name);
    accessor->as.accessor.body = body;
    return accessor;
}

Syntax *syntax_operator(Parser *parser, Span span, const Token *symbol, const Token *checked, const Syntax *type,
                        const Syntax *interface, const Syntax *parameters, const Syntax *body) {
    bool is_step = symbol->kind == TOKEN_PLUS_PLUS || symbol->kind == TOKEN_MINUS_MINUS;
    if (symbol->kind == TOKEN_COMPOUND_EQUAL || (is_step && !syntax_count(parameters)))
        return syntax_unsupported(parser, symbol->span, "an operator that changes its operand in place");
    return syntax_modified(OPERATION(symbol, OPERATOR, span, NULL, type, interface, NULL, parameters, NULL, NULL, body),
                           checked);
}

// A bound that is a keyword comes as an EMPTY with a modifier.
Syntax *syntax_add_bound(Parser *parser, Syntax *constraint, const Syntax *bound) {
    constraint->span.end = bound->span.end;
    if (bound->kind == SYNTAX_EMPTY) return syntax_flagged(constraint, bound->modifiers);
    add_to(parser, &constraint->as.constraint.types, bound);
    return constraint;
}

// Names and types.

Syntax *syntax_simple_name(Parser *parser, Span span, const Token *name, const Syntax *type_arguments) {
    return syntax_flagged(syntax_named(NODE(NAME, span, type_arguments), name),
                          name->is_verbatim ? MODIFIER_VERBATIM : 0);
}

Syntax *syntax_qualified(Parser *parser, Span span, const Syntax *qualifier, const Syntax *name) {
    return named_after(NODE(MEMBER, span, qualifier, name->as.simple.type_arguments), name);
}

Syntax *syntax_aliased(Parser *parser, Span span, const Token *alias, Syntax *name) {
    if (alias->spelled == TOKEN_GLOBAL) return syntax_flagged(syntax_spanning(name, span), MODIFIER_GLOBAL);
    return syntax_qualified(parser, span, syntax_simple_name(parser, alias->span, alias, NULL), name);
}

Syntax *syntax_array_type(const Syntax *element, const Syntax *ranks) {
    for (int i = syntax_count(ranks) - 1; i >= 0; i--) {
        Syntax *array = syntax_spanning(unfinished(syntax_at(ranks, i)), span_join(element->span, ranks->span));
        array->as.array_type.element = element;
        element = array;
    }
    return unfinished(element);
}

// Statements.

Syntax *syntax_embedded(Parser *parser, Syntax *statement) {
    if (statement->kind == SYNTAX_LOCALS || statement->kind == SYNTAX_METHOD || statement->kind == SYNTAX_LABELED)
        diagnostics_report(parser->diagnostics, statement->span, ERROR_EMBEDDED_DECLARATION);
    return statement;
}

Syntax *syntax_expression_statement(Parser *parser, Span span, const Syntax *expression, const Token *end) {
    Modifiers modifiers = end->kind == TOKEN_END_OF_ENTRY ? MODIFIER_UNTERMINATED : 0;
    return syntax_flagged(NODE(EXPRESSION_STATEMENT, span, expression), modifiers);
}

Syntax *syntax_add_to_switch(Parser *parser, Syntax *sections, const Syntax *label_or_statement) {
    const Syntax *item = label_or_statement;
    Syntax *section = unfinished(last_of(sections));
    bool is_label = item->kind == SYNTAX_CASE;
    if (!section && !is_label) diagnostics_report(parser->diagnostics, item->span, ERROR_CASE_EXPECTED);
    if (!section || (is_label && section->as.section.statements)) {
        section = LEAF(SECTION, item->span);
        sections = APPEND(sections, section);
    }
    add_to(parser, is_label ? &section->as.section.labels : &section->as.section.statements, item);
    section->span.end = item->span.end;
    return sections;
}

// Expressions and patterns.

Syntax *syntax_constant(Parser *parser, const Token *keyword) {
    Syntax *node = LEAF(LITERAL, keyword->span);
    node->literal.kind = keyword->kind == TOKEN_NULL_KEYWORD ? LITERAL_NULL : LITERAL_BOOL;
    node->literal.integer = keyword->kind == TOKEN_TRUE;
    return node;
}

Syntax *syntax_argument(Parser *parser, const Syntax *value) {
    if (value->kind != SYNTAX_REF) return NODE(ARGUMENT, value->span, value);
    return syntax_flagged(NODE(ARGUMENT, value->span, value->as.ref.operand), MODIFIER_REF);
}

Syntax *syntax_applied(const Syntax *target, Syntax *suffix) {
    suffix->as.children[0] = target;
    suffix->span.start = target->span.start;
    return suffix;
}

Syntax *syntax_creation(Parser *parser, Span span, const Syntax *type, const Syntax *initializer) {
    if (type->kind != SYNTAX_ARRAY_TYPE) return NODE(NEW, span, type, NULL, initializer);
    return syntax_counted(NODE(NEW_ARRAY, span, type->as.array_type.element, NULL, initializer), type->rank);
}

Syntax *syntax_sized_array(Parser *parser, Span span, const Syntax *type, const Syntax *sizes, const Syntax *ranks,
                           const Syntax *initializer) {
    if (type->kind == SYNTAX_ARRAY_TYPE)
        diagnostics_report(parser->diagnostics, sizes->span, ERROR_MISPLACED_ARRAY_SIZE);
    return syntax_counted(NODE(NEW_ARRAY, span, syntax_array_type(type, ranks), sizes, initializer),
                          syntax_count(sizes));
}

Syntax *syntax_stackalloc(Parser *parser, Span span, const Token *keyword, Syntax *array) {
    if (array->rank != 1) diagnostics_report(parser->diagnostics, array->span, ERROR_STACKALLOC_SHAPE);
    return syntax_flagged(syntax_spanning(syntax_at_keyword(array, keyword), span), MODIFIER_STACKALLOC);
}

Syntax *syntax_lambda(Parser *parser, Span span, const Token *keyword, const Syntax *type, const Syntax *parameters,
                      const Syntax *body) {
    return KEYED(keyword, LAMBDA, span, NULL, type, NULL, NULL, parameters, NULL, NULL, body);
}

Syntax *syntax_add_part(Parser *parser, Syntax *parts, const Syntax *part) {
    return part->kind == SYNTAX_LITERAL && !part->literal.text.length ? parts : APPEND(parts, part);
}

Syntax *syntax_designation(Parser *parser, const Token *name) {
    return name ? syntax_named(LEAF(DESIGNATION, name->span), name) : NULL;
}

Syntax *syntax_pattern(Parser *parser, Span span, Syntax *type, const Syntax *positions, const Syntax *properties,
                       const Token *name) {
    if (!positions && !properties && !name) return type;
    bool is_parenthesized = !type && !properties && !name && syntax_count(positions) == 1;
    if (is_parenthesized && !syntax_at(positions, 0)->as.subpattern.path)
        return unfinished(syntax_at(positions, 0)->as.subpattern.pattern);
    return NODE(PATTERN, span, type, positions, properties, syntax_designation(parser, name));
}
