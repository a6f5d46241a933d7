/* Names for new recording rules. */
#pragma once

#include "memo/memo.h"
#include "report/export/rule_set.h"

/* NO_INDEX if no selector in the memo has this name. */
uint32_t source_of_metric(const Memo *memo, const char *metric);

/* The hash of each name that is written, selected or in the facts. */
Map find_taken_names(const Memo *memo, const Workload *workload);

/* level:metric:operations, with an ending that depends only on the expression and the name of the
 * rule's group. Each further `attempt` gives another, which also depends on the group's file. */
const char *metric_name_for(const Memo *memo, GroupId result, const RuleGroup *group,
                            uint32_t attempt, Arena *arena);
