/* Messages between ranks: all of the project's MPI. Nothing here spins, as MPI's
 * own waits do. A message to oneself skips MPI, so a single process never starts it. */
#pragma once

#include "base/team.h"

typedef enum {
    MESSAGE_TASKS,     /* from rank 0: work; or with no body, that there is none left for now */
    MESSAGE_ANSWER,    /* from rank 0: a solved MILP */
    MESSAGE_STOP,      /* from rank 0: the run is over, for better or worse */
    MESSAGE_REQUEST,   /* to rank 0: more tasks, please */
    MESSAGE_RETURN,    /* to rank 0: tasks that were stuck behind a long workload */
    MESSAGE_MILP,      /* to rank 0 */
    MESSAGE_REPORT,    /* to rank 0: workloads that are finished and saved */
    MESSAGE_WARNING,   /* to rank 0: text for standard error */
    MESSAGE_FAILURE,   /* to rank 0: an Error that ends the run */
    MESSAGE_INTERRUPT, /* to rank 0: the number of a signal that asks the run to stop */
    MESSAGE_KIND_COUNT
} MessageKind;

typedef struct {
    int source;
    Text body; /* the receiver frees it */
} Message;

typedef struct Network Network;

/* These are collective, and for one thread. */

/* Also shares the host's cores among its ranks' threads, unless OMP_NUM_THREADS is set. */
Network *network_open(void);

/* Waits until all that its team sent has been received. */
void network_close(Network *network);

/* The same ranks, for what they do in step. Its texts never mix with the messages below. */
Team *network_team(Network *network);

/* Waits until no message is under way. Those not yet received are never read. */
void network_settle(Network *network);

/* The rest is safe on several threads at once, and returns without waiting. */

int network_rank(const Network *network);
int network_rank_count(const Network *network);

/* Takes over the body, which may have any length. Messages may arrive in any order. */
void network_send(Network *network, int rank, MessageKind kind, Text body);
void network_send_copy(Network *network, int rank, MessageKind kind, const void *bytes,
                       size_t length);

/* Moves messages along, in both directions. They only move while someone calls this. */
void network_poll(Network *network);

bool network_has(Network *network, MessageKind kind);
bool network_receive(Network *network, MessageKind kind, Message *message);

/* The same, for a message of known length. */
bool network_receive_copy(Network *network, MessageKind kind, void *bytes, size_t length);

/* For a loop that polls: sleeps for longer each time. Zero it when there was something to do. */
typedef struct {
    long microseconds;
} Backoff;

/* Sleeps for the backoff's time, or until another thread sends something. For one thread. */
void network_wait(Network *network, Backoff *backoff);
