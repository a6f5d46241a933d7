#!/usr/bin/env bash
# A rerun plans what has changed, no more and no less.
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

# Without jq, which takes longer to start than these runs take.
totals_in() {
    sed -nE '/^  "(workloads|queries|counts)": \{/,/\}/p; /^  "cost_per_second"/p' "$1/stats.json"
}

# replans COUNT CORPUS [OPTION]...: runs into `out`, and compares with a run that reuses nothing.
replans() {
    local status=0
    sketchplan run "${@:2}" --out reference --fresh >/dev/null 2>messages || status=$?
    ((status < 2)) || fail "$(cat messages)"
    expect $status sketchplan run "${@:2}" --out out
    equal "$(grep -c ',false$' out/summary.csv) planned by ${*:2}" "$1 planned by ${*:2}"
    cmp out/plans.jsonl reference/plans.jsonl
    diff <(grep -v ^progress stderr) <(grep -v ^progress messages)
    contains out/stats.json "\"workloads_planned\": $1,"
    diff <(totals_in out) <(totals_in reference)
    equal "$(find out/shards -type f | wc -l)" "$(h5ls out/run.h5 | wc -l)"
}

edit() { sed -i 's/0\.9,/0.8,/' "$@"; }

test_a_rerun_plans_nothing_and_rewrites_no_shard() {
    light_corpus 300 >corpus.jsonl
    replans 300 corpus.jsonl
    local before
    before=$(ls -i out/shards)
    touch corpus.jsonl
    replans 0 corpus.jsonl
    contains stdout "300 optimal (0 planned, 300 reused)"
    equal "$(ls -i out/shards)" "$before"
    expect 0 sketchplan run corpus.jsonl --out out --fresh
    holds out/stats.json '.workloads_planned == 300'
}

test_changing_inserting_removing_or_reordering_leaves_the_others() {
    light_corpus 301 >all.jsonl
    sed 1d all.jsonl >corpus.jsonl
    replans 300 corpus.jsonl
    sed -i '200s/sum(/max(/' corpus.jsonl
    replans 1 corpus.jsonl
    { head -1 all.jsonl && sed 7,9d corpus.jsonl; } >second.jsonl
    replans 1 second.jsonl
    shuf --random-source=all.jsonl second.jsonl >third.jsonl
    replans 0 third.jsonl
    tac third.jsonl >fourth.jsonl
    replans 0 fourth.jsonl
    expect 0 sketchplan run fourth.jsonl --out out
    cmp out/plans.jsonl reference/plans.jsonl
    same_tables out reference
}

test_a_folder_that_moves_out_of_a_target_is_planned_again() {
    mkdir production
    { echo "groups:" && group g "" 'r=quantile_over_time(0.9, latency[1h])'; } >production/rules.yml
    echo '[{"folder": "production", "max_error": 0.05}]' >accuracy.json
    replans 1 production --accuracy accuracy.json
    mv production staging
    replans 1 staging --accuracy accuracy.json
}

test_a_refused_run_leaves_the_last_one_finished() {
    corpus 1 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out out
    refused "cannot write missing/stats.json" run corpus.jsonl --out out --stats missing/stats.json
    expect 0 sketchplan explain out
}

test_shards_do_not_pile_up_over_many_nights() {
    corpus 6 >all.jsonl
    for night in {1..6}; do
        head -"$night" all.jsonl >corpus.jsonl
        expect 0 sketchplan run corpus.jsonl --out out
        contains out/stats.json '"workloads_planned": 1,'
    done
    (($(find out/shards -type f | wc -l) <= 2))
}

test_a_failure_is_reused_only_where_it_stands() {
    { echo '{"id": "bad", "query_workload": 7}' && workload 'sum(' 'sum(latency)' |
        jq -c '.id = "partly"'; } >corpus.jsonl
    replans 2 corpus.jsonl
    replans 0 corpus.jsonl
    contains stderr "[partly] unreadable"
    sed -i '1s/^/\n/' corpus.jsonl
    replans 1 corpus.jsonl
    contains stderr "[bad] failed: corpus.jsonl:2:"
}

test_every_file_behind_a_manifest_counts() {
    mkdir -p in/folder/deep
    corpus 1 | tee in/a.json in/b.json in/c.json >in/folder/deep/d.json
    echo '{}' >in/capabilities.json
    echo '[]' >in/tables.json
    echo '{"deployments": {"d": ["--deployment-capabilities", "capabilities.json"]}, "workloads": [
        {"id": "a", "workload": "a.json", "tables": "tables.json"},
        {"id": "b", "workload": "b.json", "deployment": "d"},
        {"id": "c", "workload": "c.json"},
        {"id": "folder", "workload": "folder"},
        {"id": "late", "workload": "late.json"}]}' >in/manifest.json
    replans 5 in/manifest.json
    replans 0 in/manifest.json
    corpus 1 >in/late.json
    replans 1 in/manifest.json
    edit in/c.json
    replans 1 in/manifest.json
    edit in/folder/deep/d.json
    replans 1 in/manifest.json
    mv in/folder/deep/{d,e}.json
    replans 1 in/manifest.json
    workload 'sum(latency)' >in/folder/new.json
    replans 1 in/manifest.json
    echo '[ ]' >in/tables.json
    replans 1 in/manifest.json
    echo '{"raw_data_retained": false}' >in/capabilities.json
    replans 1 in/manifest.json
    sed -i 's/"c.json"/&, "accuracy_guarantees": "ignored"/' in/manifest.json
    replans 1 in/manifest.json
    jq '.workloads |= reverse' in/manifest.json >in/other.json
    replans 0 in/other.json
    mv in moved
    replans 0 moved/other.json
}

