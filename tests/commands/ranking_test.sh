#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

test_facts_replace_assumptions_and_spare_other_sources() {
    group one '' 'a=sum(rate(listed[5m]))' 'b=sum(rate(unlisted[5m]))' >rules.yml
    echo '{"headStats": {"numSeries": 9000000}, "seriesCountByMetricName": [{"name": "listed", "value": 50000}]}' >status.json
    scans='[.nodes[] | select(.operator == "Scan").cost_per_second]'
    plan_of rules.yml
    contains stdout '"listed: no series_count'
    before=$(jq -c "$scans" stdout)
    plan_of rules.yml --facts status.json
    lacks stdout '"listed: no series_count'
    contains stdout '"unlisted: no series_count'
    holds stdout "[$scans, $before] | transpose | map(.[0] / .[1] | round) == [50, 1]"
}

test_assumptions_are_ranked_by_the_cost_that_rests_on_them() {
    group one '' 'a=sum(rate(short[5m]))' 'b=sum(rate(long[1d]))' 'c=sum(rate(middle[1h]))' >rules.yml
    plan_of rules.yml
    holds stdout '[.assumptions[] | split(":")[0]] == ["long", "middle", "short"]'
}

test_a_large_repository_gives_a_ranked_page_whose_totals_add_up() {
    mkdir repo
    for hours in $(seq 40); do
        group "g$hours" '' "sum$hours=sum(rate(m${hours}[${hours}h]))" "max$hours=max(rate(m${hours}[${hours}h]))"
    done >repo/rules.yml
    group bad '' 'broken=sum(' >repo/bad.yml
    group logs '' 'lines=sum(rate({app="a"} |= "error" [5m]))' >repo/logs.yml
    echo 'replicas: 3' >repo/values.yml
    expect 1 sketchplan plan repo --rules original
    contains stdout "repo: 80 of 82 queries planned, 1 unreadable, 1 skipped"
    contains stdout "4 files read, 1 of them without queries"
    equal "$(grep -m2 -o 'read by.*' stdout | xargs)" "read by rules/sum40, rules/max40 read by rules/sum39, rules/max39"
    contains stdout "and 32 more"
    (($(wc -l <stdout) < 80)) || fail "the page is a dump" "$(cat stdout)"
    expect 1 sketchplan plan repo --format json
    holds stdout '.files_without_queries == 1 and (([.nodes[].cost_per_second] | add) / .cost_per_second - 1 | fabs) < 1e-9'
}

run_tests
