/* The validator can fail: each test spoils a valid plan in one way. */
#include "tests/optimality/trial.h"

#include <math.h>

#define RELATIVE "\"max_error\": 0.02, \"accuracy_metric\": \"relative\""
#define EXACT "\"max_error\": 0"
#define NO_RAW_DATA "\"raw_data_retained\": false"

static Trial *trial;
static Plan *plan;

static void plan_with_rules(const char *entries, const char *capabilities, bool original) {
    PlanOptions options = plan_options_default();
    options.original_rules = original;
    trial = trial_of_json(workload_json(entries, capabilities), &options);
    CHECK(trial);
    plan = &trial->planning->plan;
}

static void plan_entries(const char *entries, const char *capabilities) {
    plan_with_rules(entries, capabilities, true);
}

/* Scan, chain, range, merge, readout. */
static void plan_sketch_chain(void) {
    plan_entries(entry_json("quantile_over_time(0.9, x[1h])", RELATIVE), NO_RAW_DATA);
}

/* Scan, range, aggregate. */
static void plan_raw_scan(void) { plan_entries(entry_json("deriv(x[1h])", EXACT), ""); }

/* The inner aggregate is kept. */
static void plan_kept_result(void) {
    plan_entries(entry_json("deriv(deriv(x[5m])[1h:1m])", EXACT),
                 "\"query_time_results_retained\": true");
}

static PlanNode *first_node(OperatorKind kind) {
    uint32_t index = 0;
    while (node_operation(plan, &plan->nodes.items[index])->kind != kind)
        CHECK(++index < plan->nodes.count);
    return &plan->nodes.items[index];
}

static void expect_fault_as_priced(const char *message) {
    Error error = {0};
    EXPECT(!plan_validate(plan, &error));
    EXPECT_CONTAINS(error.message, message);
    trial_free(trial);
}

/* Prices the plan again first, or its cost would give every change away. */
static void expect_fault(const char *message) {
    plan->cost = plan->lower_bound = 0;
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        plan->cost += plan->nodes.items[i].cost = plan_node_cost(plan, &plan->nodes.items[i]);
    expect_fault_as_priced(message);
}

/* Gives every node that holds or reads sketches the weakest size of their family. */
static void weaken_sketches(void) {
    Memo *memo = &trial->planning->memo;
    for (uint32_t i = 0; i < plan->nodes.count; i++) {
        SummaryId *summary = &plan->nodes.items[i].summary;
        if (!summary->index) continue;
        uint8_t family = memo->summaries.items[summary->index].family;
        *summary = memo_summary(memo, family, family_of(family)->listed(0));
    }
}

static Schedule *first_schedule(void) { return &trial->workload.queries.items[0].schedule; }

static Context *context_at(const PlanNode *node) {
    return &plan->contexts->list.items[node->place.context.index];
}

TEST(the_validator_refuses_a_coarser_sketch) {
    plan_sketch_chain();
    weaken_sketches();
    expect_fault("misses the target of q1");

    plan_sketch_chain();
    SummaryId size = first_node(OPERATOR_SUMMARY_ESTIMATE)->summary;
    weaken_sketches();
    first_node(OPERATOR_SUMMARY_ESTIMATE)->summary = size;
    expect_fault("reads sketches of another size");
}

TEST(the_validator_refuses_a_heap_smaller_than_k) {
    PlanOptions options = plan_options_default();
    options.ignore_guarantees = true;
    trial =
        trial_of_json(workload_json(entry_json("topk(50, sum by (pod) (x))", RELATIVE),
                                    "\"excluded_candidates\": [{\"aggregate_measure\": \"topk\"}]"),
                      &options);
    CHECK(trial);
    plan = &trial->planning->plan;
    weaken_sketches();
    expect_fault("reads more keys than the heap holds");
}

