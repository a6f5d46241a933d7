/* A query's route: the nodes of a plan that its answer rests on. */
#pragma once

#include "plan/plan.h"

/* Replaces `nodes` with those of the queries' routes, each once and after its inputs. */
void routes_nodes(const Plan *plan, const uint32_t *queries, uint32_t count, IndexVector *nodes);

static inline void route_nodes(const Plan *plan, uint32_t query, IndexVector *nodes) {
    routes_nodes(plan, &query, 1, nodes);
}

/* What sets the route to a node apart: a phrase for each scan, state, reuse and kept result. */
const char *describe_route(const Plan *plan, uint32_t node, Arena *arena);

/* What one node does, for a tree in which its inputs hang below it. */
void describe_step(const Plan *plan, const PlanNode *node, Text *text);

/* Whether it derives its result from a finer or larger one, in place of its own rows. */
bool candidate_is_reuse(const Memo *memo, CandidateId candidate);
bool candidate_is_rollup(const Memo *memo, CandidateId candidate);

/* Equal where two plans answer the query by the same nodes. */
static inline Hash route_hash(const Plan *plan, uint32_t query) {
    return plan->nodes.items[plan->node_of_query.items[query]].hash;
}
