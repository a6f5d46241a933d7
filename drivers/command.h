/* A command of the program. To add one, write commands/NAME.c and define NAME_command there. */
#pragma once

#include "drivers/options.h"
#include "report/stored_plan.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_INCOMPLETE = 1,   /* some query or workload has no plan; the rest is written */
    STATUS_CHANGED = 1,      /* of snapshot and diff, which use it for nothing else */
    STATUS_NOTHING_DONE = 2, /* bad usage, an unreadable input or an unwritable output */
    STATUS_INTERRUPTED = 75  /* the same command resumes */
} ExitStatus;

struct Command {
    const char *name, *arguments, *purpose, *example;
    const Option *options[4]; /* lists, in the order of the help */
    bool uses_all_ranks;      /* if not, rank 0 does it alone and MPI is never started */
    bool (*check_usage)(const Settings *settings, Error *error);
    ExitStatus (*execute)(Settings *settings);
};

/* Ends with NULL. */
extern const Command *const commands[];

/* How a command that plans one workload gets it, and what it writes of the planning. */
typedef struct {
    bool (*read)(void *context, Settings *settings, Workload *workload, Error *error);
    /* False makes the status STATUS_INCOMPLETE. */
    bool (*write)(void *context, Planning *planning, Format format, Text *text);
    void *context;
    /* Optional. If it fails, nothing of the planning is written, not even its messages. */
    bool (*approve)(void *context, const Planning *planning, Error *error);
} PlanEnds;

/* With STATUS_NOTHING_DONE, the error is left for the caller to print. */
ExitStatus plan_one_workload(Settings *settings, PlanEnds ends, Error *error);

/* The same, but a large workload is planned in parts and written without `ends`. All ranks call it,
 * and only rank 0 says anything, errors too. With no team, this process does it alone. */
ExitStatus plan_with_team(Settings *settings, PlanEnds ends, Team *team);

bool plan_read_inputs(void *context, Settings *settings, Workload *workload, Error *error);

typedef bool StoredPlanWriter(const StoredPlan *stored, Format format, Text *text, Error *error);

/* The same for the inputs, or for one workload of a corpus (--only) or of a run folder, under that
 * run's options. `ends.read` may be NULL, and gets the workload once it is read. A run's plan that
 * cannot be made again goes to `write_stored`, and is an error if that is NULL. */
ExitStatus plan_chosen_workload(Settings *settings, PlanEnds ends, StoredPlanWriter *write_stored);

/* If the corpus is a run folder, names the planning options that it had and this command lacks. */
void warn_of_dropped_options(const char *corpus);

/* Prints the error, and returns STATUS_NOTHING_DONE. */
ExitStatus command_fail(const Error *error);

/* Prints the text to standard output and frees it. Returns `status` if that worked. */
ExitStatus command_print(Text *text, ExitStatus status);
