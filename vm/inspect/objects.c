// The commands that show one object or one type.
#include "vm/inspect/inspector.h"

enum { LONGEST_STRING_SHOWN = 1000, MOST_ELEMENTS_BY_DEFAULT = 40 };

static void print_address(Inspector *inspector, const char *label, const void *address) {
    print(inspector, "%-13s" ADDRESS "\n", label, address_of(address));
}

// ---- Fields ----

typedef struct {
    const Field *field;
    const MethodTable *type;
    const char *attribute, *offset, *value;
} FieldRow;

typedef VECTOR(FieldRow) FieldRows;

// `fields` is where the offsets count from, or NULL if there is no instance.
static void add_instance_fields(Inspector *inspector, FieldRows *rows, const MethodTable *table, const char *fields) {
    if (table->is.base) add_instance_fields(inspector, rows, table->is.base, fields);
    if (!table->is.field_count || !table->is.symbol) return;
    TypeMetadata metadata = type_metadata(inspector, table);
    VECTOR_EACH (type, metadata.field_types) {
        const Field *field = &table->is.fields[type_index];
        size_t offset = field->offset + (method_table_is_value_type(table) ? sizeof(Object) : 0);
        const char *value = fields ? value_text(inspector, field->storage, type, fields + field->offset) : "";
        FieldRow row = {field, type, "instance", arena_format(inspector->arena, "%zx", offset), value};
        VECTOR_PUSH(inspector->arena, rows, row);
    }
}

static const char *static_value(Inspector *inspector, const MethodTable *owner, const Field *field) {
    VECTOR_EACH (cell, inspector->vm->statics)
        if (cell.owner == owner && cell.name == field->name)
            return value_text(inspector, field->storage, field->table, cell.address);
    for (int i = 0; i < owner->is.thread_static_count; i++)
        if (owner->is.thread_statics[i].name == field->name) return "(per thread)";
    return "(not used yet)";
}

static void print_fields(Inspector *inspector, const MethodTable *table, const char *fields) {
    FieldRows rows = {0};
    add_instance_fields(inspector, &rows, table, fields);
    // An object of the library's is shown without the statics of its type, which are nothing to the script.
    TypeMetadata metadata = fields && table->is.is_library ? (TypeMetadata){0} : type_metadata(inspector, table);
    for (int i = 0; i < metadata.statics.count; i++) {
        const Field *field = &metadata.statics.items[i];
        VECTOR_PUSH(inspector->arena, &rows,
                    (FieldRow){field, field->table, "static", "", static_value(inspector, table, field)});
    }
    if (!rows.count) return;

    int type_width = sizeof "Type" - 1, name_width = sizeof "Name" - 1;
    VECTOR_EACH (row, rows) {
        type_width = MAX(type_width, (int)strlen(type_name(inspector, row.type)));
        name_width = MAX(name_width, (int)strlen(field_spelling(inspector->arena, row.field->name)));
    }
    print(inspector, "Fields:\n");
    print_heading(inspector, "%16s %6s %-*s %-3s %-8s %-*s Value", "MT", "Offset", type_width, "Type", "VT", "Attr",
                  name_width, "Name");
    VECTOR_EACH (row, rows)
        print(inspector, ADDRESS " %6s %-*s %-3s %-8s %-*s%s%s\n", address_of(row.type), row.offset, type_width,
              type_name(inspector, row.type), method_table_is_value_type(row.type) ? "Yes" : "No", row.attribute,
              *row.value ? name_width : 0, field_spelling(inspector->arena, row.field->name), *row.value ? " " : "",
              row.value);
}

// ---- Objects ----

static void print_array_shape(Inspector *inspector, const Array *array) {
    const TypeDescription *is = &array->table->is;
    print(inspector, "Array:       Rank %d, Number of elements %d", is->rank, array->length);
    for (int i = 0; is->rank > 1 && i < is->rank; i++)
        print(inspector, "%s%d%s", i ? " x " : " (", ((const int32_t *)array->data)[i], i == is->rank - 1 ? ")" : "");
    print(inspector, ", Type %s\n", type_name(inspector, is->element));
}

