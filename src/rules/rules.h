/* Stage 1: the rules that add candidates, and the steps that find out which of them can serve. */
#pragma once

#include "memo/memo.h"

typedef struct {
    uint32_t disabled;  /* bit i switches off rule i */
    bool original_only; /* only the rules that the original planner has */
    /* Also offer sketches where only exact targets reach, to show why they are pruned. */
    bool offers_everything;
} RuleOptions;

/* Rule 0 is the query as written. NULL past the last rule. */
const char *rule_name(uint32_t rule);
bool rule_is_original(uint32_t rule);

/* Pass 1: the other ways to compute each aggregate on its own. */
void rules_pass1(Memo *memo, RuleOptions options);

/* The first step of Pass 2 alone. The later rules relate only groups that the memo's roots reach.
 */
void rules_reuse(Memo *memo, RuleOptions options);

/* Pass 2: reuse between groups, accuracy levels, chains, and the edges between what survives. */
void rules_pass2(Memo *memo, RuleOptions options);
