#include "cli/runner.h"

#include "cli/report/report.h"
#include "compiler/compilation.h"
#include "compiler/lowering/lowering.h"
#include "grammar/parser.h"
#include "vm/inspect/inspect.h"

#include <errno.h>
#include <signal.h>
#include <sysexits.h>

static Source *read_script(SourceSet *sources, const Options *options) {
    if (options->code) {
        Source *source = source_add_encoded(sources, "-e", options->code, strlen(options->code));
        source->is_entry = true;
        return source;
    }
    const char *path = options->path ?: "-";
    Source *source = source_read(sources, path);
    if (!source) fprintf(stderr, "cslite: cannot read '%s': %s\n", path, strerror(errno));
    return source;
}

static int report_errors(Compilation *compilation) {
    diagnostics_print(&compilation->diagnostics, &compilation->sources, stderr);
    return EX_DATAERR;
}

// A script's syntax can be shown whatever else is wrong with it.
static int dump_syntax(Compilation *compilation, const Source *script) {
    Parser parser = {
        .arena = &compilation->arena, .names = &compilation->names, .diagnostics = &compilation->diagnostics};
    const Syntax *unit = parser_parse(&parser, script->is_entry ? PARSE_ENTRY : PARSE_UNIT, script);
    if (!unit) return report_errors(compilation);
    syntax_dump(unit, stdout);
    return EX_OK;
}

static int dump_trees(Compilation *compilation, Phase phase) {
    MemberList lowered = {0};
    VECTOR_EACH (definition, compilation->declarations.types) {
        MemberList members = type_members(definition->type);
        VECTOR_EACH (member, members) {
            if (member->bound && phase == PHASE_BOUND)
                bound_dump(member->bound, stdout);
            else if (member->bound)
                lowering_gather(&compilation->arena, member, &lowered);
        }
    }
    VECTOR_EACH (method, lowered) bound_dump(lowering_code_of(method), stdout);
    return EX_OK;
}

// A type with no instances is passed over.
static void draw_layouts(Runtime *runtime, Declarations declarations, const LayoutTarget *target) {
    const char *separator = "";
    VECTOR_EACH (definition, declarations.types) {
        Type *type = definition->type;
        bool is_program = type_member(type, "<Main>$", -1) && !type_fields(type).count;
        if (is_program || type->kind == TYPE_INTERFACE || (definition->modifiers & MODIFIER_STATIC)) continue;
        fputs(separator, stdout);
        separator = "\n";
        if (type->is_open)
            printf("%s has a layout for each choice of type arguments, which !layout can draw.\n", type_display(type));
        else
            inspect_draw_layout(runtime_vm(runtime), runtime_table(runtime, type), target, stdout);
    }
}

// A signal's handler is given no context.
static Vm *interruptible; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

static void on_interrupt(int number) {
    (void)number;
    vm_interrupt(interruptible);
}

// So that a report can still be written. A second Ctrl-C ends the process, as the first otherwise does.
static void stop_at_interrupt(Vm *vm) {
    interruptible = vm;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART}, NULL);
}

static int execute(Compilation *compilation, const Options *options) {
    VmOptions vm_options = options->vm;
    Report *report = options->gc_report ? report_begin(options->gc_report, &vm_options) : NULL;
    if (options->gc_report && !report) return EX_CANTCREAT;
    Runtime *runtime = runtime_create(compilation->symbols, &vm_options, options->optimise);
    int status = EX_OK;
    if (options->command == COMMAND_LAYOUT) {
        draw_layouts(runtime, compilation->declarations, options->model);
    } else if (options->command == COMMAND_DUMP) {
        ListingKind kind = options->phase == PHASE_LINEAR ? LISTING_LINEAR : LISTING_BYTECODE;
        status = runtime_list_script(runtime, compilation->declarations, kind, stdout) ? EX_OK : EX_DATAERR;
    } else {
        Vm *vm = runtime_vm(runtime);
        if (report) stop_at_interrupt(vm);
        status = vm_finish(vm, vm_run(vm, runtime_entry(runtime, compilation->declarations.entry)));
        if (report) signal(SIGINT, SIG_DFL);
    }
    if (report && !report_end(report, runtime_vm(runtime), &compilation->sources, status) && !status)
        status = EX_CANTCREAT;
    runtime_destroy(runtime);
    return status;
}

static int process(Compilation *compilation, const Options *options) {
    const Source *script = read_script(&compilation->sources, options);
    if (!script) return EX_NOINPUT;
    bool is_dump = options->command == COMMAND_DUMP;
    if (is_dump && options->phase == PHASE_SYNTAX) return dump_syntax(compilation, script);
    if (!compilation_check(compilation, script)) return report_errors(compilation);
    if (options->command == COMMAND_CHECK) return EX_OK;
    if (is_dump && options->phase <= PHASE_LOWERED) return dump_trees(compilation, options->phase);
    return execute(compilation, options);
}

int runner_run(const Options *options) {
    Compilation *compilation = compilation_create();
    int status = process(compilation, options);
    compilation_destroy(compilation);
    return status;
}
