/* Which query and node of one plan became which of another. */
#pragma once

#include "report/diff/read_plan.h"

enum { BEFORE, AFTER, SIDE_COUNT };

/* Per side and record: its partner on the other side, or NO_INDEX. */
typedef struct {
    uint32_t *queries[SIDE_COUNT], *nodes[SIDE_COUNT];
} Pairing;

/* Queries pair by id and text, then by text, then by id, since default ids shift when a query is
 * inserted. Nodes pair by id, then by their place in the routes of paired queries. */
Pairing pair_plans(const ReadPlan plans[SIDE_COUNT]);
void pairing_free(Pairing *pairing);
