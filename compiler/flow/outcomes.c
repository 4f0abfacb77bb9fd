#include "compiler/flow/paths.h"

// What was known when a temporary got its value holds again wherever that value is tested. The binder turns
// patterns, switch expressions and `?.` into tests of temporaries, so this one rule serves them all.
typedef struct {
    int walk; // The latest that assigned it.
    Outcomes outcomes;
} Temporary;

static Outcomes either(State when_true, State when_false) {
    return (Outcomes){when_true, when_false, state_unreachable()};
}
static Outcomes only_null(State state) { return (Outcomes){state_unreachable(), state_unreachable(), state}; }
static Outcomes negated(Outcomes outcomes) {
    return (Outcomes){outcomes.when_false, outcomes.when_true, outcomes.when_null};
}
static Outcomes not_null(Outcomes outcomes) { return either(outcomes.when_true, outcomes.when_false); }

static State when_not_null(Paths *paths, Outcomes outcomes) {
    return state_join(paths, outcomes.when_true, outcomes.when_false);
}

State paths_merge(Paths *paths, Outcomes outcomes) {
    return state_join(paths, when_not_null(paths, outcomes), outcomes.when_null);
}

static Outcomes join(Paths *paths, Outcomes first, Outcomes second) {
    return (Outcomes){state_join(paths, first.when_true, second.when_true),
                      state_join(paths, first.when_false, second.when_false),
                      state_join(paths, first.when_null, second.when_null)};
}

static Outcomes evaluate_from(Paths *paths, State state, const Bound *node) {
    paths->state = state;
    return paths_evaluate(paths, node);
}

// Temporaries.

static Temporary *temporary_of(Paths *paths, const Local *local) {
    return paths_record(paths, &local->index, sizeof(Temporary));
}

static bool is_temporary(const Bound *node) {
    return node->kind == BOUND_LOCAL && node->local->kind == LOCAL_TEMPORARY;
}

static void remember(Paths *paths, const Local *local, Outcomes outcomes) {
    Temporary *temporary = temporary_of(paths, local);
    *temporary = (Temporary){paths->walk,
                             temporary->walk == paths->walk ? join(paths, temporary->outcomes, outcomes) : outcomes};
}

static State with_knowledge(Paths *paths, State known) {
    const Set *lasting = set_difference(paths->arena, known.assigned, paths->fragile_slots);
    return (State){set_union(paths->arena, paths->state.assigned, lasting), paths->state.is_reachable};
}

static Outcomes recall(Paths *paths, const Local *local) {
    const Temporary *temporary = temporary_of(paths, local);
    Outcomes known = temporary->walk == paths->walk ? temporary->outcomes : (Outcomes){0};
    return (Outcomes){with_knowledge(paths, known.when_true), with_knowledge(paths, known.when_false),
                      with_knowledge(paths, known.when_null)};
}

// Operations: expressions that evaluate all their operands, in order.

// A value that waits for a later operand's `await` is kept on the heap meanwhile, where no ref struct can go.
// A reference is kept as the parts that it was made from, which a call's result does not have.
static void check_kept(Paths *paths, const Bound *node, bool as_reference) {
    if (node->kind == BOUND_LIST || node->kind == BOUND_REF) {
        VECTOR_EACH (child, bound_children(node)) check_kept(paths, child, node->kind == BOUND_REF);
    } else if (as_reference && node->kind == BOUND_SEQUENCE && bound_is_variable(node)) {
        check_kept(paths, node->as.sequence.value, true);
    } else if (as_reference && node->kind == BOUND_CONDITIONAL && bound_is_variable(node)) {
        diagnostics_report(&paths->errors, node->span, ERROR_REF_CONDITIONAL_AWAITS);
    } else if (as_reference && node->kind == BOUND_CALL && node->member->ref) {
        diagnostics_report(&paths->errors, node->span, ERROR_REF_RESULT_ACROSS_SUSPENSION,
                           member_display(node->member));
    } else if (node->type && type_is_ref_struct(node->type)) {
        diagnostics_report(&paths->errors, node->span, ERROR_REF_STRUCT_ACROSS_SUSPENSION, type_display(node->type));
    } else if (as_reference && node->kind == BOUND_LOCAL) {
        variable_check_fresh(paths, node->local, node->span);
    } else if (as_reference && node->kind == BOUND_FIELD && node->as.field.receiver &&
               !type_is_reference(node->as.field.receiver->type)) {
        check_kept(paths, node->as.field.receiver, true);
    }
}

// Evaluates what says where a target is, without reading the target.
static void locate(Paths *paths, const Bound *target) {
    if (!variable_is_place(paths, target)) paths_follow(paths, target);
}

static bool is_out(const Bound *node) { return node->kind == BOUND_REF && node->flags & BOUND_IS_OUT; }

