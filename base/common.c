#include "base/common.h"

#include <stdio.h>
#include <sysexits.h>

void internal_error(const char *file, int line) {
    fprintf(stderr, "cslite: internal error at %s:%d; please report it with the script\n", file, line);
    abort();
}

void *memory_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) {
        fputs("cslite: out of memory\n", stderr);
        exit(EX_OSERR);
    }
    return resized;
}
