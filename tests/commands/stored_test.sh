#!/usr/bin/env bash
# Run folders as input: explaining their plans, and solving them again.
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

# Debian's h5py belongs to Debian's Python.
python=/usr/bin/python3

write_settings() {
    echo '{"cost_model": {"usage_over_time": {"cost_per_memory_byte_second": 1e-9}}}' >prices.json
    echo '{"raw_data_retained": false}' >no-raw-data.json
    echo '{"query_time_results_retained": true, "supported_summaries": [{"summary_type": "Kll"},
        {"summary_type": "Sum"}, {"summary_type": "Hll"}]}' >few-families.json
}

# Sets `options` from $RANDOM.
draw_options() {
    local choices=(
        "--cost-inputs prices.json" "--cost-model unit" "--rules original" "--disable chains"
        "--ignore-accuracy-guarantees") choice words
    local capabilities=(no-raw-data.json few-families.json) stages=(stage0 stage1_pass2 stage2)
    options=()
    for choice in "${choices[@]}"; do
        read -ra words <<<"$choice"
        ((RANDOM % 3)) || options+=("${words[@]}")
    done
    ((RANDOM % 2)) || options+=(--deployment-capabilities "${capabilities[RANDOM % 2]}")
    case $((RANDOM % 6)) in
    0) options+=(--run-until "${stages[RANDOM % 3]}") ;;
    1) options+=(--gap 0.1) ;;
    esac
}

# status_of COMMAND...
status_of() {
    "$@" >stdout 2>stderr && echo 0 || echo $?
    lacks stderr Sanitizer
}

# solves_alike CORPUS ROUNDS: each round's run is the next one's input.
solves_alike() {
    local round options expected
    write_settings
    RANDOM=6
    draw_options
    (($(status_of sketchplan run "$1" --out run0 "${options[@]}") < 2))
    for ((round = 1; round <= $2; round++)); do
        draw_options
        expected=$(status_of sketchplan run "$1" --out direct --fresh "${options[@]}")
        expect "$expected" sketchplan run "run$((round - 1))" --out "run$round" "${options[@]}"
        cmp direct/plans.jsonl "run$round/plans.jsonl" || fail "under: ${options[*]}"
    done
}

test_solving_again_gives_the_plans_of_the_inputs() { solves_alike "$root/corpus" 12; }

test_so_it_does_for_generated_and_broken_workloads() {
    sketchplan generate --workloads 12 --out corpus.jsonl >/dev/null
    {
        workload 'sum(' 'up'
        echo '{"query_workload": 5}'
        workload up | jq -c '.data_workload.arrival = "at_rest"'
    } >>corpus.jsonl
    solves_alike corpus.jsonl 4
}

test_so_it_does_for_the_shared_workloads() {
    local manifest=$root/../shared/workloads/all.manifest.json
    [[ -f $manifest ]] || { echo "skipped, needs ../shared" && return; }
    solves_alike "$manifest" 2
}

test_so_it_does_on_several_ranks() {
    corpus 9 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out direct --cost-model unit
    expect 0 on_ranks 2 run corpus.jsonl --out first
    rm corpus.jsonl
    expect 0 on_ranks 3 run first --out second --cost-model unit
    cmp direct/plans.jsonl second/plans.jsonl
}

test_a_workload_that_its_deployment_failed_can_be_solved_under_another() {
    write_settings
    workload up | jq '.data_workload.arrival = "at_rest"' >w.json
    expect 1 sketchplan run w.json --out first --deployment-capabilities no-raw-data.json
    refused "can only be read as raw data" explain first
    expect 0 sketchplan run first --out second
    contains stderr "first was made with --deployment-capabilities, which is not carried over"
}

test_solving_again_reuses_what_has_not_changed() {
    corpus 3 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out first
    expect 0 sketchplan run first --out second --cost-model unit
    sed -i '2s/0\.9,/0.8,/' corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out first
    expect 0 sketchplan run first --out second --cost-model unit
    holds second/stats.json '.workloads_planned == 1 and .workloads_reused == 2'
    contains second/plans.jsonl "quantile_over_time(0.8"
}

