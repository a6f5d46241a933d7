#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

require_shared

test_the_timed_workloads_are_optimal_and_well_formed() {
    expect 0 sketchplan run "$shared/workloads/timed-24.manifest.json" --out alone
    holds alone/stats.json '.workloads.optimal == 24'
    "$shared/check-plan" alone/plans.jsonl
    expect 0 on_ranks 3 run "$shared/workloads/timed-24.manifest.json" --out three
    cmp alone/plans.jsonl three/plans.jsonl
}

run_tests