TEST(the_validator_refuses_a_claim_that_the_sketch_cannot_make) {
    const char *entry = entry_json(
        "quantile_over_time(0.9, x[1h])",
        "\"max_error\": 0.05, \"accuracy_metric\": \"rank\", \"failure_probability\": 0.01");
    plan_entries(entry, NO_RAW_DATA);
    first_node(OPERATOR_SUMMARY_ESTIMATE)->claimed_failure = 0;
    expect_fault("reads a sketch that guarantees nothing");

    plan_entries(entry, NO_RAW_DATA);
    first_node(OPERATOR_SUMMARY_ESTIMATE)->claimed_failure *= 2;
    expect_fault("misses the target of q1");
}

TEST(the_validator_refuses_an_estimate_under_an_exact_reader) {
    plan_entries(entry_json("abs(quantile_over_time(0.9, x[1h]))", RELATIVE), NO_RAW_DATA);
    Memo *memo = &trial->planning->memo;
    OperationId above = memo->candidates.operation[first_node(OPERATOR_PROJECT)->candidate.index];
    memo->ir.operations.items[above.index].function = FUNCTION_EXP;
    expect_fault("reads an estimate where it needs an exact input");

    plan_sketch_chain();
    trial->workload.queries.items[0].target = (Target){0};
    expect_fault("misses the target of q1");
}

TEST(the_validator_refuses_misaligned_windows) {
    for (int64_t grid_ms = 0; grid_ms <= 30000; grid_ms += 30000) {
        plan_sketch_chain();
        context_at(first_node(OPERATOR_TIME_RANGE))->grid_ms = grid_ms;
        expect_fault("has windows that do not tile what is read");
    }
    plan_sketch_chain();
    first_node(OPERATOR_WINDOW_CHAIN)->period_ms *= 2;
    expect_fault("is not renewed with each window");
}

TEST(the_validator_refuses_a_kept_result_that_is_out_of_step) {
    plan_kept_result();
    first_node(OPERATOR_AGGREGATE)->period_ms /= 2;
    expect_fault("does not run once each period");

    for (int change = 0; change < 2; change++) {
        plan_kept_result();
        PlanNode *subquery = first_node(OPERATOR_SUBQUERY);
        Place steps =
            place_of_inputs(plan->contexts, node_operation(plan, subquery), subquery->place);
        Context *context = &plan->contexts->list.items[steps.context.index];
        *(change ? &context->grid_ms : &context->notice_ms) = 86430000;
        expect_fault(change ? "is not renewed when it is read" : "before its reader is known");
    }

    plan_kept_result();
    plan->memo->groups.traits[node_group(plan, first_node(OPERATOR_AGGREGATE)).index] |=
        TRAIT_UNKEEPABLE;
    expect_fault("cannot be computed in advance");
}

TEST(the_validator_refuses_short_retention) {
    plan_sketch_chain();
    first_node(OPERATOR_WINDOW_CHAIN)->retention_ms--;
    expect_fault("is not kept for as long as it is read");

    plan_kept_result();
    first_node(OPERATOR_AGGREGATE)->retention_ms--;
    expect_fault("is not kept for as long as it is read");

    plan_raw_scan();
    first_node(OPERATOR_SCAN)->raw_retention_ms--;
    expect_fault("reads raw data that is not kept");

    plan_raw_scan();
    first_node(OPERATOR_SCAN)->place.window.oldest_ms--;
    expect_fault("covers less time than is read");
}

TEST(the_validator_refuses_a_wrong_timing) {
    plan_sketch_chain();
    first_node(OPERATOR_WINDOW_CHAIN)->alternative = AT_INGESTION;
    expect_fault("does not exist when it is read");

    plan_sketch_chain();
    first_node(OPERATOR_SCAN)->alternative = AT_QUERY;
    expect_fault("is not allowed by the deployment or the data");

    plan_sketch_chain();
    first_node(OPERATOR_SCAN)->place = first_node(OPERATOR_TIME_RANGE)->place;
    expect_fault("runs at other times than its timing says");

    plan_raw_scan();
    first_schedule()->phase_ms = 1000;
    expect_fault("runs at other times than it is read");

    plan_sketch_chain();
    context_at(first_node(OPERATOR_TIME_RANGE))->newest_ms = -60000;
    expect_fault("is read before it exists");

    plan_sketch_chain();
    context_at(first_node(OPERATOR_TIME_RANGE))->notice_ms = 60000;
    expect_fault("would have to start before its reader is known");
}

