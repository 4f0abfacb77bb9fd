#include "cli/repl/editor.h"

#include <fcntl.h>
#include <histedit.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unicode/utf8.h>
#include <unistd.h>
#include <wchar.h>

enum {
    HISTORY_LINES = 1000,
    MOST_LISTED = 200,
    PASTE_GAP_MILLISECONDS = 10, // The pieces of a paste come closer together than this.
    REPLACEMENT_CHARACTER = 0xFFFD,
};

struct Editor {
    EditorHost host;
    EditLine *line;
    History *history;
    char *history_path; // NULL if there is no home to keep it in.
    const char *prompt;
    bool is_pasting; // The latest bytes came in a burst that had a line break.
};

static const char *const bindings[][2] = {
    {"^I", "complete"},
    {"^R", "em-inc-search-prev"},
    {"^W", "ed-delete-prev-word"},
    {"^U", "vi-kill-line-prev"},
    {"\033[1~", "ed-move-to-beg"},
    {"\033[4~", "ed-move-to-end"},
    {"\033[3~", "ed-delete-next-char"},
    {"\033[1;5C", "em-next-word"},
    {"\033[1;5D", "ed-prev-word"},
};

static Editor *editor_of(EditLine *line) {
    Editor *editor;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *current_prompt(EditLine *line) { return editor_of(line)->prompt; }

static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

// ---- Keys ----

// A paste is read whole while the terminal is raw: between lines it is not, and would echo what came then.
static bool await_bytes(Editor *editor) {
    Input *input = editor->host.input;
    struct termios raw;
    tcgetattr(STDIN_FILENO, &raw);
    InputEvent event;
    while ((event = input_await(input, INPUT_FOR_EVER)) == INPUT_SIGNALLED && !*editor->host.interrupts) {
        // The window has a new size, or the shell has had the terminal for a while.
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
        el_resize(editor->line);
        fputs("\r", stdout);
        el_set(editor->line, EL_REFRESH);
    }
    if (event != INPUT_ARRIVED) return false;
    editor->is_pasting = input_count(input) > 1 && memchr(input_bytes(input), '\n', input_count(input));
    while (editor->is_pasting && input_await(input, PASTE_GAP_MILLISECONDS) == INPUT_ARRIVED) continue;
    return true;
}

static int read_character(EditLine *line, wchar_t *character) {
    Editor *editor = editor_of(line);
    Input *input = editor->host.input;
    while (!input_count(input) || input_count(input) <= U8_COUNT_TRAIL_BYTES(*input_bytes(input)))
        if (!await_bytes(editor)) return -1;
    int length = 0;
    UChar32 decoded;
    U8_NEXT(input_bytes(input), length, input_count(input), decoded);
    input_skip(input, length);
    *character = decoded < 0 ? REPLACEMENT_CHARACTER : decoded;
    return 1;
}

// ---- Completion ----

static int compare_words(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static void sort_words(Completions *completions) {
    const char **words = completions->words.items;
    qsort(words, completions->words.count, sizeof *words, compare_words);
    int count = 0;
    VECTOR_EACH (word, completions->words)
        if (!count || strcmp(word, words[count - 1]) != 0) words[count++] = word;
    completions->words.count = count;
}

static int cells_of(const char *word) {
    wchar_t wide[strlen(word) + 1];
    size_t length = mbstowcs(wide, word, strlen(word) + 1);
    return length == (size_t)-1 ? (int)strlen(word) : wcswidth(wide, length);
}

static void list_words(Completions completions) {
    int count = completions.words.count < MOST_LISTED ? completions.words.count : MOST_LISTED, width = 0;
    for (int i = 0; i < count; i++)
        if (cells_of(completions.words.items[i]) + 2 > width) width = cells_of(completions.words.items[i]) + 2;
    int columns = width < terminal_width() ? (terminal_width() - 1) / width : 1, rows = (count + columns - 1) / columns;
    for (int row = 0; row < rows; row++) {
        putchar('\n');
        for (int i = row; i < count; i += rows)
            printf("%s%*s", completions.words.items[i],
                   i + rows < count ? width - cells_of(completions.words.items[i]) : 0, "");
    }
    if (count < completions.words.count) printf("\n... and %d more", completions.words.count - count);
    putchar('\n');
}

// Types as much as all the words share, and lists them if that is nothing.
static unsigned char apply_completions(EditLine *line, Arena *arena, Completions completions) {
    if (!completions.words.count) return CC_REFRESH_BEEP;
    sort_words(&completions);
    const char *first = completions.words.items[0], *last = VECTOR_LAST(completions.words);
    int shared = 0;
    while (first[shared] && first[shared] == last[shared]) shared++;
    while (shared && U8_IS_TRAIL(first[shared])) shared--;
    if (shared > completions.typed)
        el_insertstr(line, arena_format(arena, "%.*s", shared - completions.typed, first + completions.typed));
    if (shared > completions.typed || first == last) return CC_REFRESH;
    list_words(completions);
    return CC_REDISPLAY;
}

// Tab indents where there is nothing to complete, and in a paste.
static unsigned char complete(EditLine *line, int key) {
    (void)key;
    Editor *editor = editor_of(line);
    const LineInfo *text = el_line(line);
    Arena arena = {0};
    const char *before = arena_format(&arena, "%.*s", (int)(text->cursor - text->buffer), text->buffer);
    unsigned char action = CC_REFRESH;
    if (!before[strspn(before, " ")] || (editor->is_pasting && input_count(editor->host.input) > 1))
        el_insertstr(line, "    ");
    else
        action = apply_completions(line, &arena, editor->host.complete(editor->host.context, &arena, before));
    arena_free(&arena);
    return action;
}

// ---- Lines ----

static void load_history(Editor *editor) {
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    const char *path = getenv("CSLITE_HISTORY"), *home = getenv("HOME");
    if (path)
        editor->history_path = strdup(path);
    else if (!home || asprintf(&editor->history_path, "%s/.cslite_history", home) < 0)
        editor->history_path = NULL;
    if (editor->history_path) history(editor->history, &event, H_LOAD, editor->history_path);
}

// The file is written at once, so that a session that is killed loses nothing.
static void remember(Editor *editor, const char *line) {
    HistEvent event;
    char *text = strndup(line, strcspn(line, "\n"));
    if (text[strspn(text, " ")]) history(editor->history, &event, H_ENTER, text);
    free(text);
    if (editor->history_path && !input_count(editor->host.input))
        history(editor->history, &event, H_SAVE, editor->history_path);
}

Editor *editor_create(EditorHost host) {
    setlocale(LC_CTYPE, "C.UTF-8");
    Editor *editor = memory_resize(NULL, sizeof *editor);
    *editor = (Editor){.host = host, .line = el_init("cslite", stdin, stdout, stderr), .history = history_init()};
    load_history(editor);
    EditLine *line = editor->line;
    el_set(line, EL_CLIENTDATA, editor);
    el_set(line, EL_EDITOR, "emacs");
    el_set(line, EL_PROMPT, current_prompt);
    el_set(line, EL_GETCFN, read_character);
    el_set(line, EL_HIST, history, editor->history);
    el_set(line, EL_ADDFN, "complete", "Complete a name", complete);
    for (int i = 0; i < COUNT_OF(bindings); i++) el_set(line, EL_BIND, bindings[i][0], bindings[i][1], NULL);
    el_source(line, NULL);
    return editor;
}

void editor_destroy(Editor *editor) {
    HistEvent event;
    if (editor->history_path) history(editor->history, &event, H_SAVE, editor->history_path);
    el_end(editor->line);
    history_end(editor->history);
    free(editor->history_path);
    free(editor);
}

const char *editor_read_line(Editor *editor, const char *prompt) {
    // A row of spaces wraps only if a script has left its last line unfinished, which the prompt must not overwrite.
    printf("%*s\r", terminal_width(), "");
    editor->prompt = prompt;
    el_resize(editor->line);
    int length;
    const char *line = el_gets(editor->line, &length);
    if (line && length > 0) {
        remember(editor, line);
        return line;
    }
    puts(*editor->host.interrupts ? "^C" : "");
    return NULL;
}
