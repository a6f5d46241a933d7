/* Shows how far long work has come, on standard error: a bar on a terminal, a plain line now and
 * then in a log, and nothing at all for work that ends quickly. For one thread at a time. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

typedef struct {
    const char *unit; /* plural: "workloads" */
    uint64_t total;
    uint64_t head_start; /* done from the outset, and so no part of the rate */
    double start, next_time;
    bool on_terminal, is_drawn;
} Progress;

Progress progress_begin(const char *unit, uint64_t total);

/* Costs one look at the clock unless it is time to show something. */
void progress_update(Progress *progress, uint64_t done);

/* Takes the bar off the screen: before other output, and at the end. */
void progress_clear(Progress *progress);

/* What progress_update shows after `seconds`, in fewer than `columns`; 0 columns for a log. */
void progress_describe(const Progress *progress, uint64_t done, double seconds, size_t columns,
                       Text *text);
