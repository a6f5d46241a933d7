#!/usr/bin/env bash
# One large workload, planned in parts.
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

connected() { sketchplan generate --shape connected --queries 2100 --files 7 --out in "$@"; }

test_ranks_and_threads_give_the_same_bytes() {
    connected
    echo '{"query_workload": {' >in/broken.json
    OMP_NUM_THREADS=1 expect 1 sketchplan plan in --format json --out alone.json
    mv stderr alone.messages
    OMP_NUM_THREADS=2 expect 1 sketchplan plan in --format json
    cmp alone.json stdout
    expect 1 on_ranks 3 plan in --format json --out ranks.json --stats stats.json
    cmp alone.json ranks.json
    contains_once stderr "$(cat alone.messages)"
    holds stats.json '.ranks == 3 and (.per_rank | all(.seconds.stage3 > 0))'
    holds stats.json '.phases | map(.name) | index("parse") and index("joins")'
}

test_rules_get_the_same_page_on_ranks_and_the_cost_of_one_memo() {
    connected --form rules
    sketchplan plan in --accuracy in/accuracy.json >alone
    expect 0 on_ranks 2 plan in --accuracy in/accuracy.json --solve-on owner
    cmp alone stdout
    sketchplan plan in --accuracy in/accuracy.json --disable partition >undivided
    equal "$(grep -E '^(Cost|Baseline|Aligned)' alone)" "$(grep -E '^(Cost|Baseline|Aligned)' undivided)"
}

# The page prices aligned rules too, if any was planned. Here only one rank sees that none was.
test_ranks_agree_on_the_queries_that_one_gave_up() {
    connected
    { echo "groups:" && group g "" 'r=sum('; } >in/rules.yml
    expect 1 sketchplan plan in
    mv stdout alone
    expect 1 on_ranks 2 plan in
    cmp alone stdout
}

test_a_pipe_is_read_by_rank_0_alone() {
    mkfifo pipe
    cat "$root/corpus/daily-peak.json" >pipe &
    expect 0 on_ranks 2 plan pipe
    contains stdout "proven optimal"
}

test_another_ranks_failure_is_shown_with_its_cause() {
    mkdir elsewhere
    workload up >w.json
    tr '{' '[' <w.json >elsewhere/w.json
    touch -r w.json elsewhere/w.json
    expect 2 on_ranks_apart plan w.json
    contains_once stderr "rank 1: w.json:1"
}

test_an_unwritable_output_ends_every_rank() {
    connected
    expect 2 on_ranks 2 plan in --format json --out missing/plan.json
    contains_once stderr missing/plan.json
}

test_a_run_stores_the_tables_of_each_part() {
    connected
    echo '{"workloads": [{"id": "in", "workload": "in"}]}' >manifest.json
    expect 0 sketchplan run manifest.json --out out
    sketchplan plan in --format json >plan.json
    equal "$(jq -c .nodes out/plans.jsonl)" "$(jq -c .nodes plan.json)"
    /usr/bin/python3 - <<'END'
import h5py
with h5py.File("out/run.h5") as run:
    tables = next(iter(run.values()))["tables"]
    groups, candidates = tables["parts/groups"][:], tables["parts/candidates"][:]
    assert len(groups) > 8
    for first_group, first_candidate in zip(groups, candidates):
        assert tables["groups/first_candidate"][first_group] == 0
        assert tables["candidates/group"][first_candidate] == 0
END
    expect 0 sketchplan explain out --query q1
    lacks stderr warning
}

run_tests
