/* Who could tell a recorded series from its expression by its metric name. */
#pragma once

#include "ir/ir.h"
#include "report/export/rule_set.h"

/* How much the reader of a result can tell of its metric names. */
typedef enum {
    NAMES_UNSEEN,
    NAMES_COMPARED, /* only whether two series have the same one */
    NAMES_SEEN
} NameSight;

NameSight sight_of_rule(const Rule *rule);
NameSight sight_of_input(const Operation *operation, uint32_t input, NameSight of_result);
