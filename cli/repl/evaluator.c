#include "cli/repl/evaluator.h"

#include "compiler/binding/binding.h"
#include "grammar/parser.h"

#include <ctype.h>
#include <errno.h>

// ---- Compiling ----

static Source *add_text(Evaluator *evaluator, const char *text) {
    Source *source = source_add_encoded(&evaluator->compilation->sources, "<prompt>", text, strlen(text));
    source->is_entry = true;
    return source;
}

static bool check(Evaluator *evaluator, const Source *source, bool keeps_result) {
    Compilation *compilation = evaluator->compilation;
    if (compilation_check_entry(compilation, source, keeps_result)) return true;
    fflush(stdout);
    diagnostics_print(&compilation->diagnostics, &compilation->sources, stderr);
    compilation->diagnostics.errors.count = 0;
    return false;
}

static Symbols *symbols_of(const Evaluator *evaluator) { return evaluator->compilation->symbols; }

static Member *helper(const Evaluator *evaluator, const char *name) {
    return type_member(type_library(symbols_of(evaluator), "System", "Prompt", 0), name, 0);
}

static Method *entry_method(const Evaluator *evaluator) {
    return runtime_entry(evaluator->runtime, evaluator->compilation->declarations.entry);
}

// The first entry is empty: it gives the scope in which names are looked up before there is another.
Evaluator evaluator_create(const Options *options, const volatile sig_atomic_t *interrupts) {
    Evaluator evaluator = {.compilation = compilation_create(), .interrupts = interrupts};
    session_begin(symbols_of(&evaluator));
    evaluator.runtime = runtime_create(symbols_of(&evaluator), &options->vm, options->optimise);
    evaluator.vm = runtime_vm(evaluator.runtime);
    check(&evaluator, add_text(&evaluator, ""), false);
    return evaluator;
}

void evaluator_destroy(Evaluator *evaluator) {
    runtime_destroy(evaluator->runtime);
    compilation_destroy(evaluator->compilation);
}

// ---- Variables that have lost their names ----

static bool holds_default(Evaluator *evaluator, Member *variable) {
    StaticVariable place = runtime_static(evaluator->runtime, variable);
    for (size_t i = 0; i < place.size; i++)
        if (((const char *)place.address)[i]) return false;
    return true;
}

// After `var x = Fail()`, the earlier `x` is more use than a new one that was never assigned.
static void review_hidden_variables(Evaluator *evaluator, SessionEntry entry, bool has_failed) {
    VECTOR_EACH (hidden, entry.hidden_variables) {
        bool is_variable = hidden.newer && hidden.newer->is_synthesised;
        if (has_failed && is_variable && holds_default(evaluator, hidden.newer))
            session_reinstate(hidden.older);
        else if (!map_get(&evaluator->compilation->lasting_fields, hidden.older, NULL))
            VECTOR_PUSH(&evaluator->compilation->arena, &evaluator->hidden_variables, hidden.older);
    }
}

static void clear_hidden_variables(Evaluator *evaluator) {
    if (evaluator->stopped_runs.count) return;
    VECTOR_EACH (variable, evaluator->hidden_variables) {
        StaticVariable place = runtime_static(evaluator->runtime, variable);
        memset(place.address, 0, place.size);
    }
    evaluator->hidden_variables.count = 0;
}

// ---- Running ----

// Returns whether the run reached its end.
static bool end_run(Evaluator *evaluator, VmOutcome outcome) {
    fflush(stdout);
    if (outcome == VM_INTERRUPTED) fputs("\nInterrupted.\n", stderr);
    evaluator->has_exited |= outcome == VM_EXITED;
    vm_abandon(evaluator->vm);
    return outcome == VM_RETURNED;
}

// Ctrl-C ends an entry, but only stops a file. Returns whether the run has failed.
static bool stop_or_end(Evaluator *evaluator, VmOutcome outcome, bool is_file) {
    if (outcome != VM_INTERRUPTED || (*evaluator->interrupts && !is_file)) return !end_run(evaluator, outcome);
    printf("%s. #continue resumes it.\n", *evaluator->interrupts ? "\nStopped" : "Stopped by Debugger.Break");
    vm_suspend(evaluator->vm, stdout);
    VECTOR_PUSH(&evaluator->compilation->arena, &evaluator->stopped_runs, is_file);
    return false;
}

static void run_helper(Evaluator *evaluator, const char *name) {
    stop_or_end(evaluator, vm_run(evaluator->vm, runtime_entry(evaluator->runtime, helper(evaluator, name))), false);
}

// The same, and then the other threads have a turn, unless something is stopped.
static bool conclude(Evaluator *evaluator, VmOutcome outcome, bool is_file) {
    bool has_failed = stop_or_end(evaluator, outcome, is_file);
    if (!has_failed && !evaluator->stopped_runs.count) run_helper(evaluator, "Settle");
    return has_failed;
}

