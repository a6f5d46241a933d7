#!/usr/bin/env bash
# shellcheck disable=SC2016 # jq's programs and PromQL's $1 are not the shell's
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

seeds=${SEEDS:-1}

# input ACCURACY QUERY...: a workload in the file input.json, which keeps no raw data.
input() {
    workload "${@:2}" | jq ".query_workload.repeating_queries[].requirements = $1 |
        .data_workload.sources.latency += {sample_interval: 100, column_signs: {value: \"non_negative\"}} |
        .deployment_capabilities = {raw_data_retained: false}" >input.json
}

# edit JQ: plans input.json, checks that it verifies, and leaves the edited plan in edited.json.
edit() {
    sketchplan plan input.json --format json "${@:2}" >plan.json
    expect 0 sketchplan verify input.json --plan plan.json
    jq "$1" plan.json >edited.json
    jq . plan.json | cmp -s - edited.json && fail "the edit changes nothing: $1"
    return 0
}

# caught MESSAGE: the edited plan fails on every seed.
caught() {
    local seed
    for seed in $(seq "$seeds"); do
        expect 1 sketchplan verify input.json --plan edited.json --seed "$seed" --format json
        holds stdout '.status == "failed"'
        contains stdout "$1"
    done
}

without_filters='(.nodes | map(select(.operator == "Filter") | {key: .id, value: .inputs[0]}) |
    from_entries) as $input | def below: ($input[.] // empty | below) // .;
    .nodes |= map(select(.operator != "Filter") | .inputs |= map(below)) | .queries[].node |= below'

test_the_report_sets_each_error_beside_its_promise() {
    expect 0 sketchplan verify "$root/corpus/checkout-service.json" --format json
    holds stdout '.status == "verified" and all(.queries[]; .status == "verified" and .values > 10)'
    holds stdout '.queries[0] | .metric == "relative" and .worst_error > .promised_error / 2 and
        .worst_error <= .promised_error and .failure_rate == 0'
    expect 0 sketchplan verify "$root/corpus/checkout-service.json"
    contains stdout "Worst error"
    contains stdout "Queries: 4 verified"
}

test_a_seed_fixes_the_report() {
    sketchplan verify "$root/corpus/checkout-service.json" --seed 5 >first
    sketchplan verify "$root/corpus/checkout-service.json" --seed 5 | cmp - first
    ! sketchplan verify "$root/corpus/checkout-service.json" --seed 6 | cmp -s - first || fail "same"
}

test_a_coarser_ddsketch_is_caught() {
    input '{accuracy: {max_error: 0.02, accuracy_metric: "relative"}}' 'quantile_over_time(0.9, latency[1h])'
    edit '(.nodes[].summary.alpha | numbers) *= 1.5'
    caught "beyond the promised error"
    edit '(.nodes[] | select(.window_ms).summary.alpha) = 0.1'
    caught "beyond the promised error"
    edit '.nodes[-1].summary.alpha = 0.1'
    caught "have different summaries"
}

test_a_coarser_kll_is_caught() {
    input '{accuracy: {max_error: 0.02, accuracy_metric: "rank", failure_probability: 0.01}}' \
        'quantile_over_time(0.5, latency[1h])'
    edit '(.nodes[].summary.k | numbers) = 26'
    caught "beyond the promised error"
}

test_a_coarser_distinct_count_is_caught() {
    input '{accuracy: {max_error: 0.1, failure_probability: 0.01, accuracy_scope: "per_value"}}' \
        'distinct_over_time(latency[1h])'
    edit '(.nodes[].summary.k | numbers) = 32 | (.nodes[].summary.precision | numbers) = 5'
    caught "beyond the promised error"
}

test_a_coarser_ranking_is_caught() {
    input '{accuracy: {max_error: 0.02, failure_probability: 0.01}}' 'topk(5, sum_over_time(latency[10m]))'
    jq '.deployment_capabilities = {supported_summaries: [{summary_type: "CmsWithHeap"}],
        excluded_candidates: [{operator: "Aggregate"}]}' input.json >ranking.json
    mv ranking.json input.json
    edit '(.nodes[].summary.width | numbers) = 8'
    caught "beyond the promised error"
}

test_a_sketch_one_size_too_small_is_caught() {
    local name
    for name in sensor-ranks distinct-visitors sql-tenant-counts; do
        cp "$root/corpus/$name.json" input.json
        edit '(.nodes[].summary | .k, .precision, .shared_columns | numbers) -= 1'
        caught "of its size guarantees only"
    done
}

test_a_misaligned_window_is_caught() {
    input '{}' 'max_over_time(latency[1h])'
    local width
    for width in 70000 120000 59999; do
        edit "(.nodes[].window_ms | numbers) = $width" --rules original
        caught "has no window edge"
    done
    edit '(.nodes[].window_ms | numbers) = 30000' --rules original
    expect 0 sketchplan verify input.json --plan edited.json
}

test_a_misaligned_window_is_caught_at_any_phase() {
    workload 'max_over_time(latency[6h])' | jq '.query_workload.repeating_queries[] |=
        {query, demand: {fixed_interval: 60000}}' >input.json
    edit '(.nodes[] | select(.operator == "SummaryTumblingWindowChain").window_ms) += 7000' \
        --disable running-totals --disable merged-windows
    caught "do not meet"
}

test_too_short_a_retention_is_caught() {
    input '{}' 'max_over_time(latency[1d])'
    edit '(.nodes[].retention_ms | numbers) -= 60000' --rules original
    caught "no longer keeps the window"
    cp "$root/corpus/daily-peak.json" input.json
    edit '(.nodes[].retention_ms | numbers) /= 2'
    caught "no longer keeps"
    workload 'min_over_time(latency[1m])' | jq 'del(.data_workload.arrival)' >input.json
    edit '(.nodes[].raw_retention_ms | numbers) -= 1000'
    caught "no longer has the raw row"
}

test_a_retention_that_is_short_at_only_one_phase_is_caught() {
    workload 'max_over_time(latency[30d])' | jq '.query_workload.repeating_queries[] |=
        {query, demand: {fixed_interval: 60000}}' >input.json
    edit '([.nodes[].window_ms | numbers] | min) as $least |
        (.nodes[] | select(.window_ms == $least).retention_ms | numbers) -= $least / 2' \
        --disable running-totals
    seeds=8 caught "no longer keeps the window"
}

test_a_mean_of_huge_values_does_not_overflow() {
    input '{}' 'avg_over_time(latency[1h])'
    jq -nr 'range(480) | "latency 1.5e308 \(1800000000 + 15 * .)"' >samples.txt
    plan_of input.json
    contains stdout '"Mean"'
    expect 0 sketchplan verify input.json --samples samples.txt
}

test_a_dropped_filter_is_caught() {
    local total
    for total in sum max min; do
        workload "$total by (job, env) (latency)" "$total by (job) (latency{env=\"a\"})" \
            "$total(latency{env!=\"b\"})" >input.json
        edit "$without_filters"
        caught "should"
        holds stdout '[.queries[].status] == ["verified", "failed", "failed"]'
    done
}

test_a_dropped_filter_that_seldom_rejects_is_caught() {
    workload 'sum(rate(latency{code="500"}[5m])) / sum(rate(latency[5m])) > 0.01' >input.json
    edit '.queries[0].node = .nodes[-1].inputs[0] | del(.nodes[-1])'
    seeds=12 caught "should"
}

test_other_edits_are_caught() {
    input '{}' 'sum_over_time(latency[10m] offset 5m)'
    edit '(.nodes[].offset_ms | numbers) += 60000 | (.nodes[].retention_ms | numbers) *= 2'
    caught "should"
    edit '(.nodes[].range_ms | numbers) -= 60000'
    caught "should"
    edit '(.nodes[] | select(.window_ms).lifetime) = "none"'
    caught "keeps nothing for a query"
    edit '.queries[0].guarantee = {metric: "relative", error: 0.5, failure_probability: 0}'
    caught "promises less"
    workload 'latency - 1 > 2' >input.json
    edit '(.nodes[].expression) |= sub("\\$1 - 1"; "1 - $1")'
    caught "result"
}

test_what_gives_nothing_is_not_exercised_and_is_no_failure() {
    workload 'sum(latency)' 'count(latency) < 0' >input.json
    idle=1 expect 0 sketchplan verify input.json --format json
    holds stdout '[.status, .queries[].status] == ["not_exercised", "verified", "not_exercised"]'
    idle=1 expect 0 sketchplan verify --corpus input.json
    contains stdout "q2 not exercised: the query gave no value at any moment"
    contains stdout "Queries: 1 verified, 1 not exercised"

    # An alert that fires only in the plan is wrong.
    idle=1 edit '.nodes[].expression |= sub("< 0"; "> 0")'
    expect 1 sketchplan verify input.json --plan edited.json --format json
    holds stdout '.queries[1].status == "failed"'

    echo 'another_metric 1 1800000000' >samples.txt
    expect 1 sketchplan verify input.json --samples samples.txt
    contains stdout "q1 not verified: no query gave a value on these samples"
}

test_what_cannot_be_run_is_not_verified() {
    workload 'sum(latency)' 'count(latency) < 0' 'rate(' >input.json
    expect 1 sketchplan verify input.json --format json
    holds stdout '[.status, .queries[].status] == ["not_verified", "verified", "not_exercised", "not_verified"]'
    workload 'sum(latency)' >input.json
    edit '.nodes[-1].operator = "Teleport"'
    expect 1 sketchplan verify input.json --plan edited.json
    contains stdout 'q1 not verified'
    contains stdout 'unknown operator "Teleport"'
    edit '.queries = []'
    expect 1 sketchplan verify input.json --plan edited.json
    contains stdout "the plan has no query with this id"
}

test_a_file_that_is_no_plan_is_refused() {
    workload 'max_over_time(latency[1h])' >input.json
    refused 'input.json:1:1: not a plan' verify input.json --plan input.json
    edit '.nodes |= reverse'
    refused 'no node before this has the id' verify input.json --plan edited.json
    edit '(.nodes[].window_ms | numbers) = 0'
    refused '"window_ms"' verify input.json --plan edited.json
    refused 'plan.json' verify input.json --plan plan.json --out plan.json
    refused '--only needs --corpus' verify input.json --only w
}

test_a_plan_of_the_first_release_runs() {
    local released=$root/tests/replay/released
    expect 0 sketchplan verify "$released/workload.json" --plan "$released/plan.json"
}

test_absent_gets_the_labels_that_its_plan_names() {
    workload 'absent(latency{job="a", host=~"h.*"})' >input.json
    edit '.nodes[].expression |= sub(" with labels.*"; " with labels {}")'
    caught "result"
}

# samples: prints two hours of samples. One series has a sample every 4 minutes, one misses two
# scrapes in each 20, and one restarts at 0 in each 30.
samples() {
    jq -nr 'range(480) as $i | (1800000000 + 15 * $i) as $t |
        (select($i % 16 == 0) | "hits_total{job=\"a\",host=\"rare\"} \($i) \($t)"),
        (select($i % 20 > 1) | "hits_total{job=\"a\",host=\"patchy\"} \($i * $i) \($t)"),
        "hits_total{job=\"b\",host=\"restarting\"} \($i % 30 * 7) \($t)"'
}

test_windows_give_the_answers_of_raw_data_in_the_hard_cases() {
    input '{}' 'count_over_time(hits_total[10m])' 'sum by (job) (rate(hits_total[5m]))' \
        'sum(increase(hits_total{job="a"}[1h])) / sum(increase(hits_total[1h]))' \
        'sum(increase(hits_total{job="a"}[5m])) / sum(increase(hits_total[5m]))' \
        'avg_over_time(hits_total[1h])' 'max_over_time(hits_total[20s])' \
        'histogram_quantile(0.9, sum without (host) (rate(rpc_bucket[10m])))'
    jq '.query_workload.repeating_queries |= (.[5].demand.fixed_interval_at.interval = 300000 |
        .[6].demand.fixed_interval_at.interval = 20000)' input.json >cases.json
    plan_of cases.json
    holds stdout 'all(.nodes[]; .raw_retention_ms == null)'
    expect 0 sketchplan verify cases.json
    samples >samples.txt
    idle=1 expect 0 sketchplan verify cases.json --samples samples.txt --format json
    holds stdout '[.queries[].status] == [range(6) | "verified"] + ["not_exercised"]'
}

