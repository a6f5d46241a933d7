#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

operators='[.nodes[].operator] | unique'
families='[.nodes[].summary.family // empty] | unique'

# Plans rules.yml into plan.json, and runs that plan on several seeds' data.
expect_same_answers() {
    sketchplan plan rules.yml --format json --out plan.json "$@"
    for seed in 1 2 3; do
        expect 0 sketchplan verify rules.yml --plan plan.json --seed "$seed" "$@"
        lacks stdout "not verified"
    done
}

test_every_exact_state_gives_the_same_answer_from_whole_windows() {
    local rules=() function
    for function in rate increase irate delta changes resets deriv \
        {sum,count,avg,min,max,stddev,last,present}_over_time; do
        rules+=("$function=$function(of_${function}[6h] offset 7s)")
    done
    group one '' "${rules[@]}" 'line=predict_linear(a[6h], 3600)' \
        'tail=quantile_over_time(0.9, b[6h])' >rules.yml
    expect_same_answers
    holds plan.json '[.nodes[] | select(.operator == "WholeWindows")] | length == 17'
    holds plan.json "($families) - [\"Counter\", \"Gauge\", \"Mean\", \"Sorted\", \"Trend\"] | length == 6"
}

test_nested_windows_give_the_same_answer() {
    group one '' 'A=rate(hits[30d])' 'B=changes(level[1w] offset 90s)' >rules.yml
    local nested='[.nodes[] | select(.operator == "RangeEnd" and .summary)] != []'
    expect_same_answers --disable running-totals
    holds plan.json "$nested"
    expect_same_answers --disable running-totals --aligned
    holds plan.json "$nested"
}

totals='.nodes[] | select(.operator == "SummaryTumblingWindowChain" and .end)'

test_running_totals_give_the_same_answer() {
    group one '' 'A=rate(hits[1d])' 'B=changes(level[12h] offset 90s)' 'C=deriv(c[1w])' \
        'D=max_over_time(d[6h])' >rules.yml
    expect_same_answers
    holds plan.json "[$totals] | length >= 4"
    group one 'interval: 1s' 'A=increase(hits[30m])' 'B=max_over_time(level[3h] offset 10s)' >rules.yml
    echo '{"default_source": {"series_count": 10, "sample_interval": "100ms"}}' >facts.json
    echo '{"raw_data_retained": false}' >limits.json
    expect_same_answers --aligned --facts facts.json --deployment-capabilities limits.json
    holds plan.json "[$totals | .end] | unique == [\"newest\", \"oldest\"]"
}

test_a_total_that_starts_elsewhere_or_is_dropped_early_gives_a_wrong_answer() {
    group one '' 'A=max_over_time(hits[1d])' >rules.yml
    sketchplan plan rules.yml --format json --out right.json
    local change
    for change in '.range_ms *= 2' '.retention_ms /= 2' '.end = "oldest"'; do
        jq "($totals) |= ($change)" right.json >plan.json
        expect 1 sketchplan verify rules.yml --plan plan.json
    done
}

test_a_chain_of_merged_windows_gives_the_same_answer_and_reads_fewer_rows() {
    group one '' 'A=rate(hits[1d])' >rules.yml
    expect_same_answers
    local read=(verify rules.yml --work --format json)
    sketchplan "${read[@]}" >merged.json
    sketchplan "${read[@]}" --disable merged-windows >apart.json
    jq -s 'map(.work.plan.rows_read_per_second)' merged.json apart.json >rows.json
    holds rows.json '.[0] < .[1]'
    # Windows of 5m do not make up those of 7m.
    jq '(.nodes[] | select(.operator == "SummaryTumblingWindowChain" and .window_ms == 300000 and
        (.end | not))).window_ms = 420000' plan.json >wrong.json
    expect 1 sketchplan verify rules.yml --plan wrong.json
}

test_no_window_is_merged_at_ingestion_where_merges_are_excluded_there() {
    group one '' 'A=rate(hits[1d])' >rules.yml
    echo '{"excluded_candidates": [{"operator": "SummaryMerge", "timing": "ingestion_time"}]}' >limits.json
    local chains='[.nodes[] | select(.operator == "SummaryTumblingWindowChain")]'
    local merges="$chains | (map(.id) - map(.inputs[])) != map(.id)"
    plan_of rules.yml
    holds stdout "$merges"
    plan_of rules.yml --deployment-capabilities limits.json
    holds stdout "($chains != []) and ($merges | not)"
}