TEST(the_validator_refuses_a_broken_graph) {
    plan_raw_scan();
    first_node(OPERATOR_TIME_RANGE)->inputs[0] = 2;
    expect_fault("comes before its input");

    plan_raw_scan();
    first_node(OPERATOR_AGGREGATE)->inputs[0] = 0;
    expect_fault("computes another result than the one wanted");

    plan_raw_scan();
    PlanNode spare = *first_node(OPERATOR_AGGREGATE);
    VECTOR_PUSH(&plan->nodes, spare);
    expect_fault("has no reader");

    plan_raw_scan();
    plan->node_of_query.items[0] = NO_INDEX;
    expect_fault("does not answer q1");
}

static void limit_to_present_latency(void) {
    trial->workload.queries.items[0].max_latency_ms =
        (StatedNumber){.stated = true, .value = plan->latency_ms.items[0]};
    EXPECT(plan_validate(plan, &(Error){0}));
}

TEST(the_validator_refuses_a_broken_latency_limit) {
    plan_raw_scan();
    limit_to_present_latency();
    PlanNode *scan = first_node(OPERATOR_SCAN);
    scan->raw_retention_ms = scan->place.window.oldest_ms *= 2;
    expect_fault("breaks the latency limit of q1");

    plan_sketch_chain();
    limit_to_present_latency();
    trial->workload.queries.items[0].max_latency_ms.value *= 0.999999;
    plan->latency_ms.items[0] = 0;
    expect_fault("breaks the latency limit of q1");
}

TEST(the_validator_refuses_a_wrong_cost) {
    const double factors[] = {0.999, 1.001, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        plan_raw_scan();
        first_node(OPERATOR_SCAN)->cost *= factors[i];
        expect_fault_as_priced("has the wrong cost");

        plan_raw_scan();
        plan->cost *= factors[i];
        expect_fault_as_priced("but the search said");
    }
    plan_raw_scan();
    plan->lower_bound = 1.001 * plan->cost;
    expect_fault_as_priced("with a bound of");
}

/* The oldest end, the whole windows, the newest end, and their merge. */
static void plan_ragged_range(void) {
    plan_with_rules(
        "{\"query\": \"rate(x[1d] offset 7s)\", \"demand\": {\"fixed_interval\": 60000}}", "",
        false);
}

static Operation *stored_operation(const PlanNode *node) {
    Memo *memo = &trial->planning->memo;
    return &memo->ir.operations.items[memo->candidates.operation[node->candidate.index].index];
}

TEST(the_validator_refuses_parts_that_do_not_make_up_a_range) {
    const char *fault = "merges parts that do not make up its range";
    plan_ragged_range();
    stored_operation(first_node(OPERATOR_WHOLE_WINDOWS))->range_ms--;
    expect_fault(fault);

    plan_ragged_range();
    Memo *memo = &trial->planning->memo;
    PlanNode *merge = &plan->nodes.items[first_node(OPERATOR_SUMMARY_ESTIMATE)->inputs[0]];
    GroupId *groups =
        &memo->inputs.group[memo->candidates.first_input[merge->candidate.index].index];
    PlanNode ordered = *merge;
    GroupId oldest = groups[0];
    groups[0] = groups[2];
    groups[2] = oldest;
    merge->inputs[0] = ordered.inputs[2];
    merge->inputs[2] = ordered.inputs[0];
    expect_fault(fault);

    plan_ragged_range();
    stored_operation(first_node(OPERATOR_WHOLE_WINDOWS))->flags &= ~FLAG_ANY_PHASE;
    expect_fault(fault);

    plan_ragged_range();
    PlanNode *shift = &plan->nodes.items[first_node(OPERATOR_WHOLE_WINDOWS)->inputs[0]];
    plan->nodes.items[shift->inputs[0]].retention_ms--;
    expect_fault("is not kept for as long as it is read");
}
