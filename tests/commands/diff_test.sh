#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

p90='quantile_over_time(0.9, latency[1h])'

test_a_tighter_target_is_told_as_a_sketch_size() {
    sketchplan plan "$root/corpus/checkout-service.json" --format json --out old.json
    sed 's/"max_error": 0.02/"max_error": 0.01/' "$root/corpus/checkout-service.json" >tighter.json
    sketchplan plan tighter.json --format json --out new.json
    expect 1 sketchplan diff old.json new.json
    contains stdout "request_seconds: DDSketch alpha 0.02 became 0.01, cost +"
    contains stdout "query p99-hour: target error 0.02 became 0.01"
    expect 1 sketchplan diff old.json new.json --format json
    holds stdout '.format == "sketchplan-diff/1" and .counts.changed == 1 and
        (.workloads[0].findings[0] | .kind == "step" and .sources == ["request_seconds"])'
}

test_order_and_layout_mean_nothing() {
    sketchplan plan "$root/corpus/burn-rate-alerts.json" --format json --out old.json
    jq -S '.nodes |= reverse | .queries |= reverse | .queries[].origin = "elsewhere:1"' old.json |
        sed -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' >new.json
    expect 0 sketchplan diff old.json new.json
    contains stdout "Nothing changed"
    expect 0 sketchplan diff <(cat old.json) <(jq -c . old.json)
}

test_adding_a_query_renames_no_unrelated_node() {
    local file
    for file in "$root"/corpus/*.json; do
        jq -e '.query_workload.language == "promql"' "$file" >/dev/null || continue
        jq '.query_workload.repeating_queries |= [{id: "extra", query: "max by (a) (rate(other[7m]))",
            demand: {fixed_interval_at: {interval: "7m", evaluation_phase: 0}}}] + .' "$file" >more.json
        sketchplan plan "$file" --format json --out old.json 2>/dev/null
        sketchplan plan more.json --format json --out new.json 2>/dev/null
        equal "$file $(jq -sc '[.[0].nodes[].id] - [.[1].nodes[].id]' old.json new.json)" "$file []"
        expect 1 sketchplan diff old.json new.json --format json
        holds stdout '[.workloads[0].findings[] | select(.kind != "plan" and .kind != "estimate") |
            .sentence] == ["query extra added"]'
    done
}

test_findings_add_up_to_the_change_in_cost_and_the_largest_is_first() {
    sketchplan generate --workloads 60 --out corpus.jsonl
    sketchplan run corpus.jsonl --out old >/dev/null
    sketchplan run corpus.jsonl --out new --cost-model unit --disable rollup >/dev/null
    expect 1 sketchplan diff old new --format json
    holds stdout '.counts.changed == 60 and all(.workloads[];
        (([.findings[].cost_change_per_second] | add) - (.new_cost_per_second - .old_cost_per_second) |
        fabs) <= 1e-8 * (.new_cost_per_second + .old_cost_per_second))'
    holds stdout '[.workloads[] | .new_cost_per_second - .old_cost_per_second | -fabs] | . == sort'
}

test_every_mix_of_inputs_gives_the_same_changes() {
    corpus 4 >old.jsonl
    { corpus 5 | sed -e 1d -e '2s/latency\[1h\]/latency[2h]/' -e '3s/"promql"/3/'; } >new.jsonl
    local side old new
    for side in old new; do
        sketchplan run $side.jsonl --out $side >/dev/null 2>stderr || (($? == 1))
        lacks stderr Sanitizer
        sketchplan snapshot $side --dir $side-snapshots --update >/dev/null 2>&1
    done
    expect 1 sketchplan diff old new
    mv stdout expected
    contains expected "1 newly failing, 1 changed, 1 added, 1 removed, 1 unchanged"
    equal "$(grep -o '^  w[0-9]*' expected | xargs)" "w2 w1 w4 w0"
    for old in old/plans.jsonl old-snapshots; do
        for new in new new/plans.jsonl new-snapshots; do
            expect 1 sketchplan diff $old $new
            cmp stdout expected
        done
    done
    expect 0 sketchplan diff new <(tr '\n' '\r' <new/plans.jsonl)
    expect 0 sketchplan diff old-snapshots/w3.json new --only w3
    # A workload that fails on both sides is no change.
    expect 0 sketchplan diff new new-snapshots
    contains stdout "1 still without a plan"
}

test_what_is_no_plan_is_refused_with_its_place() {
    mkdir corpus
    workload "$p90" >corpus/a.json
    sketchplan plan corpus/a.json --format json --out plan.json
    sketchplan run corpus --out run >/dev/null
    refused "diff needs OLD and NEW" diff plan.json
    refused "absent.json: cannot be read" diff plan.json absent.json
    refused "corpus/a.json:1:1: this is no plan" diff corpus/a.json plan.json
    refused "none of its files is a snapshot" diff run corpus/..
    refused 'has a workload "b"' diff run run --only b
    head -c 700 plan.json >cut.json
    refused "cut.json:" diff cut.json cut.json
    sketchplan plan corpus/a.json --format json --run-until stage2 --out memo.json
    refused "this is sketchplan-memo/1" diff memo.json plan.json
    cat run/plans.jsonl run/plans.jsonl >twice.jsonl
    refused 'twice.jsonl:2:1: line 1 has a plan of "a" already' diff run twice.jsonl
    mkdir damaged
    echo '{"format": "sketchplan-pl' >damaged/a.json
    refused "damaged/a.json:1:" diff run damaged
    refused "would overwrite the input" diff plan.json plan.json --out plan.json
    refused "would overwrite the input" diff run run --out run/plans.jsonl
}

run_tests
