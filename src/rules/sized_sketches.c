/* sized-sketches: beside the listed sizes, the least that meets each target.
 *   before: DDSketch with alpha = 0.05, 0.02, ... under a ratio that may be off by 0.05
 *   after:  also alpha = 0.0243
 * A query's readouts share its target evenly, so that one sketch can serve them all. All the states
 * of a family over one source get the same sizes, as any of them may be merged into another. Where
 * they have many needs, similar ones give way to the strictest among them. */
#include "rules/rule.h"

#include "memo/contract.h"
#include "summary/sizing.h"

#include <math.h>

enum { MOST_NEEDS = 6 }; /* for one answer of one family over one source */

/* What one query asks of one readout. */
typedef struct {
    CandidateId readout;
    uint32_t pool, cell;
    Need need;
} Wish;

/* A group on the way from a query to its readouts. */
typedef struct {
    CandidateId candidate;       /* one that reads a sketch, or that passes errors on */
    uint32_t inputs[MAX_INPUTS]; /* earlier steps; NO_INDEX where an input's error has no effect */
    Accuracy accuracy;
} Step;

typedef struct {
    Memo *memo;
    MetricSet *estimated;
    Shares *shares;
    VECTOR(Step) steps;
    Map step_by_group;
    VECTOR(Wish) wishes;
    VECTOR(SummaryList) pools; /* the sizes for each family and source */
    Map pool_by_key;
} Sizer;

static bool is_readout_in(const Memo *memo, CandidateId candidate, Metric metric) {
    return candidate_reads_sketch(memo, candidate) &&
           candidate_level(memo, candidate)->metric == metric;
}

/* The query as written where that leads to a readout, since the most rows are furthest down. */
static CandidateId way_through(const Sizer *sizer, GroupId group, Metric metric) {
    const Memo *memo = sizer->memo;
    CandidateId way = NO_ID(CandidateId);
    FOR_EACH_CANDIDATE (candidate, memo, group) {
        if (is_readout_in(memo, candidate, metric)) return candidate;
        if (HAS_ID(way) ||
            !(metrics_reaching(memo, sizer->estimated, candidate) & METRIC_BIT(metric)))
            continue;
        way = candidate;
        if (SAME_ID(way, memo->groups.first_candidate[group.index])) break;
    }
    return way;
}

static uint32_t add_step(Sizer *sizer, GroupId group, Metric metric) {
    const Memo *memo = sizer->memo;
    if (!(sizer->estimated[group.index] & METRIC_BIT(metric))) return NO_INDEX;
    Hash key = map_key(group.index, 0, 0, 0);
    uint32_t known = map_find(&sizer->step_by_group, key);
    if (known != NO_INDEX) return known;
    Step step = {.candidate = way_through(sizer, group, metric)};
    if (!candidate_reads_sketch(memo, step.candidate)) {
        Contract contract = contract_of(memo, step.candidate, metric);
        for (uint32_t i = 0; i < memo->candidates.input_count[step.candidate.index]; i++)
            step.inputs[i] = contract.carries[i] && contract.factor[i] > 0
                                 ? add_step(sizer, candidate_input(memo, step.candidate, i), metric)
                                 : NO_INDEX;
    }
    VECTOR_PUSH(&sizer->steps, step);
    return map_intern(&sizer->step_by_group, key, sizer->steps.count - 1);
}

/* The query's accuracy if each readout is off by this error, this often for each estimate. */
static Accuracy accuracy_with(Sizer *sizer, double error, double failure) {
    const Memo *memo = sizer->memo;
    for (uint32_t at = 0; at < sizer->steps.count; at++) {
        Step *step = &sizer->steps.items[at];
        if (candidate_reads_sketch(memo, step->candidate)) {
            bool certain = candidate_answer(memo, step->candidate)->certain;
            step->accuracy =
                accuracy_of_readout(memo, step->candidate, (Guarantee){0, certain ? 0 : failure});
            step->accuracy.error = error;
            continue;
        }
        Accuracy inputs[MAX_INPUTS] = {0};
        for (uint32_t i = 0; i < memo->candidates.input_count[step->candidate.index]; i++)
            if (step->inputs[i] != NO_INDEX)
                inputs[i] = sizer->steps.items[step->inputs[i]].accuracy;
        if (!accuracy_through(memo, step->candidate, inputs, &step->accuracy))
            return (Accuracy){.error = INFINITY};
    }
    return VECTOR_LAST(&sizer->steps).accuracy;
}

