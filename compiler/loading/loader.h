// The loader turns the compiler's types and members into the VM's method tables and methods, each once and only when
// code that needs it is built. Whatever it is given must mention no type parameter; tuple names do not matter.
#pragma once

#include "compiler/symbols/symbols.h"
#include "vm/vm.h"

typedef struct {
    Symbols *symbols;
    Vm *vm;
    Arena *arena;
    Map tables;  // Type -> MethodTable
    Map fields;  // (field's definition, owner) -> FieldPlace
    Map methods; // (Member, EntryKind) -> Method
    Map depths;  // Type -> how deeply its arguments nest
    bool is_under_prompt;
} Loader;

const MethodTable *loader_table(Loader *loader, Type *type);
static inline Type *loader_type_of(const MethodTable *table) { return table->is.symbol; }

// How a variable of the type is held. This loads nothing.
Storage loader_storage(Type *type);

typedef enum { FIELD_INSTANCE, FIELD_STATIC, FIELD_THREAD_STATIC } FieldKind;

typedef struct {
    FieldKind kind;
    uint32_t offset; // In the instance, or among the thread's statics of the owner.
    void *address;   // Of a static.
} FieldPlace;

const FieldPlace *loader_field(Loader *loader, Type *owner, Member *definition);

// The ways into a method's code. Each is compiled separately, so that no call ever has to rearrange its arguments.
typedef enum {
    ENTRY_DIRECT,
    ENTRY_BOXED,    // The first argument is a box, where the method expects a reference to the value.
    ENTRY_DELEGATE, // A static method, given a delegate's null target before its own arguments.
    ENTRY_WRAPPER,  // A delegate's `Invoke` as the method of another delegate. (Its own code is the multicast loop.)
    ENTRY_PROGRAM,  // See `runtime_entry`.
} EntryKind;

// What a method's `symbol` points at.
typedef struct {
    Member *member;
    EntryKind entry;
    int continues_at; // In a continuation (see compiler/linear/handover.h), the index of its first block; otherwise 0.
} MethodOrigin;

Method *loader_method(Loader *loader, Member *member, EntryKind entry);
Method *loader_continuation(Loader *loader, const Method *method, int block_index);
static inline const MethodOrigin *loader_origin_of(const Method *method) { return method->symbol; }

// What runs when `method` is called on exactly `type`. It is a static method that takes the receiver first (a struct
// by reference) where the library stands in for an array or a struct, and NULL for a primitive's operator.
Member *loader_dispatch(Type *type, Member *method);

// Whether what `loader_dispatch` found for a value type takes a reference to the value, and not a box.
static inline bool loader_takes_reference(Member *target) {
    return member_is_static(target) || type_is_value(target->owner);
}

// The same, entered with an object of that type for its first argument.
Method *loader_dispatch_on_object(Loader *loader, Type *type, Member *method);

// Endless recursion over types would compile new methods until memory ran out, so it is refused at this depth.
enum { TYPE_ARGUMENT_MAX_DEPTH = 4000 };
int loader_nesting_depth(Loader *loader, TypeList arguments);

// A method of the class VirtualMachine.
Member *loader_helper(Loader *loader, const char *name);

// As a stack trace shows it: "Bank.Withdraw(Int32 account, Int32 amount)".
const char *loader_method_name(Loader *loader, const Method *method);

// For the inspector. `loader_parse_type` returns NULL unless the text names a type that can exist at run time.
const MethodTable *loader_parse_type(Loader *loader, const Scope *scope, const char *text);
TypeMetadata loader_metadata(Loader *loader, const MethodTable *table, Arena *arena);
