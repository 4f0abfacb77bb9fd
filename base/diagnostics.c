#include "base/diagnostics.h"

#include <ctype.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <unistd.h>

enum {
    MOST_ERRORS_SHOWN = 100,
    TAB_WIDTH = 4,
    CONTEXT_BYTES = 120, // How much of a long line is shown on each side of an error's start.
    LONGEST_SPELLING = 64,
};

#define CSL(number) (-(number))
static const struct {
    int number;
    const char *format;
} kinds[] = {
#define DIAGNOSTIC(name, number, format) [ERROR_##name] = {number, format},
#include "base/diagnostics.def"
#undef DIAGNOSTIC
};

// A format says "a '%s'", not knowing what the name will start with.
static const char *with_articles(Arena *arena, const char *message) {
    for (const char *article = strstr(message, "a '"); article; article = strstr(article + 1, "a '")) {
        if ((article > message && article[-1] != ' ') || !article[3] || !strchr("aeioAEIO", article[3])) continue;
        return arena_format(arena, "%.*san%s", (int)(article - message), message, with_articles(arena, article + 1));
    }
    return message;
}

void diagnostics_report_list(Diagnostics *diagnostics, Span span, DiagnosticKind kind, va_list arguments) {
    const char *message =
        with_articles(diagnostics->arena, arena_format_list(diagnostics->arena, kinds[kind].format, arguments));
    VECTOR_PUSH(diagnostics->arena, &diagnostics->errors, (Diagnostic){.kind = kind, .span = span, .message = message});
}

void diagnostics_report(Diagnostics *diagnostics, Span span, DiagnosticKind kind, ...) {
    va_list arguments;
    va_start(arguments, kind);
    diagnostics_report_list(diagnostics, span, kind, arguments);
    va_end(arguments);
}

