// One forward sweep that rewrites each instruction in the light of what is known when it is reached. What this leaves
// unused is for `eliminate_dead_code`.
#include "compiler/linear/fold.h"
#include "compiler/optimising/facts.h"

typedef struct {
    Optimiser *optimiser;
    LinearMethod *method;
    Facts facts;
    Instruction *null_check; // A CHECK_NULL after which nothing has happened that could be seen.
    bool is_reshaped;
    bool wants_another_sweep;
} Sweep;

static void become_move(Sweep *sweep, Instruction *instruction, Operand value) {
    instruction_replace(instruction, IR_MOVE, value);
    instruction->table = linear_register(sweep->method, instruction->result)->table;
}

static void forward_copies(Sweep *sweep, Instruction *instruction) {
    bool names_register = instruction->operation == IR_ADDRESS ||
                          (instruction->operation == IR_STORE && instruction->operands[0].type == LINEAR_STRUCT);
    for (int i = names_register; i < instruction->operand_count; i++) {
        const Instruction *copy = facts_definition(&sweep->facts, instruction->operands[i]);
        if (copy && copy->operation == IR_MOVE) instruction->operands[i] = copy->operands[0];
    }
}

// A load or a store through the address of a whole register is a copy.
static void access_register(Sweep *sweep, Instruction *access, Operand reg) {
    const RegisterInfo *info = linear_register(sweep->method, reg.reg);
    bool is_same_type = linear_size_of(access->type) < 4
                            ? access->type == info->stored_as
                            : linear_widen(access->type) == info->type && linear_size_of(info->stored_as) >= 4;
    if (reg.type == LINEAR_STRUCT) is_same_type = access->type == LINEAR_STRUCT && access->table == info->table;
    if (!is_same_type || access->offset) return;
    if (access->operation == IR_LOAD) {
        become_move(sweep, access, reg);
    } else if (access->operands[1].type == reg.type) {
        access->result = reg.reg;
        become_move(sweep, access, access->operands[1]);
    }
}

static void forward_address(Sweep *sweep, Instruction *access) {
    Operand *base = &access->operands[0];
    const Instruction *address = facts_definition(&sweep->facts, *base);
    if (!address || (address->operation != IR_OFFSET && address->operation != IR_ADDRESS)) return;
    Operand source = address->operands[0];
    if (access->operation == IR_OFFSET) {
        access->operation = address->operation;
    } else if (address->operation == IR_ADDRESS && source.type != LINEAR_STRUCT) {
        if (!address->offset) access_register(sweep, access, source);
        return;
    }
    *base = source;
    access->offset += address->offset;
    access->is_raw |= address->is_raw;
    access->checks_null = false;
    if (source.type != LINEAR_STRUCT || access->operation == IR_ADDRESS) return;
    access->needs_barrier = false;
    access_register(sweep, access, source);
}

// Once its type is initialised, a static readonly number is as good as a constant.
static void read_constant_field(Sweep *sweep, Instruction *load) {
    LinearType type = load->type;
    Operand base = load->operands[0];
    if (!load->is_read_only || type >= LINEAR_OBJECT || !operand_is_constant(base) || !load->table ||
        !method_table_is_initialised(load->table))
        return;
    become_move(sweep, load, fold_memory((const char *)base.pointer + load->offset, type));
}

static void simplify_store(Sweep *sweep, Instruction *store) {
    Operand *value = &store->operands[store->operand_count - 1];
    const Instruction *origin = facts_origin(&sweep->facts, *value);
    if (origin && origin->operation == IR_ZERO && store->operands[0].type != LINEAR_STRUCT) *value = operand_i32(0);
    if (operand_is_constant(*value) || facts_is_fresh(&sweep->facts, store->operands[0])) store->needs_barrier = false;
    if (store->checks_type) {
        const MethodTable *array = facts_exact_type(&sweep->facts, store->operands[0]);
        if (operand_is_integer(*value, 0) || (array && array->is.element == store->table)) store->checks_type = false;
    }
}

// A test of what a COMPARE gave is that comparison, or its opposite.
static void simplify_comparison(Sweep *sweep, Instruction *test) {
    Operand *operands = test->operands;
    if (operand_is_constant(operands[0]) && !operand_is_constant(operands[1])) {
        Operand constant = operands[0];
        operands[0] = operands[1];
        operands[1] = constant;
        test->condition = condition_mirror(test->condition);
    }
    if (test->condition > CONDITION_NOT_EQUAL || !operand_is_integer(operands[1], 0)) return;
    if (test->type >= LINEAR_OBJECT && facts_is_not_null(&sweep->facts, operands[0])) {
        test->type = LINEAR_I32;
        operands[0] = operand_i32(1);
        operands[1] = operand_i32(0);
    }
    const Instruction *inner = facts_definition(&sweep->facts, operands[0]);
    if (!inner || inner->operation != IR_COMPARE) return;
    test->condition =
        test->condition == CONDITION_EQUAL ? condition_negate(inner->condition, inner->type) : inner->condition;
    test->type = inner->type;
    operands[0] = inner->operands[0];
    operands[1] = inner->operands[1];
}

