/* Which reader takes a file. Every such decision is made here. */
#pragma once

#include "input/source.h"
#include "input/value.h"

/* How the text is laid out. */
typedef enum { SYNTAX_JSON, SYNTAX_JSON_LINES, SYNTAX_SQL } Syntax;

/* What a document is. */
typedef enum {
    FORMAT_WORKLOAD,
    FORMAT_CONTEXT, /* a workload file without queries, which serves those of other files */
    FORMAT_MANIFEST,
    FORMAT_QUERY_LIST,
    FORMAT_OTHER
} Format;

#define CONTEXT_KEYS "data_workload", "tables", "deployment_capabilities", "cost_inputs"

/* The lists of a workload file that hold its entries. */
#define BATCH_KEY "query_batch"
#define ENTRY_LIST_KEYS NAMES("repeating_queries", BATCH_KEY)

/* Whether a file of this name is read when it is found in a folder. */
bool format_is_input_name(const char *name);

bool format_is_script_name(const char *name);

Syntax format_syntax(const Source *source);

/* A misspelt workload counts as a workload, so that it is reported and not passed over. */
Format format_of_document(const Value *root);

/* For a workload it seldom reads more than the start. An unreadable file counts as a workload. */
Format format_of_file(const char *path);
