/* The memo as it stands after a stage, for --run-until and explain --memo. */
#pragma once

#include "base/json_writer.h"
#include "physical/physical.h"

typedef struct {
    const Memo *memo;
    const char *stage;
    bool has_candidates, has_edges;
    const PhysicalTable *physical; /* NULL before Stage 2 */
    bool verbose;
} MemoView;

void memo_write_json(const MemoView *view, bool indented, Text *text);
void memo_put_json(JsonWriter json, const MemoView *view); /* inside a larger document */
void memo_write_text(const MemoView *view, Text *text);
void memo_write_dot(const MemoView *view, Text *text);

/* The candidates that a plan took, by group. `taken` holds each candidate's alternatives. */
void memo_put_choice(JsonWriter json, const char *key, const Memo *memo,
                     const AlternativeSet *taken);
void memo_write_choice(const Memo *memo, const AlternativeSet *taken, Text *text);

/* Whether a candidate is still standing at this stage. */
static inline bool view_shows(const MemoView *view, CandidateId candidate) {
    return view->has_candidates && candidate_is_alive(view->memo, candidate) &&
           (!view->physical || view->physical->usable[candidate.index]);
}

/* The grids of a group that depends on the evaluation time, ascending, with 0 for an unknown one.
 */
void view_grids(const MemoView *view, GroupId group, IntegerVector *widths_ms);

/* The metrics that the consumer of a failing edge does accept, and the one that it was offered. */
MetricSet edge_accepted_metrics(const Memo *memo, EdgeId edge);
Metric edge_metric(const Memo *memo, EdgeId edge);

static inline CandidateId edge_consumer(const Memo *memo, EdgeId edge) {
    return memo->inputs.candidate[memo->edges.input[edge.index].index];
}

const char *sign_name(Sign sign);
