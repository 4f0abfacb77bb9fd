// Draws a type byte by byte, as one target or another would lay it out. Each line is one stretch of bytes, shown where
// it falls in its word:
//
//     offset  size
//         -8     4  · · · ·          padding
//         -4     4          ▒ ▒ ▒ ▒  header
//          0     8  ▒ ▒ ▒ ▒ ▒ ▒ ▒ ▒  method table
//          8     4  █ █ █ █          int Id
#include "vm/inspect/inspector.h"

enum { WORD_SIZE = 8, MOST_STRETCHES = 400 };

typedef enum { USE_FIELD, USE_RUNTIME, USE_PADDING, USE_COUNT } Use;

typedef struct {
    int64_t offset, size;
    Use use;
    const char *label;
} Stretch;

// A type's own fields on the target.
typedef struct {
    Layout layout;
    const LayoutField *fields;
} Shape;

typedef struct {
    Inspector *inspector;
    const LayoutTarget *target;
    Map shapes;
    VECTOR(Stretch) stretches;
    int64_t bytes[USE_COUNT];
} Drawing;

// ---- Laying out ----

static const Shape *shape_of(Drawing *drawing, const MethodTable *table);

static LayoutField describe_on_target(Drawing *drawing, const Field *field) {
    LayoutField described = field_describe(field);
    if (field->storage == STORAGE_STRUCT) {
        const Layout *layout = &shape_of(drawing, field->table)->layout;
        described.size = (uint32_t)layout->size;
        described.alignment = layout->alignment;
    } else if (described.kind == LAYOUT_REFERENCE || field->storage == STORAGE_NINT ||
               field->storage == STORAGE_NUINT) {
        described.size = described.alignment = drawing->target->pointer_size;
    }
    return described;
}

static const Shape *shape_of(Drawing *drawing, const MethodTable *table) {
    Arena *arena = drawing->inspector->arena;
    const Shape *known = map_get(&drawing->shapes, table, NULL);
    if (known) return known;
    const TypeDescription *is = &table->is;
    uint32_t start = is->base ? (uint32_t)shape_of(drawing, is->base)->layout.end : drawing->target->pointer_size;
    LayoutRequest request = method_table_layout_request(arena, is, start);
    for (int i = 0; i < is->field_count; i++) request.fields[i] = describe_on_target(drawing, &is->fields[i]);
    Shape *shape = ARENA_NEW(arena, Shape);
    *shape = (Shape){layout_fields(drawing->target, &request), request.fields};
    map_put(arena, &drawing->shapes, table, NULL, shape);
    return shape;
}

static uint32_t value_size(Drawing *drawing, const MethodTable *table) {
    return describe_on_target(drawing, &(Field){.storage = table->storage, .table = table}).size;
}

// Returns where it ends.
static int64_t add(Drawing *drawing, int64_t offset, int64_t size, Use use, const char *label) {
    if (size > 0) VECTOR_PUSH(drawing->inspector->arena, &drawing->stretches, (Stretch){offset, size, use, label});
    return offset + size;
}

// The script's structs are opened up, as in "Position.X"; one such as `decimal` stays whole.
static void add_fields(Drawing *drawing, const MethodTable *table, int64_t start, const char *prefix,
                       const char *suffix) {
    Inspector *inspector = drawing->inspector;
    const Shape *shape = shape_of(drawing, table);
    TypeMetadata metadata = type_metadata(inspector, table);
    VECTOR_EACH (type, metadata.field_types) {
        const LayoutField *field = &shape->fields[type_index];
        const char *name = field_spelling(inspector->arena, table->is.fields[type_index].name);
        bool is_opened = field->kind == LAYOUT_STRUCT && type->is.field_count && !type->is.is_library &&
                         drawing->stretches.count < MOST_STRETCHES;
        if (is_opened)
            add_fields(drawing, type, start + field->offset, arena_format(inspector->arena, "%s%s.", prefix, name),
                       suffix);
        else
            add(drawing, start + field->offset, (int64_t)field->size * MAX(table->is.inline_length, 1), USE_FIELD,
                arena_format(inspector->arena, "%s %s%s%s", type_spelling(inspector, type), prefix, name, suffix));
    }
}