test_a_rollup_keeps_the_label_of_a_panels_variable() {
    { echo groups: && group api "" 'api:rate=sum by (code) (rate(api_total[5m]))'; } >rules.yml
    jq -n '{refresh: "1m", panels: [{id: 1, type: "stat", targets: [{instant: true, expr:
        "sum by (code) (rate(api_total{cluster=\"$cluster\"}[5m]))"}]}]}' >dashboard.json
    expect 0 sketchplan verify rules.yml dashboard.json --aligned
    contains stdout "Queries: 2 verified"
}

test_bad_samples_are_refused_with_their_place() {
    workload 'sum(hits_total)' >input.json
    printf 'hits_total 1 1800000000\nhits_total{job="a"} 2\n' >samples.txt
    refused 'samples.txt:2:21: a value and a time must follow' verify input.json --samples samples.txt
    printf 'hits_total 1 1800000000\nhits_total 2 1800000000000\n' >samples.txt
    refused 'has two samples at 2027-01-15T08:00:00Z' verify input.json --samples samples.txt
    printf 'hits_total{job=a} 1 1800000000\n' >samples.txt
    refused 'samples.txt:1:16' verify input.json --samples samples.txt
    printf 'hits_total{job="a" 1 1800000000\n' >samples.txt
    refused 'samples.txt:1:1: the labels lack' verify input.json --samples samples.txt
    printf 'hits_total{job="a",job="b"} 1 1800000000\n' >samples.txt
    refused 'a label has two values' verify input.json --samples samples.txt
    printf 'hits_total 1-1800000000\n' >samples.txt
    refused 'a value and a time must follow' verify input.json --samples samples.txt
}

