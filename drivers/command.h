/* A command of the program. To add one, write its file and list it in main.c. */
#pragma once

#include "cluster/settings.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_INCOMPLETE = 1,  /* some query or workload has no plan; the rest is written */
    STATUS_NOTHING_DONE = 2 /* bad usage, an unreadable input or an unwritable output */
} ExitStatus;

/* Bits, so that an option can name the commands that take it. */
typedef enum { COMMAND_PLAN = 1, COMMAND_RUN = 2, COMMAND_EXPLAIN = 4 } CommandBit;

typedef struct {
    const char *name, *arguments, *purpose, *example;
    CommandBit bit;
    bool uses_all_ranks; /* if not, rank 0 does it alone and MPI is never started */
    bool (*check_usage)(const Settings *settings, Error *error);
    ExitStatus (*execute)(Settings *settings);
} Command;

extern const Command plan_command, run_command, explain_command;

/* How a command that plans one workload gets it, and what it writes of the planning. */
typedef struct {
    bool (*read)(void *context, Settings *settings, Workload *workload, Error *error);
    /* False makes the status STATUS_INCOMPLETE. */
    bool (*write)(void *context, Planning *planning, Format format, Text *text);
    void *context;
} PlanEnds;

ExitStatus plan_one_workload(Settings *settings, PlanEnds ends);
bool plan_read_inputs(void *context, Settings *settings, Workload *workload, Error *error);

/* Prints the error, and returns STATUS_NOTHING_DONE. */
ExitStatus command_fail(const Error *error);

/* Prints the text to standard output and frees it. Returns `status` if that worked. */
ExitStatus command_print(Text *text, ExitStatus status);
