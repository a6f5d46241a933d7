/* States hold floats, so a metric that the queries read as a native histogram must not go into one.
 * One query shows it for all: back through recording rules to the data, and from there forward. */
#pragma once

#include "memo/memo.h"

/* The values of a metric go into a recorded one, or into a histogram_ function. */
typedef struct {
    Hash metric, outlet;
    uint64_t evidence_needed; /* of histograms in the outlet, to conclude the same of the metric */
} Flow;

typedef VECTOR(Flow) Flows;

/* `tree` may be NULL. */
void note_flows(const Ir *ir, const Workload *workload, const Query *query, const Node *tree,
                Flows *flows);

/* The set of their names, from the flows of all queries. */
Map find_native_metrics(const Workload *workload, const Flows *flows);

/* Pins every group that reads their samples, or histograms made of them. */
void pin_native_histograms(Memo *memo, const Map *native_metrics);
