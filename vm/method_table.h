// Method tables and method handles: all that the VM knows of a program's types and methods.
//
// The compiler makes them, each once, so two are the same exactly when their addresses are. Making one forces
// nothing but a base type and the types of struct fields: code, overrides, interfaces and type arguments are asked
// of the host (see vm.h) when they are first needed. They live as long as the VM.
#pragma once

#include "gc/gc.h"
#include "vm/object.h"

// How a value is held in a field, an element or a box.
typedef enum {
#define STORAGE(name, size) STORAGE_##name,
#include "vm/storage.def"
#undef STORAGE
} Storage;

typedef enum {
    TABLE_CLASS,
    TABLE_INTERFACE,
    TABLE_STRING,
    TABLE_ARRAY,
    TABLE_PRIMITIVE,
    TABLE_ENUM,
    TABLE_STRUCT,
} TableKind;

typedef struct {
    const char *name;
    Storage storage;
    const MethodTable *table; // Needed for a STORAGE_STRUCT only.
    uint32_t offset;          // Set by the VM: from the method-table pointer in a class, from byte 0 in a struct.
} Field;

typedef struct {
    const char *name;
    uint64_t value; // Extended to 64 bits by the signedness of the underlying type.
} EnumMember;

// What the compiler says of a type. The VM copies the arrays; the strings must outlive it.
typedef struct {
    TableKind kind;
    void *symbol;               // The host's own.
    const char *name;           // Without arity or arguments: "List". Not needed for an array.
    const char *namespace_name; // Of the outermost type; NULL or empty for the global one.
    int arity;                  // The type parameters that this type adds to those of the types around it.
    const MethodTable *base;    // NULL for Object and for interfaces.

    Field *fields; // The instance fields that it adds, in declaration order.
    int field_count;
    Field *thread_statics;
    int thread_static_count;
    bool is_sequential;     // A struct, unless it is LayoutKind.Auto; a class marked LayoutKind.Sequential.
    uint32_t pack;          // From StructLayout, or 0.
    uint32_t minimum_size;  // Likewise.
    uint32_t inline_length; // If not 0, a struct whose one field is repeated so many times.

    Storage storage;            // Of a primitive or an enum.
    const MethodTable *element; // Of an array. For Nullable<T>, which is a struct in all other ways, T.
    int rank;                   // Of an array.
    EnumMember *members;        // Of an enum, in declaration order; the VM sorts its copy by value.
    int member_count;

    bool is_flags, is_sealed, is_abstract, is_ref_struct, is_library;
    bool has_finalizer;   // Its own or a base's, other than Object's.
    bool has_initialiser; // A static constructor, or static field initialisers.
} TypeDescription;

typedef struct {
    uint32_t offset : 31;
    uint32_t is_interior : 1;
} ReferenceOffset;

// One virtual, interface or generic virtual method that has been called on a type, and the code that it reached.
typedef struct {
    const Method *declaration;
    const struct Bytecode *entry;
} VirtualSlot;

typedef enum {
    INITIALISATION_PENDING,
    INITIALISATION_RUNNING,
    INITIALISATION_DONE,
    INITIALISATION_FAILED
} Initialisation;

enum { VIRTUAL_SLOT_COUNT = 32, TYPE_MAX_SIZE = 1 << 27 };

struct MethodTable {
    GcLayout layout; // Of an object of this type, which for a value type is a box. First, for the collector.
    TypeDescription is;

    Storage storage;          // Of a variable of this type.
    uint32_t size, alignment; // Likewise.
    uint32_t fields_end;      // Of a class: where a subclass's fields start.
    bool is_too_large;        // It would pass TYPE_MAX_SIZE, so its layout is void and the compiler must refuse it.
    const ReferenceOffset *references; // In the fields, bases' included, counted as fields' offsets are. Ascending.
    int reference_count;

    // All below is the VM's own.
    int depth;                              // The number of base classes.
    const MethodTable *accepted, *rejected; // The latest types found to be, and not to be, subtypes of this one.
    bool has_subtypes;                      // Or may yet have.
    Initialisation initialisation;
    int initialising_thread;
    const MethodTable *thread_static_block; // A struct of the [ThreadStatic] fields.
    int thread_static_index;
    const char *full_name;
    Object *type_object;
    VirtualSlot slots[VIRTUAL_SLOT_COUNT];
};

MethodTable *method_table_create(Vm *vm, const TypeDescription *description);

static inline bool method_table_is_value_type(const MethodTable *table) { return table->is.kind >= TABLE_PRIMITIVE; }
static inline bool method_table_is_nullable(const MethodTable *table) {
    return table->is.kind == TABLE_STRUCT && table->is.element;
}

// Whether the static constructor has run to its end, or there is none: new code then needs no check.
static inline bool method_table_is_initialised(const MethodTable *table) {
    return table->initialisation == INITIALISATION_DONE;
}

// Searches the bases too. Returns NULL if there is no such instance field.
const Field *method_table_field(const MethodTable *table, const char *name);

// Where the elements of an array of this type start, counted from its method-table pointer.
static inline uint32_t method_table_elements_offset(const MethodTable *array) {
    return offsetof(Array, data) + (array->is.rank > 1 ? 2 * sizeof(int32_t) * array->is.rank : 0);
}

// Whether an object whose type is exactly `table` is a `target`.
bool method_table_is_subtype(Vm *vm, const MethodTable *table, const MethodTable *target);

// Whether an object of another type can be one of this type, by inheritance or by variance.
bool method_table_may_have_subtypes(const MethodTable *table);

// As Type.ToString gives it: "System.Collections.Generic.List`1[System.Int32]".
const char *method_table_name(Vm *vm, const MethodTable *table);

// The System.Type for `typeof`. It lies outside the collected heap, so code may hold its address.
Object *method_table_type_object(Vm *vm, const MethodTable *table);

// Makes room for one static field, zeroed, at an address that never changes. `table` is needed for a struct only.
// References are stored in it through the barrier, as in any object.
void *vm_new_static(Vm *vm, const MethodTable *owner, const char *name, Storage storage, const MethodTable *table);

// The one string with these contents that lies outside the collected heap.
String *vm_literal(Vm *vm, const uint16_t *characters, int32_t length);
String *vm_find_literal(Vm *vm, const uint16_t *characters, int32_t length); // NULL if none has been made.

// The position of a call whose callee carries on the caller's own work, and so stands for it in a trace.
enum { POSITION_OF_HANDOVER = INT32_MAX };

typedef struct NativeCall NativeCall;
typedef void (*NativeFunction)(NativeCall *call);

struct Method {
    const struct Bytecode *entry; // Until the method is compiled, an instruction that asks the host to do so.
    uint32_t slot_offset;         // Where in a method table a virtual call to this method looks first.
    void *symbol;                 // The host's own.
    NativeFunction native;        // If not NULL, the emitter turns a direct call into a call of this function.
    bool is_library;              // Threads never switch in library code.
    bool has_polls;               // Its loops are safepoints all the same.
    bool is_hidden;               // Left out of stack traces: a thunk, or a helper of the runtime.
    bool has_long_loops;          // One has handed over to a continuation.
    const struct Code *code;      // NULL until it is compiled.
    int call_count;               // Of its provisional code.
};

// The compiler then sets `native`, `is_library` and `is_hidden` as they apply. A native that is reached other than
// by a direct call is compiled like any method, with a body that calls itself directly.
Method *method_create(Vm *vm, void *symbol);
