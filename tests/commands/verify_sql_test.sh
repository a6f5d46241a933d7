#!/usr/bin/env bash
# shellcheck disable=SC2016 # jq's programs and a plan's $1 are not the shell's
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

echo 'SELECT 1' >"$scratch/probe.sql"
if ! sketchplan plan "$scratch/probe.sql" >/dev/null 2>&1; then
    echo "skipped, needs a build that reads SQL"
    exit 77
fi

hour="FROM visits WHERE ts > now() - INTERVAL '1 hour'"

# input ACCURACY CAPABILITIES QUERY...: a workload in the file input.json.
input() {
    workload "${@:3}" | jq ".query_workload.language = {sql: \"datafusion_sql\"} |
        .query_workload.repeating_queries[].requirements = {$1} | .deployment_capabilities = {$2} |
        .data_workload = {arrival: {ingesting: {rows_per_second: 200000}}, sources: {visits: {
            distinct_values_per_label: {site: 5, page: 20, user_id: 1e7, session_id: 1e7},
            column_signs: {seconds: \"non_negative\"}}}}" >input.json
}

verifies() {
    sketchplan plan input.json --format json >plan.json
    expect 0 sketchplan verify input.json --plan plan.json
}

# edited JQ STATUS MESSAGE
edited() {
    jq "$1" plan.json >edited.json
    expect 1 sketchplan verify input.json --plan edited.json --format json
    holds stdout ".status == \"$2\""
    contains stdout "$3"
}

# replaced OLD NEW STATUS MESSAGE: in the nodes' expressions.
replaced() { edited ".nodes[].expression |= (split(\"$1\") | join(\"$2\"))" "${@:3}"; }

# without OPERATOR: prints a jq program.
without() {
    echo "\"$1\""' as $operator | (.nodes | map(select(.operator == $operator) |
        {key: .id, value: .inputs[0]}) | from_entries) as $input |
        .nodes[].inputs[] |= ($input[.] // .) | .queries[].node |= ($input[.] // .)'
}

test_the_corpus_verifies() {
    expect 0 sketchplan verify "$root/corpus/sql-latency.json"
    contains stdout "Queries: 3 verified"
}

test_a_plan_of_the_first_release_verifies() {
    expect 0 sketchplan verify "$root/tests/relations/released/workload.json" \
        --plan "$root/tests/relations/released/plan.json"
    contains stdout "Queries: 5 verified"
}

test_generated_workloads_verify() {
    sketchplan generate --workloads 3 --language sql --out corpus.jsonl
    expect 0 sketchplan verify --corpus corpus.jsonl
    contains stdout "Workloads: 3 verified"
}

test_tpch_verifies() {
    local tpch=$root/../shared/corpora/tpch
    [[ -d $tpch ]] || { echo "skipped, needs ../shared" && return; }
    expect 0 sketchplan verify "$tpch/setup.sql" "$tpch/queries"
    contains stdout "Queries: 22 verified"
}

test_edits_to_a_rollup_of_chains_are_caught() {
    input '' 'raw_data_retained: false' "SELECT site, page, sum(seconds) $hour GROUP BY site, page" \
        "SELECT page, sum(seconds) $hour AND site = 'eu' GROUP BY page"
    verifies
    holds plan.json 'any(.nodes[]; .expression == "$1 WHERE site = '"'eu'"'")'
    edited "$(without Filter)" failed "should"
    replaced "'eu'" "'us'" failed "should"
    replaced "Sum(seconds)" "Sum(floor(seconds))" failed "should be"
    edited '(.nodes[].window_ms | numbers) *= 7' failed "has no window edge"
    edited '(.nodes[].retention_ms | numbers) /= 2' failed "no longer keeps"
    edited '(.nodes[] | select(.window_ms).closed) = "start"' failed "has no window edge"
    edited '(.nodes[] | select(.keys == ["page"]).keys) = ["site"]' not_verified "no column page"
}

test_edits_to_relational_operators_are_caught() {
    input '' '' "SELECT v.page, u.name FROM visits v LEFT JOIN users u ON u.id = v.owner
        WHERE v.seconds >= 10 ORDER BY v.page DESC OFFSET 3"
    verifies
    edited '(.nodes[] | select(.function == "left").function) = "inner"' failed "result"
    replaced ">= 10" "> 10" failed "result"
    replaced "OFFSET 3" "OFFSET 2" failed "result"
    edited "$(without Sort)" failed "result"
}

test_what_cannot_be_run_is_not_verified() {
    input '' '' "SELECT lower(page) $hour"
    verifies
    replaced "lower(" "soundex(" not_verified "there is no implementation of soundex(page)"
    replaced "lower(" "lower((" not_verified "expected ) at byte 20 of its expression"
    input '' '' "SELECT page $hour AND random() < 0.5"
    expect 1 sketchplan verify input.json
    contains stdout "there is no implementation of random()"
}

test_a_coarser_sketch_is_caught() {
    input 'accuracy: {max_error: 0.02, accuracy_metric: "relative"}' 'raw_data_retained: false' \
        "SELECT site, median(seconds) $hour GROUP BY site"
    verifies
    edited '(.nodes[].summary.alpha | numbers) *= 2' failed "beyond the promised error"
}

test_two_distinct_counts_have_a_state_each() {
    input 'accuracy: {max_error: 0.2, failure_probability: 0.01}' 'raw_data_retained: false' \
        "SELECT site, COUNT(DISTINCT user_id), COUNT(DISTINCT session_id) $hour GROUP BY site"
    verifies
    replaced "(session_id) by" "(user_id) by" failed "should be"
}

test_a_distinct_count_is_exact_where_only_kll_is_supported() {
    input 'accuracy: {max_error: 0.2}' 'supported_summaries: [{summary_type: "Kll"}]' \
        "SELECT site, approx_distinct(user_id) $hour GROUP BY site"
    expect 0 sketchplan verify input.json --format json
    holds stdout '.queries[0] | .status == "verified" and .promised_error == 0 and .values > 10'
}

test_states_keep_the_types_of_their_values() {
    input '' 'raw_data_retained: false' \
        "SELECT site, min(lower(page)), max(ts), count(*) / 7, stddev(seconds) $hour GROUP BY site" \
        "SELECT count(*), sum(seconds), avg(seconds) $hour AND seconds > 1000"
    verifies
}

test_clickhouse_verifies() {
    cat >queries.sql <<'SQL'
SELECT toStartOfInterval(ts, INTERVAL 5 MINUTE) AS t, count(), quantile(0.9)(seconds) FROM logs
  WHERE ts >= now() - 3600 GROUP BY t ORDER BY t;
SELECT site, countIf(code >= 500) / count(), maxIf(seconds, code = 200), uniq(user) FROM logs FINAL
  GROUP BY site WITH ROLLUP ORDER BY 2 DESC LIMIT 3;
SQL
    expect 0 sketchplan verify queries.sql --dialect clickhouse
    contains stdout "Queries: 2 verified"
}

test_a_heap_must_not_lose_the_groups_of_nulls() {
    input 'accuracy: {max_error: 0.02, accuracy_metric: "absolute_stream_l1"}' \
        'excluded_candidates: [{summary_family: "Count"}, {operator: "Aggregate"}]' \
        "SELECT user_id, count(*) $hour GROUP BY user_id ORDER BY 2 DESC LIMIT 10"
    verifies
    sed -i 's/count(\*)/count(seconds)/' input.json
    replaced "CmsWithHeap by" "CmsWithHeap(seconds) by" failed "count=0) is missing"
    expect 1 sketchplan plan input.json
}

test_rows_come_from_csv() {
    input '' '' "SELECT page, sum(seconds) $hour AND page <> 'x' GROUP BY page"
    printf '\xef\xbb\xbfTS,page,seconds,unused\r\n' >visits.csv
    printf '2026-03-01 %s,"a ""b"",\nc",%s,\r\n' 10:00 1 11:10:00.5+01 2.5 10:20:00Z '' >>visits.csv
    verifies
    replaced "page <> 'x'" "page <> 'x' AND seconds < 2" failed "result"
    expect 0 sketchplan verify input.json --samples visits.csv
    expect 1 sketchplan verify input.json --samples visits.csv --plan edited.json
    contains stdout "sum=3.5) is 1, and should be 3.5"
    cp stdout commas
    printf '"ts"; page; seconds\n \n' >padded.csv
    printf '2026-03-01 %s; "a ""b"",\nc"; "%s"\n' 10:00 1 10:10:00.5 2.5 10:20 '' >>padded.csv
    expect 1 sketchplan verify input.json --samples padded.csv --plan edited.json
    cmp stdout commas
    mkdir tables && mv visits.csv tables
    expect 0 sketchplan verify input.json --samples tables
}

test_bad_csv_is_refused_with_its_place() {
    input '' '' "SELECT sum(seconds) $hour"
    bad() {
        printf '%b' "$1" >rows.csv
        refused "rows.csv:$2" verify input.json --samples rows.csv
    }
    bad '' '1:1: expected a header'
    bad 'ts\n' '1:1: the header lacks the column "seconds"'
    bad 'ts,seconds\nsoon,1\n' '2:1: ts: a text is not a time'
    bad 'ts;seconds\n2026-03-01;1,5\n' '2:12: seconds: a text is not a number'
    bad 'ts,seconds\n,1\n' '2:1: ts cannot be NULL'
    bad 'ts,seconds\n2026-03-01\n' '2:1: this row has 1 cells, but the header has 2'
    bad 'ts,seconds\n2026-03-01,"1\n' '2:12: this quote is never closed'
    input '' '' "SELECT 1 FROM visits, users"
    refused "give a folder" verify input.json --samples rows.csv
}

run_tests
