#include "tests/input/describe.h"

#define RULES(name, query) "groups: [{name: g, rules: [{alert: " name ", expr: '" query "'}]}]\n"

static Workload read_folder(const char *path) {
    Workload workload = {0};
    Error error;
    EXPECT_THAT(input_read_workload(&path, 1, &(InputOptions){0}, &workload, &error), "%s", path);
    return workload;
}

TEST(every_file_of_a_repository_is_accounted_for) {
    test_write_file("in/a/alerts.yml", RULES("A", "a"));
    test_write_file("in/b/alerts", RULES("B", "b"));
    test_write_file("in/broken.rules", "groups:\n- rules: [\n");
    test_write_file("in/chart/rules.yaml", "{{- if .Values.rules }}\nkind: PrometheusRule\n");
    test_write_file("in/chart/service.yaml", "{{- if .Values.service }}\nkind: Service\n");
    test_write_file("in/empty.yml", "");
    test_write_file("in/Makefile", "all:\n\ttrue\n");
    test_write_file("in/README.md", RULES("Example", "c"));
    Workload workload = read_folder(test_scratch_path("in"));
    EXPECT_TEXT(describe_workload(&workload),
                "a/alerts/A a every 60000\nb/alerts/B b every 60000\n"
                "unread: in/broken.rules:3:1: invalid YAML: did not find expected node content "
                "while parsing a flow node\n"
                "unread: in/chart/rules.yaml:1:2: this is an unrendered Helm or Jinja template; "
                "render it first, as with 'helm template'\n");
    EXPECT(workload.file_count == 6 && workload.files_without_queries == 2);
    workload_free(&workload);
}

TEST(files_of_one_name_get_ids_of_their_own) {
    test_write_file("a/r.yml", RULES("A", "a"));
    test_write_file("b/r.yml", RULES("A", "b"));
    EXPECT_TEXT(read_paths("a", "b"), "r/A a every 60000\nb/r.yml/A b every 60000\n");
}

TEST(a_rule_file_may_be_utf16) {
    FILE *file = fopen(test_write_file("r.yml", ""), "w");
    CHECK(file);
    fputs("\xFF\xFE", file);
    for (const char *at = RULES("\xC4", "a"); *at; at++) fprintf(file, "%c%c", *at, 0);
    fclose(file);
    EXPECT_TEXT(read_path("r.yml"), "r/Ä a every 60000\n");
}

TEST(a_workload_file_may_be_yaml) {
    EXPECT_TEXT(read_text("w.yml", "query_workload:\n  language: promql\n  repeating_queries:\n"
                                   "  - {query: up, demand: {fixed_interval: 5m}}\n"),
                "q1 up every 300000\n");
}

TEST(a_logged_rule_is_planned_once) {
    const char *log = "";
    for (int i = 0; i < 3; i++)
        log = test_format("%s{'params': {'query': 'a', 'step': 0, 'start': '2027-01-01T00:0%d:00Z',"
                          " 'end': '2027-01-01T00:0%d:00Z'}, 'ruleGroup': {'name': 'g'}}\n",
                          log, i, i);
    write_json("in/query.log.1", log);
    test_write_file("in/rules.yml", RULES("A", "a"));
    Workload workload = read_folder(test_scratch_path("in"));
    uint32_t planned = 0;
    for (uint32_t i = 0; i < workload.queries.count; i++)
        planned += workload.queries.items[i].status == QUERY_PLANNED;
    EXPECT(planned == 1 && workload.queries.count == 2 && workload.file_count == 2);
    workload_free(&workload);
}

TEST(a_folder_corpus_takes_each_file_with_queries) {
    write_json("in/api.json", "{'groups': [{'rules': [{'alert': 'A', 'expr': 'a'}]}]}");
    test_write_file("in/api.yml", RULES("B", "b"));
    test_write_file("in/service.yml", "kind: Service");
    write_json("in/facts.json", "{'data_workload': {'sources': {'b': {'series_count': 5}}}}");
    Error error;
    Corpus *corpus = corpus_open(test_scratch_path("in"), &(InputOptions){0}, &error);
    CHECK(corpus);
    EXPECT(corpus_count(corpus) == 2 && corpus_find(corpus, "api.yml") == 1);
    Workload workload = {0};
    bool ignore_guarantees;
    EXPECT(corpus_read(corpus, 1, &workload, &ignore_guarantees, &error));
    EXPECT_TEXT(describe_workload(&workload), "api/B b every 60000\nsource b series 5\n");
    workload_free(&workload);
    corpus_close(corpus);
}

TEST(the_old_sign_does_not_reach_a_sql_column_named_value) {
    if (!can_read_sql()) return;
    test_write_file("in/r.yml", RULES("A", "a"));
    test_write_file("in/s.sql", "SELECT sum(value) FROM t");
    write_json("in/facts.json",
               "{'data_workload': {'default_source': {'values_non_negative': true}}}");
    Workload workload = read_folder(test_scratch_path("in"));
    EXPECT(facts_resolve(&workload.facts, "a").value_sign == SIGN_NON_NEGATIVE);
    EXPECT(facts_resolve(&workload.facts, "t").value_sign == SIGN_UNKNOWN);
    workload_free(&workload);

    write_json("in/facts.json",
               "{'data_workload': {'sources': {'t': {'values_non_negative': true}}}}");
    EXPECT_CONTAINS(read_path("in"),
                    "source t\nwarning: in/facts.json:1:38: 'values_non_negative' has no effect");

    write_json(
        "in/facts.json",
        "{'data_workload': {'default_source': {'column_signs': {'value': 'non_negative'}}}}");
    EXPECT_LACKS(read_path("in"), "source t");
}

TEST(the_rules_of_real_repositories_are_read) {
    const char *path = test_shared_path("corpora/gitlab-runbooks");
    if (!path) return;
    Workload workload = read_folder(path);
    uint32_t planned = 0;
    for (uint32_t i = 0; i < workload.queries.count; i++)
        planned += workload.queries.items[i].status == QUERY_PLANNED;
    EXPECT(planned == 5228 && workload.file_count == 208 && !workload.unread.count);
    workload_free(&workload);
}