static void run_source(Evaluator *evaluator, const Source *source, VmOutcome (*run)(Vm *, Method *)) {
    if (!check(evaluator, source, false)) return;
    bool has_failed = conclude(evaluator, run(evaluator->vm, entry_method(evaluator)), !source->is_entry);
    review_hidden_variables(evaluator, *session_entry(symbols_of(evaluator)), has_failed);
    clear_hidden_variables(evaluator);
}

void evaluator_run_text(Evaluator *evaluator, const char *text) {
    run_source(evaluator, add_text(evaluator, text), vm_run);
}

bool evaluator_run_file(Evaluator *evaluator, const char *path, bool waits_for_threads) {
    Compilation *compilation = evaluator->compilation;
    const Source *source = source_read(&compilation->sources, name_of(&compilation->names, path));
    if (source)
        run_source(evaluator, source, waits_for_threads ? vm_run_program : vm_run);
    else
        fprintf(stderr, "cslite: cannot read '%s': %s\n", path, strerror(errno));
    return source != NULL;
}

void evaluator_continue(Evaluator *evaluator) {
    bool is_file = evaluator->stopped_runs.items[--evaluator->stopped_runs.count];
    conclude(evaluator, vm_resume(evaluator->vm), is_file);
    clear_hidden_variables(evaluator);
}

void evaluator_wait_for_finalizers(Evaluator *evaluator) { run_helper(evaluator, "WaitForFinalizers"); }

bool evaluator_evaluate(Evaluator *evaluator, const char *expression, Object **value) {
    if (!check(evaluator, add_text(evaluator, expression), true)) return false;
    bool has_value = end_run(evaluator, vm_run(evaluator->vm, entry_method(evaluator)));
    session_withdraw_entry(symbols_of(evaluator));
    Object **result = runtime_static(evaluator->runtime, helper(evaluator, "Result")).address;
    *value = *result;
    *result = NULL;
    return has_value;
}

// ---- Names ----

// NULL unless the text is one expression.
static const Syntax *parse_expression(Evaluator *evaluator, const char *text) {
    Compilation *compilation = evaluator->compilation;
    Parser parser = {&compilation->arena, &compilation->names, &(Diagnostics){.arena = &compilation->arena}, false};
    const Source *source = add_text(evaluator, text);
    const Syntax *unit = parser_parse(&parser, PARSE_ENTRY, source);
    const Syntax *statement =
        unit && syntax_count(unit->as.unit.members) == 1 ? syntax_at(unit->as.unit.members, 0) : NULL;
    if (!statement || statement->kind != SYNTAX_EXPRESSION_STATEMENT) return NULL;
    return statement->as.expression_statement.expression;
}

const MethodTable *evaluator_find_type(Evaluator *evaluator, const char *name) {
    return runtime_parse_type(evaluator->runtime, session_entry(symbols_of(evaluator))->statements->scope, name);
}

MemberList evaluator_find_methods(Evaluator *evaluator, const char *name) {
    Compilation *compilation = evaluator->compilation;
    Arena *arena = &compilation->arena;
    MemberList members = session_find(compilation->symbols, name_of(&compilation->names, name)), methods = {0};
    const char *dot = strrchr(name, '.');
    const MethodTable *table =
        dot ? evaluator_find_type(evaluator, arena_format(arena, "%.*s", (int)(dot - name), name)) : NULL;
    Type *type = table ? table->is.symbol : NULL;
    if (type && type->definition) {
        const char *member = name_is(type->definition->name, dot + 1) ? ".ctor" : dot + 1;
        members = type_members_named(type, name_of(&compilation->names, member));
    }
    VECTOR_EACH (member, members) {
        if (member->kind == MEMBER_METHOD) VECTOR_PUSH(arena, &methods, member);
        if (member_getter(member)) VECTOR_PUSH(arena, &methods, member_getter(member));
        if (member_setter(member)) VECTOR_PUSH(arena, &methods, member_setter(member));
    }
    return methods;
}

// What stands before the dot is the longest piece of the line that makes a whole member access with it.
static const Syntax *find_receiver(Evaluator *evaluator, const char *line, int length) {
    char *access = arena_format(&evaluator->compilation->arena, "%.*sname", length, line);
    for (char *conditional = access; (conditional = strstr(conditional, "?."));) *conditional = ' ';
    for (int start = 0; start < length; start++) {
        if (start && (isalnum((uint8_t)access[start - 1]) || !isascii(access[start - 1]))) continue;
        const Syntax *expression = parse_expression(evaluator, access + start);
        if (expression && expression->kind == SYNTAX_MEMBER) return expression->as.member.target;
    }
    return NULL;
}

NameList evaluator_complete(Evaluator *evaluator, const char *line, const char *word) {
    bool is_member = word > line && word[-1] == '.';
    const Syntax *receiver = is_member ? find_receiver(evaluator, line, (int)(word - line)) : NULL;
    if (is_member && !receiver) return (NameList){0};
    return binding_complete(session_entry(symbols_of(evaluator))->statements, receiver, word);
}