static void follow_operands(Paths *paths, const Bound *node) {
    int kept = 0;
    BoundChildren operands = bound_children(node);
    VECTOR_EACH (operand, operands) {
        int suspensions = paths->suspensions;
        if (operand && operand->kind == BOUND_LIST)
            follow_operands(paths, operand);
        else if (operand && is_out(operand))
            locate(paths, operand->as.ref.variable);
        else
            paths_follow(paths, operand);
        for (; paths->suspensions != suspensions && !paths->only_reachability && kept < operand_index; kept++) {
            const Bound *earlier = operands.items[kept];
            bool is_receiver = !kept && (node->kind == BOUND_CALL || node->kind == BOUND_PROPERTY);
            if (earlier) check_kept(paths, earlier, is_receiver && !type_is_reference(earlier->type));
        }
    }
}

static void follow_call(Paths *paths, const Bound *node, const Bound *arguments) {
    follow_operands(paths, node);
    if (node->member && node->member->role == ROLE_LOCAL_FUNCTION) paths_use_local_function(paths, node);
    BOUND_EACH (argument, arguments)
        if (is_out(argument)) variable_assign(paths, argument->as.ref.variable, false);
}

// Follows the value of an assignment whose target has been evaluated.
static void follow_stored_value(Paths *paths, const Bound *target, const Bound *value) {
    int suspensions = paths->suspensions;
    paths_follow(paths, value);
    if (paths->suspensions == suspensions || paths->only_reachability) return;
    if (target->kind == BOUND_PROPERTY) {
        const Bound *receiver = target->as.property.receiver;
        if (receiver) check_kept(paths, receiver, !type_is_reference(receiver->type));
    } else if (target->kind != BOUND_LOCAL) {
        check_kept(paths, target, true);
    }
}

static void follow_assignment(Paths *paths, const Bound *target, const Bound *value) {
    locate(paths, target);
    if (is_temporary(target)) {
        Outcomes outcomes = paths_evaluate(paths, value);
        remember(paths, target->local, outcomes);
        paths->state = paths_merge(paths, outcomes);
    } else {
        follow_stored_value(paths, target, value);
    }
    variable_assign(paths, target, value->kind == BOUND_REF);
}

static void follow_compound(Paths *paths, const Bound *node) {
    const Bound *target = node->as.compound.target;
    paths_follow(paths, target);
    if (is_temporary(target)) remember(paths, target->local, (Outcomes){0});
    variable_refresh(paths, node->local);
    State before = paths->state;
    follow_stored_value(paths, target, node->as.compound.value);
    if (node->flags & BOUND_IS_IF_NULL) paths->state = state_join(paths, before, paths->state);
    variable_assign(paths, target, false);
}

static void follow_deconstruction(Paths *paths, const Bound *node) {
    BOUND_EACH (target, node->as.deconstruct.targets) locate(paths, target);
    int suspensions = paths->suspensions;
    paths_follow(paths, node->as.deconstruct.statements);
    paths_follow(paths, node->as.deconstruct.values);
    BOUND_EACH (target, node->as.deconstruct.targets) {
        if (paths->suspensions != suspensions && target->kind != BOUND_LOCAL) check_kept(paths, target, true);
        variable_assign(paths, target, false);
    }
}

static void follow_reference(Paths *paths, const Bound *node) {
    const Bound *variable = node->as.ref.variable;
    if (is_temporary(variable)) remember(paths, variable->local, (Outcomes){0});
    if (is_out(node)) {
        locate(paths, variable);
        variable_assign(paths, variable, false);
    } else {
        paths_follow(paths, variable);
    }
}

static void follow_operation(Paths *paths, const Bound *node) {
    switch (node->kind) {
    case BOUND_CALL: follow_call(paths, node, node->as.call.arguments); break;
    case BOUND_NEW: follow_call(paths, node, node->as.new_object.arguments); break;
    case BOUND_NEW_DELEGATE: follow_call(paths, node, NULL); break;
    case BOUND_ASSIGN: follow_assignment(paths, node->as.assign.target, node->as.assign.value); break;
    case BOUND_COMPOUND: follow_compound(paths, node); break;
    case BOUND_DECONSTRUCT: follow_deconstruction(paths, node); break;
    case BOUND_REF: follow_reference(paths, node); break;
    case BOUND_LAMBDA: paths_enter_lambda(paths, node->function); break;
    case BOUND_THROW:
        follow_operands(paths, node);
        paths->state = state_unreachable();
        break;
    case BOUND_AWAIT:
        paths_follow(paths, node->as.await.awaiter);
        paths_suspend(paths);
        break;
    default:
        if (!variable_read(paths, node)) follow_operands(paths, node);
    }
}

// Expressions whose outcomes can differ.

static Outcomes evaluate_operation(Paths *paths, const Bound *node) {
    follow_operation(paths, node);
    return (Outcomes){paths->state, paths->state, paths->state};
}

static Outcomes evaluate_constant(const Paths *paths, const Bound *node) {
    if (node->constant->is_null) return only_null(paths->state);
    return either(bound_is_bool(node, false) ? state_unreachable() : paths->state,
                  bound_is_bool(node, true) ? state_unreachable() : paths->state);
}

