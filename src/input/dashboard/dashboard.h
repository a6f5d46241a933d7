/* Grafana dashboards: each target of each panel becomes a query. */
#pragma once

#include "input/reader.h"
#include "input/value.h"

/* Whether the document is a dashboard, bare or wrapped. */
bool dashboard_is(const Value *root);

/* Adds a query, with its id, for each target of a document that dashboard_is accepts. A bad target
 * costs only itself. The file name in the tree's positions must last as long as the workload. */
void dashboard_read(WorkloadReader *reader, const Value *root);
