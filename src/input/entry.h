/* One entry of a workload file: a query with its schedule and its target. */
#pragma once

#include "input/value.h"
#include "workload/workload.h"

/* A bad entry gives an unreadable query. The id is NULL unless the entry has one. */
Query entry_read(const Value *entry, bool is_batch, Arena *arena);

/* Sets the text, with the origin and the spelling that input_locate needs. */
void query_take_text(Query *query, const Value *scalar, Arena *arena);

/* Marks a query as unreadable for the reason in `error`. */
void query_reject(Query *query, const Error *error, Arena *arena);
