// The grammar of C#, LALR(1) over the tokens that the classifier has told apart. A token such as "cast(" is a `(`
// that it has retagged, and "type:" is a marker that it has put before a type; `tokens.def` lists them all.
// Every action is one call to a constructor, and nothing here talks back to the lexer.

%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {grammar_}
%define api.token.raw
%define api.token.prefix {BISON_}
%define api.location.type {Span}
%define parse.error custom
%locations
%param {TokenStream *stream}
%parse-param {Parser *parser}

%code requires {
#include "grammar/constructors.h"
#include "grammar/stream.h"
}

%union {
    Syntax *node;
    const Token *token;
    int count;
}

%code {
static_assert((int)BISON_GOAL_MEMBERS == (int)TOKEN_GOAL_MEMBERS, "both are numbered from tokens.def");

// A level of the tree takes at most this many entries of the stack.
#define YYMAXDEPTH (8 * SYNTAX_DEPTH_LIMIT)

#define YYLLOC_DEFAULT(result, parts, count) ((result) = span_of_parts((parts), (count)))

// An empty rule lies at the end of what precedes it.
static inline Span span_of_parts(const Span *parts, int count) {
    return (Span){count ? parts[1].start : parts[0].end, parts[count].end};
}

static inline int grammar_lex(GRAMMAR_STYPE *value, Span *span, TokenStream *stream) {
    value->token = stream->next;
    *span = stream->next->span;
    return stream_advance(stream);
}

// Bison calls this only when its stack is full.
static void grammar_error(const Span *span, TokenStream *stream, Parser *parser, const char *message) {
    (void)stream, (void)message;
    diagnostics_report(parser->diagnostics, *span, ERROR_NESTED_TOO_DEEPLY, SYNTAX_DEPTH_LIMIT);
}

// After a syntax error, `stream_fail` has moved on to the next statement or member, if it is safe to go on.
#define RESUME() do { if (stream->has_given_up) YYABORT; yyclearin; yyerrok; } while (0)
}

// %tokens

%type <node> items item file using_directive bare_using namespace prefix attribute_section attribute_list attributes
%type <node> attribute type_declaration type_head type_with_bases type_header type_body enum_head enum_body
%type <node> enum_members enum_member bare_enum_member members member bare_member method interface_opt property
%type <node> indexer accessor_block accessors accessor bare_accessor body expression_body constructor_initializer
%type <node> parameters parameters_opt parameter_list parameter bare_parameter type_parameters_opt type_parameter_list
%type <node> type_parameter bare_type_parameter constraints constraint bound declarators declarator value
%type <node> name simple_name type_arguments types omitted_types type element_type predefined ranks ranks_opt rank
%type <node> tuple_elements tuple_element typed block statements statement embedded locals bare_locals
%type <node> foreach using_statement resource for_initializers expression_statements expression_statements_opt
%type <node> variable declaration sections label guard catches catch finally finally_opt
%type <node> expression expression_opt expressions lambda lambda_parameters lambda_parameter_list lambda_parameter
%type <node> lambda_body conditional anonymous_method binary range unary conditional_access access binding suffix
%type <node> primary creation array_creation initializer initializer_opt initializer_items initializer_item
%type <node> index arguments argument_list argument bare_argument tuple_arguments elements element parts hole
%type <node> alignment designations designation_list designation arms arm query query_body query_clauses from
%type <node> orderings ordering query_end into into_opt pattern tight_pattern shaped_pattern positions
%type <node> properties properties_opt subpatterns subpattern patterns list_item filter query_clause typed_opt
%type <token> end name_opt checked_opt type_keyword overloadable conversion checking prefix_operator relation
%type <count> commas

// LOOSEST goes on each rule that would rather be extended than end: the nearest `if` takes an `else`, and the
// innermost lambda, query or `throw` takes everything that it can.
%precedence LOOSEST
%precedence "else" "from" "(" "into" ";" "=" "compound assignment" "conditional?"
%left "or"
%left "and"
%precedence "not"
%right "??"
%left "||"
%left "&&"
%left "|"
%left "^"
%left "&"
%left "==" "!="
%left "<" ">" "<=" ">=" "is" "as"
%left "<<" ">>" ">>>"
%left "+" "-"
%left "*" "/" "%"
%precedence "switch" "with"
%precedence ".."

%%

goal:
    "unit:" file                 { stream->result = syntax_unit(parser, $file, false); }
  | "entry:" file                { stream->result = syntax_unit(parser, $file, true); }
  | "entry:" file "end of entry" { stream->result = syntax_unit(parser, $file, true); }
  | "members:" members           { stream->result = $members; }
  ;

end: ";" | "end of entry" ;
name_opt: %empty { $$ = NULL; } | "name" ;
comma_opt: %empty | "," ;
semicolon_opt: %empty %prec LOOSEST | ";" ;

// Files and namespaces ------------------------------------------------------------------------------------------------

file:
    items
  | items "namespace" name ";" items[inside]
        { $$ = syntax_file_namespace(parser, $1, syntax_namespace(parser, span_join(@2, @inside), $name, $inside)); }
  ;

items:
    %empty      { $$ = LEAF(LIST, @$); }
  | items item  { $$ = APPEND($1, $item); }
  | items error { $$ = $1; RESUME(); }
  ;

item:
    statement | using_directive | namespace | type_declaration
  | prefix type_declaration        { $$ = syntax_prefixed(parser, $prefix, $type_declaration); }
  | "assembly[" attribute_list "]" { $$ = $attribute_list; }
  ;

using_directive:
    bare_using
  | prefix bare_using { $$ = syntax_prefixed(parser, $prefix, $bare_using); }
  ;

