/* What the ways of the model add to the latency of a query that reaches them. */
#include "select/model/model.h"

/* Sums of these stay finite. */
#define LONGEST_MS 1e290

Delay delay_of_execution(const Costs *costs, const Contexts *contexts, CandidateId candidate,
                         SummaryId summary, Place place, Alternative alternative) {
    if (alternative_is_at_ingestion(alternative)) {
        if (candidate_operation(costs->memo, candidate)->kind != OPERATOR_WINDOW_CHAIN)
            return (Delay){0};
        double seconds = seconds_of_compaction(costs, candidate, summary);
        return (Delay){.wait_ms = fmin(1000 * seconds, LONGEST_MS)};
    }
    if (alternative_is_kept(alternative)) return (Delay){0};
    Run run = run_at(contexts, &costs->model, place, alternative);
    double seconds =
        context_of(contexts, place.context)->steps * seconds_of_run(costs, candidate, summary, run);
    return (Delay){.run_ms = fmin(1000 * seconds, LONGEST_MS)};
}

static uint32_t first_input(const Model *model, uint32_t way) {
    return model->graph.inputs.items[model->graph.first_input.items[way]];
}

uint32_t model_kept_result(const Model *model, uint32_t rung) {
    return first_input(model,
                       model->graph.first_way.items[rung - model->results.items[rung].detail]);
}

bool model_is_prepared(const Model *model, uint32_t index) {
    Result result = model->results.items[index];
    if (result.kind != RESULT_OF_SITE) return result.kind != RESULT_OF_QUERY;
    return model->sites.items[result.owner].alternative != AT_QUERY;
}

Delay model_execution_delay(const Model *model, Step step) {
    const Memo *memo = model->memo;
    const Site *site = &model->sites.items[model->results.items[step.result].owner];
    CandidateId candidate = model->ways.items[step.way].candidate;
    SummaryId summary = memo->candidates.summary[candidate.index];
    if (candidate_reads_sketch(memo, candidate))
        summary =
            memo->offers.summary[model->results.items[first_input(model, step.way)].offer.index];
    return delay_of_execution(model->costs, &model->contexts, candidate, summary, site->place,
                              site->alternative);
}

/* A route ends above what is kept, so the alias that reads a chain bears its wait. A chain of one
 * size has only one way. */
static Delay way_delay(const Model *model, Step step) {
    if (HAS_ID(model->ways.items[step.way].candidate)) return model_execution_delay(model, step);
    uint32_t input = first_input(model, step.way);
    if (model->results.items[input].kind != RESULT_KEPT_RUNG) return (Delay){0};
    uint32_t kept = model_kept_result(model, input);
    return model_execution_delay(model, (Step){kept, model->graph.first_way.items[kept]});
}

Delays model_delays(const Model *model, Arena *arena) {
    Delay *of_way = ARENA_NEW(arena, Delay, model->ways.count);
    bool *is_prepared = ARENA_NEW(arena, bool, model->results.count);
    const uint32_t *first_way = model->graph.first_way.items;
    for (uint32_t result = 0; result < model->results.count; result++) {
        is_prepared[result] = model_is_prepared(model, result);
        if (is_prepared[result]) continue;
        for (uint32_t way = first_way[result]; way < first_way[result + 1]; way++)
            of_way[way] = way_delay(model, (Step){result, way});
    }
    return (Delays){of_way, is_prepared};
}
