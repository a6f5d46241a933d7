/* Each rewrite where it is made, and the near misses where it must not be. */
#include "tests/export/example.h"

#define RATE "sum by (job) (rate(m[5m]))"
#define GROUP(name, settings, rules) "- {name: " name ", " settings "rules: [" rules "]}\n"
#define RECORD(name, expression) "{record: '" name "', expr: '" expression "'},"
#define LABELLED(name, labels, expression)                                                         \
    "{record: '" name "', labels: {" labels "}, expr: '" expression "'},"
#define ALERT(name, expression) "{alert: " name ", expr: '" expression "'},"
#define TEMPLATED(name, template, expression)                                                      \
    "{alert: " name ", annotations: {text: '" template "'}, expr: '" expression "'},"
#define TWO_ALERTS(expression) ALERT("A", expression " > 1") ALERT("B", expression " > 2")

/* New names are too long to read, so they are shown as N1, N2 and so on. */
static void add_shortened(const ChangeList *added, const char *expression, Text *text) {
    while (*expression) {
        uint32_t i = 0;
        while (i < added->count &&
               strncmp(expression, added->items[i]->name, strlen(added->items[i]->name)) != 0)
            i++;
        if (i == added->count) {
            text_add_char(text, *expression++);
            continue;
        }
        text_format(text, "N%u", i + 1);
        expression += strlen(added->items[i]->name);
    }
}

/* A line for each rule that is new or rewritten, in the order of the output. */
static const char *changes_under(Terms terms, const char *groups) {
    Example *example = example_of(test_format("groups:\n%s", groups), terms);
    ChangeList added = {0};
    Text lines = {0}, text = {0};
    for (uint32_t group = 0; group < example->rules.groups.count; group++) {
        const GroupEdits *edits = &example->export.edits[group];
        for (uint32_t i = 0; i < example->rules.groups.items[group].rules.count; i++) {
            for (uint32_t j = 0; j < edits->new_rules.count; j++) {
                Change *change = edits->new_rules.items[j];
                if (change->place.position != i) continue;
                VECTOR_PUSH(&added, change);
                text_format(&lines, "%s = %s\n", change->name, change->expression);
            }
            if (edits->expressions[i])
                text_format(&lines, "%s = %s\n",
                            query_at(&example->rules, (RulePlace){group, i})->name,
                            edits->expressions[i]);
        }
    }
    add_shortened(&added, text_string(&lines), &text);
    const char *result = test_format("%s", text_string(&text));
    text_free(&lines);
    text_free(&text);
    VECTOR_FREE(&added);
    example_free(example);
    return result;
}

static const char *changes_to(const char *groups) {
    return changes_under((Terms){.stores_for_free = true}, groups);
}

static const char *changes_in(const char *rules) {
    return changes_to(test_format(GROUP("g", "", "%s"), rules));
}

static const char *changes_within(int64_t seconds, const char *groups) {
    return changes_under((Terms){{.max_staleness_ms = seconds * 1000}, true}, groups);
}

/* ---- The rewrites ---- */

TEST(equal_expressions_are_recorded_once_before_their_first_reader) {
    EXPECT_TEXT(changes_in(ALERT("Other", "up == 0") ALERT("A", RATE " > 1")
                               ALERT("B", "sum(rate(m[300s])) by (job) > 2")),
                "N1 = " RATE "\nA = N1 > 1\nB = N1 > 2\n");
    EXPECT_TEXT(changes_in(ALERT("A", RATE " > 1 and " RATE " < 5")),
                "N1 = " RATE "\nA = N1 > 1 and N1 < 5\n");
    EXPECT_TEXT(changes_in(ALERT("A", RATE " > 1")), "");
}

TEST(an_unreadable_rule_costs_only_itself) {
    EXPECT_TEXT(changes_in("{alert: NoExpression}," ALERT("Broken", "sum(") TWO_ALERTS(RATE)),
                "N1 = " RATE "\nA = N1 > 1\nB = N1 > 2\n");
}