static void put_constant_last(Instruction *instruction) {
    Operand first = instruction->operands[0];
    if (!operand_is_constant(first)) return;
    instruction->operands[0] = instruction->operands[1];
    instruction->operands[1] = first;
}

static void simplify_unsigned_division(Instruction *division) {
    Operand divisor = division->operands[1];
    if (!linear_is_unsigned(division->type) || !operand_is_constant(divisor) || divisor.integer <= 0 ||
        (divisor.integer & (divisor.integer - 1)))
        return;
    bool is_remainder = division->operation == IR_REMAINDER;
    division->operation = is_remainder ? IR_AND : IR_SHIFT_RIGHT;
    division->operands[1] = is_remainder ? operand_integer(division->type, divisor.integer - 1)
                                         : operand_i32(__builtin_ctzll((uint64_t)divisor.integer));
}

static void simplify_type_test(Sweep *sweep, Instruction *test) {
    Operand object = test->operands[0];
    const MethodTable *type = facts_exact_type(&sweep->facts, object);
    if (!type) return;
    bool is_instance = method_table_is_subtype(sweep->optimiser->vm, type, test->table);
    bool is_not_null = facts_is_not_null(&sweep->facts, object);
    if (test->operation == IR_IS && (is_not_null || !is_instance))
        become_move(sweep, test, operand_i32(is_instance));
    else if (test->operation == IR_AS)
        become_move(sweep, test, is_instance ? object : operand_zero(LINEAR_OBJECT));
    else if (test->operation == IR_CAST && is_instance)
        become_move(sweep, test, object);
}

static void devirtualise(Sweep *sweep, Instruction *call) {
    Operand receiver = call->operands[0];
    const MethodTable *type = facts_exact_type(&sweep->facts, receiver);
    const OptimiserHost *host = &sweep->optimiser->host;
    Method *target = type ? host->resolve_virtual(host->context, type, call->method) : NULL;
    if (!target) return;
    if (!facts_is_not_null(&sweep->facts, receiver))
        block_insert(sweep->method, sweep->facts.block, call, instruction_at(call, IR_CHECK_NULL, NO_REGISTER),
                     OPERANDS(receiver));
    call->operation = IR_CALL;
    call->method = target;
}

static void simplify_length(Sweep *sweep, Instruction *length) {
    Operand object = length->operands[0];
    const Instruction *origin = facts_definition(&sweep->facts, object);
    if (operand_is_constant(object) && object.pointer)
        become_move(sweep, length, operand_i32(((const String *)object.pointer)->length));
    else if (origin && origin->operation == IR_NEW_ARRAY && origin->operand_count == 1)
        become_move(sweep, length, origin->operands[0]);
}

static void simplify_index(Instruction *index) {
    Operand count = index->operands[1];
    if (!operand_is_constant(count) || count.integer < 0 || count.integer > TYPE_MAX_SIZE / index->offset) return;
    index->operation = IR_OFFSET;
    index->offset *= (int)count.integer;
    index->is_raw = true;
    index->operand_count = 1;
}

static void simplify(Sweep *sweep, Instruction *instruction) {
    if (instruction->operation == IR_INDEX) simplify_index(instruction);
    switch (instruction->operation) {
    case IR_ADD:
    case IR_MULTIPLY:
    case IR_AND:
    case IR_OR:
    case IR_XOR: put_constant_last(instruction); break;
    case IR_DIVIDE:
    case IR_REMAINDER: simplify_unsigned_division(instruction); break;
    case IR_COMPARE:
    case IR_BRANCH: simplify_comparison(sweep, instruction); break;
    case IR_LOAD:
        forward_address(sweep, instruction);
        read_constant_field(sweep, instruction);
        break;
    case IR_OFFSET: forward_address(sweep, instruction); break;
    case IR_STORE:
        forward_address(sweep, instruction);
        if (instruction->operation == IR_STORE) simplify_store(sweep, instruction);
        break;
    case IR_STORE_ELEMENT: simplify_store(sweep, instruction); break;
    case IR_LENGTH: simplify_length(sweep, instruction); break;
    case IR_IS:
    case IR_AS:
    case IR_CAST: simplify_type_test(sweep, instruction); break;
    case IR_CALL_VIRTUAL: devirtualise(sweep, instruction); break;
    default: break;
    }
}

static void fold_jump(Sweep *sweep, Instruction *last) {
    Block *block = sweep->facts.block;
    Operand value;
    int taken = 0;
    bool holds = false;
    if (last->operation == IR_BRANCH && fold_instruction(last, &value)) {
        taken = !value.integer;
    } else if (last->operation == IR_BRANCH && facts_decide_branch(&sweep->facts, last, &holds)) {
        taken = !holds;
    } else if (last->operation == IR_SWITCH && operand_is_constant(last->operands[0])) {
        int64_t index = last->operands[0].integer;
        taken = index >= 0 && index < block->successor_count ? (int)index : block->successor_count - 1;
    } else {
        return;
    }
    block_end_with_jump(block, block->successors[taken]);
    sweep->is_reshaped = true;
}

