#include "tests/sql/lowering.h"

#include <glob.h>

enum { TPCH_QUERIES = 22 };

static const char *tpch_query(const char *folder, int number) {
    return test_read_file(test_format("%s/queries/%d.sql", folder, number));
}

SQL_TEST(tpch_lowers_with_its_schema) {
    const char *folder = test_shared_path("corpora/tpch");
    if (!folder) return;
    Session session;
    session_open(&session, LANGUAGE_POSTGRES);
    session_run(&session, test_read_file(test_format("%s/setup.sql", folder)));
    for (int number = 1; number <= TPCH_QUERIES; number++)
        EXPECT_THAT(session_run(&session, tpch_query(folder, number)), "query %d: %s", number,
                    session.error.message);
    session_close(&session);
}

/* The others name columns of several tables without saying whose they are. */
SQL_TEST(tpch_lowers_without_its_schema_where_that_is_unambiguous) {
    const char *folder = test_shared_path("corpora/tpch");
    for (int number = 1; folder && number <= TPCH_QUERIES; number++) {
        bool unambiguous = number == 1 || number == 6 || number == 15;
        EXPECT_CONTAINS(POSTGRES(tpch_query(folder, number)),
                        unambiguous ? "FROM $1\n" : "cannot tell which table has the column");
    }
}

static bool aggregates_a_range(const char *query) {
    Session session;
    session_open(&session, LANGUAGE_POSTGRES);
    /* The samples have a table `http` of their own. */
    catalog_free(&session.catalog);
    const Node *root = session_run(&session, query), *node = root ? root->inputs[0] : NULL;
    bool does = node && operation_of(&session.ir, node->operation)->kind == OPERATOR_AGGREGATE &&
                operation_of(&session.ir, node->inputs[0]->operation)->kind == OPERATOR_TIME_RANGE;
    session_close(&session);
    return does;
}

SQL_TEST(the_sql_of_the_sample_workloads_reads_ranges) {
    const char *folder = test_shared_path("workloads"), *key = "\"query\": \"";
    glob_t files;
    if (!folder || !EXPECT(glob(test_format("%s/*/*.json", folder), 0, NULL, &files) == 0)) return;
    int count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *at = test_read_file(files.gl_pathv[i]);
        while ((at = strstr(at, key))) {
            at += strlen(key);
            if (strncmp(at, "SELECT", 6) != 0) continue;
            const char *query = test_format("%.*s", (int)strcspn(at, "\""), at);
            EXPECT_THAT(aggregates_a_range(query), "%s", query);
            count++;
        }
    }
    EXPECT(count > 0);
    globfree(&files);
}