TEST(a_narrower_selection_reads_a_wider_one) {
    EXPECT_TEXT(
        changes_in(RECORD("s:m:r", "rate(m[1h])") ALERT("A", "rate(m{code=~\"5..\"}[1h]) > 1")),
        "A = s:m:r{code=~\"5..\"} > 1\n");
    EXPECT_TEXT(changes_in(RECORD("s:m:r", "sum without (pod) (m)") ALERT(
                    "A", "sum by (job) (m) > 1") ALERT("B", "sum by (pod) (m) > 1")),
                "A = sum by (job) (s:m:r) > 1\n");
}

TEST(a_rollup_reads_a_finer_result_through_a_filter) {
    EXPECT_TEXT(changes_in(RECORD("a:m:rate", "sum by (code, job) (rate(m[5m]))")
                               ALERT("Coarse", "sum(rate(m[5m])) > 1")
                                   ALERT("Errors", "sum by (job) (rate(m{code=\"500\"}[5m])) > 1")),
                "Coarse = sum(a:m:rate) > 1\nErrors = sum by (job) (a:m:rate{code=\"500\"}) > 1\n");
    EXPECT_TEXT(changes_in(RECORD("a:m:count", "count by (job) (m)") ALERT("A", "count(m) > 1")),
                "A = sum(a:m:count) > 1\n");
}

TEST(the_users_own_rule_is_read_only_from_later_in_its_group) {
    EXPECT_TEXT(changes_in(RECORD("job:m:rate", RATE) ALERT("A", RATE " > 1")),
                "A = job:m:rate > 1\n");
    EXPECT_TEXT(changes_in(ALERT("A", RATE " > 1") RECORD("job:m:rate", RATE)),
                "N1 = " RATE "\nA = N1 > 1\njob:m:rate = N1\n");
    EXPECT_TEXT(changes_to(GROUP("a", "", RECORD("job:m:rate", RATE))
                               GROUP("b", "", ALERT("A", RATE " > 1"))),
                "");
}

TEST(sharing_must_pay_for_its_series) {
    const char *rules = GROUP("g", "", TWO_ALERTS("rate(m[5m])"));
    EXPECT_TEXT(changes_under((Terms){0}, rules), "");
    EXPECT_CONTAINS(changes_to(rules), "N1 = rate(m[5m])");
    EXPECT_CONTAINS(changes_under((Terms){0}, GROUP("g", "", TWO_ALERTS("rate(m[1h])"))), "N1 = ");
}

TEST(top_keeps_the_changes_that_save_most) {
    EXPECT_TEXT(changes_under((Terms){{.most_changes = 1}, true},
                              GROUP("g", "", TWO_ALERTS(RATE) TWO_ALERTS("sum(rate(n[1d]))"))),
                "N1 = sum(rate(n[1d]))\nA = N1 > 1\nB = N1 > 2\n");
}

TEST(a_subquerys_step_stays_unstated) {
    EXPECT_CONTAINS(changes_in(TWO_ALERTS("max_over_time(sum(m)[1h:])")),
                    "N1 = max_over_time(sum(m)[1h:])\n");
}

/* ---- Labels and other writers ---- */

TEST(a_rules_labels_select_its_series_and_are_taken_off) {
    EXPECT_TEXT(changes_in(LABELLED("j:m:r", "kind: a", RATE) LABELLED("j:m:r", "kind: b", "sum(n)")
                               ALERT("A", RATE " > 1") ALERT("B", "sum(rate(m[5m])) > 1")),
                "A = sum without (kind) (j:m:r{kind=\"a\"}) > 1\nB = sum(j:m:r{kind=\"a\"}) > 1\n");
    EXPECT_TEXT(changes_to(GROUP("g", "labels: {team: x}, ", TWO_ALERTS(RATE))),
                "N1 = " RATE "\nA = sum without (team) (N1{team=\"x\"}) > 1\n"
                "B = sum without (team) (N1{team=\"x\"}) > 2\n");
}

