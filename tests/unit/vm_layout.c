// Field layout. The figures for clr-x64 were measured on .NET 10.
#include "vm/layout.h"

#include <criterion/criterion.h>

#define PRIMITIVE(size)                                                                                                \
    { LAYOUT_PRIMITIVE, size, size, false, 0 }
#define REFERENCE(size)                                                                                                \
    { LAYOUT_REFERENCE, size, size, true, 0 }
#define STRUCT(size, alignment)                                                                                        \
    { LAYOUT_STRUCT, size, alignment, false, 0 }

#define LAY_OUT(target, list, ...)                                                                                     \
    layout_fields(&(target), &(LayoutRequest){.fields = (list), .field_count = COUNT_OF(list), __VA_ARGS__})

static void expect_offsets(const LayoutField *fields, const uint32_t *offsets, int count) {
    for (int i = 0; i < count; i++)
        cr_expect_eq(fields[i].offset, offsets[i], "field %d is at %u, not %u", i, fields[i].offset, offsets[i]);
}
#define EXPECT_OFFSETS(fields, ...) expect_offsets(fields, (uint32_t[]){__VA_ARGS__}, COUNT_OF(fields))

Test(layout, a_class_goes_by_size_with_references_first_and_structs_last) {
    LayoutField fields[] = {STRUCT(4, 4), PRIMITIVE(1), PRIMITIVE(4), PRIMITIVE(8), REFERENCE(8), PRIMITIVE(2)};
    Layout layout = LAY_OUT(layout_clr_x64, fields, .start = 8);
    EXPECT_OFFSETS(fields, 32, 30, 24, 16, 8, 28);
    cr_expect_eq(layout_object_size(&layout_clr_x64, layout.end), 48);
}

Test(layout, small_fields_fill_the_gap_after_a_base_class) {
    LayoutField fields[] = {PRIMITIVE(8), PRIMITIVE(4), PRIMITIVE(1), PRIMITIVE(2)};
    LAY_OUT(layout_clr_x64, fields, .start = 9);
    EXPECT_OFFSETS(fields, 16, 12, 9, 10);
}

Test(layout, a_sequential_struct_keeps_its_order_and_obeys_pack) {
    LayoutField fields[] = {PRIMITIVE(1), PRIMITIVE(8), PRIMITIVE(2)};
    cr_expect_eq(LAY_OUT(layout_clr_x64, fields, .is_struct = true, .is_sequential = true).size, 24);
    EXPECT_OFFSETS(fields, 0, 8, 16);
    cr_expect_eq(LAY_OUT(layout_clr_x64, fields, .is_struct = true, .is_sequential = true, .pack = 2).size, 12);
    EXPECT_OFFSETS(fields, 0, 2, 10);
}

Test(layout, a_reference_overrules_sequential_and_pack) {
    LayoutField fields[] = {PRIMITIVE(1), REFERENCE(8)};
    cr_expect_eq(LAY_OUT(layout_clr_x64, fields, .is_struct = true, .is_sequential = true, .pack = 1).size, 16);
    EXPECT_OFFSETS(fields, 8, 0);
}

Test(layout, a_reordered_struct_grows_to_a_power_of_two_or_to_whole_words) {
    LayoutField three_bytes[] = {PRIMITIVE(1), PRIMITIVE(1), PRIMITIVE(1)};
    LayoutField three_ints[] = {PRIMITIVE(4), PRIMITIVE(4), PRIMITIVE(4)};
    LayoutField three_structs[] = {STRUCT(4, 4), STRUCT(4, 4), STRUCT(4, 4)};
    cr_expect_eq(LAY_OUT(layout_clr_x64, three_bytes, .is_struct = true).size, 4);
    cr_expect_eq(LAY_OUT(layout_clr_x64, three_ints, .is_struct = true).size, 16);
    cr_expect_eq(LAY_OUT(layout_clr_x64, three_structs, .is_struct = true).size, 12);
}

Test(layout, an_empty_struct_takes_a_byte) {
    cr_expect_eq(layout_fields(&layout_clr_x64, &(LayoutRequest){.is_struct = true, .is_sequential = true}).size, 1);
}

Test(layout, each_target_sizes_a_chain_of_classes_with_one_int_each) {
    const struct {
        const LayoutTarget *target;
        uint64_t sizes[3];
    } models[] = {{&layout_clr_x64, {24, 24, 32}}, {&layout_clr_x86, {12, 16, 20}}, {&layout_objc, {16, 16, 32}}};
    for (int model = 0; model < COUNT_OF(models); model++) {
        const LayoutTarget *target = models[model].target;
        uint64_t end = target->pointer_size;
        for (int depth = 0; depth < 3; depth++) {
            LayoutField fields[] = {PRIMITIVE(4)};
            end = LAY_OUT(*target, fields, .start = (uint32_t)end).end;
            cr_expect_eq(layout_object_size(target, end), models[model].sizes[depth], "%s, depth %d", target->name,
                         depth);
        }
    }
}

Test(layout, objective_c_never_reorders) {
    LayoutField fields[] = {PRIMITIVE(1), REFERENCE(8), PRIMITIVE(1)};
    LAY_OUT(layout_objc, fields, .start = 8);
    EXPECT_OFFSETS(fields, 8, 16, 24);
}
