/* The sketches that no cheapest plan needs, because a smaller size would do as well.
 *
 * In a plan, the states that are merged into each other all have one size. If each of their
 * readouts would meet the same demands with one parameter a step smaller, they can all take that
 * size, and none costs more or takes longer. So a size is built only if each of its parameters is
 * *critical* to some readout above. */
#include "select/model/model.h"

#include "base/sets.h"
#include "select/model/size_order.h"

typedef uint8_t ParameterSet;
enum { ALL_PARAMETERS = (1 << MAX_PARAMETERS) - 1 };

typedef struct {
    ParameterSet critical;
    bool is_part; /* it lies below a merge of several inputs */
    bool is_left; /* some candidate still makes it */
} Sizing;

typedef struct {
    const Memo *memo;
    AlternativeSet *usable;
    Sizing *offers;
    uint32_t *classes; /* sets of the offers that one merge may combine */
    bool *is_loose;    /* per group: to meet one of its demands may not be to meet the target */
    SizeOrder order;
} Pruner;

static Accuracy accuracy_over(const Memo *memo, CandidateId readout, uint32_t edge) {
    uint32_t row = memo->edges.guarantee[edge];
    return accuracy_of_readout(
        memo, readout, (Guarantee){memo->guarantees.error[row], memo->guarantees.failure[row]});
}

static bool serves_as_well(const Memo *memo, CandidateId readout, uint32_t other, uint32_t edge) {
    if (memo->edges.verdict[other]) return false;
    Accuracy had = accuracy_over(memo, readout, edge), left = accuracy_over(memo, readout, other);
    const DemandTable *demands = &memo->demands;
    for (uint32_t row = memo->groups.first_demand[memo->candidates.group[readout.index].index];
         row != NO_INDEX; row = demands->next[row])
        /* Where readouts share a target, a better one leaves more for the others. */
        if (accuracy_meets_demand(memo, had, row) &&
            (demands->readouts[row] > 1 || !accuracy_meets_demand(memo, left, row)))
            return false;
    return true;
}

static void mark_critical_sizes(Pruner *pruner, CandidateId readout) {
    const Memo *memo = pruner->memo;
    bool is_loose = pruner->is_loose[memo->candidates.group[readout.index].index];
    const SmallerSizes *smaller =
        size_order_of(&pruner->order, memo, candidate_input(memo, readout, 0));
    /* A readout has an edge from each offer, in their order. */
    InputId input = memo->candidates.first_input[readout.index];
    uint32_t first = memo->inputs.first_edge[input.index].index;
    FOR_EACH_EDGE (edge, memo, input) {
        if (memo->edges.verdict[edge.index]) continue;
        ParameterSet *critical = &pruner->offers[memo->edges.offer[edge.index].index].critical;
        for (int i = 0; i < MAX_PARAMETERS; i++) {
            uint32_t other = smaller[edge.index - first].by_parameter[i];
            if (!(*critical >> i & 1) &&
                (is_loose || other == NO_INDEX ||
                 !serves_as_well(memo, readout, first + other, edge.index)))
                *critical |= (ParameterSet)(1 << i);
        }
    }
}

/* Demands pass down with the least factor of each contract, which not all errors get. */
static void mark_loose_inputs(Pruner *pruner, CandidateId candidate) {
    const Memo *memo = pruner->memo;
    uint32_t position = 0;
    FOR_EACH_INPUT (input, memo, candidate) {
        MetricSet metrics = memo->inputs.accepted_metrics[input.index];
        bool is_loose = metrics && pruner->is_loose[memo->candidates.group[candidate.index].index];
        for (Metric metric = 1; metric < METRIC_COUNT && !is_loose; metric++)
            is_loose = metrics & METRIC_BIT(metric) &&
                       !contract_is_linear(memo, candidate, metric, position);
        pruner->is_loose[memo->inputs.group[input.index].index] |= is_loose;
        position++;
    }
}

static void pass_down(Pruner *pruner, CandidateId candidate) {
    const Memo *memo = pruner->memo;
    Sizing *offers = pruner->offers;
    uint32_t made = memo->candidates.offer[candidate.index].index;
    bool has_parts = offers[made].is_part || memo->candidates.input_count[candidate.index] > 1;
    uint32_t fellow = offers[made].is_part ? made : NO_INDEX;
    FOR_EACH_INPUT (input, memo, candidate) {
        FOR_EACH_EDGE (edge, memo, input) {
            uint32_t read = memo->edges.offer[edge.index].index;
            offers[read].critical |= offers[made].critical;
            if (!has_parts) continue;
            offers[read].is_part = true;
            if (fellow == NO_INDEX) fellow = read;
            sets_unite(pruner->classes, read, fellow);
        }
    }
}

static bool passes_sketches_on(const Memo *memo, CandidateId candidate) {
    return memo->candidates.summary[candidate.index].index &&
           memo->groups.family[candidate_input(memo, candidate, 0).index];
}

static void find_critical_sizes(Pruner *pruner) {
    const Memo *memo = pruner->memo;
    for (uint32_t i = memo->order.count; i-- > 0;) {
        FOR_EACH_CANDIDATE (candidate, memo, memo->order.items[i]) {
            if (!pruner->usable[candidate.index]) continue;
            if (candidate_reads_sketch(memo, candidate))
                mark_critical_sizes(pruner, candidate);
            else if (passes_sketches_on(memo, candidate))
                pass_down(pruner, candidate);
            else
                mark_loose_inputs(pruner, candidate);
        }
    }
    for (uint32_t offer = 0; offer < memo->offers.count; offer++)
        pruner->offers[sets_root(pruner->classes, offer)].critical |=
            pruner->offers[offer].critical;
}

static bool can_be_made(Pruner *pruner, CandidateId candidate) {
    const Memo *memo = pruner->memo;
    uint32_t made = memo->candidates.offer[candidate.index].index;
    if (!passes_sketches_on(memo, candidate))
        return pruner->offers[sets_root(pruner->classes, made)].critical == ALL_PARAMETERS;
    FOR_EACH_INPUT (input, memo, candidate) {
        bool is_fed = false;
        FOR_EACH_EDGE (edge, memo, input)
            is_fed |= pruner->offers[memo->edges.offer[edge.index].index].is_left;
        if (!is_fed) return false;
    }
    return true;
}

uint32_t drop_oversized_sketches(const Memo *memo, AlternativeSet *usable) {
    if (!memo->enforces_targets || !memo->guarantees.count) return 0;
    Pruner pruner = {.memo = memo,
                     .usable = usable,
                     .offers = ALLOCATE(Sizing, memo->offers.count),
                     .classes = ALLOCATE(uint32_t, memo->offers.count),
                     .is_loose = ALLOCATE(bool, memo->groups.count)};
    for (uint32_t offer = 0; offer < memo->offers.count; offer++) pruner.classes[offer] = offer;
    find_critical_sizes(&pruner);

    uint32_t dropped = 0;
    for (uint32_t i = 0; i < memo->order.count; i++) {
        FOR_EACH_CANDIDATE (candidate, memo, memo->order.items[i]) {
            if (!usable[candidate.index] || !memo->candidates.summary[candidate.index].index)
                continue;
            if (can_be_made(&pruner, candidate))
                pruner.offers[memo->candidates.offer[candidate.index].index].is_left = true;
            else
                usable[candidate.index] = 0, dropped++;
        }
    }
    free(pruner.offers);
    free(pruner.classes);
    free(pruner.is_loose);
    size_order_free(&pruner.order);
    return dropped;
}
