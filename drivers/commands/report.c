#include "drivers/comparing.h"

#include "report/html/html.h"

static PageLimits limits = {.explained_queries = 50, .enumerated_plans = 50};

static const Option options[] = {
    {"only", "ID", "INPUT is a run folder or a corpus: show this workload of it.",
     .text = &given_settings.only_id},
    {"explain", "N", "Find other routes and prune reasons for the N dearest queries. Default: 50.",
     .whole = &limits.explained_queries},
    {"enumerate", "N", "Price up to N ways to plan the whole workload. Default: 50.",
     .whole = &limits.enumerated_plans, .most = 1e5},
    {0}};

static bool is_about_a_run(const Settings *settings) {
    return !settings->only_id && path_holds_plans(settings->inputs.items[0]);
}

static bool check_usage(const Settings *settings, Error *error) {
    if (!settings->inputs.count) return fail(error, "report needs workload files or a run folder");
    for (uint32_t i = 0; settings->inputs.count > 1 && i < settings->inputs.count; i++)
        if (settings->only_id || path_holds_plans(settings->inputs.items[i]))
            return fail(error, "report takes a run or a corpus alone; diff compares two runs");
    return !is_about_a_run(settings) || refuse_planning_options(settings->inputs.items[0], error);
}

static bool write_run(const Settings *settings, bool *is_complete, Error *error) {
    const char *path = settings->inputs.items[0];
    OutputFile output;
    TRY(settings_check_outputs(settings, error));
    TRY(output_file_open(&output, settings->out_path, error));
    if (html_write_run(path, is_complete, &output.text, error))
        return output_files_commit(&output, 1, error);
    output_files_discard(&output, 1);
    return false;
}

static bool write_workload(void *context, Planning *planning, Format format, Text *text) {
    (void)context;
    (void)format;
    html_write_workload(planning, limits, text);
    return true;
}

static bool write_stored(const StoredPlan *stored, Format format, Text *text, Error *error) {
    (void)format;
    (void)error;
    html_write_stored_plan(stored, text);
    return true;
}

static ExitStatus execute(Settings *settings) {
    if (!is_about_a_run(settings))
        return plan_chosen_workload(settings, (PlanEnds){.write = write_workload}, write_stored);
    Error error;
    bool is_complete;
    if (!write_run(settings, &is_complete, &error)) return command_fail(&error);
    return is_complete ? STATUS_DONE : STATUS_INCOMPLETE;
}

const Command report_command = {
    .name = "report",
    .arguments = "INPUT...|RUN_DIR",
    .purpose = "Write one self-contained HTML page about a workload or a run.",
    .example = "sketchplan report out --out morning.html",
    .options = {options, one_workload_options, planning_options},
    .check_usage = check_usage,
    .execute = execute,
};
