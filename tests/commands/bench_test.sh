#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

tiny() { sketchplan bench --out out --scale 0.0001 --repeat-for 0 "$@"; }

# peer NAME SCRIPT: puts a stand-in first on the path.
peer() {
    mkdir -p bin
    printf '#!/usr/bin/env bash\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
    PATH=$PWD/bin:$PATH
}

# column SERIES NAME: that column of the series' rows in the table of measurements.
column() {
    awk -F, -v series="$1" -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $2 == series { printf "%s ", $at[name] }' out/measurements.csv
}

test_growth_gives_a_table_and_plots() {
    expect 0 tiny --sweep growth
    equal "$(cat stdout)" "$(cat out/targets.md)"
    contains stdout "| Ten times the queries, up to 1,000 | At most 12 times"
    contains stdout "| 60 s and 8 GiB |  | not run |"
    equal "$(column connected queries_planned)" "100 1000 "
    contains out/growth-time.svg ">Stage 3</text>"
    equal "$(cd out && shopt -s dotglob && echo *)" \
        "growth-memory.svg growth-time.svg measurements.csv targets.md"
}

test_a_target_is_met_or_missed_by_the_measurement() {
    group one "" "a=sum(x)" | sed '1i groups:' >rules.yml
    mkdir rules && mv rules.yml rules
    local pause verdict
    for pause in 0 0.4; do
        rm -rf out
        peer promtool "sleep $pause"
        expect 0 tiny --sweep rules --rule-folder rules
        verdict=$(jq -nr "if $(column promtool seconds) >= 4 * $(column sketchplan seconds)
            then \"met\" else \"missed\" end")
        grep -q "^| 1 given rules.*Aim: 4 times.* $verdict |" stdout || fail "$(cat stdout)"
    done
}

test_a_solver_must_agree_on_the_cost() {
    corpus 2 >two.jsonl
    # shellcheck disable=SC2016
    peer highs 'glpsol --lp "$4" -w found >/dev/null
        echo "Status Optimal"; awk "/^s / { print \"Primal bound\", \$NF * $FACTOR }" found'
    FACTOR=1 expect 0 tiny --sweep corpora --corpus two.jsonl
    equal "$(column "HiGHS on two" size)" "8 "
    local factor
    for factor in 0.99 1.01; do
        rm -r out
        FACTOR=$factor expect 1 tiny --sweep corpora --corpus two.jsonl
        contains stderr "HiGHS finds the cost"
    done
}

# The stand-in claims two phases: rank 0 takes 3 s in the first, and the last rank in the second.
# The others take 1 s in each.
test_a_projection_sums_the_slowest_rank_of_each_phase() {
    # shellcheck disable=SC2016
    peer pretend 'SKETCHPLAN_NO_MPI=1 "${@:2}"; file=${!#}; file=${file#--stats=}
        jq --argjson n "$1" "[range(\$n - 1) | 1] as \$ones | .ranks = \$n |
            .phases = [{cpu_seconds: ([3] + \$ones)}, {cpu_seconds: (\$ones + [3])}] |
            .per_rank = [4, (\$ones[1:][] | 2), 4 | {processor_seconds: .}]" "$file" >changed
        mv changed "$file"'
    expect 0 tiny --sweep strong --sweep weak --ranks 4 --cores 2 --launcher 'pretend {ranks}'
    # Without the series' comma, these are the columns that the header names.
    sed -i 's/"connected, ranks"/connected/' out/measurements.csv
    equal "$(column connected projected)" "false false true false false true "
    [[ $(column connected busiest_rank_seconds) == *" 6 6 "*" 6 6 " ]] || fail "busiest rank"
    [[ $(column connected imbalance) == *" 1.5 2 " ]] || fail "imbalance"
    [[ $(column connected serial_share) == *" 0.25 0.1666666667 " ]] || fail "serial share"
    contains out/strong-scaling.svg "stroke-dasharray"
    contains out/weak-scaling.svg ">connected</text>"
}

test_a_launcher_that_starts_one_rank_fails_only_its_sweep() {
    expect 1 tiny --sweep weak --sweep memory --launcher 'env RANKS={ranks}'
    contains stderr "was to start 2 ranks, but the program counted 1"
    contains stdout "| The sweep weak, which failed |"
    equal "$(column corpus workloads_planned)" "10 100 "
}

test_bad_usage_is_refused() {
    refused "needs --out DIR" bench
    refused 'no sweep "fast"' bench --out out --sweep fast
    refused "must have {ranks}" bench --out out --launcher mpirun
    refused "nowhere cannot be read" bench --out out --rule-folder nowhere
    mkdir out && touch out/mine
    refused "must be a new or empty folder" bench --out out
}

run_tests
