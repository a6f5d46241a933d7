/* Workloads from SQL scripts, and random queries for them. */
#pragma once

#include "base/random.h"
#include "frontend/sql/sql.h"
#include "tests/support/test.h"

#define SQL_TEST(name)                                                                             \
    static void with_sql_##name(void);                                                             \
    TEST(name) {                                                                                   \
        if (!test_skips(sql_unavailable())) with_sql_##name();                                     \
    }                                                                                              \
    static void with_sql_##name(void)

/* The caller frees it. */
Workload workload_of_file(const char *path);

/* Over small tables:
 *   a (ts NOT NULL, k, n: integers; x numeric; s text; d date)
 *   b (k, n, m: integers; y numeric; s text) */
Workload workload_of_queries(const char *queries);

/* With a semicolon. Its answer does not depend on the order in which an engine reads rows. */
void add_random_query(Random *random, Text *text);

/* A test makes SKETCHPLAN_TEST_EFFORT times as many random cases, if that is set. */
int scaled(int count);