/* Tiny figures pass up in proportion. Larger errors can only grow faster, through ratios. */
static Guarantee even_share(Sizer *sizer, const Target *target, GroupId root) {
    const double tiny = 0x1p-300;
    Accuracy slope = accuracy_with(sizer, tiny, tiny);
    Guarantee share = {target->error * tiny / slope.error, 1};
    if (!target->any_failure_probability && target->failure_probability < 1) {
        double failure = accuracy_failure(sizer->memo, slope, target, root);
        /* Where the values have no count, only a sketch that cannot fail will do. */
        share.failure_probability =
            failure > 0 && failure < 1 ? fmin(target->failure_probability * tiny / failure, 1) : 0;
    }
    if (!isfinite(share.error) ||
        within_limit(accuracy_with(sizer, share.error, 0).error, target->error))
        return share;
    double within = 0;
    for (int step = 0; step < 20; step++) {
        double middle = (within + share.error) / 2;
        *(accuracy_with(sizer, middle, 0).error <= target->error ? &within : &share.error) = middle;
    }
    return (Guarantee){within, share.failure_probability};
}

static Hash pool_key(const Memo *memo, GroupId state) {
    GroupId leaf = state;
    while (memo->candidates.input_count[memo->groups.first_candidate[leaf.index].index])
        leaf = group_input(memo, leaf, 0);
    return map_key(memo->groups.family[state.index], memo->groups.source[leaf.index].index, 0, 0);
}

static void add_wish(Sizer *sizer, CandidateId readout, Guarantee share) {
    const Memo *memo = sizer->memo;
    const Answer *answer = candidate_answer(memo, readout);
    Need need = {.error = share.error / accuracy_of_readout(memo, readout, (Guarantee){1, 0}).error,
                 .failure_probability = answer->certain ? 1 : share.failure_probability,
                 .terms.tight = memo->has_tight_bounds};
    if (!answer->outline || !(need.error > 0 && isfinite(need.error)) ||
        need.failure_probability == 0)
        return;
    if (answer->function == FUNCTION_TOPK)
        CHECK(operation_literal(&memo->ir, candidate_operation(memo, readout), 0, &need.ranked));
    uint32_t pool = map_intern(
        &sizer->pool_by_key, pool_key(memo, candidate_input(memo, readout, 0)), sizer->pools.count);
    if (pool == sizer->pools.count) VECTOR_PUSH(&sizer->pools, (SummaryList){0});
    VECTOR_PUSH(&sizer->wishes, (Wish){readout, pool, 0, need});
}

static void add_wishes(Sizer *sizer, const Target *target, GroupId root, Metric metric) {
    const Memo *memo = sizer->memo;
    sizer->steps.count = 0;
    map_clear(&sizer->step_by_group);
    if (add_step(sizer, root, metric) == NO_INDEX) return;
    Guarantee share = even_share(sizer, target, root);
    for (uint32_t at = 0; at < sizer->steps.count; at++) {
        CandidateId way = sizer->steps.items[at].candidate;
        if (!candidate_reads_sketch(memo, way)) continue;
        FOR_EACH_CANDIDATE (readout, memo, memo->candidates.group[way.index])
            if (is_readout_in(memo, readout, metric)) add_wish(sizer, readout, share);
    }
}

static double cell_along(double value, double width) { return floor(log(value) / width); }

/* Numbers the cells of a grid, on which sizes differ by about the same factor either way. At first
 * only equal needs share one. */
static uint32_t assign_cells(Wish *wishes, uint32_t count) {
    Map cells = {0};
    for (int round = 0;; round++) {
        double width = round ? 0.016 * pow(1.25, round) : 1e-9;
        map_clear(&cells);
        for (uint32_t i = 0; i < count && cells.count <= MOST_NEEDS; i++) {
            Need need = wishes[i].need;
            double rarity = 1 - log(fmin(need.failure_probability, USUAL_FAILURE_PROBABILITY));
            Hash key = HASH_WORDS(number_bits(cell_along(fmin(need.error, 0.999), width)),
                                  number_bits(cell_along(rarity, 2 * width)),
                                  number_bits(cell_along(1 + need.ranked, 2 * width)));
            wishes[i].cell = map_intern(&cells, key, cells.count);
        }
        uint32_t cell_count = cells.count;
        if (cell_count > MOST_NEEDS) continue;
        map_free(&cells);
        return cell_count;
    }
}

static bool holds_size(const Memo *memo, const SummaryList *list, const Parameters *size) {
    for (uint32_t i = 0; i < list->count; i++)
        if (parameters_equal(summary_parameters(memo, list->items[i]), size)) return true;
    return false;
}

/* A pool's sizes are its own rows, so that their order owes nothing to other sources. */
static void add_sizes(Memo *memo, SummaryList *pool, CandidateId readout, Need need) {
    const Family *family = candidate_family(memo, readout);
    Parameters sizes[MOST_SIZES_FOR_NEED];
    uint32_t count = sizes_for_need(family, candidate_answer(memo, readout), need, sizes);
    SummaryList listed = listed_summaries(memo, family_number(family));
    for (uint32_t i = 0; i < count; i++) {
        if (holds_size(memo, &listed, &sizes[i]) || holds_size(memo, pool, &sizes[i])) continue;
        VECTOR_PUSH(pool, (SummaryId){memo->summaries.count});
        VECTOR_PUSH(&memo->summaries, (Summary){sizes[i], family_number(family)});
    }
    VECTOR_FREE(&listed);
}

