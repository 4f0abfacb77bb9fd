// An arena hands out zeroed memory and frees it all at once, so an error path has nothing to clean up.
// A zeroed `Arena` is empty and ready for use.
#pragma once

#include "base/common.h"

#include <stdarg.h>

typedef struct {
    struct ArenaBlock *blocks; // Newest first.
    char *next, *limit;
} Arena;

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate((arena), sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate((arena), sizeof(Type) * (size_t)(count)))

void arena_add_block(Arena *arena, size_t least_size);

// Returns zeroed memory, aligned to 8.
static inline void *arena_allocate(Arena *arena, size_t size) {
    size = align_up(size, 8);
    if (UNLIKELY(size >= (uintptr_t)arena->limit - (uintptr_t)arena->next)) arena_add_block(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memset(memory, 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_format_list(Arena *arena, const char *format, va_list arguments);

// Frees everything but the newest block, which serves the next allocations.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
