/* The selected plan. */
#pragma once

#include "base/json_writer.h"
#include "select/model/model.h"
#include "select/search/search.h"

typedef struct {
    Hash hash; /* of its content, its place and its inputs, so no unrelated query changes it */
    Place place;
    CandidateId candidate;
    SummaryId summary; /* the size of the sketches that it makes or reads */
    uint32_t inputs[MAX_INPUTS];
    uint8_t alternative;
    int64_t period_ms, retention_ms; /* where it is kept */
    int64_t raw_retention_ms;        /* on the scan that reads furthest back in its source */
    double claimed_failure;          /* at which a sketch readout's bound is taken */
    double claimed_error;            /* that bound, in its family's metric */
    double cost;
} PlanNode;

/* What a query of one part is to the whole workload; see pipeline/split/split.h. */
typedef struct {
    uint32_t number;                       /* of the workload's query */
    bool is_supply;                        /* only an operand of it, which another part reads */
    double supplied_cost, supplied_saving; /* of the operands that other parts compute for it */
} Portion;

typedef struct {
    const Memo *memo;
    const Costs *costs;
    Contexts *contexts;
    VECTOR(PlanNode) nodes;    /* each after its inputs */
    IndexVector node_of_query; /* NO_INDEX where it is not planned */
    VECTOR(Accuracy) achieved; /* per query; set by plan_validate */
    NumberVector latency_ms;   /* per query, 0 where it is not planned; likewise */
    NumberVector baseline_of_query;
    double cost, lower_bound, baseline_cost;
    bool optimal;
    const Portion *portions; /* per query; NULL if this is the plan of the whole workload */
} Plan;

/* The plan refers to the model's contexts, but needs nothing else of it. */
Plan plan_extract(Model *model, const Selection *selection);

/* The same after latency_enforce, with its requests. The plan's cost includes their own routes. */
Plan plan_extract_routes(Model *model, const Selection *selection, const Request *requests);
void plan_free(Plan *plan);

/* Its run, and all that it keeps. */
double plan_node_cost(const Plan *plan, const PlanNode *node);

/* Rechecks structure, capabilities, alignment, retention, accuracy, latency and cost from the
 * nodes alone, and records what each query achieves. */
bool plan_validate(Plan *plan, Error *error);

/* Sets latency_ms. */
void plan_measure_latency(Plan *plan);

/* Adds up the delays of the nodes that some nodes reach, each once. */
typedef struct {
    const Plan *plan;
    Delay *delays;
    uint32_t *reached_in, walk; /* per node, the last walk that met it */
    IndexVector pending;
} DelayMeter;

DelayMeter delay_meter(const Plan *plan);
Delay delay_meter_read(DelayMeter *meter, const uint32_t *nodes, uint32_t count);
void delay_meter_free(DelayMeter *meter);

/* After foreign nodes have been given their hashes. */
void plan_rename_nodes(Plan *plan);

/* The first whose latency_ms is above its limit, or NO_INDEX. */
uint32_t plan_first_late_query(const Plan *plan);

/* With its unit, and rounded up to four digits. */
void text_add_latency(Text *text, double ms);

/* Every planned query alone, exactly, from raw data. */
void plan_price_baseline(Plan *plan);

/* Says which capability or target leaves a query without a plan. */
void explain_infeasible(Model *model, uint32_t query, Text *text);

/* Says that a latency limit cannot be met, and what could be. */
void explain_refusal(const Request *request, Text *text);

void plan_write_json(const Plan *plan, bool indented, Text *text);
/* A node's object, left open for more members. */
void plan_begin_json_node(JsonWriter json, const Plan *plan, const PlanNode *node, Text *scratch);
void plan_write_failure(const char *id, const char *reason, Text *text);
void plan_write_dot(const Plan *plan, Text *text);
/* `aligned_cost` is what the plan would cost if its rule groups had a known phase, or NaN. */
void plan_write_text(const Plan *plan, double aligned_cost, bool verbose, Text *text);

static inline GroupId node_group(const Plan *plan, const PlanNode *node) {
    return plan->memo->candidates.group[node->candidate.index];
}

/* It stands for a node of another part: it costs nothing, reads nothing and is not written. */
static inline bool node_is_foreign(const Plan *plan, const PlanNode *node) {
    return group_is_foreign(plan->memo, node_group(plan, node));
}

static inline uint32_t node_input_count(const Plan *plan, const PlanNode *node) {
    return node_is_foreign(plan, node) ? 0
                                       : plan->memo->candidates.input_count[node->candidate.index];
}

static inline Portion plan_portion(const Plan *plan, uint32_t query) {
    return plan->portions ? plan->portions[query] : (Portion){.number = query};
}

static inline const Operation *node_operation(const Plan *plan, const PlanNode *node) {
    return candidate_operation(plan->memo, node->candidate);
}
