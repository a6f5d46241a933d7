/* Rule files for plain Prometheus, with shared results recorded and their readers rewritten. */
#pragma once

#include "pipeline/pipeline.h"
#include "report/export/changes.h"

typedef struct {
    uint64_t most_changes; /* 0 for no limit */
    int64_t max_staleness_ms;
} ExportOptions;

typedef VECTOR(const Change *) ChangeList;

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
    StringVector obstacles; /* selectors that kept results from being recorded */
    Arena arena;
} Export;

/* `workload` is the one that the rules were read into. Its unreadable queries get their status. */
Export export_plan(const RuleSet *rules, Workload *workload, const PlanOptions *plan_options,
                   ExportOptions options);
void export_free(Export *export);

typedef struct {
    const char *name;
    IndexVector groups;
    Text text;
} ExportedFile;

typedef VECTOR(ExportedFile) ExportedFiles;

/* One for each file with rules, and more where it has two groups of one name. */
ExportedFiles export_rule_files(Export *export);
void exported_files_free(ExportedFiles *files);

void export_write_note(const Export *export, const ExportedFiles *files, Text *text);

/* Fails if the folder and the inputs overlap. It need not exist. */
bool export_check_folder(const char *folder, const StringVector *inputs, Error *error);

/* Writes all the files or none. It replaces only what an earlier export wrote and nobody has edited
 * since, and with `removes_stale` removes the rest of that. What it says goes to `messages`. */
bool export_write_folder(const char *folder, const ExportedFiles *files, const RuleSet *rules,
                         bool removes_stale, Text *messages, Error *error);
