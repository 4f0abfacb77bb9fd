#include "base/vector.h"

void *vector_grow(Arena *arena, const void *items, int count, int *capacity, size_t item_size) {
    *capacity = count ? 2 * count : 4;
    void *grown = arena_allocate(arena, (size_t)*capacity * item_size);
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}
