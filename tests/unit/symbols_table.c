#include "compiler/symbols/symbols.h"
#include "grammar/parser.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>

typedef struct {
    Arena arena;
    NameTable names;
    SourceSet sources;
    Diagnostics diagnostics;
    Symbols *symbols;
    Declarations declarations;
} Table;

static void create(Table *table) {
    Arena *arena = &table->arena;
    *table = (Table){.names.arena = arena, .sources.arena = arena, .diagnostics.arena = arena};
    table->symbols = symbols_create(arena, &table->names, &table->sources, &table->diagnostics);
}

static void add_script(Table *table, const char *text) {
    Parser parser = {.arena = &table->arena, .names = &table->names, .diagnostics = &table->diagnostics};
    const Source *source = source_add(&table->sources, "test.cs", text, strlen(text));
    const Syntax *unit = parser_parse(&parser, PARSE_UNIT, source);
    cr_assert_not_null(unit);
    table->declarations = symbols_declare(table->symbols, (UnitList){&unit, 1, 0});
}

static void declare(Table *table, const char *types) {
    create(table);
    add_script(table, arena_format(&table->arena, "; %s", types));
}

static const char *printed(Table *table, Diagnostics diagnostics) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    diagnostics_print(&diagnostics, &table->sources, stream);
    fclose(stream);
    const char *copy = arena_copy(&table->arena, text, size + 1);
    free(text);
    return copy;
}

// The type of a field of the class `Probe`, which is how a test writes a type.
static Type *probe(Table *table, const char *field) {
    cr_assert_eq(table->diagnostics.errors.count, 0, "%s", printed(table, table->diagnostics));
    VECTOR_EACH (definition, table->declarations.types)
        if (name_is(definition->name, "Probe")) return type_member(definition->type, field, 0)->type;
    return NULL;
}

static const char *dispatched(Table *table, const char *type, const char *declarer, const char *method) {
    return member_display(member_dispatch(probe(table, type), type_member(probe(table, declarer), method, -1)));
}

// In these files, a line that C# rejects ends with a comment that lists the errors.
static void expect_marked_errors(const char *path) {
    Table table;
    create(&table);
    char *text = (char *)file_contents(&table.arena, path, NULL);
    add_script(&table, arena_copy(&table.arena, text, strlen(text) + 1));
    Map found = {0};
    VECTOR_EACH (error, table.diagnostics.errors) {
        const char *message = printed(&table, (Diagnostics){.arena = &table.arena, .errors = {&error, 1, 0}});
        void *line = (void *)(intptr_t)source_position(&table.sources, error.span.start).line;
        const char *code = strstr(message, "error CS") + strlen("error "), *codes = map_get(&found, line, NULL) ?: "";
        code = arena_format(&table.arena, " %.*s", (int)strcspn(code, ":"), code);
        if (strstr(codes, code)) continue;
        bool is_first = strcmp(code, codes) < 0;
        map_put(&table.arena, &found, line, NULL,
                arena_format(&table.arena, "%s%s", is_first ? code : codes, is_first ? codes : code));
    }
    for (intptr_t number = 1; text; number++) {
        const char *line = strsep(&text, "\n"), *mark = strstr(line, "// CS");
        const char *actual = map_get(&found, (void *)number, NULL) ?: "";
        cr_expect_str_eq(actual, mark ? mark + strlen("//") : "", "%s:%d gave%s", path, (int)number,
                         *actual ? actual : " nothing");
    }
    arena_free(&table.arena);
}

Test(symbols, each_rule_gives_the_error_that_csharp_does) {
    expect_marked_errors("tests/unit/declarations/rules.cs-lite");
}
Test(symbols, rules_hold_at_their_edges) { expect_marked_errors("tests/unit/declarations/edges.cs-lite"); }
Test(symbols, using_directives_are_checked) { expect_marked_errors("tests/unit/declarations/usings.cs-lite"); }

Test(symbols, types_are_interned_and_tuple_names_do_not_make_a_new_one) {
    Table table;
    declare(&table, "class Probe { List<(int A, string B)[]> named, again; List<(int, string)[]> plain; }");
    cr_assert_eq(probe(&table, "named"), probe(&table, "again"));
    cr_assert_neq(probe(&table, "named"), probe(&table, "plain"));
    cr_assert_eq(probe(&table, "named")->canonical, probe(&table, "plain"));
    cr_assert_str_eq(type_display(probe(&table, "named")), "List<(int A, string B)[]>");
    arena_free(&table.arena);
}

Test(symbols, a_long_tuple_nests_and_flattens_again) {
    Table table;
    declare(&table, "class Probe { (int, int, int, int, int, int, int, long, char Last) nine; }");
    cr_assert_eq(probe(&table, "nine")->arguments.count, 8);
    cr_assert_str_eq(type_display(probe(&table, "nine")), "(int, int, int, int, int, int, int, long, char Last)");
    arena_free(&table.arena);
}

Test(symbols, an_inherited_nested_type_takes_its_outer_arguments_from_the_base) {
    Table table;
    declare(&table, "class Base<A> { public class Inner<B> { } } class Probe : Base<int[][,]> { Inner<char> inner; }");
    cr_assert_str_eq(type_display(probe(&table, "inner")), "Base<int[][,]>.Inner<char>");
    arena_free(&table.arena);
}