void diagnostics_note(Diagnostics *diagnostics, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_format_list(diagnostics->arena, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(diagnostics->arena, &VECTOR_LAST(diagnostics->errors).notes, note);
}

typedef struct {
    FILE *stream;
    const char *bold, *red, *blue, *plain;
} Printer;

static Printer printer_for(FILE *stream) {
    const char *no_colour = getenv("NO_COLOR");
    if ((no_colour && *no_colour) || !isatty(fileno(stream))) return (Printer){stream, "", "", "", ""};
    return (Printer){stream, "\033[1m", "\033[1;31m", "\033[1;34m", "\033[0m"};
}

static int cells_of(UChar32 character) {
    if (U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK)) return 0;
    int width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

// Prints text that starts `column` terminal cells into its line, and returns the column after it.
static int print_text(FILE *stream, const char *text, const char *end, int column) {
    for (int i = 0; text + i < end;) {
        int start = i;
        UChar32 character;
        U8_NEXT_UNSAFE(text, i, character);
        if (character == '\t') {
            column += fprintf(stream, "%*s", TAB_WIDTH - column % TAB_WIDTH, "");
        } else if (u_iscntrl(character)) {
            column += fprintf(stream, " ");
        } else {
            fwrite(text + start, 1, i - start, stream);
            column += cells_of(character);
        }
    }
    return column;
}

//     3 | int count = "three";
//       |             ^^^^^^^
static void print_excerpt(const Printer *printer, Position position, Span span, int gutter) {
    const Source *source = position.source;
    const char *line = position.line_text;
    const char *start = source->text + (span.start - source->base), *first = line, *last = start;
    if (start - line > CONTEXT_BYTES) first = start - CONTEXT_BYTES;
    while (U8_IS_TRAIL(*first)) first++;
    while (*last && !source_line_break(last) && (last - start < CONTEXT_BYTES || U8_IS_TRAIL(*last))) last++;
    const char *end = span.end - span.start < (size_t)(last - start) ? start + (span.end - span.start) : last;

    FILE *stream = printer->stream;
    fprintf(stream, "%s%*d |%s ", printer->blue, gutter, position.line, printer->plain);
    int from = print_text(stream, first, start, first > line ? fprintf(stream, "...") : 0);
    int to = print_text(stream, start, end, from);
    print_text(stream, end, last, to);
    if (*last && !source_line_break(last)) fputs("...", stream);
    fprintf(stream, "\n%s%*s |%s %*s^", printer->blue, gutter, "", printer->red, from, "");
    for (int column = from + 1; column < to; column++) fputc('^', stream);
    fprintf(stream, "%s\n", printer->plain);
}

static void print_error(const Printer *printer, SourceSet *sources, const Diagnostic *error) {
    Position position = source_position(sources, error->span.start);
    FILE *stream = printer->stream;
    fputs(printer->bold, stream);
    // An error in the program as a whole is put at the start of the first script.
    const Source *source = position.source;
    VECTOR_EACH (file, sources->files)
        if (!source && !file->is_library) source = file;
    if (source) fprintf(stream, "%s:%d:%d: ", source->path, position.line ?: 1, position.column ?: 1);

    int number = kinds[error->kind].number;
    fprintf(stream, "%serror %s%04d:%s%s %s%s\n", printer->red, number < 0 ? "CSL" : "CS", abs(number), printer->plain,
            printer->bold, error->message, printer->plain);
    int gutter = 1 + snprintf(NULL, 0, "%4d", position.line);
    if (position.source) print_excerpt(printer, position, error->span, gutter);
    VECTOR_EACH (note, error->notes) fprintf(stream, "%s%*s =%s %s\n", printer->blue, gutter, "", printer->plain, note);
}

// Errors at one place keep the order in which they were reported.
static int compare_errors(const void *first, const void *second) {
    const Diagnostic *a = *(const Diagnostic *const *)first, *b = *(const Diagnostic *const *)second;
    if (a->span.start != b->span.start) return a->span.start < b->span.start ? -1 : 1;
    return a < b ? -1 : a > b;
}

static bool is_repeat(const Diagnostic *const *sorted, int index) {
    for (int i = index - 1; i >= 0 && sorted[i]->span.start == sorted[index]->span.start; i--)
        if (strcmp(sorted[i]->message, sorted[index]->message) == 0) return true;
    return false;
}

void diagnostics_print(const Diagnostics *diagnostics, SourceSet *sources, FILE *stream) {
    int count = diagnostics->errors.count, shown = 0, next = 0;
    const Diagnostic **sorted = ARENA_ARRAY(diagnostics->arena, const Diagnostic *, count);
    for (int i = 0; i < count; i++) sorted[i] = &diagnostics->errors.items[i];
    qsort(sorted, count, sizeof *sorted, compare_errors);

    Printer printer = printer_for(stream);
    for (; next < count && shown < MOST_ERRORS_SHOWN; next++) {
        if (is_repeat(sorted, next)) continue;
        if (shown++) fputc('\n', stream);
        print_error(&printer, sources, sorted[next]);
    }
    if (next < count) fprintf(stream, "\n... and %d more errors\n", count - next);
}

// The edits between two words: inserting, deleting, replacing and swapping neighbours each count as one.
// Case is ignored.
static int edit_distance(const char *first, int first_length, const char *second, int second_length) {
    int table[LONGEST_SPELLING + 1][LONGEST_SPELLING + 1];
    for (int i = 0; i <= first_length; i++) {
        for (int j = 0; j <= second_length; j++) {
            int best = i + j;
            if (i && j) {
                int a = tolower((uint8_t)first[i - 1]), b = tolower((uint8_t)second[j - 1]);
                best = table[i - 1][j - 1] + (a != b);
                if (table[i - 1][j] < best) best = table[i - 1][j] + 1;
                if (table[i][j - 1] < best) best = table[i][j - 1] + 1;
                bool is_swap =
                    i > 1 && j > 1 && a == tolower((uint8_t)second[j - 2]) && b == tolower((uint8_t)first[i - 2]);
                if (is_swap && table[i - 2][j - 2] < best) best = table[i - 2][j - 2] + 1;
            }
            table[i][j] = best;
        }
    }
    return table[first_length][second_length];
}

void spelling_offer(Spelling *spelling, const char *candidate) {
    int length = (int)strlen(spelling->word), candidate_length = (int)strlen(candidate);
    int allowed = spelling->best ? spelling->distance - 1 : length / 3;
    if (length > LONGEST_SPELLING || candidate_length > LONGEST_SPELLING || abs(length - candidate_length) > allowed)
        return;
    int distance = edit_distance(spelling->word, length, candidate, candidate_length);
    if (distance > allowed || strcmp(spelling->word, candidate) == 0) return;
    spelling->best = candidate;
    spelling->distance = distance;
}
