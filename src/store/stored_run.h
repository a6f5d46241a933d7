/* A finished run, read back from its folder. */
#pragma once

#include "input/input.h"
#include "pipeline/pipeline.h"
#include "store/run_marks.h"

/* As corpus_open, but a run folder is a corpus too: of its workloads as they were read. */
Corpus *corpus_open_or_reopen(const char *path, const InputOptions *options, Error *error);

/* For seeing inside the run's own plans. One thread at a time. */
typedef struct StoredRun StoredRun;

StoredRun *stored_run_open(const char *folder, Error *error);
void stored_run_close(StoredRun *run);

/* What was read from outside the folder so far, which only a run of format 1 needs. */
Names stored_run_other_inputs(const StoredRun *run);

/* Workloads are numbered like the lines of plans.jsonl. */
size_t stored_run_count(const StoredRun *run);
const char *stored_run_id(const StoredRun *run, size_t index);
bool stored_run_find(const StoredRun *run, const char *id, size_t *index, Error *error);

/* If not, reading goes to the corpus, which may have changed since. */
bool stored_run_holds_queries(const StoredRun *run, size_t index);

/* Fills a zeroed workload, with the run's deployment applied, and gives the run's options, but for
 * Stage 3. The caller always frees the workload, before it closes the run. */
bool stored_run_read(StoredRun *run, size_t index, Workload *workload, PlanOptions *options,
                     Error *error);
