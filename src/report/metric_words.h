/* Words for an error that is of the wrong kind. They follow the family's name. */
#pragma once

#include "memo/memo.h"

/* The input of an operator that lets no error of some metric through. */
typedef struct {
    CandidateId candidate;
    uint32_t input;
} Barrier;

/* "bounds rank error, and a division needs relative error" */
void describe_barrier(const Memo *memo, Metric metric, Barrier barrier, Text *text);

/* "bounds rank error, and the target is in relative error (accuracy_metric)" */
void describe_other_metric(Metric metric, const Target *target, Text *text);
