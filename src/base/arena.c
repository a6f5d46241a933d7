#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer sees only whole blocks, unless it is told which bytes are in use. */
#ifdef SKETCHPLAN_SANITIZE
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GUARD_BYTES = 0 };
#endif

struct ArenaBlock {
    ArenaBlock *older;
    size_t size;
    _Alignas(8) char bytes[];
};

enum { FIRST_BLOCK_BYTES = 4096, LARGEST_BLOCK_BYTES = 1 << 20 };

void *arena_reserve(Arena *arena, size_t count, size_t size) {
    CHECK(size == 0 || count < SIZE_MAX / 2 / size);
    size_t bytes = (count * size + GUARD_BYTES + 7) & ~(size_t)7;
    ArenaBlock *block = arena->newest;
    if (!block || bytes > block->size - arena->used) {
        size_t usual = block ? MIN(2 * block->size, LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
        size_t block_size = MAX(usual, bytes);
        block = reallocate(NULL, sizeof(ArenaBlock) + block_size, 1);
        block->older = arena->newest;
        block->size = block_size;
        ASAN_POISON_MEMORY_REGION(block->bytes, block_size);
        *arena = (Arena){.newest = block};
    }
    void *memory = block->bytes + arena->used;
    arena->used += bytes;
    ASAN_UNPOISON_MEMORY_REGION(memory, count * size);
    return memory;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    return memset(arena_reserve(arena, count, size), 0, count * size);
}

char *arena_copy(Arena *arena, const void *bytes, size_t length) {
    char *copy = arena_reserve(arena, length + 1, 1);
    if (length) memcpy(copy, bytes, length);
    copy[length] = 0;
    return copy;
}

char *arena_string(Arena *arena, const char *string) {
    return arena_copy(arena, string, strlen(string));
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *formatted = NULL;
    int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    CHECK(length >= 0);
    char *copy = arena_copy(arena, formatted, (size_t)length);
    free(formatted);
    return copy;
}

static void free_blocks(ArenaBlock *block) {
    while (block) {
        ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}

void arena_adopt(Arena *arena, Arena *other) {
    if (!other->newest) return;
    ArenaBlock *oldest = other->newest;
    while (oldest->older) oldest = oldest->older;
    oldest->older = arena->newest;
    *arena = *other;
    *other = (Arena){0};
}

void arena_reset(Arena *arena) {
    if (!arena->newest) return;
    free_blocks(arena->newest->older);
    arena->newest->older = NULL;
    arena->used = 0;
    ASAN_POISON_MEMORY_REGION(arena->newest->bytes, arena->newest->size);
}

void arena_free(Arena *arena) {
    free_blocks(arena->newest);
    *arena = (Arena){0};
}
