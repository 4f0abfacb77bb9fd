// The classifier's forward pass: a state machine over `Place`, with a stack of the brackets that are open.
// Each `take_` function moves past what it classifies.
#include "grammar/lookahead.h"

static const Place place_of_item[] = {
    [STATEMENTS] = AT_DECLARATION, [MEMBERS] = AT_DECLARATION, [PARAMETERS] = AT_DECLARATION,
    [VARIABLES] = AT_DECLARATION,  [EXPRESSIONS] = AT_OPERAND, [ELEMENTS] = AT_OPERAND,
    [INITIALIZERS] = AT_OPERAND,   [SUBPATTERNS] = AT_PATTERN, [ARMS] = AT_PATTERN,
};

static void take(Classifier *classifier, Place place) {
    classifier->next++;
    classifier->place = place;
}

static void take_as(Classifier *classifier, TokenKind kind, Place place) {
    classifier->next->kind = kind;
    take(classifier, place);
}

static void take_keyword(Classifier *classifier, Place place) { take_as(classifier, classifier->next->spelled, place); }

static void take_modifier(Classifier *classifier) {
    classifier->group.is_async |= classifier->next->spelled == TOKEN_ASYNC;
    take_as(classifier, TOKEN_MODIFIER, classifier->place);
}

static void open_group(Classifier *classifier, TokenKind kind, Contents contents, Place resume) {
    bool opens_body = contents == STATEMENTS && classifier->next[-1].kind == TOKEN_CLOSE_PARENTHESIS;
    VECTOR_PUSH(classifier->scratch, &classifier->outer, classifier->group);
    classifier->group = (Group){.contents = contents,
                                .resume = resume,
                                .has_pattern = place_of_item[contents] == AT_PATTERN,
                                .in_case = contents == ARMS,
                                .is_in_function = classifier->group.is_in_function || opens_body,
                                .is_async = classifier->group.is_async && contents != MEMBERS};
    take_as(classifier, kind, place_of_item[contents]);
}

static bool holds_statements(const Group *group) { return group->contents == STATEMENTS || group->contents == MEMBERS; }

static void end_statement(Classifier *classifier) {
    Group *group = &classifier->group;
    *group = (Group){group->contents, group->resume, .is_in_function = group->is_in_function,
                     .is_async = group->is_async && group->contents != MEMBERS};
    classifier->next->begins_statement = true;
}

static void close_group(Classifier *classifier) {
    Group closed = classifier->group;
    classifier->next->begins_statement = holds_statements(&closed);
    if (classifier->outer.count) classifier->group = classifier->outer.items[--classifier->outer.count];
    take(classifier, closed.resume);
    if (holds_statements(&closed) && holds_statements(&classifier->group) && !classifier->group.conditionals)
        end_statement(classifier);
}

static void take_types_until(Classifier *classifier, const Token *end) {
    for (Token *token = classifier->next; token < end; token++) {
        if (token->kind == TOKEN_LESS) token->kind = TOKEN_OPEN_TYPE_ARGUMENTS;
        if (token->kind == TOKEN_GREATER) token->kind = TOKEN_CLOSE_TYPES;
        if (token->kind == TOKEN_OPEN_PARENTHESIS) token->kind = TOKEN_OPEN_TUPLE_TYPE;
        if (token->kind == TOKEN_OPEN_BRACKET) {
            token->kind = token_opens_rank(token) ? TOKEN_OPEN_RANK : TOKEN_OPEN_ATTRIBUTES;
            token = &classifier->tokens[token->match];
        }
        classifier->next = token + 1;
    }
}

// Takes nothing if no type starts here.
static void take_type(Classifier *classifier, Place place) {
    take_types_until(classifier, after_type(classifier, classifier->next));
    classifier->place = place;
}

static void take_marked_type(Classifier *classifier, Place place) {
    classifier->next->has_type_ahead = true;
    take_type(classifier, place);
}

static void take_parenthesized_type(Classifier *classifier, TokenKind kind, Place resume) {
    open_group(classifier, kind, EXPRESSIONS, resume);
    take_type(classifier, AFTER_OPERAND);
}

