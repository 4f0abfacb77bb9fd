// What System.Array does to an array whose element type it does not know.
#include "stdlib/native/natives.h"
#include "vm/vm.h"

#include <string.h>

static size_t element_size(const Array *array) { return array->table->layout.component_size; }

static char *element_at(Array *array, int32_t position) {
    return (char *)array_elements(array) + (size_t)position * element_size(array);
}

static bool has_range(const Array *array, int32_t start, int32_t length) {
    return start >= 0 && length >= 0 && length <= array->length - start;
}

static uint32_t nullable_value_offset(const MethodTable *nullable) {
    return method_table_field(nullable, "value")->offset;
}

static void copy_values(NativeCall *call, const MethodTable *type, void *to, const void *from, size_t size) {
    if (!method_table_is_value_type(type) || type->reference_count > 0)
        gc_move(vm_heap(call->vm), to, from, size);
    else
        memmove(to, from, size);
}

void native_array_rank(NativeCall *call) { call->result->i32 = call->arguments[0].array->table->is.rank; }

void native_array_dimension_length(NativeCall *call) {
    const Array *array = call->arguments[0].array;
    int32_t dimension = call->arguments[1].i32;
    int rank = array->table->is.rank;
    if (dimension < 0 || dimension >= rank)
        call->result->i32 = -1;
    else
        call->result->i32 = rank == 1 ? array->length : ((const int32_t *)array->data)[dimension];
}

void native_array_load(NativeCall *call) {
    const MethodTable *type = call->arguments[0].array->table->is.element;
    int32_t position = call->arguments[1].i32;
    if (!method_table_is_value_type(type)) {
        call->result->object = *(Object **)element_at(call->arguments[0].array, position);
        return;
    }
    uint32_t offset = 0;
    if (method_table_is_nullable(type)) {
        bool has_value = *element_at(call->arguments[0].array, position);
        if (!has_value) {
            call->result->object = NULL;
            return;
        }
        offset = nullable_value_offset(type);
        type = type->is.element;
    }
    Object *box = native_new_object(call, type);
    if (box) copy_values(call, type, box + 1, element_at(call->arguments[0].array, position) + offset, type->size);
    call->result->object = box;
}

void native_array_try_store(NativeCall *call) {
    Array *array = call->arguments[0].array;
    char *element = element_at(array, call->arguments[1].i32);
    Object *value = call->arguments[2].object;
    const MethodTable *declared = array->table->is.element;
    const MethodTable *type = method_table_is_nullable(declared) ? declared->is.element : declared;

    call->result->i32 = !value || method_table_is_subtype(call->vm, value->table, type);
    if (!call->result->i32) return;
    if (!value) {
        memset(element, 0, element_size(array));
    } else if (!method_table_is_value_type(type)) {
        native_store(call, element, value);
    } else if (type == declared) {
        copy_values(call, type, element, value + 1, type->size);
    } else {
        *(bool *)element = true;
        copy_values(call, type, element + nullable_value_offset(declared), value + 1, type->size);
    }
}

// As on the CLR, an array of integers is also one of the other signedness, or of an enum of that size.
static Storage without_sign(Storage storage) {
    if (storage == STORAGE_U8) return STORAGE_I8;
    if (storage == STORAGE_U16) return STORAGE_I16;
    if (storage == STORAGE_U32) return STORAGE_I32;
    return storage == STORAGE_U64 ? STORAGE_I64 : storage;
}

static bool copies_unchanged(Vm *vm, const MethodTable *from, const MethodTable *to) {
    if (from == to) return true;
    if (without_sign(from->storage) != without_sign(to->storage) || from->storage == STORAGE_STRUCT) return false;
    return from->storage != STORAGE_OBJECT || method_table_is_subtype(vm, from, to);
}

void native_array_try_copy(NativeCall *call) {
    Array *source = call->arguments[0].array;
    int32_t source_index = call->arguments[1].i32;
    Array *destination = call->arguments[2].array;
    int32_t destination_index = call->arguments[3].i32;
    int32_t length = call->arguments[4].i32;

    call->result->i32 = source && destination && source->table->is.rank == destination->table->is.rank &&
                        has_range(source, source_index, length) && has_range(destination, destination_index, length) &&
                        copies_unchanged(call->vm, source->table->is.element, destination->table->is.element);
    if (!call->result->i32) return;
    copy_values(call, source->table->is.element, element_at(destination, destination_index),
                element_at(source, source_index), (size_t)length * element_size(source));
}

void native_array_try_clear(NativeCall *call) {
    Array *array = call->arguments[0].array;
    int32_t start = call->arguments[1].i32;
    int32_t length = call->arguments[2].i32;
    call->result->i32 = has_range(array, start, length);
    if (call->result->i32) memset(element_at(array, start), 0, (size_t)length * element_size(array));
}
