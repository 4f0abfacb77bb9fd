// Moves, loads, stores and addresses.

HANDLER(MOVE_TWO) {
    SLOT(a) = SLOT(b);
    SLOT(c) = SLOT(d);
    NEXT();
}

COMPUTE(MOVE, u64, SLOT(b).u64)
COMPUTE(CONSTANT, u64, pc->x.value.u64)

#define PERFORM(name, statement)                                                                                       \
    HANDLER(name) {                                                                                                    \
        statement;                                                                                                     \
        NEXT();                                                                                                        \
    }

// The checked addresses of `[$b + #d][$c]`, of `$b[$c]` for a struct, and of `$b[$c, $d]`.
#define ELEMENT_OF_FIELD(type)                                                                                         \
    ({                                                                                                                 \
        Array *held = (Array *)*FIELD_AT(u64, pc->d);                                                                  \
        (type *)ELEMENT_OF(held, SLOT(c).u32, sizeof(type));                                                           \
    })
#define STRUCT_ELEMENT() ELEMENT_OF(SLOT(b).array, SLOT(c).u32, SLOT(b).array->table->layout.component_size)
#define CELL(size)                                                                                                     \
    ({                                                                                                                 \
        uint32_t *lengths = (uint32_t *)NOT_NULL(SLOT(b).array)->data;                                                 \
        size_t index = BELOW(SLOT(c).u32, lengths[0]) * lengths[1] + BELOW(SLOT(d).u32, lengths[1]);                   \
        (char *)(lengths + 4) + (index * (size));                                                                      \
    })

