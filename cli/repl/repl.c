#include "cli/repl/repl.h"

#include "cli/repl/evaluator.h"
#include "cli/repl/reader.h"
#include "cli/report/report.h"
#include "compiler/binding/binding.h"
#include "vm/inspect/inspect.h"

#include <ctype.h>
#include <glob.h>
#include <sysexits.h>
#include <time.h>
#include <unistd.h>

// Natives and most of the library's loops have no safepoint. So many presses of Ctrl-C that are not answered end the
// process.
enum { MOST_INTERRUPTS = 3 };

typedef struct {
    const Options *options;
    Input input;
    VmPrompt prompt;
    Reader reader;
    Evaluator evaluator;
    Report *report;
    Vm *volatile vm; // The evaluator's, or NULL while there is none.
    Arena scratch;   // For one entry.
    bool is_timing, is_over;
} Repl;

typedef struct {
    const char *name, *argument, *help;
    void (*run)(Repl *repl, const char *argument);
} PromptCommand;

#define COMMAND(name, ...) static void command_##name(Repl *repl, const char *argument);
#include "cli/repl/commands.def"
#undef COMMAND

static const PromptCommand commands[] = {
#define COMMAND(name, argument, help) {"#" #name, argument, help, command_##name},
#include "cli/repl/commands.def"
#undef COMMAND
};

static const char *const keywords[] = {
#define TOKEN(...)
#define SYMBOL(name, text, traits) text,
#define WORD SYMBOL
#include "grammar/tokens.def"
#undef TOKEN
#undef SYMBOL
#undef WORD
    "bool",  "byte",  "char",   "decimal", "double", "float",  "int",  "long", "object",
    "sbyte", "short", "string", "uint",    "ulong",  "ushort", "void", "var",  "nameof"};

// ---- Signals ----

// A signal's handler is given no context, and a process has one terminal.
static Repl *signalled;

static void on_signal(int number) {
    if (number != SIGINT) return; // The others only end the editor's wait.
    if (++signalled->input.interrupts == MOST_INTERRUPTS) _exit(VM_STATUS_INTERRUPTED);
    if (signalled->vm) vm_interrupt(signalled->vm);
}

