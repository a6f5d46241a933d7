#!/usr/bin/env bash
# Plans a corpus on a cluster. Submit it from the checkout, or set SKETCHPLAN to the program:
#
#     sbatch --ntasks=16 --cpus-per-task=4 slurm/run-corpus.sbatch CORPUS --out DIR [OPTION]...
#
# Options given to sbatch override those below. Every node must see CORPUS and DIR.
#SBATCH --job-name=sketchplan
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --output=sketchplan-%j.log
set -euo pipefail

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}

# Open MPI needs PMIx, and some versions of srun do not inherit --cpus-per-task from the job.
exec srun --mpi=pmix --cpus-per-task="$OMP_NUM_THREADS" "${SKETCHPLAN:-build/sketchplan}" run "$@"
