#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

# Each file's inode and time too, which writing it again would change.
identities() { find "$1" -type f -printf '%p %i %T@\n' | sort; }

names_in() { find "$1" -mindepth 1 -printf '%P\n' | LC_ALL=C sort | xargs; }

update() { expect 0 sketchplan snapshot "$@" --dir snapshots --update; }

# plans ID...: prints a plans.jsonl with these ids, which a corpus would not all allow.
plans() {
    sketchplan plan <(workload up) --format json | jq -c --args '. + {id: $ARGS.positional[]}' "$@"
}

test_nothing_is_written_without_update() {
    corpus 3 >corpus.jsonl
    expect 1 sketchplan snapshot corpus.jsonl --dir snapshots
    contains stdout "3 added"
    [[ ! -e snapshots ]] || fail "the folder was made"
    update corpus.jsonl
    sketchplan run corpus.jsonl --out run >/dev/null
    equal "$(jq -c . snapshots/w{0,1,2}.json)" "$(jq -c . run/plans.jsonl)"
    expect 0 sketchplan snapshot run --dir snapshots
    local before
    before=$(identities snapshots)
    sed -i -e 1d -e '2s/0\.05/0.01/g' corpus.jsonl
    expect 1 sketchplan snapshot corpus.jsonl --dir snapshots
    equal "$(identities snapshots)" "$before"
    update corpus.jsonl
    equal "$(names_in snapshots)" "w1.json w2.json"
    equal "$(comm -12 <(identities snapshots) <(echo "$before") | cut -d' ' -f1)" snapshots/w2.json
    expect 0 sketchplan snapshot corpus.jsonl --dir snapshots
}

test_of_ten_thousand_workloads_the_changed_one_is_named() {
    jq -nc 'range(10000) | {id: "w\(.)", query_workload: {language: "promql",
        repeating_queries: [{query: "m\(.)", demand: {fixed_interval: 60000}}]}}' >corpus.jsonl
    update corpus.jsonl
    sed -i 's/"m7321"/"sum(m7321)"/' corpus.jsonl
    expect 1 sketchplan snapshot corpus.jsonl --dir snapshots --format json
    holds stdout '[.workloads[].id] == ["w7321"] and .counts.unchanged == 9999'
}

