#include "tests/dashboard/example.h"

#define NO_VALUE(name)                                                                             \
    "unreadable: the variable $" name                                                              \
    " has no value in the dashboard; give it one with --var " name "=VALUE"

TEST(a_variable_in_a_matcher_is_any_value_whatever_is_saved) {
    EXPECT_TEXT(PROMQL("sum by (code) (rate(api_total{cluster=\"$cluster\"}[5m]))",
                       SAVED("cluster", "'eu'")),
                "sum by (code) (rate(api_total{cluster=\"${cluster}\"}[5m])) [any]");
    EXPECT_TEXT(PROMQL("up{a=~\"${v}.*\", b!='${v:regex}', c=`[[v]]`, d !~ \"[[v:pipe]]:$port\"}",
                       UNSAVED("v")),
                "up{a=~\"${v}.*\", b!='${v}', c=`${v}`, d !~ \"${v}:${port}\"} [any]");
}

TEST(what_differs_from_a_variables_value_gets_another_name) {
    EXPECT_TEXT(PROMQL("up{a=\"${v:text}\", b=\"${__user.login}\"}", UNSAVED("v")),
                "up{a=\"${v__text}\", b=\"${__user__login}\"} [any]");
}

TEST(outside_a_string_the_dashboards_own_values_are_used) {
    const char *query = "topk($n, sum by ($dim) (rate(orders_total{$extra}[$win]))) > $limit";
    const char *variables = DECLARED("custom", "n", "5,10") "," SAVED("dim", "'shop'") "," DECLARED(
        "textbox", "extra", "") "," DECLARED("interval", "win", "10m,1h");
    EXPECT_TEXT(PROMQL(query, test_format("%s," DECLARED("constant", "limit", "100"), variables)),
                "topk(5, sum by (shop) (rate(orders_total{}[10m]))) > 100");
    EXPECT_TEXT(PROMQL(query, test_format("%s," UNSAVED("limit"), variables)), NO_VALUE("limit"));
    EXPECT_TEXT(PROMQL(query, variables), NO_VALUE("limit"));
    EXPECT_TEXT(expanded("prometheus", query, variables, "limit=7"),
                "topk(5, sum by (shop) (rate(orders_total{}[10m]))) > 7");
}

TEST(a_value_is_the_saved_one_then_the_selected_one_then_the_first) {
#define CUSTOM(rest) PROMQL("$v", "{'name': 'v', 'type': 'custom', " rest "}")
    EXPECT_TEXT(CUSTOM("'query': 'a,b', 'current': {'value': 'b'}"), "b");
    EXPECT_TEXT(CUSTOM("'options': [{'value': 'a'}, {'value': 'b', 'selected': true}]"), "b");
    EXPECT_TEXT(CUSTOM("'query': 'a,b', 'current': {'value': ''}"), "a");
    EXPECT_TEXT(CUSTOM("'query': 'Both : a\\\\,b, c'"), "a,b");
    EXPECT_TEXT(CUSTOM("'current': {'value': 0.99}"), "0.99");
    EXPECT_TEXT(CUSTOM("'query': 'a,b', 'current': {'value': ['$__all']}"), "a,b");
    EXPECT_TEXT(CUSTOM("'query': 'a,b', 'allValue': 'c', 'current': {'value': '$__all'}"), "c");
    EXPECT_TEXT(PROMQL("$v", SAVED("v", "''")), NO_VALUE("v"));
}

TEST(constants_and_given_values_fill_matchers) {
    EXPECT_TEXT(PROMQL("up{job=\"$job\"}", DECLARED("constant", "job", "api")), "up{job=\"api\"}");
    EXPECT_TEXT(expanded("prometheus", "up{job=~\"$job\"}", SAVED("job", "'db'"), "job=a\\.\"b.*"),
                "up{job=~\"a\\\\.\\\"b.*\"}");
    Example two = {.files = {one_panel("prometheus", "up{job=~\"$job\"}", "")},
                   .given = {"job=a.b", "job=c"}};
    EXPECT_TEXT(example_describe(SHOW_TEXT, two), "up{job=~\"(a\\\\.b|c)\"}");
}

TEST(an_exported_constant_comes_from_the_inputs) {
    EXPECT_TEXT(DESCRIBE(SHOW_TEXT,
                         "{'__inputs': [{'name': 'VAR_P', 'type': 'constant', 'value': 'node'}],"
                         " 'templating': {'list': [" DECLARED(
                             "constant", "p",
                             "${VAR_P}") "]},"
                                         " 'panels': [{'targets': [{'expr': '${p}_load1'}]}]}"),
                "node_load1");
}

TEST(formats_join_several_values) {
    EXPECT_TEXT(PROMQL("${v:csv} ${v:pipe} ${v:json} ${v:doublequote} ${v:glob} ${v:regex}",
                       SEVERAL("v", "'a', 'b.c'")),
                "a,b.c a|b.c [\"a\",\"b.c\"] \"a\",\"b.c\" {a,b.c} (a|b\\.c)");
}

