#include "drivers/command.h"

#include "cluster/run.h"
#include "cluster/signals.h"
#include "store/first_format.h"
#include "store/run_marks.h"

#include <inttypes.h>
#include <unistd.h>

static bool check_usage(const Settings *settings, Error *error) {
    if (settings->inputs.count != 1)
        return fail(error, "run needs one corpus: a manifest, a folder or a JSON Lines file");
    if (!settings->out_path) return fail(error, "run needs --out DIR");
    if (settings->milp_path && !settings->only_id)
        return fail(error, "--write-milp writes one workload's model, so it needs --only ID");
    return true;
}

/* Adds "3 failed" to the list on the current line, unless the count is 0. */
static void add_count(Text *text, uint64_t count, const char *name) {
    bool first = text->bytes[text->length - 1] == ' ';
    if (count) text_format(text, "%s%" PRIu64 " %s", first ? "" : ", ", count, name);
}

static void add_cost(Text *text, const Totals *totals) {
    text_add(text, "\nCost       ");
    text_add_monthly_cost(text, totals->cost);
    text_add(text, " a month, against a baseline of ");
    text_add_monthly_cost(text, totals->baseline_cost);
    if (totals->cost > 0 && totals->baseline_cost >= 1.05 * totals->cost)
        text_format(text, " (%.1f times cheaper)", totals->baseline_cost / totals->cost);
}

static void add_summary(Text *text, const RunResult *result, int ranks, const char *folder) {
    const Totals *totals = &result->totals;
    text_add(text, "Workloads  ");
    for (WorkloadStatus status = 0; status < WORKLOAD_STATUS_COUNT; status++)
        add_count(text, totals->workloads[status], workload_status_name(status));
    if (totals->reused)
        text_format(text, " (%" PRIu64 " planned, %" PRIu64 " reused)",
                    totals_workload_count(totals) - totals->reused, totals->reused);
    if (totals_workload_count(totals) > totals->workloads[WORKLOAD_FAILED]) {
        text_add(text, "\nQueries    ");
        for (QueryStatus status = 0; status <= QUERY_SKIPPED; status++)
            add_count(text, totals->queries[status], query_status_name(status));
        add_count(text, totals->unread_files, "input(s) unread");
    }
    if (totals->workloads[WORKLOAD_OPTIMAL] || totals->workloads[WORKLOAD_FEASIBLE])
        add_cost(text, totals);
    text_format(text, "\nTime       %.3f s on %d rank%s of %d thread%s\n", result->seconds, ranks,
                ranks == 1 ? "" : "s", result->threads, result->threads == 1 ? "" : "s");
    text_format(text, "Output     %s (plans.jsonl, summary.csv, run.h5, stats.json)\n", folder);
}

/* Or a snapshot of the new run would take all other workloads for removed. */
static void inherit_only(Settings *settings) {
    const char *corpus = settings->inputs.items[0];
    Error ignored;
    if (!settings->only_id && is_run_folder(corpus))
        settings->only_id =
            value_peek_name(stored_command_line(corpus, &settings->arena, &ignored), "only");
}

/* The launcher passes on rank 0's status. Were another rank to fail too, it would only race to
 * kill rank 0. */
static ExitStatus execute(Settings *settings) {
    signals_catch(STATUS_INTERRUPTED);
    inherit_only(settings);
    Network *network = network_open();
    RunResult result;
    Error error = {0};
    bool done = run_corpus(network, settings, &result, &error);
    ExitStatus status = STATUS_DONE;
    if (network_rank(network) == 0 && !done) {
        status = command_fail(&error);
        if (result.signal) status = STATUS_INTERRUPTED;
    } else if (network_rank(network) == 0) {
        warn_of_dropped_options(settings->inputs.items[0]);
        Text summary = {0};
        add_summary(&summary, &result, network_rank_count(network), settings->out_path);
        status = command_print(&summary,
                               totals_complete(&result.totals) ? STATUS_DONE : STATUS_INCOMPLETE);
    }
    network_close(network);
    if (result.has_stragglers) _exit((int)status);
    return status;
}

static const Option options[] = {
    {"out", "DIR", "The run folder. Required.", .text = &given_settings.out_path},
    {"only", "ID", "Plan just this workload. DIR must not hold a larger run.",
     .text = &given_settings.only_id},
    {"fresh", NULL, "Reuse nothing from DIR. Otherwise only what is missing or changed is planned.",
     .flag = &given_settings.fresh},
    {"solve-on", "rank0|owner", "Which rank solves a workload's MILPs. Default: rank0.",
     .flag = &given_settings.solve_on_owner, .needs_selection = true},
    {0}};

const Command run_command = {
    .name = "run",
    .arguments = "CORPUS|RUN_DIR --out DIR",
    .purpose = "Plan each workload of a corpus: a manifest, a folder or a JSON Lines file. Or "
               "solve a run's stored workloads again.",
    .example = "mpirun -n 4 --bind-to none sketchplan run corpus --out out",
    .options = {options, planning_options, inspection_options},
    .uses_all_ranks = true,
    .check_usage = check_usage,
    .execute = execute,
};
