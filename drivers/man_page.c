#include "drivers/manual.h"

/* Left alone, roff would take some of these as requests, and typeset others so that they cannot be
 * pasted into a shell. */
static void add_line(Text *text, const char *before, const char *words, const char *after) {
    static const char special[] = "\\-'`^~";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti"};
    text_add(text, before);
    if (*words == '.') text_add(text, "\\&");
    for (; *words; words++) {
        const char *found = strchr(special, *words);
        if (found)
            text_add(text, escapes[found - special]);
        else
            text_add_char(text, *words);
    }
    text_add(text, after);
}

static void add_option(Text *text, const Option *option) {
    add_line(text, ".TP\n\\fB\\-\\-", option->name, "\\fR");
    if (option->value) add_line(text, " \\fI", option->value, "\\fR");
    Text help = {0};
    option_describe(option, &help);
    add_line(text, "\n", text_string(&help), "\n");
    text_free(&help);
}

static void add_options(Text *text, const Option *list) {
    for (; list && list->name; list++) add_option(text, list);
}

static void add_command(Text *text, const Command *command) {
    add_line(text, ".SS sketchplan ", command->name, *command->arguments ? " " : "");
    add_line(text, "", command->arguments, "\n");
    add_line(text, "", command->purpose, "\n");
    bool plans = false;
    for (size_t i = 0; i < COUNT_OF(command->options); i++) {
        if (command->options[i] == planning_options)
            plans = true;
        else
            add_options(text, command->options[i]);
    }
    text_add(text, plans ? ".PP\nIt also takes the \\fBPLANNING OPTIONS\\fR. " : ".PP\n");
    add_line(text, "Example:\n.IP\n", command->example, "\n");
}

void manual_write_man_page(Text *text) {
    text_add(text,
             ".TH SKETCHPLAN 1 \"\" \"sketchplan " SKETCHPLAN_VERSION "\"\n"
             ".nh\n.ad l\n"
             ".SH NAME\nsketchplan \\- plan recurring PromQL and SQL queries\n"
             ".SH SYNOPSIS\n\\fBsketchplan\\fR \\fICOMMAND\\fR [\\fIARGUMENT\\fR]...\n.br\n"
             "\\fBsketchplan\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n.br\n"
             "\\fBsketchplan \\-\\-version\\fR\n"
             ".SH DESCRIPTION\nGiven the queries' schedules and accuracy targets, it finds the "
             "cheapest plan of exact states, sketches and shared results that meets them.\n"
             "Results go to standard output, and messages to standard error.\n"
             ".SH COMMANDS\n");
    for (size_t i = 0; commands[i]; i++) add_command(text, commands[i]);
    text_add(text, ".SH PLANNING OPTIONS\n");
    add_options(text, planning_options);
    text_format(text,
                ".SH EXIT STATUS\n"
                ".TP\n%d\nDone.\n"
                ".TP\n%d\nDone, but something was unreadable or infeasible, or failed a check.\n"
                "For \\fBsnapshot\\fR and \\fBdiff\\fR: something changed.\n"
                ".TP\n%d\nNothing was done: bad usage, or a file that cannot be read or written.\n"
                ".TP\n%d\nA signal stopped \\fBrun\\fR. The same command resumes.\n",
                STATUS_DONE, STATUS_INCOMPLETE, STATUS_NOTHING_DONE, STATUS_INTERRUPTED);
    text_add(text, ".SH ENVIRONMENT\n"
                   ".TP\n.B OMP_NUM_THREADS\n"
                   "A rank's threads. Default: the host's cores, divided by its ranks.\n"
                   ".TP\n.B SKETCHPLAN_NO_MPI\n"
                   "If 1, the program runs alone, though a launcher started it.\n"
                   ".SH SEE ALSO\n"
                   "\\fBsketchplan\\-submit \\-\\-help\\fR lists the Slurm jobs.\n"
                   "The full manual is in \\fIshare/doc/sketchplan\\fR, below the prefix of the "
                   "installation.\n");
}
