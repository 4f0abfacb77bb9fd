#include "base/map.h"

static MapEntry *find_entry(const Map *map, const void *first, const void *second) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint64_t hash = ((uintptr_t)first * golden_ratio >> 7 ^ (uintptr_t)second) * golden_ratio;
    for (uint32_t i = (uint32_t)(hash >> 32);; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->first || (entry->first == first && entry->second == second)) return entry;
    }
}

static void grow(Arena *arena, Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->entries = ARENA_ARRAY(arena, MapEntry, map->capacity);
    for (const MapEntry *entry = old.entries; old.capacity--; entry++)
        if (entry->first) *find_entry(map, entry->first, entry->second) = *entry;
}

void *map_get(const Map *map, const void *first, const void *second) {
    return map->count ? find_entry(map, first, second)->value : NULL;
}

void map_put(Arena *arena, Map *map, const void *first, const void *second, const void *value) {
    if (4 * map->count >= 3 * map->capacity) grow(arena, map);
    MapEntry *entry = find_entry(map, first, second);
    if (!entry->first) map->count++;
    *entry = (MapEntry){first, second, (void *)value};
}
