/* Which sources each query reads, and whether it may be planned apart from them. */
#pragma once

#include "base/team.h"
#include "ir/ir.h"
#include "pipeline/pipeline.h"
#include "pipeline/recorded.h"

typedef struct {
    uint32_t first_source, source_count; /* in `reads`; at least one */
    uint32_t first_set, set_count;       /* in `sets`; none unless it is separable */
    bool is_readable;
} Counted;

typedef struct {
    VECTOR(Counted) queries;
    HashVector sources; /* their names */
    Map source_by_name;
    IndexVector reads;
    HashVector sets;    /* of several sources, which an operator of a separable query joins */
    Map native_metrics; /* see pipeline/native_histograms.h */
    char **trees;       /* by query, in code, where that saves a second parse; else NULL */
} Census;

Census census_take(const Workload *workload, const PlanOptions *options, Team *team);
void census_free(Census *census);

/* lower_query for the query with this number, from the census's tree if it has one. That serves
 * once, so that the trees make room as the plan's text grows. */
Node *census_lower(const Census *census, uint32_t number, Ir *ir, Workload *workload, Query *query,
                   Arena *scratch);

/* Of a node without inputs. All that read no data, such as time(), count as one source. */
Hash leaf_source(const Ir *ir, const Node *leaf);
