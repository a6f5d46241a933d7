/* One fuzz target for each parser. libFuzzer and the replaying suite call the same functions. */
#pragma once

#include "base/error.h"

/* Any bytes may be refused. False, with the fault, only if a property does not hold. */
typedef bool FuzzFunction(const char *bytes, size_t length, Error *fault);

FuzzFunction fuzz_promql, fuzz_sql, fuzz_workload, fuzz_rules, fuzz_accuracy, fuzz_dashboard,
    fuzz_log, fuzz_facts;

/* The target of this name, or NULL. */
FuzzFunction *fuzz_target(const char *name);
