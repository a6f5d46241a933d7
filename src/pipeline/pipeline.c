#include "pipeline/planning.h"

#include "base/clock.h"
#include "pipeline/aligned.h"
#include "pipeline/queries.h"
#include "plan/memo_view.h"
#include "rules/rules.h"
#include "select/search/reductions.h"

static RuleOptions rule_options(const PlanOptions *options) {
    return (RuleOptions){options->disabled_rules, options->original_rules,
                         .offers_everything = options->last_stage < STAGE_SELECT};
}

/* Frees the cause. */
static void mark_infeasible(Workload *workload, uint32_t number, Text *cause) {
    Query *query = &workload->queries.items[number];
    give_up_on(workload, query, QUERY_INFEASIBLE, query->origin, text_string(cause));
    text_free(cause);
}

static void report_infeasible_queries(Planning *planning) {
    for (uint32_t i = 0; i < planning->memo.roots.count; i++) {
        if (!HAS_ID(planning->memo.roots.items[i]) ||
            planning->model.result_of_query.items[i] != NO_INDEX)
            continue;
        Text cause = {0};
        explain_infeasible(&planning->model, i, &cause);
        mark_infeasible(planning->workload, i, &cause);
    }
}

CostModel planning_cost_model(const Workload *workload, const PlanOptions *options) {
    return cost_model(options->unit_costs ? COSTS_UNIT : COSTS_MEASURED, &workload->deployment);
}

static void run_stage(Planning *planning, Stage stage) {
    Memo *memo = &planning->memo;
    const PlanOptions *options = &planning->options;
    switch (stage) {
    case STAGE_PARSE: add_warnings(memo, planning->workload); break;
    case STAGE_PASS1: rules_pass1(memo, rule_options(options)); break;
    case STAGE_PASS2: rules_pass2(memo, rule_options(options)); break;
    case STAGE_PHYSICAL: planning->physical = physical_expand(memo); break;
    default:
        planning->costs = costs_estimate(memo, planning_cost_model(planning->workload, options));
        model_build(&planning->model, memo, &planning->physical, &planning->costs,
                    is_enabled(options->search.disabled_reductions, OVERSIZED_SKETCHES));
        planning->summary.results = planning->model.results.count;
        planning->summary.ways = planning->model.ways.count;
        report_infeasible_queries(planning);
        planning->clock = work_until(options->search.time_limit_seconds);
        planning->search = search_begin(&planning->model.graph, &options->search);
    }
}

static void run_stages(Planning *planning, Workload *workload, const PlanOptions *options,
                       StageZero *fill, void *context) {
    *planning = (Planning){.workload = workload, .options = *options};
    double start = clock_seconds();
    memo_init(&planning->memo, workload, !options->ignore_guarantees);
    fill(context, &planning->memo, workload);
    for (Stage stage = STAGE_PARSE; stage <= options->last_stage; stage++) {
        run_stage(planning, stage);
        double end = clock_seconds();
        planning->summary.seconds[stage] = end - start;
        start = end;
    }
}

static void free_stages(Planning *planning) {
    if (planning->search) free(search_finish(planning->search).way_of_result);
    plan_free(&planning->plan);
    model_free(&planning->model);
    costs_free(&planning->costs);
    physical_table_free(&planning->physical);
    memo_free(&planning->memo);
}

Planning *planning_begin_with(Workload *workload, const PlanOptions *options, StageZero *fill,
                              void *context) {
    Planning *planning = ALLOCATE(Planning, 1);
    run_stages(planning, workload, options, fill, context);
    return planning;
}

static void add_all_queries(void *context, Memo *memo, Workload *workload) {
    (void)context;
    add_queries(memo, workload);
}

Planning *planning_begin(Workload *workload, const PlanOptions *options) {
    return planning_begin_with(workload, options, add_all_queries, NULL);
}

Search *planning_search(Planning *planning) { return planning->search; }

static bool breaks_a_latency_limit(Plan *plan) {
    for (uint32_t query = 0; query < plan->node_of_query.count; query++) {
        if (isinf(latency_limit_ms(plan->memo, query))) continue;
        plan_measure_latency(plan);
        return plan_first_late_query(plan) != NO_INDEX;
    }
    return false;
}

