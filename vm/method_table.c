// Making method tables: their layouts, and the lists of their references.
#include "vm/machine.h"

static const uint8_t storage_sizes[] = {
#define STORAGE(name, size) size,
#include "vm/storage.def"
#undef STORAGE
};

typedef VECTOR(ReferenceOffset) ReferenceList;

LayoutField field_describe(const Field *field) {
    if (field->storage == STORAGE_STRUCT) {
        const MethodTable *table = field->table;
        return (LayoutField){LAYOUT_STRUCT, table->size, table->alignment, table->reference_count > 0, 0};
    }
    bool is_reference = field->storage == STORAGE_OBJECT || field->storage == STORAGE_INTERIOR;
    uint32_t size = storage_sizes[field->storage];
    return (LayoutField){is_reference ? LAYOUT_REFERENCE : LAYOUT_PRIMITIVE, size, size, is_reference, 0};
}

static void add_references(Vm *vm, ReferenceList *list, const MethodTable *table, uint32_t offset) {
    for (int i = 0; i < table->reference_count; i++) {
        ReferenceOffset reference = table->references[i];
        reference.offset += offset;
        VECTOR_PUSH(&vm->arena, list, reference);
    }
}

static void add_field_references(Vm *vm, ReferenceList *list, const Field *field, uint32_t offset) {
    if (field->storage == STORAGE_STRUCT) add_references(vm, list, field->table, offset);
    if (field->storage == STORAGE_OBJECT || field->storage == STORAGE_INTERIOR)
        VECTOR_PUSH(&vm->arena, list, (ReferenceOffset){offset, field->storage == STORAGE_INTERIOR});
}

static int compare_references(const void *left, const void *right) {
    return ((const ReferenceOffset *)left)->offset - ((const ReferenceOffset *)right)->offset;
}

static void list_references(Vm *vm, MethodTable *table) {
    const TypeDescription *is = &table->is;
    ReferenceList list = {0};
    if (is->base) add_references(vm, &list, is->base, 0);
    for (int i = 0; i < is->field_count; i++) add_field_references(vm, &list, &is->fields[i], is->fields[i].offset);
    if (list.count) {
        for (uint32_t i = 1; i < is->inline_length; i++)
            add_field_references(vm, &list, is->fields, i * (table->size / is->inline_length));
        qsort(list.items, list.count, sizeof *list.items, compare_references);
    }
    table->references = list.items;
    table->reference_count = list.count;
}

LayoutRequest method_table_layout_request(Arena *arena, const TypeDescription *is, uint32_t start) {
    return (LayoutRequest){.is_struct = is->kind == TABLE_STRUCT,
                           .is_sequential = is->is_sequential,
                           .pack = is->pack,
                           .minimum_size = is->minimum_size,
                           .inline_length = is->inline_length,
                           .start = start,
                           .fields = ARENA_ARRAY(arena, LayoutField, is->field_count),
                           .field_count = is->field_count};
}

static void lay_out_fields(Vm *vm, MethodTable *table) {
    const TypeDescription *is = &table->is;
    LayoutRequest request =
        method_table_layout_request(&vm->arena, is, is->base ? is->base->fields_end : sizeof(Object));
    table->is_too_large = is->base && is->base->is_too_large;
    for (int i = 0; i < is->field_count; i++) {
        request.fields[i] = field_describe(&is->fields[i]);
        table->is_too_large |= is->fields[i].storage == STORAGE_STRUCT && is->fields[i].table->is_too_large;
    }
    Layout layout = layout_fields(&layout_clr_x64, &request);
    table->is_too_large |= layout.size > TYPE_MAX_SIZE;
    if (table->is_too_large) layout.size = sizeof(Slot);

    for (int i = 0; i < is->field_count; i++) is->fields[i].offset = request.fields[i].offset;
    if (request.is_struct) {
        table->storage = STORAGE_STRUCT;
        table->size = (uint32_t)layout.size;
        table->alignment = layout.alignment;
    } else {
        table->fields_end = (uint32_t)layout.size;
    }
    if (!table->is_too_large) list_references(vm, table);
}

// Tells the collector of the references of `holder`, moved up by `offset`.
static void share_references(Vm *vm, GcLayout *layout, const MethodTable *holder, uint32_t offset) {
    uint32_t *offsets = ARENA_ARRAY(&vm->arena, uint32_t, holder->reference_count);
    for (int i = 0; i < holder->reference_count; i++) offsets[i] = holder->references[i].offset + offset;
    layout->reference_offsets = offsets;
    layout->reference_count = holder->reference_count;
}

static uint32_t instance_flags(const TypeDescription *is) {
    uint32_t flags = (is->base ? is->base->layout.flags : 0) | (is->has_finalizer ? GC_LAYOUT_FINALIZER : 0);
    if (is->is_library && name_is(is->name, "WeakReference")) flags |= GC_LAYOUT_WEAK_REFERENCE;
    if (is->is_library && name_is(is->name, "CriticalFinalizerObject")) flags |= GC_LAYOUT_FINALIZE_LAST;
    return flags;
}

static void describe_instance(Vm *vm, MethodTable *table) {
    bool is_box = method_table_is_value_type(table);
    uint64_t end = is_box ? sizeof(Object) + table->size : table->fields_end;
    table->layout.base_size = (uint32_t)layout_object_size(&layout_clr_x64, end);
    table->layout.flags = instance_flags(&table->is);
    share_references(vm, &table->layout, table, is_box ? sizeof(Object) : 0);
}

