// A hash map from a pair of pointers to a pointer, living in an arena. A zeroed map is empty.
// Names, types and symbols are interned, so their addresses serve as keys; pass NULL where one key is enough.
// There is no iteration, since its order would follow addresses and runs must repeat exactly.
#pragma once

#include "base/arena.h"

typedef struct {
    const void *first, *second; // `first` is never NULL in an entry that is in use.
    void *value;
} MapEntry;

typedef struct {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

// Returns NULL for an absent key.
void *map_get(const Map *map, const void *first, const void *second);
void map_put(Arena *arena, Map *map, const void *first, const void *second, const void *value);
