/* Why a query cannot use the candidates that it cannot use, in a user's words. */
#pragma once

#include "pipeline/planning.h"
#include "report/choices.h"

/* One reason, with all that it rules out. */
typedef struct {
    StringVector subjects; /* "Kll", "A window chain" */
    const char *words;     /* they follow any one subject */
    GroupList places;      /* the parts of the query where it holds */
} Pruned;

typedef VECTOR(Pruned) PrunedList;

/* `usable` is all that the query could rest on. `offered` is the workload's memo after Pass 1 with
 * every sketch offered, which only an exact target needs. Strings go into the arena. */
PrunedList find_pruned(Planning *planning, uint32_t query, const Reach *usable, const Memo *offered,
                       Arena *arena);
void pruned_list_free(PrunedList *list);

/* "Hll is not in supported_summaries; likewise Kmv and UnivMon" */
void describe_pruned(const Pruned *pruned, Text *text);
