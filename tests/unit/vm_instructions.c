// Whichever fused instruction the emitter picks for an operation, it computes what the constant folder does.
#include "compiler/emitting/emitter.h"
#include "compiler/linear/edit.h"
#include "compiler/linear/finish.h"
#include "compiler/linear/fold.h"
#include "compiler/linear/graph.h"

#include <criterion/criterion.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

typedef enum { IN_SLOT, IN_FIELD, IN_ELEMENT, AS_CONSTANT, SHAPE_COUNT } Shape;

// An array of one element, which serves as an object with one field too.
typedef struct {
    Slot header[2];
    Slot value;
} Cell;

typedef struct {
    Vm *vm;
    Arena arena;
    LinearMethod *linear;
    Block *block;
    Cell cells[3];
    Operand bases[3], zero;
} Bench;

static bool compile(void *context, Method *method) {
    Bench *bench = context;
    bench->linear->method = method;
    graph_order_blocks(bench->linear);
    linear_finish(bench->linear);
    emit_method(bench->vm, bench->linear);
    return true;
}

static Operand add(Bench *bench, LinearType result_type, Instruction model, const Operand *operands, int count) {
    if (result_type) model.result = linear_add_register(bench->linear, result_type, NULL);
    block_insert(bench->linear, bench->block, NULL, model, operands, count);
    return operand_of(bench->linear, model.result);
}

static Block *new_block(Bench *bench) {
    Block *block = block_create(bench->linear, NULL);
    block_place(bench->linear, block);
    return block;
}

static void begin(Bench *bench) {
    arena_reset(&bench->arena);
    bench->linear = linear_create(&bench->arena, &bench->arena, NULL);
    bench->block = new_block(bench);
    Instruction move = {.operation = IR_MOVE};
    bench->zero = add(bench, LINEAR_I32, move, OPERANDS(operand_i32(0)));
    for (int i = 0; i < COUNT_OF(bench->cells); i++) {
        bench->cells[i] = (Cell){.header[1].i32 = 1};
        bench->bases[i] =
            add(bench, LINEAR_INTERIOR, move, OPERANDS(operand_pointer(LINEAR_INTERIOR, &bench->cells[i])));
    }
}

static Slot slot_of(Operand constant) {
    Slot slot = {0};
    if (constant.type == LINEAR_F32)
        slot.f32 = (float)constant.real;
    else if (constant.type == LINEAR_I32)
        slot.i32 = (int32_t)constant.integer;
    else
        slot.i64 = constant.integer;
    return slot;
}

static Operand load(Bench *bench, int cell, Shape shape, LinearType type, Operand value) {
    bench->cells[cell].value = slot_of(value);
    Instruction field = {.operation = IR_LOAD, .type = type, .offset = offsetof(Cell, value)};
    Instruction element = {.operation = IR_LOAD_ELEMENT, .type = type, .offset = linear_size_of(type)};
    if (shape == IN_FIELD) return add(bench, type, field, OPERANDS(bench->bases[cell]));
    if (shape == IN_ELEMENT) return add(bench, type, element, OPERANDS(bench->bases[cell], bench->zero));
    return shape == IN_SLOT ? add(bench, type, (Instruction){.operation = IR_MOVE}, OPERANDS(value)) : value;
}

// Ends the block.
static void store(Bench *bench, int cell, Shape shape, LinearType type, Operand value) {
    Instruction field = {.operation = IR_STORE, .type = type, .offset = offsetof(Cell, value)};
    Instruction element = {.operation = IR_STORE_ELEMENT, .type = type, .offset = linear_size_of(type)};
    Operand base = shape == IN_SLOT ? operand_pointer(LINEAR_INTERIOR, &bench->cells[cell]) : bench->bases[cell];
    if (shape == IN_ELEMENT)
        add(bench, LINEAR_VOID, element, OPERANDS(base, bench->zero, value));
    else
        add(bench, LINEAR_VOID, field, OPERANDS(base, value));
    add(bench, LINEAR_VOID, (Instruction){.operation = IR_RETURN}, NO_OPERANDS);
}

static void branch_and_store(Bench *bench, Instruction model, const Operand *operands) {
    add(bench, LINEAR_VOID, model, operands, 2);
    Block *outcomes[] = {new_block(bench), new_block(bench)};
    block_set_successors(bench->linear, bench->block, outcomes, COUNT_OF(outcomes));
    for (int i = 0; i < COUNT_OF(outcomes); i++) {
        bench->block = outcomes[i];
        store(bench, 2, IN_SLOT, LINEAR_I32, operand_i32(!i));
    }
}

