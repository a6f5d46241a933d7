#include "base/huge_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, FIRST_BYTES = 24 << 20 };

static size_t bytes_before_page(const char *block) {
    return HUGE_PAGE_BYTES - (uintptr_t)block % HUGE_PAGE_BYTES;
}

void huge_pages_use_for(char *block, size_t size) {
    size_t lead = bytes_before_page(block);
    if (size > lead) madvise(block + lead, size - lead, MADV_HUGEPAGE);
}

/* The sanitizers have a heap of their own, and would take the skipped bytes for a leak. */
void huge_pages_start_heap(void) {
#ifndef SKETCHPLAN_SANITIZE
    static _Thread_local void *volatile skipped; /* up to a huge page's start; never touched */
    char *start = skipped ? NULL : malloc(FIRST_BYTES);
    if (!start) return;
    size_t lead = bytes_before_page(start);
    huge_pages_use_for(start, FIRST_BYTES);
    free(start);
    skipped = malloc(lead);
#endif
}
