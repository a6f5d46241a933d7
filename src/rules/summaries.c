/* exact-states, sketches and hydra: build states, then read the aggregate from them.
 *   before: Aggregate[f](x)
 *   after:  SummaryEstimate[f](SummaryAgg[family](x)), for each family that answers f
 * States can be shared, merged and kept, where finished aggregates often cannot. */
#include "rules/rule.h"

static void add_to_aggregates(const RuleRun *run, unsigned kind) {
    FOR_EACH_ID (GroupId, group, run->group_count) {
        if (!is_summarisable(run->memo, group) ||
            (kind != EXACT_STATES && !run->approximate[group.index]))
            continue;
        Operation aggregate = *group_operation(run->memo, group);
        add_states_for(run, group, &aggregate, group_input(run->memo, group, 0), kind);
    }
}

void add_exact_states(const RuleRun *run) { add_to_aggregates(run, EXACT_STATES); }

void add_sketches(const RuleRun *run) { add_to_aggregates(run, OWN_SKETCHES); }

void add_shared_sketches(const RuleRun *run) { add_to_aggregates(run, SHARED_SKETCHES); }