test_a_thousand_nested_sketches_are_proven_alike_on_any_threads() {
    sketchplan generate --shape quantiles --queries 1000 --seed 5 --out dense.json
    OMP_NUM_THREADS=1 sketchplan plan dense.json --format json --out one.json
    OMP_NUM_THREADS=3 sketchplan plan dense.json --format json --out plan.json
    cmp one.json plan.json
    holds plan.json '.lower_bound >= 0.995 * .cost_per_second'
    holds plan.json 'any(.nodes[]; .operator == "RangeEnd" and .summary)'
}

test_fused_aggregates_give_the_same_answer() {
    group one '' 'A=sum by (job) (rate(a[5m]))' 'B=avg without (job) (max_over_time(b[2m]))' \
        'C=count(changes(c[5m] offset 1m))' 'D=min(last_over_time(d[1m]))' >rules.yml
    expect_same_answers
    holds plan.json "($operators) - [\"Scan\", \"TimeShift\", \"TimeRange\"] == [\"FusedAggregate\"]"
}

test_fused_filters_give_the_same_answer() {
    group one '' 'A=rate(a[5m]) > 0.5' 'B=3 >= sum without (job) (b)' 'C=last_over_time(c[1m]) != 2' \
        'D=max by (job) (changes(d[5m] offset 1m)) < 4' 'E=quantile_over_time(0.5, e[2m]) > 1' \
        'F=count by (__name__) (f) > 1' >rules.yml
    expect_same_answers
    holds plan.json "($operators) - [\"Scan\", \"TimeShift\", \"TimeRange\"] == [\"FusedFilter\"]"
    sed -i 's/) > 0.5/) < 0.5/' plan.json
    expect 1 sketchplan verify rules.yml --plan plan.json
}

test_values_that_become_labels_keep_their_last_bits() {
    group one '' 'A=count_values("v", predict_linear(a[6h], 600))' \
        'B=count_values("v", max(rate(b[6h])) / sum(sum_over_time(c[6h])))' >rules.yml
    expect_same_answers
    expect_same_answers --aligned
}

test_steps_that_are_evaluated_at_ingestion_give_the_same_answer() {
    group one '' 'A=avg_over_time(sum by (job) (a)[3h:])' \
        'B=max_over_time(rate(b[5m] offset 1m)[6h:5m] offset 7s)' \
        'C=increase((max without (job) (c) or 0 * absent(c))[2h:1m])' \
        'D=quantile_over_time(0.9, (sum(d) / sum(e) - time())[4h:7m])' \
        'E=min_over_time(max_over_time(count(f > 1)[10m:2m])[5h:5m])' >rules.yml
    local at_ingestion='[.nodes[] | select(.operator == "PromqlSubquery" and .timing != "query_time")]'
    expect_same_answers
    holds plan.json "$at_ingestion | length >= 5"
    expect_same_answers --aligned
    holds plan.json "$at_ingestion | length >= 5"
}

test_steps_at_other_times_give_a_wrong_answer() {
    group one '' 'A=count_over_time(sum(hits)[6h:1m])' >rules.yml
    sketchplan plan rules.yml --format json |
        jq '(.nodes[] | select(.step_ms and .timing == "ingestion_time")).step_ms *= 2' >plan.json
    expect 1 sketchplan verify rules.yml --plan plan.json
}

test_an_end_of_another_width_gives_a_wrong_answer() {
    group one '' 'A=count_over_time(hits[6h])' >rules.yml
    sketchplan plan rules.yml --format json |
        jq '(.nodes[] | select(.end == "oldest")).window_ms *= 4' >plan.json
    expect 1 sketchplan verify rules.yml --plan plan.json
}

test_the_page_names_a_chain_of_steps_with_its_width() {
    group slow '' 'lag=avg_over_time(sum(m)[1d:1m])' >rules.yml
    expect 0 sketchplan plan rules.yml
    contains stdout "Mean per series of the 1m steps of sum(m) in windows of 1h"
}

test_the_pages_cut_no_width_from_a_chain() {
    group slow '' \
        'errors=increase(http_requests_total{job="api-server",code=~"5..",handler!="/healthz"}[30d])' \
        >rules.yml
    expect 0 sketchplan plan rules.yml
    contains stdout "... in windows of 4h"
    contains stdout "... in windows of 5m, each with all since the last multiple of 1d"
    expect 0 sketchplan explain rules.yml
    tr -s ' \n' ' ' <stdout >unwrapped
    contains unwrapped "in windows of 5m, each with all since the last multiple of 1d; built"
    group slow '' 'total=sum_over_time(m[30d])' >rules.yml
    expect 0 sketchplan plan rules.yml
    equal "$(grep -o 'Sum.*4h$' stdout)" "Sum per series of m in windows of 4h"
}

run_tests
