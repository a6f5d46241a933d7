/* Whom a plan's cost and savings belong to. These figures are for ranking, and choose nothing. */
#pragma once

#include "plan/plan.h"

typedef struct {
    IndexVector readers; /* the queries that depend on it, in order */
    double saving;
} NodeShare;

/* A node's cost is split evenly among its readers. A query saves its baseline less its parts, and
 * that is split evenly among what it reads that is kept or sketched, or else among the largest
 * results that it shares. */
typedef struct {
    NodeShare *nodes;
    uint32_t node_count;
    double *cost_of_query, *saving_of_query;
} Attribution;

Attribution attribution_of(const Plan *plan);
void attribution_free(Attribution *attribution);

typedef enum { ROLE_PLAIN, ROLE_KEPT, ROLE_SHARED, ROLE_SKETCHED } Role;

Role node_role(const Plan *plan, const Attribution *attribution, uint32_t index);

typedef struct {
    uint32_t index;
    double weight;
} Ranked;

typedef VECTOR(Ranked) Ranking;

/* Heaviest first, and ties in order of index. */
void ranking_sort(Ranking *ranking);

/* The assumptions, each weighed by the cost of the nodes that rest on it. The caller frees it. */
Ranking rank_assumptions(const Plan *plan);
