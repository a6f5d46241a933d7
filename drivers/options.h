/* A command's options: one table gives the parser, the help, the manual and the completion. */
#pragma once

#include "cluster/settings.h"

/* Exactly one destination is set. A list of options ends with one that has no name. */
typedef struct {
    const char *name;
    const char *value; /* as the help shows it; NULL for a flag. "a|b" lists the choices */
    const char *help;

    bool *flag; /* with two choices, whether the second was taken */
    unsigned *choice;
    const char **text;
    StringVector *texts;
    uint64_t *whole;
    double *number;
    int64_t *duration_ms;
    bool (*apply)(const char *value, Error *error);

    double least, most; /* of a whole, a number or a duration; `most` is 0 for no limit */
    bool above_least;
    void (*list_names)(Text *text); /* the values that the planner lists, after the help */
    bool repeatable;                /* `texts` always is */
    bool acts_on_reading;           /* so it cannot change the workloads of a run folder */
    bool needs_selection;           /* it means nothing if --run-until stops early */
} Option;

/* What the shared options set. A command keeps its own options' values in its own file. */
extern Settings given_settings;

/* How to read queries, and how to plan them. */
extern const Option planning_options[];

/* What else a planning can write: --run-until, --write-milp, --stats and --verbose. */
extern const Option inspection_options[];

/* --workload and --out FILE. */
extern const Option one_workload_options[];

typedef struct Command Command;

enum { MOST_OPTIONS = 64 };

typedef struct {
    const Option *items[MOST_OPTIONS];
    int count;
} Options;

/* In the order of the help, and ending with --help. */
Options options_of(const Command *command);

/* `arguments[0]` is the command's name. Stops at --help. */
bool options_parse(const Command *command, int count, char **arguments, bool *wants_help,
                   Error *error);

bool options_given(const char *name);

/* The first of the list that the command line has, or NULL. */
const Option *options_first_given(const Option *list);

/* Its help, and the names that it takes. */
void option_describe(const Option *option, Text *text);

void options_write_help(const Command *command, Text *text);
