#!/usr/bin/env bash
# `calibrate`, and the cost inputs that it writes.
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

# costs JQ-OBJECT: prints cost inputs under which a plan's cost is its nanoseconds a second.
costs() {
    jq -n "{cost_model: {usage_over_time: {cost_per_cpu_op: 1, cost_per_scanned_byte: 0,
        cost_per_memory_byte_second: 0, cost_per_disk_byte_second: 0}}} * $1"
}

# one_query QUERY RAW-DATA-RETAINED: 120 series, sampled every 10 s.
one_query() {
    workload "$1" | jq --argjson raw "$2" '.deployment_capabilities = {raw_data_retained: $raw} |
        .data_workload.default_source += {series_count: 120, sample_interval: "10s",
            column_signs: {value: "non_negative"}} |
        del(.data_workload.sources)'
}

cost_of() { jq "[.nodes[] | select(.operator == \"$1\") | .cost_per_second] | add" stdout; }

test_a_timing_replaces_the_preset_for_its_operator_alone() {
    one_query 'stdvar(m) + max(m)' true >w.json
    costs '{}' >preset.json
    costs '{operator_timings: {"promql Aggregate": {per_run: 600},
        "promql Aggregate max": {per_row_read: 5, per_row_made: 60}}}' >timed.json
    plan_of w.json --cost-inputs preset.json --disable exact-states
    local scan
    scan=$(cost_of Scan)
    plan_of w.json --cost-inputs timed.json --disable exact-states
    equal "$(cost_of Aggregate)" $(((600 + 120 * 5 + 60) / 60))
    equal "$(cost_of Scan)" "$scan"
}

test_a_state_grows_until_it_is_full() {
    one_query 'quantile_over_time(0.5, m[10m])' false >w.json
    local scale
    for scale in 100:1600 0:1000; do
        costs "{cost_model: {usage_over_time: {cost_per_cpu_op: 0, cost_per_memory_byte_second: 1}},
            state_sizes: {Kll: {least_bytes: 1e9},
                DDSketch: {least_bytes: 1000, bytes_per_place: 100, scale: ${scale%:*}}}}" >c.json
        plan_of w.json --cost-inputs c.json --rules original
        equal "$(cost_of SummaryTumblingWindowChain)" $((11 * 120 * ${scale#*:}))
    done
}

test_bad_figures_are_refused_where_they_stand() {
    one_query 'sum(m)' true >w.json
    local json
    for json in '{"operator_timings": {"promql Agregate": {}}}|c.json:1:23: "promql Agregate" must be' \
        '{"operator_timings": {"sql SummaryMerge Theta": {}}}|"sql SummaryMerge Theta" must be' \
        '{"operator_timings": {"sql Scan": {"per_run": -1}}}|"per_run"' \
        '{"operator_timings": {"sql Scan": {"per_rum": 1}}}|per_rum' \
        '{"state_sizes": {"kll": {}}}|no family of states is called "kll"'; do
        echo "${json%|*}" >c.json
        refused "${json#*|}" plan w.json --cost-inputs c.json
    done
    refused 'takes only options' calibrate w.json
    refused 'missing/c.json' calibrate --out missing/c.json
}

test_calibration_covers_every_family_and_predicts_a_run() {
    expect 0 sketchplan calibrate --out c.json
    # No query reads a plain Count-Sketch, and only a SQL probe reads its grid.
    holds c.json '(.state_sizes | keys) - ["CountSketch", "HydraCountSketch"] -
        [.operator_timings | keys[] |
        select(contains("SummaryMerge ")) | split(" ")[2]] == []'
    holds c.json '.operator_timings | all(length > 0)'
    one_query 'quantile_over_time(0.5, m[10m]) / sum_over_time(m[10m])' false >w.json
    expect 0 sketchplan verify w.json --work --cost-inputs c.json --format json
    holds stdout '.work | .predicted.cpu_seconds_per_second > 0 and
        (.predicted.bytes / .measured.bytes | . > 0.5 and . < 2)'
    expect 0 sketchplan verify w.json --work --cost-inputs c.json
    contains stdout Predicted
    expect 0 sketchplan verify w.json --work
    lacks stdout Predicted
}

run_tests
