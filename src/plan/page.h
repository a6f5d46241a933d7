/* How much the page for a person shows. */
#pragma once

#include "plan/digest.h"

enum {
    LISTED_NODES = 8,
    LISTED_QUERIES = 16,
    LISTED_PROBLEMS = 6,
    LISTED_ASSUMPTIONS = 6,
    LONGEST_ID = 16,
    LONGEST_TEXT = 96
};

static inline uint32_t page_listed(uint32_t count, uint32_t most, bool verbose) {
    return verbose ? count : MIN(count, most);
}

static inline bool page_lists_every_query(uint32_t count, bool verbose) {
    return page_listed(count, LISTED_QUERIES, verbose) == count;
}

static inline void page_add_brief(Text *text, const char *string, bool verbose) {
    text_add_brief(text, string, verbose ? SIZE_MAX : LONGEST_TEXT);
}
