// The commands that show the collector's state, and the two that drive it.
#include "vm/inspect/inspector.h"

enum { BAR_WIDTH = 20, MOST_TYPES_SHOWN = 12, MOST_QUEUED_SHOWN = 20, MOST_REGIONS_SHOWN = 60 };
enum { LEAST_LIBRARY_BYTES_SHOWN = 4096 };

// ---- !eeheap ----

static void print_bar(Inspector *inspector, size_t used, size_t budget) {
    size_t filled = (used * BAR_WIDTH + budget - 1) / budget;
    print(inspector, "[");
    for (size_t i = 0; i < BAR_WIDTH; i++) print(inspector, i < filled ? "█" : "·");
    print(inspector, "] %3zu%% of %s\n", used * 100 / budget, NUMERAL(budget));
}

typedef struct {
    Inspector *inspector;
    int count;
} Listing;

static void print_region(void *context, const GcRegionInfo *region) {
    Listing *listing = context;
    if (listing->count++ < MOST_REGIONS_SHOWN)
        print(listing->inspector, ADDRESS " " ADDRESS " %13s %s\n", address_of(region->start), address_of(region->top),
              NUMERAL(region->top - region->start), space_name(region->space));
}

static void print_regions(Inspector *inspector) {
    Listing listing = {.inspector = inspector};
    print_heading(inspector, "%16s %16s %13s %s", "Begin", "Allocated", "Size", "Region of");
    gc_each_region(inspector->heap, print_region, &listing);
    if (listing.count > MOST_REGIONS_SHOWN)
        print(inspector, "... and %s more\n", NUMERAL(listing.count - MOST_REGIONS_SHOWN));
    print(inspector, "\n");
}

void command_eeheap(Inspector *inspector) {
    if (option(inspector, "gc")) print_regions(inspector);
    GcStatistics statistics = gc_statistics(inspector->heap);
    print_heading(inspector, "%-17s %13s %6s  %s", "", "Size", "GCs", "Budget spent since its last collection");
    for (int i = 0; i < GC_SPACE_COUNT; i++) {
        const GcSpace *space = &statistics.spaces[i];
        print(inspector, "%-17s %13s %6s  ", space_name(i), NUMERAL(space->size),
              NUMERAL(statistics.collections[MIN(i, GC_OLDEST)]));
        print_bar(inspector, space->entered, space->budget);
    }
    print(inspector, "%-17s %13s bytes, in %s committed; the frozen heap has %s more\n",
          "GC Heap Size:", NUMERAL(statistics.size), NUMERAL(statistics.committed), NUMERAL(statistics.frozen_size));
}

// ---- !finalizequeue ----

typedef struct {
    Tally tally;
    uint64_t suppressed; // These are not in the tally.
} Finalizables;

static bool is_suppressed(const void *object) { return gc_header_of(object)->word & GC_HEADER_SKIP_FINALIZER; }

static void count_listed(void *context, void *object) {
    Finalizables *listed = context;
    if (!(gc_layout_of(object)->flags & GC_LAYOUT_FINALIZER)) return;
    if (is_suppressed(object))
        listed->suppressed++;
    else
        tally_add(&listed->tally, object);
}

static void print_queued(void *context, void *entry) {
    Listing *listing = context;
    const Object *object = entry;
    if (listing->count++ < MOST_QUEUED_SHOWN)
        print(listing->inspector, "  " ADDRESS " %s%s\n", address_of(object),
              type_name(listing->inspector, object->table), is_suppressed(object) ? " (suppressed)" : "");
}

