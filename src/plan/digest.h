/* What the head of a plan's document and its page say. The digests of a workload's parts add up to
 * that of the whole. */
#pragma once

#include "base/pack.h"
#include "plan/attribution.h"

typedef struct {
    double weight;
    uint32_t order; /* among equal weights; a query's number */
    const char *text;
} Entry;

/* The heaviest few of `total`, heaviest first. */
typedef struct {
    VECTOR(Entry) entries;
    uint32_t total;
} Listing;

typedef enum {
    LIST_ASSUMPTIONS, /* always whole */
    LIST_KEPT,
    LIST_SHARED,
    LIST_SKETCHED,
    LIST_QUERIES, /* what each achieves */
    LIST_COUNT
} ListKind;

typedef struct {
    const char *cost_model;
    double cost, lower_bound, baseline_cost;
    bool optimal, has_nodes;
    uint32_t estimates; /* the queries that are not exact */
    Listing lists[LIST_COUNT];
    Map assumption_by_text;
    Arena arena;
} Digest;

/* Its totals and assumptions. The texts last as long as the plan. */
Digest digest_of(const Plan *plan);

/* Adds the lists that only the page shows. */
void digest_add_lists(Digest *digest, const Plan *plan, const Attribution *shares, bool verbose);

void digest_pack(const Digest *digest, Text *text);

/* Adds a packed one, whose bytes must outlive the sum. Sort after the last. */
void digest_add(Digest *sum, Unpacker *from);
void digest_sort(Digest *digest);

void digest_free(Digest *digest);

/* `aligned_cost` is what the plan would cost if its rule groups had a known phase, or NaN. */
void digest_write_page(const Digest *digest, const Workload *workload, double aligned_cost,
                       bool verbose, Text *text);

/* ---- The JSON document, in pieces that parts can write on their own ---- */

/* Leaves the document open for the arrays "queries" and "nodes". */
JsonWriter digest_begin_json(const Digest *digest, const Workload *workload, bool indented,
                             Text *text);
void plan_end_json(JsonWriter json, bool indented, Text *text);

void plan_put_json_query(JsonWriter json, const Plan *plan, uint32_t number, Text *scratch);
void plan_put_json_nodes(JsonWriter json, const Plan *plan, Text *scratch);
