#include "cluster/coordinator.h"

#include "base/clock.h"
#include "base/progress.h"
#include "cluster/sorter.h"

#include <omp.h>

/* No rank gets more than this share of its part of what is left, so that all end together. */
enum { SHARES_PER_RANK = 4 };

/* After this long at merging, the ranks' requests get their turn. */
#define MERGING_TURN_SECONDS 0.005

typedef struct {
    Request request; /* the latest; its weight is 0 once it is met */
    bool knows_none_left;
} Peer;

struct Coordinator {
    Rank *rank;
    Survey *survey;
    RunFolder *folder;
    PlanSink sink;

    Peer *peers;
    TaskQueue returned;
    size_t finished, reported; /* two counts of workloads, each late in its own way */
    Progress progress;

    Sorter sorter;
    Totals totals;
    Map matched_targets;
    Suspects fatal;

    bool failed;
    int signal;
    Error error;
};

static size_t rank_count(const Coordinator *coordinator) {
    return (size_t)network_rank_count(coordinator->rank->network);
}

static size_t weight_left(const Coordinator *coordinator) {
    return coordinator->survey->weight_left + coordinator->returned.weight;
}

static void deal(Coordinator *coordinator, int rank) {
    Peer *peer = &coordinator->peers[rank];
    size_t ranks = rank_count(coordinator), left = weight_left(coordinator);
    if (!peer->request.weight || (!left && peer->knows_none_left)) return;
    size_t for_threads = MIN((size_t)omp_get_max_threads(), MAX(left / ranks, (size_t)1));
    size_t weight = MIN(peer->request.weight, MAX(left / (SHARES_PER_RANK * ranks), for_threads));
    TaskQueue tasks = {0};
    while (tasks.weight < weight) {
        const Task *returned = tasks_take(&coordinator->returned);
        if (returned)
            tasks_add(&tasks, *returned, returned->indexes);
        else if (!survey_deal(coordinator->survey, &tasks))
            break;
    }
    /* An unmet request stands, as another rank may return some tasks. */
    peer->knows_none_left = !left;
    if (left) peer->request.weight = 0;
    network_send(coordinator->rank->network, rank, MESSAGE_TASKS, tasks_take_all(&tasks));
}

Coordinator *coordinator_create(Rank *rank, Survey *survey, RunFolder *folder, PlanSink sink) {
    Coordinator *coordinator = ALLOCATE(Coordinator, 1);
    Span workloads = survey->workloads;
    *coordinator =
        (Coordinator){.rank = rank,
                      .survey = survey,
                      .folder = folder,
                      .sink = sink,
                      .progress = progress_begin("workloads", workloads.end - workloads.first),
                      .sorter = {.next_index = workloads.first, .folder = rank->shards_path}};
    coordinator->progress.head_start = survey->reusable;
    coordinator->peers = ALLOCATE(Peer, rank_count(coordinator));
    for (size_t i = 0; i < rank_count(coordinator); i++) {
        coordinator->peers[i].request.weight = (size_t)omp_get_max_threads();
        deal(coordinator, (int)i);
    }
    return coordinator;
}

static bool hand_out_tasks(Coordinator *coordinator) {
    Network *network = coordinator->rank->network;
    bool busy = false;
    for (Message message; network_receive(network, MESSAGE_REQUEST, &message); busy = true) {
        Request *request = &coordinator->peers[message.source].request;
        coordinator->finished -= request->finished;
        memcpy(request, message.body.bytes, sizeof *request);
        coordinator->finished += request->finished;
        text_free(&message.body);
        deal(coordinator, message.source);
    }
    for (Message message; network_receive(network, MESSAGE_RETURN, &message); busy = true) {
        tasks_add_message(&coordinator->returned, &message.body);
        text_free(&message.body);
        for (size_t i = 0; i < rank_count(coordinator); i++) deal(coordinator, (int)i);
    }
    return busy;
}

