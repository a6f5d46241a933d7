/* Reads workloads, deployments and corpora. All of it is safe on several threads at once. */
#pragma once

#include "base/team.h"
#include "input/tables.h"
#include "input/value.h"
#include "workload/workload.h"

/* A rule as its file has it. The values last only as long as the call that shows them. */
typedef struct {
    const Value *rule, *group; /* the group is NULL for a rule outside any */
    bool is_listed;            /* both are as /api/v1/rules lists them */
    Schedule schedule;         /* of the group, also where the rule is not planned */
    uint32_t query;            /* the workload's newest */
    const char *path, *name;   /* of its file; the name is without the folder that was named */
} SeenRule;

/* What the command line says of inputs that leave it open. Zeroed, it gives the defaults. It must
 * outlive the workloads that are read with it. */
typedef struct {
    int64_t interval_ms; /* 0 if not given */
    bool aligned, clickhouse;
    TableSet tables;
    StringVector variables;    /* each NAME=VALUE, for dashboards */
    StringVector facts_paths;  /* --facts */
    const char *accuracy_path; /* NULL if not given */
    bool is_one_of_many;       /* set by a corpus: what this workload does not use, another may */
    const char *given_option;  /* the name of one that the command line has; else NULL */
    Team *team; /* optional: ranks that all read the same workload, and share the parsing */
    /* If set, it is shown every rule, one at a time and in their order. */
    void (*see_rule)(void *viewer, SeenRule rule);
    void *viewer;
} InputOptions;

/* For queries whose file gives them no schedule. */
Schedule input_default_schedule(const InputOptions *options);

/* Reads files and folders as one workload, into a zeroed `workload`, which the caller frees even
 * on failure. A bad entry becomes an unreadable query, and a bad file inside a folder goes to
 * `unread`. Fails if a named path cannot be read, or if there is no query at all. */
bool input_read_workload(const char *const *paths, size_t path_count, const InputOptions *options,
                         Workload *workload, Error *error);

/* The same for one file's contents, with default options; `name` stands for its path. */
bool input_parse_workload(const char *name, const char *bytes, size_t length, Workload *workload,
                          Error *error);

/* Each sets what its file states and leaves the rest. Lists go into `arena`. */
bool input_read_capabilities(const char *path, Arena *arena, Deployment *deployment, Error *error);
bool input_read_cost_inputs(const char *path, Arena *arena, Deployment *deployment, Error *error);

/* Lets `stronger` override the workload's own deployment, then checks it against the facts. */
bool input_apply_deployment(Workload *workload, const Deployment *stronger, Error *error);

/* Warns of the entries of --accuracy that match in no workload of a corpus. `matched` has
 * map_key(entry, 0, 0, 0) for the matched_targets of them all. */
void input_warn_of_unmatched_targets(const char *path, const Map *matched, Text *text);

/* Where the byte at `offset` of a query's text is in its file. */
Position input_locate(const Query *query, size_t offset);

/* A list of workloads: a manifest, a folder of files with queries, a JSON Lines file, or one file
 * with queries. Opening it only finds the workloads, so that each rank parses just its share. */
typedef struct Corpus Corpus;

Corpus *corpus_open(const char *path, const InputOptions *options, Error *error);
size_t corpus_count(const Corpus *corpus);
const char *corpus_id(const Corpus *corpus, size_t index);
void corpus_close(Corpus *corpus);

/* Reads one workload into a zeroed `workload`, with the deployment that a manifest gives it, and
 * with origins relative to the workload. The id is set even on failure, and the caller always
 * frees the workload, before it closes the corpus. The deployment is not checked against the facts
 * until input_apply_deployment, since options may still override it. */
bool corpus_read(const Corpus *corpus, size_t index, Workload *workload, bool *ignore_guarantees,
                 Error *error);

/* The more a workload's output says about where it came from, the more it depends on. */
typedef enum {
    KEY_CONTENT, /* its id, its files and the options: all that a plan depends on */
    KEY_PATHS,   /* also the paths of its files, which warnings may name */
    KEY_PLACE,   /* also its place in the corpus, which a failure names */
    KEY_LEVEL_COUNT
} KeyLevel;

/* Hashes a workload's inputs without parsing them. False if some cannot be read twice. Files that
 * many workloads share count as they were at opening, unless `look_again`. */
bool corpus_keys(const Corpus *corpus, size_t index, bool look_again, Hash keys[KEY_LEVEL_COUNT]);

/* The files and folders that a manifest names. */
const StringVector *corpus_named_paths(const Corpus *corpus);

/* The index of the workload with this id, or SIZE_MAX. */
size_t corpus_find(const Corpus *corpus, const char *id);
