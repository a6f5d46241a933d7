#include "tests/fuzz/targets.h"

#include <string.h>

FuzzFunction *fuzz_target(const char *name) {
    static const struct {
        const char *name;
        FuzzFunction *function;
    } targets[] = {
        {"promql", fuzz_promql}, {"sql", fuzz_sql},           {"workload", fuzz_workload},
        {"rules", fuzz_rules},   {"accuracy", fuzz_accuracy}, {"dashboard", fuzz_dashboard},
        {"log", fuzz_log},       {"facts", fuzz_facts},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0) return targets[i].function;
    return NULL;
}