bare_using:
    "using" name end                   { $$ = NODE(USING_DIRECTIVE, @$, $name); }
  | "using" prefix name end            { $$ = syntax_flagged(NODE(USING_DIRECTIVE, @$, $name), $prefix->modifiers); }
  | "using" "name"[alias] "=" type end { $$ = syntax_named(NODE(USING_DIRECTIVE, @$, $type), $alias); }
  ;

namespace: "namespace" name "{" items "}" semicolon_opt { $$ = syntax_namespace(parser, @$, $name, $items); } ;

// Attributes and modifiers --------------------------------------------------------------------------------------------

prefix:
    "modifier"               { $$ = syntax_add_modifier(parser, LEAF(LIST, @$), $1); }
  | attribute_section
  | prefix "modifier"        { $$ = syntax_add_modifier(parser, $1, $2); }
  | prefix attribute_section { $$ = syntax_add_attributes(parser, $1, $2); }
  ;

attribute_section: "attributes[" attribute_list "]" { $$ = syntax_spanning($attribute_list, @$); } ;

attribute_list:
    attributes comma_opt              { $$ = $attributes; }
  | "name" ":" attributes comma_opt   { $$ = syntax_targeted($attributes, $1); }
  | "return" ":" attributes comma_opt { $$ = syntax_targeted($attributes, KEYWORD_AS_NAME($1)); }
  | "event" ":" attributes comma_opt  { $$ = syntax_targeted($attributes, KEYWORD_AS_NAME($1)); }
  ;

attributes:
    attribute                { $$ = APPEND(NULL, $1); }
  | attributes "," attribute { $$ = APPEND($1, $3); }
  ;

attribute:
    name           { $$ = syntax_attribute(parser, @$, $name, NULL); }
  | name arguments { $$ = syntax_attribute(parser, @$, $name, $arguments); }
  ;

// Declarations of types -----------------------------------------------------------------------------------------------

type_declaration:
    type_header type_body { $$ = syntax_completed_type($type_header, @$, NULL, $type_body); }
  | enum_head enum_body   { $$ = syntax_completed_type($enum_head, @$, NULL, $enum_body); }
  | "delegate" typed "name"[id] type_parameters_opt[generics] parameters constraints end
        { $$ = syntax_named(NODE(DELEGATE, @$, NULL, $typed, $generics, $parameters, $constraints), $id); }
  ;

type_keyword: "class" | "struct" | "interface" ;

type_head:
    type_keyword[keyword] "name"[id] type_parameters_opt[generics] parameters_opt[primary]
        { $$ = syntax_named(syntax_operation(NODE(TYPE, @$, NULL, $generics, $primary), $keyword), $id); }
  | "record" type_keyword[keyword] "name"[id] type_parameters_opt[generics] parameters_opt[primary]
        { $$ = syntax_record(NODE(TYPE, @$, NULL, $generics, $primary), $keyword->kind, $id); }
  | "record" "name"[id] type_parameters_opt[generics] parameters_opt[primary]
        { $$ = syntax_record(NODE(TYPE, @$, NULL, $generics, $primary), TOKEN_CLASS, $id); }
  ;

type_with_bases:
    type_head ":" type           { $$ = syntax_add_base(parser, $1, $type, NULL); }
  | type_head ":" type arguments { $$ = syntax_add_base(parser, $1, $type, $arguments); }
  | type_with_bases "," type     { $$ = syntax_add_base(parser, $1, $type, NULL); }
  ;

type_header:
    type_head constraints       { $$ = syntax_completed_type($1, @$, $constraints, NULL); }
  | type_with_bases constraints { $$ = syntax_completed_type($1, @$, $constraints, NULL); }
  ;

type_body:
    "{" members "}" semicolon_opt { $$ = syntax_spanning($members, span_join(@1, @3)); }
  | ";"                           { $$ = NULL; }
  ;

enum_head:
    "enum" "name"[id] { $$ = syntax_named(syntax_operation(LEAF(TYPE, @$), $1), $id); }
  | "enum" "name"[id] ":" type
        { $$ = syntax_add_base(parser, syntax_named(syntax_operation(LEAF(TYPE, @$), $1), $id), $type, NULL); }
  ;

enum_body:
    "{" enum_members comma_opt "}" semicolon_opt { $$ = syntax_spanning($enum_members, span_join(@1, @4)); }
  | "{" "}" semicolon_opt                        { $$ = LEAF(LIST, span_join(@1, @2)); }
  | ";"                                          { $$ = NULL; }
  ;

enum_members:
    enum_member                  { $$ = APPEND(NULL, $1); }
  | enum_members "," enum_member { $$ = APPEND($1, $3); }
  ;

enum_member:
    bare_enum_member
  | prefix bare_enum_member { $$ = syntax_prefixed(parser, $1, $2); }
  ;

bare_enum_member:
    "name"                { $$ = syntax_named(LEAF(ENUM_MEMBER, @$), $1); }
  | "name" "=" expression { $$ = syntax_named(NODE(ENUM_MEMBER, @$, NULL, $expression), $1); }
  ;

type_parameters_opt:
    %empty                                     { $$ = NULL; }
  | "parameters<" type_parameter_list "types>" { $$ = $2; }
  ;

type_parameter_list:
    type_parameter                         { $$ = APPEND(NULL, $1); }
  | type_parameter_list "," type_parameter { $$ = APPEND($1, $3); }
  ;

type_parameter:
    bare_type_parameter
  | prefix bare_type_parameter { $$ = syntax_prefixed(parser, $1, $2); }
  ;

