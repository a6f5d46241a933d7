/* Random workloads, with limits between the latency of the cheapest plan and the least there is. */
#include "base/random.h"
#include "select/search/reductions.h"
#include "tests/optimality/brute_force.h"
#include "tests/optimality/glpsol.h"
#include "tests/optimality/trial.h"

enum { MOST_QUERIES = 8 };
enum { MOST_EXACT_WAYS = 600 }; /* beyond which closing the last of the gap can take seconds */

typedef struct {
    uint32_t compared, proven, dearer, refusing, by_glpk;
} Tally;

/* As the reasons give it when every limit is 0. */
static void find_least_latencies(const Trial *unlimited, double *least_ms) {
    Trial *trial =
        trial_with_limits(unlimited, (double[MOST_QUERIES]){0}, &unlimited->planning->options);
    if (!trial) return;
    for (uint32_t i = 0; i < trial->workload.queries.count; i++) {
        const char *reason = trial->workload.queries.items[i].reason;
        const char *figure = reason ? strstr(reason, "fastest plan takes ") : NULL;
        least_ms[i] = figure ? strtod(figure + strlen("fastest plan takes "), NULL) : 0;
    }
    trial_free(trial);
}

/* Just those that are set below the least latency must cost a query its plan. */
static Trial *add_limits(const Trial *unlimited, uint32_t seed, const PlanOptions *options) {
    Random random = {seed};
    double least_ms[MOST_QUERIES] = {0}, limits_ms[MOST_QUERIES] = {0};
    find_least_latencies(unlimited, least_ms);
    uint32_t count = unlimited->workload.queries.count;
    for (uint32_t i = 0; i < count; i++) {
        double least = least_ms[i],
               most = fmax(unlimited->planning->plan.latency_ms.items[i], least);
        /* None is so near a plan's latency that a solver's tolerance would decide. */
        double choices[] = {INFINITY,
                            0.99 * least,
                            1.001 * least,
                            1.001 * least,
                            1.001 * sqrt(least * most),
                            0.501 * (least + most),
                            1.001 * most,
                            fmax(0.999 * most, 1.001 * least)};
        limits_ms[i] = choices[random_below(&random, COUNT_OF(choices))];
    }
    Trial *trial = trial_with_limits(unlimited, limits_ms, options);
    for (uint32_t i = 0; trial && i < count; i++)
        EXPECT_THAT((trial->workload.queries.items[i].status == QUERY_PLANNED) ==
                        (unlimited->workload.queries.items[i].status == QUERY_PLANNED &&
                         limits_ms[i] >= least_ms[i]),
                    "seed %u, query %u", seed, i);
    return trial;
}

static void expect_bounds(const Trial *trial, const Trial *unlimited, double optimum,
                          double tolerance, Tally *tally) {
    PlanningSummary with = planning_summary(trial->planning),
                    without = planning_summary(unlimited->planning);
    EXPECT_THAT(with.lower_bound <= optimum * (1 + tolerance) &&
                    (!with.optimal || with.cost <= optimum * (1 + tolerance)) &&
                    optimum <= with.cost * (1 + tolerance),
                "cost %.12g, bound %.12g, oracle %.12g, limits%s\n%s", with.cost, with.lower_bound,
                optimum, text_string(&trial->limits), text_string(&trial->json));
    tally->compared++;
    tally->proven += with.optimal;
    tally->dearer += with.cost > without.cost * 1.000001;
    tally->refusing += with.planned_queries < without.planned_queries;
    tally->by_glpk += with.milps > without.milps;
}

static void expect_binding_limits(const Tally *tally) {
    printf("%u plans: %u proven, %u dearer, %u refusing, %u by GLPK ", tally->compared,
           tally->proven, tally->dearer, tally->refusing, tally->by_glpk);
    EXPECT(tally->proven > 0.99 * tally->compared);
    EXPECT(tally->dearer > 0.1 * tally->compared);
    EXPECT(tally->refusing > 0.05 * tally->compared);
    EXPECT(tally->by_glpk > 0);
}

