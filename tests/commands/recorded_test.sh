#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

# A scan's cost grows with its source's series and falls with their interval.
scan_cost() { jq --arg name "$1" '[.nodes[] | select(.source == $name).cost_per_second] | add' stdout; }

hits='hits: {series_count: 6000, sample_interval: "15s", distinct_values_per_label: {job: 20, code: 5}}'

# expect_facts NAME SERIES INTERVAL ARGUMENT...: reading NAME costs what it would with these facts.
expect_facts() {
    group reader '' "read=sum_over_time($1[1h])" >reader.yml
    facts "$1: {series_count: $2, sample_interval: \"$3\"}" >stated.json
    plan_of reader.yml --facts stated.json
    local stated
    stated=$(scan_cost "$1")
    plan_of reader.yml "${@:4}"
    equal "$(scan_cost "$1")" "$stated"
}

test_a_recorded_series_has_the_series_and_interval_of_its_rules() {
    facts "$hits" >facts.json
    group jobs 'interval: 2m' 'total=sum by (job) (hits)' >jobs.yml
    group codes 'interval: 2m' 'total=sum by (code) (hits)' >codes.yml
    expect_facts total 20 2m jobs.yml --facts facts.json
    expect_facts total 25 2m jobs.yml codes.yml --facts facts.json
    contains stdout "a recorded series is written only by the rules that were read"
}

test_chains_of_rules_may_come_in_any_order() {
    facts "$hits" >facts.json
    group first 'interval: 2m' 'jobs=sum by (job) (hits)' >first.yml
    group second 'interval: 5m' 'doubled=2 * jobs' >second.yml
    expect_facts doubled 20 5m first.yml second.yml --facts facts.json
    expect_facts doubled 20 5m second.yml first.yml --facts facts.json
}

test_a_rule_that_reads_its_own_name_leaves_the_defaults() {
    group global 'interval: 2m' 'total=sum(total{site!="global"})' >global.yml
    plan_of global.yml
    contains stdout "total: no series_count or sample_interval"
}

# Prints the metrics that are taken for native histograms.
natives() { jq -r '[.. | strings | capture("^(?<name>.*): may hold native").name] | sort | join(" ")' stdout; }

test_a_native_histogram_is_known_through_the_rules_that_record_it() {
    group rates '' 'daily=sum by (job) (rate(latency[1d]))' 'total=sum(daily)' \
        'weekly=sum(rate(latency[7d]))' 'read=sum_over_time(weekly[1d])' \
        'classic=sum by (le) (rate(size_bucket[1d]))' 'sizes=histogram_quantile(0.9, classic)' >rates.yml
    plan_of rates.yml
    equal "$(natives)" ""
    holds stdout '[.nodes[] | select(.operator == "SummaryTumblingWindowChain")] | length > 2'
    group quantiles '' 'slowest=histogram_quantile(0.99, total)' >quantiles.yml
    plan_of rates.yml quantiles.yml
    equal "$(natives)" "daily latency total weekly"
}

test_a_native_histogram_passes_only_to_what_is_recorded_from_it() {
    group rules '' 'count=histogram_count(latency)' 'weighted=sum by (le) (latency * weight)' \
        'seen=present_over_time(latency[5m])' 'other=weight * load' \
        'all=count(weighted) + seen + other' >rules.yml
    plan_of rules.yml
    equal "$(natives)" "latency weighted"
}

test_stated_facts_win_over_the_rules() {
    group jobs 'interval: 2m' 'total=sum by (job) (hits)' >jobs.yml
    facts "$hits, total: {series_count: 300}" >count.json
    expect_facts total 300 2m jobs.yml --facts count.json
    facts "$hits, total: {sample_interval: \"10s\"}" >interval.json
    expect_facts total 20 10s jobs.yml --facts interval.json
}

test_a_recorded_series_that_the_server_lists_is_not_scraped() {
    group jobs 'interval: 2m' 'total=sum by (job) (hits)' >jobs.yml
    echo '{"headStats": {"numSeries": 300}, "seriesCountByMetricName": [{"name": "total", "value": 300}]}' >status.json
    expect_facts total 300 2m jobs.yml --facts status.json
}