bare_type_parameter:
    "name"       { $$ = syntax_named(LEAF(TYPE_PARAMETER, @$), $1); }
  | "in" "name"  { $$ = syntax_modified(syntax_named(LEAF(TYPE_PARAMETER, @$), $2), $1); }
  | "out" "name" { $$ = syntax_modified(syntax_named(LEAF(TYPE_PARAMETER, @$), $2), $1); }
  ;

constraints:
    %empty                 { $$ = NULL; }
  | constraints constraint { $$ = APPEND($1, $2); }
  ;

constraint:
    "where" "name"[id] ":" bound { $$ = syntax_add_bound(parser, syntax_named(LEAF(CONSTRAINT, @$), $id), $bound); }
  | constraint "," bound         { $$ = syntax_add_bound(parser, $1, $bound); }
  ;

bound:
    type
  | "class"                 { $$ = syntax_modified(LEAF(EMPTY, @$), $1); }
  | "class" "?"             { $$ = syntax_modified(LEAF(EMPTY, @$), $1); }
  | "struct"                { $$ = syntax_modified(LEAF(EMPTY, @$), $1); }
  | "new" "(" ")"           { $$ = syntax_modified(LEAF(EMPTY, @$), $1); }
  | "allows" "ref" "struct" { $$ = syntax_modified(LEAF(EMPTY, @$), $2); }
  | "default"               { $$ = LEAF(EMPTY, @$); }
  ;

// Members -------------------------------------------------------------------------------------------------------------

members:
    %empty         { $$ = LEAF(LIST, @$); }
  | members member { $$ = APPEND($1, $member); }
  | members error  { $$ = $1; RESUME(); }
  ;

member:
    bare_member
  | prefix bare_member { $$ = syntax_prefixed(parser, $1, $2); }
  ;

bare_member:
    type_declaration | method | property | indexer
  | typed declarators ";" { $$ = NODE(FIELD, @$, NULL, $typed, $declarators); }
  | "name"[id] parameters constructor_initializer[initializer] body
        { $$ = syntax_named(
                   NODE(CONSTRUCTOR, @$, NULL, NULL, NULL, NULL, $parameters, NULL, $initializer, $body), $id); }
  | "~" "name"[id] "(" ")" body
        { $$ = syntax_named(NODE(DESTRUCTOR, @$, NULL, NULL, NULL, NULL, NULL, NULL, NULL, $body), $id); }
  | typed interface_opt[owner] "operator" checked_opt[checked] overloadable parameters body
        { $$ = syntax_operator(parser, @$, $overloadable, $checked, $typed, $owner, $parameters, $body); }
  | conversion interface_opt[owner] "operator" checked_opt[checked] type parameters body
        { $$ = syntax_operator(parser, @$, $conversion, $checked, $type, $owner, $parameters, $body); }
  | "extension"           { $$ = syntax_unsupported(parser, @$, "an 'extension' block"); YYABORT; }
  ;

method:
    typed name type_parameters_opt[generics] parameters constraints body
        { $$ = syntax_member_named(
                   NODE(METHOD, @$, NULL, $typed, NULL, $generics, $parameters, $constraints, NULL, $body), $name); }
  ;

property:
    typed name accessor_block[accessors]
        { $$ = syntax_member_named(NODE(PROPERTY, @$, NULL, $typed, NULL, NULL, $accessors), $name); }
  | typed name "{" accessors "}" "=" value ";"
        { $$ = syntax_member_named(NODE(PROPERTY, @$, NULL, $typed, NULL, NULL, $accessors, $value), $name); }
  ;

indexer:
    typed interface_opt[owner] "this"[keyword] "[" parameter_list[parameters] "]" accessor_block[accessors]
        { $$ = syntax_named(
                   NODE(PROPERTY, @$, NULL, $typed, $owner, $parameters, $accessors), KEYWORD_AS_NAME($keyword)); }
  ;

interface_opt: %empty { $$ = NULL; } | name "." { $$ = $name; } ;
checked_opt: %empty { $$ = NULL; } | "checked" ;
conversion: "implicit" | "explicit" ;

overloadable:
    "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "++" | "--" | "<<" | ">>" | ">>>"
  | "==" | "!=" | relation | "true" | "false" | "compound assignment"
  ;

accessor_block:
    "{" accessors "}" { $$ = syntax_spanning($accessors, @$); }
  | expression_body   { $$ = syntax_getter(parser, $1); }
  ;

accessors:
    %empty             { $$ = LEAF(LIST, @$); }
  | accessors accessor { $$ = APPEND($1, $accessor); }
  | accessors error    { $$ = $1; RESUME(); }
  ;

accessor:
    bare_accessor
  | prefix bare_accessor { $$ = syntax_prefixed(parser, $1, $2); }
  ;

bare_accessor: "name" body { $$ = syntax_accessor(parser, @$, $1, $body); } ;

constructor_initializer:
    %empty               { $$ = NULL; }
  | ":" "this" arguments { $$ = NODE(INVOCATION, span_join(@2, @3), LEAF(THIS, @2), $arguments); }
  | ":" "base" arguments { $$ = NODE(INVOCATION, span_join(@2, @3), LEAF(BASE, @2), $arguments); }
  ;

body: block | expression_body | ";" { $$ = NULL; } ;
expression_body: "=>" expression end { $$ = $expression; } ;

parameters_opt: %empty { $$ = NULL; } | parameters ;

parameters:
    "(" ")"                { $$ = LEAF(LIST, @$); }
  | "(" parameter_list ")" { $$ = syntax_spanning($2, @$); }
  ;

