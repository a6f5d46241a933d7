#include "drivers/command.h"

#include "bench/bench.h"

#include <unistd.h>

static BenchOptions request = {.seed = 1, .seconds = -1};

static const Option options[] = {
    {"out", "DIR",
     "A new or empty folder for the tables and plots, which every rank must see. "
     "Required.",
     .text = &request.folder},
    {"sweep", "NAME", "Run only this sweep:", .texts = &request.sweeps,
     .list_names = bench_list_sweeps},
    {"quick", NULL, "Small inputs and few rounds: a trial run, not a measurement.",
     .flag = &request.quick},
    {"rule-folder", "DIR", "The rule files of the sweep rules. Default: generated ones.",
     .text = &request.rules},
    {"corpus", "CORPUS", "A corpus for the sweep corpora, which compares with HiGHS.",
     .texts = &request.corpora},
    {"launcher", "COMMAND",
     "Starts {ranks} ranks of {threads} threads. It is split at spaces. Default: mpirun -n {ranks} "
     "--oversubscribe --bind-to none.",
     .text = &request.launcher},
    {"cores", "N",
     "The cores that the launcher can use; more ranks are projected. Default: this "
     "host's.",
     .whole = &request.cores, .least = 1, .most = 1e6},
    {"ranks", "N", "Try powers of two up to this. Default: the cores, and at least 16.",
     .whole = &request.ranks, .least = 1, .most = 1e6},
    {"seed", "N", "Of the generated inputs. Default: 1.", .whole = &request.seed},
    {"scale", "FACTOR", "Multiplies the inputs' sizes. Default: 1, or 0.02 with --quick.",
     .number = &request.scale, .above_least = true, .most = 1000},
    {"repeat-for", "SECONDS", "Repeat each command for so long. Default: 2, or 0.1 with --quick.",
     .number = &request.seconds, .most = 1e6},
    {"peer-limit", "SECONDS", "A solver's time limit. Default: 60, or 10 with --quick.",
     .number = &request.peer_seconds, .above_least = true, .most = 1e6},
    {0}};

static bool check_usage(const Settings *settings, Error *error) {
    if (settings->inputs.count)
        return fail(error, "bench takes only options, not \"%s\"", settings->inputs.items[0]);
    if (!request.folder) return fail(error, "bench needs --out DIR");
    if (request.launcher && !strstr(request.launcher, "{ranks}"))
        return fail(error, "--launcher must have {ranks} where the number of ranks goes");
    for (uint32_t i = 0; i < request.sweeps.count; i++)
        if (!bench_has_sweep(request.sweeps.items[i]))
            return fail(error, "there is no sweep \"%s\"", request.sweeps.items[i]);
    for (uint32_t i = 0; i <= request.corpora.count; i++) {
        const char *path = i ? request.corpora.items[i - 1] : request.rules;
        if (path && access(path, R_OK) != 0) return fail(error, "%s cannot be read", path);
    }
    return true;
}

static ExitStatus execute(Settings *settings) {
    (void)settings;
    Text report = {0};
    Error error;
    bool complete;
    if (!bench_run(&request, &report, &complete, &error)) return command_fail(&error);
    return command_print(&report, complete ? STATUS_DONE : STATUS_INCOMPLETE);
}

const Command bench_command = {
    .name = "bench",
    .arguments = "--out DIR",
    .purpose = "Time this program and its peers over sizes, ranks and threads.",
    .example = "sketchplan bench --quick --sweep dense --sweep growth --out results",
    .options = {options},
    .check_usage = check_usage,
    .execute = execute,
};
