/* Where time and memory went: the document of --stats and stats.json. */
#pragma once

#include "cluster/outcome.h"
#include "cluster/settings.h"

/* What a rank does besides the planner's stages. */
typedef enum {
    ACTIVITY_READ,
    ACTIVITY_FORMAT,
    ACTIVITY_STORE,
    ACTIVITY_SYNC,
    ACTIVITY_REUSE,
    ACTIVITY_SOLVE_FOR_OTHERS,
    ACTIVITY_MERGE,
    ACTIVITY_WAIT,
    ACTIVITY_COUNT
} Activity;

/* Seconds are summed over the rank's threads. */
typedef struct {
    double stage_seconds[STAGE_COUNT], activity_seconds[ACTIVITY_COUNT], processor_seconds;
    int64_t threads, peak_memory_bytes;
    int64_t workloads, batches, milps_sent, milps_received;
} RankStatistics;

/* Adds the time since `start`. Safe on several threads at once. */
void statistics_add_time(RankStatistics *rank, Activity activity, double start);

void statistics_add_workload(RankStatistics *rank, const Outcome *outcome);

typedef struct {
    Totals totals;
    RankStatistics *ranks;
    int rank_count;
    double wall_seconds;
    Phase *phases; /* of one workload on all ranks: phase_count for each rank in turn */
    uint32_t phase_count;
} Statistics;

void statistics_write(const Statistics *statistics, const Settings *settings, Text *text);

/* Collective. Notes the threads, processor time and peak memory of this process in `own`, and gives
 * rank 0 every rank's figures and phases. The totals and the wall time are left to the caller. */
Statistics statistics_collect(Team *team, RankStatistics *own);
void statistics_free(Statistics *statistics);
