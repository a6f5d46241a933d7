#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

codes='sum by (code) (rate(api_total[5m]))'
five_codes='api_total: {series_count: 10000, distinct_values_per_label: {code: 5, cluster: 3}}'
kept='[.nodes[] | select(.lifetime == "across_evaluations" and .timing == "query_time")]'
reads_the_rule='(.nodes | INDEX(.id)) as $node | .queries[0].node as $rule |
    def reads: .id == $rule or any($node[.inputs[]]; reads); $node[.queries[-1].node] | reads'

# panel EXPRESSION: a graph of six hours, with steps of one minute.
panel() {
    jq -n --arg text "$1" '{title: "board", refresh: "1m", time: {from: "now-6h"},
        panels: [{interval: "1m", targets: [{expr: $text}]}]}' >board.json
}

# is_read ARGUMENT...: the last query reads the first, and both give their own answers.
is_read() {
    plan_of "$@"
    holds stdout "$reads_the_rule"
    holds stdout "$kept"' | map(.refresh_ms) == [60000]'
    expect 0 sketchplan verify "$@"
}

is_not_read() {
    plan_of "$@"
    holds stdout "$kept == []"
    holds stdout "$reads_the_rule | not"
}

test_a_panel_reads_a_rule_that_runs_at_its_steps() {
    group one '' "codes=$codes" >rules.yml
    panel "$codes > 0"
    is_read rules.yml board.json --aligned
    is_not_read rules.yml board.json --aligned --disable recorded-results
    is_not_read rules.yml board.json --aligned --rules original
    is_not_read rules.yml board.json
}

test_a_coarser_panel_rolls_the_rule_up() {
    group one '' "codes=$codes" >rules.yml
    panel 'sum(rate(api_total{code="500"}[5m]))'
    facts "$five_codes" >facts.json
    is_read rules.yml board.json --aligned --facts facts.json
}

test_the_rule_is_never_offered_to_a_panel_that_tests_a_label_which_it_drops() {
    group one '' "codes=$codes" >rules.yml
    panel 'sum by (code) (rate(api_total{cluster="$cluster"}[5m]))'
    facts "$five_codes" >facts.json
    is_not_read rules.yml board.json --aligned --facts facts.json
    is_not_read rules.yml board.json --aligned --facts facts.json --var cluster=a
    expect 0 sketchplan verify rules.yml board.json --aligned --facts facts.json
}

test_a_slower_group_reads_a_faster_one_whose_times_include_its_own() {
    group one '' "codes=$codes" >rules.yml
    group two 'interval: 5m' "doubled=2 * $codes" >slower.yml
    is_read rules.yml slower.yml --aligned
    group two 'interval: 90s' "doubled=2 * $codes" >between.yml
    is_not_read rules.yml between.yml --aligned
}

test_a_subquery_reads_the_rule_at_its_steps() {
    group one '' "codes=$codes" >rules.yml
    group two 'interval: 7m' "peak=max_over_time(${codes}[1h:2m])" >peak.yml
    is_read rules.yml peak.yml --aligned
}

test_a_series_that_is_not_just_the_result_is_not_read() {
    panel "$codes"
    local settings
    for settings in 'labels: {code: all}' 'limit: 10' 'query_offset: 1m' 'eval_offset: 10s'; do
        group one "$settings" "codes=$codes" >rules.yml
        is_not_read rules.yml board.json --aligned
    done
    group one '' "codes=$codes" | sed 's/{record/{labels: {code: all}, record/' >rules.yml
    is_not_read rules.yml board.json --aligned
    group one '' "codes=$codes" 'codes=sum by (code) (other)' >rules.yml
    is_not_read rules.yml board.json --aligned
    group one '' "codes=$codes" | sed 's/{record/{alert/' >rules.yml
    is_not_read rules.yml board.json --aligned
}

test_a_result_that_has_a_metric_name_is_not_read() {
    local text
    for text in 'topk(3, load)' 'sum by (__name__) (load)' 'last_over_time(load[5m]) > 1'; do
        group one '' "named=$text" >rules.yml
        panel "$text"
        is_not_read rules.yml board.json --aligned
    done
    group one '' 'nameless=topk(3, 2 * load)' >rules.yml
    panel 'topk(3, 2 * load)'
    is_read rules.yml board.json --aligned
}

test_a_function_that_drops_the_name_may_be_read() {
    local text
    for text in 'histogram_quantile(0.9, sum by (__name__, le) (wait_bucket))' 'abs(topk(3, load))'; do
        group one '' "nameless=$text" >rules.yml
        panel "$text"
        is_read rules.yml board.json --aligned
    done
}

test_a_ratio_of_two_metrics_is_read_unless_the_workload_is_planned_in_parts() {
    local ratio='sum(rate(errors_total[5m])) / sum(rate(api_total[5m]))'
    group one '' "ratio=$ratio" >rules.yml
    panel "$ratio"
    is_read rules.yml board.json --aligned
    group many '' r{1..2000}=up >many.yml
    is_not_read rules.yml many.yml board.json --aligned
    is_not_read rules.yml many.yml board.json --aligned --disable partition
}

test_of_two_rules_with_one_result_the_more_frequent_is_read() {
    { group one 'interval: 5m' "slow=$codes" && group two '' "fast=$codes"; } >rules.yml
    panel "$codes"
    plan_of rules.yml board.json --aligned
    holds stdout '.queries[1].node == .queries[2].node'
}

test_a_stored_series_has_no_order() {
    group one '' "codes=sort_desc($codes)" >rules.yml
    panel "sort_desc($codes)"
    plan_of rules.yml board.json --aligned
    holds stdout "$kept"' | map(.function) == ["sum"]'
}

test_a_rule_that_may_miss_the_newest_samples_of_another_is_not_read() {
    local total='sum(codes) * 2' text
    panel "$total"
    group one '' "codes=$codes" "total=$total" >rules.yml
    plan_of rules.yml board.json --aligned
    holds stdout '.queries[1].node == .queries[2].node'

    group one '' "total=$total" "codes=$codes" >rules.yml
    is_not_read rules.yml board.json --aligned
    { group one '' "codes=$codes" && group two '' "total=$total"; } >rules.yml
    is_not_read rules.yml board.json --aligned
    # Two manifests in a file may each have a group of one name.
    { group one '' "codes=$codes" && echo --- && group one '' "total=$total"; } >rules.yml
    is_not_read rules.yml board.json --aligned
    group many '' r{1..2000}=up >many.yml
    is_not_read rules.yml many.yml board.json --aligned
    for text in 'sum(total) + 1' 'count(ALERTS)' 'count({job="api"})'; do
        group one '' "total=$text" >rules.yml
        panel "$text"
        is_not_read rules.yml board.json --aligned
    done
}

test_without_a_rule_steps_are_computed_once_only_where_results_can_be_kept() {
    panel "$codes"
    facts "$five_codes" >facts.json
    plan_of board.json --facts facts.json
    holds stdout "$kept == []"
    local each_time
    each_time=$(jq .cost_per_second stdout)
    echo '{"query_time_results_retained": true}' >keeping.json
    plan_of board.json --facts facts.json --deployment-capabilities keeping.json
    holds stdout "$kept"' | length == 1 and .[0].refresh_ms == 60000 and .[0].retention_ms > 6 * 3600000'
    holds stdout ".cost_per_second < $each_time / 20"
    expect 0 sketchplan verify board.json --facts facts.json --deployment-capabilities keeping.json
}

run_tests
