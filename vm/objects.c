// Making objects: in the collected heap, for the interpreter and for natives, and outside it, for the compiler.
#include "vm/machine.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

enum { MOST_BYTES_FOR_A_UNIT = 3 };

static void *or_out_of_memory(Vm *vm, void *object) {
    if (!object) exception_raise_fault(vm, FAULT_OUT_OF_MEMORY);
    return object;
}

static void *fail(Vm *vm, Fault fault) {
    exception_raise_fault(vm, fault);
    return NULL;
}

Object *vm_new_object(Vm *vm, const MethodTable *table) {
    return or_out_of_memory(vm, gc_allocate(vm->heap, &table->layout));
}

static void *new_sequence(Vm *vm, const MethodTable *table, int64_t length) {
    if (length < 0) return fail(vm, FAULT_OVERFLOW);
    if (length > ARRAY_MAX_LENGTH) return fail(vm, FAULT_ARRAY_TOO_LARGE);
    size_t size = gc_size_for(&table->layout, length);
    Array *sequence = size < GC_LARGE_OBJECT_SIZE ? gc_try_allocate(vm->heap, &table->layout, size) : NULL;
    if (!sequence) return or_out_of_memory(vm, gc_allocate_array(vm->heap, &table->layout, length));
    sequence->length = (int32_t)length;
    return sequence;
}

Array *vm_new_array(Vm *vm, const MethodTable *table, const int32_t *lengths) {
    int rank = table->is.rank;
    int32_t kept[ARRAY_MAX_RANK]; // The lengths may lie in the heap, and move.
    int64_t total = 1;
    for (int i = 0; i < rank; i++) {
        kept[i] = lengths[i];
        if (kept[i] < 0) return fail(vm, FAULT_OVERFLOW);
        total = (total > ARRAY_MAX_LENGTH ? INT32_MAX : total) * kept[i];
    }
    Array *array = new_sequence(vm, table, total);
    if (array && rank > 1) memcpy(array->data, kept, rank * sizeof *kept);
    return array;
}

Object *vm_new_frozen(Vm *vm, const MethodTable *table, size_t length) {
    Object *object = gc_allocate_frozen(vm->heap, &table->layout, length);
    if (!object) vm_give_up("there is not enough address space for literals and static fields");
    return object;
}

const MethodTable *vm_string_type(Vm *vm) {
    if (!vm->library.string) vm->library.string = vm_library_type(vm, "System.String");
    return vm->library.string;
}

String *vm_literal(Vm *vm, const uint16_t *characters, int32_t length) {
    size_t size = length * sizeof *characters;
    Name key = name_intern(&vm->literal_texts, length ? (const char *)characters : "", size);
    String *literal = map_get(&vm->literals, key, NULL);
    if (!literal) {
        literal = (String *)vm_new_frozen(vm, vm_string_type(vm), length);
        memcpy(literal->characters, key, size);
        map_put(&vm->arena, &vm->literals, key, NULL, literal);
    }
    return literal;
}

String *vm_find_literal(Vm *vm, const uint16_t *characters, int32_t length) {
    bool exists = name_find(&vm->literal_texts, (const char *)characters, length * sizeof *characters);
    return exists ? vm_literal(vm, characters, length) : NULL;
}

Object *method_table_type_object(Vm *vm, const MethodTable *table) {
    if (table->type_object) return table->type_object;
    if (!vm->library.type) vm->library.type = vm_library_type(vm, "System.RuntimeType");
    Object *type = vm_new_frozen(vm, vm->library.type, 0);
    *(const MethodTable **)((char *)type + method_table_field(vm->library.type, "handle")->offset) = table;
    ((MethodTable *)table)->type_object = type;
    return type;
}

// A static field is a box that is never collected, so the barrier spares young collections from reading it.
void *vm_new_static(Vm *vm, const MethodTable *owner, const char *name, Storage storage, const MethodTable *table) {
    if (storage == STORAGE_OBJECT && !vm->library.static_cell) {
        Field value = {.name = "value", .storage = STORAGE_OBJECT};
        TypeDescription cell = {
            .kind = TABLE_STRUCT, .name = "(static field)", .fields = &value, .field_count = 1, .is_library = true};
        vm->library.static_cell = method_table_create(vm, &cell);
    }
    const MethodTable *box = storage == STORAGE_STRUCT   ? table
                             : storage == STORAGE_OBJECT ? vm->library.static_cell
                                                         : NULL;
    void *address = box ? (void *)(vm_new_frozen(vm, box, 0) + 1) : ARENA_NEW(&vm->arena, Slot);
    VECTOR_PUSH(&vm->arena, &vm->statics, (StaticField){owner, name, storage, table, address});
    return address;
}

Object *native_new_object(NativeCall *call, const MethodTable *table) { return vm_new_object(call->vm, table); }

Array *native_new_array(NativeCall *call, const MethodTable *array_table, int64_t length) {
    return new_sequence(call->vm, array_table, length);
}

static String *empty_string(Vm *vm) {
    if (!vm->empty_string) vm->empty_string = vm_literal(vm, NULL, 0);
    return vm->empty_string;
}

String *native_new_string(NativeCall *call, int64_t length) {
    if (length == 0) return empty_string(call->vm);
    if (length > STRING_MAX_LENGTH) return fail(call->vm, FAULT_OUT_OF_MEMORY);
    return new_sequence(call->vm, vm_string_type(call->vm), length);
}

// Returns the number of UTF-16 units, and writes them unless `units` is NULL.
static int64_t decode_utf8(const char *text, size_t length, uint16_t *units) {
    int64_t count = 0;
    for (size_t at = 0; at < length;) {
        UChar32 character;
        U8_NEXT_OR_FFFD(text, at, length, character);
        if (units)
            U16_APPEND_UNSAFE(units, count, character);
        else
            count += U16_LENGTH(character);
    }
    return count;
}

String *native_string_from_utf8(NativeCall *call, const char *text, size_t length) {
    String *string = native_new_string(call, decode_utf8(text, length, NULL));
    if (string) decode_utf8(text, length, string->characters);
    return string;
}

char *string_to_utf8(const uint16_t *characters, int32_t length) {
    char *text = memory_resize(NULL, (size_t)length * MOST_BYTES_FOR_A_UNIT + 1);
    size_t size = 0;
    for (int32_t at = 0; at < length;) {
        UChar32 character;
        U16_NEXT_OR_FFFD(characters, at, length, character);
        U8_APPEND_UNSAFE(text, size, character);
    }
    text[size] = '\0';
    return text;
}

void native_store(NativeCall *call, void *place, void *object) { gc_store(call->vm->heap, place, object); }

const MethodTable *native_type(NativeCall *call, const char *name) { return vm_library_type(call->vm, name); }

const MethodTable *native_array_type(NativeCall *call, const MethodTable *element) {
    return call->vm->host.related_type(call->vm->host.context, element, RELATED_ARRAY, 1);
}

void native_fail(NativeCall *call, Fault fault) { exception_raise_fault(call->vm, fault); }

void *native_state(NativeCall *call, const NativeState *description) {
    Vm *vm = call->vm;
    VECTOR_EACH (entry, vm->native_states)
        if (entry.description == description) return entry.state;
    void *state = arena_allocate(&vm->arena, description->size);
    if (description->create) description->create(state);
    VECTOR_PUSH(&vm->arena, &vm->native_states, (NativeStateEntry){description, state});
    return state;
}
