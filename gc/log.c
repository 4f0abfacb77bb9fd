// The line that `--gc-log` prints for each collection. A space shows its size before and after, then its new budget.
#include "gc/heap.h"

#include <inttypes.h>

const char *gc_reason_text(GcReason reason) {
    static const char *const texts[] = {
#define GC_REASON(name, text) [GC_REASON_##name] = (text),
#include "gc/reasons.def"
#undef GC_REASON
    };
    return texts[reason];
}

typedef struct {
    char text[24];
} SizeText;

static SizeText size_text(size_t bytes) {
    SizeText size;
    if (bytes < KILOBYTES(10))
        snprintf(size.text, sizeof size.text, "%zuB", bytes);
    else if (bytes < MEGABYTES(10))
        snprintf(size.text, sizeof size.text, "%zuK", (bytes + KILOBYTES(1) / 2) / KILOBYTES(1));
    else
        snprintf(size.text, sizeof size.text, "%zuM", (bytes + MEGABYTES(1) / 2) / MEGABYTES(1));
    return size;
}

static const char *method_text(const GcEvent *event) {
    if (event->generation < GC_OLDEST) return "evacuated";
    return event->compacted ? "compacted" : "swept";
}

// The line is put together first, since standard error is not buffered.
void gc_print_event(const GcEvent *event, FILE *stream) {
    static const char *const names[GC_SPACE_COUNT] = {"gen0", "gen1", "gen2", "loh"};
    char spaces[GC_SPACE_COUNT * (3 * sizeof(SizeText) + 24)];
    size_t length = 0;
    for (int space = 0; space < GC_SPACE_COUNT; space++)
        length += (size_t)snprintf(spaces + length, sizeof spaces - length, "%s %s->%s (budget %s), ", names[space],
                                   size_text(event->before[space].size).text, size_text(event->after[space].size).text,
                                   size_text(event->after[space].budget).text);
    fprintf(stream, "[gc %" PRIu64 "] gen%d %s, %s: %spause %.3f ms, finalizers queued %zu\n", event->index,
            event->generation, gc_reason_text(event->reason), method_text(event), spaces,
            (double)event->pause_nanoseconds / 1e6, event->finalizers_queued);
}
