/* PostgreSQL judges the direct evaluation, and so the lowering that plans start from. */
#include "tests/relations/hearing.h"
#include "tests/relations/postgres.h"
#include "tests/relations/queries.h"

#include <glob.h>

SQL_TEST(random_queries_give_what_postgres_gives) {
    if (!has_postgres()) return;
    for (int batch = 0; batch < scaled(1); batch++) {
        Hearing hearing = {0};
        Random random = {(uint64_t)batch};
        Text queries = {0};
        for (int i = 0; i < 500; i++) add_random_query(&random, &queries);
        Workload workload = workload_of_queries(text_string(&queries));
        hearing_add(&hearing, &workload, random.state);
        Ruling ruling = hearing_close(&hearing);
        EXPECT_THAT(ruling.agreed == 500 && ruling.with_rows > 400, "%u agreed, %u with rows",
                    ruling.agreed, ruling.with_rows);
        workload_free(&workload);
        text_free(&queries);
    }
}

/* The copies end in LIMIT 1, which would hide most of an answer, and let a tie choose the rest. */
static const char *without_limit(const char *script) {
    const char *limit = strstr(script, "LIMIT ");
    return limit ? test_format("%.*s%s", (int)(limit - script), script, strchr(limit, ';'))
                 : script;
}

SQL_TEST(tpch_gives_what_postgres_gives) {
    const char *folder = test_shared_path("corpora/tpch");
    if (!folder || !has_postgres()) return;
    const char *script = test_read_file(test_format("%s/setup.sql", folder));
    for (int number = 1; number <= 22; number++)
        script = test_format(
            "%s\n%s", script,
            without_limit(test_read_file(test_format("%s/queries/%d.sql", folder, number))));
    Workload workload = workload_of_file(test_write_file("tpch.sql", script));
    Hearing hearing = {0};
    for (int seed = 0; seed < scaled(2); seed++) hearing_add(&hearing, &workload, (uint64_t)seed);
    Ruling ruling = hearing_close(&hearing);
    EXPECT_THAT(ruling.agreed + ruling.failed_in_both == 22U * scaled(2) &&
                    ruling.with_rows > 0.8 * ruling.cases,
                "%u agreed, %u with rows", ruling.agreed, ruling.with_rows);
    workload_free(&workload);
}

static void expect_workloads_to_agree(const char *pattern) {
    glob_t files;
    Hearing hearing = {0};
    if (!EXPECT(glob(pattern, 0, NULL, &files) == 0)) return;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (!strstr(test_read_file(files.gl_pathv[i]), "\"SELECT ")) continue;
        Workload workload = workload_of_file(files.gl_pathv[i]);
        hearing_add(&hearing, &workload, i);
        workload_free(&workload);
    }
    globfree(&files);
    Ruling ruling = hearing_close(&hearing);
    EXPECT(ruling.cases > 0 && ruling.with_rows == ruling.cases);
}

SQL_TEST(the_corpus_gives_what_postgres_gives) {
    if (has_postgres()) expect_workloads_to_agree(SOURCE_ROOT "/corpus/*.json");
}

SQL_TEST(the_sample_workloads_give_what_postgres_gives) {
    const char *folder = test_shared_path("workloads");
    if (folder && has_postgres()) expect_workloads_to_agree(test_format("%s/*/*.json", folder));
}
