/* Everything that is planned together: queries, facts about their data, and the deployment. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "workload/accuracy.h"
#include "workload/catalog.h"
#include "workload/deployment.h"
#include "workload/facts.h"
#include "workload/run_options.h"
#include "workload/schedule.h"

typedef enum { QUERY_PLANNED, QUERY_UNREADABLE, QUERY_INFEASIBLE, QUERY_SKIPPED } QueryStatus;

/* A smaller workload is not planned in parts, as the census would not pay. */
enum { SPLIT_FEWEST_QUERIES = 2000 };

/* DataFusion's SQL is read as PostgreSQL's. */
typedef enum { LANGUAGE_PROMQL, LANGUAGE_POSTGRES, LANGUAGE_CLICKHOUSE } Language;

typedef struct {
    const char *id;
    const char *name;       /* of its rule or panel; else NULL */
    const char *group_name; /* of its group in a rule file; else NULL */
    const char *text;
    /* `${name}` inside a string of the text stands for any value, which is known only on request.
     */
    bool has_variables;
    const char *recorded_as; /* the metric that a recording rule writes; else NULL */
    /* That metric holds its results and nothing else: it has no labels, limit or second writer. */
    bool is_recorded_as_is;
    /* It may read what it, or a later rule of its group, is about to write. So it sees other
     * samples than those rules' later readers do, at the same evaluation time. */
    bool runs_before_writer;
    Language language;
    const View *views;    /* the newest of the SQL views that it can see, or NULL */
    Position origin;      /* of the text's first character */
    const char *spelling; /* where the file spells the text otherwise: see input/spelling.h */
    Schedule schedule;
    Target target;
    StatedNumber max_latency_ms; /* of one evaluation */
    int64_t subquery_step_ms;    /* for PromQL subqueries that name none; 0 if unknown */
    QueryStatus status;          /* QUERY_PLANNED until some stage gives up on it */
    const char *reason;          /* why it did */
    const char *tree;            /* the text, parsed: see ir/tree_code.h; else NULL */
} Query;

/* Every alerting rule writes these. */
#define ALERTS_METRIC "ALERTS"
#define ALERT_STATE_METRIC "ALERTS_FOR_STATE"

static inline bool is_alert_metric(const char *name) {
    return strcmp(name, ALERTS_METRIC) == 0 || strcmp(name, ALERT_STATE_METRIC) == 0;
}

/* Whether it shares its moments with no other query, even of an equal schedule. */
static inline bool query_runs_alone(const Query *query) {
    return query->runs_before_writer ||
           (query->schedule.kind == SCHEDULE_RATE && !query->schedule.cohort);
}

/* Zeroed, it is empty. The arena owns every string and list. */
typedef struct {
    Arena arena;
    const char *id;
    VECTOR(Query) queries;
    DataFacts facts;
    Catalog catalog;
    Deployment deployment;
    StringVector warnings;       /* for standard error */
    IndexVector matched_targets; /* the entries of --accuracy that some query matches */
    uint32_t file_count, files_without_queries;
    StringVector unread;           /* why each file that was left out could not be read */
    const RunOptions *stored_with; /* NULL unless it comes from a run folder */
} Workload;

const char *query_status_name(QueryStatus status);
void workload_free(Workload *workload);

/* A workload without queries, which borrows all else that planning only reads. */
Workload workload_borrow(const Workload *lender);
void workload_return(Workload *borrowed);
