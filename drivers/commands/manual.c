#include "drivers/manual.h"

static unsigned format;
static void (*const writers[])(Text *) = {manual_write_man_page, manual_write_bash_completion,
                                          manual_write_zsh_completion};

static const Option options[] = {{"format", "man|bash|zsh",
                                  "The man page, or a shell's completion. Default: man.",
                                  .choice = &format},
                                 {0}};

static bool check_usage(const Settings *settings, Error *error) {
    return !settings->inputs.count ||
           fail(error, "manual takes only options, not \"%s\"", settings->inputs.items[0]);
}

static ExitStatus execute(Settings *settings) {
    (void)settings;
    Text text = {0};
    writers[format](&text);
    return command_print(&text, STATUS_DONE);
}

const Command manual_command = {
    .name = "manual",
    .arguments = "",
    .purpose = "Write the man page, or completion for a shell.",
    .example = "sketchplan manual | man -l -",
    .options = {options},
    .check_usage = check_usage,
    .execute = execute,
};
