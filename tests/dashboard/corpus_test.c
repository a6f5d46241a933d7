/* Real dashboards, where the shared folder has them. */
#include "frontend/sql/sql.h"
#include "input/dashboard/dashboard.h"
#include "input/json.h"
#include "input/path.h"
#include "tests/dashboard/example.h"

static bool is_json(const char *name) { return strcmp(path_extension(name), ".json") == 0; }

static void read_dashboards(const char *folder, WorkloadReader *reader) {
    Arena *arena = &reader->workload->arena;
    StringVector files = {0};
    Error error;
    EXPECT(path_list_folder(folder, is_json, arena, &files, &error));
    for (uint32_t i = 0; i < files.count; i++) {
        const Value *root;
        if (json_parse_file(path_inside(folder, files.items[i], arena), &reader->tree, &root,
                            &error) &&
            dashboard_is(root))
            dashboard_read(reader, root);
        arena_reset(&reader->tree);
    }
    VECTOR_FREE(&files);
    EXPECT(reader_finish(reader, true, folder, &error));
}

static void expect_share(const Workload *workload, bool of_sql, uint32_t least_count,
                         double share) {
    uint32_t count = 0, readable = 0;
    Text reasons = {0};
    for (uint32_t i = 0; i < workload->queries.count; i++) {
        const Query *query = &workload->queries.items[i];
        if ((query->language != LANGUAGE_PROMQL) != of_sql || query->status == QUERY_SKIPPED)
            continue;
        count++;
        readable += query->status == QUERY_PLANNED;
        if (query->reason) text_format(&reasons, "\n%s", query->reason);
    }
    EXPECT_THAT(count >= least_count && readable >= share * count, "%u of %u are readable%s",
                readable, count, text_string(&reasons));
    text_free(&reasons);
}

TEST(nearly_all_real_panels_are_readable) {
    const char *folder = test_shared_path("corpora");
    if (!folder) return;
    Workload workload = {0};
    InputOptions options = {0};
    WorkloadReader reader = reader_begin(&workload, &options);
    read_dashboards(folder, &reader);
    example_lower(&workload);
    expect_share(&workload, false, 1500, 0.98);
    if (!sql_unavailable()) expect_share(&workload, true, 100, 0.85);
    workload_free(&workload);
}
