#include "cluster/batch.h"

#include "base/clock.h"
#include "cluster/report.h"
#include "cluster/run_folder.h"
#include "cluster/summary_csv.h"
#include "store/shard.h"

#include <stdatomic.h>

typedef struct {
    Workload workload;
    PlanOptions options;
    Planning *planning; /* NULL once finished */
    Outcome outcome;
} Job;

struct Batch {
    Rank *rank;
    Range range;
    atomic_size_t milps_sent;
    size_t answers;

    /* One of each per workload. */
    Job *jobs;
    ReportPart *parts;
    ShardWorkload *stored;
};

Batch *batch_create(Rank *rank, Range range) {
    Batch *batch = ALLOCATE(Batch, 1);
    batch->rank = rank;
    batch->range = range;
    batch->jobs = ALLOCATE(Job, range.count);
    batch->parts = ALLOCATE(ReportPart, range.count);
    batch->stored = ALLOCATE(ShardWorkload, range.count);
    return batch;
}

static void release_job(Job *job) {
    if (job->planning) planning_free(job->planning);
    job->planning = NULL;
    workload_free(&job->workload);
}

/* Keeps only the text and the packed tables, so that the next workload reuses warm memory. */
static void conclude(Batch *batch, size_t position, const Error *failure) {
    const Settings *settings = batch->rank->settings;
    Job *job = &batch->jobs[position];
    Text *sections = batch->parts[position].sections;
    ShardWorkload *stored = &batch->stored[position];
    double start = clock_seconds();
    stored->id = arena_string(&stored->tables.arena, job->workload.id);
    stored->corpus_index = (int64_t)(batch->range.first + position);

    outcome_add_messages(&job->workload, stored->id, &sections[SECTION_MESSAGES]);
    if (failure) {
        job->outcome = (Outcome){.status = WORKLOAD_FAILED};
        outcome_add_message(stored->id, "failed", failure->message, &sections[SECTION_MESSAGES]);
        planning_write_failure(stored->id, failure->message, &sections[SECTION_PLANS]);
    } else {
        job->outcome = outcome_of(&job->workload, job->planning, job->options.last_stage);
        planning_write(job->planning, FORMAT_JSON_LINE, &sections[SECTION_PLANS]);
        if (settings->milp_path) planning_write_milp(job->planning, &sections[SECTION_MILP]);
        planning_visit_tables(job->planning, packed_tables_visitor(&stored->tables));
    }
    const IndexVector *targets = &job->workload.matched_targets;
    text_add_bytes(&sections[SECTION_TARGETS], (const char *)targets->items,
                   targets->count * sizeof(uint32_t));
    summary_csv_add_row(stored->id, &job->outcome, &sections[SECTION_ROWS]);
    text_add_bytes(&sections[SECTION_OUTCOMES], (const char *)&job->outcome, sizeof job->outcome);
    release_job(job);
    statistics_add_time(&batch->rank->statistics, ACTIVITY_FORMAT, start);
}

static bool read_workload(Rank *rank, size_t corpus_index, Job *job, Error *error) {
    double start = clock_seconds();
    bool ignore_guarantees = false;
    bool read =
        corpus_read(rank->corpus, corpus_index, &job->workload, &ignore_guarantees, error) &&
        input_apply_deployment(&job->workload, &rank->settings->deployment, error);
    job->options = rank->settings->plan;
    job->options.ignore_guarantees |= ignore_guarantees;
    statistics_add_time(&rank->statistics, ACTIVITY_READ, start);
    return read;
}

/* Returns whether there were any to send. */
static bool send_milps(Batch *batch, size_t position) {
    Network *network = batch->rank->network;
    const Search *search = planning_search(batch->jobs[position].planning);
    if (!search || network_rank(network) == 0 || batch->rank->settings->solve_on_owner)
        return false;
    uint32_t count = search_milp_count(search);
    for (uint32_t milp = 0; milp < count; milp++) {
        MilpTicket ticket = {batch->range.first + position, milp};
        const Text *problem = search_milp(search, milp);
        Text body = {0};
        text_add_bytes(&body, (const char *)&ticket, sizeof ticket);
        text_add_bytes(&body, problem->bytes, problem->length);
        network_send(network, 0, MESSAGE_MILP, body);
    }
    batch->milps_sent += count;
    return count > 0;
}

void batch_begin_workload(Batch *batch, size_t position) {
    Job *job = &batch->jobs[position];
    Error error;
    if (!read_workload(batch->rank, batch->range.first + position, job, &error)) {
        conclude(batch, position, &error);
        return;
    }
    job->planning = planning_begin(&job->workload, &job->options);
    if (!send_milps(batch, position)) batch_finish_workload(batch, position);
}

bool batch_accept_answer(Batch *batch, const Text *body) {
    MilpTicket ticket;
    memcpy(&ticket, body->bytes, sizeof ticket);
    size_t position = ticket.corpus_index - batch->range.first;
    if (position >= batch->range.count) return false;
    search_accept(planning_search(batch->jobs[position].planning), (uint32_t)ticket.milp,
                  body->bytes + sizeof ticket, body->length - sizeof ticket);
    batch->answers++;
    return true;
}

bool batch_awaits_answers(const Batch *batch) { return batch->answers < batch->milps_sent; }

void batch_list_unfinished(const Batch *batch, IndexVector *positions) {
    for (uint32_t position = 0; position < batch->range.count; position++)
        if (batch->jobs[position].planning) VECTOR_PUSH(positions, position);
}

void batch_finish_workload(Batch *batch, size_t position) {
    Error error;
    bool finished = planning_finish(batch->jobs[position].planning, &error);
    conclude(batch, position, finished ? NULL : &error);
}

void batch_deliver(Batch *batch) {
    Rank *rank = batch->rank;
    double start = clock_seconds();
    Hash hash = shard_hash(batch->stored, batch->range.count);
    Arena arena = {0};
    const char *path = run_folder_shard_path(&arena, rank->sink ? "" : rank->settings->out_path,
                                             batch->range.first, hash);
    Error error = {0};
    if (rank->sink || shard_write(path, batch->stored, batch->range.count, &error))
        network_send(rank->network, 0, MESSAGE_REPORT,
                     report_join(batch->range, hash, batch->parts));
    else
        network_send_copy(rank->network, 0, MESSAGE_FAILURE, &error, sizeof error);
    arena_free(&arena);

    for (size_t i = 0; i < batch->range.count; i++)
        statistics_add_workload(&rank->statistics, &batch->jobs[i].outcome);
    rank->statistics.batches++;
    rank->statistics.milps_sent += (int64_t)batch->milps_sent;
    statistics_add_time(&rank->statistics, ACTIVITY_STORE, start);
}

void batch_free(Batch *batch) {
    for (size_t i = 0; i < batch->range.count; i++) {
        release_job(&batch->jobs[i]);
        for (Section section = 0; section < SECTION_COUNT; section++)
            text_free(&batch->parts[i].sections[section]);
        packed_tables_free(&batch->stored[i].tables);
    }
    free(batch->jobs);
    free(batch->parts);
    free(batch->stored);
    free(batch);
}
