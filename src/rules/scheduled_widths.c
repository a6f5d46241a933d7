/* scheduled-widths: whole-windows also offers the width that suits how often a state is read.
 *   before: windows of 1h for rate(m[1d]), which suit a rule that runs each minute
 *   after:  also of 4h if it runs every half hour, since windows are held for longer per read
 * It adds no candidate itself, and only finds each group's most frequent reader. */
#include "rules/rule.h"

#include <math.h>

/* 0 for queries that do not repeat. */
static double evaluations_per_second(const Schedule *schedule) {
    return (double)schedule_step_count(schedule) * schedule_requests_per_second(schedule, INFINITY);
}

void add_scheduled_widths(const RuleRun *run) {
    const Memo *memo = run->memo;
    double *rates = run->reads_per_second;
    for (uint32_t query = 0; query < memo->roots.count; query++) {
        GroupId root = memo->roots.items[query];
        if (HAS_ID(root))
            rates[root.index] =
                fmax(rates[root.index],
                     evaluations_per_second(&memo->workload->queries.items[query].schedule));
    }
    for (uint32_t i = memo->order.count; i-- > 0;) {
        GroupId group = memo->order.items[i];
        /* How often a step is evaluated is for the search to decide. */
        if (group_operation(memo, group)->kind == OPERATOR_SUBQUERY) continue;
        FOR_EACH_CANDIDATE (candidate, memo, group)
            FOR_EACH_INPUT (input, memo, candidate) {
                double *below = &rates[memo->inputs.group[input.index].index];
                *below = fmax(*below, rates[group.index]);
            }
    }
}
