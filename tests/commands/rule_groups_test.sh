#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

rates='[.nodes[] | select(.function == "rate")] | length'
chains='[.nodes[] | select(.operator == "SummaryTumblingWindowChain")]'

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

test_aligning_allows_chains_and_the_page_says_what_that_saves() {
    group one 'interval: 10m' 'a=max(max_over_time(load[1d]))' >rules.yml
    plan_of rules.yml
    holds stdout "$chains == []"
    plan_of rules.yml --aligned
    holds stdout "$chains != [] and .cost_per_second < .baseline_cost_per_second / 2"
    expect 0 sketchplan plan rules.yml --aligned
    lacks stdout Aligned
    cost=$(awk '$1 == "Cost" { print $2 }' stdout)
    expect 0 sketchplan plan rules.yml
    contains stdout "Aligned   $cost a month"
    contains stdout "which would save \$"
}

test_a_query_offset_lengthens_retention() {
    group one 'interval: 10m, query_offset: 20m' 'a=max(max_over_time(load[1d]))' >rules.yml
    plan_of rules.yml
    holds stdout '[.nodes[].raw_retention_ms // empty] == [(24 * 60 + 20) * 60000]'
    plan_of rules.yml --aligned
    holds stdout "$chains | map(.retention_ms) == [(24 * 60 + 20) * 60000]"
}

test_a_logged_rule_that_a_file_has_counts_once() {
    group one '' 'a=sum by (job) (rate(hits[5m]))' >rules.yml
    for minute in 1 2 3; do
        jq -nc --arg time "2024-01-01T00:0$minute:07.000Z" '{
            params: {query: "sum(rate(hits[5m])) by (job)", start: $time, end: $time, step: 0},
            ruleGroup: {file: "/etc/rules.yml", name: "one"}}'
    done >query.log
    plan_of rules.yml
    cost=$(jq .cost_per_second stdout)
    plan_of query.log
    holds stdout ".cost_per_second == $cost"
    plan_of query.log rules.yml
    holds stdout ".cost_per_second == $cost and ([.queries[].status] | sort) == [\"planned\", \"skipped\"]"
}

run_tests