test_a_run_of_one_workload_stays_one_when_solved_again() {
    corpus 2 >corpus.jsonl
    expect 0 sketchplan snapshot corpus.jsonl --dir snapshots --update
    expect 0 sketchplan run corpus.jsonl --only w1 --out first
    expect 0 sketchplan run first --out second
    expect 0 sketchplan snapshot second --dir snapshots
}

test_options_that_cannot_apply_are_refused() {
    corpus 2 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out out
    refused "--dialect acts while queries are read" run out --out again --dialect postgres
    refused "--var acts while queries are read" run out --out again --var job=api
    refused "must be outside the input" run out --out out
    refused "--cost-model does not apply" explain out --only w0 --cost-model measured
    refused "out has 2 workloads: name one, as in --only w0" explain out
    refused 'out has no workload "w7"' explain out --only w7
    refused "must be the only input" explain out corpus.jsonl
    refused "to use a run, name its folder" run out/plans.jsonl --out again
    refused "to use a run, name its folder" run out/run.h5 --out again
    refused "to use a run, name its folder" explain out/plans.jsonl
    touch out/.unfinished
    refused "the run in out has not finished" run out --out again
}

test_explain_needs_no_inputs_and_takes_the_runs_options() {
    write_settings
    corpus 3 >corpus.jsonl
    local options=(--cost-inputs prices.json --deployment-capabilities few-families.json
        --disable rollup) requests=(--verbose --query=q2 --memo --enumerate=20) request
    expect 0 sketchplan run corpus.jsonl --out out "${options[@]}"
    for request in "${requests[@]}"; do
        sketchplan explain corpus.jsonl --only w1 "$request" "${options[@]}" >"expected$request"
    done
    rm corpus.jsonl ./*.json
    mv out moved
    for request in "${requests[@]}"; do
        expect 0 sketchplan explain moved --only w1 "$request"
        cmp stdout "expected$request"
        equal "$(cat stderr)" ""
    done
    rm moved/plans.jsonl
    expect 0 sketchplan explain moved --only w1
    contains stderr "this is about a new plan, since moved/plans.jsonl"
}

# change_shard PYTHON: runs it on a copy of the run `out`, with its shard open as `shard`.
change_shard() {
    rm -rf changed && cp -r out changed
    "$python" -c "import h5py, sys
with h5py.File(sys.argv[1], 'r+') as shard: $1" changed/shards/*.h5
}

# run_with_an_oversized_sketch STATUS QUERY: leaves in `changed` a run as it was made before ties
# went to the smaller sketch.
run_with_an_oversized_sketch() {
    workload 'quantile_over_time(0.5, latency[5m])' "$2" |
        jq '.deployment_capabilities.raw_data_retained = false |
            .query_workload.repeating_queries[].requirements.accuracy =
                {max_error: 0.01, failure_probability: 0.001}' >w.json
    expect "$1" sketchplan run w.json --out out --disable oversized-sketches
    change_shard 'shard["tables/options/disabled_reductions"][0] = 0'
}

test_another_plan_of_equal_cost_is_not_taken_for_the_stored_one() {
    run_with_an_oversized_sketch 0 'sum(sum_over_time(latency{host="<b>"}[1m]))'
    expect 0 sketchplan run changed --out today
    expect 1 sketchplan diff changed today
    contains stdout "Kll k 1404 became 574, cost unchanged"
    expect 0 sketchplan explain out --query q1
    contains stdout k=1404
    contains stdout Alternatives

    expect 0 sketchplan explain changed --query q1
    contains stderr 'only the stored plan of "w" can be shown'
    diff <(sed -E 's/^ *\$[-0-9.e]+ +//; s/for \$[0-9.]+/for $/' stdout) - <<'END'
w: the plan as its run stored it, for $ a month

q1: quantile_over_time(0.5, latency[5m])
  step n5; rank error at most 0.00419 (target 0.01)

Steps (each one's cost a month; its inputs $1, $2 follow <-)
n1 = latency; at ingestion
n2 = Kll per series of $1 in windows of 1m <- n1; Kll k 1404; at ingestion, kept for
              5m
n3 = $1[5m] <- n2
n4 = Kll per series merged from $1 <- n3
n5 = quantile(0.5) from $1 <- n4
END
    expect 0 sketchplan explain changed --format json --out plan.json
    equal "$(jq -c . plan.json)" "$(jq -c . changed/plans.jsonl)"
    expect 0 sketchplan report changed --only w --out page.html
    contains page.html "Kll k 1404"
    contains page.html "&#60;b&#62;"
    lacks page.html "<b>"

    refused 'unknown query "q11"; did you mean "q1"' explain changed --query q11
    local request
    for request in --memo --enumerate=5 --write-milp=model.lp --stats=stats.json; do
        refused 'only the stored plan of "w" can be shown' explain changed "$request"
    done
    [[ ! -e model.lp && ! -e stats.json ]]
}

test_a_stored_plan_shows_the_queries_that_it_lacks() {
    run_with_an_oversized_sketch 1 'sum('
    expect 1 sketchplan explain changed
    contains stdout "the plan as its run stored it"
    contains stdout "  unreadable: q2: expected an expression"
}

test_a_workload_that_was_planned_in_parts_is_explained_in_full() {
    workload up | jq '.query_workload.repeating_queries |= [range(2000) as $i | .[0] |
        .query = "sum(sum_over_time(m\($i % 500)[\($i % 7 + 1)m]))"]' >w.json
    expect 0 sketchplan run w.json --out out
    h5ls -r out/shards/*.h5 | grep -E '^/tables/parts/groups +Dataset \{[1-9]' >/dev/null
    expect 0 sketchplan explain out --query q7
    contains stdout Alternatives
    equal "$(cat stderr)" ""
}

test_a_damaged_shard_is_an_error() {
    workload up >w.json
    expect 0 sketchplan run w.json --out out
    change_shard 'shard["tables/queries/text"][0] = 10**9'
    refused "row 0 of the column queries/text is out of range" explain changed
    expect 1 sketchplan run changed --out again
    contains again/plans.jsonl "is damaged"
    change_shard 'shard["tables/queries/schedule.interval_ms"][0] = 0'
    refused "row 0 of the table queries is out of range" explain changed
    change_shard 'shard["offsets/queries"][1] = 2**50'
    refused "is damaged: cannot read tables/queries/id" explain changed
    change_shard 'del shard["tables/queries/id"]'
    refused "row 0 of the column queries/id is out of range" explain changed
    change_shard 'shard.attrs.modify("format_version", 99)'
    refused "has format 99" explain changed
    change_shard 'pass'
    LC_ALL=C sed -i 's/latency\x00/latencz\x00/' changed/shards/*.h5
    refused "is damaged: cannot read tables/text/bytes" explain changed
    truncate -s 1000 changed/shards/*.h5
    refused "is damaged" run changed --out another
}

# shows_its_own_plans RUN: whether or not this planner would still make them.
shows_its_own_plans() {
    local id steps='[.nodes[]?, .queries[].nodes[]? | [.id, .summary, .cost_per_second]] | unique'
    for id in $(jq -r 'select(.status != "failed") | .id' "$1/plans.jsonl"); do
        (($(status_of sketchplan explain "$1" --only "$id" --format json) < 2))
        equal "$(jq -c "$steps" stdout)" \
            "$(jq -c --arg id "$id" "select(.id == \$id) | $steps" "$1/plans.jsonl")"
    done
}

# tests/stored/format-1 holds what version 0.1.0 wrote for `run corpus --out run --cost-model unit`.
test_a_run_of_format_1_opens() {
    cp -r "$root"/tests/stored/format-1/* .
    equal "$("$python" -c 'import h5py
for shard in h5py.File("run/run.h5").values():
    print(*shard["workloads/id"].asstr(), len(shard["tables/roots/index"]))')" \
        "daily-peak distinct-visitors 4"
    expect 0 sketchplan explain run --only distinct-visitors
    contains stdout "distinct-visitors: 2 of 2 queries planned"
    shows_its_own_plans run
    refused "would overwrite the input corpus" explain run --only daily-peak --out corpus/daily-peak.json
    refused "cannot be solved again; run its corpus corpus instead" run run --out again
    sed -i 's/\[1h\]/[2h]/' corpus/distinct-visitors.json
    shows_its_own_plans run
    contains stderr "planning it again gives another"
    refused "would overwrite the input corpus" \
        explain run --only distinct-visitors --out corpus/daily-peak.json
    rm -r corpus
    shows_its_own_plans run
    contains stderr "its corpus was tried"
    rm run/plans.jsonl
    refused "its corpus was tried" explain run --only daily-peak
}

test_a_run_of_format_1_that_stopped_early_says_so() {
    cp -r "$root"/tests/stored/format-1/* .
    sed -i 's/stage3"/stage2"/' run/stats.json
    expect 0 sketchplan run corpus --out memos --run-until stage2
    cp memos/plans.jsonl run
    refused "stopped at stage2, so it has no plans" explain run --only daily-peak
    contains stderr "name its corpus instead: corpus --only daily-peak"
}

columns_in() { h5ls -r "$1"/shards/*.h5 | cut -d' ' -f1; }

# tests/stored/format-2 holds what the first version with that format wrote for
# `run corpus --out run`. It stays as it is.
test_a_run_of_format_2_opens() {
    cp -r "$root"/tests/stored/format-2/* .
    expect 1 sketchplan run corpus --out direct
    rm -r corpus
    expect 1 sketchplan run run --out again
    cmp direct/plans.jsonl again/plans.jsonl
    expect 0 sketchplan explain run --only daily-peak
    contains stdout "daily-peak: 2 of 2 queries planned"
    shows_its_own_plans run
    # A column that was renamed would load as if it were new.
    equal "$(columns_in run | grep -vxFf <(columns_in direct))" ""
}

test_a_column_or_table_that_a_run_predates_has_its_default() {
    workload 'sum(latency)' >w.json
    expect 0 sketchplan run w.json --out plain
    sed -i 's/"accuracy":/"max_latency_ms":1e-9,&/' w.json
    expect 1 sketchplan run w.json --out out
    change_shard 'del shard["offsets/state_sizes"], shard["tables/state_sizes"]; [
        shard["tables/queries"].pop(name) for name in ("recorded_as", "views", "schedule.times",
        "schedule.time_count", "max_latency_ms.stated", "max_latency_ms.value")]'
    expect 0 sketchplan run changed --out again
    cmp plain/plans.jsonl again/plans.jsonl
}

test_the_manual_s_example_runs_and_it_names_every_column() {
    expect 0 sketchplan run "$root/corpus" --out monday
    # shellcheck disable=SC2016
    sed -n '/^```python$/,/^```$/{/```/!p}' "$root/docs/tables.md" >example.py
    expect 0 "$python" example.py
    contains stdout "checkout-service tail-ratio BinaryOp"
    equal "$(wc -l <stdout)" "$(jq -s '[.[].queries[]] | length' monday/plans.jsonl)"
    local name
    for name in $(h5ls -r monday/shards/*.h5 | awk '$1 ~ "^/tables/" { print substr($1, 9) }' |
        tr ./ '\n' | sort -u); do
        grep -qE "\`${name}[\`.]" "$root/docs/tables.md" || fail "docs/tables.md lacks $name"
    done
}

run_tests
