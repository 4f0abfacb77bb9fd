// !dumpheap. Unless it is asked for all, it leaves out what the script has no part in: literals, what only the library
// holds, and the small garbage of the library's types, such as the strings that printing leaves behind.
#include "vm/inspect/inspector.h"

enum { MOST_LINES_BY_DEFAULT = 40, ANY_SPACE = -1 };

static const char *const short_space_names[GC_SPACE_COUNT] = {"0", "1", "2", "loh"};

typedef struct {
    Inspector *inspector;
    const char *name_part;
    Map matching_types;
    const MethodTable *table;
    int space;
    bool wants_live, wants_dead, wants_all, wants_list;
    uint64_t limit;

    Reach held_by_script, held;
    Tally shown, left_out;
} Census;

static bool read_space(Inspector *inspector, int *space) {
    const char *text = option(inspector, "gen");
    for (int i = 0; text && i < GC_SPACE_COUNT; i++)
        if (strcasecmp(text, short_space_names[i]) == 0) *space = i;
    return !text || *space != ANY_SPACE || refuse(inspector, "-gen takes 0, 1, 2 or loh, not '%s'.", text);
}

static bool is_wanted(Census *census, const Object *object) {
    if (census->table && object->table != census->table) return false;
    if (census->space != ANY_SPACE && object_space(census->inspector, object) != census->space) return false;
    bool is_live = reach_has(&census->held, object) || object_space(census->inspector, object) == GC_FROZEN;
    if (is_live ? census->wants_dead : census->wants_live) return false;
    return !census->name_part || map_get(&census->matching_types, object->table, NULL);
}

static bool concerns_script(Census *census, const Object *object) {
    int space = object_space(census->inspector, object);
    bool is_asked_for = census->name_part || census->table;
    if (space == GC_FROZEN) return is_asked_for && reach_has(&census->held_by_script, object);
    if (reach_has(&census->held_by_script, object) || tally_row(&census->shown, object->table)->is_scripts) return true;
    return !reach_has(&census->held, object) && (is_asked_for || census->wants_dead || space == GC_LARGE);
}

static void list_object(Census *census, const Object *object) {
    Inspector *inspector = census->inspector;
    int space = object_space(inspector, object);
    if (census->shown.count == 1)
        print_heading(inspector, "%16s %16s %10s %3s %s", "Address", "MT", "Size", "Gen", "Type");
    print(inspector, ADDRESS " " ADDRESS " %10s %3s %s", address_of(object), address_of(object->table),
          NUMERAL(gc_size_of(object)), space == GC_FROZEN ? "-" : short_space_names[space],
          type_name(inspector, object->table));
    const String *string = (const String *)object;
    if (object->table->is.kind == TABLE_STRING)
        print(inspector, " \"%s\"", string_text(inspector->arena, string->characters, string->length, LONGEST_PREVIEW));
    print(inspector, "%s\n", space == GC_FROZEN || reach_has(&census->held, object) ? "" : " (dead)");
}

static void count_object(void *context, void *object) {
    Census *census = context;
    if (object_is_gap(object) || !is_wanted(census, object)) return;
    bool is_shown = census->wants_all || concerns_script(census, object);
    tally_add(is_shown ? &census->shown : &census->left_out, object);
    if (is_shown && census->wants_list && census->shown.count <= census->limit) list_object(census, object);
}

static Reach trace(Inspector *inspector, RootList roots, bool only_scripts) {
    Reach reach = reach_create(inspector);
    VECTOR_EACH (root, roots)
        if (root.is_scripts || !only_scripts) reach_add(&reach, root.object, root_index);
    reach_spread(&reach, NULL);
    return reach;
}

static bool read_request(Inspector *inspector, Census *census) {
    if (*inspector->operand) return refuse_usage(inspector);
    if (census->wants_live && census->wants_dead) return refuse(inspector, "No object is both -live and -dead.");
    if (option(inspector, "mt") && !(census->table = operand_type(inspector, option(inspector, "mt")))) return false;
    // As in SOS, -type takes any part of a name. C#'s own spelling serves too, as in "byte[]".
    const char *part = census->name_part;
    VECTOR_EACH (table, inspector->vm->tables)
        if (part && (strstr(type_name(inspector, table), part) || strstr(type_spelling(inspector, table), part)))
            map_put(inspector->arena, &census->matching_types, table, NULL, table);
    return read_space(inspector, &census->space) && option_count(inspector, "max", &census->limit);
}

void command_dumpheap(Inspector *inspector) {
    Census census = {.inspector = inspector,
                     .name_part = option(inspector, "type"),
                     .space = ANY_SPACE,
                     .wants_live = option(inspector, "live"),
                     .wants_dead = option(inspector, "dead"),
                     .wants_all = option(inspector, "all"),
                     .wants_list = !option(inspector, "stat"),
                     .limit = MOST_LINES_BY_DEFAULT,
                     .shown.inspector = inspector,
                     .left_out.inspector = inspector};
    if (!read_request(inspector, &census)) return;
    RootList roots = roots_list(inspector);
    census.held_by_script = trace(inspector, roots, true);
    census.held = trace(inspector, roots, false);
    gc_each_object(inspector->heap, count_object, &census);

    if (census.wants_list && census.shown.count > census.limit)
        print(inspector, "... and %s more; -max %" PRIu64 " lists them all, and -type or -gen picks some.\n",
              NUMERAL(census.shown.count - census.limit), census.shown.count);
    if (census.wants_list && census.shown.count) print(inspector, "\nStatistics:\n");
    int hidden_rows = tally_print(&census.shown, census.limit);
    print(inspector, "Total %s\n", tally_total(&census.shown));
    if (hidden_rows) print(inspector, "-max %" PRIu64 " shows every type.\n", census.limit + hidden_rows);
    if (census.left_out.count)
        print(inspector, "Literals and the library's own objects are left out; -all shows them.\n");
}
