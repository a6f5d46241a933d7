#include "drivers/command.h"

#include "cluster/network.h"
#include "input/visible.h"

static bool check_usage(const Settings *settings, Error *error) {
    return settings->inputs.count || fail(error, "plan needs a workload file or folder");
}

static bool write_plan(void *context, Planning *planning, Format format, Text *text) {
    (void)context;
    planning_write(planning, format, text);
    return true;
}

static bool all_see_the_inputs(const Settings *settings, const Team *team) {
    StringVector paths = settings_input_paths(settings);
    Hash fingerprint;
    bool visible = input_fingerprint(&paths, &fingerprint);
    VECTOR_FREE(&paths);
    return team_agrees(team, visible ? fingerprint : (Hash){0}) && visible;
}

static ExitStatus execute(Settings *settings) {
    Network *network = network_open();
    Team *team = network_team(network);
    bool together = !team->other_ranks || all_see_the_inputs(settings, team);
    PlanEnds ends = {plan_read_inputs, .write = write_plan};
    ExitStatus status = together || team->rank == 0
                            ? plan_with_team(settings, ends, together ? team : NULL)
                            : STATUS_DONE;
    network_close(network);
    return status;
}

static const Option options[] = {
    {"format", "text|json|dot", "Default: text.", .choice = &given_settings.format},
    {"solve-on", "rank0|owner", "Which rank solves a large workload's MILPs. Default: rank0.",
     .flag = &given_settings.solve_on_owner, .needs_selection = true},
    {0}};

const Command plan_command = {
    .name = "plan",
    .arguments = "INPUT...",
    .purpose = "Plan workload files, .sql files and folders as one workload.",
    .example = "sketchplan plan dashboard.json alerts.json --format json --out plan.json",
    .options = {options, one_workload_options, planning_options, inspection_options},
    .uses_all_ranks = true,
    .check_usage = check_usage,
    .execute = execute,
};