static void report_refused_queries(Planning *planning, const Request *requests) {
    Model *model = &planning->model;
    for (uint32_t i = 0; i < model->result_of_query.count; i++) {
        if (model->result_of_query.items[i] == NO_INDEX) continue;
        const Request *request = requests++;
        if (!request->is_refused) continue;
        Text cause = {0};
        explain_refusal(request, &cause);
        mark_infeasible(planning->workload, i, &cause);
        model->result_of_query.items[i] = NO_INDEX;
    }
    model_list_required(model);
}

static void plan_within_latency_limits(Planning *planning, Selection *selection) {
    Model *model = &planning->model;
    const SearchOptions *options = &planning->options.search;
    Arena arena = {0};
    Request *requests = ARENA_NEW(&arena, Request, model->graph.required.count);
    uint32_t count = 0;
    for (uint32_t query = 0; query < model->result_of_query.count; query++)
        if (model->result_of_query.items[query] != NO_INDEX)
            requests[count++].limit_ms = latency_limit_ms(model->memo, query);
    latency_enforce(&model->graph, model_delays(model, &arena), requests, options, planning->clock,
                    selection);

    Plan *plan = &planning->plan;
    plan_free(plan);
    *plan = plan_extract_routes(model, selection, requests);
    plan->optimal = bound_proves(&plan->lower_bound, plan->cost, options->gap);
    report_refused_queries(planning, requests);
    for (uint32_t i = 0; i < count; i++) VECTOR_FREE(&requests[i].own_route);
    arena_free(&arena);
}

static void select_plan(Planning *planning) {
    Selection selection = search_finish(planning->search);
    planning->search = NULL;
    planning->plan = plan_extract(&planning->model, &selection);
    if (breaks_a_latency_limit(&planning->plan)) plan_within_latency_limits(planning, &selection);
    free(selection.way_of_result);
    planning->summary.milps = selection.milp_count;
    planning->summary.milp_variables = selection.milp_variables;
    planning->summary.milp_rows = selection.milp_rows;
}

/* ---- A search that stops short may be beaten by one with fewer candidates ---- */

/* Stage 0 skips a query that a later stage gave up on. */
static void revive_queries(const Memo *memo, Query *queries) {
    for (uint32_t query = 0; query < memo->roots.count; query++)
        if (HAS_ID(memo->roots.items[query])) queries[query].status = QUERY_PLANNED;
}

/* A part cannot be planned again on its own, and a time limit is already spent. */
static bool may_lose_to_original_rules(const Planning *planning) {
    return planning->plan.lower_bound < planning->plan.cost && !planning->options.original_rules &&
           !planning->memo.surroundings && planning->options.search.time_limit_seconds == 0 &&
           !original_rules_cost_at_least(&planning->model, planning->plan.cost);
}

/* Whether these options plan the same queries for less. */
static bool is_beaten_by(const Planning *planning, const PlanOptions *options) {
    const Workload *workload = planning->workload;
    Workload copy = workload_borrow(workload);
    for (uint32_t query = 0; query < workload->queries.count; query++)
        VECTOR_PUSH(&copy.queries, workload->queries.items[query]);
    revive_queries(&planning->memo, copy.queries.items);
    Planning *rival = planning_begin(&copy, options);
    select_plan(rival);
    bool is_beaten = rival->plan.cost < planning->plan.cost * (1 - COST_NOISE);
    for (uint32_t query = 0; query < workload->queries.count; query++)
        is_beaten &= copy.queries.items[query].status == workload->queries.items[query].status;
    planning_free(rival);
    workload_return(&copy);
    return is_beaten;
}

/* The rival's tables refer to a copy of the workload, so its plan is made once more, in place. The
 * bound, and the reasons for refusing queries, stay those of all rules. */
