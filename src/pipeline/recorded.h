/* Recorded series: the metrics that recording rules write, and other queries read. */
#pragma once

#include "memo/memo.h"

typedef struct {
    Map metric_by_name;
    IndexVector first_writer; /* per metric; queries, linked by next_writer */
    VECTOR(bool) met;         /* per metric: its writers have been asked for */
    uint32_t *next_writer;
} Recorded;

Recorded recorded_find(const Workload *workload);
void recorded_free(Recorded *recorded);

/* Pushes the rules that write the first metric in `tree` that has not been met yet. One at a time,
 * so that a metric that is met but not written lies on a cycle. False if there is none. */
bool recorded_push_writers(Recorded *recorded, const Ir *ir, const Node *tree,
                           IndexVector *pending);

/* Tells the memo of the writers of what `tree` reads, where all of them are in the memo by now.
 * They are not where a rule reads its own metric, which then comes from some other server. */
void recorded_declare(const Recorded *recorded, Memo *memo, const Node *tree);
