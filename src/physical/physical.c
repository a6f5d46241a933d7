#include "physical/physical.h"

static void prune(PhysicalTable *physical, CandidateId candidate, Alternative alternative,
                  PruneReason reason) {
    physical->usable[candidate.index] &= (AlternativeSet)~ALTERNATIVE_BIT(alternative);
    physical->prune_reasons[candidate.index] |= (uint32_t)reason << 4 * alternative;
}

/* What does not depend on the evaluation time can run at ingestion, and so can its inputs. */
static bool *find_ingestible_groups(const Memo *memo) {
    bool *ingestible = ALLOCATE(bool, memo->groups.count);
    for (uint32_t i = memo->order.count; i-- > 0;) {
        GroupId group = memo->order.items[i];
        ingestible[group.index] |= !(memo->groups.traits[group.index] & TRAIT_VARIES);
        if (!ingestible[group.index]) continue;
        FOR_EACH_CANDIDATE (candidate, memo, group)
            FOR_EACH_INPUT (input, memo, candidate)
                ingestible[memo->inputs.group[input.index].index] = true;
    }
    return ingestible;
}

static bool has_known_grid(const Memo *memo, GroupId group) {
    for (uint32_t grid = memo->groups.first_grid[group.index]; grid != NO_INDEX;
         grid = memo->grids.next[grid])
        if (memo->grids.width_ms[grid] > 0) return true;
    return false;
}

static AlternativeSet offered_alternatives(const Memo *memo, GroupId group, bool ingestible) {
    uint8_t traits = memo->groups.traits[group.index];
    OperatorKind kind = group_operation(memo, group)->kind;
    bool chain = kind == OPERATOR_WINDOW_CHAIN;
    AlternativeSet offered = ALTERNATIVE_BIT(AT_QUERY) | ALTERNATIVE_BIT(AT_QUERY_SHARED);
    if (!(traits & TRAIT_UNKEEPABLE) && !rows_can_be_late(memo, group) &&
        (chain || (memo->groups.shape[group.index] != SHAPE_STREAM && has_known_grid(memo, group))))
        offered |= ALTERNATIVE_BIT(AT_QUERY_KEPT);

    /* A counter's state needs its rows in order, which only time series promise by themselves. */
    const Family *family = group_family(memo, group);

    /* No variable has a value while rows arrive. */
    if (traits & TRAIT_UNKEEPABLE && traits & TRAIT_VARIES) return offered;
    bool unordered = traits & TRAIT_RELATIONAL && !memo->workload->facts.has_out_of_order_bound;
    if (!ingestible || (family && family->one_series_only && unordered)) return offered;
    /* A step is evaluated once, when its time comes, so it would miss a late row. */
    if (kind == OPERATOR_STEPS && rows_can_be_late(memo, group)) return offered;
    /* What a step reads at ingestion is rows, which its ranges hold. */
    if (family && operator_takes_interval(kind)) return offered;
    return offered | ALTERNATIVE_BIT(AT_INGESTION) |
           (chain ? ALTERNATIVE_BIT(AT_INGESTION_KEPT) : 0);
}

static bool inputs_can_be_built(const Memo *memo, const AlternativeSet *buildable,
                                CandidateId candidate, Alternative alternative) {
    FOR_EACH_INPUT (input, memo, candidate) {
        AlternativeSet producers = 0;
        FOR_EACH_EDGE (edge, memo, input)
            if (!memo->edges.verdict[edge.index])
                producers |= buildable[memo->edges.offer[edge.index].index];
        if (!(producers & alternatives_readable_by(alternative))) return false;
    }
    return true;
}

/* What holds for every size of a candidate. */
typedef struct {
    CandidateId candidate;
    AlternativeSet offered;
    PruneReason reasons[ALTERNATIVE_COUNT];
} Objections;

static bool differ_only_in_size(const Memo *memo, CandidateId candidate, CandidateId other) {
    return candidates_are_alike(memo, candidate, other) &&
           SAME_ID(memo->candidates.level[candidate.index], memo->candidates.level[other.index]);
}

