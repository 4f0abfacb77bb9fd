#include "cli/repl/reader.h"

#include "grammar/parser.h"

#include <ctype.h>

// How long a pipe's writer is given to send the next line. One that waits for an answer must not wait for ever.
enum { PIPE_PATIENCE_MILLISECONDS = 20 };

enum { LONG_ENTRY_BYTES = 4096 };

typedef enum { TEXT_COMPLETE, TEXT_INCOMPLETE, TEXT_FAULTY } Verdict;

typedef struct {
    VECTOR(char) text; // Zero-terminated.
    int line_count;
    int open_brackets; // Only a hint, since those in strings and comments count too.
    Verdict verdict;
    int judged_length; // Of the text, at that verdict.
} Entry;

static const char *skip_space(const char *text) { return text + strspn(text, " \t\r\n"); }
static size_t indentation(const char *line) { return strspn(line, " \t"); }

// Of the text followed by `more`.
static Verdict judge(const char *text, const char *more) {
    Arena arena = {0};
    const char *whole = arena_format(&arena, "%s%s", text, more);
    const Source *source = source_add_encoded(&(SourceSet){.arena = &arena}, "", whole, strlen(whole));
    Parser parser = {&arena, &(NameTable){.arena = &arena}, &(Diagnostics){.arena = &arena}, false};
    const Syntax *unit = parser_parse(&parser, PARSE_ENTRY, source);
    Verdict verdict = unit ? TEXT_COMPLETE : parser.ended_early ? TEXT_INCOMPLETE : TEXT_FAULTY;

    // `[Flags]` reads as a collection until its declaration follows.
    const Syntax *last = unit && syntax_count(unit->as.unit.members) ? VECTOR_LAST(unit->as.unit.members->list) : NULL;
    if (last && last->kind == SYNTAX_EXPRESSION_STATEMENT && last->modifiers & MODIFIER_UNTERMINATED) {
        const char *start = source->text + (last->span.start - source->base);
        if (start[0] == '[' && isupper((uint8_t)start[1])) verdict = TEXT_INCOMPLETE;
    }
    arena_free(&arena);
    return verdict;
}

// ---- Lines ----

static bool has_whole_line(const Input *input, int offset) {
    int length = input_line_length(input, offset);
    return length && input_bytes(input)[offset + length - 1] == '\n';
}

static const char *read_line(const Reader *reader, Arena *arena, const char *prompt) {
    if (reader->editor) return editor_read_line(reader->editor, prompt);
    Input *input = reader->input;
    fflush(stdout);
    while (!has_whole_line(input, 0) && !reader->input->interrupts && input_await(input, INPUT_FOR_EVER) != INPUT_ENDED)
        continue;
    int length = input_line_length(input, 0);
    const char *line = length ? arena_format(arena, "%.*s", length, input_bytes(input)) : NULL;
    input_skip(input, length);
    return line;
}

// The next line that has code on it, if it has arrived.
static const char *peek_line(const Reader *reader, Arena *arena) {
    Input *input = reader->input;
    for (int offset = 0, length;; offset += length) {
        while (!reader->editor && !has_whole_line(input, offset) &&
               input_await(input, PIPE_PATIENCE_MILLISECONDS) == INPUT_ARRIVED)
            continue;
        length = input_line_length(input, offset);
        if (!length) return NULL;
        const char *line = arena_format(arena, "%.*s", length, input_bytes(input) + offset), *code = skip_space(line);
        if (*code && strncmp(code, "//", 2) != 0) return reader->is_command(code) ? NULL : line;
    }
}

// ---- Entries ----

static void append(Arena *arena, Entry *entry, const char *text) {
    do {
        VECTOR_PUSH(arena, &entry->text, *text);
        entry->open_brackets += (*text == '(' || *text == '[' || *text == '{');
        entry->open_brackets -= (*text == ')' || *text == ']' || *text == '}');
    } while (*text++);
    entry->text.count--;
}

static bool is_inside(const Entry *entry, const char *line) {
    return indentation(line) > indentation(entry->text.items);
}

static bool is_carried_on_by(const Entry *entry, const char *next) {
    bool is_part = is_inside(entry, next) || *skip_space(next) == '{';
    if (entry->verdict == TEXT_FAULTY) return is_part || *skip_space(next) == '}';
    return (is_part || judge("", next) == TEXT_FAULTY) && judge(entry->text.items, next) != TEXT_FAULTY;
}

// Someone who types an `if` or a `try` over several lines may not have finished it.
static bool may_have_more_clauses(const Entry *entry) {
    return entry->line_count > 1 && (judge(entry->text.items, "else { }") == TEXT_COMPLETE ||
                                     judge(entry->text.items, "finally { }") == TEXT_COMPLETE);
}

// This spares a long entry from being parsed again for each of its lines.
static bool is_plainly_unfinished(const Entry *entry, const char *line, const char *next) {
    if (entry->verdict == TEXT_COMPLETE) return false;
    if ((!*skip_space(line) || is_inside(entry, line)) && is_inside(entry, next)) return true;
    return entry->open_brackets > 0 && entry->text.count > LONG_ENTRY_BYTES &&
           entry->text.count - entry->judged_length < entry->judged_length / 8;
}

static bool goes_on(const Reader *reader, Arena *arena, Entry *entry, const char *line) {
    bool is_blank = !*skip_space(line);
    if (entry->line_count == 1 && (is_blank || reader->is_command(skip_space(line)))) return false;
    const char *next = peek_line(reader, arena);
    if (next && is_plainly_unfinished(entry, line, next)) return true;

    entry->judged_length = entry->text.count;
    entry->verdict = judge(entry->text.items, "");
    if (entry->verdict != TEXT_INCOMPLETE && next) return is_carried_on_by(entry, next);
    if (entry->verdict != TEXT_INCOMPLETE) return reader->editor && !is_blank && may_have_more_clauses(entry);

    // A blank line supplies the semicolon of `record Point(int X, int Y)`.
    bool ends_here = is_blank && (!next || judge(entry->text.items, next) == TEXT_FAULTY) &&
                     judge(entry->text.items, ";") == TEXT_COMPLETE;
    if (ends_here) append(arena, entry, ";");
    return !ends_here;
}

const char *reader_read_entry(const Reader *reader, Arena *arena, const char *prompt) {
    const char *continuation = arena_format(arena, "%*s", (int)strlen(prompt), ". ");
    Entry entry = {0};
    const char *line;
    do {
        line = read_line(reader, arena, entry.line_count ? continuation : prompt);
        if (reader->input->interrupts) return "";
        if (line) append(arena, &entry, line);
        entry.line_count++;
    } while (line && goes_on(reader, arena, &entry, line));
    return entry.text.items;
}
