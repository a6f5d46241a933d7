#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

if [[ $(sketchplan plan "$root/corpus/sql-latency.json" 2>&1) == *"cannot read SQL"* ]]; then
    echo "skipped, needs a build with SQL"
    exit 77
fi

test_the_corpus_has_the_plans_of_its_snapshots() {
    sketchplan snapshot "$root/corpus" --dir "$root/corpus/snapshots" || fail \
        "If these changes are meant: sketchplan snapshot corpus --dir corpus/snapshots --update"
}

run_tests
