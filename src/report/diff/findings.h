/* What changed between two plans of a workload, in sentences. */
#pragma once

#include "report/diff/pairing.h"

typedef enum {
    FINDING_FAILING,
    FINDING_RECOVERED,
    FINDING_QUERY_ADDED,
    FINDING_QUERY_REMOVED,
    FINDING_ROUTE,    /* a query rests on other steps */
    FINDING_STEP,     /* a step's size, window, timing, ... */
    FINDING_QUERY,    /* its text, target, guarantee, ... */
    FINDING_PLAN,     /* its status, assumptions, ... */
    FINDING_ESTIMATE, /* the same steps at another price */
    FINDING_KIND_COUNT
} FindingKind;

typedef struct {
    FindingKind kind;
    const char *words;
    const char **subjects; /* ids of queries; for steps and estimates, sources */
    uint32_t subject_count;
    double cost_change; /* each node's change is in exactly one finding */
} Finding;

typedef struct {
    Finding *items;
    uint32_t count;
} Findings;

/* Failures first and estimates last, and else by the size of the change in cost. There is none only
 * if the plans are the same, or if `ignores_estimates` and only costs, bounds and latencies differ.
 */
Findings find_changes(const ReadPlan plans[SIDE_COUNT], bool ignores_estimates, Arena *arena);

/* What is amiss in a plan that has no earlier one: its queries without a plan, and unread inputs.
 */
Findings find_failures(const ReadPlan *plan, Arena *arena);

/* "query p99 added", "latency: DDSketch alpha 0.02 became 0.01". */
void describe_finding(const Finding *finding, uint32_t most_subjects, Text *text);

static inline bool finding_is_about_sources(const Finding *finding) {
    return finding->kind == FINDING_STEP || finding->kind == FINDING_ESTIMATE;
}
