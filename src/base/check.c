#include "base/check.h"

#include <stdio.h>
#include <stdlib.h>

void check_failed(const char *condition, const char *file, int line) {
    fprintf(stderr, "sketchplan: internal error at %s:%d: %s\n", file, line, condition);
    abort();
}

static void *require_memory(void *memory) {
    if (memory) return memory;
    fputs("sketchplan: out of memory\n", stderr);
    _Exit(2);
}

void *allocate_zeroed(size_t count, size_t size) {
    return require_memory(calloc(count ? count : 1, size));
}

void *reallocate(void *old, size_t count, size_t size) {
    return require_memory(reallocarray(old, count ? count : 1, size));
}
