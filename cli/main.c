#include "cli/repl/repl.h"
#include "cli/runner.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sysexits.h>
#include <unistd.h>

#define VERSION "0.1.0"

// The compiler recurses over trees as deep as SYNTAX_DEPTH_LIMIT. Only the pages that it touches cost anything.
enum { STACK_SIZE = 512 << 20 };

typedef struct {
    Options options;
    sigset_t signal_mask;
    int status;
} Job;

static int perform(const Options *options) {
    switch (options->command) {
    case COMMAND_HELP: options_print_help(stdout); return EX_OK;
    case COMMAND_VERSION: puts("cslite " VERSION); return EX_OK;
    case COMMAND_LAYOUT:
    case COMMAND_RUN:
    case COMMAND_CHECK:
    case COMMAND_DUMP: break;
    }
    bool has_script = options->path || options->code || options->command != COMMAND_RUN || !isatty(STDIN_FILENO);
    if (options->is_interactive || !has_script) return repl_run(options, VERSION);
    return runner_run(options);
}

static void *run_job(void *argument) {
    Job *job = argument;
    pthread_sigmask(SIG_SETMASK, &job->signal_mask, NULL);
    job->status = perform(&job->options);
    return NULL;
}

// Everything happens on a second thread, for the sake of its stack. The first only waits, so it leaves the signals
// and the main malloc arena to the other.
int main(int count, char **arguments) {
    Job job;
    if (!options_parse(&job.options, count, arguments, stderr)) return EX_USAGE;
    mallopt(M_ARENA_MAX, 1);
    sigset_t all_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &job.signal_mask);

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, memory_stack_size(STACK_SIZE));
    int error = pthread_create(&thread, &attributes, run_job, &job);
    if (error) {
        fprintf(stderr, "cslite: cannot reserve a stack: %s\n", strerror(error));
        return EX_OSERR;
    }
    pthread_join(thread, NULL);
    return job.status;
}
