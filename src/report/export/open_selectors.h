/* The input's selectors that fix no metric name, and so could come to see a new series. */
#pragma once

#include "memo/memo.h"
#include "report/export/rule_set.h"
#include "report/export/word_index.h"

typedef struct LabelTest LabelTest;

typedef struct {
    const char *text;
    const char *query; /* the id of one that has it; of one that fixes it, if any does */
    uint32_t uses;
    bool is_fixed;    /* some use of it cannot be given another matcher */
    LabelTest *tests; /* without those that only a request, or only Go, could decide */
    uint32_t test_count;
    uint32_t next; /* of its kind: with the same tests of the name, and needing the same labels */
} OpenSelector;

typedef struct {
    VECTOR(OpenSelector) items;
    Map by_scan, first_by_kind;
    WordIndex firsts_by_name;
    Arena arena;
} OpenSelectors;

/* The memo holds every query of the workload. It gains the selectors of the unreadable ones, and
 * those in alerts' templates. */
OpenSelectors open_selectors_find(Memo *memo, const RuleSet *rules);
void open_selectors_free(OpenSelectors *all);

/* NO_INDEX if the operation, which may be of any Ir, is none of them. */
uint32_t open_selector_number(const OpenSelectors *all, const Ir *ir, OperationId scan);

/* A result, as a new rule would record it. */
typedef struct {
    const Memo *memo;
    GroupId result;
    const char *name;
    RuleLabels labels;
} NewSeries;

/* The numbers of the selectors that have to leave a new name out. */
typedef struct {
    uint32_t *items, count;
} Onlookers;

/* Returns a selector that keeps the series from being recorded; else NULL. */
const OpenSelector *find_onlookers(const OpenSelectors *all, NewSeries series, Onlookers *onlookers,
                                   Arena *arena);
