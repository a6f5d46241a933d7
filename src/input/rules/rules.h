/* Recording and alerting rules, as Prometheus, Thanos, Mimir and vmalert take them. */
#pragma once

#include "input/expression.h"
#include "input/reader.h"

/* What can be settled only at the end of the rule's file. */
typedef struct {
    uint32_t query;
    uint64_t distinction; /* from other rules of its name: its group and its labels */
    ExpressionKind kind;
} RuleNote;

/* The rules of one file. It starts zeroed, but for `whole`. */
typedef struct {
    WorkloadReader *whole;
    VECTOR(RuleNote) notes;
    const char *loose_cohort;
    bool is_for_loki;
} RuleReader;

bool rule_is(const Value *value);

/* Whether it has at least one rule. */
bool rule_group_is(const Value *value);

/* A bad rule costs only itself, and a bad setting only its group. */
void rules_read_group(RuleReader *reader, const Value *value);

/* The rules of a file that stand outside any group count as one group. */
void rules_read_loose_rule(RuleReader *reader, const Value *rule);

/* Any object may be a manifest that says which system its rules are for. */
void rules_note_manifest(RuleReader *reader, const Value *object);

/* Gives the rules their ids, and frees the reader. */
void rules_finish(RuleReader *reader);