static bool is_needless(const Sweep *sweep, const Instruction *check) {
    const Operand *operands = check->operands;
    Operand unused;
    switch (check->operation) {
    case IR_STORE: return operand_is_integer(operands[1], 0) && facts_is_still_zero(&sweep->facts, check);
    case IR_CHECK_NULL: return facts_is_not_null(&sweep->facts, operands[0]);
    case IR_CHECK_INDEX:
        if (operand_is_constant(operands[0]) && operand_is_constant(operands[1]))
            return (uint32_t)operands[0].integer < (uint32_t)operands[1].integer;
        return facts_is_repeat(&sweep->facts, check, &unused);
    case IR_INITIALISE:
        return method_table_is_initialised(check->table) || facts_is_repeat(&sweep->facts, check, &unused);
    default: return false;
    }
}

// An access that comes straight after a test of its base can do the testing, and then stands for it in a trace.
static void settle_null_check(Sweep *sweep, Instruction *instruction) {
    Instruction *check = sweep->null_check;
    Operation operation = instruction->operation;
    bool can_check = operation == IR_LOAD || operation == IR_STORE || operation == IR_LENGTH;
    if (can_check && check && operand_equals(check->operands[0], instruction->operands[0])) {
        block_remove(sweep->facts.block, check);
        instruction->checks_null = true;
        instruction->position = check->position;
        instruction->inlined = check->inlined;
    } else if (instruction->checks_null && facts_is_not_null(&sweep->facts, instruction->operands[0])) {
        instruction->checks_null = false;
    }

    // A handler could tell that a register had been written, if it is a variable.
    const RegisterFacts *result = &sweep->facts.registers[instruction->result];
    bool is_seen = linear_effects(instruction) || operation == IR_LENGTH || result->write_count > 1 ||
                   linear_register(sweep->method, instruction->result)->is_addressed;
    if (operation == IR_CHECK_NULL)
        sweep->null_check = instruction;
    else if (is_seen)
        sweep->null_check = NULL;
}

// Turns `t = a + b; x = t` into `x = a + b; t = x`. Later reads then go to the variable, and the copy dies.
static bool write_variable_directly(Sweep *sweep, Instruction *move) {
    Facts *facts = &sweep->facts;
    Operand source = move->operands[0];
    Register variable = move->result;
    Instruction *origin = facts_origin(facts, source);
    RegisterFacts *from = &facts->registers[source.reg], *to = &facts->registers[variable];
    bool is_addressed = linear_register(sweep->method, variable)->is_addressed;
    if (!origin || variable == source.reg || from->written.block != facts->block || origin->operation == IR_MOVE ||
        origin->operation == IR_CAUGHT || origin->operation == IR_ZERO || (to->write_count == 1 && !is_addressed))
        return false;
    if (origin->next != move && (facts->block->region || is_addressed)) return false;
    if (to->read_at > from->written.time || to->written.time > from->written.time) return false;
    for (int i = 0; i < origin->operand_count; i++)
        if (origin->operands[i].reg == source.reg) return false;

    sweep->wants_another_sweep |= from->read_at > from->written.time;
    block_remove(facts->block, move);
    origin->result = variable;
    move->result = source.reg;
    Instruction *copy =
        block_insert(sweep->method, facts->block, origin->next, *move, OPERANDS(operand_of(sweep->method, variable)));
    facts_note_swap(facts, origin, copy);
    sweep->null_check = NULL;
    return true;
}

// A variable that only copies a temporary is about to vanish, so the temporary takes its name.
static void pass_on_name(const Sweep *sweep, const Instruction *move) {
    if (move->operation != IR_MOVE || operand_is_constant(move->operands[0])) return;
    RegisterInfo *source = linear_register(sweep->method, move->operands[0].reg);
    if (!source->name) source->name = linear_register(sweep->method, move->result)->name;
}

static void rewrite(Sweep *sweep, Instruction *instruction) {
    forward_copies(sweep, instruction);
    pass_on_name(sweep, instruction);
    simplify(sweep, instruction);
    Operand value;
    if (!instruction->result) {
        fold_jump(sweep, instruction);
        if (is_needless(sweep, instruction)) {
            block_remove(sweep->facts.block, instruction);
            return;
        }
    } else if (instruction->operand_count &&
               (fold_instruction(instruction, &value) || facts_is_repeat(&sweep->facts, instruction, &value))) {
        become_move(sweep, instruction, value);
    }
    if (instruction->operation == IR_MOVE && write_variable_directly(sweep, instruction)) return;
    settle_null_check(sweep, instruction);
    facts_record(&sweep->facts, instruction);
}

bool propagate(Optimiser *optimiser, LinearMethod *method) {
    Sweep sweep = {.optimiser = optimiser, .method = method};
    facts_start(&sweep.facts, method);
    VECTOR_EACH (block, method->blocks) {
        facts_enter_block(&sweep.facts, block);
        INSTRUCTION_EACH (instruction, block) rewrite(&sweep, instruction);
    }
    if (sweep.is_reshaped) graph_order_blocks(method);
    return sweep.is_reshaped || sweep.wants_another_sweep;
}
