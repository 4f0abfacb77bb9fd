// The binder's contexts, its errors, and the names that are declared inside a body.
#include "compiler/binding/binder.h"

Binder binder_enter_function(const Binder *outer, BoundFunction *function) {
    Routine *routine = ARENA_NEW(outer->arena, Routine);
    routine->build = (Builder){.symbols = outer->symbols, .arena = outer->arena, .function = function};
    if (function->method) routine->build.span = function->method->span;
    Binder binder = {
        .symbols = outer->symbols,
        .arena = outer->arena,
        .diagnostics = outer->diagnostics,
        .member = outer->member,
        .scope = outer->scope,
        .routine = routine,
        .build = &routine->build,
        .locals = outer->locals,
        .mentioned = outer->mentioned ? outer->mentioned : ARENA_NEW(outer->arena, LocalList),
        .overflow = outer->overflow,
        .in_initializer = outer->in_initializer,
        .in_signature = outer->in_signature,
    };
    Binder inner = binder_enter_scope(&binder);
    VECTOR_EACH (parameter, function->parameters) {
        Name name = parameter->name;
        if (!name || map_get(&inner.locals->names, name, NULL)) continue; // A repeat is the declaration's error.
        binder_reserve(&inner, name, parameter->span)->local = parameter;
        if (name[0] == '<') inner.locals->transparent = parameter;
    }
    return inner;
}

Binder binder_for(Member *member, const Scope *scope, BoundFunction *function) {
    Symbols *symbols = scope->symbols;
    Binder outer = {.symbols = symbols,
                    .arena = symbols->arena,
                    .diagnostics = symbols->diagnostics,
                    .member = member,
                    .scope = scope};
    return binder_enter_function(&outer, function ? function : ARENA_NEW(symbols->arena, BoundFunction));
}

Binder binder_enter_name_scope(const Binder *binder) {
    Binder inner = *binder;
    inner.locals = ARENA_NEW(binder->arena, LocalScope);
    *inner.locals = (LocalScope){
        .outer = binder->locals,
        .routine = binder->routine,
        .first_declaration = binder->routine->declaration_count,
        .locals = binder->locals ? binder->locals->locals : NULL,
    };
    return inner;
}

Binder binder_enter_scope(const Binder *binder) {
    Binder inner = binder_enter_name_scope(binder);
    inner.locals->locals = ARENA_NEW(binder->arena, LocalList);
    return inner;
}

Binder binder_quiet(const Binder *binder) {
    Binder quiet = *binder;
    quiet.diagnostics = ARENA_NEW(binder->arena, Diagnostics);
    quiet.diagnostics->arena = binder->arena;
    return quiet;
}

Bound *binder_block(Binder *inner, Bound *statements) {
    Bound *block = build_block(inner->build, statements);
    block->locals = inner->locals->locals;
    return block;
}

Bound *binder_failed(Binder *binder) { return build_node(binder->build, BOUND_ERROR, type_error(binder->symbols)); }

void binder_excuse(Binder *binder, int first) {
    while (binder->mentioned->count > first) binder->mentioned->items[--binder->mentioned->count]->is_in_error = true;
}

Bound *binder_error(Binder *binder, Span span, DiagnosticKind kind, ...) {
    va_list arguments;
    va_start(arguments, kind);
    diagnostics_report_list(binder->diagnostics, span, kind, arguments);
    va_end(arguments);
    return binder_failed(binder);
}

const char *binder_describe(const Bound *node) {
    if (node->type) return type_display(node->type);
    if (node->kind == BOUND_METHOD_GROUP) return "method group";
    if (node->kind == BOUND_THROW) return "throw expression";
    if (node->kind != BOUND_PENDING) return "null";
    static const char *const descriptions[] = {
        [PENDING_DEFAULT] = "default",
        [PENDING_NEW] = "new(...)",
        [PENDING_DECLARATION] = "var",
        [PENDING_LAMBDA] = "lambda",
        [PENDING_TUPLE] = "tuple literal",
        [PENDING_COLLECTION] = "collection expression",
        [PENDING_CONDITIONAL] = "conditional expression",
        [PENDING_SWITCH] = "switch expression",
    };
    return descriptions[node->pending->kind];
}

Bound *binder_pending(Binder *binder, PendingKind kind, const Syntax *syntax, Type *type, Bound *parts) {
    Bound *node = build_node(binder->build, BOUND_PENDING, type);
    node->pending = ARENA_NEW(binder->arena, Pending);
    node->pending->kind = kind;
    node->pending->syntax = syntax;
    node->as.pending_node.parts = parts;
    return node;
}

// Whether a name that is no type's is a variable's.
static bool names_variable(Binder *binder, const Syntax *name) {
    return name->kind == SYNTAX_NAME && !name->as.simple.type_arguments && binder_find_local(binder, name->name) &&
           !scope_find(binder->scope, name->name, 0, binder->diagnostics, name->span).type;
}

Type *binder_type(Binder *binder, const Syntax *syntax) {
    if (names_variable(binder, syntax)) return FAIL_AT(binder, syntax->span, VARIABLE_AS_TYPE, syntax->name)->type;
    return scope_resolve_type(binder->scope, syntax, binder->diagnostics);
}

