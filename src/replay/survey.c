#include "replay/survey.h"

#include "replay/engine.h"
#include "replay/memory.h"
#include "replay/operators.h"

#include <math.h>

/* How late a table's rows come where the facts set no bound. */
#define UNSTATED_LATENESS_MS 90000

static int64_t lateness_of(const Replay *replay) {
    const DataFacts *facts = &replay->workload->facts;
    if (!facts_are_ingesting(facts)) return 0;
    if (facts->has_out_of_order_bound) return MIN(facts->max_out_of_order_ms, LONGEST_LATENESS_MS);
    return replay->language == LANGUAGE_PROMQL ? 0 : UNSTATED_LATENESS_MS;
}

/* Several times what the sketch can hold, so that it has to drop or mix rows. */
static uint32_t rows_to_strain(const Step *step) {
    const Family *family = family_of(step->operation.family);
    double rows = 500;
    for (size_t i = 0; i < MAX_PARAMETERS && family->parameter_names[i]; i++) {
        const char *name = family->parameter_names[i];
        double value = step->parameters.value[i];
        if (strcmp(name, "precision") == 0) value = exp2(value);
        rows = fmax(rows, value * (value < 3000 ? 8 : 3));
    }
    return (uint32_t)fmin(rows, 400000);
}

static bool builds_sketch(const Step *step) {
    return step_gives_states(step) && !step_gives_states(step->inputs[0]) &&
           family_is_sketch(family_of(step->operation.family));
}

uint32_t rows_for_sketches(const Program *planned) {
    uint32_t rows = 0;
    for (uint32_t i = 0; i < planned->steps.count; i++)
        if (builds_sketch(planned->steps.items[i]))
            rows = MAX(rows, rows_to_strain(planned->steps.items[i]));
    return rows;
}

static void note_sketch(DataRequest *request, const Step *sketch, const Step *below) {
    for (uint32_t i = 0; i < below->input_count; i++)
        note_sketch(request, sketch, below->inputs[i]);
    for (uint32_t i = 0; below->operation.kind == OPERATOR_SCAN && i < request->sources.count;
         i++) {
        SourceNeed *need = &request->sources.items[i];
        if (!SAME_ID(need->name, below->operation.source)) continue;
        const Family *family = family_of(sketch->operation.family);
        need->sketch_rows = MAX(need->sketch_rows, rows_to_strain(sketch));
        need->is_ranked |= family->heap_size || family->shared_by_groups;
    }
}

static void note_spans(Replay *replay, const Program *queries, const Requests *requests,
                       DataRequest *request) {
    Dataset nothing = {0};
    Machine machine = machine_open(replay, queries, &nothing, 0);
    machine.memory->survey = request;
    for (uint32_t query = 0; query < queries->outputs.count; query++) {
        for (uint32_t i = 0; i < requests[query].list.count; i++) {
            const QueryRequest *asked = &requests[query].list.items[i];
            request->latest_ms = MAX(request->latest_ms, asked->clock.now_ms);
            machine_set_clock(&machine, asked->clock);
            for (uint32_t j = 0; j < asked->time_count; j++)
                rows_release(
                    machine_read(&machine, queries->outputs.items[query].step,
                                 moment_at(requests[query].times.items[asked->first_time + j])));
        }
    }
    machine_close(&machine);
}

/* A scan that ran on no data, such as one inside a correlated subquery, is read over all time. */
static void add_unread_sources(const Program *queries, DataRequest *request) {
    for (uint32_t i = 0; i < queries->steps.count; i++) {
        const Operation *scan = &queries->steps.items[i]->operation;
        bool is_known = scan->kind != OPERATOR_SCAN;
        for (uint32_t j = 0; j < request->sources.count; j++)
            is_known |= SAME_ID(request->sources.items[j].name, scan->source);
        if (is_known) continue;
        VECTOR_PUSH(&request->sources, (SourceNeed){.name = scan->source});
        VECTOR_PUSH(&VECTOR_LAST(&request->sources).spans, ALL_TIME);
    }
}

Dataset generate_data(Replay *replay, const Program *queries, const Program *planned,
                      const Requests *requests, DataRequest request) {
    request.planned = *planned;
    request.latest_ms = INT64_MIN;
    request.lateness_ms = lateness_of(replay);
    note_spans(replay, queries, requests, &request);
    add_unread_sources(queries, &request);
    for (uint32_t i = 0; i < planned->steps.count; i++) {
        const Step *step = planned->steps.items[i];
        if (builds_sketch(step)) note_sketch(&request, step, step);
    }
    for (uint32_t i = 0; i < request.sources.count; i++) {
        SourceNeed *need = &request.sources.items[i];
        need->interval_ms =
            facts_resolve(&replay->workload->facts, symbol_text(&replay->ir.symbols, need->name))
                .stated.sample_interval_ms;
    }
    Dataset data = {0};
    replay->engine->generate(replay, queries, &request, &data);
    dataset_sort(&data);
    for (uint32_t i = 0; i < request.sources.count; i++)
        VECTOR_FREE(&request.sources.items[i].spans);
    VECTOR_FREE(&request.sources);
    return data;
}
