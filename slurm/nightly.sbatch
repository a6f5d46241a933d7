#!/usr/bin/env bash
# nightly CORPUS --out DIR --dir SNAPSHOTS [--update] [--tolerance SHARE] [OPTION]...
#     Plans what has changed, compares with the snapshots, and writes pages to DIR/latest.
#SBATCH --job-name=sketchplan-nightly
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=1
#SBATCH --time=04:00:00
#SBATCH --output=sketchplan-nightly-%j.log
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
set -euo pipefail
: "${SLURM_JOB_ID:?this is a job: start it with sketchplan-submit or slurm/submit}"
# Slurm runs a copy of this file, but knows where it came from.
: "${SKETCHPLAN_JOBS:=$(squeue -h -j "$SLURM_JOB_ID" -o %o | sed 's,/[^/]*\.sbatch.*,,')}"
# shellcheck source=slurm/job.sh
source "$SKETCHPLAN_JOBS/job.sh"

out=() dir=() tolerance=() update=() run_options=()
take_options out dir tolerance -- "$@"
((${#out[@]} == 1 && ${#dir[@]} == 1)) || refuse "nightly needs one --out DIR and one --dir SNAPSHOTS"
for argument in "${others[@]}"; do
    if [[ $argument == --update ]]; then update=(--update); else run_options+=("$argument"); fi
done

run=${out[0]}/run
# The folder must be new: another job's --stats would pass for this one's.
while tonight=$(date +%F-%H%M%S) && [[ -e ${out[0]}/$tonight ]]; do sleep 1; done
pages=${out[0]}/$tonight
mkdir -p -- "$pages"
trap 'rmdir --ignore-fail-on-non-empty -- "$pages"' EXIT

# Status 1 is a finished run with failed workloads, but also a launcher that started nothing. Only
# a finished run writes --stats, and without one the pages would show last night's plans.
status=0
run_on_ranks --out "$run" --stats "$pages/stats.json" "${run_options[@]}" || status=$?
[[ $status -le 1 && -f $pages/stats.json ]] || refuse "the run did not finish (status $status)"

# These take seconds, so a warning does not stop them. The update comes last, after the page that
# says what it replaces.
allow_1() { "$@" || (($? == 1)) || exit 2; }
compare=("$program" snapshot "$run" --dir "${dir[0]}" "${tolerance[@]/#/--tolerance=}")
allow_1 "$program" report "$run" --out "$pages/report.html"
mkdir -p -- "${dir[0]}"
allow_1 "${compare[@]}" --format html --out "$pages/changes.html" 2>&1 | sed '/^--update would/d'
ln -sfnT -- "$tonight" "${out[0]}/latest"
echo "Pages      $pages (changes.html, report.html)"
"${compare[@]}" "${update[@]}"
