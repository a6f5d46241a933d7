/* Which text of a target is its query, and in which language. */
#pragma once

#include "input/dashboard/layout.h"
#include "workload/workload.h"

typedef struct {
    const Value *text; /* NULL if the target has no query */
    Language language;
    const char *other_plugin; /* not NULL if the query is for a plugin that cannot be planned */
} TargetQuery;

/* `dialect` is for SQL whose datasource does not tell. */
TargetQuery datasource_find_query(const PanelTarget *target, const Variables *variables,
                                  Language dialect);
