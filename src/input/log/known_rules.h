/* Finds a logged rule among those read from rule files. Prometheus logs a rule as it prints it,
 * not as it was written, so expressions are compared after parsing. */
#pragma once

#include "ir/ir.h"
#include "workload/workload.h"

typedef struct {
    const Workload *workload;
    Ir ir;
    Arena scratch;
    Map first_by_expression;
    uint32_t *next_alike; /* for each query, another rule with its expression, or NO_INDEX */
} KnownRules;

/* Knows the rules that the workload has now. */
void known_rules_init(KnownRules *rules, const Workload *workload);

/* The rule with this expression in a group of this name, or NULL. */
const Query *known_rules_find(KnownRules *rules, const char *text, const char *group_name);

void known_rules_free(KnownRules *rules);
