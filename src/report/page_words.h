/* The pieces of page.h that need no plan. */
#pragma once

#include "base/text.h"

/* Goes on from `column`, starts further lines there too, and ends the last. */
void page_add_wrapped(Text *text, int column, const char *words);

/* A month's cost, or with its sign a change in it, right-aligned in PAGE_COST_WIDTH columns. */
enum { PAGE_COST_WIDTH = 10 };
void page_add_cost(Text *text, double dollars_per_second);
void page_add_difference(Text *text, double dollars_per_second);

/* What goes before item `position` of `count`, in "a, b and c". */
const char *page_separator(uint32_t position, uint32_t count);
