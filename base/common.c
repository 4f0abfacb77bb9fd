#include "base/common.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sysexits.h>

void internal_error(const char *file, int line) {
    fprintf(stderr, "cslite: internal error at %s:%d; please report it with the script\n", file, line);
    abort();
}

void *memory_require(void *memory) {
    if (!memory) {
        fputs("cslite: out of memory\n", stderr);
        exit(EX_OSERR);
    }
    return memory;
}

void *memory_resize(void *memory, size_t size) { return memory_require(realloc(memory, size ? size : 1)); }

size_t memory_stack_size(size_t wanted) {
    struct rlimit address_space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    size_t share = align_up(address_space.rlim_cur / 8, sizeof(max_align_t));
    return wanted < share ? wanted : share;
}