TEST(a_value_may_hold_other_variables) {
    EXPECT_TEXT(PROMQL("rate(hits{$filter}[$window])",
                       DECLARED("constant", "filter", "job=\\'$job\\'") "," SAVED(
                           "job", "'api'") "," DECLARED("custom", "window", "$__rate_interval")),
                "rate(hits{job=\"${job}\"}[1m]) [any]");
}

TEST(groups_of_label_replace_and_comments_are_not_variables) {
    const char *queries[] = {
        "label_replace(up, \"a\", \"$1 ${1}xx $host\", \"b\", \"(?P<host>.*)$\")",
        "up{a=~\"^x$|[[:alpha:]]\"} # don't $mind"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) EXPECT_TEXT(PROMQL(queries[i], ""), queries[i]);
}

TEST(a_functions_string_takes_the_saved_value_if_there_is_one) {
    EXPECT_TEXT(PROMQL("label_replace(up, \"$to\", \"$site\", \"\", \"\")",
                       SAVED("to", "'dc'") "," UNSAVED("site")),
                "label_replace(up, \"dc\", \"${site}\", \"\", \"\") [any]");
}

TEST(built_in_variables_follow_the_time_range) {
    EXPECT_TEXT(PROMQL("$__interval ${__interval_ms} $__rate_interval $__rate_interval_ms $__range "
                       "${__range_s}s $__range_ms $__auto",
                       ""),
                "15s 15000 1m 60000 1h 3600s 3600000 15s");
    EXPECT_TEXT(expanded("prometheus", "rate(a[$__rate_interval])", "", "__rate_interval=5m"),
                "rate(a[5m])");
}

TEST(an_automatic_interval_divides_the_time_range) {
#define AUTOMATIC(rest) PROMQL("a[[[i]]]", "{'name': 'i', 'type': 'interval', " rest "}")
    EXPECT_TEXT(AUTOMATIC("'current': {'value': '$__auto_interval_i'}"), "a[2m]");
    EXPECT_TEXT(AUTOMATIC("'current': {'value': '$__auto'}, 'auto_count': 4"), "a[15m]");
    EXPECT_TEXT(AUTOMATIC("'query': 'auto,1h', 'auto_min': '5m'"), "a[5m]");
}

TEST(the_ends_of_the_range_are_those_of_the_request) {
    EXPECT_TEXT(PROMQL("a @ ${__to:date:seconds} - a @ ${__from:date:seconds}", ""),
                "a @ end() - a @ start()");
    EXPECT_TEXT(DESCRIBE(SHOW_TEXT, "{'panels': [{'targets': [{'instant': true,"
                                    " 'expr': 'a > $__from < $__to'}]}]}"),
                "a > ((time() - 21600) * 1000) < ((time()) * 1000)");
    Workload workload =
        example_read((Example){.files = {one_panel("prometheus", "a > $__from", "")}});
    example_lower(&workload);
    EXPECT(workload.queries.items[0].status == QUERY_PLANNED);
    workload_free(&workload);
}

TEST(a_fault_in_expanded_text_is_placed_at_the_panels_query) {
    Workload workload = example_read((Example){
        .files = {one_panel("prometheus", "$v +\n\n)", DECLARED("constant", "v", "a\\n\\n"))}});
    example_lower(&workload);
    EXPECT_CONTAINS(workload.queries.items[0].reason, "d.json:3:24: dashboard/p/A: ");
    workload_free(&workload);
}

TEST(variables_that_refer_to_each_other_are_refused) {
    EXPECT_TEXT(PROMQL("$a", DECLARED("constant", "a", "$b") "," DECLARED("constant", "b", "$a")),
                "unreadable: $b refers to itself, or lies more than 32 variables deep");
}

/* $v0 stands for 2^count copies of `last`. */
static const char *doubling_variables(int count, const char *last) {
    const char *list = test_format(DECLARED("textbox", "v%d", "%s"), count, last);
    for (int i = 0; i < count; i++)
        list = test_format("%s," DECLARED("constant", "v%d", "$v%d$v%d"), list, i, i + 1, i + 1);
    return list;
}

TEST(expansion_is_bounded) {
    const char *too_long =
        "unreadable: with its variables expanded, the query is longer than 1048576 bytes";
    EXPECT_TEXT(PROMQL("$v0", doubling_variables(30, "x")), too_long);
    EXPECT_TEXT(PROMQL("$v0", doubling_variables(30, "")), too_long);

    const char *targets = "{'expr': '$v0'}";
    for (int i = 0; i < 7; i++) targets = test_format("%s, %s", targets, targets);
    EXPECT_TEXT(
        DESCRIBE(SHOW_TEXT,
                 test_format("{'templating': {'list': [%s]}, 'panels': [{'targets': [%s]}]}",
                             doubling_variables(30, ""), targets)),
        "d.json:1:1: with its variables and repeats expanded, the dashboard is larger than "
        "32 MiB");
}
