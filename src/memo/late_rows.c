#include "memo/late_rows.h"

void mark_late_writes(Memo *memo) {
    const Map *late_metrics = &memo->workload->facts.late_metrics;
    if (!late_metrics->count) return;
    uint8_t *traits = memo->groups.traits;
    /* A group's defining inputs are older than it is. */
    FOR_EACH_ID (GroupId, group, memo->groups.count) {
        const Operation *operation = group_operation(memo, group);
        if (operation->kind == OPERATOR_SCAN && !group_is_relational(memo, group) &&
            map_find(late_metrics, symbol_hash(&memo->ir.symbols, operation->source)) != NO_INDEX)
            traits[group.index] |= TRAIT_WRITTEN_LATE;
        FOR_EACH_INPUT (input, memo, memo->groups.first_candidate[group.index])
            traits[group.index] |=
                traits[memo->inputs.group[input.index].index] & TRAIT_WRITTEN_LATE;
    }
}

bool rows_can_be_late(const Memo *memo, GroupId group) {
    const DataFacts *facts = &memo->workload->facts;
    if (!facts_are_ingesting(facts)) return false;
    if (memo->groups.traits[group.index] & TRAIT_WRITTEN_LATE) return true;
    /* Only time series promise by themselves to arrive in order. */
    return facts->has_out_of_order_bound ? facts->max_out_of_order_ms > 0
                                         : group_is_relational(memo, group);
}