TEST(labels_that_could_overwrite_one_rule_a_recording_out) {
    EXPECT_LACKS(changes_in(LABELLED("j:m:r", "job: all", RATE) ALERT("A", RATE " > 1")),
                 "A = j:m:r");
    EXPECT_TEXT(changes_to(GROUP("g", "labels: {job: x}, ", TWO_ALERTS(RATE))), "");
    EXPECT_TEXT(changes_to(GROUP("g", "labels: {team: x}, ", TWO_ALERTS("rate(m[1h])"))), "");
}

TEST(a_name_that_others_write_too_is_not_read) {
    const char *const others[] = {RECORD("j:m:r", "sum(n)"), RECORD("j:m:r", "sum(n"),
                                  LABELLED("j:m:r", "kind: a", "sum(n)"),
                                  LABELLED("j:m:r", "kind: b", "sum(j:m:r{from=\"afar\"})")};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        EXPECT_CONTAINS(changes_to(test_format(GROUP("a", "",
                                                     LABELLED("j:m:r", "kind: a", RATE) ALERT(
                                                         "A", RATE " > 1")) GROUP("b", "", "%s"),
                                               others[i])),
                        "A = N1 > 1");
    EXPECT_CONTAINS(changes_in(RECORD("may_be_scraped", RATE) ALERT("A", RATE " > 1")), "A = N1");
}

TEST(a_write_between_two_readers_parts_them) {
#define OF_RECORDED "sum(rate(a:b:c[1h]))"
    EXPECT_TEXT(changes_in(ALERT("A", OF_RECORDED " > 1") RECORD("a:b:c", "n")
                               ALERT("B", OF_RECORDED " > 2")),
                "");
    EXPECT_TEXT(changes_in(RECORD("a:b:c", OF_RECORDED) ALERT("B", OF_RECORDED " > 2")), "");
    EXPECT_TEXT(changes_in(TWO_ALERTS("sum(count_over_time(ALERTS[1h]))")), "");
    /* Both see the later rule's previous evaluation, and so does the new rule. */
    EXPECT_TEXT(changes_in(TWO_ALERTS(OF_RECORDED) RECORD("a:b:c", "n") TWO_ALERTS(OF_RECORDED)),
                "N1 = " OF_RECORDED "\nA = N1 > 1\nB = N1 > 2\n"
                "N2 = " OF_RECORDED "\nA = N2 > 1\nB = N2 > 2\n");
}

/* ---- Where a recorded series would show ---- */

static const char *reader_of(const char *expression) {
    return changes_in(test_format(RECORD("j:m:r", RATE) ALERT("A", "%s"), expression));
}

TEST(nothing_is_replaced_under_an_operator_that_could_tell) {
    EXPECT_TEXT(reader_of("max_over_time(" RATE "[1h:1m])"), "");
    EXPECT_TEXT(reader_of("sum by (job) (rate(m[5m] offset 1h))"), "");
    EXPECT_TEXT(reader_of("sum by (job) (rate(m[5m] @ 100))"), "");
    EXPECT_TEXT(reader_of("absent(sum by (job) (rate(m{job=\"a\"}[5m])))"), "");
    EXPECT_TEXT(reader_of("timestamp(" RATE ")"), "");
    EXPECT_TEXT(reader_of("topk(1, " RATE ")"), "");
    EXPECT_TEXT(reader_of("count_values(\"v\", " RATE ")"), "");
    EXPECT_TEXT(reader_of("count by (__name__) (" RATE ")"), "");
    EXPECT_TEXT(reader_of("label_replace(" RATE ", \"n\", \"$1\", \"__name__\", \"(.*)\")"), "");
    EXPECT_TEXT(reader_of("up > scalar(" RATE ")"), "A = up > scalar(j:m:r)\n");
}