test_windows_take_less_work_than_raw_data() {
    workload 'sum_over_time(latency[2h])' | jq '.data_workload.sources.latency.series_count = 20' >input.json
    input=$(jq '.deployment_capabilities = {raw_data_retained: false}' input.json)
    echo "$input" >input.json
    expect 0 sketchplan verify input.json --work --format json --rules original
    # Each minute the query reads 480 samples of 20 series twice: in the scan and in the sum.
    holds stdout '.work.direct.rows_read_per_second == 2 * 480 * 20 / 60 and .work.direct.bytes_held == 0'
    # The plan reads 4 new ones twice, merges 120 windows, and reads the result.
    holds stdout '.work.plan.rows_read_per_second * 60 / 20 | round == 2 * 4 + 120 + 1'
    holds stdout '.work.plan.bytes_held > 0 and .work.plan.cpu_seconds_per_second > 0'
}

test_each_workload_of_a_corpus_is_verified_alike_on_any_threads() {
    corpus 3 >corpus.jsonl
    echo '{"id": "broken"}' >>corpus.jsonl
    OMP_NUM_THREADS=1 expect 1 sketchplan verify --corpus corpus.jsonl --format json
    mv stdout serial
    OMP_NUM_THREADS=3 expect 1 sketchplan verify --corpus corpus.jsonl --format json
    cmp serial stdout
    equal "$(jq -r .status stdout | xargs)" "verified verified verified not_verified"
    expect 0 sketchplan verify --corpus corpus.jsonl --only w1
    contains stdout "Workloads: 1 verified"
}

test_each_column_has_a_heading_of_its_own() {
    expect 0 sketchplan verify "$root/corpus/checkout-service.json"
    contains stdout "Worst error  Promised error  Failure rate  Promised rate"
}

test_the_examples_verify() {
    expect 0 sketchplan verify --corpus "$root/corpus"
}

run_tests
