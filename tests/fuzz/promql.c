/* The bytes are PromQL queries with semicolons between them, so that they can share work. */
#include "frontend/promql/promql.h"
#include "input/characters.h"
#include "input/input.h"
#include "tests/fuzz/plan.h"
#include "tests/fuzz/targets.h"
#include "tests/support/same_tree.h"

#include <string.h>

static bool check_printing(const char *query, Error *fault) {
    Ir ir;
    ir_init(&ir);
    Arena arena = {0};
    Text printed = {0};
    PromqlError error;
    PromqlRequest request = {.step_ms = 15000, .span_ms = 3600000};
    const Node *tree = promql_lower(&ir, &arena, query, request, &error);
    bool sound;
    if (tree) {
        promql_print(&ir, tree, &printed);
        const Node *again = promql_lower(&ir, &arena, text_string(&printed), request, &error);
        sound = (again && same_tree(tree, again)) ||
                fail(fault, "it prints as %s: %s", again ? "another query" : error.message,
                     text_string(&printed));
    } else {
        sound = error.offset <= strlen(query) || fail(fault, "an error lies past the query's end");
    }
    text_free(&printed);
    arena_free(&arena);
    ir_free(&ir);
    return sound;
}

/* Readers pass on only UTF-8. */
static void add_query(Workload *workload, char *text) {
    size_t offset = 0, length = strlen(text);
    if (mend_next_flaw(text, length, &offset)) return;
    uint32_t number = workload->queries.count + 1;
    VECTOR_PUSH(&workload->queries,
                (Query){.id = arena_format(&workload->arena, "q%u", number),
                        .text = text,
                        .origin = {"queries", number, 1},
                        .schedule = input_default_schedule(&(InputOptions){.aligned = true})});
}

bool fuzz_promql(const char *bytes, size_t length, Error *fault) {
    Workload workload = {.id = "queries",
                         .facts = {.arrival = ARRIVAL_INGESTING, .rows_per_second = 1e5}};
    bool sound = true;
    for (char *rest = arena_copy(&workload.arena, bytes, length); sound && rest;) {
        char *query = arena_string(&workload.arena, strsep(&rest, ";"));
        sound = check_printing(query, fault);
        add_query(&workload, query);
    }
    accept_errors(&workload);
    return plan_and_free(&workload, sound && workload.queries.count, fault) && sound;
}
