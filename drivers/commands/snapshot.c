#include "drivers/comparing.h"

#include "cluster/launch.h"
#include "cluster/run.h"
#include "report/diff/snapshots.h"

static const char *folder;
static bool updates;

static const Option options[] = {
    {"dir", "DIR", "The snapshot folder, with ID.json for each workload. Required.",
     .text = &folder},
    {"update", NULL, "Write the snapshots that changed, and remove those of removed workloads.",
     .flag = &updates},
    {0}};

typedef struct {
    Snapshots snapshots;
    bool is_open;
    Error error;
} SnapshotJob;

static bool check_usage(const Settings *settings, Error *error) {
    if (settings->inputs.count != 1) return fail(error, "snapshot needs one corpus or run folder");
    if (!folder) return fail(error, "snapshot needs --dir DIR");
    const char *input = settings->inputs.items[0];
    if (path_is_within(input, folder) && path_is_within(folder, input))
        return fail(error, "snapshots need a folder of their own, and %s is the input", folder);
    TRY(settings_spare(settings, NAMES(folder), error));
    TRY(settings_check_outputs(settings, error));
    return !path_holds_plans(input) || refuse_planning_options(input, error);
}

/* Only rank 0 opens the folder, so its failure reaches the others as that of the first plan. */
static bool accept_plan(void *context, const char *id, const char *plan, size_t length,
                        Error *error) {
    SnapshotJob *job = context;
    if (!job->is_open) return fail(error, "%s", job->error.message);
    return snapshots_add(&job->snapshots, &(Source){plan, length, {id, 1, 1}}, error);
}

static bool add_corpus(SnapshotJob *job, Settings *settings, Error *error) {
    Network *network = network_open();
    RunResult result;
    bool done = run_corpus_into(network, settings, (PlanSink){accept_plan, job}, &result, error);
    network_close(network);
    return done;
}

/* The differences are whole before the snapshots that they rest on are replaced. */
static bool finish(Snapshots *snapshots, const Settings *settings, Error *error) {
    TRY(diff_finish(&snapshots->diff, &snapshots->stored, error));
    OutputFile output;
    TRY(output_file_open(&output, settings->out_path, error));
    comparing_write(&snapshots->diff, settings, &output.text);
    TRY(output_files_commit(&output, 1, error));
    uint32_t count = snapshots->diff.changes.count;
    if (updates) TRY(snapshots_update(snapshots, error));
    if (count)
        fprintf(stderr,
                updates ? "Updated %u snapshot%s.\n" : "--update would change %u snapshot%s.\n",
                count, count == 1 ? "" : "s");
    return true;
}

static ExitStatus execute(Settings *settings) {
    const char *input = settings->inputs.items[0];
    SnapshotJob job = {.snapshots.diff = comparing_begin(settings, folder, input)};
    Snapshots *snapshots = &job.snapshots;
    job.is_open = launch_is_first() && snapshots_open(snapshots, updates, &job.error);
    Error error = job.error;
    bool done = path_holds_plans(input)
                    ? job.is_open && snapshots_add_stored(snapshots, input, &error)
                    : add_corpus(&job, settings, &error);
    ExitStatus status = STATUS_DONE;
    if (launch_is_first() && !(done && finish(snapshots, settings, &error)))
        status = command_fail(&error);
    else if (snapshots->diff.changes.count && !updates)
        status = STATUS_CHANGED;
    snapshots_close(snapshots);
    return status;
}

const Command snapshot_command = {
    .name = "snapshot",
    .arguments = "CORPUS|RUN_DIR --dir DIR",
    .purpose = "Compare plans with their snapshots (status 1 if they differ), or update those.",
    .example = "sketchplan snapshot corpus --dir corpus/snapshots --tolerance 0.02",
    .options = {options, comparing_options, planning_options},
    .uses_all_ranks = true,
    .check_usage = check_usage,
    .execute = execute,
};
