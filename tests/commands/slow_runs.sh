# shellcheck shell=bash
# For tests that act on a run while it is under way. Its folder is `out`, and its output `log`.
# shellcheck source=tests/commands/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

eventually() {
    local end=$((SECONDS + 120))
    while ((SECONDS < end)); do
        "$@" 2>/dev/null && return
        sleep 0.05
    done
    fail "never true: $*" "$(cat log)"
}

has_shard() { compgen -G "out/shards/*.h5" >/dev/null; }

# slow_corpus BEFORE AFTER: writes manifest.json, and its plans to `expected`. The workload "slow"
# is a named pipe, so it takes as long as the test likes.
slow_corpus() {
    corpus 1 | tee quick.json >slow.json
    jq -n "{workloads: [(range($1) | {id: \"a\(.)\", workload: \"quick.json\"}),
        {id: \"slow\", workload: \"slow.json\"},
        (range($2) | {id: \"b\(.)\", workload: \"quick.json\"})]}" >manifest.json
    sketchplan run manifest.json --out expected "${@:3}" >/dev/null 2>&1
    rm slow.json && mkfifo slow.json
}

# Returns once the slow workload is being read, and keeps it waiting.
hold_slow() { exec 9>slow.json; }
release_slow() { cat quick.json >&9 && exec 9>&-; }
make_slow_quick() { exec 9>&- && rm slow.json && cp quick.json slow.json; }