static void print_object_heading(Inspector *inspector, const Object *object) {
    const MethodTable *table = object->table;
    size_t size = gc_size_of(object);
    uint32_t header = gc_header_of(object)->word;
    print_heading(inspector, "Name:        %s%s", type_name(inspector, table),
                  method_table_is_value_type(table) ? " (boxed)" : "");
    print_address(inspector, "Address:", object);
    print_address(inspector, "MethodTable:", table);
    print(inspector, "Size:        %zu(0x%zx) bytes\n", size, size);
    print(inspector, "Lives in:    %s\n", space_name(object_space(inspector, object)));
    if (header & GC_HEADER_HAS_HASH) print(inspector, "Hash code:   %u\n", header & GC_HEADER_HASH_MASK);
    if (table->layout.flags & GC_LAYOUT_FINALIZER)
        print(inspector, "Finalizer:   %s\n", header & GC_HEADER_SKIP_FINALIZER ? "suppressed" : "yes");
    if (table->is.kind == TABLE_ARRAY) print_array_shape(inspector, (const Array *)object);
}

void command_dumpobj(Inspector *inspector) {
    const Object *object = operand_object(inspector, inspector->operand);
    if (!object) return;
    const MethodTable *table = object->table;
    const String *string = (const String *)object;
    print_object_heading(inspector, object);
    switch (table->is.kind) {
    case TABLE_STRING:
        print(inspector, "Length:      %d\nString:      %s\n", string->length,
              string_text(inspector->arena, string->characters, string->length, LONGEST_STRING_SHOWN));
        break;
    case TABLE_PRIMITIVE:
    case TABLE_ENUM:
        print(inspector, "Value:       %s\n", value_text(inspector, table->storage, table, object + 1));
        break;
    case TABLE_STRUCT: print_fields(inspector, table, (const char *)(object + 1)); break;
    case TABLE_CLASS: print_fields(inspector, table, (const char *)object); break;
    case TABLE_ARRAY: print(inspector, "!dumparray shows the elements.\n"); break;
    case TABLE_INTERFACE: UNREACHABLE();
    }
}

void command_dumparray(Inspector *inspector) {
    uint64_t start = 0, count = MOST_ELEMENTS_BY_DEFAULT;
    if (!option_count(inspector, "start", &start) || !option_count(inspector, "length", &count)) return;
    const Object *object = operand_object(inspector, inspector->operand);
    if (!object) return;
    if (object->table->is.kind != TABLE_ARRAY) {
        refuse(inspector, "That is a %s, not an array; !dumpobj shows it.", type_name(inspector, object->table));
        return;
    }
    print_object_heading(inspector, object);
    const Array *array = (const Array *)object;
    const MethodTable *element = object->table->is.element;
    uint64_t length = array->length, index = start;
    for (; index < length && index - start < count; index++) {
        const char *place = gc_elements_of(array) + index * element->size;
        print(inspector, "%s %s", index_text(inspector->arena, array, index),
              value_text(inspector, element->storage, element, place));
        const Object *target = element->storage == STORAGE_OBJECT ? *(Object *const *)place : NULL;
        if (target && target->table->is.kind != TABLE_STRING)
            print(inspector, " %s", type_name(inspector, target->table));
        print(inspector, "\n");
    }
    if (index < length)
        print(inspector, "... and %s more; -start %" PRIu64 " goes on from here, and -length says how many.\n",
              NUMERAL(length - index), index);
}

// ---- Types ----

// The slots that the CLR would give it. Here a method gets its slot when it is first called.
static int virtual_slot_count(Inspector *inspector, const MethodTable *table) {
    int count = 0;
    for (; table; table = table->is.base) count += type_metadata(inspector, table).new_virtual_count;
    return count;
}

