/* The validator. It uses no edge, level, site or result, so a slip in any of those shows here. */
#include "plan/plan.h"

#include "memo/guarantee.h"
#include "plan/stretch.h"

#include <math.h>

#define COST_TOLERANCE 1e-9

typedef struct {
    Plan *plan;
    Accuracy *accuracy; /* per node */
    bool *merged, *read;
    int64_t *raw_retention_ms; /* per source */
} Validator;

/* False for costs that are not finite. */
static bool costs_agree(double a, double b) {
    return isfinite(a) && fabs(a - b) <= COST_TOLERANCE * a;
}

/* Each check returns what is wrong, or NULL. */

static const char *check_kept(const Plan *plan, const PlanNode *kept, Place wanted) {
    const Context *reader = context_of(plan->contexts, wanted.context);
    bool chain = node_operation(plan, kept)->kind == OPERATOR_WINDOW_CHAIN;
    if (kept->period_ms <= 0) return "is never renewed";
    if (chain && kept->period_ms != node_operation(plan, kept)->step_ms)
        return "is not renewed with each window";
    if (!alternative_is_at_ingestion(kept->alternative)) {
        int64_t recorded = recorded_period_ms(plan->memo, node_group(plan, kept));
        if (recorded && kept->period_ms != recorded) return "is not renewed with its rule";
        Place refresh =
            place_of_refresh(plan->contexts, kept->period_ms, node_operation(plan, kept));
        if (compare_places(&kept->place, &refresh) != 0) return "does not run once each period";
    }
    if (!wanted.window.any_phase && (reader->grid_ms == 0 || reader->grid_ms % kept->period_ms))
        return "is not renewed when it is read";
    if (reader->newest_ms + wanted.window.newest_ms < 0) return "is read before it exists";
    int64_t need = place_reach_ms(plan->contexts, wanted) + (chain ? 0 : kept->period_ms);
    if (kept->retention_ms < need) return "is not kept for as long as it is read";
    /* Any other kept result is priced in a steady state, and may rest on older ones. */
    if (reader->notice_ms <
        (chain ? notice_for_windows_ms(plan->memo, node_group(plan, kept), need) : INT64_MAX))
        return "would have to start before its reader is known";
    if (reader->runs_before_writer && !alternative_is_at_ingestion(kept->alternative))
        return "may hold samples that are written after its reader runs";
    if (plan->memo->groups.traits[node_group(plan, kept).index] & TRAIT_UNKEEPABLE)
        return "cannot be computed in advance";
    return NULL;
}

static const char *check_read(Validator *validator, uint32_t node, GroupId group, Place wanted,
                              Alternative reader) {
    const Plan *plan = validator->plan;
    const PlanNode *producer = &plan->nodes.items[node];
    validator->read[node] = true;
    if (!SAME_ID(node_group(plan, producer), group))
        return "computes another result than the one wanted";
    if (!(alternatives_readable_by(reader) & ALTERNATIVE_BIT(producer->alternative)))
        return "does not exist when it is read";
    const Operation *operation = node_operation(plan, producer);
    if (alternative_is_at_ingestion(reader)) {
        if (operation->kind == OPERATOR_WINDOW_CHAIN && producer->retention_ms < operation->step_ms)
            return "is not kept for as long as it is read";
        return SAME_ID(producer->place.context, wanted.context)
                   ? NULL
                   : "runs at other times than it is read";
    }
    if (operation->kind == OPERATOR_WINDOW_CHAIN) {
        int64_t width = operation->step_ms,
                grid = context_of(plan->contexts, wanted.context)->grid_ms;
        bool on_windows = grid && grid % width == 0 && wanted.window.oldest_ms % width == 0 &&
                          wanted.window.newest_ms % width == 0;
        if (!(on_windows || wanted.window.any_phase) || wanted.window.latest_only ||
            wanted.window.closed_start != !!(operation->flags & FLAG_CLOSED_START))
            return "has windows that do not tile what is read";
    }
    if (alternative_is_kept(producer->alternative)) return check_kept(plan, producer, wanted);
    if (!SAME_ID(producer->place.context, wanted.context))
        return "runs at other times than it is read";
    return window_covers(producer->place.window, wanted.window) ? NULL
                                                                : "covers less time than is read";
}

static const char *check_readout(Validator *validator, uint32_t index) {
    const Memo *memo = validator->plan->memo;
    const PlanNode *node = &validator->plan->nodes.items[index];
    const Family *family = candidate_family(memo, node->candidate);
    const Answer *answer = candidate_answer(memo, node->candidate);
    const Parameters *size = summary_parameters(memo, node->summary);
    double k;
    if (family->heap_size &&
        operation_literal(&memo->ir, node_operation(validator->plan, node), 0, &k) &&
        floor(k) > family->heap_size(size))
        return "reads more keys than the heap holds";
    if (!memo->enforces_targets) return NULL;
    Guarantee guarantee = summary_guarantee(
        memo, node->summary, answer, validator->merged[node->inputs[0]], node->claimed_failure);
    bool mixed_signs =
        memo->groups.sign[candidate_input(memo, node->candidate, 0).index] == SIGN_UNKNOWN;
    if (isinf(guarantee.error) || (answer->needs_one_sign && mixed_signs) ||
        validator->accuracy[node->inputs[0]].metric)
        return "reads a sketch that guarantees nothing";
    validator->accuracy[index] = accuracy_of_readout(memo, node->candidate, guarantee);
    return NULL;
}

