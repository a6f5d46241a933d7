/* Plans a large workload in parts, on all the threads and ranks of a team.
 *
 * Rules relate only groups over the same sources, so a part takes some sources and all that is
 * computed from them alone. A query over several parts' sources is cut below the operators that
 * join them. Each operand becomes an exact query of its sources' part, and a second tier of parts
 * plans the operators above. The cut loses nothing where every plan reads those operands, exactly,
 * at the query's moments. Any other query keeps its sources in one part: see census.c.
 *
 * All ranks call each function, with equal workloads and options. */
#pragma once

#include "base/team.h"
#include "pipeline/pipeline.h"

/* Only a plan in JSON, or as the short page, can be put together from parts. */
bool split_applies(const Workload *workload, const PlanOptions *options, Format format);

typedef struct Split Split;

typedef struct {
    Format format;
    bool solve_on_owner;
    uint32_t part_queries; /* 0 for the usual number */
    /* Optional: sees each of this rank's parts when it is finished, on any thread. */
    void (*visit)(void *context, uint32_t part, uint32_t part_count, const Planning *planning);
    void *context;
} SplitOptions;

/* NULL on failure, which is the planner's own fault. Rank 0's workload gets the queries' statuses
 * and the warnings. */
Split *split_plan(Workload *workload, const PlanOptions *options, SplitOptions how, Team *team,
                  Error *error);

/* Once. Only rank 0's text gets anything. */
void split_write(Split *split, Text *text);

/* On rank 0, that of the whole. Its seconds are always this rank's own. */
PlanningSummary split_summary(const Split *split);

/* What this rank spent on its parts' text, before split_write. */
double split_format_seconds(const Split *split);

void split_free(Split *split);