// ACCESS(name, type, place) is the handler for one mode.
#define HANDLE_ADDRESS_MODES(ACCESS, name, type)                                                                       \
    ACCESS(name##_FIELD, type, FIELD(type))                                                                            \
    ACCESS(name##_ELEMENT, type, ELEMENT_AT(type, SLOT(c).u32 + pc->d))                                                \
    ACCESS(name##_ELEMENT_AT, type, ELEMENT_AT(type, pc->c))                                                           \
    ACCESS(name##_FIELD_ELEMENT, type, ELEMENT_OF_FIELD(type))                                                         \
    ACCESS(name##_ELEMENT_FIELD, type, (type *)(STRUCT_ELEMENT() + pc->d))                                             \
    ACCESS(name##_CELL, type, (type *)CELL(sizeof(type)))                                                              \
    ACCESS(name##_SPAN, type, (type *)SLOT(b).pointer + BELOW(SLOT(c).u32, SLOT(d).u32))                               \
    ACCESS(name##_FRAME, type, &GET(type, b))                                                                          \
    ACCESS(name##_STATIC, type, (type *)pc->y.value.pointer)
#define LOAD(name, type, place) COMPUTE(name, i64, (int64_t)(*(place)))
#define STORE(name, type, place) PERFORM(name, *(place) = (type)SLOT(a).u64)
#define STORE_CONSTANT(name, type, place) PERFORM(name, *(place) = (type)pc->x.value.u64)
#define STORE_OBJECT(name, type, place) PERFORM(name, gc_store(vm->heap, (void **)(place), SLOT(a).object))
#define HANDLE_STORES(bits)                                                                                            \
    HANDLE_ADDRESS_MODES(STORE, STORE_##bits, u##bits)                                                                 \
    HANDLE_ADDRESS_MODES(STORE_CONSTANT, STORE_##bits##_CONSTANT, u##bits)
HANDLE_ADDRESS_MODES(LOAD, LOAD_I8, i8)
HANDLE_ADDRESS_MODES(LOAD, LOAD_U8, u8)
HANDLE_ADDRESS_MODES(LOAD, LOAD_I16, i16)
HANDLE_ADDRESS_MODES(LOAD, LOAD_U16, u16)
HANDLE_ADDRESS_MODES(LOAD, LOAD_32, u32)
HANDLE_ADDRESS_MODES(LOAD, LOAD_64, u64)
HANDLE_STORES(8)
HANDLE_STORES(16)
HANDLE_STORES(32)
HANDLE_STORES(64)
HANDLE_ADDRESS_MODES(STORE_OBJECT, STORE_OBJECT, u64)

HANDLER(STORE_COVARIANT) {
    void **element = (void **)ELEMENT(u64);
    Object *value = SLOT(a).object;
    const MethodTable *wanted = SLOT(b).array->table->is.element;
    FAULT_IF(wanted != pc->x.table && value && !is_instance(vm, value, wanted), ARRAY_TYPE_MISMATCH);
    gc_store(vm->heap, element, value);
    NEXT();
}

PERFORM(MOVE_BLOCK, copy_block(frame + pc->a, frame + pc->b, pc->d))
PERFORM(ZERO_BLOCK, memset(frame + pc->a, 0, pc->d))
PERFORM(LOAD_BLOCK, copy_block(frame + pc->a, FIELD(char), pc->d))
PERFORM(STORE_BLOCK, copy_block(FIELD(char), frame + pc->a, pc->d))
PERFORM(CLEAR_BLOCK, memset(FIELD(char), 0, pc->d))

HANDLER(STORE_BLOCK_OBJECTS) {
    char *place = FIELD(char);
    const MethodTable *table = pc->x.table;
    copy_block(place, frame + pc->a, pc->d);
    for (int i = 0; i < table->reference_count; i++) {
        void **slot = (void **)(place + table->references[i].offset);
        gc_barrier(vm->heap, slot, *slot);
    }
    NEXT();
}

HANDLER(LOAD_CHARACTER) {
    const String *string = NOT_NULL(SLOT(b).string);
    SET(u32, string->characters[BELOW(SLOT(c).u32 + pc->d, string->length)]);
    NEXT();
}

COMPUTE(SAME_TEXT, i32, strings_are_equal(SLOT(b).string, SLOT(c).string))
COMPUTE(SAME_TEXT_CONSTANT, i32, strings_are_equal(SLOT(b).string, pc->x.value.string))

PERFORM(FRAME_ADDRESS, SLOT(a).pointer = frame + pc->b)
COMPUTE(INDEX_32, u64, SLOT(b).u64 + (uint64_t)SLOT(c).i32 * pc->x.value.u64)
COMPUTE(INDEX_64, u64, SLOT(b).u64 + SLOT(c).u64 * pc->x.value.u64)
COMPUTE(SPAN_ADDRESS, u64, SLOT(b).u64 + BELOW(SLOT(c).u32, SLOT(d).u32) * pc->x.value.u64)
PERFORM(THREAD_STATICS, SLOT(a).pointer = thread_statics(vm->scheduler.current, pc->x.table))
PERFORM(ELEMENT_ADDRESS, SLOT(a).pointer = ELEMENT_OF(SLOT(b).array, SLOT(c).u32, pc->d))
PERFORM(ELEMENT_ADDRESS_2, SLOT(a).pointer = CELL(pc->x.value.u64))

HANDLER(ELEMENT_ADDRESS_N) {
    Array *array = NOT_NULL(SLOT(b).array);
    const uint32_t *lengths = (const uint32_t *)array->data;
    size_t index = 0;
    for (int i = 0; i < array->table->is.rank; i++) index = index * lengths[i] + BELOW((&SLOT(c))[i].u32, lengths[i]);
    SLOT(a).pointer = (char *)array_elements(array) + index * array->table->layout.component_size;
    NEXT();
}

PERFORM(CHECK_NULL, FAULT_IF(!SLOT(b).pointer, NULL_REFERENCE))
PERFORM(CHECK_INDEX, FAULT_IF(SLOT(c).u32 >= SLOT(d).u32, INDEX_OUT_OF_RANGE))
PERFORM(CHECK_ELEMENT_TYPE, FAULT_IF(SLOT(b).array->table->is.element != pc->x.table, ARRAY_TYPE_MISMATCH))