bool binder_is_var(Binder *binder, const Syntax *type) {
    if (type->kind == SYNTAX_REF_TYPE) type = type->as.ref_type.element;
    if (type->kind == SYNTAX_NULLABLE_TYPE) type = type->as.nullable_type.element;
    return type->kind == SYNTAX_NAME && name_is(type->name, "var") && !type->as.simple.type_arguments &&
           !scope_find(binder->scope, type->name, 0, binder->diagnostics, type->span).type;
}

Type *binder_own_type(const Binder *binder) { return binder->scope->within ? binder->scope->within->type : NULL; }

TypeList binder_type_parameters(const Binder *binder) {
    return binder_method(binder) ? binder_method(binder)->arguments : binder_own_type(binder)->arguments;
}

// A name may not be declared again in a scope nested in its own, whichever of the two is written first.
static void check_unique(Binder *binder, Name name, Span span) {
    const LocalScope *own = binder->locals;
    int first_own = own->first_declaration;
    for (const LocalScope *scope = own; scope && scope->routine == binder->routine; scope = scope->outer) {
        if (!map_get(&scope->names, name, NULL)) continue;
        binder_error(binder, span, scope == own ? ERROR_LOCAL_REDECLARED : ERROR_LOCAL_SHADOWS, name);
        return;
    }
    const Declared *nested = map_get(&binder->routine->latest_by_name, name, NULL);
    if (nested && nested->order >= first_own) FAIL_AT(binder, nested->span, LOCAL_SHADOWS, name);
}

Declared *binder_reserve(Binder *binder, Name name, Span span) {
    Declared *declared = binder_find_local(binder, name);
    if (declared && declared->span.start == span.start && declared->routine == binder->routine) return declared;
    check_unique(binder, name, span);
    bool is_repeat = map_get(&binder->locals->names, name, NULL) != NULL;
    declared = ARENA_NEW(binder->arena, Declared);
    *declared = (Declared){.span = span, .routine = binder->routine, .order = binder->routine->declaration_count++};
    if (is_repeat) return declared;
    map_put(binder->arena, &binder->locals->names, name, NULL, declared);
    map_put(binder->arena, &binder->routine->latest_by_name, name, NULL, declared);
    return declared;
}

Local *binder_declare(Binder *binder, Name name, Span span, Type *type) {
    Local *local = build_local(binder->build, LOCAL_VARIABLE, name, type);
    local->span = span;
    binder_reserve(binder, name, span)->local = local;
    VECTOR_PUSH(binder->arena, binder->locals->locals, local);
    VECTOR_PUSH(binder->arena, binder->mentioned, local);
    return local;
}

Declared *binder_find_local(const Binder *binder, Name name) {
    for (const LocalScope *scope = binder->locals; scope; scope = scope->outer) {
        Declared *declared = map_get(&scope->names, name, NULL);
        if (declared) return declared;
    }
    return NULL;
}

static Bound *report_capture(Binder *binder, const Local *local) {
    Span span = binder->build->span;
    const char *name = local->kind == LOCAL_THIS ? "this" : local->name;
    for (const BoundFunction *function = binder->build->function; function != local->function;
         function = function->outer) {
        if (!(function->method->syntax->modifiers & MODIFIER_STATIC)) continue;
        static const DiagnosticKind errors[2][2] = {
            {ERROR_STATIC_FUNCTION_CAPTURES, ERROR_STATIC_FUNCTION_CAPTURES_THIS},
            {ERROR_STATIC_LAMBDA_CAPTURES, ERROR_STATIC_LAMBDA_CAPTURES_THIS},
        };
        return binder_error(binder, span, errors[function->method->role == ROLE_LAMBDA][local->kind == LOCAL_THIS],
                            name);
    }
    if (local->ref == REF_NONE && !type_is_ref_struct(local->type)) return NULL;
    if (local->kind == LOCAL_THIS) return FAIL_AT(binder, span, STRUCT_THIS_CAPTURED);
    if (local->kind != LOCAL_PARAMETER) return FAIL_AT(binder, span, REF_LOCAL_CAPTURED, name);
    return binder_error(binder, span, local->ref ? ERROR_REF_PARAMETER_CAPTURED : ERROR_REF_STRUCT_PARAMETER_CAPTURED,
                        name);
}

Bound *binder_read_local(Binder *binder, Local *local) {
    if (local->kind == LOCAL_VARIABLE || local->ref == REF_OUT) VECTOR_PUSH(binder->arena, binder->mentioned, local);
    bool is_captured = local->function != binder->build->function && !binder->in_nameof;
    Bound *error = is_captured ? report_capture(binder, local) : NULL;
    return error ? error : build_read(binder->build, local);
}

Local *binder_this_local(const Binder *binder) {
    return binder->in_initializer ? NULL : bound_outermost(binder->build->function)->this_local;
}

Bound *binder_this(Binder *binder) {
    Local *self = binder_this_local(binder);
    return self ? binder_read_local(binder, self) : NULL;
}

bool binder_mentions(const Syntax *syntax, SyntaxKind kind) {
    if (!syntax || syntax->kind == SYNTAX_LAMBDA || syntax->kind == SYNTAX_METHOD) return false;
    if (syntax->kind == kind) return true;
    SyntaxChildren children = syntax_children(syntax);
    VECTOR_EACH (child, children)
        if (binder_mentions(child, kind)) return true;
    return false;
}
