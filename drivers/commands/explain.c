#include "drivers/command.h"

#include "base/output_file.h"
#include "input/names.h"
#include "input/path.h"
#include "report/explain.h"

#include <unistd.h>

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
    {"only", "ID", "INPUT is a corpus: explain this workload of it.",
     .text = &given_settings.only_id},
    {"format", "text|json", "Default: text.", .choice = &given_settings.format},
    {0}};

typedef struct {

    Corpus *corpus; /* with --only */
    uint32_t query; /* NO_INDEX for all */
} ExplainJob;

static bool check_usage(const Settings *settings, Error *error) {

    if (!settings->inputs.count) return fail(error, "explain needs a workload file or folder");
    if (settings->only_id && settings->inputs.count > 1)
        return fail(error, "with --only, explain takes one corpus");
    if (settings->plan.last_stage != STAGE_SELECT)
        return fail(error, "explain needs a plan, so it cannot stop at %s; --memo shows each stage",
                    stage_name(settings->plan.last_stage));
    if ((request.query_id != NULL) + request.memo + (request.dag_limit > 0) > 1)
        return fail(error, "explain takes only one of --query, --memo and --enumerate");
    return true;
}

static bool refuse_run_folders(Settings *settings, Error *error) {
    for (uint32_t i = 0; i < settings->inputs.count; i++) {
        const char *path = settings->inputs.items[i];
        if (access(path_inside(path, "run.h5", &settings->arena), F_OK) == 0)
            return fail(error,
                        "%s is a run folder, which explain cannot read; name the run's corpus, "
                        "with --only ID",
                        path);
    }
    return true;
}

static bool read_from_corpus(ExplainJob *job, Settings *settings, Workload *workload,
                             Error *error) {
    const char *path = settings->inputs.items[0];
    job->corpus = corpus_open_with(path, &settings->input, error);
    TRY(job->corpus);
    const StringVector *named = corpus_named_paths(job->corpus);
    const char *outputs[] = {settings->out_path, settings->milp_path, settings->statistics_path};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        for (uint32_t j = 0; outputs[i] && j < named->count; j++)
            TRY(output_file_spares(outputs[i], named->items[j], error));
    size_t index = corpus_find(job->corpus, settings->only_id);
    if (index == SIZE_MAX) return fail(error, "%s has no workload \"%s\"", path, settings->only_id);
    bool ignore_guarantees = false;
    TRY(corpus_read(job->corpus, index, workload, &ignore_guarantees, error));
    settings->plan.ignore_guarantees |= ignore_guarantees;
    return true;
}

static bool find_query(const Workload *workload, const char *id, uint32_t *query, Error *error) {
    const char **ids = ALLOCATE(const char *, workload->queries.count);
    for (uint32_t i = 0; i < workload->queries.count; i++) ids[i] = workload->queries.items[i].id;
    Names names = {ids, workload->queries.count};
    size_t found = names_find(names, id);
    if (found == SIZE_MAX)
        fail_unknown(error, (Position){.file = workload->id}, "query", id, names);
    free((void *)ids);
    *query = (uint32_t)found;
    return found != SIZE_MAX;
}

static bool read_workload(void *context, Settings *settings, Workload *workload, Error *error) {
    ExplainJob *job = context;
    TRY(refuse_run_folders(settings, error));
    TRY(settings->only_id ? read_from_corpus(job, settings, workload, error)
                          : plan_read_inputs(NULL, settings, workload, error));
    return !request.query_id || find_query(workload, request.query_id, &job->query, error);
}

static bool write_explanation(void *context, Planning *planning, Format format, Text *text) {
    const ExplainJob *job = context;
    if (request.dag_limit) return explain_dags(planning, (uint32_t)request.dag_limit, format, text);
    if (request.memo)
        explain_memo(planning, format, text);
    else
        explain_queries(planning, job->query, format, text);
    return true;
}

static ExitStatus execute(Settings *settings) {
    ExplainJob job = {.query = NO_INDEX};
    ExitStatus status =
        plan_one_workload(settings, (PlanEnds){read_workload, write_explanation, &job});
    if (job.corpus) corpus_close(job.corpus);
    return status;
}

const Command explain_command = {
    .name = "explain",
    .arguments = "INPUT...",
    .purpose = "Show each query's route, what the alternatives cost, and what was ruled out.",
    .example = "sketchplan explain dashboard.json --query p99",
    .options = {options, one_workload_options, planning_options, inspection_options},
    .check_usage = check_usage,
    .execute = execute,
};