test_a_moved_query_and_a_lasting_failure_are_no_change() {
    mkdir corpus
    workload up 'rate(' >corpus/a.json
    echo '{"query_workload": 3}' >corpus/b.json
    update corpus
    contains stdout "1 newly failing"
    local before
    before=$(identities snapshots)
    mv corpus moved
    sed -i '1s/^/\n\n/' moved/*.json
    expect 0 sketchplan snapshot "$PWD/moved" --dir snapshots
    update moved
    equal "$(identities snapshots)" "$before"
}

test_the_tolerance_lets_costs_drift() {
    workload 'sum(latency)' >a.json
    update a.json
    sed -i 's/15000,"metric/15300,"metric/' a.json
    expect 1 sketchplan snapshot a.json --dir snapshots
    contains stdout "latency: the same steps cost more, cost +"
    expect 1 sketchplan snapshot a.json --dir snapshots --tolerance 0.001
    expect 0 sketchplan snapshot a.json --dir snapshots --tolerance 0.05
}

test_one_workload_leaves_the_others_alone() {
    corpus 3 >corpus.jsonl
    update corpus.jsonl
    sed -i 's/0\.05/0.01/g' corpus.jsonl
    update corpus.jsonl --only w0
    sketchplan run corpus.jsonl --only w1 --out run >/dev/null
    update run
    expect 1 sketchplan snapshot corpus.jsonl --dir snapshots --format json
    holds stdout '[.workloads[] | .id, .change] == ["w2", "changed"]'
    refused '"w9"' snapshot corpus.jsonl --dir snapshots --only w9
    refused 'has no workload "w2"' snapshot run --dir snapshots --only w2 --update
}

test_no_id_leaves_the_folder() {
    local ids=(../up "$PWD/absolute" a/../../b . .. "" .hidden a a/b a.json/c a//b a/ $'x\ny'
        "$(printf 'x%.0s' {1..5000})" "$(printf 'x%.0s' {1..5001})" "$(printf 'd/%.0s' {1..3000})e")
    plans "${ids[@]}" >ids.jsonl
    mkdir deep
    expect 0 sketchplan snapshot ids.jsonl --dir deep/snapshots --update
    equal "$(find . -name '*.json' | grep -c '^./deep/snapshots/')" ${#ids[@]}
    equal "$(find . -type f | grep -v '^./deep/snapshots/' | sort | xargs)" "./ids.jsonl ./stderr ./stdout"
    expect 0 sketchplan diff ids.jsonl deep/snapshots
    plans only >ids.jsonl
    expect 0 sketchplan snapshot ids.jsonl --dir deep/snapshots --update
    equal "$(names_in deep/snapshots)" only.json
}

test_a_link_is_not_written_through() {
    mkdir outside snapshots
    ln -s ../outside snapshots/team
    plans first team/a >plans.jsonl
    refused "snapshots/team is in the way" snapshot plans.jsonl --dir snapshots --update
    ln -s ../outside/b.json snapshots/b.json
    plans b >plans.jsonl
    refused "snapshots/b.json" snapshot plans.jsonl --dir snapshots --update
    equal "$(find outside snapshots -type f)" ""
}

test_other_files_are_never_deleted_or_replaced() {
    plans a b >plans.jsonl
    update plans.jsonl
    cp snapshots/b.json snapshots/b-backup.json
    echo notes >snapshots/README
    echo '{"mine": 1}' >snapshots/c.json
    printf '\0\0' >snapshots/binary.json
    plans a >plans.jsonl
    update plans.jsonl
    contains stderr "b-backup.json is left aside"
    equal "$(names_in snapshots)" "README a.json b-backup.json binary.json c.json"
    local before
    before=$(identities snapshots)
    plans new c >plans.jsonl
    refused "snapshots/c.json:1:1: this is no plan" snapshot plans.jsonl --dir snapshots --update
    plans new b-backup >plans.jsonl
    refused 'the plan of "b", and not of "b-backup"' snapshot plans.jsonl --dir snapshots --update
    equal "$(identities snapshots)" "$before"
}

test_a_damaged_snapshot_is_an_error_until_it_is_updated() {
    plans a >plans.jsonl
    update plans.jsonl
    truncate -s 300 snapshots/a.json
    refused "snapshots/a.json:" snapshot plans.jsonl --dir snapshots
    update plans.jsonl
    contains stdout "its snapshot was damaged"
    expect 0 sketchplan snapshot plans.jsonl --dir snapshots
}

test_a_full_disk_leaves_the_snapshots_whole() {
    corpus 3 >corpus.jsonl
    update corpus.jsonl
    local before
    before=$(fingerprint snapshots)
    sed -i 's/0\.05/0.01/g' corpus.jsonl
    expect 2 with_size_limit 4 sketchplan snapshot corpus.jsonl --dir snapshots --update
    equal "$(fingerprint snapshots)" "$before"
}

test_ranks_give_the_same_snapshots() {
    corpus 40 >corpus.jsonl
    update corpus.jsonl
    expect 0 on_ranks 2 snapshot corpus.jsonl --dir ranks --update
    equal "$(fingerprint ranks)" "$(fingerprint snapshots)"
    sed -i '9s/0\.05/0.01/g' corpus.jsonl
    expect 1 on_ranks 2 snapshot corpus.jsonl --dir ranks
    contains_once stdout "1 changed, 39 unchanged"
    expect 2 on_ranks 2 snapshot corpus.jsonl --dir ranks/w0.json
    contains stderr "ranks/w0.json is not a folder"
}

test_a_corpus_may_hold_its_snapshots() {
    mkdir corpus
    workload 'up{file="repeating_queries", key="query_workload"}' >corpus/a.json
    expect 0 sketchplan snapshot corpus --dir corpus/snapshots --update
    expect 0 sketchplan snapshot corpus --dir corpus/snapshots
    truncate -s 100 corpus/snapshots/a.json
    expect 0 sketchplan run corpus --out run
    holds run/plans.jsonl '.id == "a"'
}

test_the_plans_from_before_an_unfinished_run_are_refused() {
    corpus 20 >corpus.jsonl
    sketchplan run corpus.jsonl --out run >/dev/null
    sed -i 's/0\.05/0.01/g' corpus.jsonl
    expect 2 with_size_limit 16 sketchplan run corpus.jsonl --out run
    refused "the run in run has not finished" snapshot run --dir snapshots --update
    sketchplan run corpus.jsonl --out run >/dev/null
    update run
}

test_bad_usage() {
    mkdir corpus
    workload up >corpus/a.json
    sketchplan run corpus --out run >/dev/null
    refused "snapshot needs --dir" snapshot corpus
    refused "a folder of their own" snapshot corpus --dir corpus/. --update
    refused "run is a run folder" snapshot corpus --dir run --update
    refused "corpus/a.json is not a folder" snapshot run --dir corpus/a.json
    refused "--cost-model has no effect on run" snapshot run --dir snapshots --cost-model unit
    refused "--tolerance takes a number" snapshot run --dir snapshots --tolerance -1
}

run_tests
