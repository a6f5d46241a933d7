#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

repository() {
    mkdir repo
    echo 'groups: [{name: api, rules: [{record: p90, expr: "quantile_over_time(0.9, latency[1h])"}]}]' >repo/api.yml
    # shellcheck disable=SC2016
    echo '{"panels": [{"title": "Top", "targets": [{"expr": "topk($n, load)"}]}]}' >repo/board.json
    echo '- {metric: latency, max_error: 0.05}' >accuracy.yml
    echo '{"data_workload": {"sources": {"latency": {"series_count": 7}}}}' >facts.json
}

test_options_fill_in_what_a_repository_leaves_open() {
    repository
    expect 1 sketchplan plan repo --format json
    holds stdout '[.queries[].status] == ["planned", "unreadable"] and .queries[0].target.error == 0'
    contains stdout "latency: no series_count"
    expect 0 sketchplan plan repo --format json --var n=5 --accuracy accuracy.yml --facts facts.json
    holds stdout '.queries[0].target.error == 0.05 and .queries[1].text == "topk(5, load)"'
    lacks stdout "latency: no series_count"
    refused "--var takes NAME=VALUE" plan repo --var n
}

test_rules_may_come_through_a_pipe() {
    repository
    expect 0 sketchplan plan <(cat repo/api.yml) --format json
    holds stdout '.queries[0].status == "planned"'
}

test_a_file_that_is_named_twice_counts_once() {
    repository
    plan_of repo --var n=5 && mv stdout once
    plan_of repo repo/../repo/api.yml ./repo --var n=5
    diff once stdout
    ln -s repo/api.yml link.yml
    plan_of repo link.yml --var n=5
    holds stdout '.queries | length == 3'
}

test_a_named_file_is_not_passed_over_as_part_of_its_folder() {
    repository
    echo 'groups: [' >repo/broken.yml
    refused "repo/broken.yml:2:1: invalid YAML" plan repo repo/broken.yml --var n=5
    mkdir repo/team && mv repo/api.yml repo/team && rm repo/broken.yml
    plan_of repo --var n=5 && mv stdout once
    plan_of repo repo/team/api.yml --var n=5
    diff once stdout
}

test_binary_yaml_is_not_taken_for_its_own_text() {
    # This is "up == 0" and two spaces, but also the name of a metric.
    echo 'groups: [{name: a, rules: [{alert: Down, expr: !!binary dXAgPT0gMCAg}]}]' >rules.yml
    expect 1 sketchplan plan rules.yml
    contains stderr "is tagged !!binary"
    refused "rules.yml:1:57: this text is tagged !!binary" export rules.yml --to prometheus --out out
}

test_a_run_takes_each_file_or_what_a_manifest_names() {
    repository
    expect 0 sketchplan run repo --out each --var n=5 --accuracy accuracy.yml
    equal "$(jq -r .id each/plans.jsonl | xargs)" "api board"
    lacks stderr "no effect"
    echo '{"workloads": [{"id": "all", "workload": "repo"}, {"id": "one", "workload": "repo/api.yml"}]}' >manifest.json
    expect 0 sketchplan run manifest.json --out named --var n=5
    equal "$(jq '.queries | length' named/plans.jsonl | xargs)" "2 1"
    refused "none.yml: cannot be read" run repo --out bad --accuracy none.yml
}

test_statistics_record_these_options() {
    repository
    expect 0 sketchplan run repo --out run --var n=5 --accuracy accuracy.yml --facts facts.json
    holds run/stats.json '.options | [.facts, .accuracy, .var] == [["facts.json"], "accuracy.yml", ["n=5"]]'
}

test_a_run_warns_of_targets_that_match_in_no_workload() {
    repository
    echo '- {metric: typo, max_error: 0.05}' >>accuracy.yml
    expect 0 on_ranks 2 run repo --out run --var n=5 --accuracy accuracy.yml
    contains_once stderr "no effect"
    contains stderr "warning: accuracy.yml:2:3: this target has no effect"
}

test_outputs_spare_the_accuracy_and_facts_files() {
    repository
    before=$(cksum accuracy.yml facts.json)
    refused accuracy.yml plan repo --accuracy accuracy.yml --out accuracy.yml
    refused facts.json plan repo --facts facts.json --stats facts.json
    equal "$(cksum accuracy.yml facts.json)" "$before"
}

run_tests
