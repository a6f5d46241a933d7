#include "cluster/coordinator.h"

#include "base/clock.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    BATCHES_DEALT = 2,    /* one to plan and one in hand, so that asking for more costs no wait */
    BATCHES_PER_RANK = 4, /* in what is left, so that batches shrink and ranks end together */
    /* A shard costs as much as planning a dozen small workloads, and a batch is held in memory. */
    SMALL_BATCH = 32,
    LARGE_BATCH = 256,
    /* Past this, reports that wait for a slow batch keep more work from being handed out. */
    MOST_HELD_BYTES = 64 << 20
};

struct Coordinator {
    Rank *rank;
    RunFolder *folder;
    Range workloads;
    size_t threads;
    atomic_bool stopped;

    pthread_mutex_t lock; /* over the rest */
    size_t handed_out, merged;
    VECTOR(Text) held; /* reports that came before their turn */
    size_t held_bytes;
    Totals totals;
    Map matched_targets;
    bool failed;
    Error error;
};

static size_t next_batch_size(const Coordinator *coordinator) {
    size_t ranks = (size_t)network_rank_count(coordinator->rank->network);
    size_t total = coordinator->workloads.count, left = total - coordinator->handed_out;
    size_t size = LARGE_BATCH;
    if (ranks > 1) {
        size_t shares = BATCHES_PER_RANK * ranks;
        size_t smallest = MIN(total / shares, (size_t)SMALL_BATCH);
        size = MIN(MAX(left / shares, smallest), size);
    }
    /* Enough for every thread, unless that would leave a rank with nothing. */
    size_t for_threads = MIN(coordinator->threads, MAX(total / ranks, (size_t)1));
    return MIN(MAX(size, for_threads), left);
}

static void hand_out(Coordinator *coordinator, int rank) {
    Range range = {coordinator->workloads.first + coordinator->handed_out,
                   next_batch_size(coordinator)};
    if (!range.count) return;
    coordinator->handed_out += range.count;
    network_send_copy(coordinator->rank->network, rank, MESSAGE_BATCH, &range, sizeof range);
}

Coordinator *coordinator_create(Rank *rank, RunFolder *folder, Range workloads) {
    Coordinator *coordinator = ALLOCATE(Coordinator, 1);
    coordinator->rank = rank;
    coordinator->folder = folder;
    coordinator->workloads = workloads;
    coordinator->threads = (size_t)omp_get_max_threads();
    pthread_mutex_init(&coordinator->lock, NULL);
    int ranks = network_rank_count(rank->network);
    for (int i = 0; i < BATCHES_DEALT * ranks; i++) hand_out(coordinator, i % ranks);
    return coordinator;
}

static bool pass_on(const Rank *rank, const Report *report, Error *error) {
    const char *plan = report_section(report, SECTION_PLANS);
    Arena arena = {0};
    bool accepted = true;
    for (size_t i = 0; accepted && i < report->range.count; i++) {
        size_t length = strcspn(plan, "\n") + 1;
        const char *id = corpus_id(rank->corpus, report->range.first + i);
        accepted = rank->sink->accept(rank->sink->context, id, plan, length, error);
        plan += length;
    }
    arena_free(&arena);
    return accepted;
}

/* Returns whether the next report in corpus order was there. */
static bool merge_next(Coordinator *coordinator) {
    for (uint32_t i = 0; i < coordinator->held.count; i++) {
        Text body = coordinator->held.items[i];
        const Report *report = report_in(&body);
        if (report->range.first != coordinator->workloads.first + coordinator->merged) continue;

        const Outcome *outcomes = report_section(report, SECTION_OUTCOMES);
        for (size_t j = 0; j < report->range.count; j++)
            totals_add(&coordinator->totals, &outcomes[j]);
        const uint32_t *targets = report_section(report, SECTION_TARGETS);
        for (size_t j = 0; j < report->lengths[SECTION_TARGETS] / sizeof *targets; j++)
            map_intern(&coordinator->matched_targets, map_key(targets[j], 0, 0, 0), 0);
        fwrite(report_section(report, SECTION_MESSAGES), 1, report->lengths[SECTION_MESSAGES],
               stderr);
        coordinator->failed =
            coordinator->folder ? !run_folder_add(coordinator->folder, report, &coordinator->error)
                                : !pass_on(coordinator->rank, report, &coordinator->error);
        coordinator->merged += report->range.count;
        coordinator->held_bytes -= body.length;
        coordinator->held.items[i] = VECTOR_POP(&coordinator->held);
        text_free(&body);
        return true;
    }
    return false;
}

