#include "tests/input/describe.h"

#define RULE "{alert: Down, expr: up == 0}"
#define GROUP "{name: g, interval: 30s, rules: [" RULE "]}"
#define DOWN "r/Down up == 0 every 30000\n"

static const char *rules(const char *yaml) { return read_text("r.yml", yaml); }

TEST(rule_groups_are_found_in_every_wrapper) {
    EXPECT_TEXT(rules("groups: [" GROUP "]"), DOWN);
    EXPECT_TEXT(rules("- " GROUP), DOWN);
    EXPECT_TEXT(rules(GROUP), DOWN);
    EXPECT_TEXT(rules("namespace: team\ngroups: [" GROUP "]"), DOWN);
    EXPECT_TEXT(rules("team: [" GROUP "]"), DOWN);
    EXPECT_TEXT(rules("kind: Service\n---\nkind: PrometheusRule\nspec: {groups: [" GROUP "]}"),
                DOWN);
    EXPECT_TEXT(rules("kind: List\nitems: [{kind: VMRule, spec: {groups: [" GROUP "]}}]"), DOWN);
    EXPECT_TEXT(
        rules("kind: ConfigMapList\nitems:\n- data:\n    a.rules: |\n      groups: [" GROUP "]"),
        DOWN);
    EXPECT_TEXT(rules("metadata: {annotations: {a.yml: '" GROUP "'}}\nspec: " GROUP), DOWN);
    EXPECT_TEXT(rules("shared: &rule " RULE "\ngroups: [{interval: 30s, rules: [*rule]}]"), DOWN);
    EXPECT_TEXT(rules("- " RULE), "r/Down up == 0 every 60000\n");
    EXPECT_TEXT(read_text("r.json", json("{'data': {'groups': [{'interval': 30, 'rules': [{'name':"
                                         "'Down', 'type': 'alerting', 'query': 'up == 0'}]}]}}")),
                DOWN);
}

