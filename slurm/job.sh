# shellcheck shell=bash
# What the jobs share: finding the program, starting ranks, and answering Slurm's warning.

# shellcheck source=slurm/settings.sh
source "$SKETCHPLAN_JOBS/settings.sh"

readonly INTERRUPTED=75
restarts=${SLURM_RESTART_COUNT:-0}
ranks=${SLURM_NTASKS:-1}
threads=${SLURM_CPUS_PER_TASK:-1}

warned='' step=''
pass_warning_on() { [[ ! $warned || ! $step ]] || kill -USR1 "$step" 2>/dev/null || true; }
trap 'warned=yes; pass_warning_on' USR1

if ((${#modules[@]})); then
    # Module systems read unset variables, and a job from cron has not inherited their function.
    set +eu
    # shellcheck source=/dev/null
    command -v module >/dev/null || source /etc/profile
    module load "${modules[@]}" || refuse "cannot load the site's modules: ${modules[*]}"
    set -eu
fi

# The one that was installed with these jobs, or built in their checkout.
program=${SKETCHPLAN:-$(type -P "$SKETCHPLAN_JOBS"/../{build,../../bin}/sketchplan sketchplan |
    head -n 1 || true)}
[[ $program ]] || refuse "the program is not built, nor on PATH. Set SKETCHPLAN to it."
type -P "$program" >/dev/null || refuse "SKETCHPLAN names no program: $program"

# Threads are not pinned within a rank's cores: those that answer messages and write shards would
# then share the first one's core.
export OMP_NUM_THREADS=$threads OMP_WAIT_POLICY=passive
# After `sbatch --export=NONE`, srun would keep these and the modules from the ranks.
export SLURM_EXPORT_ENV=ALL

requeue() {
    # A run that `scancel` stops has the same status, and must stay cancelled.
    if [[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) != RUNNING ]]; then
        echo "The job was ended. Submit it again to resume."
    elif ((restarts >= most_requeues)); then
        echo "Not finished after $restarts requeues. Submit it again with a longer --time."
    else
        echo "Requeueing job $SLURM_JOB_ID, which will go on from what is saved."
        scontrol requeue "$SLURM_JOB_ID" || echo "Slurm refused. Submit the job again to resume."
    fi
    exit $INTERRUPTED
}

# until_warned COMMAND...: gives its status, or requeues the job if the warning cut it short.
until_warned() {
    local status
    [[ ! $warned ]] || requeue
    # Bash would put off the trap until a command in the foreground had ended.
    "$@" &
    step=$!
    pass_warning_on
    while :; do
        wait "$step" && status=0 || status=$?
        # The trap ends a wait too.
        if ((status <= 128)) || ! kill -0 "$step" 2>/dev/null; then break; fi
    done
    step=''
    # A rank that is warned as it starts has no handler yet, and ends with some other status.
    if ((status == INTERRUPTED)) || [[ $warned && $status != 0 ]]; then requeue; fi
    return "$status"
}

# run_on_ranks ARGUMENT...: `sketchplan run` on all that the job was given.
run_on_ranks() {
    local words argument line=${launcher//'{ranks}'/$ranks}
    read -ra words <<<"${line//'{threads}'/$threads}"
    words+=("$program" run)
    for argument; do
        # After a requeue, it would throw away what was saved.
        [[ $argument == --fresh && $restarts != 0 ]] || words+=("$argument")
    done
    until_warned "${words[@]}"
}

# take_options NAME... -- ARGUMENT...: puts the values of --NAME in the array that is called NAME,
# and all other arguments in `others`.
take_options() {
    local names=() name
    while [[ $1 != -- ]]; do names+=("$1") && shift; done
    shift
    others=()
    while (($#)); do
        name=${1%%=*}
        name=${name#--}
        if [[ $1 != --* || " ${names[*]} " != *" $name "* ]]; then
            others+=("$1")
        else
            local -n values=$name
            [[ $1 == *=* ]] || set -- "$1=${2:-}" "${@:3}"
            [[ ${1#*=} ]] || refuse "--$name needs a value"
            values+=("${1#*=}")
        fi
        shift
    done
}
