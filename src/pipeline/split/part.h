/* One part of a split workload: a planning of its own, over some queries and some operands. */
#pragma once

#include "pipeline/planning.h"
#include "pipeline/split/partition.h"
#include "plan/attribution.h"

/* An operand of a query, as the part that computes it tells the part that reads it. */
typedef struct {
    uint32_t number; /* of the query */
    uint32_t order;  /* in which it reached its reader */
    Hash key;        /* of the operand's group and moments */
    Hash node;
    Delay delay; /* of all the query's operands from that part, on the first of them */
    double cost, saving;
} Supply;

typedef VECTOR(Supply) Supplies;

/* What every part reads. */
typedef struct {
    const Workload *workload;
    Format format;
    Census census;
    Surroundings surroundings;
    Partition partition;
} Division;

typedef struct {
    const Division *division;
    Tier tier;
    uint32_t index;
    Workload workload;
    VECTOR(Portion) portions; /* beside its queries */
    Supplies supplies;        /* in order of query: those it gives, or in TIER_JOINS takes */
    IndexVector supplied_by;  /* beside those it gives: its own query for each */
    Planning *planning;
    Attribution shares; /* only for the page */
} Part;

/* Runs the stages up to the MILP. In TIER_JOINS the supplies must be there. */
void part_begin(Part *part, const PlanOptions *options);

/* Leaves the plan as the whole workload's would be here, and completes the supplies it gives. */
bool part_finish(Part *part, Error *error);

void part_release(Part *part);
