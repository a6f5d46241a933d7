#include "replay/judge.h"

#include "replay/answers.h"
#include "replay/memory.h"

#include <math.h>

enum { JIGGLES = 24, RANK_HALVINGS = 12 };

Judge judge_open(Replay *replay, const Program *queries, const Program *plan, const Target *target,
                 const Dataset *data, uint64_t seed) {
    return (Judge){machine_open(replay, queries, data, seed),
                   machine_open(replay, plan, data, seed),
                   machine_open(replay, plan, data, seed),
                   queries->outputs.items[0].step,
                   &plan->outputs.items[0],
                   target};
}

void judge_close(Judge *judge) {
    machine_close(&judge->direct);
    machine_close(&judge->real);
    machine_close(&judge->ideal);
}

void judge_set_clock(Judge *judge, Clock clock) {
    machine_set_clock(&judge->direct, clock);
    machine_set_clock(&judge->real, clock);
    machine_set_clock(&judge->ideal, clock);
}

static Result ideal_result(Judge *judge, int64_t time_ms, ReadoutKind kind, double rank_error) {
    judge->ideal.memory->readout = (Readout){kind, rank_error, &judge->real};
    return result_at(&judge->ideal, judge->promise->step, time_ms);
}

/* ---- Exact agreement ---- */

static double distance(CellPair pair) {
    double apart = pair.left && pair.right ? fabs(pair.left->value - pair.right->value) : INFINITY;
    return isnan(apart) ? INFINITY : apart;
}

static Hash identity_of(CellPair pair) { return (pair.left ? pair.left : pair.right)->identity; }

/* For each identity, the furthest that jiggling moves its value. */
typedef struct {
    Map place_of_identity;
    NumberVector distances;
} Wobble;

static Wobble measure_wobble(Judge *judge, int64_t time_ms, const Result *direct) {
    Wobble wobble = {0};
    Machine *machine = &judge->direct;
    machine->memory->is_jiggling = true;
    for (int i = 0; i < JIGGLES; i++) {
        machine_set_clock(machine, machine->clock);
        Result jiggled = result_at(machine, judge->query, time_ms);
        for (CellPair pair = {0}; next_pair(&jiggled, direct, &pair);) {
            if (pair_agrees(pair)) continue;
            uint32_t place =
                map_intern(&wobble.place_of_identity, identity_of(pair), wobble.distances.count);
            if (place == wobble.distances.count) VECTOR_PUSH(&wobble.distances, 0);
            wobble.distances.items[place] = fmax(wobble.distances.items[place], distance(pair));
        }
        result_free(&jiggled);
    }
    machine->memory->is_jiggling = false;
    machine_set_clock(machine, machine->clock);
    return wobble;
}

/* A difference is put down to rounding only if the query itself moves about as far when its sums
 * are changed in their last bits: at a threshold, in a tie, or after cancellation. */
static FindingKind compare_exactly(Judge *judge, int64_t time_ms, const Result *planned,
                                   const Result *direct, Text *note) {
    FindingKind kind = FINDING_COMPARED;
    Wobble wobble = {0};
    for (CellPair pair = {0}; kind != FINDING_WRONG && next_pair(planned, direct, &pair);) {
        if (pair_agrees(pair)) continue;
        if (planned->rows->rests_on_tie) return FINDING_UNDECIDED;
        if (kind == FINDING_COMPARED) wobble = measure_wobble(judge, time_ms, direct);
        uint32_t place = map_find(&wobble.place_of_identity, identity_of(pair));
        kind = FINDING_UNDECIDED;
        if (place != NO_INDEX && distance(pair) <= 4 * wobble.distances.items[place]) continue;
        kind = FINDING_WRONG;
        describe_pair(judge->direct.replay, planned, direct, pair, note);
    }
    map_free(&wobble.place_of_identity);
    VECTOR_FREE(&wobble.distances);
    return kind;
}

/* ---- Errors of estimates ---- */

/* In each function below, `errors` has an entry for each cell of `real`. */

