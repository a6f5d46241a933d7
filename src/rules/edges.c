#include "rules/edges.h"

#include "kernels/kernels.h"

static bool merging_matters(const Family *family) {
    for (size_t i = 0; family && i < family->answer_count; i++)
        if (family->answers[i].lost_in_merge) return true;
    return false;
}

/* A filter counts too: it may pass merged states on. */
static bool may_be_merged(const Memo *memo, CandidateId candidate) {
    OperatorKind kind = candidate_operation(memo, candidate)->kind;
    return kind == OPERATOR_SUMMARY_MERGE || kind == OPERATOR_FILTER;
}

/* Where one group's sketch offers are. Entries that other groups left are told by their rows. */
typedef struct {
    GroupId group;
    uint32_t (*by_summary)[2]; /* and by whether they are merged */
} SketchOffers;

/* Sketch offers are found again through the index; the others are few, and are searched. */
static OfferId find_offer(Memo *memo, SketchOffers *index, CandidateId candidate,
                          bool keeps_merged_apart) {
    OfferTable *offers = &memo->offers;
    GroupId group = memo->candidates.group[candidate.index];
    SummaryId summary = memo->candidates.summary[candidate.index];
    uint8_t metric = candidate_level(memo, candidate)->metric;
    bool merged = keeps_merged_apart && may_be_merged(memo, candidate);
    uint32_t row = memo->groups.first_offer[group.index].index;
    if (summary.index) {
        uint32_t *entry = &index->by_summary[summary.index][merged];
        if (*entry == NO_INDEX || *entry < row) *entry = offers->count;
        row = *entry;
    } else {
        while (row < offers->count && offers->metric[row] != metric) row++;
    }
    if (row == offers->count) {
        offer_table_append(offers);
        offers->group[row] = group;
        offers->summary[row] = summary;
        offers->metric[row] = metric;
        offers->merged[row] = merged;
    }
    return (OfferId){row};
}

static void build_offers(Memo *memo, SketchOffers *index) {
    memo->offers.count = 0;
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        uint32_t first = memo->offers.count;
        memo->groups.first_offer[group.index] = (OfferId){first};
        bool keeps_merged_apart = merging_matters(group_family(memo, group));
        FOR_EACH_CANDIDATE (candidate, memo, group)
            memo->candidates.offer[candidate.index] =
                find_offer(memo, index, candidate, keeps_merged_apart);
        memo->groups.offer_count[group.index] = memo->offers.count - first;
    }
}

static void add_edge(Memo *memo, InputId input, uint32_t offer, uint32_t guarantee) {
    uint32_t row = edge_table_append(&memo->edges);
    memo->edges.offer[row] = (OfferId){offer};
    memo->edges.input[row] = input;
    memo->edges.guarantee[row] = guarantee;
}

static Hash guarantee_key(SummaryId summary, Function function, bool merged, double failure) {
    return (Hash){(uint64_t)summary.index << 32 | function << 1 | merged, number_bits(failure)};
}

static uint32_t find_guarantee(Memo *memo, Map *known, CandidateId readout, OfferId offer) {
    SummaryId summary = memo->offers.summary[offer.index];
    bool merged = memo->offers.merged[offer.index];
    GuaranteeTable *table = &memo->guarantees;
    Function function = candidate_operation(memo, readout)->function;
    double failure = candidate_level(memo, readout)->failure;
    uint32_t row =
        map_intern(known, guarantee_key(summary, function, merged, failure), table->count);
    if (row == table->count) {
        guarantee_table_append(table);
        table->summary[row] = summary;
        table->function[row] = function;
        table->merged[row] = merged;
        table->allowed_failure[row] = failure;
    }
    return row;
}

/* The sizes of one expression come in a row, so an input's group seldom changes. */
static void connect_same_size(Memo *memo, SketchOffers *index, InputId input, SummaryId summary) {
    const OfferTable *offers = &memo->offers;
    GroupId group = memo->inputs.group[input.index];
    if (!SAME_ID(index->group, group))
        FOR_EACH_OFFER (offer, memo, group)
            index->by_summary[offers->summary[offer.index].index][offers->merged[offer.index]] =
                offer.index;
    index->group = group;
    for (int merged = 0; merged < 2; merged++) {
        uint32_t offer = index->by_summary[summary.index][merged];
        if (offer != NO_INDEX && SAME_ID(offers->group[offer], group))
            add_edge(memo, input, offer, NO_INDEX);
    }
}

/* A candidate that passes sketches on reads only sketches of its own size. */
static void connect_input(Memo *memo, SketchOffers *indexes, Map *guarantees, InputId input) {
    CandidateId consumer = memo->inputs.candidate[input.index];
    GroupId group = memo->inputs.group[input.index];
    SummaryId summary = memo->candidates.summary[consumer.index];
    OperatorKind kind = candidate_operation(memo, consumer)->kind;
    if (summary.index && kind != OPERATOR_SUMMARY_BUILD &&
        (kind != OPERATOR_WINDOW_CHAIN || group_family(memo, group))) {
        uint32_t position = input.index - memo->candidates.first_input[consumer.index].index;
        connect_same_size(memo, &indexes[position], input, summary);
        return;
    }
    bool needs_guarantee = memo->enforces_targets && candidate_reads_sketch(memo, consumer);
    FOR_EACH_OFFER (offer, memo, group)
        add_edge(memo, input, offer.index,
                 needs_guarantee ? find_guarantee(memo, guarantees, consumer, offer) : NO_INDEX);
}

void build_edges(Memo *memo) {
    SketchOffers indexes[MAX_INPUTS]; /* one for each position of an input */
    uint32_t sizes = memo->summaries.count,
             (*entries)[2] = reallocate(NULL, sizes, MAX_INPUTS * sizeof *entries);
    memset(entries, 0xFF, sizes * (MAX_INPUTS * sizeof *entries));
    for (size_t i = 0; i < MAX_INPUTS; i++)
        indexes[i] = (SketchOffers){NO_ID(GroupId), entries + i * sizes};
    build_offers(memo, &indexes[0]);

    Map guarantees = {0};
    const GuaranteeTable *table = &memo->guarantees;
    uint32_t evaluated = table->count;
    for (uint32_t row = 0; row < evaluated; row++)
        map_intern(&guarantees,
                   guarantee_key(table->summary[row], table->function[row], table->merged[row],
                                 table->allowed_failure[row]),
                   row);
    memo->edges.count = 0;
    FOR_EACH_ID (InputId, input, memo->inputs.count) {
        uint32_t first = memo->edges.count;
        connect_input(memo, indexes, &guarantees, input);
        memo->inputs.first_edge[input.index] = (EdgeId){first};
        memo->inputs.edge_count[input.index] = memo->edges.count - first;
    }
    free(entries);
    map_free(&guarantees);

    kernel_guarantees(memo, evaluated);
    kernel_edge_check(memo);
}
