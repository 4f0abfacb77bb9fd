// Words for types, fields and values.
#include "vm/inspect/inspector.h"

#include <float.h>
#include <unicode/utf16.h>

enum { LONGEST_STRUCT_TEXT = 100, DEEPEST_TYPE_ARGUMENT = 4 };

const char *type_spelling(const Inspector *inspector, const MethodTable *table) {
    return inspector->vm->host.spell_type(inspector->vm->host.context, table);
}

TypeMetadata type_metadata(const Inspector *inspector, const MethodTable *table) {
    return inspector->vm->host.metadata(inspector->vm->host.context, table, inspector->arena);
}

static bool mentions_script(const VmHost *host, const MethodTable *table, int depth) {
    while (table->is.kind == TABLE_ARRAY) table = table->is.element;
    if (!table->is.symbol || depth > DEEPEST_TYPE_ARGUMENT) return false;
    if (!table->is.is_library) return true;
    const MethodTable *argument;
    for (int i = 0; (argument = host->related_type(host->context, table, RELATED_TYPE_ARGUMENT, i)); i++)
        if (mentions_script(host, argument, depth + 1)) return true;
    return false;
}

bool type_is_scripts(const Inspector *inspector, const MethodTable *table) {
    return mentions_script(&inspector->vm->host, table, 0);
}

int object_space(const Inspector *inspector, const Object *object) {
    GcRegionInfo region;
    return gc_find_region(inspector->heap, object, &region) ? region.space : GC_FROZEN;
}

const char *space_name(int space) {
    static const char *const names[] = {"generation 0", "generation 1", "generation 2", "large object heap"};
    return space == GC_FROZEN ? "frozen heap" : names[space];
}

// ---- Paths ----

const char *field_spelling(Arena *arena, const char *name) {
    if (name_is(name, "<>4__this")) return "this";
    int length = name[0] == '<' ? (int)strcspn(name + 1, ">") : 0;
    return length ? arena_format(arena, "%.*s", length, name + 1) : name;
}

const char *path_within_type(Arena *arena, const MethodTable *table, size_t offset) {
    for (; table; table = table->is.base) {
        for (int i = 0; i < table->is.field_count; i++) {
            const Field *field = &table->is.fields[i];
            if (offset < field->offset || offset >= field->offset + field_describe(field).size) continue;
            const char *rest =
                field->storage == STORAGE_STRUCT ? path_within_type(arena, field->table, offset - field->offset) : "";
            return arena_format(arena, ".%s%s", field_spelling(arena, field->name), rest);
        }
    }
    return "";
}

const char *index_text(Arena *arena, const Array *array, size_t index) {
    const int32_t *lengths = (const int32_t *)array->data;
    const char *later = "";
    for (int dimension = array->table->is.rank - 1; dimension > 0; dimension--) {
        later = arena_format(arena, ",%zu%s", index % lengths[dimension], later);
        index /= lengths[dimension];
    }
    return arena_format(arena, "[%zu%s]", index, later);
}

const char *path_within_object(Arena *arena, const Object *object, size_t offset) {
    const MethodTable *table = object->table;
    if (table->is.kind != TABLE_ARRAY)
        return path_within_type(arena, table, method_table_is_value_type(table) ? offset - sizeof *object : offset);
    const Array *array = (const Array *)object;
    const MethodTable *element = table->is.element;
    size_t distance = offset - method_table_elements_offset(table), index = distance / element->size;
    if (index >= (size_t)array->length) return "";
    const char *rest =
        element->storage == STORAGE_STRUCT ? path_within_type(arena, element, distance % element->size) : "";
    return arena_format(arena, "%s%s", index_text(arena, array, index), rest);
}

// ---- Values ----

