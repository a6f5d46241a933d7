#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

checkout=$root/corpus/checkout-service.json

test_the_plan_that_is_explained_is_the_one_that_plan_gives() {
    sketchplan plan "$checkout" --format json --out plan.json
    expect 0 sketchplan explain "$checkout" --format json --out explained.json
    equal "$(cat stdout)" ""
    equal "$(jq -c '[.queries[].nodes[].id] | unique' explained.json)" \
        "$(jq -c '[.nodes[].id] | unique' plan.json)"
    holds explained.json '([.queries[].cost_share_per_second] | add) / .cost_per_second - 1 | fabs < 1e-9'
    holds explained.json '[.queries[].cost_share_per_second] | . == (sort | reverse)'
    holds explained.json 'all(.queries[]; .alternatives[0].cost_difference_per_second > 0)'
}

test_the_documented_example_is_real() {
    expect 0 sketchplan explain "$checkout" --query tail-ratio --rules original
    contains stdout "Kll bounds rank error, and a division needs relative error"
    equal "$(cat stdout)" "$(sed -n '/^checkout-service: /,/^```/p' "$root/docs/explain.md" | sed '$d')"
}

test_planning_options_apply() {
    expect 0 sketchplan explain "$checkout" --query traffic --disable chains --disable whole-windows --stats stats.json
    contains stdout "(--disable chains)"
    holds stats.json 'has("version")'
}

test_a_plan_of_the_original_rules_says_so_and_keeps_the_reasons_of_all_rules() {
    jq -n 'def entry(query; ms; more): {query: query} + more +
            {demand: {fixed_interval_at: {interval: ms, evaluation_phase: 0}}};
        def within(error): {max_error: error, failure_probability: 0.01};
        "distinct_over_time(x[5m])" as $d | {query_workload: {language: "promql", repeating_queries: [
            entry("(\($d) and \($d)) / (\($d) or l2_over_time(x[10m]))"; 10000;
                {requirements: {accuracy: (within(0.3) + {accuracy_scope: "whole_result"})}}),
            entry("x offset -1m / entropy_over_time(x[5m])"; 10000; {requirements: {accuracy: within(0.02)},
                range_evaluation: {step_ms: 60000, span_ms: 1800000}}),
            entry("(vector(1) + l2_over_time(x[10m])) / avg_over_time(l2_over_time(x[1h])[30m:2m])"; 300000; {}),
            {query: "rate(y[5m])", demand: {fixed_interval: 60000}, requirements: {max_latency_ms: 0}}]},
        data_workload: {arrival: {ingesting: {rows_per_second: 1000, max_out_of_order_ms: 1000}},
            sources: {x: {series_count: 10, rows_held: 200}}}}' >w.json
    # With a time limit, the original rules are not tried.
    expect 1 sketchplan explain w.json --cost-model unit --time-limit 600
    lacks stderr "--rules original"
    fastest=$(grep -o "its fastest plan takes .*" stderr)
    expect 1 sketchplan explain w.json --cost-model unit
    contains stderr "stopped above the plan of --rules original"
    contains stderr "$fastest"
    expect 1 sketchplan explain w.json --cost-model unit --rules original
    lacks stderr "--rules original"
    lacks stderr "$fastest"
}

test_only_takes_one_workload_of_a_corpus() {
    corpus 3 >corpus.jsonl
    expect 0 sketchplan explain corpus.jsonl --only w2 --query q1
    contains stdout "q1: quantile_over_time(0.9, latency[4m])"
    refused 'has no workload "w9"' explain corpus.jsonl --only w9
}

test_memo_has_each_step_and_the_choice() {
    expect 0 sketchplan explain "$checkout" --memo --format json
    holds stdout '[.steps[].stage] == ["stage0", "stage1_pass1", "stage1_pass2", "stage2"]'
    holds stdout '[.selected_choice[].id] - [.steps[3].groups[].candidates[].id] == []'
    holds stdout 'any(.selected_choice[]; .rule == "rollup")'
    equal "$(jq -c '.steps[3]' stdout)" \
        "$(sketchplan plan "$checkout" --run-until stage2 --format json | jq -c .)"
}

test_enumerate_says_whether_it_is_complete() {
    workload 'sum_over_time(latency[1h])' >sum.json
    expect 0 sketchplan explain sum.json --rules original --enumerate 100 --format json
    holds stdout '.complete and .count == 4 and .dags[0].selected and .beating_plan == 0'
    expect 0 sketchplan explain "$checkout" --enumerate 20 --format json
    holds stdout '(.complete | not) and ([.dags[].id] | unique | length) == 20'
}

test_a_query_without_a_plan_comes_first_and_makes_the_status_1() {
    workload 'sum(latency)' 'sum(latency' >broken.json
    expect 1 sketchplan explain broken.json --format json
    holds stdout '[.queries[].status] == ["unreadable", "planned"]'
    workload 'sum(' >hopeless.json
    expect 1 sketchplan explain hopeless.json
    contains stdout "unreadable: hopeless.json:1"
    expect 1 sketchplan explain hopeless.json --enumerate 5
    expect 1 sketchplan explain hopeless.json --memo
}

test_a_users_text_stays_text() {
    workload 'sum(latency{job="\x1b[31m%s%n"})' 'sum(latency{job="\x1b[31m%s%n"}) * 2' |
        jq '.query_workload.repeating_queries[0].id = "a\u001b[2J%n\nb"' >odd.json
    for view in --verbose --memo --enumerate=50; do
        expect 0 sketchplan explain odd.json "$view"
        contains stdout 'a?[2J%n b'
        lacks stdout $'\e'
    done
    expect 0 sketchplan explain odd.json --format json
    holds stdout 'any(.queries[]; .id == "a\u001b[2J%n\nb")'
}

test_bad_usage_is_refused() {
    refused "needs a workload file" explain
    refused 'did you mean "traffic"?' explain "$checkout" --query trafic
    refused "only one of --query, --memo and --enumerate" explain "$checkout" --memo --query errors
    refused "a whole number from 1" explain "$checkout" --enumerate 0
    refused "--format takes text|json" explain "$checkout" --format dot
    refused "--memo shows each stage" explain "$checkout" --run-until stage2
    refused "takes one corpus" explain "$checkout" "$checkout" --only w0
    cp "$checkout" input.json
    expect 2 sketchplan explain input.json --out input.json
    cmp input.json "$checkout"
}

run_tests
