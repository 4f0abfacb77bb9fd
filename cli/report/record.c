// Watches the run. Each new object is tagged with its origin, and the tag follows it to its survival or its finalizer.
#include "cli/report/record.h"

#include <errno.h>
#include <sys/param.h>

enum { TAG_HAS_SURVIVED = 1 };

static Origin *origin_of(const Report *report, const void *object) {
    return report->origins.items[gc_tag_of(object) / 2];
}

static void on_allocation(void *context, Vm *vm, Object *object) {
    Report *report = context;
    uint32_t position = vm_script_position(vm);
    const void *place = (const void *)(uintptr_t)position;
    uintptr_t number = (uintptr_t)map_get(&report->origin_numbers, object->table, place);
    if (!number) {
        Origin origin = {.table = object->table, .position = position};
        VECTOR_PUSH(&report->arena, &report->origins, arena_copy(&report->arena, &origin, sizeof origin));
        number = report->origins.count;
        map_put(&report->arena, &report->origin_numbers, object->table, place, (const void *)number);
    }
    gc_set_tag(object, 2 * (number - 1));
    Origin *origin = origin_of(report, object);
    origin->count++;
    origin->size += gc_size_of(object);
}

static void on_finalization(void *context, const Object *object, bool is_exit_pass) {
    Origin *origin = origin_of(context, object);
    origin->finalized++;
    origin->finalized_at_exit += is_exit_pass;
}

static void note_survivor(void *context, void *object) {
    if (gc_tag_of(object) & TAG_HAS_SURVIVED) return;
    gc_set_tag(object, gc_tag_of(object) | TAG_HAS_SURVIVED);
    origin_of(context, object)->survived_size += gc_size_of(object);
}

// A large object has its regions to itself.
static void note_large_survivor(void *context, const GcRegionInfo *region) {
    if (region->space == GC_LARGE) note_survivor(context, region->start + GC_HEADER_SIZE);
}

void pauses_add(Pauses *sum, Pauses more) {
    *sum = (Pauses){sum->count + more.count, sum->total + more.total, MAX(sum->longest, more.longest)};
}

static Period period_of(const GcEvent *event) {
    Period period = {.first_index = event->index,
                     .start = event->start_nanoseconds,
                     .end = event->start_nanoseconds + event->pause_nanoseconds,
                     .pauses = {1, event->pause_nanoseconds, event->pause_nanoseconds},
                     .generation = event->generation,
                     .reasons = 1U << event->reason,
                     .queued = event->finalizers_queued};
    for (int space = 0; space < GC_SPACE_COUNT; space++) {
        period.peak[space] = event->before[space].size;
        period.after[space] = event->after[space].size;
        period.budget[space] = event->after[space].budget;
        period.room[space] = event->after[space].budget - MIN(event->after[space].entered, event->after[space].budget);
        period.freed += event->before[space].size - event->after[space].size;
        period.survived += event->survived[space];
    }
    return period;
}

static Period merge(const Period *earlier, Period later) {
    later.first_index = earlier->first_index;
    later.start = earlier->start;
    pauses_add(&later.pauses, earlier->pauses);
    later.generation = MAX(later.generation, earlier->generation);
    later.reasons |= earlier->reasons;
    later.freed += earlier->freed;
    later.survived += earlier->survived;
    later.queued += earlier->queued;
    for (int space = 0; space < GC_SPACE_COUNT; space++)
        later.peak[space] = MAX(later.peak[space], earlier->peak[space]);
    return later;
}

static void note_first_budgets(Report *report, const GcEvent *event) {
    for (int space = 0; space < GC_SPACE_COUNT && !report->period_count; space++)
        report->first_budgets[space] = event->before[space].budget;
}

static void add_period(Report *report, Period period) {
    Period *periods = report->periods;
    int last = report->period_count - 1;
    if (last >= 0 && periods[last].pauses.count < report->period_length) {
        periods[last] = merge(&periods[last], period);
        return;
    }
    if (report->period_count == MOST_PERIODS) {
        report->period_count /= 2;
        report->period_length *= 2;
        for (int i = 0; i < report->period_count; i++) periods[i] = merge(&periods[2 * i], periods[2 * i + 1]);
    }
    periods[report->period_count++] = period;
}

static void on_collection(void *context, Vm *vm, const GcEvent *event) {
    Report *report = context;
    gc_each_promoted(vm_heap(vm), note_survivor, report);
    if (event->generation == GC_OLDEST) gc_each_region(vm_heap(vm), note_large_survivor, report);
    note_first_budgets(report, event);
    Period period = period_of(event);
    add_period(report, period);
    pauses_add(&report->pauses[event->generation][event->reason], period.pauses);
    size_t size = 0;
    for (int space = 0; space < GC_SPACE_COUNT; space++) size += event->before[space].size;
    report->peak_size = MAX(report->peak_size, size);
}

static void complain(const char *path) { fprintf(stderr, "cslite: cannot write '%s': %s\n", path, strerror(errno)); }

Report *report_begin(const char *path, VmOptions *options) {
    FILE *file = fopen(path, "we");
    if (!file) {
        complain(path);
        return NULL;
    }
    Report *report = memory_resize(NULL, sizeof *report);
    *report = (Report){.path = path, .script = options->arguments[0], .file = file, .period_length = 1};
    options->observer = (VmObserver){report, on_allocation, on_collection, on_finalization};
    return report;
}

bool report_end(Report *report, Vm *vm, SourceSet *sources, int exit_status) {
    GcStatistics statistics = gc_statistics(vm_heap(vm));
    GcEvent end = {.start_nanoseconds = gc_age_nanoseconds(vm_heap(vm))};
    memcpy(end.before, statistics.spaces, sizeof end.before);
    memcpy(end.after, statistics.spaces, sizeof end.after);
    note_first_budgets(report, &end);
    report->periods[report->period_count] = period_of(&end);
    report->peak_size = MAX(report->peak_size, statistics.size);

    page_write(report, vm, sources, exit_status);
    bool is_written = !ferror(report->file);
    is_written &= fclose(report->file) == 0;
    if (!is_written) complain(report->path);
    arena_free(&report->arena);
    free(report);
    return is_written;
}
