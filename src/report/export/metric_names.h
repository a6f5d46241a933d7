/* Names for new recording rules, and the selectors of the input that must not come to see them. */
#pragma once

#include "memo/memo.h"
#include "report/export/rule_set.h"

typedef struct OpenSelector OpenSelector;

typedef struct {
    Map taken; /* the hash of each name that is written, selected or in the facts */
    /* The selectors that fix no metric name. */
    VECTOR(OpenSelector) open_selectors;
    Arena arena;
} MetricNames;

/* The memo holds every query of the workload. It gains the selectors of the unreadable ones. */
MetricNames metric_names_find(Memo *memo, const RuleSet *rules);
void metric_names_free(MetricNames *names);

/* level:metric:operations, with an ending that depends only on the expression and the name of the
 * rule's group. Each further `attempt` gives another, which also depends on the group's file. */
const char *metric_name_for(const Memo *memo, GroupId result, const RuleGroup *group,
                            uint32_t attempt, Arena *arena);

/* The text of a selector that may match `result` once it is recorded under this name and with
 * these labels; else NULL. */
const char *selector_that_may_match(const MetricNames *names, const Memo *memo, GroupId result,
                                    const char *name, RuleLabels labels);
