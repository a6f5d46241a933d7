/* Rank 0 compares the corpus with the shards that earlier runs left, and lists what is to do. */
#pragma once

#include "cluster/journal.h"
#include "cluster/task.h"

typedef struct {
    Span workloads;
    size_t reusable;   /* of them */
    Suspects suspects; /* those still to plan */

    /* The tasks, which come in corpus order. */
    size_t weight_left, next;
    uint8_t *needs; /* of each workload; NULL if all are simply to be planned */
    VECTOR(Task *) shards;
    uint32_t next_shard;
    Arena arena;
} Survey;

/* Adds a warning for each shard that cannot be read. */
Survey survey_take(const Rank *rank, Span workloads, Text *warnings);

/* Moves the next task to `tasks`. False if there is none. */
bool survey_deal(Survey *survey, TaskQueue *tasks);

void survey_free(Survey *survey);
