#include "vm/layout.h"

const LayoutTarget layout_clr_x64 = {
    .name = "clr-x64", .pointer_size = 8, .header_size = 8, .minimum_size = 24, .granule = 8, .reorders_fields = true};
const LayoutTarget layout_clr_x86 = {
    .name = "clr-x86", .pointer_size = 4, .header_size = 4, .minimum_size = 12, .granule = 4, .reorders_fields = true};
const LayoutTarget layout_objc = {.name = "objc", .pointer_size = 8, .minimum_size = 16, .granule = 16};

enum { LARGEST_PRIMITIVE = 8, UNPLACED = UINT32_MAX };

const LayoutTarget *layout_find_target(const char *name) {
    static const LayoutTarget *const targets[] = {&layout_clr_x64, &layout_clr_x86, &layout_objc};
    for (int i = 0; i < COUNT_OF(targets); i++)
        if (strcasecmp(name, targets[i]->name) == 0) return targets[i];
    return NULL;
}

static uint32_t smaller(uint32_t left, uint32_t right) { return left < right ? left : right; }

static void place(Layout *layout, LayoutField *field, uint32_t alignment) {
    uint64_t offset = align_up(layout->end, alignment);
    field->offset = (uint32_t)offset;
    layout->end = offset + field->size;
    if (alignment > layout->alignment) layout->alignment = alignment;
}

static void place_in_order(Layout *layout, const LayoutRequest *request) {
    for (int i = 0; i < request->field_count; i++) {
        LayoutField *field = &request->fields[i];
        place(layout, field, request->pack ? smaller(field->alignment, request->pack) : field->alignment);
    }
}

// The first declared of the largest unplaced primitives and references whose size is at most `limit`, or NULL.
static LayoutField *largest_unplaced(const LayoutRequest *request, uint32_t limit) {
    LayoutField *best = NULL;
    for (int i = 0; i < request->field_count; i++) {
        LayoutField *field = &request->fields[i];
        if (field->kind == LAYOUT_STRUCT || field->offset != UNPLACED || field->size > limit) continue;
        if (!best || field->size > best->size) best = field;
    }
    return best;
}

// Where the base class ends short of a word, small fields fill what aligning a larger one would waste.
static void fill_gap(Layout *layout, const LayoutTarget *target, const LayoutRequest *request) {
    while (layout->end % target->pointer_size) {
        uint32_t room = (uint32_t)(layout->end & -layout->end);
        const LayoutField *largest = largest_unplaced(request, LARGEST_PRIMITIVE);
        LayoutField *filler = largest_unplaced(request, room);
        if (!filler || largest->size <= room) return;
        place(layout, filler, filler->alignment);
    }
}

// A size of 0 stands for any.
static void place_group(Layout *layout, const LayoutTarget *target, const LayoutRequest *request, LayoutFieldKind kind,
                        uint32_t size) {
    for (int i = 0; i < request->field_count; i++) {
        LayoutField *field = &request->fields[i];
        if (field->kind == kind && field->offset == UNPLACED && (!size || field->size == size))
            place(layout, field, smaller(field->alignment, target->pointer_size));
    }
}

static void place_by_size(Layout *layout, const LayoutTarget *target, const LayoutRequest *request) {
    for (int i = 0; i < request->field_count; i++) request->fields[i].offset = UNPLACED;
    fill_gap(layout, target, request);
    for (uint32_t size = LARGEST_PRIMITIVE; size; size /= 2) {
        place_group(layout, target, request, LAYOUT_REFERENCE, size);
        place_group(layout, target, request, LAYOUT_PRIMITIVE, size);
    }
    place_group(layout, target, request, LAYOUT_STRUCT, 0);
}

static uint32_t reordered_struct_alignment(const Layout *layout, const LayoutTarget *target,
                                           const LayoutRequest *request) {
    if (layout->end <= target->pointer_size) {
        uint32_t power = 1;
        while (power < layout->end) power *= 2;
        return power;
    }
    for (int i = 0; i < request->field_count; i++)
        if (request->fields[i].kind != LAYOUT_STRUCT || layout->has_references) return target->pointer_size;
    return layout->alignment;
}

Layout layout_fields(const LayoutTarget *target, const LayoutRequest *request) {
    Layout layout = {.end = request->is_struct ? 0 : request->start, .alignment = 1};
    for (int i = 0; i < request->field_count; i++) layout.has_references |= request->fields[i].has_references;

    if (target->reorders_fields && (!request->is_sequential || layout.has_references)) {
        place_by_size(&layout, target, request);
        if (request->is_struct) layout.alignment = reordered_struct_alignment(&layout, target, request);
    } else {
        place_in_order(&layout, request);
    }
    layout.size = request->is_struct ? align_up(layout.end ? layout.end : 1, layout.alignment) : layout.end;
    if (request->inline_length) layout.size *= request->inline_length;
    if (request->is_struct && !layout.has_references && layout.size < request->minimum_size)
        layout.size = request->minimum_size;
    return layout;
}

uint64_t layout_object_size(const LayoutTarget *target, uint64_t end) {
    uint64_t size = align_up(target->header_size + end, target->granule);
    return size < target->minimum_size ? target->minimum_size : size;
}
