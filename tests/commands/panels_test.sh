#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

# dashboard SETTINGS EXPRESSION...: one panel for each, and the settings are inside a jq object.
dashboard() {
    jq -n --args "{title: \"board\", refresh: \"1m\", $1}"' +
        {panels: [$ARGS.positional[] | {targets: [{expr: .}]}]}' "${@:2}"
}

kept='[.nodes[] | select(.lifetime == "across_evaluations")]'
# Whether a node or anything below it has a variable.
varies='(.nodes | INDEX(.id)) as $node | def varies: (.expression | contains("${")) or any($node[.inputs[]]; varies);'

keeping_results() { echo '{"query_time_results_retained": true}' >capabilities.json; }

test_a_shared_rollup_keeps_the_label_of_a_variable() {
    group one '' 'codes=sum by (code) (rate(api_total[5m]))' >rules.yml
    dashboard '' 'sum by (code) (rate(api_total{cluster="$cluster"}[5m]))' >board.json
    facts 'api_total: {series_count: 100000, distinct_values_per_label: {code: 5, cluster: 3}}' >facts.json
    keeping_results
    plan_of rules.yml board.json --aligned --facts facts.json --deployment-capabilities capabilities.json
    holds stdout "$kept"' | map(.keys) == [["cluster", "code"]]'
    holds stdout "$varies"' [$node[.queries[].node] | varies] == [false, true]'
}

test_nothing_is_kept_over_a_variable() {
    dashboard 'time: {from: "now-7d"}' 'max(max_over_time(load{host=~"$host"}[1d]))' >board.json
    keeping_results
    plan_of board.json --deployment-capabilities capabilities.json
    holds stdout "$varies $kept"' | all(varies | not)'
    plan_of board.json --deployment-capabilities capabilities.json --var host=a
    holds stdout "$kept != []"
}

test_a_variable_implies_no_other_test() {
    dashboard '' 'sum by (a) (m{a!="b"})' 'sum by (a) (m{a="$x"})' >board.json
    facts 'm: {series_count: 100000, distinct_values_per_label: {a: 3}}' >facts.json
    excludes='(.nodes | INDEX(.id)) as $node |
        def excludes: (.expression | contains("a!=")) or any($node[.inputs[]]; excludes);
        $node[.queries[1].node] | excludes'
    plan_of board.json --facts facts.json --var x=c
    holds stdout "$excludes"
    plan_of board.json --facts facts.json
    holds stdout "$excludes | not"
}

test_a_panel_has_aligned_steps_and_is_on_screen_a_tenth_of_the_time() {
    dashboard 'time: {from: "now-6h"}' 'sum(load)' >board.json
    jq -n '{query_workload: {language: "promql", repeating_queries: [{query: "sum(load)",
        demand: {fixed_interval: "1m"}, range_evaluation: {step_ms: "20s", span_ms: "6h"}}]}}' >always.json
    aggregate='.nodes[] | select(.operator == "Aggregate").cost_per_second'
    plan_of always.json
    always=$(jq "$aggregate" stdout)
    holds stdout '.queries[0].grid_ms == null'
    plan_of board.json
    holds stdout ".queries[0].grid_ms == 20000 and (($aggregate) / $always - 0.1 | fabs) < 1e-6"
}

test_a_shifted_panel_needs_older_data() {
    dashboard 'time: {from: "now-1h"}' 'sum(load)' >board.json
    plan_of board.json
    retention=$(jq '.nodes[].raw_retention_ms // empty' stdout)
    jq '.panels[0].timeShift = "1d"' board.json >shifted.json
    plan_of shifted.json
    holds stdout "[.nodes[].raw_retention_ms // empty] == [$retention + 86400000]"
}

run_tests
