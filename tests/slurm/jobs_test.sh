#!/usr/bin/env bash
# The jobs of slurm/, on a real Slurm. It needs root, and `scripts/install-packages slurm`.
# Usage: bash jobs_test.sh PROGRAM [WORD]
if ((EUID != 0)); then
    echo "skipped, Slurm's daemons need root"
    exit 0
fi
[[ ${HAS_LOCAL_CLUSTER:-} ]] ||
    HAS_LOCAL_CLUSTER=1 exec "$(dirname "$0")/../../slurm/local-cluster" bash "$0" "$@" </dev/null
# shellcheck source=tests/commands/slow_runs.sh
source "$(dirname "$0")/../commands/slow_runs.sh"

export SKETCHPLAN=$program SKETCHPLAN_SITE=$scratch/site.sh
# Looking for network hardware takes each launch 200 ms.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
touch "$SKETCHPLAN_SITE"

# site LINE...: gives this test its own settings.
site() { SKETCHPLAN_SITE=$PWD/site.sh && printf '%s\n' "$@" >site.sh; }

# submit ARGUMENT...: sets `job`.
submit() { rm -f log && job=$("$root/slurm/submit" --parsable --output=log "$@"); }

field() { scontrol --oneliner show job "$job" | grep -oP " $1=\K\S*"; }
is() { sleep 0.3 && [[ $(field JobState) =~ ^($1)$ ]]; }

