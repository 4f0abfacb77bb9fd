#include "compiler/loading/runtime.h"

#include "compiler/binding/binding.h"
#include "compiler/emitting/emitter.h"
#include "compiler/linear/building/build.h"
#include "compiler/linear/dump.h"
#include "compiler/linear/edit.h"
#include "compiler/linear/finish.h"
#include "compiler/linear/graph.h"
#include "compiler/linear/handover.h"
#include "compiler/lowering/lowering.h"
#include "compiler/optimising/optimiser.h"

enum { OPTION_NO_INLINING = 8, OPTION_AGGRESSIVE_INLINING = 256 }; // Of MethodImplOptions.
enum { UNWRITTEN_SOURCE_SIZE = 40 };                               // The guess for a body that the compiler makes.

struct Runtime {
    Loader loader;
    Optimiser optimiser;
    OptimisePolicy policy;
    const Scope *scope; // The latest entry's, in which the inspector reads the names of types.
    Arena lasting;
    Arena code, scratch; // For the method being compiled.
};

static InliningHint inlining_hint(void *context, const Method *method) {
    (void)context;
    const MethodOrigin *origin = loader_origin_of(method);
    const Member *member = origin->member->definition;
    const Syntax *attribute = attribute_find(member->attributes, "MethodImpl");
    const Constant *options =
        attribute ? binding_attribute_argument(member->scope, attribute, "methodImplOptions", 0) : NULL;
    const Syntax *body = member_body(member);
    return (InliningHint){.source_size = body ? (int)(body->span.end - body->span.start) : UNWRITTEN_SOURCE_SIZE,
                          .is_forbidden = options && (options->integer & OPTION_NO_INLINING),
                          .is_requested = options && (options->integer & OPTION_AGGRESSIVE_INLINING)};
}

static bool build_for_inlining(void *context, LinearMethod *linear) {
    Runtime *runtime = context;
    return linear_build(&runtime->loader, linear, true) == NULL;
}

static Method *resolve_virtual(void *context, const MethodTable *table, Method *declaration) {
    Runtime *runtime = context;
    return loader_dispatch_on_object(&runtime->loader, loader_type_of(table), loader_origin_of(declaration)->member);
}

// The same, for code that may never run, and so may pair a type with a method that it does not have.
static Method *resolve_virtual_early(void *context, const MethodTable *table, Method *declaration) {
    bool has_method = type_is_subtype(loader_type_of(table), loader_origin_of(declaration)->member->owner);
    return has_method ? resolve_virtual(context, table, declaration) : NULL;
}

// Returns whether the method should be optimised now.
static bool settle_tier(Runtime *runtime, LinearMethod *linear, bool is_hot) {
    const MethodOrigin *origin = loader_origin_of(linear->method);
    if (origin->continues_at) {
        handover_start_at(linear, origin->continues_at);
        loader_method(&runtime->loader, origin->member, origin->entry)->has_long_loops = true;
    }
    return is_hot || origin->continues_at || (graph_has_loop(linear) && !handover_insert(&runtime->loader, linear));
}

// The result lasts until the next call. It is NULL if the method has been refused.
static LinearMethod *prepare(Runtime *runtime, Method *method, bool is_hot) {
    arena_reset(&runtime->code);
    arena_reset(&runtime->scratch);
    bool may_optimise = runtime->policy != OPTIMISE_NEVER;
    LinearMethod *linear = linear_create(&runtime->code, &runtime->scratch, method);
    const char *refusal =
        linear_build(&runtime->loader, linear, may_optimise && (is_hot || loader_origin_of(method)->continues_at));
    if (refusal) {
        Symbols *symbols = runtime->loader.symbols;
        diagnostics_print(symbols->diagnostics, symbols->sources, stderr);
        fprintf(stderr, "cslite: cannot run %s: %s\n", loader_method_name(&runtime->loader, method), refusal);
        return NULL;
    }
    linear->is_provisional = may_optimise && !is_hot;
    if (may_optimise && settle_tier(runtime, linear, is_hot)) optimise(&runtime->optimiser, linear);
    linear_finish(linear);
    return linear;
}

