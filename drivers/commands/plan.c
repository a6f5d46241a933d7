#include "drivers/command.h"

#include "base/clock.h"
#include "base/output_file.h"
#include "cluster/statistics.h"
#include "input/input.h"

enum { OUTPUT_PLAN, OUTPUT_MILP, OUTPUT_STATISTICS, OUTPUT_COUNT };

typedef struct {
    Workload workload;
    Planning *planning;
    OutputFile outputs[OUTPUT_COUNT];
    RankStatistics rank;
    Totals totals;
    PlanEnds ends;
    bool flagged; /* by ends.write */
} PlanJob;

static bool check_usage(const Settings *settings, Error *error) {
    return settings->inputs.count || fail(error, "plan needs a workload file or folder");
}

bool plan_read_inputs(void *context, Settings *settings, Workload *workload, Error *error) {
    (void)context;
    return input_read_workload(settings->inputs.items, settings->inputs.count, &settings->input,
                               workload, error);
}

static bool read_inputs(PlanJob *job, Settings *settings, Error *error) {
    TRY(settings_check_output(settings, settings->out_path, error));
    TRY(settings_check_output(settings, settings->milp_path, error));
    TRY(settings_check_output(settings, settings->statistics_path, error));
    TRY(settings_read_deployment(settings, error));
    TRY(job->ends.read(job->ends.context, settings, &job->workload, error));
    return input_apply_deployment(&job->workload, &settings->deployment, error);
}

static bool open_outputs(OutputFile *outputs, const Settings *settings, Error *error) {
    if (settings->milp_path)
        TRY(output_file_open(&outputs[OUTPUT_MILP], settings->milp_path, error));
    if (settings->statistics_path)
        TRY(output_file_open(&outputs[OUTPUT_STATISTICS], settings->statistics_path, error));
    return output_file_open(&outputs[OUTPUT_PLAN], settings->out_path, error);
}

static bool plan(PlanJob *job, Settings *settings, Error *error) {
    double start = clock_seconds();
    TRY(read_inputs(job, settings, error));
    statistics_add_time(&job->rank, ACTIVITY_READ, start);

    job->planning = planning_begin(&job->workload, &settings->plan);
    TRY(planning_finish(job->planning, error));
    Outcome outcome = outcome_of(&job->workload, job->planning, settings->plan.last_stage);
    totals_add(&job->totals, &outcome);
    statistics_add_workload(&job->rank, &outcome);

    /* Opened only now, so that interrupting a long search leaves no temporary file. */
    OutputFile *outputs = job->outputs;
    double planned = clock_seconds();
    TRY(open_outputs(outputs, settings, error));
    job->flagged = !job->ends.write(job->ends.context, job->planning, settings->format,
                                    &outputs[OUTPUT_PLAN].text);
    TRY(output_file_flush(&outputs[OUTPUT_PLAN], error));
    if (settings->milp_path) planning_write_milp(job->planning, &outputs[OUTPUT_MILP].text);
    TRY(output_file_flush(&outputs[OUTPUT_MILP], error));
    statistics_add_time(&job->rank, ACTIVITY_FORMAT, planned);

    if (settings->statistics_path) {
        statistics_measure_process(&job->rank);
        Statistics statistics = {job->totals, &job->rank, 1, clock_seconds() - start};
        statistics_write(&statistics, settings, &outputs[OUTPUT_STATISTICS].text);
    }
    return output_files_commit(outputs, OUTPUT_COUNT, error);
}

ExitStatus plan_one_workload(Settings *settings, PlanEnds ends) {
    PlanJob job = {.ends = ends};
    Error error;
    bool done = plan(&job, settings, &error);

    Text messages = {.sink = stderr};
    outcome_add_messages(&job.workload, NULL, &messages);
    text_free(&messages);
    output_files_discard(job.outputs, OUTPUT_COUNT);
    if (job.planning) planning_free(job.planning);
    workload_free(&job.workload);
    if (!done) return command_fail(&error);
    return totals_complete(&job.totals) && !job.flagged ? STATUS_DONE : STATUS_INCOMPLETE;
}

static bool write_plan(void *context, Planning *planning, Format format, Text *text) {
    (void)context;
    planning_write(planning, format, text);
    return true;
}

static ExitStatus execute(Settings *settings) {
    return plan_one_workload(settings, (PlanEnds){plan_read_inputs, write_plan, NULL});
}

static const Option options[] = {
    {"format", "text|json|dot", "Default: text.", .choice = &given_settings.format}, {0}};

const Command plan_command = {
    .name = "plan",
    .arguments = "INPUT...",
    .purpose = "Plan workload files, .sql files and folders as one workload.",
    .example = "sketchplan plan dashboard.json alerts.json --format json --out plan.json",
    .options = {options, one_workload_options, planning_options, inspection_options},
    .check_usage = check_usage,
    .execute = execute,
};