static void handle_signals(void (*handler)(int)) {
    static const int numbers[] = {SIGINT, SIGWINCH, SIGCONT};
    for (int i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

// ---- The evaluator's life ----

static bool has_input(void *context) { return input_count(context) > 0; }
static size_t take_input(void *context, char *bytes, size_t size) { return input_take(context, bytes, size); }

// Returns false, having said why, if a report was asked for and cannot be written. The evaluator works all the same.
static bool start(Repl *repl) {
    Options options = *repl->options;
    options.vm.prompt = &repl->prompt;
    repl->report = options.gc_report ? report_begin(options.gc_report, &options.vm) : NULL;
    repl->evaluator = evaluator_create(&options, &repl->input.interrupts);
    repl->vm = repl->evaluator.vm;
    return repl->report || !options.gc_report;
}

// Threads that are still running end here, as they would at Environment.Exit.
static int finish(Repl *repl) {
    int status = vm_finish(repl->vm, VM_EXITED);
    if (repl->report && !report_end(repl->report, repl->vm, &repl->evaluator.compilation->sources, status) && !status)
        status = EX_CANTCREAT;
    repl->vm = NULL;
    evaluator_destroy(&repl->evaluator);
    return status;
}

// ---- Commands ----

static PRINTF_LIKE(1) void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static double milliseconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void run_timed(Repl *repl, const char *text) {
    GcHeap *heap = vm_heap(repl->vm);
    GcStatistics before = gc_statistics(heap);
    uint64_t allocated = gc_allocated_bytes(heap);
    double start = milliseconds_now();
    evaluator_run_text(&repl->evaluator, text);
    double taken = milliseconds_now() - start;
    GcStatistics after = gc_statistics(heap);
    printf("%.2f ms, %zu bytes allocated, collections:", taken, (size_t)(gc_allocated_bytes(heap) - allocated));
    for (int i = 0; i < GC_GENERATION_COUNT; i++)
        printf(" gen%d %zu", i, (size_t)(after.collections[i] - before.collections[i]));
    putchar('\n');
}

static void command_help(Repl *repl, const char *argument) {
    (void)argument;
    puts("Type an expression, statements, a function, a type or a using directive.\n"
         "A last expression with no semicolon shows its value.\n"
         "Tab completes, Ctrl-R searches the history, and Ctrl-C ends an entry.\n");
    for (int i = 0; i < COUNT_OF(commands); i++)
        printf("  %-13s %s\n", arena_format(&repl->scratch, "%s %s", commands[i].name, commands[i].argument),
               commands[i].help);
    putchar('\n');
    inspect_print_help(stdout);
}

static void command_load(Repl *repl, const char *argument) {
    int length = (int)strlen(argument);
    if (length > 1 && argument[0] == '"' && argument[length - 1] == '"')
        argument = arena_format(&repl->scratch, "%.*s", length - 2, argument + 1);
    if (*argument && strcmp(argument, "-") != 0)
        evaluator_run_file(&repl->evaluator, argument, false);
    else
        complain("#load needs the path of a script.");
}

static void command_reset(Repl *repl, const char *argument) {
    (void)argument;
    finish(repl);
    start(repl);
}

static void command_time(Repl *repl, const char *argument) {
    if (*argument && strcmp(argument, "on") != 0 && strcmp(argument, "off") != 0) {
        run_timed(repl, argument);
        return;
    }
    repl->is_timing = *argument ? strcmp(argument, "on") == 0 : !repl->is_timing;
    printf("Timing is %s.\n", repl->is_timing ? "on" : "off");
}

static bool is_open(const Member *method) {
    VECTOR_EACH (argument, method->arguments)
        if (argument->is_open) return true;
    return false;
}

static void command_dis(Repl *repl, const char *argument) {
    MemberList methods = evaluator_find_methods(&repl->evaluator, argument);
    if (!methods.count) complain("'%s' names no method. Give a function's name, or Type.Member.", argument);
    VECTOR_EACH (method, methods) {
        if (method_index) putchar('\n');
        if (is_open(method))
            complain("%s has code only for given type arguments: list a function that calls it.",
                     member_display(method));
        else if (!binding_has_body(method) && !method->is_automatic)
            complain("%s has no bytecode: it is abstract or native.", member_display(method));
        else
            runtime_list_method(repl->evaluator.runtime, method, LISTING_BYTECODE, stdout);
    }
}

static void command_continue(Repl *repl, const char *argument) {
    (void)argument;
    if (repl->evaluator.stopped_runs.count)
        evaluator_continue(&repl->evaluator);
    else
        complain("Nothing is stopped.");
}

static void command_exit(Repl *repl, const char *argument) {
    (void)argument;
    repl->is_over = true;
}

// Any other line that starts with `#` is C#'s.
static const PromptCommand *find_command(const char *line) {
    size_t length = strcspn(line, " \t\r\n");
    for (int i = 0; i < COUNT_OF(commands); i++)
        if (strlen(commands[i].name) == length && strncasecmp(line, commands[i].name, length) == 0) return &commands[i];
    return NULL;
}

static bool is_command(const char *line) { return find_command(line) || inspect_is_command(line); }

// ---- The inspector ----

static bool evaluate(void *context, const char *expression, Object **value) {
    return evaluator_evaluate(context, expression, value);
}

static const MethodTable *find_type(void *context, const char *name) { return evaluator_find_type(context, name); }

static void inspect(Repl *repl, const char *line) {
    const char *no_colour = getenv("NO_COLOR");
    InspectHost host = {.context = &repl->evaluator,
                        .evaluate = evaluate,
                        .find_type = find_type,
                        .use_colour = repl->reader.editor && !(no_colour && *no_colour)};
    if (inspect_run(repl->vm, &host, line, stdout) == INSPECT_WAIT_FINALIZERS)
        evaluator_wait_for_finalizers(&repl->evaluator);
}

// ---- Completion ----

static void offer(Arena *arena, Completions *completions, const char *prefix, const char *word) {
    if (strncmp(word, prefix, strlen(prefix)) == 0) VECTOR_PUSH(arena, &completions->words, word);
}

static Completions complete_path(Arena *arena, const char *prefix) {
    Completions completions = {.typed = (int)strlen(prefix)};
    glob_t found;
    if (glob(arena_format(arena, "%s*", prefix), GLOB_MARK, NULL, &found) != 0) return completions;
    for (size_t i = 0; i < found.gl_pathc; i++)
        offer(arena, &completions, prefix, arena_format(arena, "%s", found.gl_pathv[i]));
    globfree(&found);
    return completions;
}

static Completions complete(void *context, Arena *arena, const char *line) {
    Repl *repl = context;
    line += strspn(line, " ");
    const PromptCommand *command = strchr(line, ' ') ? find_command(line) : NULL;
    if (command && command->run == command_load)
        return complete_path(arena, line + strspn(line + strlen(command->name), " \"") + strlen(command->name));

    const char *word = line + strlen(line);
    while (word > line && (isalnum((uint8_t)word[-1]) || word[-1] == '_' || !isascii(word[-1]))) word--;
    Completions completions = {.typed = (int)strlen(line)};
    if (word == line + 1) {
        for (int i = 0; i < COUNT_OF(commands); i++) offer(arena, &completions, line, commands[i].name);
        for (int i = 0; inspect_command_name(i); i++)
            offer(arena, &completions, line, arena_format(arena, "!%s", inspect_command_name(i)));
        if (completions.words.count) return completions;
    }
    completions.typed = (int)strlen(word);
    NameList names = evaluator_complete(&repl->evaluator, line, word);
    VECTOR_EACH (name, names) offer(arena, &completions, word, name);
    for (int i = 0; i < COUNT_OF(keywords) && *word && (word == line || word[-1] != '.'); i++)
        offer(arena, &completions, word, keywords[i]);
    return completions;
}

// ---- The loop ----

static const char *trimmed(Arena *arena, const char *text) {
    while (isspace((uint8_t)*text)) text++;
    int length = (int)strlen(text);
    while (length && isspace((uint8_t)text[length - 1])) length--;
    return arena_format(arena, "%.*s", length, text);
}

static void perform(Repl *repl, const char *entry) {
    const char *line = trimmed(&repl->scratch, entry);
    const PromptCommand *command = find_command(line);
    if (command)
        command->run(repl, trimmed(&repl->scratch, line + strlen(command->name)));
    else if (inspect_is_command(line))
        inspect(repl, line);
    else if (*line && repl->is_timing)
        run_timed(repl, entry);
    else if (*line)
        evaluator_run_text(&repl->evaluator, entry);
}

static void converse(Repl *repl) {
    while (!repl->is_over && !repl->evaluator.has_exited) {
        arena_reset(&repl->scratch);
        // Ctrl-C also drops the rest of a paste.
        if (repl->input.interrupts && repl->reader.editor) input_skip(&repl->input, input_count(&repl->input));
        repl->input.interrupts = 0;
        const char *prompt = repl->evaluator.stopped_runs.count ? "stopped> " : "> ";
        const char *entry = reader_read_entry(&repl->reader, &repl->scratch, prompt);
        if (!entry) return;
        perform(repl, entry);
    }
}

// Returns the status with which to give up, if there is one.
static int run_session(Repl *repl) {
    const Options *options = repl->options;
    if (!start(repl)) return EX_CANTCREAT;
    if (options->code) evaluator_run_text(&repl->evaluator, options->code);
    if (options->path && !evaluator_run_file(&repl->evaluator, options->path, true)) return EX_NOINPUT;
    converse(repl);
    return EX_OK;
}

int repl_run(const Options *options, const char *version) {
    Repl repl = {
        .options = options,
        .prompt = {&repl.input, has_input, take_input},
        .reader = {.input = &repl.input, .is_command = is_command},
    };
    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        repl.reader.editor = editor_create((EditorHost){&repl, complete, &repl.input});
        if (!options->path && !options->code) printf("cslite %s. Type C#, or #help. Ctrl-D leaves.\n", version);
    }
    signalled = &repl;
    handle_signals(on_signal);
    int failure = run_session(&repl), status = finish(&repl);
    handle_signals(SIG_DFL);
    signalled = NULL;

    if (repl.reader.editor) editor_destroy(repl.reader.editor);
    arena_free(&repl.scratch);
    arena_free(&repl.input.arena);
    return failure ?: status;
}