parameter_list:
    parameter                    { $$ = APPEND(NULL, $1); }
  | parameter_list "," parameter { $$ = APPEND($1, $3); }
  ;

parameter:
    bare_parameter
  | prefix bare_parameter { $$ = syntax_prefixed(parser, $1, $2); }
  ;

bare_parameter:
    typed "name"[id]                { $$ = syntax_named(NODE(PARAMETER, @$, NULL, $typed), $id); }
  | typed "name"[id] "=" expression { $$ = syntax_named(NODE(PARAMETER, @$, NULL, $typed, $expression), $id); }
  ;

declarators:
    declarator                 { $$ = APPEND(NULL, $1); }
  | declarators "," declarator { $$ = APPEND($1, $3); }
  ;

declarator:
    "name"           { $$ = syntax_named(LEAF(DECLARATOR, @$), $1); }
  | "name" "=" value { $$ = syntax_named(NODE(DECLARATOR, @$, $value), $1); }
  ;

value: expression | initializer ;

// Names and types -----------------------------------------------------------------------------------------------------

name:
    simple_name
  | "name" "::" simple_name { $$ = syntax_aliased(parser, @$, $1, $3); }
  | name "." simple_name    { $$ = syntax_qualified(parser, @$, $1, $3); }
  ;

simple_name:
    "name"                { $$ = syntax_simple_name(parser, @$, $1, NULL); }
  | "name" type_arguments { $$ = syntax_simple_name(parser, @$, $1, $2); }
  ;

type_arguments:
    "arguments<" types "types>"         { $$ = $2; }
  | "arguments<" omitted_types "types>" { $$ = $2; }
  ;

types:
    type           { $$ = APPEND(NULL, $1); }
  | types "," type { $$ = APPEND($1, $3); }
  ;

omitted_types:
    %empty            { $$ = APPEND(NULL, LEAF(OMITTED, @$)); }
  | omitted_types "," { $$ = APPEND($1, LEAF(OMITTED, @2)); }
  ;

typed:
    "type:" type                  { $$ = $type; }
  | "type:" "ref" type            { $$ = NODE(REF_TYPE, @$, $type); }
  | "type:" "ref" "readonly" type { $$ = syntax_modified(NODE(REF_TYPE, @$, $type), $3); }
  ;

type:
    element_type
  | element_type ranks { $$ = syntax_array_type($1, $ranks); }
  ;

element_type:
    name | predefined
  | type "?"                    { $$ = NODE(NULLABLE_TYPE, @$, $type); }
  | "tuple(" tuple_elements ")" { $$ = NODE(TUPLE_TYPE, @$, $2); }
  ;

predefined: "built-in type" { $$ = syntax_named(LEAF(PREDEFINED_TYPE, @$), $1); } ;

tuple_elements:
    tuple_element                    { $$ = APPEND(NULL, $1); }
  | tuple_elements "," tuple_element { $$ = APPEND($1, $3); }
  ;

tuple_element: type name_opt { $$ = syntax_named(NODE(PARAMETER, @$, NULL, $type), $name_opt); } ;

ranks_opt: %empty { $$ = NULL; } | ranks ;

ranks:
    rank       { $$ = APPEND(NULL, $1); }
  | ranks rank { $$ = APPEND($1, $2); }
  ;

rank: "rank[" commas "]" { $$ = syntax_counted(LEAF(ARRAY_TYPE, @$), $commas + 1); } ;
commas: %empty { $$ = 0; } | commas "," { $$ = $1 + 1; } ;

// Statements ----------------------------------------------------------------------------------------------------------

block: "{" statements "}" { $$ = NODE(BLOCK, @$, $statements); } ;

statements:
    %empty               { $$ = LEAF(LIST, @$); }
  | statements statement { $$ = APPEND($1, $statement); }
  | statements error     { $$ = $1; RESUME(); }
  ;

embedded: statement { $$ = syntax_embedded(parser, $1); } ;

statement:
    block | method | foreach | using_statement
  | prefix method                      { $$ = syntax_prefixed(parser, $1, $2); }
  | "await" foreach                    { $$ = syntax_spanning(syntax_modified($2, $1), @$); }
  | "await" using_statement            { $$ = syntax_spanning(syntax_modified($2, $1), @$); }
  | checking block                     { $$ = syntax_spanning(syntax_modified($2, $1), @$); }
  | ";"                                { $$ = LEAF(EMPTY, @$); }
  | expression end                     { $$ = syntax_expression_statement(parser, @$, $expression, $end); }
  | locals end                         { $$ = syntax_spanning($locals, @$); }
  | "name" ":" statement               { $$ = syntax_named(NODE(LABELED, @$, $3), $1); }
  | "if" "(" expression ")" embedded %prec LOOSEST
        { $$ = KEYED($1, IF, @$, $expression, $embedded); }
  | "if" "(" expression ")" embedded[then] "else" embedded[otherwise]
        { $$ = KEYED($1, IF, @$, $expression, $then, $otherwise); }
  | "while" "(" expression ")" embedded
        { $$ = KEYED($1, WHILE, @$, $expression, $embedded); }
  | "do" embedded "while" "(" expression ")" end
        { $$ = KEYED($1, DO, @$, $embedded, $expression); }
  | "for" "(" for_initializers[first] ";" expression_opt[condition] ";" expression_statements_opt[steps] ")" embedded
        { $$ = KEYED($1, FOR, @$, $first, $condition, $steps, $embedded); }
  | "switch" "(" expression ")" "{" sections "}"
        { $$ = KEYED($1, SWITCH, @$, $expression, $sections); }
  | "switch" "(" tuple_arguments[values] ")" "{" sections "}"
        { $$ = KEYED($1, SWITCH, @$, NODE(TUPLE, span_join(@2, @4), $values), $sections); }
  | "lock" "(" expression ")" embedded { $$ = KEYED($1, LOCK, @$, $expression, $embedded); }
  | "try" block catches finally_opt    { $$ = KEYED($1, TRY, @$, $block, $catches, $finally_opt); }
  | "try" block finally                { $$ = KEYED($1, TRY, @$, $block, NULL, $finally); }
  | "break" end                        { $$ = KEYED($1, BREAK, @$, NULL); }
  | "continue" end                     { $$ = KEYED($1, CONTINUE, @$, NULL); }
  | "goto" "name" end                  { $$ = syntax_named(LEAF(GOTO, @$), $2); }
  | "goto" "case" expression end       { $$ = KEYED($1, GOTO, @$, $expression); }
  | "goto" "default" end               { $$ = KEYED($1, GOTO, @$, NULL); }
  | "return" expression_opt end        { $$ = KEYED($1, RETURN, @$, $expression_opt); }
  | "yield" "return" expression end    { $$ = KEYED($1, YIELD, @$, $expression); }
  | "yield" "break" end                { $$ = KEYED($1, YIELD, @$, NULL); }
  | "throw" ";"                        { $$ = NODE(EXPRESSION_STATEMENT, @$, KEYED($1, THROW, @1, NULL)); }
  ;

