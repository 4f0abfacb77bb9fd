// What the report gathers during a run (record.c), and makes a page of (page.c and charts.c).
#pragma once

#include "base/map.h"
#include "cli/report/report.h"

#include <stdio.h>

enum {
    REASON_COUNT = 0
#define GC_REASON(name, text) +1
#include "gc/reasons.def"
#undef GC_REASON
};

// Objects of one type that were made at one place.
typedef struct {
    const MethodTable *table;
    uint32_t position; // In the script, or 0.
    uint64_t count, size;
    uint64_t survived_size; // Of those that outlived their first collection.
    uint64_t finalized, finalized_at_exit;
} Origin;

typedef struct {
    uint64_t count, total, longest; // Nanoseconds.
} Pauses;

// Consecutive collections. There is one in each until the list is full; then neighbours merge.
typedef struct {
    uint64_t first_index, start, end;
    Pauses pauses;
    int generation;   // The oldest that was collected.
    unsigned reasons; // A bit for each.
    uint64_t freed, survived, queued;
    size_t peak[GC_SPACE_COUNT], after[GC_SPACE_COUNT];
    size_t budget[GC_SPACE_COUNT], room[GC_SPACE_COUNT]; // What is left of the budget afterwards.
} Period;

enum { MOST_PERIODS = 1024 };

struct Report {
    const char *path, *script;
    FILE *file;
    Arena arena;

    VECTOR(Origin *) origins;         // An object's tag is its origin's index, doubled, plus 1 once it has survived.
    Map origin_numbers;               // (table, position) -> index + 1
    Period periods[MOST_PERIODS + 1]; // The extra one is for the end of the run.
    int period_count;
    uint64_t period_length;
    Pauses pauses[GC_GENERATION_COUNT][REASON_COUNT];
    size_t first_budgets[GC_SPACE_COUNT];
    size_t peak_size;
};

void pauses_add(Pauses *sum, Pauses more);

// ---- page.c ----

void page_write(Report *report, Vm *vm, SourceSet *sources, int exit_status);

const char *size_text(Arena *arena, double bytes);
const char *duration_text(Arena *arena, double nanoseconds);

// ---- charts.c: `periods[period_count]` holds the state at the end of the run. ----

void chart_space(Report *report, int space);
void chart_pauses(Report *report);
