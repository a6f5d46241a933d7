/* One workload, planned for a test to look into. */
#pragma once

#include "pipeline/planning.h"
#include "tests/optimality/generate.h"
#include "tests/support/test.h"

typedef struct {
    Text json, limits; /* for messages */
    Workload workload;
    Planning *planning;
} Trial;

/* Each fails the test and returns NULL if the workload is refused or its plan is not valid. */
Trial *trial_of_json(const char *json, const PlanOptions *options);
Trial *trial_of_seed(uint64_t seed, WorkloadKind kind, uint32_t disabled_reductions);

/* Plans the trial's workload again with these limits, one for each query and infinite for none. */
Trial *trial_with_limits(const Trial *trial, const double *limits_ms, const PlanOptions *options);
void trial_free(Trial *trial);

/* With sketches of every size, as the oracles see it. */
uint32_t trial_way_count(const Trial *trial);

/* The usual count, times SKETCHPLAN_TEST_EFFORT where that is set. */
uint32_t seed_count(uint32_t usual);

/* One repeating entry, every minute on the minute. `accuracy` holds the keys of its target. */
const char *entry_json(const char *query, const char *accuracy);

/* A workload of those entries, over non-negative sources that are being ingested. */
const char *workload_json(const char *entries, const char *capabilities);
