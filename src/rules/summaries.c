/* exact-states and sketches: build a state for each group, then read the aggregate from it.
 *   before: Aggregate[f](x)
 *   after:  SummaryEstimate[f](SummaryAgg[family](x)), for each family that answers f
 * States can be shared, merged and kept, where finished aggregates often cannot. */
#include "rules/rule.h"

static GroupId add_state_for(const RuleRun *run, GroupId aggregate, const Family *family,
                             bool counts_rows) {
    Operation build =
        operation_grouped_like(group_operation(run->memo, aggregate), OPERATOR_SUMMARY_BUILD);
    build.family = family_number(family);
    build.function = counts_rows ? FUNCTION_COUNT : FUNCTION_NONE;
    return add_state(run, build, group_input(run->memo, aggregate, 0));
}

static void add_families(const RuleRun *run, GroupId aggregate, bool sketches) {
    Function function = group_operation(run->memo, aggregate)->function;
    const Family *family;
    for (uint32_t number = 1; (family = family_of(number)); number++) {
        const Answer *answer = family_answer(family, function);
        if (!answer || family_is_sketch(family) != sketches) continue;
        GroupId state = add_state_for(run, aggregate, family, answer->counts_rows);
        add_readout(run, aggregate, &state, 1);
    }
}

void add_exact_states(const RuleRun *run) {
    FOR_EACH_ID (GroupId, group, run->group_count) {
        if (!is_summarisable(run->memo, group)) continue;
        add_families(run, group, false);
        /* Averages do not merge, but their sums and counts do. */
        if (group_operation(run->memo, group)->function == FUNCTION_AVG) {
            GroupId states[2];
            states[0] = add_state_for(run, group, &sum_family, false);
            states[1] = add_state_for(run, group, &count_family, false);
            add_readout(run, group, states, 2);
        }
    }
}

void add_sketches(const RuleRun *run) {
    FOR_EACH_ID (GroupId, group, run->group_count) {
        if (run->approximate[group.index] && is_summarisable(run->memo, group))
            add_families(run, group, true);
    }
}