TEST(other_yaml_holds_no_queries) {
    const char *others[] = {
        "null",
        "groups: []",
        "groups: [{name: g, rules: }]",
        "rules: [{record: www, type: A}]",
        "kind: ClusterRole\nrules: [{apiGroups: [''], verbs: [get]}]",
        "version: prometheus/v1\nslos: [{name: a, sli: {events: {error_query: 'x[{{.window}}]'}}}]",
        "tests: [{promql_expr_test: [{expr: up, eval_time: 1m}]}]",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        EXPECT_TEXT(rules(others[i]), "r.yml: there are no queries");
}

static Workload parse(const char *yaml) {
    Workload workload = {0};
    Error error;
    CHECK(input_parse_workload("r.yml", yaml, strlen(yaml), &workload, &error));
    return workload;
}

TEST(a_merged_rule_keeps_its_own_expression) {
    EXPECT_TEXT(
        rules("rules: [&a {alert: Lag, expr: \"max(lag) > 10\", for: 5m},"
              " {<<: *a, expr: \"max(lag) > 60\"}]"),
        "r/Lag-8d497f max(lag) > 10 every 60000\nr/Lag-8d497f~2 max(lag) > 60 every 60000\n");
}

TEST(each_group_is_a_cohort_and_a_record_names_its_metric) {
    Workload workload = parse("- {name: g, rules: [" RULE ", {record: 'a:b', expr: 0.50}]}\n"
                              "- {name: g, rules: [{alert: 404, expr: up}]}");
    const Query *query = workload.queries.items;
    EXPECT(!query[0].recorded_as);
    EXPECT_TEXT(query[1].recorded_as, "a:b");
    EXPECT_TEXT(query[1].text, "0.50");
    EXPECT_TEXT(query[2].name, "404");
    EXPECT_TEXT(query[0].schedule.cohort, "r: g");
    EXPECT_TEXT(query[1].schedule.cohort, "r: g");
    EXPECT_TEXT(query[2].schedule.cohort, "r: g~2");
    workload_free(&workload);
}

TEST(rules_of_one_name_keep_their_ids_when_others_join) {
    const char *second = "- {record: slo, expr: b, labels: {type: web, tier: sv}}\n";
    Workload before = parse(test_format("- {record: slo, expr: a}\n%s", second));
    Workload after = parse("- " RULE "\n- {record: slo, expr: c, labels: {type: git}}\n"
                           "- {record: slo, expr: edited, labels: {tier: sv, type: web}}");
    EXPECT_TEXT(after.queries.items[2].id, before.queries.items[1].id);
    workload_free(&before);
    workload_free(&after);
}

static const char *schedule(InputOptions options, const char *settings) {
    test_write_file("r.yml", test_format("{rules: [" RULE "], %s}", settings));
    return read_with(&options, "r.yml", NULL) + strlen("r/Down up == 0 ");
}

TEST(a_group_has_a_phase_only_if_something_gives_it_one) {
    InputOptions none = {0}, aligned = {.aligned = true};
    EXPECT_TEXT(schedule(none, "query_offset: 10s, interval: 0s, limit: 5"), "every 60000\n");
    EXPECT_TEXT(schedule(none, "eval_delay: 10s, eval_alignment: false"), "every 60000\n");
    EXPECT_TEXT(schedule((InputOptions){.interval_ms = 15000}, ""),
                "subqueries 15000 every 15000\n");
    EXPECT_TEXT(schedule(aligned, "interval: 5m"), "every 300000 phase 0\n");
    EXPECT_TEXT(schedule(aligned, "query_offset: 10s"), "every 60000 phase 50000\n");
    EXPECT_TEXT(schedule(none, "align_evaluation_time_on_interval: true, evaluation_delay: 90s"),
                "every 60000 phase 30000\n");
    EXPECT_TEXT(schedule(none, "eval_alignment: true, eval_delay: 10s"), "every 60000 phase 0\n");
    EXPECT_TEXT(schedule(none, "interval: 10m, eval_offset: -6m"), "every 600000 phase 240000\n");
    /* vmalert's weeks start on a Monday, and the epoch was a Thursday. */
    EXPECT_TEXT(schedule(none, "interval: 1w, eval_alignment: true"),
                "every 604800000 phase 345600000\n");
}

TEST(a_bad_rule_costs_only_itself) {
    EXPECT_TEXT(
        rules("rules:\n- {alert: A, exp: up}\n- {expr: up}\n- {alert: B, expr: a, expr: b}\n"
              "- {alert: C, record: c, expr: up}\n- {alert: D, expr: [up]}\n- " RULE),
        "r/A  unreadable: r.yml:2:3: A: lacks the key 'expr'\n"
        "r/unnamed up unreadable: r.yml:3:3: a rule: needs 'alert' or 'record'\n"
        "r/B a unreadable: r.yml:4:23: B: duplicate key 'expr'\n"
        "r/c up unreadable: r.yml:5:3: c: has both 'alert' and 'record'\n"
        "r/D  unreadable: r.yml:6:20: D: 'expr' must be a string, not a list\n"
        "r/Down up == 0 every 60000\n");
    EXPECT_TEXT(rules("- {interval: soon, rules: [{alert: A, expr: a}]}\n- " GROUP),
                "r/A a unreadable: r.yml:1:14: A: 'interval' must be a duration such as 30s or "
                "1h30m, not 'soon'\n" DOWN);
    EXPECT_CONTAINS(rules("- alert: A\n  expr: lag > {{ .Values.most }}"),
                    "r.yml:2:15: A: this is an unrendered Helm or Jinja template");
    EXPECT_CONTAINS(read_text("r.rules", "ALERT Down\n  IF up == 0\n"), "syntax of Prometheus 1");
}

#define STREAM "- alert: Busy\n  expr: rate({app=\"a\"}[5m])\n"
#define LOKI "skipped: it is a Loki rule, and LogQL is not planned\n"

TEST(rules_in_other_languages_are_skipped) {
    EXPECT_TEXT(rules("{type: graphite, rules: [{alert: A, expr: a.b.*}]}"),
                "r/A a.b.* skipped: rules of type 'graphite' are not planned\n");
    EXPECT_TEXT(rules(STREAM), "r/Busy rate({app='a'}[5m]) every 60000\n");
    EXPECT_TEXT(rules(STREAM "- alert: Panic\n  expr: rate({app=\"a\"} |= \"x\" [5m])\n- " RULE),
                "r/Busy rate({app='a'}[5m]) " LOKI "r/Panic rate({app='a'} |= 'x' [5m]) " LOKI
                "r/Down up == 0 every 60000\n");
    EXPECT_CONTAINS(rules("apiVersion: loki.grafana.com/v1\nspec:\n" STREAM), LOKI);
    EXPECT_CONTAINS(rules("rules: [{title: A, data: [{model: {expr: up}}]}]"),
                    "skipped: rules that Grafana manages are not planned");
}

TEST(query_groups_give_schedules_and_requirements) {
    EXPECT_TEXT(
        rules("query_groups:\n"
              "- id: 7\n  queries: [a, b]\n  repetition_delay: 300\n"
              "  controller_options: {accuracy_sla: 0.99, latency_sla: 1.5}\n"
              "- {queries: [c], repetition_delay_ms: 500, step: 60, range_duration: 600,\n"
              "   controller_options: {accuracy_sla: 0, latency_sla: 0}}\n"
              "- {queries: [d], controller_options: {accuracy_sla: 99}}\n"),
        "r/7.1 a every 300000 error 0.01 any failure within 1500\n"
        "r/7.2 b every 300000 error 0.01 any failure within 1500\n"
        "r/2.1 c every 500 step 60000 span 600000\n"
        "r/3.1 d unreadable: r.yml:8:53: 'accuracy_sla' must be a number from 0 to 1, not 99\n");
    if (!can_read_sql()) return;
    EXPECT_TEXT(
        rules(
            "query_groups: [{queries: [SELECT 1], repetition_delay: 10}]\n"
            "tables: [{name: t, time_column: ts, metadata_columns: [host], value_columns: [cpu]}]"),
        "r/1.1 SELECT 1 (clickhouse) every 10000\n"
        "table t @ts:timestamp! host:string cpu:number\n");
}
