// Compile errors: collected as they are found, then sorted and shown with their source lines.
// To try something out and discard its errors, report into a second `Diagnostics`.
#pragma once

#include "base/source.h"

#include <stdio.h>

typedef enum {
#define DIAGNOSTIC(name, number, format) ERROR_##name,
#include "base/diagnostics.def"
#undef DIAGNOSTIC
} DiagnosticKind;

typedef struct {
    DiagnosticKind kind;
    Span span;
    const char *message;
    VECTOR(const char *) notes;
} Diagnostic;

typedef struct {
    Arena *arena;
    VECTOR(Diagnostic) errors;
} Diagnostics;

// The arguments fill the format in the kind's row of the table.
void diagnostics_report(Diagnostics *diagnostics, Span span, DiagnosticKind kind, ...);
void diagnostics_report_list(Diagnostics *diagnostics, Span span, DiagnosticKind kind, va_list arguments);

// Adds a line to the latest error, such as "help: did you mean 'Length'?" or "candidate: F(int)".
void diagnostics_note(Diagnostics *diagnostics, const char *format, ...) PRINTF_LIKE(2);

// Prints the errors in source order, each distinct one once, in colour if the stream is a terminal that wants it.
void diagnostics_print(const Diagnostics *diagnostics, SourceSet *sources, FILE *stream);

// Finds the closest of several candidates to a misspelt word: offer each, then read `best`, which stays NULL
// if none is close enough.
typedef struct {
    const char *word, *best;
    int distance;
} Spelling;
void spelling_offer(Spelling *spelling, const char *candidate);
