// The report's charts, as inline SVG. Time runs from the heap's creation to the end of the run.
#include "cli/report/record.h"

#include <math.h>
#include <sys/param.h>

enum { LEFT = 62, TOP = 8, PLOT_HEIGHT = 110, BOTTOM = 20, RIGHT = 4, HALF_WIDTH = 520, FULL_WIDTH = 1080 };

typedef struct {
    Report *report;
    int width;
    double duration, ceiling;
} Chart;

typedef const char *Formatter(Arena *arena, double value);

static double x_of(const Chart *chart, uint64_t time) {
    return LEFT + (chart->width - LEFT - RIGHT) * (double)time / chart->duration;
}
static double y_of(const Chart *chart, double value) { return TOP + PLOT_HEIGHT * (1 - value / chart->ceiling); }

static Chart begin_chart(Report *report, int width, double ceiling, Formatter *format) {
    Chart chart = {report, width, (double)report->periods[report->period_count].end, ceiling};
    static const char *const anchors[] = {"start", "middle", "end"};
    fprintf(report->file, "<svg viewBox='0 0 %d %d' role='img'>", width, TOP + PLOT_HEIGHT + BOTTOM);
    for (int half = 0; half < COUNT_OF(anchors); half++) {
        double value = ceiling * half / 2, time = chart.duration * half / 2, y = y_of(&chart, value);
        fprintf(report->file,
                "<path class='grid' d='M%d %.1fH%d'/><text x='%d' y='%.1f' dy='4' text-anchor='end'>%s</text>", LEFT, y,
                width - RIGHT, LEFT - TOP, y, format(&report->arena, value));
        fprintf(report->file, "<text x='%.1f' y='%d' dy='-4' text-anchor='%s'>%s</text>\n",
                x_of(&chart, (uint64_t)time), TOP + PLOT_HEIGHT + BOTTOM, anchors[half],
                duration_text(&report->arena, time));
    }
    return chart;
}

// The size at which the space will next be collected.
static double threshold(const Period *period, int space) {
    return (double)(period->after[space] + period->room[space]);
}

static void draw_size(const Chart *chart, int space) {
    const Report *report = chart->report;
    fprintf(report->file, "<path class='size' d='M%d %.1f", LEFT, y_of(chart, 0));
    for (int i = 0; i <= report->period_count; i++) {
        const Period *period = &report->periods[i];
        fprintf(report->file, "L%.1f %.1fH%.1fV%.1f", x_of(chart, period->start),
                y_of(chart, (double)period->peak[space]), x_of(chart, period->end),
                y_of(chart, (double)period->after[space]));
    }
    fprintf(report->file, "V%.1f'/>\n", y_of(chart, 0));
}

static void draw_threshold(const Chart *chart, int space) {
    const Report *report = chart->report;
    fprintf(report->file, "<path class='budget' d='M%d %.1f", LEFT, y_of(chart, (double)report->first_budgets[space]));
    for (int i = 0; i <= report->period_count; i++)
        fprintf(report->file, "H%.1fV%.1f", x_of(chart, report->periods[i].end),
                y_of(chart, threshold(&report->periods[i], space)));
    fputs("'/>\n", report->file);
}

void chart_space(Report *report, int space) {
    double highest = (double)report->first_budgets[space];
    for (int i = 0; i <= report->period_count; i++)
        highest = MAX(highest, MAX((double)report->periods[i].peak[space], threshold(&report->periods[i], space)));
    double unit = exp2(floor(log2(highest)) - 1);
    Chart chart = begin_chart(report, HALF_WIDTH, ceil(highest / unit) * unit, size_text);
    draw_size(&chart, space);
    draw_threshold(&chart, space);
    fputs("</svg>\n", report->file);
}

void chart_pauses(Report *report) {
    double highest = 1;
    for (int i = 0; i < report->period_count; i++) highest = MAX(highest, (double)report->periods[i].pauses.longest);
    double unit = pow(10, floor(log10(highest)));
    Chart chart = begin_chart(report, FULL_WIDTH, ceil(highest / unit) * unit, duration_text);
    for (int generation = 0; generation < GC_GENERATION_COUNT; generation++) {
        fprintf(report->file, "<path class='pause space%d' d='", generation);
        for (const Period *period = report->periods; period < report->periods + report->period_count; period++)
            if (period->generation == generation)
                fprintf(report->file, "M%.1f %.1fV%.1f", x_of(&chart, period->start), y_of(&chart, 0),
                        y_of(&chart, (double)period->pauses.longest));
        fputs("'/>\n", report->file);
    }
    fputs("</svg>\n", report->file);
}
