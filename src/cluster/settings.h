/* What the user asked for. Every rank has its own copy, from the same command line. */
#pragma once

#include "input/input.h"
#include "pipeline/pipeline.h"

typedef struct {
    PlanOptions plan;

    StringVector disabled; /* the names behind the bits in `plan` */
    StringVector inputs;   /* workload files and folders, or one corpus */
    InputOptions input;
    Format format;
    bool solve_on_owner, fresh;

    /* NULL if not given. */
    const char *capabilities_path, *cost_inputs_path;
    const char *out_path, *milp_path, *statistics_path;
    const char *only_id;

    Deployment deployment; /* set by settings_read_deployment */
    Hash deployment_key;   /* and this, from the bytes of its files */
    Arena arena;
} Settings;

bool settings_read_deployment(Settings *settings, Error *error);

/* The files and folders that the command line names for reading. The caller frees the list. */
StringVector settings_input_paths(const Settings *settings);

/* Fails if --out, --write-milp or --stats would overwrite one of those. */
bool settings_check_outputs(const Settings *settings, Error *error);

/* The same for other inputs, such as those that a manifest names. */
bool settings_spare(const Settings *settings, Names inputs, Error *error);

/* Fails if two outputs, which may be NULL, are one file. A device can take both. */
bool settings_check_distinct(const char *output, const char *other, Error *error);

void settings_free(Settings *settings);
