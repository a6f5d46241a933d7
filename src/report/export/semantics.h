/* What Prometheus does that decides whether a recorded series can stand in for an expression. */
#pragma once

#include "memo/memo.h"
#include "report/export/rule_set.h"

/* The metric names on a result's series. */
typedef enum { NAMING_NONE, NAMING_ONE, NAMING_ANY } Naming;

typedef struct {
    Naming naming;
    Symbol name; /* the one */
    /* On some data. A rule that fails writes no stale markers, so its readers would go on with old
     * samples where they used to fail. */
    bool can_fail;
    bool filters_labels; /* somewhere in it, which PromQL cannot write */
    bool reads_series;
    bool reads_rules; /* a series that some rule may write */
} Behaviour;

/* Per group. The caller frees it. */
Behaviour *find_behaviours(const Memo *memo, const RuleSet *rules);

/* PromQL can write such a filter only inside a selector. */
bool is_label_filter(const Ir *ir, const Operation *operation);

/* Whether recording it loses nothing that cannot be put back, and is more than a copy. */
bool can_be_recorded(const Memo *memo, const Behaviour *behaviours, GroupId group);

/* False where the operator tells a recorded series from the expression that made it: by its past,
 * its timestamps, its matchers, its order or the last bits of sums. */
bool lets_inputs_be_replaced(const Memo *memo, GroupId group);

/* Whether none of its series can have this label. */
bool surely_lacks_label(const Memo *memo, GroupId group, const char *label);

/* Whether alerts write this metric. */
bool is_alert_metric(const char *name);

/* How much the reader of a result can tell of its metric names. */
typedef enum {
    NAMES_UNSEEN,
    NAMES_COMPARED, /* only whether two series have the same one */
    NAMES_SEEN
} NameSight;

NameSight sight_of_rule(const Rule *rule);
NameSight sight_of_input(const Operation *operation, uint32_t input, NameSight of_result);
