// What the process knows of its surroundings: variables, the machine, the clock and randomness.
#include "stdlib/native/natives.h"
#include "vm/machine.h"

#include <limits.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

// The caller frees it. A null string gives NULL.
static char *utf8_argument(const NativeCall *call, int index) {
    const String *string = call->arguments[index].string;
    return string ? string_to_utf8(string->characters, string->length) : NULL;
}

static void return_utf8(NativeCall *call, const char *text) {
    call->result->string = text ? native_string_from_utf8(call, text, strlen(text)) : NULL;
}

void native_environment_get(NativeCall *call) {
    char *name = utf8_argument(call, 0);
    return_utf8(call, getenv(name));
    free(name);
}

void native_environment_set(NativeCall *call) {
    char *name = utf8_argument(call, 0), *value = utf8_argument(call, 1);
    call->result->i32 = (value ? setenv(name, value, true) : unsetenv(name)) == 0;
    free(name);
    free(value);
}

// The caller counts up from zero, and stops at the first null.
void native_environment_variable_at(NativeCall *call) { return_utf8(call, environ[call->arguments[0].i32]); }

void native_environment_stack_trace(NativeCall *call) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    trace_print_thread(call->vm, call->vm->scheduler.current, stream);
    fclose(stream);
    return_utf8(call, text);
    free(text);
}

void native_environment_host_name(NativeCall *call) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    return_utf8(call, name);
}

static int64_t ticks_of(struct timeval time) { return (time.tv_sec * 1000000L + time.tv_usec) * 10; }

void native_environment_cpu_usage(NativeCall *call) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    call->result[0].i64 = ticks_of(usage.ru_utime);
    call->result[1].i64 = ticks_of(usage.ru_stime);
}

void native_environment_processor_count(NativeCall *call) { call->result->i32 = sysconf(_SC_NPROCESSORS_ONLN); }
void native_environment_process_id(NativeCall *call) { call->result->i32 = getpid(); }

void native_stopwatch_timestamp(NativeCall *call) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    call->result->i64 = now.tv_sec * 1000000000L + now.tv_nsec;
}

// Replaces each term of a Random's table, which starts at index 1, with the term that comes 55 after it.
void native_random_refill(NativeCall *call) {
    enum { SLOTS = 55, LAG = 21 };
    int32_t *terms = (int32_t *)array_elements(call->arguments[0].array) + 1;
    for (int i = 0; i < SLOTS; i++) {
        int32_t term = (int32_t)((uint32_t)terms[i] - (uint32_t)terms[(i + LAG) % SLOTS]);
        terms[i] = term - (term == INT32_MAX) + (term < 0) * INT32_MAX;
    }
}

void native_random_fill(NativeCall *call) {
    enum { MAX_REQUEST = 256 };
    NativeSpan bytes = native_span(call, 0);
    for (int64_t done = 0; done < bytes.length; done += MAX_REQUEST) {
        size_t size = bytes.length - done < MAX_REQUEST ? bytes.length - done : MAX_REQUEST;
        if (getentropy((char *)bytes.data + done, size) != 0) UNREACHABLE();
    }
}
