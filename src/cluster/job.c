#include "cluster/job.h"

#include "base/clock.h"
#include "cluster/run_key.h"
#include "cluster/summary_csv.h"
#include "pipeline/split/split.h"
#include "pipeline/stored.h"
#include "store/part_tables.h"

struct Job {
    Rank *rank;
    ShardWorkload result;
    Hash keys[KEY_LEVEL_COUNT];
    bool is_reusable;
    Workload workload;
    PlanOptions options;
    Planning *planning; /* NULL if the workload cannot be read, or is split */
    Split *split;
    Team alone;
    VECTOR(PackedTables) part_tables;
    Error error;
    double parse_seconds; /* for storing the queries, before the planning began */
};

static ShardWorkload begin_record(const Rank *rank, size_t corpus_index) {
    ShardWorkload result = {.corpus_index = (int64_t)corpus_index};
    result.id = arena_string(&result.tables.arena, corpus_id(rank->corpus, corpus_index));
    return result;
}

static double store_workload(const Rank *rank, Workload *workload, const Error *failure,
                             bool ignores_guarantees, ShardWorkload *result) {
    Circumstances circumstances = {failure, ignores_guarantees, &rank->settings->deployment,
                                   &rank->settings->plan};
    return stored_workload_visit(workload, circumstances, packed_tables_visitor(&result->tables));
}

/* The keys are taken before and after, so that a file edited meanwhile leaves no plan under the
 * key of contents that it was not made from. */
static bool read_workload(Job *job, size_t index) {
    const Rank *rank = job->rank;
    bool has_keys = rank->shards_path && run_workload_keys(rank, index, false, job->keys);
    bool ignore_guarantees = false;
    bool read = corpus_read(rank->corpus, index, &job->workload, &ignore_guarantees, &job->error);
    Hash after[KEY_LEVEL_COUNT];
    job->is_reusable = has_keys && run_workload_keys(rank, index, true, after) &&
                       hash_equal(after[KEY_PLACE], job->keys[KEY_PLACE]);
    if (rank->shards_path)
        job->parse_seconds = store_workload(rank, &job->workload, read ? NULL : &job->error,
                                            ignore_guarantees, &job->result);
    job->options = rank->settings->plan;
    job->options.ignore_guarantees |= ignore_guarantees;
    return read && input_apply_deployment(&job->workload, &rank->settings->deployment, &job->error);
}

static void keep_tables(void *context, uint32_t part, uint32_t count, const Planning *planning) {
    Job *job = context;
#pragma omp critical(job_part_tables)
    while (job->part_tables.count < count) VECTOR_PUSH(&job->part_tables, (PackedTables){0});
    planning_visit_tables(planning, packed_tables_visitor(&job->part_tables.items[part]));
}

static void begin_planning(Job *job) {
    if (job->rank->settings->milp_path ||
        !split_applies(&job->workload, &job->options, FORMAT_JSON_LINE)) {
        job->planning = planning_begin(&job->workload, &job->options);
        return;
    }
    SplitOptions how = {FORMAT_JSON_LINE, .visit = job->rank->shards_path ? keep_tables : NULL,
                        .context = job};
    job->split = split_plan(&job->workload, &job->options, how, &job->alone, &job->error);
}

Job *job_begin(Rank *rank, size_t corpus_index) {
    double start = clock_seconds();
    Job *job = ALLOCATE(Job, 1);
    job->rank = rank;
    job->result = begin_record(rank, corpus_index);
    bool read = read_workload(job, corpus_index);
    statistics_add_time(&rank->statistics, ACTIVITY_READ, start + job->parse_seconds);
    if (read) begin_planning(job);
    return job;
}

Search *job_search(Job *job) { return job->planning ? planning_search(job->planning) : NULL; }

void job_free(Job *job) {
    if (job->planning) planning_free(job->planning);
    if (job->split) split_free(job->split);
    for (uint32_t i = 0; i < job->part_tables.count; i++)
        packed_tables_free(&job->part_tables.items[i]);
    VECTOR_FREE(&job->part_tables);
    VECTOR_FREE(&job->alone.phases);
    workload_free(&job->workload);
    shard_workload_free(&job->result);
    free(job);
}

static void record_outcome(ShardWorkload *result, Outcome outcome) {
    summary_csv_add_row(result->id, &outcome, &result->record[RECORD_ROW]);
    text_add_bytes(&result->record[RECORD_OUTCOME], (const char *)&outcome, sizeof outcome);
}

static void record_failure(ShardWorkload *result, const char *reason, bool is_fatal) {
    outcome_add_message(result->id, "failed", reason, &result->record[RECORD_MESSAGES]);
    planning_write_failure(result->id, reason, &result->record[RECORD_PLAN]);
    record_outcome(result, (Outcome){.status = WORKLOAD_FAILED, .is_fatal = is_fatal});
}

static void record_whole(const Job *job, ShardWorkload *result) {
    planning_write(job->planning, FORMAT_JSON_LINE, &result->record[RECORD_PLAN]);
    if (job->rank->settings->milp_path)
        planning_write_milp(job->planning, &result->record[RECORD_MILP]);
    if (!job->rank->shards_path) return;
    uint32_t first = result->tables.columns.count;
    planning_visit_tables(job->planning, packed_tables_visitor(&result->tables));
    part_tables_add_none(&result->tables, first);
}

static void record_plan(Job *job, ShardWorkload *result) {
    Outcome outcome = outcome_of(
        &job->workload, job->split ? split_summary(job->split) : planning_summary(job->planning),
        job->options.last_stage);
    outcome.summary.seconds[STAGE_PARSE] += job->parse_seconds;
    record_outcome(result, outcome);
    if (job->planning) record_whole(job, result);
    if (job->split) split_write(job->split, &result->record[RECORD_PLAN]);
    if (job->part_tables.count)
        part_tables_join(&result->tables, job->part_tables.items, job->part_tables.count);
}

/* Keeps only the text and the packed tables, so that the next workload reuses warm memory. */
ShardWorkload job_finish(Job *job) {
    bool planned = job->split || (job->planning && planning_finish(job->planning, &job->error));
    double start = clock_seconds();
    Rank *rank = job->rank;
    ShardWorkload result = job->result;
    job->result = (ShardWorkload){0};
    outcome_add_messages(&job->workload, result.id, &result.record[RECORD_MESSAGES]);
    KeyLevel level = !planned                                ? KEY_PLACE
                     : result.record[RECORD_MESSAGES].length ? KEY_PATHS
                                                             : KEY_CONTENT;
    if (job->is_reusable) result.key = job->keys[level];
    if (planned)
        record_plan(job, &result);
    else
        record_failure(&result, job->error.message, false);
    const IndexVector *targets = &job->workload.matched_targets;
    text_add_bytes(&result.record[RECORD_TARGETS], (const char *)targets->items,
                   targets->count * sizeof *targets->items);
    job_free(job);
    statistics_add_time(&rank->statistics, ACTIVITY_FORMAT, start);
    return result;
}

ShardWorkload job_record_death(const Rank *rank, size_t corpus_index, const char *reason) {
    ShardWorkload result = begin_record(rank, corpus_index);
    Error failure;
    fail(&failure, "%s", reason);
    store_workload(rank, &(Workload){.id = result.id}, &failure, false, &result);
    record_failure(&result, reason, true);
    return result;
}