void command_finalizequeue(Inspector *inspector) {
    Finalizables listed = {.tally.inspector = inspector};
    for (int generation = 0; generation < GC_GENERATION_COUNT; generation++) {
        uint64_t count = listed.tally.count, suppressed = listed.suppressed;
        gc_each_listed(inspector->heap, generation, count_listed, &listed);
        count = listed.tally.count - count;
        print(inspector, "generation %d has %s finalizable object%s", generation, NUMERAL(count), plural(count));
        if (listed.suppressed > suppressed)
            print(inspector, ", and %s suppressed", NUMERAL(listed.suppressed - suppressed));
        print(inspector, "\n");
    }
    tally_print(&listed.tally, UINT64_MAX);

    size_t pending = gc_pending_finalizers(inspector->heap);
    print_heading(inspector, "Ready for finalization %s object%s (the f-reachable queue)", NUMERAL(pending),
                  plural(pending));
    gc_each_queued(inspector->heap, print_queued, &(Listing){.inspector = inspector});
    if (pending > MOST_QUEUED_SHOWN) print(inspector, "  ... and %s more\n", NUMERAL(pending - MOST_QUEUED_SHOWN));
    if (inspector->vm->scheduler.finalizers_are_held)
        print(inspector, "The finalizer thread is held; !finalize lets it run.\n");
}

// ---- !gc and !finalize ----

static void print_survivors(Inspector *inspector, const GcEvent *event) {
    for (int space = 0; space < GC_SPACE_COUNT; space++) {
        if (!event->survived[space]) continue;
        if (space < GC_OLDEST)
            print(inspector, "Promoted %s bytes from generation %d to %d.\n", NUMERAL(event->survived[space]), space,
                  space + 1);
        else
            print(inspector, "Kept %s bytes in %s%s.\n", NUMERAL(event->survived[space]),
                  space == GC_LARGE ? "the " : "", space_name(space));
    }
}

// The library's types are named only where they amount to something, since printing alone leaves garbage.
static void print_freed(Inspector *inspector, Tally *freed) {
    uint64_t named = 0;
    VECTOR_EACH (row, freed->rows) {
        if (!row->is_scripts && row->size < LEAST_LIBRARY_BYTES_SHOWN) row->count = 0;
        named += row->count;
    }
    print(inspector, "Freed %s%s\n", tally_total(freed), !named ? "." : named < freed->count ? ", including:" : ":");
    tally_print(freed, MOST_TYPES_SHOWN);
}

void command_gc(Inspector *inspector) {
    const char *text = *inspector->operand ? inspector->operand : "2";
    if (text[0] < '0' || text[0] > '2' || text[1]) {
        refuse_usage(inspector);
        return;
    }
    GcHeap *heap = inspector->heap;
    Tally freed = {.inspector = inspector}, queued = {.inspector = inspector};
    gc_each_object(heap, tally_add, &freed);
    gc_each_queued(heap, tally_remove, &queued);
    inspector->vm->scheduler.finalizers_are_held = true;
    gc_collect(heap, text[0] - '0', 0);
    inspector->vm->scheduler.finalizers_are_held = gc_pending_finalizers(heap) > 0;
    gc_each_object(heap, tally_remove, &freed);
    gc_each_queued(heap, tally_add, &queued);

    GcEvent event = gc_statistics(heap).last;
    print_heading(inspector, "Collected generation %d%s.", event.generation,
                  event.generation > text[0] - '0' ? ", whose budget was spent" : "");
    print_freed(inspector, &freed);
    print_survivors(inspector, &event);
    print(inspector, "Queued %s object%s for finalization%s\n", NUMERAL(queued.count), plural(queued.count),
          queued.count ? ":" : ".");
    tally_print(&queued, MOST_TYPES_SHOWN);
    if (gc_pending_finalizers(heap))
        print(inspector, "The finalizer thread is held: !finalizequeue shows its queue, and !finalize lets it run.\n");
}

void command_finalize(Inspector *inspector) {
    size_t pending = gc_pending_finalizers(inspector->heap);
    if (pending)
        print(inspector, "Finalizing %s object%s.\n", NUMERAL(pending), plural(pending));
    else
        print(inspector, "The f-reachable queue is empty; !gc puts dead objects on it.\n");
    inspector->outcome = INSPECT_WAIT_FINALIZERS;
}
