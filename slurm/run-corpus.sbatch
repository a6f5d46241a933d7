#!/usr/bin/env bash
# run-corpus CORPUS --out DIR [OPTION]...
#     Plans a corpus. The options are those of `sketchplan run`.
#SBATCH --job-name=sketchplan
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --output=sketchplan-%j.log
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
set -euo pipefail
: "${SLURM_JOB_ID:?this is a job: start it with sketchplan-submit or slurm/submit}"
# Slurm runs a copy of this file, but knows where it came from.
: "${SKETCHPLAN_JOBS:=$(squeue -h -j "$SLURM_JOB_ID" -o %o | sed 's,/[^/]*\.sbatch.*,,')}"
# shellcheck source=slurm/job.sh
source "$SKETCHPLAN_JOBS/job.sh"

run_on_ranks "$@"
