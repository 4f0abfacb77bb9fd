// What the grammar's actions call. Most nodes are `NODE(kind, span, children...)`, with the children in the order of
// `syntax.def`; the functions here make the rest, whose shape in the tree is not their shape in the grammar.
// A node may be changed until it has been made the child of another.
#pragma once

#include "grammar/parser.h"

#define NODE(kind, span, ...)                                                                                          \
    syntax_make(parser, SYNTAX_##kind, span, (const Syntax *[]){__VA_ARGS__},                                          \
                COUNT_OF(((const Syntax *[]){__VA_ARGS__})))
#define KEYED(keyword, ...) syntax_at_keyword(NODE(__VA_ARGS__), keyword)
#define OPERATION(operator_token, ...) syntax_operation(NODE(__VA_ARGS__), operator_token)
#define KEYWORD_AS_NAME(token)                                                                                         \
    (&(Token){.name = name_of(parser->names, token_text((token)->kind)), .span = (token)->span})
#define LEAF(kind, span) syntax_new(parser->arena, SYNTAX_##kind, span)
#define APPEND(list, item) syntax_append(parser->arena, list, item)

Syntax *syntax_make(Parser *parser, SyntaxKind kind, Span span, const Syntax *const *children, int count);

// Each of these sets something in a node, and returns the node.
Syntax *syntax_named(Syntax *node, const Token *name); // The token may be NULL.
Syntax *syntax_at_keyword(Syntax *node, const Token *keyword);
Syntax *syntax_operation(Syntax *node, const Token *operator_token);
Syntax *syntax_flagged(Syntax *node, Modifiers modifiers);
Syntax *syntax_modified(Syntax *node, const Token *keyword); // The token may be NULL.
Syntax *syntax_spanning(Syntax *node, Span span);
Syntax *syntax_counted(Syntax *node, int rank);

// A prefix is the attributes and modifiers before a declaration: a LIST that has `modifiers`.
Syntax *syntax_add_modifier(Parser *parser, Syntax *prefix, const Token *modifier);
Syntax *syntax_add_attributes(Parser *parser, Syntax *prefix, const Syntax *section);
Syntax *syntax_prefixed(Parser *parser, const Syntax *prefix, Syntax *declaration);

Syntax *syntax_unit(Parser *parser, const Syntax *items, bool is_entry);
Syntax *syntax_namespace(Parser *parser, Span span, const Syntax *path, const Syntax *items);
Syntax *syntax_file_namespace(Parser *parser, Syntax *items_before, const Syntax *namespace);
Syntax *syntax_attribute(Parser *parser, Span span, const Syntax *type, const Syntax *arguments);
Syntax *syntax_targeted(Syntax *attributes, const Token *target);
Syntax *syntax_record(Syntax *type, TokenKind keyword, const Token *name);
Syntax *syntax_add_base(Parser *parser, Syntax *type, const Syntax *base, const Syntax *arguments);
Syntax *syntax_completed_type(Syntax *type, Span span, const Syntax *constraints, const Syntax *members);
Syntax *syntax_member_named(Syntax *member, const Syntax *name); // The name's qualifier is the member's interface.
Syntax *syntax_getter(Parser *parser, const Syntax *body);       // The accessors of `=> body`.
Syntax *syntax_accessor(Parser *parser, Span span, const Token *name, const Syntax *body);
Syntax *syntax_operator(Parser *parser, Span span, const Token *symbol, const Token *checked, const Syntax *type,
                        const Syntax *interface, const Syntax *parameters, const Syntax *body);
Syntax *syntax_add_bound(Parser *parser, Syntax *constraint, const Syntax *bound);

Syntax *syntax_simple_name(Parser *parser, Span span, const Token *name, const Syntax *type_arguments);
Syntax *syntax_qualified(Parser *parser, Span span, const Syntax *qualifier, const Syntax *name);
Syntax *syntax_aliased(Parser *parser, Span span, const Token *alias, Syntax *name);
Syntax *syntax_array_type(const Syntax *element, const Syntax *ranks); // The ranks, which may be NULL, lack elements.

Syntax *syntax_embedded(Parser *parser, Syntax *statement);
Syntax *syntax_expression_statement(Parser *parser, Span span, const Syntax *expression, const Token *end);
Syntax *syntax_add_to_switch(Parser *parser, Syntax *sections, const Syntax *label_or_statement);

Syntax *syntax_constant(Parser *parser, const Token *keyword);
Syntax *syntax_argument(Parser *parser, const Syntax *value);
Syntax *syntax_applied(const Syntax *target, Syntax *suffix); // A suffix lacks its first child.
Syntax *syntax_creation(Parser *parser, Span span, const Syntax *type, const Syntax *initializer);
Syntax *syntax_sized_array(Parser *parser, Span span, const Syntax *type, const Syntax *sizes, const Syntax *ranks,
                           const Syntax *initializer);
Syntax *syntax_stackalloc(Parser *parser, Span span, const Token *keyword, Syntax *array);
Syntax *syntax_lambda(Parser *parser, Span span, const Token *keyword, const Syntax *type, const Syntax *parameters,
                      const Syntax *body);
Syntax *syntax_add_part(Parser *parser, Syntax *parts, const Syntax *part);
Syntax *syntax_designation(Parser *parser, const Token *name); // NULL if the name is.
Syntax *syntax_pattern(Parser *parser, Span span, Syntax *type, const Syntax *positions, const Syntax *properties,
                       const Token *name);

// Reports a feature outside the subset, and returns a node to stand in for it.
Syntax *syntax_unsupported(Parser *parser, Span span, const char *feature);
