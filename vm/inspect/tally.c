// Counts and sizes by type, and the table that shows them.
#include "vm/inspect/inspector.h"

TallyRow *tally_row(Tally *tally, const MethodTable *table) {
    Inspector *inspector = tally->inspector;
    TallyRow *row = map_get(&tally->by_table, table, NULL);
    if (row) return row;
    row = ARENA_NEW(inspector->arena, TallyRow);
    *row = (TallyRow){
        .table = table, .name = type_name(inspector, table), .is_scripts = type_is_scripts(inspector, table)};
    map_put(inspector->arena, &tally->by_table, table, NULL, row);
    VECTOR_PUSH(inspector->arena, &tally->rows, row);
    return row;
}

static void count(Tally *tally, const Object *object, int change) {
    if (object_is_gap(object)) return;
    TallyRow *row = tally_row(tally, object->table);
    size_t size = change * gc_size_of(object);
    row->count += change;
    row->size += size;
    tally->count += change;
    tally->size += size;
}

void tally_add(void *tally, void *object) { count(tally, object, 1); }
void tally_remove(void *tally, void *object) { count(tally, object, -1); }

const char *tally_total(const Tally *tally) {
    return arena_format(tally->inspector->arena, "%s object%s, %s bytes", NUMERAL(tally->count), plural(tally->count),
                        NUMERAL(tally->size));
}

static int compare_rows(const void *left, const void *right) {
    const TallyRow *first = *(const TallyRow *const *)left, *second = *(const TallyRow *const *)right;
    if (first->is_scripts != second->is_scripts) return first->is_scripts - second->is_scripts;
    if (first->size != second->size) return first->size < second->size ? -1 : 1;
    return strcmp(first->name, second->name);
}

int tally_print(Tally *tally, uint64_t limit) {
    Inspector *inspector = tally->inspector;
    VECTOR(TallyRow *) rows = {0};
    VECTOR_EACH (row, tally->rows)
        if (row->count) VECTOR_PUSH(inspector->arena, &rows, row);
    if (!rows.count) return 0;
    qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);

    int left_out = (uint64_t)rows.count > limit ? rows.count - (int)limit : 0;
    print_heading(inspector, "%16s %10s %13s %s", "MT", "Count", "TotalSize", "Class Name");
    if (left_out) print(inspector, "%41s %d more type%s\n", "...", left_out, plural(left_out));
    for (int i = left_out; i < rows.count; i++) {
        const TallyRow *row = rows.items[i];
        print(inspector, ADDRESS " %10s %13s %s\n", address_of(row->table), NUMERAL(row->count), NUMERAL(row->size),
              row->name);
    }
    return left_out;
}
