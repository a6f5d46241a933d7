/* Other programs that do part of the same job. */
#pragma once

#include "bench/session.h"

typedef struct {
    const char *name, *program, *limit_option;
    const char *proof;         /* what it prints once it has the optimum */
    const char *objectives[2]; /* what the last objective follows, for a MILP and for an LP */
} MilpPeer;

extern const MilpPeer highs_peer, glpsol_peer;

/* A file from --write-milp, and what this program's plan for it costs. */
typedef struct {
    const char *path;
    double cost, gap;
} Model;

/* The time that the peer takes over an empty model. */
bool peer_start_up(Session *session, const MilpPeer *peer, double *seconds);

/* Solves the model once, and adds to `total` the time less `start_up`. Fails if the peer's answer
 * contradicts the cost or its bound. */
bool peer_solve(Session *session, const MilpPeer *peer, Model model, double start_up,
                Measurement *total);

/* Ready for peer_solve. */
Measurement peer_measurement(void);

/* Adds the paths of the YAML files below a folder. */
bool list_rule_files(Session *session, const char *folder, StringVector *paths);

/* Leaves `measurement` NULL if promtool is not installed. */
bool promtool_check(Session *session, const char *folder, uint64_t size, Measurement **measurement);
