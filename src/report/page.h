/* Pieces of text for a terminal. A user's text reaches it only through these. */
#pragma once

#include "plan/plan.h"
#include "report/page_words.h"

/* On one line, and cut to fit it unless `whole`. */
void page_add_brief(Text *text, const char *string, bool whole);
void page_add_group(Text *text, const Memo *memo, GroupId group, bool whole);

/* A page's first line: the workload, and what its plan costs. */
void page_add_heading(Text *text, const Plan *plan);
