/* What each shape asks. */
#pragma once

#include "bench/generate/drawing.h"

/* A family of queries, with the members of an `accuracy` object that suit them. */
typedef struct {
    Phrases queries, targets;
} Theme;

/* Each of these writes a query's text, and returns its theme. */
const Theme *draw_small_query(Drawing *drawing, uint32_t sources);
const Theme *draw_connected_query(Drawing *drawing, uint64_t index);
const Theme *draw_quantile_query(Drawing *drawing);

/* In a connected workload each source is at home in a run of queries. The first is its total. */
uint32_t home_source(const Recipe *recipe, uint64_t index);
bool is_total_query(const Recipe *recipe, uint64_t index);
