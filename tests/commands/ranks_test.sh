#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

# same_everywhere STATUS ARGUMENT...: leaves each run in the folder RANKS-THREADS.
same_everywhere() {
    local ranks threads
    OMP_NUM_THREADS=1 expect "$1" sketchplan run "${@:2}" --out alone
    for ranks in 1 2 3; do
        for threads in 1 2; do
            OMP_NUM_THREADS=$threads expect "$1" on_ranks $ranks run "${@:2}" --out $ranks-$threads
            contains_once stdout Workloads
            cmp alone/plans.jsonl $ranks-$threads/plans.jsonl
            holds $ranks-$threads/stats.json ".ranks == $ranks and .threads == $threads and
                all(.per_rank[]; .workloads > 0) and
                ([.per_rank[].batches] | add) == $(h5ls $ranks-$threads/run.h5 | wc -l)"
        done
    done
}

test_plans_are_the_same_on_any_ranks_and_threads() {
    { corpus 30 && echo '{"id": "bad"}' && workload 'sum(' 'sum(latency)'; } >corpus.jsonl
    same_everywhere 1 corpus.jsonl
    equal "$(wc -l <alone/plans.jsonl)" 32
    contains_once stderr "[bad] failed"
}

test_milps_travel_to_rank_0_and_change_nothing() {
    corpus 24 >corpus.jsonl
    # These would settle such small graphs with no MILP.
    local options=(--gap 0 --disable contraction --disable dual-ascent --disable branching)
    same_everywhere 0 corpus.jsonl "${options[@]}"
    for folder in 2-1 2-2 3-1 3-2; do
        holds $folder/stats.json 'all(.per_rank[1:][]; .milps_sent > 0) and
            .per_rank[0].milps_received == ([.per_rank[].milps_sent] | add)'
    done

    expect 0 on_ranks 2 run corpus.jsonl "${options[@]}" --out owner --solve-on owner
    cmp alone/plans.jsonl owner/plans.jsonl
    holds owner/stats.json '.counts.milps > 0 and .per_rank[0].milps_received == 0'
}

test_ranks_share_the_cores_and_may_outnumber_the_workloads() {
    corpus 1 >corpus.jsonl
    expect 0 on_ranks 3 run corpus.jsonl --out out
    holds out/stats.json "all(.per_rank[]; .threads == ([1, ($(nproc) / 3 | floor)] | max))"
}

test_rank_0_alone_speaks() {
    corpus 1 >w0.json
    sketchplan plan w0.json >expected
    expect 0 on_ranks 2 plan w0.json
    cmp stdout expected
    expect 2 on_ranks 2 run w0.json
    contains_once stderr "run needs --out"
}

test_a_failure_to_start_ends_every_rank() {
    corpus 4 >corpus.jsonl
    touch taken
    expect 2 on_ranks 3 run missing.jsonl --out out
    contains_once stderr missing.jsonl
    expect 2 on_ranks 3 run corpus.jsonl --out taken/out
    contains_once stderr "cannot create the folder taken/out"
}

# As on a host that lacks the shared file system.
run_apart() { on_ranks_apart run corpus.jsonl --out out; }

test_a_failure_on_another_rank_ends_every_rank() {
    mkdir elsewhere
    corpus 40 >corpus.jsonl
    expect 2 run_apart
    contains_once stderr "rank 1: corpus.jsonl"
    corpus 39 >elsewhere/corpus.jsonl
    expect 2 run_apart
    contains_once stderr "40 workloads for rank 0, but 39 for rank 1"
    cp corpus.jsonl elsewhere
    expect 2 run_apart
    contains_once stderr "cannot write out/shards/"
    equal "$(find out -type f)" out/.unfinished
}

run_tests
