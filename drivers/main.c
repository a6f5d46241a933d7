#include "base/huge_pages.h"
#include "cluster/launch.h"
#include "drivers/command.h"

#include <malloc.h>
#include <signal.h>

/* The build lists the files of commands/ here. */
#define COMMAND(name) extern const Command name##_command;
#include "command_list.h"
#undef COMMAND
#define COMMAND(name) &name##_command,
const Command *const commands[] = {
#include "command_list.h"
    NULL};

/* By default idle OpenMP threads spin, which delays the first region by milliseconds and starves
 * ranks that share cores. libgomp reads this in its own constructor, so main would be too late. */
__attribute__((constructor(101))) static void let_idle_threads_sleep(void) {
    setenv("OMP_WAIT_POLICY", "passive", 0);
}

/* Page faults would take a fifth of a small plan's time. So the heap starts on huge pages, and with
 * the thresholds that malloc would otherwise reach only as large blocks are freed. */
static void prepare_heap(void) {
    enum { LARGEST_HEAP_BLOCK = 32 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_HEAP_BLOCK);
    huge_pages_start_heap();
}

static void write_overview(Text *text) {
    text_add(text, "Usage: sketchplan COMMAND [ARGUMENT]...\n\n"
                   "Finds the cheapest way to answer recurring queries within their accuracy "
                   "targets.\n\nCommands:\n");
    for (size_t i = 0; commands[i]; i++)
        text_format(text, "  %-11s%s\n", commands[i]->name, commands[i]->purpose);
    text_format(text,
                "\nExample:\n  %s\n\n`sketchplan COMMAND --help` lists a command's options, and "
                "`sketchplan --version` gives the version.\n",
                plan_command.example);
}

/* The other ranks leave quietly: their failure would make the launcher kill rank 0 before it has
 * said what is wrong. */
static ExitStatus refuse_usage(const Command *command, const Error *error) {
    if (!launch_is_first()) return STATUS_DONE;
    command_fail(error);
    fprintf(stderr, "Try `sketchplan %s%s--help`.\n", command ? command->name : "",
            command ? " " : "");
    return STATUS_NOTHING_DONE;
}

static ExitStatus start_command(const Command *command, int count, char **arguments) {
    Error error;
    bool wants_help = false;
    ExitStatus status = STATUS_DONE;
    if (!options_parse(command, count, arguments, &wants_help, &error)) {
        status = refuse_usage(command, &error);
    } else if (wants_help) {
        Text help = {0};
        if (launch_is_first()) options_write_help(command, &help);
        status = command_print(&help, STATUS_DONE);
    } else if (!launch_check(&error)) {
        status = command_fail(&error);
    } else if (command->uses_all_ranks || launch_is_first()) {
        status = command->execute(&given_settings);
    }
    settings_free(&given_settings);
    return status;
}

int main(int count, char **arguments) {
    /* A closed pipe or a file size limit is then a failed write, which gets cleaned up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    prepare_heap();

    const char *word = count > 1 ? arguments[1] : "";
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(word, commands[i]->name) == 0)
            return (int)start_command(commands[i], count - 1, arguments + 1);
    if (!launch_is_first()) return STATUS_DONE;

    Text text = {0};
    if (strcmp(word, "--version") == 0) {
        text_add(&text, "sketchplan " SKETCHPLAN_VERSION "\n");
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        write_overview(&text);
    } else {
        Error error;
        fail(&error, *word ? "there is no command \"%s\"" : "a command is needed%s", word);
        return (int)refuse_usage(NULL, &error);
    }
    return (int)command_print(&text, STATUS_DONE);
}
