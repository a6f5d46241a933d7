#!/usr/bin/env bash
# Random queries over one source, which differ in their selections and groupings.
# For a long run: SEEDS=300 bash rollups_test.sh PROGRAM
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

rules=(common-groups wider-rollups shared-selections)

# pick CHOICE...: sets `picked`. It runs in no subshell, which would draw other numbers.
pick() { picked=${*:1+RANDOM%$#:1}; }

draw_promql() {
    pick 'sum @ (#)' 'sum @ (#)' 'count @ (#)' 'min @ (#)' 'avg @ (#)' 'stddev @ (#)' \
        'quantile @ (0.5, #)'
    local outer=$picked query selector
    pick 'rate(m{#}[5m])' 'm{#}' 'm{#} offset 1m' 'sum_over_time(m{#}[2h])' 'last_over_time(m{#}[5m])'
    local inner=$picked others=()
    ((RANDOM % 2)) || others=('by (__name__, a)' 'without (c)' 'without (b, c)' 'without ()')
    for _ in 1 2 3 4 5 6; do
        pick '' '' 'a="x",' 'a="y",' 'a!="x",' 'a="",' 'a!="",' 'a=~"x|y",' 'a=~"x|",' 'a!~"y|z",'
        selector=$picked
        pick '' '' '' 'b=~"5..",' 'b!~"5..",' 'b=~".+",' 'b=~".*",' 'b="500",'
        selector+=$picked
        pick '' 'by (a)' 'by (a, b)' 'by (b, c)' "${others[@]}"
        query=${outer/@/$picked}
        queries+=("${query/\#/${inner/\#/$selector}}")
    done
    sources='{m: {series_count: 100000, distinct_values_per_label: {a: 3, b: 2, c: 4}}}'
    language='"promql"'
}

draw_sql() {
    pick 'count(*)' 'count(*) / 2' 'sum(x)' 'avg(x)' 'median(x)' 'count(DISTINCT u)' \
        'count(DISTINCT u) / 2' 'max(x), count(x), stddev(x)'
    local measure=$picked where
    pick "ts > now() - INTERVAL '1 hour'" "ts BETWEEN now() - INTERVAL '1 hour' AND now()" 'u > 0'
    local range=$picked
    for _ in 1 2 3 4 5; do
        pick '' '' " AND a = 'x'" " AND a = 'x'" " AND a <> 'y'" " AND a IN ('x', 'y')"
        where=$range$picked
        pick '' '' '' ' AND b = 1' ' AND b >= 1'
        where+=$picked
        pick '' a a 'a, b' b
        queries+=("SELECT ${picked:+$picked, }$measure FROM t WHERE $where${picked:+ GROUP BY $picked}")
    done
    sources='{t: {distinct_values_per_label: {a: 6, b: 3}}}'
    language='{sql: "datafusion_sql"}'
}

# random_workloads DRAW COUNT: prints a corpus. Half of it has no ingestion, and so no chains.
random_workloads() {
    local seed queries sources language
    for ((seed = 0; seed < ${SEEDS:-$2}; seed++)); do
        RANDOM=$seed queries=()
        "$1"
        printf '%s\n' "${queries[@]}" ''
    done >queries.txt
    workload query | jq -c --rawfile text queries.txt "(\$text | split(\"\n\n\")[:-1] | to_entries[]) as \$w |
        .id = \"w\(\$w.key)\" | .data_workload.sources = $sources | .query_workload |= (
            .language = $language | .repeating_queries |= [.[0] + {requirements: {},
                query: (\$w.value | split(\"\n\")[])}]) |
        if \$w.key % 2 == 0 then .data_workload.arrival = \"at_rest\" else . end"
}

costs() {
    expect 0 sketchplan run corpus.jsonl --out run --fresh "$@"
    jq -s 'map(.cost_per_second)' run/plans.jsonl
}

# Each rule must lower some cost, or its candidates would be in no plan that is verified.
expect_savings_and_same_answers() {
    local rule
    costs >all.json
    for rule in "${rules[@]}"; do
        costs --disable "$rule" | jq -s 'transpose | map(.[1] / .[0])' all.json - >"without-$rule"
        holds "without-$rule" 'max > 1.01 and min > 0.9998'
    done
    sketchplan verify --corpus corpus.jsonl --format json >verified.jsonl 2>stderr || true
    lacks stderr Sanitizer
    jq -s '[.[].queries[]]' verified.jsonl >queries.json
    jq 'map(select(.status == "failed"))' queries.json >failed.json
    holds failed.json '. == []'
    holds queries.json '(map(select(.status == "verified")) | length) > 0.95 * length'
}

test_random_selections_of_a_metric_give_the_same_answers() {
    random_workloads draw_promql 24 >corpus.jsonl
    expect_savings_and_same_answers
}

reads_sql() {
    echo 'SELECT 1' >probe.sql
    sketchplan plan probe.sql >/dev/null 2>&1
}

test_random_selections_of_a_table_give_the_same_answers() {
    reads_sql || return 0
    random_workloads draw_sql 24 >corpus.jsonl
    expect_savings_and_same_answers
}

# Every filtered sum could read every grouped one.
test_rollups_grow_no_faster_than_a_large_cluster() {
    workload 'sum by (job, kN) (latency)' 'sum(latency{job="N"})' |
        jq '.query_workload.repeating_queries |= [range(400) as $i | .[] |
            .requirements = {} | .query |= sub("N"; "\($i)")]' >large.json
    plan_of large.json --disable exact-states --stats stats.json
    holds stats.json '.counts.candidates < 400 * 400 / 2'
}

test_several_measures_are_rolled_up_together() {
    reads_sql || return 0
    local measures='count(*), count(DISTINCT u), avg(x), median(x), min(x)'
    cat >cities.sql <<END
SELECT city, shop, $measures FROM t GROUP BY city, shop;
SELECT shop, $measures FROM t WHERE city = 'NYC' GROUP BY shop;
SELECT $measures FROM t WHERE city = 'NYC' AND shop = 1;
SELECT city, shop, count(*), sum(x) FROM t GROUP BY city, shop;
SELECT count(*), sum(x) FROM t WHERE city LIKE 'N%';
END
    facts 't: {distinct_values_per_label: {city: 3, shop: 2}}' >facts.json
    plan_of cities.sql facts.json
    holds stdout '[.nodes[] | select(.expression | contains("sum(count(*)) AS") or contains("0) AS count(*)"))] | length == 3'
    expect 0 sketchplan verify cities.sql facts.json
    # There are no rows for New York.
    printf '%s\n' city,shop,u,x LA,1,7,2.5 LA,2,,3 ,1,8, >t.csv
    idle=1 expect 0 sketchplan verify cities.sql facts.json --samples t.csv --format json
    holds stdout '[.queries[2, 4].status] == ["verified", "verified"]'
}

run_tests
