#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>

// These start above the characters, which `getopt_long` also returns.
typedef enum {
    OPTION_NONE = 256,
#define OPTION(name, ...) OPTION_##name,
#include "cli/options.def"
#undef OPTION
} OptionKind;

static const struct option long_options[] = {
#define OPTION(name, spelling, letter, argument, ...) {spelling, argument, NULL, OPTION_##name},
#include "cli/options.def"
#undef OPTION
    {0},
};

static const struct {
    char letter;
    const char *usage, *help;
} descriptions[] = {
#define OPTION(name, spelling, letter, argument, usage, help) {letter, spelling usage, help},
#include "cli/options.def"
#undef OPTION
};

void options_print_help(FILE *stream) {
    fputs("usage: cslite [options] FILE [args...]   run a script; \"-\" is standard input\n"
          "       cslite [options] -e CODE [args...]\n"
          "       cslite [options] [-i [FILE]]      the REPL; without -i, piped input is a script\n\n",
          stream);
    for (int i = 0; i < COUNT_OF(descriptions); i++) {
        char letter[] = {'-', descriptions[i].letter, ',', 0};
        fprintf(stream, "  %3s --%-19s %s\n", letter[1] ? letter : "", descriptions[i].usage, descriptions[i].help);
    }
    fputs("\nThe exit status is the script's own, or 64 for a bad command line, 65 for a compile error,\n"
          "66 for an unreadable file, and 134 for an unhandled exception.\n",
          stream);
}

// Bytes, or K, M or G of them, with or without a B.
static bool parse_size(const char *text, size_t *size) {
    static const char units[] = "KMG";
    char *suffix;
    errno = 0;
    unsigned long long count = strtoull(text, &suffix, 10);
    const char *unit = *suffix ? strchr(units, toupper((uint8_t)*suffix)) : NULL;
    size_t scale = unit ? (size_t)1 << 10 * (unit - units + 1) : 1;
    suffix += unit != NULL;
    suffix += toupper((uint8_t)*suffix) == 'B';
    return isdigit((uint8_t)*text) && !errno && !*suffix && count && !__builtin_mul_overflow(count, scale, size);
}

// The choices end with NULL. Returns whether the text is one of them.
static bool parse_choice(const char *text, const char *const *choices, unsigned *choice) {
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcmp(text, choices[*choice]) == 0) return true;
    return false;
}

// Returns what the value should have been, if it is wrong.
static const char *apply(Options *options, OptionKind kind, const char *value) {
    static const char *const phases[] = {"syntax", "bound", "lowered", "linear", "bytecode", NULL};
    static const char *const policies[] = {"hot", "never", "always", NULL};
    static const char size[] = "a size such as 64K, 16M or 2G";
    switch (kind) {
    case OPTION_NONE: UNREACHABLE();
    case OPTION_EVALUATE: options->code = value; break;
    case OPTION_INTERACTIVE: options->is_interactive = true; break;
    case OPTION_CHECK: options->command = COMMAND_CHECK; break;
    case OPTION_DUMP:
        options->command = COMMAND_DUMP;
        return parse_choice(value, phases, &options->phase) ? NULL : "syntax, bound, lowered, linear or bytecode";
    case OPTION_LAYOUT:
        options->command = COMMAND_LAYOUT;
        options->model = value ? layout_find_target(value) : &layout_clr_x64;
        return options->model ? NULL : "clr-x64, clr-x86 or objc";
    case OPTION_OPTIMISE: return parse_choice(value, policies, &options->optimise) ? NULL : "hot, never or always";
    case OPTION_NO_OPTIMISE: options->optimise = OPTIMISE_NEVER; break;
    case OPTION_GC_LOG: options->vm.gc_log = true; break;
    case OPTION_GC_REPORT: options->gc_report = value; return *value ? NULL : "the path of a file";
    case OPTION_GC_STRESS: options->vm.gc_stress = true; break;
    case OPTION_GC_VERIFY: options->vm.gc_verify = true; break;
    case OPTION_GEN0_BUDGET: return parse_size(value, &options->vm.gen0_budget) ? NULL : size;
    case OPTION_HEAP_LIMIT: return parse_size(value, &options->vm.heap_limit) ? NULL : size;
    case OPTION_NO_EXIT_FINALIZERS: options->vm.no_exit_finalizers = true; break;
    case OPTION_HELP: options->command = COMMAND_HELP; break;
    case OPTION_VERSION: options->command = COMMAND_VERSION; break;
    }
    return NULL;
}

static PRINTF_LIKE(2) bool refuse(FILE *errors, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("cslite: ", errors);
    vfprintf(errors, format, arguments);
    fputs(" (see cslite --help)\n", errors);
    va_end(arguments);
    return false;
}

// The index in the tables of what `getopt_long` returned, or -1.
static int index_of(int code) {
    for (int i = 0; i < COUNT_OF(descriptions); i++)
        if (code == long_options[i].val || (code && code == descriptions[i].letter)) return i;
    return -1;
}

bool options_parse(Options *options, int count, char **arguments, FILE *errors) {
    *options = (Options){0};
    optind = 0;
    for (int code, word = 1; (code = getopt_long(count, arguments, "+:e:ih", long_options, NULL)) != -1;
         word = optind) {
        int index = index_of(code);
        if (code == ':') return refuse(errors, "'%s' needs a value", arguments[word]);
        if (index < 0 && optopt > OPTION_NONE) return refuse(errors, "'%s' takes no value", arguments[word]);
        if (index < 0) return refuse(errors, "unknown option '%s'", arguments[word]);
        const char *wanted = apply(options, long_options[index].val, optarg);
        if (wanted) return refuse(errors, "--%s takes %s, not '%s'", long_options[index].name, wanted, optarg);
    }
    if (options->is_interactive && options->command != COMMAND_RUN && options->command < COMMAND_HELP)
        return refuse(errors, "-i cannot be combined with --check, --dump or --layout");

    // A script's first argument is its own name, and one that is not in a file takes the place before the rest.
    int first = optind;
    if (options->code || first == count)
        arguments[--first] = options->code ? "-e" : "-";
    else
        options->path = arguments[first];
    options->vm.arguments = (const char *const *)arguments + first;
    options->vm.argument_count = count - first;
    return true;
}