Test(symbols, variance_holds_only_between_reference_types) {
    Table table;
    declare(&table,
            "class Probe { IEnumerable<object> objects; List<string> strings; int[] numbers; Action<object> any;"
            "Action<string> some; }");
    cr_assert(type_is_subtype(probe(&table, "strings"), probe(&table, "objects")));
    cr_assert_not(type_is_subtype(probe(&table, "numbers"), probe(&table, "objects")));
    cr_assert(type_is_subtype(probe(&table, "any"), probe(&table, "some")));
    cr_assert_not(type_is_subtype(probe(&table, "some"), probe(&table, "any")));
    arena_free(&table.arena);
}

Test(symbols, interfaces_are_mapped_between_definitions) {
    Table table;
    declare(&table, "interface I<T> { void M(T value); }"
                    "class A<T> : I<T> { public void M(int other) { } public virtual void M(T value) { } }"
                    "class B<T> : A<T> { public override void M(T value) { } }"
                    "class Hides : B<char> { public new void M(char value) { } }"
                    "class Again : B<char>, I<char> { public new void M(char value) { } }"
                    "class Probe { I<int> number; I<char> letter; B<int> b; Hides hides; Again again; }");
    cr_assert_str_eq(dispatched(&table, "b", "number", "M"), "B<int>.M(int)");
    cr_assert_str_eq(dispatched(&table, "hides", "letter", "M"), "B<char>.M(char)");
    cr_assert_str_eq(dispatched(&table, "again", "letter", "M"), "Again.M(char)");
    arena_free(&table.arena);
}

Test(symbols, the_most_specific_default_wins) {
    Table table;
    declare(&table, "interface I { void M() { } } interface J : I { void I.M() { } } interface K : J { void I.M() { } }"
                    "class C : J, K { } class Probe { I i; C c; }");
    cr_assert_str_eq(dispatched(&table, "c", "i", "M"), "K.I.M()");
    arena_free(&table.arena);
}

Test(symbols, only_parameters_that_members_use_are_captured) {
    Table table;
    declare(&table, "class C(int used, int initial, int shadowed, int named, int outer) { int field = initial;"
                    "int F(int shadowed) => used + shadowed + nameof(named).Length;"
                    "int G(Func<int, int> f) => G(outer => outer) + outer; } class Probe { C c; }");
    MemberList fields = type_fields(probe(&table, "c"));
    cr_assert_eq(fields.count, 3);
    cr_assert_str_eq(fields.items[0]->name, "<used>P");
    cr_assert_str_eq(fields.items[1]->name, "<outer>P");
    arena_free(&table.arena);
}

Test(symbols, a_script_shadows_the_library_only_for_itself) {
    Table table;
    declare(&table, "namespace System { class Index { } } class Probe { System.Index index; Range range; }");
    cr_assert_not(probe(&table, "index")->definition->is_library);
    cr_assert(type_is(type_member(probe(&table, "range"), "Start", 0)->type, KNOWN_INDEX));
    arena_free(&table.arena);
}

Test(symbols, a_later_round_shadows_an_earlier_one) {
    Table table;
    declare(&table, "class C { } class Kept { } class Probe { C c; Kept kept; }");
    Type *first = probe(&table, "c"), *kept = probe(&table, "kept");
    add_script(&table, "; struct C { } class Probe { C c; Kept kept; }");
    cr_assert_neq(probe(&table, "c"), first);
    cr_assert_eq(probe(&table, "kept"), kept);
    arena_free(&table.arena);
}

Test(symbols, naming_a_library_type_parses_nothing) {
    Table table;
    create(&table);
    for (KnownType known = KNOWN_NONE + 1; known < KNOWN_COUNT; known++)
        cr_assert_eq(type_known(table.symbols, known)->known, known);
    cr_assert_eq(table.sources.files.count, 0);
    arena_free(&table.arena);
}

static void expect_message(const char *types, const char *message) {
    Table table;
    declare(&table, types);
    const char *text = printed(&table, table.diagnostics);
    cr_expect_not_null(strstr(text, message), "%s", text);
    arena_free(&table.arena);
}

Test(symbols, an_unknown_type_is_explained) {
    expect_message("class C { StringBuilder b; }", "help: add 'using System.Text;'");
    expect_message("class C { Dictonary<int, int> d; }", "help: did you mean 'Dictionary'?");
    expect_message("class C { strng s; }", "help: did you mean 'string'?");
    expect_message("class A { public class Node { } } class C { Node n; }", "help: did you mean 'A.Node'?");
    expect_message("class C { dynamic d; }", "'dynamic' is not supported");
    expect_message("class C { System.Net.Http.HttpClient c; }", "'System.Net' is not supported");
    expect_message("class C { Process p; }", "'System.Diagnostics.Process' is not supported");
}

Test(symbols, endless_ancestry_is_refused) {
    Arena arena = {0};
    const char *classes = "class C0 { }", *interfaces = "interface I0 { }";
    for (int i = 1; i <= 502; i++) {
        classes = arena_format(&arena, "%s class C%d : C%d { }", classes, i, i - 1);
        interfaces = arena_format(&arena, "%s interface I%d : I%d { }", interfaces, i, i - 1);
    }
    expect_message(classes, "more than 500 base classes");
    expect_message(interfaces, "more than 500 interfaces");
    arena_free(&arena);
}

Test(symbols, the_library_breaks_no_rule_of_declarations) {
    Table table;
    create(&table);
    cr_assert_gt(symbols_declare_library(table.symbols).types.count, KNOWN_COUNT);
    cr_assert_eq(table.diagnostics.errors.count, 0, "%s", printed(&table, table.diagnostics));
    arena_free(&table.arena);
}
