#include "drivers/command.h"

#include "base/output_file.h"
#include "replay/calibrate/calibrate.h"

static CalibrateOptions given = {.seed = 1, .rounds = 1};

static const Option options[] = {
    {"out", "FILE", "Write there, and not to standard output.", .text = &given_settings.out_path},
    {"rounds", "N", "Run every probe N times, each on other data. Default: 1.",
     .whole = &given.rounds, .least = 1, .most = 100},
    {"seed", "N", "Chooses the data. Default: 1.", .whole = &given.seed},
    {0}};

static bool check_usage(const Settings *settings, Error *error) {
    return !settings->inputs.count ||
           fail(error, "calibrate takes only options, not \"%s\"", settings->inputs.items[0]);
}

static ExitStatus execute(Settings *settings) {
    OutputFile out = {0};
    Error error;
    bool done = output_file_open(&out, settings->out_path, &error) &&
                calibrate(&given, &out.text, &error) && output_files_commit(&out, 1, &error);
    output_files_discard(&out, 1);
    return done ? STATUS_DONE : command_fail(&error);
}

const Command calibrate_command = {
    .name = "calibrate",
    .arguments = "",
    .purpose = "Time the executor on this hardware, and write a file for --cost-inputs.",
    .example = "sketchplan calibrate --out costs.json",
    .options = {options},
    .check_usage = check_usage,
    .execute = execute,
};
