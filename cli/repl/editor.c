#include "cli/repl/editor.h"

#include "cli/repl/clusters.h"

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
    EXTEND_KEY = 0x1E,           // Ctrl-^, which libedit is sent in place of a character that extends a cluster.
};

struct Editor {
    EditorHost host;
    Arena arena, scratch; // The second is for one line.
    NameTable spellings;
    Clusters clusters;
    wchar_t extended; // The cluster that EXTEND_KEY was last sent for.
    FILE *screen;     // Where libedit draws.
    EditLine *line;
    History *history;
    FILE *history_file; // NULL if it cannot be kept.
    const char *prompt;
    bool is_pasting; // The latest bytes came in a burst that had a line break.
};

static const char *const bindings[][2] = {
    {"^I", "complete"},
    {"^^", "extend-cluster"},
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
    fflush(stdout);
    InputEvent event;
    while ((event = input_await(input, INPUT_FOR_EVER)) == INPUT_SIGNALLED && !editor->host.input->interrupts) {
        // The window has a new size, or the shell has had the terminal for a while.
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
        el_resize(editor->line);
        fputs("\r", stdout);
        el_set(editor->line, EL_REFRESH);
        fflush(stdout);
    }
    if (event != INPUT_ARRIVED) return false;
    editor->is_pasting = input_count(input) > 1 && memchr(input_bytes(input), '\n', input_count(input));
    while (editor->is_pasting && input_await(input, PASTE_GAP_MILLISECONDS) == INPUT_ARRIVED) continue;
    return true;
}

static bool has_character(const Input *input) {
    return input_count(input) && input_count(input) > U8_COUNT_TRAIL_BYTES(*input_bytes(input));
}

static wchar_t peek_character(const Input *input, int *length) {
    UChar32 character;
    *length = 0;
    U8_NEXT_OR_FFFD(input_bytes(input), *length, input_count(input), character);
    return character;
}

static int read_character(EditLine *line, wchar_t *character) {
    Editor *editor = editor_of(line);
    Input *input = editor->host.input;
    while (!has_character(input))
        if (!await_bytes(editor)) return -1;
    int length;
    wchar_t next = peek_character(input, &length);
    input_skip(input, length);
    const LineInfoW *text = el_wline(line);
    Clusters *clusters = &editor->clusters;
    bool extends = text->cursor > text->buffer && clusters_extends(clusters, text->cursor[-1], next);
    wchar_t cluster = extends ? clusters_join(clusters, text->cursor[-1], next) : clusters_admit(clusters, next);

    // Half a cluster is not drawn if the rest is here, since terminals differ on what it would look like.
    while (has_character(input) && clusters_extends(clusters, cluster, next = peek_character(input, &length))) {
        cluster = clusters_join(clusters, cluster, next);
        input_skip(input, length);
    }
    editor->extended = extends ? cluster : 0;
    *character = extends ? EXTEND_KEY : cluster;
    return 1;
}

static unsigned char extend_cluster(EditLine *line, wint_t key) {
    (void)key;
    Editor *editor = editor_of(line);
    if (!editor->extended) return CC_ERROR;
    el_deletestr(line, 1);
    el_winsertstr(line, (wchar_t[]){editor->extended, 0});
    return CC_REFRESH;
}

