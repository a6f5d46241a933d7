#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

rates='[.nodes[] | select((.series_function // .function) == "rate")] | length'
chains='[.nodes[] | select(.operator == "SummaryTumblingWindowChain")]'

# log QUERY FIELDS: three runs, a minute apart. The fields are inside a jq object.
log() {
    jq -nc --arg query "$1" '"2024-01-01T00:0\(1, 2, 3):00.000Z" as $time |
        {params: {query: $query, start: $time, end: $time, step: 0}} + '"{$2}"
}

test_rules_share_results_only_if_they_share_moments() {
    group one '' 'a=sum(rate(hits[5m]))' 'b=max(rate(hits[5m]))' >together.yml
    plan_of together.yml
    holds stdout "($rates) == 1"
    # Groups of one name in two files are staggered like any others.
    group one '' 'a=sum(rate(hits[5m]))' >first.yml
    group one '' 'b=max(rate(hits[5m]))' >second.yml
    plan_of first.yml second.yml
    holds stdout "($rates) == 2 and [.queries[].grid_ms] == [null, null]"
    plan_of first.yml second.yml --aligned
    holds stdout "($rates) == 1 and [.queries[].grid_ms] == [60000, 60000]"
}

test_aligning_allows_tiling_chains_and_the_page_says_what_that_saves() {
    group one 'interval: 10m' 'a=max(max_over_time(load[1d]))' >rules.yml
    plan_of rules.yml --disable whole-windows
    holds stdout "$chains == []"
    plan_of rules.yml --disable whole-windows --aligned
    holds stdout "$chains != [] and .cost_per_second < .baseline_cost_per_second / 2"
    expect 0 sketchplan plan rules.yml --disable whole-windows --aligned
    lacks stdout Aligned
    cost=$(awk '$1 == "Cost" { print $2 }' stdout)
    expect 0 sketchplan plan rules.yml --disable whole-windows
    contains stdout "Aligned   $cost a month"
    contains stdout "which would save \$"
}

test_a_query_offset_lengthens_retention() {
    group one 'interval: 10m, query_offset: 20m' 'a=max(max_over_time(load[1d]))' >rules.yml
    plan_of rules.yml --disable whole-windows
    holds stdout '[.nodes[].raw_retention_ms // empty] == [(24 * 60 + 20) * 60000]'
    plan_of rules.yml --disable whole-windows --aligned
    holds stdout "$chains | map(.retention_ms) == [(24 * 60 + 20) * 60000]"
}

test_a_logged_rule_that_a_file_has_counts_once() {
    group one '' 'a=sum by (job) (rate(hits[5m]))' >rules.yml
    log 'sum(rate(hits[5m])) by (job)' 'ruleGroup: {file: "/etc/rules.yml", name: "one"}' >query.log
    plan_of rules.yml
    cost=$(jq .cost_per_second stdout)
    plan_of query.log
    holds stdout ".cost_per_second == $cost"
    plan_of query.log rules.yml
    holds stdout ".cost_per_second == $cost and ([.queries[].status] | sort) == [\"planned\", \"skipped\"]"
}

test_a_logged_rule_of_a_group_with_a_similar_name_is_another_rule() {
    group node-exporter '' 'a=sum(up)' >node.yml
    log 'sum(up)' 'ruleGroup: {file: "/etc/node.yml", name: "node"}' >query.log
    plan_of node.yml query.log
    holds stdout '[.queries[].status] == ["planned", "planned"]'
}

test_a_log_without_rules_implies_ingestion_too() {
    log 'max(max_over_time(load[1d]))' '' >query.log
    plan_of query.log
    holds stdout "$chains"' | map(.timing) | unique == ["ingestion_time"]'
}

test_a_log_may_be_in_utf16() {
    log 'sum(up)' '' | iconv -t UTF-16 >query.log
    plan_of query.log
    holds stdout '[.queries[].text] == ["sum(up)"]'
}

run_tests
