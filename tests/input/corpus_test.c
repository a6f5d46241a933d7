#include "tests/input/describe.h"

/* Each workload's id and first origin, then its description or its error. */
static const char *read_corpus(const char *path) {
    Error error;
    Corpus *corpus = corpus_open(path, &(InputOptions){0}, &error);
    if (!corpus) return plain(error.message);
    Text text = {0};
    for (size_t i = 0; i < corpus_count(corpus); i++) {
        Workload workload = {0};
        bool ignore_guarantees;
        if (corpus_read(corpus, i, &workload, &ignore_guarantees, &error)) {
            Position origin = workload.queries.items[0].origin;
            text_format(&text, "%s (%s:%u)%s: %s", workload.id, origin.file, origin.line,
                        ignore_guarantees ? " unguarded" : "", describe_workload(&workload));
        } else {
            text_format(&text, "%s failed: %s\n", workload.id, error.message);
        }
        EXPECT(corpus_find(corpus, workload.id) == i);
        workload_free(&workload);
    }
    EXPECT(corpus_find(corpus, "no such id") == SIZE_MAX);
    corpus_close(corpus);
    const char *result = plain(text_string(&text));
    text_free(&text);
    return result;
}

#define WORKLOAD "{" ONE_QUERY("up") "}"
#define NAMED(id) "{" ONE_QUERY("up") ", 'id': '" id "'}"
#define UP "q1 up every 60000\n"

TEST(a_folder_of_workloads) {
    write_json("in/team/a.json", NAMED("loses"));
    write_json("in/b.json", "{");
    write_json("in/c.json", "{'data_workload': {}, 'queries': []}");
    write_json("in/tables.json", "[]");
    write_json("in/manifest.json", "{'workloads': []}");
    EXPECT_TEXT(read_corpus(test_scratch_path("in")),
                "b failed: b.json:1:1: invalid JSON: the text ends before this object is closed\n"
                "c failed: c.json:1:23: unknown key 'queries'; did you mean 'tables'?\n"
                "team/a (a.json:1): " UP);
}

TEST(one_workload_file) {
    EXPECT_TEXT(read_corpus(write_json("in/a.json", WORKLOAD)), "a (a.json:1): " UP);
    EXPECT_TEXT(read_corpus(write_json("in/a.json", NAMED("b"))), "b (a.json:1): " UP);
    EXPECT_CONTAINS(read_corpus(write_json("in/a.json", "[]")), "this is no corpus");
}

TEST(one_workload_a_line) {
    const char *lines = WORKLOAD "\n\n" NAMED("b") "\n{'id': 'c',}\n{'id': '../d'}\n";
    EXPECT_TEXT(read_corpus(write_json("c.jsonl", lines)),
                "line-1 (line-1:1): " UP "b (b:1): " UP
                "c failed: c.jsonl:4:12: invalid JSON: a comma before a closing bracket\n"
                "line-5 failed: c.jsonl:5:8: 'id' must be usable as a relative path, without '..' "
                "or control characters\n");
    EXPECT_TEXT(read_corpus(write_json("c.jsonl", NAMED("a") "\n" NAMED("a"))),
                "c.jsonl:2:1: the id 'a' already belongs to the workload at c.jsonl:1:1");
    EXPECT_TEXT(read_corpus(write_json("c.jsonl", "\n")), "c.jsonl: there are no workloads");
}

static const char *manifest(const char *deployments, const char *entries) {
    write_json("in/w/deep/a.json", WORKLOAD);
    write_json("in/mvp.json", "{'raw_data_retained': false}");
    write_json("in/cost.json", "{'non_repeating_query_horizon_seconds': 60}");
    write_json("in/tables.json", "[{'name': 't', 'columns': [{'name': 'n', 'type': 'int64'}]}]");
    return read_corpus(
        write_json("in/m.json", test_format("{'deployments': {\n%s}, 'workloads': [\n%s]}",
                                            deployments, entries)));
}

TEST(a_manifest_gives_deployments) {
    EXPECT_TEXT(
        manifest("'mvp': ['--deployment-capabilities', 'mvp.json', '--cost-inputs=cost.json'],"
                 "'loose': ['--ignore-accuracy-guarantees']",
                 "{'id': 'a', 'workload': 'w/deep/a.json', 'deployment': 'mvp', 'covers': ''},"
                 "{'id': 'b', 'workload': 'w', 'deployment': 'loose'},"
                 "{'id': 'c', 'workload': 'w', 'accuracy_guarantees': 'ignored',"
                 " 'tables': 'tables.json'}"),
        "a (a.json:1): " UP "not raw\nhorizon 60\n"
        "b (deep/a.json:1) unguarded: " UP "c (deep/a.json:1) unguarded: " UP
        "table t n:integer\nwarning: SQL tables have no effect: the workload has no SQL queries\n");
}