// The stream is unbuffered, so no character is split between two calls.
static ssize_t draw(void *context, const char *bytes, size_t size) {
    Editor *editor = context;
    fputs(
        clusters_unfold(&editor->clusters, &editor->scratch, arena_format(&editor->scratch, "%.*s", (int)size, bytes)),
        stdout);
    return (ssize_t)size;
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
    int count = completions.words.count < MOST_LISTED ? completions.words.count : MOST_LISTED, width = 1;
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
static unsigned char apply_completions(Editor *editor, Completions completions) {
    if (!completions.words.count) return CC_REFRESH_BEEP;
    sort_words(&completions);
    const char *first = completions.words.items[0], *last = VECTOR_LAST(completions.words);
    int shared = 0;
    while (first[shared] && first[shared] == last[shared]) shared++;
    while (shared && U8_IS_TRAIL(first[shared])) shared--;
    if (shared > completions.typed) {
        const char *rest =
            arena_format(&editor->scratch, "%.*s", shared - completions.typed, first + completions.typed);
        el_insertstr(editor->line, clusters_fold(&editor->clusters, &editor->scratch, rest));
    }
    if (shared > completions.typed || first == last) return CC_REFRESH;
    list_words(completions);
    return CC_REDISPLAY;
}

// Tab indents where there is nothing to complete, and in a paste.
static unsigned char complete(EditLine *line, wint_t key) {
    (void)key;
    Editor *editor = editor_of(line);
    const LineInfo *text = el_line(line);
    Arena *arena = &editor->scratch;
    const char *before = arena_format(arena, "%.*s", (int)(text->cursor - text->buffer), text->buffer);
    if (!before[strspn(before, " ")] || (editor->is_pasting && input_count(editor->host.input) > 1)) {
        el_insertstr(line, "    ");
        return CC_REFRESH;
    }
    before = clusters_unfold(&editor->clusters, arena, before);
    return apply_completions(editor, editor->host.complete(editor->host.context, arena, before));
}

// ---- History ----

// Returns whether the line was worth keeping.
static bool add_to_history(Editor *editor, const char *line) {
    HistEvent event;
    char *text = clusters_fold(&editor->clusters, &editor->scratch, line);
    text[strcspn(text, "\n")] = 0;
    return text[strspn(text, " ")] && history(editor->history, &event, H_ENTER, text) > 0;
}

// Lines are appended as they are entered, so that sessions side by side, or killed, lose nothing.
static void remember(Editor *editor, const char *line) {
    if (!add_to_history(editor, line) || !editor->history_file) return;
    fprintf(editor->history_file, "%.*s\n", (int)strcspn(line, "\n"), line);
    fflush(editor->history_file);
}

static void trim_history_file(Editor *editor) {
    if (ftruncate(fileno(editor->history_file), 0) != 0) return;
    HistEvent event;
    for (int step = H_LAST; history(editor->history, &event, step) == 0; step = H_PREV)
        fprintf(editor->history_file, "%s\n", clusters_unfold(&editor->clusters, &editor->scratch, event.str));
    fflush(editor->history_file);
}

static void load_history(Editor *editor) {
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    const char *path = getenv("CSLITE_HISTORY"), *home = getenv("HOME");
    if (!path && home) path = arena_format(&editor->scratch, "%s/.cslite_history", home);
    int descriptor = path ? open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    if (descriptor < 0) return;
    editor->history_file = fdopen(descriptor, "a+");
    rewind(editor->history_file);
    char *line = NULL;
    int count = 0;
    for (size_t size = 0; getline(&line, &size, editor->history_file) > 0; count++) add_to_history(editor, line);
    free(line);
    if (count > 2 * HISTORY_LINES) trim_history_file(editor);
}

// ---- Lines ----

Editor *editor_create(EditorHost host) {
    setlocale(LC_CTYPE, "C.UTF-8");
    Editor *editor = memory_resize(NULL, sizeof *editor);
    *editor = (Editor){.host = host,
                       .spellings.arena = &editor->arena,
                       .clusters.names = &editor->spellings,
                       .screen = fopencookie(editor, "w", (cookie_io_functions_t){.write = draw}),
                       .history = history_init()};
    setvbuf(editor->screen, NULL, _IONBF, 0);
    load_history(editor);
    EditLine *line = editor->line =
        el_init_fd("cslite", stdin, editor->screen, stderr, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO);
    el_set(line, EL_CLIENTDATA, editor);
    el_set(line, EL_EDITOR, "emacs");
    el_set(line, EL_PROMPT, current_prompt);
    el_set(line, EL_GETCFN, read_character);
    el_set(line, EL_HIST, history, editor->history);
    el_wset(line, EL_ADDFN, L"extend-cluster", L"Add a mark to the last character", extend_cluster);
    el_wset(line, EL_ADDFN, L"complete", L"Complete a name", complete);
    for (int i = 0; i < COUNT_OF(bindings); i++) el_set(line, EL_BIND, bindings[i][0], bindings[i][1], NULL);
    el_source(line, NULL);
    return editor;
}

void editor_destroy(Editor *editor) {
    el_end(editor->line);
    history_end(editor->history);
    fclose(editor->screen);
    if (editor->history_file) fclose(editor->history_file);
    arena_free(&editor->arena);
    arena_free(&editor->scratch);
    free(editor);
}

const char *editor_read_line(Editor *editor, const char *prompt) {
    // A row of spaces wraps only if a script has left its last line unfinished, which the prompt must not overwrite.
    printf("%*s\r", terminal_width(), "");
    arena_reset(&editor->scratch);
    editor->prompt = prompt;
    el_resize(editor->line);
    int length;
    const char *line = el_gets(editor->line, &length);
    if (!line || length <= 0) {
        puts(editor->host.input->interrupts ? "^C" : "");
        return NULL;
    }
    line = clusters_unfold(&editor->clusters, &editor->scratch, line);
    remember(editor, line);
    return line;
}
