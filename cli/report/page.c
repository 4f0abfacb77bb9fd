// The report's page: HTML with no script in it. Whatever comes from the user's program goes through `write_text`.
#include "cli/report/record.h"
#include "compiler/loading/loader.h"
#include "vm/inspect/inspect.h"

#include <sys/param.h>
#include <unicode/utf8.h>

enum { MOST_ROWS = 40, LONGEST_TEXT = 160, MOST_PERIODS_UNFOLDED = 10 };

extern const char report_style[];
__asm__(".pushsection .rodata\nreport_style: .incbin \"cli/report/style.css\"\n.byte 0\n.popsection");

// The sum of the origins that have the same type, or the same line, or both.
typedef struct {
    Origin sum;     // With the type and the position of the first.
    Origin largest; // By size.
    uint64_t weight;
} Row;

typedef VECTOR(Row *) Rows;
typedef enum { BY_TYPE = 1, BY_LINE = 2, ONLY_FINALIZED = 4 } Grouping;

typedef struct {
    Report *report;
    FILE *file;
    Arena *arena;
    Vm *vm;
    SourceSet *sources;
} Page;

// ---- Text ----

static const char *scaled_text(Arena *arena, double value, double step, const char *const units[4]) {
    int unit = 0;
    for (; value >= step && unit < 3; unit++) value /= step;
    return arena_format(arena, value < 100 ? "%.3g %s" : "%.0f %s", value, units[unit]);
}

const char *size_text(Arena *arena, double bytes) {
    return scaled_text(arena, bytes, 1024, (const char *[]){"B", "KB", "MB", "GB"});
}
const char *duration_text(Arena *arena, double nanoseconds) {
    return scaled_text(arena, nanoseconds, 1000, (const char *[]){"ns", "µs", "ms", "s"});
}