static void describe_array(Vm *vm, MethodTable *table) {
    static const uint32_t whole_element[] = {0};
    const MethodTable *element = table->is.element;
    table->is_too_large = element->is_too_large;
    table->layout.base_size = GC_HEADER_SIZE + method_table_elements_offset(table);
    table->layout.component_size = element->size;
    if (method_table_is_value_type(element)) {
        share_references(vm, &table->layout, element, 0);
    } else {
        table->layout.reference_offsets = whole_element;
        table->layout.reference_count = 1;
    }
}

static int compare_members(const void *left, const void *right) {
    const EnumMember *first = *(const EnumMember *const *)left, *second = *(const EnumMember *const *)right;
    if (first->value != second->value) return first->value < second->value ? -1 : 1;
    return first < second ? -1 : 1;
}

// By value, and otherwise as declared.
static EnumMember *sort_members(Vm *vm, const EnumMember *members, int count) {
    const EnumMember **order = ARENA_ARRAY(&vm->arena, const EnumMember *, count);
    for (int i = 0; i < count; i++) order[i] = &members[i];
    qsort(order, count, sizeof *order, compare_members);
    EnumMember *sorted = ARENA_ARRAY(&vm->arena, EnumMember, count);
    for (int i = 0; i < count; i++) sorted[i] = *order[i];
    return sorted;
}

static void add_thread_statics(Vm *vm, MethodTable *table) {
    TypeDescription *is = &table->is;
    TypeDescription block = {
        .kind = TABLE_STRUCT, .name = is->name, .fields = is->thread_statics, .field_count = is->thread_static_count};
    table->thread_static_block = method_table_create(vm, &block);
    table->thread_static_index = vm->thread_static_blocks.count;
    VECTOR_PUSH(&vm->arena, &vm->thread_static_blocks, table->thread_static_block);
    is->thread_statics = table->thread_static_block->is.fields;
}

MethodTable *method_table_create(Vm *vm, const TypeDescription *description) {
    MethodTable *table = ARENA_NEW(&vm->arena, MethodTable);
    TypeDescription *is = &table->is;
    *is = *description;
    if (is->field_count) is->fields = arena_copy(&vm->arena, is->fields, is->field_count * sizeof(Field));
    if (is->member_count) is->members = sort_members(vm, is->members, is->member_count);
    if (is->thread_static_count) add_thread_statics(vm, table);
    table->depth = is->base ? is->base->depth + 1 : 0;
    table->initialisation = is->has_initialiser ? INITIALISATION_PENDING : INITIALISATION_DONE;
    table->storage = STORAGE_OBJECT;
    table->size = table->alignment = sizeof(Object *);

    switch (is->kind) {
    case TABLE_CLASS:
    case TABLE_INTERFACE:
    case TABLE_STRUCT:
        lay_out_fields(vm, table);
        describe_instance(vm, table);
        break;
    case TABLE_PRIMITIVE:
    case TABLE_ENUM:
        table->storage = is->storage;
        table->size = table->alignment = storage_sizes[is->storage];
        describe_instance(vm, table);
        break;
    case TABLE_STRING:
        table->layout = (GcLayout){GC_STRING_BASE_SIZE, sizeof(uint16_t), GC_LAYOUT_STRING, 0, NULL};
        break;
    case TABLE_ARRAY: describe_array(vm, table); break;
    }
    table->has_subtypes = method_table_may_have_subtypes(table);
    VECTOR_PUSH(&vm->arena, &vm->tables, table);
    return table;
}

const Field *method_table_field(const MethodTable *table, const char *name) {
    for (; table; table = table->is.base)
        for (int i = 0; i < table->is.field_count; i++)
            if (name_is(table->is.fields[i].name, name)) return &table->is.fields[i];
    return NULL;
}

static const MethodTable *related(Vm *vm, const MethodTable *table, Relation relation, int index) {
    return vm->host.related_type(vm->host.context, table, relation, index);
}

static void print_definition_name(Vm *vm, const MethodTable *table, FILE *stream) {
    const MethodTable *outer = related(vm, table, RELATED_DECLARING_TYPE, 0);
    if (outer) {
        print_definition_name(vm, outer, stream);
        fputc('+', stream);
    } else if (table->is.namespace_name && *table->is.namespace_name) {
        fprintf(stream, "%s.", table->is.namespace_name);
    }
    fputs(table->is.name, stream);
    if (table->is.arity) fprintf(stream, "`%d", table->is.arity);
}

// Polymorphic recursion can build a type whose name doubles at each level, so nesting and length are bounded.
enum { NAME_MAX_DEPTH = 2000, NAME_MAX_LENGTH = 1 << 20 };

static void print_name(Vm *vm, const MethodTable *table, int depth, FILE *stream) {
    if (depth > NAME_MAX_DEPTH || ftell(stream) > NAME_MAX_LENGTH) {
        fputs("...", stream);
    } else if (table->is.kind == TABLE_ARRAY) {
        print_name(vm, table->is.element, depth + 1, stream);
        fputc('[', stream);
        for (int i = 1; i < table->is.rank; i++) fputc(',', stream);
        fputc(']', stream);
    } else {
        print_definition_name(vm, table, stream);
        int count = 0;
        for (const MethodTable *argument; (argument = related(vm, table, RELATED_TYPE_ARGUMENT, count)); count++) {
            fputc(count ? ',' : '[', stream);
            print_name(vm, argument, depth + 1, stream);
        }
        if (count) fputc(']', stream);
    }
}

const char *method_table_name(Vm *vm, const MethodTable *table) {
    if (!table->is.symbol) return table->is.name;
    if (table->full_name) return table->full_name;
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    print_name(vm, table, 0, stream);
    fclose(stream);
    ((MethodTable *)table)->full_name = arena_copy(&vm->arena, text, length + 1);
    free(text);
    return table->full_name;
}
