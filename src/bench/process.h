/* Runs another program, and times it from outside. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

typedef struct {
    const char *const *words;    /* ends with NULL; the first is looked up on PATH */
    const char *const *settings; /* NAME=VALUE, ending with NULL; NULL for none */
    const char *folder;          /* to work in; NULL for this process's */
    const char *output_path, *error_path;
} Process;

typedef struct {
    double seconds, cpu_seconds, peak_memory_bytes;
    int status;
} Usage;

/* Fails if the program cannot start, or is killed. */
bool process_run(const Process *process, Usage *usage, Error *error);

bool process_is_installed(const char *name);
