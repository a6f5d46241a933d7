#!/usr/bin/env bash
# Runs that are killed, signalled or starved, and then finished.
# shellcheck source=tests/commands/slow_runs.sh
source "$(dirname "$0")/slow_runs.sh"

# Telling MPI's leaks from ours makes every allocation slow. ranks_test.sh pays for that.
rank_environment=(ASAN_OPTIONS=detect_leaks=0:exitcode=99)

# ends_with STATUS: waits for the run in the background.
ends_with() {
    local status=0
    wait "$pid" 2>/dev/null || status=$?
    trap - EXIT
    ((status == $1)) || fail "ended with status $status, not $1:" "$(cat log)"
    lacks log Sanitizer
}

in_background() {
    "$@" >log 2>&1 </dev/null &
    pid=$!
    trap 'kill $pid' EXIT
}

finishes_right() {
    expect 0 "$@" --out out
    cmp out/plans.jsonl expected/plans.jsonl
    equal "$(cd out && find . -name '.?*')" ""
}

test_fifty_kills_end_with_the_right_bytes() {
    light_corpus 600 >corpus.jsonl
    local start=${EPOCHREALTIME/./} span status kills=0 resumed=0
    sketchplan run corpus.jsonl --out expected >/dev/null 2>&1
    span=$((${EPOCHREALTIME/./} - start))
    RANDOM=6
    while ((kills < 50)); do
        OMP_NUM_THREADS=$((1 + RANDOM % 2)) "$program" run corpus.jsonl --out out >log 2>&1 &
        sleep "$((span * RANDOM * RANDOM >> 30))e-6"
        kill -9 $! 2>/dev/null || true
        status=0
        wait $! 2>/dev/null || status=$?
        ((status == 137 || status == 0)) || fail "status $status" "$(cat log)"
        ((status == 0)) || kills=$((kills + 1))
        [[ ! -e out/plans.jsonl ]] || cmp out/plans.jsonl expected/plans.jsonl
        ((status == 0)) || continue
        resumed=$((resumed + $(jq .workloads_reused out/stats.json)))
        rm -r out
    done
    finishes_right sketchplan run corpus.jsonl
    ((resumed + $(jq .workloads_reused out/stats.json) > 0))
    same_tables out expected
}

test_work_is_saved_and_the_folder_locked_while_a_workload_is_slow() {
    slow_corpus 5 5
    OMP_NUM_THREADS=1 in_background "$program" run manifest.json --out out
    hold_slow
    refused "another run is writing to out" run manifest.json --out out
    eventually has_shard
    kill -9 $pid
    ends_with 137
    refused "would replace the larger run" run manifest.json --out out --only a0
    make_slow_quick
    finishes_right on_ranks 2 run manifest.json
    holds out/stats.json '.workloads_reused == 5 and .workloads_planned == 6'
    lacks stderr slow
}

test_a_signal_saves_and_gives_75() {
    slow_corpus 5 5
    for signal in TERM INT USR1; do
        rm -rf out slow.json && mkfifo slow.json
        OMP_NUM_THREADS=1 in_background "$program" run manifest.json --out out
        hold_slow
        kill -"$signal" $pid
        ends_with 75
        contains log "stopped by SIG$signal, with 5 of 11 workloads saved. The same command resumes."
        [[ -e out/.unfinished && ! -e out/plans.jsonl ]]
        make_slow_quick
        finishes_right sketchplan run manifest.json
        holds out/stats.json '.workloads_reused == 5'
    done
}

test_a_signal_ends_a_run_that_waits_for_its_corpus() {
    mkfifo slow.json
    in_background "$program" run slow.json --out out
    hold_slow
    kill -TERM $pid
    ends_with 75
}

# launch_in_background RANKS ARGUMENT...: each rank leaves its process id in the file rank-N.
launch_in_background() {
    # shellcheck disable=SC2016
    OMP_NUM_THREADS=1 in_background env "${rank_environment[@]}" "$root/scripts/launch" "$1" \
        sh -c 'echo $$ >"rank-$OMPI_COMM_WORLD_RANK" && exec "$@"' sh "$program" "${@:2}" --out out
}