TEST(the_recorded_name_is_dropped_where_it_could_be_seen) {
    EXPECT_TEXT(reader_of("sum(" RATE " or n)"), "A = sum(j:m:r or n)\n");
    EXPECT_TEXT(reader_of("histogram_quantile(0.5, " RATE " or n)"),
                "A = histogram_quantile(0.5, j:m:r * 1 or n)\n");
    EXPECT_TEXT(reader_of("label_replace(" RATE " > 1 or n, \"job\", \"a\", \"\", \"\")"),
                "A = label_replace(j:m:r * 1 > 1 or n, \"job\", \"a\", \"\", \"\")\n");
    const char *const seeing[] = {"{{ $labels }}",
                                  "{{ $labels.__name__ }}",
                                  "{{ . }}",
                                  "{{ range .Labels }}x{{ end }}",
                                  "{{ printf \"\\\"}} %v\" . }}",
                                  "{{/* \" */}}{{ . }}"};
    const char *rules = RECORD("j:m:r", RATE) TEMPLATED("A", "%s", RATE " > 1");
    for (size_t i = 0; i < COUNT_OF(seeing); i++)
        EXPECT_TEXT(changes_in(test_format(rules, seeing[i])), "A = j:m:r * 1 > 1\n");
    EXPECT_TEXT(changes_in(test_format(
                    rules, "{{ $labels.job }} is at {{ printf \"%.1f $\" $value }}. See $labels.")),
                "A = j:m:r > 1\n");
}

TEST(the_original_name_is_put_back_where_it_could_be_seen) {
    EXPECT_TEXT(changes_in(RECORD("j:m:last", "last_over_time(m[1h])")
                               TEMPLATED("A", "{{ $labels }}", "last_over_time(m[1h]) > 1")),
                "A = label_replace(j:m:last, \"__name__\", \"m\", \"\", \"\") > 1\n");
}

TEST(what_can_fail_is_not_recorded) {
    EXPECT_CONTAINS(changes_in(TWO_ALERTS("sum(rate(m[5m]) * on (pod) group_left () info)")),
                    "A = sum(N1 * on (pod) group_left () ");
    EXPECT_CONTAINS(changes_in(TWO_ALERTS("sum(m * on (pod) group_left () max by (pod) (info))")),
                    "A = N1 > 1");
    EXPECT_TEXT(changes_in(TWO_ALERTS("sum(rate({__name__=~\"a|b\"}[5m]))")), "");
    EXPECT_TEXT(changes_in(TWO_ALERTS("sum(label_replace(m, \"a\", \"b\", \"\", \"\"))")), "");
    EXPECT_TEXT(changes_to(GROUP("g", "limit: 10, ", TWO_ALERTS(RATE))), "");
    EXPECT_TEXT(changes_to(GROUP("g", "query_offset: 2h, ", TWO_ALERTS(RATE))), "");
    EXPECT_CONTAINS(changes_to(GROUP("g", "limit: 0, ", TWO_ALERTS(RATE))), "N1");
}

TEST(series_that_come_and_go_with_values_are_not_recorded) {
    EXPECT_TEXT(changes_in(ALERT("A", RATE " > 1") ALERT("B", RATE " > 1")),
                "N1 = " RATE "\nA = N1 > 1\nB = N1 > 1\n");
    const char *const picking[] = {
        "topk(1, " RATE ")", "absent(" RATE ")", "count_values(\"v\", m)", "sum(m > 0)",
        "sum(m > n)",        "sum(m unless n)",  "sum(m or on () n)"};
    for (size_t i = 0; i < COUNT_OF(picking); i++)
        EXPECT_TEXT(changes_in(test_format(RECORD("a:b:c", "%s") ALERT("A", "%s > 2"), picking[i],
                                           picking[i])),
                    "");
    EXPECT_TEXT(changes_in(RECORD("a:b:c", "sum(m > bool 0 or n * 2)")
                               ALERT("A", "sum(m > bool 0 or n * 2) > 2")),
                "A = a:b:c > 2\n");
}

