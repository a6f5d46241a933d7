/* What a run stores so that a workload can be planned again: the workload as it was read, each
 * query's tree, and the options. All later tables follow from these, under any other options. */
#pragma once

#include "base/columns.h"
#include "pipeline/pipeline.h"

/* How a run came by a workload, and what its command line says. */
typedef struct {
    const Error *read_failure; /* or NULL */
    bool input_ignores_guarantees;
    const Deployment *deployment;
    const PlanOptions *options;
} Circumstances;

/* For a workload just read, before any deployment is applied. Its queries get their trees, so
 * planning will not parse them again. Returns the seconds that this part of Stage 0 took. */
double stored_workload_visit(Workload *workload, Circumstances circumstances,
                             ColumnVisitor visitor);

/* As workload_load, and then `stored_with` is set and all values are fit for planning. */
bool stored_workload_load(Columns *columns, Workload *workload, Error *error);

/* The options under which the run planned a loaded workload. */
PlanOptions stored_options(const Workload *workload);

/* The rules that a version with `rule_count` rules did not have, as bits of `disabled_rules`. */
static inline uint32_t rules_from(uint32_t rule_count) { return UINT32_MAX << rule_count; }
