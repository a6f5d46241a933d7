#!/usr/bin/env bash
# A rule makes the plan of its plainest example cheaper, and that plan verifies. The rules for
# windows and for recorded results have scripts of their own.
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

# pays RULE CHANGE QUERY...: CHANGE is a jq filter for the workload.
pays() {
    workload "${@:3}" | jq "$2" >workload.json
    plan_of workload.json --disable "$1"
    local without
    without=$(jq .cost_per_second stdout)
    plan_of workload.json
    holds stdout ".cost_per_second < 0.999 * $without"
    expect 0 sketchplan verify workload.json
}

exact='.query_workload.repeating_queries[] |= (.requirements = {} | .demand = {fixed_interval: 60000})'
sketched='.deployment_capabilities.raw_data_retained = false |
    .data_workload.sources.latency.column_signs.value = "non_negative" |
    .query_workload.repeating_queries[].requirements.accuracy = {max_error: 0.04, accuracy_metric: "relative"}'

test_fused_totals() {
    pays fused-totals "$exact" 'sum by (job) (sum_over_time(latency[1d]))' \
        'sum(count_over_time(latency[1d]))' 'max by (job) (max_over_time(latency[1d]))'
}

test_wider_rollups_from_without() {
    pays wider-rollups "$exact" 'sum without (host) (rate(latency[5m]))' \
        'sum without (host, job) (rate(latency[5m]))'
}

test_wider_rollups_through_a_pattern() {
    pays wider-rollups "$exact" 'quantile by (job) (0.9, latency)' \
        'quantile by (job) (0.9, latency{job=~"a.*"})' 'quantile(0.9, latency{job="b"})'
}

test_common_groups() {
    pays common-groups "$exact" 'sum(rate(latency{job!="a"}[5m]))' 'sum(rate(latency{job!~"b|c"}[5m]))'
}

test_shared_selections() {
    pays shared-selections "$exact" 'rate(latency{job!="a"}[5m]) / rate(latency[5m])'
}

test_sized_sketches() {
    pays sized-sketches "$sketched" 'quantile_over_time(0.9, latency[1h])'
}

test_tight_bounds() {
    pays tight-bounds "$sketched" \
        'quantile_over_time(0.9, latency[1h]) / quantile_over_time(0.5, latency[1h])'
}

run_tests
