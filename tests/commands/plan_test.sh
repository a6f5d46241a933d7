#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

good() { workload 'quantile_over_time(0.9, latency[1h])' >good.json; }

test_each_format_goes_to_standard_output_or_a_file() {
    good
    for format in text dot json; do
        expect 0 sketchplan plan good.json --format "$format" --out "plan.$format"
        equal "$(cat stdout)" ""
        expect 0 sketchplan plan --workload good.json --format "$format"
        cmp stdout "plan.$format"
    done
    contains plan.dot digraph
    contains plan.text quantile_over_time
    holds plan.json '.format == "sketchplan-plan/1" and .status == "optimal"'
}

test_an_earlier_stage_gives_the_memo() {
    good
    expect 0 sketchplan plan good.json --format json --run-until stage1_pass2
    holds stdout '.format == "sketchplan-memo/1"'
}

test_statistics_and_the_model() {
    good
    expect 0 sketchplan plan good.json --stats stats.json --write-milp model.lp --cost-model unit
    holds stats.json '.ranks == 1 and .options.cost_model == "unit" and .counts.candidates > 0
        and .peak_memory_bytes > 0 and .per_rank[0].seconds.stage3 > 0'
    glpsol --lp model.lp | grep "INTEGER OPTIMAL" >/dev/null
}

test_an_unreadable_query_costs_only_itself() {
    workload 'sum(latency' 'sum(latency)' >mixed.json
    expect 1 sketchplan plan mixed.json --format json
    holds stdout '[.queries[].status] == ["unreadable", "planned"]'
    contains stderr "unreadable: mixed.json:1:"
}

test_an_unreadable_file_in_a_folder_costs_only_itself() {
    mkdir folder
    workload 'sum(latency)' >folder/good.json
    echo '{"query_workload": ' >folder/cut.json
    expect 1 sketchplan plan folder --format json
    holds stdout '[.queries[].status] == ["planned"]'
    contains stderr "unread: folder/cut.json"
}

test_skipped_queries_are_no_failure() {
    good
    workload 'SELECT 1' | jq '.query_workload.language = {sql: "elastic_sql"}' >other.json
    expect 0 sketchplan plan good.json other.json --format json
    holds stdout '[.queries[].status] == ["planned", "skipped"]'
}

test_the_command_line_overrides_the_workloads_deployment() {
    workload 'quantile_over_time(0.9, latency[1h])' |
        jq '.deployment_capabilities = {raw_data_retained: false, supported_summaries: []}' >w.json
    expect 1 sketchplan plan w.json
    contains stderr "infeasible: w.json:"
    echo '{"raw_data_retained": true}' >capabilities.json
    expect 0 sketchplan plan w.json --deployment-capabilities capabilities.json
}

test_a_broken_sql_file_leaves_promql_planned() {
    good
    printf 'SET a = 1;\nSELECT (;\n' >daily.sql
    expect 1 sketchplan plan daily.sql good.json --format json --stats stats.json \
        --interval 5m --aligned --dialect clickhouse
    holds stdout '[.queries[] | [.id, .status]] == [["daily", "unreadable"], ["q2", "planned"]]'
    contains stderr "warning: daily.sql:1:1: passed over 1 SQL statement"
    contains stderr "unreadable: daily.sql:2:"
    holds stats.json '.options | .interval_ms == 300000 and .aligned and .dialect == "clickhouse"'
}

test_bad_values_cannot_steer_the_terminal() {
    workload 'sum(latency)' 'sum(latency)' |
        jq '.query_workload.repeating_queries[0].demand = "a\u001b[2J\u009b\r\nb"' >w.json
    expect 1 sketchplan plan w.json
    contains stderr '"a?[2J???b"'
    lacks stdout $'\e'
    refused '"a??b"' plan w.json --format $'a\e\x9bb'
}

test_a_missing_input_leaves_the_old_output() {
    good
    echo old >plan.txt
    refused missing.json plan missing.json --out plan.txt
    refused missing.json plan good.json --cost-inputs missing.json --out plan.txt
    equal "$(cat plan.txt)" old
}

to_full_device() { sketchplan "$@" >/dev/full; }

test_a_failed_write_is_an_error_and_leaves_nothing() {
    good
    mkdir out
    echo old >out/plan.json
    local before
    before=$(fingerprint out)
    expect 2 with_size_limit 1 sketchplan plan good.json --format json --out out/plan.json
    contains stderr "cannot write out/plan.json: File too large"
    refused "No such file" plan good.json --stats out/stats.json --out nowhere/plan.json
    refused "Is a directory" plan good.json --out out
    equal "$(fingerprint out)" "$before"

    expect 2 to_full_device plan good.json
    contains stderr "cannot write standard output: No space left"
    expect 2 to_full_device --help
}

test_no_output_overwrites_an_input() {
    mkdir folder
    workload 'sum(latency)' >folder/a.json
    echo '{}' >folder/capabilities
    ln -s folder/a.json link
    local before
    before=$(fingerprint folder)
    refused "would overwrite" plan folder/a.json --out ./folder/../folder/a.json
    refused "would overwrite" plan folder/a.json --stats link
    refused "would overwrite" plan folder --write-milp folder/a.json
    refused "would overwrite" plan link --deployment-capabilities folder/capabilities \
        --out folder/capabilities
    mkdir -p files/deep folders
    ln -s ../../folder/a.json files/deep/a.json
    ln -s ../folder folders/linked
    ln -s . folders/circle
    refused "would overwrite the input files/deep/a.json" plan files --out folder/a.json
    refused "would overwrite the input folders/linked" plan folders --stats folder/a.json
    touch plan
    expect 0 sketchplan plan folders --out plan
    equal "$(fingerprint folder)" "$before"
}

test_links_and_modes_are_kept() {
    good
    mkdir links
    ln -s ../target links/plan
    expect 0 sketchplan plan good.json --out links/plan
    chmod 600 target
    expect 0 sketchplan plan good.json --out links/plan --format dot
    [[ -L links/plan ]]
    contains target digraph
    equal "$(stat -c %a target)" 600
    ln -s loop loop
    refused "symbolic links" plan good.json --out loop
}

test_pipes_and_descriptors_are_written_in_place() {
    good
    sketchplan plan good.json >expected
    mkfifo pipe
    timeout 60 cat pipe >piped &
    expect 0 sketchplan plan good.json --out pipe
    wait $!
    [[ -p pipe ]]
    cmp piped expected

    # Through a link of our own, so that a fault here cannot replace the real /dev/stdout.
    ln -s /proc/self/fd/1 own-stdout
    { echo before && sketchplan plan good.json --out own-stdout && echo after; } >log
    equal "$(cat log)" "$(echo before && cat expected && echo after)"
    echo before >log
    sketchplan plan good.json --out /dev/fd/3 3>>log
    equal "$(cat log)" "$(echo before && cat expected)"
}

run_tests