TEST(a_fault_in_a_manifest_fails_only_the_workloads_it_touches) {
    EXPECT_TEXT(manifest("'old': ['--cost-model', 'x'], 'lost': ['--cost-inputs', 'no.json']",
                         "{'id': 'a', 'workload': 'w', 'deployment': 'old'},\n"
                         "{'id': 'b', 'workload': 'w', 'deployment': 'lost'},\n"
                         "{'id': 'c', 'workload': 'w', 'deployment': 'odl'},\n"
                         "{'workload': 'w'},\n"
                         "{'id': 'e', 'workload': 'w'}"),
                "a failed: in/m.json:2:9: '--cost-model' is not supported in a deployment; the "
                "nearest option is '--cost-inputs'\n"
                "b failed: in/m.json:2:57: in/no.json: cannot be read: No such file or directory\n"
                "c failed: in/m.json:5:44: unknown deployment 'odl'; did you mean 'old'?\n"
                "entry-4 failed: in/m.json:6:1: an item of 'workloads' lacks the key 'id'\n"
                "e (deep/a.json:1): " UP);
}

TEST(a_folder_gives_its_schemas_and_facts_to_each_script) {
    if (!can_read_sql()) return;
    test_write_file("in/a.sql", "CREATE TABLE own (n int);\nSELECT 1");
    test_write_file("in/q/b.sql", "SELECT 2");
    test_write_file("in/setup.sql", "CREATE TABLE t (n int); CREATE VIEW v AS SELECT 3");
    write_json("in/a.json", "{'data_workload': {'arrival': 'at_rest'}}");
    write_json("in/up.json", WORKLOAD);
    EXPECT_TEXT(read_corpus(test_scratch_path("in")),
                "a (a.sql:2): a SELECT 1 (postgres) +v every 60000\n"
                "table own n:integer\ntable t n:integer\nat rest\n"
                "q/b (b.sql:1): b SELECT 2 (postgres) +v every 60000\ntable t n:integer\nat rest\n"
                "up (up.json:1): " UP);
    EXPECT_TEXT(read_corpus(test_scratch_path("in/q/b.sql")),
                "b (b.sql:1): b SELECT 2 (postgres) every 60000\n");
}

TEST(a_manifest_names_scripts_and_their_tables) {
    if (!can_read_sql()) return;
    test_write_file("in/sql/a.sql", "SELECT 1");
    EXPECT_TEXT(
        manifest("'d': ['--sql-catalog-table', '{\\'name\\': \\'t\\', \\'columns\\': "
                 "[{\\'name\\': \\'s\\', \\'type\\': \\'utf8\\'}]}']",
                 "{'id': 'a', 'workload': 'sql/a.sql', 'tables': 'tables.json'},"
                 "{'id': 'b', 'workload': 'sql', 'deployment': 'd'},"
                 "{'id': 'c', 'workload': 'sql', 'deployment': 'd', 'tables': 'tables.json'}"),
        "a (a.sql:1): a SELECT 1 (postgres) every 60000\ntable t n:integer\n"
        "b (a.sql:1): a SELECT 1 (postgres) every 60000\ntable t s:string\n"
        "c failed: in/tables.json:1:2: the table 't' conflicts with its definition at "
        "in/m.json:2:30\n");
}

TEST(a_list_of_queries_with_a_shared_entry) {
    const char *list = "{'source': 'notes', 'asap_planner_args': [],"
                       "'query_workload': {'language': 'promql', 'repeating_query': {" EVERY_MINUTE
                       "}}, 'data_workload': {'arrival': 'at_rest'}, 'queries': [\n"
                       "{'id': 'a', 'query': 'up'},\n"
                       "{'id': 'b', 'query': 'down', 'skip_reason': 'too slow'}]}";
    EXPECT_TEXT(read_corpus(write_json("corpus.json", list)),
                "a (corpus.json:2): " UP "at rest\n"
                "b (corpus.json:3): q1 down skipped: too slow\nat rest\n");
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++) count++;
    return count;
}

TEST(the_reference_workloads_are_all_read) {
    const char *paths[] = {test_shared_path("workloads/all.manifest.json"),
                           test_shared_path("workloads")};
    for (size_t i = 0; i < COUNT_OF(paths) && paths[i]; i++) {
        const char *text = read_corpus(paths[i]);
        EXPECT(occurrences(text, ": q1 ") >= 60);
        EXPECT_LACKS(text, " failed: ");
        if (can_read_sql()) EXPECT_LACKS(text, " unreadable: ");
    }
}
