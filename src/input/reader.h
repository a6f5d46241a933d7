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

/* A .sql file. */
typedef struct {
    const char *name, *relative_path;
    uint32_t first_query, query_count;
    View *oldest_view; /* the end of its queries' lists, or NULL */
} Script;

typedef struct {
    const char *name, *statement;
    Position position;
} ViewDefinition;

typedef struct {
    Workload *workload;
    const InputOptions *options;
    Claims claims;
    Arena tree; /* of the file being read */
    uint32_t passed_over;
    TableSet tables;
    VECTOR(Mention) mentions;

    VECTOR(Script) scripts;
    VECTOR(ViewDefinition) standing_views;
    Map standing_view_by_name;
    uint32_t other_statements;
    Position first_other_statement;
} WorkloadReader;

WorkloadReader reader_begin(Workload *workload, const InputOptions *options);

void reader_note_unread(WorkloadReader *reader, const Error *error);
void reader_warn(WorkloadReader *reader, const Error *warning);
bool reader_has_sql(const WorkloadReader *reader);

/* Ends a reading that has been `sound` so far, and frees the reader. Fails if there is no query;
 * `path` says where they were looked for. */
bool reader_finish(WorkloadReader *reader, bool sound, const char *path, Error *error);

/* Instead of reader_finish, where no workload is wanted. */
void reader_free(WorkloadReader *reader);