static bool compile(void *context, Method *method) {
    Runtime *runtime = context;
    LinearMethod *linear = prepare(runtime, method, method->code || runtime->policy == OPTIMISE_ALWAYS);
    if (linear) emit_method(runtime->loader.vm, linear);
    return linear != NULL;
}

static bool converts(void *context, const MethodTable *table, const MethodTable *target) {
    (void)context;
    return type_is_subtype(loader_type_of(table), loader_type_of(target));
}

static const MethodTable *find_type(void *context, const char *name) {
    Runtime *runtime = context;
    const char *dot = strrchr(name, '.');
    const char *namespace = arena_format(&runtime->lasting, "%.*s", (int)(dot - name), name);
    Type *type = type_library(runtime->loader.symbols, namespace, dot + 1, 0);
    return type ? loader_table(&runtime->loader, type) : NULL;
}

static Method *find_method(void *context, const MethodTable *table, const char *name) {
    Runtime *runtime = context;
    Type *type = loader_type_of(table);
    Member *member = name_is(name, ".cctor") ? type_static_constructor(type) : type_member(type, name, -1);
    return member ? loader_method(&runtime->loader, member, ENTRY_DIRECT) : NULL;
}

static Type *field_type(Type *type, int index) {
    VECTOR_EACH (field, type_fields(type))
        if (!member_is_static(field) && index-- == 0) return field->type;
    return NULL;
}

static Type *text_author(Type *type) {
    Member *method = member_dispatch(type, type_member(type_known(type->symbols, KNOWN_OBJECT), "ToString", 0));
    bool is_written = method && !method->is_synthesised && !type_is(method->owner, KNOWN_OBJECT) &&
                      !type_is(method->owner, KNOWN_VALUE_TYPE);
    return is_written ? method->owner : NULL;
}

static Type *relative_of(Type *type, Relation relation, int index) {
    switch (relation) {
    case RELATED_DECLARING_TYPE: return type->definition ? type_outer(type) : NULL;
    case RELATED_TYPE_ARGUMENT: return index < type->arguments.count ? type->arguments.items[index] : NULL;
    case RELATED_ARRAY: return type_array(type, index);
    case RELATED_FIELD_TYPE: return field_type(type, index);
    case RELATED_TEXT_AUTHOR: return text_author(type);
    case RELATED_DEFINITION: return type->definition->type;
    }
    UNREACHABLE();
}

static const MethodTable *related_type(void *context, const MethodTable *table, Relation relation, int index) {
    Type *relative = relative_of(loader_type_of(table), relation, index);
    return relative ? runtime_table(context, relative) : NULL;
}

static const char *method_name(void *context, const Method *method) {
    Runtime *runtime = context;
    return loader_method_name(&runtime->loader, method);
}

static const char *spell_type(void *context, const MethodTable *table) {
    (void)context;
    return table->is.symbol ? type_display(loader_type_of(table)) : table->is.name;
}

static const MethodTable *parse_type(void *context, const char *text) {
    Runtime *runtime = context;
    return runtime->scope ? loader_parse_type(&runtime->loader, runtime->scope, text) : NULL;
}

static TypeMetadata metadata(void *context, const MethodTable *table, Arena *arena) {
    Runtime *runtime = context;
    return loader_metadata(&runtime->loader, table, arena);
}

Runtime *runtime_create(Symbols *symbols, const VmOptions *options, OptimisePolicy policy) {
    Runtime *runtime = memory_resize(NULL, sizeof(Runtime));
    VmHost host = {.context = runtime,
                   .compile = compile,
                   .resolve_virtual = resolve_virtual,
                   .converts = converts,
                   .find_type = find_type,
                   .find_method = find_method,
                   .related_type = related_type,
                   .method_name = method_name,
                   .spell_type = spell_type,
                   .parse_type = parse_type,
                   .metadata = metadata,
                   .sources = symbols->sources};
    Vm *vm = vm_create(options, &host);
    *runtime = (Runtime){
        .loader = {.symbols = symbols, .vm = vm, .arena = &runtime->lasting, .is_under_prompt = options->prompt},
        .optimiser = {.host = {runtime, inlining_hint, build_for_inlining, resolve_virtual_early},
                      .vm = vm,
                      .arena = &runtime->lasting},
        .policy = policy,
    };
    return runtime;
}

