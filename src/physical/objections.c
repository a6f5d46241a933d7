/* What rules out a physical alternative: facts about the data, and the deployment's capabilities.
 */
#include "physical/physical.h"

static bool matches(const char *pattern, const char *name) {
    return !pattern || (name && strcmp(pattern, name) == 0);
}

static bool is_supported(const Deployment *deployment, const Family *family, const char *readout) {
    if (!deployment->supported_summaries || !family_is_sketch(family)) return true;
    for (uint32_t i = 0; i < deployment->supported_summary_count; i++) {
        const SupportedSummary *supported = &deployment->supported_summaries[i];
        if (!matches(supported->family, family->name)) continue;
        if (!readout || !supported->readouts) return true;
        for (uint32_t j = 0; j < supported->readout_count; j++)
            if (matches(supported->readouts[j], readout)) return true;
    }
    return false;
}

static bool lacks_counter_semantics(const Deployment *deployment, Function function) {
    bool both = function == FUNCTION_RATE || function == FUNCTION_INCREASE;
    bool resets = both || function == FUNCTION_IRATE || function == FUNCTION_RESETS;
    bool extrapolates = both || function == FUNCTION_DELTA;
    return (resets && !stated_or(deployment->counter_reset_handling, true)) ||
           (extrapolates && !stated_or(deployment->counter_extrapolation, true));
}

static bool lacks_windows(const Deployment *deployment, const Family *family) {
    for (uint32_t i = 0; i < deployment->family_without_windows_count; i++)
        if (matches(deployment->families_without_windows[i], family->name)) return true;
    return false;
}

static bool agrees(Stated stated, bool actual) { return stated_or(stated, actual) == actual; }

static bool has_measure(const Ir *ir, const Operation *operation, const char *pattern) {
    if (!pattern) return true;
    if (operation->kind == OPERATOR_AGGREGATE)
        return matches(pattern, function_name(operation->function));
    for (uint32_t i = 0;
         operation->kind == OPERATOR_MEASURES && i < term_count(ir, operation->arguments); i++)
        if (matches(pattern,
                    function_name(term_of(ir, term_child(ir, operation->arguments, i))->function)))
            return true;
    return false;
}

static bool is_excluded(const Memo *memo, const Operation *operation, const Family *family,
                        const char *readout, Alternative alternative) {

    const Deployment *deployment = &memo->workload->deployment;
    for (uint32_t i = 0; i < deployment->excluded_candidate_count; i++) {
        const CandidatePattern *pattern = &deployment->excluded_candidates[i];
        if (agrees(pattern->at_ingestion, alternative_is_at_ingestion(alternative)) &&
            agrees(pattern->kept_across_evaluations, alternative_is_kept(alternative)) &&
            matches(pattern->operator_name, operator_name(operation->kind)) &&
            matches(pattern->family, family ? family->name : NULL) &&
            matches(pattern->readout, readout) &&
            has_measure(&memo->ir, operation, pattern->measure))
            return true;
    }
    return false;
}

/* What rules out any of the operators that a fused one stands for rules out running them as one. */
static PruneReason objection_to_parts(const Memo *memo, CandidateId fused,
                                      Alternative alternative) {
    GroupId part = memo->candidates.group[fused.index], input = candidate_input(memo, fused, 0);
    for (; !SAME_ID(part, input); part = group_input(memo, part, 0)) {
        PruneReason reason =
            physical_objection(memo, memo->groups.first_candidate[part.index], alternative);
        if (reason) return reason;
        if (alternative == AT_QUERY_KEPT) alternative = AT_QUERY;
    }
    return NOT_PRUNED;
}

PruneReason physical_objection(const Memo *memo, CandidateId candidate, Alternative alternative) {
    const Deployment *deployment = &memo->workload->deployment;
    const Operation *operation = candidate_operation(memo, candidate);
    GroupId group = memo->candidates.group[candidate.index];
    const Family *family = candidate_family(memo, candidate);
    const char *readout =
        candidate_reads_sketch(memo, candidate) ? candidate_answer(memo, candidate)->readout : NULL;
    bool chain = operation->kind == OPERATOR_WINDOW_CHAIN;
    bool at_ingestion = alternative_is_at_ingestion(alternative);

    if (family && (chain || operation->kind == OPERATOR_SUMMARY_BUILD) &&
        family->needs_non_negative_weights && !sign_is_non_negative(memo->groups.sign[group.index]))
        return PRUNED_COUNT_MIN_WEIGHTS;
    if (family && !is_supported(deployment, family, readout)) return PRUNED_SUMMARY_NOT_SUPPORTED;
    if (lacks_counter_semantics(deployment, operation->function)) return PRUNED_COUNTER_SEMANTICS;
    if (at_ingestion && !facts_are_ingesting(&memo->workload->facts))
        return PRUNED_NO_INGESTION_PIPELINE;
    /* At ingestion, a range holds its rows itself. */
    bool needs_raw_data =
        at_ingestion ? operator_takes_interval(operation->kind) : operation->kind == OPERATOR_SCAN;
    if (needs_raw_data && !stated_or(deployment->raw_data_retained, true))
        return PRUNED_RAW_DATA_NOT_RETAINED;
    if (alternative == AT_QUERY_KEPT &&
        !stated_or(deployment->query_time_results_retained, false) &&
        !recorded_period_ms(memo, group))
        return PRUNED_RESULTS_NOT_RETAINED;
    if (family && group_family(memo, group) && (chain || alternative_is_kept(alternative)) &&
        lacks_windows(deployment, family))
        return PRUNED_NOT_MERGEABLE;
    if (is_excluded(memo, operation, family, readout, alternative)) return PRUNED_EXCLUDED;
    if (chain_reads_windows(memo, candidate) &&
        is_excluded(memo, &(Operation){.kind = OPERATOR_SUMMARY_MERGE}, family, NULL, alternative))
        return PRUNED_EXCLUDED;
    return operator_is_fused(operation->kind) ? objection_to_parts(memo, candidate, alternative)
                                              : NOT_PRUNED;
}

const char *prune_reason_name(PruneReason reason) {
    static const char *const names[] = {
        [NOT_PRUNED] = "NotPruned",
        [PRUNED_COUNT_MIN_WEIGHTS] = "CountMinWeightsNotProvenNonNegative",
        [PRUNED_NO_INGESTION_PIPELINE] = "NoIngestionPipeline",
        [PRUNED_RAW_DATA_NOT_RETAINED] = "RawDataNotRetained",
        [PRUNED_RESULTS_NOT_RETAINED] = "QueryTimeResultsNotRetained",
        [PRUNED_NO_BUILDABLE_PRODUCER] = "InputHasNoBuildableProducer",
        [PRUNED_REACHES_NO_OUTPUT] = "ReachesNoQueryOutput",
        [PRUNED_SUMMARY_NOT_SUPPORTED] = "SummaryNotSupported",
        [PRUNED_COUNTER_SEMANTICS] = "CounterSemanticsNotSupported",
        [PRUNED_NOT_MERGEABLE] = "StateNotMergeableAcrossWindows",
        [PRUNED_EXCLUDED] = "ExcludedByDeployment",
    };
    return names[reason];
}
