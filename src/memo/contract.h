/* Error contracts: how far an operator's output can be off when its inputs are. */
#pragma once

#include "memo/memo.h"

/* In one metric: the output's error is at most the sum, or the largest, of factor times error. */
typedef struct {
    bool carries[MAX_INPUTS]; /* otherwise that input must be exact */
    double factor[MAX_INPUTS];
    double largest_error[MAX_INPUTS]; /* the bound holds up to this error in that input */
    bool takes_largest;
    bool reduces; /* one output value depends on many of the input's */
} Contract;

/* For inputs with these errors, on which the factors of products and quotients may depend. */
Contract contract_at(const Memo *memo, CandidateId candidate, Metric metric,
                     const double errors[MAX_INPUTS]);

/* With the least factors that any errors give. */
static inline Contract contract_of(const Memo *memo, CandidateId candidate, Metric metric) {
    return contract_at(memo, candidate, metric, (const double[MAX_INPUTS]){0});
}

/* Whether the factor of this input is the same for all errors. */
static inline bool contract_is_linear(const Memo *memo, CandidateId candidate, Metric metric,
                                      uint32_t input) {
    double errors[MAX_INPUTS] = {0};
    errors[input] = 0.5;
    return contract_at(memo, candidate, metric, errors).factor[input] ==
           contract_of(memo, candidate, metric).factor[input];
}

/* The accuracy that an execution achieves. Zeroed, it is exact and rests on no sketch. */
typedef struct {
    double error;
    double failure_per_value; /* that any one value is off by more */
    double failure_in_all;    /* that some value is */
    Metric metric;
} Accuracy;

/* What a sketch readout achieves, from the guarantee of each estimate that it makes. */
Accuracy accuracy_of_readout(const Memo *memo, CandidateId readout, Guarantee guarantee);

/* What any other candidate achieves from its inputs. False if nothing can be promised. */
bool accuracy_through(const Memo *memo, CandidateId candidate, const Accuracy *inputs,
                      Accuracy *output);

/* The failure probability over the target's scope, for a query whose result is `root`. */
double accuracy_failure(const Memo *memo, Accuracy accuracy, const Target *target, GroupId root);
bool accuracy_meets(const Memo *memo, Accuracy accuracy, const Target *target, GroupId root);

/* The stated norm that turns a readout's stream error into an absolute one; NaN if there is none.
 */
double stream_norm(const Memo *memo, GroupId state, const Answer *answer);
