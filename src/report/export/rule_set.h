/* The rules of the input as their files have them: in groups, in order, with all their keys. */
#pragma once

#include "base/map.h"
#include "input/input.h"

typedef struct {
    const char *name, *value;
} RuleLabel;

typedef struct {
    const RuleLabel *items;
    uint32_t count;
} RuleLabels;

/* NULL if it is not among them. */
const char *rule_label(RuleLabels labels, const char *name);

typedef struct {
    uint32_t group, position;
} RulePlace;

typedef struct {
    const Value *value;
    const char *record; /* NULL for an alert */
    RuleLabels labels;  /* its own, and those of its group that it does not override */
    uint32_t query;
} Rule;

typedef struct {
    const Value *settings; /* its keys, with "rules" left empty */
    const char *name;
    const char *path, *file_name; /* as SeenRule has them */
    RuleLabels labels;
    Schedule schedule;
    bool has_limit;
    bool has_thanos_key;     /* which is not written */
    const char *foreign_key; /* another that Prometheus does not know; else NULL */
    VECTOR(Rule) rules;
} RuleGroup;

typedef VECTOR(RulePlace) RulePlaces;

typedef struct {
    const Workload *workload;
    Arena arena;
    VECTOR(RuleGroup) groups;
    Map group_by_cohort;
    VECTOR(RulePlaces) writers; /* of each recorded name */
    Map writers_by_name;
    const Value *flawed; /* the first string that could not be kept as it is; else NULL */
} RuleSet;

/* Whatever is read with these options from now on, into `workload`, joins the zeroed set. */
void rule_set_watch(RuleSet *set, const Workload *workload, InputOptions *options);
void rule_set_free(RuleSet *set);

/* It has no effect on a single server, but Prometheus refuses a file that has it. */
#define THANOS_KEY "partial_response_strategy"

/* False if all its rules are in other languages. */
bool group_is_for_prometheus(const RuleSet *set, uint32_t group);

/* NULL if no rule records this name. */
const RulePlaces *rule_set_writers(const RuleSet *set, const char *name);

static inline const Rule *rule_at(const RuleSet *set, RulePlace place) {
    return &set->groups.items[place.group].rules.items[place.position];
}

static inline const Query *query_at(const RuleSet *set, RulePlace place) {
    return &set->workload->queries.items[rule_at(set, place)->query];
}

static inline const Schedule *group_schedule(const RuleSet *set, uint32_t group) {
    return &set->groups.items[group].schedule;
}
