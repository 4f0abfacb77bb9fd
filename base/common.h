// What every file needs: the fixed-width types, and a few macros that C17 lacks.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNREACHABLE() internal_error(__FILE__, __LINE__)

// Ends the process over a fault in cslite itself.
_Noreturn void internal_error(const char *file, int line);

// These end the process with a message when the system has no memory left.
void *memory_require(void *memory);             // What an allocator has returned.
void *memory_resize(void *memory, size_t size); // As `realloc`.

// The size of a stack: `wanted`, or an eighth of the address space that the process is allowed, if that is less.
size_t memory_stack_size(size_t wanted);

// `alignment` is a power of two.
static inline size_t align_up(size_t size, size_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }
