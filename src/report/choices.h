/* Between plans and the choice graph, in both directions. Choices are one way for each result, and
 * NO_INDEX where it is not needed. */
#pragma once

#include "plan/plan.h"

/* Choices that need nothing. The caller frees these, and those of a plan. Where a plan computes a
 * result twice to meet a latency limit, they have one of its ways. */
uint32_t *choices_create(const Model *model);
uint32_t *choices_of_plan(const Model *model, const Plan *plan);

/* Its cost is the sum of its nodes' own prices. A query whose result is not chosen has no node. */
Plan plan_of_choices(Model *model, uint32_t *choices);

/* The results that some results could rest on, themselves included. */
typedef struct {
    IndexVector results; /* ascending after reach_sort */
    Map position;
    uint32_t way_count;
} Reach;

/* With `choices`, only through those ways; with NULL, through all. */
void reach_add(Reach *reach, const ChoiceGraph *graph, uint32_t result, const uint32_t *choices);
void reach_sort(Reach *reach);
void reach_free(Reach *reach);

/* NO_INDEX if it is not reached. */
static inline uint32_t reach_position(const Reach *reach, uint32_t result) {
    return map_find(&reach->position, map_key(result, 0, 0, 0));
}
