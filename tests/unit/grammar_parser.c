// The parser's trees are compared in a short form: `KIND(children)`, with names and operators in place of kinds.
#include "grammar/parser.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>

typedef struct {
    Arena arena;
    NameTable names;
    SourceSet sources;
    Diagnostics diagnostics;
    Parser parser;
    const Syntax *tree;
} Parse;

static const char *const kind_names[] = {
    "",
#define SYNTAX(kind, ...) #kind,
#include "grammar/syntax.def"
#undef SYNTAX
};

static void parse(Parse *run, ParseGoal goal, const char *text) {
    *run = (Parse){.names.arena = &run->arena, .sources.arena = &run->arena, .diagnostics.arena = &run->arena};
    run->parser = (Parser){.arena = &run->arena, .names = &run->names, .diagnostics = &run->diagnostics};
    const Source *source = source_add(&run->sources, "test.cs", text, strlen(text));
    run->tree = parser_parse(&run->parser, goal, source);
}

static const char *shape(Parse *run, const Syntax *node) {
    if (node->kind == SYNTAX_LITERAL) return source_text(&run->sources, node->span);
    const char *inside = "";
    VECTOR_EACH (child, syntax_children(node))
        if (child) inside = arena_format(&run->arena, "%s%s%s", inside, *inside ? " " : "", shape(run, child));
    if (node->kind == SYNTAX_LIST || node->kind == SYNTAX_ARGUMENT) return inside;
    const char *head = node->name ?: node->token ? token_text(node->token) : kind_names[node->kind];
    return arena_format(&run->arena, *inside ? "%s(%s)" : "%s", head, inside);
}

static const Syntax *parse_expression(Parse *run, const char *text) {
    parse(run, PARSE_ENTRY, text);
    cr_assert(run->tree, "%s: %s", text, run->diagnostics.errors.items[0].message);
    const Syntax *statement = syntax_at(run->tree->as.unit.members, 0);
    return statement->kind == SYNTAX_EXPRESSION_STATEMENT ? statement->as.expression_statement.expression : statement;
}

static void expect_shape(const char *text, const char *expected) {
    Parse run;
    const char *actual = shape(&run, parse_expression(&run, text));
    cr_expect_str_eq(actual, expected, "%s is %s", text, actual);
    arena_free(&run.arena);
}

static void expect_text(const char *text, const uint16_t *expected) {
    Parse run;
    Text actual = parse_expression(&run, text)->literal.text;
    int length = 0;
    while (expected[length]) length++;
    cr_expect(actual.length == length && memcmp(actual.units, expected, length * sizeof *expected) == 0, "%s", text);
    arena_free(&run.arena);
}

static void expect_kind(const char *text, LiteralKind kind) {
    Parse run;
    cr_expect_eq(parse_expression(&run, text)->literal.kind, kind, "%s", text);
    arena_free(&run.arena);
}

static void expect_error(const char *text, DiagnosticKind kind, int line) {
    Parse run;
    parse(&run, PARSE_UNIT, text);
    cr_assert(!run.tree && run.diagnostics.errors.count == 1, "%.200s has %d errors", text,
              run.diagnostics.errors.count);
    Diagnostic error = run.diagnostics.errors.items[0];
    cr_expect(error.kind == kind && source_position(&run.sources, error.span.start).line == line, "%.200s: %s", text,
              error.message);
    arena_free(&run.arena);
}

static bool asks_for_more(const char *text) {
    Parse run;
    parse(&run, PARSE_ENTRY, text);
    arena_free(&run.arena);
    return run.parser.ended_early;
}

Test(parser, operators_bind_as_in_csharp) {
    expect_shape("a - b - c * d", "-(-(a b) *(c d))");
    expect_shape("a ?\? b ?\? c || d", "?\?(a ?\?(b ||(c d)))");
    expect_shape("a = b += c", "=(a +(b c))");
    expect_shape("-a..^b", "RANGE(-(a) ^(b))");
    expect_shape("a is b + c == d", "==(IS(a +(b c)) d)");
    expect_shape("a is not b and c or d", "IS(a OR_PATTERN(AND_PATTERN(NOT_PATTERN(b) c) d))");
    expect_shape("a?.b.c?[d]", "CONDITIONAL_ACCESS(a CONDITIONAL_ACCESS(c(b(RECEIVER)) ELEMENT(RECEIVER d)))");
}

Test(classifier, tells_type_arguments_from_comparisons) {
    expect_shape("F(a < b, c > d)", "INVOCATION(F <(a b) >(c d))");
    expect_shape("F(a < b, c > (d))", "INVOCATION(F INVOCATION(a(b c) d))");
    expect_shape("x = a < b >> c", "=(x <(a >>(b c)))");
    expect_shape("A<B<C>> d;", "LOCALS(A(B(C)) d)");
    expect_shape("a >>>= b", ">>>(a b)");
    expect_shape("x = new[] { a < b, c > d }", "=(x NEW_ARRAY(INITIALIZER(<(a b) >(c d))))");
}