TEST(limited_workloads_cost_what_brute_force_finds) {
    Tally tally = {0};
    uint32_t count = seed_count(600);
    for (uint32_t seed = 0; seed < count; seed++) {
        Trial *unlimited = trial_of_seed(seed, WORKLOAD_TINY, 0);
        if (!unlimited) continue;
        Trial *trial = trial_way_count(unlimited) <= MOST_EXACT_WAYS
                           ? add_limits(unlimited, seed, &unlimited->planning->options)
                           : NULL;
        if (trial) {
            PlanningSummary summary = planning_summary(trial->planning);
            BruteForceOutcome outcome = brute_force(trial->planning, brute_force_ceiling(&summary));
            if (outcome.finished) {
                EXPECT_THAT(outcome.feasible_queries == summary.planned_queries, "seed %u", seed);
                expect_bounds(trial, unlimited, outcome.cost, 1e-9, &tally);
            }
            trial_free(trial);
        }
        trial_free(unlimited);
    }
    EXPECT(tally.compared > 0.75 * count);
    expect_binding_limits(&tally);
}

TEST(limited_workloads_cost_what_glpsol_finds) {
    enum { MOST_WAYS = 110 };
    Tally tally = {0};
    uint32_t count = seed_count(400);
    for (uint32_t seed = 0; seed < count; seed++) {
        WorkloadKind kind = seed % 2 ? WORKLOAD_MEDIUM : WORKLOAD_TINY;
        Trial *unlimited = trial_of_seed(seed, kind, 0);
        /* Without its reductions, the search is slow on a large one. */
        if (unlimited && seed % 3 == 0 && trial_way_count(unlimited) <= MOST_WAYS) {
            trial_free(unlimited);
            unlimited = trial_of_seed(seed, kind, seed * 2654435761U >> 8 & ALL_REDUCTIONS);
        }
        if (!unlimited) continue;
        Trial *trial = trial_way_count(unlimited) <= MOST_WAYS
                           ? add_limits(unlimited, seed, &unlimited->planning->options)
                           : NULL;
        if (trial) {
            expect_bounds(trial, unlimited, glpsol_optimum(trial->planning), 1e-6, &tally);
            trial_free(trial);
        }
        trial_free(unlimited);
    }
    EXPECT(tally.compared > 0.5 * count);
    expect_binding_limits(&tally);
}

/* A deadline that has passed before the search starts keeps GLPK out of it. */
TEST(limits_are_met_when_the_search_is_stopped) {
    uint32_t unproven = 0;
    for (uint32_t seed = 0; seed < seed_count(60); seed++) {
        Trial *unlimited = trial_of_seed(seed, WORKLOAD_MEDIUM, 0);
        if (!unlimited) continue;
        PlanOptions options = unlimited->planning->options;
        options.search.gap = plan_options_default().search.gap;
        Trial *patient = add_limits(unlimited, seed, &options);
        options.search.time_limit_seconds = 1e-300;
        Trial *stopped = add_limits(unlimited, seed, &options);
        if (patient && stopped) {
            const Plan *best = &patient->planning->plan, *plan = &stopped->planning->plan;
            EXPECT_THAT(within_limit(plan->lower_bound, best->cost), "seed %u", seed);
            unproven += !plan->optimal;
        }
        if (patient) trial_free(patient);
        if (stopped) trial_free(stopped);
        trial_free(unlimited);
    }
    EXPECT(unproven > 0);
}

TEST(extreme_workloads_meet_their_limits) {
    uint32_t dearer = 0;
    for (uint32_t seed = 0; seed < seed_count(150); seed++) {
        Trial *unlimited = trial_of_seed(seed, WORKLOAD_EXTREME, 0);
        if (!unlimited) continue;
        PlanOptions options = unlimited->planning->options;
        if (trial_way_count(unlimited) > MOST_EXACT_WAYS) options.search.gap = 0.01;
        Trial *trial = add_limits(unlimited, seed, &options);
        if (trial) {
            dearer += trial->planning->plan.cost > unlimited->planning->plan.cost;
            trial_free(trial);
        }
        trial_free(unlimited);
    }
    EXPECT(dearer > 0);
}
