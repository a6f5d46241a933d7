/* Broken invariants and exhausted memory end the process; bad input never does (see error.h). */
#pragma once

#include <stddef.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

_Noreturn void check_failed(const char *condition, const char *file, int line);

/* These never return NULL, even for a count of zero. Release the result with free(). */
void *allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *old, size_t count, size_t size) __attribute__((returns_nonnull));

#define ALLOCATE(Type, count) ((Type *)allocate_zeroed((count), sizeof(Type)))
