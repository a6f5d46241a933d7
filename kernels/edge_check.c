#include "kernels/kernels.h"

#include "memo/contract.h"
#include "memo/guarantee.h"

#include <math.h>

static Verdict check_readout(const Memo *memo, uint32_t edge, CandidateId readout) {
    OfferId offer = memo->edges.offer[edge];
    GroupId state = memo->offers.group[offer.index];
    const Family *family = group_family(memo, state);
    double k;
    if (family->heap_size &&
        operation_literal(&memo->ir, candidate_operation(memo, readout), 0, &k) &&
        floor(k) > family->heap_size(summary_parameters(memo, memo->offers.summary[offer.index])))
        return VERDICT_HEAP_SMALLER_THAN_TOP_K;
    if (!memo->enforces_targets) return VERDICT_ADMISSIBLE;

    const Answer *answer = candidate_answer(memo, readout);
    if (!summary_has_bound(memo, memo->offers.summary[offer.index], answer,
                           memo->offers.merged[offer.index]) ||
        (answer->needs_one_sign && memo->groups.sign[state.index] == SIGN_UNKNOWN))
        return VERDICT_NO_GUARANTEE;

    const Level *level = candidate_level(memo, readout);
    GroupId output = memo->candidates.group[readout.index];
    if (!(memo->groups.accepted_metrics[output.index] & METRIC_BIT(level->metric)))
        return VERDICT_METRIC_RULE;
    if (level->uncounted_query != NO_INDEX) return VERDICT_VALUES_PER_EVALUATION_UNKNOWN;

    uint32_t row = memo->edges.guarantee[edge];
    Guarantee guarantee = {memo->guarantees.error[row], memo->guarantees.failure[row]};
    double error = accuracy_of_readout(memo, readout, guarantee).error;
    bool enough = level->error > 0 && isfinite(error) && within_limit(error, level->error);
    return enough ? VERDICT_ADMISSIBLE : VERDICT_BELOW_REQUIRED_ACCURACY;
}

/* One aligned reader is enough here: Stage 3 checks each reader's own grid. */
static Verdict check_alignment(const Memo *memo, int64_t width_ms, CandidateId reader) {
    const Operation *operation = candidate_operation(memo, reader);
    if (operation->flags & FLAG_ANY_PHASE ||
        (operation->kind == OPERATOR_WINDOW_CHAIN && operation->step_ms % width_ms == 0) ||
        (operation->anchor == ANCHOR_TIME && operation->anchor_ms % width_ms == 0))
        return VERDICT_ADMISSIBLE;
    const GridTable *grids = &memo->grids;
    GroupId group = memo->candidates.group[reader.index];
    for (uint32_t grid = memo->groups.first_grid[group.index]; grid != NO_INDEX;
         grid = grids->next[grid])
        if (grids->width_ms[grid] > 0 && grids->width_ms[grid] % width_ms == 0)
            return VERDICT_ADMISSIBLE;
    return VERDICT_CHAIN_WIDTH_DOES_NOT_DIVIDE_GRID;
}

static Verdict check_edge(const Memo *memo, uint32_t edge) {
    InputId input = memo->edges.input[edge];
    CandidateId consumer = memo->inputs.candidate[input.index];
    if (candidate_reads_sketch(memo, consumer)) return check_readout(memo, edge, consumer);

    Metric metric = memo->offers.metric[memo->edges.offer[edge].index];
    if (metric && memo->enforces_targets &&
        !(memo->inputs.accepted_metrics[input.index] & METRIC_BIT(metric)))
        return VERDICT_METRIC_RULE;

    const Operation *producer = group_operation(memo, memo->inputs.group[input.index]);
    if (producer->kind == OPERATOR_WINDOW_CHAIN)
        return check_alignment(memo, producer->step_ms, consumer);
    return VERDICT_ADMISSIBLE;
}

void kernel_edge_check(Memo *memo) {
#pragma omp parallel for schedule(static) if (memo->edges.count > PARALLEL_ROWS)
    for (uint32_t edge = 0; edge < memo->edges.count; edge++)
        memo->edges.verdict[edge] = check_edge(memo, edge);
}