test_a_recorded_series_has_a_sign_if_all_its_rules_do() {
    sign='[.groups[] | select(.source == "total").sign]'
    group counts '' 'read=max(total)' 'total=count(hits)' >counts.yml
    group gauges '' 'total=sum(temperature)' >gauges.yml
    plan_of counts.yml --run-until stage0
    holds stdout "$sign == [\"non_negative\"]"
    plan_of counts.yml gauges.yml --run-until stage0
    holds stdout "$sign == [\"unknown\"]"
}

test_readers_before_and_after_a_rule_share_nothing() {
    apart='.queries[0].node != .queries[2].node'
    for reader in 'sum(total)' 'count({job="api"})'; do
        group jobs '' "before=$reader" 'total=sum by (job) (hits)' "after=$reader" >jobs.yml
        plan_of jobs.yml
        holds stdout "$apart"
    done
    echo 'groups: [{name: jobs, rules: [{record: one, expr: count(ALERTS)},
        {alert: Down, expr: up == 0}, {record: two, expr: count(ALERTS)}]}]' >jobs.yml
    plan_of jobs.yml
    holds stdout "$apart"
    # Readers that both follow it see the same samples.
    group jobs '' 'total=sum by (job) (hits)' 'one=sum(total)' 'two=sum(total)' >jobs.yml
    plan_of jobs.yml
    holds stdout '.queries[1].node == .queries[2].node'
}

test_so_they_do_in_a_workload_that_is_planned_in_parts() {
    group jobs '' 'before=sum(total)' 'total=sum by (job) (hits)' 'after=sum(total)' >jobs.yml
    mapfile -t others < <(seq -f 'other%g=sum(up)' 2000)
    group others '' "${others[@]}" >others.yml
    plan_of jobs.yml others.yml
    holds stdout '.queries[0].node != .queries[2].node'
}

# What ingestion computes once and for all: a subquery's steps, and windows made of windows.
# shellcheck disable=SC2016
final='(INDEX(.nodes[]; .id)) as $nodes | [.nodes[] | select(.timing == "ingestion_time" and
    (.operator == "PromqlSubquery" or any($nodes[.inputs[]]; .summary)))]'

test_nothing_is_final_at_its_time_where_a_rule_writes_later() {
    mapfile -t others < <(seq -f 'other%g=sum(up)' 2000)
    group others '' "${others[@]}" >others.yml
    local writer='total=sum by (job) (hits)' reader
    for reader in 'avg_over_time(sum(total)[1d:1m])' 'max_over_time(total[1d])' \
        'avg_over_time((sum(up) / count({job="api"}))[1d:1m])'; do
        group jobs '' "$writer" "read=$reader" >jobs.yml
        if [[ $reader != *api* ]]; then
            plan_of jobs.yml
            holds stdout "$final != []"
        fi
        group jobs '' "read=$reader" "$writer" >jobs.yml
        plan_of jobs.yml
        holds stdout "$final == []"
        { group jobs 'query_offset: 10m' "$writer" && group readers '' "read=$reader"; } >jobs.yml
        plan_of jobs.yml
        holds stdout "$final == []"
        plan_of jobs.yml others.yml
        holds stdout "$final == []"
    done
}

test_no_result_is_kept_of_what_a_rule_writes_later() {
    echo '{"query_time_results_retained": true}' >keeps.json
    local kept='any(.nodes[]; .timing == "query_time" and .lifetime == "across_evaluations")' delay
    for delay in 0m 10m; do
        group jobs "query_offset: $delay" 'total=sum by (job) (hits)' >jobs.yml
        group readers '' 'read=idelta(sum(total)[1d:1m])' >readers.yml
        plan_of jobs.yml readers.yml --aligned --deployment-capabilities keeps.json
        holds stdout "$kept == (\"$delay\" == \"0m\")"
    done
}

# The page plans the rules again, as if aligned. Near 48 the table of their names is full.
test_the_page_takes_any_number_of_rules_that_write_late() {
    local rules count
    for count in {46..49}; do
        mapfile -t rules < <(seq -f 'total%g=sum(hits)' "$count")
        group jobs 'query_offset: 1m' "${rules[@]}" >jobs.yml
        expect 0 sketchplan plan jobs.yml
    done
}

run_tests