static void take_name(Classifier *classifier) {
    take(classifier, AFTER_OPERAND);
    if (opens_type_arguments(classifier, classifier->next))
        take_types_until(classifier, after_match(classifier, classifier->next));
}

// `x`, `M<T>`, or with an interface, `I<int>.M<T>` and `I.this`.
static void take_declared_name(Classifier *classifier) {
    while (classifier->next->kind == TOKEN_IDENTIFIER || classifier->next->kind == TOKEN_THIS) {
        Token *angle = ++classifier->next;
        if (angle->kind == TOKEN_LESS && angle->match) {
            take_types_until(classifier, after_match(classifier, angle));
            if (classifier->next->kind != TOKEN_DOT) angle->kind = TOKEN_OPEN_TYPE_PARAMETERS;
        }
        if (classifier->next->kind != TOKEN_DOT && classifier->next->kind != TOKEN_COLON_COLON) break;
        classifier->next++;
    }
    classifier->place = AFTER_DECLARED_NAME;
}

// Joins adjacent `>`s into `>>`, `>>>`, `>>=` or `>>>=`.
static void take_greater(Classifier *classifier) {
    Token *first = classifier->next;
    take(classifier, AT_OPERAND);
    for (TokenKind shift = TOKEN_SHIFT_RIGHT; shift <= TOKEN_UNSIGNED_SHIFT_RIGHT; shift++) {
        const Token *next = classifier->next;
        bool assigns = next->kind == TOKEN_GREATER_EQUAL;
        if ((next->kind != TOKEN_GREATER && !assigns) || next->span.start != first->span.end) return;
        *first = (Token){assigns ? TOKEN_COMPOUND_EQUAL : shift, shift, .span = span_join(first->span, next->span)};
        take_as(classifier, TOKEN_JOINED, AT_OPERAND);
        if (assigns) return;
    }
}

static void take_operator_name(Classifier *classifier) {
    classifier->next += 1 + (classifier->next[1].kind == TOKEN_CHECKED);
    if (classifier->next->type_end)
        take_type(classifier, AT_OPERAND);
    else if (classifier->next->kind == TOKEN_GREATER)
        take_greater(classifier);
    else
        classifier->next++;
    classifier->place = AFTER_DECLARED_NAME;
}

// Takes `where` clauses whole, since `class`, `struct` and `new` mean something else in them.
static void take_constraints(Classifier *classifier) {
    for (Token *token = classifier->next;; token = classifier->next) {
        if (begins_constraint(token) || (token->spelled == TOKEN_ALLOWS && token[1].kind == TOKEN_REF))
            take_keyword(classifier, AFTER_OPERAND);
        else if (token->type_end)
            take_type(classifier, AFTER_OPERAND);
        else if (token->kind == TOKEN_OPEN_BRACE || token->kind == TOKEN_ARROW || token->kind == TOKEN_SEMICOLON ||
                 token->kind == TOKEN_END)
            return;
        else
            take(classifier, AFTER_OPERAND);
    }
}

static void take_query_keyword(Classifier *classifier) {
    TokenKind clause = classifier->group.clause = classifier->next->spelled;
    take_keyword(classifier, token_has(clause, TRAIT_ENDS_OPERAND) ? AFTER_OPERAND : AT_OPERAND);
    bool declares = clause == TOKEN_FROM || clause == TOKEN_JOIN;
    if (declares && after_type(classifier, classifier->next)->kind == TOKEN_IDENTIFIER)
        take_marked_type(classifier, AT_OPERAND);
}

static void take_infix_word(Classifier *classifier) {
    TokenKind word = classifier->next->spelled;
    if (word == TOKEN_WHERE && !classifier->group.clause)
        take_constraints(classifier);
    else if (token_has(word, TRAIT_CONTINUES_QUERY))
        take_query_keyword(classifier);
    else
        take_keyword(classifier, word == TOKEN_WITH   ? AFTER_CREATED_TYPE
                                 : word == TOKEN_WHEN ? AT_OPERAND
                                                      : AT_PATTERN);
}

