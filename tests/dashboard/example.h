/* Dashboards are written with ' for " and ` for ', and what was read is described as text. */
#pragma once

#include "input/input.h"
#include "tests/support/test.h"

/* Files, each called d.json, and the arguments of --var. Both lists end with NULL. */
typedef struct {
    const char *files[4], *given[4];
    InputOptions options;
} Example;

/* The caller frees the workload. */
Workload example_read(Example example);

typedef enum { SHOW_TEXT = 1, SHOW_ID = 2, SHOW_SCHEDULE = 4, SHOW_NOTES = 8 } Show;

/* One line for each query, or its reason, and then the warnings and unread files. */
const char *example_describe(int show, Example example);
#define DESCRIBE(show, ...) example_describe((show), (Example){.files = {__VA_ARGS__}})

/* One panel over the last hour. The query is written as it is. */
const char *one_panel(const char *plugin, const char *query, const char *variables);

/* The expanded query, followed by " [any]" if it has variables; or why there is none. */
const char *expanded(const char *plugin, const char *query, const char *variables,
                     const char *given);
#define PROMQL(query, variables) expanded("prometheus", (query), (variables), NULL)
#define POSTGRES(query, variables) expanded("postgres", (query), (variables), NULL)
#define CLICKHOUSE(query, variables)                                                               \
    expanded("grafana-clickhouse-datasource", (query), (variables), NULL)

/* Runs the first stage, after which each query has its status. */
void example_lower(Workload *workload);

#define SAVED(name, value) "{'name': '" name "', 'type': 'query', 'current': {'value': " value "}}"
#define UNSAVED(name) "{'name': '" name "', 'type': 'query', 'current': {}}"
#define SEVERAL(name, values)                                                                      \
    "{'name': '" name "', 'type': 'query', 'multi': true, 'current': {'value': [" values "]}}"
#define DECLARED(type, name, query) "{'name': '" name "', 'type': '" type "', 'query': '" query "'}"
