/* A query's accuracy, path by path. A sketch that two paths reach counts on both. */
#include "tests/optimality/brute_force.h"

#include <math.h>

typedef struct {
    const BruteForce *all;
    Metric metric;
    double failure; /* summed over the paths so far */
} Walk;

static bool rests_on_sketch(const BruteForce *all, uint32_t index) {
    const Execution *execution = &all->executions.items[index];
    for (uint32_t i = 0; i < all->memo->candidates.input_count[execution->candidate.index]; i++)
        if (execution->reads[i].guarantee != NO_INDEX ||
            rests_on_sketch(all, execution->reads[i].execution))
            return true;
    return false;
}

static double readout_error(Walk *walk, const Execution *readout, double values_read) {
    const Memo *memo = walk->all->memo;
    if (candidate_level(memo, readout->candidate)->metric != walk->metric) return NAN;
    const Answer *answer = candidate_answer(memo, readout->candidate);
    GroupId state = candidate_input(memo, readout->candidate, 0);
    uint32_t row = readout->reads[0].guarantee;
    /* Any item's estimate can push it into a ranking. */
    if (answer->function == FUNCTION_TOPK && values_read > 0) values_read = INFINITY;
    if (memo->guarantees.failure[row] > 0)
        walk->failure += memo->guarantees.failure[row] *
                         fmin(values_read, memo->groups.value_bound[state.index]);
    double norm = answer->metric == walk->metric ? 1 : stream_norm(memo, state, answer);
    return memo->guarantees.error[row] * norm;
}

/* NaN where nothing can be promised. */
static double error_of(Walk *walk, uint32_t index, double values_read) {
    const Memo *memo = walk->all->memo;
    const Execution *execution = &walk->all->executions.items[index];
    if (execution->reads[0].guarantee != NO_INDEX)
        return readout_error(walk, execution, values_read);
    Contract contract = contract_of(memo, execution->candidate, walk->metric);
    if (contract.reduces && values_read > 0) values_read = INFINITY;
    uint32_t count = memo->candidates.input_count[execution->candidate.index];
    double errors[MAX_INPUTS] = {0}, total = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t input = execution->reads[i].execution;
        if (!rests_on_sketch(walk->all, input)) continue;
        errors[i] = error_of(walk, input, contract.factor[i] > 0 ? values_read : 0);
        if (!contract.carries[i] || !within_limit(errors[i], contract.largest_error[i])) return NAN;
    }
    contract = contract_at(memo, execution->candidate, walk->metric, errors);
    for (uint32_t i = 0; i < count; i++) {
        double error = contract.factor[i] * errors[i];
        total = contract.takes_largest ? fmax(total, error) : total + error;
    }
    return total;
}

bool paths_meet_target(const BruteForce *all, uint32_t execution, uint32_t query) {
    const Memo *memo = all->memo;
    const Target *target = &memo->workload->queries.items[query].target;
    if (!rests_on_sketch(all, execution)) return true;
    double covered =
        target_values_covered(target, memo->groups.value_bound[memo->roots.items[query].index]);
    for (Metric metric = 1; metric < METRIC_COUNT && target->error > 0; metric++) {
        Walk walk = {all, metric, 0};
        if (target_metrics(target) & METRIC_BIT(metric) &&
            within_limit(error_of(&walk, execution, covered), target->error) &&
            (target->any_failure_probability ||
             within_limit(fmin(walk.failure, 1), target->failure_probability)))
            return true;
    }
    return false;
}
