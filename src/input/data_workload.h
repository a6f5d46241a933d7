/* The `data_workload` object: how data arrives, and facts about each source. */
#pragma once

#include "input/reader.h"

/* Adds to the facts of earlier files, which stay as they were on failure. */
bool data_workload_read(WorkloadReader *whole, const Value *data, FactsUse use, Error *error);

/* Applies a `values_non_negative` that was held back in case its source was a SQL table. */
bool data_workload_add_old_sign(WorkloadReader *whole, const Mention *mention, Error *error);

/* Whether only `values_non_negative` gives the default source its sign. */
bool data_workload_default_has_old_sign(const WorkloadReader *whole);

/* Keeps that sign from a SQL table, which gets the other default facts as an entry of its own. */
void data_workload_withhold_old_sign(WorkloadReader *whole, const char *table);
