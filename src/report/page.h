/* Pieces of text for a terminal. A user's text reaches it only through these. */
#pragma once

#include "plan/plan.h"

/* On one line, and cut to fit it unless `whole`. */
void page_add_brief(Text *text, const char *string, bool whole);
void page_add_group(Text *text, const Memo *memo, GroupId group, bool whole);

/* Goes on from `column`, starts further lines there too, and ends the last. */
void page_add_wrapped(Text *text, int column, const char *words);

/* A month's cost, or with its sign a change in it, right-aligned in PAGE_COST_WIDTH columns. */
enum { PAGE_COST_WIDTH = 10 };
void page_add_cost(Text *text, double dollars_per_second);
void page_add_difference(Text *text, double dollars_per_second);

/* What goes before item `position` of `count`, in "a, b and c". */
const char *page_separator(uint32_t position, uint32_t count);

/* A page's first line: the workload, and what its plan costs. */
void page_add_heading(Text *text, const Plan *plan);
