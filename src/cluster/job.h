/* One workload on its owner, from reading it to its record. All that a run knows of the planner. */
#pragma once

#include "cluster/rank.h"
#include "store/shard.h"

typedef struct Job Job;

/* Reads the workload, and plans it up to its MILPs. */
Job *job_begin(Rank *rank, size_t corpus_index);

/* The search whose MILPs another rank may solve, or NULL. */
Search *job_search(Job *job);

/* Solves what is left, and frees the job. */
ShardWorkload job_finish(Job *job);

void job_free(Job *job);

/* Stands in for a workload whose process died. It is never reused. */
ShardWorkload job_record_death(const Rank *rank, size_t corpus_index, const char *reason);
