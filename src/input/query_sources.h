/* The metrics or tables that a query reads. */
#pragma once

#include "workload/workload.h"

/* Adds their names, perhaps more than once, and none if the query does not parse. A selector that
 * fixes no metric gives the empty name. */
void query_list_sources(const Workload *workload, const Query *query, Arena *arena,
                        StringVector *names);
