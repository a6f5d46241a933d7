#include "cluster/statistics.h"

#include "base/clock.h"
#include "base/json_writer.h"
#include "base/pack.h"

#include <omp.h>
#include <sys/resource.h>

static const char *const activity_names[ACTIVITY_COUNT] = {
    "read", "format", "store", "sync", "reuse", "solve_for_others", "merge", "wait"};

void statistics_add_time(RankStatistics *rank, Activity activity, double start) {
    double seconds = clock_seconds() - start;
#pragma omp atomic
    rank->activity_seconds[activity] += seconds;
}

void statistics_add_workload(RankStatistics *rank, const Outcome *outcome) {
    rank->workloads++;
    for (size_t i = 0; i < STAGE_COUNT; i++) rank->stage_seconds[i] += outcome->summary.seconds[i];
}

static void measure_process(RankStatistics *rank) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    rank->threads = omp_get_max_threads();
    rank->peak_memory_bytes = (int64_t)usage.ru_maxrss * 1024;
    rank->processor_seconds = (double)clock() / CLOCKS_PER_SEC;
}

static void put_options(JsonWriter json, const Settings *settings) {
    const PlanOptions *plan = &settings->plan;
    json_begin_object(json, "options");
    json_put_strings(json, "inputs", &settings->inputs);
    json_put_string(json, "only", settings->only_id);
    json_put_string(json, "deployment_capabilities", settings->capabilities_path);
    json_put_string(json, "cost_inputs", settings->cost_inputs_path);
    json_put_strings(json, "facts", &settings->input.facts_paths);
    json_put_string(json, "accuracy", settings->input.accuracy_path);
    json_put_strings(json, "var", &settings->input.variables);
    if (settings->input.interval_ms)
        json_put_integer(json, "interval_ms", settings->input.interval_ms);
    else
        json_put_null(json, "interval_ms");
    json_put_bool(json, "aligned", settings->input.aligned);
    json_put_string(json, "dialect", settings->input.clickhouse ? "clickhouse" : "postgres");
    json_put_string(json, "run_until", stage_name(plan->last_stage));
    json_put_string(json, "cost_model", plan->unit_costs ? "unit" : "measured");
    json_put_string(json, "rules", plan->original_rules ? "original" : "all");
    json_put_strings(json, "disable", &settings->disabled);
    json_put_bool(json, "ignore_accuracy_guarantees", plan->ignore_guarantees);
    json_put_bool(json, "verbose", plan->verbose);
    json_put_number(json, "gap", plan->search.gap);
    if (plan->search.time_limit_seconds > 0)
        json_put_number(json, "time_limit", plan->search.time_limit_seconds);
    else
        json_put_null(json, "time_limit");
    json_put_string(json, "solve_on", settings->solve_on_owner ? "owner" : "rank0");
    json_end_object(json);
}

static void put_totals(JsonWriter json, const Totals *totals) {
    json_put_integer(json, "workloads_planned",
                     (int64_t)(totals_workload_count(totals) - totals->reused));
    json_put_integer(json, "workloads_reused", (int64_t)totals->reused);
    json_begin_object(json, "workloads");
    for (WorkloadStatus status = 0; status < WORKLOAD_STATUS_COUNT; status++)
        json_put_integer(json, workload_status_name(status), (int64_t)totals->workloads[status]);
    json_end_object(json);
    json_begin_object(json, "queries");
    for (QueryStatus status = 0; status <= QUERY_SKIPPED; status++)
        json_put_integer(json, query_status_name(status), (int64_t)totals->queries[status]);
    json_end_object(json);
    json_begin_object(json, "counts");
    for (size_t i = 0; i < SIZE_COUNT; i++)
        json_put_integer(json, size_name(i), (int64_t)totals->sizes[i]);
    json_end_object(json);
    json_put_number(json, "cost_per_second", totals->cost);
    json_put_number(json, "baseline_cost_per_second", totals->baseline_cost);
    json_put_number(json, "lower_bound", totals->lower_bound);
}

