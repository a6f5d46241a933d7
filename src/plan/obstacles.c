#include "plan/obstacles.h"

#include "memo/guarantee.h"

const char *objection_words(PruneReason reason) {
    switch (reason) {
    case PRUNED_COUNT_MIN_WEIGHTS:
        return "needs values that are stated to be non_negative (column_signs)";
    case PRUNED_NO_INGESTION_PIPELINE: return "needs data that is being ingested (arrival)";
    case PRUNED_SUMMARY_NOT_SUPPORTED: return "is not in supported_summaries";
    case PRUNED_COUNTER_SEMANTICS:
        return "needs reset handling or extrapolation that counter_semantics denies";
    case PRUNED_RAW_DATA_NOT_RETAINED: return "needs raw data, but raw_data_retained is false";
    case PRUNED_RESULTS_NOT_RETAINED:
        return "needs a deployment that states query_time_results_retained";
    case PRUNED_NOT_MERGEABLE: return "is listed in state_not_mergeable_across_windows";
    default: return "is ruled out by excluded_candidates";
    }
}

PruneReason objection_below(const Memo *memo, CandidateId readout) {
    PruneReason reason = NOT_PRUNED;
    Alternative alternative = AT_QUERY;
    for (CandidateId at = readout; !reason;) {
        OperatorKind kind = candidate_operation(memo, at)->kind;
        alternative = kind == OPERATOR_WINDOW_CHAIN      ? AT_INGESTION_KEPT
                      : alternative == AT_INGESTION_KEPT ? AT_INGESTION
                                                         : alternative;
        reason = physical_objection(memo, at, alternative);
        if (kind == OPERATOR_SCAN || kind == OPERATOR_SUMMARY_BUILD) break;
        at = memo->groups.last_candidate[candidate_input(memo, at, 0).index];
    }
    return reason;
}

MetricSet metrics_carried(const Memo *memo, CandidateId candidate, uint32_t input) {
    MetricSet carried = 0;
    for (Metric metric = 1; metric < METRIC_COUNT; metric++)
        if (contract_of(memo, candidate, metric).carries[input]) carried |= METRIC_BIT(metric);
    return carried;
}

static bool some_size_has_bound(const Memo *memo, GroupId state, const Answer *answer,
                                bool merged) {
    FOR_EACH_OFFER (offer, memo, state)
        if (summary_has_bound(memo, memo->offers.summary[offer.index], answer, merged)) return true;
    return false;
}

Shortfall shortfall_of(const Memo *memo, const Query *query, CandidateId readout, MetricSet carried,
                       bool merged) {
    const Answer *answer = candidate_answer(memo, readout);
    const Level *level = candidate_level(memo, readout);
    GroupId state = candidate_input(memo, readout, 0);
    if (!some_size_has_bound(memo, state, answer, false)) return SHORT_OF_BOUND;
    if (!some_size_has_bound(memo, state, answer, merged)) return SHORT_AFTER_MERGE;
    if (answer->needs_one_sign && memo->groups.sign[state.index] == SIGN_UNKNOWN)
        return SHORT_OF_SIGN;
    if (!(target_metrics(&query->target) & METRIC_BIT(level->metric)))
        return SHORT_OF_TARGET_METRIC;
    if (!(carried & METRIC_BIT(level->metric))) return SHORT_OF_CARRIED_METRIC;
    if (level->uncounted_query == NO_INDEX) return SHORT_OF_SIZE;
    return group_is_relational(memo, state) ? SHORT_OF_GROUP_COUNT : SHORT_OF_COUNT;
}

const char *shortfall_words(Shortfall shortfall) {
    static const char *const words[] = {
        [SHORT_OF_BOUND] = "has no sound error bound",
        [SHORT_AFTER_MERGE] = "loses its error bound when windows are merged",
        [SHORT_OF_SIGN] = "needs values that are stated to be of one sign (column_signs)",
        [SHORT_OF_TARGET_METRIC] = "bounds another kind of error than the target's",
        [SHORT_OF_CARRIED_METRIC] =
            "bounds a kind of error that the operators above it do not carry",
        [SHORT_OF_COUNT] = "needs a series_count, to share out the failure probability",
        [SHORT_OF_GROUP_COUNT] =
            ("needs a count of the groups, to share out the failure probability "
             "(distinct_values_per_label; a time or a computed key has none)"),
        [SHORT_OF_SIZE] = "cannot meet the target through the operators above it, at any size",
    };
    return words[shortfall];
}

const char *unchained_words(const Memo *memo, GroupId state) {
    uint8_t traits = operation_term_traits(&memo->ir, group_operation(memo, state));
    if (traits & TERM_HAS_VARIABLE) return "the aggregate reads a variable";
    if (traits & TERM_VARIES) return "the aggregate reads the clock";
    const Operation *below = group_operation(memo, group_input(memo, state, 0));
    if (below->kind == OPERATOR_TIME_RANGE) return "the rule is switched off (--disable chains)";
    if (below->kind == OPERATOR_FILTER && group_is_relational(memo, state) &&
        operation_term_traits(&memo->ir, below) & TERM_VARIES)
        return "a test that changes between runs is left after the time range (a plain range is "
               "> with <=, or >= with <)";
    return "the aggregate does not read a plain time range";
}

const char *chain_obstacle(const Model *model, const Query *query, GroupId scan, Place scanned) {
    const Context *context = context_of(&model->contexts, scanned.context);
    const Schedule *schedule = &query->schedule;
    if (group_operation(model->memo, scan)->flags & FLAG_ALL_ROWS)
        return "no window chain can stand in for a whole table: that takes a range such as ts > "
               "now() - INTERVAL '1 hour'";
    if (operation_term_traits(&model->memo->ir, group_operation(model->memo, scan)) &
        TERM_HAS_VARIABLE)
        return "no window chain can be built for a variable, whose value only a request tells";
    if (group_is_pinned(model->memo, scan))
        return "no state can be built of what may be native histograms (if they are floats, state "
               "their metric_type)";
    if (scanned.window.latest_only)
        return "an instant selector must see stale markers, which no window chain records";
    if (!facts_are_ingesting(&model->memo->workload->facts))
        return "nothing can be built at ingestion, as the data is not arriving (arrival)";
    if (schedule->unpredictable)
        return "nothing can be built in advance, as the query is not predictable (predictability)";
    if (context->notice_ms < place_reach_ms(&model->contexts, scanned))
        return context->notice_ms == schedule_notice_ms(schedule)
                   ? "the query is known too late to build what it reads (known_at)"
                   : "no kept window can serve an @ modifier";
    if (context->newest_ms + scanned.window.newest_ms < 0)
        return "no kept window can serve a negative offset";
    if (context->grid_ms) return NULL;
    return context->oldest_ms > context->span_ms
               ? "no window can be aligned with a subquery that names no step"
               : "no window can be aligned with a schedule whose phase is unknown (use "
                 "fixed_interval_at)";
}