/* Marks the values that lie outside what quantiles off by this rank could give. */
static uint32_t mark_beyond_rank(Judge *judge, int64_t time_ms, const Result *real,
                                 double rank_error, double mark, double *errors) {
    Result below = ideal_result(judge, time_ms, READOUT_RANK_BELOW, rank_error);
    Result above = ideal_result(judge, time_ms, READOUT_RANK_ABOVE, rank_error);
    bool is_comparable = same_identities(real, &below) && same_identities(real, &above);
    uint32_t count = 0;
    for (uint32_t i = 0; i < real->cells.count; i++) {
        double value = real->cells.items[i].value;
        if (is_comparable) {
            double one = below.cells.items[i].value, other = above.cells.items[i].value;
            if (numbers_agree(value, one) || numbers_agree(value, other) ||
                (value >= fmin(one, other) && value <= fmax(one, other)))
                continue;
        }
        errors[i] = fmax(errors[i], mark);
        count++;
    }
    result_free(&below);
    result_free(&above);
    return count;
}

/* Only the worst is worth finding closely, and only if it is the worst so far. */
static void find_rank_errors(Judge *judge, int64_t time_ms, const Result *real, double worst,
                             double *errors) {
    double promised = judge->promise->error;
    mark_beyond_rank(judge, time_ms, real, promised, promised * (1 + 1e-6), errors);
    if (!mark_beyond_rank(judge, time_ms, real, worst, worst, errors)) return;
    double low = worst, high = fmax(2 * worst, promised);
    while (high < 1 && mark_beyond_rank(judge, time_ms, real, high, high, errors))
        low = high, high *= 2;
    for (int i = 0; i < RANK_HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(mark_beyond_rank(judge, time_ms, real, middle, middle, errors) ? &low : &high) = middle;
    }
}

static double error_unit(Metric metric, const Rows *ideal, double true_value) {
    return metric == METRIC_ABSOLUTE    ? 1
           : metric == METRIC_STREAM_L1 ? ideal->l1_norm
           : metric == METRIC_STREAM_L2 ? ideal->l2_norm
                                        : fabs(true_value);
}

/* `other` has the identities of `truth`. */
static void find_value_errors(Metric metric, const Result *other, const Result *truth,
                              double *errors) {
    for (uint32_t i = 0; i < truth->cells.count; i++) {
        double value = other->cells.items[i].value, true_value = truth->cells.items[i].value;
        if (!isfinite(true_value) || numbers_agree(value, true_value)) continue;
        double error = fabs(value - true_value) / error_unit(metric, truth->rows, true_value);
        errors[i] = fmax(errors[i], isnan(error) ? INFINITY : error);
    }
}

/* A target on large groups covers at most 1 / share values. Which they are must not depend on the
 * sketches' luck, so they are taken to be the greatest. */
static double failure_over_scope(const Target *target, double promised, const Result *truth,
                                 const double *errors, uint32_t beyond) {
    uint32_t count = truth->cells.count;
    if (!beyond || target->scope == SCOPE_WHOLE_RESULT) return beyond > 0;
    if (target->scope == SCOPE_PER_VALUE) return (double)beyond / count;
    for (uint32_t i = 0; i < count; i++) {
        if (within_limit(errors[i], promised)) continue;
        uint32_t place = 0;
        for (uint32_t j = 0; j < count; j++)
            place += fabs(truth->cells.items[j].value) >= fabs(truth->cells.items[i].value);
        if (place <= 1 / target->group_share) return 1;
    }
    return 0;
}

static void tally_errors(Judge *judge, const Result *real, const Result *truth,
                         const double *errors, double *worst_error, Finding *finding, Text *note) {
    const Output *promise = judge->promise;
    uint32_t worst = 0;
    finding->estimates = real->cells.count;
    for (uint32_t i = 0; i < real->cells.count; i++) {
        *worst_error = fmax(*worst_error, errors[i]);
        if (errors[i] > errors[worst]) worst = i;
        finding->beyond += promise->has_promise && !within_limit(errors[i], promise->error);
    }
    finding->failure =
        failure_over_scope(judge->target, promise->error, truth, errors, finding->beyond);
    if (finding->beyond)
        describe_pair(
            judge->real.replay, real, truth,
            (CellPair){.left = &real->cells.items[worst], .right = &truth->cells.items[worst]},
            note);
}

