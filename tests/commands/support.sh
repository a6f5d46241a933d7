# shellcheck shell=bash
# Sourced by each NAME_test.sh, which ends with `run_tests`. Every function named test_* then runs
# in an empty folder of its own. Usage: bash NAME_test.sh PROGRAM [WORD]
set -euo pipefail

program=$(realpath "$1")
filter=${2:-}
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset OMP_NUM_THREADS SLURM_STEP_NUM_TASKS

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

sketchplan() { "$program" "$@"; }

# In a sanitized build, only full stacks tell MPI's own leaks from ours.
rank_environment=(ASAN_OPTIONS=fast_unwind_on_malloc=0:exitcode=99
    "LSAN_OPTIONS=suppressions=$root/tests/commands/mpi_leaks.txt:print_suppressions=0")

# on_ranks RANKS ARGUMENT...
on_ranks() {
    env "${rank_environment[@]}" timeout 120 "$root/scripts/launch" "$1" "$program" "${@:2}" </dev/null
}

# on_ranks_apart ARGUMENT...: on two ranks, of which the second works in the folder `elsewhere`.
on_ranks_apart() {
    # Open MPI 5 crashes on its own syntax for several programs, so a script moves the rank.
    cat >apart <<END
#!/bin/sh
[ "\$OMPI_COMM_WORLD_RANK" = 0 ] || cd elsewhere
exec "$program" "\$@"
END
    chmod +x apart
    program=$PWD/apart on_ranks 2 "$@"
}

# tables_of RUN_FOLDER. The distribution's h5py is for its own Python.
tables_of() { /usr/bin/python3 "$root/tests/commands/tables_of.py" "$1"; }

same_tables() {
    tables_of "$1" >tables
    tables_of "$2" | diff - tables
    equal "$(cut -d' ' -f2 tables)" "$(jq -r .id "$1/plans.jsonl")"
}

# expect STATUS COMMAND...: leaves what the command printed in the files stdout and stderr.
expect() {
    local status=0
    "${@:2}" >stdout 2>stderr || status=$?
    ((status == $1)) || fail "${*:2}" "ended with status $status, not $1:" "$(cat stderr)"
    # A sanitizer's exit status can pass for one of ours.
    lacks stderr Sanitizer
    lacks stderr "runtime error:"
    # So can a verification that compared nothing. A test that means to see one sets $idle.
    ((status != 0)) || [[ ${idle:-} ]] || ! grep 'not[ _]exercised' stdout >&2 || fail "${*:2}"
}

contains() { grep -qF -- "$2" "$1" || fail "$1 lacks: $2" "$(head -c 2000 "$1")"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has: $2" "$(head -c 4000 "$1")"; }
equal() { [[ $1 == "$2" ]] || fail "expected: $2" "but got:  $1"; }
contains_once() { equal "$(grep -cF -- "$2" "$1") times $2" "1 times $2"; }

# refused MESSAGE ARGUMENT...
refused() {
    expect 2 sketchplan "${@:2}"
    contains stderr "$1"
    equal "$(cat stdout)" ""
}

# holds FILE JQ_CONDITION
holds() { jq -e "$2" "$1" >/dev/null || fail "not true of $1: $2" "$(head -c 2000 "$1")"; }

# with_size_limit KIBIBYTES COMMAND...: stands in for a full disk.
with_size_limit() (
    ulimit -f "$1"
    "${@:2}"
)

# The names and contents of all files below a folder, hidden ones too.
fingerprint() { (cd "$1" && find . -type f -exec cksum {} + | sort); }

# workload QUERY...: prints a workload on one line. Each query runs every minute, to within 5%.
workload() {
    jq -nc --args '{
        query_workload: {language: "promql", repeating_queries: [$ARGS.positional[] | {
            query: .,
            demand: {fixed_interval_at: {interval: 60000, evaluation_phase: 0}},
            requirements: {accuracy: {max_error: 0.05}}}]},
        data_workload: {
            arrival: {ingesting: {rows_per_second: 1000}},
            sources: {latency: {series_count: 15000, metric_type: "gauge", sample_interval: 15000,
                                distinct_values_per_label: {job: 10, host: 1500}}}}}' "$@"
}

# corpus COUNT: prints that many different workloads, w0 and on, as JSON Lines. Their queries can
# share work, which leaves the search something to decide.
corpus() {
    workload 'quantile_over_time(0.9, latency[RANGEm])' 'quantile_over_time(0.5, latency[1h])' \
        'sum by (job) (sum_over_time(latency[RANGEm]))' 'sum(sum_over_time(latency[10m]))' |
        jq -c --argjson count "$1" 'range($count) as $i | {id: "w\($i)"} + . |
            .query_workload.repeating_queries[].query |= sub("RANGE"; "\($i % 50 + 2)")'
}

# light_corpus COUNT: the same, but as quick to plan as can be.
light_corpus() {
    workload 'sum(latency{host="HOST"})' | jq -c --argjson count "$1" 'range($count) as $i |
        {id: "w\($i)"} + . | .query_workload.repeating_queries[].query |= sub("HOST"; "\($i)")'
}

# plan_of ARGUMENT...: leaves the plan, as JSON, in the file stdout.
plan_of() { expect 0 sketchplan plan --format json "$@"; }

# group NAME SETTINGS RULE...: prints a rule file's group, where each rule is NAME=EXPRESSION.
group() {
    echo "- {name: $1, $2${2:+, }rules: ["
    local rule
    for rule in "${@:3}"; do echo "    {record: '${rule%%=*}', expr: '${rule#*=}'},"; done
    echo "  ]}"
}

# facts SOURCES: prints a facts file with these sources, given as the inside of a jq object.
facts() { jq -n "{data_workload: {sources: {$1}}}"; }

# Ends the whole script as skipped unless the folder `shared` is beside the checkout.
require_shared() {
    shared=$root/../shared
    [[ -d $shared/workloads ]] && return
    echo "skipped, needs ../shared"
    exit 77
}

run_tests() {
    local name status ran=0 failed=0
    for name in $(compgen -A function test_); do
        [[ $name == *"$filter"* ]] || continue
        mkdir "$scratch/$name"
        # Not `( ... ) || ...`, which would switch off -e inside the test.
        set +e
        (
            set -e
            cd "$scratch/$name"
            "$name"
        )
        status=$?
        set -e
        ran=$((ran + 1))
        ((status == 0)) || { echo "FAILED: $name" && failed=$((failed + 1)); }
    done
    echo "$ran tests, $failed failed"
    ((ran > 0 && failed == 0))
}
