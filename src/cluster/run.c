#include "cluster/run.h"

#include "base/clock.h"
#include "cluster/worker.h"

static bool open_inputs(Rank *rank, Settings *settings, Range *workloads, Error *error) {
    const char *path = settings->inputs.items[0];
    TRY(settings_read_deployment(settings, error));
    rank->corpus = corpus_open_with(path, &settings->input, error);
    TRY(rank->corpus);
    *workloads = (Range){0, corpus_count(rank->corpus)};
    if (!settings->only_id) return true;
    *workloads = (Range){corpus_find(rank->corpus, settings->only_id), 1};
    return workloads->first != SIZE_MAX ||
           fail(error, "%s has no workload \"%s\"", path, settings->only_id);
}

/* Batches are corpus indexes, which mean nothing if the ranks see different files. */
static bool check_same_corpus(Rank *rank, Error *error) {
    int rank_count = network_rank_count(rank->network);
    size_t count = corpus_count(rank->corpus), *counts = ALLOCATE(size_t, (size_t)rank_count);
    network_gather(rank->network, &count, sizeof count, counts);
    bool same = true;
    for (int i = 1; i < rank_count && same; i++)
        if (counts[i] != counts[0])
            same = fail(error, "%s has %zu workloads for rank 0, but %zu for rank %d",
                        rank->settings->inputs.items[0], counts[0], counts[i], i);
    free(counts);
    return same;
}

/* `folder` is NULL except on rank 0. */
static bool plan_workloads(Rank *rank, RunFolder *folder, Range workloads, double start,
                           RunResult *result, Error *error) {
    Coordinator *coordinator =
        network_rank(rank->network) == 0 ? coordinator_create(rank, folder, workloads) : NULL;
    worker_run(rank, coordinator);
    network_settle(rank->network);

    int rank_count = network_rank_count(rank->network);
    RankStatistics *ranks = ALLOCATE(RankStatistics, coordinator ? (size_t)rank_count : 0);
    statistics_measure_process(&rank->statistics);
    network_gather(rank->network, &rank->statistics, sizeof rank->statistics, ranks);
    Statistics statistics = {
        .ranks = ranks, .rank_count = rank_count, .wall_seconds = clock_seconds() - start};
    bool done = !coordinator || (coordinator_close(coordinator, &statistics.totals, error) &&
                                 (!folder || run_folder_commit(folder, &statistics, error)));
    free(ranks);
    *result =
        (RunResult){statistics.totals, (int)rank->statistics.threads, clock_seconds() - start};
    return done;
}

static bool run(Network *network, Settings *settings, const PlanSink *sink, RunResult *result,
                Error *error) {
    double start = clock_seconds();
    Rank rank = {.sink = sink, .settings = settings, .network = network};
    Range workloads = {0};
    RunFolder *folder = NULL;

    bool going = network_agree(network, open_inputs(&rank, settings, &workloads, error), error);
    statistics_add_time(&rank.statistics, ACTIVITY_READ, start);
    if (going) {
        bool ready = check_same_corpus(&rank, error);
        if (ready && !sink && network_rank(network) == 0) {
            folder = run_folder_open(settings, corpus_named_paths(rank.corpus), error);
            ready = folder != NULL;
        }
        going = network_agree(network, ready, error);
    }
    if (going) {
        bool done = plan_workloads(&rank, folder, workloads, start, result, error);
        going = network_agree(network, done, error);
    }
    if (folder) run_folder_close(folder);
    if (rank.corpus) corpus_close(rank.corpus);
    return going;
}

bool run_corpus(Network *network, Settings *settings, RunResult *result, Error *error) {
    return run(network, settings, NULL, result, error);
}

bool run_corpus_into(Network *network, Settings *settings, PlanSink sink, RunResult *result,
                     Error *error) {
    return run(network, settings, &sink, result, error);
}