const char *string_text(Arena *arena, const uint16_t *characters, int32_t length, int32_t limit) {
    static const char specials[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    int32_t shown = length <= limit ? length : limit - U16_IS_LEAD(characters[limit - 1]);
    uint16_t *escaped = ARENA_ARRAY(arena, uint16_t, sizeof "\\u0000" * shown + 1), *next = escaped;
    for (int32_t i = 0; i < shown; i++) {
        uint16_t unit = characters[i];
        const char *special = unit && unit <= '~' ? strchr(specials, unit) : NULL, *escape = "";
        if (special)
            escape = arena_format(arena, "\\%c", letters[special - specials]);
        else if (unit < ' ' || (unit > '~' && unit < u'\u00a0'))
            escape = arena_format(arena, "\\u%04x", unit);
        else
            *next++ = unit;
        while (*escape) *next++ = (uint8_t)*escape++;
    }
    char *utf8 = string_to_utf8(escaped, (int32_t)(next - escaped));
    const char *text = arena_format(arena, "%s%s", utf8, shown < length ? "..." : "");
    free(utf8);
    return text;
}

// With the fewest digits that read back as the same number.
static const char *real_text(Arena *arena, double value, bool is_single) {
    for (int digits = is_single ? FLT_DIG : DBL_DIG;; digits++) {
        const char *text = arena_format(arena, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || (is_single ? strtof(text, NULL) : strtod(text, NULL)) == value) return text;
    }
}

static const char *reference_text(Arena *arena, const Object *object) {
    if (!object) return "null";
    const char *address = arena_format(arena, ADDRESS, address_of(object));
    if (object->table->is.kind != TABLE_STRING) return address;
    const String *string = (const String *)object;
    return arena_format(arena, "%s \"%s\"", address,
                        string_text(arena, string->characters, string->length, LONGEST_PREVIEW));
}

static const char *struct_text(Inspector *inspector, const MethodTable *table, const char *place) {
    Arena *arena = inspector->arena;
    const char *text = "";
    for (int i = 0; i < table->is.field_count; i++) {
        if (strlen(text) > LONGEST_STRUCT_TEXT) return arena_format(arena, "{%s, ... }", text);
        const Field *field = &table->is.fields[i];
        text = arena_format(arena, "%s%s %s = %s", text, i ? "," : "", field_spelling(arena, field->name),
                            value_text(inspector, field->storage, field->table, place + field->offset));
    }
    return arena_format(arena, "{%s }", text);
}

static const char *integer_text(Arena *arena, const MethodTable *table, uint64_t value, bool is_signed) {
    const char *text = arena_format(arena, is_signed ? "%" PRId64 : "%" PRIu64, value);
    for (int i = 0; table && i < table->is.member_count; i++)
        if (table->is.members[i].value == value) return arena_format(arena, "%s (%s)", text, table->is.members[i].name);
    return text;
}

const char *value_text(Inspector *inspector, Storage storage, const MethodTable *table, const void *place) {
    Arena *arena = inspector->arena;
    Slot value = {0}; // A packed struct's fields need not be aligned.
    if (storage != STORAGE_STRUCT) memcpy(&value, place, field_describe(&(Field){.storage = storage}).size);
    switch (storage) {
    case STORAGE_BOOL: return value.u32 ? "true" : "false";
    case STORAGE_CHAR: return arena_format(arena, "'%s'", string_text(arena, &(uint16_t){value.u32}, 1, 1));
    case STORAGE_I8: return integer_text(arena, table, (int8_t)value.u32, true);
    case STORAGE_I16: return integer_text(arena, table, (int16_t)value.u32, true);
    case STORAGE_I32: return integer_text(arena, table, value.i32, true);
    case STORAGE_I64:
    case STORAGE_NINT: return integer_text(arena, table, value.i64, true);
    case STORAGE_U8:
    case STORAGE_U16:
    case STORAGE_U32:
    case STORAGE_U64:
    case STORAGE_NUINT: return integer_text(arena, table, value.u64, false);
    case STORAGE_F32: return real_text(arena, value.f32, true);
    case STORAGE_F64: return real_text(arena, value.f64, false);
    case STORAGE_OBJECT: return reference_text(arena, value.object);
    case STORAGE_INTERIOR: return arena_format(arena, ADDRESS, address_of(value.pointer));
    case STORAGE_STRUCT: return struct_text(inspector, table, place);
    }
    UNREACHABLE();
}
