#!/usr/bin/env bash
# scaling --out DIR [--sweep NAME]... [OPTION]...
#     Times the sweeps strong and weak on the job's cores, with the options of `sketchplan bench`.
#SBATCH --job-name=sketchplan-scaling
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=1
#SBATCH --time=02:00:00
#SBATCH --output=sketchplan-scaling-%j.log
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --exclusive
set -euo pipefail
: "${SLURM_JOB_ID:?this is a job: start it with sketchplan-submit or slurm/submit}"
# Slurm runs a copy of this file, but knows where it came from.
: "${SKETCHPLAN_JOBS:=$(squeue -h -j "$SLURM_JOB_ID" -o %o | sed 's,/[^/]*\.sbatch.*,,')}"
# shellcheck source=slurm/job.sh
source "$SKETCHPLAN_JOBS/job.sh"

out=() sweep=()
take_options out sweep -- "$@"
((${#out[@]} == 1)) || refuse "scaling needs one --out DIR"
((${#sweep[@]})) || sweep=(strong weak)
((threads == 1)) || refuse "scaling chooses its own threads: ask for one task for each core"
# srun cannot start more ranks than the job has tasks.
[[ " ${others[*]} " == *" --ranks"[\ =]* ]] || others+=(--ranks "$ranks")
for name in "${sweep[@]}"; do
    [[ $name =~ ^[a-z]+$ ]] || refuse "there is no sweep \"$name\""
    [[ $restarts != 0 || ! -e ${out[0]}/$name ]] || refuse "${out[0]}/$name is there already"
done
mkdir -p -- "${out[0]}"

# A sweep cannot be resumed, so each gets its name once it is whole. A requeued job skips those.
worst=0
for name in "${sweep[@]}"; do
    [[ ! -e ${out[0]}/$name ]] || continue
    unfinished=${out[0]}/$name.unfinished-$SLURM_JOB_ID
    rm -rf -- "$unfinished"
    if until_warned "$program" bench --out "$unfinished" --sweep "$name" --cores "$ranks" \
        --launcher "$launcher" "${others[@]}"; then
        mv -T -- "$unfinished" "${out[0]}/$name"
    else
        worst=$(($? > worst ? $? : worst))
    fi
done
exit $worst
