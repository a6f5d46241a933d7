/* Times the executor's operators and weighs its states, for `--cost-inputs`. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
    uint64_t seed;
    uint64_t rounds; /* through all the probes, each on other data */
} CalibrateOptions;

/* Adds a cost-inputs file to `text`. Shows progress on standard error. */
bool calibrate(const CalibrateOptions *options, Text *text, Error *error);
