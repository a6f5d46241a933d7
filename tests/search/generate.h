/* Seeded choice graphs. Each function appends to an initialised graph. */
#pragma once

#include "base/random.h"
#include "select/search/graph.h"

typedef struct {
    uint32_t result_count, most_ways, required_count;
    double decades; /* over which costs spread; 0 gives small whole numbers, and so many ties */
} RandomShape;

/* No structure: up to three inputs per way, repeats, free ways and unreachable results. */
void generate_random(ChoiceGraph *graph, Random *random, RandomShape shape);

/* Each client can use three of the facilities: a covering problem with a weak relaxation. */
void generate_cover(ChoiceGraph *graph, Random *random, uint32_t facilities, uint32_t clients,
                    double scale);

typedef struct {
    uint32_t query_count;
    uint32_t label_count; /* up to 5 */
    double ratio_share;   /* of queries that divide two quantiles, splitting their error */
} WorkloadShape;

/* Quantile queries over one table with six ranges, five intervals and five sketch sizes, which
 * can share chains of windows, their retention, merged ranges and rollups. */
void generate_workload(ChoiceGraph *graph, Random *random, WorkloadShape shape);