static void yield_to_original_rules(Planning *planning) {
    PlanOptions options = planning->options;
    options.original_rules = true;
    if (!is_beaten_by(planning, &options)) return;
    Workload *workload = planning->workload;
    PlanningSummary first = planning->summary;
    double lower_bound = planning->plan.lower_bound;
    uint32_t warnings = workload->warnings.count;
    size_t query_bytes = workload->queries.count * sizeof(Query);
    Query *queries =
        memcpy(ALLOCATE(Query, workload->queries.count), workload->queries.items, query_bytes);
    revive_queries(&planning->memo, workload->queries.items);
    free_stages(planning);
    run_stages(planning, workload, &options, add_all_queries, NULL);
    select_plan(planning);
    planning->has_yielded = true;
    memcpy(workload->queries.items, queries, query_bytes);
    free(queries);
    workload->warnings.count = warnings;
    memcpy(planning->summary.seconds, first.seconds, sizeof first.seconds);
    Plan *plan = &planning->plan;
    plan->lower_bound = lower_bound;
    plan->optimal = bound_proves(&plan->lower_bound, plan->cost, options.search.gap);
}

bool planning_finish(Planning *planning, Error *error) {
    if (!planning->search) return true;
    double start = clock_seconds();
    select_plan(planning);
    if (may_lose_to_original_rules(planning)) yield_to_original_rules(planning);
    plan_price_baseline(&planning->plan);
    bool valid = plan_validate(&planning->plan, error);
    planning->summary.seconds[STAGE_SELECT] += clock_seconds() - start;
    return valid;
}

bool planning_has_yielded(const Planning *planning) { return planning->has_yielded; }

static void write_memo(const Planning *planning, Format format, Text *text) {
    Stage stage = planning->options.last_stage;
    MemoView view = {&planning->memo,
                     stage_name(stage),
                     stage >= STAGE_PASS1,
                     stage >= STAGE_PASS2,
                     stage >= STAGE_PHYSICAL ? &planning->physical : NULL,
                     planning->options.verbose};
    if (format == FORMAT_TEXT)
        memo_write_text(&view, text);
    else if (format == FORMAT_DOT)
        memo_write_dot(&view, text);
    else
        memo_write_json(&view, format == FORMAT_JSON, text);
}

void planning_write(const Planning *planning, Format format, Text *text) {
    if (planning->options.last_stage < STAGE_SELECT)
        write_memo(planning, format, text);
    else if (format == FORMAT_TEXT)
        plan_write_text(&planning->plan, cost_if_aligned(planning), planning->options.verbose,
                        text);
    else if (format == FORMAT_DOT)
        plan_write_dot(&planning->plan, text);
    else
        plan_write_json(&planning->plan, format == FORMAT_JSON, text);
}

void planning_write_milp(Planning *planning, Text *text) {
    CHECK(!planning->search);
    model_widen(&planning->model);
    model_write_textbook(&planning->model, text);
}

void planning_write_failure(const char *id, const char *reason, Text *text) {
    plan_write_failure(id, reason, text);
}

void planning_visit_tables(const Planning *planning, ColumnVisitor visitor) {
    memo_visit(&planning->memo, visitor);
    physical_table_visit(&planning->physical, "physical", visitor);
}

void planning_summary_count_queries(PlanningSummary *summary, const Workload *workload) {
    summary->queries = workload->queries.count;
    for (uint32_t i = 0; i < summary->queries; i++)
        summary->planned_queries += workload->queries.items[i].status == QUERY_PLANNED;
}

void planning_summary_add_sizes(PlanningSummary *sum, const PlanningSummary *part) {
    sum->groups += part->groups;
    sum->candidates += part->candidates;
    sum->edges += part->edges;
    sum->physical_candidates += part->physical_candidates;
    sum->results += part->results;
    sum->ways += part->ways;
    sum->milps += part->milps;
    sum->milp_variables += part->milp_variables;
    sum->milp_rows += part->milp_rows;
}

PlanningSummary planning_summary(const Planning *planning) {
    PlanningSummary summary = planning->summary;
    planning_summary_count_queries(&summary, planning->workload);
    summary.groups = planning->memo.groups.count;
    summary.candidates = planning->memo.candidates.count;
    summary.edges = planning->memo.edges.count;
    for (uint32_t i = 0; i < planning->physical.count; i++)
        summary.physical_candidates += (uint64_t)__builtin_popcount(planning->physical.usable[i]);
    summary.optimal = planning->plan.optimal;
    summary.cost = planning->plan.cost;
    summary.baseline_cost = planning->plan.baseline_cost;
    summary.lower_bound = planning->plan.lower_bound;
    return summary;
}

void planning_free(Planning *planning) {
    free_stages(planning);
    free(planning);
}