static Outcomes evaluate_logical(Paths *paths, const Bound *node) {
    bool is_and = node->op == OPERATOR_AND_ALSO;
    Outcomes left = paths_evaluate(paths, node->as.binary.left);
    Outcomes right = evaluate_from(paths, is_and ? left.when_true : left.when_false, node->as.binary.right);
    if (is_and) return either(right.when_true, state_join(paths, left.when_false, right.when_false));
    return either(state_join(paths, left.when_true, right.when_true), right.when_false);
}

static bool is_constant_value(const Bound *node) { return node->kind == BOUND_CONSTANT && !node->constant->is_null; }

static Outcomes evaluate_equality(Paths *paths, const Bound *node, const Bound *left, const Bound *right,
                                  bool is_negated) {
    if (!is_constant_value(left) && !is_constant_value(right)) return evaluate_operation(paths, node);
    const Bound *constant = is_constant_value(right) ? right : left;
    Outcomes operand = paths_evaluate(paths, constant == right ? left : right);
    Outcomes equal = either(when_not_null(paths, operand), paths_merge(paths, operand));
    if (type_is(constant->type, KNOWN_BOOL))
        equal = not_null(bound_is_bool(constant, true) ? operand : negated(operand));
    return is_negated ? negated(equal) : equal;
}

static Outcomes evaluate_binary(Paths *paths, const Bound *node) {
    if (node->op == OPERATOR_AND_ALSO || node->op == OPERATOR_OR_ELSE) return evaluate_logical(paths, node);
    if (node->op != OPERATOR_EQUAL && node->op != OPERATOR_NOT_EQUAL) return evaluate_operation(paths, node);
    return evaluate_equality(paths, node, node->as.binary.left, node->as.binary.right, node->op == OPERATOR_NOT_EQUAL);
}

static Outcomes evaluate_call(Paths *paths, const Bound *node) {
    const Bound *arguments = node->as.call.arguments;
    const Member *method = node->member;
    if (method->role != ROLE_OPERATOR || !type_is(method->owner, KNOWN_STRING) || bound_count(arguments) != 2)
        return evaluate_operation(paths, node);
    return evaluate_equality(paths, node, bound_at(arguments, 0), bound_at(arguments, 1),
                             name_is(method->name, "op_Inequality"));
}

static Outcomes evaluate_conditional(Paths *paths, const Bound *node) {
    Outcomes condition = paths_evaluate(paths, node->as.conditional.condition);
    Outcomes then = evaluate_from(paths, condition.when_true, node->as.conditional.then);
    return join(paths, then, evaluate_from(paths, condition.when_false, node->as.conditional.otherwise));
}

static Outcomes evaluate_if_present(Paths *paths, const Bound *node) {
    Outcomes operand = paths_evaluate(paths, node->as.if_present.operand);
    remember(paths, node->local, not_null(operand));
    Outcomes present = evaluate_from(paths, when_not_null(paths, operand), node->as.if_present.present);
    return join(paths, present, evaluate_from(paths, operand.when_null, node->as.if_present.absent));
}

// C# does not reason about whether a test of a type or for null can succeed, so neither makes code unreachable.
static Outcomes evaluate_test(Paths *paths, const Bound *node) {
    Outcomes operand = paths_evaluate(paths, bound_children(node).items[0]);
    State any = paths_merge(paths, operand);
    State present = {when_not_null(paths, operand).assigned, any.is_reachable};
    return node->kind == BOUND_IS_NULL ? either(any, present) : either(present, any);
}

Outcomes paths_evaluate(Paths *paths, const Bound *node) {
    switch (node ? node->kind : BOUND_LIST) {
    case BOUND_LIST: return (Outcomes){paths->state, paths->state, paths->state};
    case BOUND_CONSTANT: return evaluate_constant(paths, node);
    case BOUND_BINARY: return evaluate_binary(paths, node);
    case BOUND_CALL: return evaluate_call(paths, node);
    case BOUND_CONDITIONAL: return evaluate_conditional(paths, node);
    case BOUND_IF_PRESENT: return evaluate_if_present(paths, node);
    case BOUND_IS_NULL:
    case BOUND_IS_TYPE: return evaluate_test(paths, node);
    case BOUND_CONVERT: return paths_evaluate(paths, node->as.convert.operand);
    case BOUND_SEQUENCE:
        paths_follow(paths, node->as.sequence.statements);
        return paths_evaluate(paths, node->as.sequence.value);
    case BOUND_UNARY:
        if (node->op == OPERATOR_NOT) return negated(paths_evaluate(paths, node->as.unary.operand));
        break;
    case BOUND_DEFAULT:
        if (type_is(node->type, KNOWN_NULLABLE) || (node->type && type_is_reference(node->type)))
            return only_null(paths->state);
        break;
    case BOUND_NEW:
        if (type_is(node->type, KNOWN_NULLABLE) && bound_count(node->as.new_object.arguments) == 1)
            return not_null(paths_evaluate(paths, bound_at(node->as.new_object.arguments, 0)));
        break;
    case BOUND_LOCAL:
        if (!is_temporary(node)) break;
        variable_read(paths, node);
        return recall(paths, node->local);
    default: break;
    }
    return evaluate_operation(paths, node);
}
