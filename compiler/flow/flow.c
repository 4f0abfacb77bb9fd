#include "compiler/flow/flow.h"

#include "compiler/flow/escape.h"
#include "compiler/flow/paths.h"

void flow_check(const BoundFunction *function, Diagnostics *diagnostics) {
    Arena scratch = {0};
    paths_check(&scratch, function, diagnostics);
    if (!function->has_errors) escape_check(&scratch, function, diagnostics);
    arena_free(&scratch);
}

bool flow_can_complete(const BoundFunction *function) {
    Arena scratch = {0};
    bool can_complete = paths_reach_end(&scratch, function);
    arena_free(&scratch);
    return can_complete;
}
