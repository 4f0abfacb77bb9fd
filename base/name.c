#include "base/name.h"

typedef struct NameEntry {
    Name name;
    uint32_t hash, length;
} NameEntry;

static uint32_t hash_text(const char *text, size_t length) {
    uint32_t hash = 2166136261U; // FNV-1a
    for (size_t i = 0; i < length; i++) hash = (hash ^ (uint8_t)text[i]) * 16777619U;
    return hash;
}

static NameEntry *find_entry(const NameTable *table, NameEntry key) {
    for (uint32_t i = key.hash;; i++) {
        NameEntry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->name) return entry;
        if (entry->hash == key.hash && entry->length == key.length && !memcmp(entry->name, key.name, key.length))
            return entry;
    }
}

static void grow(NameTable *table) {
    NameTable old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 1024;
    table->entries = ARENA_ARRAY(table->arena, NameEntry, table->capacity);
    for (const NameEntry *entry = old.entries; old.capacity--; entry++)
        if (entry->name) *find_entry(table, *entry) = *entry;
}

Name name_intern(NameTable *table, const char *text, size_t length) {
    if (4 * table->count >= 3 * table->capacity) grow(table);
    NameEntry key = {text, hash_text(text, length), (uint32_t)length};
    NameEntry *entry = find_entry(table, key);
    if (!entry->name) {
        key.name = memcpy(arena_allocate(table->arena, length + 1), text, length);
        *entry = key;
        table->count++;
    }
    return entry->name;
}

Name name_find(const NameTable *table, const char *text, size_t length) {
    return table->count ? find_entry(table, (NameEntry){text, hash_text(text, length), (uint32_t)length})->name : NULL;
}