Test(classifier, tells_casts_from_parentheses) {
    expect_shape("(A)(b)", "CAST(A PARENTHESIZED(b))");
    expect_shape("(a) - b", "-(PARENTHESIZED(a) b)");
    expect_shape("(int)-b", "CAST(int -(b))");
    expect_shape("(a)[1]", "ELEMENT(PARENTHESIZED(a) 1)");
    expect_shape("(A<B>)[1]", "CAST(A(B) COLLECTION(1))");
    expect_shape("(a) with { }", "WITH(PARENTHESIZED(a) INITIALIZER)");
}

Test(classifier, gives_each_colon_to_the_right_question_mark) {
    expect_shape("c ? a?[0] : b", "CONDITIONAL(c CONDITIONAL_ACCESS(a ELEMENT(RECEIVER 0)) b)");
    expect_shape("c ? [1] : b", "CONDITIONAL(c COLLECTION(1) b)");
    expect_shape("A? a = c ? [] : b;", "LOCALS(NULLABLE_TYPE(A) a(CONDITIONAL(c COLLECTION b)))");
    expect_shape("c ? new int?(1) : b", "CONDITIONAL(c NEW(NULLABLE_TYPE(int) 1) b)");
    expect_shape("a is int ? b : c", "CONDITIONAL(IS(a int) b c)");
    expect_shape("a as int? ?\? b", "?\?(AS(a NULLABLE_TYPE(int)) b)");
}

Test(classifier, tells_arms_from_lambdas) {
    expect_shape("a switch { B => c => d }", "SWITCH_EXPRESSION(a CASE(B LAMBDA(c d)))");
    expect_shape("a switch { _ when (b) => c }", "SWITCH_EXPRESSION(a CASE(_ PARENTHESIZED(b) c))");
    expect_shape("f = int (x) => x", "=(f LAMBDA(int x x))");
}

Test(classifier, contextual_keywords_are_names_elsewhere) {
    expect_shape("from = (int)select", "=(from CAST(int select))");
    expect_shape("from a in b where (c) select d", "QUERY(a(b) QUERY_WHERE(PARENTHESIZED(c)) QUERY_SELECT(d))");
    expect_shape("async(var, when)", "INVOCATION(async var when)");
    expect_shape("class A { int F() => await(1); }", "A(F(int  INVOCATION(await 1)))");
}

Test(lexer, identifiers_may_be_escaped) {
    expect_shape("größe + \\u0061b + @class + ifé", "+(+(+(größe ab) class) ifé)");
}

Test(lexer, directives_choose_the_text) {
    expect_shape("#!/bin/cslite\n#define A\n#if B\n'\n#elif A && !(B == true)\nyes\n#else\nno\n#endif", "yes");
}

Test(lexer, strings_are_decoded) {
    expect_text("\"\\e\\x41\\u00e9\\U0001F600\\\\\"", u"\033Aé😀\\");
    expect_text("@\"a\"\"\\\n\"", u"a\"\\\n");
    expect_text("\"\"\"a\"\"b\"\"\"", u"a\"\"b");
    expect_text("\"\"\"\r\n  a\r\n\r\n   b\r\n  \"\"\"", u"a\r\n\r\n b");
}

Test(lexer, holes_are_parsed) {
    expect_shape("$\"a{b,5:F2}{{{(c ? d : e)}\"",
                 "INTERPOLATED(a HOLE(b 5 :F2) {{ HOLE(PARENTHESIZED(CONDITIONAL(c d e))))");
    expect_shape("$$\"\"\"{{{a}}}\"\"\"", "INTERPOLATED({ HOLE(a) })");
}

Test(lexer, a_number_has_the_first_type_that_fits) {
    expect_kind("2_147_483_647", LITERAL_INT);
    expect_kind("0x80000000", LITERAL_UINT);
    expect_kind("4294967296", LITERAL_LONG);
    expect_kind("4294967296u", LITERAL_ULONG);
    expect_kind("1e3", LITERAL_DOUBLE);
    expect_kind("1f", LITERAL_FLOAT);
    expect_kind("79228162514264337593543950335m", LITERAL_DECIMAL);
}

