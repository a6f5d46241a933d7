/* Which reader takes a file. Every such decision is made here. */
#pragma once

#include "input/source.h"
#include "input/value.h"

/* How the text is laid out. */
typedef enum {
    SYNTAX_JSON,
    SYNTAX_JSON_LINES,
    SYNTAX_SQL,
    SYNTAX_YAML,
    SYNTAX_QUERY_LOG,
    SYNTAX_OTHER, /* it does not parse, and was never meant to hold queries */
    SYNTAX_NONE   /* neither its name nor its start makes it an input */
} Syntax;

/* What a document is. */
typedef enum {
    FORMAT_WORKLOAD,
    FORMAT_CONTEXT, /* a workload file without queries, which serves those of other files */
    FORMAT_MANIFEST,
    FORMAT_QUERY_LIST,
    FORMAT_PLAN, /* such as a snapshot; only format_of_file tells it */
    FORMAT_OTHER
} Format;

#define CONTEXT_KEYS "data_workload", "tables", "deployment_capabilities", "cost_inputs"

/* The lists of a workload file that hold its entries. */
#define BATCH_KEY "query_batch"
#define ENTRY_LIST_KEYS NAMES("repeating_queries", BATCH_KEY)

/* Whether a file of this name is looked at when it is found in a folder. Unless the name is
 * certain, it is read only if it is a query log or starts like a document. */
bool format_is_input_name(const char *name);
bool format_is_certain_name(const char *name);
bool format_starts_like_document(const Source *start);

bool format_is_script_name(const char *name);
bool format_is_json_name(const char *name);
bool format_is_rules_name(const char *name);
bool format_is_document_name(const char *name); /* JSON or YAML */

/* By its name, or else by its text. A query log is told by its reader. */
Syntax format_syntax(const Source *source);

/* JSON or YAML. */
Syntax format_of_text(const Source *source);

/* Whether it may be a workload file with entries, which are too many to make a tree of. */
bool format_may_list_entries(const Source *source);

/* Whether its first bytes are those of a plan that this release reads. */
bool format_starts_like_plan(const Source *source);
bool format_check_is_no_plan(const Source *source, Error *error);

/* Whether it is a rule file or a dashboard, which may well be empty. */
bool format_is_for_monitoring(const Value *root);

/* A misspelt workload counts as a workload, so that it is reported and not passed over. */
Format format_of_document(const Value *root);

/* For a workload it seldom reads more than the start. It is FORMAT_OTHER unless it is sound JSON.
 */
Format format_of_file(const char *path);
