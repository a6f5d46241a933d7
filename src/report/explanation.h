/* All that is said about one query, before it becomes text or JSON. */
#pragma once

#include "plan/attribution.h"
#include "report/alternatives.h"
#include "report/pruned.h"

typedef struct {
    Planning *planning;
    Whole whole;
    Planning *offered; /* see find_pruned; NULL until a query needs it */
    Attribution shares;
    IndexVector order; /* the queries to explain: those that failed, then the dearest first */
} Explainer;

/* For one query, or for all if `query` is NO_INDEX. */
Explainer explainer_open(Planning *planning, uint32_t query);
void explainer_close(Explainer *explainer);

typedef struct {
    Arena arena;
    const char *route;
    OtherRoutes others;
    PrunedList pruned;
} Explanation;

/* The query must be planned. */
Explanation explanation_of(Explainer *explainer, uint32_t query);
void explanation_free(Explanation *explanation);

void explainer_write_text(Explainer *explainer, Text *text);
void explainer_write_json(Explainer *explainer, Text *text);

/* The workload again, up to an earlier stage and with every sketch offered. */
Planning *planning_until(const Planning *planning, Stage stage);
