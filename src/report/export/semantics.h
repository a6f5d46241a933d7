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
    /* Its series come and go with values. Prometheus marks none as stale that goes while it
     * restarts, so readers would see a condition that has ended, or two winners of a ranking. */
    bool flickers;
    bool subtracts;      /* somewhere in it */
    bool filters_labels; /* somewhere in it, which PromQL cannot write */
    bool reads_series;
    bool reads_rules; /* a series that some rule may write */
    /* False where its operator tells a recorded input from the expression that made it: by its
     * past, its timestamps, its matchers, its order or the last bits of sums. */
    bool takes_stand_ins;
    bool is_tied; /* see ties.h */
} Behaviour;

/* Per group. The caller frees it. */
Behaviour *find_behaviours(const Memo *memo, const RuleSet *rules);

/* PromQL can write such a filter only inside a selector. */
bool is_label_filter(const Ir *ir, const Operation *operation);

/* Whether recording it loses nothing that cannot be put back, and is more than a copy. */
bool can_be_recorded(const Memo *memo, const Behaviour *behaviours, GroupId group);

/* Whether none of its series can have this label. */
bool surely_lacks_label(const Memo *memo, GroupId group, const char *label);

/* Versions of Prometheus differ in whether these drop the name. */
bool may_keep_name(Function function);

bool is_filtering_join(const Operation *join);

/* The side whose labels the result has. */
uint32_t labelling_side(const Operation *join);

static inline bool is_absence(Function function) {
    return function == FUNCTION_ABSENT || function == FUNCTION_ABSENT_OVER_TIME;
}
