// A function goes through three passes: closure conversion, the lowering of statements and expressions, and,
// if it can be suspended, the making of a state machine.
#include "compiler/lowering/lowering.h"

#include "compiler/binding/binding.h"
#include "compiler/lowering/closures.h"
#include "compiler/lowering/implicit_bodies.h"
#include "compiler/lowering/lowerer.h"
#include "compiler/lowering/state_machine.h"

// A script has been checked before it runs, so a body that is bound only now is the library's, and has no excuse.
static BoundFunction *bind_on_demand(Member *definition) {
    Symbols *symbols = definition->owner->symbols;
    int known_errors = symbols->diagnostics->errors.count;
    BoundFunction *function = binding_bind_method(definition);
    if (!function->has_errors && symbols->diagnostics->errors.count == known_errors) return function;
    diagnostics_print(symbols->diagnostics, symbols->sources, stderr);
    UNREACHABLE();
}

static BoundFunction *lower(const BoundFunction *bound) {
    Arena *arena = bound->method->owner->symbols->arena;
    BoundFunction *function = arena_copy(arena, closures_convert(bound), sizeof *bound);
    lower_function(function);
    if (function->method->role == ROLE_DESTRUCTOR) chain_to_base_destructor(function);
    if (function->yield_type || member_has(function->method, MODIFIER_ASYNC)) state_machine_convert(function);
    return function;
}

const BoundFunction *lowering_code_of(Member *method) {
    if (is_synthesised_per_type(method)) {
        if (!method->lowered && !method->arguments.items[0]->is_open) method->lowered = implicit_body_for_type(method);
        return method->lowered;
    }
    Member *definition = method->definition;
    if (definition->lowered) return definition->lowered;
    if (!definition->bound) definition->bound = implicit_body_of(definition);
    if (!definition->bound && binding_has_body(definition)) definition->bound = bind_on_demand(definition);
    return definition->lowered = definition->bound ? lower(definition->bound) : NULL;
}

void lowering_gather(Arena *arena, Member *method, MemberList *methods) {
    VECTOR_PUSH(arena, methods, method);
    const BoundFunction *code = lowering_code_of(method);
    VECTOR_EACH (offshoot, code->offshoots) lowering_gather(arena, offshoot, methods);
}
