// Regex on PCRE2. Patterns arrive already translated from .NET's syntax. Text is matched as 16-bit units, not as
// UTF-16, because .NET too sees a surrogate pair as two characters.
#include "stdlib/native/natives.h"

#define PCRE2_CODE_UNIT_WIDTH 16
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

// Mirrors CompiledPattern.Outcome.
typedef enum { MATCHED, NO_MATCH, OUT_OF_TIME, OUT_OF_MEMORY } Outcome;

enum {
    LEAST_STACK = 32 << 10,
    MOST_STACK = 1 << 30, // Only reserved, until a match backtracks that deeply.
    // PCRE2 has no clock, so a time limit becomes a limit on steps.
    STEPS_PER_MILLISECOND = 100000,
};

typedef struct Pattern {
    pcre2_code *code;
    LIST_ENTRY(Pattern) link;
} Pattern;

typedef struct {
    LIST_HEAD(, Pattern) patterns; // Those that no finalizer has freed go with the runtime.
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    pcre2_match_data *data; // Grows to suit the pattern with the most sites.
} Matcher;

static void create_matcher(void *state) {
    Matcher *matcher = state;
    matcher->context = pcre2_match_context_create(NULL);
    matcher->stack = pcre2_jit_stack_create(LEAST_STACK, MOST_STACK, NULL);
    matcher->data = pcre2_match_data_create(1, NULL);
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
}

static void free_pattern(Pattern *pattern) {
    LIST_REMOVE(pattern, link);
    pcre2_code_free(pattern->code);
    free(pattern);
}

static void destroy_matcher(void *state) {
    Matcher *matcher = state;
    while (!LIST_EMPTY(&matcher->patterns)) free_pattern(LIST_FIRST(&matcher->patterns));
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    pcre2_match_data_free(matcher->data);
}

static const NativeState matcher_state = {sizeof(Matcher), create_matcher, destroy_matcher};

void native_regex_compile(NativeCall *call) {
    const String *pattern = call->arguments[0].string;
    uint32_t options = PCRE2_UCP | PCRE2_ALT_CIRCUMFLEX;
    if (call->arguments[1].i32) options |= PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE;
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile(pattern->characters, pattern->length, options, &error, &offset, NULL);
    Pattern **compiled = call->arguments[2].pointer;
    *compiled = NULL;
    call->result->string = NULL;
    if (code) {
        pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
        Matcher *matcher = native_state(call, &matcher_state);
        *compiled = memory_resize(NULL, sizeof **compiled);
        (*compiled)->code = code;
        LIST_INSERT_HEAD(&matcher->patterns, *compiled, link);
        return;
    }
    PCRE2_UCHAR message[256];
    int length = pcre2_get_error_message(error, message, COUNT_OF(message));
    String *reason = native_new_string(call, length);
    if (reason) memcpy(reason->characters, message, length * sizeof *message);
    call->result->string = reason;
}

void native_regex_free(NativeCall *call) {
    if (call->arguments[0].pointer) free_pattern(call->arguments[0].pointer);
}

// Both of the natives that match begin with the same arguments: the code, the subject and where to start.
static int run(const NativeCall *call, pcre2_match_data *data, pcre2_match_context *context) {
    NativeSpan subject = native_span(call, 1);
    if (call->arguments[3].i32 > subject.length) return PCRE2_ERROR_NOMATCH;
    const Pattern *pattern = call->arguments[0].pointer;
    return pcre2_match(pattern->code, subject.data, subject.length, call->arguments[3].u32, 0, data, context);
}

void native_regex_match(NativeCall *call) {
    Matcher *matcher = native_state(call, &matcher_state);
    Array *offsets = call->arguments[4].array;
    if (pcre2_get_ovector_count(matcher->data) * 2 < (uint32_t)offsets->length) {
        pcre2_match_data_free(matcher->data);
        matcher->data = pcre2_match_data_create(offsets->length / 2, NULL);
    }
    // No limit is -1 milliseconds, which as an unsigned number is past the most steps that can be counted.
    uint64_t steps = (uint64_t)call->arguments[5].u32 * STEPS_PER_MILLISECOND;
    pcre2_set_match_limit(matcher->context, steps < UINT32_MAX ? steps : UINT32_MAX);

    int count = run(call, matcher->data, matcher->context);
    const PCRE2_SIZE *found = pcre2_get_ovector_pointer(matcher->data);
    int32_t *stored = array_elements(offsets);
    for (int i = 0; i < offsets->length; i++) stored[i] = i < 2 * count ? (int32_t)found[i] : -1;
    if (count > 0)
        call->result->i32 = MATCHED;
    else if (count == PCRE2_ERROR_NOMATCH)
        call->result->i32 = NO_MATCH;
    else
        call->result->i32 = count == PCRE2_ERROR_MATCHLIMIT ? OUT_OF_TIME : OUT_OF_MEMORY;
}

// PCRE2 remembers only a group's last capture. To list them all, a second form of the pattern has a numbered callout
// after each site, and the same number negated where matching backtracks over it. Numbers past the last site mark
// the groups that are never backtracked into.

typedef struct {
    int32_t site, start, end;
} TracedCapture;

typedef struct {
    TracedCapture *captures;
    size_t count, capacity;
} Trace;

static int32_t callout_number(const pcre2_callout_block *block) {
    int32_t number = 0;
    for (size_t i = 0; i < block->callout_string_length; i++)
        if (block->callout_string[i] != '-') number = number * 10 + (block->callout_string[i] - '0');
    return number;
}

static int trace_callout(pcre2_callout_block *block, void *context) {
    Trace *trace = context;
    int32_t site = callout_number(block);
    if (block->callout_string[0] == '-') {
        while (trace->count > 0 && trace->captures[--trace->count].site != site) continue;
        return 0;
    }
    if (trace->count == trace->capacity) {
        trace->capacity = trace->capacity * 2 + 16;
        trace->captures = memory_resize(trace->captures, trace->capacity * sizeof *trace->captures);
    }
    const PCRE2_SIZE *span = block->offset_vector + ((uint32_t)site < block->capture_top ? 2 * site : 0);
    trace->captures[trace->count++] = (TracedCapture){site, (int32_t)span[0], (int32_t)span[1]};
    return 0;
}

void native_regex_trace(NativeCall *call) {
    Matcher *matcher = native_state(call, &matcher_state);
    Trace trace = {0};
    pcre2_set_match_limit(matcher->context, UINT32_MAX);
    pcre2_set_callout(matcher->context, trace_callout, &trace);
    run(call, matcher->data, matcher->context);
    pcre2_set_callout(matcher->context, NULL, NULL);

    size_t size = trace.count * sizeof *trace.captures;
    const MethodTable *integers = native_array_type(call, native_type(call, "System.Int32"));
    call->result->array = native_new_array(call, integers, (int64_t)(size / sizeof(int32_t)));
    if (call->result->array && size > 0) memcpy(array_elements(call->result->array), trace.captures, size);
    free(trace.captures);
}
