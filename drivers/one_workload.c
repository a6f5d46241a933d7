/* Reads, plans and writes one workload, for each command that does. */
#include "drivers/command.h"

#include "base/clock.h"
#include "base/output_file.h"
#include "cluster/statistics.h"
#include "input/input.h"
#include "pipeline/split/split.h"

enum { OUTPUT_PLAN, OUTPUT_MILP, OUTPUT_STATISTICS, OUTPUT_COUNT };

typedef struct {
    Workload workload;
    Team *team, alone;
    bool may_split;
    Planning *planning;
    Split *split; /* instead */
    OutputFile outputs[OUTPUT_COUNT];
    RankStatistics rank;
    Totals totals;
    PlanEnds ends;
    bool flagged;  /* by ends.write */
    bool declined; /* by ends.approve */
} PlanJob;

bool plan_read_inputs(void *context, Settings *settings, Workload *workload, Error *error) {
    (void)context;
    return input_read_workload(settings->inputs.items, settings->inputs.count, &settings->input,
                               workload, error);
}

static bool prepare(Settings *settings, Error *error) {
    TRY(settings_check_outputs(settings, error));
    return settings_read_deployment(settings, error);
}

static bool read_inputs(PlanJob *job, Settings *settings, Error *error) {
    settings->input.team = job->team;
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

static bool write_outputs(PlanJob *job, const Settings *settings, Error *error) {
    /* Opened only now, so that interrupting a long search leaves no temporary file. */
    OutputFile *outputs = job->outputs;
    Text *text = &outputs[OUTPUT_PLAN].text;
    TRY(team_succeeds(job->team, job->team->rank != 0 || open_outputs(outputs, settings, error),
                      error));
    if (job->split)
        split_write(job->split, text);
    else
        job->flagged = !job->ends.write(job->ends.context, job->planning, settings->format, text);
    if (settings->milp_path) planning_write_milp(job->planning, &outputs[OUTPUT_MILP].text);
    return true;
}

static bool plan_workload(PlanJob *job, const Settings *settings, bool in_parts, Error *error) {
    PlanningSummary summary;
    if (in_parts) {
        SplitOptions how = {settings->format, .solve_on_owner = settings->solve_on_owner};
        job->split = split_plan(&job->workload, &settings->plan, how, job->team, error);
        TRY(job->split);
        job->rank.activity_seconds[ACTIVITY_FORMAT] = split_format_seconds(job->split);
        summary = split_summary(job->split);
    } else {
        job->planning = planning_begin(&job->workload, &settings->plan);
        TRY(planning_finish(job->planning, error));
        job->declined =
            job->ends.approve && !job->ends.approve(job->ends.context, job->planning, error);
        TRY(!job->declined);
        summary = planning_summary(job->planning);
    }
    Outcome outcome = outcome_of(&job->workload, summary, settings->plan.last_stage);
    totals_add(&job->totals, &outcome);
    statistics_add_workload(&job->rank, &outcome);
    return true;
}

static void write_statistics(PlanJob *job, const Settings *settings, double start) {
    double wall_seconds = clock_seconds() - start;
    Statistics statistics = statistics_collect(job->team, &job->rank);
    statistics.totals = job->totals;
    statistics.wall_seconds = wall_seconds;
    if (job->team->rank == 0)
        statistics_write(&statistics, settings, &job->outputs[OUTPUT_STATISTICS].text);
    statistics_free(&statistics);
}

static bool plan(PlanJob *job, Settings *settings, Error *error) {
    double start = clock_seconds();
    TRY(team_succeeds(job->team, prepare(settings, error), error));
    TRY(team_succeeds(job->team, read_inputs(job, settings, error), error));
    if (!team_agrees(job->team, (Hash){.low = job->workload.queries.count}))
        return fail(error, "an input changed while the ranks were reading it");
    statistics_add_time(&job->rank, ACTIVITY_READ, start);
    team_end_phase(job->team, "read");

    bool in_parts = job->may_split && !settings->milp_path &&
                    split_applies(&job->workload, &settings->plan, settings->format);
    if (!in_parts && job->team->rank != 0) return true;
    if (!in_parts) job->team = &job->alone;
    TRY(plan_workload(job, settings, in_parts, error));
    double planned = clock_seconds();
    TRY(write_outputs(job, settings, error));
    bool written = output_file_flush(&job->outputs[OUTPUT_PLAN], error) &&
                   output_file_flush(&job->outputs[OUTPUT_MILP], error);
    statistics_add_time(&job->rank, ACTIVITY_FORMAT, planned);
    if (settings->statistics_path) write_statistics(job, settings, start);
    return written && output_files_commit(job->outputs, OUTPUT_COUNT, error);
}

static ExitStatus run_job(PlanJob job, Settings *settings, Error *error) {
    if (!job.team) job.team = &job.alone;
    bool speaks = job.team->rank == 0, done = plan(&job, settings, error);
    VECTOR_FREE(&job.alone.phases);

    Text messages = {.sink = stderr};
    if (speaks && !job.declined) outcome_add_messages(&job.workload, NULL, &messages);
    text_free(&messages);
    output_files_discard(job.outputs, OUTPUT_COUNT);
    if (job.planning) planning_free(job.planning);
    if (job.split) split_free(job.split);
    workload_free(&job.workload);
    if (!speaks) return STATUS_DONE;
    if (!done) return STATUS_NOTHING_DONE;
    return totals_complete(&job.totals) && !job.flagged ? STATUS_DONE : STATUS_INCOMPLETE;
}

ExitStatus plan_one_workload(Settings *settings, PlanEnds ends, Error *error) {
    return run_job((PlanJob){.ends = ends}, settings, error);
}

ExitStatus plan_with_team(Settings *settings, PlanEnds ends, Team *team) {
    Error error;
    ExitStatus status =
        run_job((PlanJob){.ends = ends, .team = team, .may_split = true}, settings, &error);
    return status == STATUS_NOTHING_DONE ? command_fail(&error) : status;
}
