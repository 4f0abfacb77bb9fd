// Boxes of enums and integers, read and made without knowing their type beforehand.
#include "stdlib/native/natives.h"

void native_enum_bits_of(NativeCall *call) {
    const Object *box = call->arguments[0].object;
    Storage storage = box->table->storage;
    uint64_t bits = 0;
    memcpy(&bits, box + 1, box->table->size);
    call->result->i64 = storage == STORAGE_I8    ? (int8_t)bits
                        : storage == STORAGE_I16 ? (int16_t)bits
                        : storage == STORAGE_I32 ? (int32_t)bits
                                                 : (int64_t)bits;
}

void native_enum_box(NativeCall *call) {
    const MethodTable *table = call->arguments[0].pointer;
    Object *box = native_new_object(call, table);
    if (box) memcpy(box + 1, &call->arguments[1].u64, table->size);
    call->result->object = box;
}
