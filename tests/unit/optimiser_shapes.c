// What the optimiser leaves of small methods, read from their listings. The golden cases check that they still work.
#include "compiler/binding/binding.h"
#include "compiler/compilation.h"
#include "compiler/loading/runtime.h"

#include <criterion/criterion.h>

// Lists the method `Test` of a class that has these members. The caller frees the text.
static char *list(OptimisePolicy policy, const char *members) {
    Compilation *compilation = compilation_create();
    const char *text = arena_format(&compilation->arena, "class C { static void Main() { } %s }", members);
    bool is_valid = compilation_check(compilation, source_add(&compilation->sources, "test.cs", text, strlen(text)));
    diagnostics_print(&compilation->diagnostics, &compilation->sources, stderr);
    cr_assert(is_valid);

    char *listing = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&listing, &size);
    Runtime *runtime = runtime_create(compilation->symbols, &(VmOptions){0}, policy);
    Member *method = type_member(compilation->declarations.types.items[0]->type, "Test", -1);
    cr_assert(runtime_list_method(runtime, method, LISTING_LINEAR, stream));
    fclose(stream);
    runtime_destroy(runtime);
    compilation_destroy(compilation);
    return listing;
}

static void expect_count(const char *listing, const char *word, int expected) {
    int count = 0;
    for (const char *found = strstr(listing, word); found; found = strstr(found + 1, word)) count++;
    cr_expect_eq(count, expected, "'%s' is there %d times, and not %d:\n%s", word, count, expected, listing);
}

Test(optimiser, foreach_over_a_list_needs_no_enumerator_and_no_handler) {
    char *listing =
        list(OPTIMISE_ALWAYS,
             "static int Test(List<int> list) { int sum = 0; foreach (int x in list) sum += x; return sum; }");
    expect_count(listing, "Enumerator", 0);
    expect_count(listing, "region", 0);
    expect_count(listing, "LOAD_ELEMENT", 1);
    free(listing);
}

Test(optimiser, struct_arithmetic_runs_on_scalars) {
    char *listing = list(OPTIMISE_ALWAYS, "record struct V(double X, double Y) {"
                                          "    public static V operator +(V a, V b) => new(a.X + b.X, a.Y + b.Y); }"
                                          "static double Test(double a, double b) => (new V(a, b) + new V(b, 1)).Y;");
    expect_count(listing, "\n    ", 2);
    expect_count(listing, "ADD.f64 r2, 1", 1);
    free(listing);
}

Test(optimiser, an_unused_object_is_still_allocated) {
    char *listing = list(OPTIMISE_ALWAYS, "static void Test() { var unused = new C(); object boxed = 1; }");
    expect_count(listing, "NEW", 2);
    free(listing);
}

Test(optimiser, only_a_store_that_follows_a_possible_collection_needs_the_barrier) {
    char *listing =
        list(OPTIMISE_ALWAYS, "object first, second;"
                              "static C Test(object given) => new C { first = given, second = new object() };");
    expect_count(listing, "STORE", 2);
    expect_count(listing, "barrier", 1);
    free(listing);
}

Test(optimiser, a_call_on_an_exactly_known_type_is_inlined_unless_that_is_forbidden) {
    char *listing =
        list(OPTIMISE_ALWAYS, "public override int GetHashCode() => 7;"
                              "[System.Runtime.CompilerServices.MethodImpl("
                              "    System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]"
                              "static int Kept(int x) => x;"
                              "static int Test() { object made = new C(); return Kept(made.GetHashCode()); }");
    expect_count(listing, "CALL", 1);
    expect_count(listing, "CALL C.Kept(int) 7", 1);
    free(listing);
}

Test(optimiser, a_loop_ends_in_its_test) {
    char *listing =
        list(OPTIMISE_ALWAYS, "static void Test(int[] a, int n) { for (int i = 0; i < n; i++) a[i] = n * n; }");
    expect_count(listing, "BRANCH", 2);
    expect_count(listing, "JUMP", 0);
    cr_expect_lt(strstr(listing, "MULTIPLY"), strstr(listing, "BRANCH"));
    free(listing);
}

Test(optimiser, a_branch_that_types_rule_out_is_not_built_even_with_the_optimiser_off) {
    char *listing = list(OPTIMISE_NEVER, "static void Test() {"
                                         "    if (typeof(int) == typeof(long)) for (;;) Console.WriteLine(); }");
    expect_count(listing, "CALL", 0);
    expect_count(listing, "BRANCH", 0);
    free(listing);
}

// This also finds any `extern` method that has neither a native nor an intrinsic.
Test(optimiser, every_library_method_that_is_not_generic_becomes_bytecode) {
    Compilation *compilation = compilation_create();
    Declarations library = symbols_declare_library(compilation->symbols);
    Runtime *runtime = runtime_create(compilation->symbols, &(VmOptions){0}, OPTIMISE_ALWAYS);
    int count = 0;
    VECTOR_EACH (definition, library.types) {
        MemberList members = type_members(definition->type);
        VECTOR_EACH (member, members) {
            if (member->kind != MEMBER_METHOD || member->arguments.count) continue;
            bool is_native = member_has(member, MODIFIER_EXTERN) && member->role != ROLE_CONSTRUCTOR;
            if (!is_native && !binding_has_body(member)) continue;
            cr_expect(runtime_list_method(runtime, member, LISTING_BYTECODE, NULL), "%s", member_display(member));
            count++;
        }
    }
    cr_assert_gt(count, library.types.count);
    runtime_destroy(runtime);
    compilation_destroy(compilation);
}

Test(optimiser, endless_recursion_over_types_is_refused) {
    static const char text[] = "F(1); static void F<T>(T x) { F<T[]>(null); F(x); }";
    Compilation *compilation = compilation_create();
    cr_assert(compilation_check(compilation, source_add(&compilation->sources, "test.cs", text, strlen(text))));
    Runtime *runtime = runtime_create(compilation->symbols, &(VmOptions){0}, OPTIMISE_WHEN_HOT);
    cr_expect_eq(vm_run(runtime_vm(runtime), runtime_entry(runtime, compilation->declarations.entry)), VM_REFUSED);
    runtime_destroy(runtime);
    compilation_destroy(compilation);
}
