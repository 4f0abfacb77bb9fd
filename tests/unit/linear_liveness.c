#include "compiler/linear/edit.h"
#include "compiler/linear/graph.h"
#include "compiler/linear/liveness.h"

#include <criterion/criterion.h>

static Block *add_block(LinearMethod *method, Region *region) {
    Block *block = block_create(method, region);
    block_place(method, block);
    return block;
}

static Instruction *add(LinearMethod *method, Block *block, Operation operation, Register result, Register operand) {
    Operand operands[] = {operand_of(method, operand)};
    Instruction model = {.operation = operation, .result = result};
    return block_insert(method, block, NULL, model, operands, operand != NO_REGISTER);
}

static void add_jump(LinearMethod *method, Block *block, Block *target) {
    add(method, block, IR_JUMP, NO_REGISTER, NO_REGISTER);
    block_set_successors(method, block, &target, 1);
}

static bool is_live_after(LinearMethod *method, const Block *block, const Instruction *place, Register reg) {
    graph_order_blocks(method);
    Liveness *liveness = liveness_compute(method);
    RegisterSet live = register_set_create(method);
    liveness_start_at_end(liveness, block, &live);
    for (const Instruction *instruction = block->last; instruction != place; instruction = instruction->previous)
        liveness_step_back(liveness, block, instruction, &live);
    return register_set_has(&live, reg);
}

Test(linear_liveness, a_register_lives_round_a_loop_only_if_the_next_round_reads_it) {
    Arena arena = {0};
    LinearMethod *method = linear_create(&arena, &arena, NULL);
    Register kept = linear_add_register(method, LINEAR_OBJECT, NULL),
             remade = linear_add_register(method, LINEAR_OBJECT, NULL);
    Block *entry = add_block(method, NULL), *loop = add_block(method, NULL);
    add(method, entry, IR_NEW, kept, NO_REGISTER);
    add_jump(method, entry, loop);
    add(method, loop, IR_NEW, remade, NO_REGISTER);
    add(method, loop, IR_KEEP_ALIVE, NO_REGISTER, kept);
    const Instruction *last_use = add(method, loop, IR_KEEP_ALIVE, NO_REGISTER, remade);
    add_jump(method, loop, loop);

    cr_assert(is_live_after(method, loop, last_use, kept));
    cr_assert_not(is_live_after(method, loop, last_use, remade));
    arena_free(&arena);
}

Test(linear_liveness, what_a_handler_reads_is_live_even_just_before_it_is_overwritten) {
    Arena arena = {0};
    LinearMethod *method = linear_create(&arena, &arena, NULL);
    Register value = linear_add_register(method, LINEAR_OBJECT, NULL),
             other = linear_add_register(method, LINEAR_OBJECT, NULL);
    Region region = {.kind = REGION_CATCH};
    VECTOR_PUSH(&arena, &method->regions, &region);
    Block *entry = add_block(method, NULL), *body = add_block(method, &region);
    region.handler = add_block(method, NULL);
    add(method, entry, IR_NEW, value, NO_REGISTER);
    add_jump(method, entry, body);
    const Instruction *may_throw = add(method, body, IR_NEW, other, NO_REGISTER);
    add(method, body, IR_NEW, value, NO_REGISTER);
    add(method, body, IR_RETURN, NO_REGISTER, NO_REGISTER);
    add(method, region.handler, IR_CAUGHT, other, NO_REGISTER);
    add(method, region.handler, IR_RETURN, NO_REGISTER, value);

    cr_assert(is_live_after(method, body, may_throw, value));
    cr_assert_not(is_live_after(method, body, may_throw, other));
    arena_free(&arena);
}

Test(linear_liveness, an_addressed_register_lives_as_long_as_a_reference_to_it) {
    Arena arena = {0};
    LinearMethod *method = linear_create(&arena, &arena, NULL);
    Register local = linear_add_register(method, LINEAR_OBJECT, NULL);
    Register address = linear_add_register(method, LINEAR_INTERIOR, NULL),
             returned = linear_add_register(method, LINEAR_INTERIOR, NULL);
    linear_register(method, local)->is_addressed = true;
    Block *entry = add_block(method, NULL);
    add(method, entry, IR_NEW, local, NO_REGISTER);
    add(method, entry, IR_ADDRESS, address, local);
    const Instruction *call = add(method, entry, IR_CALL, returned, address);
    const Instruction *last_use = add(method, entry, IR_CALL, NO_REGISTER, returned);
    add(method, entry, IR_RETURN, NO_REGISTER, NO_REGISTER);

    cr_assert(is_live_after(method, entry, call, local));
    cr_assert_not(is_live_after(method, entry, last_use, local));
    arena_free(&arena);
}
