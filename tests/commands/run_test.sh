#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

test_the_run_folder_is_complete() {
    corpus 3 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out deep/out --fresh --stats copy.json
    contains stdout "3 optimal"
    contains stdout "a month"
    cd deep/out
    equal "$(find . -mindepth 1 -maxdepth 1 -printf '%f\n' | sort | xargs)" \
        "plans.jsonl run.h5 shards stats.json summary.csv"
    equal "$(jq -r .id plans.jsonl | xargs)" "w0 w1 w2"
    equal "$(cut -d, -f1-3 summary.csv | xargs)" \
        "id,status,queries w0,optimal,4 w1,optimal,4 w2,optimal,4"
    equal "$(awk -F, '{print NF}' summary.csv | uniq | wc -l)" 1
    holds stats.json '.workloads_planned == 3 and .workloads_reused == 0 and .ranks == 1'
    cmp stats.json ../../copy.json
    h5dump -d /shard-0000000000/workloads/id run.h5 >../ids
    contains ../ids '"w0", "w1", "w2"'
    h5dump shards/*.h5 >/dev/null
}

test_a_run_gives_the_plan_that_plan_gives() {
    corpus 1 >w0.json
    expect 0 sketchplan run w0.json --out out --only w0 --write-milp run.lp
    expect 0 sketchplan plan w0.json --format json --write-milp plan.lp
    equal "$(jq -c . out/plans.jsonl)" "$(jq -c . stdout)"
    cmp run.lp plan.lp
}

test_an_earlier_stage_gives_memos_and_no_costs() {
    corpus 2 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out out --run-until stage2
    holds out/plans.jsonl '.format == "sketchplan-memo/1"'
    contains out/summary.csv "w1,enumerated,4,4,,,,"
    lacks stdout Cost
}

test_a_bad_workload_costs_only_itself() {
    { echo '{"id": "bad", "query_workload": 7}' && corpus 2; } >corpus.jsonl
    expect 1 sketchplan run corpus.jsonl --out out
    equal "$(jq -r .status out/plans.jsonl | xargs)" "failed optimal optimal"
    contains stderr "[bad] failed: corpus.jsonl:1:"
    contains stdout "2 optimal, 1 failed"
    contains out/summary.csv "bad,failed,0,0,,,,"
}

test_ids_stay_text_in_a_spreadsheet() {
    corpus 1 | jq -c '.id = ("=1+1", "-2", "a,\"b\"", "x=y")' >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out out
    equal "$(sed '1d; s/,optimal.*//' out/summary.csv)" \
        "$(printf '%s\n' "\"'=1+1\"" "\"'-2\"" '"a,""b"""' 'x=y')"
}

test_a_rerun_removes_its_own_old_files_and_no_others() {
    light_corpus 300 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out out
    (($(h5ls out/run.h5 | wc -l) >= 2))
    touch out/notes out/shards/{mine.h5,shard-1-2.h5} out/{.,shards}/.a.7.sketchplan-partial
    corpus 2 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out out
    rm out/notes out/shards/{mine.h5,shard-1-2.h5}
    equal "$(find out -type f | wc -l)" 5
    h5dump out/run.h5 >dump
    contains dump '"w0", "w1"'
}

test_only_does_not_replace_a_full_run() {
    corpus 3 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out full
    local before
    before=$(fingerprint full)
    refused "would replace the larger run" run corpus.jsonl --out full --only w1
    equal "$(fingerprint full)" "$before"

    expect 0 sketchplan run corpus.jsonl --out one --only w2
    expect 0 sketchplan run corpus.jsonl --out one --only w1
    equal "$(cat one/plans.jsonl)" "$(sed -n 2p full/plans.jsonl)"
    refused 'no workload "w9"' run corpus.jsonl --out none --only w9
    [[ ! -e none ]]
}

test_a_folder_that_is_not_ours_to_write_is_refused() {
    mkdir folder theirs
    corpus 1 | tee corpus.jsonl >folder/a.json
    echo precious >theirs/summary.csv
    refused "theirs/summary.csv is in the way" run corpus.jsonl --out theirs
    equal "$(cat theirs/*)" precious
    refused "must be outside the input" run folder --out folder/results/today
    equal "$(ls folder)" a.json
    refused "would overwrite" run corpus.jsonl --out out --stats corpus.jsonl
    refused "Not a directory" run corpus.jsonl --out theirs/summary.csv
}

test_no_output_overwrites_what_a_manifest_names_or_another_output() {
    mkdir in in/folder
    corpus 1 | tee in/a.json >in/folder/b.json
    echo '{}' >in/costs.json
    echo '[]' >in/tables.json
    echo '{"deployments": {"d": ["--cost-inputs", "costs.json"]}, "workloads": [
        {"id": "a", "workload": "a.json", "tables": "tables.json"},
        {"id": "b", "workload": "folder"}]}' >in/manifest.json
    local before
    before=$(fingerprint in)
    for input in a.json costs.json tables.json folder/b.json; do
        refused "would overwrite" run in/manifest.json --out out --stats "in/$input"
    done
    refused "would overwrite" snapshot in/manifest.json --dir snapshots --out in/a.json
    refused "must be outside the input" run in/manifest.json --out in/folder/out
    equal "$(fingerprint in)" "$before"

    refused "is named for two outputs" run in/a.json --out out --stats ./out/plans.jsonl
    expect 0 sketchplan run in/a.json --out out --stats out/stats.json
    holds out/stats.json '.workloads_planned == 1'
}

test_no_output_lands_on_a_runs_own_files() {
    corpus 1 >w.json
    local kept="a run folder keeps its own files there" before file
    refused "$kept" run w.json --out out --stats out/shards/notes
    refused "$kept" run w.json --out out --stats out/.unfinished
    expect 0 sketchplan run w.json --out out
    before=$(fingerprint out)
    ln -s out/.unfinished link
    for file in out/shards/*.h5 out/run.h5 link; do
        refused "$kept" run w.json --out out --stats "$file"
        refused "$kept" run w.json --out other --only w0 --write-milp "$file"
        refused "$kept" plan w.json --out "$file"
    done
    for file in plans.jsonl summary.csv stats.json; do
        refused "would overwrite" run out --out again --stats "out/$file"
        refused "would overwrite" explain out --write-milp "out/$file"
    done
    equal "$(fingerprint out)" "$before"

    mv out/shards elsewhere
    ln -s ../elsewhere out/shards
    refused "$kept" explain out --stats elsewhere/*.h5
}

test_a_full_disk_leaves_the_earlier_run() {
    corpus 1 >corpus.jsonl
    expect 0 sketchplan run corpus.jsonl --out out
    local before
    before=$(fingerprint out)
    corpus 5 >corpus.jsonl
    expect 2 with_size_limit 8 sketchplan run corpus.jsonl --out out
    contains stderr "File too large"
    rm out/.unfinished
    equal "$(fingerprint out)" "$before"

    # Here the shard is finished first, and stays for the next run.
    expect 2 sketchplan run corpus.jsonl --out out --stats /dev/fd/3 3>/dev/full
    contains stderr "No space left"
    equal "$(comm -13 <(fingerprint out) - <<<"$before")" ""
    expect 0 sketchplan run corpus.jsonl --out out
    holds out/stats.json '.workloads_reused == 5'
}

run_tests
