#!/usr/bin/env bash
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/support.sh"

test_help_has_an_example_and_only_the_commands_own_options() {
    expect 0 sketchplan --help
    contains stdout "Example:"
    expect 0 sketchplan plan --help
    contains stdout "  sketchplan plan "
    contains stdout "--format text|json|dot"
    lacks stdout --fresh
    expect 0 sketchplan run -h
    contains stdout "sketchplan run corpus"
    contains stdout --fresh
    lacks stdout --format
}

test_version() {
    expect 0 sketchplan --version
    grep -qE '^sketchplan [0-9]+\.[0-9]+\.[0-9]+$' stdout
}

test_a_command_and_its_arguments_are_required() {
    refused "a command is needed"
    refused 'no command "plot"' plot
    refused "plan needs a workload" plan
    refused "run needs one corpus" run --out out
    refused "run needs one corpus" run a b --out out
    refused "run needs --out" run a
}

test_bad_options_are_named() {
    refused "plan has no option --colour" plan a --colour
    refused "plan has no option -x" plan a -x
    refused "--out needs a value" plan a --out
    refused "--out needs a value" plan a --out ""
    refused "--verbose takes no value" plan a --verbose=yes
    refused "--gap is given twice" plan a --gap 0 --gap 1
    refused "is named for two outputs" plan a --out b --stats ./b
}

test_bad_values_get_the_good_ones() {
    refused 'takes text|json|dot, not "jso"' plan a --format jso
    refused "takes measured|unit" plan a --cost-model free
    refused "takes all|original" plan a --rules none
    refused "takes rank0|owner" run a --out out --solve-on rank1
    refused "stage2, stage3" plan a --run-until stage9
    refused "--disable takes one of " plan a --disable gravity
    for gap in -1 2 nan 1e-4x; do refused "a number from 0 to 1" plan a --gap "$gap"; done
    for limit in 0 inf soon; do refused "a number above 0" plan a --time-limit "$limit"; done
    refused "takes postgres|clickhouse" plan a --dialect mysql
    for interval in 0s 60 soon; do refused "a duration above 0" plan a --interval "$interval"; done
    refused '#2:1:1: the table "t" conflicts' plan a \
        --sql-catalog-table '{"name": "t", "columns": [{"name": "n", "type": "int64"}]}' \
        --sql-catalog-table '{"name": "t", "columns": [{"name": "n", "type": "utf8"}]}'
    refused "--sql-catalog-table" plan a --sql-catalog-table "{"
}

test_options_without_effect_are_refused() {
    refused "plan has no option --only" plan a --only b
    refused "run has no option --format" run a --out out --format json
    refused "needs --only" run a --out out --write-milp model.lp
    refused "--write-milp has no effect" plan a --run-until stage2 --write-milp model.lp
    refused "--gap has no effect" plan a --run-until stage0 --gap 0
    [[ ! -e out ]]
}

test_srun_without_pmix_is_told_how_to_launch() {
    corpus 1 >corpus.jsonl
    export SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1
    refused "use --mpi=pmix" run corpus.jsonl --out out
    SKETCHPLAN_NO_MPI=1 PMIX_RANK=1 expect 0 sketchplan run corpus.jsonl --out out
    holds out/stats.json '.ranks == 1'
}

test_another_mpis_launcher_is_told_how_to_launch() {
    PMI_SIZE=4 PMI_RANK=0 refused "mpirun -n 4 --bind-to none sketchplan" run corpus --out out
}

run_tests