/* Summed over the given ranks. */
static void put_seconds(JsonWriter json, const RankStatistics *ranks, int count) {
    json_begin_object(json, "seconds");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        double seconds = 0;
        for (int i = 0; i < count; i++) seconds += ranks[i].stage_seconds[stage];
        json_put_number(json, stage_name(stage), seconds);
    }
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        double seconds = 0;
        for (int i = 0; i < count; i++) seconds += ranks[i].activity_seconds[activity];
        json_put_number(json, activity_names[activity], seconds);
    }
    json_end_object(json);
}

static void put_rank(JsonWriter json, int number, const RankStatistics *rank) {
    json_begin_object(json, NULL);
    json_put_integer(json, "rank", number);
    json_put_integer(json, "threads", rank->threads);
    json_put_integer(json, "workloads", rank->workloads);
    json_put_integer(json, "batches", rank->batches);
    json_put_integer(json, "milps_sent", rank->milps_sent);
    json_put_integer(json, "milps_received", rank->milps_received);
    json_put_integer(json, "peak_memory_bytes", rank->peak_memory_bytes);
    json_put_number(json, "processor_seconds", rank->processor_seconds);
    put_seconds(json, rank, 1);
    json_end_object(json);
}

static void put_phases(JsonWriter json, const Statistics *statistics) {
    json_begin_array(json, "phases");
    for (uint32_t i = 0; i < statistics->phase_count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", statistics->phases[i].name);
        json_begin_array(json, "cpu_seconds");
        for (size_t rank = 0; rank < (size_t)statistics->rank_count; rank++)
            json_put_number(
                json, NULL,
                statistics->phases[rank * statistics->phase_count + i].processor_seconds);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

void statistics_write(const Statistics *statistics, const Settings *settings, Text *text) {
    int64_t peak_memory_bytes = 0;
    for (int i = 0; i < statistics->rank_count; i++)
        peak_memory_bytes = MAX(peak_memory_bytes, statistics->ranks[i].peak_memory_bytes);

    JsonWriter json = json_writer_open(text, true);
    json_begin_object(json, NULL);
    json_put_string(json, "format", "sketchplan-stats/1");
    json_put_string(json, "version", SKETCHPLAN_VERSION);
    put_options(json, settings);
    json_put_integer(json, "ranks", statistics->rank_count);
    json_put_integer(json, "threads", statistics->ranks[0].threads);
    json_put_number(json, "wall_seconds", statistics->wall_seconds);
    json_put_integer(json, "peak_memory_bytes", peak_memory_bytes);
    put_totals(json, &statistics->totals);
    put_seconds(json, statistics->ranks, statistics->rank_count);
    json_begin_array(json, "per_rank");
    for (int i = 0; i < statistics->rank_count; i++) put_rank(json, i, &statistics->ranks[i]);
    json_end_array(json);
    if (statistics->phase_count) put_phases(json, statistics);
    json_end_object(json);
    json_writer_close(json);
}

Statistics statistics_collect(Team *team, RankStatistics *own) {
    if (team->phases.count) team_end_phase(team, "write");
    measure_process(own);
    uint32_t size = (uint32_t)team_size(team), count = team->phases.count;
    Text *packed = ALLOCATE(Text, size);
    PACK(&packed[team->rank], *own);
    for (uint32_t i = 0; i < count; i++) PACK(&packed[team->rank], team->phases.items[i]);
    team_collect(team, packed, size);

    size_t known = team->rank == 0 ? size : 0;
    Statistics all = {.ranks = ALLOCATE(RankStatistics, known),
                      .rank_count = (int)known,
                      .phases = ALLOCATE(Phase, known * count),
                      .phase_count = count};
    for (size_t rank = 0; rank < known; rank++) {
        Unpacker from = unpacker_of(&packed[rank]);
        UNPACK(&from, all.ranks[rank]);
        for (uint32_t i = 0; i < count; i++) UNPACK(&from, all.phases[rank * count + i]);
    }
    texts_free(packed, size);
    return all;
}

void statistics_free(Statistics *statistics) {
    free(statistics->ranks);
    free(statistics->phases);
}
