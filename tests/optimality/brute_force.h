/* The cheapest plan, found by listing plans. It reads the memo, the physical alternatives and the
 * prices, and nothing of the model or the search, so that it can be their oracle. */
#pragma once

#include "pipeline/planning.h"

/* A place where a group may run. */
typedef struct {
    Place place;
    Alternative alternative;
    int64_t period_ms;     /* where it is kept */
    uint32_t first, count; /* its executions */
} Slot;

typedef struct {
    uint32_t execution;
    uint32_t guarantee; /* that the reader claims for this sketch; else NO_INDEX */
    int64_t need_ms;    /* how long the execution must keep its results for this reader */
} Read;

/* A candidate in a slot, with everything below it decided. */
typedef struct {
    CandidateId candidate;
    Read reads[MAX_INPUTS];
    double cost;
    RetentionPrice price; /* of keeping its results */
    bool is_kept;
    double run_seconds, compaction_seconds; /* that a query which reads it waits for */
    int64_t raw_need_ms;
    uint32_t readers; /* in the plan being priced */
    int64_t kept_ms;  /* likewise */
} Execution;

/* Takes back one reader, or else one rise in retention. */
typedef struct {
    int64_t *kept_ms, before_ms;
    uint32_t *readers;
} Undo;

typedef VECTOR(Slot) Slots;
typedef VECTOR(Read) Reads;

typedef struct {
    const Memo *memo;
    const PhysicalTable *physical;
    const Costs *costs;
    Contexts contexts;
    Slots *slots; /* per group */
    VECTOR(Execution) executions;
    int64_t *raw_kept_ms; /* per source, in the plan being priced */
    VECTOR(Undo) trail;
    double ceiling; /* plans that cost more are of no interest */
    int64_t steps_left;
} BruteForce;

typedef struct {
    bool finished; /* false if there were too many plans */
    double cost;   /* infinite if no plan is as cheap as the ceiling */
    uint32_t feasible_queries;
} BruteForceOutcome;

BruteForceOutcome brute_force(const Planning *planning, double ceiling);

/* To confirm that a query has no plan, dear ones must be listed too. */
static inline double brute_force_ceiling(const PlanningSummary *summary) {
    return summary->planned_queries < summary->queries ? INFINITY : summary->cost * 1.001;
}

/* ---- Its parts ---- */

void list_slots(BruteForce *all);

/* Whether the slot's results can be read at that place, and for how long they must then be kept. */
bool slot_serves(const BruteForce *all, GroupId group, const Slot *slot, Place wanted,
                 Alternative reader, int64_t *need_ms);

/* Whether the query is within its latency limit, if it takes its output from this execution. */
bool is_fast_enough(const BruteForce *all, uint32_t execution, uint32_t query);

/* Sums errors and failure probabilities over every path from the query down to a sketch. */
bool paths_meet_target(const BruteForce *all, uint32_t execution, uint32_t query);
