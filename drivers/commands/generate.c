#include "drivers/command.h"

#include "bench/generate/generate.h"

static Recipe recipe = OPEN_RECIPE;

static const Option options[] = {
    {"shape", "small|connected|quantiles",
     "Many small workloads (the default), one large workload whose sources are all joined, or "
     "SQL quantiles over one table.",
     .choice = &recipe.shape},
    {"out", "PATH",
     "A .json or .jsonl file, or else a new or empty folder. Default: JSON Lines on standard "
     "output.",
     .text = &given_settings.out_path},
    {"seed", "N", "Default: 1.", .whole = &recipe.seed},
    {"workloads", "N", "How many small workloads. Default: 100.", .whole = &recipe.workloads,
     .least = 1, .most = 1e9},
    {"queries", "N", "Queries in a workload. Default by shape: up to 8, 10000, 30.",
     .whole = &recipe.queries, .least = 1, .most = 1e9},
    {"sources", "N",
     "Metrics or tables in a workload. Default by shape: up to 3, one for 20 queries, 1.",
     .whole = &recipe.sources, .least = 1, .most = 1e8},
    {"labels", "N", "Labels of a source. Default by shape: 3, 5, 5.", .whole = &recipe.labels,
     .least = 1, .most = MOST_LABELS},
    {"sharing", "SHARE",
     "The chance that a query's range, keys, filter or schedule is the usual one for its source. "
     "Default by shape: 0.5, 0.5, 0.",
     .number = &recipe.sharing, .most = 1},
    {"approximate", "SHARE", "Queries with an accuracy target. Default by shape: 0.7, 0.3, 1.",
     .number = &recipe.approximate, .most = 1},
    {"language", "promql|sql|mixed", "Default by shape: mixed, promql, sql.",
     .choice = &recipe.language},
    {"files", "N", "Files of one workload. Default for connected: one for 250 queries.",
     .whole = &recipe.files, .least = 1, .most = 1e9},
    {"form", "workload|rules|dashboard|sql|log",
     "The kind of file that holds a connected workload. Default: workload.",
     .choice = &recipe.form},
    {0}};

static bool check_usage(const Settings *settings, Error *error) {
    if (settings->inputs.count)
        return fail(error, "generate takes only options, not \"%s\"", settings->inputs.items[0]);
    return recipe_complete(&recipe, error);
}

static ExitStatus execute(Settings *settings) {
    Error error;
    return generate(&recipe, settings->out_path, &error) ? STATUS_DONE : command_fail(&error);
}

const Command generate_command = {
    .name = "generate",
    .arguments = "",
    .purpose = "Write a seeded synthetic corpus or workload.",
    .example = "sketchplan generate --shape connected --queries 100000 --form rules --out rules",
    .options = {options},
    .check_usage = check_usage,
    .execute = execute,
};
