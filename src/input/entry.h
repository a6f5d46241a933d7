/* One entry of a workload file: a query with its schedule and its target. */
#pragma once

#include "input/value.h"
#include "workload/workload.h"

/* A bad entry gives an unreadable query. The id is NULL unless the entry has one. */
Query entry_read(const Value *entry, bool is_batch, Arena *arena);

bool entry_states_target(const Value *entry);

#define OPTIONAL_TARGET_KEYS "failure_probability", "accuracy_metric", "accuracy_scope"

/* Reads "max_error" and the optional keys, and leaves it to the caller to check for others. */
bool target_read(const Value *accuracy, Target *target, Error *error);

/* Fails at `range` if one request of a range query has too many steps. */
bool schedule_check_evaluations(const Schedule *schedule, const Value *range, Error *error);

/* Sets the text, with the origin and the spelling that input_locate needs. */
void query_take_text(Query *query, const Value *scalar, Arena *arena);

/* Marks a query as unreadable for the reason in `error`. */
void query_reject(Query *query, const Error *error, Arena *arena);

/* Marks it as skipped, unless it is unreadable. The reason is not copied. */
void query_skip(Query *query, const char *reason);
