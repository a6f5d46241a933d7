/* Bump allocation for things that die together. A zeroed Arena is empty and ready. */
#pragma once

#include "base/check.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *newest;
    size_t used; /* bytes of the newest block */
} Arena;

/* Zeroed memory, aligned for any scalar. */
void *arena_allocate(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate((arena), (count), sizeof(Type)))

/* The same without the zeros, for large arrays that are written before they are read. */
void *arena_reserve(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_RAW(arena, Type, count) ((Type *)arena_reserve((arena), (count), sizeof(Type)))

/* A copy with a NUL after it. */
char *arena_copy(Arena *arena, const void *bytes, size_t length);
char *arena_string(Arena *arena, const char *string);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes over all that `other` holds, and leaves it empty. */
void arena_adopt(Arena *arena, Arena *other);

/* Drops the contents but keeps a block for reuse. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
