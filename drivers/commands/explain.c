#include "drivers/command.h"

#include "input/names.h"
#include "report/explain.h"

/* Zeroed, it asks about every query. */
static struct {
    const char *query_id;
    uint64_t dag_limit;
    bool memo;
} request;

static const Option options[] = {
    {"query", "ID", "Explain just this query, in full.", .text = &request.query_id},
    {"memo", NULL, "Show the memo after each step, and the candidates that the plan took.",
     .flag = &request.memo},
    {"enumerate", "N",
     "Price up to N ways to plan the whole workload. The status is 1 if one beats the plan.",
     .whole = &request.dag_limit, .least = 1, .most = 1e6},
    {"only", "ID", "INPUT is a corpus or a run folder: explain this workload of it.",
     .text = &given_settings.only_id},
    {"format", "text|json", "Default: text.", .choice = &given_settings.format},
    {0}};

static bool check_usage(const Settings *settings, Error *error) {
    if (!settings->inputs.count) return fail(error, "explain needs a workload file or folder");
    if (settings->only_id && settings->inputs.count > 1)
        return fail(error, "with --only, explain takes one corpus or run folder");
    if (settings->plan.last_stage != STAGE_SELECT)
        return fail(error, "explain needs a plan, so it cannot stop at %s; --memo shows each stage",
                    stage_name(settings->plan.last_stage));
    if ((request.query_id != NULL) + request.memo + (request.dag_limit > 0) > 1)
        return fail(error, "explain takes only one of --query, --memo and --enumerate");
    return true;
}

/* Frees the ids. */
static bool find_query(const char *workload_id, StringVector *ids, uint32_t *query, Error *error) {
    size_t found = names_find(names_in(ids), request.query_id);
    if (found == SIZE_MAX)
        fail_unknown(error, (Position){.file = workload_id}, "query", request.query_id,
                     names_in(ids));
    VECTOR_FREE(ids);
    *query = (uint32_t)found;
    return found != SIZE_MAX;
}

static bool check_query(void *query, Settings *settings, Workload *workload, Error *error) {
    (void)settings;
    if (!request.query_id) return true;
    StringVector ids = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++)
        VECTOR_PUSH(&ids, workload->queries.items[i].id);
    return find_query(workload->id, &ids, query, error);
}

static bool write_stored(const StoredPlan *stored, Format format, Text *text, Error *error) {
    uint32_t query = NO_INDEX;
    if (request.query_id) {
        StringVector ids = {0};
        stored_plan_list_queries(stored, &ids);
        TRY(find_query(stored_plan_id(stored), &ids, &query, error));
    }
    stored_plan_write(stored, query, format, text);
    return true;
}

static bool write_explanation(void *query, Planning *planning, Format format, Text *text) {
    if (request.dag_limit) return explain_dags(planning, (uint32_t)request.dag_limit, format, text);
    if (request.memo)
        explain_memo(planning, format, text);
    else
        explain_queries(planning, *(uint32_t *)query, format, text);
    return true;
}

static ExitStatus execute(Settings *settings) {
    uint32_t query = NO_INDEX; /* all */
    return plan_chosen_workload(settings,
                                (PlanEnds){check_query, write_explanation, .context = &query},
                                request.memo || request.dag_limit ? NULL : write_stored);
}

const Command explain_command = {
    .name = "explain",
    .arguments = "INPUT...|RUN_DIR",
    .purpose = "Show each query's route, what the alternatives cost, and what was ruled out.",
    .example = "sketchplan explain dashboard.json --query p99",
    .options = {options, one_workload_options, planning_options, inspection_options},
    .check_usage = check_usage,
    .execute = execute,
};