static void grant(Sizer *sizer, Wish *wishes, uint32_t count) {
    Memo *memo = sizer->memo;
    Need strictest[MOST_NEEDS] = {0};
    uint32_t cell_count = assign_cells(wishes, count);
    for (uint32_t i = 0, met = 0; i < count; i++) {
        Need need = wishes[i].need, *cell = &strictest[wishes[i].cell];
        if (wishes[i].cell == met) strictest[met++] = need;
        cell->error = fmin(cell->error, need.error);
        cell->failure_probability = fmin(cell->failure_probability, need.failure_probability);
        cell->ranked = fmax(cell->ranked, need.ranked);
    }
    SummaryList *pool = &sizer->pools.items[wishes->pool];
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        Need need = strictest[cell];
        add_sizes(memo, pool, wishes->readout, need);
        need.terms.merged = true;
        if (candidate_answer(memo, wishes->readout)->merged_bound)
            add_sizes(memo, pool, wishes->readout, need);
    }
    for (uint32_t i = 0; i < count; i++) {
        Need need = strictest[wishes[i].cell];
        double error =
            accuracy_of_readout(memo, wishes[i].readout, (Guarantee){need.error, 0}).error;
        VECTOR_PUSH(sizer->shares, (Share){wishes[i].readout, error, need.failure_probability});
    }
}

static void grant_all(Sizer *sizer) {
    if (!sizer->wishes.count) return;
    /* By pool and function, and within those in the order of the queries. */
    IntegerVector order = {0};
    for (uint32_t i = 0; i < sizer->wishes.count; i++) {
        const Wish *wish = &sizer->wishes.items[i];
        int64_t kind = (int64_t)wish->pool * FUNCTION_LIMIT +
                       candidate_operation(sizer->memo, wish->readout)->function;
        VECTOR_PUSH(&order, kind << 32 | i);
    }
    integers_make_set(&order);
    VECTOR(Wish) alike = {0};
    for (uint32_t i = 0; i < order.count; i++) {
        VECTOR_PUSH(&alike, sizer->wishes.items[(uint32_t)order.items[i]]);
        if (i + 1 < order.count && order.items[i + 1] >> 32 == order.items[i] >> 32) continue;
        grant(sizer, alike.items, alike.count);
        alike.count = 0;
    }
    VECTOR_FREE(&alike);
    VECTOR_FREE(&order);
}

/* Each way to make a state comes in every size, so the ways of one size are all of them. */
static void offer_sizes(const Sizer *sizer, GroupId state, uint8_t rule) {
    Memo *memo = sizer->memo;
    SummaryId first = memo->candidates.summary[memo->groups.first_candidate[state.index].index];
    uint32_t pool = first.index ? map_find(&sizer->pool_by_key, pool_key(memo, state)) : NO_INDEX;
    if (pool >= sizer->pools.count || !sizer->pools.items[pool].count) return;
    FOR_EACH_CANDIDATE (candidate, memo, state)
        if (SAME_ID(memo->candidates.summary[candidate.index], first))
            memo_add_candidates(memo, state, candidate_expression(memo, candidate),
                                &sizer->pools.items[pool], rule);
}

void add_sized_sketches(const RuleRun *run) {
    Memo *memo = run->memo;
    Sizer sizer = {.memo = memo, .shares = run->shares, .estimated = find_estimated_metrics(memo)};
    for (uint32_t query = 0; query < memo->roots.count; query++) {
        const Target *target = &memo->workload->queries.items[query].target;
        if (!HAS_ID(memo->roots.items[query]) || target->error == 0) continue;
        for (Metric metric = 1; metric < METRIC_COUNT; metric++)
            if (target_metrics(target) & METRIC_BIT(metric))
                add_wishes(&sizer, target, memo->roots.items[query], metric);
    }
    grant_all(&sizer);
    FOR_EACH_ID (GroupId, state, run->group_count) offer_sizes(&sizer, state, run->rule);

    for (uint32_t i = 0; i < sizer.pools.count; i++) VECTOR_FREE(&sizer.pools.items[i]);
    VECTOR_FREE(&sizer.pools);
    VECTOR_FREE(&sizer.wishes);
    VECTOR_FREE(&sizer.steps);
    map_free(&sizer.pool_by_key);
    map_free(&sizer.step_by_group);
    free(sizer.estimated);
}

/* tight-bounds: charges sketches and ratios the best bounds known, not the original planner's. */
void add_tight_bounds(const RuleRun *run) { run->memo->has_tight_bounds = true; }
