/* Times this program, and its peers, as whole processes, and holds the figures against targets. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

typedef struct {
    const char *folder;   /* for the results; new or empty */
    StringVector sweeps;  /* none for all */
    const char *launcher; /* words, where {ranks} and {threads} stand for numbers */
    const char *rules;    /* a folder of rule files; NULL for generated ones */
    StringVector corpora; /* to compare with HiGHS, workload by workload */
    uint64_t seed;
    uint64_t cores;      /* that the launcher can use; 0 for this host's */
    uint64_t ranks;      /* the most to try; 0 for the default */
    double scale;        /* multiplies the sizes of inputs; 0 for the default */
    double seconds;      /* repeat a command for so long; negative for the default */
    double peer_seconds; /* a solver's time limit; 0 for the default */
    bool quick;
} BenchOptions;

void bench_list_sweeps(Text *text);
bool bench_has_sweep(const char *name);

/* Adds the table of targets to `report`, and tells standard error how it goes. A sweep that fails
 * clears `complete`, and the others go on. */
bool bench_run(const BenchOptions *options, Text *report, bool *complete, Error *error);
