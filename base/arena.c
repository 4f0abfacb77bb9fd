#include "base/arena.h"

#include <stdio.h>
#include <sys/mman.h>

enum { FIRST_BLOCK_SIZE = 16 << 10, LARGEST_SMALL_BLOCK = 128 << 10, HUGE_PAGE_SIZE = 2 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    char bytes[];
} ArenaBlock;

// Page faults would be a third of a short script's time, so an arena that proves to be large asks for huge pages.
void arena_add_block(Arena *arena, size_t least_size) {
    size_t size = arena->blocks ? 2 * arena->blocks->size : FIRST_BLOCK_SIZE;
    bool is_large = size > LARGEST_SMALL_BLOCK;
    if (is_large) size = align_up(sizeof(ArenaBlock) + least_size, HUGE_PAGE_SIZE) - sizeof(ArenaBlock);
    if (size < least_size) size = least_size;
    size_t total = sizeof(ArenaBlock) + size;
    ArenaBlock *block = is_large ? memory_require(aligned_alloc(HUGE_PAGE_SIZE, total)) : memory_resize(NULL, total);
    if (is_large) madvise(block, total, MADV_HUGEPAGE);
    *block = (ArenaBlock){.older = arena->blocks, .size = size};
    *arena = (Arena){.blocks = block, .next = block->bytes, .limit = block->bytes + size};
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_format_list(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_allocate(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

static void free_blocks(ArenaBlock *block) {
    while (block) {
        ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(Arena *arena) {
    if (!arena->blocks) return;
    free_blocks(arena->blocks->older);
    arena->blocks->older = NULL;
    arena->next = arena->blocks->bytes;
}

void arena_free(Arena *arena) {
    free_blocks(arena->blocks);
    *arena = (Arena){0};
}
