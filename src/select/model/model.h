/* Stage 3's model: the memo as a choice graph.
 *
 * A site is a group in one place, with one timing and lifetime. Sites are found top-down, from the
 * queries. Then, bottom-up, each gets its results, one for each offer and accuracy that can be had
 * there. A way to a result is an execution of a candidate, or a free alias of another result: a
 * wider scan, or something kept. Retention is a ladder of results, each rung costing the step up
 * from the one below. Accuracy is part of a result's name, so the graph needs no side constraint.
 */
#pragma once

#include "memo/contract.h"
#include "select/model/contexts.h"
#include "select/search/graph.h"
#include "select/search/latency.h"

DEFINE_ID(SiteId);

typedef struct {
    Place place;
    GroupId group;
    SiteId next;                         /* of the same group */
    uint32_t first_result, result_count; /* in order of offer */
    uint32_t first_link, link_count;     /* the other sites that can serve this one */
    uint32_t ladder;                     /* of a kept site; else NO_INDEX */
    uint8_t alternative;                 /* never AT_QUERY_SHARED: a plan's readers decide that */
} Site;

typedef struct {
    SiteId server;
    int64_t need_ms; /* how long a kept server must keep its results; else 0 */
} Link;

typedef struct {
    IntegerVector needs_ms; /* ascending, once all sites are known */
    int64_t period_ms;      /* of a kept site */
    uint32_t first_rung;    /* a kept site's results each have needs_ms.count rungs, in a row */
} Ladder;

typedef enum { RESULT_OF_SITE, RESULT_KEPT_RUNG, RESULT_RAW_RUNG, RESULT_OF_QUERY } ResultKind;

typedef struct {
    uint32_t owner; /* the site; for a raw rung, the source */
    OfferId offer;
    uint32_t detail; /* a site's result: its accuracy. A rung: its place in the ladder */
    uint32_t basis;  /* see Draft */
    uint8_t kind;
} Result;

typedef struct {
    CandidateId candidate; /* no id for an alias or a rung */
    uint32_t guarantee;    /* the row that a sketch readout claims; else NO_INDEX */
} Way;

typedef struct {
    const Memo *memo;
    const PhysicalTable *physical;
    const Costs *costs;
    Contexts contexts;
    VECTOR(Site) sites;
    SiteId *first_site; /* per group */
    Map site_by_key;
    VECTOR(Link) links;
    VECTOR(Ladder) ladders;      /* the first ones are the sources' raw data */
    VECTOR(Accuracy) accuracies; /* 0 is exact */
    Map accuracy_by_hash;
    ChoiceGraph graph;
    VECTOR(Result) results;      /* beside the graph's */
    VECTOR(Way) ways;            /* beside the graph's */
    IndexVector result_of_query; /* NO_INDEX where it has no plan */
    bool lacks_sizes;
} Model;

/* A lean model lacks the sketch sizes that no cheapest plan needs. */
void model_build(Model *model, const Memo *memo, const PhysicalTable *physical, const Costs *costs,
                 bool lean);

/* Gives it those sizes too, for whoever shows alternatives. Its results and ways get new numbers,
 * but its places stay, and so do the plans that were made from it. */
void model_widen(Model *model);

void model_free(Model *model);

/* The model without reductions, with a variable for every execution and edge: the oracle for
 * optimality, and the baseline for speed. */
void model_write_textbook(const Model *model, Text *text);

/* No id if nothing wants the group there. */
SiteId model_find_site(const Model *model, GroupId group, Place place, Alternative alternative);

/* The price of a rung's ladder, and the retention that the rung stands for. */
RetentionPrice model_rung_price(const Model *model, Result rung);
int64_t model_rung_need_ms(const Model *model, Result rung);

/* The result at the foot of a kept rung's ladder. */
uint32_t model_kept_result(const Model *model, uint32_t rung);

/* Makes the queries' results the graph's required ones, in order. */
void model_list_required(Model *model);

/* Whether a quick bound shows that no plan of the original rules costs less. */
bool original_rules_cost_at_least(const Model *model, double cost);

/* ---- Latency ---- */

/* Infinite for none. */
static inline double latency_limit_ms(const Memo *memo, uint32_t query) {
    StatedNumber limit = memo->workload->queries.items[query].max_latency_ms;
    return limit.stated ? limit.value : INFINITY;
}

/* What it adds to one evaluation of a query that reads it: the runs at all steps of that
 * evaluation, or the compaction of a chain built at ingestion. A refresh adds nothing. */
Delay delay_of_execution(const Costs *costs, const Contexts *contexts, CandidateId candidate,
                         SummaryId summary, Place place, Alternative alternative);

/* The way must have a candidate. */
Delay model_execution_delay(const Model *model, Step step);

/* Whether the result is there before a query asks, so that no query waits for its inputs. */
bool model_is_prepared(const Model *model, uint32_t result);

Delays model_delays(const Model *model, Arena *arena);

/* ---- The steps of model_build ---- */

void find_sites(Model *model);

/* Clears their rows in `usable`, and returns how many. */
uint32_t drop_oversized_sketches(const Memo *memo, AlternativeSet *usable);

/* A chain's windows must end at every moment of the context. One that is read at any phase is never
 * built for the reader alone, who would do better with the raw rows: it must be kept. */
bool site_can_run(const Model *model, const Site *site);

/* A way on its way into the graph. */
typedef struct {
    OfferId offer;
    uint32_t accuracy;
    uint32_t order; /* in which it was found */
    uint32_t input_count, inputs[MAX_INPUTS];
    double cost;
    Way way;
    /* Where every estimate below claims the same guarantee, that one, as an accuracy; else 0. */
    uint32_t basis;
} Draft;

typedef VECTOR(Draft) Drafts;

uint32_t intern_accuracy(Model *model, Accuracy accuracy);

bool accuracy_meets_demand(const Memo *memo, Accuracy accuracy, uint32_t demand);

/* Whether some query above could use the group at this accuracy. */
bool accuracy_is_wanted(const Memo *memo, GroupId group, Accuracy accuracy);

/* Rounds the drafts' accuracies up, if there are too many different ones. Rounding piles up along a
 * query, so drafts with a basis are spared: one sketch size for all readouts stays possible. */
void limit_accuracies(Model *model, Drafts *drafts);
