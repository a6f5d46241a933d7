/* One workload while its files are read, and what can be settled only after the last of them. */
#pragma once

#include "input/claims.h"
#include "input/input.h"

/* The language of the queries that a file's facts stand beside. */
typedef enum { FACTS_ALONE, FACTS_FOR_PROMQL, FACTS_FOR_TABLES } FactsUse;

typedef enum { MENTION_COLUMN, MENTION_LABEL, MENTION_OLD_SIGN } MentionKind;

/* A fact about a column. What it means depends on schemas and queries that may be yet to come. */
typedef struct {
    const char *source, *column;
    Position position;
    MentionKind kind;
    FactsUse use;
} Mention;

typedef struct {
    const char *path;          /* as it is opened */
    const char *name;          /* as positions say it */
    const char *relative_path; /* inside the named folder, or else the path */
    bool is_in_folder;         /* found there, and not named itself */
    bool is_called_by_path;    /* by its relative path, even if a later argument names it too */
    bool has_fault;
    const char *label; /* see reader_file_label */
} InputFile;

/* A .sql file. */
typedef struct {
    const char *name, *relative_path;
    uint32_t first_query, query_count;
    View *oldest_view; /* the end of its queries' lists, or NULL */
} Script;

typedef struct {
    const char *name, *statement;
    Position position;
    bool is_temporary; /* it ends with its file */
} ViewDefinition;

typedef struct {
    Workload *workload;
    const InputOptions *options;
    Claims claims;
    Arena tree; /* of the file being read */
    uint32_t passed_over;
    VECTOR(InputFile) files; /* the last is the one being read */
    Map file_by_name;
    Map name_index; /* into name_uses */
    IndexVector name_uses;
    IndexVector own_targets; /* the queries that state their accuracy */
    struct QueryLogs *logs;
    bool has_log;
    struct Scraped *scraped;
    TableSet tables;
    VECTOR(Mention) mentions;

    VECTOR(Script) scripts;
    VECTOR(ViewDefinition) standing_views;
    Map standing_view_by_name;
    uint32_t other_statements;
    Position first_other_statement;
} WorkloadReader;

WorkloadReader reader_begin(Workload *workload, const InputOptions *options);

/* Its strings must last as long as the workload. */
void reader_begin_file(WorkloadReader *reader, InputFile file);

/* The file with the query, or NULL. */
const InputFile *reader_file_of(const WorkloadReader *reader, const Query *query);

/* What the ids of the current file's queries start with; no other file has it. */
const char *reader_file_label(WorkloadReader *reader);

/* `wanted`, or if that is taken, `wanted~2` and so on, in the workload's arena. */
const char *reader_new_id(WorkloadReader *reader, const char *wanted);

/* A cohort of its own for a group of the current file. It contains the group's name. */
const char *reader_new_cohort(WorkloadReader *reader, const char *group);

/* Adds the --facts files. */
bool reader_read_facts(WorkloadReader *reader, Error *error);

void reader_note_unread(WorkloadReader *reader, const Error *error);
void reader_warn(WorkloadReader *reader, const Error *warning);
bool reader_has_sql(const WorkloadReader *reader);

/* Ends a reading that has been `sound` so far, and frees the reader. Fails if there is no query;
 * `path` says where they were looked for. */
bool reader_finish(WorkloadReader *reader, bool sound, const char *path, Error *error);

/* Instead of reader_finish, where no workload is wanted. */
void reader_free(WorkloadReader *reader);