static int64_t add_class(Drawing *drawing, const MethodTable *table) {
    Inspector *inspector = drawing->inspector;
    add_fields(drawing, table, 0, "", "");
    for (const MethodTable *base = table->is.base; base; base = base->is.base)
        if (base->is.field_count)
            add_fields(drawing, base, 0, "",
                       arena_format(inspector->arena, " (from %s)", type_spelling(inspector, base)));
    return (int64_t)shape_of(drawing, table)->layout.end;
}

// An empty array or string.
static int64_t add_sequence(Drawing *drawing, const MethodTable *table) {
    int64_t pointer_size = drawing->target->pointer_size, bounds_size = (int64_t)sizeof(int32_t) * table->is.rank;
    int64_t end = add(drawing, pointer_size, sizeof(int32_t), USE_RUNTIME, "length");
    if (table->is.kind == TABLE_STRING)
        return add(drawing, end, sizeof(uint16_t), USE_RUNTIME, "the characters, then a zero");
    end = 2 * pointer_size;
    if (table->is.rank == 1) return end;
    end = add(drawing, end, bounds_size, USE_RUNTIME, "each dimension's length");
    return add(drawing, end, bounds_size, USE_RUNTIME, "each dimension's lower bound");
}

// ---- Printing ----

static void print_word(Drawing *drawing, const Stretch *stretch, int64_t word) {
    static const char *const glyphs[] = {[USE_FIELD] = "█ ", [USE_RUNTIME] = "▒ ", [USE_PADDING] = "· "};
    for (int64_t at = word; at < word + WORD_SIZE; at++)
        print(drawing->inspector, "%s",
              at >= stretch->offset && at < stretch->offset + stretch->size ? glyphs[stretch->use] : "  ");
}

static void print_stretch(Drawing *drawing, Stretch stretch) {
    Inspector *inspector = drawing->inspector;
    if (stretch.size <= 0) return;
    drawing->bytes[stretch.use] += stretch.size;
    int64_t first = stretch.offset & -WORD_SIZE, last = (stretch.offset + stretch.size - 1) & -WORD_SIZE;
    print(inspector, "%8" PRId64 " %5" PRId64 "  ", stretch.offset, stretch.size);
    print_word(drawing, &stretch, first);
    print(inspector, " %s\n", stretch.label);
    if (last > first + WORD_SIZE) print(inspector, "%16s%" PRId64 " more bytes\n", "", last - first - WORD_SIZE);
    if (last == first) return;
    print(inspector, "%16s", "");
    print_word(drawing, &stretch, last);
    print(inspector, " (continued)\n");
}

static int compare_stretches(const void *left, const void *right) {
    int64_t first = ((const Stretch *)left)->offset, second = ((const Stretch *)right)->offset;
    return (first > second) - (first < second);
}

// What lies between the stretches is padding.
static void print_stretches(Drawing *drawing, int64_t start, int64_t end) {
    if (drawing->stretches.count)
        qsort(drawing->stretches.items, drawing->stretches.count, sizeof(Stretch), compare_stretches);
    print(drawing->inspector, "%8s %5s\n", "offset", "size");
    VECTOR_EACH (stretch, drawing->stretches) {
        print_stretch(drawing, (Stretch){start, stretch.offset - start, USE_PADDING, "padding"});
        print_stretch(drawing, stretch);
        start = stretch.offset + stretch.size;
    }
    print_stretch(drawing, (Stretch){start, end - start, USE_PADDING, "padding"});
    print(drawing->inspector, "  Fields take %" PRId64 ", the runtime %" PRId64 " and padding %" PRId64 ".",
          drawing->bytes[USE_FIELD], drawing->bytes[USE_RUNTIME], drawing->bytes[USE_PADDING]);
}