// The result goes to a cell of its own, or over the left operand, by each kind of store.
static void check_shapes(Bench *bench, Instruction model, Operand left, Operand right, Operand expected) {
    enum { DESTINATIONS = 2 * AS_CONSTANT };
    for (int way = 0; way < SHAPE_COUNT * SHAPE_COUNT * DESTINATIONS; way++) {
        int destination = way / (SHAPE_COUNT * SHAPE_COUNT), cell = destination % 2 ? 0 : 2;
        if (model.operation == IR_BRANCH && destination) return;
        begin(bench);
        Operand operands[2] = {load(bench, 0, way % SHAPE_COUNT, model.type, left)};
        operands[1] = load(bench, 1, way / SHAPE_COUNT % SHAPE_COUNT, right.type, right);
        if (model.operation == IR_BRANCH)
            branch_and_store(bench, model, operands);
        else
            store(bench, cell, destination / 2, expected.type, add(bench, expected.type, model, operands, 2));

        cr_assert_eq(vm_run(bench->vm, method_create(bench->vm, NULL)), VM_RETURNED);
        Slot wanted = slot_of(expected);
        cr_assert(!memcmp(&bench->cells[cell].value, &wanted, linear_size_of(expected.type)),
                  "operation %d, type %d, condition %d, way %d", model.operation, model.type, model.condition, way);
    }
}

static void check_operation(Instruction model, const double (*pairs)[2], int count) {
    Bench bench = {0};
    bench.vm = vm_create(&(VmOptions){0}, &(VmHost){.context = &bench, .compile = compile});
    for (int i = 0; i < count; i++) {
        Operand operands[2], expected;
        for (int side = 0; side < 2; side++) {
            bool is_count = side && (model.operation == IR_SHIFT_LEFT || model.operation == IR_SHIFT_RIGHT);
            operands[side] = linear_is_real(model.type)
                                 ? operand_real(model.type, pairs[i][side])
                                 : operand_integer(is_count ? LINEAR_I32 : model.type, (int64_t)pairs[i][side]);
        }
        model.operands = operands;
        model.operand_count = 2;
        cr_assert(fold_instruction(&model, &expected));
        check_shapes(&bench, model, operands[0], operands[1], expected);
    }
    vm_destroy(bench.vm);
    arena_free(&bench.arena);
}

Test(instructions, arithmetic_agrees_with_the_folder_in_every_form) {
    static const double pairs[][2] = {{-1234567.5, 37}, {9e15, -7.25}};
    for (LinearType type = LINEAR_I32; type <= LINEAR_F64; type++) {
        Operation last = linear_is_real(type) ? IR_DIVIDE : IR_SHIFT_RIGHT;
        for (Operation operation = IR_ADD; operation <= last; operation++)
            check_operation((Instruction){.operation = operation, .type = type}, pairs, COUNT_OF(pairs));
    }
}

Test(instructions, comparisons_agree_with_the_folder_in_every_form) {
    static const double pairs[][2] = {{5, 5}, {-3, 4}, {4, -3}, {3e9, 2}, {NAN, 1}};
    for (LinearType type = LINEAR_I32; type <= LINEAR_F64; type++) {
        bool is_real = linear_is_real(type);
        Condition last = is_real ? CONDITION_NOT_GREATER_OR_EQUAL : CONDITION_GREATER_OR_EQUAL;
        for (Condition condition = CONDITION_EQUAL; condition <= last; condition++) {
            Instruction model = {.operation = IR_COMPARE, .type = type, .condition = condition};
            check_operation(model, pairs, COUNT_OF(pairs) - !is_real);
            model.operation = IR_BRANCH;
            check_operation(model, pairs, COUNT_OF(pairs) - !is_real);
        }
    }
}

static Vm *interrupted_vm;

static void interrupt(int signal_number) {
    (void)signal_number;
    vm_interrupt(interrupted_vm);
}

Test(instructions, an_interrupt_ends_an_endless_loop_and_the_next_run_is_unharmed) {
    Bench bench = {0};
    interrupted_vm = bench.vm = vm_create(&(VmOptions){0}, &(VmHost){.context = &bench, .compile = compile});
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    begin(&bench);
    add(&bench, LINEAR_VOID, (Instruction){.operation = IR_JUMP}, NO_OPERANDS);
    block_set_successors(bench.linear, bench.block, &bench.block, 1);
    Method *endless = method_create(bench.vm, NULL);
    for (int round = 0; round < 2; round++) {
        ualarm(1000, 20000);
        cr_assert_eq(vm_run(bench.vm, endless), VM_INTERRUPTED);
        ualarm(0, 0);
    }

    begin(&bench);
    store(&bench, 0, IN_FIELD, LINEAR_I32, operand_i32(7));
    cr_assert_eq(vm_run(bench.vm, method_create(bench.vm, NULL)), VM_RETURNED);
    cr_assert_eq(bench.cells[0].value.i32, 7);
    vm_destroy(bench.vm);
    arena_free(&bench.arena);
}
