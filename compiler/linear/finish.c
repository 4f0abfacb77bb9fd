#include "compiler/linear/finish.h"

#include "compiler/linear/edit.h"
#include "compiler/linear/liveness.h"

// Definite assignment lets a variable be filled in piece by piece, and knows things about paths that liveness does not.
static void clear_unwritten(LinearMethod *method) {
    RegisterSet live = register_set_create(method);
    Block *entry = method->blocks.items[0];
    liveness_at_start(method->liveness, entry, &live);
    VECTOR_EACH (reg, live)
        if (reg > method->parameter_count) block_insert_zero(method, entry, entry->first, reg);
}

void linear_finish(LinearMethod *method) {
    method->liveness = liveness_compute(method);
    clear_unwritten(method);
}
