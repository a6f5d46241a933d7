/* What ranks do in step, be it to plan one workload or to start and end a run. Every rank makes the
 * same calls in the same order. Task i of a list belongs to rank i % rank_count. */
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "base/vector.h"

#include <stdbool.h>

/* The work between two exchanges. A run takes as long as each phase's slowest rank. */
typedef struct {
    const char *name;
    double processor_seconds;
} Phase;

/* Zeroed, it is this process alone. */
typedef struct {
    int rank, other_ranks;
    /* Between two ranks, texts arrive in the order sent. `send` takes the text over and does not
     * wait; `receive` does, and reuses the text's memory. */
    void (*send)(void *link, int rank, Text text);
    void (*receive)(void *link, int rank, Text *text);
    void (*broadcast)(void *link, int from_rank, Text *text);
    int (*least)(void *link, int value); /* of every rank's */
    void *link;
    VECTOR(Phase) phases;
    double phases_end; /* the processor time at which the last one did */
} Team;

static inline int team_size(const Team *team) { return team->other_ranks + 1; }

static inline int team_owner(const Team *team, uint32_t task) {
    return (int)(task % (uint32_t)team_size(team));
}

typedef void TeamTask(void *context, uint32_t task, Text *result);

/* Runs this rank's tasks on its threads. */
void team_run(const Team *team, uint32_t count, TeamTask *task, void *context, Text *results);

/* Gives every rank the owner's text of each task. */
void team_share(const Team *team, Text *texts, uint32_t count);

/* Gives rank 0 the owner's text of each task, and takes it from the owner. */
void team_collect(const Team *team, Text *texts, uint32_t count);

/* The reverse. */
void team_hand_back(const Team *team, Text *texts, uint32_t count);

/* Gives every rank the `size` bytes that one has. */
void team_copy(const Team *team, int from_rank, void *bytes, size_t size);

/* True if `succeeded` is on every rank. If not, all get the error of the first that failed. */
bool team_succeeds(const Team *team, bool succeeded, Error *error);

/* Whether every rank has the same value. */
bool team_agrees(const Team *team, Hash value);

void team_end_phase(Team *team, const char *name);

/* Frees each text and the list. */
void texts_free(Text *texts, uint32_t count);