checking: "checked" | "unchecked" ;

locals:
    bare_locals
  | prefix bare_locals { $$ = syntax_prefixed(parser, $1, $2); }
  ;

bare_locals: typed declarators { $$ = NODE(LOCALS, @$, $typed, $declarators); } ;

for_initializers:
    expression_statements_opt
  | locals { $$ = APPEND(NULL, $1); }
  ;

expression_statements_opt: %empty { $$ = NULL; } | expression_statements ;

expression_statements:
    expression                           { $$ = APPEND(NULL, NODE(EXPRESSION_STATEMENT, @1, $1)); }
  | expression_statements "," expression { $$ = APPEND($1, NODE(EXPRESSION_STATEMENT, @3, $3)); }
  ;

foreach:
    "foreach" "(" variable "in" expression ")" embedded
        { $$ = KEYED($1, FOREACH, @$, $variable, $expression, $embedded); }
  ;

variable:
    declaration
  | prefix declaration      { $$ = syntax_prefixed(parser, $1, $2); }
  | "var" designations      { $$ = NODE(DECLARATION, @$, syntax_simple_name(parser, @1, $1, NULL), $2); }
  | "(" tuple_arguments ")" { $$ = NODE(TUPLE, @$, $2); }
  ;

using_statement:
    "using" "(" resource ")" embedded { $$ = KEYED($1, USING, @$, $resource, $embedded); }
  | "using" locals end                { $$ = syntax_spanning(syntax_modified($locals, $1), @$); }
  ;

resource: locals | expression ;

sections:
    %empty             { $$ = NULL; }
  | sections label     { $$ = syntax_add_to_switch(parser, $1, $2); }
  | sections statement { $$ = syntax_add_to_switch(parser, $1, $2); }
  | sections error     { $$ = $1 ?: APPEND(NULL, LEAF(SECTION, @2)); RESUME(); }
  ;

label:
    "case" pattern guard ":" { $$ = KEYED($1, CASE, @$, $pattern, $guard); }
  | "default" ":"            { $$ = KEYED($1, CASE, @$, NULL); }
  ;

guard: %empty { $$ = NULL; } | "when" expression { $$ = $expression; } ;

catches:
    catch         { $$ = APPEND(NULL, $1); }
  | catches catch { $$ = APPEND($1, $2); }
  ;

catch:
    "catch" filter block
        { $$ = KEYED($1, CATCH, @$, NULL, $filter, $block); }
  | "catch" "(" type name_opt ")" filter block
        { $$ = syntax_named(KEYED($1, CATCH, @$, $type, $filter, $block), $name_opt); }
  ;

filter: %empty { $$ = NULL; } | "when" "(" expression ")" { $$ = $expression; } ;
finally_opt: %empty { $$ = NULL; } | finally ;
finally: "finally" block { $$ = $block; } ;

// Expressions ---------------------------------------------------------------------------------------------------------

expression_opt: %empty { $$ = NULL; } | expression ;

expressions:
    expression                 { $$ = APPEND(NULL, $1); }
  | expressions "," expression { $$ = APPEND($1, $3); }
  ;

expression:
    binary %prec LOOSEST
  | conditional | lambda
  | prefix lambda                           { $$ = syntax_prefixed(parser, $1, $2); }
  | "ref" expression                        { $$ = KEYED($1, REF, @$, $2); }
  | binary "=" expression                   { $$ = OPERATION($2, ASSIGNMENT, @$, $1, $3); }
  | binary "compound assignment" expression { $$ = OPERATION($2, ASSIGNMENT, @$, $1, $3); }
  ;

conditional: binary "conditional?" expression ":" expression { $$ = KEYED($2, CONDITIONAL, @$, $1, $3, $5); } ;

lambda:
    "name" "=>" lambda_body
        { $$ = syntax_lambda(parser, @$, $2, NULL, APPEND(NULL, syntax_named(LEAF(PARAMETER, @1), $1)), $3); }
  | lambda_parameters "=>" lambda_body       { $$ = syntax_lambda(parser, @$, $2, NULL, $1, $3); }
  | typed lambda_parameters "=>" lambda_body { $$ = syntax_lambda(parser, @$, $3, $typed, $2, $4); }
  ;

