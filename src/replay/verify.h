/* Runs a plan on data, and compares each query's answers with those of the query as written. */
#pragma once

#include "base/progress.h"
#include "input/value.h"
#include "pipeline/pipeline.h"
#include "replay/work.h"

typedef struct {
    uint64_t seed;
    const char *samples_path; /* the user's own data; NULL to generate some */
    bool measures_work;
    bool only_measures; /* no answer is compared */
    Progress *progress; /* in queries; may be NULL */
} VerifyOptions;

typedef enum {
    VERDICT_VERIFIED,
    VERDICT_FAILED,
    VERDICT_NOT_VERIFIED,
    VERDICT_NOT_EXERCISED, /* the query and its plan both ran, and neither ever gave a value */
    VERDICT_SKIPPED,
    VERDICT_COUNT
} Verdict;

typedef struct {
    Verdict verdict;
    const char *reason; /* for all but the first */
    Output promise;
    uint32_t rounds;
    uint64_t evaluations, values; /* that were compared */
    uint64_t undecided;           /* evaluations whose answer hangs on rounding or on a tie */
    double worst_error;           /* in the promised metric; relative where there is none */
    double failure_rate;          /* over the target's scope */
} QueryVerdict;

typedef struct {
    Replay replay;
    Program queries, plan;
    QueryVerdict *verdicts; /* for each query of the workload */
    uint32_t counts[VERDICT_COUNT];
    StepWork *direct_work, *plan_work; /* for each step; NULL unless measured */
} Verification;

/* The workload must outlive the verification, which the caller frees even on failure. Fails if
 * `plan` is no plan, or if the samples cannot be read. */
bool verify(const Workload *workload, const Value *plan, const VerifyOptions *options,
            Verification *verification, Error *error);

/* Plans the workload, and reads back the JSON that `plan` would write. */
bool plan_as_document(Workload *workload, const PlanOptions *options, Arena *arena,
                      const Value **plan, Error *error);

void verification_free(Verification *verification);

/* That of its worst query. */
static inline Verdict verification_verdict(const Verification *verification) {
    return verification->counts[VERDICT_FAILED]          ? VERDICT_FAILED
           : verification->counts[VERDICT_NOT_VERIFIED]  ? VERDICT_NOT_VERIFIED
           : verification->counts[VERDICT_NOT_EXERCISED] ? VERDICT_NOT_EXERCISED
                                                         : VERDICT_VERIFIED;
}

static inline bool verdict_passes(Verdict verdict) {
    return verdict != VERDICT_FAILED && verdict != VERDICT_NOT_VERIFIED;
}
