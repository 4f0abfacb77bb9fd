// A growable array that lives in an arena. A zeroed vector is empty.
//
//     VECTOR(Local *) locals = {0};
//     VECTOR_PUSH(arena, &locals, local);
//     VECTOR_EACH (local, locals) puts(local->name);
#pragma once

#include "base/arena.h"

#define VECTOR(Item)                                                                                                   \
    struct {                                                                                                           \
        Item *items;                                                                                                   \
        int count, capacity;                                                                                           \
    }

// The item is evaluated first, so computing it may push onto the same vector.
#define VECTOR_PUSH(arena, vector, ...)                                                                                \
    do {                                                                                                               \
        __auto_type vector_ = (vector);                                                                                \
        __typeof__(*vector_->items) item_ = (__VA_ARGS__);                                                             \
        if (vector_->count >= vector_->capacity)                                                                       \
            vector_->items = vector_grow((arena), vector_->items, vector_->count, &vector_->capacity, sizeof item_);   \
        vector_->items[vector_->count++] = item_;                                                                      \
    } while (0)

// Declares `item` as a copy of each element in turn. `break` and `continue` work, and so does pushing meanwhile.
// `vector` is anything with `items` and `count`, and is evaluated more than once.
#define VECTOR_EACH(item, vector)                                                                                      \
    for (int item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                                          \
        for (__typeof__(((void)0, *(vector).items)) item;                                                              \
             item##_index < (vector).count && (item = (vector).items[item##_index], true); item##_index++)

#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])

void *vector_grow(Arena *arena, const void *items, int count, int *capacity, size_t item_size);
