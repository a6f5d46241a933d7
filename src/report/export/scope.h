/* Plans some rule groups together: one alone, unless results may be stale.
 *
 * The memo and its rules find what is equal and what rolls up. Prometheus evaluates each occurrence
 * of an expression, so each is a result of its own in the choice graph, and only recorded results
 * are shared. The first occurrence doubles as the definition of the rule that would record it,
 * which keeps the graph as small as the rules. */
#pragma once

#include "pipeline/pipeline.h"
#include "report/export/changes.h"
#include "report/export/metric_names.h"
#include "report/export/prices.h"
#include "report/export/ties.h"

/* What all scopes share, and none changes. */
typedef struct {
    const RuleSet *rules;
    const PlanOptions *options;
    const Costs *costs; /* of the whole workload, for the facts about its metrics */
    const Ties *ties;
    const Map *taken_names;
    const OpenSelectors *open_selectors;
    const uint32_t *first_attempt; /* per group: at naming its new rules */
    const Map *permitted;          /* the keys of the changes that may be made; NULL for all */
    int64_t max_staleness_ms;
} Setting;

Changes plan_scope(const Setting *setting, const uint32_t *groups, uint32_t count);

/* Whether a group's results can be read from another within the limit on staleness. */
bool group_can_serve_others(const Setting *setting, uint32_t group);

/* ---- Between scope.c, choices.c and rewrite.c ---- */

/* A result that a rule records, or could. */
typedef struct {
    GroupId result;
    RulePlace place; /* as Change has it */
    const char *name;
    RuleLabels labels;
    uint32_t definition, recorded; /* results of the graph for a new rule; else NO_INDEX */
    int64_t staleness_ms;          /* the most that its own inputs can have */
    Onlookers onlookers;
} Recording;

/* What a way of the choice graph means. Its results are NO_INDEX where all is left as written. */
typedef struct {
    enum {
        MOVE_COMPUTE, /* the operator as written, over `inputs` */
        MOVE_READ,    /* `recording`, through `candidate` if it has one */
        MOVE_DEFINE,  /* inputs[0], unless that is recorded as `recording` */
        MOVE_RECORD,
    } kind;
    CandidateId candidate;
    uint32_t recording;
    uint32_t inputs[MAX_INPUTS];
    double price; /* of one reading, for MOVE_READ and MOVE_DEFINE */
} Move;

typedef struct {
    RulePlace place;
    GroupId root;    /* no id if the rule is left alone */
    uint32_t result; /* in the graph, or NO_INDEX */
} ScopeRule;

typedef struct {
    const Setting *setting;
    Memo memo;
    Behaviour *behaviours;
    Prices prices;
    VECTOR(ScopeRule) rules; /* group by group, in their order */
    ChoiceGraph graph;
    VECTOR(Move) moves; /* per way */
    VECTOR(Recording) recordings;
    Changes changes;
} ExportScope;

static inline double evaluations_per_second(const ExportScope *scope, RulePlace place) {
    return 1000 / (double)group_schedule(scope->setting->rules, place.group)->interval_ms;
}

/* A candidate that reads a finer or wider result: Aggregate(Filter(fine)), or one of the two. */
typedef struct {
    GroupId fine, selected; /* before and after the filter */
    TermId tests;
    bool aggregates;
} Rollup;

/* False for any other candidate, and where the result has to be computed as written. */
bool rollup_of(const ExportScope *scope, CandidateId candidate, Rollup *rollup);

/* Fills the graph, the moves and the recordings. */
void list_choices(ExportScope *scope);

/* Fills the changes. */
void rewrite_rules(ExportScope *scope, const uint32_t *way_of_result);
