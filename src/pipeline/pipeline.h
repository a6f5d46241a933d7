/* Plans one workload: the stages in order. Plannings share nothing, so each can have a thread. */
#pragma once

#include "base/table.h"
#include "select/search/search.h"
#include "workload/workload.h"

typedef enum {
    STAGE_PARSE, /* Stage 0: queries to groups */
    STAGE_PASS1,
    STAGE_PASS2,
    STAGE_PHYSICAL, /* Stage 2 */
    STAGE_SELECT,   /* Stage 3 */
    STAGE_COUNT
} Stage;

/* As --run-until spells it. */
const char *stage_name(Stage stage);

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_DOT, FORMAT_JSON_LINE } Format;

typedef struct {
    Stage last_stage;
    bool unit_costs;     /* --cost-model unit */
    bool original_rules; /* --rules original */
    bool ignore_guarantees;
    bool verbose;
    bool undivided;          /* one memo, however large the workload */
    uint32_t disabled_rules; /* see plan_options_disable */
    SearchOptions search;
} PlanOptions;

PlanOptions plan_options_default(void);

/* Switches off a rule or a reduction. False if the name is neither. */
bool plan_options_disable(PlanOptions *options, const char *name);

/* Adds the names that plan_options_disable takes, with ", " between them. */
void plan_options_list_switches(Text *text);

typedef struct Planning Planning;

/* Runs the stages up to the MILP. Queries that cannot be planned get their status and reason. The
 * workload must outlive the planning. */
Planning *planning_begin(Workload *workload, const PlanOptions *options);

/* Until planning_finish, the search whose MILPs another rank may solve; NULL before Stage 3. */
Search *planning_search(Planning *planning);

/* Solves what is left, then builds and validates the plan. Failure is the planner's own fault,
 * and then there is no plan to write. */
bool planning_finish(Planning *planning, Error *error);

/* Whether it holds the original rules' plan and candidates, as the search with all rules lost. */
bool planning_has_yielded(const Planning *planning);

/* The plan, or the memo if an earlier stage was the last. Ends with a newline. */
void planning_write(const Planning *planning, Format format, Text *text);

/* The textbook model, in CPLEX LP format. Needs Stage 3. */
void planning_write_milp(Planning *planning, Text *text);

/* What stands in for the plan of a workload that could not be planned: one line of JSON. */
void planning_write_failure(const char *id, const char *reason, Text *text);

/* Every column of every table, always the same ones in the same order. Ids in them count from the
 * start of this workload's tables. */
void planning_visit_tables(const Planning *planning, ColumnVisitor visitor);

typedef struct {
    bool optimal;
    uint64_t queries, planned_queries;
    uint64_t groups, candidates, edges, physical_candidates, results, ways;
    uint64_t milps, milp_variables, milp_rows;
    double cost, baseline_cost, lower_bound; /* dollars per second */
    double seconds[STAGE_COUNT];
} PlanningSummary;

PlanningSummary planning_summary(const Planning *planning);

void planning_free(Planning *planning);
