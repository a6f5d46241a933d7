#include "drivers/comparing.h"

static bool check_usage(const Settings *settings, Error *error) {
    return settings->inputs.count == 2 ||
           fail(error, "diff needs OLD and NEW: plan files, run folders or snapshot folders");
}

static bool compare(Diff *diff, const Settings *settings, Error *error) {
    TRY(settings_check_outputs(settings, error));
    TRY(diff_paths(diff, error));
    OutputFile output;
    TRY(output_file_open(&output, settings->out_path, error));
    comparing_write(diff, settings, &output.text);
    return output_files_commit(&output, 1, error);
}

static ExitStatus execute(Settings *settings) {
    Diff diff = comparing_begin(settings, settings->inputs.items[0], settings->inputs.items[1]);
    Error error;
    ExitStatus status = !compare(&diff, settings, &error) ? command_fail(&error)
                        : diff.changes.count              ? STATUS_CHANGED
                                                          : STATUS_DONE;
    diff_free(&diff);
    return status;
}

const Command diff_command = {
    .name = "diff",
    .arguments = "OLD NEW",
    .purpose = "Say how two plans, runs or snapshot folders differ. The status is 1 if they do.",
    .example = "sketchplan diff last-night tonight --format html --out changes.html",
    .options = {comparing_options},
    .check_usage = check_usage,
    .execute = execute,
};
