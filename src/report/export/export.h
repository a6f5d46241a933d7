/* Rule files for plain Prometheus, with shared results recorded and their readers rewritten. */
#pragma once

#include "pipeline/pipeline.h"
#include "report/export/changes.h"
#include "report/export/folder.h"

typedef struct {
    uint64_t most_changes; /* 0 for no limit */
    int64_t max_staleness_ms;
} ExportOptions;

typedef VECTOR(Change *) ChangeList;

/* The changes to one group. */
typedef struct {
    ChangeList new_rules;     /* in the order in which they must run */
    const char **expressions; /* per rule: NULL if it stays as it is */
} GroupEdits;

typedef struct {
    const RuleSet *rules;
    ExportOptions options;
    ChangesList scopes;
    ChangeList changes; /* the largest saving first */
    uint32_t left_out;  /* by most_changes */
    GroupEdits *edits;  /* per group */
    double cost_before; /* dollars a second */
    double saving;
    OpenSelectors open_selectors;
    VECTOR(const OpenSelector *) obstacles; /* those that kept results from being recorded */
    StringVector narrowed; /* the ids of the rules whose selectors leave new names out */
    Arena arena;
} Export;

/* `workload` is the one that the rules were read into. Its unreadable queries get their status. */
Export export_plan(const RuleSet *rules, Workload *workload, const PlanOptions *plan_options,
                   ExportOptions options);
void export_free(Export *export);

/* The last step of export_plan. */
void narrow_open_selectors(Export *export);

/* One for each file with rules, and more where it has two groups of one name. */
ExportedFiles export_rule_files(Export *export);
void exported_files_free(ExportedFiles *files);

void export_write_note(const Export *export, const ExportedFiles *files, Text *text);