static void print_title(Drawing *drawing, const MethodTable *table, uint64_t size, uint64_t instance_size) {
    Inspector *inspector = drawing->inspector;
    const char *more = drawing->target == &layout_objc
                           ? arena_format(inspector->arena, " (instance size %" PRIu64 ")", instance_size)
                           : "";
    print_heading(inspector, "%s: %" PRIu64 " bytes%s", type_spelling(inspector, table), size, more);
}

static void draw_value(Drawing *drawing, const MethodTable *table) {
    const LayoutTarget *target = drawing->target;
    uint32_t size = value_size(drawing, table);
    if (table->is.kind == TABLE_STRUCT)
        add_fields(drawing, table, 0, "", "");
    else
        add(drawing, 0, size, USE_FIELD, "value");
    print_title(drawing, table, size, size);
    print_stretches(drawing, 0, size);
    if (target != &layout_objc && !table->is.is_ref_struct && !method_table_is_nullable(table))
        print(drawing->inspector, " Boxed, it takes %" PRIu64 ".",
              layout_object_size(target, target->pointer_size + size));
}

static void draw_object(Drawing *drawing, const MethodTable *table) {
    const LayoutTarget *target = drawing->target;
    if (target->header_size) add(drawing, -(int64_t)sizeof(uint32_t), sizeof(uint32_t), USE_RUNTIME, "header");
    add(drawing, 0, target->pointer_size, USE_RUNTIME, target == &layout_objc ? "isa" : "method table");
    int64_t end = table->is.kind == TABLE_CLASS ? add_class(drawing, table) : add_sequence(drawing, table);
    int64_t size = (int64_t)layout_object_size(target, end),
            instance_size = (int64_t)align_up(end, target->pointer_size);
    if (target == &layout_objc) add(drawing, instance_size, size - instance_size, USE_PADDING, "malloc's rounding");
    print_title(drawing, table, size, instance_size);
    print_stretches(drawing, -(int64_t)target->header_size, size - target->header_size);
    if (table->is.kind != TABLE_CLASS)
        print(drawing->inspector, " That is when it is empty: each element adds %u.",
              table->is.kind == TABLE_STRING ? (uint32_t)sizeof(uint16_t) : value_size(drawing, table->is.element));
}

static void draw(Inspector *inspector, const MethodTable *table, const LayoutTarget *target) {
    Drawing drawing = {.inspector = inspector, .target = target};
    const char *name = type_spelling(inspector, table);
    if (table->is.kind == TABLE_INTERFACE) {
        refuse(inspector, "%s is an interface, which has no layout of its own.", name);
    } else if (table->is_too_large) {
        refuse(inspector, "%s would take more than %s bytes.", name, NUMERAL(TYPE_MAX_SIZE));
    } else if (target == &layout_objc && table->layout.component_size) {
        refuse(inspector, "Objective-C has nothing that is laid out like %s.", name);
    } else {
        (method_table_is_value_type(table) ? draw_value : draw_object)(&drawing, table);
        print(inspector, "\n");
    }
}

void inspect_draw_layout(Vm *vm, const MethodTable *table, const LayoutTarget *target, FILE *stream) {
    Arena arena = {0};
    draw(&(Inspector){.vm = vm, .host = &(InspectHost){0}, .stream = stream, .arena = &arena}, table, target);
    arena_free(&arena);
}

void command_layout(Inspector *inspector) {
    char *word = operand_last_word(inspector);
    const LayoutTarget *target = word ? layout_find_target(word) : NULL;
    if (target) {
        operand_drop(inspector, word);
    } else if (word && !strpbrk(word, ">)]")) {
        refuse(inspector, "There is no model named '%s'.", word);
        refuse_usage(inspector);
        return;
    }
    const MethodTable *table = operand_type(inspector, inspector->operand);
    if (table) draw(inspector, table, target ?: &layout_clr_x64);
}
