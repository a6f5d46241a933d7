#include "cluster/run.h"

#include "base/clock.h"
#include "cluster/coordinator.h"
#include "cluster/crew.h"
#include "cluster/run_key.h"
#include "cluster/signals.h"
#include "store/stored_run.h"

typedef struct {
    Rank rank;
    Span workloads;
    double start;

    /* Only rank 0 has these. */
    PlanSink sink;
    RunFolder *folder;
    Survey survey;
} Run;

static bool is_first(const Run *run) { return network_rank(run->rank.network) == 0; }

static bool open_inputs(Run *run, Settings *settings, Error *error) {
    const char *path = settings->inputs.items[0];
    TRY(settings_read_deployment(settings, error));
    run->rank.run_key = run_key_of(settings);
    Corpus *corpus = run->rank.corpus = corpus_open_or_reopen(path, &settings->input, error);
    TRY(corpus);
    run->workloads = (Span){0, corpus_count(corpus)};
    if (!settings->only_id) return true;
    size_t index = corpus_find(corpus, settings->only_id);
    run->workloads = (Span){index, index + 1};
    return index != SIZE_MAX || fail(error, "%s has no workload \"%s\"", path, settings->only_id);
}

/* Tasks are corpus indexes, which mean nothing if the ranks see different files. */
static bool check_same_inputs(const Rank *rank, Error *error) {
    struct {
        size_t count;
        Hash ids, run_key;
    } own = {.count = corpus_count(rank->corpus), .run_key = rank->run_key}, first;
    if (network_rank_count(rank->network) == 1) return true;
    for (size_t i = 0; i < own.count; i++)
        own.ids = hash_combine(own.ids, hash_string(corpus_id(rank->corpus, i)));
    first = own;
    team_copy(network_team(rank->network), 0, &first, sizeof first);
    const char *path = rank->settings->inputs.items[0];
    if (own.count != first.count)
        return fail(error, "%s has %zu workloads for rank 0, but %zu for rank %d", path,
                    first.count, own.count, network_rank(rank->network));
    if (!hash_equal(own.ids, first.ids))
        return fail(error, "%s has other workloads than for rank 0", path);
    return hash_equal(own.run_key, first.run_key) ||
           fail(error, "the program or its options differ from those of rank 0");
}

static bool prepare(Run *run, Error *error) {
    Rank *rank = &run->rank;
    const StringVector *named = corpus_named_paths(rank->corpus);
    if (rank->shards_path) {
        run->folder = run_folder_open(rank->settings, named, error);
        TRY(run->folder);
    } else {
        TRY(settings_spare(rank->settings, names_in(named), error));
    }
    double start = clock_seconds();
    Text warnings = {.sink = stderr};
    run->survey = survey_take(rank, run->workloads, &warnings);
    text_free(&warnings);
    statistics_add_time(&rank->statistics, ACTIVITY_REUSE, start);
    return !run->folder || journal_write_suspects(rank->shards_path, &run->survey.suspects, error);
}

/* A rank that gets a signal starts saving at once, since it may be killed before rank 0 answers. */
static void attend_until_stop(Network *network, Crew *crew, Coordinator *coordinator) {
    for (Backoff backoff = {0}; !network_has(network, MESSAGE_STOP);) {
        int signal = signals_caught();
        if (signal) network_send_copy(network, 0, MESSAGE_INTERRUPT, &signal, sizeof signal);
        if (signal && !coordinator) return;
        network_poll(network);
        bool busy = coordinator && coordinator_serve(coordinator);
        if (crew_attend(crew) || busy || network_has(network, MESSAGE_STOP))
            backoff = (Backoff){0};
        else
            network_wait(network, &backoff);
    }
}

static bool conclude(Run *run, Coordinator *coordinator, RunResult *result, Error *error) {
    Rank *rank = &run->rank;
    Statistics statistics = statistics_collect(network_team(rank->network), &rank->statistics);
    Suspects fatal = {0};
    bool done = !coordinator || coordinator_close(coordinator, result, &fatal, error);
    statistics.totals = result->totals;
    statistics.wall_seconds = clock_seconds() - run->start;
    if (done && run->folder)
        done = journal_write_suspects(rank->shards_path, &fatal, error) &&
               run_folder_commit(run->folder, &statistics, error);
    if (result->signal) {
        size_t saved = run->survey.reusable, count = run->workloads.end - run->workloads.first;
        for (int i = 0; i < statistics.rank_count; i++)
            saved += (size_t)statistics.ranks[i].workloads;
        fail(error, "stopped by %s, with %zu of %zu workloads saved. The same command%s resumes.",
             signals_name(result->signal), MIN(saved, count), count,
             rank->settings->fresh ? " without --fresh" : "");
    }
    VECTOR_FREE(&fatal);
    statistics_free(&statistics);
    result->threads = (int)rank->statistics.threads;
    result->seconds = clock_seconds() - run->start;
    return done;
}

static bool plan_workloads(Run *run, RunResult *result, Error *error) {
    Rank *rank = &run->rank;
    Network *network = rank->network;
    signals_defer();
    size_t to_plan = run->workloads.end - run->workloads.first - run->survey.reusable;
    Briefing briefing = {.has_suspects = run->survey.suspects.count,
                         .has_few_workloads =
                             to_plan && to_plan <= (size_t)network_rank_count(network)};
    team_copy(network_team(network), 0, &briefing, sizeof briefing);
    Crew *crew;
    if (!team_succeeds(network_team(network), crew_start(rank, briefing, &crew, error), error)) {
        crew_stop(crew, true);
        return false;
    }
    Coordinator *coordinator =
        is_first(run) ? coordinator_create(rank, &run->survey, run->folder, run->sink) : NULL;
    attend_until_stop(network, crew, coordinator);
    result->has_stragglers = !crew_stop(crew, !rank->shards_path);
    network_settle(network);
    return team_succeeds(network_team(network), conclude(run, coordinator, result, error), error);
}

static bool execute(Run *run, Settings *settings, RunResult *result, Error *error) {
    Rank *rank = &run->rank;
    const Team *team = network_team(rank->network);
    *result = (RunResult){0};
    run->start = clock_seconds();
    bool opened = open_inputs(run, settings, error);
    statistics_add_time(&rank->statistics, ACTIVITY_READ, run->start);
    bool done = team_succeeds(team, opened, error) &&
                team_succeeds(team, check_same_inputs(rank, error), error) &&
                team_succeeds(team, !is_first(run) || prepare(run, error), error) &&
                plan_workloads(run, result, error);
    survey_free(&run->survey);
    if (run->folder) run_folder_close(run->folder);
    if (!result->has_stragglers) corpus_close(rank->corpus);
    return done;
}

bool run_corpus(Network *network, Settings *settings, RunResult *result, Error *error) {
    /* Not on the stack, which stragglers would outlast. */
    Run *run = ARENA_NEW(&settings->arena, Run, 1);
    run->rank = (Rank){.settings = settings, .network = network};
    run->rank.shards_path = run_folder_shards_path(&settings->arena, settings->out_path);
    return execute(run, settings, result, error);
}

bool run_corpus_into(Network *network, Settings *settings, PlanSink sink, RunResult *result,
                     Error *error) {
    Run run = {.rank = {.settings = settings, .network = network}, .sink = sink};
    return execute(&run, settings, result, error);
}