// `var (a, (b, c))` holds nothing to classify.
static void take_deconstruction(Classifier *classifier) {
    take_keyword(classifier, AFTER_OPERAND);
    classifier->next = after_match(classifier, classifier->next);
}

static void take_creation(Classifier *classifier) {
    take(classifier, AFTER_CREATED_TYPE);
    const Token *type = classifier->next;
    bool is_tuple_array = type->type_end && after_type(classifier, type)->kind == TOKEN_OPEN_BRACKET;
    if (type->kind != TOKEN_OPEN_PARENTHESIS || is_tuple_array || type->type_end > type->match + 1)
        take_type(classifier, AFTER_CREATED_TYPE);
}

// Takes a statement's keyword, and opens the parentheses after it.
static void take_statement_head(Classifier *classifier, Contents contents) {
    take(classifier, AT_DECLARATION);
    if (classifier->next->kind == TOKEN_OPEN_PARENTHESIS)
        open_group(classifier, TOKEN_OPEN_PARENTHESIS, contents, AT_DECLARATION);
}

static void take_using(Classifier *classifier) {
    if (classifier->next[1].kind == TOKEN_IDENTIFIER && classifier->next[2].kind == TOKEN_EQUAL) {
        classifier->next += 3;
        take_type(classifier, AFTER_OPERAND);
    } else {
        take_statement_head(classifier, VARIABLES);
    }
}

static void take_catch(Classifier *classifier) {
    Token *opener = classifier->next + 1;
    bool has_type = opener->kind == TOKEN_OPEN_PARENTHESIS;
    Token *filter = has_type ? after_match(classifier, opener) : opener;
    if (filter->spelled == TOKEN_WHEN) filter->kind = TOKEN_WHEN;
    take(classifier, AFTER_OPERAND);
    if (has_type) take_parenthesized_type(classifier, TOKEN_OPEN_PARENTHESIS, AFTER_OPERAND);
}

static void take_delegate(Classifier *classifier) {
    bool is_anonymous = !is_type_then_name(classifier, classifier->next + 1) && classifier->next[1].kind != TOKEN_REF;
    take(classifier, is_anonymous ? AFTER_DECLARED_NAME : AT_DECLARATION);
}

static void take_separator(Classifier *classifier) {
    Group *group = &classifier->group;
    TokenKind kind = classifier->next->kind;
    Place place = place_of_item[group->contents];
    if (kind == TOKEN_COMMA) {
        bool is_ordering = group->clause == TOKEN_ORDERBY || token_has(group->clause, TRAIT_ENDS_OPERAND);
        if (!is_ordering) group->clause = TOKEN_END;
        if (is_ordering || holds_statements(group)) place = AT_OPERAND;
        group->in_case = group->contents == ARMS && !is_ordering;
    } else if (kind == TOKEN_COLON && group->conditionals) {
        group->conditionals--;
        place = AT_OPERAND;
    } else if (kind == TOKEN_COLON) {
        group->in_case = false;
        if (group->contents == MEMBERS || group->next_braces != STATEMENTS) place = AT_OPERAND;
    } else if (!holds_statements(group)) {
        place = AT_OPERAND;
    }
    take(classifier, place);
    if (kind == TOKEN_SEMICOLON && holds_statements(group)) end_statement(classifier);
}

static void take_brace(Classifier *classifier) {
    Group *group = &classifier->group;
    TokenKind before = classifier->next[-1].kind;
    bool is_nested = group->contents == INITIALIZERS && (before == TOKEN_OPEN_BRACE || before == TOKEN_COMMA);
    if (classifier->place == AT_PATTERN || classifier->place == AFTER_PATTERN_HEAD) {
        open_group(classifier, TOKEN_OPEN_BRACE, SUBPATTERNS, AFTER_OPERAND);
    } else if (before == TOKEN_SWITCH) {
        open_group(classifier, TOKEN_OPEN_BRACE, ARMS, AFTER_OPERAND);
    } else if (classifier->place == AFTER_CREATED_TYPE || before == TOKEN_EQUAL || is_nested) {
        open_group(classifier, TOKEN_OPEN_BRACE, INITIALIZERS, AFTER_OPERAND);
    } else {
        Contents contents = group->next_braces;
        group->next_braces = STATEMENTS;
        open_group(classifier, TOKEN_OPEN_BRACE, contents, AT_DECLARATION);
    }
}