void runtime_destroy(Runtime *runtime) {
    vm_destroy(runtime->loader.vm);
    arena_free(&runtime->lasting);
    arena_free(&runtime->code);
    arena_free(&runtime->scratch);
    free(runtime);
}

Vm *runtime_vm(const Runtime *runtime) { return runtime->loader.vm; }

Method *runtime_entry(Runtime *runtime, Member *entry) {
    if (!entry->owner->definition->is_library) runtime->scope = type_parts(entry->owner).items[0].scope;
    return loader_method(&runtime->loader, entry, ENTRY_PROGRAM);
}

const MethodTable *runtime_table(Runtime *runtime, Type *type) { return loader_table(&runtime->loader, type); }

const MethodTable *runtime_parse_type(Runtime *runtime, const Scope *scope, const char *text) {
    return loader_parse_type(&runtime->loader, scope, text);
}

StaticVariable runtime_static(Runtime *runtime, Member *field) {
    return (StaticVariable){loader_field(&runtime->loader, field->owner, field)->address,
                            loader_table(&runtime->loader, field->type)->size};
}

typedef struct {
    Runtime *runtime;
    ListingKind kind;
    FILE *stream;
    VECTOR(Method *) methods;
    Map seen;
} Listing;

static void want_method(Listing *listing, Method *method) {
    if (method->is_library || map_get(&listing->seen, method, NULL)) return;
    map_put(&listing->runtime->lasting, &listing->seen, method, NULL, method);
    VECTOR_PUSH(&listing->runtime->lasting, &listing->methods, method);
}

static bool list_method(Listing *listing, Method *method) {
    Runtime *runtime = listing->runtime;
    LinearMethod *linear = prepare(runtime, method, true);
    if (!linear) return false;
    VECTOR_EACH (block, linear->blocks)
        INSTRUCTION_EACH (instruction, block)
            if (instruction->operation == IR_CALL) want_method(listing, instruction->method);
    if (listing->stream && listing->kind == LISTING_LINEAR) linear_dump(&runtime->loader, linear, listing->stream);
    if (listing->kind == LISTING_LINEAR) return true;
    emit_method(runtime->loader.vm, linear);
    if (listing->stream) disassemble_method(runtime->loader.vm, method, listing->stream);
    return true;
}

bool runtime_list_method(Runtime *runtime, Member *method, ListingKind kind, FILE *stream) {
    Listing listing = {.runtime = runtime, .kind = kind, .stream = stream};
    return list_method(&listing, loader_method(&runtime->loader, method, ENTRY_DIRECT));
}

bool runtime_list_script(Runtime *runtime, Declarations declarations, ListingKind kind, FILE *stream) {
    Listing listing = {.runtime = runtime, .kind = kind, .stream = stream};
    MemberList methods = {0};
    VECTOR_EACH (definition, declarations.types)
        VECTOR_EACH (member, type_members(definition->type))
            if (binding_has_body(member)) lowering_gather(runtime->loader.arena, member, &methods);
    VECTOR_EACH (method, methods)
        if (!method->arguments.count) want_method(&listing, loader_method(&runtime->loader, method, ENTRY_DIRECT));
    // Polymorphic recursion has no end of instantiations, so only so many are followed.
    enum { MOST_FOLLOWED = 1000 };
    int limit = listing.methods.count + MOST_FOLLOWED;
    for (int i = 0; i < listing.methods.count && i < limit; i++) {
        if (i > 0) fputc('\n', stream);
        if (!list_method(&listing, listing.methods.items[i])) return false;
    }
    return true;
}