lambda_body: expression | block ;

lambda_parameters:
    "lambda(" ")"                       { $$ = LEAF(LIST, @$); }
  | "lambda(" lambda_parameter_list ")" { $$ = syntax_spanning($2, @$); }
  ;

lambda_parameter_list:
    lambda_parameter                           { $$ = APPEND(NULL, $1); }
  | lambda_parameter_list "," lambda_parameter { $$ = APPEND($1, $3); }
  ;

lambda_parameter:
    parameter
  | "name"        { $$ = syntax_named(LEAF(PARAMETER, @$), $1); }
  | prefix "name" { $$ = syntax_prefixed(parser, $1, syntax_named(LEAF(PARAMETER, @$), $2)); }
  ;

anonymous_method: "delegate" parameters_opt block { $$ = syntax_lambda(parser, @$, $1, NULL, $2, $block); } ;

binary:
    range
  | binary "??" binary                      { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "||" binary                      { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "&&" binary                      { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "|" binary                       { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "^" binary                       { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "&" binary                       { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "==" binary                      { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "!=" binary                      { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary relation binary %prec "<"        { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "<<" binary                      { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary ">>" binary                      { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary ">>>" binary                     { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "+" binary                       { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "-" binary                       { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "*" binary                       { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "/" binary                       { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "%" binary                       { $$ = OPERATION($2, BINARY, @$, $1, $3); }
  | binary "as" type                        { $$ = KEYED($2, AS, @$, $1, $type); }
  | binary "is" tight_pattern %prec LOOSEST { $$ = KEYED($2, IS, @$, $1, $3); }
  | binary "with" initializer               { $$ = KEYED($2, WITH, @$, $1, $initializer); }
  | binary "switch" "{" arms comma_opt "}"  { $$ = KEYED($2, SWITCH_EXPRESSION, @$, $1, $arms); }
  | binary "switch" "{" "}"                 { $$ = KEYED($2, SWITCH_EXPRESSION, @$, $1); }
  ;

relation: "<" | "<=" | ">" | ">=" ;

arms:
    arm          { $$ = APPEND(NULL, $1); }
  | arms "," arm { $$ = APPEND($1, $3); }
  ;

arm: pattern guard "arm=>" expression { $$ = KEYED($3, CASE, @$, $pattern, $guard, $expression); } ;

range:
    unary %prec LOOSEST
  | unary ".." unary         { $$ = KEYED($2, RANGE, @$, $1, $3); }
  | unary ".." %prec LOOSEST { $$ = KEYED($2, RANGE, @$, $1); }
  | ".." unary               { $$ = KEYED($1, RANGE, @$, NULL, $2); }
  | ".." %prec LOOSEST       { $$ = KEYED($1, RANGE, @$, NULL); }
  ;

unary:
    primary | query
  | primary "?" conditional_access { $$ = KEYED($2, CONDITIONAL_ACCESS, @$, $1, $3); }
  | prefix_operator unary          { $$ = OPERATION($1, UNARY, @$, $2); }
  | "cast(" type ")" unary         { $$ = NODE(CAST, @$, $type, $4); }
  | "await" unary                  { $$ = KEYED($1, AWAIT, @$, $2); }
  | "throw" expression             { $$ = KEYED($1, THROW, @$, $2); }
  ;

prefix_operator: "+" | "-" | "!" | "~" | "^" | "++" | "--" ;

conditional_access:
    access
  | access "?" conditional_access { $$ = KEYED($2, CONDITIONAL_ACCESS, @$, $1, $3); }
  ;

access:
    binding       { $$ = syntax_applied(LEAF(RECEIVER, @$), $binding); }
  | access suffix { $$ = syntax_applied($1, $suffix); }
  ;

binding:
    "." "name"                { $$ = syntax_named(LEAF(MEMBER, @$), $2); }
  | "." "name" type_arguments { $$ = syntax_named(NODE(MEMBER, @$, NULL, $type_arguments), $2); }
  | "[" argument_list "]"     { $$ = NODE(ELEMENT, @$, NULL, syntax_spanning($argument_list, @$)); }
  ;

suffix:
    binding
  | arguments { $$ = NODE(INVOCATION, @$, NULL, $arguments); }
  | "!"       { $$ = OPERATION($1, POSTFIX, @$, NULL); }
  ;

primary:
    simple_name | creation | anonymous_method
  | prefix anonymous_method                     { $$ = syntax_prefixed(parser, $1, $2); }
  | "name" "::" simple_name                     { $$ = syntax_aliased(parser, @$, $1, $3); }
  | predefined "." simple_name                  { $$ = syntax_qualified(parser, @$, $1, $3); }
  | primary suffix                              { $$ = syntax_applied($1, $suffix); }
  | primary "++"                                { $$ = OPERATION($2, POSTFIX, @$, $1); }
  | primary "--"                                { $$ = OPERATION($2, POSTFIX, @$, $1); }
  | "literal"                                   { $$ = $1->literal; }
  | "true"                                      { $$ = syntax_constant(parser, $1); }
  | "false"                                     { $$ = syntax_constant(parser, $1); }
  | "null"                                      { $$ = syntax_constant(parser, $1); }
  | "this"                                      { $$ = LEAF(THIS, @$); }
  | "base"                                      { $$ = LEAF(BASE, @$); }
  | "(" expression ")"                          { $$ = NODE(PARENTHESIZED, @$, $expression); }
  | "(" tuple_arguments ")"                     { $$ = NODE(TUPLE, @$, $2); }
  | "var" designations
        { $$ = NODE(DECLARATION, @$, syntax_simple_name(parser, @1, $1, NULL), $2); }
  | "[" "]"                                     { $$ = LEAF(COLLECTION, @$); }
  | "[" elements comma_opt "]"                  { $$ = NODE(COLLECTION, @$, $elements); }
  | "default" %prec LOOSEST                     { $$ = KEYED($1, DEFAULT, @$, NULL); }
  | "default" "(" type ")"                      { $$ = KEYED($1, DEFAULT, @$, $type); }
  | "typeof" "(" type ")"                       { $$ = KEYED($1, TYPEOF, @$, $type); }
  | "sizeof" "(" type ")"                       { $$ = KEYED($1, SIZEOF, @$, $type); }
  | checking "(" expression ")"                 { $$ = syntax_modified(KEYED($1, CHECKED, @$, $expression), $1); }
  | "interpolated string" parts "end of string" { $$ = NODE(INTERPOLATED, @$, $parts); }
  ;

parts:
    %empty          { $$ = NULL; }
  | parts "literal" { $$ = syntax_add_part(parser, $1, $2->literal); }
  | parts hole      { $$ = syntax_add_part(parser, $1, $2); }
  ;

hole:
    "interpolation" expression alignment "end of interpolation"
        { $$ = NODE(HOLE, @$, $expression, $alignment); }
  | "interpolation" expression alignment "format"[format] "end of interpolation"
        { $$ = NODE(HOLE, @$, $expression, $alignment, $format->literal); }
  ;

alignment: %empty { $$ = NULL; } | "," expression { $$ = $expression; } ;

arguments:
    "(" ")"               { $$ = LEAF(LIST, @$); }
  | "(" argument_list ")" { $$ = syntax_spanning($2, @$); }
  ;

argument_list:
    argument                   { $$ = APPEND(NULL, $1); }
  | argument_list "," argument { $$ = APPEND($1, $3); }
  ;

tuple_arguments:
    argument "," argument        { $$ = APPEND(APPEND(NULL, $1), $3); }
  | tuple_arguments "," argument { $$ = APPEND($1, $3); }
  ;

argument:
    bare_argument
  | "name" ":" bare_argument { $$ = syntax_spanning(syntax_named($3, $1), @$); }
  ;

bare_argument:
    expression               { $$ = syntax_argument(parser, $1); }
  | declaration              { $$ = syntax_argument(parser, $1); }
  | "in" expression          { $$ = syntax_modified(NODE(ARGUMENT, @$, $2), $1); }
  | "out" expression         { $$ = syntax_modified(NODE(ARGUMENT, @$, $2), $1); }
  | "out" declaration        { $$ = syntax_modified(NODE(ARGUMENT, @$, $2), $1); }
  | "out" prefix declaration { $$ = syntax_modified(NODE(ARGUMENT, @$, syntax_prefixed(parser, $2, $3)), $1); }
  ;

declaration: typed "name" { $$ = NODE(DECLARATION, @$, $typed, syntax_designation(parser, $2)); } ;
designations: "(" designation_list ")" { $$ = NODE(DESIGNATION, @$, $2); } ;

designation_list:
    designation                      { $$ = APPEND(NULL, $1); }
  | designation_list "," designation { $$ = APPEND($1, $3); }
  ;

designation: designations | "name" { $$ = syntax_designation(parser, $1); } ;

elements:
    element              { $$ = APPEND(NULL, $1); }
  | elements "," element { $$ = APPEND($1, $3); }
  ;

element: expression | "spread.." expression { $$ = KEYED($1, SPREAD, @$, $2); } ;

creation:
    "new" type arguments initializer_opt { $$ = KEYED($1, NEW, @$, $type, $arguments, $initializer_opt); }
  | "new" arguments initializer_opt      { $$ = KEYED($1, NEW, @$, NULL, $arguments, $initializer_opt); }
  | "new" initializer                    { $$ = KEYED($1, NEW_ANONYMOUS, @$, $initializer); }
  | "new" array_creation                 { $$ = syntax_spanning(syntax_at_keyword($2, $1), @$); }
  | "stackalloc" array_creation          { $$ = syntax_stackalloc(parser, @$, $1, $2); }
  ;

// `T { ... }` is here too, since only its type tells it from `T[] { ... }`.
array_creation:
    type initializer { $$ = syntax_creation(parser, @$, $type, $initializer); }
  | rank initializer { $$ = syntax_creation(parser, @$, $rank, $initializer); }
  | type "[" expressions "]" ranks_opt initializer_opt
        { $$ = syntax_sized_array(parser, @$, $type, $expressions, $ranks_opt, $initializer_opt); }
  ;

initializer_opt: %empty { $$ = NULL; } | initializer ;

initializer:
    "{" comma_opt "}"                   { $$ = LEAF(INITIALIZER, @$); }
  | "{" initializer_items comma_opt "}" { $$ = NODE(INITIALIZER, @$, $2); }
  ;

initializer_items:
    initializer_item                       { $$ = APPEND(NULL, $1); }
  | initializer_items "," initializer_item { $$ = APPEND($1, $3); }
  ;

initializer_item:
    value
  | binary "=" initializer { $$ = OPERATION($2, ASSIGNMENT, @$, $1, $3); }
  | index "=" value        { $$ = OPERATION($2, ASSIGNMENT, @$, $1, $3); }
  ;

index: "index[" argument_list "]" { $$ = NODE(ELEMENT, @$, NULL, $argument_list); } ;

// Queries -------------------------------------------------------------------------------------------------------------

query: query_body %prec LOOSEST { $$ = NODE(QUERY, @$, $1); } ;
query_body: query_clauses query_end { $$ = APPEND($1, $2); } ;

query_clauses:
    from                       { $$ = APPEND(NULL, $1); }
  | query_body into            { $$ = APPEND($1, $2); }
  | query_clauses from         { $$ = APPEND($1, $2); }
  | query_clauses query_clause { $$ = APPEND($1, $2); }
  | orderings
  ;

typed_opt: %empty { $$ = NULL; } | typed ;
from: "from" typed_opt "name"[id] "in" expression { $$ = syntax_named(NODE(QUERY_FROM, @$, $2, $expression), $id); } ;

query_clause:
    "let" "name"[id] "=" expression { $$ = syntax_named(NODE(QUERY_LET, @$, $expression), $id); }
  | "where" expression              { $$ = KEYED($1, QUERY_WHERE, @$, $expression); }
  | "join" typed_opt "name"[id] "in" expression[source] "on" expression[outer] "equals" expression[inner] into_opt
        { $$ = syntax_named(NODE(QUERY_JOIN, @$, $typed_opt, $source, $outer, $inner, $into_opt), $id); }
  ;

orderings:
    query_clauses "orderby" ordering { $$ = APPEND($1, $ordering); }
  | orderings "," ordering           { $$ = APPEND($1, syntax_flagged($ordering, MODIFIER_THEN)); }
  ;

ordering:
    expression              { $$ = NODE(QUERY_ORDER, @$, $1); }
  | expression "ascending"  { $$ = NODE(QUERY_ORDER, @$, $1); }
  | expression "descending" { $$ = syntax_flagged(NODE(QUERY_ORDER, @$, $1), MODIFIER_DESCENDING); }
  ;

query_end:
    "select" expression                            { $$ = KEYED($1, QUERY_SELECT, @$, $expression); }
  | "group" expression[value] "by" expression[key] { $$ = KEYED($1, QUERY_GROUP, @$, $value, $key); }
  ;

into_opt: %empty { $$ = NULL; } | into ;
into: "into" "name" { $$ = syntax_named(LEAF(QUERY_INTO, @$), $2); } ;

// Patterns ------------------------------------------------------------------------------------------------------------

// A constant may use any binary operator, except after `is`, where it ends at the first that binds no tighter.
pattern:
    shaped_pattern | conditional
  | binary %prec LOOSEST
  | "not" pattern         { $$ = KEYED($1, NOT_PATTERN, @$, $2); }
  | pattern "and" pattern { $$ = KEYED($2, AND_PATTERN, @$, $1, $3); }
  | pattern "or" pattern  { $$ = KEYED($2, OR_PATTERN, @$, $1, $3); }
  ;

tight_pattern:
    shaped_pattern
  | binary %prec "is"
  | "not" tight_pattern               { $$ = KEYED($1, NOT_PATTERN, @$, $2); }
  | tight_pattern "and" tight_pattern { $$ = KEYED($2, AND_PATTERN, @$, $1, $3); }
  | tight_pattern "or" tight_pattern  { $$ = KEYED($2, OR_PATTERN, @$, $1, $3); }
  ;

shaped_pattern:
    relation binary %prec "<"                  { $$ = OPERATION($1, RELATIONAL_PATTERN, @$, $2); }
  | typed properties_opt name_opt              { $$ = syntax_pattern(parser, @$, $1, NULL, $2, $3); }
  | typed positions properties_opt name_opt    { $$ = syntax_pattern(parser, @$, $1, $2, $3, $4); }
  | positions properties_opt name_opt          { $$ = syntax_pattern(parser, @$, NULL, $1, $2, $3); }
  | properties name_opt                        { $$ = syntax_pattern(parser, @$, NULL, NULL, $1, $2); }
  | "type:" "var" designations
        { $$ = NODE(PATTERN, @$, syntax_simple_name(parser, @2, $2, NULL), NULL, NULL, $3); }
  | "pattern[" "]" name_opt                    { $$ = NODE(LIST_PATTERN, @$, NULL, syntax_designation(parser, $3)); }
  | "pattern[" patterns comma_opt "]" name_opt { $$ = NODE(LIST_PATTERN, @$, $2, syntax_designation(parser, $5)); }
  ;

positions:
    "pattern(" ")"             { $$ = LEAF(LIST, @$); }
  | "pattern(" subpatterns ")" { $$ = syntax_spanning($2, @$); }
  ;

properties_opt: %empty { $$ = NULL; } | properties ;

properties:
    "{" "}"                       { $$ = LEAF(LIST, @$); }
  | "{" subpatterns comma_opt "}" { $$ = syntax_spanning($2, @$); }
  ;

subpatterns:
    subpattern                 { $$ = APPEND(NULL, $1); }
  | subpatterns "," subpattern { $$ = APPEND($1, $3); }
  ;

subpattern:
    pattern             { $$ = NODE(SUBPATTERN, @$, NULL, $pattern); }
  | primary ":" pattern { $$ = NODE(SUBPATTERN, @$, $primary, $pattern); }
  ;

patterns:
    list_item              { $$ = APPEND(NULL, $1); }
  | patterns "," list_item { $$ = APPEND($1, $3); }
  ;

list_item:
    pattern
  | "spread.."         { $$ = KEYED($1, SLICE_PATTERN, @$, NULL); }
  | "spread.." pattern { $$ = KEYED($1, SLICE_PATTERN, @$, $pattern); }
  ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, TokenStream *stream, Parser *parser) {
    yysymbol_kind_t symbols[YYNTOKENS];
    bool expected[YYNTOKENS] = {0};
    for (int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS); count--;) expected[symbols[count]] = true;
    stream_fail(stream, parser, expected);
    return 0;
}