// Takes a token whose meaning does not depend on whether an operand or an operator is expected.
static void take_other(Classifier *classifier) {
    Group *group = &classifier->group;
    const Token *token = classifier->next;
    switch (token->kind) {
    case TOKEN_OPEN_BRACE: take_brace(classifier); break;
    case TOKEN_COMMA:
    case TOKEN_COLON:
    case TOKEN_SEMICOLON: take_separator(classifier); break;
    case TOKEN_GREATER: take_greater(classifier); break;
    case TOKEN_DOT:
    case TOKEN_COLON_COLON:
        take(classifier, AFTER_OPERAND);
        if (token[1].kind == TOKEN_IDENTIFIER) take_name(classifier);
        break;
    case TOKEN_CONDITIONAL:
        group->conditionals++;
        take(classifier, AT_OPERAND);
        break;
    case TOKEN_ARROW:
        take_as(classifier, group->in_case ? TOKEN_ARM_ARROW : TOKEN_ARROW, AT_OPERAND);
        group->in_case = false;
        break;
    case TOKEN_CASE:
        group->has_pattern = group->in_case = token[-1].kind != TOKEN_GOTO;
        take(classifier, group->in_case ? AT_PATTERN : AT_OPERAND);
        break;
    case TOKEN_IS:
        group->has_pattern = true;
        take(classifier, AT_PATTERN);
        break;
    case TOKEN_AS:
        classifier->next++;
        take_type(classifier, AFTER_OPERAND);
        break;
    case TOKEN_TYPEOF:
    case TOKEN_SIZEOF:
    case TOKEN_DEFAULT:
        take(classifier, AFTER_OPERAND);
        if (token[1].kind == TOKEN_OPEN_PARENTHESIS)
            take_parenthesized_type(classifier, TOKEN_OPEN_PARENTHESIS, AFTER_OPERAND);
        break;
    case TOKEN_NEW:
    case TOKEN_STACKALLOC: take_creation(classifier); break;
    case TOKEN_IF:
    case TOKEN_WHILE:
    case TOKEN_LOCK:
    case TOKEN_SWITCH: take_statement_head(classifier, EXPRESSIONS); break;
    case TOKEN_FOR:
    case TOKEN_FOREACH: take_statement_head(classifier, VARIABLES); break;
    case TOKEN_USING: take_using(classifier); break;
    case TOKEN_CATCH: take_catch(classifier); break;
    case TOKEN_DELEGATE: take_delegate(classifier); break;
    case TOKEN_OPERATOR: take_operator_name(classifier); break;
    case TOKEN_ELSE:
    case TOKEN_DO:
    case TOKEN_OUT: take(classifier, AT_DECLARATION); break;
    case TOKEN_QUESTION:
    case TOKEN_CHECKED:
    case TOKEN_UNCHECKED:
    case TOKEN_WHEN: take(classifier, AFTER_OPERAND); break; // No cast or lambda can follow.
    default:
        if (token_has(token->kind, TRAIT_OPENS))
            open_group(classifier, token->kind, EXPRESSIONS, AFTER_OPERAND);
        else if (token_has(token->kind, TRAIT_CLOSES))
            close_group(classifier);
        else
            take(classifier, token_has(token->kind, TRAIT_ENDS_OPERAND) ? AFTER_OPERAND : AT_OPERAND);
    }
}

// One step from each place.

