#include "rules/demands.h"

#include "kernels/kernels.h"
#include "memo/contract.h"

#include <math.h>

/* The errors that readouts sharing one budget choose from. */
static const double error_levels[] = {0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001};

/* Their failure probabilities are powers of ten, at least over this stretch. */
enum { LOOSEST_FAILURE_EXPONENT = 2, USUAL_TIGHTEST_EXPONENT = 5, USUAL_SHARERS = 10 };

typedef struct {
    Memo *memo;
    uint32_t *readouts;   /* per group: the most sketch readouts that one way to compute it reads */
    MetricSet *estimated; /* per group: the metrics in which some readout's error reaches it */
    Map known;            /* demands, and later levels, met so far */
    StepTable steps;
    ArrivalTable arrivals;
} Walk;

static uint32_t *count_readouts(const Memo *memo) {
    uint32_t *readouts = ALLOCATE(uint32_t, memo->groups.count);
    for (uint32_t i = 0; i < memo->order.count; i++) {
        GroupId group = memo->order.items[i];
        FOR_EACH_CANDIDATE (candidate, memo, group) {
            uint32_t below = 0;
            FOR_EACH_INPUT (input, memo, candidate)
                below += readouts[memo->inputs.group[input.index].index];
            below = candidate_reads_sketch(memo, candidate) ? 1 : MIN(below, UINT16_MAX);
            readouts[group.index] = MAX(readouts[group.index], below);
        }
    }
    return readouts;
}

MetricSet metrics_reaching(const Memo *memo, const MetricSet *estimated, CandidateId candidate) {
    if (candidate_reads_sketch(memo, candidate))
        return METRIC_BIT(candidate_level(memo, candidate)->metric);
    MetricSet metrics = 0;
    for (uint32_t i = 0; i < memo->candidates.input_count[candidate.index]; i++)
        for (Metric metric = 1; metric < METRIC_COUNT; metric++)
            if (estimated[candidate_input(memo, candidate, i).index] & METRIC_BIT(metric) &&
                contract_of(memo, candidate, metric).carries[i])
                metrics |= METRIC_BIT(metric);
    return metrics;
}

MetricSet *find_estimated_metrics(const Memo *memo) {
    MetricSet *estimated = ALLOCATE(MetricSet, memo->groups.count);
    for (uint32_t i = 0; i < memo->order.count; i++) {
        GroupId group = memo->order.items[i];
        FOR_EACH_CANDIDATE (candidate, memo, group)
            estimated[group.index] |= metrics_reaching(memo, estimated, candidate);
    }
    return estimated;
}

typedef struct {
    GroupId group;
    Metric metric;
    double error, failure_per_value, failure_in_all;
    uint32_t readouts, query;
} Demand;

/* Equal demands are walked once, however many queries make them. */
static void add_demand(Walk *walk, Demand demand) {
    if (!walk->readouts[demand.group.index]) return;
    /* One that no readout will meet only marks its metric as accepted. Keeping its figures would
     * make a demand for each path, and rollups have exponentially many. */
    if (!(walk->estimated[demand.group.index] & METRIC_BIT(demand.metric)))
        demand.error = demand.failure_per_value = demand.failure_in_all = INFINITY;
    GroupTable *groups = &walk->memo->groups;
    DemandTable *demands = &walk->memo->demands;
    Hash key = HASH_WORDS(demand.group.index, demand.metric, number_bits(demand.error),
                          number_bits(demand.failure_per_value), number_bits(demand.failure_in_all),
                          demand.readouts);
    if (map_intern(&walk->known, key, demands->count) < demands->count) return;
    uint32_t row = demand_table_append(demands);
    demands->group[row] = demand.group;
    demands->metric[row] = demand.metric;
    demands->error[row] = demand.error;
    demands->failure_per_value[row] = demand.failure_per_value;
    demands->failure_in_all[row] = demand.failure_in_all;
    demands->readouts[row] = demand.readouts;
    demands->query[row] = demand.query;
    demands->next[row] = groups->first_demand[demand.group.index];
    groups->first_demand[demand.group.index] = row;
    groups->accepted_metrics[demand.group.index] |= METRIC_BIT(demand.metric);
}

static void add_target(Walk *walk, uint32_t query) {
    const Target *target = &walk->memo->workload->queries.items[query].target;
    GroupId root = walk->memo->roots.items[query];
    Demand demand = {
        root, METRIC_NONE, target->error, INFINITY, INFINITY, walk->readouts[root.index], query};
    if (demand.readouts > 1) demand.readouts = MAX(demand.readouts, USUAL_SHARERS);
    if (!target->any_failure_probability && target->failure_probability < 1) {
        double covered = target_values_covered(target, walk->memo->groups.value_bound[root.index]);
        demand.failure_in_all = target->failure_probability;
        demand.failure_per_value = target->failure_probability / covered;
    }
    for (demand.metric = 1; demand.metric < METRIC_COUNT; demand.metric++)
        if (target_metrics(target) & METRIC_BIT(demand.metric)) add_demand(walk, demand);
}

static void expand(Walk *walk, uint32_t demand) {
    Memo *memo = walk->memo;
    Metric metric = memo->demands.metric[demand];
    FOR_EACH_CANDIDATE (candidate, memo, memo->demands.group[demand]) {
        if (candidate_reads_sketch(memo, candidate)) {
            if (candidate_level(memo, candidate)->metric != metric) continue;
            uint32_t row = arrival_table_append(&walk->arrivals);
            walk->arrivals.demand[row] = demand;
            walk->arrivals.readout[row] = candidate;
            continue;
        }
        Contract contract = contract_of(memo, candidate, metric);
        uint32_t position = 0;
        FOR_EACH_INPUT (input, memo, candidate) {
            uint32_t i = position++;
            if (!contract.carries[i]) continue;
            memo->inputs.accepted_metrics[input.index] |= METRIC_BIT(metric);
            uint32_t row = step_table_append(&walk->steps);
            walk->steps.demand[row] = demand;
            walk->steps.input[row] = memo->inputs.group[input.index];
            walk->steps.factor[row] = contract.factor[i];
            walk->steps.largest_error[row] = contract.largest_error[i];
            walk->steps.reduces[row] = contract.reduces;
        }
    }
}