Test(lexer, faulty_tokens_are_reported_once) {
    expect_error("var s = \"a;\nF();", ERROR_LINE_ENDS_IN_LITERAL, 1);
    expect_error("var s = $\"{a\";\nF();", ERROR_UNTERMINATED_HOLE, 1);
    expect_error("var s = \"\\q\";", ERROR_UNKNOWN_ESCAPE, 1);
    expect_error("var s = \"\"\"\n  a\n b\n  \"\"\";", ERROR_RAW_INDENTATION, 3);
    expect_error("var n = 18446744073709551616;", ERROR_INTEGER_TOO_LARGE, 1);
    expect_error("var n = 79228162514264337593543950336m;", ERROR_REAL_TOO_LARGE, 1);
    expect_error("#if A\n", ERROR_ENDIF_MISSING, 2);
    expect_error("#line 40\n\n#error stop", ERROR_ERROR_DIRECTIVE, 41);
}

Test(parser, slips_are_reported_where_they_are_made) {
    expect_error("F()\nG();", ERROR_SEMICOLON_EXPECTED, 1);
    expect_error("class A { int x\n int y; }", ERROR_SEMICOLON_EXPECTED, 1);
    expect_error("F(a b);", ERROR_TOKEN_EXPECTED, 1);
    expect_error("var x = (1 + 2;", ERROR_CLOSE_PARENTHESIS_EXPECTED, 1);
    expect_error("class A { void F() {\n G();\n public void G() { } }", ERROR_CLOSE_BRACE_EXPECTED, 2);
    expect_error("if (a) b = ; else c();", ERROR_INVALID_TERM, 1);
    expect_error("var s = $\"{a ? b : c}\";", ERROR_CONDITIONAL_IN_HOLE, 1);
    expect_error("class A { }\nF();", ERROR_STATEMENT_AFTER_TYPE, 2);
}

Test(parser, what_is_outside_the_subset_is_named) {
    expect_error("unsafe { int* p = &x; }", ERROR_NOT_SUPPORTED, 1);
    expect_error("var t = typeof(void*);", ERROR_NOT_SUPPORTED, 1);
    expect_error("extern alias A;", ERROR_NOT_SUPPORTED, 1);
    expect_error("F(__arglist(1));", ERROR_NOT_SUPPORTED, 1);
    expect_error("static class A { extension(int x) { } }", ERROR_NOT_SUPPORTED, 1);
    expect_error("class A { public void operator +=(int x) { } }", ERROR_NOT_SUPPORTED, 1);
    expect_error("#:package Json@1", ERROR_NOT_SUPPORTED, 1);
}

// Each line of the file is a unit.
Test(parser, ambiguous_constructs_parse_side_by_side) {
    Arena arena = {0};
    char *lines = (char *)file_contents(&arena, "tests/unit/grammar_ambiguities.txt", NULL);
    cr_assert(lines);
    for (const char *line; (line = strsep(&lines, "\n"));) {
        Parse run;
        parse(&run, PARSE_UNIT, line);
        cr_expect(run.tree, "%s", line);
        arena_free(&run.arena);
    }
    arena_free(&arena);
}

Test(parser, independent_errors_are_all_reported) {
    Parse run;
    parse(&run, PARSE_UNIT, "a = ;\nclass A { int; void F() { b = 1 +; c(); d = ; } int P { get => ; } }");
    cr_assert_eq(run.diagnostics.errors.count, 5);
    arena_free(&run.arena);
}

Test(parser, an_unfinished_entry_asks_for_more) {
    cr_expect(asks_for_more("void F() {") && asks_for_more("if (a)") && asks_for_more("1 +") && asks_for_more("@\"a"));
    cr_expect(!asks_for_more("int a = 1") && !asks_for_more("1 + ;") && !asks_for_more("\"a"));
}

static const char *repeated(Arena *arena, const char *start, const char *part, int count, const char *end) {
    char *text = arena_allocate(arena, strlen(start) + count * strlen(part) + strlen(end) + 1),
         *next = stpcpy(text, start);
    while (count--) next = stpcpy(next, part);
    stpcpy(next, end);
    return text;
}

Test(parser, long_chains_parse_and_deeper_ones_are_refused) {
    Parse run;
    Arena arena = {0};
    cr_expect_eq(parse_expression(&run, repeated(&arena, "if (a) { }", " else if (a) { }", 9000, ""))->kind, SYNTAX_IF);
    expect_error(repeated(&arena, "a = 1", " + 1", SYNTAX_DEPTH_LIMIT, ";"), ERROR_NESTED_TOO_DEEPLY, 1);
    expect_error(repeated(&arena, "a = ", "(", 200000, ""), ERROR_NESTED_TOO_DEEPLY, 1);
    expect_error(repeated(&arena, "a = ", "$\"{", 200000, ""), ERROR_NESTED_TOO_DEEPLY, 1);
    arena_free(&run.arena);
    arena_free(&arena);
}
