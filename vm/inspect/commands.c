// Reads a command line, and runs the command.
#include "vm/inspect/inspector.h"

#include <ctype.h>
#include <errno.h>

#define SPACES " \t\r\n"

typedef struct Command {
    const char *name, *short_name, *options, *arguments, *help;
    void (*run)(Inspector *inspector);
} Command;

static const Command commands[] = {
#define COMMAND(name, ...) {#name, __VA_ARGS__, command_##name},
#include "vm/inspect/commands.def"
#undef COMMAND
};

// ---- Output ----

void print(Inspector *inspector, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(inspector->stream, format, arguments);
    va_end(arguments);
}

static void print_line(Inspector *inspector, const char *style, const char *format, va_list arguments) {
    const char *text = arena_format_list(inspector->arena, format, arguments);
    if (inspector->host->use_colour)
        print(inspector, "\033[%sm%s\033[0m\n", style, text);
    else
        print(inspector, "%s\n", text);
}

void print_heading(Inspector *inspector, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(inspector, "1", format, arguments);
    va_end(arguments);
}

bool refuse(Inspector *inspector, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(inspector, "31", format, arguments);
    va_end(arguments);
    inspector->outcome = INSPECT_FAILED;
    return false;
}

bool refuse_usage(Inspector *inspector) {
    const Command *command = inspector->command;
    return refuse(inspector, "Usage: !%s%s%s", command->name, *command->arguments ? " " : "", command->arguments);
}

Numeral inspect_numeral(uint64_t number) {
    Numeral digits, numeral = {0};
    char *next = numeral.text;
    int count = snprintf(digits.text, sizeof digits.text, "%" PRIu64, number);
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0) *next++ = ',';
        *next++ = digits.text[i];
    }
    return numeral;
}

// ---- Options ----

const char *option(const Inspector *inspector, const char *name) {
    VECTOR_EACH (given, inspector->options)
        if (strcasecmp(given.name, name) == 0) return given.value;
    return NULL;
}

bool option_count(Inspector *inspector, const char *name, uint64_t *count) {
    const char *text = option(inspector, name);
    if (!text) return true;
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return (isdigit((uint8_t)*text) && !*end && !errno) ||
           refuse(inspector, "-%s takes a number, not '%s'.", name, text);
}

// Takes a word off the operand. Spaces inside brackets belong to it, as in "Dictionary<int, string>".
static char *take_word(Inspector *inspector) {
    char *word = inspector->operand, *end = word;
    for (int depth = 0; *end && (depth > 0 || !strchr(SPACES, *end)); end++)
        depth += (strchr("<([", *end) != NULL) - (strchr(">)]", *end) != NULL);
    inspector->operand = end + strspn(end, SPACES);
    *end = '\0';
    return word;
}

static bool takes_option(const Inspector *inspector, const char *name, const char *suffix) {
    Arena *arena = inspector->arena;
    return strcasestr(arena_format(arena, " %s ", inspector->command->options),
                      arena_format(arena, " %.*s%s ", (int)strcspn(name, SPACES), name, suffix));
}

static bool read_leading_options(Inspector *inspector) {
    while (inspector->operand[0] == '-' && isalpha((uint8_t)inspector->operand[1])) {
        Option given = {take_word(inspector) + 1, ""};
        if (takes_option(inspector, given.name, "=")) {
            given.value = take_word(inspector);
            if (!*given.value) return refuse(inspector, "-%s needs a value.", given.name);
        } else if (!takes_option(inspector, given.name, "")) {
            refuse(inspector, "!%s has no option -%s.", inspector->command->name, given.name);
            return refuse_usage(inspector);
        }
        VECTOR_PUSH(inspector->arena, &inspector->options, given);
    }
    return true;
}

// Options may follow the operand too. There, what is not one of the command's is a subtraction.
static bool read_options(Inspector *inspector) {
    if (!read_leading_options(inspector)) return false;
    char *operand = inspector->operand;
    for (char *dash = operand; (dash = strstr(dash, " -")); dash++) {
        if (!isalpha((uint8_t)dash[2]) ||
            !(takes_option(inspector, dash + 2, "") || takes_option(inspector, dash + 2, "=")))
            continue;
        operand_drop(inspector, dash);
        inspector->operand = dash + 1;
        if (!read_leading_options(inspector)) return false;
        if (*inspector->operand) return refuse_usage(inspector);
        inspector->operand = operand;
        break;
    }
    return true;
}

// ---- Commands ----

static bool starts_with_word(const char *text, const char *word) {
    return word && strcspn(text, SPACES) == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

static const Command *find_command(const char *text) {
    for (int i = 0; i < COUNT_OF(commands); i++)
        if (starts_with_word(text, commands[i].name) || starts_with_word(text, commands[i].short_name))
            return &commands[i];
    return NULL;
}

bool inspect_is_command(const char *line) {
    line += strspn(line, SPACES);
    return *line == '!' && find_command(line + 1);
}

const char *inspect_command_name(int index) { return index < COUNT_OF(commands) ? commands[index].name : NULL; }

void inspect_print_help(FILE *stream) {
    enum { USAGE_WIDTH = 38 };
    for (int i = 0; i < COUNT_OF(commands); i++) {
        int width = fprintf(stream, "  !%s %s", commands[i].name, commands[i].arguments);
        if (width >= USAGE_WIDTH) fputc('\n', stream);
        fprintf(stream, "%*s%s\n", width < USAGE_WIDTH ? USAGE_WIDTH - width : USAGE_WIDTH, "", commands[i].help);
    }
    fputs("An OBJECT is an address or an expression, and a TYPE is a method table's address or a type's name.\n",
          stream);
}

void command_help(Inspector *inspector) { inspect_print_help(inspector->stream); }

static void run_line(Inspector *inspector, const char *line) {
    line += strspn(line, SPACES);
    line += *line == '!';
    inspector->operand = arena_format(inspector->arena, "%s", line);
    operand_drop(inspector, strchr(inspector->operand, '\0'));
    const char *name = take_word(inspector);
    inspector->command = find_command(name);
    if (!inspector->command)
        refuse(inspector, "There is no command !%s; !help lists them.", name);
    else if (*inspector->operand && !*inspector->command->arguments)
        refuse_usage(inspector);
    else if (read_options(inspector))
        inspector->command->run(inspector);
}

InspectOutcome inspect_run(Vm *vm, const InspectHost *host, const char *line, FILE *stream) {
    Arena arena = {0};
    Inspector inspector = {.vm = vm, .heap = vm->heap, .host = host, .stream = stream, .arena = &arena};
    run_line(&inspector, line);
    arena_free(&arena);
    return inspector.outcome;
}