TEST(native_histograms_pass_through) {
    EXPECT_TEXT(changes_in(RECORD("j:h:avg", "avg by (job) (rate(h[5m]))")
                               ALERT("A", "histogram_count(avg(rate(h{job=\"a\"}[5m]))) > 2")),
                "A = histogram_count(sum(j:h:avg{job=\"a\"})) > 2\n");
    /* Storage would refuse the negative counts. */
    EXPECT_TEXT(changes_in(RECORD("s:h:delta", "delta(h[5m])")
                               ALERT("A", "histogram_count(delta(h[5m])) < 0")),
                "");
}

#define ALL "sum(rate(m[5m]))"
#define GOOD "sum(rate(m{code=\"200\"}[5m]))"

TEST(sums_that_may_tie_are_added_up_as_written) {
    const char *const tying[] = {GOOD " / " ALL " < 1",
                                 "100 * " GOOD " / " ALL " < 100",
                                 "1 - " GOOD " / " ALL " > 0",
                                 ALL " - " GOOD " > 0",
                                 ALL " != " GOOD,
                                 ALL " > scalar(" GOOD ")",
                                 ALL " > max_over_time(" GOOD "[1h:])"};
    for (size_t i = 0; i < COUNT_OF(tying); i++) {
        EXPECT_TEXT(reader_of(tying[i]), "");
        EXPECT_LACKS(
            changes_in(test_format(RECORD("s:m:r", "rate(m[5m])") ALERT("A", "%s"), tying[i])),
            "s:m:r");
    }
    EXPECT_TEXT(reader_of(GOOD " / " ALL " < 0.99"), "A = " GOOD " / sum(j:m:r) < 0.99\n");
    EXPECT_TEXT(reader_of(RATE " > sum by (job) (n)"), "A = j:m:r > sum by (job) (n)\n");
}

TEST(a_tie_reaches_the_rules_that_record_its_sums) {
    const char *groups = GROUP("a", "", RECORD("j:m:r", RATE) RECORD("all:m:r", ALL))
        GROUP("b", "",
              RECORD("good:m:r", GOOD) RECORD("good:m:ratio", "good:m:r / all:m:r")
                  RECORD("goal:m:ratio", "0.99") ALERT("A", "good:m:ratio < %s"))
            GROUP("c", "", RECORD("k:m:r", RATE) ALERT("C", ALL " > 2"));
    EXPECT_TEXT(changes_to(test_format(groups, "1")), "C = sum(k:m:r) > 2\n");
    EXPECT_TEXT(changes_to(test_format(groups, "goal:m:ratio")),
                "all:m:r = sum(j:m:r)\nC = sum(k:m:r) > 2\n");
}

TEST(groups_for_other_rulers_are_left_alone) {
    EXPECT_TEXT(changes_to(GROUP("g", "source_tenants: [a], ", TWO_ALERTS(RATE))), "");
    EXPECT_CONTAINS(changes_to(GROUP("g", "query_offset: 1m, interval: 1h, ", TWO_ALERTS(RATE))),
                    "N1");
}

/* ---- Names ---- */

static const char *beside(const char *expression) {
    return changes_to(test_format(
        GROUP("a", "", TWO_ALERTS(RATE)) GROUP("b", "", ALERT("Any", "%s")), expression));
}

