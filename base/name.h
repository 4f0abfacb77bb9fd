// Interned names: two names from one table are equal exactly when their addresses are.
#pragma once

#include "base/arena.h"

// Zero-terminated UTF-8, so a name prints as it is.
typedef const char *Name;

typedef struct {
    Arena *arena;
    struct NameEntry *entries;
    uint32_t count, capacity;
} NameTable;

Name name_intern(NameTable *table, const char *text, size_t length);
Name name_find(const NameTable *table, const char *text, size_t length); // NULL if it has not been interned.
static inline Name name_of(NameTable *table, const char *text) { return name_intern(table, text, strlen(text)); }

// Compares by spelling. A NULL name equals nothing.
static inline bool name_is(Name name, const char *text) { return name && strcmp(name, text) == 0; }
