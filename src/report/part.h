/* The part of the choice graph that a change to one query's route can affect. */
#pragma once

#include "report/choices.h"

/* What the parts of all queries are cut from. */
typedef struct {
    Model *model;
    const Plan *plan;
    uint32_t *choices;   /* the plan's */
    uint32_t *component; /* per result: equal where queries could share work, even at a remove */
    uint32_t most_ways;  /* that a part takes in, beyond its own query's */
} Whole;

Whole whole_open(Model *model, const Plan *plan);
void whole_close(Whole *whole);

typedef struct {
    const Whole *whole;
    uint32_t query;
    IndexVector queries; /* that are planned again, `query` among them */
    Reach own, all;      /* what `query` could use, and what they all could */
    /* The routes of the component's other queries, which stand and so come free. */
    Reach held;
    double cost; /* of the plan's choices here */
} Part;

/* With `holds_limited`, other queries that have a latency limit keep their routes. */
Part part_around(const Whole *whole, uint32_t query, bool holds_limited);
void part_free(Part *part);

double part_way_cost(const Part *part, uint32_t result, uint32_t way);