TEST(no_selector_comes_to_match_a_new_series) {
    EXPECT_CONTAINS(beside("count({job=\"a\"})"), "Any = count({__name__!~\"N1\", job=\"a\"})\n");
    EXPECT_CONTAINS(beside("count({__name__=~\".+\"})"), "__name__!~\"N1\"");
    const char *const matching[] = {"job:.*",    "jobs?:.*", "x|job.*",
                                    "(?i)JOB.*", "job.m.*",  "jx{0}ob.+"};
    for (size_t i = 0; i < COUNT_OF(matching); i++)
        EXPECT_CONTAINS(beside(test_format("count({__name__=~\"%s\", pod=\"\"})", matching[i])),
                        "__name__!~\"N1\"");
#define OF_ANY "max(last_over_time({job=\"a\"}[1h]))"
    EXPECT_CONTAINS(changes_in(ALERT("A", OF_ANY " * " OF_ANY) TWO_ALERTS(RATE)),
                    "N1 = max(last_over_time({__name__!~\"N2\", job=\"a\"}[1h]))\nA = N1 * N1\n");
}

TEST(a_selector_that_cannot_be_narrowed_rules_a_recording_out) {
    EXPECT_TEXT(beside("absent({job=\"a\"})"), "");
    EXPECT_TEXT(beside("absent(sum({job=\"a\"}))"), "");
    EXPECT_TEXT(changes_to(GROUP("a", "", TWO_ALERTS(RATE))
                               GROUP("b", "tenant: x, ", ALERT("Any", "{job=\"a\"}"))),
                "");
#define FOUR(text) text text text text
    EXPECT_TEXT(beside(FOUR(FOUR("{job=\"a\"} or ")) "{job=\"b\"}"), "");
    EXPECT_TEXT(beside("limitk(1, {__name__=~\".*:m:.*\", job!=\"}\"})"), "");
}

