/* Small inputs for the executor's tests. Strings last until the running test ends. */
#pragma once

#include "replay/data.h"
#include "replay/verify.h"
#include "tests/support/test.h"

/* Samples in the format of --samples, and queries to evaluate directly on them. */
typedef struct {
    Workload workload;
    Replay replay;
    Program queries;
    Dataset data;
} Example;

void example_open(Example *example, const char *samples, const char *const *queries, size_t count);
void example_close(Example *example);

/* A line `labels value` for each series, sorted; or "error: ...". */
const char *example_answer(Example *example, uint32_t query, int64_t time_ms);

/* The three above, for one query. */
const char *answer_of(const char *samples, const char *query, double seconds);

/* Plans a workload and verifies it. The caller frees both. False if it cannot be read. */
bool verify_workload_text(const char *json, PlanOptions plan, uint64_t seed, Workload *workload,
                          Verification *verification);