test_a_folders_shared_files_count_for_those_that_read_them() {
    mkdir in
    corpus 1 >in/own.json
    { echo "groups:" && group g "" 'r=sum(latency)'; } >in/rules.yml
    replans 2 in
    facts 'latency: {series_count: 7}' >in/facts.json
    replans 1 in
    facts 'latency: {series_count: 70000}' >in/facts.json
    replans 1 in
    echo 'CREATE TABLE t (a int);' >in/schema.sql
    replans 2 in
    echo 'CREATE TABLE t (b int);' >in/schema.sql
    replans 2 in
    replans 0 in
}

test_a_list_of_queries_shares_its_entry() {
    corpus 1 | jq '{data_workload, queries: [{id: "a", query: "sum(latency)"}, {id: "b", query: "up"}],
        query_workload: {language: "promql",
                         repeating_query: (.query_workload.repeating_queries[0] | del(.query))}}' >list.json
    replans 2 list.json
    sed -i 's/"up"/"down"/' list.json
    replans 1 list.json
    sed -i 's/60000/30000/' list.json
    replans 2 list.json
    sed -i 's/15000/16000/' list.json
    replans 2 list.json
}

test_every_option_is_known_to_matter_or_not() {
    corpus 1 >corpus.jsonl
    echo '{"raw_data_retained": true}' >capabilities.json
    echo '{"cost_model": {"usage_over_time": {"cost_per_cpu_op": 1}}}' >costs.json
    echo '{}' >accuracy.json
    facts 'other: {series_count: 7}' >facts.json
    local table='{"name":"t","columns":[{"name":"a","type":"int64"}]}' option
    local matter=(--deployment-capabilities=capabilities.json --cost-inputs=costs.json
        "--sql-catalog-table=$table" --facts=facts.json --accuracy=accuracy.json --var=a=b
        --interval=2m --aligned --dialect=clickhouse --cost-model=unit --ignore-accuracy-guarantees
        --rules=original --disable=rollup --disable=branching --gap=0.1 --time-limit=100
        --run-until=stage2 --verbose)
    local neutral=(--solve-on=owner --stats=copy.json --only=w0)
    for option in $(sketchplan run --help | grep -oE '^  --[a-z-]+'); do
        [[ " ${matter[*]} ${neutral[*]} --out --fresh --write-milp --help " == *" $option"[=\ ]* ]] ||
            fail "if $option can change a plan, it belongs in the keys: see src/cluster/run_key.c"
    done
    expect 0 sketchplan run corpus.jsonl --out plain
    for option in "${matter[@]}" "${neutral[@]}"; do
        rm -rf out && cp -r plain out
        expect 0 sketchplan run corpus.jsonl --out out "$option"
        contains out/summary.csv ",$([[ ${neutral[*]} == *"$option"* ]] && echo true || echo false)"
    done
    expect 0 sketchplan run corpus.jsonl --out plain --only w0 --write-milp model.lp
    contains model.lp scale
}

test_the_files_of_options_count_by_their_contents() {
    corpus 2 >corpus.jsonl
    echo '{"cost_model": {"usage_over_time": {"cost_per_cpu_op": 1}}}' >costs.json
    facts 'other: {series_count: 7}' >facts.json
    local options=(corpus.jsonl --cost-inputs costs.json --facts facts.json)
    replans 2 "${options[@]}"
    expect 0 sketchplan run corpus.jsonl --cost-inputs <(cat costs.json) --facts facts.json --out out
    holds out/stats.json '.workloads_planned == 0'
    echo '{"cost_model": {"usage_over_time": {"cost_per_cpu_op": 2}}}' >costs.json
    replans 2 "${options[@]}"
    facts 'other: {series_count: 8}' >facts.json
    replans 2 "${options[@]}"
}

test_another_build_reuses_nothing() {
    corpus 2 >corpus.jsonl
    replans 2 corpus.jsonl
    cp "$program" copy
    program=$PWD/copy replans 0 corpus.jsonl
    objcopy --dump-section .note.gnu.build-id=note copy
    { head -c -4 note && printf else; } >other
    objcopy --update-section .note.gnu.build-id=other copy
    program=$PWD/copy replans 2 corpus.jsonl
}

test_a_damaged_shard_is_noticed_and_redone() {
    corpus 5 >corpus.jsonl
    replans 5 corpus.jsonl
    local damage shard
    for damage in truncated emptied overwritten; do
        shard=$(echo out/shards/*.h5)
        case $damage in
        truncated) truncate -s -1000 "$shard" ;;
        emptied) truncate -s 0 "$shard" ;;
        overwritten) sed -i 's/optimal/optimum/' "$shard" ;;
        esac
        expect 0 sketchplan run corpus.jsonl --out out
        contains stderr "warning: $shard is damaged"
        contains out/stats.json '"workloads_planned": 5,'
        cmp out/plans.jsonl reference/plans.jsonl
    done
    replans 0 corpus.jsonl
    rm out/shards/*.h5
    replans 5 corpus.jsonl
    echo junk | tee out/{plans.jsonl,summary.csv,run.h5} >/dev/null
    replans 0 corpus.jsonl
    same_tables out reference
}

test_a_folder_of_format_1_is_brought_up_to_date() {
    cp -r "$root"/tests/stored/format-1/{corpus,run} .
    mv run out
    replans "$(wc -l <out/plans.jsonl)" corpus
    replans 0 corpus
    same_tables out reference
}

run_tests
