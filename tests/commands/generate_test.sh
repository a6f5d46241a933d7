#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

test_a_seed_decides_the_bytes() {
    sketchplan generate --workloads 20 --seed 3 >a.jsonl
    sketchplan generate --workloads 30 --seed 3 --out b.jsonl
    sketchplan generate --workloads 20 --seed 3 --out folder
    equal "$(head -20 b.jsonl)" "$(cat a.jsonl)"
    equal "$(cat folder/*)" "$(cat a.jsonl)"
    [[ $(sketchplan generate --workloads 20 --seed 4) != "$(cat a.jsonl)" ]] || fail "same seed"
}

test_small_workloads_are_planned_with_many_families() {
    sketchplan generate --workloads 400 --language promql --out corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out out
    holds out/stats.json '.workloads.optimal == 400'
    local family
    for family in Sum Count Min Max Variance Counter Kll DDSketch Kmv UnivMon HydraCms; do
        contains out/plans.jsonl "\"family\":\"$family\""
    done
}

test_the_knobs_take_effect() {
    sketchplan generate --shape connected --queries 200 --sources 7 --labels 2 --files 3 \
        --approximate 0 --out w
    equal "$(ls w)" "$(printf 'part%s.json\n' 0 1 2)"
    jq -s . w/* >all
    holds all '[.[].query_workload.repeating_queries[]] | length == 200 and all(.requirements == null)'
    holds all '[.[].data_workload.sources[]] | length == 7'
    contains all region
    lacks all pod
}

test_sharing_makes_queries_alike() {
    distinct() {
        sketchplan generate --shape quantiles --queries 50 --sharing "$1" |
            jq '.query_workload.repeating_queries | unique | length'
    }
    equal "$(distinct 1) $(distinct 0)" "1 50"
}

test_a_connected_workload_is_one_component() {
    sketchplan generate --shape connected --queries 120 --sources 60 --out w.json
    # shellcheck disable=SC2016
    holds w.json '[.query_workload.repeating_queries[].query | [scan("service[0-9]+")]] as $links |
        reduce range(60) as $_ (["service0"]; . as $reached |
            [$links[] | select(. - $reached != .)[]] | unique) | length == 60'
}

test_each_form_is_read_whole() {
    local form
    for form in workload rules dashboard; do
        sketchplan generate --shape connected --queries 120 --files 2 --form "$form" --out "$form"
        plan_of "$form"
        holds stdout '[.queries[] | select(.status == "planned")] | length == 120'
    done
    plan_of rules --accuracy rules/accuracy.json
    holds stdout 'any(.queries[]; .target.error == 0.02)'
    sketchplan generate --shape connected --queries 6 --form log --out log
    plan_of log
    holds stdout '.queries | length > 3'
}

test_nothing_is_overwritten_or_left_half_done() {
    mkdir used && echo mine >used/file
    refused "must be a new or empty folder" generate --out used
    refused "must be a new or empty folder" generate --out used/file
    expect 2 with_size_limit 1 sketchplan generate --out full
    equal "$(shopt -s dotglob && echo ./* used/*)" "./stderr ./stdout ./used used/file"
    mkdir empty
    sketchplan generate --workloads 2 --out empty/
    equal "$(ls empty)" "$(printf 'w0.json\nw1.json')"
}

test_impossible_recipes_are_refused() {
    refused "--workloads is for the shape small" generate --shape connected --workloads 2
    refused "two queries for each" generate --shape connected --queries 10 --sources 6
    refused "needs --out DIR" generate --shape connected --form rules
    refused "cannot hold that --language" generate --shape connected --form rules --language sql
    refused "can hold one workload file" generate --out many.json
}

run_tests
