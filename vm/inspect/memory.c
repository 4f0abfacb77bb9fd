// !dd and !dq: raw memory, with a note on what each row holds. As in WinDbg, their numbers are hexadecimal.
#include "vm/inspect/inspector.h"

#include <ctype.h>

enum { ROW_SIZE = 8, MOST_BYTES_BY_DEFAULT = 128, MOST_BYTES = 65536 };

// Takes "L20" or "-8" off the end of the operand, if `mark` is where such a number starts.
static bool take_number(Inspector *inspector, char *mark, const char *marks, uint64_t *number) {
    if (!mark || mark == inspector->operand || !strchr(marks, *mark)) return false;
    const char *digits = mark + 1 + strspn(mark + 1, " ");
    char *end;
    uint64_t value = strtoull(digits, &end, 16);
    if (*end || !isxdigit((uint8_t)*digits)) return false;
    *number = *mark == '-' ? -value : value;
    operand_drop(inspector, mark);
    return true;
}

// The end of what may be read from `address` on, in the heap or in a method table; NULL if nothing may.
static const char *readable_end(const Inspector *inspector, const char *address) {
    GcRegionInfo region;
    if (gc_find_region(inspector->heap, address, &region)) return address < region.top ? region.top : NULL;
    VECTOR_EACH (table, inspector->vm->tables)
        if (address_of(address) - address_of(table) < sizeof *table) return (const char *)(table + 1);
    return NULL;
}

// The object that a byte belongs to, counting its header.
static const Object *owner_of(const Inspector *inspector, const char *address) {
    const Object *object = gc_object_containing(inspector->heap, address + GC_HEADER_SIZE);
    if (object && address >= (const char *)object - GC_HEADER_SIZE + gc_size_of(object)) object = NULL;
    if (!object) object = gc_object_containing(inspector->heap, address);
    return object && !object_is_gap(object) ? object : NULL;
}

// A byte of padding inside a struct has the path of the struct, and one outside has none.
static bool is_part_of(const char *path, const char *whole) {
    size_t length = strlen(whole);
    return strncmp(path, whole, length) == 0 && (!length || !path[length] || path[length] == '.');
}

static void print_note(Inspector *inspector, const char *row) {
    const Object *object = owner_of(inspector, row);
    if (!object) return;
    ptrdiff_t offset = row - (const char *)object;
    if (offset < 0) {
        print(inspector, "  header");
    } else if (offset == 0) {
        print(inspector, "  method table of %s", type_name(inspector, object->table));
    } else if (offset == offsetof(Array, length) && object->table->layout.component_size) {
        print(inspector, "  length");
    } else {
        const char *previous = "";
        for (int i = 0; i < ROW_SIZE; i++) {
            const char *path = path_within_object(inspector->arena, object, offset + i);
            if (is_part_of(previous, path)) continue;
            print(inspector, "%s%s", *previous ? " " : "  ", path);
            previous = path;
        }
    }
}

static void dump_memory(Inspector *inspector, int unit) {
    uint64_t count = 0, offset = 0;
    take_number(inspector, operand_last_word(inspector), "Ll", &count);
    if (!take_number(inspector, strrchr(inspector->operand, '-'), "-", &offset))
        take_number(inspector, strrchr(inspector->operand, '+'), "+", &offset);
    char *named = NULL;
    if (!operand_address(inspector, inspector->operand, &named)) return;
    const char *start = (const char *)(address_of(named) + offset), *end = readable_end(inspector, start);
    if (!end || end - start < unit) {
        refuse(inspector, ADDRESS " is neither in the heap nor in a method table.", address_of(start));
        return;
    }
    size_t size = count ? MIN(count, MOST_BYTES / unit) * unit : MOST_BYTES_BY_DEFAULT;
    const Object *object = owner_of(inspector, start);
    if (object && !count) end = (const char *)object - GC_HEADER_SIZE + gc_size_of(object);
    size = MIN(size, (size_t)(end - start)) / unit * unit;

    for (size_t row = 0; row < size; row += ROW_SIZE) {
        print(inspector, ADDRESS " ", address_of(start + row));
        for (size_t at = row; at < row + ROW_SIZE && at < size; at += unit) {
            uint64_t word = 0;
            memcpy(&word, start + at, unit);
            print(inspector, " %0*" PRIx64, 2 * unit, word);
        }
        if (address_of(start) % ROW_SIZE == 0) print_note(inspector, start + row);
        print(inspector, "\n");
    }
}

void command_dd(Inspector *inspector) { dump_memory(inspector, sizeof(uint32_t)); }
void command_dq(Inspector *inspector) { dump_memory(inspector, sizeof(uint64_t)); }
