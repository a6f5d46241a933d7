/* The threads that do a rank's tasks. The thread that calls these functions plans nothing itself,
 * so that however long a workload takes, the rank answers messages and signals. */
#pragma once

#include "cluster/rank.h"

typedef struct Crew Crew;

/* What rank 0 tells every rank at the start. */
typedef struct {
    bool has_suspects;
    bool has_few_workloads; /* no more to plan than ranks, so each gets all of a rank's threads */
} Briefing;

/* The rank must have no other threads at work. Call crew_stop even on failure. */
bool crew_start(Rank *rank, Briefing briefing, Crew **crew, Error *error);

/* Passes on what has arrived, and returns whether anything had. */
bool crew_attend(Crew *crew);

/* Saves what is finished, and sends nothing from then on. A workload cannot be stopped halfway, so
 * unless `patient` it may return false: threads are still at work, nothing that they use may be
 * freed, and the process must end with _exit. */
bool crew_stop(Crew *crew, bool patient);
