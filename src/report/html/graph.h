/* A plan as an SVG drawing. Data flows upwards, from scans to queries. */
#pragma once

#include "plan/plan.h"

/* Some planned queries, and all the nodes that they rest on, each after its inputs. */
typedef struct {
    IndexVector queries, nodes;
} Routes;

/* Takes the planned queries in order, each if its route still fits within `limit` queries and
 * nodes.
 */
Routes routes_within(const Plan *plan, const IndexVector *order, uint32_t limit);
void routes_free(Routes *routes);

/* Writes nothing if Graphviz fails. */
bool graph_write(const Plan *plan, const Routes *routes, Text *page, Error *error);