static Objections find_objections(const Memo *memo, CandidateId candidate, AlternativeSet offered) {
    /* It would evaluate steps that are past; a range of steps holds them instead. */
    if (candidate_operation(memo, candidate)->kind == OPERATOR_SUBQUERY)
        offered &= (AlternativeSet)~ALTERNATIVE_BIT(AT_INGESTION);
    /* Windows are merged onward as they close. A query would read the narrow ones. */
    if (chain_reads_windows(memo, candidate)) offered &= ALTERNATIVE_BIT(AT_INGESTION_KEPT);
    Objections objections = {candidate, offered, {NOT_PRUNED}};
    for (Alternative alternative = 0; alternative < ALTERNATIVE_COUNT; alternative++) {
        if (!(offered & ALTERNATIVE_BIT(alternative))) continue;
        /* Nothing tells a shared query-time result from an unshared one. */
        objections.reasons[alternative] = alternative == AT_QUERY_SHARED
                                              ? objections.reasons[AT_QUERY]
                                              : physical_objection(memo, candidate, alternative);
    }
    return objections;
}

static void keep_buildable(const Memo *memo, PhysicalTable *physical) {
    bool *ingestible = find_ingestible_groups(memo);
    AlternativeSet *buildable = ALLOCATE(AlternativeSet, memo->offers.count);
    for (uint32_t i = 0; i < memo->order.count; i++) {
        GroupId group = memo->order.items[i];
        AlternativeSet of_group = offered_alternatives(memo, group, ingestible[group.index]);
        Objections objections = {.candidate = NO_ID(CandidateId)};
        FOR_EACH_CANDIDATE (candidate, memo, group) {
            if (!candidate_is_alive(memo, candidate)) continue;
            if (!differ_only_in_size(memo, candidate, objections.candidate))
                objections = find_objections(memo, candidate, of_group);
            physical->usable[candidate.index] = objections.offered;
            for (Alternative alternative = 0; alternative < ALTERNATIVE_COUNT; alternative++) {
                if (!(objections.offered & ALTERNATIVE_BIT(alternative))) continue;
                PruneReason reason = objections.reasons[alternative];
                if (!reason && !inputs_can_be_built(memo, buildable, candidate, alternative))
                    reason = PRUNED_NO_BUILDABLE_PRODUCER;
                if (reason) prune(physical, candidate, alternative, reason);
            }
            buildable[memo->candidates.offer[candidate.index].index] |=
                physical->usable[candidate.index];
        }
    }
    free(buildable);
    free(ingestible);
}

static void keep_reaching(const Memo *memo, PhysicalTable *physical) {
    AlternativeSet *read = ALLOCATE(AlternativeSet, memo->offers.count);
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query]))
            FOR_EACH_OFFER (offer, memo, memo->roots.items[query])
                read[offer.index] = alternatives_readable_by(AT_QUERY);
    for (uint32_t i = memo->order.count; i-- > 0;) {
        FOR_EACH_CANDIDATE (candidate, memo, memo->order.items[i]) {
            AlternativeSet wanted = read[memo->candidates.offer[candidate.index].index], reads = 0;
            for (Alternative alternative = 0; alternative < ALTERNATIVE_COUNT; alternative++) {
                if (!(physical->usable[candidate.index] & ALTERNATIVE_BIT(alternative))) continue;
                if (wanted & ALTERNATIVE_BIT(alternative))
                    reads |= alternatives_readable_by(alternative);
                else
                    prune(physical, candidate, alternative, PRUNED_REACHES_NO_OUTPUT);
            }
            FOR_EACH_INPUT (input, memo, candidate)
                FOR_EACH_EDGE (edge, memo, input)
                    if (!memo->edges.verdict[edge.index])
                        read[memo->edges.offer[edge.index].index] |= reads;
        }
    }
    free(read);
}

PhysicalTable physical_expand(const Memo *memo) {
    uint32_t count = memo->candidates.count;
    PhysicalTable physical = {count, count, ALLOCATE(AlternativeSet, count),
                              ALLOCATE(uint32_t, count)};
    keep_buildable(memo, &physical);
    keep_reaching(memo, &physical);
    return physical;
}

const char *alternative_timing(Alternative alternative) {
    return alternative_is_at_ingestion(alternative) ? "ingestion_time" : "query_time";
}

const char *alternative_lifetime(Alternative alternative) {
    if (alternative_is_kept(alternative)) return "across_evaluations";
    return alternative == AT_QUERY_SHARED ? "one_evaluation" : "none";
}