static bool collect_reports(Coordinator *coordinator) {
    Message message;
    bool found = false;
    while (network_receive(coordinator->rank->network, MESSAGE_REPORT, &message)) {
        VECTOR_PUSH(&coordinator->held, message.body);
        coordinator->held_bytes += message.body.length;
        found = true;
    }
    if (!found) return false;
    double start = clock_seconds();
    while (!coordinator->failed && merge_next(coordinator)) continue;
    statistics_add_time(&coordinator->rank->statistics, ACTIVITY_MERGE, start);
    return true;
}

static bool coordinate(Coordinator *coordinator) {
    Network *network = coordinator->rank->network;
    coordinator->failed =
        network_receive_copy(network, MESSAGE_FAILURE, &coordinator->error, sizeof(Error));
    bool busy = collect_reports(coordinator);
    if (coordinator->failed || coordinator->merged == coordinator->workloads.count) {
        coordinator->stopped = true;
        for (int rank = 0; rank < network_rank_count(network); rank++)
            network_send(network, rank, MESSAGE_STOP, (Text){0});
        return true;
    }
    Message request;
    while (coordinator->held_bytes < MOST_HELD_BYTES &&
           network_receive(network, MESSAGE_REQUEST, &request)) {
        hand_out(coordinator, request.source);
        text_free(&request.body);
        busy = true;
    }
    return busy;
}

/* A thread that finds another at it goes back to planning. */
static bool try_to_coordinate(Coordinator *coordinator) {
    if (pthread_mutex_trylock(&coordinator->lock) != 0) return false;
    network_poll(coordinator->rank->network);
    bool busy = !coordinator->stopped && coordinate(coordinator);
    pthread_mutex_unlock(&coordinator->lock);
    return busy;
}

static bool solve_one(Coordinator *coordinator) {
    Rank *rank = coordinator->rank;
    Message message;
    TRY(!coordinator->stopped && network_receive(rank->network, MESSAGE_MILP, &message));
    double start = clock_seconds();
    Text answer = {0};
    text_add_bytes(&answer, message.body.bytes, sizeof(MilpTicket));
    milp_solve(message.body.bytes + sizeof(MilpTicket), message.body.length - sizeof(MilpTicket),
               &answer);
    network_send(rank->network, message.source, MESSAGE_ANSWER, answer);
    text_free(&message.body);
#pragma omp atomic
    rank->statistics.milps_received++;
    statistics_add_time(&rank->statistics, ACTIVITY_SOLVE_FOR_OTHERS, start);
    return true;
}

bool coordinator_serve(Coordinator *coordinator) {
    bool busy = try_to_coordinate(coordinator);
    while (solve_one(coordinator)) {
        try_to_coordinate(coordinator);
        busy = true;
    }
    return busy;
}

/* The reader warns for a corpus of one workload, and --only leaves too few to tell. */
static void warn_of_unmatched_targets(const Coordinator *coordinator) {
    const char *path = coordinator->rank->settings->input.accuracy_path;
    if (!path || coordinator->workloads.count < 2) return;
    Text warnings = {0};
    input_warn_of_unmatched_targets(path, &coordinator->matched_targets, &warnings);
    fputs(text_string(&warnings), stderr);
    text_free(&warnings);
}

bool coordinator_close(Coordinator *coordinator, Totals *totals, Error *error) {
    bool failed = coordinator->failed;
    *totals = coordinator->totals;
    if (failed)
        *error = coordinator->error;
    else
        warn_of_unmatched_targets(coordinator);
    map_free(&coordinator->matched_targets);
    for (uint32_t i = 0; i < coordinator->held.count; i++) text_free(&coordinator->held.items[i]);
    VECTOR_FREE(&coordinator->held);
    pthread_mutex_destroy(&coordinator->lock);
    free(coordinator);
    return !failed;
}