static void print_parent(Inspector *inspector, const char *label, const MethodTable *table) {
    const MethodTable *base = table->is.base;
    if (base) print(inspector, "%-21s" ADDRESS " %s\n", label, address_of(base), type_name(inspector, base));
}

void command_dumpmt(Inspector *inspector) {
    const MethodTable *table = operand_type(inspector, inspector->operand);
    if (!table) return;
    TypeMetadata metadata = type_metadata(inspector, table);
    print_heading(inspector, "Name:                %s", type_name(inspector, table));
    print(inspector, "MethodTable:         " ADDRESS "\n", address_of(table));
    print_parent(inspector, "Parent:", table);
    if (metadata.file) print(inspector, "File:                %s\n", metadata.file);
    print(inspector, "BaseSize:            0x%x (%u)\n", table->layout.base_size, table->layout.base_size);
    print(inspector, "ComponentSize:       0x%x (%u)\n", table->layout.component_size, table->layout.component_size);
    print(inspector, "ContainsPointers:    %s\n", table->layout.reference_count ? "true" : "false");
    print(inspector, "HasFinalizer:        %s\n", table->layout.flags & GC_LAYOUT_FINALIZER ? "true" : "false");
    print(inspector, "Slots in VTable:     %d\n", virtual_slot_count(inspector, table));
    print(inspector, "Number of IFaces in IFaceMap: %d\n", metadata.interfaces.count);
    if (!option(inspector, "md")) return;
    if (metadata.interfaces.count) print_heading(inspector, "Interfaces:");
    VECTOR_EACH (interface, metadata.interfaces) print(inspector, "  %s\n", type_name(inspector, interface));
    if (metadata.methods.count) print_heading(inspector, "Methods:");
    VECTOR_EACH (method, metadata.methods) print(inspector, "  %s\n", method);
}

void command_dumpclass(Inspector *inspector) {
    static const char *const kinds[] = {
        [TABLE_CLASS] = "class",   [TABLE_INTERFACE] = "interface", [TABLE_STRING] = "class",
        [TABLE_ARRAY] = "array",   [TABLE_PRIMITIVE] = "struct",    [TABLE_ENUM] = "enum",
        [TABLE_STRUCT] = "struct",
    };
    const MethodTable *table = operand_type(inspector, inspector->operand);
    if (!table) return;
    const TypeDescription *is = &table->is;
    TypeMetadata metadata = type_metadata(inspector, table);
    int field_count = 0;
    for (const MethodTable *part = table; part; part = part->is.base) field_count += part->is.field_count;
    print_heading(inspector, "Class Name:          %s", type_name(inspector, table));
    print_parent(inspector, "Parent Class:", table);
    print(inspector, "Method Table:        " ADDRESS "\n", address_of(table));
    print(inspector, "Vtable Slots:        %d\n", virtual_slot_count(inspector, table));
    print(inspector, "Declared Methods:    %d\n", metadata.methods.count);
    print(inspector, "Class Attributes:    %s%s%s\n", is->is_abstract ? "abstract " : "",
          is->is_sealed ? "sealed " : "", kinds[is->kind]);
    print(inspector, "NumInstanceFields:   %d\n", field_count);
    print(inspector, "NumStaticFields:     %d\n", metadata.statics.count);
    print_fields(inspector, table, NULL);
}

// SOS wants a module first, as in "* Node" or "app.dll!Node". There is only one here, so any will do.
void command_name2ee(Inspector *inspector) {
    const char *name = inspector->operand;
    size_t module_length = strcspn(name, " !<(");
    if (name[module_length] == ' ' || name[module_length] == '!') name += module_length + 1;
    const MethodTable *table = operand_type(inspector, name);
    if (!table) return;
    print_heading(inspector, "Name:        %s", type_name(inspector, table));
    print_address(inspector, "MethodTable:", table);
    print(inspector, "Module:      %s\n", type_metadata(inspector, table).file ?: "the library");
}