TEST(a_selector_that_cannot_match_is_left_alone) {
    const char *const others[] = {"{__name__=~\"node_.*\"}", "{__name__!~\".*:.*\", job=\"a\"}",
                                  "absent({pod=\"a\"})"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        EXPECT_TEXT(beside(others[i]), "N1 = " RATE "\nA = N1 > 1\nB = N1 > 2\n");
}

TEST(strings_and_comments_hide_no_selector_of_an_unreadable_rule) {
    EXPECT_TEXT(beside("limitk(1, label_join(m, \"a\", \"{\", \"b\") or {job=\"a\"})"), "");
    EXPECT_TEXT(beside("limitk(1, { # 5\" disks }\n\n job=\"a\"})"), "");
    EXPECT_TEXT(beside("limitk(1, m or{job=\"a\"})"), "");
    EXPECT_CONTAINS(beside("limitk(1, m) # or {job=\"a\"}"), "N1");
}

TEST(selectors_of_one_kind_are_told_apart_by_a_groups_labels) {
    EXPECT_CONTAINS(changes_to(GROUP("a", "labels: {team: y}, ", TWO_ALERTS(RATE)) GROUP(
                        "b", "", ALERT("Any", "{team=\"x\"} or {team=\"y\"} or {team=\"z\"}"))),
                    "Any = {team=\"x\"} or {__name__!~\"N1\", team=\"y\"} or {team=\"z\"}\n");
}

TEST(no_query_in_a_template_comes_to_match_a_new_series) {
    const char *rules = TEMPLATED("T", "%s", "up") TWO_ALERTS(RATE);
    const char *const seeing[] = {"{{ query \"count({job=\\\"a\\\"})\" }}",
                                  "{{ printf `{job=\"%s\"}` $labels.job | query }}",
                                  "{{ $text := printf `{job=%q}` $labels.job }}{{query $text}}",
                                  "{{ printf `{%s=\"a\"}` $labels.label | query }}",
                                  "{{ printf `{job=\"a\", %s}` $labels.matcher | query }}",
                                  "{{ query (print `{job=\"` $labels.job `\"}`) }}"};
    for (size_t i = 0; i < COUNT_OF(seeing); i++)
        EXPECT_TEXT(changes_in(test_format(rules, seeing[i])), "");
    const char *const blind[] = {"{{ query `up{job=\"a\"}` }}",
                                 "{{ query `{pod=\"a\"}` }}",
                                 "{{ printf `%s{job=\"a\"}` $labels.metric | query }}",
                                 "{{ printf `up{%s}` $labels.matcher | query }}",
                                 "Run the query {{ urlquery `{job=\"a\"}` }}",
                                 "{{ $labels.query }} {{ `{job=\"a\"}` }}"};
    for (size_t i = 0; i < COUNT_OF(blind); i++)
        EXPECT_CONTAINS(changes_in(test_format(rules, blind[i])), "A = N1 > 1");
}

static const char *new_name(const char *groups, uint32_t group) {
    Example *example = example_of(test_format("groups:\n%s", groups), (Terms){0});
    const ChangeList *added = &example->export.edits[group].new_rules;
    const char *name = test_format("%s", added->count ? VECTOR_LAST(added)->name : "none");
    example_free(example);
    return name;
}

TEST(names_tell_what_is_recorded_and_stay_the_same) {
#define SHARING GROUP("g", "", TWO_ALERTS("sum by (job, code) (rate(hits_total[1h]))"))
    const char *name = new_name(SHARING, 0);
    EXPECT_TEXT(test_format("%.*s", (int)strlen(name) - 8, name), "code_job:hits:sum_rate1h_");
    EXPECT_TEXT(new_name(GROUP("first", "", TWO_ALERTS(RATE)) SHARING, 1), name);
    EXPECT_TEXT(new_name(GROUP("g", "",
                               TWO_ALERTS(RATE) ALERT("C", "up == 0")
                                   TWO_ALERTS("sum(rate(hits_total[60m])) by (code, job)")),
                         0),
                name);

    const char *others[] = {
        new_name(SHARING SHARING, 1),
        new_name(test_format(SHARING GROUP("h", "", ALERT("A", "%s")), name), 0),
        new_name(test_format(SHARING GROUP("h", "", RECORD("%s", "m")), name), 0)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        EXPECT_CONTAINS(others[i], "code_job:hits:sum_rate1h_");
        EXPECT_LACKS(others[i], name);
    }
}

/* ---- Across groups ---- */

#define READER(settings) GROUP("b", settings, ALERT("B", RATE " > 2"))
#define RECORDER(settings) GROUP("a", settings, RECORD("j:m:r", RATE))

TEST(other_groups_are_read_within_the_stated_staleness) {
    EXPECT_TEXT(changes_within(60, READER("") RECORDER("")), "B = j:m:r > 2\n");
    EXPECT_TEXT(changes_within(59, READER("") RECORDER("")), "");
    EXPECT_TEXT(
        changes_within(30, READER("") GROUP("a", "interval: 30s, ", ALERT("A", RATE " > 1"))),
        "B = N1 > 2\nN1 = " RATE "\nA = N1 > 1\n");
}

TEST(a_slow_or_delayed_group_serves_no_other) {
    EXPECT_TEXT(changes_within(3600, READER("interval: 5m, ") RECORDER("interval: 5m, ")), "");
    EXPECT_TEXT(changes_within(3600, READER("") RECORDER("query_offset: 1m, ")), "");
}

TEST(staleness_does_not_add_up) {
    EXPECT_TEXT(changes_within(60, GROUP("a", "", RECORD("x:m:r", RATE))
                                       GROUP("b", "", RECORD("y:m:r", RATE))),
                "y:m:r = x:m:r\n");
    EXPECT_TEXT(changes_within(60,
                               RECORDER("") GROUP("b", "", RECORD("y:m:r", "sum(rate(j:m:r[1h]))"))
                                   GROUP("c", "", ALERT("C", "sum(rate(j:m:r[1h])) > 1"))),
                "");
#define BOTH "(" RATE " + sum by (job) (rate(n[5m])))"
    const char *chain = RECORDER("") GROUP("b", "", ALERT("B", BOTH " > 1"))
        GROUP("c", "", ALERT("C", BOTH " > 2"));
    EXPECT_CONTAINS(changes_within(60, chain), "C = j:m:r + N1 > 2");
    EXPECT_CONTAINS(changes_within(120, chain), "C = N1 > 2");
}