/* A ranking is judged on the items that it returned: on their values, and on how far short they
 * fall of the weight that it takes to be returned. */
static void compare_estimates(Judge *judge, int64_t time_ms, const Result *real,
                              const Result *exact, double *worst_error, Finding *finding,
                              Text *note) {
    bool ranks = judge->promise->step->reads_ranking;
    Result truth = ranks ? ideal_result(judge, time_ms, READOUT_OF_REAL_PICKS, 0) : *exact;
    Metric metric = judge->promise->metric;
    if (truth.rows && isfinite(truth.rows->l1_norm) && same_identities(real, &truth)) {
        double *errors = ALLOCATE(double, real->cells.count);
        if (metric == METRIC_RANK) {
            find_rank_errors(judge, time_ms, real, *worst_error, errors);
        } else {
            find_value_errors(metric, real, &truth, errors);
        }
        if (ranks) {
            Result needed = ideal_result(judge, time_ms, READOUT_NEEDED, 0);
            if (same_identities(&needed, &truth))
                find_value_errors(metric, &needed, &truth, errors);
            result_free(&needed);
        }
        tally_errors(judge, real, &truth, errors, worst_error, finding, note);
        free(errors);
    } else if (truth.rows && isfinite(truth.rows->l1_norm) && judge->promise->has_promise) {
        CellPair pair = {0};
        while (next_pair(real, &truth, &pair) && pair.left && pair.right) continue;
        describe_pair(judge->real.replay, real, &truth, pair, note);
        *worst_error = INFINITY;
        finding->estimates = MAX(real->cells.count, 1);
        finding->beyond = 1;
        finding->failure = judge->target->scope == SCOPE_PER_VALUE ? 1.0 / finding->estimates : 1;
    }
    if (ranks) result_free(&truth);
}

/* ---- One evaluation ---- */

static FindingKind note_failure(const Machine *machine, FindingKind kind, Text *note) {
    text_format(note, "%s%s",
                kind == FINDING_WRONG && !machine->gave_up
                    ? "the plan fails where the query does not: "
                    : "",
                machine->error.message);
    return machine->gave_up ? FINDING_CANNOT_RUN : kind;
}

static Finding judge_plan(Judge *judge, int64_t time_ms, const Result *direct, double *worst_error,
                          Text *note) {
    Finding finding = {.values = direct->cells.count};
    Result exact = ideal_result(judge, time_ms, READOUT_EXACT, 0);
    finding.kind = exact.rows ? compare_exactly(judge, time_ms, &exact, direct, note)
                              : note_failure(&judge->ideal, FINDING_WRONG, note);
    if (exact.rows) finding.loss = exact.rows->loss;
    if (finding.kind <= FINDING_UNDECIDED && judge->promise->step->reads_sketch) {
        Result real = result_at(&judge->real, judge->promise->step, time_ms);
        if (real.rows)
            compare_estimates(judge, time_ms, &real, &exact, worst_error, &finding, note);
        else if (judge->promise->has_promise)
            finding.kind = note_failure(&judge->real, FINDING_WRONG, note);
        result_free(&real);
    }
    result_free(&exact);
    return finding;
}

Finding judge_evaluation(Judge *judge, int64_t time_ms, double *worst_error, Text *note) {
    Result direct = result_at(&judge->direct, judge->query, time_ms);
    Finding finding =
        direct.rows ? judge_plan(judge, time_ms, &direct, worst_error, note)
                    : (Finding){.kind = note_failure(&judge->direct, FINDING_QUERY_FAILS, note)};
    result_free(&direct);
    return finding;
}
