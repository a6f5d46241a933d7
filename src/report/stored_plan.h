/* A workload's plan as its run wrote it. Showing that needs no planner, so any release can. */
#pragma once

#include "pipeline/pipeline.h"

typedef struct StoredPlan StoredPlan;

/* Fails too if the run failed the workload. */
StoredPlan *stored_plan_open(const char *folder, const char *id, Error *error);
void stored_plan_close(StoredPlan *stored); /* or NULL */

/* Whether a finished planning has the same queries and nodes, by all that the run says of them. */
bool stored_plan_was_made_by(StoredPlan *stored, const Planning *planning);

/* Whether all was read and planned. */
bool stored_plan_is_complete(const StoredPlan *stored);

const char *stored_plan_id(const StoredPlan *stored);
void stored_plan_list_queries(const StoredPlan *stored, StringVector *ids);

/* As text, one query and its steps, or all if `query` is NO_INDEX. As JSON, the plan itself. */
void stored_plan_write(const StoredPlan *stored, uint32_t query, Format format, Text *text);
