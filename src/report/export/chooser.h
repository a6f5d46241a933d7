/* What sites.c, recordings.c and choices.c share as they walk a scope's rules. */
#pragma once

#include "report/export/scope.h"

/* An occurrence: a result of the graph, or else what it costs as written. */
typedef struct {
    uint32_t result;
    double cost;
    int64_t staleness_ms; /* the most that any of its ways has */
} Part;

/* The stretch of a group in which an expression has one value: no rule in it writes what the
 * expression reads. */
typedef struct {
    uint32_t uses, occurrences; /* a use is an occurrence, or a rollup that could read it */
    bool is_defined, is_claimed;
    Part definition;
    uint32_t added, own; /* recordings, by a new rule and by an earlier one of the user's */
} Site;

/* An expression, across the groups. */
typedef struct {
    uint32_t first_group;
    bool is_in_several;
    uint32_t added, own;            /* the recordings that other groups read */
    uint32_t stretch, stretch_rule; /* of the rule at hand, if that is stretch_rule - 1 */
} Spread;

typedef struct {
    Move move;
    double cost;
    uint32_t inputs[MAX_INPUTS], input_count;
} Way;

typedef struct {
    ExportScope *scope;
    const Memo *memo;
    VECTOR(Site) sites;
    Map site_by_stretch, names;
    Spread *spreads;      /* per group of the memo */
    VECTOR(Way) ways;     /* of the results that are being built */
    uint32_t *last_write; /* per source: the rule after the last that wrote it */

    /* The rule at hand. */
    uint32_t rule;
    RulePlace place;
    int64_t allowed_staleness_ms;
} Chooser;

static inline const RuleGroup *group_at_hand(const Chooser *chooser) {
    return &chooser->scope->setting->rules->groups.items[chooser->place.group];
}

/* ---- sites.c ---- */

/* Puts each rule that may be rewritten at hand, in their order. */
void for_each_rule(Chooser *chooser, void (*visit)(Chooser *chooser, ScopeRule *rule));

void count_sites(Chooser *chooser);

/* NULL unless it can be recorded, and something else could then read it. */
Site *shared_site_of(Chooser *chooser, GroupId group);

/* Whether other groups could read it from the group at hand. */
bool serves_others(const Chooser *chooser, GroupId group);

/* ---- recordings.c ---- */

uint32_t add_recording(Chooser *chooser, Recording recording);

/* NO_INDEX unless the rule at hand records `result` in a way that others can read. */
uint32_t own_recording(Chooser *chooser, GroupId result, int64_t staleness_ms);

/* False if no new rule may record the result here. Else it gets its name and its onlookers. */
bool name_new_rule(Chooser *chooser, Recording *recording);