# h5dump is slow to start, so it is asked less often.
saved() {
    sleep 0.3
    (($(h5dump -d workloads/id out/shards/*.h5 | grep -oE '"[ab][0-9]+' | sort -u | wc -l) == $1))
}

test_other_ranks_go_on_while_rank_0_is_in_a_long_workload() {
    # These leave MILPs, which only rank 0 solves.
    local options=(--gap 0 --disable contraction --disable dual-ascent --disable branching)
    slow_corpus 0 40 "${options[@]}"
    launch_in_background 2 run manifest.json "${options[@]}"
    hold_slow
    eventually saved 40
    release_slow
    ends_with 0
    cmp out/plans.jsonl expected/plans.jsonl
    holds out/stats.json '[.per_rank[].workloads] == [1, 40] and .per_rank[0].milps_received > 0'
}

test_much_text_can_wait_for_a_slow_workload() {
    # Each plan has 100 kB, and 16 MiB wait in memory.
    corpus() { workload "sum(latency{host=\"$(printf %050000d 0)\"})"; }
    slow_corpus 0 250
    launch_in_background 2 run manifest.json
    hold_slow
    eventually saved 250
    release_slow
    ends_with 0
    cmp out/plans.jsonl expected/plans.jsonl
    (($(wc -c <out/plans.jsonl) > 22 << 20))
}

test_ranks_resume_after_a_signal_to_mpirun_or_one_rank_or_a_dead_rank() {
    slow_corpus 20 20
    launch_in_background 3 run manifest.json
    hold_slow
    kill -USR1 $pid
    ends_with 75
    contains_once log "stopped by SIGUSR1"

    exec 9>&-
    launch_in_background 2 run manifest.json
    hold_slow
    kill -TERM "$(cat rank-1)"
    ends_with 75

    exec 9>&-
    launch_in_background 2 run manifest.json
    hold_slow
    eventually saved 40
    kill -9 "$(cat rank-1)"
    ends_with 137
    make_slow_quick
    finishes_right on_ranks 4 run manifest.json
    holds out/stats.json '.workloads_reused == 40'
    same_tables out expected
}

test_a_full_disk_loses_no_saved_shard() {
    light_corpus 600 >corpus.jsonl
    sketchplan run corpus.jsonl --out expected >/dev/null 2>&1
    head -300 corpus.jsonl >half.jsonl
    expect 0 sketchplan run half.jsonl --out out
    expect 2 with_size_limit 100 sketchplan run corpus.jsonl --out out
    contains stderr "File too large"
    equal "$(wc -l <out/plans.jsonl)" 300
    finishes_right sketchplan run corpus.jsonl
    holds out/stats.json '.workloads_reused >= 300'
    # Nor while shards are copied because their workloads moved.
    tac corpus.jsonl >reversed.jsonl
    expect 2 with_size_limit 100 sketchplan run reversed.jsonl --out out
    finishes_right sketchplan run corpus.jsonl
    holds out/stats.json '.workloads_reused == 600'
}

# A sanitized build reserves terabytes, and so needs a limit of its own kind.
with_little_memory() (
    if ASAN_OPTIONS=help=1 sketchplan --version 2>&1 | grep AddressSanitizer >/dev/null; then
        export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=40:log_path=asan
    else
        ulimit -s 8192 -d 80000
    fi
    OMP_NUM_THREADS=1 "$@"
)

test_a_workload_that_exhausts_memory_is_named_and_costs_only_itself() {
    slow_corpus 2 2
    rm slow.json
    # A string is copied whole when it is read.
    { printf '{"x": "' && head -c 90M /dev/zero | tr '\0' x && printf '", ' &&
        tail -c +2 quick.json; } >slow.json
    expect 2 with_little_memory sketchplan run manifest.json --out out
    contains stderr "out of memory"
    for _ in first second; do
        expect 1 with_little_memory sketchplan run manifest.json --out out
        contains stderr "[slow] failed: planning it ends the process with status 2"
        diff <(sed 3d out/plans.jsonl) <(sed 3d expected/plans.jsonl)
    done
    holds out/stats.json '.workloads_planned == 1 and .workloads.failed == 1'
    cp quick.json slow.json
    finishes_right sketchplan run manifest.json
}

# A large corpus is mapped, so cutting it short makes the next workload that is read crash.
test_a_crash_names_its_workload() {
    light_corpus 3 >whole.jsonl
    printf '%2000000s\n' '' >>whole.jsonl
    cp whole.jsonl corpus.jsonl
    mkfifo slow.json
    ASAN_OPTIONS=handle_sigbus=0 OMP_NUM_THREADS=1 \
        in_background "$program" run corpus.jsonl --accuracy slow.json --out out
    echo '{}' >slow.json
    eventually test -e out/shards/.suspects-of-rank-0
    hold_slow
    truncate -s 0 corpus.jsonl
    exec 9>&-
    ends_with 135
    contains log "[w0] crashed the planner"
}

# The process that is planning a suspect: a child of a child of the run.
trial() { pgrep -P "$(pgrep -d, -P "$pid")"; }
has_another_trial() { [[ $(trial) != @(|"$1") ]]; }

test_only_a_workload_that_dies_twice_in_its_own_process_is_blamed() {
    slow_corpus 1 1
    local first
    export OMP_NUM_THREADS=1 # so that "slow" is the only suspect
    in_background "$program" run manifest.json --out out
    hold_slow
    kill -9 $pid
    ends_with 137

    # As the kernel does when memory runs out.
    exec 9>&-
    in_background "$program" run manifest.json --out out
    eventually trial >/dev/null
    first=$(trial)
    kill -9 "$first"
    eventually has_another_trial "$first"
    kill -9 "$(trial)"
    ends_with 1
    contains log "[slow] failed: planning it gets the process killed"

    in_background "$program" run manifest.json --out out
    eventually trial >/dev/null
    first=$(trial)
    kill -9 "$first"
    eventually has_another_trial "$first"
    hold_slow && release_slow
    ends_with 0
    cmp out/plans.jsonl expected/plans.jsonl
}

test_a_terminal_gets_a_bar_that_is_erased() {
    slow_corpus 3 0
    TERM=xterm in_background script -qefc "'$program' run manifest.json --out out" screen
    hold_slow
    eventually grep -q '\[#*\.*\] 3/4 workloads (75%), .*/s, .* left' screen
    release_slow
    ends_with 0
    contains screen $'\r\033[KWorkloads'
}

run_tests
