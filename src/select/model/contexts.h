/* A context is a set of moments at which work runs. Inside one, a result is computed once for all
 * its readers. Alignment and retention are checked per context, never per group. */
#pragma once

#include "cost/costs.h"
#include "physical/physical.h"

DEFINE_ID(ContextId);
#define INGESTION_CONTEXT ((ContextId){0})

typedef struct {
    Hash hash;
    double requests_per_second;
    double steps;                 /* moments in one request */
    double outer_steps;           /* the same, if subqueries had one step */
    int64_t grid_ms;              /* divides every moment; 0 if none is known */
    int64_t oldest_ms, newest_ms; /* how long before the request its moments lie */
    int64_t span_ms, delay_ms;    /* how long before the request its start() and end() lie */
    int64_t notice_ms;            /* the most history that can be kept for it; see schedule.h */
    bool periodic;                /* its moments recur without end */
    bool runs_before_writer;      /* see Query; no result of another context can stand in */
    bool at_ingestion; /* as rows arrive, or as the time of each step of a subquery comes */
} Context;

/* The part of a stream that is read at a moment t: (t - oldest_ms, t - newest_ms]. */
typedef struct {
    int64_t oldest_ms, newest_ms;
    bool latest_only;
    bool closed_start; /* [start, end) instead */
    bool any_phase;    /* of a chain, only the windows that lie wholly inside are read */
} Window;

/* Where a result is wanted. Only streams read at query time have a window. */
typedef struct {
    ContextId context;
    Window window;
} Place;

typedef struct {
    VECTOR(Context) list;
    Map by_hash;
    double horizon_seconds;
} Contexts;

void contexts_init(Contexts *contexts, double horizon_seconds);
void contexts_free(Contexts *contexts);

static inline const Context *context_of(const Contexts *contexts, ContextId context) {
    return &contexts->list.items[context.index];
}

/* Queries with equal schedules are evaluated together, unless their moments are left to chance. */
Place place_of_query(Contexts *contexts, const Query *query);

/* Where a kept result is renewed: at every multiple of the period. */
Place place_of_refresh(Contexts *contexts, int64_t period_ms, const Operation *kept);

/* Where an operation that runs at `place` wants its inputs. */
Place place_of_inputs(Contexts *contexts, const Operation *operation, Place place);

Hash place_hash(const Contexts *contexts, Place place);

/* How long before the request the oldest thing that is read there lies. */
static inline int64_t place_reach_ms(const Contexts *contexts, Place place) {
    return context_of(contexts, place.context)->oldest_ms + place.window.oldest_ms;
}

static inline bool window_covers(Window wide, Window narrow) {
    return wide.closed_start == narrow.closed_start && wide.oldest_ms >= narrow.oldest_ms &&
           wide.newest_ms <= narrow.newest_ms &&
           (!wide.latest_only || (narrow.latest_only && wide.newest_ms == narrow.newest_ms));
}

/* By context, and within one, a window comes before every window that covers it. */
static inline int compare_places(const Place *a, const Place *b) {
    int order = COMPARE(a->context.index, b->context.index);
    if (!order) order = COMPARE(a->window.oldest_ms, b->window.oldest_ms);
    if (!order) order = COMPARE(b->window.newest_ms, a->window.newest_ms);
    if (!order) order = COMPARE(a->window.closed_start, b->window.closed_start);
    if (!order) order = COMPARE(a->window.any_phase, b->window.any_phase);
    return order ? order : COMPARE(b->window.latest_only, a->window.latest_only);
}

Run run_at(const Contexts *contexts, const CostModel *model, Place place, Alternative alternative);