static void step_after_operand(Classifier *classifier) {
    const Token *token = classifier->next;
    Place place = classifier->place;
    switch (token->kind) {
    case TOKEN_IDENTIFIER:
        if (is_infix_word(classifier, token))
            take_infix_word(classifier);
        else
            take(classifier, AFTER_OPERAND);
        break;
    case TOKEN_OPEN_PARENTHESIS:
    case TOKEN_OPEN_BRACKET:
        if (place == AFTER_DECLARED_NAME)
            open_group(classifier, token->kind, PARAMETERS, AFTER_OPERAND);
        else if (place == AFTER_PATTERN_HEAD && token->kind == TOKEN_OPEN_PARENTHESIS)
            open_group(classifier, TOKEN_OPEN_POSITIONS, SUBPATTERNS, place);
        else
            open_group(classifier, token_opens_rank(token) ? TOKEN_OPEN_RANK : token->kind, EXPRESSIONS, place);
        break;
    case TOKEN_BANG:
    case TOKEN_PLUS_PLUS:
    case TOKEN_MINUS_MINUS: take(classifier, AFTER_OPERAND); break;
    default: take_other(classifier);
    }
}

// Takes the contextual keyword that starts an operand, if there is one.
static bool take_prefix_word(Classifier *classifier) {
    const Token *token = classifier->next;
    if (token->spelled == TOKEN_AWAIT && is_await(classifier, token))
        take_keyword(classifier, AT_OPERAND);
    else if (token->spelled == TOKEN_FROM && begins_query(classifier, token))
        take_query_keyword(classifier);
    else if (token->spelled == TOKEN_ASYNC && classifier->place == AT_OPERAND && begins_lambda(classifier, token + 1))
        take_modifier(classifier);
    else if (token->spelled == TOKEN_VAR && token[1].kind == TOKEN_OPEN_PARENTHESIS &&
             is_assigned_to(classifier, token + 1))
        take_deconstruction(classifier);
    else
        return false;
    return true;
}

static void take_result_type(Classifier *classifier, Place place) {
    classifier->next->has_type_ahead = true;
    classifier->next += ref_length(classifier->next);
    take_type(classifier, place);
}

static void take_operand_bracket(Classifier *classifier) {
    const Token *token = classifier->next, *after = after_match(classifier, token);
    while (after->kind == TOKEN_OPEN_BRACKET && token[-1].kind != TOKEN_CLOSE_BRACKET)
        after = after_match(classifier, after);
    if (token[-1].kind == TOKEN_CLOSE_BRACKET || is_name(classifier, after) || begins_lambda(classifier, after))
        open_group(classifier, TOKEN_OPEN_ATTRIBUTES, EXPRESSIONS, AT_OPERAND);
    else if (classifier->group.contents == INITIALIZERS && after->kind == TOKEN_EQUAL)
        open_group(classifier, TOKEN_OPEN_INDEX, EXPRESSIONS, AFTER_OPERAND);
    else
        open_group(classifier, TOKEN_OPEN_BRACKET, ELEMENTS, AFTER_OPERAND);
}

static void step_at_operand(Classifier *classifier) {
    const Token *token = classifier->next;
    if (token->kind == TOKEN_IDENTIFIER && take_prefix_word(classifier)) return;
    if (opens_lambda(classifier, after_type(classifier, token + ref_length(token)))) {
        take_result_type(classifier, AT_OPERAND);
        return;
    }
    bool starts_item = token[-1].kind == TOKEN_OPEN_BRACKET || token[-1].kind == TOKEN_COMMA;
    switch (token->kind) {
    case TOKEN_IDENTIFIER: take_name(classifier); break;
    case TOKEN_STATIC: take_modifier(classifier); break;
    case TOKEN_OPEN_BRACKET: take_operand_bracket(classifier); break;
    case TOKEN_DOT_DOT:
        take_as(classifier, classifier->group.contents == ELEMENTS && starts_item ? TOKEN_SPREAD : token->kind,
                AT_OPERAND);
        break;
    case TOKEN_OPEN_PARENTHESIS:
        if (opens_lambda(classifier, token))
            open_group(classifier, TOKEN_OPEN_LAMBDA, PARAMETERS, AFTER_OPERAND);
        else if (opens_cast(classifier, token))
            take_parenthesized_type(classifier, TOKEN_OPEN_CAST, AT_OPERAND);
        else
            open_group(classifier, token->kind, is_assigned_to(classifier, token) ? VARIABLES : EXPRESSIONS,
                       AFTER_OPERAND);
        break;
    default: take_other(classifier);
    }
}