static const char *check_node(Validator *validator, uint32_t index, uint32_t *culprit) {
    const Plan *plan = validator->plan;
    const Memo *memo = plan->memo;
    const PlanNode *node = &plan->nodes.items[index];
    const Operation *operation = node_operation(plan, node);
    if (node_is_foreign(plan, node)) return NULL;
    if (physical_objection(memo, node->candidate, node->alternative))
        return "is not allowed by the deployment or the data";
    if (alternative_is_at_ingestion(node->alternative) !=
        context_of(plan->contexts, node->place.context)->at_ingestion)
        return "runs at other times than its timing says";
    bool merges_windows = chain_reads_windows(memo, node->candidate);
    if ((operation->kind == OPERATOR_STEPS || merges_windows) &&
        alternative_is_at_ingestion(node->alternative) &&
        rows_can_be_late(memo, node_group(plan, node)))
        return "would miss late rows";
    if (merges_windows &&
        operation->step_ms %
            group_operation(memo, candidate_input(memo, node->candidate, 0))->step_ms)
        return "merges windows that do not tile its own";
    if (!costs_agree(plan_node_cost(plan, node), node->cost)) return "has the wrong cost";
    if (operation->kind == OPERATOR_SCAN && !alternative_is_at_ingestion(node->alternative) &&
        validator->raw_retention_ms[memo->groups.source[node_group(plan, node).index].index] <
            place_reach_ms(plan->contexts, node->place))
        return "reads raw data that is not kept";

    if (operation->kind == OPERATOR_SUMMARY_MERGE && !merge_covers_its_range(plan, node))
        return "merges parts that do not make up its range";

    Place wanted = place_of_inputs(plan->contexts, operation, node->place);
    Accuracy inputs[MAX_INPUTS];
    validator->merged[index] = operation->kind == OPERATOR_SUMMARY_MERGE;
    for (uint32_t i = 0; i < node_input_count(plan, node); i++) {
        uint32_t input = node->inputs[i];
        if (input >= index) return "comes before its input";
        GroupId group = candidate_input(memo, node->candidate, i);
        const char *fault = check_read(validator, input, group, wanted, node->alternative);
        if (fault) {
            *culprit = input;
            return fault;
        }
        if (group_family(memo, group) && !SAME_ID(plan->nodes.items[input].summary, node->summary))
            return "reads sketches of another size";
        validator->merged[index] |= group_family(memo, group) && validator->merged[input];
        inputs[i] = validator->accuracy[input];
    }
    if (candidate_reads_sketch(memo, node->candidate)) return check_readout(validator, index);
    return accuracy_through(memo, node->candidate, inputs, &validator->accuracy[index])
               ? NULL
               : "reads an estimate where it needs an exact input";
}

static bool fail_node(const Plan *plan, uint32_t index, const char *fault, Error *error) {
    return fail(error, "internal error: the plan's %s (node %u) %s",
                operator_name(node_operation(plan, &plan->nodes.items[index])->kind), index, fault);
}

static bool check_queries(Validator *validator, Error *error) {
    Plan *plan = validator->plan;
    const Memo *memo = plan->memo;
    plan->achieved.count = 0;
    for (uint32_t number = 0; number < plan->node_of_query.count; number++) {
        const Query *query = &memo->workload->queries.items[number];
        uint32_t node = plan->node_of_query.items[number];
        VECTOR_PUSH(&plan->achieved, node == NO_INDEX ? (Accuracy){0} : validator->accuracy[node]);
        if (node == NO_INDEX && query->status == QUERY_PLANNED)
            return fail(error, "internal error: the plan does not answer %s", query->id);
        if (node == NO_INDEX) continue;
        GroupId root = memo->roots.items[number];
        const char *fault =
            check_read(validator, node, root, place_of_query(plan->contexts, query), AT_QUERY);
        if (fault) return fail_node(plan, node, fault, error);
        if (!accuracy_meets(memo, validator->accuracy[node], &query->target, root))
            return fail(error, "internal error: the plan misses the target of %s", query->id);
    }
    return true;
}

static bool check_latency(Plan *plan, Error *error) {
    plan_measure_latency(plan);
    uint32_t late = plan_first_late_query(plan);
    return late == NO_INDEX ||
           fail(error, "internal error: the plan breaks the latency limit of %s",
                plan->memo->workload->queries.items[late].id);
}

static bool check_plan(Validator *validator, Error *error) {
    const Plan *plan = validator->plan;
    double total = 0;
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        const PlanNode *node = &plan->nodes.items[i];
        total += node->cost;
        if (node->raw_retention_ms)
            validator
                ->raw_retention_ms[plan->memo->groups.source[node_group(plan, node).index].index] =
                node->raw_retention_ms;
    }
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        uint32_t culprit = i;
        const char *fault = check_node(validator, i, &culprit);
        if (fault) return fail_node(plan, culprit, fault, error);
    }
    TRY(check_queries(validator, error));
    TRY(check_latency(validator->plan, error));
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        if (!validator->read[i]) return fail_node(plan, i, "has no reader", error);
    if (!costs_agree(total, plan->cost) || !within_limit(plan->lower_bound, total))
        return fail(
            error,
            "internal error: the plan costs %.12g, but the search said %.12g with a bound of %.12g",
            total, plan->cost, plan->lower_bound);
    return true;
}

bool plan_validate(Plan *plan, Error *error) {
    uint32_t count = plan->nodes.count;
    Validator validator = {plan, ALLOCATE(Accuracy, count), ALLOCATE(bool, count),
                           ALLOCATE(bool, count), ALLOCATE(int64_t, plan->memo->sources.count)};
    bool valid = check_plan(&validator, error);
    free(validator.accuracy);
    free(validator.merged);
    free(validator.read);
    free(validator.raw_retention_ms);
    return valid;
}