ends_with() {
    eventually is 'COMPLETED|FAILED|CANCELLED'
    [[ $(field ExitCode) == "$1:0" ]] ||
        fail "job $job ended with $(field ExitCode), not $1:" "$(cat log)" \
            "$(grep -hiE "error|job ?(id=)?$job\b" "${SLURM_CONF%/*}"/slurm*.log | tail -n 20)"
}

warn() { scancel --batch --signal=USR1 "$job"; }

is_requeued() { is PENDING && [[ $(field Restarts) == 1 ]]; }

# Slurm holds a requeued job for two minutes. Started at once, it may find its credential revoked.
start_again() {
    eventually is_requeued
    scontrol update JobId="$job" StartTime=now+3seconds TimeLimit=60
}

# held_run ARGUMENT...: submits a run that saves some workloads, and then waits for the slow one.
held_run() {
    slow_corpus 6 6
    submit "$@" manifest.json --out out --fresh
    eventually has_shard
}

test_a_run_at_its_time_limit_saves_requeues_and_ends_with_the_same_bytes() {
    held_run run-corpus
    # The warning is due two minutes before the end, and Slurm looks every 30 seconds.
    scontrol update JobId="$job" TimeLimit=2
    eventually is_requeued
    contains log SIGUSR1
    contains log "Requeueing job $job"
    [[ ! -e out/plans.jsonl ]]
    make_slow_quick
    start_again
    ends_with 0
    equal "$(field Restarts)" 1
    cmp out/plans.jsonl expected/plans.jsonl
    holds out/stats.json '.ranks == 2 and .workloads_reused > 0 and .workloads_planned > 0'
}

test_a_cancelled_run_is_not_requeued() {
    held_run run-corpus
    scancel "$job"
    eventually is CANCELLED
    lacks log Requeueing
    equal "$(field Restarts)" 0
}

test_requeues_are_limited() {
    site most_requeues=0
    held_run run-corpus
    warn
    ends_with 75
    contains log "Not finished after 0 requeues"
}

test_two_ranks_are_bound_to_a_core_each_and_get_the_sites_settings() {
    site partition=main $'account=research\r' 'sbatch_options=(--comment=hello)' 'modules=(a b)' \
        'module() { export LOADED="$*"; }'
    cat >noting <<END
#!/bin/sh
echo "\$LOADED" >modules
grep Cpus_allowed_list /proc/self/status | cut -f2 >cores-\$SLURM_PROCID
exec "$program" "\$@"
END
    chmod +x noting
    corpus 8 >"my corpus.jsonl"
    sketchplan run "my corpus.jsonl" --out expected >/dev/null
    SKETCHPLAN=$PWD/noting submit run-corpus "my corpus.jsonl" --out out
    ends_with 0
    equal "$(field Partition) $(field Account) $(field Comment)" "main research hello"
    equal "$(cat modules)" "load a b"
    cmp out/plans.jsonl expected/plans.jsonl
    contains log "on 2 ranks of 1 thread"
    # Two CPUs of Slurm's may be the hardware threads of one core.
    [[ $(slurmd -C) != *ThreadsPerCore=1* ]] || equal "$(cat cores-[01] | grep -xE '[0-9]+' | sort -u | wc -l)" 2
}

test_bad_settings_and_arguments_are_named() {
    site partition=absent
    expect 1 "$root/slurm/submit" run-corpus corpus --out out
    contains stderr "invalid partition specified: absent"
    SKETCHPLAN_SITE=absent expect 2 "$root/slurm/submit" run-corpus corpus --out out
    contains stderr "SKETCHPLAN_SITE names no file"
    site
    submit nightly corpus --out night --dir
    ends_with 2
    contains log "--dir needs a value"
    submit run-corpus absent --out out
    ends_with 2
    contains log absent
}

test_plain_sbatch_serves_too_and_cpus_become_threads() {
    corpus 4 >corpus.jsonl
    job=$(sbatch --parsable --output=log --ntasks=1 --cpus-per-task=2 \
        "$root/slurm/run-corpus.sbatch" "$PWD/corpus.jsonl" --out out)
    ends_with 0
    contains log "on 1 rank of 2 threads"
}

test_mpirun_serves_where_srun_has_no_pmix() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    site "$(sed -n 's/^# launcher=/launcher=/p' "$root/slurm/site.sh")"
    held_run run-corpus
    warn
    eventually is_requeued
    make_slow_quick
    start_again
    ends_with 0
    cmp out/plans.jsonl expected/plans.jsonl
    contains log "on 2 ranks of 1 thread"
}

test_the_nightly_job_plans_and_names_only_what_changed() {
    local tonight=(nightly corpus.jsonl --out night --dir snapshots --tolerance=0.01)
    { corpus 5 && workload 'sum(' | jq -c '.id = "broken"'; } >corpus.jsonl
    submit "${tonight[@]}" --update
    ends_with 0
    contains log "Updated 6 snapshots"

    sed -i '4s/0\.9,/0.99,/' corpus.jsonl
    submit "${tonight[@]}"
    ends_with 1
    contains log "1 changed, 5 unchanged"
    contains log "  w3: "
    holds night/latest/stats.json '.ranks == 2 and .workloads_planned == 1'
    contains night/latest/changes.html w3
    contains night/latest/report.html broken
    lacks snapshots/w3.json 0.99,

    # A launcher that fails has the status of a run with failed workloads.
    site launcher=false
    submit "${tonight[@]}"
    ends_with 2
    contains log "the run did not finish"
    equal "$(find night -name '2*' -type d | wc -l)" 2
}

test_a_nightly_job_takes_no_other_jobs_folder() {
    corpus 1 >corpus.jsonl
    # The job's clock gives the second of an earlier job once, and then goes on.
    mkdir -p night/2020-01-01-000000 bin
    touch night/2020-01-01-000000/stats.json
    printf '%s\n' '#!/bin/sh' '[ -e asked ] && echo 2020-01-01-000001 && exit' \
        'touch asked && echo 2020-01-01-000000' >bin/date
    chmod +x bin/date
    site launcher=false
    PATH=$PWD/bin:$PATH submit nightly corpus.jsonl --out night --dir snapshots
    ends_with 2
    contains log "the run did not finish"
    equal "$(find night -type f)" night/2020-01-01-000000/stats.json
}

test_the_scaling_job_goes_on_from_its_last_whole_sweep() {
    cat >warning <<END
#!/bin/sh
echo "\$5" >>sweeps
[ "\$5" = strong ] || [ "\$SLURM_RESTART_COUNT" ] || { scancel -b -s USR1 \$SLURM_JOB_ID; exec sleep 60; }
exec "$program" "\$@"
END
    chmod +x warning
    SKETCHPLAN=$PWD/warning submit --oversubscribe scaling --out results --scale 0.001 --repeat-for 0
    start_again
    ends_with 0
    equal "$(xargs <sweeps)" "strong weak weak"
    equal "$(echo results/*)" "results/strong results/weak"
    [[ -s results/strong/strong-scaling.svg && -s results/weak/weak-scaling.svg ]]
    contains log "strong: connected, ranks, size 2,000, 2 x 1 threads"
}

test_snapshot_runs_under_srun() {
    corpus 6 >corpus.jsonl
    sketchplan snapshot corpus.jsonl --dir alone --update &>/dev/null
    local snapshot=(srun --mpi=pmix -n 2 "$program" snapshot corpus.jsonl --dir ranks)
    expect 0 "${snapshot[@]}" --update
    diff -r alone ranks
    sed -i '2s/0\.9,/0.99,/' corpus.jsonl
    expect 1 "${snapshot[@]}"
    contains_once stdout "1 changed, 5 unchanged"
}

test_a_wrong_launch_is_told_the_right_one() {
    corpus 1 >corpus.jsonl
    local mpi
    for mpi in none pmi2; do
        expect 2 srun --mpi=$mpi -n 2 "$program" run corpus.jsonl --out out
        contains stderr "srun --mpi=pmix -n 2 sketchplan"
    done
    [[ ! -e out ]]
    expect 1 bash "$root/slurm/run-corpus.sbatch" corpus.jsonl --out out
    contains stderr "start it with sketchplan-submit"
    expect 2 "$root/slurm/submit" corpus.jsonl --out out
    contains stderr "run-corpus CORPUS --out DIR"
}

# The tests mostly wait for Slurm's clock, so they do that side by side.
failed=0 tests=()
for name in $(compgen -A function test_ | grep -F -- "$filter"); do
    (filter=$name run_tests | sed "s/^1 tests, /$name: /") &
    tests+=($!)
done
for process in "${tests[@]}"; do wait "$process" || failed=1; done
((${#tests[@]} > 0 && !failed))
