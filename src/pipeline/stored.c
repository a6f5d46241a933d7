#include "pipeline/stored.h"

#include "base/clock.h"
#include "pipeline/queries.h"
#include "rules/rules.h"
#include "workload/check.h"
#include "workload/columns.h"

double stored_workload_visit(Workload *workload, Circumstances circumstances,
                             ColumnVisitor visitor) {
    const PlanOptions *options = circumstances.options;
    uint32_t rule_count = 0;
    while (rule_name(rule_count)) rule_count++;
    RunOptions stored = {circumstances.read_failure ? circumstances.read_failure->message : NULL,
                         circumstances.input_ignores_guarantees,
                         *circumstances.deployment,
                         options->last_stage,
                         options->unit_costs,
                         options->original_rules,
                         options->ignore_guarantees,
                         options->disabled_rules | rules_from(rule_count),
                         options->search.disabled_reductions,
                         options->search.gap,
                         options->search.time_limit_seconds};
    double start = clock_seconds();
    if (!circumstances.read_failure) encode_trees(workload);
    double seconds = clock_seconds() - start;
    workload->stored_with = &stored;
    workload_visit(workload, visitor);
    workload->stored_with = NULL;
    return seconds;
}

bool stored_workload_load(Columns *columns, Workload *workload, Error *error) {
    TRY(workload_load(columns, workload, error));
    const RunOptions *stored = workload->stored_with;
    if (!stored || stored->last_stage >= STAGE_COUNT || !(stored->gap >= 0 && stored->gap <= 1) ||
        !(stored->time_limit_seconds >= 0))
        return fail(error, "its options are out of range");
    return stored->read_failure ||
           (deployment_check(&stored->deployment, error) && workload_check(workload, error));
}

PlanOptions stored_options(const Workload *workload) {
    const RunOptions *stored = workload->stored_with;
    PlanOptions options = plan_options_default();
    options.last_stage = stored->last_stage;
    options.unit_costs = stored->unit_costs;
    options.original_rules = stored->original_rules;
    options.ignore_guarantees = stored->ignore_guarantees || stored->input_ignores_guarantees;
    options.disabled_rules = stored->disabled_rules;
    options.search.disabled_reductions = stored->disabled_reductions;
    options.search.gap = stored->gap;
    options.search.time_limit_seconds = stored->time_limit_seconds;
    return options;
}
