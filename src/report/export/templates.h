/* The Go templates in an alert's labels and annotations. */
#pragma once

#include "report/export/rule_set.h"

/* Whether one could show the metric name of the alert's series. */
bool templates_see_name(const Rule *rule);

/* Adds the texts that they may pass to `query`, with a dashboard's ${variable} for each part that
 * is filled in later. */
void templates_add_queries(const Rule *rule, StringVector *queries, Arena *arena);
