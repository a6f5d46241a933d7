/* The candidate DAGs: the valid ways to plan the whole workload. The search has no part in this. */
#pragma once

#include "plan/plan.h"

enum { NAMED_CHANGES = 8 };

typedef struct {
    uint32_t query;
    GroupId part; /* the least that holds the whole change; no id if that is the query itself */
    const char *route; /* to that part */
} Change;

typedef struct {
    Hash hash;
    double cost;
    bool is_selected, beats_plan;
    uint32_t order;        /* in which it was found */
    uint32_t change_count; /* queries with another route than in the plan */
    Change *changes;       /* the first NAMED_CHANGES of them */
} Dag;

typedef struct {
    Arena arena;
    VECTOR(Dag) dags; /* cheapest first */
    bool complete;
    uint32_t beating_count;
    uint32_t late_count; /* left out for breaking a latency limit */
    const char *fault;   /* the validator's first other objection, which is a bug; or NULL */
} Enumeration;

/* A DAG beats the plan if it is cheaper by more than `gap` of the plan's cost. */
Enumeration enumerate_dags(Model *model, const Plan *plan, double gap, uint32_t limit);
void enumeration_free(Enumeration *enumeration);
