#include "plan/memo_view.h"

void view_grids(const MemoView *view, GroupId group, IntegerVector *widths_ms) {
    const Memo *memo = view->memo;
    widths_ms->count = 0;
    if (!(memo->groups.traits[group.index] & TRAIT_VARIES)) return;
    for (uint32_t grid = memo->groups.first_grid[group.index]; grid != NO_INDEX;
         grid = memo->grids.next[grid])
        VECTOR_PUSH(widths_ms, memo->grids.width_ms[grid]);
    integers_make_set(widths_ms);
}

/* A readout's own input fails for what is accepted at its output. */
MetricSet edge_accepted_metrics(const Memo *memo, EdgeId edge) {
    CandidateId consumer = edge_consumer(memo, edge);
    if (candidate_reads_sketch(memo, consumer))
        return memo->groups.accepted_metrics[memo->candidates.group[consumer.index].index];
    return memo->inputs.accepted_metrics[memo->edges.input[edge.index].index];
}

Metric edge_metric(const Memo *memo, EdgeId edge) {
    Metric own = candidate_level(memo, edge_consumer(memo, edge))->metric;
    return own ? own : memo->offers.metric[memo->edges.offer[edge.index].index];
}

const char *sign_name(Sign sign) {
    static const char *const names[] = {"zero", "non_negative", "non_positive", "unknown"};
    return names[sign];
}