static void step_at_pattern(Classifier *classifier) {
    Token *token = classifier->next;
    if (token->spelled == TOKEN_NOT && begins_pattern(token + 1)) {
        take_keyword(classifier, AT_PATTERN);
    } else if (token->spelled == TOKEN_VAR && token[1].kind == TOKEN_OPEN_PARENTHESIS) {
        token->has_type_ahead = true;
        take_deconstruction(classifier);
    } else if (begins_type_pattern(classifier, token)) {
        take_marked_type(classifier, AFTER_PATTERN_HEAD);
    } else if (token->kind == TOKEN_OPEN_PARENTHESIS && !opens_constant(classifier, token)) {
        open_group(classifier, TOKEN_OPEN_POSITIONS, SUBPATTERNS, AFTER_PATTERN_HEAD);
    } else if (token->kind == TOKEN_OPEN_BRACKET) {
        open_group(classifier, TOKEN_OPEN_LIST_PATTERN, SUBPATTERNS, AFTER_OPERAND);
    } else if (token->kind == TOKEN_DOT_DOT) {
        take_as(classifier, TOKEN_SPREAD, AT_PATTERN);
    } else {
        step_at_operand(classifier);
    }
}

static void take_type_header(Classifier *classifier) {
    classifier->group.next_braces = classifier->next->kind == TOKEN_ENUM ? EXPRESSIONS : MEMBERS;
    take_keyword(classifier, AT_DECLARATION);
    if (classifier->next->kind == TOKEN_IDENTIFIER) take_declared_name(classifier);
}

static void step_at_declaration(Classifier *classifier) {
    const Token *token = classifier->next;
    if (token->kind == TOKEN_IDENTIFIER && take_prefix_word(classifier)) return;
    if (is_modifier(classifier, token)) {
        take_modifier(classifier);
    } else if (begins_type_declaration(token)) {
        take_type_header(classifier);
    } else if (is_type_then_name(classifier, token + ref_length(token))) {
        take_result_type(classifier, AFTER_DECLARED_NAME);
        take_declared_name(classifier);
    } else if (token->spelled == TOKEN_YIELD && (token[1].kind == TOKEN_RETURN || token[1].kind == TOKEN_BREAK)) {
        take_keyword(classifier, AT_OPERAND);
    } else if (begins_extension_block(classifier, token)) {
        take_keyword(classifier, AFTER_OPERAND);
    } else if (begins_constructor(classifier, token)) {
        take(classifier, AFTER_DECLARED_NAME);
    } else if (token->kind == TOKEN_TILDE && classifier->group.contents == MEMBERS) {
        take(classifier, AT_DECLARATION);
    } else if (token->kind == TOKEN_OPEN_BRACKET && opens_unit_attributes(token)) {
        open_group(classifier, TOKEN_OPEN_UNIT_ATTRIBUTES, EXPRESSIONS, AT_DECLARATION);
    } else if (token->kind == TOKEN_OPEN_BRACKET && after_match(classifier, token)->kind != TOKEN_END_OF_ENTRY) {
        open_group(classifier, TOKEN_OPEN_ATTRIBUTES, EXPRESSIONS, AT_DECLARATION);
    } else {
        step_at_operand(classifier);
    }
}

void classifier_run(Arena *scratch, Token *tokens, int count) {
    bool has_members = tokens->kind == TOKEN_GOAL_MEMBERS;
    Classifier classifier = {.scratch = scratch,
                             .tokens = tokens,
                             .next = tokens + 1,
                             .group = {has_members ? MEMBERS : STATEMENTS, .is_async = !has_members}};
    while (classifier.next < tokens + count) {
        switch (classifier.place) {
        case AT_DECLARATION: step_at_declaration(&classifier); break;
        case AT_OPERAND: step_at_operand(&classifier); break;
        case AT_PATTERN: step_at_pattern(&classifier); break;
        case AFTER_OPERAND:
        case AFTER_DECLARED_NAME:
        case AFTER_CREATED_TYPE:
        case AFTER_PATTERN_HEAD: step_after_operand(&classifier); break;
        }
    }
}