// Up to the end of its line, and within bounds.
static void write_text(const Page *page, const char *text) {
    for (int length = 0; *text && !source_line_break(text); text++, length++) {
        if (length >= LONGEST_TEXT && !U8_IS_TRAIL(*text)) {
            fputs("…", page->file);
            return;
        }
        fprintf(page->file, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
    }
}

static void write_number(const Page *page, uint64_t number) { fprintf(page->file, "<td>%s", NUMERAL(number)); }
static void write_size(const Page *page, uint64_t bytes) {
    fprintf(page->file, "<td>%s", size_text(page->arena, (double)bytes));
}
static void write_duration(const Page *page, uint64_t time) {
    fprintf(page->file, "<td>%s", duration_text(page->arena, (double)time));
}

static void write_type(const Page *page, const MethodTable *table) {
    fputs("<td class='text'><code>", page->file);
    write_text(page, type_display(loader_type_of(table)));
    fputs("</code>", page->file);
}

// Two cells: the place, and what is written there.
static void write_line(const Page *page, uint32_t position) {
    if (!position) {
        fputs("<td class='text' colspan='2'>(the library)", page->file);
        return;
    }
    Position place = source_position(page->sources, position);
    fputs("<td class='place'>", page->file);
    write_text(page, basename(place.source->path));
    fprintf(page->file, ":%d<td class='text'><code>", place.line);
    write_text(page, place.line_text + strspn(place.line_text, " \t"));
    fputs("</code>", page->file);
}

// ---- The summary and the charts ----

static void write_figure(const Page *page, const char *figure, const char *meaning) {
    fprintf(page->file, "<div><b>%s</b>%s</div>\n", figure, meaning);
}

static void write_summary(const Page *page, int exit_status) {
    const Report *report = page->report;
    Pauses pauses = {0};
    uint64_t finalized = 0, duration = report->periods[report->period_count].end;
    for (int i = 0; i < report->period_count; i++) pauses_add(&pauses, report->periods[i].pauses);
    VECTOR_EACH (origin, report->origins) finalized += origin->finalized;

    fputs("<h1>The heap of ", page->file);
    write_text(page, report->script);
    fprintf(page->file,
            "</h1>\n<p>It ran for %s, slowed by being watched, and ended with status %d.\n<div class='figures'>\n",
            duration_text(page->arena, (double)duration), exit_status);
    write_figure(page, size_text(page->arena, (double)gc_allocated_bytes(vm_heap(page->vm))), "allocated");
    write_figure(page, size_text(page->arena, (double)report->peak_size), "at the peak");
    write_figure(page, NUMERAL(pauses.count), "collections");
    write_figure(page, duration_text(page->arena, (double)pauses.total), "paused in all");
    write_figure(page, duration_text(page->arena, (double)pauses.longest), "longest pause");
    write_figure(page, NUMERAL(finalized), "finalized");
    fputs("</div>\n", page->file);
}

static void write_spaces(const Page *page) {
    static const char *const names[GC_SPACE_COUNT] = {"Generation 0", "Generation 1", "Generation 2",
                                                      "Large object heap"};
    Report *report = page->report;
    fputs("<h2>Size and budget</h2>\n<p>A generation is collected when it reaches the dashed line, where its budget is "
          "spent.\n<div class='charts'>\n",
          page->file);
    for (int space = 0; space < GC_SPACE_COUNT; space++) {
        fprintf(page->file,
                "<figure class='space%d'><figcaption><b>%s</b><span>budget %s at first, %s at the "
                "end</span></figcaption>\n",
                space, names[space], size_text(page->arena, (double)report->first_budgets[space]),
                size_text(page->arena, (double)report->periods[report->period_count].budget[space]));
        chart_space(report, space);
        fputs("</figure>\n", page->file);
    }
    fputs("</div>\n", page->file);
}

// ---- Collections ----

static void write_pauses_by_reason(const Page *page) {
    fputs("<table><tr><th class='text'>Collected<th class='text'>Reason<th>Count<th>Mean pause<th>Longest<th>Total\n",
          page->file);
    for (int generation = 0; generation < GC_GENERATION_COUNT; generation++) {
        for (int reason = 0; reason < REASON_COUNT; reason++) {
            Pauses pauses = page->report->pauses[generation][reason];
            if (!pauses.count) continue;
            fprintf(page->file, "<tr><td class='text space%d'>generation %d<td class='text'>%s", generation, generation,
                    gc_reason_text(reason));
            write_number(page, pauses.count);
            write_duration(page, pauses.total / pauses.count);
            write_duration(page, pauses.longest);
            write_duration(page, pauses.total);
        }
    }
    fputs("</table>\n", page->file);
}

static void write_period(const Page *page, const Period *period) {
    fprintf(page->file, "\n<tr><td>%s", NUMERAL(period->first_index));
    if (period->pauses.count > 1) fprintf(page->file, "–%s", NUMERAL(period->first_index + period->pauses.count - 1));
    write_duration(page, period->start);
    fprintf(page->file, "<td class='space%d'>%d<td>", period->generation, period->generation);
    for (int reason = 0; reason < REASON_COUNT; reason++)
        if (period->reasons >> reason & 1) fprintf(page->file, " %s", gc_reason_text(reason));
    write_duration(page, period->pauses.longest);
    write_size(page, period->freed);
    write_size(page, period->survived);
    write_number(page, period->queued);
}

static void write_collections(const Page *page) {
    Report *report = page->report;
    fputs("<h2>Collections</h2>\n", page->file);
    if (!report->period_count) {
        fputs("<p>There were none: no budget was spent.\n", page->file);
        return;
    }
    fputs("<p>Each bar is a pause, in the colour of the oldest generation that it collected.\n", page->file);
    chart_pauses(report);
    write_pauses_by_reason(page);
    fprintf(page->file, "<details%s><summary>Every collection</summary>\n",
            report->period_count <= MOST_PERIODS_UNFOLDED ? " open" : "");
    if (report->period_length > 1)
        fprintf(page->file,
                "<p>Each row stands for %s collections, with their oldest generation and their longest pause.\n",
                NUMERAL(report->period_length));
    fputs("<table><tr><th>Number<th>At<th>Generation<th>Reason<th>Pause<th>Freed<th>Survived<th>Finalizers queued",
          page->file);
    for (int i = 0; i < report->period_count; i++) write_period(page, &report->periods[i]);
    fputs("</table></details>\n", page->file);
}

// ---- Objects ----

static int compare_rows(const void *left, const void *right) {
    const Row *first = *(const Row *const *)left, *second = *(const Row *const *)right;
    if (first->weight != second->weight) return first->weight < second->weight ? 1 : -1;
    return (first->sum.position > second->sum.position) - (first->sum.position < second->sum.position);
}

static void add_origin(Row *row, const Origin *origin, Grouping grouping) {
    if (origin->size > row->largest.size) row->largest = *origin;
    row->sum.count += origin->count;
    row->sum.size += origin->size;
    row->sum.survived_size += origin->survived_size;
    row->sum.finalized += origin->finalized;
    row->sum.finalized_at_exit += origin->finalized_at_exit;
    row->weight = grouping & ONLY_FINALIZED ? row->sum.finalized : row->sum.size;
}

// The heaviest first.
static Rows group_origins(const Page *page, Grouping grouping) {
    Rows rows = {0};
    Map by_key = {0};
    VECTOR_EACH (origin, page->report->origins) {
        if ((grouping & ONLY_FINALIZED) && !origin->finalized) continue;
        const void *type = grouping & BY_TYPE ? (const void *)origin->table : &rows;
        const char *line = (grouping & BY_LINE) && origin->position
                               ? source_position(page->sources, origin->position).line_text
                               : NULL;
        Row *row = map_get(&by_key, type, line);
        if (!row) {
            row = arena_copy(page->arena, &(Row){.sum = {origin->table, origin->position}}, sizeof *row);
            map_put(page->arena, &by_key, type, line, row);
            VECTOR_PUSH(page->arena, &rows, row);
        }
        add_origin(row, origin, grouping);
    }
    if (rows.count) qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    return rows;
}

static void write_rows(const Page *page, Rows rows, Grouping grouping) {
    for (int i = 0; i < MIN(rows.count, MOST_ROWS); i++) {
        const Origin *sum = &rows.items[i]->sum;
        fputs("\n<tr>", page->file);
        if (grouping & BY_LINE) write_line(page, sum->position);
        write_type(page, rows.items[i]->largest.table);
        write_number(page, sum->count);
        if (grouping & ONLY_FINALIZED) {
            write_number(page, sum->finalized - sum->finalized_at_exit);
            write_number(page, sum->finalized_at_exit);
        } else {
            write_size(page, sum->size);
            fprintf(page->file, "<td>%.1f%%", 100 * (double)sum->survived_size / (double)sum->size);
        }
        fprintf(page->file, "<td class='bar'><i style='width:%.0f%%'></i>",
                100 * (double)rows.items[i]->weight / (double)rows.items[0]->weight);
    }
    fputs("</table>\n", page->file);
    if (rows.count > MOST_ROWS) fprintf(page->file, "<p>And %s smaller rows.\n", NUMERAL(rows.count - MOST_ROWS));
}

static void write_objects(const Page *page, Grouping grouping, const char *title, const char *introduction,
                          const char *columns) {
    Rows rows = group_origins(page, grouping);
    fprintf(page->file, "<h2>%s</h2>\n<p>%s\n", title, rows.count ? introduction : "There were none.");
    if (!rows.count) return;
    fprintf(page->file, "<table><tr>%s%s<th>", grouping & BY_LINE ? "<th class='text' colspan='2'>Made at" : "",
            columns);
    write_rows(page, rows, grouping);
}

void page_write(Report *report, Vm *vm, SourceSet *sources, int exit_status) {
    Page page = {report, report->file, &report->arena, vm, sources};
    fprintf(page.file,
            "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n<meta name='viewport' "
            "content='width=device-width'>\n<style>\n%s</style>\n<title>GC report: ",
            report_style);
    write_text(&page, report->script);
    fputs("</title>\n", page.file);
    write_summary(&page, exit_status);
    write_spaces(&page);
    write_collections(&page);
    write_objects(&page, BY_TYPE | BY_LINE | ONLY_FINALIZED, "Finalized instead of disposed",
                  "Nothing called <code>GC.SuppressFinalize</code> on these, as <code>Dispose</code> would have.",
                  "<th class='text'>Type<th>Made<th>Finalized as garbage<th>Finalized at exit");
    write_objects(&page, BY_LINE, "Allocation by source line",
                  "What the library allocates counts for the line that called it.",
                  "<th class='text'>Mostly<th>Objects<th>Size<th>Survived");
    write_objects(&page, BY_TYPE, "Allocation by type",
                  "The survivors are the bytes that outlived their first collection.",
                  "<th class='text'>Type<th>Objects<th>Size<th>Survived");
    fputs("</html>\n", page.file);
}