/* One wave of demands at a time, so that the kernel gets long loops. */
static void walk_down(Walk *walk) {
    const DemandTable *demands = &walk->memo->demands;
    StepTable *steps = &walk->steps;
    for (uint32_t demand = 0; demand < demands->count;) {
        steps->count = 0;
        for (; demand < demands->count; demand++) expand(walk, demand);
        kernel_step_caps(walk->memo, steps);
        for (uint32_t row = 0; row < steps->count; row++) {
            uint32_t from = steps->demand[row];
            add_demand(walk, (Demand){steps->input[row], demands->metric[from], steps->error[row],
                                      steps->failure_per_value[row], steps->failure_in_all[row],
                                      demands->readouts[from], demands->query[from]});
        }
    }
}

/* The first level goes to the readout itself, and each further one to a copy of it. */
static void add_level(Walk *walk, CandidateId readout, double error, double failure) {
    Memo *memo = walk->memo;
    LevelId level =
        memo_level(memo, (Level){error, failure, NO_INDEX, candidate_level(memo, readout)->metric});
    uint32_t fresh = walk->known.count;
    if (map_intern(&walk->known, map_key(readout.index, level.index, 0, 0), fresh) != fresh) return;
    fresh = walk->known.count;
    if (map_intern(&walk->known, map_key(readout.index, 0, 0, 0), fresh) != fresh)
        readout = memo_add_candidate(memo, memo->candidates.group[readout.index],
                                     candidate_expression(memo, readout), (SummaryId){0},
                                     memo->candidates.rule[readout.index]);
    memo->candidates.level[readout.index] = level;
}

/* Far enough down that all the readouts can take one and still sum to the allowed failure. */
static void add_failure_levels(Walk *walk, CandidateId readout, double error, double allowed,
                               uint32_t sharers) {
    if (allowed >= 1 || allowed < 1e-100) {
        add_level(walk, readout, error, allowed);
        return;
    }
    for (int exponent = LOOSEST_FAILURE_EXPONENT;; exponent++) {
        double failure = 1 / pow(10, exponent);
        if (within_limit(failure, allowed)) add_level(walk, readout, error, failure);
        if (exponent >= USUAL_TIGHTEST_EXPONENT && within_limit(failure, allowed / sharers)) return;
    }
}

static void add_levels(Walk *walk, CandidateId readout, uint32_t demand, double failure) {
    double cap = walk->memo->demands.error[demand];
    uint32_t sharers = walk->memo->demands.readouts[demand];
    if (sharers == 1 || isinf(cap)) {
        add_level(walk, readout, cap, failure);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(error_levels); i++)
        if (within_limit(error_levels[i], cap))
            add_failure_levels(walk, readout, error_levels[i], failure, sharers);
    if (!within_limit(error_levels[COUNT_OF(error_levels) - 1], cap))
        add_failure_levels(walk, readout, cap, failure, sharers);
}

/* A readout that has each target to itself has been offered all of it. */
static void add_share_levels(Walk *walk, const Shares *shares, uint32_t readout_limit) {
    const ArrivalTable *arrivals = &walk->arrivals;
    bool *has_sharers = ALLOCATE(bool, readout_limit);
    for (uint32_t row = 0; row < arrivals->count; row++)
        has_sharers[arrivals->readout[row].index] |=
            walk->memo->demands.readouts[arrivals->demand[row]] > 1;
    for (uint32_t i = 0; i < shares->count; i++) {
        Share share = shares->items[i];
        if (has_sharers[share.readout.index])
            add_level(walk, share.readout, share.error, share.failure);
    }
    free(has_sharers);
}

static void set_levels(Walk *walk, const Shares *shares) {
    Memo *memo = walk->memo;
    const ArrivalTable *arrivals = &walk->arrivals;
    uint32_t readout_limit = memo->candidates.count;
    map_clear(&walk->known);
    for (uint32_t row = 0; row < arrivals->count; row++)
        if (!isnan(arrivals->failure[row]))
            add_levels(walk, arrivals->readout[row], arrivals->demand[row], arrivals->failure[row]);
    add_share_levels(walk, shares, readout_limit);
    /* A missing count prunes only the readouts that no other demand gives a level. */
    for (uint32_t row = arrivals->count; row-- > 0;) {
        CandidateId readout = arrivals->readout[row];
        if (map_find(&walk->known, map_key(readout.index, 0, 0, 0)) != NO_INDEX) continue;
        Level level = *candidate_level(memo, readout);
        level.uncounted_query = memo->demands.query[arrivals->demand[row]];
        memo->candidates.level[readout.index] = memo_level(memo, level);
    }
}

void set_readout_levels(Memo *memo, const Shares *shares, bool with_exact_targets) {
    Walk walk = {
        .memo = memo, .readouts = count_readouts(memo), .estimated = find_estimated_metrics(memo)};
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query]) &&
            (with_exact_targets || memo->workload->queries.items[query].target.error > 0))
            add_target(&walk, query);
    walk_down(&walk);
    kernel_readout_caps(memo, &walk.arrivals);
    set_levels(&walk, shares);
    free(walk.readouts);
    free(walk.estimated);
    map_free(&walk.known);
    step_table_free(&walk.steps);
    arrival_table_free(&walk.arrivals);
}