static bool merge_entry(Coordinator *coordinator, const char *bytes) {
    ReportEntry entry = report_entry_at(bytes);
    Outcome outcome = report_outcome_at(bytes);
    const char *id = corpus_id(coordinator->rank->corpus, entry.corpus_index);
    totals_add(&coordinator->totals, &outcome);
    coordinator->totals.reused += entry.reused;
    if (outcome.is_fatal) VECTOR_PUSH(&coordinator->fatal, hash_string(id));

    const char *targets = bytes + report_offset(&entry, RECORD_TARGETS);
    for (uint32_t at = 0, target; at < entry.lengths[RECORD_TARGETS]; at += sizeof target) {
        memcpy(&target, targets + at, sizeof target);
        map_intern(&coordinator->matched_targets, map_key(target, 0, 0, 0), 0);
    }
    if (entry.lengths[RECORD_MESSAGES] || !coordinator->folder)
        progress_clear(&coordinator->progress);
    fwrite(bytes + report_offset(&entry, RECORD_MESSAGES), 1, entry.lengths[RECORD_MESSAGES],
           stderr);
    if (coordinator->folder) {
        run_folder_add_workload(coordinator->folder, bytes);
        return true;
    }
    return coordinator->sink.accept(coordinator->sink.context, id,
                                    bytes + report_offset(&entry, RECORD_PLAN),
                                    entry.lengths[RECORD_PLAN], &coordinator->error);
}

static bool merge_reports(Coordinator *coordinator, bool *busy) {
    double start = clock_seconds();
    Error *error = &coordinator->error;
    bool merged = false;
    while (clock_seconds() < start + MERGING_TURN_SECONDS || !merged) {
        const char *entry;
        Message message;
        TRY(sorter_take(&coordinator->sorter, &entry, error));
        if (entry) {
            TRY(merge_entry(coordinator, entry));
        } else if (network_receive(coordinator->rank->network, MESSAGE_REPORT, &message)) {
            const Report *report = (const Report *)message.body.bytes;
            coordinator->reported += report->count;
            if (coordinator->folder) run_folder_add_shard(coordinator->folder, report->shard);
            TRY(sorter_add(&coordinator->sorter, message.body, error));
        } else {
            break;
        }
        *busy = merged = true;
    }
    if (!merged) return true;
    if (coordinator->folder) TRY(run_folder_flush(coordinator->folder, error));
    statistics_add_time(&coordinator->rank->statistics, ACTIVITY_MERGE, start);
    return true;
}

static void pass_on_warnings(Coordinator *coordinator) {
    for (Message message; network_receive(coordinator->rank->network, MESSAGE_WARNING, &message);) {
        progress_clear(&coordinator->progress);
        fputs(text_string(&message.body), stderr);
        text_free(&message.body);
    }
}

static bool is_complete(const Coordinator *coordinator) {
    return coordinator->sorter.next_index == coordinator->survey->workloads.end;
}

bool coordinator_serve(Coordinator *coordinator) {
    Network *network = coordinator->rank->network;
    bool busy = hand_out_tasks(coordinator);
    pass_on_warnings(coordinator);
    coordinator->failed =
        network_receive_copy(network, MESSAGE_FAILURE, &coordinator->error, sizeof(Error)) ||
        !merge_reports(coordinator, &busy);
    if (coordinator->failed || is_complete(coordinator) ||
        network_receive_copy(network, MESSAGE_INTERRUPT, &coordinator->signal, sizeof(int))) {
        progress_clear(&coordinator->progress);
        for (int rank = 0; rank < network_rank_count(network); rank++)
            network_send(network, rank, MESSAGE_STOP, (Text){0});
        return true;
    }
    size_t done = MAX(coordinator->finished + coordinator->survey->reusable, coordinator->reported);
    progress_update(&coordinator->progress, MIN(done, coordinator->progress.total));
    return busy;
}

/* The reader warns for a corpus of one workload, and --only leaves too few to tell. */
static void warn_of_unmatched_targets(const Coordinator *coordinator) {
    const char *path = coordinator->rank->settings->input.accuracy_path;
    if (!path || coordinator->progress.total < 2) return;
    Text warnings = {0};
    input_warn_of_unmatched_targets(path, &coordinator->matched_targets, &warnings);
    fputs(text_string(&warnings), stderr);
    text_free(&warnings);
}

bool coordinator_close(Coordinator *coordinator, RunResult *result, Suspects *fatal, Error *error) {
    bool done = !coordinator->failed && !coordinator->signal;
    pass_on_warnings(coordinator);
    result->totals = coordinator->totals;
    result->signal = coordinator->signal;
    *fatal = coordinator->fatal;
    if (done)
        warn_of_unmatched_targets(coordinator);
    else
        *error = coordinator->error;
    map_free(&coordinator->matched_targets);
    sorter_free(&coordinator->sorter);
    text_free(&coordinator->returned.bytes);
    free(coordinator->peers);
    free(coordinator);
    return done;
}
