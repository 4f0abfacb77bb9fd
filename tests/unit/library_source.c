// A script compiles only the library methods that it calls, so this is where all the others are checked.
#include "compiler/binding/binding.h"
#include "compiler/compilation.h"
#include "compiler/lowering/lowering.h"

#include <criterion/criterion.h>

Test(library, every_method_compiles) {
    Compilation *compilation = compilation_create();
    Declarations library = symbols_declare_library(compilation->symbols);
    compilation_check_bodies(compilation, library);
    diagnostics_print(&compilation->diagnostics, &compilation->sources, stderr);
    cr_assert_eq(compilation->diagnostics.errors.count, 0);

    int lowered_count = 0;
    VECTOR_EACH (definition, library.types) {
        MemberList members = type_members(definition->type);
        VECTOR_EACH (member, members) {
            if (!binding_has_body(member)) continue;
            cr_assert_not_null(lowering_code_of(member), "%s", member_display(member));
            lowered_count++;
        }
    }
    cr_assert_gt(lowered_count, library.types.count);
    compilation_destroy(compilation);
}
